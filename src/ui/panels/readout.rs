//! What a room must be able to see over the stage: a key's effect, and that something is being recorded.

use std::time::{Duration, Instant};

use eframe::egui::{Align2, Role, Sense, Ui, WidgetInfo, vec2};

use super::notices::opacity;
use crate::ui::{stage::Pen, theme::on_picture as colors};

const READING_TIME: Duration = Duration::from_millis(1800);

/// A large line with a small one under it, for a moment.
#[derive(Default)]
pub struct Readout(Option<(String, String, Instant)>);

impl Readout {
    pub fn show(&mut self, headline: String, detail: String) {
        self.0 = Some((headline, detail, Instant::now()));
    }

    pub fn paint(&mut self, ui: &Ui, pen: &Pen) {
        self.0.take_if(|readout| readout.2.elapsed() >= READING_TIME);
        let Some((headline, detail, since)) = &self.0 else { return };
        let mut pen = pen.clone();
        pen.painter.set_opacity(opacity(ui.ctx(), *since, READING_TIME));
        let lines = [(headline, (pen.area().width() / pen.unit / 11.0).min(72.0).floor()), (detail, 16.0)]
            .map(|(text, size)| pen.painter.layout_no_wrap(text.clone(), pen.words(size), colors::TEXT));
        let size = vec2(lines[0].size().x.max(lines[1].size().x), lines[0].size().y + lines[1].size().y);
        let place = Align2::CENTER_BOTTOM.anchor_size(pen.area().lerp_inside(vec2(0.5, 0.86)), size);
        pen.painter.rect_filled(place.expand2(vec2(22.0, 12.0) * pen.unit), 12.0 * pen.unit, colors::PLATE);
        for (line, anchor) in lines.into_iter().zip([Align2::CENTER_TOP, Align2::CENTER_BOTTOM]) {
            pen.painter.galley(anchor.align_size_within_rect(line.size(), place).min, line, colors::TEXT);
        }
        let label = ui.interact(place, ui.scope_id().with("readout"), Sense::hover());
        label.widget_info(|| WidgetInfo::labeled(Role::Label, true, headline));
    }
}

/// A red badge with a clock for each thing that is running, given its name and its start.
pub fn badges(ui: &Ui, pen: &Pen, things: [(&str, Option<Instant>); 2]) {
    let mut corner = pen.area().right_top() + vec2(-6.0, 6.0) * pen.unit;
    for (name, began) in things.into_iter().filter_map(|(name, began)| Some((name, began?))) {
        let seconds = began.elapsed().as_secs();
        let (text, font) = (format!("● {name} {}:{:02}", seconds / 60, seconds % 60), pen.figures(15.0));
        let place = Align2::RIGHT_TOP.anchor_size(corner, pen.plate_size(&text, font.clone()));
        pen.painter.rect_filled(place, 4.0 * pen.unit, colors::RECORDING);
        pen.painter.text(place.center(), Align2::CENTER_CENTER, &text, font, colors::TEXT);
        let label = ui.interact(place, ui.scope_id().with(name), Sense::hover());
        label.widget_info(|| WidgetInfo::labeled(Role::Label, true, &text));
        corner.x = place.left() - 6.0 * pen.unit;
        ui.ctx().request_repaint_after(Duration::from_secs(seconds + 1).saturating_sub(began.elapsed()));
    }
}
