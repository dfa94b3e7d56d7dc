//! Sums up the telemetry, and says what limits the frame rate.

use std::{
    collections::BTreeMap,
    time::{Duration, Instant},
};

use serde::Serialize;

use super::{Losses, Outages, Status, Step, Telemetry, monitor::Series};
use crate::source::{Kind, Mode, Rate};

/// A stage that passes on less than this share of what it is given is holding frames back.
const KEEPING_UP: f64 = 0.95;

/// The part of the way that sets the frame rate.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Limit {
    /// Every frame that comes is shown.
    #[default]
    Source,
    /// MJPEG decoding.
    Decode,
    /// The kernels.
    Processing,
    /// The window.
    Display,
}

/// The usual, the occasional and the worst of some times, in milliseconds.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub struct Spread {
    /// The median.
    pub median_ms: f64,
    /// The 95th percentile.
    pub p95_ms: f64,
    /// The longest.
    pub worst_ms: f64,
}

impl Spread {
    /// The spread of `times`, if there are any.
    pub fn of(times: impl IntoIterator<Item = Duration>) -> Option<Self> {
        let mut times: Vec<_> = times.into_iter().collect();
        times.sort_unstable();
        let last = times.len().checked_sub(1)?;
        let at = |percent: usize| times[(last * percent + 50) / 100].as_nanos() as f64 / 1e6;
        Some(Self { median_ms: at(50), p95_ms: at(95), worst_ms: at(100) })
    }
}

/// Frame rates, times and losses, with a verdict.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Profile {
    /// The source's name.
    pub source: String,
    /// The mode that it granted.
    pub mode: Option<Mode>,
    /// Frames a second that got all of the way: painted in a window, and otherwise processed.
    pub fps: f64,
    /// Frames a second that the source gave.
    pub source_fps: f64,
    /// Frames a second that the source claims.
    pub nominal_fps: Option<f64>,
    /// The frames that the source gave.
    pub captured: u64,
    /// The frames that were processed.
    pub frames: u64,
    /// The frames lost, by cause.
    pub lost: Losses,
    /// The times when the source gave nothing.
    pub outages: Outages,
    /// The times of each step that took place.
    pub timings: BTreeMap<Step, Spread>,
    /// What sets the frame rate.
    pub limited_by: Limit,
    /// That, and what to try, in a sentence.
    pub verdict: String,
    /// Whether this build is unoptimised or has its checks on, which makes every time too long.
    pub debug_build: bool,
}

impl Series {
    fn since(&self, cutoff: Option<Instant>) -> impl DoubleEndedIterator<Item = (Instant, Duration)> + Clone {
        // A very slow source has too few frames in any short span.
        let recent = self.latest.partition_point(|&(end, _)| Some(end) < cutoff);
        self.latest.range(recent.min(self.latest.len().saturating_sub(3))..).copied()
    }

    fn mean_seconds(&self, cutoff: Option<Instant>) -> f64 {
        let times = self.since(cutoff).map(|(_, time)| time.as_secs_f64());
        times.clone().sum::<f64>() / times.count().max(1) as f64
    }

    /// Events a second. Silence at the end counts once it is longer than two of the intervals.
    fn rate(&self, cutoff: Option<Instant>, now: Instant) -> f64 {
        let mut ends = self.since(cutoff).map(|(end, _)| end);
        let intervals = ends.clone().count().saturating_sub(1) as f64;
        let Some((first, last)) = ends.next().zip(ends.next_back()) else { return 0.0 };
        let span = (last - first).as_secs_f64();
        let silence = (now.saturating_duration_since(last).as_secs_f64() - 2.0 * span / intervals).max(0.0);
        intervals / (span + silence).max(1e-9)
    }
}

