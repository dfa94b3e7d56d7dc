//! Every kernel as the plain row loop that an engineer would write, with no vectors and no allocation.
//!
//! These are what the `scalar` level runs, what speed-ups are measured against, and the tests' oracle. They
//! share no code with the vector kernels.

mod corners;
mod detectors;
mod extract;
mod figures;
mod filters;

pub(crate) use corners::{CornerMemory, select_corners};
pub(crate) use detectors::{Memory, corners, edges, front, peaks};
pub(crate) use extract::{extract, levels};
pub(crate) use figures::{difference_sum, histogram, laplacian_sums, min_max, min_max_location};
pub(crate) use filters::{
    blur, checked_gradient, full_magnitude, gradient, magnitude, suppress, suppress_half,
};

use crate::{Border, image::Plane};

/// Keeps the compiler from vectorising the loop that it is in. It is no instruction.
#[inline(always)]
pub fn one_at_a_time() {
    #[allow(unsafe_code, reason = "no safe statement is both free and opaque to the vectoriser")]
    // SAFETY: the assembly is empty.
    unsafe {
        std::arch::asm!("", options(nomem, nostack, preserves_flags))
    };
}

/// The mirror image of `index` in `0..length`, without repeating the edge.
fn reflected(mut index: isize, length: usize) -> usize {
    let last = length as isize - 1;
    while last > 0 && !(0..=last).contains(&index) {
        index = if index < 0 { -index } else { 2 * last - index };
    }
    index.clamp(0, last) as usize
}

/// The 3x3 neighbourhood of a pixel on the edge of the image.
#[inline(never)]
fn at_edge<T: Copy>(plane: Plane<'_, T>, border: Border<T>, x: usize, y: usize) -> [[T; 3]; 3] {
    let (width, height) = (plane.size().width, plane.size().height);
    let pixel = |x: isize, y: isize| match border {
        Border::Constant(value) if x as usize >= width || y as usize >= height => value,
        Border::Reflect => plane[(reflected(x, width), reflected(y, height))],
        _ => plane[((x.max(0) as usize).min(width - 1), (y.max(0) as usize).min(height - 1))],
    };
    [-1, 0, 1].map(|down| [-1, 0, 1].map(|across| pixel(x as isize + across, y as isize + down)))
}

/// Visits each column of row `y` with its neighbourhood, which is indexed by row and then column.
/// Where the border leaves that undefined, the pixel is left out.
#[inline(always)]
fn along_row<T: Copy>(
    plane: Plane<'_, T>,
    border: Border<T>,
    y: usize,
    mut visit: impl FnMut(usize, [&[T; 3]; 3]),
) {
    let (width, height) = (plane.size().width, plane.size().height);
    let has_interior = y > 0 && y + 1 < height && width > 2;
    if has_interior {
        let [above, centre, below] = [y - 1, y, y + 1].map(|y| plane.row(y)[..width].array_windows());
        for (x, ((above, centre), below)) in (1..width - 1).zip(above.zip(centre).zip(below)) {
            one_at_a_time();
            visit(x, [above, centre, below]);
        }
    }
    if !matches!(border, Border::Undefined) {
        for x in (0..width).step_by(if has_interior { width - 1 } else { 1 }) {
            visit(x, at_edge(plane, border, x, y).each_ref());
        }
    }
}
