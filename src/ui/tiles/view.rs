//! The zoom, pan and region that all tiles share, and the gestures that change them.

use eframe::egui::{PointerButton, Pos2, Rect, Response, Vec2, vec2};

use crate::{
    image,
    ui::mapping::{Mapping, Orientation},
};

/// The most points that one frame pixel is magnified to.
const LARGEST_PIXEL: f32 = 96.0;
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
}

impl Default for View {
    fn default() -> Self {
        Self { zoom: 1.0, centre: Vec2::splat(0.5), split: 0.5, dragged: None }
    }
}

impl View {
    pub fn fit(&mut self) {
        *self = Self { split: self.split, ..Self::default() };
    }

    pub fn is_zoomed(&self) -> bool {
        self.zoom > 1.0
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
        let shown = self.mapping(tile.rect, frame, orientation).rect_in_frame(tile.rect).size();
        let half_shown = (shown / frame / 2.0).min(Vec2::splat(0.5));
        self.centre = self.centre.clamp(half_shown, vec2(1.0, 1.0) - half_shown);

        let [start, end] = self.dragged.take_if(|_| tile.drag_stopped())?;
        let region = Rect::from_two_pos(start, end).intersect(Rect::from_min_size(Pos2::ZERO, frame));
        let (min, max) = (region.min.floor(), region.max.ceil());
        (region.size().min_elem() >= LEAST_REGION / mapping.scale).then(|| {
            image::Rect::new(
                min.x as usize,
                min.y as usize,
                (max.x - min.x) as usize,
                (max.y - min.y) as usize,
            )
        })
    }
}