impl Profile {
    /// Sums up the last `span` of `telemetry`, or all that it holds. Counts are always totals.
    pub fn of(telemetry: &Telemetry, span: Option<Duration>) -> Self {
        let ended = telemetry.last_heard.filter(|_| telemetry.status == Status::Ended);
        let now = ended.unwrap_or_else(Instant::now);
        let cutoff = span.and_then(|span| now.checked_sub(span));
        let series = |step: Step| &telemetry.series[step as usize];
        let rate = |step| series(step).rate(cutoff, now);
        let spread = |step| Some((step, Spread::of(series(step).since(cutoff).map(|(_, time)| time))?));
        let source = telemetry.source.as_ref();
        let last_step = if telemetry.count(Step::Paint) > 0 { Step::Paint } else { Step::Processing };
        let (lost, outages) = telemetry.losses();
        let mut profile = Self {
            source: source.map(|info| info.name.clone()).unwrap_or_default(),
            mode: source.map(|info| info.mode),
            fps: (rate(last_step) * 100.0).round() / 100.0,
            source_fps: (rate(Step::CaptureWait) * 100.0).round() / 100.0,
            nominal_fps: source.and_then(|info| info.mode.rate).map(Rate::fps),
            captured: telemetry.count(Step::CaptureWait),
            frames: telemetry.count(Step::Processing),
            lost,
            outages,
            timings: Step::ALL.into_iter().filter_map(spread).collect(),
            debug_build: cfg!(debug_assertions),
            ..Self::default()
        };
        let busy = [Step::Decode, Step::Processing]
            .map(|step| rate(step) * series(step).mean_seconds(cutoff))
            .iter()
            .sum();
        let is_silent = telemetry.stall().is_some()
            || matches!(telemetry.status, Status::Retrying(_) | Status::Failed(_));
        (profile.limited_by, profile.verdict) = match is_silent {
            true => {
                (Limit::Source, "The source has stopped giving frames: check it and its connection.".into())
            }
            false => profile.judge(rate(Step::Processing), busy, telemetry),
        };
        if !is_silent && telemetry.last_outage_end > cutoff {
            profile.name_outages(source.map(|info| info.kind));
        }
        profile
    }

    /// An outage lowers the average rate, which would otherwise be put down to the light or the mode.
    fn name_outages(&mut self, kind: Option<Kind>) {
        let advice = match kind {
            Some(Kind::Camera) => "check its cable and its power",
            Some(Kind::File) => "that was when it was recorded",
            _ => "look at the program or the link that feeds it",
        };
        let outages = format!("The source had {}: {advice}.", self.outages);
        self.verdict =
            if self.limited_by == Limit::Source { outages } else { format!("{} {outages}", self.verdict) };
    }

    fn median(&self, step: Step) -> f64 {
        self.timings.get(&step).map_or(0.0, |spread| spread.median_ms)
    }

    /// `busy` is the share of the time that the processing thread spent working.
    fn judge(&self, processed_fps: f64, busy: f64, telemetry: &Telemetry) -> (Limit, String) {
        let kind = telemetry.source.as_ref().map_or(Kind::Pipe, |info| info.kind);
        let (decode, processing, offered) =
            (self.median(Step::Decode), self.median(Step::Processing), self.source_fps);
        let capacity = 1000.0 / (decode + processing).max(1e-6);
        // Frames also go missing when they come in bursts, which is no fault of the thread that takes them.
        let overloaded = processed_fps < KEEPING_UP * offered && busy > 0.6;
        let behind = format!("too slow for the source's {offered:.0} fps");
        if overloaded && decode > processing {
            let advice = "try an uncompressed format or a smaller size";
            return (Limit::Decode, format!("Decoding takes {decode:.1} ms a frame, {behind}: {advice}."));
        }
        if overloaded {
            let advice = "try a smaller size or region, more threads, or fewer views";
            return (
                Limit::Processing,
                format!("Processing takes {processing:.1} ms a frame, {behind}: {advice}."),
            );
        }
        if self.fps < KEEPING_UP * processed_fps.min(offered) && self.lost.display > 0 {
            let advice = "try fewer tiles, a smaller window, or a faster screen";
            let shown = self.fps;
            return (
                Limit::Display,
                format!("The display shows {shown:.0} of {processed_fps:.0} frames a second: {advice}."),
            );
        }
        let verdict = match self.nominal_fps.filter(|nominal| offered < 0.9 * nominal) {
            _ if offered == 0.0 => "The source has not given enough frames to tell.".into(),
            Some(nominal) => {
                let advice = match kind {
                    Kind::Camera if self.lost.driver * 10 > self.captured => {
                        "its driver loses frames, so try a smaller mode or another port"
                    }
                    Kind::Camera => "add light, or turn off its exposure auto priority (dynamic frame rate)",
                    Kind::Pipe => "look at the program or the link that feeds the pipe",
                    Kind::File if telemetry.keeps_recorded_times => "that is how it was recorded",
                    Kind::File | Kind::Synthetic => "it cannot be read any faster at this size",
                };
                format!("The source gives {offered:.1} of its nominal {nominal:.0} fps: {advice}.")
            }
            None => format!(
                "The source sets the pace at {offered:.0} fps, and processing has room for {capacity:.0}: try a faster mode."
            ),
        };
        (Limit::Source, verdict)
    }
}
