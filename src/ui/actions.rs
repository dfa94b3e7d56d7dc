//! What commands, menus and dropped files do.

use std::{
    fs::{self, File},
    path::Path,
    sync::Arc,
};

use eframe::egui::ViewportCommand;

use super::{Workbench, command::Command, live::Live, panels::Message, tasks::Done};
use crate::{
    pipeline::{MinMaxDevice, Params, Recorder, preset, save},
    source::{Request, Spec},
};

impl Workbench {
    pub(super) fn execute(&mut self, command: Command) {
        let settings = &mut self.settings;
        match command {
            Command::Pause => self.live.pause(!self.live.paused),
            Command::StepBack => self.step(false),
            Command::StepForward => self.step(true),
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
            Command::Record if self.recorder.is_some() => self.stop_recording(),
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
        self.live = Live::start(&self.context, spec, request, job, self.trace.clone(), |origin| {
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
        let text = preset::to_text(&self.settings.params);
        let saved = fs::create_dir_all(&self.folders.presets)
            .and_then(|()| save::replace(path, |file| file.write_all(text.as_bytes())));
        self.tell(saved.map(|()| format!("Saved {}.", path.display())).map_err(|error| error.to_string()));
    }

    fn step(&mut self, forward: bool) {
        self.live.pause(true);
        let (capture, shown) = (self.live.session.capture(), self.live.latest.as_ref());
        // The source may have read past the frame on show, so a step is a seek where there can be one.
        match shown.filter(|_| self.live.kind().is_some_and(|kind| kind.is_on_demand())) {
            Some(shown) => {
                capture.seek(shown.picture.index().saturating_add_signed(if forward { 1 } else { -1 }))
            }
            None if forward => capture.advance(),
            None => {}
        }
    }

    fn copy(&mut self, text: String) {
        self.tell(Ok(format!("Copied: {text}")));
        self.context.copy_text(text);
    }

    fn snapshot(&mut self) {
        let Some(latest) = &self.live.latest else { return };
        let (picture, params, parent) =
            (Arc::clone(&latest.picture), latest.job.params.clone(), self.folders.output.clone());
        self.tasks.save(move || match save::snapshot(&parent, &picture, &params) {
            Ok(folder) => Ok(format!("Saved the snapshot in {}.", folder.display())),
            Err(error) => Err(format!("Cannot save the snapshot in {}: {error}", parent.display())),
        });
    }

    fn start_recording(&mut self) {
        let folder = &self.folders.output;
        let file = save::under_new_name(folder, "recording", "y4m", |path| File::create_new(path));
        match file.and_then(|(path, file)| Recorder::start(&path, file, None)) {
            Ok(recorder) => self.live.session.capture().record(self.recorder.insert(recorder)),
            Err(error) => self.tell(Err(format!("Cannot record in {}: {error}", folder.display()))),
        }
    }

    pub(super) fn stop_recording(&mut self) {
        if let Some(recorder) = self.recorder.take() {
            self.last_recording = Some(recorder.path().into());
            self.tasks.save(|| recorder.finish());
        }
    }
}
