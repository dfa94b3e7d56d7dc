//! Channel extract: one channel of a frame as a plane of bytes.
//!
//! ```text
//! stored samples ─ reduce to bytes ─ pick a channel, or demosaic ─ mix ─ output
//! ```

mod demosaic;
mod levels;
mod mix;
mod pick;
mod reader;
mod reduce;

pub use reader::ChannelReader;
pub(crate) use reader::Rooms;

use crate::{
    Cpu, Result,
    image::{Channel, Frame, FrameLayout, FrameView, PixelFormat, PlaneMut, Rect},
    vectorize,
};

impl Cpu {
    /// Writes `channel` of `frame` to `output`, whose size is [`FrameView::channel_size`].
    ///
    /// A stored channel is copied as it is. Any other is converted with the frame's colour space. Deep samples
    /// first become bytes by the frame's [levels](Self::levels).
    ///
    /// ```
    /// use framescope_kernels::{Cpu, image::*};
    ///
    /// let layout = FrameLayout::new(PixelFormat::Yuyv, Size::new(2, 1))?;
    /// let frame = FrameView::new(&[16, 128, 235, 128], layout)?;
    /// let mut plane = PlaneBuf::new(frame.size());
    /// Cpu::new().extract(frame, Channel::Y, plane.view_mut())?;
    /// assert_eq!(plane.view().row(0), [16, 235]);
    /// Cpu::new().extract(frame, Channel::G, plane.view_mut())?;
    /// assert_eq!(plane.view().row(0), [0, 255]);
    /// # Ok::<(), framescope_kernels::Error>(())
    /// ```
    pub fn extract(&self, frame: FrameView<'_>, channel: Channel, output: PlaneMut<'_, u8>) -> Result<()> {
        self.extract_region(frame, channel, frame.channel_size(channel).into(), output)
    }

    /// Like [`extract`](Self::extract), for `region` of the channel's plane alone.
    pub fn extract_region(
        &self,
        frame: FrameView<'_>,
        channel: Channel,
        region: Rect,
        output: PlaneMut<'_, u8>,
    ) -> Result<()> {
        let frame = frame.with_levels(self.levels(frame));
        let reader = ChannelReader::new(frame, channel, region)?;
        output.expect_size(region.size)?;
        if self.is_scalar() {
            crate::scalar::extract(frame, channel, region, output);
            return Ok(());
        }
        self.in_bands(region.size, output, |rows, mut band| {
            let mut rooms = Rooms::default();
            vectorize!(self, simd => {
                rows.zip(band.rows_mut()).for_each(|(y, row)| reader.read_row(simd, y, &mut rooms, row));
            });
        });
        Ok(())
    }

    /// Overwrites `planar` with the picture in `frame`, as a plane of bytes for each colour: grey, I420, 4:2:2 or
    /// 4:4:4 as the frame is, and GBRP for RGB or a Bayer mosaic.
    pub fn extract_planes(&self, frame: FrameView<'_>, planar: &mut Frame) -> Result<()> {
        let frame = frame.with_levels(self.levels(frame));
        let format = match frame.format().component(Channel::U).map(|chroma| chroma.block.area()) {
            None if frame.format().is_rgb() => PixelFormat::Gbrp,
            None => PixelFormat::Gray,
            Some(1) => PixelFormat::Yuv444,
            Some(2) => PixelFormat::Yuv422,
            Some(_) => PixelFormat::I420,
        };
        planar.reshape(FrameLayout::new(format, frame.size())?, frame.reduced_color());
        for (channel, component) in format.components() {
            let is_chroma = matches!(channel, Channel::U | Channel::V);
            let source = frame.with_levels(frame.levels().filter(|_| !is_chroma));
            planar
                .planes_mut()
                .nth(component.plane)
                .map(|plane| self.extract(source, channel, plane))
                .transpose()?;
        }
        Ok(())
    }
}
