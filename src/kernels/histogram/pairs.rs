//! Counts two pixels with one increment.
//!
//! Neighbours in a picture are close in value, so a pair `(a, b)` is counted at `[b - a + 16][a]` of a
//! 16 KiB table, which the first-level cache of a small core holds. A block with a larger step in it is
//! counted a pixel at a time, and a flat block with one addition.

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;

/// The differences that the table holds, centred on zero.
const STEPS: usize = 32;
const TABLE: usize = STEPS * 256;
/// The pixels that take one of the three paths together.
const BLOCK: usize = 64;
/// The most pixels after which no counter can have overflowed.
const CAPACITY: usize = 2 * u16::MAX as usize / BLOCK * BLOCK;
/// Single pixels take turns between banks, so that equal ones do not wait for each other.
const BANKS: usize = 4;

pub(super) struct Pairs {
    table: [u16; TABLE],
    banks: [[u32; 256]; BANKS],
    /// The pixels seen since the table was last empty.
    pending: usize,
}

impl Default for Pairs {
    fn default() -> Self {
        Self { table: [0; TABLE], banks: [[0; 256]; BANKS], pending: 0 }
    }
}

impl Pairs {
    #[simd]
    pub fn add_row<S: Simd>(&mut self, simd: S, row: &[u8]) {
        for run in row.chunks(CAPACITY) {
            if self.pending + run.len() > CAPACITY {
                self.empty_table(simd);
            }
            self.pending += run.len();
            let (blocks, tail) = run.as_chunks::<BLOCK>();
            for block in blocks {
                self.add_block(simd, block);
            }
            self.add_singly(tail);
        }
    }

    #[inline(always)]
    fn add_block<S: Simd>(&mut self, simd: S, block: &[u8; BLOCK]) {
        let mut indices = [0_u16; BLOCK / 2];
        let (mut any, mut all) = (S::u16s::splat(simd, 0), S::u16s::splat(simd, !0));
        for (pixels, indices) in block.chunks_exact(S::u8s::LEN).zip(indices.chunks_exact_mut(S::u16s::LEN)) {
            let pairs: S::u16s = S::u8s::from_slice(simd, pixels).bitcast();
            let index = pairs - (pairs << 8) + (TABLE / 2) as u16;
            (any, all) = (any | index, all & index);
            index.store_slice(indices);
        }
        if any.simd_ge(TABLE as u16).any_true() {
            return self.add_singly(block);
        }
        let first = indices[0];
        if ((any ^ first) | (all ^ first)).simd_eq(0).all_true() {
            self.table[usize::from(first) % TABLE] += (BLOCK / 2) as u16;
            return;
        }
        // Loading an index is cheaper than moving it out of a vector, which the compiler would prefer.
        for &index in std::hint::black_box(&indices) {
            self.table[usize::from(index) % TABLE] += 1;
        }
    }

    #[inline(always)]
    fn add_singly(&mut self, pixels: &[u8]) {
        let (groups, rest) = pixels.as_chunks::<{ 4 * BANKS }>();
        for group in groups {
            for (index, &pixel) in group.iter().enumerate() {
                self.banks[index % BANKS][usize::from(pixel)] += 1;
            }
        }
        rest.iter().for_each(|&pixel| self.banks[0][usize::from(pixel)] += 1);
    }

    /// Credits each pair to both of its values.
    #[simd]
    fn empty_table<S: Simd>(&mut self, _simd: S) {
        // No more than `u16::MAX` pairs are pending, so these sums fit too.
        let (mut firsts, mut seconds) = ([0_u16; 256], [0_u16; 256 + STEPS]);
        for (step, counts) in self.table.as_chunks_mut::<256>().0.iter_mut().enumerate() {
            for ((first, second), count) in firsts.iter_mut().zip(&mut seconds[step..]).zip(counts) {
                *first = first.wrapping_add(*count);
                *second = second.wrapping_add(std::mem::take(count));
            }
        }
        for (total, count) in self.banks[0].iter_mut().zip(firsts) {
            *total += u32::from(count);
        }
        for (shifted, count) in seconds.into_iter().enumerate() {
            self.banks[1][shifted.wrapping_sub(STEPS / 2) % 256] += u32::from(count);
        }
        self.pending = 0;
    }

    pub fn drain<S: Simd>(&mut self, simd: S, counts: &mut [u32; 256]) {
        self.empty_table(simd);
        for bank in &mut self.banks {
            counts.iter_mut().zip(bank).for_each(|(total, count)| *total += std::mem::take(count));
        }
    }
}
