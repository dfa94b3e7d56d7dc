//! Every kernel as a plain loop over pixels: the tests' oracle and the benchmarks' scalar baseline.
//!
//! Nothing here shares code with the vector kernels. Where a border is undefined, the result is 0.

mod detectors;
mod extract;

pub use detectors::{blur, corner_response, corners, edges, gradient, peaks, ridges, sobel};
pub use extract::extract;

use super::{Binning, Border, Extreme, Extremes, Sample};
use crate::image::{Plane, PlaneBuf, Point, Size};

/// The pixel at `x`, `y`, which may be outside the image.
#[inline]
fn pixel<T: Copy>(plane: Plane<'_, T>, border: Border<T>, x: isize, y: isize) -> T {
    let (width, height) = (plane.size().width as isize, plane.size().height as isize);
    let reflect = |mut index: isize, length: isize| {
        while length > 1 && !(0..length).contains(&index) {
            index = if index < 0 { -index } else { 2 * (length - 1) - index };
        }
        index.clamp(0, length - 1) as usize
    };
    match border {
        _ if (0..width).contains(&x) && (0..height).contains(&y) => plane[(x as usize, y as usize)],
        Border::Constant(value) => value,
        Border::Reflect => plane[(reflect(x, width), reflect(y, height))],
        _ => plane[(x.clamp(0, width - 1) as usize, y.clamp(0, height - 1) as usize)],
    }
}

/// Maps each pixel's 3x3 neighbourhood, indexed by row and then column, to an output pixel.
fn filter<T: Copy, U: Copy + Default>(
    input: Plane<'_, T>,
    border: Border<T>,
    output: impl Fn([[T; 3]; 3]) -> U,
) -> PlaneBuf<U> {
    let Size { width, height } = input.size();
    PlaneBuf::from_fn(input.size(), |x, y| {
        if x > 0 && y > 0 && x < width - 1 && y < height - 1 {
            let three = |y: usize| [input[(x - 1, y)], input[(x, y)], input[(x + 1, y)]];
            output([three(y - 1), three(y), three(y + 1)])
        } else if matches!(border, Border::Undefined) {
            U::default()
        } else {
            output(
                [-1, 0, 1].map(|j| [-1, 0, 1].map(|i| pixel(input, border, x as isize + i, y as isize + j))),
            )
        }
    })
}

/// Each pixel's place and value, in row-major order.
fn pixels<T: Copy>(plane: Plane<'_, T>) -> impl Iterator<Item = (Point, T)> {
    let rows = plane.rows().enumerate();
    rows.flat_map(|(y, row)| row.iter().enumerate().map(move |(x, &value)| (Point::new(x, y), value)))
}

/// `right - left` and `below - above`.
pub fn derivative(input: Plane<'_, u8>, border: Border<u8>) -> (PlaneBuf<i16>, PlaneBuf<i16>) {
    (
        filter(input, border, |p| i16::from(p[1][2]) - i16::from(p[1][0])),
        filter(input, border, |p| i16::from(p[2][1]) - i16::from(p[0][1])),
    )
}

/// `min(|dx| + |dy|, 255)`.
pub fn magnitude(dx: Plane<'_, i16>, dy: Plane<'_, i16>) -> PlaneBuf<u8> {
    PlaneBuf::from_fn(dx.size(), |x, y| (dx[(x, y)].abs() + dy[(x, y)].abs()).min(255) as u8)
}

/// The pixels greater than `threshold`, and 0 for the rest.
pub fn threshold(input: Plane<'_, u8>, threshold: u8) -> PlaneBuf<u8> {
    PlaneBuf::from_fn(input.size(), |x, y| if input[(x, y)] > threshold { input[(x, y)] } else { 0 })
}

/// Non-maxima suppression.
pub fn suppress<T: Sample>(input: Plane<'_, T>, border: Border<T>) -> PlaneBuf<T> {
    filter(input, border, |[above, [left, centre, right], below]| {
        let stays = centre >= left
            && centre > right
            && above.iter().all(|&other| centre >= other)
            && below.iter().all(|&other| centre > other);
        if stays { centre } else { T::default() }
    })
}

/// An `f16` has 11 significant bits, no step finer than 2^-24, and no value above 65504. Ties go to even.
fn nearest_f16(value: f32) -> f32 {
    let exponent = (value.abs().to_bits() >> 23) as i32 - 127;
    let step = 2_f32.powi(exponent.clamp(-14, 15) - 10);
    let rounded = (value / step).round_ties_even() * step;
    if rounded.abs() > 65504.0 { f32::INFINITY.copysign(value) } else { rounded }
}

/// Non-maxima suppression of the values rounded to `f16`.
pub fn suppress_half(input: Plane<'_, f32>, border: Border<f32>) -> PlaneBuf<f32> {
    let border =
        if let Border::Constant(value) = border { Border::Constant(nearest_f16(value)) } else { border };
    suppress(PlaneBuf::from_fn(input.size(), |x, y| nearest_f16(input[(x, y)])).view(), border)
}

/// The number of pixels in each bin.
pub fn histogram(input: Plane<'_, u8>, binning: Binning) -> Vec<u32> {
    let (bins, offset, range) = (binning.bins(), binning.offset(), binning.range());
    let mut counts = vec![0; bins];
    for value in input.rows().flatten().map(|&value| usize::from(value)) {
        if binning == Binning::default() {
            counts[value] += 1;
        } else if (offset..offset + range).contains(&value) {
            counts[(value - offset) * bins / range] += 1;
        }
    }
    counts
}

/// The least and greatest values that are not NaN.
pub fn min_max<T: Sample>(input: Plane<'_, T>) -> Option<(T, T)> {
    let mut numbers = input.rows().flatten().copied().filter(|value| value.partial_cmp(value).is_some());
    let first = numbers.next()?;
    Some(numbers.fold((first, first), |(min, max), value| {
        (if value < min { value } else { min }, if value > max { value } else { max })
    }))
}

/// The least and greatest values, their counts, and the first `capacity` locations of each.
pub fn min_max_location<T: Sample>(input: Plane<'_, T>, capacity: usize) -> Option<Extremes<T>> {
    let find = |value: T| {
        let mut found = Extreme { value, count: 0, locations: Vec::new() };
        pixels(input).filter(|&(_, pixel)| pixel == value).for_each(|(point, _)| {
            found.count += 1;
            if found.locations.len() < capacity {
                found.locations.push(point);
            }
        });
        found
    };
    min_max(input).map(|(min, max)| Extremes { min: find(min), max: find(max) })
}
