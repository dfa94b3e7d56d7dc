//! `framescope profile`: the live pipeline without a window, and what limits it.

use std::{
    fmt::Write,
    time::{Duration, Instant},
};

use anyhow::{Result, bail, ensure};
use clap::ArgMatches;

use super::{
    Input, Shortfall, bench,
    gate::GateArguments,
    outputs::{self, Outputs, Pictures},
    print, remark, signals,
};
use crate::{
    bench::{Comparison, sample_briefly},
    export::{Recorder, Saves},
    link::Summary,
    pipeline::{Countdown, Job, Processed, RunLimit, Session, SharedState, Wanted},
    source::Spec,
    telemetry::{Figures, Profile, Sensors, Statistics, Step},
};

const USUAL_DURATION: Duration = Duration::from_secs(5);
/// The frames whose times are kept: half an hour of a usual camera.
const HISTORY: usize = 1 << 16;
const POLL: Duration = Duration::from_millis(50);

/// The job that is done on each frame.
#[derive(Clone, Copy, Default, clap::ValueEnum, serde::Serialize)]
#[serde(rename_all = "lowercase")]
enum Stage {
    /// The detector's result and the figures
    #[default]
    Pipeline,
    /// Those, with the colour, the magnitude and the scopes: the window's first screen
    Window,
}

#[derive(clap::Args)]
pub(super) struct Arguments {
    /// The job to measure
    #[arg(long, value_enum, default_value_t)]
    stage: Stage,
    #[command(flatten)]
    live: Live,
    #[command(flatten)]
    gate: GateArguments,
}

impl From<Live> for Arguments {
    fn from(live: Live) -> Self {
        Self { stage: Stage::default(), live, gate: GateArguments::default() }
    }
}

/// What a live run takes, with or without a window.
#[derive(clap::Args)]
pub(super) struct Live {
    /// Stop after this long; without a window, 5 unless --frames is given
    #[arg(long, value_name = "N", value_parser = duration)]
    pub seconds: Option<Duration>,
    #[command(flatten)]
    pub outputs: Outputs,
    #[command(flatten)]
    pub input: Input,
}

fn duration(text: &str) -> Result<Duration, &'static str> {
    let seconds = text.parse().ok().filter(|&seconds| seconds > 0.0);
    seconds
        .and_then(|seconds| Duration::try_from_secs_f64(seconds).ok())
        .ok_or("give a number of seconds above 0")
}

pub(super) fn run(arguments: &Arguments, matches: &ArgMatches) -> Result<()> {
    let Arguments { stage, live: Live { seconds, outputs, input }, gate } = arguments;
    let plan = input.plan(matches)?;
    let mut claims = plan.claims()?;
    let gate = gate.open(&mut claims)?;
    signals::catch(|| ())?;
    let saves = outputs.start(claims, &plan, Pictures::default())?;
    let origin = plan.origin(Spec::Automatic);
    let mut job = Job { params: plan.params.clone(), ..Job::default() };
    match stage {
        Stage::Pipeline => job.wanted.only_channel = true,
        Stage::Window => job.wanted = Wanted::first_screen(),
    }
    let state = SharedState::new(Statistics::new(HISTORY, saves.trace_sink()).headless(), || ());
    let session = Session::start(origin.tapped(saves.recording(Recorder::tap)), job, state);

    let (frames, mut last) = (plan.frames, None);
    let duration = seconds.or(frames.is_none().then_some(USUAL_DURATION));
    let ending = watch(&session, RunLimit { frames, duration }, &saves, &mut last);
    let (profile, remarks) = {
        let state = session.state().lock();
        let notice = state.source.as_ref().and_then(|source| source.notice.clone());
        (state.profile(None), [notice, state.warning.clone()])
    };
    session.finish();
    let finished = outputs::finish(&saves);
    remarks.into_iter().flatten().for_each(remark);
    let Some(last) = last else {
        ending?;
        bail!("no frames came from the source; lost: {}", profile.lost);
    };

    let summary = Summary::of(profile, Some(&last));
    let (kernels, are_all) = sample_briefly(last)?;
    if !are_all {
        remark("some kernels take too long on this frame to be timed here; `framescope bench` has them all");
    }
    let mut report = serde_json::to_value(&summary)?;
    (report["stage"], report["kernels"]) = (serde_json::to_value(stage)?, serde_json::to_value(&kernels)?);
    let figures: Figures = serde_json::from_value(report.clone())?;
    let (failures, differences) = (gate.failures(&figures), gate.table(&figures));
    let printed = if outputs.json {
        differences
            .iter()
            .for_each(|table| remark(format_args!("beside the baseline:\n{}", table.trim_end())));
        print(report)
    } else {
        let differences = differences.map(|table| format!("\n\n{}", table.trim_end())).unwrap_or_default();
        print(table(&summary, &kernels)? + &differences)
    };
    ending.and(finished)?;
    ensure!(failures.is_empty(), Shortfall(failures.join("; ")));
    printed
}

