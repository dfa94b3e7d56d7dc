//! Walks a row a vector at a time, so that a kernel's arithmetic is written once.
//!
//! ```text
//! |--first--|--inner--|--inner--|
//!                           |--last---|
//! ```
//!
//! The last step overlaps the one before it instead of leaving a scalar tail, so a body must not mind
//! seeing a pixel twice. Only steps at the ends look at borders or at rows shorter than a vector.
#![allow(unsafe_code, reason = "bounds checks were a fifth to a third of each NEON loop")]

use fearless_simd::prelude::*;

/// A row with the values that stand just outside its two ends.
#[derive(Clone, Copy)]
pub struct Line<'a, T> {
    /// The row.
    pub pixels: &'a [T],
    /// The value before its first pixel.
    pub left: T,
    /// The value after its last pixel.
    pub right: T,
}

impl<T: Copy> Line<'_, T> {
    /// The first `width` pixels of each of `lines`, so that a loop need not check for them again.
    ///
    /// It goes field by field, since a wider load would stall on the caller's separate stores.
    #[inline(always)]
    pub(crate) fn cut([above, centre, below]: &[Self; 3], width: usize) -> [Self; 3] {
        let cut = |line: &Self| Self { pixels: &line.pixels[..width], left: line.left, right: line.right };
        [cut(above), cut(centre), cut(below)]
    }
}

/// Inner steps in each turn of the loop. NEON has few addressing modes, so a turn costs it more.
const UNROLL: usize = if cfg!(target_arch = "aarch64") { 4 } else { 1 };

/// One step of a [`sweep!`](crate::sweep): a vector's worth of columns.
///
/// Its methods panic on a row that is shorter than the sweep's width, and on vectors that do not fit the
/// sweep's lanes. Neither check is left in an optimised loop.
#[derive(Clone, Copy)]
pub struct Cursor<S> {
    simd: S,
    x: usize,
    lanes: usize,
    width: usize,
    /// Constant once the body is inlined, so inner steps compile without the tests on it.
    at_end: bool,
}

/// Runs a closure on the [`Cursor`] of each step of `lanes` pixels that it takes to cover `width`.
///
/// The last step may overlap the one before it, so write to another row than those that are read, and count
/// with [`Cursor::new_lanes`]. Panics if `lanes` is 0.
///
/// It is a macro so as to inline the closure, which would otherwise lose its target features.
#[macro_export]
macro_rules! sweep {
    ($simd:expr, $width:expr, $lanes:expr, |$at:ident| $body:block) => {
        $crate::simd::for_each_step(
            $simd,
            $width,
            $lanes,
            #[inline(always)]
            |$at| $body,
        )
    };
}

/// The loop of `sweep!`.
#[inline(always)]
pub fn for_each_step<S: Simd>(simd: S, width: usize, lanes: usize, mut body: impl FnMut(Cursor<S>)) {
    assert!(lanes > 0, "a sweep needs at least one lane");
    let last = width.saturating_sub(lanes);
    let unrolled_last = last.saturating_sub((UNROLL - 1) * lanes);
    let mut x = 0;
    loop {
        body(Cursor { simd, x, lanes, width, at_end: true });
        if x == last {
            return;
        }
        x += lanes;
        while x < unrolled_last {
            let inner = |step: usize| Cursor { simd, x: x + step * lanes, lanes, width, at_end: false };
            body(inner(0));
            if UNROLL == 4 {
                body(inner(1));
                body(inner(2));
                body(inner(3));
            }
            x += UNROLL * lanes;
        }
        x = x.min(last);
    }
}

/// The pixels of a block: a whole number of steps at every level.
pub(crate) const BLOCK: usize = 64;

/// The steps of [`for_each_step`] that cover the block of pixels from `start`, for a sweep that skips others.
#[inline(always)]
pub(crate) fn for_each_step_of_block<S: Simd>(
    simd: S,
    width: usize,
    lanes: usize,
    start: usize,
    mut body: impl FnMut(Cursor<S>),
) {
    assert!(BLOCK.is_multiple_of(lanes), "the steps do not fill a block");
    let last = width.saturating_sub(lanes);
    if start > 0 && start < width.saturating_sub(BLOCK) {
        for step in 0..BLOCK / lanes {
            body(Cursor { simd, x: start + step * lanes, lanes, width, at_end: false });
        }
        return;
    }
    for x in (start..width.min(start + BLOCK)).step_by(lanes) {
        if x > 0 && x < last {
            body(Cursor { simd, x, lanes, width, at_end: false });
        } else {
            body(Cursor { simd, x: x.min(last), lanes, width, at_end: true });
        }
    }
}

impl<S: Simd> Cursor<S> {
    /// The [`new_lanes`](Self::new_lanes) of `mask`, still as a mask.
    #[inline(always)]
    pub(crate) fn new_mask(self, mask: S::mask8s) -> S::mask8s {
        if self.at_end { S::mask8s::from_bitmask(self.simd, self.new_lanes(mask)) } else { mask }
    }

    /// This step's bytes, with zeros for those that the step before has covered, so that they can be summed.
    #[inline(always)]
    pub(crate) fn load_new(self, row: &[u8]) -> S::u8s {
        let bytes = self.load(row);
        if !self.at_end {
            return bytes;
        }
        self.new_mask(S::mask8s::splat(self.simd, true)).select(bytes, S::u8s::splat(self.simd, 0))
    }

    /// `mask` as bits, less the lanes that the step before has covered and those past the end of the row.
    #[inline(always)]
    pub fn new_lanes<M: SimdMask<S>>(self, mask: M) -> u64 {
        self.expect_lanes(M::LEN);
        if self.row_is_short() {
            return mask.to_bitmask() & !(u64::MAX << self.width);
        }
        let repeated = if self.at_end { self.x.next_multiple_of(self.lanes) - self.x } else { 0 };
        mask.to_bitmask() >> repeated << repeated
    }

