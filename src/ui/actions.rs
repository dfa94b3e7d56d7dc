//! What commands, menus and dropped files do.

use std::{fs, io::Write, path::Path, sync::Arc};

use eframe::egui::ViewportCommand;

use super::{Workbench, command::Command, live::Live, panels::Message, tasks::Done};
use crate::{
    export::{self, Destination, FileKind, Recorder},
    pipeline::{MinMaxDevice, Params, preset},
    source::{Request, Spec},
};

/// The window offers to replace a preset by name, so the user has agreed to it.
const PRESET: FileKind = FileKind { name: "preset", recognise: Some(|_| true) };

impl Workbench {
    pub(super) fn execute(&mut self, command: Command) {
        let (is_recording, settings) = (self.is_recording(), &mut self.settings);
        match command {
            Command::Pause => self.live.pause(!self.live.paused),
            Command::StepBack => self.step(true),
            Command::StepForward => self.step(false),
            Command::Tiles(count) => settings.tiles = count,
            Command::ResetZoom => self.view.fit(),
            Command::Compare => self.pinned = self.pinned.is_none().then(|| settings.params.clone()),
            Command::Escape if self.panels.help => self.panels.help = false,
            Command::Escape if !self.presenting => settings.params.roi = None,
            Command::Escape | Command::Present => {
                self.presenting ^= true;
                self.panels.message =
                    self.presenting.then(|| Message::new(Ok("Escape leaves full screen.".into())));
                self.context.send_viewport_cmd(ViewportCommand::Fullscreen(self.presenting));
            }
            Command::SidePanel => settings.side_panel ^= true,
            Command::Scopes => settings.scopes ^= true,
            Command::Theme => settings.dark ^= true,
            Command::OpenFile => {
                let dialog =
                    rfd::AsyncFileDialog::new().set_title("Open a video, a picture or a preset").pick_file();
                self.tasks.spawn(|| Done::Chosen(pollster::block_on(dialog).map(|file| file.path().into())));
            }
            Command::Snapshot => self.snapshot(),
            Command::Record if is_recording => self.stop_recording(),
            Command::Record => self.start_recording(),
            Command::Replay => self.last_recording.clone().into_iter().for_each(|path| self.open_file(&path)),
            Command::CopyCommandLine => self.copy(self.live.command_line(&self.settings.params)),
            Command::CopyOpenCv => settings.params.opencv_call().into_iter().for_each(|call| self.copy(call)),
            Command::Help => self.panels.help ^= true,
            Command::Quit => self.stop.quit.request(),
        }
    }

    /// Changes to another source, or to another mode of this one.
    pub fn open(&mut self, spec: Spec, request: Request) {
        self.stop_recording();
        let (job, old) = (self.live.job().clone(), self.live.session.capture());
        self.live = Live::start(&self.context, spec, request, job, self.saves.trace_sink(), |origin| {
            origin.patient().after(old)
        });
        self.awaiting_first_frame = false;
        self.canvas.forget();
        // The GPU may have failed only on the last source's size.
        self.panels.gpu.take_if(|adapter| adapter.is_err());
        self.view.fit();
    }

    /// Changes to `spec` in the mode that it picks for itself.
    pub(super) fn open_afresh(&mut self, spec: Spec) {
        self.open(spec, Request { backend: self.live.request.backend, ..Request::default() });
    }

    /// Loads a preset, or changes to any other file.
    pub(super) fn open_file(&mut self, path: &Path) {
        if !path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("toml")) {
            return self.open_afresh(Spec::File(path.into()));
        }
        let loaded = preset::load(path).map(|preset| {
            // A preset that does not say how to compute leaves that as it is.
            let Params { threads, simd, minmax, .. } = self.settings.params;
            let minmax = if preset.minmax == MinMaxDevice::Cpu { minmax } else { preset.minmax };
            self.settings.params =
                Params { threads: preset.threads.or(threads), simd: preset.simd.or(simd), minmax, ..preset };
            format!("Loaded {}.", path.display())
        });
        self.tell(loaded.map_err(|error| error.to_string()));
    }

    pub(super) fn save_preset(&mut self, path: &Path) {
        let (text, path, folder) =
            (preset::to_text(&self.settings.params), path.to_owned(), self.folders.presets.clone());
        let save = move || {
            fs::create_dir_all(&folder).map_err(export::Error::writing(&folder))?;
            Destination::write_whole(&path, PRESET, |file| file.write_all(text.as_bytes()))?;
            Ok(format!("Saved {}.", path.display()))
        };
        self.saves.spawn(save, self.waker());
    }

    fn step(&mut self, backward: bool) {
        self.live.pause(true);
        let shown = self.live.latest.as_ref().map_or(0, |latest| latest.picture.index());
        self.live.session.capture().step(shown, backward);
    }

    fn waker(&self) -> impl FnOnce() + use<> {
        let context = self.context.clone();
        move || context.request_repaint()
    }

    fn copy(&mut self, text: String) {
        self.tell(Ok(format!("Copied: {text}")));
        self.context.copy_text(text);
    }

    fn snapshot(&mut self) {
        let Some(latest) = &self.live.latest else { return };
        let (picture, params, parent) =
            (Arc::clone(&latest.picture), latest.job.params.clone(), self.folders.output.clone());
        let save = move || {
            Ok(format!("Saved the snapshot in {}.", export::snapshot(&parent, &picture, &params)?.display()))
        };
        self.saves.spawn(save, self.waker());
    }

    pub(super) fn is_recording(&self) -> bool {
        self.saves.recording(|_| ()).is_some()
    }

    fn start_recording(&mut self) {
        let open = |path: &Path| Destination::open(path, Recorder::KIND);
        let file = export::under_new_name(&self.folders.output, "recording", "y4m", open);
        match file.and_then(|file| Recorder::start(file, &self.settings.params, None)) {
            Ok(recorder) => {
                self.live.session.capture().tap(recorder.tap());
                self.saves.start_recording(recorder);
            }
            Err(error) => self.tell(Err(error.to_string())),
        }
    }

    pub(super) fn stop_recording(&mut self) {
        self.last_recording =
            self.saves.recording(|recorder| recorder.path().into()).or(self.last_recording.take());
        self.saves.stop_recording(self.waker());
    }
}
