//! Paints at a size that suits the stage, so that a large screen reads from further away.

use eframe::egui::{Align2, Color32, FontId, Painter, Pos2, Rect, Vec2, vec2};

use crate::ui::theme::on_picture as colors;

#[derive(Clone)]
pub struct Pen {
    pub painter: Painter,
    /// What sizes are multiplied by: 1 on a laptop's screen.
    pub unit: f32,
}

impl Pen {
    pub fn new(painter: &Painter, stage: Rect) -> Self {
        // In steps, so that resizing does not fill the font atlas.
        let unit = (4.0 * (stage.size() / vec2(1100.0, 640.0)).min_elem()).floor() / 4.0;
        Self { painter: painter.with_clip_rect(stage), unit: unit.max(1.0) }
    }

    pub fn within(&self, area: Rect) -> Self {
        Self { painter: self.painter.with_clip_rect(area), unit: self.unit }
    }

    pub fn area(&self) -> Rect {
        self.painter.clip_rect()
    }

    pub fn words(&self, size: f32) -> FontId {
        FontId::proportional(size * self.unit)
    }

    /// Of fixed width, so that they do not jitter.
    pub fn figures(&self, size: f32) -> FontId {
        FontId::monospace(size * self.unit)
    }

    pub fn plate_size(&self, text: &str, font: FontId) -> Vec2 {
        let padding = vec2(1.0, 0.45) * font.size;
        self.painter.layout_no_wrap(text.into(), font, Color32::PLACEHOLDER).size() + padding
    }

    /// Text on a dark plate, which reads over any picture. Returns where it is.
    pub fn plate(&self, at: Pos2, anchor: Align2, text: String, font: FontId, color: Color32) -> Rect {
        let plate = anchor.anchor_size(at, self.plate_size(&text, font.clone()));
        self.painter.rect_filled(plate, 0.3 * font.size, colors::PLATE);
        self.painter.text(plate.center(), Align2::CENTER_CENTER, text, font, color);
        plate
    }
}
