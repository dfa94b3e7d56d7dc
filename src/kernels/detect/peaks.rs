//! Peaks: the local maxima of the gradient's magnitude, above a threshold.

use fearless_simd::prelude::*;

use super::{
    Blur, Gradient,
    gradient::{Operator, magnitude_of},
    scan::{Scan, Scratch, Stages, Workspace, clear_undefined},
};
use crate::{
    Result,
    image::{Plane, PlaneMut, Size},
    kernels::{
        Border, ChannelReader, Cpu,
        derivative::magnitude_row,
        simd::Line,
        suppress::{Exact, suppress_above},
    },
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

impl Default for PeakOptions {
    fn default() -> Self {
        Self { blur: Blur::Off, gradient: Gradient::Central, border: Border::Replicate, threshold: 32 }
    }
}

impl Cpu {
    /// Writes the suppression of `min(|dx| + |dy|, 255)` where that is above the threshold, and returns
    /// the number of peaks.
    ///
    /// ```
    /// use framescope::{image::*, kernels::{Cpu, PeakOptions}};
    ///
    /// let step = Plane::new(&[0, 0, 40, 100, 100], Size::new(5, 1))?;
    /// let mut peaks = PlaneBuf::new(step.size());
    /// assert_eq!(Cpu::new().peaks(step, &PeakOptions::default(), peaks.view_mut())?, 1);
    /// assert_eq!(peaks.view().row(0), [0, 0, 100, 0, 0]);
    /// # Ok::<(), framescope::Error>(())
    /// ```
    pub fn peaks(
        &self,
        input: Plane<'_, u8>,
        options: &PeakOptions,
        output: PlaneMut<'_, u8>,
    ) -> Result<usize> {
        Scan::plain(self, ChannelReader::whole(input)?, &mut Workspace::default()).peaks(options, output)
    }
}

impl Scan<'_> {
    pub fn peaks(mut self, options: &PeakOptions, output: PlaneMut<'_, u8>) -> Result<usize> {
        self.run(options.blur, &Peaks { options: *options, height: output.size().height }, output)?;
        Ok(self.workspace.workers.iter().map(|worker| worker.scratch.peak_count).sum())
    }
}

struct Peaks {
    options: PeakOptions,
    height: usize,
}

impl Stages for Peaks {
    type Output = u8;

    fn gradient(&self) -> (Operator, Border<u8>) {
        (Operator::Mean(self.options.gradient), self.options.border)
    }

    fn prepare(&self, scratch: &mut Scratch, size: Size) {
        scratch.prepare_gradient(size);
        scratch.magnitude.prepare(size, Border::Constant(0));
        scratch.peak_count = 0;
    }

    #[inline]
    fn measure<S: Simd>(&self, simd: S, scratch: &mut Scratch, y: usize, lines: &[Line<'_, u8>; 3]) {
        let PeakOptions { gradient, border, .. } = self.options;
        let magnitude = scratch.magnitude.row_mut(y);
        if gradient == Gradient::Central {
            magnitude_row(simd, lines, magnitude);
        } else {
            let (dx, dy) = (scratch.dx.row_mut(0), scratch.dy.row_mut(0));
            Operator::Mean(gradient).apply(simd, lines, dx, dy);
            magnitude_of(simd, dx, dy, magnitude);
        }
        clear_undefined(border, y, self.height, magnitude);
    }

    #[inline]
    fn decide<S: Simd>(&self, simd: S, scratch: &mut Scratch, y: usize, output: &mut [u8]) {
        // A neighbour at or below the threshold loses to a pixel above it, just as a zero would.
        let threshold = self.options.threshold;
        scratch.peak_count += suppress_above(simd, Exact, &scratch.magnitude.lines(y), threshold, output);
    }
}
