//! What keys, buttons, menus and dropped files do.

use std::{fs, io::Write, path::Path};

use eframe::egui::ViewportCommand;

use super::{Workbench, action::Action, panels::Message, program_name};
use crate::{
    export::{self, Destination, FileKind},
    link::Command,
    pipeline::{MinMaxDevice, Params, preset},
    source::{Request, Spec},
};

/// The window offers to replace a preset by name, so the user has agreed to it.
const PRESET: FileKind = FileKind { name: "preset", recognise: Some(|_| true) };

impl Workbench {
    pub(super) fn perform(&mut self, action: Action) {
        let (settings, source) = (&mut self.settings, &self.live.source);
        match action {
            Action::Pause => self.live.send(Command::Pause(!source.paused)),
            Action::StepBack | Action::StepForward => {
                let (shown, backward) = (source.shown().unwrap_or(0), action == Action::StepBack);
                self.send_paused(Command::Step { shown, backward });
            }
            Action::Seek(index) => self.send_paused(Command::Seek(index)),
            Action::Tiles(count) => settings.tiles = count,
            Action::ResetZoom => self.view.fit(),
            Action::Compare => self.pinned = self.pinned.is_none().then(|| settings.params.clone()),
            Action::Escape if self.panels.help => self.panels.help = false,
            Action::Escape if !self.presenting => settings.params.roi = None,
            Action::Escape | Action::Present => {
                self.presenting ^= true;
                self.panels.notices.message =
                    self.presenting.then(|| Message::good("Escape leaves full screen."));
                self.context.send_viewport_cmd(ViewportCommand::Fullscreen(self.presenting));
            }
            Action::SidePanel => settings.side_panel ^= true,
            Action::Scopes => settings.scopes ^= true,
            Action::Theme => settings.dark ^= true,
            Action::ChooseFile => self.choose_file(),
            Action::OpenFile(path) => self.open_file(&path),
            Action::Open(spec, request) => self.open(spec, request),
            Action::ChangeMode(request) => {
                // A camera is reopened by identity, as its number may have changed.
                let (named, reopen) =
                    (source.spec.clone(), source.state.info.as_ref().and_then(|info| info.reopen.clone()));
                self.open(reopen.unwrap_or(named.clone()), request);
                self.live.source.spec = named;
            }
            Action::SavePreset(path) => self.save_preset(&path),
            Action::Snapshot => self.snapshot(),
            Action::Record => self.live.send(Command::ToggleRecording),
            Action::Replay => {
                self.live.last_recording.clone().into_iter().for_each(|path| self.open_file(&path))
            }
            Action::CopyCommandLine => {
                self.copy(command_line(&source.spec, source.request, &self.settings.params))
            }
            Action::CopyOpenCv => {
                let Params { detector, options, .. } = &settings.params;
                detector
                    .description()
                    .opencv
                    .map(|call| call(options))
                    .into_iter()
                    .for_each(|call| self.copy(call));
            }
            Action::Send(command) => self.live.send(command),
            Action::Help => self.panels.help ^= true,
            Action::Quit => self.stop.quit.request(),
        }
    }

    /// Changes to another source, or to another mode of this one.
    pub(super) fn open(&mut self, spec: Spec, request: Request) {
        self.live.send(Command::Open(spec, request));
        self.view.fit();
    }

    fn send_paused(&mut self, command: Command) {
        self.live.send(Command::Pause(true));
        self.live.send(command);
    }

    fn choose_file(&self) {
        let dialog = rfd::AsyncFileDialog::new().set_title("Open a video, a picture or a preset").pick_file();
        let (chosen, wake) = (self.chosen_files.0.clone(), self.waker());
        std::thread::spawn(move || {
            pollster::block_on(dialog).map(|file| chosen.send(file.path().into()));
            wake();
        });
    }

    /// Loads a preset, or changes to any other file in the mode that it picks for itself.
    fn open_file(&mut self, path: &Path) {
        if !path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("toml")) {
            return self.open(Spec::File(path.into()), self.live.source.request.afresh());
        }
        let loaded = preset::load(path).map(|preset| {
            // A preset that does not say how to compute leaves that as it is.
            let Params { threads, simd, minmax, .. } = self.settings.params;
            let minmax = if preset.minmax == MinMaxDevice::Cpu { minmax } else { preset.minmax };
            self.settings.params =
                Params { threads: preset.threads.or(threads), simd: preset.simd.or(simd), minmax, ..preset };
            format!("Loaded {}.", path.display())
        });
        self.tell(loaded.map_or_else(Message::bad, Message::good));
    }

    fn save_preset(&mut self, path: &Path) {
        let (text, path) = (preset::to_text(&self.settings.params), path.to_owned());
        let folder = self.folders.presets.clone();
        let save = move || {
            fs::create_dir_all(&folder).map_err(export::Error::writing(&folder))?;
            Destination::write_whole(&path, PRESET, |file| file.write_all(text.as_bytes()))?;
            Ok(format!("Saved {}.", path.display()))
        };
        self.saves.spawn(save, self.waker());
    }

    fn snapshot(&mut self) {
        let Some(latest) = self.live.source.latest.clone() else { return };
        let (Ok(shown), parent) = (latest.analysis, self.folders.output.clone()) else { return };
        let save = move || {
            let folder = export::snapshot(&parent, &latest.frame, &latest.job.params, &shown)?;
            Ok(format!("Saved the snapshot in {}.", folder.display()))
        };
        self.saves.spawn(save, self.waker());
    }

    pub(super) fn waker(&self) -> impl Fn() + use<> {
        let context = self.context.clone();
        move || context.request_repaint()
    }

    fn copy(&mut self, text: String) {
        self.tell(Message::good(format!("Copied: {text}")));
        self.context.copy_text(text);
    }
}

/// The command that starts with this source and `params`, quoted for a POSIX shell.
fn command_line(spec: &Spec, request: Request, params: &Params) -> String {
    let source = match spec {
        Spec::Automatic => None,
        // A bare name could pass for a flag, a subcommand or a built-in source.
        Spec::File(path) => {
            Some(std::path::absolute(path).unwrap_or(Path::new(".").join(path)).display().to_string())
        }
        other => Some(other.to_string()),
    };
    let request = toml::Table::try_from(request).unwrap_or_default();
    let flags =
        request.iter().flat_map(|(key, value)| preset::flag(key, value)).chain(preset::to_flags(params));
    let program = program_name().unwrap_or("framescope".into());
    let words: Vec<_> = [program].into_iter().chain(source).chain(flags).collect();
    shlex::try_join(words.iter().map(String::as_str)).unwrap_or_default()
}
