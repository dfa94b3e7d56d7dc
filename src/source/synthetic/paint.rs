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
    for (channel, Component { plane, offset, step, block }) in format.components() {
        let ([r, g, b], base) = match channel {
            Channel::Y | Channel::U | Channel::V => (matrix[channel as usize], black[channel as usize]),
            Channel::R => ([1.0, 0.0, 0.0], 0),
            Channel::G => ([0.0, 1.0, 0.0], 0),
            Channel::B => ([0.0, 0.0, 1.0], 0),
            Channel::A => ([0.0; 3], 255),
        };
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
                let groups = row.chunks_exact_mut(step).enumerate();
                for (x, group) in groups.skip(samples.x).take(samples.size.width) {
                    let centre = |index: usize, side: usize| (index as f32 + 0.5) * side as f32;
                    let (rgb, opacity) = shade(centre(x, block.width), centre(y, block.height));
                    let (old, new) =
                        (f32::from(group[offset]), f32::from(base) + r * rgb[0] + g * rgb[1] + b * rgb[2]);
                    group[offset] = (old + (new - old) * opacity + 0.5) as u8;
                }
            }
        });
    }
}
