//! The detectors, a whole plane at a time.

use super::{filter, magnitude, min_max, pixel, pixels, suppress, suppress_half, threshold};
use crate::{
    Blur, Border, Corner, CornerOptions, CornerScore, EdgeOptions, Gradient, PeakOptions,
    detect::{STRONG, WEAK},
    image::{Plane, PlaneBuf, Size},
};

/// The Gaussian blur, with a reflected border.
pub fn blur(input: Plane<'_, u8>, blur: Blur) -> PlaneBuf<u8> {
    let weights: &[u32] = match blur {
        Blur::Off => return PlaneBuf::from_fn(input.size(), |x, y| input[(x, y)]),
        Blur::Gaussian3 => &[1, 2, 1],
        Blur::Gaussian5 => &[1, 4, 6, 4, 1],
    };
    let (radius, total) = (weights.len() as isize / 2, weights.iter().sum::<u32>().pow(2));
    PlaneBuf::from_fn(input.size(), |x, y| {
        let mut sum = total / 2;
        for (j, down) in (y as isize - radius..).zip(weights) {
            for (i, across) in (x as isize - radius..).zip(weights) {
                sum += down * across * u32::from(pixel(input, Border::Reflect, i, j));
            }
        }
        (sum / total) as u8
    })
}

type Gradients = (PlaneBuf<i16>, PlaneBuf<i16>);

fn weighted(input: Plane<'_, u8>, border: Border<u8>, weights: [i16; 3], divisor: i16) -> Gradients {
    let mean = |differences: [(u8, u8); 3]| {
        let terms = differences.iter().zip(weights).map(|(&(a, b), w)| w * (i16::from(a) - i16::from(b)));
        (terms.sum::<i16>() + divisor / 2).div_euclid(divisor)
    };
    (
        filter(input, border, |p| mean([0, 1, 2].map(|row| (p[row][2], p[row][0])))),
        filter(input, border, |p| mean([0, 1, 2].map(|column| (p[2][column], p[0][column])))),
    )
}

/// `dx` and `dy` for the peaks detector: weighted means of differences, with halves rounded up.
pub fn gradient(input: Plane<'_, u8>, gradient: Gradient, border: Border<u8>) -> Gradients {
    match gradient {
        Gradient::Central => super::derivative(input, border),
        Gradient::Sobel => weighted(input, border, [1, 2, 1], 4),
        Gradient::Scharr => weighted(input, border, [3, 10, 3], 16),
    }
}

/// `dx` and `dy` as `cv2.Sobel` gives them.
pub fn sobel(input: Plane<'_, u8>, border: Border<u8>) -> Gradients {
    weighted(input, border, [1, 2, 1], 1)
}

/// The suppressed, thresholded magnitude.
pub fn peaks(input: Plane<'_, u8>, options: &PeakOptions) -> PlaneBuf<u8> {
    let (dx, dy) = gradient(blur(input, options.blur).view(), options.gradient, options.border);
    suppress(threshold(magnitude(dx.view(), dy.view()).view(), options.threshold).view(), Border::Constant(0))
}

/// Canny before hysteresis: 255 for a strong pixel, 127 for a weak one.
pub fn ridges(input: Plane<'_, u8>, options: &EdgeOptions) -> PlaneBuf<u8> {
    let (low, high) = (options.low.min(options.high), options.low.max(options.high));
    let (dx, dy) = sobel(blur(input, options.blur).view(), Border::Replicate);
    let (dx, dy) = (dx.view(), dy.view());
    let strength =
        PlaneBuf::from_fn(input.size(), |x, y| dx[(x, y)].unsigned_abs() + dy[(x, y)].unsigned_abs());
    let strength = strength.view();
    PlaneBuf::from_fn(input.size(), |x, y| {
        let at = |i: isize, j: isize| pixel(strength, Border::Constant(0), x as isize + i, y as isize + j);
        let (here, dx, dy) = (at(0, 0), i32::from(dx[(x, y)]), i32::from(dy[(x, y)]));
        let is_ridge = || {
            // tan 22.5° and tan 67.5°, in 32768ths.
            if dy.abs() << 15 < dx.abs() * 13573 {
                here > at(-1, 0) && here >= at(1, 0)
            } else if dy.abs() << 15 > dx.abs() * 79109 {
                here > at(0, -1) && here >= at(0, 1)
            } else {
                let side = if (dx < 0) == (dy < 0) { 1 } else { -1 };
                here > at(-side, -1) && here > at(side, 1)
            }
        };
        match here > low && is_ridge() {
            true if here > high => STRONG,
            true => WEAK,
            false => 0,
        }
    })
}

