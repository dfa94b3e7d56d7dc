//! What the pipeline finds in one frame.

use std::{collections::BTreeMap, time::Duration};

use serde::Serialize;
use serde_json::Value;

use super::{Detector, history::Past};
use crate::{
    detectors::Planes,
    image::{Depth, Frame, FrameView, Levels, PixelFormat, PlaneBuf, Point, Rect, Size},
    kernels::{Corner, Extremes},
};

/// The planes and figures of one frame. Its memory is reused when it is overwritten.
#[derive(Clone, Debug, PartialEq)]
pub struct Analysis {
    /// The detector that ran.
    pub detector: Detector,
    /// The size of the channel's whole plane. Locations and corners are in its coordinates.
    pub size: Size,
    /// The part of that plane which was analysed.
    pub region: Rect,
    /// The levels by which deep samples became bytes, unless they simply kept their top eight bits.
    pub levels: Option<Levels>,
    /// The planes.
    pub planes: Planes,
    /// How often each value occurs in the channel.
    pub counts: [u32; 256],
    /// Those counts in the bins asked for.
    pub histogram: Vec<u32>,
    /// The channel's least and greatest values.
    pub extremes: Extremes<u8>,
    /// How many things the detector found.
    pub found: usize,
    /// The detector's points, strongest first, if it finds points.
    pub corners: Vec<Corner>,
    /// The detector's numbers, by name.
    pub numbers: Vec<(&'static str, Value)>,
    /// The focus score, if it is wanted. A region without an interior has none.
    pub sharpness: Option<Option<f64>>,
    /// The mean absolute difference from the frame before, if that is wanted. A first frame has none.
    pub change: Option<Option<f64>>,
    /// The histogram of the magnitude in a sample of rows, if that is wanted and the detector has a magnitude.
    pub gradient_counts: Option<[u32; 256]>,
    /// The waveform, if wanted: brightness by column and value, with 255 in the top row.
    pub waveform: PlaneBuf<u8>,
    /// The GPU's upload, compute and readback times, if it found the extremes.
    pub gpu_times: Option<[Duration; 3]>,
    /// The frame as planes of bytes, if it is wanted and cannot be shown as it is.
    pub(crate) picture: Option<Frame>,
    /// Whether the planes have come from a board only well enough to look at. The figures are always exact.
    pub(crate) is_preview: bool,
    pub(super) past: Past,
}

/// Whether a frame's colours are anything but bytes that can be looked up.
pub(crate) fn needs_converting(format: PixelFormat) -> bool {
    format.depth() != Depth::Byte || format.site(0, 0).is_some()
}

impl Default for Analysis {
    fn default() -> Self {
        Self {
            detector: Detector::default(),
            size: Size::default(),
            region: Rect::default(),
            levels: None,
            planes: Planes::default(),
            counts: [0; 256],
            histogram: Vec::new(),
            extremes: Extremes::default(),
            found: 0,
            corners: Vec::new(),
            numbers: Vec::new(),
            sharpness: None,
            change: None,
            gradient_counts: None,
            waveform: PlaneBuf::default(),
            gpu_times: None,
            picture: None,
            is_preview: false,
            past: Past::default(),
        }
    }
}

impl Analysis {
    /// The figures as one line of `framescope analyze`, for the frame with this index.
    pub fn report(&self, frame: u64) -> Report<'_> {
        let (Extremes { min, max }, Rect { x, y, size }) = (&self.extremes, self.region);
        let points =
            self.detector.description().points().map(|output| (output.name, Found::Points(&self.corners)));
        let numbers = self.numbers.iter().map(|(name, number)| (*name, Found::Number(number)));
        let (mean, stddev) = self.mean_and_deviation();
        Report {
            frame,
            time: None,
            width: self.size.width,
            height: self.size.height,
            roi: (size != self.size).then_some([x, y, size.width, size.height]),
            levels: self.levels.map(|Levels { low, high }| [low, high]),
            histogram: &self.histogram,
            min: min.value,
            max: max.value,
            min_count: min.count,
            max_count: max.count,
            min_locations: &min.locations,
            max_locations: &max.locations,
            peak_count: self.found,
            mean,
            stddev,
            sharpness: self.sharpness,
            change: self.change,
            detectors_own: numbers.chain(points).collect(),
        }
    }

    /// The mean of the channel in the region, and its standard deviation.
    pub fn mean_and_deviation(&self) -> (f64, f64) {
        let moment = |power: u32| {
            (0_u64..).zip(self.counts).map(|(value, count)| value.pow(power) * u64::from(count)).sum::<u64>()
        };
        let [count, sum, squares] = [0, 1, 2].map(moment).map(u128::from);
        let pixels = count.max(1) as f64;
        (sum as f64 / pixels, ((count * squares - sum * sum) as f64).sqrt() / pixels)
    }

    /// The analysed `frame` with a byte for each colour, unless that needed [`Wanted`](super::Wanted) to ask.
    pub fn picture<'a>(&'a self, frame: FrameView<'a>) -> Option<FrameView<'a>> {
        self.picture.as_ref().map(Frame::view).or((!needs_converting(frame.format())).then_some(frame))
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
    #[serde(skip_serializing_if = "Option::is_none")]
    time: Option<f64>,
    width: usize,
    height: usize,
    #[serde(skip_serializing_if = "Option::is_none")]
    roi: Option<[usize; 4]>,
    #[serde(skip_serializing_if = "Option::is_none")]
    levels: Option<[u16; 2]>,
    histogram: &'a [u32],
    min: u8,
    max: u8,
    min_count: u32,
    max_count: u32,
    min_locations: &'a [Point],
    max_locations: &'a [Point],
    peak_count: usize,
    mean: f64,
    stddev: f64,
    #[serde(skip_serializing_if = "Option::is_none")]
    sharpness: Option<Option<f64>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    change: Option<Option<f64>>,
    #[serde(flatten)]
    detectors_own: BTreeMap<&'static str, Found<'a>>,
}

impl Report<'_> {
    /// With the frame's `time`, to the microsecond.
    pub fn at(self, time: Duration) -> Self {
        Self { time: Some((time.as_secs_f64() * 1e6).round() / 1e6), ..self }
    }
}

#[derive(Debug, PartialEq, Serialize)]
#[serde(untagged)]
enum Found<'a> {
    Number(&'a Value),
    Points(&'a [Corner]),
}
