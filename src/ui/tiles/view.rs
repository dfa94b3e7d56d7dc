//! The zoom, pan and region that all tiles share, and the gestures that change them.

use eframe::egui::{PointerButton, Pos2, Rect, Response, Vec2, vec2};

use crate::{
    image,
    ui::{
        focus,
        mapping::{Mapping, Orientation},
    },
};

/// The most points that one frame pixel is magnified to.
const LARGEST_PIXEL: f32 = 96.0;
/// The points that an arrow key moves the cursor, or else one pixel.
const CURSOR_STEP: f32 = 8.0;
/// A shorter drag, in points, was meant as a click.
const LEAST_REGION: f32 = 6.0;

#[derive(Clone, PartialEq)]
pub struct View {
    /// 1 fits the whole frame.
    zoom: f32,
    /// The part of the frame at the centre of each tile, as a share of its size.
    centre: Vec2,
    /// Where A gives way to B, as a share of a tile's width.
    pub split: f32,
    /// The corners, in frame pixels, of the region being dragged out.
    pub dragged: Option<[Pos2; 2]>,
    /// The place in the frame that the arrow keys have led to, while a tile has the focus.
    cursor: Option<Pos2>,
    /// The part of the frame that is in view.
    shown: Rect,
}

impl Default for View {
    fn default() -> Self {
        Self {
            zoom: 1.0,
            centre: Vec2::splat(0.5),
            split: 0.5,
            dragged: None,
            cursor: None,
            shown: Rect::NOTHING,
        }
    }
}

impl View {
    pub fn fit(&mut self) {
        *self = Self { split: self.split, ..Self::default() };
    }

    pub fn is_zoomed(&self) -> bool {
        self.zoom > 1.0
    }

    pub fn magnify(&mut self, factor: f32) {
        self.zoom = (self.zoom * factor).max(1.0);
    }

    pub fn region_in_view(&self) -> Option<image::Rect> {
        (self.is_zoomed() && self.shown.is_positive()).then(|| whole_pixels(self.shown))
    }

    /// Lets the arrow keys move a cursor over a tile that has the focus, and returns where that is on the screen.
    pub fn steer(&mut self, tile: &Response, frame: Vec2, orientation: Orientation) -> Option<Pos2> {
        self.cursor.take_if(|_| tile.lost_focus());
        let (presses, mapping) =
            (Vec2::from(focus::arrows(tile)), self.mapping(tile.rect, frame, orientation));
        let cursor = tile.has_focus().then(|| self.cursor.unwrap_or((self.centre * frame).to_pos2()))?;
        let step = mapping.step_in_frame(presses * mapping.scale.max(CURSOR_STEP));
        let cursor = ((cursor + step).floor() + Vec2::splat(0.5))
            .clamp(Pos2::new(0.5, 0.5), (frame - Vec2::splat(0.5)).to_pos2());
        (self.cursor, self.centre) = (Some(cursor), cursor.to_vec2() / frame);
        self.keep_in_bounds(tile.rect, frame, orientation);
        Some(self.mapping(tile.rect, frame, orientation).to_screen(cursor))
    }

    fn keep_in_bounds(&mut self, tile: Rect, frame: Vec2, orientation: Orientation) {
        let fitting_scale = self.mapping(tile, frame, orientation).scale / self.zoom;
        self.zoom = self.zoom.min(LARGEST_PIXEL / fitting_scale).max(1.0);
        let shown = self.mapping(tile, frame, orientation).rect_in_frame(tile).size().min(frame);
        self.centre = self.centre.clamp(shown / frame / 2.0, vec2(1.0, 1.0) - shown / frame / 2.0);
        self.shown = Rect::from_center_size((self.centre * frame).to_pos2(), shown)
            .intersect(Rect::from_min_size(Pos2::ZERO, frame));
    }

    pub fn mapping(&self, tile: Rect, frame: Vec2, orientation: Orientation) -> Mapping {
        let scale = self.zoom * (orientation.turned(tile.size()) / frame).min_elem();
        Mapping::new(orientation, scale, (self.centre * frame).to_pos2(), tile.center())
    }

    /// Follows the pointer on a tile. Returns a region when one has been dragged out.
    pub fn interact(
        &mut self,
        tile: &Response,
        frame: Vec2,
        orientation: Orientation,
    ) -> Option<image::Rect> {
        let mapping = self.mapping(tile.rect, frame, orientation);
        let (wheel, pinch, shift, pressed_at) = tile.ctx.input(|input| {
            (
                input.smooth_scroll_delta.y,
                input.zoom_delta(),
                input.modifiers.shift,
                input.pointer.press_origin(),
            )
        });
        if tile.drag_started_by(PointerButton::Primary) && !shift {
            self.dragged = pressed_at.map(|start| [mapping.to_frame(start); 2]);
        }
        match (&mut self.dragged, tile.interact_pointer_pos()) {
            (Some([_, end]), Some(pointer)) => *end = mapping.to_frame(pointer),
            _ => self.centre -= mapping.step_in_frame(tile.drag_delta()) / frame,
        }
        if let Some(pointer) = tile.hover_pos() {
            let zoom = (self.zoom * pinch * (wheel / 160.0).exp())
                .min(self.zoom * LARGEST_PIXEL / mapping.scale)
                .max(1.0);
            // The pixel under the pointer stays there.
            let anchor = mapping.to_frame(pointer).to_vec2() / frame;
            (self.centre, self.zoom) = (anchor + (self.centre - anchor) * self.zoom / zoom, zoom);
        }
        if tile.double_clicked() {
            self.fit();
        }
        self.keep_in_bounds(tile.rect, frame, orientation);

        let [start, end] = self.dragged.take_if(|_| tile.drag_stopped())?;
        let region = Rect::from_two_pos(start, end).intersect(Rect::from_min_size(Pos2::ZERO, frame));
        (region.size().min_elem() >= LEAST_REGION / mapping.scale).then(|| whole_pixels(region))
    }
}

fn whole_pixels(part: Rect) -> image::Rect {
    let (min, max) = (part.min.floor(), part.max.ceil());
    image::Rect::new(min.x as usize, min.y as usize, (max.x - min.x) as usize, (max.y - min.y) as usize)
}
