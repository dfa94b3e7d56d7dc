//! Counts with AVX-512 and no increments in memory, at a speed that does not depend on the picture.
//!
//! Pixels are sorted into four queues by their top two bits. The other six become one set bit of a
//! 64-bit lane, and carry-save adders sum those lanes: bit `v` of `digits[d]` is binary digit `d` of a
//! count of value `v`.

use std::arch::x86_64::*;

use fearless_simd::{Avx512, kernel, prelude::*, u8x64, u64x8};

use crate::simd::Lookahead;

const LANES: usize = 64;
/// The pixels that one round of adders takes: 64 vectors of 8.
const BATCH: usize = 8 * LANES;
/// The pixels sorted before the queues are served.
const RUN: usize = 2048;
const PAGE: usize = 4096;
const DIGITS: usize = 16;
/// The most batches that the digits can hold. One adds at most 64 to a count.
const CAPACITY: usize = (1 << DIGITS) / 64 - 1;

#[derive(Default)]
pub(super) struct BitSliced {
    quarters: [Quarter; 4],
}

/// The count of 64 consecutive values. Aligned so that what is used of the queue lies within a page, as a
/// store across two is slow.
#[repr(C, align(4096))]
struct Quarter {
    digits: [[u64; 8]; DIGITS],
    totals: [u32; 64],
    /// Only `BATCH + RUN + LANES` are used, but a mask is the cheapest bound on an index.
    queue: [u8; PAGE + LANES],
    queued: usize,
    batches: usize,
}

impl Default for Quarter {
    fn default() -> Self {
        Self { queue: [0; _], digits: [[0; _]; _], totals: [0; _], queued: 0, batches: 0 }
    }
}

impl BitSliced {
    pub fn add_row<const N: usize>(&mut self, avx512: Avx512, row: &[u8], ahead: &Lookahead<N>) {
        for (mut block, run) in (0..).step_by(RUN / LANES).zip(row.chunks(RUN)) {
            sort(avx512, run, &mut self.quarters, ahead, block);
            for quarter in self.quarters.iter_mut().filter(|quarter| quarter.queued >= BATCH) {
                block = serve(avx512, quarter, ahead, block);
            }
        }
    }

    pub fn drain(&mut self, avx512: Avx512, counts: &mut [u32; 256]) {
        for (quarter, counts) in self.quarters.iter_mut().zip(counts.chunks_exact_mut(64)) {
            read_out(avx512, quarter);
            for pixel in &quarter.queue[..std::mem::take(&mut quarter.queued)] {
                counts[usize::from(pixel % 64)] += 1;
            }
            counts.iter_mut().zip(&mut quarter.totals).for_each(|(sum, total)| *sum += std::mem::take(total));
        }
    }
}

kernel!(
    /// Queues the pixels of `run`, and fetches as many of the source from `first_block` on.
    fn sort<const N: usize>(
        avx512: Avx512,
        run: &[u8],
        quarters: &mut [Quarter; 4],
        ahead: &Lookahead<N>,
        first_block: usize,
    ) {
        let mut queued = quarters.each_ref().map(|quarter| quarter.queued);
        let mut enqueue = |vector: &[u8; LANES], valid: u64| {
            let pixels: __m512i = u8x64::from_slice(avx512, vector).into();
            let top_bits = _mm512_and_si512(pixels, _mm512_set1_epi8(-64));
            for index in 0..4 {
                let members =
                    _mm512_mask_cmpeq_epi8_mask(valid, top_bits, _mm512_set1_epi8((index << 6) as i8));
                // Merging into `pixels` avoids the zeroing form's false dependency on AMD cores.
                let packed: u8x64<_> = _mm512_mask_compress_epi8(pixels, members, pixels).simd_into(avx512);
                packed.store_slice(&mut quarters[index].queue[queued[index] % PAGE..][..LANES]);
                queued[index] += members.count_ones() as usize;
            }
        };
        let (vectors, tail) = run.as_chunks::<LANES>();
        for (block, vector) in (first_block..).zip(vectors) {
            ahead.fetch_source(block);
            enqueue(vector, !0);
        }
        match run.last_chunk() {
            _ if tail.is_empty() => {}
            Some(last) => enqueue(last, !0 << (LANES - tail.len())),
            None => enqueue(&std::array::from_fn(|x| tail[x % tail.len()]), (1 << tail.len()) - 1),
        }
        quarters.iter_mut().zip(queued).for_each(|(quarter, queued)| quarter.queued = queued);
    }
);

