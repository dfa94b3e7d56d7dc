//! The usual time of some work, for people to read.

use std::{
    collections::VecDeque,
    time::{Duration, Instant},
};

use crate::telemetry::Spread;

/// The figure changes no faster than it can be read.
const REFRESH: Duration = Duration::from_millis(500);
/// The times that it is the median of.
const TIMES: usize = 31;

#[derive(Default)]
pub(super) struct Pace {
    times: VecDeque<Duration>,
    shown: Option<(f64, Instant)>,
}

impl Pace {
    pub fn add(&mut self, time: Duration) {
        self.times.drain(..self.times.len().saturating_sub(TIMES - 1));
        self.times.push_back(time);
    }

    pub fn median_ms(&mut self) -> f64 {
        self.shown.take_if(|shown| shown.1.elapsed() >= REFRESH);
        let median = || Spread::of(self.times.iter().copied()).unwrap_or_default().median_ms;
        self.shown.get_or_insert_with(|| (median(), Instant::now())).0
    }
}
