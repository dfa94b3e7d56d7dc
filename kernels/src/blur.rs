//! The Gaussian blur: binomial weights, rounded once, with a reflected border, as in OpenCV.

use strum::{Display, EnumMessage, EnumString, VariantArray};

use crate::{
    Border, Cpu, Result,
    image::{Plane, PlaneMut},
    simd::prelude::*,
    text::not_one_of,
};

/// The smoothing before a detector.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Display, EnumMessage, EnumString, VariantArray,
)]
#[cfg_attr(feature = "serde", derive(serde_with::SerializeDisplay, serde_with::DeserializeFromStr))]
#[strum(serialize_all = "kebab-case", ascii_case_insensitive)]
#[strum(parse_err_ty = String, parse_err_fn = not_one_of::<Self>)]
pub enum Blur {
    /// None
    #[default]
    #[strum(to_string = "off", serialize = "0", serialize = "none")]
    Off,
    /// Gaussian with weights 1 2 1
    #[strum(to_string = "3x3", serialize = "3")]
    Gaussian3,
    /// Gaussian with weights 1 4 6 4 1
    #[strum(to_string = "5x5", serialize = "5")]
    Gaussian5,
}

impl Blur {
    /// Every option, in the order of declaration.
    pub fn all() -> &'static [Self] {
        Self::VARIANTS
    }

    /// How many pixels the blur reaches to each side.
    pub fn radius(self) -> usize {
        self as usize
    }

    /// Blurs row `y` of an image `height` high, whose rows come from `row`, into `output`.
    #[inline]
    pub(crate) fn apply<'a, S: Simd>(
        self,
        simd: S,
        y: usize,
        height: usize,
        row: impl Fn(usize) -> &'a [u8],
        sums: &mut Vec<u16>,
        output: &mut [u8],
    ) {
        let top = y as isize - self.radius() as isize;
        let nearby = |index| row(Border::<u8>::Reflect.resolve(top + index as isize, height));
        match self {
            Self::Off => output.copy_from_slice(row(y)),
            Self::Gaussian3 => binomial::<S, 3>(simd, std::array::from_fn(nearby), sums, output),
            Self::Gaussian5 => binomial::<S, 5>(simd, std::array::from_fn(nearby), sums, output),
        }
    }
}

impl Cpu {
    /// Writes what `cv2.GaussianBlur` gives with a sigma of 0. [`Blur::Off`] copies.
    ///
    /// ```
    /// use framescope_kernels::{Blur, Cpu, image::*};
    ///
    /// let dot = Plane::new(&[0, 0, 100, 0, 0], Size::new(5, 1))?;
    /// let mut blurred = PlaneBuf::new(dot.size());
    /// Cpu::new().blur(dot, Blur::Gaussian3, blurred.view_mut())?;
    /// assert_eq!(blurred.view().row(0), [0, 25, 50, 25, 0]);
    /// # Ok::<(), framescope_kernels::Error>(())
    /// ```
    pub fn blur(&self, input: Plane<'_, u8>, blur: Blur, output: PlaneMut<'_, u8>) -> Result<()> {
        let size = input.size();
        output.expect_size(size)?;
        if self.is_scalar() {
            crate::scalar::blur(input, blur, &mut Vec::new(), output);
            return Ok(());
        }
        let mut sums = vec![Vec::new(); self.threads_for(size)];
        self.in_bands_with(size, output, &mut sums, |sums, rows, mut band| {
            vectorize!(self, simd => for (y, row) in rows.zip(band.rows_mut()) {
                blur.apply(simd, y, size.height, |y| input.row(y), sums, row);
            });
        });
        Ok(())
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
