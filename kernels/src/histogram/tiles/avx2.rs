//! Tiles of 32x8 with AVX2, which counts the bits of half a byte by looking them up.

use std::arch::x86_64::*;

use fearless_simd::{Avx2, kernel, prelude::*, u8x32, u16x16};

use super::{ROWS, Slicer, Sums};

type Row = u8x32<Avx2>;
/// Bit `y % 4` of lane `x` of vector `y / 4` stands for the pixel at `x`, `y` of a tile. The upper four bits of
/// a lane mean nothing, and are clear in a window's members.
type BitPlane = [Row; 2];

impl Slicer for Avx2 {
    type BitPlane = BitPlane;
    const MOST_WINDOWS: u8 = 7;

    #[inline(always)]
    fn everything(self) -> BitPlane {
        [Row::splat(self, 15); 2]
    }

    #[inline(always)]
    fn without(self, pixels: BitPlane, others: BitPlane) -> BitPlane {
        [pixels[0] & !others[0], pixels[1] & !others[1]]
    }

    #[inline(always)]
    fn low_planes(self, [a, b, c, d, e, f, g, h]: [Row; ROWS]) -> [BitPlane; 4] {
        let (upper, lower) = (transposed([a, b, c, d]), transposed([e, f, g, h]));
        [[upper[0], lower[0]], [upper[1], lower[1]], [upper[2], lower[2]], [upper[3], lower[3]]]
    }

    #[inline(always)]
    fn at_least(self, tile: [Row; ROWS], value: u8) -> BitPlane {
        let mut plane = [Row::splat(self, 0); 2];
        for y in (0..ROWS).rev() {
            plane[y / 4] = plane[y / 4] + plane[y / 4] - tile[y].simd_ge(value).to_vector().cast_unsigned();
        }
        plane
    }

    #[inline(always)]
    fn add_window(self, sums: &mut Sums, planes: [BitPlane; 4], members: BitPlane) {
        add_window(self, sums, planes, members);
    }
}

/// Transposes the low 4x4 bits of each lane.
#[inline(always)]
fn transposed([a, b, c, d]: [Row; 4]) -> [Row; 4] {
    let ([a, c], [b, d]) = (swapped(a, c, 2, 0x0303), swapped(b, d, 2, 0x0303));
    let ([a, b], [c, d]) = (swapped(a, b, 1, 0x0505), swapped(c, d, 1, 0x0505));
    [a, b, c, d]
}

/// Swaps the bits of `second` that `mask` has with those of `first` that are `distance` higher.
#[inline(always)]
fn swapped(first: Row, second: Row, distance: u32, mask: u16) -> [Row; 2] {
    let (first, second): (u16x16<Avx2>, u16x16<Avx2>) = (first.bitcast(), second.bitcast());
    let changes = (first >> distance ^ second) & mask;
    [(first ^ changes << distance).to_bytes(), (second ^ changes).to_bytes()]
}

kernel!(
    #[inline]
    fn add_window(avx2: Avx2, sums: &mut Sums, planes: [BitPlane; 4], members: BitPlane) {
        let ones = Row::from_fn(avx2, |lane| (lane % 16).count_ones() as u8).into();
        let with = |pixels: BitPlane, bit: usize| [pixels[0] & planes[bit][0], pixels[1] & planes[bit][1]];
        let one = |[upper, lower]: BitPlane| {
            _mm256_add_epi8(_mm256_shuffle_epi8(ones, upper.into()), _mm256_shuffle_epi8(ones, lower.into()))
        };
        // Each step halves the lanes that a subset's count is spread over, and interleaves twice the subsets.
        macro_rules! doubled {
            ($fewer:ident, $bit:literal, $low:ident, $high:ident) => {
                |pixels| {
                    let (without, with) = ($fewer(pixels), $fewer(with(pixels, $bit)));
                    _mm256_add_epi8($low(without, with), $high(without, with))
                }
            };
        }
        let two = doubled!(one, 0, _mm256_unpacklo_epi8, _mm256_unpackhi_epi8);
        let four = doubled!(two, 1, _mm256_unpacklo_epi16, _mm256_unpackhi_epi16);
        let eight = doubled!(four, 2, _mm256_unpacklo_epi32, _mm256_unpackhi_epi32);
        let sixteen = doubled!(eight, 3, _mm256_unpacklo_epi64, _mm256_unpackhi_epi64);
        let (left, right) = Row::simd_from(avx2, sixteen(members)).widen();
        (u16x16::load_array(avx2, *sums) + left + right).store_slice(sums);
    }
);
