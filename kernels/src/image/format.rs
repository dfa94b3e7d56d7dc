//! Where each pixel format keeps its channels.

use super::{
    Channel::{self, A, B, G, R, U, V, Y},
    Depth, Size,
};

/// How the bytes of an uncompressed frame are laid out: an order of samples, and their [`Depth`].
///
/// It parses from its own name, and from ffmpeg's and V4L2's.
///
/// ```
/// use framescope_kernels::image::PixelFormat;
///
/// assert_eq!("SRGGB12".parse().ok(), PixelFormat::BayerRggb.with_bits(12));
/// assert_eq!("bgr24".parse(), Ok(PixelFormat::Bgr));
/// ```
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde_with::SerializeDisplay, serde_with::DeserializeFromStr))]
pub struct PixelFormat {
    pub(super) order: Order,
    pub(super) depth: Depth,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Order {
    /// One plane of these samples, for one pixel or, in YUV, for two.
    Packed(&'static [Channel]),
    /// A plane for each channel, and the pixels that share a sample of the last two.
    Planar([Channel; 3], Size),
    /// A plane of Y, then one of these pairs.
    SemiPlanar([Channel; 2], Size),
    /// One sample a pixel, of the colours of this 2x2 tile.
    Mosaic([Channel; 4]),
}

const EACH: Size = Size::new(1, 1);
const PAIR: Size = Size::new(2, 1);
const QUAD: Size = Size::new(2, 2);

/// Where a stored channel's samples are: sample `offset` of each group of `step` in a row of `plane`.
#[derive(Clone, Copy, Debug)]
pub struct Component {
    /// The index of the plane.
    pub plane: usize,
    /// The sample's place in its group.
    pub offset: usize,
    /// The samples in a group.
    pub step: usize,
    /// The pixels that share one sample.
    pub block: Size,
}

impl Component {
    /// Every sample of the first plane, as in a Bayer mosaic.
    pub const WHOLE_PLANE: Self = Self { plane: 0, offset: 0, step: 1, block: EACH };
}

#[allow(non_upper_case_globals, reason = "they are used as an enum's variants are")]
impl PixelFormat {
    /// Packed 4:2:2: Y U Y V
    pub const Yuyv: Self = Self::bytes(Order::Packed(&[Y, U, Y, V]));
    /// Packed 4:2:2: U Y V Y
    pub const Uyvy: Self = Self::bytes(Order::Packed(&[U, Y, V, Y]));
    /// 4:2:0: a Y plane, then a plane of U V pairs
    pub const Nv12: Self = Self::bytes(Order::SemiPlanar([U, V], QUAD));
    /// 4:2:0: a Y plane, then a plane of V U pairs
    pub const Nv21: Self = Self::bytes(Order::SemiPlanar([V, U], QUAD));
    /// 4:2:2: a Y plane, then a plane of U V pairs
    pub const Nv16: Self = Self::bytes(Order::SemiPlanar([U, V], PAIR));
    /// 4:4:4: a Y plane, then a plane of U V pairs
    pub const Nv24: Self = Self::bytes(Order::SemiPlanar([U, V], EACH));
    /// NV12 with ten bits at the top of each word
    pub const P010: Self = Self { depth: Depth::High10, ..Self::Nv12 };
    /// 4:2:0: planes of Y, U and V
    pub const I420: Self = Self::bytes(Order::Planar([Y, U, V], QUAD));
    /// 4:2:0: planes of Y, V and U
    pub const Yv12: Self = Self::bytes(Order::Planar([Y, V, U], QUAD));
    /// 4:2:2: planes of Y, U and V
    pub const Yuv422: Self = Self::bytes(Order::Planar([Y, U, V], PAIR));
    /// 4:4:4: planes of Y, U and V
    pub const Yuv444: Self = Self::bytes(Order::Planar([Y, U, V], EACH));
    /// Packed R G B
    pub const Rgb: Self = Self::bytes(Order::Packed(&[R, G, B]));
    /// Packed B G R, as OpenCV has it
    pub const Bgr: Self = Self::bytes(Order::Packed(&[B, G, R]));
    /// Packed R G B A
    pub const Rgba: Self = Self::bytes(Order::Packed(&[R, G, B, A]));
    /// Packed B G R A
    pub const Bgra: Self = Self::bytes(Order::Packed(&[B, G, R, A]));
    /// A word of 5 bits of red, 6 of green and 5 of blue, from the top
    pub const Rgb565: Self = Self { depth: Depth::Rgb565, ..Self::Rgba };
    /// Planes of G, B and R
    pub const Gbrp: Self = Self::bytes(Order::Planar([G, B, R], EACH));
    /// Y alone
    pub const Gray: Self = Self::bytes(Order::Packed(&[Y]));
    /// Y alone, in words
    pub const Gray16: Self = Self { depth: Depth::Word(16), ..Self::Gray };
    /// A Bayer mosaic with rows of R G and of G B
    pub const BayerRggb: Self = Self::bytes(Order::Mosaic([R, G, G, B]));
    /// A Bayer mosaic with rows of G R and of B G
    pub const BayerGrbg: Self = Self::bytes(Order::Mosaic([G, R, B, G]));
    /// A Bayer mosaic with rows of G B and of R G
    pub const BayerGbrg: Self = Self::bytes(Order::Mosaic([G, B, R, G]));
    /// A Bayer mosaic with rows of B G and of G R
    pub const BayerBggr: Self = Self::bytes(Order::Mosaic([B, G, G, R]));

    const fn bytes(order: Order) -> Self {
        Self { order, depth: Depth::Byte }
    }
}

impl PixelFormat {
    /// The same order of samples with `bits` in each, if there is such a format.
    pub fn with_bits(self, bits: u32) -> Option<Self> {
        let can_be_deep = match self.order {
            Order::Packed(_) => self.is_rgb() || !self.has_channel(U),
            Order::Planar(channels, _) => channels != [Y, V, U],
            Order::SemiPlanar(..) => false,
            Order::Mosaic(_) => true,
        };
        match bits {
            8 => Some(Self::bytes(self.order)),
            9..=16 if can_be_deep => Some(Self { depth: Depth::Word(bits), ..self }),
            _ => None,
        }
    }

    /// The same with ten bits packed as MIPI does, if it is grey or a Bayer mosaic.
    pub fn packed10(self) -> Option<Self> {
        matches!(self.order, Order::Packed([Y]) | Order::Mosaic(_))
            .then_some(Self { depth: Depth::Packed10, ..self })
    }

    /// How its samples are stored.
    #[inline]
    pub fn depth(self) -> Depth {
        self.depth
    }

    /// Whether it is 16-bit grey, Bayer or RGB, which hold samples of any depth without saying which.
    pub fn hides_its_depth(self) -> bool {
        self.depth == Depth::Word(16) && self.component(U).is_none()
    }

    /// Whether the samples are of R, G and B rather than of Y, U and V.
    pub fn is_rgb(self) -> bool {
        self.component(Y).is_none()
    }

    /// The colour of the sample at `x`, `y`, if this is a Bayer mosaic.
    #[inline]
    pub fn site(self, x: usize, y: usize) -> Option<Channel> {
        if let Order::Mosaic(tile) = self.order { Some(tile[y % 2 * 2 + x % 2]) } else { None }
    }

    /// Whether `channel` is stored in this format or can be converted from what is.
    pub fn has_channel(self, channel: Channel) -> bool {
        match channel {
            A => self.component(A).is_some(),
            U | V => self.order != Self::Gray.order,
            _ => true,
        }
    }

    /// The pixels that share one sample of `channel` once it is extracted.
    pub fn channel_block(self, channel: Channel) -> Size {
        self.component(channel).map_or(EACH, |component| component.block)
    }

    /// The number of planes.
    pub fn plane_count(self) -> usize {
        match self.order {
            Order::Packed(_) | Order::Mosaic(_) => 1,
            Order::SemiPlanar(..) => 2,
            Order::Planar(..) => 3,
        }
    }

    /// The bytes in a row of `plane`, and its number of rows, for a frame of `size`.
    pub fn plane_size(self, plane: usize, size: Size) -> Size {
        let (samples, block) = match (self.order, plane) {
            _ if plane >= self.plane_count() => return Size::default(),
            (Order::Packed(group), _) => (group.len(), self.channel_block(U)),
            (Order::SemiPlanar(_, block), 1) => (2, block),
            (Order::Planar(_, block), 1..) => (1, block),
            _ => (1, EACH),
        };
        let groups = size.subsampled(block);
        Size::new(self.depth.bytes(groups.width.saturating_mul(samples)), groups.height)
    }

    /// The stored channels, and where each is. A Bayer mosaic has none, only [sites](Self::site).
    pub fn components(self) -> impl Iterator<Item = (Channel, Component)> {
        Channel::all().iter().filter_map(move |&channel| Some((channel, self.component(channel)?)))
    }

    /// Where `channel` is, if it is stored.
    pub fn component(self, channel: Channel) -> Option<Component> {
        let place = |channels: &[Channel]| channels.iter().position(|&each| each == channel);
        let (plane, offset, step, block) = match (self.order, channel) {
            (_, A) if self.depth == Depth::Rgb565 => return None,
            (Order::Packed(group), Y) => (0, place(group)?, group.len().div_ceil(2), EACH),
            (Order::Packed(group), U | V) => (0, place(group)?, group.len(), PAIR),
            (Order::Packed(group), _) => (0, place(group)?, group.len(), EACH),
            (Order::SemiPlanar(..), Y) => (0, 0, 1, EACH),
            (Order::SemiPlanar(pair, block), _) => (1, place(&pair)?, 2, block),
            (Order::Planar(planes, block), _) => {
                (place(&planes)?, 0, 1, if channel == Y { EACH } else { block })
            }
            (Order::Mosaic(_), _) => return None,
        };
        Some(Component { plane, offset, step, block })
    }
}
