//! The race: each live frame goes through the plain loops, through SIMD, and through SIMD on every core.
//!
//! The lanes run one after another on the processing thread, once the window has finished painting, so each has
//! the machine to itself. Their work is that of `bench`'s `pipeline` stage.

use std::time::{Duration, Instant};

use serde::Serialize;

use super::{Analysis, Analyzer, Error, MinMaxDevice, Params, Wanted, lull, pace::Pace};
use crate::{
    image::FrameView,
    kernels::SimdLevel,
    telemetry::{Spread, cpu_name},
};

/// How long a lane repeats a frame, so that it meets warm caches and woken threads, as it would at full speed.
const HEAT: Duration = Duration::from_millis(2);
/// The same where no other frame may follow.
const ONLY_HEAT: Duration = Duration::from_millis(20);
/// A first run that is shorter than this is only there to warm up.
const WARMING: Duration = Duration::from_millis(25);

/// How the race stands. The times are for one frame.
#[derive(Clone, Debug, PartialEq, Serialize, serde::Deserialize)]
pub struct Standings {
    /// The CPU's name.
    pub cpu: String,
    /// The instruction set that the plain loops are up against.
    #[serde(deserialize_with = "level_of_any_cpu")]
    pub simd: SimdLevel,
    /// The threads of the last lane.
    pub cores: usize,
    /// The plain loops, on one thread.
    pub plain_ms: f64,
    /// SIMD, on one thread.
    pub simd_ms: f64,
    /// SIMD, on every core.
    pub all_cores_ms: f64,
    /// The frames raced with these parameters.
    pub frames: u64,
    /// Those of them in which any plane or figure differed between the lanes.
    pub differing: u64,
}

fn level_of_any_cpu<'de, D: serde::Deserializer<'de>>(deserializer: D) -> Result<SimdLevel, D::Error> {
    SimdLevel::of_any_cpu(&<String as serde::Deserialize>::deserialize(deserializer)?)
        .map_err(serde::de::Error::custom)
}

#[derive(Default)]
struct Lane {
    analyzer: Analyzer,
    analysis: Analysis,
    pace: Pace,
}

impl Lane {
    fn run(
        &mut self,
        frame: FrameView<'_>,
        live: &Analysis,
        params: &Params,
        heat: Duration,
    ) -> Result<(), Error> {
        let (began, mut runs) = (Instant::now(), Vec::new());
        while runs.is_empty() || began.elapsed() < if runs.len() == 1 { WARMING } else { heat } {
            self.analyzer.recall(live);
            let start = Instant::now();
            self.analyzer.rerun(frame, params, &Wanted::default(), &mut self.analysis)?;
            runs.push(start.elapsed());
        }
        self.pace.add(Duration::from_secs_f64(Spread::when_warm(&runs).median_ms / 1e3));
        Ok(())
    }
}

#[derive(Default)]
pub(super) struct Race {
    params: Params,
    lanes: [Lane; 3],
    frames: u64,
    differing: u64,
}

impl Race {
    /// Races on `frame`, in which `params` have found `live`. A detector's history is that of `live`.
    pub fn run(
        &mut self,
        frame: FrameView<'_>,
        params: &Params,
        live: &Analysis,
        is_new_frame: bool,
    ) -> Result<Standings, Error> {
        if self.params != *params {
            self.lanes.iter_mut().for_each(|lane| lane.pace = Pace::default());
            (self.params, self.frames, self.differing) = (params.clone(), 0, 0);
        }
        let simd = params.simd.filter(|level| !level.is_scalar()).unwrap_or_else(SimdLevel::best);
        let cores = Params::default().thread_count();
        let heat = if is_new_frame && self.frames > 0 { HEAT } else { ONLY_HEAT };
        lull::wait();
        for (lane, (simd, threads)) in
            self.lanes.iter_mut().zip([(SimdLevel::scalar(), 1), (simd, 1), (simd, cores)])
        {
            let params = Params {
                simd: Some(simd),
                threads: Some(threads),
                minmax: MinMaxDevice::Cpu,
                ..params.clone()
            };
            lane.run(frame, live, &params, heat)?;
        }
        if is_new_frame || self.frames == 0 {
            let [plain, others @ ..] = &self.lanes;
            self.frames += 1;
            self.differing += u64::from(others.iter().any(|lane| lane.analysis != plain.analysis));
        }
        let [plain_ms, simd_ms, all_cores_ms] = self.lanes.each_mut().map(|lane| lane.pace.median_ms());
        let Self { frames, differing, .. } = *self;
        Ok(Standings {
            cpu: cpu_name().into(),
            simd,
            cores,
            plain_ms,
            simd_ms,
            all_cores_ms,
            frames,
            differing,
        })
    }
}
