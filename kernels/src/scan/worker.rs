//! One thread's way through a band.

use std::ops::Range;

use super::{ChannelReader, Ring, RowDetector, Taps, tally::Share};
use crate::{
    Blur, Border,
    extract::Rooms,
    image::{PlaneMut, Size},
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
    rooms: Rooms,
    /// The channel on its way into the blur.
    sharp: Ring<u8>,
    column_sums: Vec<u16>,
    /// The detector's input.
    input: Ring<u8>,
    tapped_gradient: [Vec<i16>; 2],
    /// The channel, when neither a detector nor a tap takes it.
    untapped: Ring<u8>,
    pub share: Share,
}

impl Worker {
    pub fn prepare<D: RowDetector>(&mut self, plan: &Plan<'_, D>) {
        let (size, input_rows) = (plan.source.size(), 2 * Plan::<D>::INPUT_REACH + 1);
        let tallied_rows = self.share.rows_needed();
        if plan.blur == Blur::Off {
            self.input.prepare(size, input_rows.max(tallied_rows), plan.detector.border());
        } else {
            self.sharp.prepare(size, (2 * plan.blur.radius() + 1).max(tallied_rows), Border::Reflect);
            self.input.prepare(size, input_rows, plan.detector.border());
        }
    }

    #[inline(always)]
    pub fn tally_band<S: Simd>(
        &mut self,
        simd: S,
        source: &ChannelReader<'_>,
        band: Range<usize>,
        mut channel: Option<PlaneMut<'_, u8>>,
    ) {
        self.rooms.forget();
        if channel.is_none() {
            self.untapped.prepare(source.size(), self.share.rows_needed(), Border::Undefined);
        }
        for (row, y) in band.clone().enumerate() {
            let pixels = channel.as_mut().map_or_else(|| self.untapped.row_mut(y), |tap| tap.row_mut(row));
            source.read_row(simd, y, &mut self.rooms, pixels);
            let pixels = |y| match &channel {
                Some(tap) => tap.view().row(y - band.start),
                None => self.untapped.row(y),
            };
            let ahead =
                || Lookahead { source: source.upcoming(y + 1), outputs: [upcoming(&channel, row + 1)] };
            self.share.add_row(simd, y, &band, pixels, ahead);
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
        self.rooms.forget();
        for step in band.start.saturating_sub(reach)..band.end + reach {
            // The row for a stage that runs `lag` rows behind extraction, if later stages need it.
            let due =
                |lag: usize| step.checked_sub(lag).filter(|y| y + reach >= band.start + lag && *y < height);

            if let Some(y) = due(0) {
                let channel = if radius > 0 { &mut self.sharp } else { &mut self.input };
                source.read_row(simd, y, &mut self.rooms, channel.row_mut(y));
                if let Some(row) = row_in_band(y) {
                    copy_to(&mut taps.channel, row, channel.row(y));
                    let ahead = || Lookahead {
                        source: source.upcoming(y + 1),
                        outputs: [
                            upcoming(&taps.channel, row + 1),
                            upcoming(&taps.magnitude, row),
                            Upcoming::new(output.row_mut(row), 1),
                        ],
                    };
                    self.share.add_row(simd, y, &band, |y| channel.row(y), ahead);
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
                    match detector.measured_magnitude(scratch, y) {
                        Some(magnitude) if !taps.want_words() => {
                            copy_to(&mut taps.magnitude, row, magnitude);
                        }
                        _ => {
                            let (gradient, lines) =
                                ((detector.gradient(), detector.border()), self.input.lines(y));
                            let (is_outermost, spare) =
                                (y == 0 || y == height - 1, &mut self.tapped_gradient);
                            taps.write_gradient(simd, gradient, &lines, is_outermost, spare, row);
                        }
                    }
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
