//! The error of every view and kernel.

use crate::image::{Channel, MAX_SIDE, PixelFormat, Rect, Size};

/// The result of building a view or running a kernel.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// A size or parameter that cannot be right. Nothing has been written when a kernel returns one.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A side of the image is zero.
    #[error("a {0} image has no pixels; each side must be at least 1")]
    Empty(Size),
    /// A frame is over [`MAX_SIDE`] a side, or a plane has more pixels than a `u32` can count.
    #[error("{0} is too large; the limit is {MAX_SIDE} pixels a side")]
    TooLarge(Size),
    /// Rows would overlap, or a frame's padding is beyond reason.
    #[error("a stride of {stride} does not fit rows of length {row}")]
    Stride {
        /// The distance between rows that was given.
        stride: usize,
        /// The length of one row, in the same unit.
        row: usize,
    },
    /// An array cannot be viewed as a plane, as when it is transposed, reversed or skips columns.
    #[error("an array with strides {strides:?} is not made of rows of adjacent pixels; copy it first")]
    NotRowMajor {
        /// The elements from one row to the next, and from one column to the next.
        strides: [isize; 2],
    },
    /// The buffer ends before the image does.
    #[error("the buffer has length {actual}, but the image needs {needed}")]
    BufferTooShort {
        /// The least length that holds the image.
        needed: usize,
        /// The buffer's length.
        actual: usize,
    },
    /// A plane does not have the size that the other arguments imply.
    #[error("a plane is {actual}, but must be {expected}")]
    SizeMismatch {
        /// The size implied.
        expected: Size,
        /// The size given.
        actual: Size,
    },
    /// A region is empty or reaches outside its image.
    #[error("the region {region} (x,y,width,height) is empty or not inside the {size} image")]
    Region {
        /// The region given.
        region: Rect,
        /// The image's size.
        size: Size,
    },
    /// The format neither stores the channel nor has the means to compute it.
    #[error("{format} frames have no {channel} channel; choose another channel")]
    MissingChannel {
        /// The frame's format.
        format: PixelFormat,
        /// The channel asked for.
        channel: Channel,
    },
    /// A parameter is outside its range.
    #[error("{name} must be {allowed}, not {value}")]
    Parameter {
        /// The parameter.
        name: &'static str,
        /// The values that it may take.
        allowed: &'static str,
        /// The value given.
        value: String,
    },
}

/// Fails with [`Error::Parameter`] unless `valid`.
pub(crate) fn require(
    valid: bool,
    name: &'static str,
    allowed: &'static str,
    value: impl ToString,
) -> Result<()> {
    if valid { Ok(()) } else { Err(Error::Parameter { name, allowed, value: value.to_string() }) }
}
