//! Lines over a tile: rings, extremes, the region and the probed pixel.

use std::f32::consts::PI;

use eframe::egui::{Pos2, Rect, Shape, Stroke, StrokeKind, Vec2, vec2};

use super::View;
use crate::{
    detectors::Output,
    image::Point,
    ui::{Overlays, canvas::Subject, mapping::Mapping, stage::Pen, theme::on_picture as colors},
};

/// The share of the picture that rings may enclose.
const ENCLOSED: f32 = 0.06;
/// More markers of one extreme than this hide the picture, and tell no more.
const MOST_MARKERS: usize = 6;

/// A dot that has room would get `mark_radius`, and the sizes here follow that.
pub fn findings(
    pen: &Pen,
    (mapping, mark_radius): (Mapping, f32),
    subject: &Subject<'_>,
    output: Output,
    overlays: &Overlays,
) {
    let visible = |point: Point| {
        let centre = vec2(point.x as f32 + 0.5, point.y as f32 + 0.5) * subject.block();
        Some(mapping.to_screen(centre.to_pos2())).filter(|&centre| pen.area().contains(centre))
    };
    // A mark goes round its pixel, however large that is.
    let pixel = 0.8 * mapping.scale * subject.block().max_elem();
    if subject.has_rings() && (output == Output::RESULT || output == Output::PICTURE && overlays.results) {
        let centres: Vec<_> =
            subject.analysis.corners.iter().filter_map(|corner| visible(corner.point)).collect();
        let area = mapping.rect_on_screen(subject.region()).intersect(pen.area()).area();
        let radius = (ENCLOSED * area / centres.len() as f32 / PI).sqrt().min(3.5 * mark_radius);
        let width = (0.3 * radius).max(1.0) * overlays.weight as f32;
        rings(pen, &centres, radius.max(pixel), Stroke::new(width, colors::of_marks(overlays)));
    }
    if overlays.extremes && [Output::PICTURE, Output::CHANNEL].contains(&output) {
        let (extremes, size) = (&subject.analysis.extremes, (4.5 * mark_radius).max(1.9 * pixel));
        // A triangle points down at a minimum, and up at a maximum.
        for (extreme, color, side) in
            [(&extremes.min, colors::MINIMUM, -1.0), (&extremes.max, colors::MAXIMUM, 1.0)]
        {
            let mut centres: Vec<Pos2> = Vec::new();
            for centre in extreme.locations.iter().filter_map(|&point| visible(point)) {
                if centres.len() < MOST_MARKERS
                    && centres.iter().all(|other| other.distance(centre) > 4.0 * size)
                {
                    centres.push(centre);
                }
            }
            for centre in centres {
                let corners = [vec2(0.0, -1.0), vec2(0.87, 0.5), vec2(-0.87, 0.5)]
                    .map(|corner| centre + corner * side * size);
                for (width, color) in [(2.2, colors::PLATE), (1.1, color)] {
                    pen.painter
                        .add(Shape::closed_line(corners.into(), Stroke::new(width * mark_radius, color)));
                }
            }
        }
    }
}

fn rings(pen: &Pen, centres: &[Pos2], radius: f32, stroke: Stroke) {
    let outline =
        Stroke::new(stroke.width + 1.4 * pen.unit, colors::outline_of(stroke.color).gamma_multiply(0.8));
    // All outlines first, so that none cuts a neighbour.
    for stroke in [outline, stroke] {
        let inner = (radius - stroke.width / 2.0).max(0.1);
        pen.painter.extend(centres.iter().map(|&centre| Shape::circle_stroke(centre, inner, stroke)));
    }
}

/// The region, the one being dragged out, and the `pixel` under the pointer in any tile.
pub fn guides(pen: &Pen, mapping: Mapping, subject: &Subject<'_>, view: &View, pixel: Option<Pos2>) {
    let outline = |rect: Rect, color| {
        pen.painter.rect_stroke(rect, 0.0, Stroke::new(2.5 * pen.unit, colors::PLATE), StrokeKind::Outside);
        pen.painter.rect_stroke(rect, 0.0, Stroke::new(1.5 * pen.unit, color), StrokeKind::Outside);
    };
    let set = subject.params.roi.map(|_| subject.region());
    if let Some(region) = view.dragged.map(|[start, end]| Rect::from_two_pos(start, end)).or(set) {
        outline(mapping.rect_on_screen(region), colors::REGION);
    }
    if let Some(pixel) = pixel {
        let pixel = mapping.rect_on_screen(Rect::from_min_size(pixel, Vec2::splat(1.0)));
        outline(
            Rect::from_center_size(pixel.center(), pixel.size().max(Vec2::splat(5.0 * pen.unit))),
            colors::TEXT,
        );
    }
}
