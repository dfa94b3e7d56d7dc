//! All that a window can ask of the pipeline, and all that it hears back.

use std::path::PathBuf;

use crate::{
    bench::Comparison,
    export::Recorded,
    image::Point,
    kernels::{Cpu, SimdLevel},
    pipeline::{Detector, Error, Fault, Job, Probe, Processed, Standings, Status, TrendPoint},
    source::{
        Selection, SourceInfo, Spec,
        camera::{Camera, Control},
    },
    telemetry::{Event, Profile, Span, cpu_name},
};

#[derive(Clone, Debug, PartialEq)]
#[allow(clippy::large_enum_variant, reason = "only a few are ever queued")]
pub enum Command {
    /// Changes to another source, or to another mode of this one.
    Open(Selection),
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
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ProbeAt {
    pub pixel: Point,
    /// Whether the pointer is over A.
    pub pinned: bool,
}

pub enum Update {
    /// The newest result. One that was not taken in time is replaced.
    Result(Processed),
    Source(SourceState),
    Profile(Profile),
    /// What has happened since the last of these, and the figures of the frames in it.
    Events(Vec<Event>, Vec<TrendPoint>),
    Probe(Option<Probe>),
    Recording(Option<(PathBuf, Recorded)>),
    Cameras(Vec<(Spec, Camera)>),
    /// The adapter's name, or why there is none.
    Gpu(Result<String, Error>),
    Kernels(Vec<Comparison>),
    /// A command that could not be carried out.
    Refused(String),
    /// The run has reached its limit, or cannot go on.
    Ended(Result<(), Fault>),
}

/// How the source is doing.
#[derive(Clone, Debug, Default, PartialEq)]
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
#[derive(Default, serde::Serialize)]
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
