//! Every kernel against its reference, at every SIMD level, in one band and in many.

mod common;

use common::*;
use fastrand::Rng;
use framescope_kernels::{image::*, *};

#[test]
fn extract_gives_every_channel_of_every_format() {
    for_seeds(8, |rng| {
        for &format in PixelFormat::all() {
            let size = if rng.u8(..12) == 0 { Size::new(rng.usize(500..700), 2) } else { size(rng) };
            let (stored, levels) = (frame(rng, format, size), levels(rng, format));
            let frame = stored.view().with_levels(levels);
            for &channel in Channel::all().iter().filter(|&&channel| format.has_channel(channel)) {
                let whole = reference::extract(frame, channel).unwrap();
                assert_writes(rng, &whole, false, |cpu, out| cpu.extract(frame, channel, out).unwrap());
                let region = region(rng, whole.size());
                let part = PlaneBuf::from_fn(region.size, |x, y| whole.view()[(region.x + x, region.y + y)]);
                assert_writes(rng, &part, false, |cpu, out| {
                    cpu.extract_region(frame, channel, region, out).unwrap();
                });
            }
        }
    });
}

#[test]
fn luma_of_rgb_has_the_defined_weights() {
    let photo = photo("chelsea");
    let rgb = photo.view().plane(0);
    let expected = PlaneBuf::from_fn(photo.view().size(), |x, y| {
        let [r, g, b] = [0, 1, 2].map(|index| u32::from(rgb[(3 * x + index, y)]));
        ((77 * r + 150 * g + 29 * b + 128) >> 8) as u8
    });
    assert_writes(&mut Rng::with_seed(0), &expected, false, |cpu, out| {
        cpu.extract(photo.view(), Channel::Y, out).unwrap();
    });
}

#[test]
fn derivative_gives_either_axis_or_both() {
    for_seeds(300, |rng| {
        let (input, border) = (random_input(rng), border(rng));
        let (dx, dy) = reference::derivative(input.view(), border);
        let mut spare = rng.bool().then(|| dx.clone());
        assert_writes(rng, &dx, border == Border::Undefined, |cpu, out| {
            cpu.derivative(input.view(), border, Some(out), spare.as_mut().map(PlaneBuf::view_mut)).unwrap();
        });
        assert_writes(rng, &dy, border == Border::Undefined, |cpu, out| {
            cpu.derivative(input.view(), border, spare.as_mut().map(PlaneBuf::view_mut), Some(out)).unwrap();
        });
    });
}

#[test]
fn sobel_gives_either_axis_or_both() {
    for_seeds(300, |rng| {
        let (input, border) = (random_input(rng), border(rng));
        let (dx, dy) = reference::sobel(input.view(), border);
        let mut spare = rng.bool().then(|| dx.clone());
        assert_writes(rng, &dx, border == Border::Undefined, |cpu, out| {
            cpu.sobel(input.view(), border, out, spare.as_mut().map(PlaneBuf::view_mut)).unwrap();
        });
        assert_writes(rng, &dy, border == Border::Undefined, |cpu, out| {
            cpu.sobel(input.view(), border, spare.as_mut().map(PlaneBuf::view_mut), out).unwrap();
        });
    });
}

#[test]
fn sharpness_and_difference_equal_their_plain_loops_and_do_not_overflow() {
    let plain = Cpu::new().with_simd(SimdLevel::scalar());
    let check = |rng: &mut Rng, one: Plane<'_, u8>, other: Plane<'_, u8>| {
        let measure = |cpu: &Cpu| (cpu.sharpness(one), cpu.mean_difference(one, other).unwrap());
        cpus(rng)
            .iter()
            .for_each(|cpu| assert_eq!(measure(cpu), measure(&plain), "{}", describe(cpu, one.size())));
        measure(&plain)
    };
    for_seeds(300, |rng| {
        let one = random_input(rng);
        let other = Guarded::input(rng, one.view().size());
        check(rng, one.view(), other.view());
    });
    let board = |phase| PlaneBuf::from_fn(Size::new(16_384, 4), |x, y| 255 * ((x + y + phase) % 2) as u8);
    assert_eq!(
        check(&mut Rng::with_seed(0), board(0).view(), board(1).view()),
        (Some(1020.0 * 1020.0), 255.0)
    );
    assert!(plain.mean_difference(board(0).view(), PlaneBuf::new(Size::new(1, 1)).view()).is_err());
}

#[test]
fn every_blur_equals_its_reference() {
    for_seeds(300, |rng| {
        let (input, blur) = (random_input(rng), pick(rng, Blur::all()));
        let expected = reference::blur(input.view(), blur);
        assert_writes(rng, &expected, false, |cpu, out| cpu.blur(input.view(), blur, out).unwrap());
    });
}

#[test]
fn suppression_is_exact_for_every_type() {
    fn check<T: Pixel + Sample>(rng: &mut Rng) {
        let (input, border) = (random_input::<T>(rng), border(rng));
        let expected = reference::suppress(input.view(), border);
        assert_writes(rng, &expected, matches!(border, Border::Undefined), |cpu, out| {
            cpu.suppress(input.view(), border, out).unwrap();
        });
    }
    for_seeds(300, check::<u8>);
    for_seeds(100, check::<i16>);
    for_seeds(300, check::<f32>);
}

