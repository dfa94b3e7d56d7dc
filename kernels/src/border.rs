//! What a 3x3 kernel sees outside the image. A border picks neighbours; it never pads a copy.

use std::{fmt, str::FromStr};

use crate::{
    image::{Plane, PlaneMut, Rect, Size},
    simd::Line,
};

/// The values outside an image.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde_with::SerializeDisplay, serde_with::DeserializeFromStr))]
pub enum Border<T> {
    /// The nearest pixel: `a a | a b c`.
    #[default]
    Replicate,
    /// The mirror image, without repeating the edge: `c b | a b c`. OpenCV's default.
    Reflect,
    /// One value everywhere.
    Constant(T),
    /// None: the outermost pixels of the output are left as they were.
    Undefined,
}

impl<T: Copy> Border<T> {
    /// The index in `0..length` that stands for `index`. A constant border has none and is tested first.
    #[inline]
    pub(crate) fn resolve(self, index: isize, length: usize) -> usize {
        let last = length as isize - 1;
        if (0..=last).contains(&index) || !matches!(self, Self::Reflect) || last == 0 {
            return index.clamp(0, last) as usize;
        }
        (last - (last - index.rem_euclid(2 * last)).abs()) as usize
    }

    /// `pixels` with what this border puts at their two ends. Panics if there are none.
    #[inline(always)]
    pub fn line(self, pixels: &[T]) -> Line<'_, T> {
        let (width, last) = (pixels.len(), pixels.len() - 1);
        let (left, right) = match self {
            Self::Constant(value) => (value, value),
            Self::Reflect if width > 1 => (pixels[1], pixels[last - 1]),
            _ => (pixels[0], pixels[last]),
        };
        Line { pixels, left, right }
    }

    /// Makes `row` the row that stands above and below an image `width` wide, if this border has one.
    pub(crate) fn prepare_outside(self, row: &mut Vec<T>, width: usize) {
        if let Self::Constant(value) = self {
            row.clear();
            row.resize(width, value);
        }
    }

    /// `N` lines, `above` of them above row `y`, of an image `height` high whose rows come from `row`.
    #[inline(always)]
    pub(crate) fn lines<'a, const N: usize>(
        self,
        y: usize,
        above: usize,
        height: usize,
        outside: &'a [T],
        row: impl Fn(usize) -> &'a [T],
    ) -> [Line<'a, T>; N] {
        let mut lines = [Line { pixels: outside, ..self.line(row(y)) }; N];
        for (index, line) in (y as isize - above as isize..).zip(&mut lines) {
            if (index as usize) < height {
                *line = self.line(row(index as usize));
            } else if !matches!(self, Self::Constant(_)) {
                *line = self.line(row(self.resolve(index, height)));
            }
        }
        lines
    }
}

impl Border<u8> {
    /// Where the border leaves a row's gradient undefined, the detectors take it to be zero.
    #[inline]
    pub(crate) fn clear_undefined<T: Copy + Default>(self, is_outermost: bool, row: &mut [T]) {
        if self != Self::Undefined {
            return;
        }
        if is_outermost {
            row.fill(T::default());
        }
        (row[0], row[row.len() - 1]) = Default::default();
    }
}

/// The input of a stand-alone 3x3 kernel, in the coordinates of the part of the output that is written.
///
/// That is the whole output, or its interior if the border is undefined.
pub struct Bordered<'a, T> {
    plane: Plane<'a, T>,
    border: Border<T>,
    outside: Vec<T>,
    written: Rect,
}

impl<'a, T: Copy> Bordered<'a, T> {
    /// `plane` with `border` round it.
    pub fn new(plane: Plane<'a, T>, border: Border<T>) -> Self {
        let Size { width, height } = plane.size();
        let written = match border {
            Border::Undefined => Rect::new(1, 1, width.saturating_sub(2), height.saturating_sub(2)),
            _ => plane.size().into(),
        };
        let mut outside = Vec::new();
        border.prepare_outside(&mut outside, width);
        Self { plane, border, outside, written }
    }

    /// The size of the part that is written.
    pub fn written_size(&self) -> Size {
        if self.written.size.area() == 0 { Size::default() } else { self.written.size }
    }

    /// The part of `output` that is written, if any. Fails unless `output` is of the input's size.
    pub fn written<'b, U: Copy>(
        &self,
        output: Option<PlaneMut<'b, U>>,
    ) -> crate::Result<Option<PlaneMut<'b, U>>> {
        let Some(output) = output else { return Ok(None) };
        output.expect_size(self.plane.size())?;
        Ok(output.region(self.written).ok())
    }

    /// `N` lines from the one above written row `y`.
    #[inline]
    pub fn lines<const N: usize>(&self, y: usize) -> [Line<'_, T>; N] {
        let height = self.plane.size().height;
        let mut lines =
            self.border.lines(y + self.written.y, 1, height, &self.outside, |y| self.plane.row(y));
        if matches!(self.border, Border::Undefined) {
            // The outermost columns become the border of the interior.
            lines.iter_mut().for_each(|line| line.pixels = &line.pixels[1..=self.written.size.width]);
        }
        lines
    }
}

impl fmt::Display for Border<u8> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Replicate => f.write_str("replicate"),
            Self::Reflect => f.write_str("reflect"),
            Self::Constant(value) => write!(f, "constant:{value}"),
            Self::Undefined => f.write_str("undefined"),
        }
    }
}

impl FromStr for Border<u8> {
    type Err = &'static str;

    /// Takes what `Display` writes, and also `constant` for 0, `constant(7)` and `constant=7`.
    fn from_str(text: &str) -> Result<Self, Self::Err> {
        match text.to_lowercase().as_str() {
            "replicate" => Ok(Self::Replicate),
            "reflect" => Ok(Self::Reflect),
            "undefined" => Ok(Self::Undefined),
            "constant" => Ok(Self::Constant(0)),
            other => other
                .strip_prefix("constant")
                .and_then(|value| value.trim_matches([':', '=', '(', ')', ' ']).parse().ok())
                .map(Self::Constant)
                .ok_or("a border is replicate, reflect, undefined or constant:V, with V from 0 to 255"),
        }
    }
}
