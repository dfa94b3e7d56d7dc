//! The menu that saves and loads presets.

use eframe::egui::{Button, Checkbox, Key, Popup, PopupCloseBehavior, ScrollArea, TextEdit, Ui};

use crate::{
    pipeline::preset::PresetFolder,
    ui::action::{Action, Scope},
};

/// What has been entered for a new preset.
#[derive(Default)]
pub struct State {
    name: String,
    scope: Scope,
}

pub fn menu(ui: &mut Ui, (folder, state): (&PresetFolder, &mut State), actions: &mut Vec<Action>) {
    let earlier_actions = actions.len();
    let button =
        ui.button("Presets ▾").accessible_name("Presets").on_hover_text("Save, load or copy the set-up");
    Popup::menu(&button).close_behavior(PopupCloseBehavior::CloseOnClickOutside).show(|ui| {
        saving(ui, folder, state, actions);
        ui.separator();
        ScrollArea::vertical().max_height(0.4 * ui.ctx().content_rect().height()).show(ui, |ui| {
            for (name, path) in folder.list() {
                actions.extend(
                    ui.button(name)
                        .on_hover_text("Load this preset")
                        .clicked()
                        .then_some(Action::OpenFile(path)),
                );
            }
        });
        Action::ChooseFile.button(ui, false, actions);
        Action::CopyCommandLine.button(ui, false, actions);
        if actions.len() > earlier_actions {
            ui.close();
        }
    });
}

fn saving(ui: &mut Ui, folder: &PresetFolder, State { name, scope }: &mut State, actions: &mut Vec<Action>) {
    ui.horizontal(|ui| {
        let field = ui
            .add(TextEdit::singleline(name).hint_text("Name").desired_width(170.0))
            .accessible_name("Preset name");
        let (path, is_entered) =
            (folder.file_of(name), field.lost_focus() && ui.input(|input| input.key_pressed(Key::Enter)));
        let verb = if path.as_ref().is_some_and(|path| path.exists()) { "Replace" } else { "Save" };
        let save = ui.add_enabled(path.is_some(), Button::new(verb).frame_when_inactive(true));
        if save.on_disabled_hover_text("Type a name without / \\ or :").clicked() || is_entered {
            actions.extend(path.map(|path| Action::SavePreset(path, *scope)));
        }
    });
    ui.checkbox(&mut scope.whole_setup, "With the source and the layout")
        .on_hover_text("Also the source, its mode, the camera's controls, the tiles and the overlays");
    ui.add_enabled(scope.whole_setup, Checkbox::new(&mut scope.starts_presenting, "Start in full screen"));
}
