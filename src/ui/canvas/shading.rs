//! What the shader is to read, and how, for one output of one result.

use std::sync::LazyLock;

use eframe::egui::{self, Pos2, Vec2, pos2, vec2};

use super::{
    ink::{self, Inked, Marks, Sheet},
    pipelines::{Colouring, Palette},
    texture::Bytes,
};
use crate::{
    detectors::{AnyPlane, Look, MAGNITUDE, Output},
    image::{Channel, FrameView, Plane, Rect, Size},
    pipeline::{Analysis, Params},
    ui::{Overlays, theme::on_picture as colors},
};

/// The shader's `Tile`.
#[derive(Clone, Copy, Default, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub struct Uniforms {
    origin: [f32; 2],
    scale: f32,
    gain: f32,
    steps: [[f32; 2]; 2],
    region: [f32; 4],
    to_rgb: [[f32; 4]; 3],
    mark_color: [f32; 4],
    second_color: [f32; 4],
    ink_place: [[f32; 2]; 2],
    levels: [u32; 2],
    frame: [f32; 2],
    /// The screen pixels to a cell of ink, and those from which a mark is a square.
    ink_cell: [f32; 4],
    pub layers: [[u32; 8]; 5],
}

impl Uniforms {
    /// The screen's top left is at `origin` in the frame, and a screen pixel to the right or down is one of `steps`.
    pub fn aim(&mut self, origin: Pos2, steps: [Vec2; 2]) {
        (self.origin, self.steps, self.scale) = (origin.into(), steps.map(Into::into), steps[0].length());
    }
}

/// All that one draw needs.
pub struct Shading<'a> {
    pub colouring: Colouring,
    pub uniforms: Uniforms,
    /// The three planes to show, the magnitude for focus peaking, and the channel for the zebra.
    pub layers: [Option<Layer<'a>>; 5],
    pub marks: Option<(PlaneId, Marks<'a>)>,
}

impl Shading<'_> {
    /// The colours of `look` across `bar`, which is in screen pixels.
    pub fn ramp(look: Look, bar: egui::Rect) -> Option<Self> {
        const LENGTH: usize = 512;
        static VALUES: LazyLock<[f32; LENGTH]> =
            LazyLock::new(|| std::array::from_fn(|index| (2 * index + 1) as f32 / LENGTH as f32 - 1.0));
        let (palette, first) = match look {
            Look::Heat(_) => (Palette::Heat, LENGTH as f32 / 2.0),
            Look::Signed(_) => (Palette::Signed, 0.0),
            Look::Score => (Palette::Score, 0.0),
            Look::Gray(_) | Look::Marks | Look::GradedMarks => return None,
        };
        let bytes = Bytes::of(Plane::new(&*VALUES, Size::new(LENGTH, 1)).ok()?, 1)?;
        let layer = Layer { id: PlaneId::Ramp, bytes, samples: [0, bytes.group], place: [1, 1, 0, 0] };
        let mut uniforms =
            Uniforms { gain: 1.0, region: [0.0, 0.0, LENGTH as f32, 1.0], ..Uniforms::default() };
        let step = (LENGTH as f32 - first) / bar.width();
        uniforms.aim(pos2(first - bar.left() * step, 0.5), [vec2(step, 0.0), Vec2::ZERO]);
        let colouring = Colouring { palette, sample_bytes: bytes.group };
        Some(Self { colouring, uniforms, layers: [Some(layer), None, None, None, None], marks: None })
    }
}