/// Takes results as a window would, and keeps the `last`, until it is time to stop.
fn watch(session: &Session, limit: RunLimit, saves: &Saves, last: &mut Option<Processed>) -> Result<()> {
    let (mut countdown, mut sensors) = (Countdown::new(limit), Sensors::default());
    loop {
        let ending = countdown.check(&session.state().lock());
        // The last result may still be waiting when the run has ended.
        if let Ok(result) =
            session.results().recv_timeout(if ending.is_some() { Duration::ZERO } else { POLL })
        {
            result.analysis.clone().inspect_err(|_| *last = None)?;
            if let Some(captured) = result.frame.captured() {
                session.state().lock().statistics.record(
                    Step::Age,
                    result.frame.index(),
                    captured,
                    captured.elapsed(),
                );
            }
            *last = Some(result);
        }
        if let Some(health) = sensors.poll() {
            session.state().lock().statistics.note_health(Instant::now(), health);
        }
        if signals::received().is_some() || saves.recording(Recorder::has_failed) == Some(true) {
            return Ok(());
        }
        if let Some(ending) = ending {
            return Ok(ending?);
        }
    }
}

fn table(summary: &Summary, kernels: &[Comparison]) -> Result<String> {
    let Summary { profile, cpu, simd, threads, .. } = summary;
    let machine = simd
        .zip(*threads)
        .map_or(cpu.clone(), |(simd, threads)| format!("{cpu}, {simd}, threads: {threads}"));
    let Profile { source, fps, source_fps, captured, frames, lost, verdict, .. } = profile;
    let mode = profile.mode.map(|mode| mode.to_string()).unwrap_or_default();
    let nominal = profile.nominal_fps.map(|fps| format!(" of a nominal {fps:.1}")).unwrap_or_default();
    let mut text = format!("source      {source}, {mode}\nmachine     {machine}\n");
    if profile.machine != Default::default() {
        writeln!(text, "CPU         {}", profile.machine)?;
    }
    writeln!(text, "frame rate  {fps:.1} fps; the source gave {source_fps:.1}{nominal}")?;
    writeln!(text, "frames      {frames} processed of {captured} captured; lost: {lost}\n")?;
    writeln!(text, "{:<20}{:>11}{:>11}{:>11}", "step", "median ms", "p95 ms", "worst ms")?;
    for (step, time) in &profile.timings {
        writeln!(
            text,
            "{:<20}{:>11.3}{:>11.3}{:>11.3}",
            step.label(),
            time.median_ms,
            time.p95_ms,
            time.worst_ms
        )?;
    }
    writeln!(text, "\nEach kernel alone, on the last frame, after the run:")?;
    writeln!(text, "{:<20}{:>11}{}", "kernel", "median µs", bench::SCALAR_HEADING)?;
    for row in kernels {
        writeln!(text, "{:<20}{:>11.1}{}", row.stage, row.median_us, bench::scalar_columns(row))?;
    }
    if profile.debug_build {
        writeln!(text, "\nThis is a debug build, so every time is too long. Build with --release.")?;
    }
    Ok(format!("{text}\n{verdict}"))
}
