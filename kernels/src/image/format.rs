//! Where each pixel format keeps its channels.

use strum::{Display, EnumMessage, EnumString, VariantArray};

use super::Size;
use crate::text::not_one_of;

/// How the bytes of an uncompressed frame are laid out.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Display, EnumMessage, EnumString, VariantArray)]
#[cfg_attr(feature = "serde", derive(serde_with::SerializeDisplay, serde_with::DeserializeFromStr))]
#[strum(serialize_all = "kebab-case", ascii_case_insensitive)]
#[strum(parse_err_ty = String, parse_err_fn = not_one_of::<Self>)]
pub enum PixelFormat {
    /// Packed 4:2:2: Y U Y V
    #[strum(to_string = "yuyv", serialize = "yuy2", serialize = "yuyv422")]
    Yuyv,
    /// Packed 4:2:2: U Y V Y
    #[strum(to_string = "uyvy", serialize = "uyvy422")]
    Uyvy,
    /// 4:2:0: a Y plane, then a plane of U V pairs
    Nv12,
    /// 4:2:0: a Y plane, then a plane of V U pairs
    Nv21,
    /// 4:2:0: planes of Y, U and V
    #[strum(to_string = "i420", serialize = "iyuv", serialize = "yuv420", serialize = "yuv420p")]
    I420,
    /// 4:2:2: planes of Y, U and V
    #[strum(to_string = "yuv422", serialize = "yuv422p")]
    Yuv422,
    /// 4:4:4: planes of Y, U and V
    #[strum(to_string = "yuv444", serialize = "yuv444p")]
    Yuv444,
    /// Packed R G B
    #[strum(to_string = "rgb", serialize = "rgb888", serialize = "rgb24")]
    Rgb,
    /// Packed R G B A
    #[strum(to_string = "rgba", serialize = "rgba8888")]
    Rgba,
    /// Y alone
    #[strum(to_string = "gray", serialize = "grey")]
    Gray,
}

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
}

impl Channel {
    /// Every option, in the order of declaration.
    pub fn all() -> &'static [Self] {
        Self::VARIANTS
    }
}

/// Where a stored channel's samples are: byte `offset` of each group of `step` in a row of `plane`.
#[derive(Clone, Copy, Debug)]
pub struct Component {
    /// The index of the plane.
    pub plane: usize,
    /// The sample's place in its group.
    pub offset: usize,
    /// The bytes from one sample to the next.
    pub step: usize,
    /// The pixels that share one sample.
    pub block: Size,
}

impl PixelFormat {
    /// Every option, in the order of declaration.
    pub fn all() -> &'static [Self] {
        Self::VARIANTS
    }

    /// Whether the stored channels are R, G and B rather than Y, U and V.
    pub fn is_rgb(self) -> bool {
        matches!(self, Self::Rgb | Self::Rgba)
    }

    /// Whether `channel` is stored in this format or can be converted from what is.
    pub fn has_channel(self, channel: Channel) -> bool {
        match channel {
            Channel::A => self == Self::Rgba,
            Channel::U | Channel::V => self != Self::Gray,
            _ => true,
        }
    }

    /// The pixels that share one sample of `channel` once it is extracted.
    pub fn channel_block(self, channel: Channel) -> Size {
        self.component(channel).map_or(Size::new(1, 1), |component| component.block)
    }

    /// The number of planes.
    pub fn plane_count(self) -> usize {
        match self {
            Self::Nv12 | Self::Nv21 => 2,
            Self::I420 | Self::Yuv422 | Self::Yuv444 => 3,
            _ => 1,
        }
    }

    /// The bytes in a row of `plane`, and its number of rows, for a frame of `size`.
    pub fn plane_size(self, plane: usize, size: Size) -> Size {
        // A plane's last component spans its groups: V covers the whole Y U Y V.
        let last = self.components().filter(|(_, component)| component.plane == plane).last();
        last.map_or(Size::default(), |(_, Component { step, block, .. })| {
            let samples = size.subsampled(block);
            Size::new(samples.width.saturating_mul(step), samples.height)
        })
    }

    /// The stored channels, and where each is.
    pub fn components(self) -> impl Iterator<Item = (Channel, Component)> {
        Channel::all().iter().filter_map(move |&channel| Some((channel, self.component(channel)?)))
    }

    /// Where `channel` is, if it is stored.
    pub fn component(self, channel: Channel) -> Option<Component> {
        use Channel::{A, B, G, R, U, V, Y};
        use PixelFormat::*;
        let (plane, offset, step) = match (self, channel) {
            (Rgb, R | G | B) => (0, channel as usize - R as usize, 3),
            (Rgba, R | G | B | A) => (0, channel as usize - R as usize, 4),
            (Yuyv, Y) => (0, 0, 2),
            (Yuyv, U) => (0, 1, 4),
            (Yuyv, V) => (0, 3, 4),
            (Uyvy, Y) => (0, 1, 2),
            (Uyvy, U) => (0, 0, 4),
            (Uyvy, V) => (0, 2, 4),
            (Nv12, U) | (Nv21, V) => (1, 0, 2),
            (Nv12, V) | (Nv21, U) => (1, 1, 2),
            (Nv12 | Nv21 | Gray, Y) => (0, 0, 1),
            (I420 | Yuv422 | Yuv444, Y | U | V) => (channel as usize, 0, 1),
            _ => return None,
        };
        let block = match (self, channel) {
            (Yuyv | Uyvy | Yuv422, U | V) => Size::new(2, 1),
            (Nv12 | Nv21 | I420, U | V) => Size::new(2, 2),
            _ => Size::new(1, 1),
        };
        Some(Component { plane, offset, step, block })
    }
}
