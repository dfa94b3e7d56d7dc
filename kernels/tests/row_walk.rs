//! The row walk and the bands, as a kernel in another crate uses them.

mod common;

use std::{
    panic::{AssertUnwindSafe, catch_unwind},
    sync::atomic::{AtomicUsize, Ordering},
};

use common::*;
use fastrand::Rng;
use framescope_kernels::{Border, image::*, simd::prelude::*};

#[inline(always)]
fn moved_row<S: Simd>(simd: S, now: &[u8], before: &[u8], threshold: u8, output: &mut [u8]) -> usize {
    let mut count = 0;
    sweep!(simd, output.len(), S::u8s::LEN, |at| {
        let (now, before): (S::u8s, S::u8s) = (at.load(now), at.load(before));
        let moved = (now.max(before) - now.min(before)).simd_gt(threshold);
        at.store(moved.to_vector().cast_unsigned(), output);
        count += at.new_lanes(moved).count_ones() as usize;
    });
    count
}

#[test]
fn a_kernel_of_ones_own_writes_and_counts_each_pixel() {
    for_seeds(200, |rng| {
        let size = size(rng);
        let inputs = [(); 2].map(|()| Guarded::<u8>::input(rng, size));
        let [now, before] = inputs.each_ref().map(Guarded::view);
        let expected =
            PlaneBuf::from_fn(size, |x, y| 255 * u8::from(now[(x, y)].abs_diff(before[(x, y)]) > 25));
        let moved = expected.view().rows().flatten().filter(|&&mark| mark != 0).count();
        assert_writes(rng, &expected, false, |cpu, output| {
            let count = AtomicUsize::new(0);
            cpu.in_bands(size, output, |rows, mut band| {
                vectorize!(cpu, simd => for (y, row) in rows.zip(band.rows_mut()) {
                    count.fetch_add(moved_row(simd, now.row(y), before.row(y), 25, row), Ordering::Relaxed);
                });
            });
            assert_eq!(count.into_inner(), moved);
        });
    });
}

#[test]
fn every_column_is_new_once_and_none_past_the_end() {
    #[simd]
    fn columns<S: Simd>(simd: S, width: usize) -> Vec<usize> {
        let mut columns = Vec::new();
        sweep!(simd, width, S::u8s::LEN, |at| {
            columns.extend(at.new_columns(S::mask8s::splat(simd, true)));
        });
        columns
    }
    for cpu in cpus(&mut Rng::with_seed(0)) {
        for width in 0..400 {
            assert_eq!(vectorize!(cpu, simd => columns(simd, width)), Vec::from_iter(0..width));
        }
    }
}

fn panics(work: impl FnOnce()) -> bool {
    catch_unwind(AssertUnwindSafe(work)).is_err()
}

#[test]
fn a_wrong_sweep_panics() {
    fn check<S: Simd>(simd: S) {
        let (lanes, mut row) = (S::u8s::LEN, [0_u8; 256]);
        let load = |width, lanes| {
            sweep!(simd, width, lanes, |at| {
                at.load::<S::u8s>(&row);
            })
        };
        assert!(!panics(|| load(256, lanes)));
        // With half the lanes there are two samples to a pixel, and the last width times two wraps to 0.
        let wrong = [(256, 0), (64, 3), (256, 2 * lanes), (256, usize::MAX), (257, lanes), (129, lanes / 2)];
        for (width, lanes) in wrong.into_iter().chain([(usize::MAX / 2 + 1, lanes / 2)]) {
            assert!(panics(|| load(width, lanes)), "{width} in steps of {lanes}");
        }
        for (width, lanes) in [(128, lanes / 2), (256, 2 * lanes), (257, lanes)] {
            assert!(panics(|| sweep!(simd, width, lanes, |at| {
                at.neighbours::<S::u8s>(Border::Replicate.line(&row));
            })));
        }
        assert!(panics(|| sweep!(simd, 257, lanes, |at| { at.store(S::u8s::splat(simd, 1), &mut row) })));
        assert!(panics(|| sweep!(simd, 256, lanes, |at| {
            at.new_lanes(S::mask16s::splat(simd, true));
        })));
    }
    for cpu in cpus(&mut Rng::with_seed(0)) {
        vectorize!(cpu, simd => check(simd));
    }
}

#[test]
fn a_panic_in_any_band_reaches_the_caller() {
    let size = Size::new(8, 40);
    for cpu in cpus(&mut Rng::with_seed(0)) {
        for row in 0..size.height {
            assert!(panics(|| cpu.in_bands(size, (), |rows, ()| assert!(!rows.contains(&row)))));
        }
        let mut short = PlaneBuf::<u8>::new(Size::new(8, 39));
        assert!(panics(|| cpu.in_bands(size, short.view_mut(), |_, _| ())));
        assert!(panics(|| cpu.in_bands_with(size, (), &mut [(); 0], |(), _, ()| ())));

        let mut counts = [0; 5];
        cpu.in_bands_with(size, (), &mut counts, |count, rows, ()| *count += rows.len());
        assert_eq!(counts.iter().sum::<usize>(), size.height);
    }
}
