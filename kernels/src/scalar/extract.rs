//! Channel extract.

use super::one_at_a_time;
use crate::image::{Channel, FrameView, PixelFormat, PlaneMut, Rect};

/// Writes `region` of `channel`, which the format must have.
pub fn extract(frame: FrameView<'_>, channel: Channel, region: Rect, mut output: PlaneMut<'_, u8>) {
    let (index, wants_rgb) = match channel {
        Channel::Y => (0, false),
        Channel::U => (1, false),
        Channel::V => (2, false),
        Channel::R => (0, true),
        Channel::G => (1, true),
        Channel::B => (2, true),
        Channel::A => (3, true),
    };
    let (color, block) = (frame.color(), frame.format().channel_block(channel));
    for (y, row) in (region.y..).zip(output.rows_mut()) {
        if wants_rgb == frame.format().is_rgb() {
            let Samples { bytes, step, .. } = samples(frame, index, y * block.height);
            let bytes = &bytes[region.x * step..];
            match step {
                1 => copy_every::<1>(bytes, row),
                2 => copy_every::<2>(bytes, row),
                3 => copy_every::<3>(bytes, row),
                _ => copy_every::<4>(bytes, row),
            }
            continue;
        }
        let (inputs, black) = ([0, 1, 2].map(|input| samples(frame, input, y)), color.black().map(i32::from));
        let weights =
            if wants_rgb { color.yuv_to_rgb_fixed() } else { color.rgb_to_yuv_fixed() }[index].map(i32::from);
        for (x, pixel) in (region.x..).zip(row) {
            one_at_a_time();
            let [a, b, c] = inputs.map(|input| i32::from(input.bytes[(x >> input.halved) * input.step]));
            let converted = match wants_rgb {
                true => {
                    (weights[0] * (a - black[0])
                        + weights[1] * (b - black[1])
                        + weights[2] * (c - black[2])
                        + 4096)
                        >> 13
                }
                false => ((weights[0] * a + weights[1] * b + weights[2] * c + 128) >> 8) + black[index],
            };
            *pixel = converted.clamp(0, 255) as u8;
        }
    }
}

fn copy_every<const STEP: usize>(bytes: &[u8], row: &mut [u8]) {
    // The last sample's group may be short of the bytes after it.
    let Some((last, row)) = row.split_last_mut() else { return };
    for (pixel, group) in row.iter_mut().zip(bytes.as_chunks::<STEP>().0) {
        one_at_a_time();
        *pixel = group[0];
    }
    *last = bytes[row.len() * STEP];
}

/// One stored channel's part of a row.
#[derive(Clone, Copy)]
struct Samples<'a> {
    bytes: &'a [u8],
    step: usize,
    /// 1 if two pixels share a sample.
    halved: u32,
}

/// Channel `index` of Y, U, V or of R, G, B, A, for row `y` of the frame.
fn samples(frame: FrameView<'_>, index: usize, y: usize) -> Samples<'_> {
    let (plane, first, step, halved, row) = match (frame.format(), index) {
        (PixelFormat::Rgb, _) => (0, index, 3, 0, y),
        (PixelFormat::Rgba, _) => (0, index, 4, 0, y),
        (PixelFormat::Yuyv, 0) => (0, 0, 2, 0, y),
        (PixelFormat::Uyvy, 0) => (0, 1, 2, 0, y),
        (_, 0) => (0, 0, 1, 0, y),
        (PixelFormat::Yuyv, _) => (0, 2 * index - 1, 4, 1, y),
        (PixelFormat::Uyvy, _) => (0, 2 * index - 2, 4, 1, y),
        (PixelFormat::Nv12, _) => (1, index - 1, 2, 1, y / 2),
        (PixelFormat::Nv21, _) => (1, 2 - index, 2, 1, y / 2),
        (PixelFormat::I420, _) => (index, 0, 1, 1, y / 2),
        (PixelFormat::Yuv422, _) => (index, 0, 1, 1, y),
        (PixelFormat::Yuv444, _) => (index, 0, 1, 0, y),
        (PixelFormat::Gray, _) => return Samples { bytes: &[128], step: 0, halved: 0 },
    };
    Samples { bytes: &frame.plane(plane).row(row)[first..], step, halved }
}
