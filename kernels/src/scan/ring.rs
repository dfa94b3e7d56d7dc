//! The last few rows of an intermediate image, which stay in cache.

use crate::{
    Border,
    image::{PlaneBuf, Size},
    simd::Line,
};

/// Holds the latest rows of an image, by their row numbers in it. Writing a row replaces an old one.
#[derive(Default)]
pub struct Ring<T> {
    /// A power of two of them, so that a mask finds a row's place.
    rows: PlaneBuf<T>,
    outside: Vec<T>,
    border: Border<T>,
    height: usize,
}

impl<T: Copy + Default> Ring<T> {
    /// Makes room for at least `rows` consecutive rows of an image of `size`, with `border` round it.
    /// An undefined border is replicated.
    pub fn prepare(&mut self, size: Size, rows: usize, border: Border<T>) {
        self.rows.resize(Size::new(size.width, rows.next_power_of_two()));
        border.prepare_outside(&mut self.outside, size.width);
        (self.border, self.height) = (border, size.height);
    }

    /// Row `y`, which must be one of the latest.
    #[inline]
    pub fn row(&self, y: usize) -> &[T] {
        self.rows.row(self.place(y))
    }

    /// Row `y`, to overwrite.
    #[inline]
    pub fn row_mut(&mut self, y: usize) -> &mut [T] {
        self.rows.row_mut(self.place(y))
    }

    /// Row `y` in the middle of an odd number of lines. Panics if the ring holds fewer.
    #[inline(always)]
    pub fn lines<const N: usize>(&self, y: usize) -> [Line<'_, T>; N] {
        const { assert!(N % 2 == 1, "an even number of lines has no middle") };
        assert!(N <= self.rows.size().height, "the ring was prepared for fewer rows");
        self.border.lines(y, N / 2, self.height, &self.outside, |y| self.row(y))
    }

    #[inline]
    fn place(&self, y: usize) -> usize {
        y & self.rows.size().height.wrapping_sub(1)
    }
}
