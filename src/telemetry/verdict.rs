//! What limits the frame rate, going by what was measured.

use std::time::{Duration, Instant};

use serde::Serialize;

use super::{
    Conditions, Event, Gap, Losses, Outages, Profile, Stalls, Statistics, Step, Throttle, advice::Adviser,
};
use crate::{source::Kind, text::list};

/// A step that passes on less than this share of what it is given is holding frames back.
const KEEPING_UP: f64 = 0.95;
/// A source that gives less than this share of its nominal rate is slow.
const ON_TIME: f64 = 0.9;
/// Less than this share of the frames, or of the time, is not worth a verdict.
const NEGLIGIBLE: f64 = 0.03;

/// The part of the way that sets the frame rate.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Limit {
    /// Every frame that comes is shown.
    #[default]
    Source,
    /// Decoding MJPEG, a movie or pictures.
    Decode,
    /// The kernels.
    Processing,
    /// The way to a remote window.
    Link,
    /// The window.
    Display,
}

/// Why the frame rate is what it is.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, serde::Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Cause {
    /// Nothing is wrong: the source sets the pace.
    #[default]
    Pace,
    /// The source is steadily slower than it claims.
    SlowSource,
    /// It is late now and then.
    Stalls,
    /// It was away, or is.
    Outage,
    /// Its frames are damaged.
    Corrupt,
    /// Its driver loses frames.
    Driver,
    /// Decoding is too slow.
    Decode,
    /// The kernels are.
    Processing,
    /// Min/max on the GPU is.
    Gpu,
    /// One of those is, on a CPU that is too hot or short of power.
    Throttling,
    /// The race takes its time.
    Race,
    /// Pictures for a remote window take too long to make.
    Encode,
    /// They take too long to send.
    Link,
    /// The window cannot paint every result.
    Display,
}

type Finding = (Limit, Cause, String);

/// The measurements of the span that is judged.
pub(super) struct Evidence<'a> {
    profile: &'a Profile,
    statistics: &'a Statistics,
    conditions: &'a Conditions<'a>,
    adviser: Adviser<'a>,
    cutoff: Option<Instant>,
    now: Instant,
    kind: Kind,
    lost: Losses,
    outages: Outages,
    stalls: Stalls,
    stalled: Duration,
}

impl<'a> Evidence<'a> {
    pub fn new(
        profile: &'a Profile,
        statistics: &'a Statistics,
        conditions: &'a Conditions<'a>,
        cutoff: Option<Instant>,
        now: Instant,
    ) -> Self {
        let (mut lost, mut outages, mut stalls, mut stalled) =
            <(Losses, Outages, Stalls, Duration)>::default();
        for event in &statistics.troubles {
            match *event {
                Event::Lost(cause, count, at) if Some(at) > cutoff => *lost.of(cause) += count,
                Event::Gap(Gap::Outage, start, length) if Some(start + length) > cutoff => {
                    outages.extend([length])
                }
                Event::Gap(Gap::Stall, start, length) if Some(start + length) > cutoff => {
                    stalls.extend([length]);
                    stalled += length;
                }
                _ => {}
            }
        }
        let kind = conditions.source.map_or(Kind::Pipe, |info| info.kind);
        let adviser = Adviser {
            conditions,
            kind,
            effort: statistics.effort,
            has_window: statistics.count(Step::Paint) > 0,
        };
        Self { profile, statistics, conditions, adviser, cutoff, now, kind, lost, outages, stalls, stalled }
    }

    /// The first finding is the cause, and the sentences are those of all.
    pub fn judge(&self) -> Finding {
        if self.conditions.is_silent {
            let stopped = "The source has stopped giving frames: check it and its connection.".into();
            return self.corruption().unwrap_or((Limit::Source, Cause::Outage, stopped));
        }
        let (overload, slow_source) = (self.overload(), self.slow_source());
        let is_undecoded = slow_source.as_ref().is_some_and(|finding| finding.0 == Limit::Decode);
        let stalls = self.stalling().filter(|_| !is_undecoded);
        let all = [
            overload,
            self.link(),
            self.display(),
            self.corruption(),
            self.driver(),
            self.outage(),
            stalls,
            slow_source,
        ];
        let mut findings: Vec<_> = all.into_iter().flatten().collect();
        if findings.is_empty() {
            findings.push(self.pace());
        }
        if let Some(throttling) = self.throttling() {
            let is_the_cause = matches!(findings[0].1, Cause::Decode | Cause::Processing);
            findings.insert(
                if is_the_cause { 0 } else { findings.len() },
                (findings[0].0, Cause::Throttling, throttling),
            );
        }
        let sentences: Vec<_> = findings.iter().map(|finding| finding.2.as_str()).collect();
        (findings[0].0, findings[0].1, sentences.join(" "))
    }

