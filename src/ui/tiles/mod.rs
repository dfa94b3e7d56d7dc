//! The tiles: each shows one output, and all share one view.

mod captions;
mod marks;
mod numbers;
mod view;

use eframe::egui::{
    CursorIcon, Popup, Pos2, Rect, Role, Sense, Stroke, StrokeKind, Ui, Vec2, WidgetInfo, emath::GuiRounding,
    vec2,
};

pub use self::{captions::output_name, view::View};
use super::{
    Settings,
    canvas::{Canvas, Subject},
    focus,
    stage::{Audience, Pen, Scene},
    theme::Palette,
    widgets::menu_choice,
};
use crate::{detectors::Output, image::Point, link::ProbeAt, pipeline::Processed};

const GAP: f32 = 2.0;

/// The tiles' places, and what they show.
pub struct Grid<'a> {
    tiles: Vec<Rect>,
    current: Subject<'a>,
    pinned: Option<Subject<'a>>,
}

impl<'a> Grid<'a> {
    /// The grid in `area` that shows the frame largest. Its tiles have one size, so that they can share their ink.
    pub fn new(
        area: Rect,
        latest: &'a Processed,
        settings: &Settings,
        pixels_per_point: f32,
    ) -> Option<Self> {
        let side = |pinned| {
            let (params, analysis) = latest.side(pinned)?;
            Some(Subject { frame: latest.frame.view(), params, analysis, pinned })
        };
        let (current, count) = (side(false)?, settings.shown().len());
        let frame = settings.orientation.turned(current.whole().size());
        let cell = |columns: usize| {
            (area.size() + Vec2::splat(GAP)) / vec2(columns as f32, count.div_ceil(columns) as f32)
        };
        let magnification = |columns: &usize| (cell(*columns) / frame).min_elem();
        let columns = (1..=count).rev().max_by(|a, b| magnification(a).total_cmp(&magnification(b)))?;
        let step = (cell(columns) * pixels_per_point).floor() / pixels_per_point;
        let tile = |index: usize| {
            // A last row that is not full is centred.
            let (row, column) = (index / columns, index % columns);
            let indent = (columns - (count - row * columns).min(columns)) as f32 / 2.0;
            let corner = area.min + step * vec2(column as f32 + indent, row as f32);
            let size = (step - Vec2::splat(GAP)).max(Vec2::splat(1.0));
            Rect::from_min_size(
                corner.round_to_pixels(pixels_per_point),
                size.round_to_pixels(pixels_per_point),
            )
        };
        Some(Self { tiles: (0..count).map(tile).collect(), current, pinned: side(true) })
    }

    /// Follows the pointer, and returns the pixel that it is on, if any.
    pub fn interact(&self, ui: &Ui, settings: &mut Settings, view: &mut View) -> Option<ProbeAt> {
        let (frame, mut pointed) = (self.current.whole(), None);
        for (index, &tile) in self.tiles.iter().enumerate() {
            let response = ui
                .interact(tile, ui.scope_id().with(index), Sense::click_and_drag())
                .on_hover_cursor(CursorIcon::Crosshair);
            response.widget_info(|| WidgetInfo::labeled(Role::Image, true, format!("Tile {}", index + 1)));
            settings.params.roi =
                view.interact(&response, frame.size(), settings.orientation).or(settings.params.roi);
            pointed = pointed
                .or(response.hover_pos().filter(|_| !response.dragged()).map(|pointer| (tile, pointer)));
            pointed = view
                .steer(&response, frame.size(), settings.orientation)
                .map(|cursor| (tile, cursor))
                .or(pointed);
            if self.pinned.is_some() {
                drag_divider(ui, index, tile, view);
            }
        }
        let (tile, pointer) = pointed?;
        let pixel = view.mapping(tile, frame.size(), settings.orientation).to_frame(pointer).floor();
        let pinned = self.pinned.is_some() && pointer.x < tile.lerp_inside(vec2(view.split, 0.0)).x;
        frame
            .contains(pixel + Vec2::splat(0.5))
            .then(|| ProbeAt { pixel: Point::new(pixel.x as usize, pixel.y as usize), pinned })
    }

