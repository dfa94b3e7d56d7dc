//! Keeps the weak ridge pixels that are joined to a strong one, on a map with two bits for each pixel.
//!
//! Each band joins every new row to the one above it, and follows weak pixels back up as far as its own top.
//! The seams between bands are then joined in the same way, with the whole map in reach. Every step of a walk
//! makes a weak pixel strong for good, so the time is linear in the pixels.

use std::{
    ops::Range,
    sync::atomic::{AtomicU64, Ordering::Relaxed},
};

use super::{STRONG, WEAK};
use crate::{
    image::Size,
    simd::{lacks_byte_shuffle, prelude::*},
};

/// The pixels in a word of the map. The leftmost is the lowest bit.
pub(super) const WORD: usize = u64::BITS as usize;

/// The ridges among a word's pixels.
#[derive(Clone, Copy)]
pub(super) struct Marks {
    pub weak: u64,
    pub strong: u64,
}

/// Atomic only so that threads can share the map: no two touch one row in the same pass.
#[derive(Default)]
pub(super) struct Word {
    weak: AtomicU64,
    strong: AtomicU64,
}

impl Word {
    #[inline(always)]
    pub fn set(&self, marks: Marks) {
        self.weak.store(marks.weak, Relaxed);
        self.strong.store(marks.strong, Relaxed);
    }

    #[inline(always)]
    fn weak(&self) -> u64 {
        self.weak.load(Relaxed)
    }

    #[inline(always)]
    fn strong(&self) -> u64 {
        self.strong.load(Relaxed)
    }
}

/// The ridges of an image.
#[derive(Default)]
pub(super) struct RidgeMap {
    /// Each row ends in an empty word, so that no walk wraps round to the next.
    words: Vec<Word>,
    stride: usize,
}

impl RidgeMap {
    pub fn prepare(&mut self, size: Size) {
        let stride = size.width.div_ceil(WORD) + 1;
        if stride != self.stride {
            self.words.clear();
        }
        self.words.resize_with(stride * size.height, Word::default);
        self.stride = stride;
    }

    #[inline]
    pub fn row(&self, y: usize) -> &[Word] {
        &self.words[y * self.stride..][..self.stride - 1]
    }

    /// Lets the strong pixels of row `y` and of the row above spread, without leaving `rows`.
    #[inline(always)]
    pub fn join(&self, y: usize, rows: Range<usize>, trail: &mut Trail) {
        let (stride, words) = (self.stride, &self.words[rows.start * self.stride..rows.end * self.stride]);
        let lower_start = (y - rows.start) * stride;
        let upper_start = lower_start.saturating_sub(stride);
        let (upper, lower) = (&words[upper_start..][..stride], &words[lower_start..][..stride]);
        let mut walk = Walk { words, stride, trail };
        for (x, (above, below)) in upper.iter().zip(lower).enumerate() {
            let strong = above.strong() | below.strong();
            if strong == 0 {
                continue;
            }
            if widen(strong) & (above.weak() | below.weak()) != 0 {
                walk.promote(upper_start + x, widen(strong));
                walk.promote(lower_start + x, widen(strong));
            }
            walk.reach_sideways([upper_start + x, lower_start + x], strong);
        }
        walk.finish();
    }

    /// Writes the strong pixels of row `y`, and returns their number.
    #[simd]
    pub fn draw_edges<S: Simd>(&self, simd: S, y: usize, output: &mut [u8]) -> usize {
        draw(simd, self.row(y), output, |word| Marks { weak: 0, strong: word.strong() })
    }

    /// Writes the strong and the weak pixels of row `y`.
    #[simd]
    pub fn draw_ridges<S: Simd>(&self, simd: S, y: usize, output: &mut [u8]) {
        draw(simd, self.row(y), output, |word| Marks { weak: word.weak(), strong: word.strong() });
    }
}

