//! What happens in a run, as the trace and the timeline get it.

use std::{
    ops::Range,
    sync::Arc,
    thread::Thread,
    time::{Duration, Instant},
};

use super::{Loss, Span, as_age};

/// Something that happened, and when.
#[derive(Clone, Debug, serde::Serialize, serde::Deserialize)]
pub enum Event {
    /// A step of a frame.
    Step(Span),
    /// These rows of a kernel ran on this thread, from when and for how long.
    #[serde(skip)]
    Band(Range<usize>, Thread, Instant, Duration),
    /// This many frames were lost.
    Lost(Loss, u64, #[serde(with = "as_age")] Instant),
    /// The source gave nothing, from when and for how long.
    Gap(Gap, #[serde(with = "as_age")] Instant, Duration),
}

/// A time without frames.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display, serde::Serialize, serde::Deserialize)]
#[strum(serialize_all = "lowercase")]
pub enum Gap {
    /// Several frames long.
    Stall,
    /// Seconds long, or until a reconnection.
    Outage,
}

/// Is given every event. It must not wait.
pub type EventSink = Arc<dyn Fn(Event) + Send + Sync>;
