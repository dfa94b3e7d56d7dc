//! The blur, the gradients and suppression. Where a border is undefined, the output is left as it was.

use super::{along_row, one_at_a_time, reflected};
use crate::{
    Blur, Border, Gradient, Result, Sample,
    image::{Plane, PlaneMut},
    scan::Operator,
};

/// `sums` is scratch for one row.
pub fn blur(input: Plane<'_, u8>, blur: Blur, sums: &mut Vec<u32>, output: PlaneMut<'_, u8>) {
    match blur {
        Blur::Off => binomial(input, [1], sums, output),
        Blur::Gaussian3 => binomial(input, [1, 2, 1], sums, output),
        Blur::Gaussian5 => binomial(input, [1, 4, 6, 4, 1], sums, output),
    }
}

#[inline(always)]
fn binomial<const TAPS: usize>(
    input: Plane<'_, u8>,
    weights: [u32; TAPS],
    sums: &mut Vec<u32>,
    mut output: PlaneMut<'_, u8>,
) {
    let (size, radius, total) = (input.size(), TAPS / 2, weights.iter().sum::<u32>().pow(2));
    sums.resize(size.width + 2 * radius, 0);
    for (y, row) in output.rows_mut().enumerate() {
        let rows: [_; TAPS] = std::array::from_fn(|tap| {
            input.row(reflected((y + tap) as isize - radius as isize, size.height))
        });
        for (x, sum) in sums[radius..][..size.width].iter_mut().enumerate() {
            one_at_a_time();
            *sum = (0..TAPS).map(|tap| weights[tap] * u32::from(rows[tap][x])).sum();
        }
        for outside in (0..radius).chain(radius + size.width..sums.len()) {
            sums[outside] = sums[radius + reflected(outside as isize - radius as isize, size.width)];
        }
        for (pixel, sums) in row.iter_mut().zip(sums.windows(TAPS)) {
            one_at_a_time();
            *pixel = (((0..TAPS).map(|tap| weights[tap] * sums[tap]).sum::<u32>() + total / 2) / total) as u8;
        }
    }
}

/// Visits each column of row `y` with its `dx` and `dy`: weighted means of differences, with halves rounded up.
#[inline(always)]
fn gradient_row(
    input: Plane<'_, u8>,
    operator: Operator,
    border: Border<u8>,
    y: usize,
    visit: impl FnMut(usize, i32, i32),
) {
    #[inline(always)]
    fn weighted(
        input: Plane<'_, u8>,
        [side, middle, divisor]: [i32; 3],
        border: Border<u8>,
        y: usize,
        mut visit: impl FnMut(usize, i32, i32),
    ) {
        let mean = |a: i32, b: i32, c: i32| (side * (a + c) + middle * b + divisor / 2) >> divisor.ilog2();
        along_row(
            input,
            border,
            y,
            #[inline(always)]
            |x, p| {
                let at = |row: usize, column: usize| i32::from(p[row][column]);
                let dx = mean(at(0, 2) - at(0, 0), at(1, 2) - at(1, 0), at(2, 2) - at(2, 0));
                let dy = mean(at(2, 0) - at(0, 0), at(2, 1) - at(0, 1), at(2, 2) - at(0, 2));
                visit(x, dx, dy);
            },
        );
    }
    match operator {
        Operator::Mean(Gradient::Central) => weighted(input, [0, 1, 1], border, y, visit),
        Operator::Mean(Gradient::Sobel) => weighted(input, [1, 2, 4], border, y, visit),
        Operator::Mean(Gradient::Scharr) => weighted(input, [3, 10, 16], border, y, visit),
        Operator::SobelSum => weighted(input, [1, 2, 1], border, y, visit),
    }
}

