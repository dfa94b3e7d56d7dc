//! Sums up the statistics.

use std::{
    collections::BTreeMap,
    time::{Duration, Instant},
};

use serde::Serialize;

use super::{Cause, Health, Limit, Losses, Outages, Spread, Stalls, Statistics, Step, verdict::Evidence};
use crate::source::{Kind, Mode, Rate, SourceInfo, camera::Control};

/// What the statistics alone do not tell.
#[derive(Default)]
pub(crate) struct Conditions<'a> {
    pub source: Option<&'a SourceInfo>,
    pub controls: &'a [Control],
    /// Whether reading a frame from it is mostly decoding, as for a movie.
    pub source_decodes: bool,
    /// When the source gave its last frame, if it has ended.
    pub ended: Option<Instant>,
    /// Whether it has stalled or failed.
    pub is_silent: bool,
    /// How long an outage that is still going on has lasted.
    pub away_for: Option<Duration>,
    /// Whether a file is being replayed at the times that its frames were taken.
    pub keeps_recorded_times: bool,
}

/// Frame rates, times and losses, with a verdict.
#[derive(Clone, Debug, Default, Serialize, serde::Deserialize)]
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
    /// The times when it was late.
    pub stalls: Stalls,
    /// How the CPU was doing.
    pub machine: Health,
    /// The times of each step that took place.
    pub timings: BTreeMap<Step, Spread>,
    /// What sets the frame rate.
    pub limited_by: Limit,
    /// Why it does.
    pub cause: Cause,
    /// That, and what to try, in a sentence.
    pub verdict: String,
    /// Whether this build is unoptimised or has its checks on, which makes every time too long.
    pub debug_build: bool,
}

impl Profile {
    /// Sums up the last `span` of `statistics`, or all that they hold. Counts are always totals.
    pub(crate) fn of(statistics: &Statistics, conditions: &Conditions<'_>, span: Option<Duration>) -> Self {
        let (source, now) = (conditions.source, conditions.ended.unwrap_or_else(Instant::now));
        let cutoff = span.and_then(|span| now.checked_sub(span));
        let series = |step: Step| &statistics.series[step as usize];
        let rate = |step| series(step).rate(cutoff, now);
        let spread = |step| Some((step, Spread::of(series(step).since(cutoff).map(|(_, time)| time))?));
        let last_step = if statistics.count(Step::Paint) > 0 { Step::Paint } else { Step::Processing };
        let mut profile = Self {
            source: source.map(|info| info.name.clone()).unwrap_or_default(),
            mode: source.map(|info| info.mode),
            fps: (rate(last_step) * 100.0).round() / 100.0,
            source_fps: (rate(Step::CaptureWait) * 100.0).round() / 100.0,
            nominal_fps: source.and_then(|info| info.mode.rate).map(Rate::fps),
            captured: statistics.count(Step::CaptureWait),
            frames: statistics.count(Step::Processing),
            lost: statistics.lost,
            outages: statistics.outages,
            stalls: statistics.stalls,
            machine: Health::over(
                statistics.health.iter().filter(|sample| Some(sample.0) > cutoff).map(|sample| sample.1),
            ),
            timings: Step::ALL.into_iter().filter_map(spread).collect(),
            debug_build: cfg!(debug_assertions),
            ..Self::default()
        };
        let kind = source.map(|info| info.kind);
        if let Some(away) = conditions.away_for {
            let fps = profile.nominal_fps.filter(|_| kind == Some(Kind::Camera)).unwrap_or(0.0);
            profile.outages.extend([away]);
            profile.lost.outage += (away.as_secs_f64() * fps) as u64;
        }
        let verdict = Evidence::new(&profile, statistics, conditions, cutoff, now).judge();
        (profile.limited_by, profile.cause, profile.verdict) = verdict;
        profile
    }
}
