//! The fused pass, as a detector in another crate uses it.

mod common;

use std::panic::{AssertUnwindSafe, catch_unwind};

use common::*;
use framescope_kernels::{image::*, scan::*, simd::prelude::*, *};

/// Sums seven rows, and then five of those sums: a longer reach than any built-in detector has.
struct TallSum {
    failing_row: Option<usize>,
}

impl RowDetector for TallSum {
    type Output = i16;
    type Scratch = Ring<i16>;
    const MEASURE_REACH: usize = 3;
    const DECIDE_REACH: usize = 2;

    fn border(&self) -> Border<u8> {
        Border::Reflect
    }

    fn prepare(&self, sums: &mut Ring<i16>, size: Size) {
        sums.prepare(size, 5, Border::Constant(0));
    }

    fn measure<S: Simd>(&self, _: S, sums: &mut Ring<i16>, y: usize, input: &Ring<u8>) {
        for (x, sum) in sums.row_mut(y).iter_mut().enumerate() {
            *sum = input.lines::<7>(y).iter().map(|line| i16::from(line.pixels[x])).sum();
        }
    }

    fn decide<S: Simd>(&self, _: S, sums: &mut Ring<i16>, y: usize, output: &mut [i16]) {
        assert_ne!(Some(y), self.failing_row);
        for (x, sum) in output.iter_mut().enumerate() {
            *sum = sums.lines::<5>(y).iter().map(|line| line.pixels[x]).sum();
        }
    }
}

fn tall_sum(input: Plane<'_, u8>) -> PlaneBuf<i16> {
    let height = input.size().height;
    // Down and up again, from the row three above the first.
    let bounce: Vec<_> = (0..height).chain((1..height - 1).rev()).collect();
    let row = |index: usize| bounce[(index + 3 * (bounce.len() - 1)) % bounce.len()];
    PlaneBuf::from_fn(input.size(), |x, y| {
        let measured = y.saturating_sub(2)..height.min(y + 3);
        measured.flat_map(|y| y..y + 7).map(|index| i16::from(input[(x, row(index))])).sum()
    })
}

#[test]
fn a_detector_sees_as_far_as_it_says() {
    let (mut workspace, mut scratch) = (Workspace::default(), Vec::new());
    for_seeds(150, |rng| {
        let (input, blur) = (random_input(rng), pick(rng, Blur::all()));
        let blurred = reference::blur(input.view(), blur);
        let (dx, _) = reference::derivative(blurred.view(), Border::Reflect);
        assert_writes(rng, &tall_sum(blurred.view()), false, |cpu, output| {
            let mut tapped = (PlaneBuf::new(dx.size()), PlaneBuf::new(dx.size()));
            let mut scan = Scan::new(cpu, ChannelReader::whole(input.view()).unwrap(), &mut workspace);
            (scan.taps.blurred, scan.taps.dx) = (Some(tapped.0.view_mut()), Some(tapped.1.view_mut()));
            scan.run(blur, &TallSum { failing_row: None }, &mut scratch, output).unwrap();
            assert!(tapped.0 == blurred && tapped.1 == dx);
        });
    });
}

#[test]
fn a_pass_without_a_detector_gives_the_channel_and_the_tally() {
    let mut workspace = Workspace::default();
    for_seeds(150, |rng| {
        let (format, size) = (pick(rng, PixelFormat::all()), size(rng));
        let frame = frame(rng, format, size);
        let channel = reference::extract(frame.view(), Channel::Y).unwrap();
        let histogram = reference::histogram(channel.view(), Binning::default());
        let expected = (histogram, reference::min_max_location(channel.view(), 9).unwrap());
        assert_writes(rng, &channel, false, |cpu, output| {
            for channel in [Some(output), None] {
                let (mut counts, mut extremes) = ([7; 256], Extremes::default());
                let source = ChannelReader::new(frame.view(), Channel::Y, size.into()).unwrap();
                let taps = Taps { channel, ..Taps::default() };
                let tally = Tally { counts: Some(&mut counts), extremes: Some((&mut extremes, 9)) };
                Scan { cpu, source, taps, tally, workspace: &mut workspace }.run_without_detector();
                assert_eq!((counts.to_vec(), extremes), expected);
            }
        });
    });
}

#[test]
fn finders_forget_the_image_before() {
    fn new<T: Default + Send>() -> T {
        T::default()
    }
    let (mut peaks, mut edges, mut corners) =
        (new::<PeakFinder>(), new::<EdgeFinder>(), new::<CornerFinder>());
    let mut found = Vec::new();
    for_seeds(60, |rng| {
        let image = random_input(rng);
        let input = image.view();
        assert_writes(rng, &reference::peaks(input, &new()), false, |cpu, out| {
            let expected = cpu.peaks(input, &new(), PlaneBuf::new(input.size()).view_mut());
            assert_eq!(peaks.find(cpu, input, &new(), out), expected);
        });
        assert_writes(rng, &reference::edges(input, &new()), false, |cpu, out| {
            edges.find(cpu, input, &new(), out).unwrap();
        });
        let response = reference::corner_response(input, &new());
        assert_writes(rng, &response, false, |cpu, out| {
            corners.find(cpu, input, &new(), out, &mut found).unwrap();
            assert_eq!(found, reference::corners(response.view(), &new()));
        });
    });
}

#[test]
fn a_detectors_panic_reaches_the_caller_and_leaves_the_workspace_fit_for_use() {
    let (input, mut workspace) = (PlaneBuf::new(Size::new(70, 40)), Workspace::default());
    for cpu in cpus(&mut fastrand::Rng::with_seed(0)) {
        let mut count_zeros = |failing_row| {
            let (mut counts, mut output) = ([0; 256], PlaneBuf::new(input.size()));
            let mut scan = Scan::new(&cpu, ChannelReader::whole(input.view()).unwrap(), &mut workspace);
            scan.tally.counts = Some(&mut counts);
            scan.run(Blur::Off, &TallSum { failing_row }, &mut Vec::new(), output.view_mut()).unwrap();
            counts[0]
        };
        assert!(catch_unwind(AssertUnwindSafe(|| count_zeros(Some(20)))).is_err());
        assert_eq!(count_zeros(None), 70 * 40);
    }
}

#[test]
fn a_tap_of_the_wrong_size_is_an_error() {
    let (cpu, mut workspace, options) = (Cpu::new(), Workspace::default(), EdgeOptions::default());
    let [input, mut output, mut small] = [4, 4, 3].map(|width| PlaneBuf::new(Size::new(width, 2)));
    let mismatch = Err(Error::SizeMismatch { expected: input.size(), actual: small.size() });
    let source = || ChannelReader::whole(input.view()).unwrap();

    let mut scan = Scan::new(&cpu, source(), &mut workspace);
    scan.taps.magnitude = Some(small.view_mut());
    assert_eq!(EdgeFinder::default().scan(scan, &options, None, output.view_mut()), mismatch);
    let (scan, ridges) = (Scan::new(&cpu, source(), &mut workspace), Some(small.view_mut()));
    assert_eq!(EdgeFinder::default().scan(scan, &options, ridges, output.view_mut()), mismatch);
}
