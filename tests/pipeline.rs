//! The fused pass against the kernels composed, and the values that are derived from it.

mod common;

use common::{analysis::*, images::*};
use fastrand::Rng;
use framescope::{
    detectors::{AnyPlane, Output},
    image::*,
    kernels::{Border, Cpu},
    pipeline::*,
};
use serde_json::json;

#[test]
fn the_fused_pass_equals_the_reference_whatever_it_did_before() {
    let cpus = cpus(&mut Rng::with_seed(3));
    let mut reused: Vec<_> =
        cpus.iter().map(|cpu| (Analyzer::on(cpu.clone()), Analysis::default())).collect();
    for_every_channel(10, |rng, frame, channel| {
        let params = random_params(rng, frame, channel);
        let expected = plainly(frame, &params);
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
            assert_eq!(analysis.planes.iter().count(), 2);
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
                .run(
                    frame,
                    &params(json!({ "channel": channel, "border": border })),
                    Wanted::PLANES,
                    &mut fused,
                )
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
            let (u8s, i16s) = (AnyPlane::U8, AnyPlane::I16);
            let separate = [
                ("channel", u8s(plane.view())),
                ("result", u8s(peaks.view())),
                ("dx", i16s(dx.view())),
                ("dy", i16s(dy.view())),
            ];
            for (name, plane) in separate {
                assert_eq!(fused.planes.get(name.parse::<Output>().unwrap()), Some(plane));
            }
        }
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
fn the_opencv_function_has_the_tuned_values() {
    let assert_has = |keys, call: &str| {
        let Params { detector, options, .. } = params(keys);
        let function = detector.description().opencv.unwrap()(&options);
        assert!(function.contains(call), "{function}");
    };
    assert_has(
        json!({ "detector": "edges", "low": 30, "blur": "5x5" }),
        "gray = cv2.GaussianBlur(gray, (5, 5), 0)\n    return cv2.Canny(gray, 30, 150)",
    );
    assert_has(
        json!({ "detector": "corners", "score": "shi-tomasi" }),
        "cv2.goodFeaturesToTrack(gray, 200, 0.01, 10, blockSize=3, useHarrisDetector=False, k=0.04)",
    );
}
