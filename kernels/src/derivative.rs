//! The derivative: `dx = right - left` and `dy = below - above`, and their magnitude.

use fearless_simd::u8x64;

use crate::{
    Border, Cpu, Result,
    image::{Plane, PlaneMut},
    simd::{Bordered, Line, prelude::*},
};

impl Cpu {
    /// Writes `right - left` to `dx` and `below - above` to `dy`, in one pass. Either may be left out.
    ///
    /// ```
    /// use framescope_kernels::{Border, Cpu, image::*};
    ///
    /// let ramp = Plane::new(&[10, 20, 40, 30], Size::new(4, 1))?;
    /// let mut dx = PlaneBuf::new(ramp.size());
    /// Cpu::new().derivative(ramp, Border::Replicate, Some(dx.view_mut()), None)?;
    /// assert_eq!(dx.view().row(0), [10, 30, 10, -10]);
    /// # Ok::<(), framescope_kernels::Error>(())
    /// ```
    pub fn derivative(
        &self,
        input: Plane<'_, u8>,
        border: Border<u8>,
        dx: Option<PlaneMut<'_, i16>>,
        dy: Option<PlaneMut<'_, i16>>,
    ) -> Result<()> {
        if self.is_scalar() {
            return crate::scalar::checked_gradient(
                input,
                crate::scan::Operator::Mean(crate::Gradient::Central),
                border,
                dx,
                dy,
            );
        }
        let input = Bordered::new(input, border);
        let (dx, dy) = (input.written(dx)?, input.written(dy)?);
        self.in_bands(input.written_size(), (dx, dy), |rows, (mut dx, mut dy)| {
            vectorize!(self, simd => for (row, y) in rows.enumerate() {
                let (dx, dy) = (dx.as_mut().map(|p| p.row_mut(row)), dy.as_mut().map(|p| p.row_mut(row)));
                derivative_row(simd, &input.lines(y), dx, dy);
            });
        });
        Ok(())
    }
}

/// One output at a time, as two streams of stores are slower than one after the other.
#[simd]
pub(super) fn derivative_row<S: Simd>(
    simd: S,
    lines: &[Line<'_, u8>; 3],
    dx: Option<&mut [i16]>,
    dy: Option<&mut [i16]>,
) {
    let [above, centre, below] = *lines;
    if let Some(dx) = dx {
        sweep!(simd, dx.len(), S::u8s::LEN, |at| {
            let [left, _, right] = at.neighbours(centre);
            at.store_many(difference::<S>(right, left), dx);
        });
    }
    if let Some(dy) = dy {
        sweep!(simd, dy.len(), S::u8s::LEN, |at| {
            at.store_many(difference::<S>(at.load(below.pixels), at.load(above.pixels)), dy);
        });
    }
}

/// `a - b` in the two halves of a vector of twice the width.
#[inline(always)]
pub(super) fn difference<S: Simd>(a: S::u8s, b: S::u8s) -> [S::i16s; 2] {
    let (a, b) = (a.widen(), b.widen());
    [(a.0 - b.0).cast_signed(), (a.1 - b.1).cast_signed()]
}

/// `min(|dx| + |dy|, 255)`. Bytes are enough for all of it.
#[simd]
pub(super) fn magnitude_row<S: Simd>(simd: S, lines: &[Line<'_, u8>; 3], output: &mut [u8]) {
    let [above, centre, below] = Line::cut(lines, output.len());
    // Several registers to a step let NEON load and store them in pairs.
    sweep!(simd, output.len(), u8x64::<S>::LEN, |at| {
        let [left, _, right] = at.neighbours::<u8x64<S>>(centre);
        let (up, down): (u8x64<S>, u8x64<S>) = (at.load(above.pixels), at.load(below.pixels));
        at.store((left.max(right) - left.min(right)).saturating_add(up.max(down) - up.min(down)), output);
    });
}
