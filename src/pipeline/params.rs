//! The pipeline's parameters. One struct is the flags, the preset's keys and the window's controls.

use serde::{Deserialize, Serialize};

use crate::{
    Result,
    detectors::{Detector, Options},
    image::{Channel, ColorRange, FrameView, Levels, Matrix, Rect},
    kernels::{Binning, Cpu, MAX_THREADS, SimdLevel},
    text::{Listed, UnknownName, choices, unknown},
};

/// Where min/max location runs.
#[derive(
    Clone,
    Copy,
    Debug,
    Default,
    PartialEq,
    Eq,
    strum::Display,
    strum::EnumMessage,
    strum::EnumString,
    strum::VariantArray,
    serde_with::DeserializeFromStr,
    serde_with::SerializeDisplay,
)]
#[strum(serialize_all = "lowercase", ascii_case_insensitive, parse_err_ty = UnknownName, parse_err_fn = unknown::<Self>)]
pub enum MinMaxDevice {
    /// In the fused pass
    #[default]
    Cpu,
    /// As compute shaders, after an upload
    Gpu,
}

fn detectors() -> impl clap::builder::TypedValueParser<Value = Detector> {
    let known =
        Detector::all().into_iter().map(|detector| (detector.to_string(), detector.description().help));
    Listed(|text: &str| text.parse::<Detector>(), known.collect())
}

/// Everything that decides what is computed from a frame, and how.
#[derive(Clone, Debug, PartialEq, clap::Args, Serialize, Deserialize)]
#[serde(default, rename_all = "kebab-case")]
#[command(next_help_heading = "Pipeline")]
pub struct Params {
    /// The channel to analyse; one that the frame does not store is converted
    #[arg(long, default_value_t = Channel::Auto, value_parser = choices::<Channel>())]
    pub channel: Channel,
    /// Analyse only this region, given in the frame's pixels
    #[arg(long, value_name = "X,Y,W,H")]
    pub roi: Option<Rect>,
    /// The YUV matrix, if not the one that the source states
    #[arg(long, value_parser = choices::<Matrix>())]
    pub matrix: Option<Matrix>,
    /// The YUV range, if not the one that the source states
    #[arg(long, value_name = "RANGE", value_parser = choices::<ColorRange>())]
    #[serde(alias = "color_range")]
    pub color_range: Option<ColorRange>,
    /// The samples of more than 8 bits that become 0 and 255. Unless given, the top 8 bits are kept, but
    /// 16-bit grey, Bayer and RGB use each frame's least and greatest
    #[arg(long, value_name = "LOW,HIGH")]
    pub levels: Option<Levels>,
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
    #[arg(long, default_value_t, help_heading = "Detector", value_parser = detectors())]
    pub detector: Detector,
    /// The parameters of every detector.
    #[command(flatten)]
    #[serde(flatten)]
    pub options: Options,

    /// The most threads to use; all of the cores unless given. Light work uses fewer
    #[arg(long, value_name = "N", help_heading = "Computation")]
    pub threads: Option<usize>,
    /// The instruction set: neon, sse2, sse4.2, avx2, avx512, or scalar for none; the best unless given
    #[arg(long, value_name = "LEVEL", help_heading = "Computation", value_parser = SimdLevel::of_any_cpu)]
    pub simd: Option<SimdLevel>,
    /// Where min/max location runs
    #[arg(long, default_value_t, value_name = "DEVICE", value_parser = choices::<MinMaxDevice>(), help_heading = "Computation")]
    pub minmax: MinMaxDevice,
}

impl Default for Params {
    fn default() -> Self {
        let binning = Binning::default();
        Self {
            channel: Channel::Auto,
            roi: None,
            matrix: None,
            color_range: None,
            levels: None,
            bins: binning.bins(),
            offset: binning.offset(),
            range: binning.range(),
            locations: 16,
            detector: Detector::default(),
            options: Options::default(),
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
        Cpu::check_threads(self.thread_count())
    }

    /// The histogram's bins.
    pub fn binning(&self) -> Result<Binning> {
        Binning::new(self.bins, self.offset, self.range)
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

    /// Takes from `other` what belongs to a machine, and changes no result.
    pub(crate) fn compute_as(&mut self, other: &Self) {
        (self.threads, self.simd, self.minmax) = (other.threads, other.simd, other.minmax);
    }

    /// The channel that is analysed, with `auto` as the detector has it.
    pub fn analysed_channel(&self) -> Channel {
        self.channel.or(self.detector.description().channel)
    }

    /// `frame` with the overrides of its colour space and its levels.
    pub fn recolor<'a>(&self, frame: FrameView<'a>) -> FrameView<'a> {
        frame
            .with_color(frame.color().overridden(self.matrix, self.color_range))
            .with_levels(self.levels.or(frame.levels()))
    }

    /// The values at which the channel of `frame` clips.
    pub fn clip_levels(&self, frame: FrameView<'_>) -> [u8; 2] {
        match (self.recolor(frame).reduced_color().range, self.analysed_channel()) {
            (ColorRange::Limited, Channel::Y) => [16, 235],
            (ColorRange::Limited, Channel::U | Channel::V) => [16, 240],
            _ => [0, 255],
        }
    }

    /// The part of the channel's plane that is analysed in `frame`.
    pub fn region(&self, frame: FrameView<'_>) -> Result<Rect> {
        let region = self.roi.unwrap_or(frame.size().into());
        region.check_inside(frame.size())?;
        Ok(region.subsampled(frame.format().channel_block(self.analysed_channel())))
    }
}
