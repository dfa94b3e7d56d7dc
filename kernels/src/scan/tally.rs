//! The histogram and the extremes of the channel, gathered while each row is in cache.

use std::ops::Range;

use crate::{
    Cpu, Extremes,
    histogram::{Counter, strip_rows},
    min_max::Search,
    simd::{Lookahead, PREFETCHES, prelude::*},
};

/// The figures of the channel to gather on the way. Each is overwritten.
#[derive(Default)]
pub struct Tally<'a> {
    /// How often each value occurs.
    pub counts: Option<&'a mut [u32; 256]>,
    /// The extremes, and the most locations to find of each.
    pub extremes: Option<(&'a mut Extremes<u8>, usize)>,
}

impl Tally<'_> {
    /// Adds up the threads' shares.
    pub(super) fn collect(mut self, cpu: &Cpu, workers: &mut [super::Worker]) {
        if let Some(counts) = &mut self.counts {
            counts.fill(0);
            workers.iter_mut().for_each(|worker| worker.share.counter.drain(cpu, counts));
        }
        if let Some((extremes, _)) = self.extremes {
            Search::merge(workers.iter().map(|worker| &worker.share.search), extremes);
            if let Some(counts) = self.counts {
                extremes.min.count = counts[usize::from(extremes.min.value)];
                extremes.max.count = counts[usize::from(extremes.max.value)];
            }
        }
    }
}

/// One thread's share of a [`Tally`].
#[derive(Default)]
pub(super) struct Share {
    counting: bool,
    searching: bool,
    rows_needed: usize,
    counter: Counter,
    search: Search<u8>,
}

impl Share {
    pub fn restart(&mut self, cpu: &Cpu, tally: &Tally<'_>) {
        (self.counting, self.searching) = (tally.counts.is_some(), tally.extremes.is_some());
        self.rows_needed = if self.counting { strip_rows(cpu.simd().level()) } else { 1 };
        self.search.restart(tally.extremes.as_ref().map_or(0, |(_, capacity)| *capacity), self.counting);
    }

    /// How many of the latest rows [`add_row`](Self::add_row) reads.
    #[inline]
    pub fn rows_needed(&self) -> usize {
        self.rows_needed
    }

    /// Takes in row `y` of `band`, now or with the rest of its strip. The rows of `ahead` are fetched
    /// meanwhile.
    #[inline(always)]
    pub fn add_row<'a, S: Simd, const N: usize>(
        &mut self,
        simd: S,
        y: usize,
        band: &Range<usize>,
        row: impl Fn(usize) -> &'a [u8],
        ahead: impl FnOnce() -> Lookahead<N>,
    ) {
        let (mut strip, mut bounds) = (y..y + 1, (u8::MIN, u8::MAX));
        let (strip_rows, ahead) =
            (strip_rows(simd.level()), || if PREFETCHES { ahead() } else { Lookahead::default() });
        if self.counting {
            strip.start = band.start + (y - band.start) / strip_rows * strip_rows;
            if strip.len() < strip_rows && strip.end < band.end {
                return;
            }
            bounds = self.counter.add_strip(simd, strip.clone(), &row, &ahead());
        } else {
            ahead().fetch_source_row(row(y).len());
        }
        for y in strip {
            if self.searching && self.search.is_open_to(bounds) {
                self.search.add_rows(simd, y, row(y).len(), row(y));
            }
        }
    }
}
