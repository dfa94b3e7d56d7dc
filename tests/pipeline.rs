//! The fused pass against the kernels composed, and the values that are derived from it.

mod common;

use common::*;
use fastrand::Rng;
use framescope::{
    image::*,
    kernels::{Blur, Border, CornerScore, Cpu, Gradient},
    pipeline::*,
};

fn random_params(rng: &mut Rng, frame: FrameView<'_>, channel: Channel) -> Params {
    let offset = pick(rng, &[0, 16]);
    Params {
        channel,
        roi: rng.bool().then(|| region(rng, frame.size())),
        matrix: pick(rng, &[None, Some(Matrix::Bt709)]),
        bins: pick(rng, &[1, 50, 256]),
        offset,
        range: pick(rng, &[220, 256 - offset]),
        locations: pick(rng, &[0, 16, 10_000]),
        detector: pick(rng, Detector::all()),
        blur: pick(rng, Blur::all()),
        gradient: pick(rng, Gradient::all()),
        border: border(rng),
        threshold: pick(rng, &[0, 32, 200]),
        score: pick(rng, CornerScore::all()),
        half_precision: rng.bool(),
        ..Params::default()
    }
}

fn for_every_channel(seeds: u64, mut check: impl FnMut(&mut Rng, FrameView<'_>, Channel)) {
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

#[test]
fn the_fused_pass_equals_the_reference_whatever_it_did_before() {
    let cpus = cpus(&mut Rng::with_seed(3));
    let mut reused: Vec<_> =
        cpus.iter().map(|cpu| (Analyzer::on(cpu.clone()), Analysis::default())).collect();
    for_every_channel(10, |rng, frame, channel| {
        let params = random_params(rng, frame, channel);
        let expected = reference::analyze(frame, &params).unwrap();
        for (cpu, (analyzer, analysis)) in cpus.iter().zip(&mut reused) {
            let params = Params { simd: Some(cpu.simd()), threads: Some(cpu.threads()), ..params.clone() };
            analyzer.run(frame, &params, Wanted::PLANES, analysis).unwrap();
            assert!(
                *analysis == expected,
                "{} of {}: {params:?}",
                describe(cpu, frame.size()),
                frame.format()
            );
            analyzer.run(frame, &params, Wanted::default(), analysis).unwrap();
            assert_eq!(analysis.report(0), expected.report(0));
            assert_eq!([analysis.planes.dx.size(), analysis.planes.magnitude.size()], [Size::default(); 2]);
        }
    });
}

#[test]
fn the_fused_pass_equals_the_stand_alone_kernels_for_every_border() {
    use framescope::kernels::reference::{magnitude, threshold};
    let (cpu, mut analyzer, mut fused) = (Cpu::new(), Analyzer::default(), Analysis::default());
    for_every_channel(2, |rng, frame, channel| {
        for border in [Border::Replicate, Border::Reflect, Border::Constant(rng.u8(..)), Border::Undefined] {
            analyzer
                .run(frame, &Params { channel, border, ..Params::default() }, Wanted::PLANES, &mut fused)
                .unwrap();
            let size = frame.channel_size(channel);
            let ([mut plane, mut peaks], [mut dx, mut dy]) =
                ([0; 2].map(|_| PlaneBuf::new(size)), [0; 2].map(|_| PlaneBuf::new(size)));
            cpu.extract(frame, channel, plane.view_mut()).unwrap();
            cpu.derivative(plane.view(), border, Some(dx.view_mut()), Some(dy.view_mut())).unwrap();
            let strong = threshold(magnitude(dx.view(), dy.view()).view(), 32);
            cpu.suppress(strong.view(), Border::Constant(0), peaks.view_mut()).unwrap();
            assert_eq!(fused.histogram, cpu.histogram(plane.view()));
            assert_eq!(Some(&fused.extremes), cpu.min_max_location(plane.view(), 16).as_ref());
            let Planes { channel, result, .. } = &fused.planes;
            assert_eq!((channel, result, &fused.planes.dx, &fused.planes.dy), (&plane, &peaks, &dx, &dy));
        }
    });
}

#[test]
fn the_probe_gives_the_values_of_the_whole_planes() {
    for_every_channel(4, |rng, frame, channel| {
        let params = random_params(rng, frame, channel);
        let whole = reference::analyze(frame, &params).unwrap();
        let mut lean = Analysis::default();
        Analyzer::default().run(frame, &params, Wanted::default(), &mut lean).unwrap();
        let inside = params.roi.unwrap_or(frame.size().into());
        let (x, y) = (inside.x + rng.usize(..inside.size.width), inside.y + rng.usize(..inside.size.height));
        let found = probe(frame, &params, &lean, x, y).unwrap();
        let (at, planes) = (
            (found.point.x as usize - whole.region.x, found.point.y as usize - whole.region.y),
            &whole.planes,
        );
        let expected = Stage::all()[1..].iter().filter(|stage| stage.exists(&params)).map(|&stage| {
            let value = match stage {
                Stage::Dx => planes.dx.view()[at].into(),
                Stage::Dy => planes.dy.view()[at].into(),
                Stage::Response => planes.response.view()[at],
                Stage::Blurred => planes.blurred.view()[at].into(),
                Stage::Magnitude => planes.magnitude.view()[at].into(),
                Stage::Ridges => planes.ridges.view()[at].into(),
                Stage::Result => planes.result.view()[at].into(),
                _ => planes.channel.view()[at].into(),
            };
            (stage, value)
        });
        assert_eq!(found.stages, expected.collect::<Vec<_>>(), "{params:?}");
        assert_eq!(probe(frame, &params, &lean, frame.size().width, y), None);
    });
}

#[test]
fn the_scopes_show_a_ramp_as_a_diagonal_with_one_gradient() {
    let ramp = PlaneBuf::from_fn(Size::new(256, 40), |x, _| x as u8);
    let (mut wanted, mut analysis) = (Wanted::default(), Analysis::default());
    (wanted.waveform, wanted.gradient_counts) = (true, true);
    Analyzer::default().run(ramp.view().into(), &Params::default(), wanted, &mut analysis).unwrap();
    assert_eq!(analysis.gradient_counts.unwrap()[..3], [0, 2 * 40, 254 * 40]);
    assert_eq!(
        analysis.waveform,
        PlaneBuf::from_fn(WAVEFORM_SIZE, |x, y| if y == 127 - x / 2 { 255 } else { 0 })
    );
    assert_eq!(analysis.clipped([15, 192]), [1.0 / 16.0, 0.25]);
}

#[test]
fn the_opencv_call_has_the_tuned_values() {
    let params = Params { detector: Detector::Edges, low: 30, blur: Blur::Gaussian5, ..Params::default() };
    assert_eq!(
        params.opencv_call().unwrap(),
        "edges = cv2.Canny(cv2.GaussianBlur(gray, (5, 5), 0), 30, 150)"
    );
    let params = Params { detector: Detector::Corners, score: CornerScore::ShiTomasi, ..Params::default() };
    let call = "corners = cv2.goodFeaturesToTrack(gray, 200, 0.01, 10, blockSize=3, useHarrisDetector=False, k=0.04)";
    assert_eq!(params.opencv_call().unwrap(), call);
}
