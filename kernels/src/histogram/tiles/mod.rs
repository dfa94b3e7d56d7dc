//! Counts with NEON, a tile of 16x8 pixels at a time.
//!
//! The values of a tile mostly lie within a few windows of 16, and within a window their low four bits tell
//! them apart. Those bits are sliced into four planes, each a vector with one bit for every pixel. For each
//! of the 16 subsets of the planes, a population count then finds how many pixels have all of its bits.
//!
//! Inclusion and exclusion turn such sums into counts of values. That is linear, so it can wait until the
//! sums of many tiles have been added up, in an 8 KiB table with a row for each start of a window.

use std::{
    arch::{aarch64::*, asm},
    ops::Range,
};

use fearless_simd::{Neon, kernel, prelude::*, u8x16, u16x8};

use super::banks::Banks;

pub(super) const ROWS: usize = 8;
const COLUMNS: usize = 16;
const WINDOW: u8 = 16;
/// A tile that spans more is counted as quickly a pixel at a time.
const MOST_WINDOWS: u8 = 5;
/// The tiles between two looks at how full the sums are.
const RUN: usize = 256;
/// Sums below this have room for another run.
const FULL: u16 = u16::MAX - (RUN * ROWS * COLUMNS - 1) as u16;

type Tile = [uint8x16_t; ROWS];
/// Bit `y` of lane `x` stands for the pixel at `x`, `y` of a tile.
type BitPlane = uint8x16_t;
/// At `subset`, the number of a window's pixels that have all the bits of `subset`.
type Sums = [u16; WINDOW as usize];

#[repr(C, align(64))]
pub(super) struct Tiles {
    windows: [Sums; 256],
    banks: Banks,
}

impl Default for Tiles {
    fn default() -> Self {
        Self { windows: [[0; _]; _], banks: Banks::default() }
    }
}

impl Tiles {
    /// Counts up to [`ROWS`] rows of one width, and returns their least and greatest value.
    #[inline]
    pub fn add_strip(&mut self, neon: Neon, rows: &[&[u8]]) -> (u8, u8) {
        let (mut low, mut high, mut tiled) = (u8::MAX, u8::MIN, 0);
        if let Ok(rows) = <&[_; ROWS]>::try_from(rows) {
            tiled = rows[0].len() / COLUMNS * COLUMNS;
            for start in (0..tiled).step_by(RUN * COLUMNS) {
                let bounds = add_run(neon, self, rows, start..tiled.min(start + RUN * COLUMNS));
                (low, high) = (low.min(bounds.0), high.max(bounds.1));
            }
        }
        for rest in rows.iter().map(|row| &row[tiled..]).filter(|rest| !rest.is_empty()) {
            self.banks.add_pixels(rest);
            (low, high) = rest.iter().fold((low, high), |(low, high), &new| (low.min(new), high.max(new)));
        }
        (low, high)
    }

    pub fn drain(&mut self, counts: &mut [u32; 256]) {
        self.settle(1);
        self.banks.drain(counts);
    }

    /// Empties the windows that hold at least `pixels` into the banks.
    fn settle(&mut self, pixels: u16) {
        // Every pixel has the bits of the empty subset.
        for (start, sums) in self.windows.iter_mut().enumerate().filter(|(_, sums)| sums[0] >= pixels) {
            let counts = exact_counts(std::mem::take(sums));
            // Values past 255 have no pixels, so it does not matter that they wrap round.
            for value in (0..WINDOW).map(|offset| offset.wrapping_add(start as u8)) {
                self.banks.add(value, counts[usize::from(value % WINDOW)].into());
            }
        }
    }
}

/// At `subset`, the number of pixels that have the bits of `subset` and no others.
#[inline(always)]
fn exact_counts(mut sums: Sums) -> Sums {
    for bit in 0..WINDOW.ilog2() {
        for pair in sums.chunks_exact_mut(2 << bit) {
            let (without, with) = pair.split_at_mut(1 << bit);
            without.iter_mut().zip(with).for_each(|(without, with)| *without -= *with);
        }
    }
    sums
}

