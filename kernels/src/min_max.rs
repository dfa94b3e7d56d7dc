//! The least and greatest values, with their counts and locations.
//!
//! One pass finds the bounds of each short segment. Only one that reaches the extreme so far is read
//! again, while it is still in cache, to count and locate.

use crate::{
    Cpu, Sample,
    image::{Plane, Point},
    simd::{Mask, prelude::*},
};

/// Longer segments hold an extreme too often, and shorter ones spend their time on being tested.
const SEGMENT_BYTES: usize = 1024;

/// The least or the greatest value of an image.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Extreme<T> {
    /// The value. The sign of a zero is always positive.
    pub value: T,
    /// How often it occurs in the whole image.
    pub count: u32,
    /// Its first occurrences in row-major order, up to the capacity asked for.
    pub locations: Vec<Point>,
}

/// Both extremes of an image.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Extremes<T> {
    /// The least value.
    pub min: Extreme<T>,
    /// The greatest value.
    pub max: Extreme<T>,
}

impl Cpu {
    /// The least and the greatest value. NaN is ignored, so an image of nothing else has none.
    ///
    /// ```
    /// use framescope_kernels::{Cpu, image::*};
    ///
    /// let plane = Plane::new(&[2.5, f32::NAN, -1.0], Size::new(3, 1))?;
    /// assert_eq!(Cpu::new().min_max(plane), Some((-1.0, 2.5)));
    /// # Ok::<(), framescope_kernels::Error>(())
    /// ```
    pub fn min_max<T: Sample>(&self, input: Plane<'_, T>) -> Option<(T, T)> {
        if self.is_scalar() {
            return crate::reference::min_max(input);
        }
        let mut found = vec![(T::HIGHEST, T::LOWEST); self.threads_for(input.size())];
        self.in_bands_with(input.size(), (), &mut found, |found, rows, ()| {
            let band = vectorize!(self, simd => bounds(simd, input.runs(rows).map(|(_, run)| run)));
            *found = union(*found, band);
        });
        let (min, max) = found.into_iter().reduce(union)?;
        (min <= max).then(|| (unsigned_zero(min), unsigned_zero(max)))
    }

    /// The two values of [`min_max`](Self::min_max), how often each occurs, and the first `capacity`
    /// locations of each. `-0.0` equals `0.0`.
    ///
    /// ```
    /// use framescope_kernels::{Cpu, image::*};
    ///
    /// let plane = Plane::new(&[5_i16, -3, 9, -3], Size::new(2, 2))?;
    /// let found = Cpu::new().min_max_location(plane, 1).unwrap();
    /// assert_eq!((found.min.value, found.min.count), (-3, 2));
    /// assert_eq!(found.min.locations, [Point::new(1, 0)]);
    /// # Ok::<(), framescope_kernels::Error>(())
    /// ```
    pub fn min_max_location<T: Sample>(&self, input: Plane<'_, T>, capacity: usize) -> Option<Extremes<T>> {
        if self.is_scalar() {
            return crate::reference::min_max_location(input, capacity);
        }
        let mut searches = vec![Search::new(capacity); self.threads_for(input.size())];
        self.in_bands_with(input.size(), (), &mut searches, |search, rows, ()| {
            vectorize!(self, simd => for (y, run) in input.runs(rows) {
                search.add_rows(simd, y, input.size().width, run);
            });
        });
        let mut found = Extremes::default();
        Search::merge(searches.iter(), &mut found).then_some(found)
    }
}

/// The extremes of the rows that one thread has seen, which must come from top to bottom.
#[derive(Clone, Default)]
pub(super) struct Search<T> {
    found: Extremes<T>,
    capacity: usize,
    /// Whether the caller has the counts from elsewhere, so that only locations are a reason to look at ties.
    skips_counts: bool,
}

impl<T: Sample> Search<T> {
    fn new(capacity: usize) -> Self {
        let mut search = Self::default();
        search.restart(capacity, false);
        search
    }

    pub fn restart(&mut self, capacity: usize, skips_counts: bool) {
        (self.capacity, self.skips_counts) = (capacity, skips_counts);
        self.found.min.restart(T::HIGHEST);
        self.found.max.restart(T::LOWEST);
    }

