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

use std::ops::Range;

use fearless_simd::{dispatch, prelude::*};

use super::{
    Blur,
    gradient::{Operator, magnitude_of},
    ring::Ring,
};
use crate::{
    image::{PlaneMut, Point, Size},
    kernels::{
        Border, ChannelReader, Cpu, Extremes,
        cpu::Outputs,
        histogram::Counter,
        min_max::Search,
        simd::{Line, Lookahead, Upcoming},
    },
};

/// A detector's two stages, each of which looks one row up and one row down.
pub(super) trait Stages: Sync {
    type Output: Copy + Send;

    /// The gradient that the detector is built on, and the border of its input.
    fn gradient(&self) -> (Operator, Border<u8>);

    fn prepare(&self, scratch: &mut Scratch, size: Size);

    /// Stores what `decide` needs to know of row `y`.
    fn measure<S: Simd>(&self, simd: S, scratch: &mut Scratch, y: usize, lines: &[Line<'_, u8>; 3]);

    /// Writes output row `y`, once the rows above and below it are measured.
    fn decide<S: Simd>(&self, simd: S, scratch: &mut Scratch, y: usize, output: &mut [Self::Output]);
}

/// What one thread's stages pass to each other. Each detector prepares the parts that it uses.
#[derive(Default)]
pub(super) struct Scratch {
    pub dx: Ring<i16>,
    pub dy: Ring<i16>,
    pub magnitude: Ring<u8>,
    pub strength: Ring<i16>,
    pub marks: Vec<u16>,
    pub moments: [Vec<f32>; 3],
    pub peak_count: usize,
    pub candidates: Vec<super::Corner>,
}

impl Scratch {
    pub fn prepare_gradient(&mut self, size: Size) {
        self.dx.prepare(size, Border::Reflect);
        self.dy.prepare(size, Border::Reflect);
    }
}

/// Intermediate planes that somebody wants to see, each of the input's size.
#[derive(Default)]
pub(crate) struct Taps<'a> {
    pub channel: Option<PlaneMut<'a, u8>>,
    pub blurred: Option<PlaneMut<'a, u8>>,
    pub dx: Option<PlaneMut<'a, i16>>,
    pub dy: Option<PlaneMut<'a, i16>>,
    pub magnitude: Option<PlaneMut<'a, u8>>,
}

impl Outputs for Taps<'_> {
    fn take_top(&mut self, rows: usize) -> Self {
        Self {
            channel: self.channel.take_top(rows),
            blurred: self.blurred.take_top(rows),
            dx: self.dx.take_top(rows),
            dy: self.dy.take_top(rows),
            magnitude: self.magnitude.take_top(rows),
        }
    }
}

/// The figures of the channel to gather on the way.
#[derive(Default)]
pub(crate) struct Figures<'a> {
    pub counts: Option<&'a mut [u32; 256]>,
    /// With the most locations to find.
    pub extremes: Option<(&'a mut Extremes<u8>, usize)>,
}

/// Memory that one pass leaves for the next.
#[derive(Default)]
pub(crate) struct Workspace {
    pub(super) workers: Vec<Worker>,
    pub(super) trail: Vec<Point>,
    pub(super) spacing: super::spacing::Spacing,
}

/// Aligned so that no two threads write to one cache line.
#[derive(Default)]
#[repr(align(128))]
pub(super) struct Worker {
    /// The channel on its way into the blur.
    sharp: Ring<u8, 8>,
    column_sums: Vec<u16>,
    /// The detector's input.
    input: Ring<u8>,
    tapped_gradient: [Vec<i16>; 2],
    counter: Counter,
    search: Search<u8>,
    pub scratch: Scratch,
}

/// One pass over a channel. The detectors add the methods that run it.
pub(crate) struct Scan<'a> {
    pub cpu: &'a Cpu,
    pub source: ChannelReader<'a>,
    pub taps: Taps<'a>,
    pub figures: Figures<'a>,
    pub workspace: &'a mut Workspace,
}

impl<'a> Scan<'a> {
    /// A pass with no taps and no figures.
    pub fn plain(cpu: &'a Cpu, source: ChannelReader<'a>, workspace: &'a mut Workspace) -> Self {
        Self { cpu, source, taps: Taps::default(), figures: Figures::default(), workspace }
    }

    pub(super) fn run<D: Stages>(
        &mut self,
        blur: Blur,
        stages: &D,
        output: PlaneMut<'_, D::Output>,
    ) -> crate::Result<()> {
        let (cpu, size) = (self.cpu, self.source.size());
        output.expect_size(size)?;
        let Figures { counts, extremes } = std::mem::take(&mut self.figures);
        let workers = &mut self.workspace.workers;
        workers.resize_with(cpu.threads_for(size), Worker::default);
        for worker in workers.iter_mut() {
            if blur != Blur::Off {
                worker.sharp.prepare(size, Border::Reflect);
            }
            worker.input.prepare(size, stages.gradient().1);
            worker.search.restart(extremes.as_ref().map_or(0, |(_, capacity)| *capacity));
            stages.prepare(&mut worker.scratch, size);
        }

        let plan =
            Plan { source: &self.source, blur, stages, count: counts.is_some(), search: extremes.is_some() };
        let outputs = (output, std::mem::take(&mut self.taps));
        cpu.in_bands_with(size, outputs, workers, |worker, rows, (output, taps)| {
            dispatch!(cpu.simd().level, simd => plan.run_band(simd, worker, rows, output, taps));
        });

        if let Some(counts) = counts {
            counts.fill(0);
            workers.iter_mut().for_each(|worker| worker.counter.drain(cpu, counts));
        }
        if let Some((extremes, _)) = extremes {
            Search::merge(workers.iter().map(|worker| &worker.search), extremes);
        }
        Ok(())
    }
}

