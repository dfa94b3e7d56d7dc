//! Times one stage at a time on frames held in memory, and races it against its plain twin.

mod runner;
mod stage;

use std::time::{Duration, Instant};

use crossbeam_channel::{Receiver, unbounded};
use serde::Serialize;

use self::runner::{Prepared, Runner};
pub use self::stage::{Kernel, Stage};
use crate::{
    image::FrameView,
    kernels::SimdLevel,
    pipeline::{Analysis, Error, Gpu, MinMaxDevice, Params, Processed},
    telemetry::Spread,
};

/// The longest that a sample may hold up its caller.
const LONGEST_SAMPLE: Duration = Duration::from_millis(1800);

/// A stage's time, beside its plain twin's if it has one.
#[derive(Clone, Copy, Debug, Serialize, serde::Deserialize)]
pub struct Comparison {
    #[serde(rename = "kernel")]
    pub stage: Stage,
    pub median_us: f64,
    #[serde(flatten)]
    pub twin: Option<Twin>,
}

#[derive(Clone, Copy, Debug, Serialize, serde::Deserialize)]
pub struct Twin {
    /// The stage's own median on one thread, as the twin has only one.
    pub one_thread_us: f64,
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
        let mut runner = Runner::new(stage, &self.params)?;
        self.repeat(&mut runner, enough).map(|times| (times, runner.written.analysis))
    }

    /// Puts `times` that [`time`](Self::time) gave for `stage` beside those of its twin.
    pub fn compare(&mut self, stage: Stage, times: &[Duration]) -> Result<Comparison, Error> {
        let median_us = warm_median_us(times);
        let alone = Params { threads: Some(1), ..self.params.clone() };
        let plainly = Params { simd: Some(SimdLevel::scalar()), minmax: MinMaxDevice::Cpu, ..alone.clone() };
        let (mut own, mut plain) = (Runner::new(stage, &alone)?, Runner::new(stage, &plainly)?);
        if !plain.has_twin() {
            return Ok(Comparison { stage, median_us, twin: None });
        }
        let plain_times = self.repeat(&mut plain, briefly)?;
        self.repeat(&mut own, |runs, _| runs == plain_times.len())?;
        let (equal, scalar_us) = (own.written == plain.written, warm_median_us(&plain_times));
        let one_thread_us = match self.params.thread_count() {
            1 => median_us,
            _ => warm_median_us(&self.repeat(&mut own, briefly)?),
        };
        let twin = Twin { one_thread_us, scalar_us, speedup: scalar_us / one_thread_us.max(1e-3), equal };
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

/// Enough runs for a median, unless they are slow.
fn briefly(runs: usize, elapsed: Duration) -> bool {
    runs >= 16 || elapsed.as_millis() > if runs > 1 { 30 } else { 150 }
}

fn warm_median_us(times: &[Duration]) -> f64 {
    Spread::when_warm(times).median_ms * 1e3
}

/// Times each stage that `result` used for a moment, on its frame and one thread, beside its twin.
///
/// The comparisons come as they are made. No more are made once the receiver is dropped.
fn start_sample(result: Processed) -> Receiver<Result<Comparison, Error>> {
    let (sender, comparisons) = unbounded();
    std::thread::spawn(move || {
        let params = Params { threads: Some(1), ..result.job.params.clone() };
        let measure = |stage| {
            let mut bench = Bench::new([result.frame.view()], &params, &[stage])?;
            bench.earlier = result.side(false).map(|(_, analysis)| analysis);
            let (times, _) = bench.time(stage, briefly)?;
            bench.compare(stage, &times)
        };
        Stage::usual(&params, [params.detector])
            .into_iter()
            .try_for_each(|stage| sender.send(measure(stage)))
            .ok();
    });
    comparisons
}

/// Every comparison of that kind, however long they take.
pub fn sample(result: Processed) -> Result<Vec<Comparison>, Error> {
    start_sample(result).iter().collect()
}

/// Those that are ready within two seconds, and whether that is all of them.
pub fn sample_briefly(result: Processed) -> Result<(Vec<Comparison>, bool), Error> {
    let (comparisons, deadline) = (start_sample(result), Instant::now() + LONGEST_SAMPLE);
    let ready: Result<_, _> = std::iter::from_fn(|| comparisons.recv_deadline(deadline).ok()).collect();
    Ok((ready?, Instant::now() < deadline))
}
