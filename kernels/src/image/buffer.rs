//! One channel of an image, owned.

use std::fmt;

use super::{Plane, PlaneMut, Size};

const CACHE_LINE: usize = 64;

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
        Plane::within(&self.data[self.start..], self.size, self.stride.max(1))
    }

    /// The pixels, to write.
    #[inline]
    pub fn view_mut(&mut self) -> PlaneMut<'_, T> {
        PlaneMut::within(&mut self.data[self.start..], self.size, self.stride.max(1))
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

    /// Row `y`, for loops that cannot keep a view.
    #[inline]
    pub(crate) fn row(&self, y: usize) -> &[T] {
        &self.data[self.start + y * self.stride..][..self.size.width]
    }

    #[inline]
    pub(crate) fn row_mut(&mut self, y: usize) -> &mut [T] {
        &mut self.data[self.start + y * self.stride..][..self.size.width]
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
