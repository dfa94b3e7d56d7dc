//! Draws in RGB on a frame of any format.

use crate::{
    image::{Channel, ColorSpace, Component, Frame, FrameLayout, Rect},
    kernels::Cpu,
};

/// Red, green and blue from 0 to 255.
pub(super) type Rgb = [f32; 3];

pub(super) fn mix(from: Rgb, to: Rgb, share: f32) -> Rgb {
    [0, 1, 2].map(|index| from[index] + (to[index] - from[index]) * share)
}

/// A new frame in which the point `x`, `y` has the colour `shade(x, y)`.
pub(super) fn picture(
    cpu: &Cpu,
    layout: FrameLayout,
    color: ColorSpace,
    shade: impl Fn(f32, f32) -> Rgb + Sync,
) -> Frame {
    let mut frame = Frame::new(layout, color);
    blend(cpu, &mut frame, layout.size().into(), |x, y| (shade(x, y), 1.0));
    frame
}

/// Blends `shade(x, y)`, a colour and its opacity, over `region`. Points are the centres of samples.
pub(super) fn blend(
    cpu: &Cpu,
    frame: &mut Frame,
    region: Rect,
    shade: impl Fn(f32, f32) -> (Rgb, f32) + Sync,
) {
    let (format, matrix, black) = (frame.layout().format(), frame.color.rgb_to_yuv(), frame.color.black());
    let weights = |channel| match channel {
        Channel::Y | Channel::U | Channel::V => (matrix[channel as usize], black[channel as usize]),
        Channel::R => ([1.0, 0.0, 0.0], 0),
        Channel::G => ([0.0, 1.0, 0.0], 0),
        Channel::B => ([0.0, 0.0, 1.0], 0),
        _ => ([0.0; 3], 255),
    };
    let (depth, mosaic) = (format.depth(), format.site(0, 0).map(|site| (site, Component::WHOLE_PLANE)));
    // The top eight bits of a deep sample are those of the byte.
    let unit = (1 << (depth.bits() - 8)) as f32;
    for (channel, Component { plane, offset, step, block }) in format.components().chain(mosaic) {
        let samples = region.subsampled(block);
        let rows = Rect::new(
            0,
            samples.y,
            format.plane_size(plane, frame.layout().size()).width,
            samples.size.height,
        );
        let Some(Ok(rows)) = frame.planes_mut().nth(plane).map(|plane| plane.region(rows)) else { continue };
        cpu.in_bands(samples.size, rows, |rows, mut band| {
            for (y, row) in (samples.y + rows.start..).zip(band.rows_mut()) {
                let columns = [0, 1].map(|x| weights(format.site(x, y).unwrap_or(channel)));
                for x in samples.x..samples.x + samples.size.width {
                    let centre = |index: usize, side: usize| (index as f32 + 0.5) * side as f32;
                    let (rgb, opacity) = shade(centre(x, block.width), centre(y, block.height));
                    let (([r, g, b], base), index) = (columns[x % 2], x * step + offset);
                    let old = f32::from(depth.read(row, index));
                    let new = (f32::from(base) + r * rgb[0] + g * rgb[1] + b * rgb[2]).min(255.0) * unit;
                    depth.write(row, index, (old + (new - old) * opacity + 0.5) as u16);
                }
            }
        });
    }
}
