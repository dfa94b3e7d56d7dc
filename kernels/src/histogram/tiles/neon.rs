//! Tiles of 16x8 with NEON, which counts the bits of a byte in one instruction.

use std::arch::{aarch64::*, asm};

use fearless_simd::{Neon, kernel, prelude::*, u8x16, u16x8};

use super::{ROWS, Slicer, Sums};

type Tile = [uint8x16_t; ROWS];
/// Bit `y` of lane `x` stands for the pixel at `x`, `y` of a tile.
type BitPlane = uint8x16_t;

impl Slicer for Neon {
    type BitPlane = BitPlane;
    const MOST_WINDOWS: u8 = 5;

    #[inline(always)]
    fn everything(self) -> BitPlane {
        u8x16::<Self>::splat(self, !0).into()
    }

    #[inline(always)]
    fn without(self, pixels: BitPlane, others: BitPlane) -> BitPlane {
        (u8x16::<Self>::simd_from(self, pixels) & !u8x16::<Self>::simd_from(self, others)).into()
    }

    #[inline(always)]
    fn low_planes(self, tile: [u8x16<Self>; ROWS]) -> [BitPlane; 4] {
        low_planes(self, tile.map(Into::into))
    }

    #[inline(always)]
    fn at_least(self, tile: [u8x16<Self>; ROWS], value: u8) -> BitPlane {
        at_least(self, tile.map(Into::into), value)
    }

    #[inline(always)]
    fn add_window(self, sums: &mut Sums, planes: [BitPlane; 4], members: BitPlane) {
        add_window(self, sums, planes, members);
    }
}

kernel!(
    /// Half of a transposition of 8x8 bits in each lane.
    #[inline]
    fn low_planes(_neon: Neon, tile: Tile) -> [BitPlane; 4] {
        let (even_pairs, even_bits) = (vdupq_n_u8(0x33), vdupq_n_u8(0x55));
        let swap_pairs =
            |a, b| (select(even_pairs, a, vshlq_n_u8::<2>(b)), select(even_pairs, vshrq_n_u8::<2>(a), b));
        let swap_bits =
            |a, b| (select(even_bits, a, vshlq_n_u8::<1>(b)), select(even_bits, vshrq_n_u8::<1>(a), b));
        let nibbles = |y: usize| vsliq_n_u8::<4>(tile[y], tile[y + 4]);
        let (even_rows, odd_rows) = (swap_pairs(nibbles(0), nibbles(2)), swap_pairs(nibbles(1), nibbles(3)));
        let (low, high) = (swap_bits(even_rows.0, odd_rows.0), swap_bits(even_rows.1, odd_rows.1));
        [low.0, low.1, high.0, high.1]
    }
);

/// The bits of `set` where `mask` has ones, and those of `clear` elsewhere.
#[inline(always)]
fn select(mask: uint8x16_t, set: uint8x16_t, mut clear: uint8x16_t) -> uint8x16_t {
    #[allow(unsafe_code, reason = "LLVM splits `vbslq_u8` into three instructions when its mask is constant")]
    // SAFETY: every AArch64 CPU has this instruction, and it touches only the three registers.
    unsafe {
        asm!(
            "bit {:v}.16b, {:v}.16b, {:v}.16b",
            inout(vreg) clear,
            in(vreg) set,
            in(vreg) mask,
            options(pure, nomem, nostack, preserves_flags),
        );
    }
    clear
}

kernel!(
    #[inline]
    fn at_least(_neon: Neon, tile: Tile, value: u8) -> BitPlane {
        let one = |y: usize| vcgeq_u8(tile[y], vdupq_n_u8(value));
        let two = |y| vsliq_n_u8::<1>(one(y), one(y + 1));
        let four = |y| vsliq_n_u8::<2>(two(y), two(y + 2));
        vsliq_n_u8::<4>(four(0), four(4))
    }
);

kernel!(
    #[inline]
    fn add_window(neon: Neon, sums: &mut Sums, planes: [BitPlane; 4], members: BitPlane) {
        let with = |pixels, bit: usize| vandq_u8(pixels, planes[bit]);
        let two = |pixels| vpaddq_u8(vcntq_u8(pixels), vcntq_u8(with(pixels, 0)));
        let four = |pixels| vpaddq_u8(two(pixels), two(with(pixels, 1)));
        let eight = |pixels| vpaddq_u8(four(pixels), four(with(pixels, 2)));
        for (sums, pixels) in sums.as_chunks_mut::<8>().0.iter_mut().zip([members, with(members, 3)]) {
            let added = vpadalq_u8(u16x8::load_array(neon, *sums).into(), eight(pixels));
            u16x8::simd_from(neon, added).store_slice(sums);
        }
    }
);
