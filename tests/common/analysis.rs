//! Random parameters, and the plain analysis that others are compared with.

use fastrand::Rng;
use framescope::{
    detectors::Options,
    image::*,
    kernels::{Blur, CornerScore, Gradient, SimdLevel},
    pipeline::*,
};
use serde_json::json;

use super::images::*;

/// Every plane and figure, by plain loops.
pub fn plainly(frame: FrameView<'_>, params: &Params) -> Analysis {
    let mut analysis = Analysis::default();
    let params = Params { simd: Some(SimdLevel::scalar()), minmax: MinMaxDevice::Cpu, ..params.clone() };
    Analyzer::default().run(frame, &params, Wanted::PLANES, &mut analysis).unwrap();
    analysis
}

/// The parameters that a preset with these keys has.
pub fn params(keys: serde_json::Value) -> Params {
    serde_json::from_value(keys).unwrap()
}

pub fn random_params(rng: &mut Rng, frame: FrameView<'_>, channel: Channel) -> Params {
    let offset = pick(rng, &[0, 16]);
    Params {
        channel,
        roi: rng.bool().then(|| region(rng, frame.size())),
        matrix: pick(rng, &[None, Some(Matrix::Bt709)]),
        levels: levels(rng, frame.format()),
        bins: pick(rng, &[1, 50, 256]),
        offset,
        range: pick(rng, &[220, 256 - offset]),
        locations: pick(rng, &[0, 16, 10_000]),
        detector: pick(rng, &[Detector::Peaks, Detector::Edges, Detector::Corners]),
        options: serde_json::from_value::<Options>(json!({
            "blur": pick(rng, Blur::all()),
            "gradient": pick(rng, Gradient::all()),
            "border": border::<u8>(rng),
            "threshold": pick(rng, &[0, 32, 200]),
            "score": pick(rng, CornerScore::all()),
            "half-precision": rng.bool(),
        }))
        .unwrap(),
        ..Params::default()
    }
}

pub fn for_every_channel(seeds: u64, mut check: impl FnMut(&mut Rng, FrameView<'_>, Channel)) {
    for_seeds(seeds, |rng| {
        for &format in PixelFormat::all() {
            for &channel in Channel::all().iter().filter(|&&channel| format.has_channel(channel)) {
                let size = size(rng);
                let frame = frame(rng, format, size);
                check(rng, frame.view(), channel);
            }
        }
    });
}
