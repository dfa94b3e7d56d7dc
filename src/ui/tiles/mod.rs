//! The tiles: each shows one output, and all share one view.

mod marks;
mod readouts;
mod view;

use eframe::egui::{
    Align2, Button, CursorIcon, FontId, Painter, Popup, Rect, RichText, Role, Sense, Stroke, Ui, UiBuilder,
    Vec2, WidgetInfo, emath::GuiRounding, vec2,
};

pub use self::view::View;
use super::{
    Settings,
    canvas::{Canvas, Subject},
    live::Live,
    theme::on_picture as colors,
    widgets::capitalised,
};
use crate::{
    detectors::Output,
    image::{Point, Size},
    link::ProbeAt,
    pipeline::{Detector, Params, Processed},
};

const GAP: f32 = 2.0;
const MARGIN: f32 = 6.0;

fn to_vec2(size: Size) -> Vec2 {
    vec2(size.width as f32, size.height as f32)
}

/// The grid of `count` tiles in `area` that shows a `frame` largest.
fn grid(area: Rect, count: usize, frame: Vec2) -> Vec<Rect> {
    let cell = |columns: usize| area.size() / vec2(columns as f32, (count / columns) as f32);
    let magnification = |columns: &usize| (cell(*columns) / frame).min_elem();
    let layouts = (1..=count).filter(|&columns| count.is_multiple_of(columns));
    let columns = layouts.max_by(|a, b| magnification(a).total_cmp(&magnification(b))).unwrap_or(1);
    let corner =
        |index: usize| area.min + cell(columns) * vec2((index % columns) as f32, (index / columns) as f32);
    (0..count).map(|index| Rect::from_min_size(corner(index), cell(columns)).shrink(GAP / 2.0)).collect()
}

/// The result, and the pinned one that it is compared with.
fn subjects(latest: &Processed) -> Option<(Subject<'_>, Option<Subject<'_>>)> {
    let side = |pinned| {
        let (params, analysis) = latest.side(pinned)?;
        Some(Subject { frame: latest.frame.view(), params, analysis, pinned })
    };
    Some((side(false)?, side(true)))
}

/// Returns the pixel that the pointer is on, if any.
pub fn show(
    ui: &mut Ui,
    settings: &mut Settings,
    view: &mut View,
    canvas: &mut Canvas,
    live: &Live,
) -> Option<ProbeAt> {
    let (current, pinned) = subjects(live.source.latest.as_ref()?)?;
    let frame = to_vec2(current.frame.size());
    let tiles: Vec<_> = grid(ui.max_rect(), settings.tiles, frame)
        .iter()
        .map(|tile| tile.round_to_pixels(ui.pixels_per_point()))
        .collect();

    let mut pointed = None;
    for (index, &tile) in tiles.iter().enumerate() {
        let response = ui
            .interact(tile, ui.scope_id().with(index), Sense::CLICK | Sense::DRAG)
            .on_hover_cursor(CursorIcon::Crosshair);
        response.widget_info(|| WidgetInfo::labeled(Role::Image, true, format!("Tile {}", index + 1)));
        settings.params.roi = view.interact(&response, frame).or(settings.params.roi);
        pointed =
            pointed.or(response.hover_pos().filter(|_| !response.dragged()).map(|pointer| (tile, pointer)));
        if pinned.is_some() {
            drag_divider(ui, index, tile, view);
        }
    }
    let pixel = pointed.map(|(tile, pointer)| (view.to_screen(tile, frame).inverse() * pointer).floor());
    let pixel =
        pixel.filter(|pixel| pixel.x >= 0.0 && pixel.y >= 0.0 && pixel.x < frame.x && pixel.y < frame.y);

    for (index, (&tile, output)) in tiles.iter().zip(&mut settings.outputs).enumerate() {
        let (painter, to_screen) = (ui.painter_at(tile), view.to_screen(tile, frame));
        painter.rect_filled(tile, 0.0, colors::EMPTY_TILE);
        let (left, right) =
            tile.split_left_right_at_fraction(if pinned.is_some() { view.split } else { 0.0 });
        for (subject, part) in pinned.iter().map(|pinned| (pinned, left)).chain([(&current, right)]) {
            let painter = painter.with_clip_rect(part);
            if canvas.draw(&painter, to_screen, (subject, live.generation), *output, &settings.overlays) {
                marks::findings(&painter, to_screen, subject, *output, &settings.overlays);
            } else {
                explain_absence(&painter, *output, subject.analysis.detector);
            }
        }
        marks::guides(&painter, to_screen, &current, view, pixel);
        if let Some(pinned) = &pinned {
            divider(&painter, right, *output, [pinned, &current]);
        }
        output_menu(ui, index, tile, output, &current);
    }

    if view.is_zoomed() {
        let percent = 100.0 * view.to_screen(tiles[0], frame).scaling * ui.pixels_per_point();
        marks::plate(
            ui.painter(),
            tiles[0].right_top() + vec2(-MARGIN, MARGIN),
            Align2::RIGHT_TOP,
            format!("{percent:.0}%"),
            colors::TEXT,
        );
    }
    if settings.overlays.timing {
        readouts::timing(ui, &live.source, &current);
    }
    let ((tile, pointer), pixel) = pointed.zip(pixel)?;
    let subject = pinned.filter(|_| pointer.x < tile.lerp_inside(vec2(view.split, 0.0)).x).unwrap_or(current);
    live.source.probe.as_ref().inspect(|values| readouts::probe(ui, pointer, values, subject.params));
    Some(ProbeAt { pixel: Point::new(pixel.x as usize, pixel.y as usize), pinned: subject.pinned })
}

