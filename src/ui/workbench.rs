//! The window's state, and one pass of it.

use std::{
    path::PathBuf,
    time::{Duration, Instant},
};

use eframe::egui::{self, CentralPanel, Context, Panel, Theme, Ui};

use super::{
    Ending, Folders, Launch, Settings,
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
    pipeline::{Error, Job, MinMaxDevice, Params, Processed, Profile, Recorder, Status, Step, Trace},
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
    pub(super) recorder: Option<Recorder>,
    pub(super) last_recording: Option<PathBuf>,
    pub(super) canvas: Canvas,
    pub(super) view: tiles::View,
    pub(super) panels: PanelState,
    pub(super) tasks: Tasks,
    /// What buttons and keys have asked for in this pass.
    pub(super) commands: Vec<Command>,
    pub(super) stop: Stop,
    pub(super) trace: Option<Trace>,
    /// The source that the program was started with has not given a frame yet.
    pub(super) awaiting_first_frame: bool,
    state_file: Option<PathBuf>,
}

impl Workbench {
    /// Starts the source of `launch`. Fails if eframe does not draw with wgpu.
    pub fn new(creation: &eframe::CreationContext<'_>, launch: Launch) -> Result<Self, &'static str> {
        let context = creation.egui_ctx.clone();
        let canvas = Canvas::new(creation.wgpu_render_state.as_ref().ok_or("the window needs wgpu")?);
        theme::install(&context);
        let stop = Stop::new(&context, &launch);
        let Launch { spec, request, settings, state_file, folders, trace, recorder, .. } = launch;
        let job =
            Job { params: settings.params.clone(), pinned: None, wanted: settings.wanted(settings.scopes) };
        let live = Live::start(&context, spec, request, job, trace.clone(), |origin| {
            if stop.is_scripted() { origin } else { origin.patient() }.recorded_by(recorder.as_ref())
        });
        Ok(Self {
            tasks: Tasks::new(&context),
            context,
            settings,
            folders,
            live,
            pinned: None,
            presenting: false,
            recorder,
            last_recording: None,
            canvas,
            view: tiles::View::default(),
            panels: PanelState::default(),
            commands: Vec::new(),
            stop,
            trace,
            awaiting_first_frame: true,
            state_file,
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

    /// Saves what is to be remembered, and says how the run went.
    pub fn finish(&mut self) -> Ending {
        self.tasks.finish_saving();
        let unsaved = self.state_file.as_ref().and_then(|file| self.settings.save(file).err());
        Ending {
            failure: self
                .stop
                .failure
                .take()
                .or(unsaved.map(|error| format!("cannot remember the settings: {error}"))),
            profile: Profile::of(&self.live.session.monitor().lock(), None),
            recorder: self.recorder.take(),
        }
    }

    pub(super) fn tell(&mut self, outcome: Result<String, String>) {
        self.panels.message = Some(Message::new(outcome));
    }

    fn take_finished_tasks(&mut self) {
        while let Some(done) = self.tasks.next_done() {
            match done {
                Done::Chosen(path) => path.into_iter().for_each(|path| self.open_file(&path)),
                Done::Saved(outcome) => self.tell(outcome),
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
            _ if self.stop.is_scripted() => return self.stop.fail(message),
            Error::Kernel(KernelError::MissingChannel { .. }) => params.channel = Params::default().channel,
            Error::Kernel(KernelError::Region { .. }) => params.roi = None,
            Error::Kernel(_) => *params = Params::default(),
            Error::Gpu(reason) => {
                (params.minmax, self.panels.gpu) = (MinMaxDevice::Cpu, Some(Err(reason.clone())))
            }
        }
        self.tell(Err(message));
    }

    fn stop_if_the_source_has(&mut self) {
        let telemetry = self.live.session.monitor().lock();
        self.awaiting_first_frame &= telemetry.count(Step::CaptureWait) == 0;
        let is_drained = telemetry.is_drained() && self.live.session.results().is_empty();
        match &self.live.status {
            Status::Failed(message) if self.awaiting_first_frame || self.stop.is_scripted() => {
                self.stop.fail(message.clone())
            }
            Status::Ended if self.stop.is_scripted() && is_drained => self.stop.quit.request(),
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
        let processed = self.live.session.monitor().lock().count(Step::Processing);
        let is_stopping = self.stop.advance(context, processed);
        if self.live.poll(is_stopping) {
            self.retreat_from_error();
        }
        self.stop_if_the_source_has();
        self.take_finished_tasks();
        if self.recorder.as_ref().is_some_and(Recorder::has_failed) && !self.stop.is_scripted() {
            self.stop_recording();
        }
        // Results wake the window. Only their absence, and a recording's progress, need a timer.
        if self.live.status == Status::Running && !self.live.paused || self.recorder.is_some() {
            context.request_repaint_after(REFRESH);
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
