//! The thread that owns the session, carries out a window's commands, and tells it what has changed.

use std::{
    path::{Path, PathBuf},
    time::{Duration, Instant},
};

use crossbeam_channel::{Receiver, Sender, bounded, never, select_biased};

use super::{Command, HISTORY, ProbeAt, SourceState, Summary, Update, Wake};
use crate::{
    bench,
    export::{
        self, Destination, Recorded, Recorder, Saves,
        opencv::{self, Seen},
    },
    pipeline::{
        Countdown, Gpu, Job, Origin, Processed, RunLimit, Session, SharedState, Status, mailbox::Mailbox,
        probe,
    },
    source::{Spec, camera},
    telemetry::{Loss, Sensors, Span, Statistics, Step},
};

/// Figures change no faster than they can be read.
const REFRESH: Duration = Duration::from_millis(500);
const PROFILED_SPAN: Duration = Duration::from_secs(3);

#[derive(Clone)]
pub(super) struct Outlet {
    pub updates: Sender<(Option<u64>, Update)>,
    pub wake: Wake,
}

impl Outlet {
    pub fn send(&self, source: Option<u64>, update: Update) {
        self.updates.send((source, update)).ok();
        self.wake();
    }

    pub fn wake(&self) {
        self.wake.get().inspect(|wake| wake());
    }

    /// For work that would keep the commands waiting.
    fn answer_later(&self, work: impl FnOnce() -> Update + Send + 'static) {
        let outlet = self.clone();
        std::thread::spawn(move || outlet.send(None, work()));
    }
}

/// The source that is open, and what the window has been told of it.
struct Open {
    session: Session,
    paused: bool,
    latest: Option<Processed>,
    told: SourceState,
    profiled: Instant,
}

pub(super) struct HostThread {
    outlet: Outlet,
    newest: Mailbox<(u64, Processed)>,
    /// Rung by the session's threads.
    bell: (Sender<()>, Receiver<()>),
    limit: RunLimit,
    /// Until the run has ended.
    countdown: Option<Countdown>,
    saves: Saves,
    folder: PathBuf,
    recording: Option<(String, Recorded)>,
    spec: Spec,
    job: Job,
    probing: Option<ProbeAt>,
    open: Option<Open>,
    opened: u64,
    sensors: Sensors,
}

impl HostThread {
    pub fn new(
        limit: RunLimit,
        saves: Saves,
        folder: PathBuf,
        outlet: Outlet,
        newest: Mailbox<(u64, Processed)>,
    ) -> Self {
        let (countdown, recording, job, probing, open, opened) = Default::default();
        Self {
            outlet,
            newest,
            bell: bounded(1),
            limit,
            countdown,
            saves,
            folder,
            recording,
            spec: Spec::default(),
            job,
            probing,
            open,
            opened,
            sensors: Sensors::default(),
        }
    }

    /// Runs until `stopped` disconnects, and says how the last source went.
    pub fn serve(mut self, commands: &Receiver<Command>, stopped: &Receiver<()>) -> Summary {
        let mut commands = commands.clone();
        loop {
            let timer = self.next_look().map_or_else(never, crossbeam_channel::after);
            select_biased! {
                recv(commands) -> command => match command {
                    Ok(command) => self.carry_out(command),
                    Err(_) => commands = never(),
                },
                recv(stopped) -> _ => break,
                recv(self.bell.1) -> _ => {}
                recv(timer) -> _ => {}
            }
            self.publish();
        }
        let summary =
            |open: Open| Summary::of(open.session.state().lock().profile(None), open.latest.as_ref());
        self.open.map(summary).unwrap_or_default()
    }

    /// Results ring the bell. Only their absence, a limit and a recording's progress need a timer.
    fn next_look(&self) -> Option<Duration> {
        let is_flowing =
            self.open.as_ref().is_some_and(|open| open.told.status == Status::Running && !open.paused);
        let remaining = self.countdown.as_ref().and_then(Countdown::remaining).unwrap_or(REFRESH);
        (is_flowing || self.recording.is_some() || self.limit.is_set()).then_some(remaining.min(REFRESH))
    }

