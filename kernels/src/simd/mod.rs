//! What every vector loop shares: the choice of instruction set, and the walk along a row.
//!
//! A kernel is a row function on [`sweep!`](crate::sweep), called under [`vectorize!`](crate::vectorize) from
//! [`Cpu::in_bands`](crate::Cpu::in_bands). Mark it and its helpers `#[simd]` or `#[inline(always)]`, or they
//! lose their target features and run many times slower.
//!
//! ```
//! use framescope_kernels::{Border, Cpu, image::*, simd::{Bordered, Line, prelude::*}};
//!
//! /// The greatest of each 3x3 neighbourhood.
//! #[simd]
//! fn dilate_row<S: Simd>(simd: S, lines: [Line<'_, u8>; 3], output: &mut [u8]) {
//!     sweep!(simd, output.len(), S::u8s::LEN, |at| {
//!         let mut greatest = S::u8s::splat(simd, 0);
//!         for line in lines {
//!             let [left, centre, right] = at.neighbours::<S::u8s>(line);
//!             greatest = greatest.max(left).max(centre.max(right));
//!         }
//!         at.store(greatest, output);
//!     });
//! }
//!
//! let (cpu, dot) = (Cpu::new(), Plane::new(&[0, 0, 9, 0, 0], Size::new(5, 1))?);
//! let (input, mut output) = (Bordered::new(dot, Border::Replicate), PlaneBuf::new(dot.size()));
//! cpu.in_bands(dot.size(), output.view_mut(), |rows, mut band| {
//!     vectorize!(cpu, simd => for (y, row) in rows.zip(band.rows_mut()) {
//!         dilate_row(simd, input.lines(y), row);
//!     });
//! });
//! assert_eq!(output.view().row(0), [0, 9, 9, 9, 0]);
//! # Ok::<(), framescope_kernels::Error>(())
//! ```

mod level;
mod lookahead;
mod sample;
mod sweep;

pub use level::SimdLevel;
pub(crate) use level::lacks_byte_shuffle;
pub(crate) use lookahead::{Lookahead, PREFETCHES, Upcoming};
pub(crate) use sample::Mask;
pub use sample::Sample;
#[doc(hidden)]
pub use sweep::for_each_step;
pub(crate) use sweep::{BLOCK, for_each_step_of_block};
pub use sweep::{Cursor, Line};

pub use crate::{border::Bordered, sweep, vectorize};

/// The vector traits, `sweep!`, `vectorize!` and the `#[simd]` attribute.
pub mod prelude {
    // `#[simd]` expands to paths that start with the crate's name.
    pub use ::fearless_simd::{self, prelude::*};
    pub use fearless_simd_macros::simd;

    pub use crate::{sweep, vectorize};
}
