//! What the threads report about themselves: the source's state, times, and frames lost.

use std::{
    collections::VecDeque,
    panic::{AssertUnwindSafe, catch_unwind},
    sync::Arc,
    time::{Duration, Instant},
};

use parking_lot::{Mutex, MutexGuard};

use super::Trace;
use crate::source::{SourceInfo, camera::Control};

/// A span of a frame's way from the source to the screen.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, serde::Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Step {
    /// Waiting for the source and reading from it.
    CaptureWait,
    /// Decoding MJPEG.
    Decode,
    /// The pipeline, with any time on the GPU.
    Processing,
    /// Copying the channel for the GPU's min/max.
    GpuUpload,
    /// The GPU's min/max, from submission to completion.
    GpuCompute,
    /// Reading the GPU's result.
    GpuReadback,
    /// Laying out the window.
    Interface,
    /// Handing the visible planes to the GPU.
    Upload,
    /// Drawing the window, without the wait for the display.
    Paint,
    /// From capture until the frame is painted or, with no window, processed.
    Age,
}

impl Step {
    pub(super) const ALL: [Self; 10] = {
        use Step::*;
        [CaptureWait, Decode, Processing, GpuUpload, GpuCompute, GpuReadback, Interface, Upload, Paint, Age]
    };

    /// The name to show.
    pub fn label(self) -> &'static str {
        match self {
            Self::CaptureWait => "capture wait",
            Self::Decode => "decode",
            Self::Processing => "processing",
            Self::GpuUpload => "GPU upload",
            Self::GpuCompute => "GPU compute",
            Self::GpuReadback => "GPU readback",
            Self::Interface => "interface",
            Self::Upload => "upload",
            Self::Paint => "paint",
            Self::Age => "frame age",
        }
    }
}

/// How the source is doing.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum Status {
    /// It is being opened.
    #[default]
    Opening,
    /// It is open.
    Running,
    /// A camera has this fault, and is being tried again.
    Retrying(String),
    /// It has no more frames.
    Ended,
    /// It, or a thread, has stopped for good with this message.
    Failed(String),
}

/// Frames that did not get through, by cause.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Serialize)]
pub struct Losses {
    /// Gaps in the driver's sequence numbers.
    pub driver: u64,
    /// Short, flagged or undecodable frames.
    pub corrupt: u64,
    /// Replaced by a newer frame before processing was free.
    pub processing: u64,
    /// Replaced by a newer result before the window painted.
    pub display: u64,
}

