//! Peaks: the local maxima of the gradient's magnitude, above a threshold.

use crate::{
    Blur, Border, Cpu, Gradient, Result,
    derivative::magnitude_row,
    gradient::magnitude_of,
    image::{Plane, PlaneMut, Size},
    scan::{ChannelReader, Operator, Ring, RowDetector, Scan, Workspace},
    simd::{BLOCK, Line, for_each_step_of_block, prelude::*},
    suppress::{Exact, stays},
};

/// The parameters of [`Cpu::peaks`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct PeakOptions {
    /// The smoothing before the gradient.
    pub blur: Blur,
    /// The gradient.
    pub gradient: Gradient,
    /// The gradient's border. Where it is undefined, the gradient is zero.
    pub border: Border<u8>,
    /// A magnitude must be greater than this to count. The default is 32.
    pub threshold: u8,
}

impl PeakOptions {
    /// The defaults, for use in constants.
    pub const DEFAULT: Self =
        Self { blur: Blur::Off, gradient: Gradient::Central, border: Border::Replicate, threshold: 32 };
}

impl Default for PeakOptions {
    fn default() -> Self {
        Self::DEFAULT
    }
}

impl Cpu {
    /// Writes the suppression of `min(|dx| + |dy|, 255)` where that is above the threshold, and returns
    /// the number of peaks.
    ///
    /// ```
    /// use framescope_kernels::{Cpu, PeakOptions, image::*};
    ///
    /// let step = Plane::new(&[0, 0, 40, 100, 100], Size::new(5, 1))?;
    /// let mut peaks = PlaneBuf::new(step.size());
    /// assert_eq!(Cpu::new().peaks(step, &PeakOptions::default(), peaks.view_mut())?, 1);
    /// assert_eq!(peaks.view().row(0), [0, 0, 100, 0, 0]);
    /// # Ok::<(), framescope_kernels::Error>(())
    /// ```
    pub fn peaks(
        &self,
        input: Plane<'_, u8>,
        options: &PeakOptions,
        output: PlaneMut<'_, u8>,
    ) -> Result<usize> {
        PeakFinder::default().find(self, input, options, output)
    }
}

/// Finds peaks, and keeps its memory from one image to the next.
#[derive(Default)]
pub struct PeakFinder {
    workspace: Workspace,
    scratch: Vec<Scratch>,
}

impl PeakFinder {
    /// As [`Cpu::peaks`].
    pub fn find(
        &mut self,
        cpu: &Cpu,
        input: Plane<'_, u8>,
        options: &PeakOptions,
        output: PlaneMut<'_, u8>,
    ) -> Result<usize> {
        let scan = Scan::new(cpu, ChannelReader::whole(input)?, &mut self.workspace);
        find_peaks(scan, &mut self.scratch, options, output)
    }

    /// The same as a part of `scan`.
    pub fn scan(&mut self, scan: Scan<'_>, options: &PeakOptions, output: PlaneMut<'_, u8>) -> Result<usize> {
        find_peaks(scan, &mut self.scratch, options, output)
    }
}

fn find_peaks(
    scan: Scan<'_>,
    scratch: &mut Vec<Scratch>,
    options: &PeakOptions,
    output: PlaneMut<'_, u8>,
) -> Result<usize> {
    if scan.cpu.is_scalar() {
        return crate::scalar::peaks(scan, options, output);
    }
    scan.run(options.blur, &Peaks { options: *options, height: output.size().height }, scratch, output)?;
    Ok(scratch.iter().map(|scratch| scratch.count).sum())
}

struct Peaks {
    options: PeakOptions,
    height: usize,
}

#[derive(Default)]
#[repr(align(128))]
struct Scratch {
    dx: Ring<i16>,
    dy: Ring<i16>,
    magnitude: Ring<u8>,
    count: usize,
}

impl RowDetector for Peaks {
    type Output = u8;
    type Scratch = Scratch;
    const MEASURE_REACH: usize = 1;
    const DECIDE_REACH: usize = 1;

    fn border(&self) -> Border<u8> {
        self.options.border
    }

    fn gradient(&self) -> Operator {
        Operator::Mean(self.options.gradient)
    }

