//! Pixel formats, colour spaces, and strided views that are validated once.

mod buffer;
mod color;
mod format;
mod frame;
mod geometry;
mod plane;
mod rows;

pub use buffer::PlaneBuf;
pub use color::{ColorRange, ColorSpace, Matrix};
pub use format::{Channel, Component, PixelFormat};
pub use frame::{Frame, FrameLayout, FrameView, MAX_SIDE};
pub use geometry::{Point, Rect, Size};
pub(crate) use plane::row_or_spare;
pub use plane::{Plane, PlaneMut};
#[cfg(feature = "gpu")]
pub(crate) use rows::checked_span;
#[cfg(feature = "ndarray")]
pub(crate) use rows::{Rows, check_size};
