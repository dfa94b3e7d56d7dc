//! Channel extract.

use super::{one_at_a_time, reflected};
use crate::image::{Channel, ColorRange, Component, Depth, FrameView, Levels, PlaneMut, Rect};

/// The least and greatest samples but for alpha, of a frame of words.
pub fn levels(frame: FrameView<'_>) -> Levels {
    let (mut low, mut high, has_alpha) = (u16::MAX, 0, frame.format().has_channel(Channel::A));
    for row in (0..frame.format().plane_count()).flat_map(|plane| frame.plane(plane).rows()) {
        for (index, &word) in row.as_chunks().0.iter().enumerate() {
            one_at_a_time();
            if !(has_alpha && index % 4 == 3) {
                (low, high) = (low.min(u16::from_le_bytes(word)), high.max(u16::from_le_bytes(word)));
            }
        }
    }
    Levels { low, high }
}

/// Writes `region` of `channel`, which the format must have, by the levels that `frame` was given.
pub fn extract(frame: FrameView<'_>, channel: Channel, region: Rect, mut output: PlaneMut<'_, u8>) {
    use Channel::{A, B, G, Gray, R, U, V, Y};
    let (format, color, channel) = (frame.format(), frame.reduced_color(), channel.or(Y));
    let black = color.black().map(i32::from);
    let (to_rgb, to_yuv) = (color.yuv_to_rgb_fixed(), color.rgb_to_yuv_fixed());
    let dot = |weights: [i16; 3], [a, b, c]: [i32; 3]| {
        i32::from(weights[0]) * a + i32::from(weights[1]) * b + i32::from(weights[2]) * c
    };
    let from_rgb = |rgb: [i32; 3]| match channel {
        Y | U | V => ((dot(to_yuv[channel as usize], rgb) + 128) >> 8) + black[channel as usize],
        R | G | B => rgb[channel as usize - R as usize],
        _ => (dot([9798, 19235, 3735], rgb) + 16384) >> 15,
    };
    for (y, row) in (region.y..).zip(output.rows_mut()) {
        let samples =
            |channel, y, levels| format.component(channel).map(|place| Samples::new(frame, place, y, levels));
        let brightness = |channel| samples(channel, y, frame.levels());
        let own = samples(
            channel,
            y * format.channel_block(channel).height,
            frame.levels().filter(|_| channel != A),
        );
        match (own, brightness(Y), [R, G, B].map(brightness)) {
            (Some(own), ..) => own.copy(region.x, row),
            (_, Some(luma), _) if channel == Gray && color.range == ColorRange::Full => {
                luma.copy(region.x, row)
            }
            (_, Some(luma), _) if channel == Gray => {
                fill(row, region.x, |x| ((luma.at(x) - 16) * 510 + 219) / 438)
            }
            (_, Some(luma), _) => {
                let (chroma, weights) =
                    ([U, V].map(|channel| samples(channel, y, None)), to_rgb[channel as usize - R as usize]);
                fill(row, region.x, |x| {
                    let [u, v] = chroma
                        .map(|samples| samples.map_or(0, |samples| samples.at(x >> samples.halved) - 128));
                    (dot(weights, [luma.at(x) - black[0], u, v]) + 4096) >> 13
                });
            }
            (.., [Some(r), Some(g), Some(b)]) => {
                fill(row, region.x, |x| from_rgb([r.at(x), g.at(x), b.at(x)]))
            }
            _ => {
                let line = |y| {
                    Samples::new(
                        frame,
                        Component::WHOLE_PLANE,
                        reflected(y, frame.size().height),
                        frame.levels(),
                    )
                };
                let lines = [-1, 0, 1].map(|down| line(y as isize + down));
                fill(row, region.x, |x| from_rgb(demosaiced(frame, &lines, x, y)));
            }
        }
    }
}

#[inline(always)]
fn fill(row: &mut [u8], first: usize, value: impl Fn(usize) -> i32) {
    for (x, pixel) in (first..).zip(row) {
        one_at_a_time();
        *pixel = value(x).clamp(0, 255) as u8;
    }
}

/// R, G and B at `x`, `y`, given the rows around it.
#[inline(always)]
fn demosaiced(
    frame: FrameView<'_>,
    [above, centre, below]: &[Samples<'_>; 3],
    x: usize,
    y: usize,
) -> [i32; 3] {
    let (format, [left, right]) =
        (frame.format(), [-1, 1].map(|step| reflected(x as isize + step, frame.size().width)));
    let (here, across, down) = (centre.at(x), centre.at(left) + centre.at(right), above.at(x) + below.at(x));
    let diagonal = || (above.at(left) + above.at(right) + below.at(left) + below.at(right) + 2) / 4;
    match (format.site(x, y), format.site(x + 1, y)) {
        (Some(Channel::R), _) => [here, (across + down + 2) / 4, diagonal()],
        (Some(Channel::B), _) => [diagonal(), (across + down + 2) / 4, here],
        (_, Some(Channel::R)) => [(across + 1) / 2, here, (down + 1) / 2],
        _ => [(down + 1) / 2, here, (across + 1) / 2],
    }
}

/// One stored channel's part of a row.
#[derive(Clone, Copy)]
struct Samples<'a> {
    row: &'a [u8],
    offset: usize,
    step: usize,
    /// 1 if two pixels share a sample.
    halved: usize,
    depth: Depth,
    levels: Option<Levels>,
}

impl<'a> Samples<'a> {
    /// Those for row `y` of the frame.
    fn new(frame: FrameView<'a>, place: Component, y: usize, levels: Option<Levels>) -> Self {
        let Component { plane, offset, step, block } = place;
        let (row, levels) = (frame.plane(plane).row(y / block.height), levels.filter(|it| it.low < it.high));
        Self { row, offset, step, halved: block.width - 1, depth: frame.format().depth(), levels }
    }

    /// Sample `x`, as a byte.
    #[inline(always)]
    fn at(&self, x: usize) -> i32 {
        let index = x * self.step + self.offset;
        if self.depth == Depth::Byte {
            return self.row[index].into();
        }
        let sample = self.depth.read(self.row, index);
        match self.levels {
            Some(Levels { low, high }) => {
                let (height, span) = (i32::from(sample.clamp(low, high) - low), i32::from(high - low));
                (height * 510 + span) / (2 * span)
            }
            None => i32::from(sample >> (self.depth.bits() - 8)).min(255),
        }
    }

    fn copy(&self, first: usize, output: &mut [u8]) {
        if self.depth != Depth::Byte {
            return fill(output, first, |x| self.at(x));
        }
        let bytes = &self.row[first * self.step + self.offset..];
        match self.step {
            1 => copy_every::<1>(bytes, output),
            2 => copy_every::<2>(bytes, output),
            3 => copy_every::<3>(bytes, output),
            _ => copy_every::<4>(bytes, output),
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