/// Canny edges.
pub fn edges(input: Plane<'_, u8>, options: &EdgeOptions) -> PlaneBuf<u8> {
    let Size { width, height } = input.size();
    let (ridges, mut edges) = (ridges(input, options), PlaneBuf::new(input.size()));
    let strong = pixels(ridges.view()).filter(|&(_, mark)| mark == STRONG);
    let mut pending: Vec<_> = strong.map(|(point, _)| (point.x as usize, point.y as usize)).collect();
    while let Some((x, y)) = pending.pop() {
        if x < width && y < height && ridges.view()[(x, y)] != 0 && edges.view()[(x, y)] == 0 {
            edges.view_mut().row_mut(y)[x] = STRONG;
            for j in -1..=1 {
                pending.extend((-1..=1).map(|i| (x.wrapping_add_signed(i), y.wrapping_add_signed(j))));
            }
        }
    }
    edges
}

/// Every pixel's corner score.
pub fn corner_response(input: Plane<'_, u8>, options: &CornerOptions) -> PlaneBuf<f32> {
    let (dx, dy) = sobel(blur(input, options.blur).view(), Border::Reflect);
    let moment = |p: Plane<'_, i16>, q: Plane<'_, i16>| {
        let products = PlaneBuf::from_fn(p.size(), |x, y| i32::from(p[(x, y)]) * i32::from(q[(x, y)]));
        filter(products.view(), Border::Reflect, |block| {
            block.as_flattened().iter().sum::<i32>() as f32 * CornerOptions::MOMENT_SCALE
        })
    };
    let moments = [moment(dx.view(), dx.view()), moment(dx.view(), dy.view()), moment(dy.view(), dy.view())];
    let [xx, xy, yy] = moments.each_ref().map(PlaneBuf::view);
    PlaneBuf::from_fn(input.size(), |x, y| {
        let (a, b, c) = (xx[(x, y)], xy[(x, y)], yy[(x, y)]);
        match options.score {
            CornerScore::Harris => a * c - b * b - (a + c) * (a + c) * CornerOptions::HARRIS_K,
            CornerScore::ShiTomasi => (a + c) / 2.0 - ((a - c) / 2.0 * ((a - c) / 2.0) + b * b).sqrt(),
        }
    })
}

/// The corners in a plane of scores, strongest first.
pub fn corners(response: Plane<'_, f32>, options: &CornerOptions) -> Vec<Corner> {
    let Some((_, best)) = min_max(response).filter(|&(_, best)| best > 0.0) else { return Vec::new() };
    let maxima = if options.half_precision {
        let scaled = PlaneBuf::from_fn(response.size(), |x, y| response[(x, y)] * (1024.0 / best));
        suppress_half(scaled.view(), Border::Undefined)
    } else {
        suppress(response, Border::Undefined)
    };
    let floor = (f64::from(best) * options.quality) as f32;
    let mut candidates: Vec<_> = pixels(response)
        .filter(|&(point, score)| score > floor && maxima.view()[(point.x as usize, point.y as usize)] > 0.0)
        .map(|(point, score)| Corner { point, score })
        .collect();
    candidates.sort_by(|a, b| b.score.total_cmp(&a.score).then(b.point.cmp(&a.point)));

    let mut corners: Vec<Corner> = Vec::new();
    for candidate in candidates {
        let is_clear_of = |other: &Corner| {
            let across = f64::from(candidate.point.x) - f64::from(other.point.x);
            let down = f64::from(candidate.point.y) - f64::from(other.point.y);
            across * across + down * down >= options.min_distance * options.min_distance
        };
        if (options.max_corners == 0 || corners.len() < options.max_corners)
            && corners.iter().all(is_clear_of)
        {
            corners.push(candidate);
        }
    }
    corners
}
