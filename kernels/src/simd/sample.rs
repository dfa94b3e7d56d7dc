//! The pixel types that generic kernels accept.

use fearless_simd::{SimdElement, prelude::*};

/// A pixel type of the suppression and min/max kernels: `u8`, `i16` or `f32`.
pub trait Sample: SimdElement + bytemuck::Pod + Send + Sync + sealed::Lanes {}

impl Sample for u8 {}
impl Sample for i16 {}
impl Sample for f32 {}

/// The result of comparing two vectors of `T`.
pub(crate) type Mask<S, T> = <<T as sealed::Lanes>::Vector<S> as SimdBase<S>>::Mask;

mod sealed {
    use super::*;

    pub trait Lanes: SimdElement {
        type Vector<S: Simd>: SimdBase<S, Element = Self>;
        const LOWEST: Self;
        const HIGHEST: Self;

        /// The lane-wise maximum, which is NaN where either side is.
        #[inline(always)]
        fn max_or_nan<S: Simd>(a: Self::Vector<S>, b: Self::Vector<S>) -> Self::Vector<S> {
            a.max(b)
        }

        /// Widens the bounds `[low, high]`, which are never NaN, to take in `new` where it is not NaN.
        #[inline(always)]
        fn widen_bounds<S: Simd>(
            [low, high]: [Self::Vector<S>; 2],
            new: Self::Vector<S>,
        ) -> [Self::Vector<S>; 2] {
            [low.min(new), high.max(new)]
        }
    }

    impl Lanes for u8 {
        type Vector<S: Simd> = S::u8s;
        const LOWEST: Self = Self::MIN;
        const HIGHEST: Self = Self::MAX;
    }

    impl Lanes for i16 {
        type Vector<S: Simd> = S::i16s;
        const LOWEST: Self = Self::MIN;
        const HIGHEST: Self = Self::MAX;
    }

    impl Lanes for f32 {
        type Vector<S: Simd> = S::f32s;
        const LOWEST: Self = Self::NEG_INFINITY;
        const HIGHEST: Self = Self::INFINITY;

        #[inline(always)]
        fn max_or_nan<S: Simd>(a: S::f32s, b: S::f32s) -> S::f32s {
            // NEON's FMAX passes NaN on by itself; the x86 instruction does not.
            if cfg!(target_arch = "aarch64") {
                a.max(b)
            } else {
                a.is_nan().select(a, a.simd_gt(b).select(a, b))
            }
        }

        #[inline(always)]
        fn widen_bounds<S: Simd>([low, high]: [S::f32s; 2], new: S::f32s) -> [S::f32s; 2] {
            // Unlike `min_precise`, a comparison also ignores signalling NaN.
            [new.simd_lt(low).select(new, low), new.simd_gt(high).select(new, high)]
        }
    }
}
