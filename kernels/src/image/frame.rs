//! Whole frames: one to three planes of bytes with a format and a colour space.

use super::{
    Channel, ColorRange, ColorSpace, Component, FrameLayout, Levels, PixelFormat, Plane, PlaneBuf, PlaneMut,
    Size, layout::PlaneLayout,
};
use crate::{Error, Result, error::require};

/// A borrowed frame.
///
/// ```
/// use framescope_kernels::image::{Channel, FrameLayout, FrameView, PixelFormat, Size};
///
/// let bytes = [0; 33 * 17 + 2 * 17 * 9];
/// let frame = FrameView::new(&bytes, FrameLayout::new(PixelFormat::I420, Size::new(33, 17))?)?;
/// assert_eq!(frame.channel_size(Channel::U), Size::new(17, 9));
/// # Ok::<(), framescope_kernels::Error>(())
/// ```
#[derive(Clone, Copy, Debug)]
pub struct FrameView<'a> {
    format: PixelFormat,
    size: Size,
    color: ColorSpace,
    levels: Option<Levels>,
    planes: [Option<Plane<'a, u8>>; 3],
}

impl<'a> FrameView<'a> {
    /// Views one buffer, in the [usual](ColorSpace::usual_for) colour space of its format.
    pub fn new(bytes: &'a [u8], layout: FrameLayout) -> Result<Self> {
        let mut planes = [(bytes, 0); 3];
        let (mut start, mut needed) = (0, 0);
        for (plane, PlaneLayout { size, stride, bytes: length }) in planes.iter_mut().zip(layout.planes()) {
            *plane = (bytes.get(start..).unwrap_or_default(), stride);
            needed = start + (size.height - 1) * stride + size.width;
            start += length;
        }
        if bytes.len() < needed {
            return Err(Error::BufferTooShort { needed, actual: bytes.len() });
        }
        Self::from_planes(layout.format(), layout.size(), &planes[..layout.format().plane_count()])
    }

    /// Views planes that lie apart, each given as its bytes and its stride.
    pub fn from_planes(format: PixelFormat, size: Size, planes: &[(&'a [u8], usize)]) -> Result<Self> {
        require(planes.len() == format.plane_count(), "the number of planes", "the format's", planes.len())?;
        let mut frame =
            Self { format, size, color: ColorSpace::usual_for(format), levels: None, planes: [None; 3] };
        for (index, &(bytes, stride)) in planes.iter().enumerate() {
            frame.planes[index] = Some(Plane::with_stride(bytes, format.plane_size(index, size), stride)?);
        }
        Ok(frame)
    }

    /// The same bytes in another colour space.
    pub fn with_color(self, color: ColorSpace) -> Self {
        Self { color, ..self }
    }

    /// The same with `levels` for its samples, if they have more than eight bits.
    ///
    /// Without levels a sample keeps its top eight bits, unless the format
    /// [hides its depth](PixelFormat::hides_its_depth): the kernels then take the frame's least and greatest.
    pub fn with_levels(self, levels: Option<Levels>) -> Self {
        Self { levels: levels.filter(|_| self.format.depth().bits() > 8), ..self }
    }

    /// The levels that it was given.
    pub fn levels(&self) -> Option<Levels> {
        self.levels
    }

    /// The colour space of its samples once they are bytes. Levels stretch luma over the full range.
    pub fn reduced_color(&self) -> ColorSpace {
        let is_stretched = self.levels.is_some_and(|levels| levels.low < levels.high);
        self.color.overridden(None, is_stretched.then_some(ColorRange::Full))
    }

    /// The samples of the pixel at `x`, `y`, with all of their bits. Panics if there is no such pixel.
    pub fn stored(&self, x: usize, y: usize) -> impl Iterator<Item = (Channel, u16)> {
        let site = self.format.site(x, y).map(|colour| (colour, Component::WHOLE_PLANE));
        self.format.components().chain(site).map(
            move |(channel, Component { plane, offset, step, block })| {
                let row = self.plane(plane).row(y / block.height);
                (channel, self.format.depth().read(row, x / block.width * step + offset))
            },
        )
    }

    /// The pixel format.
    pub fn format(&self) -> PixelFormat {
        self.format
    }

    /// The size in pixels.
    pub fn size(&self) -> Size {
        self.size
    }

    /// The colour space.
    pub fn color(&self) -> ColorSpace {
        self.color
    }

    /// The bytes of plane `index`. Panics if the format has no such plane.
    pub fn plane(&self, index: usize) -> Plane<'a, u8> {
        self.planes[index].expect("the format has this plane")
    }

    /// The size of `channel` once extracted: stored chroma stays subsampled.
    pub fn channel_size(&self, channel: Channel) -> Size {
        self.size.subsampled(self.format.channel_block(channel))
    }
}

impl<'a> From<Plane<'a, u8>> for FrameView<'a> {
    /// A grey frame.
    fn from(plane: Plane<'a, u8>) -> Self {
        let planes = [Some(plane), None, None];
        Self { format: PixelFormat::Gray, size: plane.size(), color: ColorSpace::JPEG, levels: None, planes }
    }
}

/// An owned frame whose buffer can be reused. The default one is a single black pixel.
#[derive(Clone, Debug, PartialEq)]
pub struct Frame {
    /// One long row, for the sake of its alignment.
    bytes: PlaneBuf<u8>,
    layout: FrameLayout,
    /// The colour space.
    pub color: ColorSpace,
}

impl Frame {
    /// A frame of zero bytes.
    pub fn new(layout: FrameLayout, color: ColorSpace) -> Self {
        Self { bytes: PlaneBuf::new(Size::new(layout.byte_count(), 1)), layout, color }
    }

    /// Gives the frame a new shape and returns its bytes, to be overwritten.
    pub fn reshape(&mut self, layout: FrameLayout, color: ColorSpace) -> &mut [u8] {
        if layout != self.layout {
            *self = Self::new(layout, color);
        }
        self.color = color;
        self.bytes.row_mut(0)
    }

    /// Makes this frame a copy of `source` without its padding.
    pub fn copy_from(&mut self, source: FrameView<'_>) -> Result<()> {
        self.reshape(FrameLayout::new(source.format, source.size)?, source.color);
        for (index, mut plane) in self.planes_mut().enumerate() {
            plane.copy_from(source.plane(index));
        }
        Ok(())
    }

    /// The format, size and stride.
    pub fn layout(&self) -> FrameLayout {
        self.layout
    }

    /// All of the planes, one after another.
    pub fn bytes(&self) -> &[u8] {
        self.bytes.row(0)
    }

    /// The frame, to read.
    pub fn view(&self) -> FrameView<'_> {
        let view = FrameView::new(self.bytes(), self.layout).expect("the buffer was sized from the layout");
        view.with_color(self.color)
    }

    /// The bytes of each plane, to write.
    pub fn planes_mut(&mut self) -> impl Iterator<Item = PlaneMut<'_, u8>> {
        let mut rest = self.bytes.row_mut(0);
        self.layout.planes().map_while(move |PlaneLayout { size, stride, bytes }| {
            PlaneMut::with_stride(rest.split_off_mut(..bytes)?, size, stride).ok()
        })
    }
}

impl Default for Frame {
    fn default() -> Self {
        Self::new(FrameLayout::ONE_PIXEL, ColorSpace::JPEG)
    }
}
