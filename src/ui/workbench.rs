//! The window's state, and one pass of it.

use std::{
    path::PathBuf,
    time::{Duration, Instant},
};

use eframe::egui::{self, CentralPanel, Context, Panel, Theme, Ui};

use super::{
    Folders, Launch, Settings,
    canvas::Canvas,
    command::Command,
    live::{Live, REFRESH},
    panels::{self, Message, PanelState},
    stop::Stop,
    tasks::{Done, Tasks},
    theme, tiles,
};
use crate::{
    Error as KernelError,
    export::{Recorder, Saves},
    pipeline::{Countdown, Error, Job, MinMaxDevice, Params, Processed, Status},
};

/// The application.
pub struct Workbench {
    pub(super) context: Context,
    pub(super) settings: Settings,
    pub(super) folders: Folders,
    pub(super) live: Live,
    /// The parameters pinned as A.
    pub(super) pinned: Option<Params>,
    pub(super) presenting: bool,
    pub(super) saves: Saves,
    pub(super) last_recording: Option<PathBuf>,
    pub(super) canvas: Canvas,
    pub(super) view: tiles::View,
    pub(super) panels: PanelState,
    pub(super) tasks: Tasks,
    /// What buttons and keys have asked for in this pass.
    pub(super) commands: Vec<Command>,
    pub(super) stop: Stop,
    countdown: Countdown,
    /// The source that the program was started with has not given a frame yet.
    pub(super) awaiting_first_frame: bool,
}

