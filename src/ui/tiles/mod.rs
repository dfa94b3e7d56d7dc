//! The tiles: each shows one stage, and all share one view.

mod marks;
mod readouts;
mod view;

use eframe::egui::{
    Align2, Button, CursorIcon, FontId, Painter, Popup, Rect, RichText, Role, Sense, Stroke, Ui, UiBuilder,
    Vec2, WidgetInfo, emath::GuiRounding, vec2,
};

pub use self::view::View;
use super::{Workbench, canvas::Subject, theme::stage as colors, widgets::capitalised};
use crate::{
    image::Size,
    pipeline::{Detector, Params, Processed, Stage, probe},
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
    let (frame, job) = (latest.picture.frame(), &latest.job);
    let pinned = job.pinned.as_ref().zip(latest.pinned.as_deref());
    Some((
        Subject { frame, params: &job.params, analysis: latest.analysis.as_deref().ok()?, pinned: false },
        pinned.map(|(params, analysis)| Subject { frame, params, analysis, pinned: true }),
    ))
}

pub fn show(ui: &mut Ui, app: &mut Workbench) {
    let Workbench { settings, live, canvas, view, .. } = app;
    let Some((current, pinned)) = live.latest.as_ref().and_then(subjects) else { return };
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

    for (index, (&tile, stage)) in tiles.iter().zip(&mut settings.stages).enumerate() {
        let (painter, to_screen) = (ui.painter_at(tile), view.to_screen(tile, frame));
        painter.rect_filled(tile, 0.0, colors::EMPTY_TILE);
        let (left, right) =
            tile.split_left_right_at_fraction(if pinned.is_some() { view.split } else { 0.0 });
        for (subject, part) in pinned.iter().map(|pinned| (pinned, left)).chain([(&current, right)]) {
            let painter = painter.with_clip_rect(part);
            if canvas.draw(&painter, to_screen, (subject, live.generation), *stage, &settings.overlays) {
                marks::findings(&painter, to_screen, subject, *stage, &settings.overlays);
            } else if !stage.exists(subject.params) {
                explain_absence(&painter, *stage);
            }
        }
        marks::guides(&painter, to_screen, &current, view, pixel);
        if let Some(pinned) = &pinned {
            divider(&painter, right, *stage, [pinned, &current]);
        }
        stage_menu(ui, index, tile, stage, &current);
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
        readouts::timing(ui, live, &current);
    }
    if let Some(((tile, pointer), pixel)) = pointed.zip(pixel) {
        let subject =
            pinned.filter(|_| pointer.x < tile.lerp_inside(vec2(view.split, 0.0)).x).unwrap_or(current);
        let values =
            probe(subject.frame, subject.params, subject.analysis, pixel.x as usize, pixel.y as usize);
        values.inspect(|values| readouts::probe(ui, pointer, values, subject.params));
    }
}

fn stage_name(stage: Stage, params: &Params) -> String {
    match stage {
        Stage::Channel => format!("Channel {}", capitalised(params.channel)),
        Stage::Dx | Stage::Dy => stage.to_string(),
        Stage::Result => capitalised(params.detector),
        _ => capitalised(stage),
    }
}

fn explain_absence(painter: &Painter, stage: Stage) {
    let text = match stage {
        Stage::Blurred => "The blur is off".into(),
        Stage::Ridges => format!("Needs the {} detector", Detector::Edges),
        _ => format!("Needs the {} detector", Detector::Corners),
    };
    painter.text(
        painter.clip_rect().center(),
        Align2::CENTER_CENTER,
        text,
        FontId::proportional(13.0),
        colors::QUIET_TEXT,
    );
}

/// The tile's name, which opens the list of stages.
fn stage_menu(ui: &mut Ui, index: usize, tile: Rect, stage: &mut Stage, subject: &Subject<'_>) {
    let mut corner = ui.new_child(UiBuilder::new().id_salt(("stage", index)).max_rect(tile.shrink(MARGIN)));
    let name = RichText::new(format!("{} ▾", stage_name(*stage, subject.params))).color(colors::TEXT);
    let button = corner
        .add(Button::new(name).fill(colors::PLATE))
        .accessible_name(format!("Stage of tile {}", index + 1));
    if *stage == Stage::Result {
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
        for &option in Stage::all() {
            let purpose = clap::ValueEnum::to_possible_value(&option)
                .and_then(|value| value.get_help().map(ToString::to_string));
            ui.selectable_value(stage, option, stage_name(option, subject.params))
                .on_hover_text(purpose.unwrap_or_default());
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
fn divider(painter: &Painter, right: Rect, stage: Stage, [a, b]: [&Subject<'_>; 2]) {
    painter.vline(right.left(), right.y_range(), Stroke::new(1.5, colors::TEXT));
    for (letter, subject, anchor, shift) in
        [("A", a, Align2::RIGHT_CENTER, -4.0), ("B", b, Align2::LEFT_CENTER, 4.0)]
    {
        let text = if stage == Stage::Result {
            format!("{letter} {}", subject.analysis.found)
        } else {
            letter.into()
        };
        marks::plate(painter, right.left_center() + vec2(shift, 0.0), anchor, text, colors::TEXT);
    }
}
