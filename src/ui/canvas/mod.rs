//! Draws planes with the GPU. A plane is uploaded when a tile first asks for it, once for each result.

mod pipelines;
mod shading;
mod texture;

use std::{
    collections::HashMap,
    time::{Duration, Instant},
};

use eframe::{
    egui::{PaintCallbackInfo, Painter, Rect, emath::TSTransform},
    egui_wgpu::{Callback, CallbackResources, CallbackTrait, RenderState},
    wgpu,
};

pub use self::shading::Subject;
use self::{
    pipelines::{Pipelines, Variant},
    shading::{Layer, PlaneId, Uniforms},
    texture::Texture,
};
use super::Overlays;
use crate::{detectors::Output, image::Size};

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
    pub fn draw(
        &mut self,
        painter: &Painter,
        to_screen: TSTransform,
        (subject, generation): (&Subject<'_>, u64),
        output: Output,
        overlays: &Overlays,
    ) -> bool {
        let Some((colouring, mut uniforms, layers)) = subject.shading(output, overlays) else { return false };
        let (to_frame, size) = (to_screen.inverse(), subject.frame.size());
        (uniforms.origin, uniforms.scale) =
            (to_frame.translation.into(), to_frame.scaling / painter.pixels_per_point());
        let mut variant =
            Variant { colouring, overlays: [3, 4, 5].map(|slot| layers[slot].is_some()), is_shrunk: false };
        let views: [_; 6] = std::array::from_fn(|slot| {
            let Some(layer) = &layers[slot] else {
                uniforms.layers[slot] = [0, 0, 1, 1, 0, 0, 0, 0];
                return self.nothing.view.clone();
            };
            let texture = self.texture(layer, generation);
            uniforms.layers[slot] = layer.uniforms(texture.shrink);
            variant.is_shrunk |= texture.shrink > 1;
            texture.view.clone()
        });
        let pipeline = self.pipelines.get(&self.device, variant);
        let draw = Draw { bindings: self.bind(&pipeline, &uniforms, &views), pipeline };
        let frame = to_screen
            * Rect::from_min_size(Default::default(), [size.width as f32, size.height as f32].into());
        let visible = frame.intersect(painter.clip_rect());
        if visible.is_positive() {
            painter.add(Callback::new_paint_callback(visible, draw));
        }
        true
    }

    /// Frees the textures that no tile asked for, and returns the time that this pass spent uploading.
    pub fn end_pass(&mut self) -> Duration {
        self.textures.retain(|_, cached| std::mem::take(&mut cached.in_use));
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
            .chain(views.iter().map(wgpu::BindingResource::TextureView));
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
