//! The pipeline as the reference kernels composed: the oracle and scalar baseline of the fused pass.

use super::{Analysis, Detector, Params, Planes, Stage};
use crate::{
    Result,
    image::{FrameView, PlaneBuf, Point},
    kernels::{Binning, Border, reference},
};

/// What [`Analyzer::run`](super::Analyzer::run) gives when it is asked for every plane.
pub fn analyze(frame: FrameView<'_>, params: &Params) -> Result<Analysis> {
    let region = params.region(frame)?;
    let whole = reference::extract(params.recolor(frame), params.channel)?;
    let channel = whole.view().region(region)?;
    let blurred = reference::blur(channel, params.blur);
    let (dx, dy) = match params.detector {
        Detector::Peaks => reference::gradient(blurred.view(), params.gradient, params.border),
        Detector::Edges => reference::sobel(blurred.view(), Border::Replicate),
        Detector::Corners => reference::sobel(blurred.view(), Border::Reflect),
    };
    let magnitude = reference::magnitude(dx.view(), dy.view());
    let mut planes = Planes { dx, dy, magnitude, ..Planes::default() };
    if Stage::Blurred.exists(params) {
        planes.blurred = blurred;
    }
    planes.channel = PlaneBuf::from_fn(region.size, |x, y| channel[(x, y)]);

    let mut corners = Vec::new();
    planes.result = match params.detector {
        Detector::Peaks => {
            let thresholded = reference::threshold(planes.magnitude.view(), params.threshold);
            reference::suppress(thresholded.view(), Border::Constant(0))
        }
        Detector::Edges => {
            planes.ridges = reference::ridges(channel, &params.edge_options());
            reference::edges(channel, &params.edge_options())
        }
        Detector::Corners => {
            planes.response = reference::corner_response(channel, &params.corner_options());
            corners = reference::corners(planes.response.view(), &params.corner_options());
            let points: std::collections::BTreeSet<_> = corners.iter().map(|corner| corner.point).collect();
            PlaneBuf::from_fn(region.size, |x, y| if points.contains(&Point::new(x, y)) { 255 } else { 0 })
        }
    };
    let mut analysis = Analysis {
        detector: params.detector,
        size: whole.size(),
        region,
        histogram: reference::histogram(channel, params.binning()?),
        extremes: reference::min_max_location(channel, params.locations).unwrap_or_default(),
        found: planes.result.view().rows().flatten().filter(|&&pixel| pixel != 0).count(),
        corners,
        planes,
        ..Analysis::default()
    };
    match params.binning()? == Binning::default() {
        true => analysis.counts.copy_from_slice(&analysis.histogram),
        false => analysis.counts.copy_from_slice(&reference::histogram(channel, Binning::default())),
    }
    analysis.offset_points();
    Ok(analysis)
}
