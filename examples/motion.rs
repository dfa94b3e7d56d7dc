//! All of framescope, with a detector of our own: the pixels that changed since the frame before.
//!
//! ```sh
//! cargo run --release --example motion -- demo --detector motion
//! cargo run --release --example motion -- analyze clip.y4m --detector motion --motion-threshold 25
//! ```

use std::{
    process::ExitCode,
    sync::atomic::{AtomicUsize, Ordering},
};

use framescope::{
    Result,
    detectors::{self, Control, Description, Input, Output, Outputs, Parameter},
    image::{Plane, PlaneBuf},
    kernels::{one_at_a_time, simd::prelude::*},
};

static THRESHOLD: Parameter<u8> =
    Parameter::new("motion-threshold", "Threshold", 25, Control::Slider(0.0, 255.0))
        .help("A pixel has moved if it differs from the frame before by more than this");

static MOTION: Description = Description {
    parameters: &[&THRESHOLD],
    plain: Some(|| Box::new(plain)),
    ..Description::new("motion", "The pixels that differ from the frame before", || Box::new(vectorised))
};

/// This frame's channel and the one before it. The first frame is compared with itself.
fn now_and_before<'a>(input: &mut Input<'a>) -> Result<[Plane<'a, u8>; 2]> {
    let now = input.channel()?;
    let (before, kept) = input.history::<PlaneBuf<u8>>();
    kept.resize(now.size()).copy_from(now);
    Ok([now, before.map_or(now, PlaneBuf::view)])
}

fn vectorised(input: &mut Input<'_>, outputs: &mut Outputs<'_>) -> Result<usize> {
    let ([now, before], threshold) = (now_and_before(input)?, input.get(&THRESHOLD));
    let (cpu, count) = (input.cpu, AtomicUsize::new(0));
    cpu.in_bands(now.size(), outputs.plane(Output::RESULT), |rows, mut band| {
        let mut moved = 0;
        vectorize!(cpu, simd => for (y, marks) in rows.zip(band.rows_mut()) {
            moved += mark_row(simd, now.row(y), before.row(y), threshold, marks);
        });
        count.fetch_add(moved, Ordering::Relaxed);
    });
    Ok(count.into_inner())
}

/// Written once, and compiled for NEON, SSE, AVX2 and AVX-512. It must be inlined to get their features.
#[inline(always)]
fn mark_row<S: Simd>(simd: S, now: &[u8], before: &[u8], threshold: u8, marks: &mut [u8]) -> usize {
    let mut count = 0;
    sweep!(simd, marks.len(), S::u8s::LEN, |at| {
        let (now, before): (S::u8s, S::u8s) = (at.load(now), at.load(before));
        let moved = (now.max(before) - now.min(before)).simd_gt(threshold);
        at.store(moved.to_vector().cast_unsigned(), marks);
        count += at.new_lanes(moved).count_ones() as usize;
    });
    count
}

/// The twin that runs under `--simd scalar`, and that it is raced and checked against.
fn plain(input: &mut Input<'_>, outputs: &mut Outputs<'_>) -> Result<usize> {
    let ([now, before], threshold) = (now_and_before(input)?, input.get(&THRESHOLD));
    let mut count = 0;
    for (y, marks) in outputs.plane::<u8>(Output::RESULT).rows_mut().enumerate() {
        for ((mark, now), &before) in marks.iter_mut().zip(now.row(y)).zip(before.row(y)) {
            one_at_a_time();
            let moved = now.abs_diff(before) > threshold;
            (*mark, count) = (if moved { 255 } else { 0 }, count + usize::from(moved));
        }
    }
    Ok(count)
}

fn main() -> Result<ExitCode, detectors::RegisterError> {
    detectors::register(&MOTION)?;
    Ok(framescope::cli::main())
}
