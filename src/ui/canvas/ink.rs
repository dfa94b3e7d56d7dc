//! Turns marked pixels into a sheet of ink that reads at any size.
//!
//! Each mark is a disc with an outline. The discs are as large as they can be while covering only a set share of
//! the picture: a few peaks are bold dots, and dense edges stay thin. Ink adds up, so a shrunk edge is a fine
//! line and a shrunk texture is a tint. Doing this once for a result costs far less than a search in the shader.

use std::f32::consts::PI;

use crate::{
    image::{Plane, Rect, Size},
    kernels::Corner,
};

/// The share of the picture that marks may cover, unless their own pixels are more.
const COVERED: f32 = 0.06;
/// The radius of a disc with the area of one pixel.
const OWN_PIXEL: f32 = 0.565;
/// The cells from a stamp's middle to its edge.
pub const REACH: usize = 3;
/// A stamp's row is one vector of 16 bytes.
const STAMP_WIDTH: usize = 8;
/// The largest radius, in cells, that leaves room for the outline. Larger discs get larger cells.
const WIDEST_DISC: f32 = 2.1;
/// From this many screen pixels to a sample, a mark is exactly its sample's square.
pub const SQUARES_FROM: f32 = 9.0;

#[derive(Clone, Copy)]
pub enum Marks<'a> {
    /// The bytes that are not 0.
    Plane(Plane<'a, u8>),
    /// Points of the whole channel, with the corner of the region that they were found in.
    Points(&'a [Corner], [usize; 2]),
}

/// What is to be inked. Lengths are in samples of the region.
#[derive(Clone, Copy, PartialEq)]
pub struct Sheet {
    pub visible: Rect,
    pub screen_pixel: f32,
    /// The radius of a mark that has room.
    pub largest: f32,
    pub weight: f32,
    /// Whether bytes under 255 go in the second channel, in place of the outlines.
    pub is_graded: bool,
}

/// How a sheet came out.
#[derive(Clone, Copy, Default)]
pub struct Inked {
    /// In cells, each a byte of disc and a byte of outline.
    pub size: Size,
    /// A cell's side in samples.
    pub cell: f32,
    pub opacity: f32,
}

impl Sheet {
    pub fn ink(&self, marks: Marks<'_>, cells: &mut Vec<u8>) -> Inked {
        let (visible, count) = (self.visible.size, marks.count(self.visible).max(1));
        let room = (COVERED * visible.area() as f32 / count as f32 / PI).sqrt();
        let is_square = self.screen_pixel * SQUARES_FROM <= 1.0;
        let wished = room.min(self.largest).max(OWN_PIXEL) * self.weight;
        let radius = if is_square { OWN_PIXEL } else { wished.max(OWN_PIXEL) };
        let cell = self.screen_pixel.max(1.0).max(radius / WIDEST_DISC);
        let outline =
            if is_square || self.is_graded { 0.0 } else { (self.largest / 3.0 / cell).clamp(0.3, 1.0) };
        let (strong, reach) = stamp(radius / cell, outline);
        let weak =
            strong.map(|row| std::array::from_fn(|index| if index % 2 == 1 { row[index - 1] } else { 0 }));

        let cell_of = |sample: usize| ((sample as f32 + 0.5) / cell) as usize;
        let size = Size::new(cell_of(visible.width) + STAMP_WIDTH, cell_of(visible.height) + 2 * REACH + 1);
        cells.clear();
        cells.resize(2 * size.area(), 0);
        marks.for_each(self.visible, |x, y, value| {
            let stamp = if self.is_graded && value < u8::MAX { &weak } else { &strong };
            for row in REACH - reach..=REACH + reach {
                let under =
                    &mut cells[2 * ((cell_of(y) + row) * size.width + cell_of(x))..][..2 * STAMP_WIDTH];
                under.iter_mut().zip(stamp[row]).for_each(|(under, ink)| *under = under.saturating_add(ink));
            }
        });
        Inked { size, cell, opacity: (wished / radius).min(1.0) }
    }
}

/// One mark's ink in the cells around it, and how many rows from the middle have any.
fn stamp(radius: f32, outline: f32) -> ([[u8; 2 * STAMP_WIDTH]; 2 * REACH + 1], usize) {
    // A disc that is smaller than a cell gives that cell its area.
    let (strength, edge) = ((PI * radius * radius).min(1.0), radius.max(OWN_PIXEL) + 1.0 - OWN_PIXEL);
    let ink = |row: usize, index: usize| {
        let distance = (row.abs_diff(REACH) as f32).hypot((index / 2).abs_diff(REACH) as f32);
        let cover = match index % 2 {
            0 => edge - distance,
            _ if outline > 0.0 => edge + outline - distance,
            _ => 0.0,
        };
        (255.0 * strength * cover.clamp(0.0, 1.0) - 0.01).ceil() as u8
    };
    let rows = std::array::from_fn(|row| std::array::from_fn(|index| ink(row, index)));
    (rows, ((edge + outline - 0.01) as usize).min(REACH))
}

impl Marks<'_> {
    fn count(self, visible: Rect) -> usize {
        let mut count = 0;
        match self {
            Self::Plane(plane) => {
                // Counted in bytes, which the compiler does a vector at a time.
                let runs = plane
                    .region(visible)
                    .into_iter()
                    .flat_map(|part| part.rows())
                    .flat_map(|row| row.chunks(128));
                runs.for_each(|run| {
                    count += usize::from(run.iter().fold(0_u8, |sum, &byte| sum.wrapping_add(byte.min(1))))
                });
            }
            Self::Points(..) => self.for_each(visible, |_, _, _| count += 1),
        }
        count
    }

    /// Gives each mark's place in `visible`, and its byte.
    fn for_each(self, visible: Rect, mut take: impl FnMut(usize, usize, u8)) {
        match self {
            Self::Plane(plane) => {
                for (y, row) in plane.region(visible).into_iter().flat_map(|part| part.rows()).enumerate() {
                    let (words, rest) = row.as_chunks::<8>();
                    let last = std::array::from_fn(|index| rest.get(index).copied().unwrap_or(0));
                    for (start, word) in (0..).step_by(8).zip(words.iter().chain([&last])) {
                        let mut left = u64::from_le_bytes(*word);
                        while left != 0 {
                            let index = left.trailing_zeros() as usize / 8;
                            take(start + index, y, word[index]);
                            left &= !(0xFF << (8 * index));
                        }
                    }
                }
            }
            Self::Points(points, [left, top]) => {
                for Corner { point, .. } in points {
                    let x = (point.x as usize).wrapping_sub(left + visible.x);
                    let y = (point.y as usize).wrapping_sub(top + visible.y);
                    if x < visible.size.width && y < visible.size.height {
                        take(x, y, u8::MAX);
                    }
                }
            }
        }
    }
}
