//! Corners with the conventions of `cv2.goodFeaturesToTrack`.
//!
//! The first pass writes the scores. Only then is the best known, and with it the least that a corner needs, so a
//! second pass finds the local maxima. It reads only the tiles that have such a score.

use std::ops::Range;

use strum::{Display, EnumMessage, EnumString, VariantArray};

use super::{
    response::{TILE, TileBest, score_row},
    spacing::Spacing,
    window::Window,
};
use crate::{
    Blur, Border, Cpu, Result,
    error::require,
    image::{Plane, PlaneMut, Point, Size},
    scan::{ChannelReader, Operator, Ring, RowDetector, Scan, Workspace},
    simd::{Line, prelude::*},
    suppress::{Exact, Half, Precision, stays},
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
    tiles: Vec<TileBest>,
    spacing: Spacing,
}

fn find_corners(
    scan: Scan<'_>,
    Memory { scratch, tiles, spacing }: &mut Memory,
    options: &CornerOptions,
    mut response: PlaneMut<'_, f32>,
    corners: &mut Vec<Corner>,
) -> Result<()> {
    if scan.cpu.is_scalar() {
        return crate::scalar::corners(scan, options, response, corners);
    }
    options.check()?;
    let (cpu, size) = (scan.cpu, scan.source.size());
    let tiles_across = size.width.div_ceil(TILE);
    tiles.resize_with(tiles_across * size.height, TileBest::default);
    let detector = Response { score: options.score, tiles, tiles_across };
    scan.run(options.blur, &detector, scratch, response.reborrow())?;
    corners.clear();
    let best = scratch.iter().map(|scratch| scratch.best).fold(0.0, f32::max);
    if best == 0.0 {
        return Ok(());
    }
    let floor = (f64::from(best) * options.quality) as f32;
    // Scores are tiny, and would vanish below the range of `f16`.
    let half = options.half_precision.then(|| Half { scale: 1024.0 / best });

    let (scores, interior) = (response.view(), Size::new(size.width, size.height.saturating_sub(2)));
    cpu.in_bands_with(interior, (), scratch, |Scratch { candidates, .. }, rows, ()| {
        vectorize!(cpu, simd => for y in rows.start + 1..=rows.end {
            for columns in interior_runs_above(floor, detector.tiles_of(y), size.width) {
                match half {
                    Some(half) => collect_maxima(simd, half, scores, y, columns, floor, candidates),
                    None => collect_maxima(simd, Exact, scores, y, columns, floor, candidates),
                }
            }
        });
    });
    let candidates = scratch.iter_mut().flat_map(|scratch| scratch.candidates.drain(..));
    spacing.select(candidates, size, options, corners);
    Ok(())
}

struct Response<'a> {
    score: CornerScore,
    tiles: &'a [TileBest],
    tiles_across: usize,
}

impl Response<'_> {
    #[inline]
    fn tiles_of(&self, y: usize) -> &[TileBest] {
        &self.tiles[y * self.tiles_across..][..self.tiles_across]
    }
}

#[derive(Default)]
#[repr(align(128))]
struct Scratch {
    dx: Window,
    dy: Window,
    /// The greatest score so far, or 0.
    best: f32,
    candidates: Vec<Corner>,
}

impl RowDetector for Response<'_> {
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
        scratch.dx.prepare(size);
        scratch.dy.prepare(size);
        scratch.best = 0.0;
    }

    fn measure<S: Simd>(&self, simd: S, Scratch { dx, dy, .. }: &mut Scratch, y: usize, input: &Ring<u8>) {
        self.gradient().apply(simd, &input.lines(y), dx.row_mut(y), dy.row_mut(y));
        dx.reflect_ends(y);
        dy.reflect_ends(y);
    }

    fn decide<S: Simd>(&self, simd: S, scratch: &mut Scratch, y: usize, output: &mut [f32]) {
        let gradients = [scratch.dx.reflected_around(y), scratch.dy.reflected_around(y)];
        score_row(simd, self.score, &gradients, output, self.tiles_of(y));
        scratch.best = self.tiles_of(y).iter().map(TileBest::get).fold(scratch.best, f32::max);
    }
}

/// The columns of each run of `tiles` with a score above `floor`, less the outermost two of the row.
#[inline]
fn interior_runs_above(floor: f32, tiles: &[TileBest], width: usize) -> impl Iterator<Item = Range<usize>> {
    let mut end = 0;
    let runs = std::iter::from_fn(move || {
        let start = end + tiles[end..].iter().position(|tile| tile.get() > floor)?;
        end = start + tiles[start..].iter().take_while(|tile| tile.get() > floor).count();
        Some((start * TILE).max(1)..(end * TILE).min(width - 1))
    });
    runs.filter(|columns| !columns.is_empty())
}

/// Adds the local maxima above `floor` in some interior `columns` of row `y` to `candidates`.
#[simd]
fn collect_maxima<S: Simd, P: Precision<f32>>(
    simd: S,
    precision: P,
    scores: Plane<'_, f32>,
    y: usize,
    columns: Range<usize>,
    floor: f32,
    candidates: &mut Vec<Corner>,
) {
    let line = |y: usize| {
        let row = scores.row(y);
        Line { pixels: &row[columns.clone()], left: row[columns.start - 1], right: row[columns.end] }
    };
    let (above, centre, below) = (line(y - 1), line(y), line(y + 1));
    sweep!(simd, centre.pixels.len(), S::f32s::LEN, |at| {
        let here: S::f32s = at.load(centre.pixels);
        if !here.simd_gt(floor).any_true() {
            return;
        }
        let kept =
            stays::<S, f32>(precision, [at.neighbours(above), at.neighbours(centre), at.neighbours(below)]);
        for x in at.new_columns(kept & here.simd_gt(floor) & precision.round::<S>(here).simd_gt(0.0)) {
            candidates.push(Corner { point: Point::new(columns.start + x, y), score: centre.pixels[x] });
        }
    });
}
