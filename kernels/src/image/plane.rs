//! One channel of an image, borrowed.
#![allow(unsafe_code, reason = "a slice would claim the memory between the rows")]

use std::{
    fmt,
    marker::PhantomData,
    ops::{Index, Range},
};

use super::{
    Rect, Size,
    rows::{Rows, checked_span},
};
use crate::{Error, Result};

/// A read-only view of rows of `T`. Index it with `(x, y)`.
///
/// ```
/// use framescope_kernels::image::{Plane, Rect, Size};
///
/// let padded = [1, 2, 3, 0xFF, 4, 5, 6];
/// let plane = Plane::with_stride(&padded, Size::new(3, 2), 4)?;
/// assert_eq!(plane.region(Rect::new(1, 0, 2, 2))?.to_vec(), [2, 3, 5, 6]);
/// # Ok::<(), framescope_kernels::Error>(())
/// ```
#[derive(Clone, Copy)]
pub struct Plane<'a, T> {
    rows: Rows<T>,
    borrow: PhantomData<&'a [T]>,
}

impl<'a, T: Copy> Plane<'a, T> {
    /// Views rows that follow each other with no padding.
    pub fn new(data: &'a [T], size: Size) -> Result<Self> {
        Self::with_stride(data, size, size.width)
    }

    /// Views rows that start `stride` elements apart. The last row needs no padding.
    pub fn with_stride(data: &'a [T], size: Size, stride: usize) -> Result<Self> {
        checked_span(data.len(), size, stride).map(|_| Self::within(data, size, stride))
    }

    /// The same for a layout that is known to be right, and may have no pixels.
    #[inline]
    pub(super) fn within(data: &'a [T], size: Size, stride: usize) -> Self {
        // SAFETY: all of `data` is borrowed for `'a`.
        unsafe { Self::from_rows(Rows::within(std::ptr::from_ref(data).cast_mut(), size, stride)) }
    }

    /// # Safety
    ///
    /// Whatever `rows` points to must be readable, and not written, for `'a`.
    #[inline]
    pub(crate) unsafe fn from_rows(rows: Rows<T>) -> Self {
        Self { rows, borrow: PhantomData }
    }

    #[cfg(feature = "ndarray")]
    pub(crate) fn into_rows(self) -> Rows<T> {
        self.rows
    }

    /// The width and height.
    pub fn size(&self) -> Size {
        self.rows.size()
    }

    /// The elements from the start of one row to the start of the next.
    pub fn stride(&self) -> usize {
        self.rows.stride()
    }

    /// Everything from the first pixel to the last, padding included.
    ///
    /// Panics for a view of some columns of an `ndarray`, which has not borrowed the others.
    pub fn span(&self) -> &'a [T] {
        // SAFETY: `from_rows` has it readable for `'a`.
        unsafe { &*self.rows.span() }
    }

    /// Row `y`. Panics if there is no such row.
    #[inline]
    pub fn row(&self, y: usize) -> &'a [T] {
        // SAFETY: `from_rows` has it readable for `'a`.
        unsafe { &*self.rows.row(y) }
    }

    /// The rows, from the top.
    pub fn rows(&self) -> impl ExactSizeIterator<Item = &'a [T]> + use<'a, T> {
        let plane = *self;
        (0..self.size().height).map(move |y| plane.row(y))
    }

    /// `rows` as runs of pixels, each with its first row. Rows with no padding are joined into long
    /// runs, which spares a kernel that needs no neighbours most of its work at the ends of rows.
    #[inline]
    pub(crate) fn runs(&self, rows: Range<usize>) -> impl Iterator<Item = (usize, &'a [T])> + use<'a, T> {
        const RUN_BYTES: usize = 1 << 16;
        let (all, end) = (self.rows, rows.end);
        let joined = if all.is_contiguous() { (RUN_BYTES / size_of::<T>() / all.stride()).max(1) } else { 1 };
        // SAFETY: `from_rows` has them readable for `'a`.
        rows.step_by(joined).map(move |y| (y, unsafe { &*all.joined(y..end.min(y + joined)) }))
    }

    /// A view of `region` alone. Nothing is copied.
    pub fn region(&self, region: Rect) -> Result<Self> {
        Ok(Self { rows: self.rows.region(region)?, ..*self })
    }

    pub(crate) fn expect_size(&self, expected: Size) -> Result<()> {
        let actual = self.size();
        if actual == expected { Ok(()) } else { Err(Error::SizeMismatch { expected, actual }) }
    }

    /// The pixels in row-major order, without padding.
    pub fn to_vec(&self) -> Vec<T> {
        self.rows().collect::<Vec<_>>().concat()
    }
}