    fn median(&self, step: Step) -> f64 {
        self.profile.timings.get(&step).map_or(0.0, |spread| spread.median_ms)
    }

    fn rate(&self, step: Step) -> f64 {
        self.statistics.series[step as usize].rate(self.cutoff, self.now)
    }

    /// The frames that have been through `step` in the span.
    fn frames(&self, step: Step) -> u64 {
        self.statistics.series[step as usize].latest.iter().filter(|time| Some(time.0) > self.cutoff).count()
            as u64
    }

    fn decoders(&self) -> f64 {
        self.statistics.effort.decoders.max(1) as f64
    }

    fn gpu_ms(&self) -> Option<f64> {
        let time =
            [Step::GpuUpload, Step::GpuCompute, Step::GpuReadback].map(|step| self.median(step)).iter().sum();
        (time > 0.5 * self.median(Step::Processing)).then_some(time)
    }

    fn overload(&self) -> Option<Finding> {
        let load =
            |step: Step| self.rate(step) * self.statistics.series[step as usize].mean_seconds(self.cutoff);
        let busy = load(Step::Decode) / self.decoders() + load(Step::Processing) + load(Step::Race);
        let (offered, done) = (self.profile.source_fps, self.rate(Step::Processing));
        // Frames also go missing when they come in bursts, which is no fault of the thread that takes them.
        let least_busy = if self.statistics.effort.is_comparing { 0.2 } else { 0.6 };
        if done >= KEEPING_UP * offered || busy <= least_busy {
            return None;
        }
        let (decode, processing) = (self.median(Step::Decode), self.median(Step::Processing));
        let behind = format!("too slow for the source's {offered:.0} fps");
        Some(if load(Step::Race) > load(Step::Processing) {
            (
                Limit::Processing,
                Cause::Race,
                "The race times every frame three ways, so it leaves some out.".into(),
            )
        } else if decode / self.decoders() > processing {
            let advice = self.adviser.on_decoding(done);
            (
                Limit::Decode,
                Cause::Decode,
                format!("Decoding takes {decode:.1} ms a frame, {behind}: {advice}."),
            )
        } else if let Some(gpu) = self.gpu_ms() {
            let sentence = format!(
                "Min/max on the GPU takes {gpu:.1} of the {processing:.1} ms a frame, {behind}: use --minmax cpu."
            );
            (Limit::Processing, Cause::Gpu, sentence)
        } else {
            let advice = self.adviser.on_processing(done / offered);
            (
                Limit::Processing,
                Cause::Processing,
                format!("Processing takes {processing:.1} ms a frame, {behind}: {advice}."),
            )
        })
    }

    fn link(&self) -> Option<Finding> {
        let (sent, done) = (self.rate(Step::Encode), self.rate(Step::Processing));
        let (encoding, sending) = (self.median(Step::Encode), self.median(Step::Send));
        let (cause, why) = match encoding * sent > 600.0 {
            true => (Cause::Encode, format!("encoding one takes {encoding:.1} ms")),
            false if sending * sent > 600.0 => (Cause::Link, format!("sending one takes {sending:.0} ms")),
            false => (Cause::Link, "each waits for the link's round trip".into()),
        };
        let sentence = format!(
            "The link carries {sent:.0} of the board's {done:.0} frames a second, as {why}. The board's figures are not affected."
        );
        (sent < KEEPING_UP * done && self.lost.link > 2).then_some((Limit::Link, cause, sentence))
    }

    fn display(&self) -> Option<Finding> {
        let last_before =
            if self.statistics.count(Step::Encode) > 0 { Step::Encode } else { Step::Processing };
        let (shown, done) = (self.profile.fps, self.rate(last_before));
        (shown < KEEPING_UP * done.min(self.profile.source_fps) && self.lost.display > 2).then(|| {
            let advice = "try fewer tiles, a smaller window, or a faster screen";
            (
                Limit::Display,
                Cause::Display,
                format!("The display shows {shown:.0} of {done:.0} frames a second: {advice}."),
            )
        })
    }

    /// The frames that the source should have given in the span, if `lost` are enough of them to matter.
    fn out_of(&self, lost: u64) -> Option<u64> {
        let Losses { driver, corrupt, decode, processing, .. } = self.lost;
        let all = self.frames(Step::Processing) + driver + corrupt + decode + processing;
        (lost as f64 > NEGLIGIBLE * all as f64).then_some(all)
    }