    fn carry_out(&mut self, command: Command) {
        match (command, &mut self.open) {
            (Command::Open(selection), _) => {
                self.spec = selection.spec();
                self.open(Origin::of(selection));
            }
            (Command::ChangeMode(request), open) => {
                // A camera is reopened by identity, as its number may have changed.
                let known = open.as_ref().and_then(|open| open.told.info.as_ref()?.reopen.clone());
                self.spec = known.unwrap_or(self.spec.clone());
                self.open(Origin::new(self.spec.clone(), request));
            }
            (Command::WriteProgram(selection), open) => {
                let seen = open.as_ref().and_then(|open| {
                    Some(Seen::of(open.latest.as_ref()?.frame.view(), open.told.info.as_ref()?))
                });
                let params = self.job.params.clone();
                self.outlet.answer_later(move || match opencv::program(&selection, seen, &params, None) {
                    Ok(program) => Update::Program(program),
                    Err(error) => Update::Outcome(Err(error.to_string())),
                });
            }
            (Command::SetJob(job), open) => {
                open.iter().for_each(|open| open.session.set_job(job.clone()));
                self.saves.recording(|recorder| recorder.follow(&job.params));
                self.job = job;
            }
            (Command::Probe(at), _) => {
                self.probing = at;
                self.send_probe();
            }
            (Command::ListCameras, _) => self.outlet.answer_later(|| {
                Update::Cameras(
                    camera::offered()
                        .into_iter()
                        .map(|(spec, found)| (spec.to_string(), found.name))
                        .collect(),
                )
            }),
            (Command::FindGpu, _) => {
                self.outlet.answer_later(|| Update::Gpu(Gpu::adapter_name().map_err(|error| error.cause())))
            }
            (Command::TimeKernels, open) => {
                let latest = open.as_ref().and_then(|open| open.latest.clone());
                let sample = move || latest.and_then(|latest| bench::sample(latest).ok()).unwrap_or_default();
                self.outlet.answer_later(|| Update::Kernels(sample()));
            }
            (Command::ToggleRecording, _) if self.recording.is_some() => self.stop_recording(),
            (Command::Show(_) | Command::Fetch(_), _) | (_, None) => {}
            (Command::CountUnshown(count), Some(open)) => {
                open.session.state().lock().statistics.lose(Loss::Display, count, Instant::now())
            }
            (Command::ToggleRecording, Some(open)) => {
                let create = |path: &Path| Destination::open(path, Recorder::KIND);
                let file = export::under_new_name(&self.folder, "recording", "y4m", create);
                match file.and_then(|file| Recorder::start(file, &self.job.params, None)) {
                    Ok(recorder) => {
                        open.session.capture().tap(recorder.tap());
                        self.saves.open().recorder = Some(recorder);
                    }
                    Err(error) => self.outlet.send(None, Update::Outcome(Err(error.to_string()))),
                }
            }
            (Command::Pause(paused), Some(open)) => {
                open.session.capture().pause(paused);
                if std::mem::replace(&mut open.paused, paused) && !paused {
                    // The pause would read as a slow source.
                    open.session.state().lock().statistics.restart_rates();
                    open.profiled = Instant::now();
                }
            }
            (Command::Step { shown, backward }, Some(open)) => open.session.capture().step(shown, backward),
            (Command::Seek(index), Some(open)) => open.session.capture().seek(index),
            (Command::SetControl { id, value }, Some(open)) => open.session.capture().set_control(id, value),
            (Command::Report(spans), Some(open)) => {
                let statistics = &mut open.session.state().lock().statistics;
                for Span { step, frame, start, duration } in spans {
                    statistics.record(step, frame, start, duration);
                }
            }
            (Command::ResetStatistics, Some(open)) => open.session.state().lock().statistics.reset(),
        }
    }

