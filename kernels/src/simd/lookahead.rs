//! Fetches the memory of the next row while this one is being computed on.

/// The pixels that one [`Lookahead::step`] moves on by.
const STEP: usize = 32;

/// A row that will be read or written soon. The default is no row.
#[derive(Clone, Copy)]
#[cfg_attr(not(target_arch = "x86_64"), expect(dead_code, reason = "only x86 prefetches"))]
pub(crate) struct Upcoming {
    address: usize,
    step_bytes: usize,
}

impl Upcoming {
    /// `row`, which has `samples` elements for each pixel.
    #[inline(always)]
    pub fn new<T>(row: &[T], samples: usize) -> Self {
        Self { address: row.as_ptr().addr(), step_bytes: STEP * samples * size_of::<T>() }
    }
}

impl Default for Upcoming {
    /// Stays on a byte that is mapped, since a prefetch of an unmapped one walks the page tables.
    #[inline(always)]
    fn default() -> Self {
        Self::new(&[0_u8], 0)
    }
}

/// Walks through upcoming rows, asking for a little more of each on every step.
///
/// The fused pass computes in cache for most of each row, so the hardware's prefetcher falls idle and
/// the next row stalls. Requests have to be spread through a loop, as a core drops most of a burst.
/// Stable Rust has the instruction only for x86; elsewhere this does nothing.
#[derive(Clone, Copy)]
pub(crate) struct Lookahead<const ROWS: usize>(pub [Upcoming; ROWS]);

impl<const ROWS: usize> Lookahead<ROWS> {
    /// Call this twice for every 64 pixels of the current row.
    #[inline(always)]
    pub fn step(&mut self) {
        #[cfg(target_arch = "x86_64")]
        for row in &mut self.0 {
            use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
            #[allow(unsafe_code, reason = "it takes a third off the fused pass")]
            // SAFETY: every x86-64 CPU has SSE, and a prefetch of any address is harmless.
            unsafe {
                _mm_prefetch::<_MM_HINT_T0>(std::ptr::without_provenance(row.address))
            };
            row.address = row.address.wrapping_add(row.step_bytes);
        }
    }
}
