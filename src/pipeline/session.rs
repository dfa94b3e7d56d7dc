//! A live run on one source: its capture thread, and the processing thread behind it.

use std::{
    sync::Arc,
    time::{Duration, Instant},
};

use crossbeam_channel::{Receiver, select_biased};

use super::{
    Analysis, Analyzer, Capture, DecodedFrame, Decoding, Delivery, Error, Origin, Params, Pool, Pooled,
    SharedState, Standings, Wanted, decoding::Decoded, mailbox::Mailbox, race::Race,
};
use crate::telemetry::{FrameCost, Step};

/// What the processing thread does with each frame.
#[derive(Clone, Debug, Default, PartialEq)]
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
    /// How the race stands, if the job has one.
    pub race: Option<Result<Standings, Error>>,
    /// False if this is the last frame again, under a new job.
    pub is_new_frame: bool,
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
        let thread = ProcessingThread {
            decoding: Decoding::new(frames, state.clone()),
            new_jobs,
            job: Arc::new(job),
            state: state.clone(),
            own: Side::default(),
            pinned: None,
            race: None,
            last_finished: None,
            outbox,
        };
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

/// One side of a comparison. Each has its own planes, which may differ in size.
#[derive(Default)]
struct Side {
    analyzer: Analyzer,
    analyses: Pool<Analysis>,
}

impl Side {
    fn analyze(
        &mut self,
        frame: &DecodedFrame,
        params: &Params,
        wanted: &Wanted,
    ) -> Result<Arc<Pooled<Analysis>>, Error> {
        let mut analysis = self.analyses.take();
        self.analyzer.rerun(frame.view(), params, wanted, &mut analysis).map(|()| Arc::new(analysis))
    }
}

struct ProcessingThread {
    decoding: Decoding,
    new_jobs: Receiver<Job>,
    job: Arc<Job>,
    state: SharedState,
    own: Side,
    pinned: Option<Side>,
    race: Option<Race>,
    last_finished: Option<Instant>,
    /// Is dropped last, which tells that the rest has been.
    outbox: Mailbox<Processed>,
}

impl ProcessingThread {
    fn run(&mut self) {
        let (mut latest, mut stretch) = (None, 0);
        loop {
            self.decoding.follow(&self.job.params, self.job.wanted.only_channel);
            let (intake, outlet, mut has_new_job) = (self.decoding.intake(), self.decoding.outlet(), false);
            // A decoded frame comes before a new one, so that frames do not queue when processing is slow.
            let new = select_biased! {
                recv(self.new_jobs) -> job => {
                    let Ok(job) = job else { return };
                    (self.job, has_new_job) = (Arc::new(job), true);
                    match outlet.try_recv() {
                        Ok(outcome) => self.decoding.retire(Some(outcome)),
                        Err(_) => intake.try_recv().ok().and_then(|captured| self.decoding.accept(captured)),
                    }
                }
                recv(outlet) -> outcome => self.decoding.retire(outcome.ok()),
                recv(intake) -> captured => match captured {
                    Ok(captured) => self.decoding.accept(captured),
                    // The source has ended, but its last frame still answers to new jobs.
                    Err(_) => {
                        self.decoding.close();
                        None
                    }
                },
            };
            let decoding = new.as_ref().map(|new| (new.start, new.duration));
            if let Some(Decoded { frame, stretch: its_stretch, .. }) = new {
                let follows_on = std::mem::replace(&mut stretch, its_stretch) == its_stretch;
                for side in [&mut self.own].into_iter().chain(&mut self.pinned) {
                    if follows_on { side.analyzer.advance() } else { side.analyzer.forget() }
                }
                latest = Some(Arc::new(frame));
            }
            latest
                .iter()
                .filter(|_| has_new_job || decoding.is_some())
                .for_each(|frame| self.process(frame, decoding));
        }
    }

    /// A new frame comes with the start and the duration of its `decoding`.
    fn process(&mut self, frame: &Arc<DecodedFrame>, decoding: Option<(Instant, Duration)>) {
        let (started, job, is_new_frame) = (Instant::now(), Arc::clone(&self.job), decoding.is_some());
        let analysis = self.own.analyze(frame, &job.params, &job.wanted);
        if let (Some(decoding), Ok(analysis)) = (decoding, &analysis) {
            self.record_times(frame, analysis, decoding, started);
        }
        self.pinned.take_if(|_| job.pinned.is_none());
        let pinned = job.pinned.as_ref().map(|params| {
            // Parameters are pinned with the history that they had.
            let side = self.pinned.get_or_insert_with(|| {
                let mut side = Side::default();
                analysis.iter().for_each(|analysis| side.analyzer.recall(analysis));
                side
            });
            side.analyze(frame, params, &job.wanted)
        });
        // Before the result is posted, so that the window is not painting it meanwhile.
        let race = analysis.as_ref().ok().and_then(|analysis| self.race(frame, analysis, is_new_frame));
        let replaced = self.outbox.post(Processed {
            frame: Arc::clone(frame),
            job,
            analysis,
            pinned,
            race,
            is_new_frame,
        });
        self.state.announce(|state| {
            state.progress.processed += u64::from(is_new_frame);
            state.statistics.lost.display +=
                u64::from(is_new_frame && replaced.is_some_and(|old| old.is_new_frame));
        });
    }

    fn race(
        &mut self,
        frame: &DecodedFrame,
        live: &Analysis,
        is_new_frame: bool,
    ) -> Option<Result<Standings, Error>> {
        if !self.job.wanted.race {
            self.race = None;
            return None;
        }
        let started = Instant::now();
        let standings =
            self.race.get_or_insert_default().run(frame.view(), &self.job.params, live, is_new_frame);
        if is_new_frame {
            self.state.lock().statistics.record(Step::Race, frame.index(), started, started.elapsed());
        }
        Some(standings)
    }

    fn record_times(
        &mut self,
        frame: &DecodedFrame,
        analysis: &Analysis,
        (taken, decode): (Instant, Duration),
        started: Instant,
    ) {
        let (now, index) = (Instant::now(), frame.index());
        let interval = now - self.last_finished.replace(now).unwrap_or(taken);
        let decoders = self.decoding.threads();
        let cost = FrameCost { decode: decode / decoders as u32, processing: now - started, interval };
        let statistics = &mut self.state.lock().statistics;
        statistics.record_frame(cost);
        statistics.decoders = decoders;
        if frame.was_compressed() {
            statistics.record(Step::Decode, index, taken, decode);
        }
        statistics.record(Step::Processing, index, started, cost.processing);
        if let Some(times) = analysis.gpu_times {
            let mut start = now - times.iter().sum::<Duration>();
            for (step, time) in [Step::GpuUpload, Step::GpuCompute, Step::GpuReadback].into_iter().zip(times)
            {
                statistics.record(step, index, start, time);
                start += time;
            }
        }
    }
}