fn output_name(output: Output, params: &Params) -> String {
    match output.name {
        _ if output == Output::CHANNEL => format!("Channel {}", capitalised(params.analysed_channel())),
        _ if output == Output::RESULT => capitalised(params.detector),
        // A symbol such as dx keeps its case.
        symbol if symbol.len() <= 2 => symbol.into(),
        name => capitalised(name.replace('_', " ")),
    }
}

fn explain_absence(painter: &Painter, output: Output, detector: Detector) {
    let has_it = |detector: &Detector| detector.description().output(output).is_some();
    let text = match (detector.description().output(output), Detector::all().into_iter().find(has_it)) {
        (None, Some(other)) => format!("Needs the {other} detector"),
        (own, _) => own.unwrap_or(output).if_absent.into(),
    };
    painter.text(
        painter.clip_rect().center(),
        Align2::CENTER_CENTER,
        text,
        FontId::proportional(13.0),
        colors::QUIET_TEXT,
    );
}

/// The tile's name, which opens the list of outputs.
fn output_menu(ui: &mut Ui, index: usize, tile: Rect, output: &mut Output, subject: &Subject<'_>) {
    let mut corner = ui.new_child(UiBuilder::new().id_salt(("output", index)).max_rect(tile.shrink(MARGIN)));
    let name = RichText::new(format!("{} ▾", output_name(*output, subject.params))).color(colors::TEXT);
    let button = corner
        .add(Button::new(name).fill(colors::PLATE))
        .accessible_name(format!("Output of tile {}", index + 1));
    if *output == Output::RESULT {
        let beside = button.rect.right_center() + vec2(4.0, 0.0);
        marks::plate(
            &ui.painter_at(tile),
            beside,
            Align2::LEFT_CENTER,
            subject.analysis.found.to_string(),
            colors::RESULT,
        );
    }
    Popup::menu(&button).show(|ui| {
        for option in Output::viewable() {
            ui.selectable_value(output, option, output_name(option, subject.params))
                .on_hover_text(option.help);
        }
    });
}

fn drag_divider(ui: &Ui, index: usize, tile: Rect, view: &mut View) {
    let grip = Rect::from_center_size(tile.lerp_inside(vec2(view.split, 0.5)), vec2(12.0, tile.height()));
    let grip = ui
        .interact(grip, ui.scope_id().with(("divider", index)), Sense::DRAG)
        .on_hover_cursor(CursorIcon::ResizeHorizontal);
    view.split = (view.split + grip.drag_delta().x / tile.width()).clamp(0.02, 0.98);
}

/// The line at the left of `right`, with each side's letter.
fn divider(painter: &Painter, right: Rect, output: Output, [a, b]: [&Subject<'_>; 2]) {
    painter.vline(right.left(), right.y_range(), Stroke::new(1.5, colors::TEXT));
    for (letter, subject, anchor, shift) in
        [("A", a, Align2::RIGHT_CENTER, -4.0), ("B", b, Align2::LEFT_CENTER, 4.0)]
    {
        let text = if output == Output::RESULT {
            format!("{letter} {}", subject.analysis.found)
        } else {
            letter.into()
        };
        marks::plate(painter, right.left_center() + vec2(shift, 0.0), anchor, text, colors::TEXT);
    }
}
