//! The arithmetic of converted channels, in fixed point so that every SIMD level agrees.
//!
//! ```text
//! R, G or B = clamp((wy (Y - black) + wu (U - 128) + wv (V - 128) + 4096) >> 13)
//! Y, U or V = clamp(((wr R + wg G + wb B + 128) >> 8) + black)
//! ```

use crate::{
    image::{Channel, ColorSpace},
    simd::prelude::*,
};

pub(super) const NEUTRAL_CHROMA: u8 = 128;

#[derive(Clone, Copy)]
pub(super) struct Conversion {
    from_rgb: bool,
    weights: [i16; 3],
    /// Everything that does not depend on the pixel, in the units of `weights`.
    constant: i32,
}

impl Conversion {
    /// The three channels that `channel` is computed from, and how.
    pub fn to(channel: Channel, color: ColorSpace) -> ([Channel; 3], Self) {
        let (yuv, rgb) = ([Channel::Y, Channel::U, Channel::V], [Channel::R, Channel::G, Channel::B]);
        let black = color.black().map(i32::from);
        if yuv.contains(&channel) {
            let row = channel as usize;
            (rgb, Self { from_rgb: true, weights: color.rgb_to_yuv_fixed()[row], constant: black[row] << 8 })
        } else {
            let weights = color.yuv_to_rgb_fixed()[channel as usize - Channel::R as usize];
            let at_black: i32 = weights.iter().zip(black).map(|(&w, black)| i32::from(w) * black).sum();
            (yuv, Self { from_rgb: false, weights, constant: 4096 - at_black })
        }
    }

    /// Whether input `index` matters: red has no U in it, and blue no V.
    pub fn uses(self, index: usize) -> bool {
        self.weights[index] != 0
    }

    pub fn apply<S: Simd>(self, simd: S, inputs: [&[u8]; 3], output: &mut [u8]) {
        if self.from_rgb {
            from_rgb(simd, self, inputs, output)
        } else {
            from_yuv(simd, self, inputs, output)
        }
    }
}

/// The sum ends in `0..=65408`, so it may wrap on the way. Only the rounding can overflow.
#[simd]
fn from_rgb<S: Simd>(simd: S, conversion: Conversion, inputs: [&[u8]; 3], output: &mut [u8]) {
    sweep!(simd, output.len(), S::u8s::LEN, |at| {
        let [mut low, mut high] = [S::u16s::splat(simd, conversion.constant as u16); 2];
        for (input, weight) in inputs.into_iter().zip(conversion.weights) {
            let samples = at.load::<S::u8s>(input).widen();
            low += samples.0 * weight as u16;
            high += samples.1 * weight as u16;
        }
        at.store((low.saturating_add(128) >> 8).narrow(high.saturating_add(128) >> 8), output);
    });
}

/// Splits each weight into `256 coarse + fine`, so that the exact sum needs only 16-bit lanes.
#[simd]
fn from_yuv<S: Simd>(simd: S, conversion: Conversion, inputs: [&[u8]; 3], output: &mut [u8]) {
    let Conversion { weights, constant, .. } = conversion;
    sweep!(simd, output.len(), S::u8s::LEN, |at| {
        // `coarse` ends within 600 * 32 of zero. Each `fine` product fits a lane, and carries over.
        let mut coarse = [S::u16s::splat(simd, (constant >> 8) as u16); 2];
        let mut fine = [S::u16s::splat(simd, (constant & 255) as u16); 2];
        for (input, weight) in inputs.into_iter().zip(weights) {
            let samples: [S::u16s; 2] = at.load::<S::u8s>(input).widen().into();
            for half in 0..2 {
                let sum = fine[half] + samples[half] * (weight & 255) as u16;
                coarse[half] += samples[half] * (weight >> 8) as u16 + (sum >> 8);
                fine[half] = sum & 255;
            }
        }
        let low = (coarse[0].cast_signed() >> 5).max(0).cast_unsigned();
        let high = (coarse[1].cast_signed() >> 5).max(0).cast_unsigned();
        at.store(low.saturating_narrow(high), output);
    });
}
