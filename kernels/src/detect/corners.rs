//! Corners with the conventions of `cv2.goodFeaturesToTrack`.
//!
//! With `a`, `b`, `c` the sums of `dx²`, `dx dy`, `dy²` over a 3x3 block of Sobel gradients:
//!
//! ```text
//! Harris      a c - b² - 0.04 (a + c)²
//! Shi-Tomasi  (a + c) / 2 - sqrt(((a - c) / 2)² + b²)
//! ```
//!
//! The sums are whole numbers below 2^24, so `f32` holds them exactly and every SIMD level agrees.

use strum::{Display, EnumMessage, EnumString, VariantArray};

use super::spacing::Spacing;
use crate::{
    Blur, Border, Cpu, Result,
    error::require,
    image::{Plane, PlaneMut, Point, Size},
    scan::{ChannelReader, Operator, Ring, RowDetector, Scan, Workspace},
    simd::{Bordered, Line, prelude::*},
    suppress::{Exact, Half, suppress_above},
    text::not_one_of,
};

/// How a corner's strength is measured.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Display, EnumMessage, EnumString, VariantArray,
)]
#[cfg_attr(feature = "serde", derive(serde_with::SerializeDisplay, serde_with::DeserializeFromStr))]
#[strum(serialize_all = "kebab-case", ascii_case_insensitive)]
#[strum(parse_err_ty = String, parse_err_fn = not_one_of::<Self>)]
pub enum CornerScore {
    /// Harris, with k = 0.04
    #[default]
    Harris,
    /// The smaller eigenvalue
    ShiTomasi,
}

impl CornerScore {
    /// Every option, in the order of declaration.
    pub fn all() -> &'static [Self] {
        Self::VARIANTS
    }
}

/// The parameters of [`Cpu::corners`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct CornerOptions {
    /// The smoothing before the gradient.
    pub blur: Blur,
    /// The measure of strength.
    pub score: CornerScore,
    /// A corner must score more than this share of the best. The default is 0.01.
    pub quality: f64,
    /// No corner is nearer than this to a stronger one. The default is 10 pixels.
    pub min_distance: f64,
    /// The most corners to find, or 0 for all. The default is 200.
    pub max_corners: usize,
    /// Whether scores are compared with their neighbours' at half precision.
    pub half_precision: bool,
}

impl CornerOptions {
    /// The defaults, for use in constants.
    pub const DEFAULT: Self = Self {
        blur: Blur::Off,
        score: CornerScore::Harris,
        quality: 0.01,
        min_distance: 10.0,
        max_corners: 200,
        half_precision: false,
    };
}

impl Default for CornerOptions {
    fn default() -> Self {
        Self::DEFAULT
    }
}

impl CornerOptions {
    pub(crate) const HARRIS_K: f32 = 0.04;
    /// OpenCV divides each gradient by Sobel's gain, the block's side and the range of a byte.
    pub(crate) const MOMENT_SCALE: f32 = 1.0 / ((4 * 3 * 255) * (4 * 3 * 255)) as f32;

    /// Fails unless `quality` is above 0 and at most 1, and `min_distance` is finite and not negative.
    pub fn check(&self) -> Result<()> {
        require(self.quality > 0.0 && self.quality <= 1.0, "quality", "above 0 and at most 1", self.quality)?;
        let distance = self.min_distance;
        require(distance >= 0.0 && distance.is_finite(), "min-distance", "0 or more", distance)
    }
}

/// A corner. It serialises as `[x, y, score]`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Corner {
    /// Where it is.
    pub point: Point,
    /// Its response, in the units of `cv2.cornerHarris` or `cv2.cornerMinEigenVal`.
    pub score: f32,
}

#[cfg(feature = "serde")]
impl serde::Serialize for Corner {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        (self.point.x, self.point.y, self.score).serialize(serializer)
    }
}

