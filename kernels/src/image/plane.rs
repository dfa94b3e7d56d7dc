//! One channel of an image: borrowed, mutably borrowed or owned.

use std::{
    fmt,
    ops::{Index, Range},
};

use super::{Rect, Size};
use crate::{Error, Result};

const CACHE_LINE: usize = 64;

/// The elements from the first pixel to the last, once `length` is known to hold them.
pub(crate) fn checked_span(length: usize, size: Size, stride: usize) -> Result<usize> {
    if size.area() == 0 {
        return Err(Error::Empty(size));
    }
    if u32::try_from(size.area()).is_err() {
        return Err(Error::TooLarge(size));
    }
    if stride < size.width {
        return Err(Error::Stride { stride, row: size.width });
    }
    let needed = stride.saturating_mul(size.height - 1).saturating_add(size.width);
    if length < needed { Err(Error::BufferTooShort { needed, actual: length }) } else { Ok(needed) }
}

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
    data: &'a [T],
    size: Size,
    stride: usize,
}

impl<'a, T: Copy> Plane<'a, T> {
    /// Views rows that follow each other with no padding.
    pub fn new(data: &'a [T], size: Size) -> Result<Self> {
        Self::with_stride(data, size, size.width)
    }

    /// Views rows that start `stride` elements apart. The last row needs no padding.
    pub fn with_stride(data: &'a [T], size: Size, stride: usize) -> Result<Self> {
        Ok(Self { data: &data[..checked_span(data.len(), size, stride)?], size, stride })
    }

    /// The width and height.
    pub fn size(&self) -> Size {
        self.size
    }

    /// The elements from the start of one row to the start of the next.
    pub fn stride(&self) -> usize {
        self.stride
    }

    /// Everything from the first pixel to the last, padding included.
    pub fn span(&self) -> &'a [T] {
        self.data
    }

    /// Row `y`. Panics if there is no such row.
    #[inline]
    pub fn row(&self, y: usize) -> &'a [T] {
        &self.data[y * self.stride..][..self.size.width]
    }

    /// The rows, from the top.
    pub fn rows(&self) -> impl ExactSizeIterator<Item = &'a [T]> + use<'a, T> {
        let width = self.size.width;
        self.data.chunks(self.stride).map(move |row| &row[..width])
    }

    /// `rows` as runs of pixels, each with its first row. Rows with no padding are joined into long
    /// runs, which spares a kernel that needs no neighbours most of its work at the ends of rows.
    #[inline]
    pub(crate) fn runs(&self, rows: Range<usize>) -> impl Iterator<Item = (usize, &'a [T])> + use<'a, T> {
        const RUN_BYTES: usize = 1 << 16;
        let (Self { data, size, stride }, end) = (*self, rows.end);
        let joined = if stride == size.width { (RUN_BYTES / size_of::<T>() / stride).max(1) } else { 1 };
        rows.step_by(joined).map(move |y| (y, &data[y * stride..][..joined.min(end - y) * size.width]))
    }

    /// A view of `region` alone. Nothing is copied.
    pub fn region(&self, region: Rect) -> Result<Self> {
        region.check_inside(self.size)?;
        Self::with_stride(&self.data[region.y * self.stride + region.x..], region.size, self.stride)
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
#[derive(Debug)]
pub struct PlaneMut<'a, T> {
    data: &'a mut [T],
    size: Size,
    stride: usize,
}

impl<'a, T: Copy> PlaneMut<'a, T> {
    /// Views rows that follow each other with no padding.
    pub fn new(data: &'a mut [T], size: Size) -> Result<Self> {
        Self::with_stride(data, size, size.width)
    }

    /// Views rows that start `stride` elements apart. The last row needs no padding.
    pub fn with_stride(data: &'a mut [T], size: Size, stride: usize) -> Result<Self> {
        let span = checked_span(data.len(), size, stride)?;
        Ok(Self { data: &mut data[..span], size, stride })
    }

    /// The width and height.
    pub fn size(&self) -> Size {
        self.size
    }

    /// The same pixels, read-only.
    pub fn view(&self) -> Plane<'_, T> {
        Plane { data: self.data, size: self.size, stride: self.stride }
    }

    /// The same pixels for a shorter time, so that this view outlives a call that takes one.
    pub fn reborrow(&mut self) -> PlaneMut<'_, T> {
        PlaneMut { data: self.data, size: self.size, stride: self.stride }
    }

    /// Row `y`. Panics if there is no such row.
    #[inline]
    pub fn row_mut(&mut self, y: usize) -> &mut [T] {
        self.reborrow().into_row(y)
    }

    #[inline]
    pub(crate) fn into_row(self, y: usize) -> &'a mut [T] {
        &mut self.data[y * self.stride..][..self.size.width]
    }

    /// The rows, from the top.
    pub fn rows_mut(&mut self) -> impl ExactSizeIterator<Item = &mut [T]> {
        let width = self.size.width;
        self.data.chunks_mut(self.stride).map(move |row| &mut row[..width])
    }

    /// A view of `region` alone. Nothing is copied.
    pub fn region(self, region: Rect) -> Result<Self> {
        region.check_inside(self.size)?;
        Self::with_stride(&mut self.data[region.y * self.stride + region.x..], region.size, self.stride)
    }

    /// Overwrites the pixels with those of `source`. Panics unless it is of the same size.
    pub fn copy_from(&mut self, source: Plane<'_, T>) {
        assert_eq!(source.size(), self.size(), "a plane is copied to one of its own size");
        self.rows_mut().zip(source.rows()).for_each(|(to, from)| to.copy_from_slice(from));
    }

    pub(crate) fn expect_size(&self, expected: Size) -> Result<()> {
        if self.size == expected { Ok(()) } else { Err(Error::SizeMismatch { expected, actual: self.size }) }
    }

    /// Removes the first `rows` rows from this view and returns them.
    pub(crate) fn take_top(&mut self, rows: usize) -> Self {
        assert!(rows <= self.size.height, "an output has fewer rows than the image");
        let data = std::mem::take(&mut self.data);
        let (top, rest) = data.split_at_mut((rows * self.stride).min(data.len()));
        self.data = rest;
        self.size.height -= rows;
        Self { data: top, size: Size::new(self.size.width, rows), stride: self.stride }
    }
}

