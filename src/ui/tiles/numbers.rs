//! Each pixel's number, once pixels are large enough to hold one.

use eframe::egui::{Align2, Color32, FontId, vec2};

use crate::{
    detectors::{Look, Output},
    ui::{canvas::Subject, mapping::Mapping, stage::Pen, widgets::brief},
};

/// The least side of a pixel, in points, that has room for a number.
const LEAST_SIDE: f32 = 30.0;
/// The same for a line for each of the picture's stored samples.
const LEAST_SIDE_OF_PICTURE: f32 = 44.0;

pub fn paint(pen: &Pen, mapping: Mapping, subject: &Subject<'_>, output: Output) {
    let (is_picture, region) = (output == Output::PICTURE, subject.region());
    let block = if is_picture { vec2(1.0, 1.0) } else { subject.block() };
    let side = mapping.scale * block.min_elem();
    // The unit bounds how many numbers a large screen has to draw.
    let is_large = side >= pen.unit.min(2.0) * if is_picture { LEAST_SIDE_OF_PICTURE } else { LEAST_SIDE };
    let part = mapping.rect_in_frame(pen.area()).intersect(if is_picture { subject.whole() } else { region });
    if !is_large || subject.analysis.is_preview || !part.is_positive() {
        return;
    }
    let corner = if is_picture { subject.whole().min } else { region.min };
    let (start, end) = (((part.min - corner) / block).floor(), ((part.max - corner) / block).ceil());
    for y in start.y as usize..end.y as usize {
        for x in start.x as usize..end.x as usize {
            let number = if is_picture { stored(subject, x, y) } else { computed(subject, output, x, y) };
            let Some((text, is_bright)) = number else { continue };
            let widest = text.lines().map(str::len).max().unwrap_or(0).max(if is_picture { 6 } else { 4 });
            let font =
                FontId::monospace((1.3 * side / widest as f32).min(0.28 * side).min(16.0 * pen.unit).round());
            let centre = mapping.to_screen(corner + vec2(x as f32 + 0.5, y as f32 + 0.5) * block);
            pen.painter.text(
                centre,
                Align2::CENTER_CENTER,
                text,
                font,
                if is_bright { Color32::BLACK } else { Color32::WHITE },
            );
        }
    }
}

/// The text for a pixel of the picture, and whether that pixel is bright.
fn stored(subject: &Subject<'_>, x: usize, y: usize) -> Option<(String, bool)> {
    let lines = subject
        .frame
        .stored(x, y)
        .take(3)
        .map(|(channel, value)| format!("{channel} {value:>3}").to_uppercase());
    let shown = subject.analysis.picture(subject.frame)?;
    let (_, brightness) = shown.stored(x, y).nth(usize::from(shown.format().is_rgb()))?;
    Some((lines.collect::<Vec<_>>().join("\n"), brightness > 128))
}

fn computed(subject: &Subject<'_>, output: Output, x: usize, y: usize) -> Option<(String, bool)> {
    let ((look, full), value) = (subject.look(output)?, subject.analysis.planes.get(output)?.value(x, y));
    let bright_from = match look {
        Look::Gray(_) => 0.5,
        Look::Heat(_) | Look::Signed(_) => 0.35,
        Look::Score => 0.12,
        Look::Marks | Look::GradedMarks if value == 0.0 => return None,
        Look::Marks | Look::GradedMarks => 1.0,
    };
    Some((brief(value), value.abs() > bright_from * full))
}
