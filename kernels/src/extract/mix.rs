//! The arithmetic of converted channels, in fixed point so that every SIMD level agrees.

use crate::{
    image::{Channel, ColorSpace},
    simd::prelude::*,
};

/// Makes a vector of one channel from vectors of up to three others.
pub(super) trait Mix: Copy {
    fn apply<S: Simd>(self, inputs: [S::u8s; 3]) -> S::u8s;

    /// Whether input `index` matters.
    fn uses(self, _index: usize) -> bool {
        true
    }
}

/// One input as it is.
#[derive(Clone, Copy)]
pub(super) struct Alone<const INDEX: usize>;

impl<const INDEX: usize> Mix for Alone<INDEX> {
    #[inline(always)]
    fn apply<S: Simd>(self, inputs: [S::u8s; 3]) -> S::u8s {
        inputs[INDEX]
    }
}

/// `clamp(round((Y - 16) * 255 / 219))` of the first input.
#[derive(Clone, Copy)]
pub(super) struct Stretch;

impl Mix for Stretch {
    /// What is added is 36/219 of the height above black. 21/128 of it, and a 512th more, rounds the same.
    #[inline(always)]
    fn apply<S: Simd>(self, [luma, ..]: [S::u8s; 3]) -> S::u8s {
        let height = luma.saturating_sub(16);
        let (low, high) = height.widening_mul(21);
        height.saturating_add(((low + (low >> 9) + 64) >> 7).narrow((high + (high >> 9) + 64) >> 7))
    }
}

/// `(9798 R + 19235 G + 3735 B + 16384) >> 15`, as in OpenCV.
#[derive(Clone, Copy)]
pub(super) struct GrayFromRgb;

impl Mix for GrayFromRgb {
    /// Splits each weight into `256 coarse + fine`. The fine ones add up to 256, so 16-bit lanes are enough.
    #[inline(always)]
    fn apply<S: Simd>(self, inputs: [S::u8s; 3]) -> S::u8s {
        let zero = S::u16s::splat(inputs[0].token(), 0);
        let (mut coarse, mut fine) = ([zero; 2], [zero; 2]);
        for (input, weight) in inputs.into_iter().zip([9798_u16, 19235, 3735]) {
            let (high, low) = (input.widening_mul((weight >> 8) as u8), input.widening_mul(weight as u8));
            (coarse, fine) = ([coarse[0] + high.0, coarse[1] + high.1], [fine[0] + low.0, fine[1] + low.1]);
        }
        ((coarse[0] + (fine[0] >> 8) + 64) >> 7).narrow((coarse[1] + (fine[1] >> 8) + 64) >> 7)
    }
}

/// `clamp(((wr R + wg G + wb B + 128) >> 8) + black)`.
#[derive(Clone, Copy)]
pub(super) struct FromRgb {
    weights: [i16; 3],
    black: u8,
}

impl FromRgb {
    /// `channel` is Y, U or V.
    pub fn to(channel: Channel, color: ColorSpace) -> Self {
        Self { weights: color.rgb_to_yuv_fixed()[channel as usize], black: color.black()[channel as usize] }
    }
}

impl Mix for FromRgb {
    /// The sum ends in `0..=65408`, so it may wrap on the way. Only the rounding can overflow.
    #[inline(always)]
    fn apply<S: Simd>(self, inputs: [S::u8s; 3]) -> S::u8s {
        let [mut low, mut high] = [S::u16s::splat(inputs[0].token(), u16::from(self.black) << 8); 2];
        for (input, weight) in inputs.into_iter().zip(self.weights) {
            let samples = input.widen();
            low += samples.0 * weight as u16;
            high += samples.1 * weight as u16;
        }
        (low.saturating_add(128) >> 8).narrow(high.saturating_add(128) >> 8)
    }
}

/// `clamp((wy (Y - black) + wu (U - 128) + wv (V - 128) + 4096) >> 13)`.
#[derive(Clone, Copy)]
pub(super) struct FromYuv {
    weights: [i16; 3],
    /// Everything that does not depend on the pixel, in the units of `weights`.
    constant: i32,
}

impl FromYuv {
    /// `channel` is R, G or B.
    pub fn to(channel: Channel, color: ColorSpace) -> Self {
        let weights = color.yuv_to_rgb_fixed()[channel as usize - Channel::R as usize];
        let at_black: i32 =
            weights.iter().zip(color.black()).map(|(&w, black)| i32::from(w) * i32::from(black)).sum();
        Self { weights, constant: 4096 - at_black }
    }
}

impl Mix for FromYuv {
    /// Splits each weight into `256 coarse + fine`, so that the exact sum needs only 16-bit lanes.
    #[inline(always)]
    fn apply<S: Simd>(self, inputs: [S::u8s; 3]) -> S::u8s {
        let (Self { weights, constant }, simd) = (self, inputs[0].token());
        // `coarse` ends within 600 * 32 of zero. Each `fine` product fits a lane, and carries over.
        let mut coarse = [S::u16s::splat(simd, (constant >> 8) as u16); 2];
        let mut fine = [S::u16s::splat(simd, (constant & 255) as u16); 2];
        for (input, weight) in inputs.into_iter().zip(weights) {
            let samples: [S::u16s; 2] = input.widen().into();
            for half in 0..2 {
                let sum = fine[half] + samples[half] * (weight & 255) as u16;
                coarse[half] += samples[half] * (weight >> 8) as u16 + (sum >> 8);
                fine[half] = sum & 255;
            }
        }
        let low = (coarse[0].cast_signed() >> 5).max(0).cast_unsigned();
        let high = (coarse[1].cast_signed() >> 5).max(0).cast_unsigned();
        low.saturating_narrow(high)
    }

    /// Red has no U in it, and blue no V.
    fn uses(self, index: usize) -> bool {
        self.weights[index] != 0
    }
}
