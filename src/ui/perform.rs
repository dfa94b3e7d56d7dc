//! What keys, buttons, menus and dropped files do.

use std::{fs, io::Write, path::Path};

use super::{
    Settings, Workbench,
    action::{Action, Scope},
    panels::{Chooser, Message},
};
use crate::{
    detectors::program_name,
    export::{self, Destination, FileKind},
    link::Command,
    pipeline::{
        MinMaxDevice, Params,
        preset::{self, Setup},
    },
    source::{Selection, Spec},
    text::list,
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
            Action::ZoomIn | Action::ZoomOut => {
                self.view.magnify(if action == Action::ZoomIn { 2.0 } else { 0.5 })
            }
            Action::AnalyseView => settings.params.roi = self.view.region_in_view(),
            Action::Undo | Action::Redo => self.undo(action == Action::Redo),
            Action::BackToA => {
                let (pinned, roi) = (self.pinned.take(), settings.params.roi);
                pinned.into_iter().for_each(|pinned| settings.params = Params { roi, ..pinned });
            }
            Action::ResetPeak => self.live.source.trend.sharpest = None,
            Action::Compare => self.pinned = self.pinned.is_none().then(|| settings.params.clone()),
            Action::Escape if self.panels.help => self.panels.help = false,
            Action::Escape
                if !settings.present
                    && self.panels.notices.message.take_if(|message| !message.is_good).is_some() => {}
            Action::Escape if !settings.present => settings.params.roi = None,
            Action::Escape | Action::Present => settings.present ^= true,
            Action::Race => settings.race ^= true,
            Action::NextDetector => self.next_detector(),
            Action::Raise | Action::Lower => self.nudge(action == Action::Raise),
            Action::Mirror => settings.orientation.mirror ^= true,
            Action::SidePanel => settings.side_panel ^= true,
            Action::Scopes => settings.scopes ^= true,
            Action::Theme => settings.dark ^= true,
            Action::ChooseFile => {
                self.panels.chooser = Some(Chooser::new(&source.spec, self.live.machine().host.clone()))
            }
            Action::OpenFile(path) => self.open_file(&path),
            Action::Open(selection) => self.open(selection),
            Action::ChangeMode(request) => {
                self.live.send(Command::ChangeMode(request));
                self.view.fit();
            }
            Action::SavePreset(path, scope) => self.save_preset(&path, scope),
            Action::Snapshot => self.snapshot(),
            Action::CopyPicture => self.copy_picture(),
            Action::ExportPicture => self.export_picture(),
            Action::ExportVideo => self.toggle_video(),
            Action::Record => self.live.send(Command::ToggleRecording),
            Action::Replay => {
                let recording = self
                    .live
                    .last_recording
                    .clone()
                    .map(|path| Selection::new(Spec::File(path.into()), source.request.afresh()));
                recording.into_iter().for_each(|recording| self.open(recording));
            }
            Action::CopyCommandLine => {
                let line = command_line(&self.setup(), &self.place);
                self.tell(Message::good(format!("Copied: {line}")));
                self.context.copy_text(line);
            }
            Action::CopyOpenCv => self.live.send(Command::WriteProgram(self.live.selection())),
            Action::Send(command) => self.live.send(command),
            Action::Help => self.panels.help ^= true,
            Action::Quit => self.stop.quit.request(),
        }
    }

    /// Changes to another source, or to another mode of this one.
    pub(super) fn open(&mut self, selection: Selection) {
        self.live.send(Command::Open(selection));
        self.view.fit();
    }

    fn send_paused(&mut self, command: Command) {
        self.live.send(Command::Pause(true));
        self.live.send(command);
    }

    fn undo(&mut self, forward: bool) {
        let params = &mut self.settings.params;
        let Some(left) = self.undo.step(params, forward) else { return };
        let changes = preset::differences(&left, params)
            .into_iter()
            .map(|(key, [from, to])| format!("{key} {from} → {to}"));
        let message = format!("{}: {}.", if forward { "Redone" } else { "Undone" }, list(changes));
        self.tell(Message::good(message));
    }

    /// Loads a preset, or changes to any other file in the mode that it picks for itself.
    fn open_file(&mut self, path: &Path) {
        if !path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("toml")) {
            if let Some(host) = &self.live.machine().host {
                return self.tell(Message::bad(format!(
                    "That file is on this machine. Copy it to {host}, and open it there by its name."
                )));
            }
            return self.open(Selection::new(Spec::File(path.into()), self.live.source.request.afresh()));
        }
        let loaded = Setup::load(path).map(|setup| self.take_up(setup));
        self.tell(
            loaded.map_or_else(Message::bad, |()| Message::good(format!("Loaded {}.", path.display()))),
        );
    }

    fn take_up(&mut self, Setup { selection, params, layout }: Setup) {
        // A preset that does not say how to compute leaves that as it is.
        let Params { threads, simd, minmax, .. } = self.settings.params;
        let minmax = if params.minmax == MinMaxDevice::Cpu { minmax } else { params.minmax };
        self.settings.params =
            Params { threads: params.threads.or(threads), simd: params.simd.or(simd), minmax, ..params };
        self.settings.adopt(&layout);
        match selection.source {
            Some(_) => self.open(selection),
            None if selection == Selection::default() => {}
            None => self.open(selection.over(self.live.selection())),
        }
    }

    fn setup(&self) -> Setup {
        Setup {
            selection: self.live.selection(),
            params: self.settings.params.clone(),
            layout: self.settings.layout(),
        }
    }

    fn save_preset(&mut self, path: &Path, scope: Scope) {
        let mut setup = self.setup();
        setup.layout.present = Some(scope.starts_presenting);
        if !scope.whole_setup {
            setup = Setup { params: setup.params, ..Setup::default() };
        }
        let (path, folder) = (path.to_owned(), self.folders.presets.0.clone());
        let save = move || {
            fs::create_dir_all(&folder).map_err(export::Error::writing(&folder))?;
            Destination::write_whole(&path, PRESET, |file| file.write_all(setup.to_text().as_bytes()))?;
            let omission = setup.source_left_out().map(|why| format!(" without the source, as {why}"));
            Ok(format!("Saved {}{}.", path.display(), omission.unwrap_or_default()))
        };
        self.saves.spawn(save, self.waker());
    }

    pub(super) fn waker(&self) -> impl Fn() + use<> {
        let context = self.context.clone();
        move || context.request_repaint()
    }
}

/// The command that starts with `setup`, whatever is remembered by then. It is quoted for a POSIX shell.
fn command_line(setup: &Setup, place: &[String]) -> String {
    let (program, arguments) =
        (program_name().unwrap_or("framescope".into()), setup.to_arguments(&Settings::default().layout()));
    let words = [&program].into_iter().chain(place).chain(&arguments).map(String::as_str).chain(["--fresh"]);
    shlex::try_join(words).unwrap_or_default()
}
