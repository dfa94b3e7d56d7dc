//! The top bar: the source, the layout, and saving.

use std::{fs, path::PathBuf};

use eframe::egui::{Align, Button, Layout, Popup, PopupCloseBehavior, RichText, TextEdit, Ui, vec2};

use crate::{
    source::{Kind, Pattern, Spec, camera},
    ui::{Settings, Workbench, command::Command, tasks::Done, theme::Palette, widgets::capitalised},
};

pub fn toolbar(ui: &mut Ui, app: &mut Workbench) {
    ui.add_space(3.0);
    ui.horizontal(|ui| {
        let is_wide = ui.available_width() > 1000.0;
        if is_wide {
            ui.label(RichText::new("framescope").size(17.0).color(Palette::of(ui).accent));
            ui.add_space(6.0);
        }
        source_menu(ui, app, if is_wide { 190.0 } else { 100.0 });
        Command::Pause.button(ui, app.live.paused, &mut app.commands);
        ui.separator();
        if is_wide {
            ui.weak("Tiles");
        }
        for count in Settings::TILE_COUNTS {
            Command::Tiles(count).button(ui, app.settings.tiles == count, &mut app.commands);
        }
        Command::Compare.button(ui, app.pinned.is_some(), &mut app.commands);
        ui.separator();
        preset_menu(ui, app);
        Command::Snapshot.button(ui, false, &mut app.commands);
        Command::Record.button(ui, app.is_recording(), &mut app.commands);
        ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
            Command::Help.button(ui, app.panels.help, &mut app.commands);
            Command::SidePanel.button(ui, app.settings.side_panel, &mut app.commands);
            if is_wide {
                Command::Scopes.button(ui, app.settings.scopes, &mut app.commands);
            }
            Command::Present.button(ui, false, &mut app.commands);
        });
    });
    ui.add_space(3.0);
}

fn source_menu(ui: &mut Ui, app: &mut Workbench, width: f32) {
    let name = app.live.info.as_ref().map_or_else(|| app.live.spec.to_string(), |info| info.name.clone());
    let button = Button::new(name).right_text("▾").truncate();
    let button =
        ui.add_sized(vec2(width, ui.spacing().interact_size.y), button).accessible_name("Choose a source");
    if button.clicked() {
        app.tasks.spawn(|| Done::Cameras(camera::list()));
    }
    Popup::menu(&button.on_hover_text("Choose a source, or drop a file on the window")).show(|ui| {
        let cameras = app.panels.cameras.iter().enumerate();
        let cameras: Vec<_> = cameras
            .map(|(index, found)| {
                (format!("{index}: {}", found.name), Spec::Camera(camera::Selector::Index(index)))
            })
            .collect();
        if cameras.is_empty() {
            ui.weak("No camera");
        }
        let patterns = Pattern::all().iter().map(|&pattern| (capitalised(pattern), Spec::Pattern(pattern)));
        for group in [cameras, [("Demo".into(), Spec::Demo)].into_iter().chain(patterns).collect()] {
            for (name, spec) in group {
                if ui.selectable_label(spec == app.live.spec, name).clicked() {
                    let keeps_mode =
                        app.live.kind() == Some(Kind::Synthetic) && !matches!(spec, Spec::Camera(_));
                    if keeps_mode { app.open(spec, app.live.request) } else { app.open_afresh(spec) }
                }
            }
            ui.separator();
        }
        Command::OpenFile.button(ui, false, &mut app.commands);
        ui.add_enabled_ui(app.last_recording.is_some(), |ui| {
            Command::Replay.button(ui, false, &mut app.commands)
        });
    });
}

fn preset_menu(ui: &mut Ui, app: &mut Workbench) {
    let button =
        ui.button("Presets ▾").accessible_name("Presets").on_hover_text("Save, load or copy the parameters");
    Popup::menu(&button).close_behavior(PopupCloseBehavior::CloseOnClickOutside).show(|ui| {
        ui.horizontal(|ui| {
            let field =
                TextEdit::singleline(&mut app.panels.preset_name).hint_text("Name").desired_width(140.0);
            ui.add(field).accessible_name("Preset name");
            let name = app.panels.preset_name.trim().trim_end_matches(".toml");
            let path = app.folders.presets.join(format!("{name}.toml"));
            let is_file_name = !name.is_empty() && !name.contains(['/', '\\', ':']);
            let save =
                ui.add_enabled(is_file_name, Button::new(if path.exists() { "Replace" } else { "Save" }));
            if save.on_disabled_hover_text("Type a name without / \\ or :").clicked() {
                app.save_preset(&path);
                ui.close();
            }
        });
        for path in saved_presets(app) {
            if ui
                .button(path.file_stem().unwrap_or_default().to_string_lossy())
                .on_hover_text("Load this preset")
                .clicked()
            {
                app.open_file(&path);
                ui.close();
            }
        }
        ui.separator();
        Command::OpenFile.button(ui, false, &mut app.commands);
        Command::CopyCommandLine.button(ui, false, &mut app.commands);
        if !app.commands.is_empty() {
            ui.close();
        }
    });
}

fn saved_presets(app: &Workbench) -> Vec<PathBuf> {
    let files = fs::read_dir(&app.folders.presets).into_iter().flatten().flatten().map(|entry| entry.path());
    let mut presets: Vec<_> =
        files.filter(|path| path.extension().is_some_and(|extension| extension == "toml")).collect();
    presets.sort();
    presets
}
