//! What the threads report about themselves: the source's state, times, and frames lost.

use std::{
    collections::VecDeque,
    panic::{AssertUnwindSafe, catch_unwind},
    sync::Arc,
    time::{Duration, Instant},
};

use parking_lot::{Mutex, MutexGuard};

use crate::source::{Kind, Rate, SourceInfo, camera::Control};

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
    pub(crate) const ALL: [Self; 10] = {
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

/// One step of one frame.
#[derive(Clone, Copy, Debug)]
pub struct Span {
    /// The step.
    pub step: Step,
    /// The frame's index.
    pub frame: u64,
    /// When it began.
    pub start: Instant,
    /// How long it took.
    pub duration: Duration,
}

/// Is given every span. It must not wait.
pub type SpanSink = Arc<dyn Fn(Span) + Send + Sync>;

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
pub(super) fn longest_usual_silence(period: Duration) -> Duration {
    Duration::from_millis(1500).max(period.saturating_mul(3))
}

/// How far a run has got. Unlike the statistics, it is never reset.
#[derive(Clone, Copy, Debug, Default)]
pub struct Progress {
    /// The frames handed on by the capture thread.
    pub captured: u64,
    /// Those of them that have a result.
    pub processed: u64,
    /// Those of them that never will.
    pub discarded: u64,
    /// The frames found damaged, by either thread.
    pub damaged: u64,
    pub(super) last_frame: Option<Instant>,
    /// Whether the source needs nobody else in order to give frames.
    pub(super) cannot_stall: bool,
    pub(super) has_crashed: bool,
}

impl Progress {
    /// Whether no frame is on its way to a result.
    pub fn is_drained(&self) -> bool {
        self.has_crashed || self.processed + self.discarded >= self.captured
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
    /// How far the run has got.
    pub progress: Progress,
    /// What was wrong with the last damaged frame.
    pub last_damage: String,
    pub(super) outages: Outages,
    pub(super) last_outage_end: Option<Instant>,
    /// Whether a file is being replayed at the times that its frames were taken.
    pub(super) keeps_recorded_times: bool,
    /// The latest frames, oldest first.
    pub timeline: VecDeque<FrameCost>,
    /// When the source was last opened or gave a frame.
    pub(super) last_heard: Option<Instant>,
    pub(super) series: [Series; Step::ALL.len()],
    history: usize,
    trace: Option<SpanSink>,
}

impl Telemetry {
    /// Notes that `step` of frame `frame` took `duration` from `start`.
    pub fn record(&mut self, step: Step, frame: u64, start: Instant, duration: Duration) {
        let series = &mut self.series[step as usize];
        series.count += 1;
        push_bounded(&mut series.latest, self.history, (start + duration, duration));
        if let Some(trace) = &self.trace {
            trace(Span { step, frame, start, duration });
        }
    }

    pub(super) fn record_frame(&mut self, cost: FrameCost) {
        push_bounded(&mut self.timeline, self.history, cost);
    }

    /// How many frames have been through `step`.
    pub fn count(&self, step: Step) -> u64 {
        self.series[step as usize].count
    }

    /// A failure is final: nothing that happens after it may hide it.
    pub(super) fn set_status(&mut self, status: Status) {
        if !matches!(self.status, Status::Failed(_)) {
            self.status = status;
        }
    }

    pub(super) fn open(&mut self, source: SourceInfo, controls: Vec<Control>) {
        self.set_status(Status::Running);
        self.progress.cannot_stall = source.kind.is_on_demand();
        (self.source, self.controls, self.last_heard) = (Some(source), controls, Some(Instant::now()));
    }

    pub(crate) fn count_damaged(&mut self, cause: String) {
        (self.lost.corrupt, self.progress.damaged) = (self.lost.corrupt + 1, self.progress.damaged + 1);
        self.last_damage = cause;
    }

    /// What to say of a source that has given no good frame.
    pub(crate) fn damage_report(&self) -> String {
        format!("all {} of its frames are damaged: {}", self.progress.damaged, self.last_damage)
    }

    pub(super) fn count_outage(&mut self, duration: Duration, frames: u64) {
        self.outages.extend([duration]);
        (self.lost.outage, self.last_outage_end) = (self.lost.outage + frames, Some(Instant::now()));
    }

    /// The losses and the outages, with one that is still going on.
    pub fn losses(&self) -> (Losses, Outages) {
        let (mut lost, mut outages) = (self.lost, self.outages);
        let is_away = self.stall().is_some() && !self.progress.cannot_stall
            || matches!(self.status, Status::Retrying(_));
        if let Some((info, last_frame)) =
            self.source.as_ref().zip(self.progress.last_frame).filter(|_| is_away)
        {
            let fps = info.mode.rate.filter(|_| info.kind == Kind::Camera).map_or(0.0, Rate::fps);
            outages.extend([last_frame.elapsed()]);
            lost.outage += (last_frame.elapsed().as_secs_f64() * fps) as u64;
        }
        (lost, outages)
    }

    /// How long an open source has been silent, once that is too long to be its frame rate.
    pub fn stall(&self) -> Option<Duration> {
        let period = self.source.as_ref()?.mode.rate.map_or(Duration::ZERO, |rate| rate.period());
        let silence = self.last_heard?.elapsed();
        (self.status == Status::Running && silence > longest_usual_silence(period)).then_some(silence)
    }

    /// Forgets the times, and keeps the counts.
    pub fn restart_rates(&mut self) {
        self.series.iter_mut().for_each(|series| series.latest.clear());
        self.last_heard = Some(Instant::now());
    }

    /// Forgets the times and the losses.
    pub fn reset(&mut self) {
        (self.lost, self.outages, self.last_outage_end, self.series) = Default::default();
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
    pub fn new(history: usize, trace: Option<SpanSink>, wake: impl Fn() + Send + Sync + 'static) -> Self {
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
                monitor.announce(|telemetry| {
                    telemetry.set_status(Status::Failed(message));
                    telemetry.progress.has_crashed = true;
                });
            }
        });
        if let Err(error) = spawned {
            self.announce(|telemetry| {
                telemetry.set_status(Status::Failed(format!("cannot start a thread: {error}")));
                telemetry.progress.has_crashed = true;
            });
        }
    }
}
