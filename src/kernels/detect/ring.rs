//! The last few rows of an intermediate image, which stay in cache.

use crate::{
    image::{PlaneBuf, Size},
    kernels::{Border, simd::Line},
};

/// Holds the latest `ROWS` rows of an image, by their row numbers in it.
#[derive(Default)]
pub(super) struct Ring<T, const ROWS: usize = 4> {
    rows: PlaneBuf<T>,
    outside: Vec<T>,
    border: Border<T>,
    height: usize,
}

impl<T: Copy + Default, const ROWS: usize> Ring<T, ROWS> {
    pub fn prepare(&mut self, size: Size, border: Border<T>) {
        self.rows.resize(Size::new(size.width, ROWS));
        border.prepare_outside(&mut self.outside, size.width);
        (self.border, self.height) = (border, size.height);
    }

    #[inline]
    pub fn row(&self, y: usize) -> &[T] {
        self.rows.view().row(y % ROWS)
    }

    #[inline]
    pub fn row_mut(&mut self, y: usize) -> &mut [T] {
        self.rows.view_mut().into_row(y % ROWS)
    }

    /// Row `y` between the rows above and below it.
    #[inline(always)]
    pub fn lines(&self, y: usize) -> [Line<'_, T>; 3] {
        self.border.lines(y, self.height, &self.outside, |y| self.row(y))
    }
}
