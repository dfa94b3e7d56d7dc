//! The steps of a frame's way from the source to the screen.

use std::time::{Duration, Instant};

/// A part of a frame's way from the source to the screen.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Step {
    /// Waiting for the source and reading from it.
    CaptureWait,
    /// Decoding MJPEG.
    Decode,
    /// The pipeline, with any time on the GPU.
    Processing,
    /// Copying the channel for the GPU's min/max.
    GpuUpload,
    /// The GPU's min/max, from submission to completion.
    GpuCompute,
    /// Reading the GPU's result.
    GpuReadback,
    /// The race, while the window shows it.
    Race,
    /// Scaling and compressing for a remote window.
    Encode,
    /// The time that this takes on the link, without the link's delay.
    Send,
    /// Laying out the window.
    Interface,
    /// Handing the visible planes to the GPU.
    Upload,
    /// Drawing the window, without the wait for the display.
    Paint,
    /// From capture until the frame is painted or, with no window, processed.
    Age,
}

impl Step {
    pub(crate) const ALL: [Self; 13] = {
        use Step::*;
        [
            CaptureWait,
            Decode,
            Processing,
            GpuUpload,
            GpuCompute,
            GpuReadback,
            Race,
            Encode,
            Send,
            Interface,
            Upload,
            Paint,
            Age,
        ]
    };

    /// The name to show.
    pub fn label(self) -> &'static str {
        match self {
            Self::CaptureWait => "capture wait",
            Self::Decode => "decode",
            Self::Processing => "processing",
            Self::GpuUpload => "GPU upload",
            Self::GpuCompute => "GPU compute",
            Self::GpuReadback => "GPU readback",
            Self::Race => "race",
            Self::Encode => "encode",
            Self::Send => "send",
            Self::Interface => "interface",
            Self::Upload => "upload",
            Self::Paint => "paint",
            Self::Age => "frame age",
        }
    }
}

/// One step of one frame.
#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct Span {
    /// The step.
    pub step: Step,
    /// The frame's index.
    pub frame: u64,
    /// When it began.
    #[serde(with = "super::as_age")]
    pub start: Instant,
    /// How long it took.
    pub duration: Duration,
}
