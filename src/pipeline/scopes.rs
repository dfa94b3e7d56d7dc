//! The waveform: for each column of the picture, how much of it has each value.

use crate::image::{Plane, PlaneMut, Size};

/// The waveform's columns and levels. Each level is two values of the channel.
pub const WAVEFORM_SIZE: Size = Size::new(256, 128);

/// A scope is read by eye, so a grid of this many pixels stands for a larger picture.
const MOST_SAMPLED: Size = Size::new(512, 255);

pub(super) fn waveform(channel: Plane<'_, u8>, mut output: PlaneMut<'_, u8>) {
    const COLUMNS: usize = WAVEFORM_SIZE.width;
    let Size { width, height } = channel.size();
    let sampled: [usize; MOST_SAMPLED.width] =
        std::array::from_fn(|index| index * width / MOST_SAMPLED.width);
    let rows = channel.rows().step_by(height.div_ceil(MOST_SAMPLED.height));
    let per_column = rows.len() * (MOST_SAMPLED.width / COLUMNS);

    let mut counts = [[0_u16; COLUMNS]; WAVEFORM_SIZE.height];
    for row in rows {
        for (index, &x) in sampled.iter().enumerate() {
            counts[usize::from(!row[x] / 2)][index * COLUMNS / MOST_SAMPLED.width] += 1;
        }
    }
    // An eighth of a column is full brightness, and the root keeps single pixels in view.
    let scale = 8.0 / per_column as f32;
    for (row, counts) in output.rows_mut().zip(&counts) {
        row.iter_mut()
            .zip(counts)
            .for_each(|(shade, &count)| *shade = (255.0 * (f32::from(count) * scale).sqrt()) as u8);
    }
}
