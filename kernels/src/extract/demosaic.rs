//! Bilinear demosaicing: a colour that a pixel lacks is the rounded mean of its nearest samples.

use super::{mix::Mix, reduce::Groups};
use crate::{
    Border,
    image::{Channel, Depth, FrameView},
    simd::{Line, prelude::*},
};

/// Demosaics the rows of one region of one frame.
#[derive(Default)]
pub(super) struct Demosaic {
    /// The latest rows of a deep mosaic as bytes, each at its number modulo 3, so that it is reduced only once.
    reduced: [(Option<usize>, Vec<u8>); 3],
    /// Marks every second column.
    alternate: Vec<[u8; 2]>,
}

impl Demosaic {
    pub fn forget(&mut self) {
        self.reduced.iter_mut().for_each(|row| row.0 = None);
    }

    /// Writes the mix of R, G and B from `x`, `y` on. Outside the frame, the mosaic is reflected.
    pub fn write_row<S: Simd>(
        &mut self,
        simd: S,
        mix: impl Mix,
        (frame, mosaic): (FrameView<'_>, &Groups<'_>),
        (x, y): (usize, usize),
        output: &mut [u8],
    ) {
        let (size, format, reflect) = (frame.size(), frame.format(), Border::<u8>::Reflect);
        let columns = x.saturating_sub(1)..size.width.min(x + output.len() + 1);
        let rows = [-1, 0, 1].map(|down| reflect.resolve(y as isize + down, size.height));
        for row in rows {
            let (held, room) = &mut self.reduced[row % 3];
            if held.replace(row) != Some(row) {
                mosaic.reduced(simd, columns.start, row, columns.len(), room);
            }
        }
        let lines = rows.map(|row| {
            let is_deep = mosaic.depth != Depth::Byte;
            let row = if is_deep {
                &self.reduced[row % 3].1
            } else {
                mosaic.bytes(columns.start, row, columns.len())
            };
            let at = |x: isize| row[reflect.resolve(x, size.width) - columns.start];
            let pixels = &row[x - columns.start..][..output.len()];
            Line { pixels, left: at(x as isize - 1), right: at((x + output.len()) as isize) }
        });
        self.alternate.resize(output.len() / 2 + 1, [255, 0]);
        let greens = &self.alternate.as_flattened()[usize::from(format.site(x, y) != Some(Channel::G))..];
        if [0, 1].map(|x| format.site(x, y)).contains(&Some(Channel::R)) {
            sweep_row::<S, true>(simd, mix, &lines, greens, output);
        } else {
            sweep_row::<S, false>(simd, mix, &lines, greens, output);
        }
    }
}

#[simd]
fn sweep_row<S: Simd, const HAS_RED: bool>(
    simd: S,
    mix: impl Mix,
    lines: &[Line<'_, u8>; 3],
    greens: &[u8],
    output: &mut [u8],
) {
    let ([above, centre, below], greens) = (Line::cut(lines, output.len()), &greens[..output.len()]);
    sweep!(simd, output.len(), S::u8s::LEN, |at| {
        let [up_left, up, up_right] = at.neighbours::<S::u8s>(above);
        let [left, here, right] = at.neighbours::<S::u8s>(centre);
        let [down_left, down, down_right] = at.neighbours::<S::u8s>(below);
        let is_green = at.load::<S::u8s>(greens).simd_ne(0);
        // Red and blue each have rows of their own, which they share with green.
        let own = is_green.select(mean_of_two::<S>(left, right), here);
        let green = is_green.select(here, mean_of_four::<S>([left, right, up, down]));
        let other = is_green.select(
            mean_of_two::<S>(up, down),
            mean_of_four::<S>([up_left, up_right, down_left, down_right]),
        );
        at.store(mix.apply::<S>(if HAS_RED { [own, green, other] } else { [other, green, own] }), output);
    });
}

#[inline(always)]
fn mean_of_two<S: Simd>(a: S::u8s, b: S::u8s) -> S::u8s {
    (a | b) - ((a ^ b) >> 1)
}

/// The mean of two means that were rounded up is one too high if it and either of them had a half.
#[inline(always)]
fn mean_of_four<S: Simd>([a, b, c, d]: [S::u8s; 4]) -> S::u8s {
    let (first, second) = (mean_of_two::<S>(a, b), mean_of_two::<S>(c, d));
    mean_of_two::<S>(first, second) - (((a ^ b) | (c ^ d)) & (first ^ second) & 1)
}
