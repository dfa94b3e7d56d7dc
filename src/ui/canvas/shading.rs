//! What the shader is to read, and how, for one output of one result.

use super::{
    pipelines::{Colouring, Palette},
    texture::Bytes,
};
use crate::{
    detectors::{AnyPlane, Look, MAGNITUDE, Output},
    image::{Channel, FrameView, Rect},
    pipeline::{Analysis, Params},
    ui::{Overlays, theme},
};

/// The shader's `Tile`.
#[derive(Clone, Copy, Default, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub struct Uniforms {
    pub origin: [f32; 2],
    pub scale: f32,
    gain: f32,
    region: [f32; 4],
    to_rgb: [[f32; 4]; 3],
    result_color: [f32; 4],
    levels: [u32; 4],
    frame: [f32; 4],
    pub layers: [[u32; 8]; 6],
}

/// Which plane a texture holds.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum PlaneId {
    Stored { plane: usize, pinned: bool },
    Computed { name: &'static str, pinned: bool },
}

#[derive(Clone, Copy)]
pub struct Layer<'a> {
    pub id: PlaneId,
    pub bytes: Bytes<'a>,
    /// The first byte, and the bytes between samples.
    samples: [usize; 2],
    /// The frame pixels that share a sample, and the sample at the top left.
    place: [usize; 4],
}

impl Layer<'_> {
    /// The shader's `Layer`.
    pub fn uniforms(&self, shrink: usize) -> [u32; 8] {
        let ([offset, step], [width, height, x, y]) = (self.samples, self.place);
        let place = [1.0 / width as f32, 1.0 / height as f32, x as f32, y as f32];
        bytemuck::cast([
            [offset, step, self.bytes.group, shrink].map(|value| value as u32),
            place.map(f32::to_bits),
        ])
    }
}

/// One side of a comparison, or the only result.
#[derive(Clone, Copy)]
pub struct Subject<'a> {
    pub frame: FrameView<'a>,
    pub params: &'a Params,
    pub analysis: &'a Analysis,
    pub pinned: bool,
}

impl<'a> Subject<'a> {
    /// The analysed region in frame pixels.
    pub fn region(&self) -> Rect {
        let (block, Rect { x, y, size }) =
            (self.frame.format().channel_block(self.params.analysed_channel()), self.analysis.region);
        Rect::new(x * block.width, y * block.height, size.width * block.width, size.height * block.height)
    }

    /// How to draw `output`, if its plane has been computed.
    pub(super) fn shading(
        &self,
        output: Output,
        overlays: &Overlays,
    ) -> Option<(Colouring, Uniforms, [Option<Layer<'a>>; 6])> {
        let Rect { x, y, size } = self.region();
        let mut layers = [None; 6];
        let mut uniforms = Uniforms {
            region: [x, y, x + size.width, y + size.height].map(|side| side as f32),
            result_color: theme::on_picture::RESULT.to_normalized_gamma_f32(),
            frame: [self.frame.size().width as f32, self.frame.size().height as f32, 0.0, 0.0],
            ..Uniforms::default()
        };
        // Marks are bytes, and a plane of any other type has none.
        let mut overlay = |slot: usize, output: Output, level: u8| {
            layers[3 + slot] = self.computed(output).filter(|layer| layer.bytes.group == 1);
            uniforms.levels[slot] = level.into();
        };
        let (palette, full, first) = match self.analysis.detector.description().output(output)?.look() {
            None => {
                overlays.results.then(|| overlay(0, Output::RESULT, 1));
                overlays.focus.then(|| overlay(1, MAGNITUDE, overlays.focus_level));
                overlays.zebra.then(|| overlay(2, Output::CHANNEL, overlays.zebra_level));
                let picture = self.analysis.picture(self.params.recolor(self.frame))?;
                layers[..3].copy_from_slice(&self.stored(picture));
                uniforms.to_rgb = rgb_weights(picture);
                return Some((Colouring { palette: Palette::Picture, sample_bytes: 1 }, uniforms, layers));
            }
            Some(look @ (Look::Marks | Look::GradedMarks)) => {
                overlay(0, output, 1);
                // A ghost of the channel says where in the scene the marks are.
                (
                    if look == Look::Marks { Palette::Marks } else { Palette::GradedMarks },
                    255.0 / 0.22,
                    Output::CHANNEL,
                )
            }
            Some(Look::Gray(full)) => (Palette::Gray, full, output),
            Some(Look::Heat(full)) => (Palette::Heat, full, output),
            Some(Look::Signed(full)) => (Palette::Signed, full, output),
            Some(Look::Score) => {
                (Palette::Score, self.analysis.corners.first().map_or(1.0, |best| best.score), output)
            }
        };
        let first = layers[0].insert(self.computed(first)?);
        uniforms.gain = 1.0 / full;
        Some((Colouring { palette, sample_bytes: first.bytes.group }, uniforms, layers))
    }

    fn stored(&self, picture: FrameView<'a>) -> [Option<Layer<'a>>; 3] {
        let format = picture.format();
        // The two sides share a frame, but each converts it by its own levels.
        let pinned = self.pinned && format != self.frame.format();
        let channels = if format.is_rgb() {
            [Channel::R, Channel::G, Channel::B]
        } else {
            [Channel::Y, Channel::U, Channel::V]
        };
        channels.map(|channel| {
            let stored = format.component(channel)?;
            let group = format.plane_size(stored.plane, crate::image::Size::new(1, 1)).width;
            Some(Layer {
                id: PlaneId::Stored { plane: stored.plane, pinned },
                bytes: Bytes::of(picture.plane(stored.plane), group)?,
                samples: [stored.offset, stored.step],
                place: [stored.block.width, stored.block.height, 0, 0],
            })
        })
    }

    fn computed(&self, output: Output) -> Option<Layer<'a>> {
        let region = self.analysis.region;
        let bytes = match self.analysis.planes.get(output)? {
            AnyPlane::U8(plane) => Bytes::of(plane, 1),
            AnyPlane::I16(plane) => Bytes::of(plane, 1),
            AnyPlane::F32(plane) => Bytes::of(plane, 1),
        }?;
        let (block, id) = (
            self.frame.format().channel_block(self.params.analysed_channel()),
            PlaneId::Computed { name: output.name, pinned: self.pinned },
        );
        Some(Layer {
            id,
            bytes,
            samples: [0, bytes.group],
            place: [block.width, block.height, region.x, region.y],
        })
    }
}

/// From the three stored bytes and a 1 to R, G and B from 0 to 1.
fn rgb_weights(picture: FrameView<'_>) -> [[f32; 4]; 3] {
    let (format, color) = (picture.format(), picture.color());
    let (rows, black) = match format.is_rgb() {
        true => ([[1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [0.0, 0.0, 1.0]], [0.0; 3]),
        false => (color.yuv_to_rgb(), color.black().map(f32::from)),
    };
    let chroma = if format.has_channel(Channel::U) { 1.0 } else { 0.0 };
    rows.map(|[a, b, c]| {
        let (b, c) = (b * chroma, c * chroma);
        [a, b, c, -(a * black[0] + b * black[1] + c * black[2])].map(|weight| weight / 255.0)
    })
}
