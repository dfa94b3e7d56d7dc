//! The View page: overlays, scopes and the theme.

use eframe::egui::Ui;

use crate::ui::{
    Overlays, Settings,
    action::Action,
    widgets::{Row, heading},
};

pub fn show(ui: &mut Ui, settings: &mut Settings, actions: &mut Vec<Action>) {
    macro_rules! overlay {
        ($field:ident, $name:literal, $tip:literal) => {
            Row {
                name: $name,
                tip: $tip,
                value: &mut settings.overlays.$field,
                default: Overlays::default().$field,
            }
        };
    }
    heading(ui, "Over the picture");
    overlay!(results, "Results", "What the detector found").switch(ui);
    overlay!(extremes, "Min and max", "Blue triangles on the minimum, and red ones on the maximum")
        .switch(ui);
    overlay!(timing, "Timing", "The frame rate, the time of each step, and the frames dropped").switch(ui);
    overlay!(zebra, "Zebra", "Stripes where the channel is bright, to judge exposure").switch(ui);
    overlay!(zebra_level, "Zebra from", "The least value that is striped").slider(ui, 0..=255);
    overlay!(focus, "Focus peaking", "Magenta where the gradient is steep, to judge focus").switch(ui);
    overlay!(focus_level, "Peaking from", "The least magnitude that is coloured").slider(ui, 1..=255);

    heading(ui, "Window");
    let tip = "Show rare values in the histogram as well as common ones";
    Row { name: "Log scale", tip, value: &mut settings.log_histogram, default: false }.switch(ui);
    ui.horizontal_wrapped(|ui| {
        Action::Scopes.button(ui, settings.scopes, actions);
        Action::Theme.button(ui, !settings.dark, actions);
        Action::ResetZoom.button(ui, false, actions);
    });
}
