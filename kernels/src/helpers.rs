//! The threads that help a caller with its bands, and how many of them a piece of work is worth.

use std::{
    any::Any,
    panic::{AssertUnwindSafe, catch_unwind, resume_unwind},
    sync::{Arc, Mutex, OnceLock, PoisonError, RwLock},
    time::{Duration, Instant},
};

/// A thread is worth waking for this much work.
const WORK_PER_THREAD: Duration = Duration::from_micros(60);
/// Work that has not been timed yet is taken to be light: this many seconds a pixel.
const FIRST_GUESS: f64 = 0.15e-9;
/// How long the caller stays awake for the last band. Sleeping would cost more than the wait.
const LAST_BAND_WAIT: Duration = Duration::from_micros(200);

#[derive(Debug, Default)]
pub(crate) struct Helpers {
    /// Started by the first work that is worth it. If the system refuses, the caller does everything.
    pool: OnceLock<Option<rayon_core::ThreadPool>>,
    /// The seconds that a pixel last took, for each kind of work.
    paces: Mutex<Vec<(&'static str, f64)>>,
}

/// Helpers work while they hold the read lock, and find nothing once the caller has gone.
struct Invitation {
    work: RwLock<Option<&'static (dyn Fn() + Sync)>>,
    panic: Mutex<Option<Box<dyn Any + Send>>>,
}

struct Withdrawal<'a>(&'a Invitation);

impl Drop for Withdrawal<'_> {
    fn drop(&mut self) {
        let began = Instant::now();
        while self.0.work.try_write().is_err() && began.elapsed() < LAST_BAND_WAIT {
            std::hint::spin_loop();
        }
        *self.0.work.write().unwrap_or_else(PoisonError::into_inner) = None;
    }
}

impl Helpers {
    /// The threads, the caller's among them, that `pixels` of this `kind` of work are worth.
    pub fn threads_worth(&self, kind: &'static str, pixels: usize) -> usize {
        let paces = self.paces.lock().unwrap_or_else(PoisonError::into_inner);
        let pace = paces.iter().find(|known| known.0 == kind).map_or(FIRST_GUESS, |known| known.1);
        (pace * pixels as f64 / WORK_PER_THREAD.as_secs_f64()) as usize
    }

    pub fn note_pace(&self, kind: &'static str, pixels: usize, time: Duration) {
        let (mut paces, pace) =
            (self.paces.lock().unwrap_or_else(PoisonError::into_inner), time.as_secs_f64() / pixels as f64);
        match paces.iter_mut().find(|known| known.0 == kind) {
            // It rises slowly, as an interruption looks like heavy work.
            Some(known) => known.1 = pace.min(1.25 * known.1.max(FIRST_GUESS)),
            None => paces.push((kind, pace)),
        }
    }

    /// Runs `own` here, and offers `help` to `count` threads of a pool of `size`.
    ///
    /// It returns when `own` and every helper that has begun are done. A helper that has not is not waited for.
    pub fn run(&self, size: usize, count: usize, help: &(dyn Fn() + Sync), own: impl FnOnce()) {
        let named = || rayon_core::ThreadPoolBuilder::new().thread_name(|index| format!("band-{index}"));
        let Some(pool) = (count > 0)
            .then(|| self.pool.get_or_init(|| named().num_threads(size).build().ok()).as_ref())
            .flatten()
        else {
            return own();
        };
        #[allow(unsafe_code, reason = "a scope would wait for helpers that have not been given a core")]
        // SAFETY: helpers use the reference only under the read lock, and the withdrawal removes it under the
        // write lock before this function returns or unwinds.
        let help = unsafe { std::mem::transmute::<&(dyn Fn() + Sync), &'static (dyn Fn() + Sync)>(help) };
        let invitation = Arc::new(Invitation { work: RwLock::new(Some(help)), panic: Mutex::new(None) });
        let withdrawal = Withdrawal(&invitation);
        for _ in 0..count {
            let invitation = Arc::clone(&invitation);
            pool.spawn(move || {
                let Ok(work) = invitation.work.try_read() else { return };
                if let Some(Err(panic)) = work.map(|work| catch_unwind(AssertUnwindSafe(work))) {
                    *invitation.panic.lock().unwrap_or_else(PoisonError::into_inner) = Some(panic);
                }
            });
        }
        own();
        drop(withdrawal);
        if let Some(panic) = invitation.panic.lock().unwrap_or_else(PoisonError::into_inner).take() {
            resume_unwind(panic);
        }
    }
}

#[cfg(test)]
mod tests {
    use std::sync::{
        Barrier,
        atomic::{AtomicBool, Ordering},
    };

    use super::*;

    #[test]
    fn a_helper_that_has_not_started_is_not_waited_for() {
        let (helpers, barrier, helped) = (Helpers::default(), Barrier::new(2), AtomicBool::new(false));
        let meet = || _ = barrier.wait();
        // The only helper is held in the outer work until the inner one is over.
        let hold = || (0..2).for_each(|_| meet());
        helpers.run(1, 1, &hold, || {
            meet();
            helpers.run(1, 1, &|| helped.store(true, Ordering::Relaxed), || ());
            meet();
        });
        assert!(!helped.into_inner());
    }

    #[test]
    fn the_threads_follow_the_time_that_the_work_took() {
        let (helpers, vga) = (Helpers::default(), 640 * 480);
        helpers.note_pace("light", vga, Duration::from_micros(70));
        helpers.note_pace("heavy", vga, Duration::from_micros(250));
        assert_eq!(["light", "heavy", "new"].map(|kind| helpers.threads_worth(kind, vga)), [1, 4, 0]);
    }
}
