//! The matrix and range that relate Y, U and V to R, G and B.

use std::fmt;

use strum::{Display, EnumMessage, EnumString, VariantArray};

use super::{Channel, PixelFormat};
use crate::text::not_one_of;

/// The weights of red, green and blue in luma.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Display, EnumMessage, EnumString, VariantArray,
)]
#[cfg_attr(feature = "serde", derive(serde_with::SerializeDisplay, serde_with::DeserializeFromStr))]
#[strum(serialize_all = "kebab-case", ascii_case_insensitive)]
#[strum(parse_err_ty = String, parse_err_fn = not_one_of::<Self>)]
pub enum Matrix {
    /// Webcams, JPEG and standard-definition video
    #[default]
    #[strum(to_string = "bt601", serialize = "601")]
    Bt601,
    /// High-definition video
    #[strum(to_string = "bt709", serialize = "709")]
    Bt709,
    /// Ultra-high-definition and HDR video
    #[strum(to_string = "bt2020", serialize = "2020")]
    Bt2020,
}

impl Matrix {
    /// Every option, in the order of declaration.
    pub fn all() -> &'static [Self] {
        Self::VARIANTS
    }
}

/// The codes that stand for black and white.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Display, EnumMessage, EnumString, VariantArray,
)]
#[cfg_attr(feature = "serde", derive(serde_with::SerializeDisplay, serde_with::DeserializeFromStr))]
#[strum(serialize_all = "kebab-case", ascii_case_insensitive)]
#[strum(parse_err_ty = String, parse_err_fn = not_one_of::<Self>)]
pub enum ColorRange {
    /// Y from 16 to 235, U and V from 16 to 240
    #[default]
    Limited,
    /// 0 to 255
    Full,
}

impl ColorRange {
    /// Every option, in the order of declaration.
    pub fn all() -> &'static [Self] {
        Self::VARIANTS
    }
}

/// How a frame converts between YUV and RGB. The default is limited-range BT.601.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct ColorSpace {
    /// The luma weights.
    pub matrix: Matrix,
    /// The codes for black and white.
    pub range: ColorRange,
}

impl ColorSpace {
    /// Full-range BT.601, as in JPEG.
    pub const JPEG: Self = Self { matrix: Matrix::Bt601, range: ColorRange::Full };

    /// What to assume when a source does not say.
    pub fn usual_for(format: PixelFormat) -> Self {
        if format.component(Channel::U).is_none() { Self::JPEG } else { Self::default() }
    }

    /// This colour space, with whichever of its two parts is given.
    pub fn overridden(self, matrix: Option<Matrix>, range: Option<ColorRange>) -> Self {
        Self { matrix: matrix.unwrap_or(self.matrix), range: range.unwrap_or(self.range) }
    }

    /// The Y, U and V of black.
    pub fn black(self) -> [u8; 3] {
        [if self.range == ColorRange::Limited { 16 } else { 0 }, 128, 128]
    }

    /// Rows R, G and B: the weights of Y, U and V, each less its value at [`black`](Self::black).
    pub fn yuv_to_rgb(self) -> [[f32; 3]; 3] {
        let ([red, green, blue], luma, chroma) = self.constants();
        let (u, v) = (2.0 * (1.0 - blue) / chroma, 2.0 * (1.0 - red) / chroma);
        [[1.0 / luma, 0.0, v], [1.0 / luma, -u * blue / green, -v * red / green], [1.0 / luma, u, 0.0]]
    }

    /// Rows Y, U and V: the weights of R, G and B, to add to [`black`](Self::black).
    pub fn rgb_to_yuv(self) -> [[f32; 3]; 3] {
        let ([red, green, blue], luma, chroma) = self.constants();
        [
            [red, green, blue].map(|weight| weight * luma),
            [-red, -green, 1.0 - blue].map(|weight| weight * chroma / (2.0 * (1.0 - blue))),
            [1.0 - red, -green, -blue].map(|weight| weight * chroma / (2.0 * (1.0 - red))),
        ]
    }

    /// The luma weights, and the share of the 255 steps that luma and chroma use.
    fn constants(self) -> ([f32; 3], f32, f32) {
        let weights = match self.matrix {
            Matrix::Bt601 => [0.299, 0.587, 0.114],
            Matrix::Bt709 => [0.2126, 0.7152, 0.0722],
            Matrix::Bt2020 => [0.2627, 0.678, 0.0593],
        };
        match self.range {
            ColorRange::Limited => (weights, 219.0 / 255.0, 224.0 / 255.0),
            ColorRange::Full => (weights, 1.0, 1.0),
        }
    }

    /// [`yuv_to_rgb`](Self::yuv_to_rgb) in 8192ths, as the kernels use it.
    pub(crate) fn yuv_to_rgb_fixed(self) -> [[i16; 3]; 3] {
        self.yuv_to_rgb().map(|row| row.map(|weight| (weight * 8192.0).round() as i16))
    }

    /// [`rgb_to_yuv`](Self::rgb_to_yuv) in 256ths. Green takes up the rounding, so greys stay neutral.
    pub fn rgb_to_yuv_fixed(self) -> [[i16; 3]; 3] {
        self.rgb_to_yuv().map(|[red, green, blue]| {
            let [red, sum, blue] = [red, red + green + blue, blue].map(|w| (w * 256.0).round() as i16);
            [red, sum - red - blue, blue]
        })
    }
}

impl fmt::Display for ColorSpace {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}", self.matrix, self.range)
    }
}
