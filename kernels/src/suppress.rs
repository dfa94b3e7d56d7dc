//! Non-maxima suppression. A pixel stays if it compares with its neighbours like this:
//!
//! ```text
//! >=  >=  >=
//! >=  p   >
//! >   >   >
//! ```
//!
//! So of equal neighbours the last in row-major order stays. All other pixels become 0.

use std::ops::Range;

use crate::{
    Border, Cpu, Result, Sample, f16,
    image::{Plane, PlaneMut},
    simd::{Bordered, Line, Mask, prelude::*},
    suppress_half,
};

impl Cpu {
    /// Keeps the pixels that are `>=` the three above and the left one, and `>` the other four.
    /// The rest become 0, as do a NaN and its neighbours.
    ///
    /// ```
    /// use framescope_kernels::{Border, Cpu, image::*};
    ///
    /// let input = Plane::new(&[1_u8, 7, 7, 2, 3], Size::new(5, 1))?;
    /// let mut peaks = PlaneBuf::new(input.size());
    /// Cpu::new().suppress(input, Border::Constant(0), peaks.view_mut())?;
    /// assert_eq!(peaks.view().row(0), [0, 0, 7, 0, 3]);
    /// # Ok::<(), framescope_kernels::Error>(())
    /// ```
    pub fn suppress<T: Sample>(
        &self,
        input: Plane<'_, T>,
        border: Border<T>,
        output: PlaneMut<'_, T>,
    ) -> Result<()> {
        if self.is_scalar() {
            return output.expect_size(input.size()).map(|()| crate::scalar::suppress(input, border, output));
        }
        self.suppress_in_bands(input, border, output, |input, rows, band| {
            vectorize!(self, simd => suppress_band(simd, Exact, input, rows, band));
        })
    }

    /// Like [`suppress`](Self::suppress), on the values rounded to half precision. Writes the rounded value.
    ///
    /// ```
    /// use framescope_kernels::{Border, Cpu, image::*};
    ///
    /// // Both round to 1, and the later of two equals stays.
    /// let input = Plane::new(&[1.0002, 1.0001], Size::new(2, 1))?;
    /// let mut peaks = PlaneBuf::new(input.size());
    /// Cpu::new().suppress_half(input, Border::Constant(0.0), peaks.view_mut())?;
    /// assert_eq!(peaks.view().row(0), [0.0, 1.0]);
    /// # Ok::<(), framescope_kernels::Error>(())
    /// ```
    pub fn suppress_half(
        &self,
        input: Plane<'_, f32>,
        border: Border<f32>,
        output: PlaneMut<'_, f32>,
    ) -> Result<()> {
        if self.is_scalar() {
            return output
                .expect_size(input.size())
                .map(|()| crate::scalar::suppress_half(input, border, output));
        }
        self.suppress_in_bands(input, border, output, |input, rows, band| {
            vectorize!(self, simd => if f16::is_supported(simd) {
                suppress_half::suppress_band(simd, input, rows, band);
            } else {
                suppress_band(simd, Half { scale: 1.0 }, input, rows, band);
            });
        })
    }

    fn suppress_in_bands<T: Sample>(
        &self,
        input: Plane<'_, T>,
        border: Border<T>,
        output: PlaneMut<'_, T>,
        work: impl Fn(&Bordered<'_, T>, Range<usize>, PlaneMut<'_, T>) + Sync,
    ) -> Result<()> {
        let input = Bordered::new(input, border);
        let Some(output) = input.written(Some(output))? else { return Ok(()) };
        self.in_bands(output.size(), output, |rows, band| work(&input, rows, band));
        Ok(())
    }
}

/// The rows that are suppressed at a time, so as to share half of their loads and maxima.
pub(super) const GROUP: usize = 4;

#[inline(always)]
fn suppress_band<S: Simd, T: Sample>(
    simd: S,
    precision: impl Precision<T>,
    input: &Bordered<'_, T>,
    rows: Range<usize>,
    mut band: PlaneMut<'_, T>,
) {
    let mut outputs = rows.zip(band.rows_mut());
    while let Some((y, first)) = outputs.next() {
        match next_group(first, &mut outputs) {
            Ok(group) => suppress_rows(simd, precision, &input.lines::<{ GROUP + 2 }>(y), group),
            Err(row) => suppress_rows(simd, precision, &input.lines::<3>(y), [row]),
        }
    }
}

