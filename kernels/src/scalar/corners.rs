//! Corner scores, and the choice of corners among them.

use super::{
    along_row,
    filters::{stays, to_half},
    min_max, one_at_a_time,
};
use crate::{
    Border, Corner, CornerOptions, CornerScore,
    image::{Plane, PlaneBuf, PlaneMut, Point, Size},
};

#[derive(Default)]
pub struct CornerMemory {
    products: PlaneBuf<[i32; 3]>,
    candidates: Vec<Corner>,
    /// The pixels that are too near to a corner.
    crowded: PlaneBuf<bool>,
}

pub(super) fn score(
    dx: Plane<'_, i16>,
    dy: Plane<'_, i16>,
    score: CornerScore,
    memory: &mut CornerMemory,
    mut output: PlaneMut<'_, f32>,
) {
    for ((products, dx), dy) in memory.products.resize(dx.size()).rows_mut().zip(dx.rows()).zip(dy.rows()) {
        for ((products, &dx), &dy) in products.iter_mut().zip(dx).zip(dy) {
            one_at_a_time();
            let (dx, dy) = (i32::from(dx), i32::from(dy));
            *products = [dx * dx, dx * dy, dy * dy];
        }
    }
    for (y, row) in output.rows_mut().enumerate() {
        along_row(
            memory.products.view(),
            Border::Reflect,
            y,
            #[inline(always)]
            |x, block| {
                let moment = |index: usize| {
                    block.iter().map(|[a, b, c]| a[index] + b[index] + c[index]).sum::<i32>() as f32
                        * CornerOptions::MOMENT_SCALE
                };
                let (a, b, c) = (moment(0), moment(1), moment(2));
                row[x] = match score {
                    CornerScore::Harris => a * c - b * b - (a + c) * (a + c) * CornerOptions::HARRIS_K,
                    CornerScore::ShiTomasi => {
                        (a + c) / 2.0 - ((a - c) / 2.0 * ((a - c) / 2.0) + b * b).sqrt()
                    }
                };
            },
        );
    }
}

/// Overwrites `corners` with those in a plane of scores, strongest first.
pub fn select_corners(
    response: Plane<'_, f32>,
    options: &CornerOptions,
    memory: &mut CornerMemory,
    corners: &mut Vec<Corner>,
) {
    let (CornerMemory { candidates, crowded, .. }, size) = (memory, response.size());
    corners.clear();
    candidates.clear();
    let Some((_, best)) = min_max(response).filter(|&(_, best)| best > 0.0) else { return };
    let floor = (f64::from(best) * options.quality) as f32;
    let is_maximum = |scores: [&[f32; 3]; 3]| {
        let halved = || scores.map(|row| row.map(|score| to_half(score * (1024.0 / best))));
        let scores = if options.half_precision { halved() } else { scores.map(|row| *row) };
        scores[1][1] > 0.0 && stays(scores.each_ref())
    };
    for y in 0..size.height {
        along_row(
            response,
            Border::Undefined,
            y,
            #[inline(always)]
            |x, scores| {
                if scores[1][1] > floor && is_maximum(scores) {
                    candidates.push(Corner { point: Point::new(x, y), score: scores[1][1] });
                }
            },
        );
    }
    candidates.sort_unstable_by(|a, b| b.score.total_cmp(&a.score).then(b.point.cmp(&a.point)));

    let mut crowded = crowded.resize(size);
    crowded.rows_mut().for_each(|row| row.fill(false));
    let most = if options.max_corners == 0 { usize::MAX } else { options.max_corners };
    for &candidate in candidates.iter() {
        if corners.len() < most && !crowded.view()[(candidate.point.x as usize, candidate.point.y as usize)] {
            corners.push(candidate);
            crowd(&mut crowded, candidate.point, options.min_distance);
        }
    }
}

/// Marks the pixels nearer than `distance` to `centre`. Corners keep that distance, so few marks overlap.
fn crowd(crowded: &mut PlaneMut<'_, bool>, centre: Point, distance: f64) {
    let (Size { width, height }, reach) = (crowded.size(), distance as usize);
    let around = |at: u32, length: usize| {
        (at as usize).saturating_sub(reach)..(at as usize + 1).saturating_add(reach).min(length)
    };
    for y in around(centre.y, height) {
        let (row, down) = (crowded.row_mut(y), y as f64 - f64::from(centre.y));
        for x in around(centre.x, width) {
            one_at_a_time();
            let across = x as f64 - f64::from(centre.x);
            row[x] |= across * across + down * down < distance * distance;
        }
    }
}
