//! How a frame's planes lie in one buffer.

use super::{PixelFormat, Size};
use crate::{Error, Result, error::require};

/// The longest side that a frame may have, in pixels.
pub const MAX_SIDE: usize = 16384;

/// The longest row. Beyond it a stride is a typing error, and would size a huge buffer.
const MAX_STRIDE: usize = 8 * MAX_SIDE;

/// How a frame lies in one buffer, its planes following each other.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct FrameLayout {
    format: PixelFormat,
    size: Size,
    stride: usize,
    rows: usize,
}

impl FrameLayout {
    pub(super) const ONE_PIXEL: Self =
        Self { format: PixelFormat::Gray, size: Size::new(1, 1), stride: 1, rows: 1 };

    /// Rows with no padding.
    pub fn new(format: PixelFormat, size: Size) -> Result<Self> {
        Self::with_stride(format, size, format.plane_size(0, size).width)
    }

    /// Rows of the first plane `stride` bytes apart. The other planes' strides are in proportion.
    pub fn with_stride(format: PixelFormat, size: Size, stride: usize) -> Result<Self> {
        if size.area() == 0 {
            return Err(Error::Empty(size));
        }
        if size.width.max(size.height) > MAX_SIDE {
            return Err(Error::TooLarge(size));
        }
        let row = format.plane_size(0, size).width;
        if stride < row {
            return Err(Error::Stride { stride, row });
        }
        require(stride <= MAX_STRIDE, "stride", "at most 131072 bytes", stride)?;
        Ok(Self { format, size, stride, rows: size.height })
    }

    /// The same with the first plane padded to `rows` rows, and the others in proportion.
    pub fn with_rows(self, rows: usize) -> Result<Self> {
        require(
            (self.size.height..=MAX_SIDE).contains(&rows),
            "rows",
            "from the frame's height to 16384",
            rows,
        )?;
        Ok(Self { rows, ..self })
    }

    /// The pixel format.
    pub fn format(self) -> PixelFormat {
        self.format
    }

    /// The size in pixels.
    pub fn size(self) -> Size {
        self.size
    }

    /// The bytes of a whole frame, with all of its padding.
    pub fn byte_count(self) -> usize {
        self.planes().map(|plane| plane.bytes).sum()
    }

    pub(super) fn planes(self) -> impl Iterator<Item = PlaneLayout> {
        let Self { format, size, stride, rows } = self;
        (0..format.plane_count()).map(move |plane| {
            let [first, own] = [0, plane].map(|plane| format.plane_size(plane, Size::new(2, rows)));
            let size = format.plane_size(plane, size);
            let stride = size.width.max((stride * own.width).div_ceil(first.width));
            PlaneLayout { size, stride, bytes: stride * own.height }
        })
    }
}

pub(super) struct PlaneLayout {
    /// In bytes and rows.
    pub size: Size,
    pub stride: usize,
    /// From its start to the next plane's.
    pub bytes: usize,
}
