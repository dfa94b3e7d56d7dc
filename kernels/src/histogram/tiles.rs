//! Counts with NEON, a tile of 16x8 pixels at a time.
//!
//! The values of a tile mostly lie within a few windows of 16, and within a window their low four bits tell
//! them apart. Those bits are sliced into four planes, each a vector with one bit for every pixel. For each
//! of the 16 subsets of the planes, a population count then finds how many pixels have all of its bits.
//!
//! Inclusion and exclusion turn such sums into counts of values. That is linear, so it can wait until the
//! sums of many tiles have been added up, in an 8 KiB table with a row for each start of a window.

use std::{arch::aarch64::*, hint::black_box};

use fearless_simd::{Neon, kernel, prelude::*, u8x16, u16x8};

use super::banks::Banks;

pub(super) const ROWS: usize = 8;
const COLUMNS: usize = 16;
const WINDOW: u8 = 16;
/// A tile that spans more is counted as quickly a pixel at a time.
const MOST_WINDOWS: u8 = 5;
/// Sums below this have room for another tile.
const FULL: u16 = 1 << 15;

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
        if let Ok(rows) = rows.try_into() {
            (low, high) = add_tiles(neon, self, rows);
            tiled = rows[0].len() / COLUMNS * COLUMNS;
        }
        for rest in rows.iter().map(|row| &row[tiled..]).filter(|rest| !rest.is_empty()) {
            self.banks.add_pixels(rest);
            (low, high) = rest.iter().fold((low, high), |(low, high), &new| (low.min(new), high.max(new)));
        }
        (low, high)
    }

    pub fn drain(&mut self, counts: &mut [u32; 256]) {
        for start in 0..=u8::MAX {
            if self.windows[usize::from(start)][0] > 0 {
                self.settle(start);
            }
        }
        self.banks.drain(counts);
    }

    #[inline(always)]
    fn sums_with_room(&mut self, start: u8) -> &mut Sums {
        // Every pixel has the bits of the empty subset, so its sum is the greatest.
        if self.windows[usize::from(start)][0] >= FULL {
            self.settle(start);
        }
        &mut self.windows[usize::from(start)]
    }

    /// Empties the sums of the window from `start` into the banks. Inlined, as a call would make the loop
    /// over the tiles keep its vectors on the stack.
    #[inline(always)]
    fn settle(&mut self, start: u8) {
        std::hint::cold_path();
        let mut sums = std::mem::take(&mut self.windows[usize::from(start)]);
        for bit in [1, 2, 4, 8] {
            for subset in 0..sums.len() {
                if subset & bit == 0 {
                    sums[subset] -= sums[subset | bit];
                }
            }
        }
        for value in start..=start.saturating_add(WINDOW - 1) {
            self.banks.add(value, sums[usize::from(value % WINDOW)].into());
        }
    }
}

kernel!(
    /// Counts the whole tiles of `rows`, and returns their least and greatest value.
    #[inline(never)]
    fn add_tiles(neon: Neon, tiles: &mut Tiles, rows: &[&[u8]; ROWS]) -> (u8, u8) {
        let count = rows[0].len() / COLUMNS;
        // `map` is not inlined here, and its call would cost more than the tile.
        let mut parts = [&[][..]; ROWS];
        for y in 0..ROWS {
            parts[y] = &rows[y].as_chunks::<COLUMNS>().0[..count];
        }
        // Given a constant mask, LLVM splits each bitwise select into three instructions.
        let masks = black_box([vdupq_n_u8(0x33), vdupq_n_u8(0x55)]);
        let (mut least, mut greatest) = (vdupq_n_u8(u8::MAX), vdupq_n_u8(u8::MIN));
        for index in 0..count {
            let mut tile = [least; ROWS];
            for y in 0..ROWS {
                tile[y] = u8x16::load_array(neon, parts[y][index]).into();
            }
            let (lows, highs) = (reduce(tile, |a, b| vminq_u8(a, b)), reduce(tile, |a, b| vmaxq_u8(a, b)));
            (least, greatest) = (vminq_u8(least, lows), vmaxq_u8(greatest, highs));
            let (low, high) = (vminvq_u8(lows), vmaxvq_u8(highs));
            let (span, all) = (high - low, vdupq_n_u8(!0));
            if span == 0 {
                tiles.banks.add(low, (ROWS * COLUMNS) as u32);
            } else if span < WINDOW {
                add_window(neon, tiles.sums_with_room(low), low_planes(neon, tile, masks), all);
            } else if span < MOST_WINDOWS * WINDOW {
                let (planes, mut start, mut uncounted) = (low_planes(neon, tile, masks), low, all);
                while high - start >= WINDOW {
                    let beyond = at_least(neon, tile, start + WINDOW);
                    add_window(neon, tiles.sums_with_room(start), planes, vbicq_u8(uncounted, beyond));
                    (start, uncounted) = (start + WINDOW, beyond);
                }
                add_window(neon, tiles.sums_with_room(start), planes, uncounted);
            } else {
                let pixels = std::array::from_fn(|y| u8x16::simd_from(neon, tile[y]).to_array());
                add_singly(&mut tiles.banks, &pixels);
            }
        }
        (vminvq_u8(least), vmaxvq_u8(greatest))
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
    fn low_planes(_neon: Neon, tile: Tile, masks: [uint8x16_t; 2]) -> [BitPlane; 4] {
        let [even_pairs, even_bits] = masks;
        let swap_pairs =
            |a, b| (vbslq_u8(even_pairs, a, vshlq_n_u8::<2>(b)), vbslq_u8(even_pairs, vshrq_n_u8::<2>(a), b));
        let swap_bits =
            |a, b| (vbslq_u8(even_bits, a, vshlq_n_u8::<1>(b)), vbslq_u8(even_bits, vshrq_n_u8::<1>(a), b));
        let nibbles = |y: usize| vsliq_n_u8::<4>(tile[y], tile[y + 4]);
        let (even_rows, odd_rows) = (swap_pairs(nibbles(0), nibbles(2)), swap_pairs(nibbles(1), nibbles(3)));
        let (low, high) = (swap_bits(even_rows.0, odd_rows.0), swap_bits(even_rows.1, odd_rows.1));
        [low.0, low.1, high.0, high.1]
    }
);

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
    /// Adds the `members` of a window to its `sums`.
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
