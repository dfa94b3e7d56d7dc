//! Tells a camera that has stopped from one that is slow.

use std::time::{Duration, Instant};

const LONGEST_START: Duration = Duration::from_secs(10);
const LONGEST_GAP: Duration = Duration::from_secs(4);

pub(super) struct Silence {
    since: Instant,
    allowed: Duration,
}

impl Silence {
    /// For a camera that has just been started.
    pub fn new() -> Self {
        Self { since: Instant::now(), allowed: LONGEST_START }
    }

    /// Says that a frame came. Long exposures earn more patience.
    pub fn end(&mut self) {
        *self = Self { since: Instant::now(), allowed: LONGEST_GAP.max(2 * self.since.elapsed()) };
    }

    /// Whether the stream should be started again.
    pub fn is_too_long(&self) -> bool {
        self.since.elapsed() > self.allowed
    }
}
