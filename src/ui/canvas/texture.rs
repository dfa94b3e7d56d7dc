//! A plane's bytes in a texture, shrunk if the GPU cannot hold them all.

use eframe::wgpu;

use crate::image::{Plane, Size};

const TEXEL: usize = 4;

/// A plane of any type, as rows of bytes.
#[derive(Clone, Copy)]
pub struct Bytes<'a> {
    plane: Plane<'a, u8>,
    /// The bytes that have to stay together: a sample, an RGB pixel, or a Y U Y V.
    pub group: usize,
}

impl<'a> Bytes<'a> {
    /// `plane` in groups of `group` elements, unless it has no pixels.
    pub fn of<T: bytemuck::Pod>(plane: Plane<'a, T>, group: usize) -> Option<Self> {
        let (Size { width, height }, element) = (plane.size(), size_of::<T>());
        let size = Size::new(width * element, height);
        let plane =
            Plane::with_stride(bytemuck::cast_slice(plane.span()), size, plane.stride() * element).ok()?;
        Some(Self { plane, group: group * element })
    }
}

pub struct Texture {
    pub view: wgpu::TextureView,
    /// In bytes and rows.
    size: Size,
    /// One in this many groups and rows is kept.
    pub shrink: usize,
}

impl Texture {
    pub fn new(device: &wgpu::Device, size: Size) -> Self {
        let texels = Size::new(size.width.div_ceil(TEXEL), size.height);
        Self { view: new_view(device, texels, wgpu::TextureFormat::R32Uint), size, shrink: 1 }
    }

    /// `scratch` is used only for rows that have to be shrunk, or padded to whole texels.
    pub fn upload(
        &mut self,
        device: &wgpu::Device,
        queue: &wgpu::Queue,
        bytes: Bytes<'_>,
        scratch: &mut Vec<u8>,
    ) {
        let (Bytes { plane, group }, limit) = (bytes, device.limits().max_texture_dimension_2d as usize);
        let Size { width, height } = plane.size();
        let shrink = (width / group).div_ceil(limit * TEXEL / group).max(height.div_ceil(limit));
        let size = Size::new((width / group).div_ceil(shrink) * group, height.div_ceil(shrink));
        if self.size != size {
            *self = Self::new(device, size);
        }
        self.shrink = shrink;
        let (data, stride) = if shrink == 1 && width.is_multiple_of(TEXEL) {
            (plane.span(), plane.stride())
        } else {
            let stride = size.width.next_multiple_of(TEXEL);
            scratch.clear();
            scratch.resize(stride * size.height, 0);
            repack(bytes, shrink, scratch, stride);
            (&scratch[..], stride)
        };
        write(queue, &self.view, data, stride);
    }
}

/// A texture to write to and to read in the shader.
pub fn new_view(device: &wgpu::Device, size: Size, format: wgpu::TextureFormat) -> wgpu::TextureView {
    let usage = wgpu::TextureUsages::TEXTURE_BINDING | wgpu::TextureUsages::COPY_DST;
    new_texture(device, size, format, usage).create_view(&Default::default())
}

pub fn new_texture(
    device: &wgpu::Device,
    size: Size,
    format: wgpu::TextureFormat,
    usage: wgpu::TextureUsages,
) -> wgpu::Texture {
    device.create_texture(&wgpu::TextureDescriptor {
        label: None,
        size: wgpu::Extent3d {
            width: size.width as u32,
            height: size.height as u32,
            depth_or_array_layers: 1,
        },
        mip_level_count: 1,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format,
        usage,
        view_formats: &[],
    })
}

/// Fills all of a texture from rows that are `stride` bytes apart.
pub fn write(queue: &wgpu::Queue, view: &wgpu::TextureView, rows: &[u8], stride: usize) {
    let layout = wgpu::TexelCopyBufferLayout { bytes_per_row: Some(stride as u32), ..Default::default() };
    queue.write_texture(view.texture().as_image_copy(), rows, layout, view.texture().size());
}

fn repack(Bytes { plane, group }: Bytes<'_>, shrink: usize, output: &mut [u8], stride: usize) {
    for (y, row) in plane.rows().enumerate() {
        let output = &mut output[y / shrink * stride..][..stride];
        if shrink == 1 {
            output[..row.len()].copy_from_slice(row);
        } else if group == 1 {
            // The greatest of each block, so that no peak is lost.
            for (kept, block) in output.iter_mut().zip(row.chunks(shrink)) {
                *kept = block.iter().copied().fold(*kept, u8::max);
            }
        } else if y.is_multiple_of(shrink) {
            let groups = output.chunks_exact_mut(group).zip(row.chunks_exact(group).step_by(shrink));
            groups.for_each(|(kept, group)| kept.copy_from_slice(group));
        }
    }
}
