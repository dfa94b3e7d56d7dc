//! Waits for a moment in which the program's other threads are at rest.
//!
//! A software renderer keeps every core busy long after the window has handed it a frame, and would double a
//! time that is taken meanwhile. Only Linux shows the threads' states; elsewhere there is no wait.

use std::{
    fs,
    time::{Duration, Instant},
};

/// Enough for a software renderer to paint a 4K screen.
const LONGEST_WAIT: Duration = Duration::from_secs(1);
const PAUSE: Duration = Duration::from_millis(1);
/// The display server takes a while over a frame too. Other programs may never rest, so they get no longer than this.
const LONGEST_WAIT_FOR_OTHERS: Duration = Duration::from_millis(30);
/// Work passes from thread to thread, so one look could fall between two of them.
const LOOKS: usize = 2;

pub(super) fn wait() {
    let (began, mut last_busy, mut calm) = (Instant::now(), Instant::now(), 0);
    while let Some((own, all)) = other_running_threads() {
        if own > 0 {
            last_busy = Instant::now();
        }
        calm = if own + all == 0 { calm + 1 } else { 0 };
        if calm == LOOKS || last_busy.elapsed() > LONGEST_WAIT_FOR_OTHERS || began.elapsed() > LONGEST_WAIT {
            return;
        }
        std::thread::sleep(PAUSE);
    }
}

/// Those of this program, and those of the whole system.
fn other_running_threads() -> Option<(usize, usize)> {
    let threads = fs::read_dir("/proc/self/task").ok()?.flatten();
    let states = threads.filter_map(|thread| fs::read_to_string(thread.path().join("stat")).ok());
    // The capture thread follows its source, and may never rest.
    let own = states.filter(|state| state.contains(") R ") && !state.contains("(capture)")).count();
    let all: usize = fs::read_to_string("/proc/loadavg").ok()?.split([' ', '/']).nth(3)?.parse().ok()?;
    Some((own.saturating_sub(1), all.saturating_sub(1)))
}
