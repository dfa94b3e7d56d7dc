//! Keeps the weak ridge pixels that are joined to a strong one, and drops the rest.
//!
//! It runs over the whole plane after the bands, so their seams do not matter. Vectors find the weak
//! pixels that touch a strong one, and only those start a walk. A pixel joins the trail at most once.

use super::{STRONG, WEAK};
use crate::{
    Border,
    image::{PlaneMut, Point, Size},
    min_max::count_equal,
    simd::prelude::*,
};

/// Returns the number of edge pixels.
#[simd]
pub(super) fn apply<S: Simd>(simd: S, plane: PlaneMut<'_, u8>, trail: &mut Vec<Point>) -> usize {
    let mut plane = plane;
    let Size { width, height } = plane.size();
    for y in 0..height {
        let view = plane.view();
        let lines = Border::Replicate.lines::<3>(y, 1, height, &[], |y| view.row(y));
        sweep!(simd, width, S::u8s::LEN, |at| {
            let weak = at.load::<S::u8s>(lines[1].pixels).simd_eq(WEAK);
            if !weak.any_true() {
                return;
            }
            let mut strongest = S::u8s::splat(simd, 0);
            for line in lines {
                let [left, centre, right] = at.neighbours::<S::u8s>(line);
                strongest = strongest.max(left).max(centre.max(right));
            }
            trail.extend(at.new_columns(weak & strongest.simd_eq(STRONG)).map(|x| Point::new(x, y)));
        });
        follow(&mut plane, trail);
    }
    let mut count = 0;
    for row in plane.rows_mut() {
        sweep!(simd, width, S::u8s::LEN, |at| {
            at.store(at.load::<S::u8s>(row).simd_eq(STRONG).to_vector().cast_unsigned(), row);
        });
        count += count_equal(simd, row, STRONG);
    }
    count
}

/// Makes the pixels of `trail` strong, and every weak pixel that is joined to them.
fn follow(plane: &mut PlaneMut<'_, u8>, trail: &mut Vec<Point>) {
    let Size { width, height } = plane.size();
    for seed in trail.iter() {
        plane.row_mut(seed.y as usize)[seed.x as usize] = STRONG;
    }
    while let Some(point) = trail.pop() {
        let (x, y) = (point.x as usize, point.y as usize);
        for y in y.saturating_sub(1)..height.min(y + 2) {
            let left = x.saturating_sub(1);
            for (x, mark) in (left..).zip(&mut plane.row_mut(y)[left..width.min(x + 2)]) {
                if *mark == WEAK {
                    *mark = STRONG;
                    trail.push(Point::new(x, y));
                }
            }
        }
    }
}
