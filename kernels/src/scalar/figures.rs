//! The histogram, and min/max.

use super::one_at_a_time;
use crate::{
    Extreme, Extremes, Sample,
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
