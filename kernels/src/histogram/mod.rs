//! Histograms. Every kind counts the 256 values first and groups them into bins afterwards.

mod banks;
#[cfg(target_arch = "x86_64")]
mod bit_sliced;
mod pairs;
#[cfg(any(target_arch = "aarch64", target_arch = "x86_64"))]
mod tiles;

use std::ops::Range;

use ::fearless_simd::Level;

use crate::{
    Cpu, Result,
    error::require,
    image::Plane,
    simd::{Lookahead, prelude::*},
};

/// The rows that a [`Counter`] is best given together.
#[inline(always)]
pub(super) fn strip_rows(_level: Level) -> usize {
    cfg_select! {
        any(target_arch = "aarch64", target_arch = "x86_64") => tiles::slicer(_level).map_or(1, |_| tiles::ROWS),
        _ => 1,
    }
}

/// Equal bins over the values from `offset` up to, but not including, `offset + range`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Binning {
    bins: usize,
    offset: usize,
    range: usize,
}

impl Binning {
    /// Fails unless `bins` is from 1 to 256, `range` is at least 1, and `offset + range` is at most 256.
    pub fn new(bins: usize, offset: usize, range: usize) -> Result<Self> {
        require((1..=256).contains(&bins), "bins", "from 1 to 256", bins)?;
        require(range > 0, "range", "at least 1", range)?;
        let end = offset.saturating_add(range);
        require(end <= 256, "offset + range", "at most 256", end)?;
        Ok(Self { bins, offset, range })
    }

    /// The number of bins.
    pub fn bins(self) -> usize {
        self.bins
    }

    /// The least value that is counted.
    pub fn offset(self) -> usize {
        self.offset
    }

    /// The number of values that are counted.
    pub fn range(self) -> usize {
        self.range
    }

    /// Overwrites `bins` with the grouped `counts` of each value. Panics if `bins` is too short.
    pub fn group(self, counts: &[u32; 256], bins: &mut [u32]) {
        bins.fill(0);
        for (step, count) in counts[self.offset..][..self.range].iter().enumerate() {
            bins[step * self.bins / self.range] += count;
        }
    }
}

impl Default for Binning {
    /// One bin for each value.
    fn default() -> Self {
        Self { bins: 256, offset: 0, range: 256 }
    }
}

impl Cpu {
    /// How often each value occurs.
    ///
    /// ```
    /// use framescope_kernels::{Cpu, image::*};
    ///
    /// let counts = Cpu::new().histogram(Plane::new(&[7, 7, 255], Size::new(3, 1))?);
    /// assert_eq!((counts[7], counts[8], counts[255]), (2, 0, 1));
    /// # Ok::<(), framescope_kernels::Error>(())
    /// ```
    pub fn histogram(&self, input: Plane<'_, u8>) -> [u32; 256] {
        if self.is_scalar() {
            return crate::scalar::histogram(input);
        }
        let mut counters: Vec<_> = (0..self.threads_for(input.size())).map(|_| Counter::default()).collect();
        self.in_bands_with(input.size(), (), &mut counters, |counter, rows, ()| {
            vectorize!(self, simd => counter.add_band(simd, input, rows));
        });
        let mut counts = [0; 256];
        counters.iter_mut().for_each(|counter| counter.drain(self, &mut counts));
        counts
    }

    /// Overwrites `bins` with a histogram in which pixel `p` counts in bin `(p - offset) * bins / range`.
    ///
    /// ```
    /// use framescope_kernels::{Binning, Cpu, image::*};
    ///
    /// let plane = Plane::new(&[9, 10, 19, 20, 30], Size::new(5, 1))?;
    /// let mut bins = [0; 2];
    /// Cpu::new().histogram_binned(plane, Binning::new(2, 10, 20)?, &mut bins)?;
    /// assert_eq!(bins, [2, 1]);
    /// # Ok::<(), framescope_kernels::Error>(())
    /// ```
    pub fn histogram_binned(&self, input: Plane<'_, u8>, binning: Binning, bins: &mut [u32]) -> Result<()> {
        require(bins.len() == binning.bins, "the output's length", "the number of bins", bins.len())?;
        binning.group(&self.histogram(input), bins);
        Ok(())
    }
}

/// One thread's count of the values in the rows that it has seen. Only the method in use gets its tables.
#[derive(Default)]
pub(super) struct Counter {
    pairs: Option<Box<pairs::Pairs>>,
    #[cfg(target_arch = "x86_64")]
    bit_sliced: Option<Box<bit_sliced::BitSliced>>,
    #[cfg(any(target_arch = "aarch64", target_arch = "x86_64"))]
    tiles: Option<Box<tiles::Tiles>>,
}

impl Counter {
    #[inline(always)]
    fn add_band<S: Simd>(&mut self, simd: S, input: Plane<'_, u8>, rows: Range<usize>) {
        let strip_rows = strip_rows(simd.level());
        if strip_rows == 1 {
            return input.runs(rows).for_each(|(_, run)| self.add_row(simd, run, &Lookahead::nothing()));
        }
        for top in rows.clone().step_by(strip_rows) {
            self.add_strip(
                simd,
                top..rows.end.min(top + strip_rows),
                |y| input.row(y),
                &Lookahead::nothing(),
            );
        }
    }

    /// Counts from one to [`strip_rows`] `rows`, and returns a least and a greatest value that none exceeds.
    #[inline(always)]
    pub fn add_strip<'a, S: Simd, const N: usize>(
        &mut self,
        simd: S,
        rows: Range<usize>,
        row: impl Fn(usize) -> &'a [u8],
        ahead: &Lookahead<N>,
    ) -> (u8, u8) {
        #[cfg(any(target_arch = "aarch64", target_arch = "x86_64"))]
        if let Some(slicer) = tiles::slicer(simd.level()) {
            let mut strip = [&[][..]; tiles::ROWS];
            strip.iter_mut().zip(rows.clone()).for_each(|(slot, y)| *slot = row(y));
            return self.tiles.get_or_insert_default().add_strip(slicer, &strip[..rows.len()], ahead);
        }
        rows.for_each(|y| self.add_row(simd, row(y), ahead));
        (u8::MIN, u8::MAX)
    }

    #[inline]
    fn add_row<S: Simd, const N: usize>(&mut self, simd: S, row: &[u8], ahead: &Lookahead<N>) {
        #[cfg(target_arch = "x86_64")]
        if let Some(avx512) = simd.level().as_avx512() {
            return self.bit_sliced.get_or_insert_default().add_row(avx512, row, ahead);
        }
        self.pairs.get_or_insert_default().add_row(simd, row, ahead);
    }

    /// Adds what was counted to `counts`, and starts again from nothing.
    pub fn drain(&mut self, cpu: &Cpu, counts: &mut [u32; 256]) {
        #[cfg(target_arch = "x86_64")]
        if let (Some(avx512), Some(counter)) = (cpu.simd().level().as_avx512(), &mut self.bit_sliced) {
            return counter.drain(avx512, counts);
        }
        #[cfg(any(target_arch = "aarch64", target_arch = "x86_64"))]
        if let Some(counter) = &mut self.tiles {
            counter.drain(counts);
        }
        if let Some(counter) = &mut self.pairs {
            vectorize!(cpu, simd => counter.drain(simd, counts));
        }
    }
}
