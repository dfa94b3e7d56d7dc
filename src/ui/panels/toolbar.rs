//! The top bar: the source, the layout, and saving.

use std::{
    fs,
    path::{Path, PathBuf},
};

use eframe::egui::{Align, Button, Layout, Popup, PopupCloseBehavior, RichText, TextEdit, Ui, vec2};
use strum::VariantArray;

use crate::{
    link::Command,
    source::{Kind, Pattern, Spec, registered},
    ui::{Settings, action::Action, live::Live, theme::Palette, widgets::capitalised},
};

/// The buttons whose state is in neither the settings nor the source.
pub struct Lit {
    pub compare: bool,
    pub help: bool,
}

/// Where presets are kept, and the name being typed for a new one.
pub struct Presets<'a> {
    pub folder: &'a Path,
    pub name: &'a mut String,
}

pub fn toolbar(
    ui: &mut Ui,
    settings: &Settings,
    live: &Live,
    lit: Lit,
    presets: Presets<'_>,
    actions: &mut Vec<Action>,
) {
    ui.add_space(3.0);
    ui.horizontal(|ui| {
        let is_wide = ui.available_width() > 1000.0;
        if is_wide {
            ui.label(RichText::new("framescope").size(17.0).color(Palette::of(ui).accent));
            ui.add_space(6.0);
        }
        source_menu(ui, live, if is_wide { 190.0 } else { 100.0 }, actions);
        Action::Pause.button(ui, live.source.paused, actions);
        ui.separator();
        if is_wide {
            ui.weak("Tiles");
        }
        for count in Settings::TILE_COUNTS {
            Action::Tiles(count).button(ui, settings.tiles == count, actions);
        }
        Action::Compare.button(ui, lit.compare, actions);
        ui.separator();
        preset_menu(ui, presets, actions);
        Action::Snapshot.button(ui, false, actions);
        Action::Record.button(ui, live.recording.is_some(), actions);
        ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
            Action::Help.button(ui, lit.help, actions);
            Action::SidePanel.button(ui, settings.side_panel, actions);
            if is_wide {
                Action::Scopes.button(ui, settings.scopes, actions);
            }
            Action::Present.button(ui, false, actions);
        });
    });
    ui.add_space(3.0);
}

fn source_menu(ui: &mut Ui, live: &Live, width: f32, actions: &mut Vec<Action>) {
    let source = &live.source;
    let name = source.state.info.as_ref().map_or_else(|| source.spec.to_string(), |info| info.name.clone());
    let button = Button::new(name).right_text("▾").truncate();
    let button =
        ui.add_sized(vec2(width, ui.spacing().interact_size.y), button).accessible_name("Choose a source");
    if button.clicked() {
        actions.push(Action::Send(Command::ListCameras));
    }
    Popup::menu(&button.on_hover_text("Choose a source, or drop a file on the window")).show(|ui| {
        let cameras: Vec<_> = live
            .cameras
            .iter()
            .map(|(spec, found)| (format!("{} ({spec})", found.name), spec.clone()))
            .collect();
        if cameras.is_empty() {
            ui.weak("No camera");
        }
        let patterns =
            Pattern::VARIANTS.iter().map(|&pattern| (capitalised(pattern), Spec::Pattern(pattern)));
        let own =
            registered().into_iter().map(|own| (capitalised(own.name), Spec::Registered(own, String::new())));
        for group in [
            cameras.into_iter().chain(own).collect::<Vec<_>>(),
            [("Demo".into(), Spec::Demo)].into_iter().chain(patterns).collect(),
        ] {
            for (name, spec) in group {
                if ui.selectable_label(spec == source.spec, name).clicked() {
                    let keeps_mode = source.kind() == Some(Kind::Synthetic)
                        && matches!(spec, Spec::Demo | Spec::Pattern(_));
                    actions.push(Action::Open(
                        spec,
                        if keeps_mode { source.request } else { source.request.afresh() },
                    ));
                }
            }
            ui.separator();
        }
        Action::ChooseFile.button(ui, false, actions);
        ui.add_enabled_ui(live.last_recording.is_some(), |ui| Action::Replay.button(ui, false, actions));
    });
}

fn preset_menu(ui: &mut Ui, Presets { folder, name }: Presets<'_>, actions: &mut Vec<Action>) {
    let earlier_actions = actions.len();
    let button =
        ui.button("Presets ▾").accessible_name("Presets").on_hover_text("Save, load or copy the parameters");
    Popup::menu(&button).close_behavior(PopupCloseBehavior::CloseOnClickOutside).show(|ui| {
        ui.horizontal(|ui| {
            let field = TextEdit::singleline(name).hint_text("Name").desired_width(140.0);
            ui.add(field).accessible_name("Preset name");
            let name = name.trim().trim_end_matches(".toml");
            let path = folder.join(format!("{name}.toml"));
            let is_file_name = !name.is_empty() && !name.contains(['/', '\\', ':']);
            let save =
                ui.add_enabled(is_file_name, Button::new(if path.exists() { "Replace" } else { "Save" }));
            if save.on_disabled_hover_text("Type a name without / \\ or :").clicked() {
                actions.push(Action::SavePreset(path));
            }
        });
        for path in saved_presets(folder) {
            if ui
                .button(path.file_stem().unwrap_or_default().to_string_lossy())
                .on_hover_text("Load this preset")
                .clicked()
            {
                actions.push(Action::OpenFile(path));
            }
        }
        ui.separator();
        Action::ChooseFile.button(ui, false, actions);
        Action::CopyCommandLine.button(ui, false, actions);
        if actions.len() > earlier_actions {
            ui.close();
        }
    });
}

fn saved_presets(folder: &Path) -> Vec<PathBuf> {
    let files = fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path());
    let mut presets: Vec<_> =
        files.filter(|path| path.extension().is_some_and(|extension| extension == "toml")).collect();
    presets.sort();
    presets
}
