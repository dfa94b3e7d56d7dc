//! What is promised to allocate nothing does not.
#![allow(unsafe_code, reason = "an allocator is an unsafe trait")]

mod common;

use std::{
    alloc::{GlobalAlloc, Layout, System},
    cell::Cell,
};

use framescope_kernels::{image::*, *};

thread_local!(static ALLOCATIONS: Cell<usize> = const { Cell::new(0) });

struct Counting;

// SAFETY: every call is passed on unchanged.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        ALLOCATIONS.set(ALLOCATIONS.get() + 1);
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

fn allocations_of(work: impl FnOnce()) -> usize {
    let before = ALLOCATIONS.get();
    work();
    ALLOCATIONS.get() - before
}

fn assert_allocates_only_at_first(mut find: impl FnMut() -> usize) {
    assert!(allocations_of(|| assert!(find() > 0)) > 0);
    assert_eq!(allocations_of(|| assert!(find() > 0)), 0);
}

#[test]
fn finders_reuse_their_memory() {
    let luma = reference::extract(common::photo("camera").view(), Channel::Y).unwrap();
    let (cpu, input) = (Cpu::new(), luma.view());
    let (mut marks, mut response) = (PlaneBuf::new(input.size()), PlaneBuf::new(input.size()));
    for &blur in Blur::all() {
        let (mut finder, options) = (PeakFinder::default(), PeakOptions { blur, ..Default::default() });
        assert_allocates_only_at_first(|| finder.find(&cpu, input, &options, marks.view_mut()).unwrap());

        let (mut finder, options) = (EdgeFinder::default(), EdgeOptions { blur, ..Default::default() });
        assert_allocates_only_at_first(|| finder.find(&cpu, input, &options, marks.view_mut()).unwrap());

        let (mut finder, options) = (CornerFinder::default(), CornerOptions { blur, ..Default::default() });
        let mut corners = Vec::new();
        assert_allocates_only_at_first(|| {
            finder.find(&cpu, input, &options, response.view_mut(), &mut corners).unwrap();
            corners.len()
        });
    }
}

#[test]
fn a_plane_becomes_a_vector_in_place() {
    let plane = PlaneBuf::<u8>::new(Size::new(33, 7));
    assert_eq!(allocations_of(|| assert_eq!(plane.into_vec().len(), 33 * 7)), 0);
}