#[test]
fn half_precision_suppression_rounds_like_f16() {
    for_seeds(400, |rng| {
        let (input, border) = (random_input(rng), border(rng));
        let expected = reference::suppress_half(input.view(), border);
        assert_writes(rng, &expected, matches!(border, Border::Undefined), |cpu, out| {
            cpu.suppress_half(input.view(), border, out).unwrap();
        });
    });
}

#[test]
fn the_reference_rounds_as_the_half_crate_does() {
    // Every `f16`, and the values at and beside the tie above it.
    for bits in (0..=u16::MAX).map(|bits| half::f16::from_bits(bits).to_f32().to_bits()) {
        for value in [0, 0xFFF, 0x1000, 0x1001, 0x40_0000].map(|more| f32::from_bits(bits.wrapping_add(more)))
        {
            let pixel = [value];
            let plane = Plane::new(&pixel, Size::new(1, 1)).unwrap();
            let kept = reference::suppress_half(plane, Border::Constant(f32::NEG_INFINITY)).view()[(0, 0)];
            let expected = half::f16::from_f32(value).to_f32();
            assert_eq!(kept.to_bits(), if expected > f32::NEG_INFINITY { expected.to_bits() } else { 0 });
        }
    }
}

fn check_histogram(rng: &mut Rng, input: Plane<'_, u8>) {
    let offset = rng.usize(..256);
    let binning = Binning::new(rng.usize(1..=256), offset, rng.usize(1..=256 - offset)).unwrap();
    let expected = [Binning::default(), binning].map(|binning| reference::histogram(input, binning));
    for cpu in cpus(rng) {
        let mut bins = vec![7; binning.bins()];
        cpu.histogram_binned(input, binning, &mut bins).unwrap();
        assert_eq!([cpu.histogram(input).to_vec(), bins], expected, "{}", describe(&cpu, input.size()));
    }
}

#[test]
fn histograms_count_every_pixel_once() {
    for_seeds(300, |rng| {
        let input = random_input(rng);
        check_histogram(rng, input.view());
    });
}

#[test]
fn narrow_counters_do_not_overflow() {
    for_seeds(14, |rng| {
        let size = pick(rng, &[Size::new(300_001, 2), Size::new(1111, 600)]);
        let input = Guarded::input(rng, size);
        check_histogram(rng, input.view());
        check_min_max(rng, input.view());
    });
}

fn check_min_max<T: Sample>(rng: &mut Rng, input: Plane<'_, T>) {
    let capacity = pick(rng, &[0, 1, 3, 16, 200, if input.size().area() < 9000 { usize::MAX } else { 9000 }]);
    let expected = (reference::min_max(input), reference::min_max_location(input, capacity));
    for cpu in cpus(rng) {
        let found = (cpu.min_max(input), cpu.min_max_location(input, capacity));
        assert_eq!(found, expected, "{}", describe(&cpu, input.size()));
    }
}

#[test]
fn min_max_finds_values_counts_and_first_locations() {
    fn check<T: Pixel + Sample>(rng: &mut Rng) {
        let input = random_input::<T>(rng);
        check_min_max(rng, input.view());
    }
    for_seeds(300, check::<u8>);
    for_seeds(300, check::<i16>);
    for_seeds(500, check::<f32>);
}

#[test]
fn min_max_follows_the_rules_for_special_floats() {
    let find = |values: &[f32]| {
        let found =
            Cpu::new().min_max_location(Plane::new(values, Size::new(values.len(), 1)).unwrap(), 0)?;
        Some((found.min.value, found.min.count, found.max.value, found.max.count))
    };
    assert_eq!(find(&[f32::NAN; 70]), None);
    assert_eq!(find(&[f32::INFINITY; 70]), Some((f32::INFINITY, 70, f32::INFINITY, 70)));
    assert_eq!(find(&[-0.0, f32::NAN, 0.0, f32::NEG_INFINITY]), Some((f32::NEG_INFINITY, 1, 0.0, 2)));
}

fn check_detectors(rng: &mut Rng, input: Plane<'_, u8>) {
    let count = |plane: &PlaneBuf<u8>| plane.view().rows().flatten().filter(|&&pixel| pixel != 0).count();
    let (blur, gradient) = (pick(rng, Blur::all()), pick(rng, Gradient::all()));
    let options =
        PeakOptions { blur, gradient, border: border(rng), threshold: pick(rng, &[0, 5, 32, 254, 255]) };
    let peaks = reference::peaks(input, &options);
    assert_writes(rng, &peaks, false, |cpu, out| {
        assert_eq!(cpu.peaks(input, &options, out), Ok(count(&peaks)))
    });

    let options =
        EdgeOptions { blur, low: pick(rng, &[0, 10, 50, 400]), high: pick(rng, &[30, 150, 700, 65535]) };
    let edges = reference::edges(input, &options);
    assert_writes(rng, &edges, false, |cpu, out| {
        assert_eq!(cpu.edges(input, &options, out), Ok(count(&edges)))
    });

    let options = CornerOptions {
        blur,
        score: pick(rng, CornerScore::all()),
        quality: pick(rng, &[1e-4, 0.01, 0.3, 1.0]),
        min_distance: pick(rng, &[0.0, 1.5, 5.0, 10.0, 1e300]),
        max_corners: pick(rng, &[0, 1, 20, 200]),
        half_precision: rng.bool(),
    };
    let response = reference::corner_response(input, &options);
    let corners = reference::corners(response.view(), &options);
    assert_writes(rng, &response, false, |cpu, out| {
        assert_eq!(cpu.corners(input, &options, out).unwrap(), corners)
    });
}

