//! Pixel formats, colour spaces, and strided views that are validated once.

mod color;
mod format;
mod frame;
mod geometry;
mod plane;

pub use color::{ColorRange, ColorSpace, Matrix};
pub use format::{Channel, Component, PixelFormat};
pub use frame::{Frame, FrameLayout, FrameView, MAX_SIDE};
pub use geometry::{Point, Rect, Size};
#[cfg(feature = "gpu")]
pub(crate) use plane::checked_span;
pub use plane::{Plane, PlaneBuf, PlaneMut};
