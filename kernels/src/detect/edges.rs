//! Canny edges with OpenCV's conventions: 3x3 Sobel, L1 magnitude and a replicated border.

use std::ops::Range;

use super::{
    hysteresis::{RidgeMap, Trail},
    ridges::{self, Thresholds},
    window::Window,
};
use crate::{
    Blur, Cpu, Result,
    image::{Plane, PlaneMut, Size},
    scan::{ChannelReader, Operator, Ring, RowDetector, Scan, Workspace},
    simd::prelude::*,
};

/// A ridge pixel above the high threshold, and every pixel of a finished edge.
pub(crate) const STRONG: u8 = 255;
/// A ridge pixel between the thresholds, which stays only if it is joined to a strong one.
pub(crate) const WEAK: u8 = 127;

/// The parameters of [`Cpu::edges`]. As in OpenCV, the two thresholds swap if `low` is the greater.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct EdgeOptions {
    /// The smoothing before the gradient.
    pub blur: Blur,
    /// An edge continues through magnitudes greater than this. The default is 50.
    pub low: u16,
    /// An edge starts at a magnitude greater than this. The default is 150.
    pub high: u16,
}

impl EdgeOptions {
    /// The defaults, for use in constants.
    pub const DEFAULT: Self = Self { blur: Blur::Off, low: 50, high: 150 };
}

impl Default for EdgeOptions {
    fn default() -> Self {
        Self::DEFAULT
    }
}

impl Cpu {
    /// Writes 255 on the edges that `cv2.Canny` finds and 0 elsewhere, and returns their number of pixels.
    ///
    /// ```
    /// use framescope_kernels::{Cpu, EdgeOptions, image::*};
    ///
    /// let step = PlaneBuf::from_fn(Size::new(4, 3), |x, _| if x < 2 { 0 } else { 200 });
    /// let mut edges = PlaneBuf::new(step.size());
    /// assert_eq!(Cpu::new().edges(step.view(), &EdgeOptions::default(), edges.view_mut())?, 3);
    /// assert_eq!(edges.view().row(1), [0, 255, 0, 0]);
    /// # Ok::<(), framescope_kernels::Error>(())
    /// ```
    pub fn edges(
        &self,
        input: Plane<'_, u8>,
        options: &EdgeOptions,
        output: PlaneMut<'_, u8>,
    ) -> Result<usize> {
        EdgeFinder::default().find(self, input, options, output)
    }
}

/// Finds Canny edges, and keeps its memory from one image to the next.
#[derive(Default)]
pub struct EdgeFinder {
    workspace: Workspace,
    memory: Memory,
}

impl EdgeFinder {
    /// As [`Cpu::edges`].
    pub fn find(
        &mut self,
        cpu: &Cpu,
        input: Plane<'_, u8>,
        options: &EdgeOptions,
        output: PlaneMut<'_, u8>,
    ) -> Result<usize> {
        let scan = Scan::new(cpu, ChannelReader::whole(input)?, &mut self.workspace);
        find_edges(scan, &mut self.memory, options, None, output)
    }

    /// The same as a part of `scan`. `ridges` gets the pixels as they are before hysteresis: 255 for a strong
    /// one and 127 for a weak one.
    pub fn scan(
        &mut self,
        scan: Scan<'_>,
        options: &EdgeOptions,
        ridges: Option<PlaneMut<'_, u8>>,
        output: PlaneMut<'_, u8>,
    ) -> Result<usize> {
        find_edges(scan, &mut self.memory, options, ridges, output)
    }
}

#[derive(Default)]
struct Memory {
    scratch: Vec<Scratch>,
    map: RidgeMap,
    trail: Trail,
}

fn find_edges(
    scan: Scan<'_>,
    Memory { scratch, map, trail }: &mut Memory,
    options: &EdgeOptions,
    ridges: Option<PlaneMut<'_, u8>>,
    mut output: PlaneMut<'_, u8>,
) -> Result<usize> {
    if scan.cpu.is_scalar() {
        return crate::scalar::edges(scan, options, ridges, output);
    }
    let (cpu, size) = (scan.cpu, scan.source.size());
    output.expect_size(size)?;
    map.prepare(size);
    let thresholds = Thresholds::new(options.low, options.high);
    let canny = Canny { thresholds, map, draws_ridges: ridges.is_some() };
    match ridges {
        Some(ridges) => scan.run(options.blur, &canny, scratch, ridges)?,
        None => scan.run(options.blur, &canny, scratch, output.reborrow())?,
    }
    for &y in scratch.iter().flat_map(|scratch| &scratch.seams) {
        map.join(y, 0..size.height, trail);
    }
    cpu.in_bands_with(size, output, scratch, |scratch, rows, mut band| {
        vectorize!(cpu, simd => for (y, row) in rows.zip(band.rows_mut()) {
            scratch.edge_pixels += map.draw_edges(simd, y, row);
        });
    });
    Ok(scratch.iter().map(|scratch| scratch.edge_pixels).sum())
}

/// Fills `map`. The pass's output is written only if it is to show the ridges.
struct Canny<'a> {
    thresholds: Thresholds,
    map: &'a RidgeMap,
    draws_ridges: bool,
}

#[derive(Default)]
#[repr(align(128))]
struct Scratch {
    slopes: Window,
    /// The rows that this thread has decided since it last skipped any.
    band: Range<usize>,
    /// The first rows of its bands, which are not yet joined to the rows above them.
    seams: Vec<usize>,
    trail: Trail,
    edge_pixels: usize,
}

impl RowDetector for Canny<'_> {
    type Output = u8;
    type Scratch = Scratch;
    const MEASURE_REACH: usize = 1;
    const DECIDE_REACH: usize = 1;

    fn gradient(&self) -> Operator {
        Operator::SobelSum
    }

    fn prepare(&self, scratch: &mut Scratch, size: Size) {
        scratch.slopes.prepare(size);
        scratch.seams.clear();
        (scratch.band, scratch.edge_pixels) = (0..0, 0);
    }

    fn measure<S: Simd>(&self, simd: S, scratch: &mut Scratch, y: usize, input: &Ring<u8>) {
        ridges::measure_slopes(simd, self.thresholds, &input.lines(y), scratch.slopes.row_mut(y));
    }

    #[simd]
    fn decide<S: Simd>(&self, simd: S, scratch: &mut Scratch, y: usize, output: &mut [u8]) {
        let (slopes, thresholds) = (scratch.slopes.around(y), self.thresholds);
        for (index, word) in (0..).zip(self.map.row(y)) {
            word.set(ridges::mark(simd, thresholds, slopes, index));
        }
        if self.draws_ridges {
            self.map.draw_ridges(simd, y, output);
        }
        if y != scratch.band.end {
            scratch.band.start = y;
            scratch.seams.push(y);
        }
        scratch.band.end = y + 1;
        self.map.join(y, scratch.band.clone(), &mut scratch.trail);
    }
}