#[test]
fn detectors_equal_their_references() {
    for_seeds(300, |rng| {
        let input = random_input(rng);
        check_detectors(rng, input.view());
    });
}

#[test]
fn detectors_equal_their_references_on_a_photograph() {
    let luma = reference::extract(photo("camera").view(), Channel::Y).unwrap();
    for_seeds(6, |rng| check_detectors(rng, luma.view().region(Rect::new(150, 60, 230, 170)).unwrap()));
}

#[test]
fn a_weak_edge_is_followed_up_and_down_through_every_band() {
    // A faint snake whose only strong part is its far end.
    let snake = PlaneBuf::from_fn(Size::new(200, 120), |x, y| {
        let turn = if x / 10 % 2 == 0 { 4..9 } else { 111..116 };
        let on_snake = (4..194).contains(&x) && (4..116).contains(&y) && (x % 10 >= 5 || turn.contains(&y));
        if on_snake { 20 + 4 * x.saturating_sub(182) as u8 } else { 0 }
    });
    let expected = reference::edges(snake.view(), &EdgeOptions::default());
    assert!(expected.view().row(60)[..10].contains(&255));
    assert_writes(&mut Rng::with_seed(0), &expected, false, |cpu, out| {
        cpu.edges(snake.view(), &EdgeOptions::default(), out).unwrap();
    });
}

#[test]
fn a_cloned_plane_has_its_rows_on_cache_lines() {
    let plane = PlaneBuf::from_fn(Size::new(5, 3), |x, y| (x + 5 * y) as u8);
    for copy in vec![plane.clone(); 40] {
        assert!(copy == plane && copy.view().rows().all(|row| row.as_ptr().addr().is_multiple_of(64)));
    }
}

#[test]
fn a_plane_becomes_a_vector_without_padding() {
    for_seeds(100, |rng| {
        let size = size(rng);
        let pixels = values::<i16>(rng, size.area());
        assert_eq!(PlaneBuf::from_fn(size, |x, y| pixels[y * size.width + x]).into_vec(), pixels);
    });
    assert!(PlaneBuf::<u8>::default().into_vec().is_empty());
}

#[test]
fn wrong_arguments_give_typed_errors() {
    let (cpu, size, bytes) = (Cpu::new(), Size::new(4, 2), [0_u8; 16]);
    assert_eq!(Plane::new(&bytes, Size::new(0, 2)), Err(Error::Empty(Size::new(0, 2))));
    assert_eq!(Plane::with_stride(&bytes, size, 3), Err(Error::Stride { stride: 3, row: 4 }));
    assert_eq!(Plane::with_stride(&bytes, size, 13), Err(Error::BufferTooShort { needed: 17, actual: 16 }));
    assert!(matches!(Plane::with_stride(&bytes, size, usize::MAX), Err(Error::BufferTooShort { .. })));
    assert!(matches!(FrameLayout::new(PixelFormat::Rgba, Size::new(usize::MAX, 1)), Err(Error::TooLarge(_))));
    for (bins, offset, range) in [(0, 0, 256), (257, 0, 256), (4, 0, 0), (4, 1, 256), (4, usize::MAX, 2)] {
        assert!(matches!(Binning::new(bins, offset, range), Err(Error::Parameter { .. })));
    }

    let plane = Plane::new(&bytes, size).unwrap();
    let mut small = PlaneBuf::new(Size::new(3, 2));
    let mismatch = Err(Error::SizeMismatch { expected: size, actual: small.size() });
    assert!(matches!(plane.region(Rect::new(usize::MAX, 0, 2, 1)), Err(Error::Region { .. })));
    assert_eq!(cpu.suppress(plane, Border::Undefined, small.view_mut()), mismatch);
    assert_eq!(cpu.blur(plane, Blur::Off, small.view_mut()), mismatch);
    assert_eq!(cpu.sobel(plane, Border::Reflect, None, PlaneBuf::new(small.size()).view_mut()), mismatch);
    assert_eq!(cpu.extract(plane.into(), Channel::Y, small.view_mut()), mismatch);
    assert_eq!(
        cpu.extract(plane.into(), Channel::A, small.view_mut()),
        Err(Error::MissingChannel { format: PixelFormat::Gray, channel: Channel::A })
    );
    assert!(cpu.histogram_binned(plane, Binning::default(), &mut [0; 255]).is_err());
    assert_eq!(cpu.min_max(PlaneBuf::<u8>::new(Size::new(0, 5)).view()), None);
}
