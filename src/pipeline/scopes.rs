//! The scopes that are read by eye, for which a sample of the pixels stands for a large picture.

use crate::{
    image::{Plane, PlaneMut, Size},
    kernels::Cpu,
};

/// The waveform's columns and levels. Each level is two values of the channel.
pub const WAVEFORM_SIZE: Size = Size::new(256, 128);

/// The pixels of a row that are sampled for each column of the waveform.
const SAMPLES: usize = 2;
/// As many as a byte can count. With half of them the waveform looks grainy.
const WAVEFORM_ROWS: usize = u8::MAX as usize;
const GRADIENT_PIXELS: usize = 1 << 17;

/// The step that takes at most `most` of `count`. It is odd, so that it meets both fields of an interlaced
/// picture and every row of a codec's blocks.
fn sampling_step(count: usize, most: usize) -> usize {
    count.div_ceil(most) | 1
}

/// For each column of the picture, how much of it has each value.
pub(super) fn waveform(channel: Plane<'_, u8>, mut output: PlaneMut<'_, u8>) {
    const ACROSS: usize = WAVEFORM_SIZE.width * SAMPLES;
    let Size { width, height } = channel.size();
    let sampled: [usize; ACROSS] = std::array::from_fn(|index| index * width / ACROSS);
    // Each row's samples lie a pixel further on, so that fine upright stripes do not beat with the grid.
    let shifts = (0..(width / ACROSS).max(1)).cycle();
    let rows = (0..height).step_by(sampling_step(height, WAVEFORM_ROWS));
    // An eighth of a column is full brightness, and the root keeps single pixels in view.
    let scale = 8.0 / (rows.len() * SAMPLES) as f32;
    let shades: [u8; SAMPLES * WAVEFORM_ROWS + 1] =
        std::array::from_fn(|count| (255.0 * (count as f32 * scale).sqrt()) as u8);

    let mut counts = [[0_u8; ACROSS]; WAVEFORM_SIZE.height];
    for (y, shift) in rows.zip(shifts) {
        let row = &channel.row(y)[shift..];
        // Several samples to a turn, as the loop's own instructions would be a third of it.
        for (group, xs) in sampled.as_chunks::<8>().0.iter().enumerate() {
            for (index, &x) in (8 * group..).zip(xs) {
                counts[usize::from(row[x] / 2)][index] += 1;
            }
        }
    }
    for (row, counts) in output.rows_mut().zip(counts.iter().rev()) {
        for (shade, column) in row.iter_mut().zip(counts.as_chunks::<SAMPLES>().0) {
            *shade = shades[column.iter().map(|&count| usize::from(count)).sum::<usize>()];
        }
    }
}

/// The histogram of evenly spaced rows of `magnitude`, which are all of them if it is small.
pub(super) fn gradient_counts(cpu: &Cpu, magnitude: Plane<'_, u8>) -> [u32; 256] {
    let size = magnitude.size();
    let step = sampling_step(size.area(), GRADIENT_PIXELS);
    let sampled = Size::new(size.width, size.height.div_ceil(step));
    // Only a plane without pixels is refused.
    Plane::with_stride(magnitude.span(), sampled, magnitude.stride() * step)
        .map_or([0; 256], |rows| cpu.histogram(rows))
}