    /// The screen pixels that a frame pixel is wide.
    pub fn magnification(&self, ui: &Ui, scene: &Scene<'_>) -> f32 {
        let mapping =
            scene.view.mapping(self.tiles[0], self.current.whole().size(), scene.settings.orientation);
        mapping.scale * ui.pixels_per_point()
    }

    /// Returns where each tile's name is.
    pub fn paint(&self, pen: &Pen, scene: &Scene<'_>, canvas: &mut Canvas, audience: Audience) -> Vec<Rect> {
        let (Scene { settings, view, live }, Self { current, pinned, .. }) = (scene, self);
        let paint_tile = |(&tile, &output): (&Rect, &Output)| {
            let (pen, mapping) =
                (pen.within(tile), view.mapping(tile, current.whole().size(), settings.orientation));
            let picture = mapping.rect_on_screen(current.whole()).intersect(tile);
            let mark_radius = (picture.size().length() / 600.0).max(1.2);
            let (left, right) =
                tile.split_left_right_at_fraction(if pinned.is_some() { view.split } else { 0.0 });
            for (subject, part) in pinned.iter().map(|pinned| (pinned, left)).chain([(current, right)]) {
                let pen = pen.within(part);
                if canvas.draw(
                    &pen.painter,
                    (mapping, 1.6 * mark_radius),
                    (subject, live.generation),
                    output,
                    &settings.overlays,
                ) {
                    numbers::paint(&pen, mapping, subject, output);
                    marks::findings(&pen, (mapping, mark_radius), subject, output, &settings.overlays);
                } else {
                    captions::absence(&pen, output, subject.analysis.detector);
                }
            }
            let probed = audience.pointed().map(|at| Pos2::new(at.pixel.x as f32, at.pixel.y as f32));
            marks::guides(&pen, mapping, current, view, probed);
            if let Some(pinned) = pinned {
                captions::divider(&pen, right, output, [pinned, current]);
            }
            // Captions keep to the picture's corners, as far as they have room there.
            let pen = pen
                .within(picture.union(Rect::from_center_size(tile.center(), vec2(280.0, 90.0) * pen.unit)));
            captions::legend(&pen, canvas, current, output, &settings.overlays);
            captions::title(&pen, current, output, settings, audience != Audience::File && !settings.present)
        };
        self.tiles.iter().zip(settings.shown()).map(paint_tile).collect()
    }

    /// Makes each tile's name open the list of outputs.
    pub fn offer_outputs(&self, ui: &Ui, names: &[Rect], settings: &mut Settings) {
        for (index, (&name, output)) in names.iter().zip(&mut settings.outputs).enumerate() {
            let button = ui.interact(name, ui.scope_id().with(("output", index)), Sense::click());
            button.widget_info(|| {
                WidgetInfo::labeled(Role::Button, true, format!("Output of tile {}", index + 1))
            });
            if button.hovered() {
                ui.painter().rect_stroke(
                    name,
                    4.0,
                    Stroke::new(1.5, Palette::of(ui).accent),
                    StrokeKind::Inside,
                );
            }
            Popup::menu(&button).show(|ui| {
                for option in Output::viewable() {
                    menu_choice(ui, output, option, output_name(option, self.current.params))
                        .on_hover_text(option.help);
                }
            });
        }
    }
}

fn drag_divider(ui: &Ui, index: usize, tile: Rect, view: &mut View) {
    let grip = Rect::from_center_size(tile.lerp_inside(vec2(view.split, 0.5)), vec2(12.0, tile.height()));
    let grip = ui
        .interact(grip, ui.scope_id().with(("divider", index)), Sense::drag())
        .on_hover_cursor(CursorIcon::ResizeHorizontal);
    grip.widget_info(|| WidgetInfo::labeled(Role::Splitter, true, format!("Divider {}", index + 1)));
    view.split =
        (view.split + grip.drag_delta().x / tile.width() + 0.04 * focus::arrows(&grip)[0]).clamp(0.02, 0.98);
}
