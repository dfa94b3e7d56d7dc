//! The pipeline's parameters. One struct is the flags, the preset's keys and the window's controls.

use serde::{Deserialize, Serialize};

use crate::{
    Result,
    image::{Channel, ColorRange, FrameView, Matrix, Rect},
    kernels::{
        Binning, Blur, Border, CornerOptions, CornerScore, Cpu, EdgeOptions, Gradient, MAX_THREADS,
        PeakOptions, SimdLevel,
    },
    text::choice,
};

choice! {
    /// What is looked for in the channel.
    #[derive(Default)]
    pub enum Detector {
        /// Local maxima of the gradient's magnitude
        #[default]
        Peaks,
        /// Canny edges, as cv2.Canny finds them
        Edges,
        /// Corners, as cv2.goodFeaturesToTrack finds them
        Corners,
    }
}

choice! {
    /// Where min/max location runs.
    #[derive(Default)]
    pub enum MinMaxDevice {
        /// In the fused pass
        #[default]
        Cpu,
        /// As compute shaders, after an upload
        Gpu,
    }
}

/// Everything that decides what is computed from a frame, and how.
#[derive(Clone, Debug, PartialEq, clap::Args, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
#[command(next_help_heading = "Pipeline")]
pub struct Params {
    /// The channel to analyse; one that the frame does not store is converted
    #[arg(long, default_value_t)]
    pub channel: Channel,
    /// Analyse only this region, given in the frame's pixels
    #[arg(long, value_name = "X,Y,W,H")]
    pub roi: Option<Rect>,
    /// The YUV matrix, if not the one that the source states
    #[arg(long)]
    pub matrix: Option<Matrix>,
    /// The YUV range, if not the one that the source states
    #[arg(long, value_name = "RANGE")]
    #[serde(alias = "color_range")]
    pub color_range: Option<ColorRange>,
    /// The number of bins in the histogram, up to 256
    #[arg(long, value_name = "N", default_value_t = Binning::default().bins())]
    pub bins: usize,
    /// The least value that the histogram counts
    #[arg(long, value_name = "N", default_value_t = Binning::default().offset())]
    pub offset: usize,
    /// How many values the histogram counts, from the offset up
    #[arg(long, value_name = "N", default_value_t = Binning::default().range())]
    pub range: usize,
    /// The most locations to list for the minimum, and for the maximum
    #[arg(long, value_name = "N", default_value_t = Self::default().locations)]
    pub locations: usize,

    /// What to look for
    #[arg(long, default_value_t, help_heading = "Detector")]
    pub detector: Detector,
    /// Gaussian smoothing before the detector
    #[arg(long, default_value_t, help_heading = "Detector")]
    pub blur: Blur,
    /// A peak's magnitude must be greater than this
    #[arg(long, value_name = "N", default_value_t = Self::default().threshold, help_heading = "Detector")]
    pub threshold: u8,
    /// The gradient that peaks are found in
    #[arg(long, default_value_t, help_heading = "Detector")]
    pub gradient: Gradient,
    /// What the peaks' gradient sees outside the image: replicate, reflect, constant:V or undefined
    #[arg(long, default_value_t, help_heading = "Detector")]
    pub border: Border<u8>,
    /// An edge continues through magnitudes greater than this
    #[arg(long, value_name = "N", default_value_t = Self::default().low, help_heading = "Detector")]
    pub low: u16,
    /// An edge starts at a magnitude greater than this
    #[arg(long, value_name = "N", default_value_t = Self::default().high, help_heading = "Detector")]
    pub high: u16,
    /// The measure of a corner's strength
    #[arg(long, default_value_t, help_heading = "Detector")]
    pub score: CornerScore,
    /// A corner must score more than this share of the best one
    #[arg(long, value_name = "SHARE", default_value_t = Self::default().quality, help_heading = "Detector")]
    pub quality: f64,
    /// The least distance between two corners
    #[arg(long, value_name = "PIXELS", default_value_t = Self::default().min_distance, help_heading = "Detector")]
    #[serde(alias = "min_distance")]
    pub min_distance: f64,
    /// The most corners to find, or 0 for all
    #[arg(long, value_name = "N", default_value_t = Self::default().max_corners, help_heading = "Detector")]
    #[serde(alias = "max_corners")]
    pub max_corners: usize,
    /// Compare corner scores with their neighbours' at half precision
    #[arg(long, help_heading = "Detector", value_name = "BOOL", action = clap::ArgAction::Set)]
    #[arg(num_args = 0..=1, require_equals = true, default_value_t = false, default_missing_value = "true")]
    #[serde(alias = "half_precision")]
    pub half_precision: bool,