impl Workbench {
    /// Starts the source of `launch`. Fails if eframe does not draw with wgpu.
    pub fn new(creation: &eframe::CreationContext<'_>, launch: Launch) -> Result<Self, &'static str> {
        let context = creation.egui_ctx.clone();
        let canvas = Canvas::new(creation.wgpu_render_state.as_ref().ok_or("the window needs wgpu")?);
        theme::install(&context);
        let stop = Stop::new(&context, &launch);
        let Launch { spec, request, settings, notice, folders, limit, saves, .. } = launch;
        let job =
            Job { params: settings.params.clone(), pinned: None, wanted: settings.wanted(settings.scopes) };
        let live = Live::start(&context, spec, request, job, saves.trace_sink(), |origin| {
            if limit.is_set() { origin } else { origin.patient() }.tapped(saves.recording(Recorder::tap))
        });
        let mut panels = PanelState::default();
        panels.message = notice.map(|notice| Message::new(Err(notice)));
        Ok(Self {
            tasks: Tasks::new(&context),
            context,
            settings,
            folders,
            live,
            pinned: None,
            presenting: false,
            saves,
            last_recording: None,
            canvas,
            view: tiles::View::default(),
            panels,
            commands: Vec::new(),
            stop,
            countdown: Countdown::new(limit),
            awaiting_first_frame: true,
        })
    }

    /// The parameters and the layout.
    pub fn settings(&self) -> &Settings {
        &self.settings
    }

    /// The result on show.
    pub fn latest(&self) -> Option<&Processed> {
        self.live.latest.as_ref()
    }

    pub(super) fn tell(&mut self, outcome: Result<String, String>) {
        self.panels.message = Some(Message::new(outcome));
    }

    fn take_finished_tasks(&mut self) {
        for outcome in self.saves.news() {
            self.tell(outcome.map_err(|error| error.to_string()));
        }
        while let Ok(done) = self.tasks.done.try_recv() {
            match done {
                Done::Chosen(path) => path.into_iter().for_each(|path| self.open_file(&path)),
                Done::Crashed => self.tell(Err("A background task crashed. Please report this.".into())),
                Done::Cameras(cameras) => self.panels.cameras = cameras,
                Done::GpuProbed(adapter) => self.panels.gpu = Some(adapter),
                Done::Sampled(kernels) => self.panels.sampler.finish(kernels),
            }
        }
    }

    /// Gives up a parameter that the frame or the machine cannot honour, and says so.
    fn retreat_from_error(&mut self) {
        let Some(Err(error)) = self.live.latest.as_ref().map(|latest| &latest.analysis) else { return };
        let (params, message) = (&mut self.settings.params, error.to_string());
        match error {
            _ if self.countdown.limit().is_set() => return self.stop.fail(message),
            Error::Kernel(KernelError::MissingChannel { .. }) => params.channel = Params::default().channel,
            Error::Kernel(KernelError::Region { .. }) => params.roi = None,
            Error::Kernel(_) => *params = Params::default(),
            Error::Gpu(reason) => {
                (params.minmax, self.panels.gpu) = (MinMaxDevice::Cpu, Some(Err(reason.clone())))
            }
        }
        self.tell(Err(message));
    }

    /// Without a limit, only a first source that never gave a frame ends the window.
    fn stop_if_it_is_time(&mut self) {
        if self.live.paused {
            self.countdown.excuse_silence();
        }
        let telemetry = self.live.session.monitor().lock();
        self.awaiting_first_frame &= telemetry.progress.captured == 0;
        let is_unattended = self.countdown.limit().is_set();
        let ending = self.countdown.check(&telemetry).filter(|_| !self.stop.is_stopping());
        drop(telemetry);
        match ending {
            Some(Err(fault)) if is_unattended || self.awaiting_first_frame => self.stop.fail(fault.0),
            Some(Ok(())) if is_unattended => self.stop.quit.request(),
            _ => {}
        }
    }

    fn lay_out(&mut self, ui: &mut Ui) {
        if !self.presenting {
            Panel::top("toolbar").show(ui, |ui| panels::toolbar(ui, self));
            Panel::bottom("status").show(ui, |ui| panels::status_bar(ui, self));
            if self.settings.side_panel {
                let width = if ui.available_width() < 1000.0 { 280.0 } else { 320.0 };
                Panel::right("side")
                    .resizable(false)
                    .exact_size(width)
                    .show(ui, |ui| panels::side_panel(ui, self));
            }
            if self.settings.scopes {
                let height = (0.22 * ui.available_height()).clamp(112.0, 230.0).round();
                Panel::bottom("scopes")
                    .resizable(false)
                    .exact_size(height)
                    .show(ui, |ui| panels::scopes(ui, self));
            }
            panels::transport(ui, self);
        }
        CentralPanel::default().frame(egui::Frame::NONE.fill(theme::stage::SURROUND)).show(ui, |ui| {
            let area = ui.max_rect();
            tiles::show(ui, self);
            panels::notices(ui.ctx(), area, self);
        });
        panels::help(ui.ctx(), &mut self.panels.help);
    }
}

impl eframe::App for Workbench {
    fn logic(&mut self, context: &Context, _frame: &mut eframe::Frame) {
        self.stop_if_it_is_time();
        if self.live.poll(self.stop.is_stopping()) {
            self.retreat_from_error();
        }
        self.stop.advance(context, &self.saves);
        self.stop.ending.update(&self.settings, self.live.session.monitor());
        self.take_finished_tasks();
        if self.saves.recording(Recorder::has_failed) == Some(true) {
            self.stop_recording();
        }
        // Results wake the window. Only their absence, a limit and a recording's progress need a timer.
        let is_flowing = self.live.status == Status::Running && !self.live.paused;
        if is_flowing || self.is_recording() || self.countdown.limit().is_set() {
            context.request_repaint_after(self.countdown.remaining().unwrap_or(REFRESH).min(REFRESH));
        }
    }

    fn ui(&mut self, ui: &mut Ui, frame: &mut eframe::Frame) {
        let (started, context) = (Instant::now(), self.context.clone());
        context.set_theme(if self.settings.dark { Theme::Dark } else { Theme::Light });
        if !self.presenting {
            self.settings.window_size = (context.content_rect().size() * context.zoom_factor()).into();
        }
        self.commands.extend(Command::pressed(&context));
        for file in context.input(|input| input.raw.dropped_files.clone()) {
            self.open_file(file.path());
        }
        self.lay_out(ui);
        for command in std::mem::take(&mut self.commands) {
            self.execute(command);
            context.request_repaint();
        }

        let Settings { params, scopes, .. } = &self.settings;
        self.saves.recording(|recorder| recorder.follow(params));
        // A and B are compared over the same region.
        let pinned = self.pinned.as_ref().map(|pinned| Params { roi: params.roi, ..pinned.clone() });
        self.live.set_job(Job {
            params: params.clone(),
            pinned,
            wanted: self.settings.wanted(*scopes && !self.presenting),
        });
        let last_cost = Duration::from_secs_f32(frame.info().cpu_usage.unwrap_or(0.0).max(0.0));
        self.live.record_pass(started, self.canvas.end_pass(), last_cost);
    }
}