    fn corruption(&self) -> Option<Finding> {
        let (corrupt, all) = (self.lost.corrupt, self.out_of(self.lost.corrupt)?);
        Some((
            Limit::Source,
            Cause::Corrupt,
            format!("{corrupt} of {all} frames were corrupt: {}.", self.adviser.on_damage()),
        ))
    }

    fn driver(&self) -> Option<Finding> {
        let (lost, all) = (self.lost.driver, self.out_of(self.lost.driver)?);
        Some((
            Limit::Source,
            Cause::Driver,
            format!("The driver lost {lost} of {all} frames: {}.", self.adviser.on_damage()),
        ))
    }

    fn outage(&self) -> Option<Finding> {
        let advice =
            if self.kind == Kind::File { "that was when it was recorded" } else { self.adviser.on_gaps() };
        (self.outages.count > 0)
            .then(|| (Limit::Source, Cause::Outage, format!("The source had {}: {advice}.", self.outages)))
    }

    fn stalling(&self) -> Option<Finding> {
        let span = self.frames(Step::CaptureWait) as f64 / self.profile.source_fps.max(1e-3);
        (self.stalled.as_secs_f64() > NEGLIGIBLE * span).then(|| {
            (
                Limit::Source,
                Cause::Stalls,
                format!("The source had {}: {}.", self.stalls, self.adviser.on_gaps()),
            )
        })
    }

    fn slow_source(&self) -> Option<Finding> {
        let offered = self.profile.source_fps;
        let nominal =
            self.profile.nominal_fps.filter(|&nominal| offered > 0.0 && offered < ON_TIME * nominal)?;
        // Gaps and lost frames lower the rate too, but not the source's own pace.
        let wait_ms = 1000.0 * self.statistics.waits.mean_seconds(self.cutoff);
        let is_slow =
            wait_ms * nominal > 1000.0 * if self.kind.is_on_demand() { ON_TIME } else { 1.0 / ON_TIME };
        let is_explained = self.lost.corrupt + self.outages.count + self.stalls.count > 0;
        let why = match self.kind {
            Kind::File if is_slow && self.conditions.source_decodes => {
                let advice = "make a smaller copy of it, or one in Y4M or MJPEG";
                let sentence = format!(
                    "Decoding the file takes {wait_ms:.1} ms a frame, too slow for its {nominal:.0} fps: {advice}."
                );
                return Some((Limit::Decode, Cause::Decode, sentence));
            }
            _ if is_slow => self.adviser.on_slow_source(wait_ms),
            Kind::File if !is_explained && self.conditions.keeps_recorded_times => {
                "that is how it was recorded".into()
            }
            Kind::File if !is_explained && self.conditions.source_decodes => {
                "it takes a moment to start again at each end".into()
            }
            Kind::File | Kind::Synthetic if !is_explained => {
                "this machine cannot keep that time, so give a lower --fps".into()
            }
            _ => return None,
        };
        Some((
            Limit::Source,
            Cause::SlowSource,
            format!("The source gives {offered:.1} of its nominal {nominal:.0} fps: {why}."),
        ))
    }

    fn pace(&self) -> Finding {
        let (offered, processing) = (self.profile.source_fps, self.median(Step::Processing));
        let room = 1000.0 / (self.median(Step::Decode) / self.decoders() + processing).max(1e-6);
        let advice =
            self.adviser.on_pace(offered, room).map(|advice| format!(": {advice}")).unwrap_or_default();
        let gpu = self
            .gpu_ms()
            .map(|gpu| format!(" Min/max on the GPU takes {gpu:.1} of the {processing:.1} ms a frame."));
        let sentence = match offered > 0.0 && processing > 0.0 {
            true => format!(
                "The source sets the pace at {offered:.0} fps, and processing has room for {room:.0}{advice}.{}",
                gpu.unwrap_or_default()
            ),
            false => "The source has not given enough frames to tell.".into(),
        };
        (Limit::Source, Cause::Pace, sentence)
    }

    fn throttling(&self) -> Option<String> {
        let machine = &self.profile.machine;
        let (why, cure) = match machine.throttled? {
            Throttle::Heat => ("heat", "give it a heat sink or a fan"),
            Throttle::Power => ("a low voltage", "use a stronger power supply or a shorter cable"),
        };
        let figures = list([machine.temperature(), machine.clock()].into_iter().flatten());
        let figures = if figures.is_empty() { figures } else { format!(" ({figures})") };
        Some(format!("The CPU is throttled by {why}{figures}: {cure}."))
    }
}
