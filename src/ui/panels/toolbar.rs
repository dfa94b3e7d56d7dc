//! The top bar: the source, the layout, and saving.

use eframe::egui::{Align, Button, Layout, Popup, RichText, Ui, vec2};
use strum::VariantArray;

use super::presets;
use crate::{
    link::Command,
    pipeline::preset::PresetFolder,
    source::{Kind, Pattern, Selection, Spec, registered},
    ui::{Settings, action::Action, live::Live, theme::Palette, widgets::capitalised},
};

/// From this width on, there is room for every button.
const WIDE: f32 = 1140.0;

/// The buttons whose state is in neither the settings nor the source.
pub struct Lit {
    pub compare: bool,
    pub help: bool,
    pub video: bool,
}

pub fn toolbar(
    ui: &mut Ui,
    settings: &Settings,
    live: &Live,
    lit: Lit,
    presets: (&PresetFolder, &mut presets::State),
    actions: &mut Vec<Action>,
) {
    ui.add_space(3.0);
    ui.horizontal(|ui| {
        let (width, is_recording) = (ui.available_width(), live.recording.is_some());
        let is_wide = width >= WIDE;
        if is_wide {
            ui.label(RichText::new("framescope").size(17.0).color(Palette::of(ui).accent));
            ui.add_space(6.0);
        } else {
            (ui.spacing_mut().item_spacing.x, ui.spacing_mut().button_padding.x) = (4.0, 6.0);
        }
        source_menu(ui, live, &settings.recent, (width - 610.0).min(170.0), actions);
        Action::Pause.button(ui, live.source.paused, actions);
        ui.separator();
        if is_wide {
            ui.weak("Tiles");
        }
        for count in Settings::TILE_COUNTS {
            Action::Tiles(count).button(ui, settings.tiles == count && !settings.race, actions);
        }
        Action::Compare.button(ui, lit.compare, actions);
        ui.separator();
        presets::menu(ui, presets, actions);
        let keeping = |ui: &mut Ui, actions: &mut _| {
            Action::Snapshot.button(ui, false, actions);
            Action::Record.button(ui, is_recording, actions);
        };
        if is_wide {
            keeping(ui, actions);
        }
        let export = ui.add(Button::new("Export ▾").selected(lit.video || is_recording && !is_wide));
        Popup::menu(&export.accessible_name("Export").on_hover_text("Take away what you see")).show(|ui| {
            Action::CopyPicture.button(ui, false, actions);
            Action::ExportPicture.button(ui, false, actions);
            Action::ExportVideo.button(ui, lit.video, actions);
            if !is_wide {
                keeping(ui, actions);
            }
        });
        ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
            Action::Help.button(ui, lit.help, actions);
            Action::SidePanel.button(ui, settings.side_panel, actions);
            if is_wide {
                Action::Scopes.button(ui, settings.scopes, actions);
            }
            Action::Present.button(ui, false, actions);
            Action::Race.button(ui, settings.race, actions);
        });
    });
    ui.add_space(3.0);
}

fn source_menu(ui: &mut Ui, live: &Live, recent: &[String], width: f32, actions: &mut Vec<Action>) {
    let source = &live.source;
    let name = source.state.info.as_ref().map_or_else(|| source.spec.to_string(), |info| info.name.clone());
    let name = live.machine().host.iter().fold(name, |name, host| format!("{host}: {name}"));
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
            .filter_map(|(spec, name)| Some((format!("{name} ({spec})"), Spec::parse(spec.into()).ok()?)))
            .collect();
        let lacks_camera = cameras.is_empty();
        let patterns =
            Pattern::VARIANTS.iter().map(|&pattern| (capitalised(pattern), Spec::Pattern(pattern)));
        let own =
            registered().into_iter().map(|own| (capitalised(own.name), Spec::Registered(own, String::new())));
        let recent = recent.iter().filter(|_| live.machine().host.is_none()).filter_map(|name| {
            let spec = Spec::parse(name.into()).ok()?;
            let file = if let Spec::File(path) = &spec { path.file_name() } else { None };
            Some((file.map_or(name.clone(), |file| file.display().to_string()), spec))
        });
        Action::ChooseFile.button(ui, false, actions);
        ui.add_enabled_ui(live.last_recording.is_some(), |ui| Action::Replay.button(ui, false, actions));
        for group in [
            recent.take(4).collect(),
            cameras.into_iter().chain(own).collect::<Vec<_>>(),
            [("Demo".into(), Spec::Demo)].into_iter().chain(patterns).collect(),
        ] {
            group.first().inspect(|_| drop(ui.separator()));
            for (name, spec) in group {
                if ui.selectable_label(spec == source.spec, name).clicked() {
                    ui.close();
                    let keeps_mode = source.kind() == Some(Kind::Synthetic)
                        && matches!(spec, Spec::Demo | Spec::Pattern(_));
                    actions.push(Action::Open(Selection::new(
                        spec,
                        if keeps_mode { source.request } else { source.request.afresh() },
                    )));
                }
            }
        }
        if lacks_camera {
            ui.weak("No camera");
        }
    });
}
