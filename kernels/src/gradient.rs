//! Gradients that weigh three parallel central differences. For `dx`:
//!
//! ```text
//! central    Sobel      Scharr
//!  0 0 0    -1 0 1     -3 0  3
//! -1 0 1    -2 0 2    -10 0 10
//!  0 0 0    -1 0 1     -3 0  3
//! ```

use strum::{Display, EnumMessage, EnumString, VariantArray};

use crate::{
    Border, Cpu, Result,
    derivative::{derivative_row, difference},
    image::{Plane, PlaneMut, row_or_spare},
    simd::{Bordered, Line, prelude::*},
    text::not_one_of,
};

/// The gradient of the peaks detector. Each is divided by its weights, so one threshold suits all.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Display, EnumMessage, EnumString, VariantArray,
)]
#[cfg_attr(feature = "serde", derive(serde_with::SerializeDisplay, serde_with::DeserializeFromStr))]
#[strum(serialize_all = "kebab-case", ascii_case_insensitive)]
#[strum(parse_err_ty = String, parse_err_fn = not_one_of::<Self>)]
pub enum Gradient {
    /// Right minus left, below minus above
    #[default]
    Central,
    /// Three differences weighted 1 2 1: calmer on noise
    Sobel,
    /// Three differences weighted 3 10 3: the most even in direction
    Scharr,
}

impl Gradient {
    /// Every option, in the order of declaration.
    pub fn all() -> &'static [Self] {
        Self::VARIANTS
    }
}

/// A gradient and its scale.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operator {
    /// Divided by its weights, with halves rounded up: within 255 of zero.
    Mean(Gradient),
    /// Sobel without the division, as OpenCV's detectors use it: within 1020 of zero.
    SobelSum,
}

impl Operator {
    /// Writes the gradient of the middle one of `lines`. Panics if a row is shorter than `dx`.
    #[inline]
    pub fn apply<S: Simd>(self, simd: S, lines: &[Line<'_, u8>; 3], dx: &mut [i16], dy: &mut [i16]) {
        match self {
            Self::Mean(Gradient::Central) => derivative_row(simd, lines, Some(dx), Some(dy)),
            Self::Mean(Gradient::Sobel) => weighted::<S, 1, 2, 2>(simd, lines, dx, dy),
            Self::Mean(Gradient::Scharr) => weighted::<S, 3, 10, 4>(simd, lines, dx, dy),
            Self::SobelSum => weighted::<S, 1, 2, 0>(simd, lines, dx, dy),
        }
    }
}

impl Cpu {
    /// Writes what `cv2.Sobel` gives with a size of 3, undivided, in one pass. Either output may be `None`.
    ///
    /// ```
    /// use framescope_kernels::{Border, Cpu, image::*};
    ///
    /// let ramp = Plane::new(&[10, 20, 40, 30], Size::new(4, 1))?;
    /// let mut dx = PlaneBuf::new(ramp.size());
    /// Cpu::new().sobel(ramp, Border::Reflect, dx.view_mut(), None)?;
    /// assert_eq!(dx.view().row(0), [0, 120, 40, 0]);
    /// # Ok::<(), framescope_kernels::Error>(())
    /// ```
    pub fn sobel<'a>(
        &self,
        input: Plane<'_, u8>,
        border: Border<u8>,
        dx: impl Into<Option<PlaneMut<'a, i16>>>,
        dy: impl Into<Option<PlaneMut<'a, i16>>>,
    ) -> Result<()> {
        if self.is_scalar() {
            return crate::scalar::checked_gradient(input, Operator::SobelSum, border, dx.into(), dy.into());
        }
        sobel(self, &Bordered::new(input, border), dx.into(), dy.into())
    }
}

/// Not generic, so that its vector code is compiled once.
fn sobel(
    cpu: &Cpu,
    input: &Bordered<'_, u8>,
    dx: Option<PlaneMut<'_, i16>>,
    dy: Option<PlaneMut<'_, i16>>,
) -> Result<()> {
    let (size, outputs) = (input.written_size(), (input.written(dx)?, input.written(dy)?));
    cpu.in_bands(size, outputs, |rows, (mut dx, mut dy)| {
        let [mut spare_dx, mut spare_dy] = Default::default();
        vectorize!(cpu, simd => for (row, y) in rows.enumerate() {
            let dx = row_or_spare(&mut dx, row, &mut spare_dx, size.width);
            let dy = row_or_spare(&mut dy, row, &mut spare_dy, size.width);
            Operator::SobelSum.apply(simd, &input.lines(y), dx, dy);
        });
    });
    Ok(())
}

#[simd]
fn weighted<S: Simd, const SIDE: i16, const MIDDLE: i16, const SHIFT: u32>(
    simd: S,
    lines: &[Line<'_, u8>; 3],
    dx: &mut [i16],
    dy: &mut [i16],
) {
    let [above, centre, below] = *lines;
    sweep!(simd, dx.len(), S::u8s::LEN, |at| {
        let [up_left, up, up_right] = at.neighbours::<S::u8s>(above);
        let [left, _, right] = at.neighbours::<S::u8s>(centre);
        let [down_left, down, down_right] = at.neighbours::<S::u8s>(below);
        // The two diagonals make up the side terms of both directions.
        let (falling, rising) = (difference::<S>(down_right, up_left), difference::<S>(up_right, down_left));
        let (mut across, mut downward) = (difference::<S>(right, left), difference::<S>(down, up));
        let rounding: i16 = (1 << SHIFT) >> 1;
        for half in 0..2 {
            across[half] =
                ((falling[half] + rising[half]) * SIDE + across[half] * MIDDLE + rounding) >> SHIFT;
            downward[half] =
                ((falling[half] - rising[half]) * SIDE + downward[half] * MIDDLE + rounding) >> SHIFT;
        }
        at.store_many(across, dx);
        at.store_many(downward, dy);
    });
}

/// `min(|dx| + |dy|, 255)`.
#[simd]
pub(super) fn magnitude_of<S: Simd>(simd: S, dx: &[i16], dy: &[i16], output: &mut [u8]) {
    sweep!(simd, output.len(), S::u8s::LEN, |at| {
        let (dx, dy) = (at.load_many::<S::i16s, 2>(dx), at.load_many::<S::i16s, 2>(dy));
        let low = dx[0].unsigned_abs() + dy[0].unsigned_abs();
        let high = dx[1].unsigned_abs() + dy[1].unsigned_abs();
        at.store(low.saturating_narrow(high), output);
    });
}

#[simd]
pub(super) fn full_magnitude_of<S: Simd>(simd: S, dx: &[i16], dy: &[i16], output: &mut [i16]) {
    sweep!(simd, output.len(), S::i16s::LEN, |at| {
        at.store(at.load::<S::i16s>(dx).abs() + at.load::<S::i16s>(dy).abs(), output);
    });
}
