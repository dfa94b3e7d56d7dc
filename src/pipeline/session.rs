//! A live run on one source: its capture thread, and the processing thread behind it.

use std::{sync::Arc, time::Instant};

use crossbeam_channel::{Receiver, never, select_biased};

use super::{
    Analysis, Analyzer, Capture, Delivery, Error, FrameCost, Monitor, Origin, Params, Picture, Pool, Pooled,
    Step, Wanted, mailbox::Mailbox,
};
use crate::{image::Frame, source::Packet};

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

/// A frame and what was found in it.
pub struct Processed {
    /// The frame.
    pub picture: Arc<Picture>,
    /// What was done with it.
    pub job: Job,
    /// The result of the job's parameters.
    pub analysis: Result<Pooled<Analysis>, Error>,
    /// The result of its pinned parameters, if it has any and they suit the frame.
    pub pinned: Option<Pooled<Analysis>>,
    /// False if this is the last frame again, under a new job.
    pub is_new_frame: bool,
}

/// Captures and processes until it is dropped. None of its methods waits for either thread.
pub struct Session {
    capture: Capture,
    jobs: Mailbox<Job>,
    results: Receiver<Processed>,
    monitor: Monitor,
}

impl Session {
    /// Starts both threads. They report to `monitor`.
    pub fn start(origin: Origin, job: Job, monitor: Monitor) -> Self {
        let (capture, frames) = Capture::start(origin, Delivery::Newest, &monitor);
        let ((jobs, new_jobs), (outbox, results)) = (Mailbox::new(), Mailbox::new());
        let thread = ProcessingThread {
            frames,
            new_jobs,
            outbox,
            job,
            monitor: monitor.clone(),
            analyzers: Default::default(),
            analyses: Default::default(),
            decoded: Pool::default(),
            last_finished: None,
        };
        monitor.spawn("processing", thread, ProcessingThread::run);
        Self { capture, jobs, results, monitor }
    }

    /// Applies `job` to the last frame at once, and to every frame after it.
    pub fn set_job(&self, job: Job) {
        self.jobs.post(job);
    }

    /// Holds the newest result that has not been taken.
    pub fn results(&self) -> &Receiver<Processed> {
        &self.results
    }

    /// The capture thread, to pause, seek, record and set controls.
    pub fn capture(&self) -> &Capture {
        &self.capture
    }

    /// The status, times and losses.
    pub fn monitor(&self) -> &Monitor {
        &self.monitor
    }
}

struct ProcessingThread {
    frames: Receiver<Arc<Pooled<Packet>>>,
    new_jobs: Receiver<Job>,
    outbox: Mailbox<Processed>,
    job: Job,
    monitor: Monitor,
    /// For the job's parameters and for its pinned ones, whose planes may differ in size.
    analyzers: [Analyzer; 2],
    analyses: [Pool<Analysis>; 2],
    decoded: Pool<Frame>,
    last_finished: Option<Instant>,
}

impl ProcessingThread {
    fn run(&mut self) {
        let mut latest = None;
        loop {
            let packet = select_biased! {
                recv(self.new_jobs) -> job => {
                    let Ok(job) = job else { return };
                    self.job = job;
                    self.frames.try_recv().ok()
                }
                recv(self.frames) -> packet => {
                    if packet.is_err() {
                        // The source has ended, but its last frame still answers to new jobs.
                        self.frames = never();
                        continue;
                    }
                    packet.ok()
                }
            };
            let started = Instant::now();
            match packet.map(|packet| Picture::new(packet, &self.decoded)) {
                Some(Ok(picture)) => self.process(latest.insert(Arc::new(picture)), Some(started)),
                Some(Err(damage)) => self.monitor.announce(|telemetry| {
                    telemetry.count_damaged(damage.to_string());
                    telemetry.progress.discarded += 1;
                }),
                None => latest.iter().for_each(|picture| self.process(picture, None)),
            }
        }
    }

    /// `taken` is when a new frame left the mailbox.
    fn process(&mut self, picture: &Arc<Picture>, taken: Option<Instant>) {
        let started = Instant::now();
        let analysis = self.analyze(0, picture, &self.job.params.clone());
        if let (Some(taken), Ok(analysis)) = (taken, &analysis) {
            self.record_times(picture, analysis, taken, started);
        }
        let pinned = self.job.pinned.clone().and_then(|params| self.analyze(1, picture, &params).ok());
        let (picture, job, is_new_frame) = (Arc::clone(picture), self.job.clone(), taken.is_some());
        let replaced = self.outbox.post(Processed { picture, job, analysis, pinned, is_new_frame });
        self.monitor.announce(|telemetry| {
            telemetry.progress.processed += u64::from(is_new_frame);
            telemetry.lost.display +=
                u64::from(is_new_frame && replaced.is_some_and(|result| result.is_new_frame));
        });
    }

    fn analyze(
        &mut self,
        side: usize,
        picture: &Picture,
        params: &Params,
    ) -> Result<Pooled<Analysis>, Error> {
        let mut analysis = self.analyses[side].take();
        self.analyzers[side].run(picture.frame(), params, self.job.wanted, &mut analysis).map(|()| analysis)
    }

    fn record_times(&mut self, picture: &Picture, analysis: &Analysis, taken: Instant, started: Instant) {
        let (now, frame) = (Instant::now(), picture.index());
        let interval = now - self.last_finished.replace(now).unwrap_or(taken);
        let cost = FrameCost { decode: started - taken, processing: now - started, interval };
        let mut telemetry = self.monitor.lock();
        telemetry.record_frame(cost);
        if picture.was_compressed() {
            telemetry.record(Step::Decode, frame, taken, cost.decode);
        }
        telemetry.record(Step::Processing, frame, started, cost.processing);
        if let Some(times) = analysis.gpu_times {
            let mut start = now - times.iter().sum::<std::time::Duration>();
            for (step, time) in [Step::GpuUpload, Step::GpuCompute, Step::GpuReadback].into_iter().zip(times)
            {
                telemetry.record(step, frame, start, time);
                start += time;
            }
        }
    }
}
