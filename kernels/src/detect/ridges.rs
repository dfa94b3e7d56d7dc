//! Canny's ridges: the pixels whose gradient is stronger than both neighbours along it.
//!
//! The work is done on the Sobel gradient turned by 45°, which has the magnitude in one of its parts:
//!
//! ```text
//! falling = (dx + dy) / 2    -1 -1  0       rising = (dx - dy) / 2     0  1  1
//!                            -1  0  1                                 -1  0  1
//!                             0  1  1                                 -1 -1  0
//! |dx| + |dy| = 2 max(|falling|, |rising|)
//! ```
//!
//! A pixel's *slope* is that maximum, above two bits for its direction. It is never 0, which instead fills
//! the *calm* vectors: those where a bound on it, worked out in bytes, is nowhere above the low threshold.

use super::hysteresis::{Marks, WORD};
use crate::{
    derivative::difference,
    simd::{Line, prelude::*},
};

/// One unit of a slope's strength.
const UNIT: i16 = 4;
/// Set if the gradient is nearer to a diagonal than to a row or a column.
const DIAGONAL: i16 = 2;
/// Set if it is down a column rather than along a row, or on the rising diagonal rather than the falling one.
const TURNED: i16 = 1;

/// OpenCV's tan 22.5° in 65536ths. No gradient of bytes tells it from the true one, so it holds after the turn.
const TAN_22_5: u16 = 2 * 13573;

/// The greatest strengths that are not yet weak and not yet strong.
#[derive(Clone, Copy)]
pub(super) struct Thresholds {
    low: i16,
    high: i16,
}

impl Thresholds {
    /// From two magnitudes in either order.
    pub fn new(a: u16, b: u16) -> Self {
        let strength = |magnitude: u16| (magnitude / 2).min(3 * 255) as i16;
        Self { low: strength(a.min(b)), high: strength(a.max(b)) }
    }
}

