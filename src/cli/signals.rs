//! Ctrl-C and its kin. The first asks for an orderly stop, and a second ends the program.

use std::{
    sync::{
        Arc, LazyLock,
        atomic::{AtomicUsize, Ordering},
    },
    time::{Duration, Instant},
};

use anyhow::Result;
use signal_hook::consts::{SIGINT, SIGTERM};

/// `timeout` sends its signal twice, and that is still one request.
const ECHO: Duration = Duration::from_millis(50);

/// Set in the handler itself, so that it is known before the end of a pipe whose writer got the same signal.
static RECEIVED: LazyLock<Arc<AtomicUsize>> = LazyLock::new(Arc::default);

/// The signal that has asked the run to stop, if any has.
pub(super) fn received() -> Option<u8> {
    Some(RECEIVED.load(Ordering::SeqCst) as u8).filter(|&signal| signal > 0)
}

/// The status that shells give a program which `signal` has ended.
pub(super) fn status_of(signal: u8) -> u8 {
    128 + signal
}

/// Catches the signals from now on, and calls `then` on the first.
pub(super) fn catch(then: impl Fn() + Send + 'static) -> Result<()> {
    let mut first = None;
    listen(move |signal| {
        // A terminal that closes also hangs up more than once.
        if first.get_or_insert_with(Instant::now).elapsed() > ECHO && [SIGINT, SIGTERM].contains(&signal) {
            super::remark("stopped at once; what was still being saved is incomplete");
            signal_hook::low_level::exit(status_of(signal as u8).into());
        }
        then();
    })
}

#[cfg(unix)]
fn listen(handle: impl FnMut(i32) + Send + 'static) -> Result<()> {
    #[allow(unsafe_code, reason = "only C tells whether `nohup` has had the signal ignored")]
    // SAFETY: ignoring a signal runs no code of ours.
    let is_protected = unsafe { libc::signal(libc::SIGHUP, libc::SIG_IGN) } == libc::SIG_IGN;
    let caught = &[SIGINT, SIGTERM, libc::SIGHUP][..if is_protected { 2 } else { 3 }];
    for &signal in caught {
        signal_hook::flag::register_usize(signal, Arc::clone(&RECEIVED), signal as usize)?;
    }
    let mut signals = signal_hook::iterator::Signals::new(caught)?;
    std::thread::Builder::new().name("signals".into()).spawn(move || signals.forever().for_each(handle))?;
    Ok(())
}

#[cfg(windows)]
fn listen(mut handle: impl FnMut(i32) + Send + 'static) -> Result<()> {
    Ok(ctrlc::set_handler(move || {
        RECEIVED.store(SIGINT as usize, Ordering::SeqCst);
        handle(SIGINT);
    })?)
}