kernel!(
    /// Counts the tiles in `columns` of `rows`, and returns their least and greatest value.
    #[inline(never)]
    fn add_run(neon: Neon, tiles: &mut Tiles, rows: &[&[u8]; ROWS], columns: Range<usize>) -> (u8, u8) {
        let count = columns.len() / COLUMNS;
        // `map` is not inlined here, which would hide from the loop that the lengths are equal.
        let mut parts = [&[][..]; ROWS];
        for y in 0..ROWS {
            parts[y] = &rows[y][columns.start..].as_chunks::<COLUMNS>().0[..count];
        }
        let (mut least, mut greatest) = (u8::MAX, u8::MIN);
        let mut fullest = vdupq_n_u16(0);
        let mut add = |start: u8, planes, members| {
            let sums = &mut tiles.windows[usize::from(start)];
            fullest = vmaxq_u16(fullest, add_window(neon, sums, planes, members));
        };
        for index in 0..count {
            let mut tile = [vdupq_n_u8(0); ROWS];
            for (row, part) in tile.iter_mut().zip(&parts) {
                *row = u8x16::load_array(neon, part[index]).into();
            }
            let low = vminvq_u8(reduce(tile, |a, b| vminq_u8(a, b)));
            let high = vmaxvq_u8(reduce(tile, |a, b| vmaxq_u8(a, b)));
            (least, greatest) = (least.min(low), greatest.max(high));
            let (span, all) = (high - low, vdupq_n_u8(!0));
            if span == 0 {
                tiles.banks.add(low, (ROWS * COLUMNS) as u32);
            } else if span < WINDOW {
                add(low, low_planes(neon, tile), all);
            } else if span < MOST_WINDOWS * WINDOW {
                let (planes, mut start, mut uncounted) = (low_planes(neon, tile), low, all);
                while high - start >= WINDOW {
                    let beyond = at_least(neon, tile, start + WINDOW);
                    add(start, planes, vbicq_u8(uncounted, beyond));
                    (start, uncounted) = (start + WINDOW, beyond);
                }
                add(start, planes, uncounted);
            } else {
                let pixels = std::array::from_fn(|y| u8x16::simd_from(neon, tile[y]).to_array());
                add_singly(&mut tiles.banks, &pixels);
            }
        }
        if vmaxvq_u16(fullest) >= FULL {
            tiles.settle(FULL);
        }
        (least, greatest)
    }
);

/// Out of line, so that the pixels are loaded from the stack and not taken out of their vectors one by one.
#[inline(never)]
fn add_singly(banks: &mut Banks, pixels: &[[u8; COLUMNS]; ROWS]) {
    banks.add_pixels(pixels.as_flattened());
}

/// Joins the rows as a tree, so that few steps wait for each other.
#[inline(always)]
fn reduce([a, b, c, d, e, f, g, h]: Tile, join: impl Fn(uint8x16_t, uint8x16_t) -> uint8x16_t) -> uint8x16_t {
    join(join(join(a, b), join(c, d)), join(join(e, f), join(g, h)))
}

kernel!(
    /// The planes of bits 0 to 3: half of a transposition of 8x8 bits in each lane.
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
    /// The pixels that are at least `value`.
    #[inline]
    fn at_least(_neon: Neon, tile: Tile, value: u8) -> BitPlane {
        let one = |y: usize| vcgeq_u8(tile[y], vdupq_n_u8(value));
        let two = |y| vsliq_n_u8::<1>(one(y), one(y + 1));
        let four = |y| vsliq_n_u8::<2>(two(y), two(y + 2));
        vsliq_n_u8::<4>(four(0), four(4))
    }
);

kernel!(
    /// Adds the `members` of a window to its `sums`, and returns the first half of those, which has the greatest.
    #[inline]
    fn add_window(neon: Neon, sums: &mut Sums, planes: [BitPlane; 4], members: BitPlane) -> uint16x8_t {
        let with = |pixels, bit: usize| vandq_u8(pixels, planes[bit]);
        let two = |pixels| vpaddq_u8(vcntq_u8(pixels), vcntq_u8(with(pixels, 0)));
        let four = |pixels| vpaddq_u8(two(pixels), two(with(pixels, 1)));
        let eight = |pixels| vpaddq_u8(four(pixels), four(with(pixels, 2)));
        for (sums, pixels) in sums.as_chunks_mut::<8>().0.iter_mut().zip([members, with(members, 3)]) {
            let added = vpadalq_u8(u16x8::load_array(neon, *sums).into(), eight(pixels));
            u16x8::simd_from(neon, added).store_slice(sums);
        }
        u16x8::from_slice(neon, &sums[..8]).into()
    }
);
