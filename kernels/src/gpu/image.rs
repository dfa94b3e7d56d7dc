//! Images on the device, and the way there.

use std::marker::PhantomData;

use wgpu::{BufferSize, BufferUsages, util::StagingBelt};

use super::{GpuError, check_fits, new_buffer};
use crate::{
    Sample,
    error::require,
    image::{Plane, Rect, Size, checked_span},
};

/// Rows of `T` in a storage buffer: the device's counterpart of a [`Plane`].
#[derive(Clone, Debug)]
pub struct GpuImage<T> {
    pub(super) buffer: wgpu::Buffer,
    /// The elements from the first pixel to the last.
    pub(super) span: std::ops::Range<usize>,
    pub(super) size: Size,
    pub(super) stride: usize,
    pixels: PhantomData<T>,
}

impl<T: Sample> GpuImage<T> {
    /// Views rows that start `stride` elements apart, from the start of `buffer`.
    ///
    /// The buffer needs `STORAGE` usage. Shaders read whole words, so its length counts in fours.
    pub fn new(buffer: wgpu::Buffer, size: Size, stride: usize) -> crate::Result<Self> {
        let usage = buffer.usage();
        require(
            usage.contains(BufferUsages::STORAGE),
            "the buffer's usage",
            "STORAGE",
            format!("{usage:?}"),
        )?;
        let span = 0..checked_span((buffer.size() / 4 * 4) as usize / size_of::<T>(), size, stride)?;
        Ok(Self { buffer, span, size, stride, pixels: PhantomData })
    }

    /// A view of `region` alone. Nothing is copied.
    pub fn region(&self, region: Rect) -> crate::Result<Self> {
        region.check_inside(self.size)?;
        let start = self.span.start + region.y * self.stride + region.x;
        let end = start + checked_span(self.span.end - start, region.size, self.stride)?;
        Ok(Self { span: start..end, size: region.size, ..self.clone() })
    }
}

/// A buffer for images from memory, and the mapped memory that they pass through.
#[derive(Default)]
pub(super) struct Uploads(Option<(wgpu::Buffer, StagingBelt)>);

impl Uploads {
    /// Adds the transfer of `input`, without its padding, to `encoder`.
    pub fn stage<T: Sample>(
        &mut self,
        device: &wgpu::Device,
        encoder: &mut wgpu::CommandEncoder,
        input: Plane<'_, T>,
    ) -> Result<GpuImage<T>, GpuError> {
        let size = input.size();
        let bytes = (size.area() * size_of::<T>()).next_multiple_of(4) as u64;
        let length = BufferSize::new(bytes).ok_or(crate::Error::Empty(size))?;
        check_fits(device, bytes)?;
        self.0.take_if(|(buffer, _)| buffer.size() < bytes);
        let (buffer, belt) = self.0.get_or_insert_with(|| {
            let buffer = new_buffer(device, bytes, BufferUsages::STORAGE | BufferUsages::COPY_DST);
            (buffer, StagingBelt::new(device.clone(), bytes))
        });
        let mut staged = belt.write_buffer(encoder, buffer, 0, length);
        for (y, row) in input.rows().map(bytemuck::cast_slice::<T, u8>).enumerate() {
            staged.slice(y * row.len()..(y + 1) * row.len()).copy_from_slice(row);
        }
        drop(staged);
        belt.finish_and_recall_on_submit(encoder);
        Ok(GpuImage::new(buffer.clone(), size, size.width)?)
    }
}
