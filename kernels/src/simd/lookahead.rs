//! Fetches the memory of the next row while this one is being computed on.

use super::BLOCK;

/// Stable Rust has the instruction only for x86.
pub(crate) const PREFETCHES: bool = cfg!(target_arch = "x86_64");

/// A row that will be read or written soon. The default is no row.
#[derive(Clone, Copy)]
#[cfg_attr(not(target_arch = "x86_64"), expect(dead_code, reason = "only x86 prefetches"))]
pub(crate) struct Upcoming {
    address: usize,
    block_bytes: usize,
}

impl Upcoming {
    /// `row`, which has `samples` elements for each pixel.
    #[inline(always)]
    pub fn new<T>(row: &[T], samples: usize) -> Self {
        Self { address: row.as_ptr().addr(), block_bytes: BLOCK * samples * size_of::<T>() }
    }

    /// Asks for the first `LINES` cache lines of the row's `block`.
    #[inline(always)]
    fn fetch<const LINES: usize>(self, _block: usize) {
        #[cfg(target_arch = "x86_64")]
        for line in 0..LINES {
            use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
            const CACHE_LINE: usize = 64;
            let address = self.address.wrapping_add(_block * self.block_bytes + line * CACHE_LINE);
            #[allow(unsafe_code, reason = "it takes a third off the fused pass")]
            // SAFETY: every x86-64 CPU has SSE, and a prefetch of any address is harmless.
            unsafe {
                _mm_prefetch::<_MM_HINT_T0>(std::ptr::without_provenance(address))
            };
        }
    }
}

impl Default for Upcoming {
    /// Stays on bytes that are mapped, since a prefetch of unmapped ones walks the page tables.
    #[inline(always)]
    fn default() -> Self {
        Self::new(&[0_u8; 2 * BLOCK], 0)
    }
}

/// The rows for a slow loop to fetch, a block on each turn.
///
/// The fused pass computes in cache for most of each row, so the hardware's prefetcher falls idle and
/// the next row stalls. Requests have to be spread through a loop, as a core drops most of a burst.
#[derive(Clone, Copy)]
pub(crate) struct Lookahead<const OUTPUTS: usize> {
    pub source: Upcoming,
    pub outputs: [Upcoming; OUTPUTS],
}

impl Lookahead<0> {
    /// For a kernel that reads one plane straight through, which the hardware follows by itself.
    pub fn nothing() -> Self {
        Self::default()
    }
}

impl<const OUTPUTS: usize> Default for Lookahead<OUTPUTS> {
    #[inline(always)]
    fn default() -> Self {
        Self { source: Upcoming::default(), outputs: [Upcoming::default(); OUTPUTS] }
    }
}

impl<const OUTPUTS: usize> Lookahead<OUTPUTS> {
    #[inline(always)]
    pub fn fetch_source(&self, block: usize) {
        if OUTPUTS > 0 {
            // A camera's packed formats have two bytes to a pixel.
            self.source.fetch::<2>(block);
        }
    }

    /// Asks for all `width` pixels at once, where there is no slow loop to spread that through.
    #[inline(always)]
    pub fn fetch_source_row(&self, width: usize) {
        (0..width.div_ceil(BLOCK)).for_each(|block| self.source.fetch::<1>(block));
    }

    #[inline(always)]
    pub fn fetch_outputs(&self, block: usize) {
        self.outputs.iter().for_each(|output| output.fetch::<1>(block));
    }
}