    /// The most threads to use; all of the cores unless given. Small frames use fewer
    #[arg(long, value_name = "N", help_heading = "Computation")]
    pub threads: Option<usize>,
    /// The instruction set: neon, sse2, sse4.2, avx2 or avx512; the best unless given
    #[arg(long, value_name = "LEVEL", help_heading = "Computation")]
    pub simd: Option<SimdLevel>,
    /// Where min/max location runs
    #[arg(long, default_value_t, value_name = "DEVICE", help_heading = "Computation")]
    pub minmax: MinMaxDevice,
}

impl Default for Params {
    fn default() -> Self {
        let binning = Binning::default();
        let PeakOptions { blur, gradient, border, threshold } = PeakOptions::default();
        let EdgeOptions { low, high, .. } = EdgeOptions::default();
        let CornerOptions { score, quality, min_distance, max_corners, half_precision, .. } =
            CornerOptions::default();
        Self {
            channel: Channel::Y,
            roi: None,
            matrix: None,
            color_range: None,
            bins: binning.bins(),
            offset: binning.offset(),
            range: binning.range(),
            locations: 16,
            detector: Detector::Peaks,
            blur,
            threshold,
            gradient,
            border,
            low,
            high,
            score,
            quality,
            min_distance,
            max_corners,
            half_precision,
            threads: None,
            simd: None,
            minmax: MinMaxDevice::Cpu,
        }
    }
}

impl Params {
    /// Fails if a parameter is wrong whatever the frame.
    pub fn check(&self) -> Result<()> {
        self.binning()?;
        self.corner_options().check()?;
        Cpu::check_threads(self.thread_count())
    }

    /// The histogram's bins.
    pub fn binning(&self) -> Result<Binning> {
        Binning::new(self.bins, self.offset, self.range)
    }

    /// The parameters of the peaks detector.
    pub fn peak_options(&self) -> PeakOptions {
        PeakOptions {
            blur: self.blur,
            gradient: self.gradient,
            border: self.border,
            threshold: self.threshold,
        }
    }

    /// The parameters of the edges detector.
    pub fn edge_options(&self) -> EdgeOptions {
        EdgeOptions { blur: self.blur, low: self.low, high: self.high }
    }

    /// The parameters of the corners detector.
    pub fn corner_options(&self) -> CornerOptions {
        let Self { blur, score, quality, min_distance, max_corners, half_precision, .. } = *self;
        CornerOptions { blur, score, quality, min_distance, max_corners, half_precision }
    }

    /// The number of threads asked for, or else the number of cores.
    pub fn thread_count(&self) -> usize {
        static CORES: std::sync::LazyLock<usize> =
            std::sync::LazyLock::new(|| std::thread::available_parallelism().map_or(1, usize::from));
        self.threads.unwrap_or((*CORES).min(MAX_THREADS))
    }

    /// `cpu` with these parameters' SIMD level and threads. It keeps its threads if their number is right.
    pub fn configure(&self, cpu: Cpu) -> Result<Cpu> {
        cpu.with_simd(self.simd.unwrap_or_else(SimdLevel::best)).with_threads(self.thread_count())
    }

    /// `frame` with the overrides of its colour space.
    pub fn recolor<'a>(&self, frame: FrameView<'a>) -> FrameView<'a> {
        frame.with_color(frame.color().overridden(self.matrix, self.color_range))
    }

    /// The values at which the channel of `frame` clips.
    pub fn clip_levels(&self, frame: FrameView<'_>) -> [u8; 2] {
        match (self.recolor(frame).color().range, self.channel) {
            (ColorRange::Limited, Channel::Y) => [16, 235],
            (ColorRange::Limited, Channel::U | Channel::V) => [16, 240],
            _ => [0, 255],
        }
    }

    /// The part of the channel's plane that is analysed in `frame`.
    pub fn region(&self, frame: FrameView<'_>) -> Result<Rect> {
        let region = self.roi.unwrap_or(frame.size().into());
        region.check_inside(frame.size())?;
        Ok(region.subsampled(frame.format().channel_block(self.channel)))
    }

    /// The OpenCV calls, in Python, that find the same edges or corners in a plane named `gray`.
    pub fn opencv_call(&self) -> Option<String> {
        let side = 2 * self.blur.radius() + 1;
        let input =
            if side == 1 { "gray".into() } else { format!("cv2.GaussianBlur(gray, ({side}, {side}), 0)") };
        match self.detector {
            Detector::Peaks => None,
            Detector::Edges => Some(format!("edges = cv2.Canny({input}, {}, {})", self.low, self.high)),
            Detector::Corners => Some(format!(
                "corners = cv2.goodFeaturesToTrack({input}, {}, {}, {}, blockSize=3, useHarrisDetector={}, k=0.04)",
                self.max_corners,
                self.quality,
                self.min_distance,
                if self.score == CornerScore::Harris { "True" } else { "False" }
            )),
        }
    }
}
