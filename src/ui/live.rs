//! The source that is open, and the latest that is known of it.

use std::{
    path::Path,
    time::{Duration, Instant},
};

use eframe::egui::Context;

use crate::{
    pipeline::{
        Analysis, Job, Monitor, Origin, Params, Processed, Profile, Session, SpanSink, Status, Step, preset,
    },
    source::{Kind, Request, SourceInfo, Spec},
};

/// The frames in the timeline and in the statistics.
pub const HISTORY: usize = 240;
/// Figures change no faster than they can be read.
pub const REFRESH: Duration = Duration::from_millis(500);
const PROFILED_SPAN: Duration = Duration::from_secs(3);

pub struct Live {
    pub spec: Spec,
    pub request: Request,
    pub session: Session,
    pub paused: bool,
    pub status: Status,
    pub info: Option<SourceInfo>,
    pub latest: Option<Processed>,
    /// Counts results, so that each is uploaded once.
    pub generation: u64,
    pub profile: Profile,
    profiled: Instant,
    job: Job,
    painting: Painting,
}

/// eframe says what a frame cost only when the next one starts.
#[derive(Default)]
struct Painting {
    is_new_frame: bool,
    /// The frame, when it was captured, when its layout started, and how long that took.
    last: Option<(u64, Option<Instant>, Instant, Duration)>,
}

impl Live {
    /// `adjust` says how patient to be with the source, and who records it.
    pub fn start(
        context: &Context,
        spec: Spec,
        request: Request,
        job: Job,
        trace: Option<SpanSink>,
        adjust: impl FnOnce(Origin) -> Origin,
    ) -> Self {
        let context = context.clone();
        let monitor = Monitor::new(HISTORY, trace, move || context.request_repaint());
        Self {
            session: Session::start(adjust(Origin::new(spec.clone(), request)), job.clone(), monitor),
            spec,
            request,
            paused: false,
            status: Status::Opening,
            info: None,
            latest: None,
            generation: 0,
            profile: Profile::default(),
            profiled: Instant::now(),
            job,
            painting: Painting::default(),
        }
    }

    /// Takes the newest result and status, and returns whether there was a result.
    pub fn poll(&mut self, refresh_now: bool) -> bool {
        let result = self.session.results().try_recv().ok();
        let telemetry = self.session.monitor().lock();
        self.status.clone_from(&telemetry.status);
        if self.info != telemetry.source {
            self.info.clone_from(&telemetry.source);
        }
        if !self.paused && (refresh_now || self.profiled.elapsed() >= REFRESH) {
            (self.profile, self.profiled) = (Profile::of(&telemetry, Some(PROFILED_SPAN)), Instant::now());
        }
        let Some(result) = result else { return false };
        self.painting.is_new_frame |= result.is_new_frame;
        (self.latest, self.generation) = (Some(result), self.generation + 1);
        true
    }

    pub fn analysis(&self) -> Option<&Analysis> {
        self.latest.as_ref()?.analysis.as_deref().ok()
    }

    pub fn kind(&self) -> Option<Kind> {
        self.info.as_ref().map(|info| info.kind)
    }

    pub fn set_job(&mut self, job: Job) {
        if job != self.job {
            self.session.set_job(job.clone());
            self.job = job;
        }
    }

    pub fn job(&self) -> &Job {
        &self.job
    }

    pub fn pause(&mut self, paused: bool) {
        if std::mem::replace(&mut self.paused, paused) != paused {
            self.session.capture().pause(paused);
            if !paused {
                // The pause would read as a slow source.
                self.session.monitor().lock().restart_rates();
            }
        }
    }

    /// Notes this pass's own times, and those of painting the pass before, which took `last_cost` in all.
    pub fn record_pass(&mut self, started: Instant, upload: Duration, last_cost: Duration) {
        let (own, mut telemetry) = (started.elapsed(), self.session.monitor().lock());
        if let Some((frame, captured, started, own)) = self.painting.last.take() {
            telemetry.record(Step::Paint, frame, started + own, last_cost.saturating_sub(own));
            captured.inspect(|&captured| {
                telemetry.record(Step::Age, frame, captured, started + last_cost.max(own) - captured)
            });
        }
        if let Some(latest) = self.latest.as_ref().filter(|_| std::mem::take(&mut self.painting.is_new_frame))
        {
            let (frame, interface) = (latest.picture.index(), own.saturating_sub(upload));
            telemetry.record(Step::Interface, frame, started, interface);
            telemetry.record(Step::Upload, frame, started + interface, upload);
            self.painting.last = Some((frame, latest.picture.captured(), started, own));
        }
    }

    /// The command that starts with this source and `params`, quoted for a POSIX shell.
    pub fn command_line(&self, params: &Params) -> String {
        let source = match &self.spec {
            Spec::Automatic => None,
            // A bare name could pass for a flag, a subcommand or a built-in source.
            Spec::File(path) => {
                Some(std::path::absolute(path).unwrap_or(Path::new(".").join(path)).display().to_string())
            }
            other => Some(other.to_string()),
        };
        let request = toml::Table::try_from(self.request).unwrap_or_default();
        let flags =
            request.iter().flat_map(|(key, value)| preset::flag(key, value)).chain(preset::to_flags(params));
        let words: Vec<_> = ["framescope".into()].into_iter().chain(source).chain(flags).collect();
        shlex::try_join(words.iter().map(String::as_str)).unwrap_or_default()
    }
}
