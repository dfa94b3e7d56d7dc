//! The channels that can be taken from a frame.

use strum::{Display, EnumMessage, EnumString, VariantArray};

use crate::text::not_one_of;

/// One channel of a frame, stored in it or converted from those that are.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Display, EnumMessage, EnumString, VariantArray,
)]
#[cfg_attr(feature = "serde", derive(serde_with::SerializeDisplay, serde_with::DeserializeFromStr))]
#[strum(serialize_all = "kebab-case", ascii_case_insensitive)]
#[strum(parse_err_ty = String, parse_err_fn = not_one_of::<Self>)]
pub enum Channel {
    /// Luma
    #[default]
    Y,
    /// Blue-difference chroma
    U,
    /// Red-difference chroma
    V,
    /// Red
    R,
    /// Green
    G,
    /// Blue
    B,
    /// Alpha
    A,
    /// Full-range luma, as OpenCV's BGR2GRAY gives it
    Gray,
    /// The one that suits the detector; y to a kernel
    Auto,
}

impl Channel {
    /// Every channel but `Auto`, in the order of declaration.
    pub fn all() -> &'static [Self] {
        &Self::VARIANTS[..Self::Auto as usize]
    }

    /// This channel, or `usual` in place of `Auto`.
    pub fn or(self, usual: Self) -> Self {
        if self == Self::Auto { usual } else { self }
    }
}