    fn prepare(&self, scratch: &mut Scratch, size: Size) {
        scratch.dx.prepare(size, 1, Border::Undefined);
        scratch.dy.prepare(size, 1, Border::Undefined);
        scratch.magnitude.prepare(size, 3, Border::Constant(0));
        scratch.count = 0;
    }

    #[inline]
    fn measure<S: Simd>(&self, simd: S, scratch: &mut Scratch, y: usize, input: &Ring<u8>) {
        let (lines, magnitude) = (input.lines(y), scratch.magnitude.row_mut(y));
        if self.options.gradient == Gradient::Central {
            magnitude_row(simd, &lines, magnitude);
        } else {
            let (dx, dy) = (scratch.dx.row_mut(y), scratch.dy.row_mut(y));
            self.gradient().apply(simd, &lines, dx, dy);
            magnitude_of(simd, dx, dy, magnitude);
        }
        self.border().clear_undefined(y == 0 || y == self.height - 1, magnitude);
    }

    #[inline]
    fn measured_magnitude<'a>(&self, scratch: &'a Scratch, y: usize) -> Option<&'a [u8]> {
        Some(scratch.magnitude.row(y))
    }

    #[inline]
    fn decide<S: Simd>(&self, simd: S, scratch: &mut Scratch, y: usize, output: &mut [u8]) {
        scratch.count += keep_peaks(simd, &scratch.magnitude.lines(y), self.options.threshold, output);
    }
}

/// Suppresses a row of magnitudes, drops those that are not above `threshold`, and counts the rest.
///
/// Most blocks have nothing above it. The others are listed first, since a branch for each block would often
/// be mispredicted.
#[simd]
fn keep_peaks<S: Simd>(simd: S, lines: &[Line<'_, u8>; 3], threshold: u8, output: &mut [u8]) -> usize {
    // Short enough for a bit to stand for each block, and for a byte to count the peaks of a lane.
    const RUN: usize = u32::BITS as usize * BLOCK;
    let (width, mut count) = (output.len(), 0);
    let [above, centre, below] = Line::cut(lines, width);
    for (start, run) in (0..).step_by(RUN).zip(centre.pixels.chunks(RUN)) {
        let mut busy = clear_and_list_blocks(simd, run, threshold, &mut output[start..][..run.len()]);
        let mut tally = S::u8s::splat(simd, 0);
        while busy != 0 {
            let block = start + busy.trailing_zeros() as usize * BLOCK;
            busy &= busy - 1;
            for_each_step_of_block(
                simd,
                width,
                S::u8s::LEN,
                block,
                #[inline(always)]
                |at| {
                    let around = [at.neighbours(above), at.neighbours(centre), at.neighbours(below)];
                    let pixels: S::u8s = around[1][1];
                    // A neighbour at or below the threshold loses to a pixel above it, just as a zero would.
                    let kept = pixels.simd_gt(threshold) & stays::<S, u8>(Exact, around);
                    at.store(kept.select(pixels, S::u8s::splat(simd, 0)), output);
                    tally -= at.new_mask(kept).to_vector().cast_unsigned();
                },
            );
        }
        count += tally.as_slice().iter().map(|&peaks| u32::from(peaks)).sum::<u32>() as usize;
    }
    count
}

/// Zeroes the whole blocks of `output`, and sets a bit for each block that is partial or exceeds `threshold`.
#[inline(always)]
fn clear_and_list_blocks<S: Simd>(simd: S, magnitudes: &[u8], threshold: u8, output: &mut [u8]) -> u32 {
    let (blocks, partial) = magnitudes.as_chunks::<BLOCK>();
    let mut busy = u32::from(!partial.is_empty());
    for (block, output) in blocks.iter().zip(output.as_chunks_mut::<BLOCK>().0).rev() {
        let mut greatest = S::u8s::splat(simd, 0);
        for part in block.chunks_exact(S::u8s::LEN) {
            greatest = greatest.max(S::u8s::from_slice(simd, part));
        }
        busy = busy << 1 | u32::from(greatest.simd_gt(threshold).any_true());
        *output = [0; BLOCK];
    }
    busy
}
