//! Step and seek, under the tiles.

use eframe::egui::{Panel, RichText, Slider, Ui};

use crate::ui::{Workbench, command::Command};

/// Shows only for a file of several frames.
pub fn transport(ui: &mut Ui, app: &mut Workbench) {
    let frames = app.live.info.as_ref().and_then(|info| info.frame_count).filter(|&frames| frames > 1);
    let Some(shown) = app.live.latest.as_ref().map(|latest| latest.picture.index()) else { return };
    let Some(last) = frames.map(|frames| shown.max(frames - 1)) else { return };
    Panel::bottom("transport").show(ui, |ui| {
        ui.horizontal(|ui| {
            Command::StepBack.button(ui, false, &mut app.commands);
            Command::StepForward.button(ui, false, &mut app.commands);
            let digits = last.to_string().len();
            ui.label(RichText::new(format!("{shown:>digits$} / {last}")).monospace());
            ui.spacing_mut().slider_width = ui.available_width();
            let mut target = shown;
            if ui.add(Slider::new(&mut target, 0..=last).show_value(false)).accessible_name("Frame").changed()
            {
                app.live.pause(true);
                app.live.session.capture().seek(target);
            }
        });
    });
}