impl<T: Copy> Index<(usize, usize)> for Plane<'_, T> {
    type Output = T;

    #[inline]
    fn index(&self, (x, y): (usize, usize)) -> &T {
        &self.row(y)[x]
    }
}

impl<T: Copy + PartialEq> PartialEq for Plane<'_, T> {
    fn eq(&self, other: &Self) -> bool {
        self.rows().eq(other.rows())
    }
}

impl<T: Copy + fmt::Debug> fmt::Debug for Plane<'_, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.rows()).finish()
    }
}

/// A writable view of rows of `T`. Kernels never touch the padding between its rows.
pub struct PlaneMut<'a, T> {
    rows: Rows<T>,
    borrow: PhantomData<&'a mut [T]>,
}

impl<'a, T: Copy> PlaneMut<'a, T> {
    /// Views rows that follow each other with no padding.
    pub fn new(data: &'a mut [T], size: Size) -> Result<Self> {
        Self::with_stride(data, size, size.width)
    }

    /// Views rows that start `stride` elements apart. The last row needs no padding.
    pub fn with_stride(data: &'a mut [T], size: Size, stride: usize) -> Result<Self> {
        checked_span(data.len(), size, stride).map(|_| Self::within(data, size, stride))
    }

    /// The same for a layout that is known to be right, and may have no pixels.
    #[inline]
    pub(super) fn within(data: &'a mut [T], size: Size, stride: usize) -> Self {
        // SAFETY: all of `data` is borrowed alone for `'a`.
        unsafe { Self::from_rows(Rows::within(data, size, stride)) }
    }

    /// # Safety
    ///
    /// Whatever `rows` points to must be readable and writable, by this view alone, for `'a`.
    #[inline]
    pub(crate) unsafe fn from_rows(rows: Rows<T>) -> Self {
        Self { rows, borrow: PhantomData }
    }

    #[cfg(feature = "ndarray")]
    pub(crate) fn into_rows(self) -> Rows<T> {
        self.rows
    }

    /// The width and height.
    pub fn size(&self) -> Size {
        self.rows.size()
    }

    /// The same pixels, read-only.
    pub fn view(&self) -> Plane<'_, T> {
        Plane { rows: self.rows, borrow: PhantomData }
    }

    /// The same pixels, read-only, for as long as they were borrowed.
    pub(crate) fn into_view(self) -> Plane<'a, T> {
        Plane { rows: self.rows, borrow: PhantomData }
    }

    /// The same pixels for a shorter time, so that this view outlives a call that takes one.
    pub fn reborrow(&mut self) -> PlaneMut<'_, T> {
        PlaneMut { rows: self.rows, borrow: PhantomData }
    }

    /// Row `y`. Panics if there is no such row.
    #[inline]
    pub fn row_mut(&mut self, y: usize) -> &mut [T] {
        // SAFETY: `from_rows` gave the row to this view alone, which is borrowed for as long as the row.
        unsafe { &mut *self.rows.row(y) }
    }

    /// The rows, from the top.
    pub fn rows_mut(&mut self) -> impl ExactSizeIterator<Item = &mut [T]> {
        let rows = self.rows;
        // SAFETY: as in `row_mut`. The rows do not overlap, and each is handed out once.
        (0..rows.size().height).map(move |y| unsafe { &mut *rows.row(y) })
    }

    /// A view of `region` alone. Nothing is copied.
    pub fn region(self, region: Rect) -> Result<Self> {
        Ok(Self { rows: self.rows.region(region)?, ..self })
    }

    /// Overwrites the pixels with those of `source`. Panics unless it is of the same size.
    pub fn copy_from(&mut self, source: Plane<'_, T>) {
        assert_eq!(source.size(), self.size(), "a plane is copied to one of its own size");
        self.rows_mut().zip(source.rows()).for_each(|(to, from)| to.copy_from_slice(from));
    }

    pub(crate) fn expect_size(&self, expected: Size) -> Result<()> {
        self.view().expect_size(expected)
    }

    /// Removes the first `rows` rows from this view and returns them.
    pub(crate) fn take_top(&mut self, rows: usize) -> Self {
        let (top, rest) = self.rows.split_at(rows);
        self.rows = rest;
        Self { rows: top, borrow: PhantomData }
    }
}

impl<T: Copy + fmt::Debug> fmt::Debug for PlaneMut<'_, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.view().fmt(f)
    }
}

/// Row `y` of an output that may not be wanted, or else `spare` at the same `width`.
#[inline]
pub(crate) fn row_or_spare<'a, T: Copy + Default>(
    output: &'a mut Option<PlaneMut<'_, T>>,
    y: usize,
    spare: &'a mut Vec<T>,
    width: usize,
) -> &'a mut [T] {
    match output {
        Some(plane) => plane.row_mut(y),
        None => {
            spare.resize(width, T::default());
            spare
        }
    }
}