/// An owned plane whose rows start on cache lines. The default one has no pixels.
#[derive(Default)]
pub struct PlaneBuf<T> {
    data: Vec<T>,
    start: usize,
    size: Size,
    stride: usize,
}

impl<T: Copy + Default> PlaneBuf<T> {
    /// A plane of zeros.
    pub fn new(size: Size) -> Self {
        let mut plane = Self::default();
        plane.resize(size);
        plane
    }

    /// A plane whose pixel at `x`, `y` is `pixel(x, y)`, called in row-major order.
    pub fn from_fn(size: Size, mut pixel: impl FnMut(usize, usize) -> T) -> Self {
        let mut plane = Self::new(size);
        for (y, row) in plane.view_mut().rows_mut().enumerate() {
            row.iter_mut().enumerate().for_each(|(x, value)| *value = pixel(x, y));
        }
        plane
    }

    /// Gives the plane `size` and returns it for writing. It becomes zeros if the size is new.
    pub fn resize(&mut self, size: Size) -> PlaneMut<'_, T> {
        let size = if size.area() == 0 { Size::default() } else { size };
        if size != self.size {
            let line = (CACHE_LINE / size_of::<T>().max(1)).max(1);
            self.size = size;
            self.stride = size.width.max(1).next_multiple_of(line);
            self.data = vec![T::default(); self.stride * size.height + line];
            self.start = self.data.as_ptr().align_offset(CACHE_LINE).min(line);
        }
        self.view_mut()
    }

    /// The width and height.
    pub fn size(&self) -> Size {
        self.size
    }

    /// The pixels, to read.
    #[inline]
    pub fn view(&self) -> Plane<'_, T> {
        Plane { data: &self.data[self.span()], size: self.size, stride: self.stride.max(1) }
    }

    /// The pixels, to write.
    #[inline]
    pub fn view_mut(&mut self) -> PlaneMut<'_, T> {
        let span = self.span();
        PlaneMut { data: &mut self.data[span], size: self.size, stride: self.stride.max(1) }
    }

    /// The pixels in row-major order, without padding, moved up within the same allocation.
    pub fn into_vec(mut self) -> Vec<T> {
        let Size { width, height } = self.size;
        for y in 0..height {
            let start = self.start + y * self.stride;
            self.data.copy_within(start..start + width, y * width);
        }
        self.data.truncate(width * height);
        self.data
    }

    #[inline]
    fn span(&self) -> Range<usize> {
        let padding = self.stride - self.size.width;
        self.start..self.start + (self.stride * self.size.height).saturating_sub(padding)
    }
}

impl<T: Copy + Default> Clone for PlaneBuf<T> {
    /// A copy of the buffer would start elsewhere in its cache line.
    fn clone(&self) -> Self {
        let mut copy = Self::default();
        copy.clone_from(self);
        copy
    }

    fn clone_from(&mut self, source: &Self) {
        self.resize(source.size).copy_from(source.view());
    }
}

impl<T: Copy + Default + PartialEq> PartialEq for PlaneBuf<T> {
    fn eq(&self, other: &Self) -> bool {
        self.view() == other.view()
    }
}

impl<T: Copy + Default + fmt::Debug> fmt::Debug for PlaneBuf<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.view().fmt(f)
    }
}
