//! Paints into a picture instead of the window, so that no menu, notice or resize gets into an export.

use eframe::{
    egui::{self, Color32, Context, RawInput, Theme, Ui, Vec2, ViewportId},
    egui_wgpu::{RenderState, Renderer, RendererOptions, ScreenDescriptor},
    wgpu,
};

use super::{canvas::new_texture, theme};
use crate::{export::Picture, image::Size};

/// The size of a picture in points, and its pixels to a point.
#[derive(Clone, Copy)]
pub struct Format {
    pub points: Vec2,
    pub pixels_per_point: f32,
}

pub struct Offscreen {
    context: Context,
    renderer: Renderer,
    state: RenderState,
}

impl Offscreen {
    pub fn new(state: &RenderState) -> Self {
        let context = Context::default();
        theme::install(&context);
        let renderer = Renderer::new(&state.device, state.target_format, RendererOptions::default());
        Self { context, renderer, state: state.clone() }
    }

    /// Has the GPU draw what `paint` paints, and does not wait for it. The sides come out even, as video needs.
    pub fn draw(
        &mut self,
        format: Format,
        theme: Theme,
        backdrop: Color32,
        mut paint: impl FnMut(&Ui),
    ) -> Drawing {
        let (RenderState { device, queue, target_format, .. }, pixels_per_point) =
            (&self.state, format.pixels_per_point);
        let pixels = ((format.points * pixels_per_point / 2.0).floor() * 2.0).max(Vec2::splat(2.0));
        let mut input = RawInput {
            screen_rect: Some(egui::Rect::from_min_size(Default::default(), pixels / pixels_per_point)),
            max_texture_side: Some(device.limits().max_texture_dimension_2d as usize),
            ..RawInput::default()
        };
        input.viewports.entry(ViewportId::ROOT).or_default().native_pixels_per_point = Some(pixels_per_point);
        self.context.set_theme(theme);
        let mut output = self.context.run_ui(input, |ui| paint(ui));
        for (id, changes) in output.textures_delta.set.drain() {
            changes.iter().for_each(|change| self.renderer.update_texture(device, queue, id, change));
        }
        output.textures_delta.free.drain().for_each(|id| self.renderer.free_texture(&id));

        let (size, shapes) = (
            Size::new(pixels.x as usize, pixels.y as usize),
            self.context.tessellate(output.shapes, pixels_per_point),
        );
        let screen =
            ScreenDescriptor { size_in_pixels: [pixels.x as u32, pixels.y as u32], pixels_per_point };
        let mut encoder = device.create_command_encoder(&Default::default());
        let prepared = self.renderer.update_buffers(device, queue, &mut encoder, &shapes, &screen);
        let usage = wgpu::TextureUsages::RENDER_ATTACHMENT | wgpu::TextureUsages::COPY_SRC;
        let texture = new_texture(device, size, *target_format, usage);
        let [r, g, b, a] = backdrop.to_normalized_gamma_f32().map(f64::from);
        let target = wgpu::RenderPassColorAttachment {
            view: &texture.create_view(&Default::default()),
            resolve_target: None,
            ops: wgpu::Operations {
                load: wgpu::LoadOp::Clear(wgpu::Color { r, g, b, a }),
                store: wgpu::StoreOp::Store,
            },
            depth_slice: None,
        };
        let pass = wgpu::RenderPassDescriptor { color_attachments: &[Some(target)], ..Default::default() };
        self.renderer.render(&mut encoder.begin_render_pass(&pass).forget_lifetime(), &shapes, &screen);

        let stride = (4 * size.width).next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT as usize);
        let buffer = device.create_buffer(&wgpu::BufferDescriptor {
            label: Some("export"),
            size: (stride * size.height) as u64,
            usage: wgpu::BufferUsages::COPY_DST | wgpu::BufferUsages::MAP_READ,
            mapped_at_creation: false,
        });
        let layout = wgpu::TexelCopyBufferLayout { bytes_per_row: Some(stride as u32), ..Default::default() };
        encoder.copy_texture_to_buffer(
            texture.as_image_copy(),
            wgpu::TexelCopyBufferInfo { buffer: &buffer, layout },
            texture.size(),
        );
        let submission = queue.submit(prepared.into_iter().chain([encoder.finish()]));
        buffer.map_async(wgpu::MapMode::Read, .., |_| ());
        Drawing { device: device.clone(), submission, buffer, size, stride, format: *target_format }
    }
}

/// A picture that the GPU may still be drawing.
pub struct Drawing {
    device: wgpu::Device,
    submission: wgpu::SubmissionIndex,
    buffer: wgpu::Buffer,
    size: Size,
    stride: usize,
    format: wgpu::TextureFormat,
}

impl Drawing {
    /// Waits for it, and gives it as RGBA unless the GPU has failed.
    pub fn finish(self) -> Option<Picture> {
        self.device
            .poll(wgpu::PollType::Wait { submission_index: Some(self.submission), timeout: None })
            .ok()?;
        let mut pixels = Vec::with_capacity(4 * self.size.area());
        for row in self.buffer.get_mapped_range(..).ok()?.chunks(self.stride) {
            pixels.extend_from_slice(&row[..4 * self.size.width]);
        }
        // egui chooses between this and RGBA.
        if self.format == wgpu::TextureFormat::Bgra8Unorm {
            let swapped = |bgra: u32| bgra & 0xFF00_FF00 | (bgra & 0x00FF_00FF).rotate_left(16);
            pixels
                .as_chunks_mut()
                .0
                .iter_mut()
                .for_each(|pixel| *pixel = swapped(u32::from_le_bytes(*pixel)).to_le_bytes());
        }
        Some(Picture { size: self.size, pixels })
    }
}
