//! The planes that a pass writes only when they are wanted.

use super::Operator;
use crate::{
    Bands, Border, Result,
    gradient::{full_magnitude_of, magnitude_of},
    image::{PlaneMut, Size, row_or_spare},
    simd::{Line, prelude::*},
};

/// Intermediate planes that somebody wants to see, each of the source's size.
#[derive(Default)]
pub struct Taps<'a> {
    /// The extracted channel.
    pub channel: Option<PlaneMut<'a, u8>>,
    /// The detector's input: the channel after any blur.
    pub blurred: Option<PlaneMut<'a, u8>>,
    /// The detector's gradient along the rows.
    pub dx: Option<PlaneMut<'a, i16>>,
    /// The detector's gradient down the columns.
    pub dy: Option<PlaneMut<'a, i16>>,
    /// `min(|dx| + |dy|, 255)`.
    pub magnitude: Option<PlaneMut<'a, u8>>,
    /// `|dx| + |dy|`, with no limit.
    pub full_magnitude: Option<PlaneMut<'a, i16>>,
}

impl Taps<'_> {
    pub(crate) fn expect_size(&self, size: Size) -> Result<()> {
        let mut bytes = [&self.channel, &self.blurred, &self.magnitude].into_iter().flatten();
        bytes.try_for_each(|plane| plane.expect_size(size))?;
        [&self.dx, &self.dy, &self.full_magnitude]
            .into_iter()
            .flatten()
            .try_for_each(|plane| plane.expect_size(size))
    }

    #[inline]
    pub(super) fn want_gradient(&self) -> bool {
        self.want_words() || self.magnitude.is_some()
    }

    #[inline]
    pub(super) fn want_words(&self) -> bool {
        self.dx.is_some() || self.dy.is_some() || self.full_magnitude.is_some()
    }

    /// Writes the gradient of `lines` to `row`. The `spare` rows stand in for a `dx` or `dy` that is not wanted.
    pub(super) fn write_gradient<S: Simd>(
        &mut self,
        simd: S,
        (operator, border): (Operator, Border<u8>),
        lines: &[Line<'_, u8>; 3],
        is_outermost: bool,
        spare: &mut [Vec<i16>; 2],
        row: usize,
    ) {
        let ([spare_dx, spare_dy], width) = (spare, lines[1].pixels.len());
        let dx = row_or_spare(&mut self.dx, row, spare_dx, width);
        let dy = row_or_spare(&mut self.dy, row, spare_dy, width);
        operator.apply(simd, lines, dx, dy);
        border.clear_undefined(is_outermost, dx);
        border.clear_undefined(is_outermost, dy);
        if let Some(magnitude) = &mut self.magnitude {
            magnitude_of(simd, dx, dy, magnitude.row_mut(row));
        }
        if let Some(magnitude) = &mut self.full_magnitude {
            full_magnitude_of(simd, dx, dy, magnitude.row_mut(row));
        }
    }
}

impl Bands for Taps<'_> {
    fn take_top(&mut self, rows: usize) -> Self {
        Self {
            channel: self.channel.take_top(rows),
            blurred: self.blurred.take_top(rows),
            dx: self.dx.take_top(rows),
            dy: self.dy.take_top(rows),
            magnitude: self.magnitude.take_top(rows),
            full_magnitude: self.full_magnitude.take_top(rows),
        }
    }
}
