//! The scopes that are read by eye, for which a sample of the pixels stands for a large picture.

use crate::{
    detectors::AnyPlane,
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

/// The histogram of evenly spaced rows of `magnitude`, which are all of them if it is small. `bins` is scratch.
pub(super) fn gradient_counts(
    cpu: &Cpu,
    magnitude: AnyPlane<'_>,
    in_a_bin: u16,
    bins: &mut Vec<u8>,
) -> [u32; 256] {
    let scale = 1.0 / f32::from(in_a_bin);
    match magnitude {
        AnyPlane::U8(plane) if in_a_bin == 1 => {
            sampled_rows(plane).map_or([0; 256], |rows| cpu.histogram(rows))
        }
        AnyPlane::U8(plane) => binned(cpu, plane, bins, |value| (f32::from(value) * scale) as u8),
        // Integers keep this loop in narrow lanes.
        AnyPlane::I16(plane) => {
            let factor = (65536.0 * scale).ceil() as u32;
            binned(cpu, plane, bins, |value| {
                ((u32::from(value.unsigned_abs()) * factor) >> 16).min(255) as u8
            })
        }
        AnyPlane::F32(plane) => binned(cpu, plane, bins, |value| (value * scale) as u8),
    }
}

fn binned<T: Copy>(
    cpu: &Cpu,
    plane: Plane<'_, T>,
    bins: &mut Vec<u8>,
    bin_of: impl Fn(T) -> u8,
) -> [u32; 256] {
    let Some(rows) = sampled_rows(plane) else { return [0; 256] };
    bins.clear();
    rows.rows().for_each(|row| bins.extend(row.iter().map(|&value| bin_of(value))));
    Plane::new(bins, rows.size()).map_or([0; 256], |bins| cpu.histogram(bins))
}

/// Only a plane without pixels has none.
fn sampled_rows<T: Copy>(plane: Plane<'_, T>) -> Option<Plane<'_, T>> {
    let (size, step) = (plane.size(), sampling_step(plane.size().area(), GRADIENT_PIXELS));
    Plane::with_stride(plane.span(), Size::new(size.width, size.height.div_ceil(step)), plane.stride() * step)
        .ok()
}
