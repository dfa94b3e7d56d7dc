//! Counts two pixels with one increment.
//!
//! Neighbours in a picture are close in value, so a pair `(a, b)` is counted at `[b - a + 16][a]` of a
//! 16 KiB table, which the first-level cache of a small core holds. A block with a larger step in it is
//! counted a pixel at a time, and a flat block with one addition.

use super::banks::Banks;
use crate::simd::{BLOCK, Lookahead, prelude::*};

/// The differences that the table holds, centred on zero.
const STEPS: usize = 32;
const TABLE: usize = STEPS * 256;
/// The pixels whose pairs are listed before any of them is counted.
const RUN: usize = 32 * BLOCK;
/// The most pixels after which no counter can have overflowed.
const CAPACITY: usize = 2 * u16::MAX as usize;

pub(super) struct Pairs {
    table: [u16; TABLE],
    banks: Banks,
    indices: [[u16; BLOCK / 2]; RUN / BLOCK],
    /// The pixels seen since the table was last empty.
    pending: usize,
}

impl Default for Pairs {
    fn default() -> Self {
        Self { table: [0; _], banks: Banks::default(), indices: [[0; _]; _], pending: 0 }
    }
}

impl Pairs {
    #[simd]
    pub fn add_row<S: Simd, const N: usize>(&mut self, simd: S, row: &[u8], ahead: &Lookahead<N>) {
        for (first_block, run) in (0..).step_by(RUN / BLOCK).zip(row.chunks(RUN)) {
            if self.pending + run.len() > CAPACITY {
                self.empty_table(simd);
            }
            self.pending += run.len();
            let (blocks, tail) = run.as_chunks::<BLOCK>();
            let mut listed = 0;
            for (index, block) in (first_block..).zip(blocks) {
                ahead.fetch_source(index);
                if block.first_chunk::<8>() == block.last_chunk() && is_flat(simd, block) {
                    self.banks.add(block[0], BLOCK as u32);
                } else if index_pairs(simd, block, &mut self.indices[listed]) {
                    listed += 1;
                } else {
                    self.banks.add_pixels(block);
                }
            }
            self.banks.add_pixels(tail);

            // Four distant parts take turns, since an increment waits for any earlier one of its counter.
            let parts = self.indices[..listed].as_flattened().as_chunks::<8>().0;
            let [a, b, c, d] = std::array::from_fn(|part| &parts[part * listed..][..listed]);
            for (index, (((a, b), c), d)) in (first_block..).zip(a.iter().zip(b).zip(c).zip(d)) {
                ahead.fetch_outputs(index);
                for turn in 0..8 {
                    for index in [a[turn], b[turn], c[turn], d[turn]] {
                        #[allow(unsafe_code, reason = "a mask would add an instruction to each pair")]
                        // SAFETY: a block is listed only if `index_pairs` found all of it in the table.
                        let count = unsafe { self.table.get_unchecked_mut(usize::from(index)) };
                        *count += 1;
                    }
                }
            }
        }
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
        for (value, count) in (0..=u8::MAX).zip(firsts) {
            self.banks.add(value, count.into());
        }
        for (shifted, count) in seconds.into_iter().enumerate() {
            self.banks.add(shifted.wrapping_sub(STEPS / 2) as u8, count.into());
        }
        self.pending = 0;
    }

    pub fn drain<S: Simd>(&mut self, simd: S, counts: &mut [u32; 256]) {
        self.empty_table(simd);
        self.banks.drain(counts);
    }
}

#[inline(always)]
fn is_flat<S: Simd>(simd: S, block: &[u8; BLOCK]) -> bool {
    let mut same = S::mask8s::splat(simd, true);
    for pixels in block.chunks_exact(S::u8s::LEN) {
        same &= S::u8s::from_slice(simd, pixels).simd_eq(block[0]);
    }
    same.all_true()
}

/// Writes each pair's place in the table, and returns whether all of them have one.
#[inline(always)]
fn index_pairs<S: Simd>(simd: S, block: &[u8; BLOCK], indices: &mut [u16; BLOCK / 2]) -> bool {
    let mut any_bits = S::u16s::splat(simd, 0);
    for (pixels, indices) in block.chunks_exact(S::u8s::LEN).zip(indices.chunks_exact_mut(S::u16s::LEN)) {
        let pairs: S::u16s = S::u8s::from_slice(simd, pixels).bitcast();
        let index = pairs - (pairs << 8) + (TABLE / 2) as u16;
        any_bits |= index;
        index.store_slice(indices);
    }
    (any_bits & !(TABLE as u16 - 1)).simd_eq(0).all_true()
}