kernel!(
    /// Adds the queue's whole batches to the digits. Fetches as many pixels of the outputs from `first_block`
    /// on, and returns the block after them.
    fn serve<const N: usize>(
        avx512: Avx512,
        quarter: &mut Quarter,
        ahead: &Lookahead<N>,
        first_block: usize,
    ) -> usize {
        let mut block = first_block;
        let served = quarter.queued / BATCH * BATCH;
        if quarter.batches + served / BATCH > CAPACITY {
            read_out(avx512, quarter);
        }
        let one = _mm512_set1_epi64(1);
        let mut digits = [one; DIGITS];
        for (digit, stored) in digits.iter_mut().zip(&quarter.digits) {
            *digit = u64x8::from_slice(avx512, stored).into();
        }
        for batch in quarter.queue[..served].as_chunks::<BATCH>().0 {
            let mut eights = [one; 8];
            for (eight, vector) in eights.iter_mut().zip(batch.as_chunks::<LANES>().0) {
                let mut pixels: __m512i = u8x64::from_slice(avx512, vector).into();
                ahead.fetch_outputs(block);
                block += 1;
                let mut bits = [one; 8];
                for bit in &mut bits {
                    // A rotation reads only the lowest six bits of each lane.
                    *bit = _mm512_rolv_epi64(one, pixels);
                    pixels = _mm512_bsrli_epi128::<1>(pixels);
                }
                *eight = add_eight(avx512, &mut digits[..3], bits);
            }
            let mut carry = add_eight(avx512, &mut digits[3..6], eights);
            for digit in &mut digits[6..] {
                (*digit, carry) = (_mm512_xor_si512(*digit, carry), _mm512_and_si512(*digit, carry));
            }
        }
        for (digit, stored) in digits.into_iter().zip(&mut quarter.digits) {
            u64x8::simd_from(avx512, digit).store_slice(stored);
        }
        quarter.batches += served / BATCH;
        quarter.queue.copy_within(served..served + BATCH, 0);
        quarter.queued -= served;
        block
    }
);

kernel!(
    /// Adds eight vectors of single bits to three `digits`, and returns the carry out of the third.
    #[inline]
    fn add_eight(_avx512: Avx512, digits: &mut [__m512i], bits: [__m512i; 8]) -> __m512i {
        const PARITY: i32 = 0x96;
        /// The majority of three bits, given two of them and then the parity of all three.
        const CARRY: i32 = 0xD4;
        let mut bits = bits;
        for (level, digit) in digits[..3].iter_mut().enumerate() {
            for pair in 0..4 >> level {
                let (a, b) = (bits[2 * pair], bits[2 * pair + 1]);
                *digit = _mm512_ternarylogic_epi64::<PARITY>(*digit, a, b);
                bits[pair] = _mm512_ternarylogic_epi64::<CARRY>(a, b, *digit);
            }
        }
        bits[0]
    }
);

kernel!(
    /// Moves the digits into the totals.
    fn read_out(avx512: Avx512, quarter: &mut Quarter) {
        let used = (64 * std::mem::take(&mut quarter.batches)).checked_ilog2().map_or(0, |top| top + 1);
        for (weight, digit) in (0..used).zip(&mut quarter.digits) {
            let mut set = _mm512_setzero_si512();
            for lane in std::mem::take(digit) {
                set = _mm512_sub_epi8(set, _mm512_movm_epi8(lane));
            }
            for (total, set) in quarter.totals.iter_mut().zip(u8x64::simd_from(avx512, set).to_array()) {
                *total += u32::from(set) << weight;
            }
        }
    }
);
