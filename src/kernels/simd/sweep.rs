//! Walks a row a vector at a time, so that a kernel's arithmetic is written once.
//!
//! ```text
//! |--first--|--inner--|--inner--|
//!                           |--last---|
//! ```
//!
//! The last step overlaps the one before it instead of leaving a scalar tail, so a body must not mind
//! seeing a pixel twice. Only the first and last steps look at borders or at rows shorter than a vector.

use fearless_simd::prelude::*;

/// A row with the values that stand just outside its two ends.
#[derive(Clone, Copy)]
pub(crate) struct Line<'a, T> {
    pub pixels: &'a [T],
    pub left: T,
    pub right: T,
}

/// One step of a [`sweep`]: `lanes` pixels from column `x`.
#[derive(Clone, Copy)]
pub(crate) struct Cursor<S> {
    simd: S,
    x: usize,
    lanes: usize,
    width: usize,
    /// Constant once the body is inlined, so inner steps compile without the tests on it.
    at_end: bool,
}

/// Calls `body` for steps of `lanes` pixels that cover `width`. Mark `body` `#[inline(always)]`.
#[inline(always)]
pub(crate) fn sweep<S: Simd>(simd: S, width: usize, lanes: usize, mut body: impl FnMut(Cursor<S>)) {
    let last = width.saturating_sub(lanes);
    let mut end = 0;
    loop {
        body(Cursor { simd, x: end, lanes, width, at_end: true });
        if end == last {
            return;
        }
        let mut x = lanes;
        while x < last {
            body(Cursor { simd, x, lanes, width, at_end: false });
            x += lanes;
        }
        end = last;
    }
}

impl<S: Simd> Cursor<S> {
    /// The first column of this step.
    #[inline(always)]
    pub fn x(self) -> usize {
        self.x
    }

    #[inline(always)]
    fn row_is_short(self) -> bool {
        self.at_end && self.width < self.lanes
    }

    /// This step's pixels. Lanes past the end of a short row are zero.
    #[inline(always)]
    pub fn load<V: SimdBase<S>>(self, row: &[V::Element]) -> V {
        self.load_many::<V, 1>(row)[0]
    }

    /// This step's pixels where they fill `N` vectors, being wide or having several samples each.
    #[inline(always)]
    pub fn load_many<V: SimdBase<S>, const N: usize>(self, row: &[V::Element]) -> [V; N] {
        let samples = N * V::LEN / self.lanes;
        let row = &row[..self.width * samples];
        let mut vectors = [V::splat(self.simd, Default::default()); N];
        if self.row_is_short() {
            return padded(row, vectors);
        }
        let step = &row[self.x * samples..][..N * V::LEN];
        for (vector, part) in vectors.iter_mut().zip(step.chunks_exact(V::LEN)) {
            *vector = V::from_slice(self.simd, part);
        }
        vectors
    }

    /// This step's pixels, between their left and their right neighbours.
    #[inline(always)]
    pub fn neighbours<V: SimdBase<S>>(self, line: Line<'_, V::Element>) -> [V; 3] {
        let (simd, x, row) = (self.simd, self.x, &line.pixels[..self.width]);
        if !self.at_end {
            let window = &row[x - 1..][..V::LEN + 2];
            let centre = V::from_slice(simd, &window[1..=V::LEN]);
            return [V::from_slice(simd, &window[..V::LEN]), centre, V::from_slice(simd, &window[2..])];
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
        let samples = N * V::LEN / self.lanes;
        let row = &mut row[..self.width * samples];
        if self.row_is_short() {
            return store_short(vectors, row);
        }
        let step = &mut row[self.x * samples..][..N * V::LEN];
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

/// The lanes that are set in `mask`, lowest first.
#[inline(always)]
pub(crate) fn set_lanes<S: Simd>(mask: impl SimdMask<S>) -> impl Iterator<Item = usize> {
    // NEON has no instruction that gathers a mask's bits, so ask the cheap question first.
    let mut bits = if mask.any_true() { mask.to_bitmask() } else { 0 };
    std::iter::from_fn(move || {
        let lane = (bits != 0).then(|| bits.trailing_zeros() as usize)?;
        bits &= bits - 1;
        Some(lane)
    })
}