/// Returns the number of strong pixels.
#[inline(always)]
fn draw<S: Simd>(simd: S, words: &[Word], output: &mut [u8], marks: impl Fn(&Word) -> Marks) -> usize {
    let (whole, rest) = output.as_chunks_mut();
    let mut count = 0;
    for (word, pixels) in words.iter().zip(whole) {
        count += draw_word(simd, marks(word), pixels);
    }
    if let (Some(word), 1..) = (words.last(), rest.len()) {
        let mut pixels = [0; WORD];
        count += draw_word(simd, marks(word), &mut pixels);
        rest.copy_from_slice(&pixels[..rest.len()]);
    }
    count
}

#[inline(always)]
fn draw_word<S: Simd>(simd: S, Marks { weak, strong }: Marks, pixels: &mut [u8; WORD]) -> usize {
    // The test costs a wide vector more than it saves.
    if S::u8s::LEN == 16 && weak | strong == 0 {
        *pixels = [0; WORD];
        return 0;
    }
    for (step, part) in pixels.chunks_exact_mut(S::u8s::LEN).enumerate() {
        let x = step * S::u8s::LEN;
        let (weak, strong) = (bytes_of(simd, weak >> x), bytes_of(simd, strong >> x));
        (weak & WEAK | strong & STRONG).store_slice(part);
    }
    strong.count_ones() as usize
}

/// A lane of 255 or 0 for each of the lowest `bits`.
#[inline(always)]
fn bytes_of<S: Simd>(simd: S, bits: u64) -> S::u8s {
    let mask = if lacks_byte_shuffle(simd) {
        let repeated = S::u64s::from_fn(simd, |byte| (bits >> (8 * byte) & 0xFF) * 0x0101_0101_0101_0101);
        (repeated & 0x8040_2010_0804_0201).to_bytes().simd_ne(0)
    } else {
        S::mask8s::from_bitmask(simd, bits)
    };
    mask.to_vector().cast_unsigned()
}

/// Pixels that have become strong and whose neighbours are yet to be seen, with the index of their word.
pub(super) type Trail = Vec<(usize, u64)>;

struct Walk<'a> {
    words: &'a [Word],
    stride: usize,
    trail: &'a mut Trail,
}

impl Walk<'_> {
    /// Makes strong each run of weak pixels that has one of `touched`, if there is a word at `index`.
    #[inline(always)]
    fn promote(&mut self, index: usize, touched: u64) {
        let Some(word) = self.words.get(index) else { return };
        let weak = word.weak();
        let seeds = weak & touched;
        if seeds != 0 {
            let leftwards = run_up(weak.reverse_bits(), seeds.reverse_bits()).reverse_bits();
            let runs = seeds | run_up(weak, seeds) | leftwards;
            word.set(Marks { weak: weak ^ runs, strong: word.strong() | runs });
            self.trail.push((index, runs));
        }
    }

    #[inline(always)]
    fn finish(&mut self) {
        while let Some((index, pixels)) = self.trail.pop() {
            let (above, below) = (index.wrapping_sub(self.stride), index + self.stride);
            self.promote(above, widen(pixels));
            self.promote(below, widen(pixels));
            self.reach_sideways([above, index, below], pixels);
        }
    }

    /// Lets `pixels` touch the words left and right of those at `indices`.
    #[inline(always)]
    fn reach_sideways<const N: usize>(&mut self, indices: [usize; N], pixels: u64) {
        if pixels & (1 | 1 << (WORD - 1)) != 0 {
            for index in indices {
                self.promote(index.wrapping_sub(1), pixels << (WORD - 1));
                self.promote(index.wrapping_add(1), pixels >> (WORD - 1));
            }
        }
    }
}

/// `pixels` with their left and right neighbours.
#[inline(always)]
fn widen(pixels: u64) -> u64 {
    pixels | pixels << 1 | pixels >> 1
}

/// The bits of `runs` that a carry from `seeds` clears: up to each run's top, but for further seeds.
#[inline(always)]
fn run_up(runs: u64, seeds: u64) -> u64 {
    runs & !runs.wrapping_add(seeds)
}
