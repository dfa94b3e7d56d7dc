//! Frames that did not get through, and times when the source gave none.

use std::time::Duration;

use strum::VariantArray;

/// Why a frame did not get through. [`Losses`] has a field for each.
#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    strum::Display,
    strum::VariantArray,
    serde::Serialize,
    serde::Deserialize,
)]
#[strum(serialize_all = "lowercase")]
#[allow(missing_docs, reason = "the fields say it")]
pub enum Loss {
    Driver,
    Corrupt,
    Outage,
    Decode,
    Processing,
    Link,
    Display,
}

/// Frames that did not get through, by cause.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub struct Losses {
    /// Gaps in the driver's sequence numbers.
    pub driver: u64,
    /// Short, flagged or undecodable frames.
    pub corrupt: u64,
    /// Not taken during a camera's outages, going by its rate.
    pub outage: u64,
    /// Replaced by a newer frame before a decoder was free.
    pub decode: u64,
    /// Replaced by a newer frame before processing was free.
    pub processing: u64,
    /// Replaced by a newer result before the link to a remote window was free.
    pub link: u64,
    /// Replaced by a newer result before the window painted.
    pub display: u64,
}

impl Losses {
    pub(super) fn of(&mut self, cause: Loss) -> &mut u64 {
        match cause {
            Loss::Driver => &mut self.driver,
            Loss::Corrupt => &mut self.corrupt,
            Loss::Outage => &mut self.outage,
            Loss::Decode => &mut self.decode,
            Loss::Processing => &mut self.processing,
            Loss::Link => &mut self.link,
            Loss::Display => &mut self.display,
        }
    }

    pub(crate) fn limit_to(&mut self, most: u64) {
        self.by_cause().for_each(|(cause, count)| *self.of(cause) = count.min(most));
    }

    /// Each cause with its count.
    pub fn by_cause(mut self) -> impl Iterator<Item = (Loss, u64)> {
        Loss::VARIANTS.iter().map(move |&cause| (cause, *self.of(cause)))
    }

    /// All of them.
    pub fn total(self) -> u64 {
        self.by_cause().map(|cause| cause.1).sum()
    }
}

impl std::fmt::Display for Losses {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let causes = self.by_cause().filter(|&(_, count)| count > 0);
        let causes = crate::text::list(causes.map(|(cause, count)| format!("{count} ({cause})")));
        f.write_str(if causes.is_empty() { "none" } else { &causes })
    }
}

/// The times when a source was away, or gave no frame for far longer than its rate explains.
#[derive(Clone, Copy, Debug, Default, PartialEq, serde::Serialize, serde::Deserialize)]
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

/// The times when a source was several frames late, but for less than an outage.
#[derive(Clone, Copy, Debug, Default, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct Stalls {
    /// How many there were.
    pub count: u64,
    /// The longest time between two frames in them.
    pub longest_ms: f64,
}

impl Extend<Duration> for Stalls {
    fn extend<T: IntoIterator<Item = Duration>>(&mut self, lengths: T) {
        for length in lengths {
            (self.count, self.longest_ms) =
                (self.count + 1, self.longest_ms.max(length.as_micros() as f64 / 1e3));
        }
    }
}

impl std::fmt::Display for Stalls {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match *self {
            Self { count: 1, longest_ms } => write!(f, "a stall of {longest_ms:.0} ms"),
            Self { count, longest_ms } => write!(f, "{count} stalls of up to {longest_ms:.0} ms"),
        }
    }
}

/// A wait longer than this is a stall. One frame that a source leaves out is none.
pub(super) fn longest_usual_wait(period: Duration) -> Duration {
    Duration::from_millis(120).max(period.mul_f64(2.2))
}

/// A silence longer than this is not the pace of a source whose frames are `period` apart.
pub(crate) fn longest_usual_silence(period: Duration) -> Duration {
    Duration::from_millis(1500).max(period.saturating_mul(3))
}
