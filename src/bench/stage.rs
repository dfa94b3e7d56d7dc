//! What can be timed by itself.

use std::{fmt, str::FromStr};

use strum::VariantArray;

use crate::{
    pipeline::{Detector, MinMaxDevice, Params},
    text::{Listed, UnknownName, list, variants},
};

/// The stages that every framescope has, whatever its detectors.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display, strum::EnumMessage, strum::VariantArray)]
#[strum(serialize_all = "kebab-case")]
pub enum Kernel {
    /// Channel extract
    Extract,
    /// dx and dy of the channel
    Derivative,
    /// Suppression of the thresholded magnitude
    Nms,
    /// The histogram of the channel
    Histogram,
    /// Min/max of the channel, with counts and locations
    Minmax,
    /// The focus score of the channel
    Sharpness,
    /// From the frame to the detector's result and the figures
    Pipeline,
    /// That, with the magnitude and the scopes: the window's first screen
    Window,
    /// Min/max on the GPU, with the upload
    MinmaxGpu,
    /// Min/max on the GPU, of a channel that is already there
    MinmaxGpuResident,
}

impl Kernel {
    pub fn is_on_gpu(self) -> bool {
        matches!(self, Self::MinmaxGpu | Self::MinmaxGpuResident)
    }
}

/// One line of `bench`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde_with::SerializeDisplay, serde_with::DeserializeFromStr)]
pub enum Stage {
    Kernel(Kernel),
    /// A detector alone, from the channel.
    Detector(Detector),
}

impl Stage {
    /// Whether it is the whole analysis of a frame.
    pub fn is_analysis(self) -> bool {
        matches!(self, Self::Kernel(Kernel::Pipeline | Kernel::Window))
    }

    /// The kernels on the CPU, then `detectors`, then the GPU if `params` use it.
    pub fn usual(params: &Params, detectors: impl IntoIterator<Item = Detector>) -> Vec<Self> {
        let on = |gpu: bool| {
            Kernel::VARIANTS.iter().filter(move |each| each.is_on_gpu() == gpu).copied().map(Self::Kernel)
        };
        let gpu = on(true).filter(|_| params.minmax == MinMaxDevice::Gpu);
        on(false).chain(detectors.into_iter().map(Self::Detector)).chain(gpu).collect()
    }

    pub fn parser() -> impl clap::builder::TypedValueParser<Value = Self> {
        let detectors = Detector::all().into_iter().map(|each| (each.to_string(), each.description().help));
        Listed(|text: &str| text.parse::<Self>(), variants::<Kernel>().into_iter().chain(detectors).collect())
    }
}

impl fmt::Display for Stage {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Kernel(kernel) => kernel.fmt(f),
            Self::Detector(detector) => detector.fmt(f),
        }
    }
}

impl FromStr for Stage {
    type Err = UnknownName;

    fn from_str(text: &str) -> Result<Self, UnknownName> {
        let known = Self::usual(&Params { minmax: MinMaxDevice::Gpu, ..Params::default() }, Detector::all());
        let found = known.iter().copied().find(|stage| stage.to_string() == text);
        found.ok_or_else(|| UnknownName { text: text.into(), known: list(known) })
    }
}
