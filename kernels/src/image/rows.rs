//! Where the rows of a view lie in memory.
//!
//! A view is not one slice, because what lies between its rows may be lent to somebody else: the left half of
//! an `ndarray` can be read while the right half is being written.
#![allow(unsafe_code, reason = "a slice would claim the memory between the rows")]

use std::ops::Range;

use super::{Rect, Size};
use crate::{Error, Result};

/// The elements from the first pixel to the last.
#[inline]
fn span_length(size: Size, stride: usize) -> usize {
    size.height.checked_sub(1).map_or(0, |last| stride.saturating_mul(last).saturating_add(size.width))
}

/// Fails unless `size` has pixels, and few enough for a `u32` to count.
pub(crate) fn check_size(size: Size) -> Result<()> {
    match u32::try_from(size.area()) {
        Ok(0) => Err(Error::Empty(size)),
        Ok(_) => Ok(()),
        Err(_) => Err(Error::TooLarge(size)),
    }
}

/// The elements from the first pixel to the last, once `length` is known to hold them.
pub(crate) fn checked_span(length: usize, size: Size, stride: usize) -> Result<usize> {
    check_size(size)?;
    if stride < size.width {
        return Err(Error::Stride { stride, row: size.width });
    }
    let needed = span_length(size, stride);
    if length < needed { Err(Error::BufferTooShort { needed, actual: length }) } else { Ok(needed) }
}

/// Rows that do not overlap, within one allocation. It hands out pointers to them and to nothing else.
#[derive(Clone, Copy)]
pub(crate) struct Rows<T> {
    start: *mut T,
    size: Size,
    stride: usize,
    has_own_padding: bool,
}

// SAFETY: this never follows its pointer, and the views that do are marked with the borrow they stand for.
unsafe impl<T> Send for Rows<T> {}
// SAFETY: as for `Send`.
unsafe impl<T> Sync for Rows<T> {}

impl<T: Copy> Rows<T> {
    /// Rows in `data`. Panics unless it holds them.
    #[inline]
    pub fn within(data: *mut [T], size: Size, stride: usize) -> Self {
        assert!(size.width <= stride && span_length(size, stride) <= data.len());
        Self { start: data.cast(), size, stride, has_own_padding: true }
    }

    /// Rows with somebody else's memory between them. `stride` is at least their width.
    #[cfg(feature = "ndarray")]
    pub fn apart(start: *mut T, size: Size, stride: usize) -> Self {
        Self { start, size, stride, has_own_padding: false }
    }

    #[cfg(feature = "ndarray")]
    pub fn start(self) -> *mut T {
        self.start
    }

    #[inline]
    pub fn size(self) -> Size {
        self.size
    }

    #[inline]
    pub fn stride(self) -> usize {
        self.stride
    }

    #[inline]
    pub fn is_contiguous(self) -> bool {
        self.stride == self.size.width
    }

    pub fn span(self) -> *mut [T] {
        let length = span_length(self.size, self.stride);
        assert!(self.has_own_padding || length == self.size.area(), "the view has not borrowed its padding");
        std::ptr::slice_from_raw_parts_mut(self.start, length)
    }

    #[inline]
    pub fn row(self, y: usize) -> *mut [T] {
        assert!(y < self.size.height, "there is no such row");
        std::ptr::slice_from_raw_parts_mut(self.start.wrapping_add(y * self.stride), self.size.width)
    }

    /// `rows` as one slice. Panics if there is padding between them.
    #[inline]
    pub fn joined(self, rows: Range<usize>) -> *mut [T] {
        assert!(rows.end <= self.size.height && (rows.len() == 1 || self.is_contiguous()));
        std::ptr::slice_from_raw_parts_mut(self.row(rows.start).cast(), rows.len() * self.size.width)
    }

    pub fn region(self, region: Rect) -> Result<Self> {
        region.check_inside(self.size)?;
        Ok(Self { start: self.row(region.y).cast::<T>().wrapping_add(region.x), size: region.size, ..self })
    }

    /// The first `rows` rows, and the rest.
    #[inline]
    pub fn split_at(self, rows: usize) -> (Self, Self) {
        let Size { width, height } = self.size;
        let rest = height.checked_sub(rows).expect("an output has fewer rows than the image");
        let start = if rest == 0 { self.start } else { self.row(rows).cast() };
        (Self { size: Size::new(width, rows), ..self }, Self { start, size: Size::new(width, rest), ..self })
    }
}
