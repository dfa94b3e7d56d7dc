//! The window's state, and one pass of it.

use std::time::{Duration, Instant};

use eframe::egui::{self, CentralPanel, Context, Panel, Theme, Ui};

use super::{
    Folders, Launch, Settings,
    action::Action,
    canvas::Canvas,
    exporting::Exporter,
    focus::{self, Claim},
    live::{Answer, Live},
    offscreen::Format,
    panels::{self, Message, PanelState},
    stage,
    stop::Stop,
    theme, tiles,
    undo::Undo,
};
use crate::{
    Error as KernelError,
    export::Saves,
    link::{Command, Update, Viewport},
    pipeline::{Error, Job, MinMaxDevice, Params, Processed},
};

/// The application.
pub struct Workbench {
    pub(super) context: Context,
    pub(super) settings: Settings,
    pub(super) folders: Folders,
    pub(super) live: Live,
    /// The arguments that say where the pipeline runs.
    pub(super) place: Vec<String>,
    /// The parameters pinned as A.
    pub(super) pinned: Option<Params>,
    /// The settings to go back to, during a presentation.
    pub(super) before_presenting: Option<Settings>,
    pub(super) saves: Saves,
    pub(super) view: tiles::View,
    pub(super) panels: PanelState,
    pub(super) undo: Undo,
    /// What widgets had of the keyboard at the end of the last pass. Escape has ended it before the next begins.
    claim: Claim,
    pub(super) stop: Stop,
    pub(super) canvas: Canvas,
    pub(super) exporter: Exporter,
    is_unattended: bool,
}

impl Workbench {
    /// Opens the source of `launch`. Fails if eframe does not draw with wgpu.
    pub fn new(creation: &eframe::CreationContext<'_>, launch: Launch) -> Result<Self, &'static str> {
        let context = creation.egui_ctx.clone();
        let graphics = creation.wgpu_render_state.as_ref().ok_or("the window needs wgpu")?;
        let (canvas, exporter) = (Canvas::new(graphics), Exporter::new(graphics, &launch.settings));
        theme::install(&context);
        let stop = Stop::new(&context, &launch);
        let Launch { link, place, selection, settings, notice, folders, is_unattended, saves, .. } = launch;
        let (waker, undo) = (context.clone(), Undo::new(&settings.params));
        // With no delay at all, egui would paint every update twice.
        link.on_update(move || waker.request_repaint_after(Duration::from_nanos(1)));
        let mut workbench = Self {
            context,
            settings,
            folders,
            live: Live::new(link),
            place,
            pinned: None,
            before_presenting: None,
            saves,
            view: tiles::View::default(),
            panels: PanelState::default(),
            undo,
            claim: Claim::Nothing,
            stop,
            canvas,
            exporter,
            is_unattended,
        };
        workbench.panels.notices.message = notice.map(Message::bad);
        workbench.send_job();
        // Until a frame has been laid out, a guess.
        workbench.live.send(Command::Show(Viewport {
            outputs: workbench.settings.drawn(),
            part: None,
            coarseness: 3.0,
        }));
        workbench.open(selection);
        Ok(workbench)
    }

    pub(super) fn tell(&mut self, message: Message) {
        self.panels.notices.message = Some(message);
    }

    fn remember(&self) {
        self.stop.ending.update(self.before_presenting.as_ref().unwrap_or(&self.settings));
    }

    fn send_job(&mut self) {
        let params = &self.settings.params;
        // A and B are compared over the same region.
        let pinned = self.pinned.as_ref().map(|pinned| Params { roi: params.roi, ..pinned.clone() });
        let wanted = self.settings.wanted(pinned.as_ref());
        self.live.send(Command::SetJob(Job { params: params.clone(), pinned, wanted }));
    }

    /// Gives up a parameter that the frame, the machine or the detector cannot honour, and says so.
    fn retreat_from_errors(&mut self, result: &Processed) {
        if let Some(Err(crash @ Error::Crashed(..))) = &result.pinned {
            self.pinned = None;
            self.tell(Message::bad(crash));
        }
        if let Some(Err(error)) = &result.race {
            self.settings.race = false;
            self.tell(Message::bad(error));
        }
        let Err(error) = &result.analysis else { return };
        let (params, default) = (&mut self.settings.params, Params::default());
        match error {
            Error::Crashed(detector, _) => {
                // A value may have been the cause, and its control is out of sight from now on.
                detector
                    .description()
                    .parameters
                    .iter()
                    .for_each(|&parameter| params.options.reset(parameter));
                params.detector = default.detector;
                if self.is_unattended {
                    self.stop.ending.fail(error.to_string());
                }
            }
            _ if self.is_unattended => return self.stop.fail(error.to_string()),
            Error::Kernel(KernelError::MissingChannel { .. }) => params.channel = default.channel,
            Error::Kernel(KernelError::Region { .. }) => params.roi = None,
            Error::Kernel(_) | Error::Board(_) => *params = default,
            Error::Gpu(_) => {
                (params.minmax, self.live.gpu) = (MinMaxDevice::Cpu, Answer::Given(Err(error.cause())))
            }
        }
        self.undo.amend(&self.settings.params);
        self.tell(Message::bad(error));
    }

    fn lay_out(&mut self, ui: &mut Ui, actions: &mut Vec<Action>) {
        let Self { settings, live, panels: state, canvas, view, folders, exporter, undo, .. } = self;
        if !settings.present {
            let lit = panels::Lit {
                compare: self.pinned.is_some(),
                help: state.help,
                video: exporter.filming_since().is_some(),
            };
            let presets = (&folders.presets, &mut state.presets);
            Panel::top("toolbar").show(ui, |ui| panels::toolbar(ui, settings, live, lit, presets, actions));
            Panel::bottom("status").show(ui, |ui| panels::status_bar(ui, live, &canvas.adapter));
            if settings.side_panel {
                let width = if ui.available_width() < 1000.0 { 280.0 } else { 320.0 };
                let side = Panel::right("side").resizable(false).exact_size(width);
                side.show(ui, |ui| panels::side_panel(ui, settings, live, undo.offers(), actions));
            }
            let room = ui.available_height();
            let strip = |name, share: f32, least| {
                Panel::bottom(name).resizable(false).exact_size((share * room).clamp(least, 260.0).round())
            };
            if settings.shows_timeline() {
                strip("timeline", 0.3, 150.0).show(ui, |ui| state.timeline.show(ui, &live.source));
            } else if settings.shows_scopes() {
                strip("scopes", 0.22, 112.0)
                    .show(ui, |ui| panels::scopes(ui, &live.source, settings, &mut state.scopes, actions));
            }
            panels::transport(ui, &live.source, actions);
        }
        CentralPanel::default().frame(egui::Frame::NONE).show(ui, |ui| {
            let area = ui.max_rect();
            exporter.format = Format { points: area.size(), pixels_per_point: ui.pixels_per_point() };
            let (pointed, viewport) = stage::show(ui, settings, view, canvas, live).unzip();
            actions.extend(
                [Command::Probe(pointed.flatten())]
                    .into_iter()
                    .chain(viewport.map(Command::Show))
                    .map(Action::Send),
            );
            let pen = stage::Pen::new(ui.painter(), area);
            let running =
                [("REC", live.recording.map(|(_, began)| began)), ("MP4", exporter.filming_since())];
            panels::badges(ui, &pen, running);
            state.readout.paint(ui, &pen);
            panels::notices(&pen, live, settings.present, &mut state.notices);
        });
        panels::help(ui.ctx(), &mut state.help);
        state.chooser.take_if(|chooser| !chooser.show(ui.ctx(), settings, &live.source, actions));
        focus::ring(ui);
    }
}

impl eframe::App for Workbench {
    fn clear_color(&self, _: &egui::Visuals) -> [f32; 4] {
        stage::backdrop(&self.settings).to_normalized_gamma_f32()
    }

