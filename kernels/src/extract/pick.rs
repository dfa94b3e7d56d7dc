//! Takes channels out of interleaved bytes, and hands them to a [`Mix`].

use super::mix::{Alone, Mix};
use crate::{
    image::Component,
    simd::{lacks_byte_shuffle, prelude::*},
};

/// Writes one sample of each of `groups`.
#[inline]
pub(super) fn channel<S: Simd>(simd: S, groups: &[u8], component: Component, output: &mut [u8]) {
    match (component.step, component.offset) {
        (1, _) => output.copy_from_slice(groups),
        (2, 0) => mix_every_second::<S, 0>(simd, Alone::<0>, groups, output),
        (2, _) => mix_every_second::<S, 1>(simd, Alone::<0>, groups, output),
        (3, offset) => mix_triples(simd, Alone::<0>, groups, offset, output),
        (_, offset) => mix_quads(simd, Alone::<0>, groups, offset, output),
    }
}

#[simd]
pub(super) fn mix_planes<S: Simd>(simd: S, mix: impl Mix, [a, b, c]: [&[u8]; 3], output: &mut [u8]) {
    let width = output.len();
    let (a, b, c) = (&a[..width], &b[..width], &c[..width]);
    sweep!(simd, width, S::u8s::LEN, |at| {
        at.store(mix.apply::<S>([at.load(a), at.load(b), at.load(c)]), output);
    });
}

#[simd]
pub(super) fn mix_every_second<S: Simd, const OFFSET: u32>(
    simd: S,
    mix: impl Mix,
    groups: &[u8],
    output: &mut [u8],
) {
    sweep!(simd, output.len(), S::u8s::LEN, |at| {
        let [low, high] = at.load_many::<S::u8s, 2>(groups);
        let (low, high): (S::u16s, S::u16s) = (low.bitcast(), high.bitcast());
        at.store(mix.apply::<S>([(low >> (8 * OFFSET)).narrow(high >> (8 * OFFSET)); 3]), output);
    });
}

/// The places of R, G and B in a pixel that has red at `first`. A lone channel may be at any place.
#[inline(always)]
fn places(first: usize) -> [usize; 3] {
    [first, 1, 2_usize.saturating_sub(first)]
}

#[simd]
pub(super) fn mix_triples<S: Simd>(simd: S, mix: impl Mix, groups: &[u8], first: usize, output: &mut [u8]) {
    let [red, green, blue] = places(first);
    let thirds = [Third::new(simd, red), Third::new(simd, green), Third::new(simd, blue)];
    sweep!(simd, output.len(), S::u8s::LEN, |at| {
        let vectors = at.load_many(groups);
        at.store(
            mix.apply::<S>([thirds[0].of(vectors), thirds[1].of(vectors), thirds[2].of(vectors)]),
            output,
        );
    });
}

/// Every third byte of three vectors. In each lane just one of the three has a byte that is wanted.
#[derive(Clone, Copy)]
struct Third<S: Simd> {
    place: usize,
    in_first: S::mask8s,
    in_second: S::mask8s,
    order: S::u8s,
}

impl<S: Simd> Third<S> {
    #[inline(always)]
    fn new(simd: S, place: usize) -> Self {
        let lanes = S::u8s::LEN;
        let places = |vector: usize| S::u8s::from_fn(simd, |lane| ((vector * lanes + lane) % 3) as u8);
        let order = (S::u8s::from_fn(simd, |lane| 3 * lane as u8) + place as u8) & (lanes as u8 - 1);
        Self {
            place,
            in_first: places(0).simd_eq(place as u8),
            in_second: places(1).simd_eq(place as u8),
            order,
        }
    }

    #[inline(always)]
    fn of(self, [mut a, mut b, mut c]: [S::u8s; 3]) -> S::u8s {
        if !lacks_byte_shuffle(a.token()) {
            return self.in_first.select(a, self.in_second.select(b, c)).swizzle_dyn(self.order);
        }
        // Four perfect shuffles of 48 bytes sort them by their place in a group.
        for _ in 0..4 {
            let halves =
                (a.rotate_elements_left::<8>(), b.rotate_elements_left::<8>(), c.rotate_elements_left::<8>());
            (a, b, c) = (a.zip_low(halves.1), halves.0.zip_low(c), b.zip_low(halves.2));
        }
        [a, b, c][self.place]
    }
}

#[inline]
pub(super) fn mix_quads<S: Simd>(simd: S, mix: impl Mix, groups: &[u8], first: usize, output: &mut [u8]) {
    // With the places constant, narrowing is all that is left of the shifts.
    match first {
        0 => mix_quads_from::<S, 0>(simd, mix, groups, output),
        1 => mix_quads_from::<S, 1>(simd, Alone::<0>, groups, output),
        2 => mix_quads_from::<S, 2>(simd, mix, groups, output),
        _ => mix_quads_from::<S, 3>(simd, Alone::<0>, groups, output),
    }
}

#[simd]
fn mix_quads_from<S: Simd, const FIRST: usize>(simd: S, mix: impl Mix, groups: &[u8], output: &mut [u8]) {
    let [red, green, blue] = places(FIRST);
    sweep!(simd, output.len(), S::u8s::LEN, |at| {
        let vectors = at.load_many(groups);
        let channels = [fourth::<S>(vectors, red), fourth::<S>(vectors, green), fourth::<S>(vectors, blue)];
        at.store(mix.apply::<S>(channels), output);
    });
}

#[inline(always)]
fn fourth<S: Simd>([a, b, c, d]: [S::u8s; 4], place: usize) -> S::u8s {
    let (word, byte) = (16 * (place as u32 / 2), 8 * (place as u32 % 2));
    let low = (a.bitcast::<S::u32s>() >> word).narrow(b.bitcast::<S::u32s>() >> word);
    let high = (c.bitcast::<S::u32s>() >> word).narrow(d.bitcast::<S::u32s>() >> word);
    (low >> byte).narrow(high >> byte)
}

#[simd]
pub(super) fn repeat_each<S: Simd>(simd: S, samples: &[u8], output: &mut [u8]) {
    sweep!(simd, samples.len(), S::u8s::LEN, |at| {
        let samples: S::u8s = at.load(samples);
        at.store_many::<S::u8s, 2>(samples.interleave(samples).into(), output);
    });
}
