//! The histogram, min/max, and the sums of the focus score and of a difference.

use super::{along_row, one_at_a_time};
use crate::{
    Border, Extreme, Extremes, Sample,
    image::{Plane, Point},
};

pub fn histogram(input: Plane<'_, u8>) -> [u32; 256] {
    let mut counts = [0; 256];
    for row in input.rows() {
        for &pixel in row {
            one_at_a_time();
            counts[usize::from(pixel)] += 1;
        }
    }
    counts
}

/// The sum of the four-neighbour Laplacian over the interior, and the sum of its squares.
pub fn laplacian_sums(input: Plane<'_, u8>) -> (i64, u64) {
    let (mut sum, mut squares) = (0, 0);
    for y in 0..input.size().height {
        along_row(input, Border::Undefined, y, |_, p| {
            let around = i64::from(p[0][1]) + i64::from(p[1][0]) + i64::from(p[1][2]) + i64::from(p[2][1]);
            let laplacian = around - 4 * i64::from(p[1][1]);
            (sum, squares) = (sum + laplacian, squares + (laplacian * laplacian) as u64);
        });
    }
    (sum, squares)
}

pub fn difference_sum(one: Plane<'_, u8>, other: Plane<'_, u8>) -> u64 {
    let mut sum = 0;
    for (one, other) in one.rows().zip(other.rows()) {
        for (one, &other) in one.iter().zip(other) {
            one_at_a_time();
            sum += u64::from(one.abs_diff(other));
        }
    }
    sum
}

/// NaN fails both comparisons, and adding zero takes the sign off a zero.
pub fn min_max<T: Sample>(input: Plane<'_, T>) -> Option<(T, T)> {
    let (mut min, mut max) = (T::HIGHEST, T::LOWEST);
    for row in input.rows() {
        for &pixel in row {
            one_at_a_time();
            min = if pixel < min { pixel } else { min };
            max = if pixel > max { pixel } else { max };
        }
    }
    (min <= max).then(|| (min + T::default(), max + T::default()))
}

/// Overwrites `found`, and returns whether the image has a number.
pub fn min_max_location<T: Sample>(input: Plane<'_, T>, capacity: usize, found: &mut Extremes<T>) -> bool {
    let restart = |extreme: &mut Extreme<T>, value: T| {
        (extreme.value, extreme.count) = (value + T::default(), 0);
        extreme.locations.clear();
    };
    let meet = |extreme: &mut Extreme<T>, value: T, point: Point| {
        if value != extreme.value {
            restart(extreme, value);
        }
        extreme.count += 1;
        if extreme.locations.len() < capacity {
            extreme.locations.push(point);
        }
    };
    let (mut min, mut max) = (T::HIGHEST, T::LOWEST);
    restart(&mut found.min, min);
    restart(&mut found.max, max);
    for (y, row) in input.rows().enumerate() {
        for (x, &pixel) in row.iter().enumerate() {
            one_at_a_time();
            if pixel <= min {
                min = pixel;
                meet(&mut found.min, pixel, Point::new(x, y));
            }
            if pixel >= max {
                max = pixel;
                meet(&mut found.max, pixel, Point::new(x, y));
            }
        }
    }
    found.min.count > 0
}