impl Losses {
    /// Each cause's name and count.
    pub fn by_cause(self) -> [(&'static str, u64); 4] {
        [
            ("driver", self.driver),
            ("corrupt", self.corrupt),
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

/// What one frame cost the processing thread.
#[derive(Clone, Copy, Debug, Default)]
pub struct FrameCost {
    /// Decoding.
    pub decode: Duration,
    /// The pipeline.
    pub processing: Duration,
    /// The time since the frame before it was finished.
    pub interval: Duration,
}

/// The latest times of one step: when each ended, and how long it took.
#[derive(Default)]
pub(super) struct Series {
    pub latest: VecDeque<(Instant, Duration)>,
    pub count: u64,
}

/// The state behind a [`Monitor`].
#[derive(Default)]
pub struct Telemetry {
    /// How the source is doing.
    pub status: Status,
    /// The source, once it has been open.
    pub source: Option<SourceInfo>,
    /// The camera's controls.
    pub controls: Vec<Control>,
    /// A fault that did not stop the source, such as a file that is cut short.
    pub warning: Option<String>,
    /// The frames lost.
    pub lost: Losses,
    /// The latest frames, oldest first.
    pub timeline: VecDeque<FrameCost>,
    /// When the source was last opened or gave a frame.
    pub(super) last_heard: Option<Instant>,
    pub(super) series: [Series; Step::ALL.len()],
    history: usize,
    trace: Option<Trace>,
}

impl Telemetry {
    /// Notes that `step` of frame `frame` took `duration` from `start`.
    pub fn record(&mut self, step: Step, frame: u64, start: Instant, duration: Duration) {
        let series = &mut self.series[step as usize];
        series.count += 1;
        push_bounded(&mut series.latest, self.history, (start + duration, duration));
        if let Some(trace) = &self.trace {
            trace.span(step, frame, start, duration);
        }
    }

    pub(super) fn record_frame(&mut self, cost: FrameCost) {
        push_bounded(&mut self.timeline, self.history, cost);
    }

    /// How many frames have been through `step`.
    pub fn count(&self, step: Step) -> u64 {
        self.series[step as usize].count
    }

    /// Whether every frame that was captured has been processed or lost.
    pub fn is_drained(&self) -> bool {
        self.count(Step::Processing) + self.lost.processing + self.lost.corrupt
            >= self.count(Step::CaptureWait)
    }

    /// How long an open source has been silent, once that is too long to be its frame rate.
    pub fn stall(&self) -> Option<Duration> {
        let period = self.source.as_ref()?.mode.rate.map_or(Duration::ZERO, |rate| rate.period());
        let silence = self.last_heard?.elapsed();
        (self.status == Status::Running && silence > Duration::from_millis(1500).max(3 * period))
            .then_some(silence)
    }

    /// Forgets the times, and keeps the counts.
    pub fn restart_rates(&mut self) {
        self.series.iter_mut().for_each(|series| series.latest.clear());
        self.last_heard = Some(Instant::now());
    }

    /// Forgets the times and the losses.
    pub fn reset(&mut self) {
        (self.lost, self.series) = Default::default();
        self.timeline.clear();
    }
}

fn push_bounded<T>(queue: &mut VecDeque<T>, most: usize, value: T) {
    if queue.len() >= most {
        queue.pop_front();
    }
    queue.push_back(value);
}

/// The [`Telemetry`] that a session's threads share, and the way to tell its reader of news.
#[derive(Clone)]
pub struct Monitor {
    telemetry: Arc<Mutex<Telemetry>>,
    wake: Arc<dyn Fn() + Send + Sync>,
}

impl Monitor {
    /// Keeps the times of the last `history` frames, and calls `wake` on a new result or status.
    pub fn new(history: usize, trace: Option<Trace>, wake: impl Fn() + Send + Sync + 'static) -> Self {
        Self {
            telemetry: Arc::new(Mutex::new(Telemetry { history, trace, ..Telemetry::default() })),
            wake: Arc::new(wake),
        }
    }

    /// The telemetry. Hold it briefly: the other threads wait.
    pub fn lock(&self) -> MutexGuard<'_, Telemetry> {
        self.telemetry.lock()
    }

    pub(super) fn wake(&self) {
        (self.wake)();
    }

    /// Changes the telemetry and tells the reader.
    pub(super) fn announce(&self, change: impl FnOnce(&mut Telemetry)) {
        change(&mut self.lock());
        self.wake();
    }

    /// Runs `work` on `state` in a new thread. A panic becomes the status before `state` is dropped.
    pub(super) fn spawn<T: Send + 'static>(&self, name: &'static str, mut state: T, work: fn(&mut T)) {
        let monitor = self.clone();
        let spawned = std::thread::Builder::new().name(name.into()).spawn(move || {
            if let Err(panic) = catch_unwind(AssertUnwindSafe(|| work(&mut state))) {
                let text =
                    panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref().copied());
                let message = format!(
                    "the {name} thread crashed: {}. Please report this",
                    text.unwrap_or("no message")
                );
                monitor.announce(|telemetry| telemetry.status = Status::Failed(message));
            }
        });
        if let Err(error) = spawned {
            self.announce(|telemetry| {
                telemetry.status = Status::Failed(format!("cannot start a thread: {error}"))
            });
        }
    }
}
