//! What a run's threads say of themselves: how the source is doing, and how far they have got.

use std::{
    collections::VecDeque,
    panic::{AssertUnwindSafe, catch_unwind},
    sync::Arc,
    time::{Duration, Instant},
};

use parking_lot::{Mutex, MutexGuard};

use super::TrendPoint;
use crate::{
    source::{SourceInfo, camera::Control},
    telemetry::{Conditions, Loss, Profile, Statistics, longest_usual_silence},
    text::panic_message,
};

/// How the source is doing.
#[derive(Clone, Debug, Default, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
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
    /// Whether a thread has panicked.
    pub has_crashed: bool,
}

impl Progress {
    /// Whether no frame is on its way to a result.
    pub fn is_drained(&self) -> bool {
        self.has_crashed || self.processed + self.discarded >= self.captured
    }
}

/// The state of a run on one source.
#[derive(Default)]
pub struct RunState {
    /// How the source is doing.
    pub status: Status,
    /// The source, once it has been open.
    pub source: Option<SourceInfo>,
    /// The camera's controls.
    pub controls: Vec<Control>,
    /// A fault that did not stop the source, such as a file that is cut short.
    pub warning: Option<String>,
    /// How far the run has got.
    pub progress: Progress,
    /// Times and losses. They are for the user to read, and decide nothing.
    pub statistics: Statistics,
    /// What was wrong with the first damaged frame.
    pub(crate) first_damage: Option<String>,
    pub(super) keeps_recorded_times: bool,
    pub(super) source_decodes: bool,
    /// The figures of the frames that the window has yet to get, while it wants them.
    pub(crate) trend: VecDeque<TrendPoint>,
    /// When the source was last opened or gave a frame, unless none is expected of it.
    pub(super) last_heard: Option<Instant>,
}

impl RunState {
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

    pub(super) fn count_damaged(&mut self, cause: impl FnOnce() -> String) {
        self.statistics.lose(Loss::Corrupt, 1, Instant::now());
        self.progress.damaged += 1;
        self.first_damage.get_or_insert_with(cause);
    }

    fn crash(&mut self, message: String) {
        self.set_status(Status::Failed(message));
        self.progress.has_crashed = true;
    }

    /// How long an open source has been silent, once that is too long to be its frame rate.
    pub fn stall(&self) -> Option<Duration> {
        let period = self.source.as_ref()?.mode.rate.map_or(Duration::ZERO, |rate| rate.period());
        let silence = self.last_heard?.elapsed();
        (self.status == Status::Running && silence > longest_usual_silence(period)).then_some(silence)
    }

    /// Sums up the last `span` of the statistics, or all that they hold.
    pub fn profile(&self, span: Option<Duration>) -> Profile {
        let (has_stalled, is_retrying) = (self.stall().is_some(), matches!(self.status, Status::Retrying(_)));
        let is_away = is_retrying || has_stalled && !self.progress.cannot_stall;
        let conditions = Conditions {
            source: self.source.as_ref(),
            controls: &self.controls,
            source_decodes: self.source_decodes,
            ended: self.last_heard.filter(|_| self.status == Status::Ended),
            is_silent: has_stalled || is_retrying || matches!(self.status, Status::Failed(_)),
            away_for: self.progress.last_frame.filter(|_| is_away).map(|last| last.elapsed()),
            keeps_recorded_times: self.keeps_recorded_times,
        };
        Profile::of(&self.statistics, &conditions, span)
    }
}

/// The [`RunState`] that a run's threads share, and the way to tell its reader of news.
#[derive(Clone)]
pub struct SharedState {
    state: Arc<Mutex<RunState>>,
    wake: Arc<dyn Fn() + Send + Sync>,
}

impl SharedState {
    /// Calls `wake` on each new result or status.
    pub fn new(statistics: Statistics, wake: impl Fn() + Send + Sync + 'static) -> Self {
        Self {
            state: Arc::new(Mutex::new(RunState { statistics, ..RunState::default() })),
            wake: Arc::new(wake),
        }
    }

    /// The state. Hold it briefly: the other threads wait.
    pub fn lock(&self) -> MutexGuard<'_, RunState> {
        self.state.lock()
    }

    /// Changes the state and tells the reader.
    pub(super) fn announce(&self, change: impl FnOnce(&mut RunState)) {
        change(&mut self.lock());
        (self.wake)();
    }

    /// Runs `work` on `own` in a new thread. A panic becomes the status before `own` is dropped.
    pub(super) fn spawn<T: Send + 'static>(&self, name: &'static str, mut own: T, work: fn(&mut T)) {
        let shared = self.clone();
        let spawned = std::thread::Builder::new().name(name.into()).spawn(move || {
            if let Err(panic) = catch_unwind(AssertUnwindSafe(|| work(&mut own))) {
                shared.announce(|state| {
                    state.crash(format!("the {name} thread crashed: {}", panic_message(&*panic)))
                });
            }
        });
        if let Err(error) = spawned {
            self.announce(|state| state.crash(format!("cannot start a thread: {error}")));
        }
    }
}
