//! Lines and labels over a tile: corners, extremes, the region and the probed pixel.

use eframe::egui::{
    Align2, Color32, FontId, Painter, Pos2, Rect, Shape, Stroke, StrokeKind, Vec2, emath::TSTransform, pos2,
    vec2,
};

use super::{View, to_vec2};
use crate::{
    detectors::Output,
    image::Point,
    ui::{Overlays, canvas::Subject, theme::on_picture as colors},
};

/// More marks than this hide the picture, and cost more than they tell.
const MOST_MARKS: usize = 1000;
const PADDING: Vec2 = vec2(6.0, 3.0);

/// Text on a dark plate, which reads over any picture.
pub fn plate(painter: &Painter, at: Pos2, anchor: Align2, text: String, color: Color32) {
    let galley = painter.layout_no_wrap(text, FontId::monospace(12.0), color);
    let plate = anchor.anchor_size(at, galley.size() + 2.0 * PADDING);
    painter.rect_filled(plate, 4.0, colors::PLATE);
    painter.galley(plate.min + PADDING, galley, color);
}

pub fn findings(
    painter: &Painter,
    to_screen: TSTransform,
    subject: &Subject<'_>,
    output: Output,
    overlays: &Overlays,
) {
    let block = to_vec2(subject.frame.format().channel_block(subject.params.analysed_channel()));
    let visible = |point: Point| {
        let centre = to_screen * (vec2(point.x as f32 + 0.5, point.y as f32 + 0.5) * block).to_pos2();
        painter.clip_rect().expand(8.0).contains(centre).then_some(centre)
    };
    let radius =
        (0.8 * to_screen.scaling * block.max_elem()).max(painter.ctx().content_rect().height() / 200.0);
    let ring = |centre: Pos2, radius: f32, color: Color32| {
        painter.circle_stroke(centre, radius, Stroke::new(3.0, colors::PLATE));
        painter.circle_stroke(centre, radius, Stroke::new(1.5, color));
    };
    if output == Output::RESULT || output == Output::PICTURE && overlays.results {
        let corners = subject.analysis.corners.iter().filter_map(|corner| visible(corner.point));
        corners.take(MOST_MARKS).for_each(|centre| ring(centre, radius, colors::RESULT));
    }
    if overlays.extremes && [Output::PICTURE, Output::CHANNEL].contains(&output) {
        let extremes = &subject.analysis.extremes;
        for (extreme, name, color, side) in
            [(&extremes.min, "min", colors::MINIMUM, -1.0), (&extremes.max, "max", colors::MAXIMUM, 1.0)]
        {
            let centres = extreme.locations.iter().filter_map(|&point| visible(point)).take(MOST_MARKS);
            for (index, centre) in centres.enumerate() {
                // A triangle points down at a minimum, and up at a maximum.
                let corners = [vec2(0.0, -1.0), vec2(0.87, 0.5), vec2(-0.87, 0.5)]
                    .map(|corner| centre + corner * side * 1.9 * radius);
                painter.add(Shape::closed_line(corners.into(), Stroke::new(3.0, colors::PLATE)));
                painter.add(Shape::closed_line(corners.into(), Stroke::new(1.5, color)));
                if index == 0 && output == Output::CHANNEL {
                    let inward = if centre.x < painter.clip_rect().center().x { 1.0 } else { -1.0 };
                    let anchor = if inward > 0.0 { Align2::LEFT_CENTER } else { Align2::RIGHT_CENTER };
                    let at = painter
                        .clip_rect()
                        .shrink2(vec2(0.0, 12.0))
                        .clamp(centre + vec2(inward * 2.6 * radius, 0.0));
                    plate(painter, at, anchor, format!("{name} {}", extreme.value), color);
                }
            }
        }
    }
}

/// The region, the one being dragged out, and the `pixel` under the pointer in any tile.
pub fn guides(
    painter: &Painter,
    to_screen: TSTransform,
    subject: &Subject<'_>,
    view: &View,
    pixel: Option<Pos2>,
) {
    let outline =
        |rect: Rect, color| painter.rect_stroke(rect, 0.0, Stroke::new(1.5, color), StrokeKind::Outside);
    let set = subject.params.roi.map(|_| subject.region());
    let set =
        set.map(|region| Rect::from_min_size(pos2(region.x as f32, region.y as f32), to_vec2(region.size)));
    if let Some(region) = view.dragged.map(|[start, end]| Rect::from_two_pos(start, end)).or(set) {
        outline(to_screen * region, colors::REGION);
    }
    if let Some(pixel) = pixel {
        let pixel = to_screen * Rect::from_min_size(pixel, Vec2::splat(1.0));
        outline(Rect::from_center_size(pixel.center(), pixel.size().max(Vec2::splat(5.0))), colors::TEXT);
    }
}