    fn logic(&mut self, context: &Context, _frame: &mut eframe::Frame) {
        let had_frame = self.live.source.latest.is_some();
        for update in self.live.receive() {
            match update {
                Update::Result(result) => {
                    if !had_frame && self.live.machine().host.is_none() {
                        self.settings.note_source(&self.live.selection().spec());
                    }
                    self.retreat_from_errors(&result);
                }
                Update::Outcome(outcome) => self.tell(outcome.map_or_else(Message::bad, Message::good)),
                Update::Fetched(result) => self.save_fetched(result),
                Update::Program(program) => {
                    context.copy_text(program);
                    self.tell(Message::good("Copied a Python program that does the same with OpenCV."));
                }
                Update::Ended(Err(fault)) if !self.stop.is_stopping() => self.stop.fail(fault.0),
                Update::Ended(_) => self.stop.quit.request(),
                _ => {}
            }
        }
        for outcome in self.saves.news() {
            self.tell(outcome.map_or_else(Message::bad, Message::good));
        }
        // A snapshot that is on its way from a board is finished first.
        self.stop.advance(context, &self.saves, self.exporter.is_fetching());
        if self.stop.is_last_call() {
            self.finish_exports();
        }
        self.remember();
    }

    fn ui(&mut self, ui: &mut Ui, frame: &mut eframe::Frame) {
        let (started, context) = (Instant::now(), self.context.clone());
        context.set_theme(if self.settings.dark { Theme::Dark } else { Theme::Light });
        self.follow_presenting();
        if !self.settings.present {
            self.settings.window_size = (context.content_rect().size() * context.zoom_factor()).into();
        }
        let mut actions = Action::pressed(&context, self.claim);
        let dropped: Vec<_> =
            context.input(|input| input.raw.dropped_files.iter().map(|file| file.path().into()).collect());
        actions.extend(dropped.into_iter().map(Action::OpenFile));
        self.lay_out(ui, &mut actions);
        self.film();
        for action in actions {
            // The pipeline's answer to a command wakes the window by itself.
            if !matches!(action, Action::Send(_)) {
                context.request_repaint();
            }
            self.perform(action);
        }
        self.claim = if self.panels.chooser.is_some() { Claim::Everything } else { Claim::of(&context) };
        // A drag, or a number that is being typed, is one edit.
        if !context.input(|input| input.pointer.any_down()) && !context.text_edit_focused() {
            self.undo.settle(&self.settings.params);
        }
        self.follow_presenting();
        self.send_job();
        self.remember();
        let last_cost = Duration::from_secs_f32(frame.info().cpu_usage.unwrap_or(0.0).max(0.0));
        self.live.report_pass(started, self.canvas.end_pass(), last_cost);
    }
}
