//! Counts a tile at a time: eight rows of a vector each.
//!
//! The values of a tile mostly lie within a few windows of 16, and within a window their low four bits tell
//! them apart. Those bits are sliced into four planes, each a vector with one bit for every pixel. For each
//! of the 16 subsets of the planes, a population count then finds how many pixels have all of its bits.
//!
//! Inclusion and exclusion turn such sums into counts of values. That is linear, so it can wait until the
//! sums of many tiles have been added up, in an 8 KiB table with a row for each start of a window.

#[cfg(target_arch = "x86_64")]
mod avx2;
#[cfg(target_arch = "aarch64")]
mod neon;

use std::ops::Range;

use ::fearless_simd::{Level, u16x8};

use super::banks::Banks;
use crate::simd::{BLOCK, Lookahead, prelude::*};

pub(super) const ROWS: usize = 8;
const WINDOW: u8 = 16;
/// The most columns between two looks at how full the sums are.
const RUN: usize = 4096;
/// Sums below this have room for another run.
const FULL: u16 = u16::MAX - (RUN * ROWS - 1) as u16;

/// At `subset`, the number of a window's pixels that have all the bits of `subset`.
type Sums = [u16; WINDOW as usize];

/// An instruction set's way with planes of bits.
pub(super) trait Slicer: Simd {
    /// A bit for each pixel of a tile.
    type BitPlane: Copy;
    /// A tile that spans more is counted as quickly a pixel at a time.
    const MOST_WINDOWS: u8;

    fn everything(self) -> Self::BitPlane;
    fn without(self, pixels: Self::BitPlane, others: Self::BitPlane) -> Self::BitPlane;
    /// The planes of bits 0 to 3.
    fn low_planes(self, tile: [Self::u8s; ROWS]) -> [Self::BitPlane; 4];
    /// The pixels that are at least `value`.
    fn at_least(self, tile: [Self::u8s; ROWS], value: u8) -> Self::BitPlane;
    /// Adds the `members` of a window to its `sums`.
    fn add_window(self, sums: &mut Sums, planes: [Self::BitPlane; 4], members: Self::BitPlane);
}

/// The slicer of `level`, if tiles are its best way to count.
#[inline(always)]
pub(super) fn slicer(level: Level) -> Option<impl Slicer> {
    cfg_select! {
        target_arch = "aarch64" => level.as_neon(),
        _ => level.as_avx2().filter(|_| level.as_avx512().is_none()),
    }
}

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
    pub fn add_strip<S: Slicer, const N: usize>(
        &mut self,
        simd: S,
        rows: &[&[u8]],
        ahead: &Lookahead<N>,
    ) -> (u8, u8) {
        let (mut low, mut high, mut tiled) = (u8::MAX, u8::MIN, 0);
        if let Ok(rows) = <&[_; ROWS]>::try_from(rows) {
            tiled = rows[0].len() / S::u8s::LEN * S::u8s::LEN;
            for start in (0..tiled).step_by(RUN) {
                let bounds = add_run(simd, self, rows, start..tiled.min(start + RUN), ahead);
                (low, high) = (low.min(bounds.0), high.max(bounds.1));
            }
        }
        for rest in rows.iter().map(|row| &row[tiled..]).filter(|rest| !rest.is_empty()) {
            self.banks.add_pixels(rest);
            (low, high) = rest.iter().fold((low, high), |(low, high), &new| (low.min(new), high.max(new)));
        }
        (low, high)
    }

    /// Returns the first half of the window's sums, which has the greatest.
    #[inline(always)]
    fn add<S: Slicer>(
        &mut self,
        simd: S,
        start: u8,
        planes: [S::BitPlane; 4],
        members: S::BitPlane,
    ) -> u16x8<S> {
        let sums = &mut self.windows[usize::from(start)];
        simd.add_window(sums, planes, members);
        u16x8::from_slice(simd, &sums[..8])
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

/// Counts the tiles in `columns` of `rows`, and returns their least and greatest value.
#[simd]
fn add_run<S: Slicer, const N: usize>(
    simd: S,
    tiles: &mut Tiles,
    rows: &[&[u8]; ROWS],
    columns: Range<usize>,
    ahead: &Lookahead<N>,
) -> (u8, u8) {
    let (lanes, count) = (S::u8s::LEN, columns.len() / S::u8s::LEN);
    // `map` is not inlined here, which would hide from the loop that the lengths are equal.
    let mut parts = [&[][..]; ROWS];
    for y in 0..ROWS {
        parts[y] = &rows[y][columns.start..][..count * lanes];
    }
    let (mut least, mut greatest, mut fullest) = (u8::MAX, u8::MIN, u16x8::splat(simd, 0));
    for index in 0..count {
        // The next strip mostly follows on from its first row.
        for block in (index * ROWS * lanes / BLOCK..).take(ROWS * lanes / BLOCK) {
            ahead.fetch_source(block);
            ahead.fetch_outputs(block);
        }
        let mut tile = [S::u8s::splat(simd, 0); ROWS];
        for y in 0..ROWS {
            tile[y] = S::u8s::from_slice(simd, &parts[y][index * lanes..][..lanes]);
        }
        let [a, b, c, d, e, f, g, h] = tile;
        // As trees, so that few steps wait for each other.
        let low = a.min(b).min(c.min(d)).min(e.min(f).min(g.min(h))).reduce_min();
        let high = a.max(b).max(c.max(d)).max(e.max(f).max(g.max(h))).reduce_max();
        (least, greatest) = (least.min(low), greatest.max(high));
        let span = high - low;
        if span == 0 {
            tiles.banks.add(low, (ROWS * lanes) as u32);
        } else if span < WINDOW {
            fullest = fullest.max(tiles.add(simd, low, simd.low_planes(tile), simd.everything()));
        } else if span < S::MOST_WINDOWS * WINDOW {
            let (planes, mut start, mut uncounted) = (simd.low_planes(tile), low, simd.everything());
            while high - start >= WINDOW {
                let beyond = simd.at_least(tile, start + WINDOW);
                fullest = fullest.max(tiles.add(simd, start, planes, simd.without(uncounted, beyond)));
                (start, uncounted) = (start + WINDOW, beyond);
            }
            fullest = fullest.max(tiles.add(simd, start, planes, uncounted));
        } else {
            add_singly::<S>(&mut tiles.banks, &[a, b, c, d, e, f, g, h]);
        }
    }
    if fullest.reduce_max() >= FULL {
        tiles.settle(FULL);
    }
    (least, greatest)
}

/// Out of line, so that the pixels are loaded from the stack and not taken out of their vectors one by one.
#[inline(never)]
fn add_singly<S: Simd>(banks: &mut Banks, tile: &[S::u8s; ROWS]) {
    tile.iter().for_each(|row| banks.add_pixels(row.as_slice()));
}