/// `first` with the rows that complete its group, or alone if too few are left.
#[inline(always)]
pub(super) fn next_group<'a, T>(
    first: &'a mut [T],
    rest: &mut impl ExactSizeIterator<Item = (usize, &'a mut [T])>,
) -> Result<[&'a mut [T]; GROUP], &'a mut [T]> {
    if rest.len() < GROUP - 1 {
        return Err(first);
    }
    let [b, c, d] = std::array::from_fn(|_| rest.next().map_or(&mut [][..], |row| row.1));
    Ok([first, b, c, d])
}

/// The rounding under which values are compared. It keeps their order, so it can follow the maxima.
pub(super) trait Precision<T: Sample>: Copy + Sync {
    #[inline(always)]
    fn round<S: Simd>(self, values: T::Vector<S>) -> T::Vector<S> {
        values
    }
}

#[derive(Clone, Copy)]
pub(super) struct Exact;

impl<T: Sample> Precision<T> for Exact {}

/// The nearest `f16` to a value times `scale`, ties to even.
#[derive(Clone, Copy)]
pub(super) struct Half {
    pub scale: f32,
}

impl Precision<f32> for Half {
    /// Adding a number 2^13 times as large pushes the 13 bits that `f16` lacks off the end.
    #[inline(always)]
    fn round<S: Simd>(self, values: S::f32s) -> S::f32s {
        const EXPONENT_BITS: u32 = 0x7F80_0000;
        const LEAST_NORMAL: f32 = 1.0 / 16384.0;
        const GREATEST: f32 = 65504.0;
        let size = (values * self.scale).abs();
        let power = S::f32s::from_bits(size.to_bits() & EXPONENT_BITS);
        let shifter = power.max(LEAST_NORMAL).min(65536.0) * 8192.0;
        let rounded = (size + shifter) - shifter;
        let infinity = S::f32s::splat(values.token(), f32::INFINITY);
        rounded.simd_gt(GREATEST).select(infinity, rounded).copysign(values)
    }
}

/// Suppresses `ROWS` rows, given them with the line above and the line below.
#[simd]
fn suppress_rows<S: Simd, T: Sample, P: Precision<T>, const LINES: usize, const ROWS: usize>(
    simd: S,
    precision: P,
    lines: &[Line<'_, T>; LINES],
    outputs: [&mut [T]; ROWS],
) {
    const { assert!(LINES == ROWS + 2) };
    // Checking the lengths here spares the loop from doing it.
    let width = outputs[0].len();
    let lines = lines.map(|line| Line { pixels: &line.pixels[..width], ..line });
    let mut outputs = outputs.map(|output| &mut output[..width]);
    let zero = T::Vector::<S>::splat(simd, T::default());
    sweep!(simd, width, T::Vector::<S>::LEN, |at| {
        let (mut above, mut current) = (at.neighbours(lines[0]), at.neighbours(lines[1]));
        for row in 0..ROWS {
            let below = at.neighbours(lines[row + 2]);
            let kept = stays::<S, T>(precision, [above, current, below]);
            at.store(kept.select(precision.round::<S>(current[1]), zero), outputs[row]);
            (above, current) = (current, below);
        }
    });
}

/// Whether the centre of each 3x3 neighbourhood stays.
#[inline(always)]
pub(super) fn stays<S: Simd, T: Sample>(
    precision: impl Precision<T>,
    rows: [[T::Vector<S>; 3]; 3],
) -> Mask<S, T> {
    let [above, [left, centre, right], below] = rows;
    let earlier = precision.round::<S>(T::max_or_nan::<S>(max_of::<S, T>(above), left));
    let later = precision.round::<S>(T::max_or_nan::<S>(max_of::<S, T>(below), right));
    let centre = precision.round::<S>(centre);
    centre.simd_ge(earlier) & centre.simd_gt(later)
}

#[inline(always)]
fn max_of<S: Simd, T: Sample>([left, centre, right]: [T::Vector<S>; 3]) -> T::Vector<S> {
    T::max_or_nan::<S>(T::max_or_nan::<S>(left, right), centre)
}
