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
    let (lanes, mut spare) = (S::i16s::LEN, [0.0; TILE]);
    let mut columns = sum_columns(simd, gradients, 0);
    for (index, (scores, tile)) in output.chunks_mut(TILE).zip(tiles).enumerate() {
        let mut ahead = *gradients;
        for row in ahead.as_flattened_mut() {
            *row = &row[index * TILE + lanes..][..TILE];
        }
        let whole = scores.as_mut_array::<TILE>().unwrap_or(&mut spare);
        let mut best = S::f32s::splat(simd, 0.0);
        // Two steps a turn, so that the columns need not move between registers.
        for turn in 0..TILE / (2 * lanes) {
            let (x, next_x) = (turn * 2 * lanes, turn * 2 * lanes + lanes);
            let next = sum_columns(simd, &ahead, x);
            best = best.max(write_scores::<S, HARRIS>(columns, next, &mut whole[x..][..lanes]));
            columns = sum_columns(simd, &ahead, next_x);
            best = best.max(write_scores::<S, HARRIS>(next, columns, &mut whole[next_x..][..lanes]));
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

/// Scores the blocks that start in `columns`, and returns the greater of each two.
#[inline(always)]
fn write_scores<S: Simd, const HARRIS: bool>(
    columns: [Moments<S>; 2],
    next: [Moments<S>; 2],
    output: &mut [f32],
) -> S::f32s {
    let [even, odd] = sum_blocks::<S>(columns, next);
    let (even, odd) = (score::<S, HARRIS>(even), score::<S, HARRIS>(odd));
    let (first, second) = even.interleave(odd);
    first.store_slice(&mut output[..S::f32s::LEN]);
    second.store_slice(&mut output[S::f32s::LEN..]);
    first.max(second)
}

/// The moments of the even and of the odd columns in a vector from element `x` of the rows.
#[inline(always)]
fn sum_columns<S: Simd>(simd: S, [dx, dy]: &Gradients<'_>, x: usize) -> [Moments<S>; 2] {
    let (dx, dy) = (load_rows(simd, dx, x), load_rows(simd, dy, x));
    let (xx, xy, yy) = (sum_products::<S>(dx, dx), sum_products::<S>(dx, dy), sum_products::<S>(dy, dy));
    [[xx.0, xy.0, yy.0], [xx.1, xy.1, yy.1]]
}

#[inline(always)]
fn load_rows<S: Simd>(simd: S, [above, centre, below]: &[&[i16]; 3], x: usize) -> [S::i16s; 3] {
    let lanes = S::i16s::LEN;
    [
        S::i16s::from_slice(simd, &above[x..][..lanes]),
        S::i16s::from_slice(simd, &centre[x..][..lanes]),
        S::i16s::from_slice(simd, &below[x..][..lanes]),
    ]
}

/// The sums of `a b` down three rows, for the even and for the odd lanes.
#[inline(always)]
fn sum_products<S: Simd>(a: [S::i16s; 3], b: [S::i16s; 3]) -> (S::i32s, S::i32s) {
    // x86 has a multiplication that adds neighbouring lanes, and NEON has one that widens.
    if cfg!(any(target_arch = "x86", target_arch = "x86_64")) {
        let ([a_even, a_odd], [b_even, b_odd]) = (pair_rows::<S>(a), pair_rows::<S>(b));
        let even = a_even[0].pairwise_dot_product(b_even[0]) + a_even[1].pairwise_dot_product(b_even[1]);
        (even, a_odd[0].pairwise_dot_product(b_odd[0]) + a_odd[1].pairwise_dot_product(b_odd[1]))
    } else {
        let (above, centre, below) =
            (a[0].widening_mul(b[0]), a[1].widening_mul(b[1]), a[2].widening_mul(b[2]));
        (above.0 + centre.0 + below.0).deinterleave(above.1 + centre.1 + below.1)
    }
}

/// For the even and for the odd columns: the first two rows in neighbouring lanes, and the third beside zeros.
#[inline(always)]
fn pair_rows<S: Simd>([above, centre, below]: [S::i16s; 3]) -> [[S::i16s; 2]; 2] {
    const EVEN: u32 = 0xFFFF;
    let [above, centre, below]: [S::u32s; 3] = [above.bitcast(), centre.bitcast(), below.bitcast()];
    [
        [(above & EVEN | centre << 16).bitcast(), (below & EVEN).bitcast()],
        [(above >> 16 | centre & !EVEN).bitcast(), (below & !EVEN).bitcast()],
    ]
}

/// Adds to each column the two that follow it, which run on into `next`.
#[inline(always)]
fn sum_blocks<S: Simd>([mut even, mut odd]: [Moments<S>; 2], next: [Moments<S>; 2]) -> [Moments<S>; 2] {
    for moment in 0..3 {
        let shared = odd[moment] + even[moment].slide::<1>(next[0][moment]);
        even[moment] += shared;
        odd[moment] = shared + odd[moment].slide::<1>(next[1][moment]);
    }
    [even, odd]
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
