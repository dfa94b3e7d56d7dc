//! Every stage's exact value at one pixel, without computing whole planes for it.

use super::{Analysis, Analyzer, MinMaxDevice, Params, Stage, Wanted};
use crate::image::{Channel, FrameView, PlaneBuf, Point, Rect};

/// No stage before the result depends on a pixel further away than this.
const REACH: usize = 4;

/// The values at one pixel.
#[derive(Clone, Debug, PartialEq)]
pub struct Probe {
    /// The pixel, in the channel's plane.
    pub point: Point,
    /// The frame's stored channels there.
    pub stored: Vec<(Channel, u8)>,
    /// The value of each stage that exists.
    pub stages: Vec<(Stage, f32)>,
}

/// Probes pixel `x`, `y` of `frame`, whose `analysis` was made with `params`, if it is in the region.
pub fn probe(
    frame: FrameView<'_>,
    params: &Params,
    analysis: &Analysis,
    x: usize,
    y: usize,
) -> Option<Probe> {
    let block = frame.format().channel_block(params.channel);
    let point = Point::new(x / block.width, y / block.height);
    let column = (point.x as usize).checked_sub(analysis.region.x)?;
    let row = (point.y as usize).checked_sub(analysis.region.y)?;
    let channel = analysis.planes.channel.view();
    Rect::new(x, y, 1, 1)
        .check_inside(frame.size())
        .and(Rect::new(column, row, 1, 1).check_inside(channel.size()))
        .ok()?;

    let (left, top, size) = (column.saturating_sub(REACH), row.saturating_sub(REACH), channel.size());
    let around = Rect::new(
        left,
        top,
        size.width.min(column + REACH + 1) - left,
        size.height.min(row + REACH + 1) - top,
    );
    let local = Params {
        channel: Channel::Y,
        roi: Some(around),
        threads: Some(1),
        minmax: MinMaxDevice::Cpu,
        ..params.clone()
    };
    let mut near = Analysis::default();
    Analyzer::default().run(channel.into(), &local, Wanted::PLANES, &mut near).ok()?;

    fn at<T: Copy + Default + Into<f32>>(plane: &PlaneBuf<T>, place: (usize, usize)) -> Option<f32> {
        (plane.size().area() > 0).then(|| plane.view()[place].into())
    }
    let (planes, place) = (&near.planes, (column - left, row - top));
    let is_corner = || if analysis.corners.iter().any(|corner| corner.point == point) { 255.0 } else { 0.0 };
    let values = [
        (Stage::Channel, at(&planes.channel, place)),
        (Stage::Blurred, at(&planes.blurred, place)),
        (Stage::Dx, at(&planes.dx, place)),
        (Stage::Dy, at(&planes.dy, place)),
        (Stage::Magnitude, at(&planes.magnitude, place)),
        (Stage::Ridges, at(&planes.ridges, place)),
        (Stage::Response, at(&planes.response, place)),
        (Stage::Result, Some(at(&analysis.planes.result, (column, row)).unwrap_or_else(is_corner))),
    ];
    let stored = frame.format().components().map(|(channel, stored)| {
        let byte = x / stored.block.width * stored.step + stored.offset;
        (channel, frame.plane(stored.plane)[(byte, y / stored.block.height)])
    });
    let stages = values.into_iter().filter_map(|(stage, value)| Some((stage, value?))).collect();
    Some(Probe { point, stored: stored.collect(), stages })
}
