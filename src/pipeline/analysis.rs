//! What the pipeline finds in one frame.

use std::time::Duration;

use serde::Serialize;

use super::{Detector, Params};
use crate::{
    image::{PlaneBuf, Point, Rect, Size},
    kernels::{Blur, Corner, Extremes},
    text::choice,
};

choice! {
    /// A point in the pipeline whose picture can be looked at.
    pub enum Stage {
        /// The frame in colour
        Picture,
        /// The channel that is analysed
        Channel,
        /// The channel after the blur
        Blurred,
        /// The horizontal gradient
        Dx,
        /// The vertical gradient
        Dy,
        /// |dx| + |dy|, up to 255
        Magnitude,
        /// The weak and strong edge pixels, before hysteresis
        Ridges,
        /// Every pixel's corner score
        Response,
        /// The peaks, the edges or the corners
        Result,
    }
}

impl Stage {
    /// Whether the pipeline has this stage under `params`.
    pub fn exists(self, params: &Params) -> bool {
        match self {
            Self::Blurred => params.blur != Blur::Off,
            Self::Ridges => params.detector == Detector::Edges,
            Self::Response => params.detector == Detector::Corners,
            _ => true,
        }
    }
}

/// What to compute besides the channel, the detector's result and the figures, which always are.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Wanted {
    stages: u16,
    /// The histogram of the magnitude.
    pub gradient_counts: bool,
    /// The waveform of the channel.
    pub waveform: bool,
}

impl Wanted {
    /// Every stage's plane, and no scopes.
    pub const PLANES: Self = Self { stages: u16::MAX, gradient_counts: false, waveform: false };

    /// Also asks for the plane of `stage`.
    pub fn with(self, stage: Stage) -> Self {
        Self { stages: self.stages | 1 << stage as u16, ..self }
    }

    /// Whether the plane of `stage` is asked for.
    pub fn has(self, stage: Stage) -> bool {
        self.stages & 1 << stage as u16 != 0 || (stage == Stage::Magnitude && self.gradient_counts)
    }
}

/// Each stage's plane, of the region's size. One that was not computed has no pixels.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Planes {
    /// The channel.
    pub channel: PlaneBuf<u8>,
    /// The channel after the blur.
    pub blurred: PlaneBuf<u8>,
    /// The detector's horizontal gradient.
    pub dx: PlaneBuf<i16>,
    /// The detector's vertical gradient.
    pub dy: PlaneBuf<i16>,
    /// `min(|dx| + |dy|, 255)`.
    pub magnitude: PlaneBuf<u8>,
    /// Weak (127) and strong (255) edge pixels.
    pub ridges: PlaneBuf<u8>,
    /// Corner scores.
    pub response: PlaneBuf<f32>,
    /// Peaks or edges; or, if wanted, 255 at each corner.
    pub result: PlaneBuf<u8>,
}

/// The planes and figures of one frame. Its memory is reused when it is overwritten.
#[derive(Clone, Debug, PartialEq)]
pub struct Analysis {
    /// The detector that ran.
    pub detector: Detector,
    /// The size of the channel's whole plane. Locations and corners are in its coordinates.
    pub size: Size,
    /// The part of that plane which was analysed.
    pub region: Rect,
    /// The planes.
    pub planes: Planes,
    /// How often each value occurs in the channel.
    pub counts: [u32; 256],
    /// Those counts in the bins asked for.
    pub histogram: Vec<u32>,
    /// The channel's least and greatest values.
    pub extremes: Extremes<u8>,
    /// The number of peaks, edge pixels or corners.
    pub found: usize,
    /// The corners, strongest first.
    pub corners: Vec<Corner>,
    /// How often each magnitude occurs, if wanted.
    pub gradient_counts: Option<[u32; 256]>,
    /// The waveform, if wanted: brightness by column and value, with 255 in the top row.
    pub waveform: PlaneBuf<u8>,
    /// The GPU's upload, compute and readback times, if it found the extremes.
    pub gpu_times: Option<[Duration; 3]>,
}

impl Default for Analysis {
    fn default() -> Self {
        Self {
            detector: Detector::Peaks,
            size: Size::default(),
            region: Rect::default(),
            planes: Planes::default(),
            counts: [0; 256],
            histogram: Vec::new(),
            extremes: Extremes::default(),
            found: 0,
            corners: Vec::new(),
            gradient_counts: None,
            waveform: PlaneBuf::default(),
            gpu_times: None,
        }
    }
}

impl Analysis {
    /// The figures as one line of `framescope analyze`, for the frame with this index.
    pub fn report(&self, frame: u64) -> Report<'_> {
        let (Extremes { min, max }, Rect { x, y, size }) = (&self.extremes, self.region);
        Report {
            frame,
            width: self.size.width,
            height: self.size.height,
            roi: (size != self.size).then_some([x, y, size.width, size.height]),
            histogram: &self.histogram,
            min: min.value,
            max: max.value,
            min_count: min.count,
            max_count: max.count,
            min_locations: &min.locations,
            max_locations: &max.locations,
            peak_count: self.found,
            edge_count: (self.detector == Detector::Edges).then_some(self.found),
            corners: (self.detector == Detector::Corners).then_some(&self.corners),
        }
    }

    /// The shares of the region that are at or below `black`, and at or above `white`.
    pub fn clipped(&self, [black, white]: [u8; 2]) -> [f32; 2] {
        let share = |counts: &[u32]| counts.iter().sum::<u32>() as f32 / self.region.size.area() as f32;
        [share(&self.counts[..=black.into()]), share(&self.counts[white.into()..])]
    }

    /// Moves locations and corners from the region's coordinates to the whole plane's.
    pub(super) fn offset_points(&mut self) {
        let Extremes { min, max } = &mut self.extremes;
        let corners = self.corners.iter_mut().map(|corner| &mut corner.point);
        for point in min.locations.iter_mut().chain(&mut max.locations).chain(corners) {
            *point = Point::new(point.x as usize + self.region.x, point.y as usize + self.region.y);
        }
    }
}

/// An [`Analysis`] in the shape of its JSON.
#[derive(Debug, PartialEq, Serialize)]
pub struct Report<'a> {
    frame: u64,
    width: usize,
    height: usize,
    #[serde(skip_serializing_if = "Option::is_none")]
    roi: Option<[usize; 4]>,
    histogram: &'a [u32],
    min: u8,
    max: u8,
    min_count: u32,
    max_count: u32,
    min_locations: &'a [Point],
    max_locations: &'a [Point],
    peak_count: usize,
    #[serde(skip_serializing_if = "Option::is_none")]
    edge_count: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    corners: Option<&'a [Corner]>,
}
