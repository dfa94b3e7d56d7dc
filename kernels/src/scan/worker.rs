//! One thread's way through a band.

use std::ops::Range;

use super::{ChannelReader, Ring, RowDetector, Taps, tally::Share};
use crate::{
    Blur, Border,
    image::{PlaneMut, Size, row_or_spare},
    simd::{Lookahead, Upcoming, prelude::*},
};

/// What is the same for every band.
pub(super) struct Plan<'a, D> {
    pub source: &'a ChannelReader<'a>,
    pub blur: Blur,
    pub detector: &'a D,
}

impl<D: RowDetector> Plan<'_, D> {
    /// The gradient's taps look one row away, even if the detector does not.
    const INPUT_REACH: usize = if D::MEASURE_REACH > 1 { D::MEASURE_REACH } else { 1 };
}

/// Aligned so that no two threads write to one cache line.
#[derive(Default)]
#[repr(align(128))]
pub(super) struct Worker {
    /// The channel on its way into the blur.
    sharp: Ring<u8>,
    column_sums: Vec<u16>,
    /// The detector's input.
    input: Ring<u8>,
    tapped_gradient: [Vec<i16>; 2],
    /// The channel's row, when neither a detector nor a tap takes it.
    untapped: Vec<u8>,
    pub share: Share,
}

impl Worker {
    pub fn prepare<D: RowDetector>(&mut self, plan: &Plan<'_, D>) {
        let size = plan.source.size();
        if plan.blur != Blur::Off {
            self.sharp.prepare(size, 2 * plan.blur.radius() + 1, Border::Reflect);
        }
        self.input.prepare(size, 2 * Plan::<D>::INPUT_REACH + 1, plan.detector.border());
    }

    #[inline(always)]
    pub fn tally_band<S: Simd>(
        &mut self,
        simd: S,
        source: &ChannelReader<'_>,
        band: Range<usize>,
        mut channel: Option<PlaneMut<'_, u8>>,
    ) {
        for (row, y) in band.enumerate() {
            let ahead = Lookahead([source.upcoming(y + 1), upcoming(&channel, row + 1)]);
            let pixels = row_or_spare(&mut channel, row, &mut self.untapped, source.size().width);
            source.read_row(simd, y, pixels);
            self.share.add_row(simd, y, pixels, || ahead);
        }
    }

    #[inline(always)]
    pub fn detect_band<S: Simd, D: RowDetector>(
        &mut self,
        simd: S,
        &Plan { source, blur, detector }: &Plan<'_, D>,
        scratch: &mut D::Scratch,
        band: Range<usize>,
        (mut output, mut taps): (PlaneMut<'_, D::Output>, Taps<'_>),
    ) {
        let (Size { height, .. }, radius) = (source.size(), blur.radius());
        let measure_lag = radius + Plan::<D>::INPUT_REACH;
        let reach = measure_lag + D::DECIDE_REACH;
        let row_in_band = |y: usize| band.contains(&y).then(|| y - band.start);
        for step in band.start.saturating_sub(reach)..band.end + reach {
            // The row for a stage that runs `lag` rows behind extraction, if later stages need it.
            let due =
                |lag: usize| step.checked_sub(lag).filter(|y| y + reach >= band.start + lag && *y < height);

            if let Some(y) = due(0) {
                let pixels = if radius > 0 { self.sharp.row_mut(y) } else { self.input.row_mut(y) };
                source.read_row(simd, y, pixels);
                if let Some(row) = row_in_band(y) {
                    copy_to(&mut taps.channel, row, pixels);
                    self.share.add_row(simd, y, pixels, || {
                        let output = Upcoming::new(output.row_mut(row), 1);
                        Lookahead([source.upcoming(y + 1), upcoming(&taps.channel, row + 1), output])
                    });
                }
            }
            if let Some(y) = due(radius) {
                if radius > 0 {
                    let sharp = |y| self.sharp.row(y);
                    blur.apply(simd, y, height, sharp, &mut self.column_sums, self.input.row_mut(y));
                }
                if let (Some(blurred), Some(row)) = (&mut taps.blurred, row_in_band(y)) {
                    blurred.row_mut(row).copy_from_slice(self.input.row(y));
                }
            }
            if let Some(y) = due(measure_lag) {
                detector.measure(simd, scratch, y, &self.input);
                if taps.want_gradient()
                    && let Some(row) = row_in_band(y)
                {
                    let (gradient, lines) = ((detector.gradient(), detector.border()), self.input.lines(y));
                    let is_outermost = y == 0 || y == height - 1;
                    taps.write_gradient(simd, gradient, &lines, is_outermost, &mut self.tapped_gradient, row);
                }
            }
            if let Some(y) = due(reach) {
                detector.decide(simd, scratch, y, output.row_mut(y - band.start));
            }
        }
    }
}

#[inline]
fn copy_to(tap: &mut Option<PlaneMut<'_, u8>>, row: usize, pixels: &[u8]) {
    if let Some(plane) = tap {
        plane.row_mut(row).copy_from_slice(pixels);
    }
}

#[inline]
fn upcoming(tap: &Option<PlaneMut<'_, u8>>, row: usize) -> Upcoming {
    match tap {
        Some(plane) if row < plane.size().height => Upcoming::new(plane.view().row(row), 1),
        _ => Upcoming::default(),
    }
}
