//! The cases that the detectors' shortcuts could get wrong, and random images seldom reach.

mod common;

use common::{assert_writes, cpus, for_seeds, pick};
use fastrand::Rng;
use framescope_kernels::{image::*, *};

fn assert_edges(rng: &mut Rng, input: Plane<'_, u8>, options: &EdgeOptions) {
    let expected = reference::edges(input, options);
    let count = expected.view().rows().flatten().filter(|&&pixel| pixel != 0).count();
    assert_writes(rng, &expected, false, |cpu, out| {
        assert_eq!(cpu.edges(input, options, out).unwrap(), count)
    });
}

#[test]
fn every_gradient_has_the_direction_of_the_reference() {
    // What `detect::ridges` relies on: the test for an axis is the same after a turn by 45°.
    for dx in 0..=1020_i32 {
        for dy in (0..=1020_i32).filter(|dy| (dx + dy) % 2 == 0 && dx + dy <= 2 * 765) {
            let along_axis = dy << 15 < dx * 13573 || dy << 15 > dx * 79109;
            assert_eq!((dx - dy).abs() / 2 > ((dx + dy) / 2 * 13573) >> 15, along_axis, "{dx}, {dy}");
        }
    }
}

#[test]
fn edges_are_found_at_thresholds_round_the_limits_of_a_byte() {
    for_seeds(150, |rng| {
        let (size, sparseness) = (Size::new(rng.usize(1..200), rng.usize(1..12)), pick(rng, &[2, 9, 150]));
        let dots = PlaneBuf::from_fn(size, |_, _| if rng.u8(..sparseness) == 0 { rng.u8(250..) } else { 0 });
        let low = pick(rng, &[0, 506, 1018, 1528, u16::MAX - 5]) + rng.u16(..=5);
        let options = EdgeOptions { low, high: low.saturating_add(rng.u16(..600)), ..Default::default() };
        assert_edges(rng, dots.view(), &options);
    });
}

#[test]
fn a_few_strong_pixels_spread_through_a_maze_of_weak_ones() {
    for_seeds(40, |rng| {
        let size = Size::new(pick(rng, &[63, 64, 65, 128, 257]), rng.usize(30..90));
        let noise = PlaneBuf::from_fn(size, |_, _| if rng.u16(..2000) == 0 { 255 } else { rng.u8(..40) });
        assert_edges(rng, noise.view(), &EdgeOptions { low: 10, high: 400, ..Default::default() });
    });
}

#[test]
fn corners_are_found_at_the_ends_of_tiles_and_rows() {
    for_seeds(60, |rng| {
        let size = Size::new(pick(rng, &[127, 128, 129, 130, 256, 386, 515]), rng.usize(3..12));
        let dots =
            PlaneBuf::from_fn(
                size,
                |x, _| {
                    if (x + 3) % 128 < 6 && rng.u8(..12) == 0 { rng.u8(..) } else { 0 }
                },
            );
        let (quality, half_precision) = (pick(rng, &[1e-15, 0.01, 0.5]), rng.bool());
        let options = CornerOptions { quality, half_precision, min_distance: 0.0, ..Default::default() };
        let expected = reference::corners(reference::corner_response(dots.view(), &options).view(), &options);
        for cpu in cpus(rng) {
            assert_eq!(cpu.corners(dots.view(), &options, PlaneBuf::new(size).view_mut()).unwrap(), expected);
        }
    });
}

#[test]
fn half_precision_suppression_meets_its_first_sign_or_nan_anywhere() {
    for_seeds(200, |rng| {
        let size = common::size(rng);
        let odd_one = (rng.usize(..size.width), rng.usize(..size.height));
        let value = pick(rng, &[-0.0, -1e-9, -2.0, f32::NEG_INFINITY, f32::NAN, -f32::NAN]);
        let input =
            PlaneBuf::from_fn(size, |x, y| if (x, y) == odd_one { value } else { rng.u8(..3).into() });
        let border = common::border(rng);
        let expected = reference::suppress_half(input.view(), border);
        assert_writes(rng, &expected, matches!(border, Border::Undefined), |cpu, out| {
            cpu.suppress_half(input.view(), border, out).unwrap();
        });
    });
}
