//! Channel extract, a pixel at a time.

use crate::{
    Error, Result,
    image::{Channel, FrameView, PixelFormat, PlaneBuf},
};

/// One channel of `frame`, stored or converted.
pub fn extract(frame: FrameView<'_>, channel: Channel) -> Result<PlaneBuf<u8>> {
    let (format, color) = (frame.format(), frame.color());
    if !format.has_channel(channel) {
        return Err(Error::MissingChannel { format, channel });
    }
    let block = format.channel_block(channel);
    let (from_rgb, from_yuv, black) = (color.rgb_to_yuv_fixed(), color.yuv_to_rgb_fixed(), color.black());
    let (index, wants_rgb) = match channel {
        Channel::Y => (0, false),
        Channel::U => (1, false),
        Channel::V => (2, false),
        Channel::R => (0, true),
        Channel::G => (1, true),
        Channel::B => (2, true),
        Channel::A => (3, true),
    };
    Ok(PlaneBuf::from_fn(frame.channel_size(channel), |x, y| {
        let sample = |index| stored(&frame, index, x * block.width, y * block.height);
        if wants_rgb == format.is_rgb() {
            return sample(index);
        }
        let converted = if wants_rgb {
            let term =
                |i: usize| i32::from(from_yuv[index][i]) * (i32::from(sample(i)) - i32::from(black[i]));
            (term(0) + term(1) + term(2) + 4096) >> 13
        } else {
            let term = |i: usize| i32::from(from_rgb[index][i]) * i32::from(sample(i));
            ((term(0) + term(1) + term(2) + 128) >> 8) + i32::from(black[index])
        };
        converted.clamp(0, 255) as u8
    }))
}

/// Sample `index` of Y, U, V or of R, G, B, A at pixel `x`, `y`.
#[inline]
fn stored(frame: &FrameView<'_>, index: usize, x: usize, y: usize) -> u8 {
    let (plane, byte, row) = match (frame.format(), index) {
        (PixelFormat::Rgb, _) => (0, 3 * x + index, y),
        (PixelFormat::Rgba, _) => (0, 4 * x + index, y),
        (PixelFormat::Yuyv, 0) => (0, 2 * x, y),
        (PixelFormat::Uyvy, 0) => (0, 2 * x + 1, y),
        (_, 0) => (0, x, y),
        (PixelFormat::Yuyv, _) => (0, x / 2 * 4 + 2 * index - 1, y),
        (PixelFormat::Uyvy, _) => (0, x / 2 * 4 + 2 * index - 2, y),
        (PixelFormat::Nv12, _) => (1, x / 2 * 2 + index - 1, y / 2),
        (PixelFormat::Nv21, _) => (1, x / 2 * 2 + 2 - index, y / 2),
        (PixelFormat::I420, _) => (index, x / 2, y / 2),
        (PixelFormat::Yuv422, _) => (index, x / 2, y),
        (PixelFormat::Yuv444, _) => (index, x, y),
        (PixelFormat::Gray, _) => return 128,
    };
    frame.plane(plane)[(byte, row)]
}