/// What is the same for every band.
struct Plan<'a, D> {
    source: &'a ChannelReader<'a>,
    blur: Blur,
    stages: &'a D,
    count: bool,
    search: bool,
}

impl<D: Stages> Plan<'_, D> {
    fn run_band<S: Simd>(
        &self,
        simd: S,
        worker: &mut Worker,
        band: Range<usize>,
        mut output: PlaneMut<'_, D::Output>,
        mut taps: Taps<'_>,
    ) {
        let (height, radius) = (self.source.size().height, self.blur.radius());
        let reach = radius + 2;
        let row_in_band = |y: usize| band.contains(&y).then(|| y - band.start);
        for step in band.start.saturating_sub(reach)..band.end + reach {
            // The row for a stage that runs `lag` rows behind extraction, if later stages need it.
            let due =
                |lag: usize| step.checked_sub(lag).filter(|y| y + reach >= band.start + lag && *y < height);

            if let Some(y) = due(0) {
                let pixels = if radius > 0 { worker.sharp.row_mut(y) } else { worker.input.row_mut(y) };
                self.source.read_row(simd, y, pixels);
                if let Some(row) = row_in_band(y) {
                    copy_to(&mut taps.channel, row, pixels);
                    if self.count {
                        let next = (row + 1).min(band.len() - 1);
                        let channel =
                            taps.channel.as_mut().map(|plane| Upcoming::new(plane.row_mut(next), 1));
                        let ahead = [
                            self.source.upcoming(y + 1),
                            channel.unwrap_or_default(),
                            Upcoming::new(output.row_mut(row), 1),
                        ];
                        worker.counter.add_row(simd, pixels, Lookahead(ahead));
                    }
                    if self.search {
                        worker.search.add_rows(simd, y, pixels.len(), pixels);
                    }
                }
            }
            if let Some(y) = due(radius) {
                let pixels = worker.input.row_mut(y);
                let sharp = |y| worker.sharp.row(Border::<u8>::Reflect.resolve(y, height));
                self.blur.apply(simd, y, sharp, &mut worker.column_sums, pixels);
                row_in_band(y).inspect(|&row| copy_to(&mut taps.blurred, row, pixels));
            }
            if let Some(y) = due(radius + 1) {
                let lines = worker.input.lines(y);
                self.stages.measure(simd, &mut worker.scratch, y, &lines);
                if let Some(row) = row_in_band(y) {
                    self.tap_gradient(simd, y, &lines, &mut worker.tapped_gradient, &mut taps, row);
                }
            }
            if let Some(y) = due(reach) {
                self.stages.decide(simd, &mut worker.scratch, y, output.row_mut(y - band.start));
            }
        }
    }

    #[inline]
    fn tap_gradient<S: Simd>(
        &self,
        simd: S,
        y: usize,
        lines: &[Line<'_, u8>; 3],
        spare: &mut [Vec<i16>; 2],
        taps: &mut Taps<'_>,
        row: usize,
    ) {
        if taps.dx.is_none() && taps.dy.is_none() && taps.magnitude.is_none() {
            return;
        }
        let (size, (operator, border)) = (self.source.size(), self.stages.gradient());
        spare.iter_mut().for_each(|spare| spare.resize(size.width, 0));
        let [spare_dx, spare_dy] = spare;
        let dx = taps.dx.as_mut().map_or(&mut spare_dx[..], |plane| plane.row_mut(row));
        let dy = taps.dy.as_mut().map_or(&mut spare_dy[..], |plane| plane.row_mut(row));
        operator.apply(simd, lines, dx, dy);
        clear_undefined(border, y, size.height, dx);
        clear_undefined(border, y, size.height, dy);
        if let Some(magnitude) = &mut taps.magnitude {
            magnitude_of(simd, dx, dy, magnitude.row_mut(row));
        }
    }
}

#[inline]
fn copy_to(tap: &mut Option<PlaneMut<'_, u8>>, row: usize, pixels: &[u8]) {
    if let Some(plane) = tap {
        plane.row_mut(row).copy_from_slice(pixels);
    }
}

/// Where the border leaves the gradient undefined, the detectors take it to be zero.
#[inline]
pub(super) fn clear_undefined<T: Copy + Default>(border: Border<u8>, y: usize, height: usize, row: &mut [T]) {
    if border != Border::Undefined {
        return;
    }
    if y == 0 || y == height - 1 {
        row.fill(T::default());
    }
    (row[0], row[row.len() - 1]) = Default::default();
}
