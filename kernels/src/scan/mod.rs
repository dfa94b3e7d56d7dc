//! The fused pass: every stage advances a row at a time, a few rows behind the one before it.
//!
//! ```text
//! extract ─┬─ (blur) ─ measure ─ decide ─ output
//!          ├─ histogram
//!          └─ min/max
//! ```
//!
//! A band starts early and ends late by the rows that its stages look at, so bands need nothing from
//! each other. Rows between the stages live in rings; a whole plane is written only for a tap.
//!
//! Give a [`Scan`] to one of the finders, such as [`PeakFinder::scan`](crate::PeakFinder::scan), or run it with
//! a [`RowDetector`] of your own.

mod detector;
mod ring;
mod tally;
mod taps;
mod worker;

pub use detector::RowDetector;
pub use ring::Ring;
pub use tally::Tally;
pub use taps::Taps;
use worker::{Plan, Worker};

use crate::{Blur, Cpu, Result, image::PlaneMut, vectorize};
pub use crate::{extract::ChannelReader, gradient::Operator};

/// Memory that one pass leaves for the next, whatever their detectors.
#[derive(Default)]
pub struct Workspace {
    workers: Vec<Worker>,
    pub(crate) scalar: crate::scalar::Memory,
}

impl Workspace {
    /// Runs `pass` with a worker for each of `threads`, and gathers their shares of `tally`.
    fn tallying(&mut self, cpu: &Cpu, threads: usize, tally: Tally<'_>, pass: impl FnOnce(&mut [Worker])) {
        // Taken out, so that a pass that panics leaves no half-counted frame to the next.
        let mut workers = std::mem::take(&mut self.workers);
        workers.resize_with(threads, Worker::default);
        workers.iter_mut().for_each(|worker| worker.share.restart(cpu, &tally));
        pass(&mut workers);
        tally.collect(cpu, &mut workers);
        self.workers = workers;
    }
}

/// One pass over a channel.
pub struct Scan<'a> {
    /// The SIMD level and the threads.
    pub cpu: &'a Cpu,
    /// The channel.
    pub source: ChannelReader<'a>,
    /// The intermediate planes to write.
    pub taps: Taps<'a>,
    /// The figures to gather.
    pub tally: Tally<'a>,
    /// The pass's memory.
    pub workspace: &'a mut Workspace,
}

impl<'a> Scan<'a> {
    /// A pass with no taps and no tally.
    pub fn new(cpu: &'a Cpu, source: ChannelReader<'a>, workspace: &'a mut Workspace) -> Self {
        Self { cpu, source, taps: Taps::default(), tally: Tally::default(), workspace }
    }

    /// Fills the taps and the tally, and has `detector` write `output` from the channel after `blur`.
    ///
    /// `scratch` is left with one element for each thread that was used. Keep it for the next pass.
    pub fn run<D: RowDetector>(
        self,
        blur: Blur,
        detector: &D,
        scratch: &mut Vec<D::Scratch>,
        output: PlaneMut<'_, D::Output>,
    ) -> Result<()> {
        let Self { cpu, source, taps, tally, workspace } = self;
        let (size, plan) = (source.size(), Plan { source: &source, blur, detector });
        output.expect_size(size)?;
        taps.expect_size(size)?;
        scratch.resize_with(cpu.threads_for(size), Default::default);
        scratch.iter_mut().for_each(|scratch| detector.prepare(scratch, size));
        workspace.tallying(cpu, scratch.len(), tally, |workers| {
            workers.iter_mut().for_each(|worker| worker.prepare(&plan));
            let states = workers.iter_mut().zip(scratch);
            cpu.share_bands(size, (output, taps), states, |(worker, scratch), rows, band| {
                vectorize!(cpu, simd => worker.detect_band(simd, &plan, scratch, rows, band));
            });
        });
        Ok(())
    }

    /// Fills the channel's tap and the tally alone. Panics if that tap is not of the source's size.
    pub fn run_without_detector(self) {
        if self.cpu.is_scalar() {
            return crate::scalar::front(self);
        }
        let Self { cpu, source, taps: Taps { channel, .. }, tally, workspace } = self;
        let size = source.size();
        channel.iter().for_each(|tap| assert_eq!(tap.size(), size, "the channel's tap has the wrong size"));
        workspace.tallying(cpu, cpu.threads_for(size), tally, |workers| {
            cpu.in_bands_with(size, channel, workers, |worker, rows, channel| {
                vectorize!(cpu, simd => worker.tally_band(simd, &source, rows, channel));
            });
        });
    }
}
