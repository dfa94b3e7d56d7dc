//! Canny edges with OpenCV's conventions: 3x3 Sobel, L1 magnitude and a replicated border.

use super::hysteresis;
use crate::{
    Blur, Border, Cpu, Result,
    image::{Plane, PlaneMut, Point, Size},
    scan::{ChannelReader, Operator, Ring, RowDetector, Scan, Workspace},
    simd::{Line, prelude::*},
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
    trail: Vec<Point>,
}

fn find_edges(
    scan: Scan<'_>,
    Memory { scratch, trail }: &mut Memory,
    options: &EdgeOptions,
    ridges: Option<PlaneMut<'_, u8>>,
    mut output: PlaneMut<'_, u8>,
) -> Result<usize> {
    if scan.cpu.is_scalar() {
        return crate::scalar::edges(scan, options, ridges, output);
    }
    ridges.iter().try_for_each(|ridges| ridges.expect_size(scan.source.size()))?;
    let [low, high] = [options.low, options.high].map(|value| i16::try_from(value).unwrap_or(i16::MAX));
    let (cpu, canny) = (scan.cpu, Canny { low: low.min(high), high: low.max(high) });
    scan.run(options.blur, &canny, scratch, output.reborrow())?;
    if let Some(mut ridges) = ridges {
        ridges.copy_from(output.view());
    }
    Ok(vectorize!(cpu, simd => hysteresis::apply(simd, output, trail)))
}

#[derive(Clone, Copy)]
struct Canny {
    low: i16,
    high: i16,
}

#[derive(Default)]
struct Scratch {
    dx: Ring<i16>,
    dy: Ring<i16>,
    strength: Ring<i16>,
    marks: Vec<u16>,
}

impl RowDetector for Canny {
    type Output = u8;
    type Scratch = Scratch;
    const MEASURE_REACH: usize = 1;
    const DECIDE_REACH: usize = 1;

    fn gradient(&self) -> Operator {
        Operator::SobelSum
    }

    fn prepare(&self, scratch: &mut Scratch, size: Size) {
        // Two rows of gradient are enough, and leave more of the cache.
        scratch.dx.prepare(size, 2, Border::Undefined);
        scratch.dy.prepare(size, 2, Border::Undefined);
        scratch.strength.prepare(size, 3, Border::Constant(0));
        scratch.marks.resize(size.width, 0);
    }

    fn measure<S: Simd>(&self, simd: S, scratch: &mut Scratch, y: usize, input: &Ring<u8>) {
        let (dx, dy) = (scratch.dx.row_mut(y), scratch.dy.row_mut(y));
        self.gradient().apply(simd, &input.lines(y), dx, dy);
        strength_row(simd, dx, dy, scratch.strength.row_mut(y));
    }

    fn decide<S: Simd>(&self, simd: S, scratch: &mut Scratch, y: usize, output: &mut [u8]) {
        let (dx, dy) = (scratch.dx.row(y), scratch.dy.row(y));
        mark_ridges(simd, *self, dx, dy, &scratch.strength.lines(y), &mut scratch.marks);
        narrow_row(simd, &scratch.marks, output);
    }
}

#[simd]
fn strength_row<S: Simd>(simd: S, dx: &[i16], dy: &[i16], output: &mut [i16]) {
    sweep!(simd, output.len(), S::i16s::LEN, |at| {
        at.store(at.load::<S::i16s>(dx).abs() + at.load::<S::i16s>(dy).abs(), output);
    });
}

/// Marks the pixels that are stronger than both neighbours along their gradient.
#[simd]
fn mark_ridges<S: Simd>(
    simd: S,
    canny: Canny,
    dx: &[i16],
    dy: &[i16],
    strength: &[Line<'_, i16>; 3],
    marks: &mut [u16],
) {
    let [above, centre, below] = *strength;
    let nothing = S::u16s::splat(simd, 0);
    let (weak, strong) = (S::u16s::splat(simd, WEAK.into()), S::u16s::splat(simd, STRONG.into()));
    sweep!(simd, marks.len(), S::i16s::LEN, |at| {
        let [left, here, right] = at.neighbours::<S::i16s>(centre);
        if !here.simd_gt(canny.low).any_true() {
            return at.store(nothing, marks);
        }
        let [up_left, up, up_right] = at.neighbours::<S::i16s>(above);
        let [down_left, down, down_right] = at.neighbours::<S::i16s>(below);
        let (dx, dy): (S::i16s, S::i16s) = (at.load(dx), at.load(dy));
        // floor(|dx| tan 22.5°) with OpenCV's 13573 / 32768. That is 53 * 256 + 5, and 1020 * 53 fits.
        let across = dx.unsigned_abs();
        let shallow = ((across * 53 + ((across * 5) >> 8)) >> 7).cast_signed();
        let steep = shallow + dx.abs() + dx.abs();
        // Along a row or a column, a tie goes to the earlier pixel.
        let diagonal = (dx ^ dy).simd_lt(0).select(up_right.max(down_left), up_left.max(down_right));
        let rival = dy.abs().simd_gt(steep).select(up.max(down - 1), diagonal);
        let rival = dy.abs().simd_gt(shallow).select(rival, left.max(right - 1));
        let mark = here.simd_gt(canny.high).select(strong, weak);
        at.store(here.simd_gt(rival.max(canny.low)).select(mark, nothing), marks);
    });
}

#[simd]
fn narrow_row<S: Simd>(simd: S, marks: &[u16], output: &mut [u8]) {
    sweep!(simd, output.len(), S::u8s::LEN, |at| {
        let [low, high] = at.load_many::<S::u16s, 2>(marks);
        at.store(low.narrow(high), output);
    });
}
