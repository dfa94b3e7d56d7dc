//! Everything that a key or a button can do. Buttons, keys and the help all come from this list.

use std::path::PathBuf;

use eframe::egui::{
    Button, Context, Event, Key, KeyboardShortcut, Modifiers, Ui, containers::menu::is_in_menu,
};

use super::focus::Claim;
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
    ZoomIn,
    ZoomOut,
    AnalyseView,
    Undo,
    Redo,
    Compare,
    BackToA,
    ResetPeak,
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
            (Self::ZoomIn, "Zoom in", key(Key::Plus), "Zoom in"),
            (Self::ZoomOut, "Zoom out", key(Key::Minus), "Zoom out"),
            (Self::AnalyseView, "Analyse the view", key(Key::G), "Make what is in view the region"),
            // Before undo, which would take no notice of the shift key.
            (
                Self::Redo,
                "Redo",
                Some(KeyboardShortcut::new(Modifiers::COMMAND.plus(Modifiers::SHIFT), Key::Z)),
                "Redo",
            ),
            (Self::Undo, "Undo", command(Key::Z), "Undo a change of the parameters"),
            (Self::BackToA, "Back to A", None, "Give up B, and go on from the pinned parameters"),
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
            (Self::ChooseFile, "Open…", command(Key::O), "Open a file, a folder, a URL or a preset"),
            (Self::Snapshot, "Snapshot", key(Key::S), "Save the picture, tiles, planes and parameters"),
            (Self::CopyPicture, "Copy the tiles", key(Key::C), "Copy the tiles to the clipboard"),
            (Self::ExportPicture, "Export a picture", key(Key::E), "Save the tiles as a PNG"),
            (Self::ExportVideo, "Export a video", key(Key::V), "Start or stop an MP4 of the tiles"),
            (Self::Record, "Record", key(Key::R), "Start or stop a lossless recording"),
            (Self::Replay, "Replay the recording", None, "Open the last recording"),
            (Self::CopyCommandLine, "Copy command line", None, "Copy the command that starts with all this"),
            (Self::CopyOpenCv, "Copy as OpenCV", None, "Copy a Python program that does the same"),
            (Self::Help, "Help", key(Key::F1), "Show the keys"),
            (Self::Quit, "Quit", command(Key::Q), "Quit"),
        ]
    };

    /// The actions whose keys were pressed, in order, but for the keys that a widget has a `claim` to.
    pub fn pressed(context: &Context, claim: Claim) -> Vec<Self> {
        let mut actions = Vec::new();
        let mut take = |event: &Event| Self::of(event, claim).map(|action| actions.push(action)).is_some();
        context.input_mut(|input| input.events.retain(|event| !take(event)));
        actions
    }

    fn of(event: &Event, claim: Claim) -> Option<Self> {
        let (key, modifiers) = match *event {
            Event::Copy => (Key::C, Modifiers::NONE),
            Event::Key { key: Key::Questionmark, pressed: true, .. } => (Key::F1, Modifiers::NONE),
            Event::Key { key: Key::Equals, modifiers, pressed: true, .. } => (Key::Plus, modifiers),
            Event::Key { key: Key::Y, modifiers, pressed: true, .. } => {
                (Key::Z, modifiers | Modifiers::SHIFT)
            }
            Event::Key { key, modifiers, pressed: true, .. } => (key, modifiers),
            _ => return None,
        };
        if claim.takes(key) {
            return None;
        }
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
        if button.clicked() {
            actions.push(self);
            // A menu closes by itself only for the pointer.
            is_in_menu(ui).then(|| ui.close());
        }
    }
}