    fn open(&mut self, origin: Origin) {
        let origin = match self.open.take() {
            Some(old) => {
                self.stop_recording();
                origin.patient().after(old.session.capture())
            }
            None => {
                self.countdown = Some(Countdown::new(self.limit));
                if self.limit.is_set() { origin } else { origin.patient() }
                    .tapped(self.saves.recording(Recorder::tap))
            }
        };
        let (statistics, bell) =
            (Statistics::new(HISTORY, self.saves.trace_sink()).for_window(), self.bell.0.clone());
        let state = SharedState::new(statistics, move || bell.try_send(()).unwrap_or(()));
        let (session, told) = (Session::start(origin, self.job.clone(), state), SourceState::default());
        self.open = Some(Open { session, paused: false, latest: None, told, profiled: Instant::now() });
        self.opened += 1;
    }

    fn stop_recording(&self) {
        let outlet = self.outlet.clone();
        self.saves.stop_recording(move || outlet.wake());
    }

    fn send_probe(&self) {
        let latest = self.open.as_ref().and_then(|open| open.latest.as_ref());
        let values = self.probing.zip(latest).and_then(|(at, latest)| {
            let (params, analysis) = latest.side(at.pinned)?;
            probe(latest.frame.view(), params, analysis, at.pixel)
        });
        self.outlet.send(Some(self.opened), Update::Probe(values));
    }

    /// Sends whatever has changed.
    fn publish(&mut self) {
        if self.saves.recording(Recorder::has_failed) == Some(true) {
            self.stop_recording();
        }
        let recording =
            self.saves.recording(|recorder| (recorder.path().display().to_string(), recorder.progress()));
        if recording != self.recording {
            self.recording.clone_from(&recording);
            self.outlet.send(None, Update::Recording(recording));
        }
        let Some(open) = &mut self.open else { return };
        let (shared, mut updates) = (open.session.state().clone(), Vec::new());
        let health = (!open.paused).then(|| self.sensors.poll()).flatten();
        let mut state = shared.lock();
        health.into_iter().for_each(|health| state.statistics.note_health(Instant::now(), health));
        self.countdown.iter_mut().filter(|_| open.paused).for_each(Countdown::excuse_silence);
        // Without a limit, only a first source that fails to give any frame ends the run.
        let never_started = self.opened == 1 && state.progress.captured == 0 && !state.progress.has_crashed;
        let ending = self.countdown.as_mut().and_then(|countdown| countdown.check(&state));
        let ending = ending.filter(|ending| self.limit.is_set() || ending.is_err() && never_started);

        let result = open.session.results().try_recv().ok();
        if let Some(result) = &result {
            open.latest = Some(result.clone());
            let replaced = self.newest.post((self.opened, result.clone()));
            let is_lost =
                result.is_new_frame && replaced.is_some_and(|old| old.0 == self.opened && old.1.is_new_frame);
            let cause = if state.statistics.count(Step::Encode) > 0 { Loss::Link } else { Loss::Display };
            state.statistics.lose(cause, is_lost.into(), Instant::now());
            updates.push(Update::Events(state.statistics.take_unshown(), state.trend.drain(..).collect()));
        }
        let source = SourceState {
            status: state.status.clone(),
            info: state.source.clone(),
            controls: state.controls.clone(),
            warning: state.warning.clone(),
            stalled_for: state.stall().filter(|_| !open.paused).map(|silence| silence.as_secs()),
            only_damaged: if state.progress.processed == 0 { state.progress.damaged } else { 0 },
        };
        let has_new_status = source.status != open.told.status;
        if source != open.told {
            open.told.clone_from(&source);
            updates.push(Update::Source(source));
        }
        if !open.paused && (open.profiled.elapsed() >= REFRESH || has_new_status || ending.is_some()) {
            open.profiled = Instant::now();
            updates.push(Update::Profile(state.profile(Some(PROFILED_SPAN))));
        }
        drop(state);

        updates.into_iter().for_each(|update| self.outlet.send(Some(self.opened), update));
        if result.is_some() && self.probing.is_some() {
            self.send_probe();
        }
        if let Some(ending) = ending {
            self.countdown = None;
            self.outlet.send(None, Update::Ended(ending));
        }
    }
}