impl Cpu {
    /// Writes every pixel's score to `response`, and returns the corners, strongest first.
    ///
    /// ```
    /// use framescope_kernels::{CornerOptions, Cpu, image::*};
    ///
    /// let quadrant = PlaneBuf::from_fn(Size::new(20, 20), |x, y| if x >= 8 && y >= 12 { 200 } else { 0 });
    /// let mut response = PlaneBuf::new(quadrant.size());
    /// let corners = Cpu::new().corners(quadrant.view(), &CornerOptions::default(), response.view_mut())?;
    /// assert_eq!(corners.iter().map(|corner| corner.point).collect::<Vec<_>>(), [Point::new(8, 12)]);
    /// # Ok::<(), framescope_kernels::Error>(())
    /// ```
    pub fn corners(
        &self,
        input: Plane<'_, u8>,
        options: &CornerOptions,
        response: PlaneMut<'_, f32>,
    ) -> Result<Vec<Corner>> {
        let mut corners = Vec::new();
        CornerFinder::default().find(self, input, options, response, &mut corners).map(|()| corners)
    }
}

/// Finds corners, and keeps its memory from one image to the next.
#[derive(Default)]
pub struct CornerFinder {
    workspace: Workspace,
    memory: Memory,
}

impl CornerFinder {
    /// As [`Cpu::corners`], overwriting `corners`.
    pub fn find(
        &mut self,
        cpu: &Cpu,
        input: Plane<'_, u8>,
        options: &CornerOptions,
        response: PlaneMut<'_, f32>,
        corners: &mut Vec<Corner>,
    ) -> Result<()> {
        let scan = Scan::new(cpu, ChannelReader::whole(input)?, &mut self.workspace);
        find_corners(scan, &mut self.memory, options, response, corners)
    }

    /// The same as a part of `scan`.
    pub fn scan(
        &mut self,
        scan: Scan<'_>,
        options: &CornerOptions,
        response: PlaneMut<'_, f32>,
        corners: &mut Vec<Corner>,
    ) -> Result<()> {
        find_corners(scan, &mut self.memory, options, response, corners)
    }
}

#[derive(Default)]
struct Memory {
    scratch: Vec<Scratch>,
    spacing: Spacing,
}

fn find_corners(
    scan: Scan<'_>,
    Memory { scratch, spacing }: &mut Memory,
    options: &CornerOptions,
    mut response: PlaneMut<'_, f32>,
    corners: &mut Vec<Corner>,
) -> Result<()> {
    if scan.cpu.is_scalar() {
        return crate::scalar::corners(scan, options, response, corners);
    }
    options.check()?;
    let cpu = scan.cpu;
    scan.run(options.blur, &Response(options.score), scratch, response.reborrow())?;
    corners.clear();
    let best = scratch.iter().map(|scratch| scratch.best).fold(0.0, f32::max);
    if best == 0.0 {
        return Ok(());
    }
    let floor = (f64::from(best) * options.quality) as f32;
    // Scores are tiny, and would vanish below the range of `f16`.
    let half = options.half_precision.then(|| Half { scale: 1024.0 / best });

    let interior = Bordered::new(response.view(), Border::Undefined);
    cpu.in_bands_with(interior.written_size(), (), scratch, |scratch, rows, ()| {
        vectorize!(cpu, simd => for y in rows {
            collect_maxima(simd, &interior.lines(y), y + 1, floor, half, scratch);
        });
    });
    let candidates = scratch.iter_mut().flat_map(|scratch| scratch.candidates.drain(..));
    spacing.select(candidates, response.size(), options, corners);
    Ok(())
}

struct Response(CornerScore);

#[derive(Default)]
#[repr(align(128))]
struct Scratch {
    dx: Ring<i16>,
    dy: Ring<i16>,
    moments: [Vec<f32>; 3],
    /// The greatest score so far, or 0.
    best: f32,
    candidates: Vec<Corner>,
}

impl RowDetector for Response {
    type Output = f32;
    type Scratch = Scratch;
    const MEASURE_REACH: usize = 1;
    const DECIDE_REACH: usize = 1;

    fn border(&self) -> Border<u8> {
        Border::Reflect
    }

    fn gradient(&self) -> Operator {
        Operator::SobelSum
    }

    fn prepare(&self, scratch: &mut Scratch, size: Size) {
        scratch.dx.prepare(size, 3, Border::Reflect);
        scratch.dy.prepare(size, 3, Border::Reflect);
        scratch.moments.iter_mut().for_each(|row| row.resize(size.width, 0.0));
        scratch.best = 0.0;
    }

