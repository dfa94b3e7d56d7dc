//! Pixel formats, colour spaces, and strided views that are validated once.

mod buffer;
mod channel;
mod color;
mod depth;
mod format;
mod format_names;
mod frame;
mod geometry;
mod layout;
mod levels;
mod plane;
mod rows;

pub use buffer::PlaneBuf;
pub use channel::Channel;
pub use color::{ColorRange, ColorSpace, Matrix};
pub use depth::Depth;
pub use format::{Component, PixelFormat};
pub use frame::{Frame, FrameView};
pub use geometry::{Point, Rect, Size};
pub use layout::{FrameLayout, MAX_SIDE};
pub use levels::Levels;
pub(crate) use plane::row_or_spare;
pub use plane::{Plane, PlaneMut};
#[cfg(feature = "gpu")]
pub(crate) use rows::checked_span;
#[cfg(feature = "ndarray")]
pub(crate) use rows::{Rows, check_size};
