//! Times one stage at a time on frames held in memory, and races it against its plain twin.

mod runner;
mod stage;

use std::time::{Duration, Instant};

use serde::Serialize;

use self::runner::{Prepared, Runner};
pub use self::stage::{Kernel, Stage};
use crate::{
    image::FrameView,
    pipeline::{Analysis, Error, Gpu, Params, Processed},
    telemetry::Spread,
};

/// A stage's time, beside its plain twin's if it has one.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct Comparison {
    #[serde(rename = "kernel")]
    pub stage: Stage,
    pub median_us: f64,
    #[serde(flatten)]
    pub twin: Option<Twin>,
}

#[derive(Clone, Copy, Debug, Serialize)]
pub struct Twin {
    /// Its best time.
    pub scalar_us: f64,
    pub speedup: f64,
    /// Whether the two wrote the same.
    pub equal: bool,
}

/// Frames, with each stage's input prepared ahead.
pub struct Bench<'a> {
    params: Params,
    inputs: Vec<Prepared<'a>>,
    /// A lone frame's earlier analysis, which knows the frame before it.
    earlier: Option<&'a Analysis>,
    gpu: Option<Gpu>,
}

impl<'a> Bench<'a> {
    /// Prepares to run `stages` on `frames`, of which there must be at least one.
    pub fn new(
        frames: impl IntoIterator<Item = FrameView<'a>>,
        params: &Params,
        stages: &[Stage],
    ) -> Result<Self, Error> {
        let needs_gpu =
            stages.iter().any(|stage| matches!(stage, Stage::Kernel(kernel) if kernel.is_on_gpu()));
        let mut gpu = needs_gpu.then(Gpu::new).transpose()?;
        let inputs = frames.into_iter().map(|frame| Prepared::new(frame, params, stages, gpu.as_mut()));
        Ok(Self { params: params.clone(), inputs: inputs.collect::<Result<_, _>>()?, earlier: None, gpu })
    }

    /// Runs `stage` on the frames in turn, until `enough(runs, elapsed)`.
    ///
    /// Returns each run's time, and what the last one found if the stage is an analysis.
    pub fn time(
        &mut self,
        stage: Stage,
        enough: impl Fn(usize, Duration) -> bool,
    ) -> Result<(Vec<Duration>, Analysis), Error> {
        let mut runner = Runner::new(stage, &self.params, false)?;
        self.repeat(&mut runner, enough).map(|times| (times, runner.written.analysis))
    }

    /// Puts `times` that [`time`](Self::time) gave for `stage` beside those of its twin.
    pub fn compare(&mut self, stage: Stage, times: &[Duration]) -> Result<Comparison, Error> {
        let median_us = Spread::of(times.iter().copied()).unwrap_or_default().median_ms * 1e3;
        let (mut own, mut plain) =
            (Runner::new(stage, &self.params, false)?, Runner::new(stage, &self.params, true)?);
        if !plain.has_twin() {
            return Ok(Comparison { stage, median_us, twin: None });
        }
        // The best of a few runs, so that one interruption cannot flatter the speed-up.
        let plain_times = self.repeat(&mut plain, |runs, elapsed| runs >= 3 || elapsed.as_millis() > 60)?;
        self.repeat(&mut own, |runs, _| runs == plain_times.len())?;
        let scalar_us = plain_times.into_iter().min().unwrap_or_default().as_secs_f64() * 1e6;
        let twin =
            Twin { scalar_us, speedup: scalar_us / median_us.max(1e-3), equal: own.written == plain.written };
        Ok(Comparison { stage, median_us, twin: Some(twin) })
    }

    fn repeat(
        &mut self,
        runner: &mut Runner,
        enough: impl Fn(usize, Duration) -> bool,
    ) -> Result<Vec<Duration>, Error> {
        let (mut times, began) = (Vec::new(), Instant::now());
        while times.is_empty() || !enough(times.len(), began.elapsed()) {
            match self.earlier {
                Some(earlier) => runner.analyzer.recall(earlier),
                None => runner.analyzer.advance(),
            }
            let start = Instant::now();
            runner.run(&self.inputs[times.len() % self.inputs.len()], self.gpu.as_mut())?;
            times.push(start.elapsed());
        }
        Ok(times)
    }
}

/// Times each stage that `result` used for a moment, on its frame and beside its twin.
/// Both run on one thread, so that the speed-up is that of the vectors.
pub fn sample(result: &Processed) -> Result<Vec<Comparison>, Error> {
    let params = Params { threads: Some(1), ..result.job.params.clone() };
    let stages = Stage::usual(&params, [params.detector]);
    let mut bench = Bench::new([result.frame.view()], &params, &stages)?;
    bench.earlier = result.side(false).map(|(_, analysis)| analysis);
    let measure = |stage| {
        let (times, _) =
            bench.time(stage, |runs, elapsed| runs >= 15 || (runs >= 3 && elapsed.as_millis() > 30))?;
        bench.compare(stage, &times)
    };
    stages.into_iter().map(measure).collect()
}
