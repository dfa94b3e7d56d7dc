//! Draws planes with the GPU. A plane is uploaded when a tile first asks for it, once for each result.

mod ink;
mod pipelines;
mod shading;
mod sheets;
mod texture;

use std::{
    collections::HashMap,
    time::{Duration, Instant},
};

use eframe::{
    egui::{PaintCallbackInfo, Painter, Pos2, Rect, Vec2},
    egui_wgpu::{Callback, CallbackResources, CallbackTrait, RenderState},
    wgpu,
};

use self::{
    pipelines::{Pipelines, Variant},
    shading::{Layer, PlaneId, Shading, Uniforms},
    sheets::Sheets,
    texture::Texture,
};
pub use self::{shading::Subject, texture::new_texture};
use super::{Overlays, mapping::Mapping};
use crate::{
    detectors::{Look, Output},
    image::Size,
};

struct Cached {
    texture: Texture,
    generation: Option<u64>,
    in_use: bool,
}

pub struct Canvas {
    device: wgpu::Device,
    queue: wgpu::Queue,
    pipelines: Pipelines,
    textures: HashMap<PlaneId, Cached>,
    sheets: Sheets,
    /// Bound where an output has no plane.
    nothing: Texture,
    /// One for each draw of a pass.
    uniforms: Vec<wgpu::Buffer>,
    draws: usize,
    scratch: Vec<u8>,
    upload_time: Duration,
    pub adapter: wgpu::AdapterInfo,
}

impl Canvas {
    pub fn new(state: &RenderState) -> Self {
        let device = state.device.clone();
        Self {
            nothing: Texture::new(&device, Size::new(1, 1)),
            sheets: Sheets::new(&device),
            device,
            queue: state.queue.clone(),
            pipelines: Pipelines::new(state),
            textures: HashMap::new(),
            uniforms: Vec::new(),
            draws: 0,
            scratch: Vec::new(),
            upload_time: Duration::ZERO,
            adapter: state.adapter.get_info(),
        }
    }

