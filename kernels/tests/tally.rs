//! The histogram, the extremes and the peaks of one pass, on pictures that reach each of their fast paths.

mod common;

use common::*;
use fastrand::Rng;
use framescope_kernels::{image::*, scan::*, *};

/// Patches of noise, each with a span of its own: none, or on either side of a multiple of 16.
fn patchwork(rng: &mut Rng, size: Size) -> PlaneBuf<u8> {
    let patch = Size::new(pick(rng, &[16, 48, 100]), pick(rng, &[8, 19]));
    let across = size.width.div_ceil(patch.width);
    let mut values = || {
        let span = pick(rng, &[0, 1, 15, 16, 31, 32, 47, 48, 64, 79, 80, 255]);
        let anywhere = rng.u8(..=u8::MAX - span);
        let low = pick(rng, &[0, anywhere, anywhere, u8::MAX - span]);
        low..=low + span
    };
    let patches: Vec<_> = (0..across * size.height.div_ceil(patch.height)).map(|_| values()).collect();
    PlaneBuf::from_fn(size, |x, y| rng.u8(patches[y / patch.height * across + x / patch.width].clone()))
}

fn assert_pass_is_exact(rng: &mut Rng, input: Plane<'_, u8>, options: &PeakOptions) {
    let (size, capacity) = (input.size(), pick(rng, &[0, 1, 16, 1000]));
    let histogram = reference::histogram(input, Binning::default());
    let expected = (histogram, reference::min_max_location(input, capacity).unwrap());
    let peaks = reference::peaks(input, options);
    let peak_count = peaks.view().rows().flatten().filter(|&&peak| peak > 0).count();
    let (mut workspace, mut finder) = (Workspace::default(), PeakFinder::default());
    let tall_bands = Cpu::new().with_band_rows(rng.usize(8..30)).unwrap();
    for cpu in cpus(rng).iter().chain([&tall_bands]) {
        assert_eq!(cpu.histogram(input).to_vec(), expected.0, "{}", describe(cpu, size));
        let [mut output, mut channel, mut copied, mut computed] = [size; 4].map(PlaneBuf::new);
        let mut dx = PlaneBuf::new(size);
        // With `dx` the pass computes the magnitude itself, and without it copies the detector's.
        let passes = [
            (true, Taps { magnitude: Some(computed.view_mut()), dx: Some(dx.view_mut()), ..Taps::default() }),
            (true, Taps { magnitude: Some(copied.view_mut()), ..Taps::default() }),
            (false, Taps { channel: Some(channel.view_mut()), ..Taps::default() }),
            (false, Taps::default()),
        ];
        for (detects, taps) in passes {
            let (mut counts, mut extremes) = ([7; 256], Extremes::default());
            let tally = Tally { counts: Some(&mut counts), extremes: Some((&mut extremes, capacity)) };
            let source = ChannelReader::whole(input).unwrap();
            let scan = Scan { cpu, source, taps, tally, workspace: &mut workspace };
            if detects {
                output.view_mut().rows_mut().for_each(|row| row.fill(7));
                assert_eq!(finder.scan(scan, options, output.view_mut()), Ok(peak_count));
                assert!(output == peaks, "{}", describe(cpu, size));
            } else {
                scan.run_without_detector();
            }
            assert_eq!((counts.to_vec(), extremes), expected, "{}", describe(cpu, size));
        }
        assert!(copied == computed && channel.view() == input, "{}", describe(cpu, size));
    }
}

#[test]
fn patches_of_every_span_are_exact() {
    for_seeds(120, |rng| {
        let width = if rng.u8(..8) == 0 { rng.usize(2040..2120) } else { size(rng).width };
        let size = Size::new(width, rng.usize(1..50));
        let options = PeakOptions {
            blur: pick(rng, Blur::all()),
            gradient: pick(rng, Gradient::all()),
            border: border(rng),
            threshold: pick(rng, &[0, 32, 100, 255]),
        };
        let input = patchwork(rng, size);
        assert_pass_is_exact(rng, input.view(), &options);
    });
}

#[test]
fn narrow_counters_do_not_overflow() {
    for (common, rare) in [(15, 0), (255, 254), (200, 170), (3, 70)] {
        // One odd pixel to a tile, so that nearly all the others meet in one counter.
        let pixel = |x, y| if x % 16 == 5 && y % 8 == 3 { rare } else { common };
        let input = PlaneBuf::from_fn(Size::new(4200, 48), pixel);
        assert_pass_is_exact(&mut Rng::with_seed(0), input.view(), &PeakOptions::default());
    }
}

#[test]
fn a_long_row_with_a_peak_in_every_vector_is_counted() {
    let input = PlaneBuf::from_fn(Size::new(9000, 1), |x, _| [0, 0, 100, 200][x % 4]);
    assert_pass_is_exact(&mut Rng::with_seed(0), input.view(), &PeakOptions::default());
}
