//! Every plane's exact value at one pixel, without computing whole planes for it.

use super::{Analysis, Analyzer, Params, Wanted};
use crate::{
    detectors::Output,
    image::{Channel, FrameView, Point, Rect},
};

/// The values at one pixel.
#[derive(Clone, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
pub(crate) struct Probe {
    /// The pixel, in the channel's plane.
    pub point: Point,
    /// The frame's samples there, with all of their bits.
    pub stored: Vec<(Channel, u16)>,
    /// From the channel to the result.
    pub values: Vec<(Output, f32)>,
}

/// Probes `pixel` of `frame`, whose `analysis` was made with `params`, if it is in the region.
pub(crate) fn probe(
    frame: FrameView<'_>,
    params: &Params,
    analysis: &Analysis,
    pixel: Point,
) -> Option<Probe> {
    let (x, y, block) =
        (pixel.x as usize, pixel.y as usize, frame.format().channel_block(params.analysed_channel()));
    let point = Point::new(x / block.width, y / block.height);
    let column = (point.x as usize).checked_sub(analysis.region.x)?;
    let row = (point.y as usize).checked_sub(analysis.region.y)?;
    let (channel, description) = (analysis.planes.channel.view(), params.detector.description());
    Rect::new(x, y, 1, 1).check_inside(frame.size()).ok()?;
    Rect::new(column, row, 1, 1).check_inside(channel.size()).ok()?;

    // The planes that nobody is looking at are computed for the pixel's surroundings alone.
    let (mut near, reach, size) = (Analysis::default(), description.reach.unwrap_or(0), channel.size());
    let (left, top) = (column.saturating_sub(reach), row.saturating_sub(reach));
    if description.reach.is_some() {
        let (right, bottom) = (size.width.min(column + reach + 1), size.height.min(row + reach + 1));
        let around = channel.region(Rect::new(left, top, right - left, bottom - top)).ok()?;
        Analyzer::default().redetect(around, params, &Wanted::all_of(description), &mut near).ok()?;
    }
    let whole = |output| analysis.planes.get(output).map(|plane| plane.value(column, row));
    let local = |output| near.planes.get(output).map(|plane| plane.value(column - left, row - top));
    let planes = [&Output::CHANNEL].into_iter().chain(description.outputs);
    let planes = planes.filter_map(|&output| Some((output, whole(output).or_else(|| local(output))?)));
    let mark = || if analysis.corners.iter().any(|corner| corner.point == point) { 255.0 } else { 0.0 };
    let result = (Output::RESULT, whole(Output::RESULT).unwrap_or_else(mark));

    Some(Probe { point, stored: frame.stored(x, y).collect(), values: planes.chain([result]).collect() })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::common::analysis::*;

    #[test]
    fn the_probe_gives_the_values_of_the_whole_planes() {
        for_every_channel(4, |rng, frame, channel| {
            let params = random_params(rng, frame, channel);
            let (mut whole, mut lean) = Default::default();
            let shown = Wanted::all_of(params.detector.description()).with(Output::RESULT);
            let plain = Params { simd: Some(crate::kernels::SimdLevel::scalar()), ..params.clone() };
            Analyzer::default().run(frame, &plain, shown, &mut whole).unwrap();
            Analyzer::default().run(frame, &params, Wanted::default(), &mut lean).unwrap();
            let inside = params.roi.unwrap_or(frame.size().into());
            let (x, y) =
                (inside.x + rng.usize(..inside.size.width), inside.y + rng.usize(..inside.size.height));
            let found = probe(frame, &params, &lean, Point::new(x, y)).unwrap();
            let (column, row) =
                (found.point.x as usize - whole.region.x, found.point.y as usize - whole.region.y);
            let expected = whole.planes.iter().map(|(output, plane)| (output, plane.value(column, row)));
            assert_eq!(found.values, expected.collect::<Vec<_>>(), "{params:?}");
            assert_eq!(probe(frame, &params, &lean, Point::new(frame.size().width, y)), None);
        });
    }
}
