//! Where a frame's pixels are on the screen: zoomed, panned, turned and mirrored.

use eframe::egui::{Pos2, Rect, Vec2, vec2};

use crate::pipeline::preset::layout::Turn;

/// The picture is turned first, and what is then seen is mirrored.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Orientation {
    pub turn: Turn,
    pub mirror: bool,
}

impl Orientation {
    /// Where a frame's x and y point on the screen.
    fn axes(self) -> [Vec2; 2] {
        let axes = match self.turn {
            Turn::None => [Vec2::RIGHT, Vec2::DOWN],
            Turn::Right => [Vec2::DOWN, Vec2::LEFT],
            Turn::Half => [Vec2::LEFT, Vec2::UP],
            Turn::Left => [Vec2::UP, Vec2::RIGHT],
        };
        axes.map(|axis| if self.mirror { vec2(-axis.x, axis.y) } else { axis })
    }

    /// A size in the frame as a size on the screen, or the other way round.
    pub fn turned(self, size: Vec2) -> Vec2 {
        if matches!(self.turn, Turn::Right | Turn::Left) { size.yx() } else { size }
    }
}

#[derive(Clone, Copy)]
pub struct Mapping {
    /// The points that a frame pixel is wide.
    pub scale: f32,
    axes: [Vec2; 2],
    /// A place in the frame, and the same on the screen.
    anchor: (Pos2, Pos2),
}

impl Mapping {
    pub fn new(orientation: Orientation, scale: f32, in_frame: Pos2, on_screen: Pos2) -> Self {
        Self { scale, axes: orientation.axes(), anchor: (in_frame, on_screen) }
    }

    pub fn to_screen(self, place: Pos2) -> Pos2 {
        let offset = (place - self.anchor.0) * self.scale;
        self.anchor.1 + self.axes[0] * offset.x + self.axes[1] * offset.y
    }

    pub fn to_frame(self, place: Pos2) -> Pos2 {
        self.anchor.0 + self.step_in_frame(place - self.anchor.1)
    }

    pub fn step_in_frame(self, step: Vec2) -> Vec2 {
        Vec2::from(self.axes.map(|axis| axis.dot(step))) / self.scale
    }

    pub fn rect_on_screen(self, rect: Rect) -> Rect {
        Rect::from_two_pos(self.to_screen(rect.min), self.to_screen(rect.max))
    }

    pub fn rect_in_frame(self, rect: Rect) -> Rect {
        Rect::from_two_pos(self.to_frame(rect.min), self.to_frame(rect.max))
    }
}