    fn measure<S: Simd>(&self, simd: S, scratch: &mut Scratch, y: usize, input: &Ring<u8>) {
        self.gradient().apply(simd, &input.lines(y), scratch.dx.row_mut(y), scratch.dy.row_mut(y));
    }

    fn decide<S: Simd>(&self, simd: S, scratch: &mut Scratch, y: usize, output: &mut [f32]) {
        let sums = scratch.moments.each_mut().map(Vec::as_mut_slice);
        sum_columns(simd, &scratch.dx.lines(y), &scratch.dy.lines(y), sums);
        let sums = scratch.moments.each_ref().map(|row| Border::Reflect.line(row));
        scratch.best = scratch.best.max(score_row(simd, self.0, sums, output));
    }
}

/// Sums `dx²`, `dx dy` and `dy²` over three rows.
#[simd]
fn sum_columns<S: Simd>(simd: S, dx: &[Line<'_, i16>; 3], dy: &[Line<'_, i16>; 3], sums: [&mut [f32]; 3]) {
    let (dx, dy, [xx_row, xy_row, yy_row]) = (*dx, *dy, sums);
    sweep!(simd, xx_row.len(), S::i16s::LEN, |at| {
        let [mut xx, mut xy, mut yy] = [[S::f32s::splat(simd, 0.0); 2]; 3];
        for row in 0..3 {
            let dx: [S::i32s; 2] = at.load::<S::i16s>(dx[row].pixels).widen().into();
            let dy: [S::i32s; 2] = at.load::<S::i16s>(dy[row].pixels).widen().into();
            for half in 0..2 {
                let (dx, dy): (S::f32s, S::f32s) = (dx[half].to_float(), dy[half].to_float());
                xx[half] = dx.mul_add(dx, xx[half]);
                xy[half] = dx.mul_add(dy, xy[half]);
                yy[half] = dy.mul_add(dy, yy[half]);
            }
        }
        at.store_many(xx, xx_row);
        at.store_many(xy, xy_row);
        at.store_many(yy, yy_row);
    });
}

/// Returns the greatest score, or 0.
#[simd]
fn score_row<S: Simd>(
    simd: S,
    score: CornerScore,
    column_sums: [Line<'_, f32>; 3],
    output: &mut [f32],
) -> f32 {
    let mut best = S::f32s::splat(simd, 0.0);
    sweep!(simd, output.len(), S::f32s::LEN, |at| {
        let mut moments = [S::f32s::splat(simd, 0.0); 3];
        for (moment, line) in moments.iter_mut().zip(column_sums) {
            let [left, centre, right] = at.neighbours::<S::f32s>(line);
            *moment = (left + centre + right) * CornerOptions::MOMENT_SCALE;
        }
        let [a, b, c] = moments;
        let (trace, spread) = (a + c, (a - c) * 0.5);
        let response = match score {
            CornerScore::Harris => a * c - b * b - trace * trace * CornerOptions::HARRIS_K,
            CornerScore::ShiTomasi => trace * 0.5 - (spread * spread + b * b).sqrt(),
        };
        at.store(response, output);
        // Read back, so that the lanes past the end of a short row are zero.
        best = best.max(at.load::<S::f32s>(output));
    });
    best.reduce_max()
}

/// Adds the local maxima above `floor` in the interior of row `y` to the candidates.
#[simd]
fn collect_maxima<S: Simd>(
    simd: S,
    lines: &[Line<'_, f32>; 3],
    y: usize,
    floor: f32,
    half: Option<Half>,
    scratch: &mut Scratch,
) {
    let maxima = &mut scratch.moments[0][..lines[1].pixels.len()];
    let count = match half {
        Some(half) => suppress_above(simd, half, lines, floor, maxima),
        None => suppress_above(simd, Exact, lines, floor, maxima),
    };
    if count == 0 {
        return;
    }
    sweep!(simd, maxima.len(), S::f32s::LEN, |at| {
        let columns = at.new_columns(at.load::<S::f32s>(maxima).simd_gt(0.0));
        scratch.candidates.extend(columns.map(|x| Corner { point: Point::new(x + 1, y), score: maxima[x] }));
    });
}