    /// The columns of the [`new_lanes`](Self::new_lanes) of `mask`, from the left.
    #[inline(always)]
    pub fn new_columns(self, mask: impl SimdMask<S>) -> impl Iterator<Item = usize> {
        // NEON has no instruction that gathers a mask's bits, so ask the cheap question first.
        let mut bits = if mask.any_true() { self.new_lanes(mask) } else { 0 };
        std::iter::from_fn(move || {
            let lane = (bits != 0).then(|| bits.trailing_zeros() as usize)?;
            bits &= bits - 1;
            Some(self.x + lane)
        })
    }

    #[inline(always)]
    fn row_is_short(self) -> bool {
        self.at_end && self.width < self.lanes
    }

    #[inline(always)]
    fn expect_lanes(self, lanes: usize) {
        assert!(lanes == self.lanes, "the vector does not have the sweep's lanes");
    }

    /// The samples to a pixel when a step has `elements` of them, once a row of `length` is known to hold
    /// that many for the whole width.
    #[inline(always)]
    fn checked_samples(self, elements: usize, length: usize) -> usize {
        assert!(elements.is_multiple_of(self.lanes), "the vectors are not a multiple of the sweep's lanes");
        let samples = elements / self.lanes;
        // A product could wrap round and pass.
        assert!(self.width <= length / samples, "the row is shorter than the sweep");
        samples
    }

    /// This step's pixels. Lanes past the end of a short row are zero.
    #[inline(always)]
    pub fn load<V: SimdBase<S>>(self, row: &[V::Element]) -> V {
        self.load_many::<V, 1>(row)[0]
    }

    /// This step's pixels where they fill `N` vectors, being wide or having several samples each.
    #[inline(always)]
    pub fn load_many<V: SimdBase<S>, const N: usize>(self, row: &[V::Element]) -> [V; N] {
        let samples = self.checked_samples(N * V::LEN, row.len());
        let mut vectors = [V::splat(self.simd, Default::default()); N];
        if self.row_is_short() {
            return padded(&row[..self.width * samples], vectors);
        }
        // SAFETY: the row is not short, so `for_each_step` keeps `x + lanes` within `width`, and
        // `checked_samples` found `width * samples` elements in it.
        let step = unsafe { row.get_unchecked(self.x * samples..(self.x + self.lanes) * samples) };
        for (vector, part) in vectors.iter_mut().zip(step.chunks_exact(V::LEN)) {
            *vector = V::from_slice(self.simd, part);
        }
        vectors
    }

    /// This step's pixels, between their left and their right neighbours.
    #[inline(always)]
    pub fn neighbours<V: SimdBase<S>>(self, line: Line<'_, V::Element>) -> [V; 3] {
        self.expect_lanes(V::LEN);
        let (simd, x, row) = (self.simd, self.x, &line.pixels[..self.width]);
        if !self.at_end {
            // `from_slice` would leave a test for a null pointer before each load.
            const { assert!(size_of::<V::Array>() == V::LEN * size_of::<V::Element>()) };
            // SAFETY: `for_each_step` keeps an inner step at least a pixel away from both ends of `width`,
            // and the array is that step's number of elements.
            let read = |x: usize| unsafe { row.as_ptr().add(x).cast::<V::Array>().read() };
            let (left, centre, right) = (read(x - 1), read(x), read(x + 1));
            return [V::load_array(simd, left), V::load_array(simd, centre), V::load_array(simd, right)];
        }
        let centre =
            if self.row_is_short() { padded(row, [V::splat(simd, line.right)])[0] } else { self.load(row) };
        let before = x.checked_sub(1).map_or(line.left, |x| row[x]);
        let after = row.get(x + V::LEN).copied().unwrap_or(line.right);
        [centre.shift_elements_right::<1>(before), centre, centre.shift_elements_left::<1>(after)]
    }

    /// Writes this step's pixels.
    #[inline(always)]
    pub fn store<V: SimdBase<S>>(self, vector: V, row: &mut [V::Element]) {
        self.store_many([vector], row);
    }

    /// Writes this step's pixels where they fill `N` vectors.
    #[inline(always)]
    pub fn store_many<V: SimdBase<S>, const N: usize>(self, vectors: [V; N], row: &mut [V::Element]) {
        let samples = self.checked_samples(N * V::LEN, row.len());
        if self.row_is_short() {
            return store_short(vectors, &mut row[..self.width * samples]);
        }
        // SAFETY: as in `load_many`.
        let step = unsafe { row.get_unchecked_mut(self.x * samples..(self.x + self.lanes) * samples) };
        for (vector, part) in vectors.iter().zip(step.chunks_exact_mut(V::LEN)) {
            vector.store_slice(part);
        }
    }
}

#[cold]
#[inline(never)]
fn padded<S: Simd, V: SimdBase<S>, const N: usize>(row: &[V::Element], mut padding: [V; N]) -> [V; N] {
    for (vector, part) in padding.iter_mut().zip(row.chunks(V::LEN)) {
        vector.as_mut_slice()[..part.len()].copy_from_slice(part);
    }
    padding
}

#[cold]
#[inline(never)]
fn store_short<S: Simd, V: SimdBase<S>, const N: usize>(vectors: [V; N], row: &mut [V::Element]) {
    for (vector, part) in vectors.iter().zip(row.chunks_mut(V::LEN)) {
        part.copy_from_slice(&vector.as_slice()[..part.len()]);
    }
}
