//! Suppression at half precision in 16-bit lanes, which hold twice the pixels.
//!
//! Each line is rounded once, to *ranks*: integers in the order of the `f16` values, with both zeros at 0 and
//! NaN above infinity. That needs no `f16` arithmetic, which many CPUs lack. Magnitudes and most scores have
//! neither a sign nor a NaN, and then the ranks are simply the bits.

use std::ops::Range;

use crate::{
    f16,
    image::{PlaneBuf, PlaneMut, Size},
    simd::{Bordered, Line, prelude::*},
    suppress::{Exact, GROUP, next_group, stays},
};

const INFINITY: i16 = 0x7C00;
const NEGATIVE_INFINITY: i16 = i16::MIN | INFINITY;

/// Writes `rows` of the output to `band`. The level must have the conversions of [`f16`](mod@f16).
#[inline(always)]
pub(super) fn suppress_band<S: Simd>(
    simd: S,
    input: &Bordered<'_, f32>,
    rows: Range<usize>,
    mut band: PlaneMut<'_, f32>,
) {
    let mut ranks = Ranks::new(band.size().width, rows.start);
    let mut outputs = rows.zip(band.rows_mut());
    while let Some((y, first)) = outputs.next() {
        match next_group(first, &mut outputs) {
            Ok(group) => ranks.suppress(simd, y, &input.lines::<{ GROUP + 2 }>(y), group),
            Err(row) => ranks.suppress(simd, y, &input.lines::<3>(y), [row]),
        }
    }
}

/// The ranks of the latest lines. Line `y` is the one above output row `y`.
struct Ranks {
    rows: PlaneBuf<i16>,
    /// What stands left and right of each row.
    ends: [[i16; 2]; Self::LINES],
    next_line: usize,
    /// Whether every rank so far is its value's bits.
    are_bits: bool,
}

impl Ranks {
    const LINES: usize = GROUP + 2;

    fn new(width: usize, first_line: usize) -> Self {
        let rows = PlaneBuf::new(Size::new(width, Self::LINES));
        Self { rows, ends: Default::default(), next_line: first_line, are_bits: true }
    }

    /// Writes `ROWS` rows from `y` on, given them with the line above and the line below.
    #[inline(always)]
    fn suppress<S: Simd, const LINES: usize, const ROWS: usize>(
        &mut self,
        simd: S,
        y: usize,
        lines: &[Line<'_, f32>; LINES],
        outputs: [&mut [f32]; ROWS],
    ) {
        for line in &lines[self.next_line - y..] {
            self.push(simd, line);
        }
        let ranks = std::array::from_fn(|line| self.line(y + line));
        if self.are_bits {
            suppress_rows::<S, true, LINES, ROWS>(simd, &ranks, lines, outputs);
        } else {
            suppress_rows::<S, false, LINES, ROWS>(simd, &ranks, lines, outputs);
        }
    }

    #[simd]
    fn push<S: Simd>(&mut self, simd: S, line: &Line<'_, f32>) {
        let place = self.next_line % Self::LINES;
        let (values, row) = (line.pixels, self.rows.row_mut(place));
        let ends = f16::narrow(simd, [S::f32s::splat(simd, line.left), S::f32s::splat(simd, line.right)]);
        if self.are_bits {
            let mut greatest = ends.cast_unsigned();
            sweep!(simd, row.len(), 2 * S::i16s::LEN, |at| {
                let [a, b, c, d] = at.load_many(values);
                let bits = [f16::narrow(simd, [a, b]), f16::narrow(simd, [c, d])];
                greatest = greatest.max(bits[0].cast_unsigned().max(bits[1].cast_unsigned()));
                at.store_many(bits, row);
            });
            self.are_bits = !greatest.simd_gt(INFINITY.cast_unsigned()).any_true();
        }
        if !self.are_bits {
            sweep!(simd, row.len(), S::i16s::LEN, |at| {
                at.store(rank::<S>(f16::narrow(simd, at.load_many(values))), row);
            });
        }
        let ends = rank::<S>(ends);
        self.ends[place] = [ends[0], ends[S::i16s::LEN - 1]];
        self.next_line += 1;
    }

    #[inline]
    fn line(&self, y: usize) -> Line<'_, i16> {
        let [left, right] = self.ends[y % Self::LINES];
        Line { pixels: self.rows.row(y % Self::LINES), left, right }
    }
}

#[inline(always)]
fn rank<S: Simd>(bits: S::i16s) -> S::i16s {
    let size = bits & i16::MAX;
    bits.simd_gt(NEGATIVE_INFINITY).select(size, -size)
}

#[simd]
fn suppress_rows<S: Simd, const ARE_BITS: bool, const LINES: usize, const ROWS: usize>(
    simd: S,
    ranks: &[Line<'_, i16>; LINES],
    values: &[Line<'_, f32>; LINES],
    outputs: [&mut [f32]; ROWS],
) {
    // Checking the lengths here spares the loop from doing it.
    let width = outputs[0].len();
    let ranks = ranks.map(|line| Line { pixels: &line.pixels[..width], ..line });
    let values = values.map(|line| &line.pixels[..width]);
    let mut outputs = outputs.map(|output| &mut output[..width]);
    sweep!(simd, width, S::i16s::LEN, |at| {
        let (mut above, mut current) = (at.neighbours(ranks[0]), at.neighbours::<S::i16s>(ranks[1]));
        for row in 0..ROWS {
            let below = at.neighbours(ranks[row + 2]);
            let (mut kept, mut bits) = (stays::<S, i16>(Exact, [above, current, below]), current[1]);
            if !ARE_BITS {
                // A NaN outranks its neighbours, and must go too.
                kept &= current[1].simd_le(INFINITY);
                bits = f16::narrow(simd, at.load_many(values[row + 1]));
            }
            at.store_many(f16::widen(simd, bits & kept.to_vector()), outputs[row]);
            (above, current) = (current, below);
        }
    });
}
