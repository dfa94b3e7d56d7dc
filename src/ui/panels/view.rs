//! The View page: overlays, orientation, scopes and the theme.

use eframe::egui::{Button, Color32, Response, Stroke, Ui, vec2};
use strum::VariantArray;

use crate::{
    pipeline::preset::layout::{MARK_WEIGHTS, MarkColor, Turn},
    ui::{
        Overlays, Settings,
        action::Action,
        theme::Palette,
        widgets::{Row, heading},
    },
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
    overlay!(color, "Colour", "The colour of the results (--mark-color)").with(ui, swatches);
    overlay!(weight, "Weight", "How heavy their marks are (--mark-weight)").styled_slider(
        ui,
        MARK_WEIGHTS,
        |slider| slider.logarithmic(true).max_decimals(2),
    );
    overlay!(extremes, "Min and max", "Blue triangles on the minimum, and red ones on the maximum")
        .switch(ui);
    overlay!(timing, "Timing", "The frame rate, the time of each step, and the frames dropped").switch(ui);
    overlay!(zebra, "Zebra", "Stripes where the channel is bright, to judge exposure").switch(ui);
    overlay!(zebra_level, "Zebra from", "The least value that is striped").slider(ui, 0..=255);
    overlay!(focus, "Focus peaking", "Magenta where the gradient is steep, to judge focus").switch(ui);
    overlay!(focus_level, "Peaking from", "The least magnitude that is coloured").slider(ui, 1..=255);

    heading(ui, "Orientation");
    let orientation = &mut settings.orientation;
    let tip = "Show the picture as in a mirror. No figure changes (--mirror)";
    Row { name: "Mirror", tip, value: &mut orientation.mirror, default: false }.switch(ui);
    let tip = "Degrees clockwise. No figure changes (--rotate)";
    Row { name: "Rotate", tip, value: &mut orientation.turn, default: Turn::None }
        .segments(ui, Turn::VARIANTS);

    heading(ui, "Window");
    let tip = "Show rare values in the histogram as well as common ones";
    Row { name: "Log scale", tip, value: &mut settings.log_histogram, default: false }.switch(ui);
    ui.horizontal_wrapped(|ui| {
        Action::Scopes.button(ui, settings.scopes, actions);
        Action::Theme.button(ui, !settings.dark, actions);
        Action::ResetZoom.button(ui, false, actions);
    });
}

/// The colours that have names, and a picker for any other.
fn swatches(ui: &mut Ui, chosen: &mut MarkColor, width: f32) -> Response {
    let side = width / (MarkColor::NAMED.len() + 1) as f32 - 3.0;
    (ui.spacing_mut().item_spacing.x, ui.spacing_mut().interact_size) = (3.0, vec2(side, 18.0));
    ui.spacing_mut().button_padding = vec2(0.0, 0.0);
    for (name, color @ MarkColor([red, green, blue])) in MarkColor::NAMED {
        let palette = Palette::of(ui);
        let stroke =
            if color == *chosen { Stroke::new(2.0, palette.text) } else { Stroke::new(1.0, palette.hovered) };
        let swatch = Button::new("")
            .fill(Color32::from_rgb(red, green, blue))
            .stroke(stroke)
            .min_size(vec2(side, 18.0));
        if ui.add(swatch).accessible_name(name).on_hover_text(name).clicked() {
            *chosen = color;
        }
    }
    ui.color_edit_button_srgb(&mut chosen.0).accessible_name("Any colour")
}
