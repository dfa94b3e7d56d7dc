//! The steady state allocates no frame or plane.
#![allow(unsafe_code, reason = "an allocator is an unsafe trait")]

mod common;

use std::{
    alloc::{GlobalAlloc, Layout, System},
    sync::atomic::{AtomicUsize, Ordering},
};

use common::{analysis::params, program::*, puppet::quiet_state};
use framescope::{pipeline::*, source::Request};

/// The smallest plane here is 640x360 chroma.
const LEAST_PLANE: usize = 640 * 360;
const FRAMES: usize = 150;
/// A pool grows when more of its buffers are in use at once than ever before, which timing decides.
/// Three analyses of seven planes and five frames are the most that can be.
const LATE_GROWTH: usize = 3 * 7 + 5;

static PLANES: AtomicUsize = AtomicUsize::new(0);

struct Counting;

// SAFETY: every call is passed on unchanged.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        PLANES.fetch_add(usize::from(layout.size() >= LEAST_PLANE), Ordering::Relaxed);
        // SAFETY: the caller keeps the same contract.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        // SAFETY: the caller keeps the same contract.
        unsafe { System.dealloc(pointer, layout) }
    }
}

#[global_allocator]
static ALLOCATOR: Counting = Counting;

fn planes_allocated_by(work: impl FnOnce()) -> usize {
    let before = PLANES.load(Ordering::Relaxed);
    work();
    PLANES.load(Ordering::Relaxed) - before
}

/// One test, as the count is of the whole process.
#[test]
fn buffers_are_reused() {
    let request = Request { fps: "500".parse().ok(), ..request("nv12", "1280x720") };
    let frame = demo_frames(1, request).remove(0);
    let mut wanted = Wanted::PLANES;
    (wanted.gradient_counts, wanted.waveform) = (true, true);
    for detector in Detector::all() {
        let params = params(serde_json::json!({ "detector": detector, "blur": "3x3" }));
        let (mut analyzer, mut analysis) = (Analyzer::default(), Analysis::default());
        let mut analyze = || analyzer.run(frame.view(), &params, wanted.clone(), &mut analysis).unwrap();
        assert!(planes_allocated_by(&mut analyze) > 0);
        assert_eq!(planes_allocated_by(|| (0..10).for_each(|_| analyze())), 0, "{detector}");

        let job = Job { params, pinned: None, wanted: wanted.clone() };
        let session = Session::start(Origin::new(spec("demo"), request), job, quiet_state());
        let take = |frames| assert_eq!(session.results().iter().take(frames).count(), frames);
        take(20);
        assert!(planes_allocated_by(|| take(FRAMES)) <= LATE_GROWTH, "{detector}");
    }
}
