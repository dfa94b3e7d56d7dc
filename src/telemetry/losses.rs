//! Frames that did not get through, and times when the source gave none.

use std::time::Duration;

/// Frames that did not get through, by cause.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Serialize)]
pub struct Losses {
    /// Gaps in the driver's sequence numbers.
    pub driver: u64,
    /// Short, flagged or undecodable frames.
    pub corrupt: u64,
    /// Not taken during a camera's outages, going by its rate.
    pub outage: u64,
    /// Replaced by a newer frame before processing was free.
    pub processing: u64,
    /// Replaced by a newer result before the window painted.
    pub display: u64,
}

impl Losses {
    /// Each cause's name and count.
    pub fn by_cause(self) -> [(&'static str, u64); 5] {
        [
            ("driver", self.driver),
            ("corrupt", self.corrupt),
            ("outage", self.outage),
            ("processing", self.processing),
            ("display", self.display),
        ]
    }

    /// All of them.
    pub fn total(self) -> u64 {
        self.by_cause().iter().map(|cause| cause.1).sum()
    }
}

impl std::fmt::Display for Losses {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let causes = self.by_cause().into_iter().filter(|&(_, count)| count > 0);
        let causes = crate::text::list(causes.map(|(cause, count)| format!("{count} ({cause})")));
        f.write_str(if causes.is_empty() { "none" } else { &causes })
    }
}

/// The times when a source was away, or gave no frame for far longer than its rate explains.
#[derive(Clone, Copy, Debug, Default, PartialEq, serde::Serialize)]
pub struct Outages {
    /// How many there were.
    pub count: u64,
    /// Their length in all.
    pub seconds: f64,
}

impl Extend<Duration> for Outages {
    fn extend<T: IntoIterator<Item = Duration>>(&mut self, lengths: T) {
        for length in lengths {
            (self.count, self.seconds) = (self.count + 1, self.seconds + length.as_secs_f64());
        }
    }
}

impl std::fmt::Display for Outages {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match *self {
            Self { count: 1, seconds } => write!(f, "an outage of {seconds:.1} s"),
            Self { count, seconds } => write!(f, "{count} outages, of {seconds:.1} s in all"),
        }
    }
}

/// A silence longer than this is not the pace of a source whose frames are `period` apart.
pub(crate) fn longest_usual_silence(period: Duration) -> Duration {
    Duration::from_millis(1500).max(period.saturating_mul(3))
}
