//! What the pass asks of a detector.

use super::{Operator, Ring};
use crate::{Border, Gradient, image::Size, simd::prelude::*};

/// A detector in two steps, which [`Scan::run`](super::Scan::run) calls for the rows of each band from the
/// top: `measure` a row of the input, and `decide` a row of the output from the measured rows around it.
///
/// Rows near the end of a band are measured by both bands, and each row is decided once, so count in `decide`.
/// Mark both `#[simd]` or `#[inline(always)]` if they have vector code of their own.
///
/// ```
/// use framescope_kernels::{Blur, Border, Cpu, image::*, scan::*, simd::prelude::*};
///
/// /// Marks the pixels above a threshold whose upper and lower neighbours are above it too.
/// struct Stems(u8);
///
/// impl RowDetector for Stems {
///     type Output = u8;
///     type Scratch = Ring<u8>;
///     const MEASURE_REACH: usize = 0;
///     const DECIDE_REACH: usize = 1;
///
///     fn prepare(&self, bright: &mut Ring<u8>, size: Size) {
///         bright.prepare(size, 3, Border::Constant(0));
///     }
///
///     #[simd]
///     fn measure<S: Simd>(&self, simd: S, bright: &mut Ring<u8>, y: usize, input: &Ring<u8>) {
///         let (pixels, marks) = (input.row(y), bright.row_mut(y));
///         sweep!(simd, marks.len(), S::u8s::LEN, |at| {
///             at.store(at.load::<S::u8s>(pixels).simd_gt(self.0).to_vector().cast_unsigned(), marks);
///         });
///     }
///
///     #[simd]
///     fn decide<S: Simd>(&self, simd: S, bright: &mut Ring<u8>, y: usize, output: &mut [u8]) {
///         let [above, centre, below] = bright.lines(y).map(|line| line.pixels);
///         sweep!(simd, output.len(), S::u8s::LEN, |at| {
///             at.store(at.load::<S::u8s>(above) & at.load::<S::u8s>(centre) & at.load::<S::u8s>(below), output);
///         });
///     }
/// }
///
/// let column = Plane::new(&[0, 90, 80, 70, 0], Size::new(1, 5))?;
/// let (mut workspace, mut scratch) = (Workspace::default(), Vec::new());
/// let (cpu, mut stems) = (Cpu::new(), PlaneBuf::new(column.size()));
/// let scan = Scan::new(&cpu, ChannelReader::whole(column)?, &mut workspace);
/// scan.run(Blur::Off, &Stems(50), &mut scratch, stems.view_mut())?;
/// assert_eq!(stems.into_vec(), [0, 0, 255, 0, 0]);
/// # Ok::<(), framescope_kernels::Error>(())
/// ```
pub trait RowDetector: Sync {
    /// A pixel of the output plane.
    type Output: Copy + Send;

    /// What one thread's steps pass to each other, and what they gather. Threads' scratches lie side by
    /// side, so give `#[repr(align(128))]` to one whose own fields are written for each row.
    type Scratch: Default + Send;

    /// The rows of the input that `measure` reads above its own, and below it.
    const MEASURE_REACH: usize;

    /// The measured rows that `decide` reads above its own, and below it.
    const DECIDE_REACH: usize;

    /// What stands outside the input.
    fn border(&self) -> Border<u8> {
        Border::Replicate
    }

    /// The gradient that the [`Taps`](super::Taps) show.
    fn gradient(&self) -> Operator {
        Operator::Mean(Gradient::Central)
    }

    /// Readies `scratch`, which is new or as an earlier pass left it, for an image of `size`.
    fn prepare(&self, scratch: &mut Self::Scratch, size: Size);

    /// Stores what `decide` needs to know of row `y` of `input`, which is the channel after any blur.
    fn measure<S: Simd>(&self, simd: S, scratch: &mut Self::Scratch, y: usize, input: &Ring<u8>);

    /// Row `y` of the magnitude's tap, if `measure` has just stored that very thing. The pass then copies it,
    /// and need not compute the gradient again.
    fn measured_magnitude<'a>(&self, _scratch: &'a Self::Scratch, _y: usize) -> Option<&'a [u8]> {
        None
    }

    /// Writes row `y` of the output.
    fn decide<S: Simd>(&self, simd: S, scratch: &mut Self::Scratch, y: usize, output: &mut [Self::Output]);
}
