//! The shader, specialised for each kind of tile when that is first drawn.

use std::collections::HashMap;

use eframe::{egui_wgpu::RenderState, wgpu};

/// How the shader turns its first layer into colours.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Colouring {
    pub palette: Palette,
    pub sample_bytes: usize,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Palette {
    Picture,
    Gray,
    Heat,
    Signed,
    Score,
    Marks,
    GradedMarks,
}

/// The shader's overrides.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Variant {
    pub colouring: Colouring,
    /// Results, focus peaking and zebra.
    pub overlays: [bool; 3],
    pub is_shrunk: bool,
}

pub struct Pipelines {
    module: wgpu::ShaderModule,
    target: wgpu::TextureFormat,
    compiled: HashMap<Variant, wgpu::RenderPipeline>,
}

impl Pipelines {
    pub fn new(state: &RenderState) -> Self {
        let module = state.device.create_shader_module(wgpu::include_wgsl!("tile.wgsl"));
        Self { module, target: state.target_format, compiled: HashMap::new() }
    }

    pub fn get(&mut self, device: &wgpu::Device, variant: Variant) -> wgpu::RenderPipeline {
        let Variant {
            colouring: Colouring { palette, sample_bytes },
            overlays: [results, focus, zebra],
            is_shrunk,
        } = variant;
        let constants = [
            ("SAMPLE_BYTES", sample_bytes as f64),
            ("IS_PICTURE", (palette == Palette::Picture).into()),
            ("IS_HEAT", (palette == Palette::Heat).into()),
            ("IS_SIGNED", (palette == Palette::Signed).into()),
            ("IS_SCORE", (palette == Palette::Score).into()),
            ("IS_MARKS", matches!(palette, Palette::Marks | Palette::GradedMarks).into()),
            ("IS_GRADED", (palette == Palette::GradedMarks).into()),
            ("HAS_RESULTS", results.into()),
            ("HAS_FOCUS", focus.into()),
            ("HAS_ZEBRA", zebra.into()),
            ("IS_SHRUNK", is_shrunk.into()),
        ];
        let (module, options) =
            (&self.module, wgpu::PipelineCompilationOptions { constants: &constants, ..Default::default() });
        let compile = || {
            device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
                label: Some("tile"),
                layout: None,
                vertex: wgpu::VertexState {
                    module,
                    entry_point: None,
                    compilation_options: options.clone(),
                    buffers: &[],
                },
                fragment: Some(wgpu::FragmentState {
                    module,
                    entry_point: None,
                    compilation_options: options,
                    targets: &[Some(self.target.into())],
                }),
                primitive: Default::default(),
                depth_stencil: None,
                multisample: Default::default(),
                multiview_mask: None,
                cache: None,
            })
        };
        self.compiled.entry(variant).or_insert_with(compile).clone()
    }
}
