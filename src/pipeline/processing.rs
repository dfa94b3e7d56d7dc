//! The processing thread: does the job on each frame that it has time for, and again when the job changes.

use std::{
    sync::Arc,
    time::{Duration, Instant},
};

use crossbeam_channel::{Receiver, select_biased};

use super::{
    Analysis, Analyzer, Captured, DecodedFrame, Decoding, Error, Job, Params, Processed, SharedState,
    Standings, TrendPoint,
    decoding::Decoded,
    mailbox::Mailbox,
    pace::Pace,
    race::Race,
    side::{Outcome, Side},
};
use crate::{
    kernels::{Cpu, SimdLevel},
    telemetry::{Effort, Event, Loss, Step},
};

/// A job that takes longer than this gains nothing from a run to warm up.
const SLOW_JOB: Duration = Duration::from_millis(25);
/// One frame in this many is analysed again, to time both sides of a comparison on equal terms.
const COMPARED_FRAMES: u64 = 8;
/// More than a window's frames have between two of its updates.
const MOST_TREND_POINTS: usize = 1024;

pub(super) struct ProcessingThread {
    decoding: Decoding,
    new_jobs: Receiver<Job>,
    job: Arc<Job>,
    state: SharedState,
    own: Side,
    pinned: Option<Side>,
    race: Option<Race>,
    /// The time of the present job, and the frames that it has had.
    pace: Pace,
    frames_of_job: u64,
    /// Is dropped last, which tells that the rest has been.
    outbox: Mailbox<Processed>,
}

impl ProcessingThread {
    pub fn new(
        frames: Receiver<Captured>,
        job: Job,
        new_jobs: Receiver<Job>,
        outbox: Mailbox<Processed>,
        state: &SharedState,
    ) -> Self {
        let cpu = state.lock().statistics.trace().into_iter().fold(Cpu::new(), |cpu, trace| {
            cpu.with_band_observer(move |rows, began| {
                trace(Event::Band(rows, std::thread::current(), began, began.elapsed()))
            })
        });
        Self {
            decoding: Decoding::new(frames, state.clone()),
            new_jobs,
            job: Arc::new(job),
            state: state.clone(),
            own: Side::new(Analyzer::on(cpu)),
            pinned: None,
            race: None,
            pace: Pace::default(),
            frames_of_job: 0,
            outbox,
        }
    }

    pub fn run(&mut self) {
        let (mut latest, mut stretch) = (None, 0);
        loop {
            self.decoding.follow(&self.job.params, self.job.wanted.only_channel);
            let (intake, outlet, mut has_new_job) = (self.decoding.intake(), self.decoding.outlet(), false);
            // A decoded frame comes before a new one, so that frames do not queue when processing is slow.
            let new = select_biased! {
                recv(self.new_jobs) -> job => {
                    let Ok(job) = job else { return };
                    (self.job, self.frames_of_job, has_new_job) = (Arc::new(job), 0, true);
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
        let (analysis, mut time) = self.own.analyze(frame, &job.params, &job.wanted);
        if let (Some(decoding), Ok(analysis)) = (decoding, &analysis) {
            self.record(frame, analysis, decoding, (started, time));
        }
        if self.frames_of_job == 0 {
            (self.pace, self.own.warm_pace) = Default::default();
            // A job's first run makes its planes, and a paused frame gets no other.
            if !is_new_frame && time < SLOW_JOB && analysis.is_ok() {
                time = self.own.time_again(frame, &job.params, &job.wanted);
            }
        }
        self.pace.add(time);
        let (pinned, compared_ms) = self.compare(frame, &analysis).unzip();
        // Before the result is posted, so that the window is not painting it meanwhile.
        let race = analysis.as_ref().ok().and_then(|analysis| self.race(frame, analysis, is_new_frame));
        self.frames_of_job += 1;
        let (frame, usual_ms) = (Arc::clone(frame), self.pace.median_ms());
        let replaced = self.outbox.post(Processed {
            frame,
            job,
            analysis,
            pinned,
            usual_ms,
            compared_ms,
            race,
            is_new_frame,
            serial: None,
        });
        self.state.announce(|state| {
            state.progress.processed += u64::from(is_new_frame);
            let is_lost = is_new_frame && replaced.is_some_and(|old| old.is_new_frame);
            state.statistics.lose(Loss::Display, is_lost.into(), Instant::now());
        });
    }

    /// Runs the pinned parameters, if there are any, on the frame that the others have found `own` in.
    fn compare(&mut self, frame: &DecodedFrame, own: &Outcome) -> Option<(Outcome, [f64; 2])> {
        let Job { params, pinned, wanted } = &*self.job;
        self.pinned.take_if(|_| pinned.is_none());
        let pinned = pinned.as_ref()?;
        // Parameters are pinned with the history that they had.
        let side = self.pinned.get_or_insert_with(|| {
            let mut side = Side::default();
            own.iter().for_each(|analysis| side.analyzer.recall(analysis));
            side
        });
        if self.frames_of_job == 0 {
            side.warm_pace = Pace::default();
        }
        let (outcome, _) = side.analyze(frame, pinned, wanted);
        if self.frames_of_job.is_multiple_of(COMPARED_FRAMES) && outcome.is_ok() && own.is_ok() {
            self.own.time_again(frame, params, wanted);
            side.time_again(frame, pinned, wanted);
        }
        Some((outcome, [side.warm_pace.median_ms(), self.own.warm_pace.median_ms()]))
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

    /// Tells the state of a new frame, given the start and the duration of its decoding and of its processing.
    fn record(
        &self,
        frame: &DecodedFrame,
        analysis: &Analysis,
        decoding: (Instant, Duration),
        processing: (Instant, Duration),
    ) {
        let (Job { params, pinned, wanted }, index) = (&*self.job, frame.index());
        let state = &mut *self.state.lock();
        if wanted.trend && state.trend.len() < MOST_TREND_POINTS {
            state.trend.push_back(TrendPoint::of(analysis, frame.time()));
        }
        let statistics = &mut state.statistics;
        statistics.effort = Effort {
            decoders: self.decoding.threads(),
            has_spare_cores: params.thread_count() < Params::default().thread_count(),
            has_better_simd: params.simd.is_some_and(|level| level != SimdLevel::best()),
            is_comparing: pinned.is_some(),
        };
        if frame.was_compressed() {
            statistics.record(Step::Decode, index, decoding.0, decoding.1);
        }
        statistics.record(Step::Processing, index, processing.0, processing.1);
        if let Some(times) = analysis.gpu_times {
            let mut start = processing.0 + processing.1 - times.iter().sum::<Duration>();
            for (step, time) in [Step::GpuUpload, Step::GpuCompute, Step::GpuReadback].into_iter().zip(times)
            {
                statistics.record(step, index, start, time);
                start += time;
            }
        }
    }
}