    /// Whether pixels from `low` to `high` could change what has been found.
    #[inline(always)]
    pub fn is_open_to(&self, (low, high): (T, T)) -> bool {
        self.is_open_to_low(low) || self.is_open_to_high(high)
    }

    #[inline(always)]
    fn is_open_to_low(&self, low: T) -> bool {
        low < self.found.min.value || self.wants_tie(&self.found.min, low)
    }

    #[inline(always)]
    fn is_open_to_high(&self, high: T) -> bool {
        high > self.found.max.value || self.wants_tie(&self.found.max, high)
    }

    #[inline(always)]
    fn wants_tie(&self, extreme: &Extreme<T>, value: T) -> bool {
        value == extreme.value && (!self.skips_counts || extreme.locations.len() < self.capacity)
    }

    /// Takes in `pixels`, which are whole rows of `width` from row `y` on.
    #[simd]
    pub fn add_rows<S: Simd>(&mut self, simd: S, y: usize, width: usize, pixels: &[T]) {
        let length = SEGMENT_BYTES / size_of::<T>();
        for (start, segment) in (0..).step_by(length).zip(pixels.chunks(length)) {
            // A constant length unrolls the loop and drops its tail.
            let [low, high] = match segment.get(..length) {
                Some(whole) => lane_bounds(simd, whole, no_bounds::<S, T>(simd)),
                None => lane_bounds(simd, segment, no_bounds::<S, T>(simd)),
            };
            let place = |index: usize| Point::new((start + index) % width, y + (start + index) / width);
            let (min, max) = (self.found.min.value, self.found.max.value);
            // Ties are common in a clipped picture, and need no reduction.
            if low.simd_le(min).any_true() {
                let least = if low.simd_lt(min).any_true() { low.reduce_min() } else { min };
                if self.is_open_to_low(least) {
                    self.found.min.add(simd, least, segment, place, self.capacity);
                }
            }
            if high.simd_ge(max).any_true() {
                let greatest = if high.simd_gt(max).any_true() { high.reduce_max() } else { max };
                if self.is_open_to_high(greatest) {
                    self.found.max.add(simd, greatest, segment, place, self.capacity);
                }
            }
        }
    }

    /// Joins the threads' searches into `found`. Returns whether any of them saw a number.
    pub fn merge<'a>(searches: impl Iterator<Item = &'a Self> + Clone, found: &mut Extremes<T>) -> bool {
        let bounds = searches.clone().map(|search| (search.found.min.value, search.found.max.value));
        let (min, max) = bounds.fold((T::HIGHEST, T::LOWEST), union);
        found.min.restart(unsigned_zero(min));
        found.max.restart(unsigned_zero(max));
        for search in searches {
            found.min.absorb(&search.found.min, search.capacity);
            found.max.absorb(&search.found.max, search.capacity);
        }
        found.min.count > 0
    }
}

impl<T: Sample> Extreme<T> {
    fn restart(&mut self, value: T) {
        (self.value, self.count) = (value, 0);
        self.locations.clear();
    }

    /// Takes in pixels whose own extreme, `value`, is at least as extreme as this one.
    #[inline(always)]
    fn add<S: Simd>(
        &mut self,
        simd: S,
        value: T,
        pixels: &[T],
        place: impl Fn(usize) -> Point,
        capacity: usize,
    ) {
        if value != self.value {
            self.restart(value);
        }
        let count = count_equal(simd, pixels, value);
        self.count += count as u32;
        let wanted = count.min(capacity - self.locations.len());
        if wanted > 0 {
            locate(simd, pixels, value, wanted, |index| self.locations.push(place(index)));
        }
    }

    fn absorb(&mut self, other: &Self, capacity: usize) {
        if other.value == self.value {
            self.count += other.count;
            self.locations.extend_from_slice(&other.locations);
            self.locations.sort();
            self.locations.truncate(capacity);
        }
    }
}

fn union<T: Sample>(a: (T, T), b: (T, T)) -> (T, T) {
    (if b.0 < a.0 { b.0 } else { a.0 }, if b.1 > a.1 { b.1 } else { a.1 })
}

/// Which zero a search meets first depends on the bands, and the result must not.
fn unsigned_zero<T: Sample>(value: T) -> T {
    value + T::default()
}