/// Which plane a texture holds.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum PlaneId {
    Stored {
        plane: usize,
        pinned: bool,
    },
    Computed {
        name: &'static str,
        pinned: bool,
    },
    /// The values of a legend.
    Ramp,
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
    /// More points than this are inked as dots, since rings would bury the scene.
    const MOST_RINGS: usize = 1000;

    /// The frame pixels that share a sample of the channel.
    pub fn block(&self) -> Vec2 {
        to_vec2(self.frame.format().channel_block(self.params.analysed_channel()))
    }

    /// The frame, in its own pixels.
    pub fn whole(&self) -> egui::Rect {
        egui::Rect::from_min_size(Pos2::ZERO, to_vec2(self.frame.size()))
    }

    /// The analysed region in frame pixels.
    pub fn region(&self) -> egui::Rect {
        let Rect { x, y, size } = self.analysis.region;
        egui::Rect::from_min_size(
            (vec2(x as f32, y as f32) * self.block()).to_pos2(),
            to_vec2(size) * self.block(),
        )
    }

    /// The samples of the region that lie in `part` of the frame, if any.
    pub fn samples_in(&self, part: egui::Rect) -> Option<Rect> {
        let (region, part) = (self.region(), part.intersect(self.region()));
        let (start, end) = (
            ((part.min - region.min) / self.block()).floor(),
            ((part.max - region.min) / self.block()).ceil(),
        );
        let size = end.min(to_vec2(self.analysis.region.size)) - start;
        (part.is_positive() && size.min_elem() >= 1.0)
            .then(|| Rect::new(start.x as usize, start.y as usize, size.x as usize, size.y as usize))
    }

    /// Whether its points are few enough to be drawn as rings.
    pub fn has_rings(&self) -> bool {
        self.analysis.detector.description().points().is_some()
            && self.analysis.corners.len() <= Self::MOST_RINGS
    }

    /// How `output` is coloured, and the value that gets the strongest colour.
    pub fn look(&self, output: Output) -> Option<(Look, f32)> {
        let look = self.analysis.detector.description().output(output)?.look()?;
        Some(match look {
            Look::Gray(full) | Look::Heat(full) | Look::Signed(full) => (look, full),
            Look::Score => (look, self.analysis.corners.first().map_or(1.0, |best| best.score)),
            // A ghost of the channel says where in the scene the marks are.
            Look::Marks | Look::GradedMarks => (look, 255.0 / 0.25),
        })
    }

    /// How to draw `output`, if its plane has been computed.
    pub(super) fn shading(&self, output: Output, overlays: &Overlays) -> Option<Shading<'a>> {
        let (region, color) = (self.region(), colors::of_marks(overlays));
        let mut uniforms = Uniforms {
            region: [region.min.x, region.min.y, region.max.x, region.max.y],
            mark_color: color.to_normalized_gamma_f32(),
            second_color: colors::outline_of(color).to_opaque().to_normalized_gamma_f32(),
            levels: [overlays.focus_level, overlays.zebra_level].map(u32::from),
            frame: self.whole().size().into(),
            ..Uniforms::default()
        };
        if output == Output::PICTURE {
            let picture = self.analysis.picture(self.params.recolor(self.frame))?;
            // The shader reads these as integers.
            let overlay =
                |is_on: bool, output| self.computed(output).filter(|layer| is_on && layer.bytes.group <= 2);
            let [first, second, third] = self.stored(picture);
            let layers = [
                first,
                second,
                third,
                overlay(overlays.focus, MAGNITUDE),
                overlay(overlays.zebra, Output::CHANNEL),
            ];
            let marks = self.marks(Output::RESULT).filter(|_| overlays.results);
            uniforms.to_rgb = rgb_weights(picture);
            return Some(Shading {
                colouring: Colouring { palette: Palette::Picture, sample_bytes: 1 },
                uniforms,
                layers,
                marks,
            });
        }
        let (look, full) = self.look(output)?;
        let (palette, has_marks) = match look {
            Look::Gray(_) => (Palette::Gray, false),
            Look::Heat(_) => (Palette::Heat, false),
            Look::Signed(_) => (Palette::Signed, false),
            Look::Score => (Palette::Score, false),
            Look::Marks => (Palette::Marks, true),
            Look::GradedMarks => (Palette::GradedMarks, true),
        };
        if look == Look::GradedMarks {
            uniforms.second_color = colors::WEAK.to_normalized_gamma_f32();
        }
        let first = self.computed(if has_marks { Output::CHANNEL } else { output })?;
        uniforms.gain = 1.0 / full;
        let (colouring, marks) = (
            Colouring { palette, sample_bytes: first.bytes.group },
            self.marks(output).filter(|_| has_marks),
        );
        Some(Shading { colouring, uniforms, layers: [Some(first), None, None, None, None], marks })
    }

    fn marks(&self, output: Output) -> Option<(PlaneId, Marks<'a>)> {
        let (Analysis { detector, corners, region, planes, .. }, pinned) = (self.analysis, self.pinned);
        let marks = match output == Output::RESULT && detector.description().points().is_some() {
            true => (!self.has_rings()).then_some(Marks::Points(corners, [region.x, region.y])),
            false => planes.bytes(output).map(Marks::Plane),
        };
        Some((PlaneId::Computed { name: output.name, pinned }, marks?))
    }

    /// The sheet for the marks in `part` of the frame. A screen pixel and the largest radius are in frame pixels too.
    pub(super) fn sheet(
        &self,
        part: egui::Rect,
        lengths: [f32; 2],
        overlays: &Overlays,
        shading: &Shading<'_>,
    ) -> Option<Sheet> {
        let [screen_pixel, largest] = lengths.map(|length| length / self.block().min_elem());
        let (weight, is_graded) = (overlays.weight as f32, shading.colouring.palette == Palette::GradedMarks);
        Some(Sheet { visible: self.samples_in(part)?, screen_pixel, largest, weight, is_graded })
    }

    pub(super) fn place_ink(&self, sheet: &Sheet, inked: Inked, uniforms: &mut Uniforms) {
        let corner =
            self.region().min.to_vec2() + vec2(sheet.visible.x as f32, sheet.visible.y as f32) * self.block();
        let cells = Vec2::splat(1.0 / inked.cell) / self.block();
        let mut offset = Vec2::splat(ink::REACH as f32) - corner * cells;
        if inked.cell == sheet.screen_pixel {
            // Screen pixels get the middles of cells, so that rounding cannot skip a cell.
            let first = (Vec2::from(uniforms.origin)
                + 0.5 * (Vec2::from(uniforms.steps[0]) + Vec2::from(uniforms.steps[1])))
                * cells
                + offset;
            offset += first.floor() + Vec2::splat(0.5) - first;
        }
        (uniforms.ink_place, uniforms.mark_color[3]) = ([cells.into(), offset.into()], inked.opacity);
        uniforms.ink_cell = [inked.cell / sheet.screen_pixel, ink::SQUARES_FROM, 0.0, 0.0];
    }

    fn stored(&self, picture: FrameView<'a>) -> [Option<Layer<'a>>; 3] {
        let format = picture.format();
        // The two sides share a frame, but each converts it by its own levels.
        let pinned = self.pinned && self.analysis.picture.is_some();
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

fn to_vec2(size: Size) -> Vec2 {
    vec2(size.width as f32, size.height as f32)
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
