//! The CPU's conversions between `f32` and the bits of `f16`, which the portable vectors lack.

use crate::simd::prelude::*;

/// Whether the level has the conversions. Without them, the other functions here panic.
#[inline(always)]
pub(crate) fn is_supported<S: Simd>(_simd: S) -> bool {
    cfg_select! {
        any(target_arch = "x86", target_arch = "x86_64") => _simd.level().as_avx2().is_some(),
        target_arch = "aarch64" => _simd.level().as_neon().is_some(),
        _ => false,
    }
}

/// The nearest `f16` to each value, ties to even.
#[inline(always)]
pub(crate) fn narrow<S: Simd>(simd: S, [low, high]: [S::f32s; 2]) -> S::i16s {
    let mut bits = S::i16s::splat(simd, 0);
    arch::narrow(simd.level(), [low.as_slice(), high.as_slice()], bits.as_mut_slice());
    bits
}

/// The value of each `f16`.
#[inline(always)]
pub(crate) fn widen<S: Simd>(simd: S, bits: S::i16s) -> [S::f32s; 2] {
    let [mut low, mut high] = [S::f32s::splat(simd, 0.0); 2];
    arch::widen(simd.level(), bits.as_slice(), [low.as_mut_slice(), high.as_mut_slice()]);
    [low, high]
}

const UNSUPPORTED: &str = "this SIMD level cannot convert to half precision";

#[cfg(target_arch = "aarch64")]
mod arch {
    use std::arch::aarch64::*;

    use fearless_simd::{Level, f32x4, i16x8, kernel, prelude::*};

    #[inline(always)]
    pub fn narrow(level: Level, values: [&[f32]; 2], bits: &mut [i16]) {
        narrow_neon(level.as_neon().expect(super::UNSUPPORTED), values, bits);
    }

    #[inline(always)]
    pub fn widen(level: Level, bits: &[i16], values: [&mut [f32]; 2]) {
        widen_neon(level.as_neon().expect(super::UNSUPPORTED), bits, values);
    }

    kernel!(
        #[inline(always)]
        fn narrow_neon(neon: Neon, values: [&[f32]; 2], bits: &mut [i16]) {
            let low = vcvt_f16_f32(f32x4::from_slice(neon, values[0]).into());
            let both = vcvt_high_f16_f32(low, f32x4::from_slice(neon, values[1]).into());
            i16x8::simd_from(neon, vreinterpretq_s16_f16(both)).store_slice(bits);
        }
    );

    kernel!(
        #[inline(always)]
        fn widen_neon(neon: Neon, bits: &[i16], values: [&mut [f32]; 2]) {
            let both = vreinterpretq_f16_s16(i16x8::from_slice(neon, bits).into());
            f32x4::simd_from(neon, vcvt_f32_f16(vget_low_f16(both))).store_slice(values[0]);
            f32x4::simd_from(neon, vcvt_high_f32_f16(both)).store_slice(values[1]);
        }
    );
}

#[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
mod arch {
    #[cfg(target_arch = "x86")]
    use std::arch::x86::*;
    #[cfg(target_arch = "x86_64")]
    use std::arch::x86_64::*;

    use fearless_simd::{Level, f32x8, f32x16, i16x16, i16x32, kernel, prelude::*};

    #[inline(always)]
    pub fn narrow(level: Level, values: [&[f32]; 2], bits: &mut [i16]) {
        match level.as_avx512() {
            Some(avx512) => narrow_avx512(avx512, values, bits),
            None => narrow_avx2(level.as_avx2().expect(super::UNSUPPORTED), values, bits),
        }
    }

    #[inline(always)]
    pub fn widen(level: Level, bits: &[i16], values: [&mut [f32]; 2]) {
        match level.as_avx512() {
            Some(avx512) => widen_avx512(avx512, bits, values),
            None => widen_avx2(level.as_avx2().expect(super::UNSUPPORTED), bits, values),
        }
    }

    kernel!(
        #[inline(always)]
        fn narrow_avx2(avx2: Avx2, values: [&[f32]; 2], bits: &mut [i16]) {
            let low = _mm256_cvtps_ph::<_MM_FROUND_TO_NEAREST_INT>(f32x8::from_slice(avx2, values[0]).into());
            let high =
                _mm256_cvtps_ph::<_MM_FROUND_TO_NEAREST_INT>(f32x8::from_slice(avx2, values[1]).into());
            i16x16::simd_from(avx2, _mm256_set_m128i(high, low)).store_slice(bits);
        }
    );

    kernel!(
        #[inline(always)]
        fn widen_avx2(avx2: Avx2, bits: &[i16], values: [&mut [f32]; 2]) {
            let (low, high) = i16x16::from_slice(avx2, bits).split();
            f32x8::simd_from(avx2, _mm256_cvtph_ps(low.into())).store_slice(values[0]);
            f32x8::simd_from(avx2, _mm256_cvtph_ps(high.into())).store_slice(values[1]);
        }
    );

    kernel!(
        #[inline(always)]
        fn narrow_avx512(avx512: Avx512, values: [&[f32]; 2], bits: &mut [i16]) {
            let low =
                _mm512_cvtps_ph::<_MM_FROUND_TO_NEAREST_INT>(f32x16::from_slice(avx512, values[0]).into());
            let high =
                _mm512_cvtps_ph::<_MM_FROUND_TO_NEAREST_INT>(f32x16::from_slice(avx512, values[1]).into());
            i16x16::simd_from(avx512, low).combine(i16x16::simd_from(avx512, high)).store_slice(bits);
        }
    );

    kernel!(
        #[inline(always)]
        fn widen_avx512(avx512: Avx512, bits: &[i16], values: [&mut [f32]; 2]) {
            let (low, high) = i16x32::from_slice(avx512, bits).split();
            f32x16::simd_from(avx512, _mm512_cvtph_ps(low.into())).store_slice(values[0]);
            f32x16::simd_from(avx512, _mm512_cvtph_ps(high.into())).store_slice(values[1]);
        }
    );
}

#[cfg(not(any(target_arch = "aarch64", target_arch = "x86", target_arch = "x86_64")))]
mod arch {
    use fearless_simd::Level;

    pub fn narrow(_: Level, _: [&[f32]; 2], _: &mut [i16]) {
        unreachable!("{}", super::UNSUPPORTED)
    }

    pub fn widen(_: Level, _: &[i16], _: [&mut [f32]; 2]) {
        unreachable!("{}", super::UNSUPPORTED)
    }
}
