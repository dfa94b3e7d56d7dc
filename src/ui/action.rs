//! Everything that a key or a button can do. Buttons, keys and the help all come from this list.

use std::path::PathBuf;

use eframe::egui::{
    Button, Context, Event, Key, KeyboardShortcut, Modifiers, Ui, containers::menu::is_in_menu,
};

use crate::{
    link::Command,
    source::{Request, Selection},
};

/// How much a preset is to hold.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Scope {
    /// The source, its mode, its controls and the layout, besides the parameters.
    pub whole_setup: bool,
    pub starts_presenting: bool,
}

#[derive(Clone, Debug, PartialEq)]
#[allow(clippy::large_enum_variant, reason = "only a few are ever queued")]
pub enum Action {
    Pause,
    StepBack,
    StepForward,
    Tiles(usize),
    ResetZoom,
    Compare,
    Race,
    Present,
    NextDetector,
    Raise,
    Lower,
    Mirror,
    Escape,
    SidePanel,
    Scopes,
    Theme,
    ChooseFile,
    Snapshot,
    CopyPicture,
    ExportPicture,
    ExportVideo,
    Record,
    Replay,
    CopyCommandLine,
    CopyOpenCv,
    Help,
    Quit,
    Open(Selection),
    OpenFile(PathBuf),
    ChangeMode(Request),
    Seek(u64),
    SavePreset(PathBuf, Scope),
    Send(Command),
}

impl Action {
    /// Each action that has a button or a key, with its name, its key, and what it does.
    pub const ALL: &[(Self, &str, Option<KeyboardShortcut>, &str)] = {
        const fn key(key: Key) -> Option<KeyboardShortcut> {
            Some(KeyboardShortcut::new(Modifiers::NONE, key))
        }
        const fn command(key: Key) -> Option<KeyboardShortcut> {
            Some(KeyboardShortcut::new(Modifiers::COMMAND, key))
        }
        &[
            (Self::Pause, "Pause", key(Key::Space), "Freeze or resume; parameters still apply"),
            (Self::StepBack, "Back", key(Key::ArrowLeft), "One frame back, in a file or the demo"),
            (Self::StepForward, "Step", key(Key::ArrowRight), "One frame on"),
            (Self::Tiles(1), "1", key(Key::Num1), "One tile"),
            (Self::Tiles(2), "2", key(Key::Num2), "Two tiles"),
            (Self::Tiles(4), "4", key(Key::Num4), "Four tiles"),
            (Self::Tiles(6), "6", key(Key::Num6), "Six tiles"),
            (Self::ResetZoom, "Fit", key(Key::Num0), "Show the whole frame"),
            (Self::Compare, "Compare", key(Key::A), "Pin these parameters as A, beside B"),
            (Self::NextDetector, "Next detector", key(Key::D), "The next detector"),
            (Self::Raise, "Raise", key(Key::ArrowUp), "Raise the detector's main parameter"),
            (Self::Lower, "Lower", key(Key::ArrowDown), "Lower it"),
            (Self::Mirror, "Mirror", key(Key::M), "Show the picture as in a mirror"),
            (Self::Race, "Race", key(Key::X), "Race SIMD against plain loops, live"),
            (Self::Present, "Present", key(Key::F), "Full screen, with the tiles alone"),
            (Self::Escape, "Clear region", key(Key::Escape), "Leave full screen, or clear the region"),
            (Self::SidePanel, "Panel", key(Key::P), "Show or hide the side panel"),
            (Self::Scopes, "Scopes", key(Key::H), "Show or hide the scopes"),
            (Self::Theme, "Light theme", key(Key::T), "Dark or light"),
            (Self::ChooseFile, "Open a file…", command(Key::O), "Open a video, a picture or a preset"),
            (Self::Snapshot, "Snapshot", key(Key::S), "Save the picture, tiles, planes and parameters"),
            (Self::CopyPicture, "Copy the tiles", key(Key::C), "Copy the tiles to the clipboard"),
            (Self::ExportPicture, "Export a picture", key(Key::E), "Save the tiles as a PNG"),
            (Self::ExportVideo, "Export a video", key(Key::V), "Start or stop an MP4 of the tiles"),
            (Self::Record, "Record", key(Key::R), "Start or stop a lossless recording"),
            (Self::Replay, "Replay the recording", None, "Open the last recording"),
            (Self::CopyCommandLine, "Copy command line", None, "Copy the command that starts with all this"),
            (Self::CopyOpenCv, "Copy as OpenCV", None, "Copy the Python call with these values"),
            (Self::Help, "Help", key(Key::F1), "Show the keys"),
            (Self::Quit, "Quit", command(Key::Q), "Quit"),
        ]
    };

    /// The actions whose keys were pressed, in order, unless a widget has the keyboard.
    pub fn pressed(context: &Context) -> Vec<Self> {
        let mut actions = Vec::new();
        if !context.egui_wants_keyboard_input() && !context.any_popup_open() {
            let mut take = |event: &Event| Self::of(event).map(|action| actions.push(action)).is_some();
            context.input_mut(|input| input.events.retain(|event| !take(event)));
        }
        actions
    }

    fn of(event: &Event) -> Option<Self> {
        if *event == Event::Copy {
            return Some(Self::CopyPicture);
        }
        let &Event::Key { key, modifiers, pressed: true, .. } = event else { return None };
        let key = if key == Key::Questionmark { Key::F1 } else { key };
        let matches = |shortcut: KeyboardShortcut| {
            shortcut.logical_key == key && modifiers.matches_logically(shortcut.modifiers)
        };
        Self::ALL.iter().find(|entry| entry.2.is_some_and(matches)).map(|entry| entry.0.clone())
    }

    /// Shows a button that is lit if `on`, and adds the action to `actions` when it is clicked.
    pub fn button(self, ui: &mut Ui, on: bool, actions: &mut Vec<Self>) {
        let Some(&(_, name, key, purpose)) = Self::ALL.iter().find(|entry| entry.0 == self) else { return };
        let shortcut = key.filter(|_| is_in_menu(ui)).map(|key| ui.ctx().format_shortcut(&key));
        let button = shortcut.into_iter().fold(Button::new(name), Button::shortcut_text);
        let button = ui.add(button.selected(on)).accessible_name(name).on_hover_ui(|ui| {
            ui.label(purpose);
            key.map(|key| ui.weak(ui.ctx().format_shortcut(&key)));
        });
        actions.extend(button.clicked().then_some(self));
    }
}
