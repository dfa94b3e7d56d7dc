//! Where each pixel format keeps its channels.

use super::Size;
use crate::text::choice;

choice! {
    /// How the bytes of an uncompressed frame are laid out.
    pub enum PixelFormat {
        /// Packed 4:2:2: Y U Y V
        #[value(alias = "yuy2", alias = "yuyv422")]
        Yuyv,
        /// Packed 4:2:2: U Y V Y
        #[value(alias = "uyvy422")]
        Uyvy,
        /// 4:2:0: a Y plane, then a plane of U V pairs
        Nv12,
        /// 4:2:0: a Y plane, then a plane of V U pairs
        Nv21,
        /// 4:2:0: planes of Y, U and V
        #[value(alias = "iyuv", alias = "yuv420", alias = "yuv420p")]
        I420,
        /// 4:2:2: planes of Y, U and V
        #[value(alias = "yuv422p")]
        Yuv422,
        /// 4:4:4: planes of Y, U and V
        #[value(alias = "yuv444p")]
        Yuv444,
        /// Packed R G B
        #[value(alias = "rgb888", alias = "rgb24")]
        Rgb,
        /// Packed R G B A
        #[value(alias = "rgba8888")]
        Rgba,
        /// Y alone
        #[value(alias = "grey")]
        Gray,
    }
}

choice! {
    /// One channel of a frame, stored in it or converted from those that are.
    #[derive(Default)]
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
}

/// Where a stored channel's samples are: byte `offset` of each group of `step` in a row of `plane`.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Component {
    pub plane: usize,
    pub offset: usize,
    pub step: usize,
    /// The pixels that share one sample.
    pub block: Size,
}

impl PixelFormat {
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

    pub(crate) fn components(self) -> impl Iterator<Item = (Channel, Component)> {
        Channel::all().iter().filter_map(move |&channel| Some((channel, self.component(channel)?)))
    }

    pub(crate) fn component(self, channel: Channel) -> Option<Component> {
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
