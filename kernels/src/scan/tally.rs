//! The histogram and the extremes of the channel, gathered while each row is in cache.

use crate::{
    Cpu, Extremes,
    histogram::Counter,
    min_max::Search,
    simd::{Lookahead, prelude::*},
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
    pub(super) fn collect(self, cpu: &Cpu, workers: &mut [super::Worker]) {
        if let Some(counts) = self.counts {
            counts.fill(0);
            workers.iter_mut().for_each(|worker| worker.share.counter.drain(cpu, counts));
        }
        if let Some((extremes, _)) = self.extremes {
            Search::merge(workers.iter().map(|worker| &worker.share.search), extremes);
        }
    }
}

/// One thread's share of a [`Tally`].
#[derive(Default)]
pub(super) struct Share {
    counting: bool,
    searching: bool,
    counter: Counter,
    search: Search<u8>,
}

impl Share {
    pub fn restart(&mut self, tally: &Tally<'_>) {
        (self.counting, self.searching) = (tally.counts.is_some(), tally.extremes.is_some());
        self.search.restart(tally.extremes.as_ref().map_or(0, |(_, capacity)| *capacity));
    }

    /// Takes in row `y`. Counting is slow enough to fetch the rows of `ahead` meanwhile.
    #[inline(always)]
    pub fn add_row<S: Simd, const N: usize>(
        &mut self,
        simd: S,
        y: usize,
        pixels: &[u8],
        ahead: impl FnOnce() -> Lookahead<N>,
    ) {
        if self.counting {
            self.counter.add_row(simd, pixels, ahead());
        }
        if self.searching {
            self.search.add_rows(simd, y, pixels.len(), pixels);
        }
    }
}