#[simd]
fn bounds<'a, S: Simd, T: Sample>(simd: S, rows: impl Iterator<Item = &'a [T]>) -> (T, T) {
    let mut bounds = no_bounds::<S, T>(simd);
    for row in rows {
        bounds = lane_bounds(simd, row, bounds);
    }
    (bounds[0].reduce_min(), bounds[1].reduce_max())
}

#[inline(always)]
fn no_bounds<S: Simd, T: Sample>(simd: S) -> [T::Vector<S>; 2] {
    [T::Vector::<S>::splat(simd, T::HIGHEST), T::Vector::<S>::splat(simd, T::LOWEST)]
}

/// Widens each lane's `bounds` to take in `row`.
#[inline(always)]
fn lane_bounds<S: Simd, T: Sample>(simd: S, row: &[T], bounds: [T::Vector<S>; 2]) -> [T::Vector<S>; 2] {
    let lanes = T::Vector::<S>::LEN;
    // Four sets of bounds, so that no comparison waits for the one before.
    let mut sets = [bounds; 4];
    let mut blocks = row.chunks_exact(4 * lanes);
    for block in &mut blocks {
        for (set, part) in sets.iter_mut().zip(block.chunks_exact(lanes)) {
            *set = T::widen_bounds::<S>(*set, T::Vector::<S>::from_slice(simd, part));
        }
    }
    let [a, b, c, d] = sets;
    let mut bounds = [a[0].min(b[0]).min(c[0].min(d[0])), a[1].max(b[1]).max(c[1].max(d[1]))];
    if row.len() < lanes {
        let padded = T::Vector::<S>::from_fn(simd, |lane| row[lane.min(row.len() - 1)]);
        return T::widen_bounds::<S>(bounds, padded);
    }
    for x in (row.len() - blocks.remainder().len()..row.len()).step_by(lanes) {
        let part = &row[x.min(row.len() - lanes)..][..lanes];
        bounds = T::widen_bounds::<S>(bounds, T::Vector::<S>::from_slice(simd, part));
    }
    bounds
}

/// How many of `row`, which is at most a segment, equal `value`.
#[simd]
fn count_equal<S: Simd, T: Sample>(simd: S, row: &[T], value: T) -> usize {
    let lanes = T::Vector::<S>::LEN;
    let (whole, tail) = row.split_at(row.len() / lanes * lanes);
    // A lane's tally fits its lowest byte.
    const { assert!(SEGMENT_BYTES / 16 <= 255) };
    let mut tally = Mask::<S, T>::splat(simd, false).to_vector();
    let equal = |part: &[T]| T::Vector::<S>::from_slice(simd, part).simd_eq(value).to_vector();
    let mut blocks = whole.chunks_exact(4 * lanes);
    for block in &mut blocks {
        let (left, right) = block.split_at(2 * lanes);
        tally -= (equal(&left[..lanes]) + equal(&left[lanes..]))
            + (equal(&right[..lanes]) + equal(&right[lanes..]));
    }
    for part in blocks.remainder().chunks_exact(lanes) {
        tally -= equal(part);
    }
    let count = usize::from(tally.to_bytes().as_slice().iter().map(|&byte| u16::from(byte)).sum::<u16>());
    if tail.is_empty() {
        return count;
    }
    count
        + match row.len().checked_sub(lanes) {
            Some(x) => {
                let equal = T::Vector::<S>::from_slice(simd, &row[x..]).simd_eq(value).to_bitmask();
                (equal >> (lanes - tail.len())).count_ones() as usize
            }
            None => tail.iter().filter(|&&pixel| pixel == value).count(),
        }
}

/// Reports the first `wanted` columns of `row` that equal `value`.
#[simd]
fn locate<S: Simd, T: Sample>(simd: S, row: &[T], value: T, wanted: usize, report: impl FnMut(usize)) {
    let lanes = T::Vector::<S>::LEN;
    let (mut wanted, mut report) = (wanted, report);
    for (index, part) in row.chunks(lanes).enumerate() {
        if part.len() == lanes && !T::Vector::<S>::from_slice(simd, part).simd_eq(value).any_true() {
            continue;
        }
        for (lane, _) in part.iter().enumerate().filter(|&(_, &pixel)| pixel == value) {
            report(index * lanes + lane);
            wanted -= 1;
            if wanted == 0 {
                return;
            }
        }
    }
}