    /// Draws `output` within the painter's clip, if it has been computed. Returns whether it has.
    ///
    /// A mark that has room gets a radius of `mark_radius` points.
    pub fn draw(
        &mut self,
        painter: &Painter,
        (mapping, mark_radius): (Mapping, f32),
        (subject, generation): (&Subject<'_>, u64),
        output: Output,
        overlays: &Overlays,
    ) -> bool {
        let Some(mut shading) = subject.shading(output, overlays) else { return false };
        let screen_pixel = 1.0 / painter.pixels_per_point();
        let steps = [Vec2::X, Vec2::Y].map(|axis| mapping.step_in_frame(axis * screen_pixel));
        shading.uniforms.aim(mapping.to_frame(Pos2::ZERO), steps);
        let visible = mapping.rect_on_screen(subject.whole()).intersect(painter.clip_rect());
        let ink = shading.marks.and_then(|marks| {
            let (start, to_frame) = (Instant::now(), 1.0 / mapping.scale);
            let sheet = subject.sheet(
                mapping.rect_in_frame(visible),
                [screen_pixel, mark_radius].map(|points| points * to_frame),
                overlays,
                &shading,
            )?;
            let (inked, view) =
                self.sheets.get((&self.device, &self.queue), marks, (sheet, generation), &mut self.scratch);
            subject.place_ink(&sheet, inked, &mut shading.uniforms);
            self.upload_time += start.elapsed();
            Some(view)
        });
        self.paint(painter, visible, shading, ink, generation);
        true
    }

    /// Fills `bar` with the colours of `look`, from its least value to its greatest.
    pub fn draw_ramp(&mut self, painter: &Painter, bar: Rect, look: Look) {
        if let Some(shading) = Shading::ramp(look, bar * painter.pixels_per_point()) {
            self.paint(painter, bar, shading, None, 0);
        }
    }

    fn paint(
        &mut self,
        painter: &Painter,
        area: Rect,
        shading: Shading<'_>,
        ink: Option<wgpu::TextureView>,
        generation: u64,
    ) {
        let Shading { colouring, mut uniforms, layers, .. } = shading;
        let mut variant = Variant {
            colouring,
            overlays: [ink.is_some(), layers[3].is_some(), layers[4].is_some()],
            is_shrunk: false,
        };
        let views: [_; 6] = std::array::from_fn(|slot| match layers.get(slot) {
            None => ink.clone().unwrap_or(self.sheets.blank.clone()),
            Some(None) => {
                uniforms.layers[slot] = [0, 0, 1, 1, 0, 0, 0, 0];
                self.nothing.view.clone()
            }
            Some(Some(layer)) => {
                let texture = self.texture(layer, generation);
                uniforms.layers[slot] = layer.uniforms(texture.shrink);
                variant.is_shrunk |= texture.shrink > 1;
                texture.view.clone()
            }
        });
        let pipeline = self.pipelines.get(&self.device, variant);
        let draw = Draw { bindings: self.bind(&pipeline, &uniforms, &views), pipeline };
        if area.is_positive() {
            painter.add(Callback::new_paint_callback(area, draw));
        }
    }

    /// Frees the textures that no tile asked for, and returns the time that this pass spent uploading.
    pub fn end_pass(&mut self) -> Duration {
        self.textures.retain(|_, cached| std::mem::take(&mut cached.in_use));
        self.sheets.sweep();
        self.draws = 0;
        std::mem::take(&mut self.upload_time)
    }

    fn texture(&mut self, layer: &Layer<'_>, generation: u64) -> &Texture {
        let new = || Cached {
            texture: Texture::new(&self.device, Size::new(1, 1)),
            generation: None,
            in_use: true,
        };
        let cached = self.textures.entry(layer.id).or_insert_with(new);
        cached.in_use = true;
        if cached.generation.replace(generation) != Some(generation) {
            let start = Instant::now();
            cached.texture.upload(&self.device, &self.queue, layer.bytes, &mut self.scratch);
            self.upload_time += start.elapsed();
        }
        &cached.texture
    }

    fn bind(
        &mut self,
        pipeline: &wgpu::RenderPipeline,
        uniforms: &Uniforms,
        views: &[wgpu::TextureView],
    ) -> wgpu::BindGroup {
        if self.draws == self.uniforms.len() {
            self.uniforms.push(self.device.create_buffer(&wgpu::BufferDescriptor {
                label: Some("tile"),
                size: size_of::<Uniforms>() as u64,
                usage: wgpu::BufferUsages::UNIFORM | wgpu::BufferUsages::COPY_DST,
                mapped_at_creation: false,
            }));
        }
        let buffer = &self.uniforms[self.draws];
        self.draws += 1;
        self.queue.write_buffer(buffer, 0, bytemuck::bytes_of(uniforms));
        let resources = [buffer.as_entire_binding()]
            .into_iter()
            .chain(views.iter().map(wgpu::BindingResource::TextureView))
            .chain([wgpu::BindingResource::Sampler(&self.sheets.sampler)]);
        let entries: Vec<_> = (0..)
            .zip(resources)
            .map(|(binding, resource)| wgpu::BindGroupEntry { binding, resource })
            .collect();
        let layout = &pipeline.get_bind_group_layout(0);
        self.device.create_bind_group(&wgpu::BindGroupDescriptor { label: None, layout, entries: &entries })
    }
}

struct Draw {
    pipeline: wgpu::RenderPipeline,
    bindings: wgpu::BindGroup,
}

impl CallbackTrait for Draw {
    fn paint(
        &self,
        _info: PaintCallbackInfo,
        pass: &mut wgpu::RenderPass<'static>,
        _resources: &CallbackResources,
    ) {
        pass.set_pipeline(&self.pipeline);
        pass.set_bind_group(0, &self.bindings, &[]);
        pass.draw(0..3, 0..1);
    }
}
