//! The Gaussian pre-blur: binomial weights, rounded once, with a reflected border, as in OpenCV.

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;

use crate::{
    kernels::{Border, simd::sweep},
    text::choice,
};

choice! {
    /// The smoothing before a detector.
    #[derive(Default)]
    pub enum Blur {
        /// None
        #[default]
        #[value(alias = "0", alias = "none")]
        Off,
        /// Gaussian with weights 1 2 1
        #[value(name = "3x3", alias = "3")]
        Gaussian3,
        /// Gaussian with weights 1 4 6 4 1
        #[value(name = "5x5", alias = "5")]
        Gaussian5,
    }
}

impl Blur {
    /// How many pixels the blur reaches to each side.
    pub fn radius(self) -> usize {
        self as usize
    }

    /// Blurs row `y` into `output`, unless the blur is off. `row` must take rows outside the image too.
    #[inline]
    pub(super) fn apply<'a, S: Simd>(
        self,
        simd: S,
        y: usize,
        row: impl Fn(isize) -> &'a [u8],
        sums: &mut Vec<u16>,
        output: &mut [u8],
    ) {
        let nearby = |index| row((y + index) as isize - self.radius() as isize);
        match self {
            Self::Off => {}
            Self::Gaussian3 => binomial::<S, 3>(simd, std::array::from_fn(nearby), sums, output),
            Self::Gaussian5 => binomial::<S, 5>(simd, std::array::from_fn(nearby), sums, output),
        }
    }
}

/// The weights add up to 256 at most, so every sum fits 16 bits.
#[simd]
fn binomial<S: Simd, const TAPS: usize>(
    simd: S,
    rows: [&[u8]; TAPS],
    sums: &mut Vec<u16>,
    output: &mut [u8],
) {
    let weights: &[u16] = if TAPS == 3 { &[1, 2, 1] } else { &[1, 4, 6, 4, 1] };
    let (width, radius, shift) = (output.len(), TAPS / 2, 2 * (TAPS as u32 - 1));
    sums.resize(width + 2 * radius, 0);
    let sums = sums.as_mut_slice();
    sweep!(simd, width, S::u8s::LEN, |at| {
        let mut sum = [S::u16s::splat(simd, 0); 2];
        for tap in 0..TAPS {
            let (low, high) = at.load::<S::u8s>(rows[tap]).widen();
            sum = [sum[0] + low * weights[tap], sum[1] + high * weights[tap]];
        }
        at.store_many(sum, &mut sums[radius..]);
    });
    for outside in (0..radius).chain(radius + width..sums.len()) {
        sums[outside] =
            sums[radius + Border::<u16>::Reflect.resolve(outside as isize - radius as isize, width)];
    }
    sweep!(simd, width, S::u8s::LEN, |at| {
        let mut sum = [S::u16s::splat(simd, 1 << (shift - 1)); 2];
        for tap in 0..TAPS {
            let [low, high] = at.load_many::<S::u16s, 2>(&sums[tap..]);
            sum = [sum[0] + low * weights[tap], sum[1] + high * weights[tap]];
        }
        at.store((sum[0] >> shift).narrow(sum[1] >> shift), output);
    });
}
