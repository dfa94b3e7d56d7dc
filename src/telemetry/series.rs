//! The latest times of something, and how they are spread.

use std::{
    collections::VecDeque,
    time::{Duration, Instant},
};

use serde::{Deserialize, Serialize};

/// The usual, the occasional and the worst of some times, in milliseconds.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Spread {
    /// The median.
    pub median_ms: f64,
    /// The 95th percentile.
    pub p95_ms: f64,
    /// The longest.
    pub worst_ms: f64,
}

impl Spread {
    /// The spread of `times`, if there are any.
    pub fn of(times: impl IntoIterator<Item = Duration>) -> Option<Self> {
        let mut times: Vec<_> = times.into_iter().collect();
        times.sort_unstable();
        let last = times.len().checked_sub(1)?;
        let at = |percent: usize| times[(last * percent + 50) / 100].as_nanos() as f64 / 1e6;
        Some(Self { median_ms: at(50), p95_ms: at(95), worst_ms: at(100) })
    }

    /// The spread of repeated `runs`. The first is left out if there are others, as it allocates and fills caches.
    pub(crate) fn when_warm(runs: &[Duration]) -> Self {
        Self::of(runs.iter().skip(usize::from(runs.len() > 1)).copied()).unwrap_or_default()
    }
}

/// The latest times of one step: when each ended, and how long it took.
#[derive(Default)]
pub(super) struct Series {
    pub latest: VecDeque<(Instant, Duration)>,
    pub count: u64,
}

impl Series {
    /// Adds a time, and keeps no more than `most`.
    pub fn add(&mut self, end: Instant, duration: Duration, most: usize) {
        self.count += 1;
        push_bounded(&mut self.latest, most, (end, duration));
    }

    pub fn since(
        &self,
        cutoff: Option<Instant>,
    ) -> impl DoubleEndedIterator<Item = (Instant, Duration)> + Clone {
        // A very slow source has too few frames in any short span.
        let recent = self.latest.partition_point(|&(end, _)| Some(end) < cutoff);
        self.latest.range(recent.min(self.latest.len().saturating_sub(3))..).copied()
    }

    pub fn mean_seconds(&self, cutoff: Option<Instant>) -> f64 {
        let times = self.since(cutoff).map(|(_, time)| time.as_secs_f64());
        times.clone().sum::<f64>() / times.count().max(1) as f64
    }

    /// Events a second. Silence at the end counts once it is longer than two of the intervals.
    pub fn rate(&self, cutoff: Option<Instant>, now: Instant) -> f64 {
        let mut ends = self.since(cutoff).map(|(end, _)| end);
        let intervals = ends.clone().count().saturating_sub(1) as f64;
        let Some((first, last)) = ends.next().zip(ends.next_back()) else { return 0.0 };
        let span = (last - first).as_secs_f64();
        let silence = (now.saturating_duration_since(last).as_secs_f64() - 2.0 * span / intervals).max(0.0);
        intervals / (span + silence).max(1e-9)
    }
}

pub(super) fn push_bounded<T>(queue: &mut VecDeque<T>, most: usize, value: T) {
    if queue.len() >= most {
        queue.pop_front();
    }
    queue.push_back(value);
}