pub fn gradient(
    input: Plane<'_, u8>,
    operator: Operator,
    border: Border<u8>,
    mut dx: Option<PlaneMut<'_, i16>>,
    mut dy: Option<PlaneMut<'_, i16>>,
) {
    let width = input.size().width;
    for y in 0..input.size().height {
        match [
            dx.as_mut().map(|dx| &mut dx.row_mut(y)[..width]),
            dy.as_mut().map(|dy| &mut dy.row_mut(y)[..width]),
        ] {
            [Some(dx), Some(dy)] => gradient_row(
                input,
                operator,
                border,
                y,
                #[inline(always)]
                |x, across, down| (dx[x], dy[x]) = (across as i16, down as i16),
            ),
            [Some(dx), None] => gradient_row(
                input,
                operator,
                border,
                y,
                #[inline(always)]
                |x, across, _| dx[x] = across as i16,
            ),
            [None, Some(dy)] => gradient_row(
                input,
                operator,
                border,
                y,
                #[inline(always)]
                |x, _, down| dy[x] = down as i16,
            ),
            [None, None] => {}
        }
    }
}

pub fn checked_gradient(
    input: Plane<'_, u8>,
    operator: Operator,
    border: Border<u8>,
    dx: Option<PlaneMut<'_, i16>>,
    dy: Option<PlaneMut<'_, i16>>,
) -> Result<()> {
    dx.as_ref().map_or(Ok(()), |dx| dx.expect_size(input.size()))?;
    dy.as_ref().map_or(Ok(()), |dy| dy.expect_size(input.size()))?;
    gradient(input, operator, border, dx, dy);
    Ok(())
}

/// `min(|dx| + |dy|, 255)`.
pub fn magnitude(input: Plane<'_, u8>, operator: Operator, border: Border<u8>, output: PlaneMut<'_, u8>) {
    magnitude_as(input, operator, border, output, |sum| sum.min(255) as u8);
}

pub fn full_magnitude(
    input: Plane<'_, u8>,
    operator: Operator,
    border: Border<u8>,
    output: PlaneMut<'_, i16>,
) {
    magnitude_as(input, operator, border, output, |sum| sum as i16);
}

fn magnitude_as<T: Copy>(
    input: Plane<'_, u8>,
    operator: Operator,
    border: Border<u8>,
    mut output: PlaneMut<'_, T>,
    stored: impl Fn(i32) -> T,
) {
    for (y, row) in output.rows_mut().enumerate() {
        let row = &mut row[..input.size().width];
        gradient_row(
            input,
            operator,
            border,
            y,
            #[inline(always)]
            |x, dx, dy| row[x] = stored(dx.abs() + dy.abs()),
        );
    }
}

#[inline(always)]
pub(super) fn stays<T: Copy + PartialOrd>([above, middle, below]: [&[T; 3]; 3]) -> bool {
    let centre = middle[1];
    centre >= above[0]
        && centre >= above[1]
        && centre >= above[2]
        && centre >= middle[0]
        && centre > middle[2]
        && centre > below[0]
        && centre > below[1]
        && centre > below[2]
}

pub fn suppress<T: Sample>(input: Plane<'_, T>, border: Border<T>, mut output: PlaneMut<'_, T>) {
    let zero = T::default();
    for (y, row) in output.rows_mut().enumerate() {
        let row = &mut row[..input.size().width];
        along_row(
            input,
            border,
            y,
            #[inline(always)]
            |x, p| {
                // Most of a thresholded image is zero. By its bits, since -0.0 is written as it is.
                let is_zero = bytemuck::bytes_of(&p[1][1]) == bytemuck::bytes_of(&zero);
                row[x] = if !is_zero && stays(p) { p[1][1] } else { zero };
            },
        );
    }
}

pub fn suppress_half(input: Plane<'_, f32>, border: Border<f32>, mut output: PlaneMut<'_, f32>) {
    for (y, row) in output.rows_mut().enumerate() {
        along_row(input, border, y, |x, p| {
            let p = p.map(|row| row.map(to_half));
            row[x] = if stays(p.each_ref()) { p[1][1] } else { 0.0 };
        });
    }
}

/// The nearest `f16`, ties to even. It has 11 significant bits, and none below 2^-24.
pub(super) fn to_half(value: f32) -> f32 {
    const EXPONENT_BITS: u32 = 0x7F80_0000;
    let power_of_two = f32::from_bits(value.to_bits() & EXPONENT_BITS);
    let unit = power_of_two.clamp(1.0 / 16384.0, 65536.0) / 1024.0;
    let rounded = (value / unit).round_ties_even() * unit;
    if rounded.abs() > 65504.0 { f32::INFINITY.copysign(value) } else { rounded }
}
