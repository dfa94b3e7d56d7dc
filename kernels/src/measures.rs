//! One number for a whole image: how sharp it is, and how much it differs from another.

use std::sync::atomic::{AtomicU64, Ordering};

use crate::{
    Cpu, Result,
    image::{Plane, Size},
    scalar,
    simd::prelude::*,
};

/// The columns whose squares of up to 1020², four to a step of 16, fit a 31-bit lane.
const SQUARES_RUN: usize = 8192;
/// The columns whose differences of up to 255, two to a step of 16, fit a 16-bit lane.
const DIFFERENCES_RUN: usize = 2048;

impl Cpu {
    /// The variance of the four-neighbour Laplacian over the interior, if there is one: the usual focus score.
    ///
    /// ```
    /// use framescope_kernels::{Cpu, image::*};
    ///
    /// let spot = PlaneBuf::from_fn(Size::new(4, 3), |x, y| if (x, y) == (1, 1) { 10 } else { 0 });
    /// // The two interior pixels give -40 and 10.
    /// assert_eq!(Cpu::new().sharpness(spot.view()), Some(625.0));
    /// ```
    pub fn sharpness(&self, input: Plane<'_, u8>) -> Option<f64> {
        let Size { width, height } = input.size();
        let interior = (width > 2 && height > 2).then(|| Size::new(width - 2, height - 2))?;
        let (sum, squares) = if self.is_scalar() {
            scalar::laplacian_sums(input)
        } else {
            let squares = AtomicU64::new(0);
            self.in_bands(interior, (), |rows, ()| {
                let mut band = 0;
                vectorize!(self, simd => for y in rows {
                    band += laplacian_squares(simd, [input.row(y), input.row(y + 1), input.row(y + 2)]);
                });
                squares.fetch_add(band, Ordering::Relaxed);
            });
            (laplacian_sum(input), squares.into_inner())
        };
        let count = interior.area() as i128;
        Some((count * i128::from(squares) - i128::from(sum).pow(2)) as f64 / count.pow(2) as f64)
    }

    /// The mean absolute difference between two images of one size.
    ///
    /// ```
    /// use framescope_kernels::{Cpu, image::*};
    ///
    /// let (before, after) = (Plane::new(&[10, 20], Size::new(2, 1))?, Plane::new(&[13, 18], Size::new(2, 1))?);
    /// assert_eq!(Cpu::new().mean_difference(before, after)?, 2.5);
    /// # Ok::<(), framescope_kernels::Error>(())
    /// ```
    pub fn mean_difference(&self, one: Plane<'_, u8>, other: Plane<'_, u8>) -> Result<f64> {
        let (size, total) = (one.size(), AtomicU64::new(0));
        other.expect_size(size)?;
        if self.is_scalar() {
            return Ok(scalar::difference_sum(one, other) as f64 / size.area() as f64);
        }
        self.in_bands(size, (), |rows, ()| {
            let mut band = 0;
            vectorize!(self, simd => for y in rows {
                band += difference_sum(simd, one.row(y), other.row(y));
            });
            total.fetch_add(band, Ordering::Relaxed);
        });
        Ok(total.into_inner() as f64 / size.area() as f64)
    }
}

/// Second differences cancel along a line, so only the two pixels at each of its ends are left.
fn laplacian_sum(input: Plane<'_, u8>) -> i64 {
    let Size { width, height } = input.size();
    let ends = |[first, second, last_but_one, last]: [u8; 4]| {
        i32::from(first) - i32::from(second) - i32::from(last_but_one) + i32::from(last)
    };
    let across =
        (1..height - 1).map(|y| input.row(y)).map(|row| ends([0, 1, width - 2, width - 1].map(|x| row[x])));
    let rows = [0, 1, height - 2, height - 1].map(|y| &input.row(y)[..width]);
    let down = (1..width - 1).map(|x| ends(rows.map(|row| row[x])));
    across.map(i64::from).sum::<i64>() + down.map(i64::from).sum::<i64>()
}

#[simd]
fn laplacian_squares<S: Simd>(simd: S, [above, centre, below]: [&[u8]; 3]) -> u64 {
    let (width, mut total) = (centre.len() - 2, 0);
    for start in (0..width).step_by(SQUARES_RUN) {
        let (run, mut sums) = (SQUARES_RUN.min(width - start), [S::i32s::splat(simd, 0); 2]);
        let (up, down) = (&above[start + 1..][..run], &below[start + 1..][..run]);
        let (left, middle, right) =
            (&centre[start..][..run], &centre[start + 1..][..run], &centre[start + 2..][..run]);
        sweep!(simd, run, S::u8s::LEN, |at| {
            let (up, down) = (at.load_new(up).widen(), at.load_new(down).widen());
            let (left, right, middle) =
                (at.load_new(left).widen(), at.load_new(right).widen(), at.load_new(middle).widen());
            let low = (up.0 + down.0 + left.0 + right.0 - middle.0 * 4).cast_signed();
            let high = (up.1 + down.1 + left.1 + right.1 - middle.1 * 4).cast_signed();
            sums = [sums[0] + low.pairwise_dot_product(low), sums[1] + high.pairwise_dot_product(high)];
        });
        total +=
            (sums[0] + sums[1]).as_slice().iter().map(|&lane| u64::from(lane.cast_unsigned())).sum::<u64>();
    }
    total
}

#[simd]
fn difference_sum<S: Simd>(simd: S, one: &[u8], other: &[u8]) -> u64 {
    let mut total = 0;
    for (one, other) in one.chunks(DIFFERENCES_RUN).zip(other.chunks(DIFFERENCES_RUN)) {
        let mut sums = S::u16s::splat(simd, 0);
        sweep!(simd, one.len(), S::u8s::LEN, |at| {
            let (one, other) = (at.load_new(one), at.load_new(other));
            sums += (one.max(other) - one.min(other)).pairwise_widening_add();
        });
        total += u64::from(sums.pairwise_widening_add().reduce_sum());
    }
    total
}
