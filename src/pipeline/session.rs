//! A live run on one source: its capture thread, and the processing thread behind it.

use std::sync::Arc;

use crossbeam_channel::Receiver;

use super::{
    Analysis, Capture, DecodedFrame, Delivery, Error, Origin, Params, Pooled, SharedState, Standings, Wanted,
    mailbox::Mailbox, processing::ProcessingThread,
};

/// What the processing thread does with each frame.
#[derive(Clone, Debug, Default, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct Job {
    /// The parameters.
    pub params: Params,
    /// Other parameters to run on the same frame, for comparison. Their time is not counted.
    pub pinned: Option<Params>,
    /// The planes and scopes that somebody is looking at.
    pub wanted: Wanted,
}

/// A frame and what was found in it. Clones share the planes.
#[derive(Clone)]
pub struct Processed {
    /// The frame.
    pub frame: Arc<DecodedFrame>,
    /// What was done with it.
    pub job: Arc<Job>,
    /// The result of the job's parameters.
    pub analysis: Result<Arc<Pooled<Analysis>>, Error>,
    /// The result of its pinned parameters, if it has any.
    pub pinned: Option<Result<Arc<Pooled<Analysis>>, Error>>,
    /// The usual time of this job, in milliseconds.
    pub usual_ms: f64,
    /// The usual times of the pinned parameters and of the others, on equal terms.
    pub compared_ms: Option<[f64; 2]>,
    /// How the race stands, if the job has one.
    pub race: Option<Result<Standings, Error>>,
    /// False if this is the last frame again, under a new job.
    pub is_new_frame: bool,
    /// Its number on the link, if it has come from a board.
    pub(crate) serial: Option<u64>,
}

impl Processed {
    /// The parameters and the result of the pinned side or of the other, if it has a result.
    pub fn side(&self, pinned: bool) -> Option<(&Params, &Analysis)> {
        let (params, analysis) = match pinned {
            true => self.job.pinned.as_ref().zip(self.pinned.as_ref())?,
            false => (&self.job.params, &self.analysis),
        };
        Some((params, analysis.as_ref().ok()?))
    }
}

/// Captures and processes until it is dropped. None of its methods waits for either thread.
pub struct Session {
    capture: Capture,
    jobs: Mailbox<Job>,
    results: Receiver<Processed>,
    state: SharedState,
}

impl Session {
    /// Starts both threads. They report to `state`.
    pub fn start(origin: Origin, job: Job, state: SharedState) -> Self {
        let (capture, frames) = Capture::start(origin, Delivery::Newest, &state);
        let ((jobs, new_jobs), (outbox, results)) = (Mailbox::new(), Mailbox::new());
        let thread = ProcessingThread::new(frames, job, new_jobs, outbox, &state);
        state.spawn("processing", thread, ProcessingThread::run);
        Self { capture, jobs, results, state }
    }

    /// Applies `job` to the last frame at once, and to every frame after it.
    pub fn set_job(&self, job: Job) {
        self.jobs.post(job);
    }

    /// Holds the newest result that has not been taken.
    pub fn results(&self) -> &Receiver<Processed> {
        &self.results
    }

    /// The capture thread, to pause, step, seek and set controls.
    pub fn capture(&self) -> &Capture {
        &self.capture
    }

    /// The status, times and losses.
    pub fn state(&self) -> &SharedState {
        &self.state
    }

    /// Stops, and waits until the processing thread has let go of its cores and its GPU.
    pub fn finish(self) {
        let results = self.results.clone();
        drop(self);
        results.iter().for_each(drop);
    }
}
