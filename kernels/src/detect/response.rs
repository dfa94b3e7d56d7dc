//! A row of corner scores from three rows of gradients, with everything between them kept in registers.
//!
//! With `a`, `b`, `c` the sums of `dx²`, `dx dy`, `dy²` over a 3x3 block of Sobel gradients:
//!
//! ```text
//! Harris      a c - b² - 0.04 (a + c)²
//! Shi-Tomasi  (a + c) / 2 - sqrt(((a - c) / 2)² + b²)
//! ```
//!
//! The sums are whole numbers below 2^24, so `f32` holds them exactly and every SIMD level agrees.

use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use super::{CornerOptions, CornerScore};
use crate::simd::prelude::*;

/// The pixels of a row whose best score is noted together.
pub(super) const TILE: usize = 128;

/// The greatest score of a tile, or 0. Atomic only so that threads can share a table of them.
#[derive(Default)]
pub(super) struct TileBest(AtomicU32);

impl TileBest {
    #[inline(always)]
    pub fn get(&self) -> f32 {
        f32::from_bits(self.0.load(Relaxed))
    }

    #[inline(always)]
    fn set(&self, score: f32) {
        self.0.store(score.to_bits(), Relaxed);
    }
}

/// Three rows of `dx` and three of `dy`, from column -1 to well past the last.
pub(super) type Gradients<'a> = [[&'a [i16]; 3]; 2];

/// The sums of `dx²`, `dx dy` and `dy²`.
type Moments<S> = [<S as Simd>::i32s; 3];

/// Writes a row's scores and the best of each of its tiles.
#[inline(always)]
pub(super) fn score_row<S: Simd>(
    simd: S,
    score: CornerScore,
    gradients: &Gradients<'_>,
    output: &mut [f32],
    tiles: &[TileBest],
) {
    match score {
        CornerScore::Harris => score_tiles::<S, true>(simd, gradients, output, tiles),
        CornerScore::ShiTomasi => score_tiles::<S, false>(simd, gradients, output, tiles),
    }
}

#[simd]
fn score_tiles<S: Simd, const HARRIS: bool>(
    simd: S,
    gradients: &Gradients<'_>,
    output: &mut [f32],
    tiles: &[TileBest],
) {
    let (lanes, mut spare) = (S::f32s::LEN, [0.0; TILE]);
    let [mut columns, _] = sum_columns(simd, gradients, 0);
    for (index, (scores, tile)) in output.chunks_mut(TILE).zip(tiles).enumerate() {
        let mut ahead = *gradients;
        for row in ahead.as_flattened_mut() {
            *row = &row[index * TILE + lanes..][..TILE];
        }
        let whole = scores.as_mut_array::<TILE>().unwrap_or(&mut spare);
        let mut best = S::f32s::splat(simd, 0.0);
        for step in 0..TILE / (2 * lanes) {
            let x = step * 2 * lanes;
            let [middle, last] = sum_columns(simd, &ahead, x);
            let first = score::<S, HARRIS>(sum_blocks::<S>(columns, middle));
            let second = score::<S, HARRIS>(sum_blocks::<S>(middle, last));
            first.store_slice(&mut whole[x..][..lanes]);
            second.store_slice(&mut whole[x + lanes..][..lanes]);
            (columns, best) = (last, best.max(first.max(second)));
        }
        if scores.len() == TILE {
            tile.set(best.reduce_max());
        } else {
            scores.copy_from_slice(&spare[..scores.len()]);
            // No score is NaN, and the positive ones order as their bits do.
            let best = scores.iter().map(|score| score.to_bits().cast_signed()).fold(0, i32::max);
            tile.set(f32::from_bits(best.cast_unsigned()));
        }
    }
}

/// The moments of two vectors of columns, from element `x` of the rows.
#[inline(always)]
fn sum_columns<S: Simd>(simd: S, [dx, dy]: &Gradients<'_>, x: usize) -> [Moments<S>; 2] {
    let mut sums = [[S::i32s::splat(simd, 0); 3]; 2];
    for (dx, dy) in dx.iter().zip(dy) {
        let dx = S::i16s::from_slice(simd, &dx[x..][..S::i16s::LEN]);
        let dy = S::i16s::from_slice(simd, &dy[x..][..S::i16s::LEN]);
        let products = [dx.widening_mul(dx), dx.widening_mul(dy), dy.widening_mul(dy)];
        for moment in 0..3 {
            sums[0][moment] += products[moment].0;
            sums[1][moment] += products[moment].1;
        }
    }
    sums
}

/// Adds to each of `columns` the two that follow it, which run on into `next`.
#[inline(always)]
fn sum_blocks<S: Simd>(columns: Moments<S>, next: Moments<S>) -> Moments<S> {
    let mut sums = columns;
    for (sum, next) in sums.iter_mut().zip(next) {
        *sum += sum.slide::<1>(next) + sum.slide::<2>(next);
    }
    sums
}

#[inline(always)]
fn score<S: Simd, const HARRIS: bool>([a, b, c]: Moments<S>) -> S::f32s {
    let a = a.to_float::<S::f32s>() * CornerOptions::MOMENT_SCALE;
    let b = b.to_float::<S::f32s>() * CornerOptions::MOMENT_SCALE;
    let c = c.to_float::<S::f32s>() * CornerOptions::MOMENT_SCALE;
    let (trace, spread) = (a + c, (a - c) * 0.5);
    if HARRIS {
        a * c - b * b - trace * trace * CornerOptions::HARRIS_K
    } else {
        trace * 0.5 - (spread * spread + b * b).sqrt()
    }
}
