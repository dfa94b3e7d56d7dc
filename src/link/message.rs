//! All that a window can ask of the pipeline, and all that it hears back.

use serde::{Deserialize, Serialize};

use crate::{
    bench::Comparison,
    detectors::Output,
    export::Recorded,
    image::{Point, Rect},
    kernels::{Cpu, SimdLevel},
    pipeline::{Detector, Fault, Job, Probe, Processed, Standings, Status, TrendPoint},
    source::{Request, Selection, SourceInfo, camera::Control},
    telemetry::{Event, Profile, Span, cpu_name},
};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[allow(clippy::large_enum_variant, reason = "only a few are ever queued")]
pub enum Command {
    Open(Selection),
    /// Opens the same source again.
    ChangeMode(Request),
    SetJob(Job),
    Pause(bool),
    Step {
        shown: u64,
        backward: bool,
    },
    Seek(u64),
    SetControl {
        id: u32,
        value: i64,
    },
    /// Asks for the values at a pixel, now and in every result until further notice.
    Probe(Option<ProbeAt>),
    ToggleRecording,
    /// Times of the window's own, for the statistics.
    Report(Vec<Span>),
    ResetStatistics,
    ListCameras,
    FindGpu,
    /// Asks for each kernel's time on the latest frame.
    TimeKernels,
    /// Asks for the OpenCV program, as only the source's own machine can look into its file.
    WriteProgram(Selection),
    /// Says what is on show, for a link that sends no more than that.
    Show(Viewport),
    /// Asks a board for every plane of the result with this number.
    Fetch(u64),
    /// Results that came over a link, and were replaced before the window painted.
    CountUnshown(u64),
}

impl Command {
    pub fn opens_source(&self) -> bool {
        matches!(self, Self::Open(_) | Self::ChangeMode(_))
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Viewport {
    pub outputs: Vec<Output>,
    /// The part of the frame, if not all.
    pub part: Option<Rect>,
    /// The frame pixels to a screen pixel.
    pub coarseness: f32,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct ProbeAt {
    pub pixel: Point,
    /// Whether the pointer is over A.
    pub pinned: bool,
}

#[derive(Serialize, Deserialize)]
pub enum Update {
    /// The newest result. One that was not taken in time is replaced.
    #[serde(skip)]
    Result(Processed),
    /// What was fetched, or why it cannot be.
    #[serde(skip)]
    Fetched(Result<Processed, String>),
    /// What is wrong with the link to a board, if anything is.
    #[serde(skip)]
    Link(Option<String>),
    Source(SourceState),
    Profile(Profile),
    /// What has happened since the last of these, and the figures of the frames in it.
    Events(Vec<Event>, Vec<TrendPoint>),
    Probe(Option<Probe>),
    Recording(Option<(String, Recorded)>),
    /// How each is named as a source, and its own name.
    Cameras(Vec<(String, String)>),
    /// The adapter's name, or why there is none.
    Gpu(Result<String, String>),
    Kernels(Vec<Comparison>),
    Program(String),
    /// How a command or a save went.
    Outcome(Result<String, String>),
    /// The run has reached its limit, or cannot go on.
    Ended(Result<(), Fault>),
}

impl Update {
    /// Whether it means nothing once another source has been opened.
    pub fn is_about_source(&self) -> bool {
        matches!(
            self,
            Self::Result(_) | Self::Source(_) | Self::Profile(_) | Self::Events(..) | Self::Probe(_)
        )
    }
}

/// How the source is doing.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct SourceState {
    pub status: Status,
    pub info: Option<SourceInfo>,
    pub controls: Vec<Control>,
    pub warning: Option<String>,
    /// For how many seconds it has been silent, once that is too long.
    pub stalled_for: Option<u64>,
    /// How many frames it has given, while all of them are damaged.
    pub only_damaged: u64,
}

/// How a run went, and on what.
#[derive(Default, Serialize)]
pub struct Summary {
    #[serde(flatten)]
    pub profile: Profile,
    pub detector: Option<Detector>,
    pub cpu: String,
    pub simd: Option<SimdLevel>,
    pub threads: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub race: Option<Standings>,
}

impl Summary {
    pub fn of(profile: Profile, last: Option<&Processed>) -> Self {
        let computation = last.and_then(|last| {
            let (params, analysis) = last.side(false)?;
            let cpu = params.configure(Cpu::new()).ok()?;
            Some((cpu.simd(), cpu.threads_for(analysis.region.size)))
        });
        let ((simd, threads), race) = (computation.unzip(), last.and_then(|last| last.race.clone()?.ok()));
        let detector = last.map(|last| last.job.params.detector);
        Self { profile, detector, cpu: cpu_name().into(), simd, threads, race }
    }
}
