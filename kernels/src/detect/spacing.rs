//! Picks the strongest corners that keep their distance from each other.

use std::collections::BinaryHeap;

use super::{Corner, CornerOptions};
use crate::image::{Point, Size};

/// Smaller cells would make the grid as large as the image, for no gain.
const LEAST_CELL: usize = 8;

#[derive(Default)]
pub(super) struct Spacing {
    /// Positive scores order as their bits do. Of equal scores the later pixel is first, as in OpenCV.
    ranked: BinaryHeap<(u32, Point)>,
    /// For each cell of a grid, the corner last accepted in it.
    latest: Vec<Option<u32>>,
    /// For each corner, the one accepted before it in its cell.
    earlier: Vec<Option<u32>>,
}

impl Spacing {
    pub fn select(
        &mut self,
        candidates: impl Iterator<Item = Corner>,
        size: Size,
        options: &CornerOptions,
        corners: &mut Vec<Corner>,
    ) {
        // A cell is at least the distance wide, so a rival can only be in the nine cells around.
        let cell = (options.min_distance.ceil() as usize).max(LEAST_CELL);
        let grid = size.subsampled(Size::new(cell, cell));
        self.latest.clear();
        self.latest.resize(grid.area(), None);
        self.earlier.clear();
        self.ranked.clear();
        self.ranked.extend(candidates.map(|corner| (corner.score.to_bits(), corner.point)));

        while let Some((score, point)) = self.ranked.pop() {
            let (column, row) = (point.x as usize / cell, point.y as usize / cell);
            let around = |index: usize, length: usize| index.saturating_sub(1)..length.min(index + 2);
            let crowded = around(row, grid.height)
                .flat_map(|row| &self.latest[row * grid.width..][around(column, grid.width)])
                .flat_map(|&latest| std::iter::successors(latest, |&index| self.earlier[index as usize]))
                .any(|index| {
                    squared_distance(corners[index as usize].point, point) < options.min_distance.powi(2)
                });
            if crowded {
                continue;
            }
            self.earlier.push(self.latest[row * grid.width + column].replace(corners.len() as u32));
            corners.push(Corner { point, score: f32::from_bits(score) });
            if corners.len() == options.max_corners {
                break;
            }
        }
    }
}

fn squared_distance(a: Point, b: Point) -> f64 {
    f64::from(a.x.abs_diff(b.x)).powi(2) + f64::from(a.y.abs_diff(b.y)).powi(2)
}
