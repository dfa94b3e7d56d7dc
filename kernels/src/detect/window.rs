//! The three rows that a detector passes from `measure` to `decide`, with margins.
//!
//! Unlike a [`Ring`](crate::scan::Ring)'s rows, these can be read in whole vectors at any column, and there is
//! no fourth to crowd a small cache.

use crate::{
    Border,
    image::{PlaneBuf, Size},
};

/// The elements before a row's first pixel: a cache line, so that the pixels stay aligned.
const LEFT_MARGIN: usize = 32;
/// The elements after its last: enough to round the width up to 128, and to read a vector further.
const RIGHT_MARGIN: usize = 160;
/// The place of a row that stays zero.
const BLANK: usize = 3;

/// The latest three rows of an image. Writing a row replaces the oldest.
#[derive(Default)]
pub(super) struct Window {
    rows: PlaneBuf<i16>,
    size: Size,
}

impl Window {
    pub fn prepare(&mut self, size: Size) {
        self.rows.resize(Size::new(LEFT_MARGIN + size.width + RIGHT_MARGIN, BLANK + 1));
        self.size = size;
    }

    /// The pixels of row `y`, to overwrite.
    #[inline]
    pub fn row_mut(&mut self, y: usize) -> &mut [i16] {
        &mut self.rows.row_mut(y % 3)[LEFT_MARGIN..][..self.size.width]
    }

    /// Mirrors row `y` by one pixel into each margin, which is otherwise zero.
    #[inline]
    pub fn reflect_ends(&mut self, y: usize) {
        let (row, end) = (self.rows.row_mut(y % 3), LEFT_MARGIN + self.size.width);
        let line = Border::Reflect.line(&row[LEFT_MARGIN..end]);
        (row[LEFT_MARGIN - 1], row[end]) = (line.left, line.right);
    }

    /// Row `y` between its neighbours, each from column -1 on. Rows outside the image are zero.
    #[inline]
    pub fn around(&self, y: usize) -> [&[i16]; 3] {
        let row = |y: usize| self.row_at(if y < self.size.height { y % 3 } else { BLANK });
        [row(y.wrapping_sub(1)), row(y), row(y + 1)]
    }

    /// The same with the rows outside the image mirrored.
    #[inline]
    pub fn reflected_around(&self, y: usize) -> [&[i16]; 3] {
        let place = |y: isize| Border::<i16>::Reflect.resolve(y, self.size.height) % 3;
        [self.row_at(place(y as isize - 1)), self.row_at(y % 3), self.row_at(place(y as isize + 1))]
    }

    #[inline]
    fn row_at(&self, place: usize) -> &[i16] {
        &self.rows.row(place)[LEFT_MARGIN - 1..]
    }
}