/// Writes the slopes of the middle one of `lines` over those of an earlier row.
#[inline(always)]
pub(super) fn measure_slopes<S: Simd>(
    simd: S,
    thresholds: Thresholds,
    lines: &[Line<'_, u8>; 3],
    slopes: &mut [i16],
) {
    // In noise or dense texture no vector is calm, and looking for one is wasted.
    const SAMPLES: usize = 8;
    let samples = (0..SAMPLES).map(|sample| slopes[sample * (slopes.len() / SAMPLES)]);
    if samples.filter(|&slope| slope < (thresholds.low + 1) * UNIT).nth(1).is_none() {
        sweep_slopes::<S, false>(simd, thresholds, lines, slopes);
    } else {
        sweep_slopes::<S, true>(simd, thresholds, lines, slopes);
    }
}

#[simd]
fn sweep_slopes<S: Simd, const SKIPS_CALM: bool>(
    simd: S,
    thresholds: Thresholds,
    lines: &[Line<'_, u8>; 3],
    slopes: &mut [i16],
) {
    let [above, centre, below] = *lines;
    // A bound that has saturated says nothing.
    let calm = S::u8s::splat(simd, thresholds.low.min(254) as u8);
    sweep!(simd, slopes.len(), S::u8s::LEN, |at| {
        let [up_left, up, up_right] = at.neighbours::<S::u8s>(above);
        let [left, _, right] = at.neighbours::<S::u8s>(centre);
        let [down_left, down, down_right] = at.neighbours::<S::u8s>(below);
        let bound = (distance::<S>(down_right, up_left).max(distance::<S>(up_right, down_left)))
            .saturating_add(distance::<S>(right, left).saturating_add(distance::<S>(down, up)));
        if SKIPS_CALM && !bound.simd_gt(calm).any_true() {
            return at.store_many([S::i16s::splat(simd, 0); 2], slopes);
        }
        let (falling, rising) = (difference::<S>(down_right, up_left), difference::<S>(up_right, down_left));
        let (across, downward) = (difference::<S>(right, left), difference::<S>(down, up));
        let mut halves = falling;
        for half in 0..2 {
            let (across, downward) = (across[half], downward[half]);
            halves[half] = slope::<S>(falling[half] + across + downward, rising[half] + across - downward);
        }
        at.store_many(halves, slopes);
    });
}

#[inline(always)]
fn distance<S: Simd>(a: S::u8s, b: S::u8s) -> S::u8s {
    a.max(b) - a.min(b)
}

#[inline(always)]
fn slope<S: Simd>(falling: S::i16s, rising: S::i16s) -> S::i16s {
    let (strength, lesser) = (falling.abs().max(rising.abs()), falling.abs().min(rising.abs()));
    let (low, high) = strength.cast_unsigned().widening_mul(TAN_22_5);
    let along_axis = lesser.simd_gt((low >> 16).narrow(high >> 16).cast_signed());
    let turned = along_axis.select(falling ^ rising, falling.abs() - rising.abs()).cast_unsigned() >> 15;
    strength * UNIT + (!along_axis.to_vector() & DIAGONAL) + turned.cast_signed()
}

/// Marks the ridges in word `word` of the middle one of three rows of slopes, which start at column -1.
#[inline(always)]
pub(super) fn mark<S: Simd>(simd: S, thresholds: Thresholds, slopes: [&[i16]; 3], word: u32) -> Marks {
    // From a `u32` these cannot overflow, which spares a check.
    let columns = word as usize * WORD..word as usize * WORD + WORD + 2;
    let slopes = [&slopes[0][columns.clone()], &slopes[1][columns.clone()], &slopes[2][columns]];
    let mut bits = [0; 2];
    // Written out, as the compiler would leave a loop that costs more than a skipped step.
    mark_step::<S, 0>(simd, thresholds, slopes, &mut bits);
    mark_step::<S, 1>(simd, thresholds, slopes, &mut bits);
    mark_step::<S, 2>(simd, thresholds, slopes, &mut bits);
    mark_step::<S, 3>(simd, thresholds, slopes, &mut bits);
    let [ridges, high] = bits;
    Marks { weak: ridges & !high, strong: ridges & high }
}

/// Adds what [`classify`] says of one step of [`measure_slopes`] to `bits`, if the word has so many steps.
#[inline(always)]
fn mark_step<S: Simd, const STEP: usize>(
    simd: S,
    thresholds: Thresholds,
    slopes: [&[i16]; 3],
    bits: &mut [u64; 2],
) {
    let x = STEP * S::u8s::LEN;
    if x < WORD && slopes[1][x + 1] != 0 {
        let first = classify(simd, thresholds, slopes, x);
        let second = classify(simd, thresholds, slopes, x + S::i16s::LEN);
        for index in 0..2 {
            bits[index] |= first[index].narrow(second[index]).to_bitmask() << x;
        }
    }
}

/// Whether each pixel from `x` on is a ridge, and whether it is above the high threshold.
#[inline(always)]
fn classify<S: Simd>(simd: S, thresholds: Thresholds, slopes: [&[i16]; 3], x: usize) -> [S::mask16s; 2] {
    let [up_left, up, up_right] = neighbours(simd, slopes[0], x);
    let [left, here, right] = neighbours(simd, slopes[1], x);
    let [down_left, down, down_right] = neighbours(simd, slopes[2], x);
    let unturned = (here & TURNED).simd_eq(0);
    // Along a row or a column, a tie goes to the earlier pixel.
    let on_axis = unturned.select(left, up).max(unturned.select(right, down) - UNIT);
    let on_diagonal = unturned.select(up_left.max(down_right), up_right.max(down_left));
    let rival = (here & DIAGONAL).simd_eq(0).select(on_axis, on_diagonal);
    // Without its direction, a slope exceeds only those of less strength.
    let here = here & -UNIT;
    [here.simd_gt(rival.max(thresholds.low * UNIT)), here.simd_gt(thresholds.high * UNIT)]
}

#[inline(always)]
fn neighbours<S: Simd>(simd: S, row: &[i16], x: usize) -> [S::i16s; 3] {
    let lanes = S::i16s::LEN;
    [
        S::i16s::from_slice(simd, &row[x..][..lanes]),
        S::i16s::from_slice(simd, &row[x + 1..][..lanes]),
        S::i16s::from_slice(simd, &row[x + 2..][..lanes]),
    ]
}
