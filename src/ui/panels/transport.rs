//! Step and seek, under the tiles.

use eframe::egui::{Panel, RichText, Slider, Ui};

use crate::ui::{action::Action, live::Current};

/// Shows only for a file of several frames.
pub fn transport(ui: &mut Ui, source: &Current, actions: &mut Vec<Action>) {
    let frames = source.state.info.as_ref().and_then(|info| info.frame_count).filter(|&frames| frames > 1);
    let Some(shown) = source.shown() else { return };
    let Some(last) = frames.map(|frames| shown.max(frames - 1)) else { return };
    Panel::bottom("transport").show(ui, |ui| {
        ui.horizontal(|ui| {
            Action::StepBack.button(ui, false, actions);
            Action::StepForward.button(ui, false, actions);
            let digits = last.to_string().len();
            ui.label(RichText::new(format!("{shown:>digits$} / {last}")).monospace());
            ui.spacing_mut().slider_width = ui.available_width();
            let mut target = shown;
            if ui.add(Slider::new(&mut target, 0..=last).show_value(false)).accessible_name("Frame").changed()
            {
                actions.push(Action::Seek(target));
            }
        });
    });
}
