//! `framescope profile`: the live pipeline without a window, and what limits it.

use std::{fmt::Write, time::Duration};

use anyhow::{Result, bail};
use clap::ArgMatches;

use super::{
    Input, bench,
    outputs::{self, Outputs, Pictures},
    print, remark, signals,
};
use crate::{
    bench::{Comparison, sample_briefly},
    export::{Recorder, Saves},
    link::Summary,
    pipeline::{Countdown, Job, Processed, RunLimit, Session, SharedState},
    source::Spec,
    telemetry::{Profile, Statistics, Step},
};

const USUAL_DURATION: Duration = Duration::from_secs(5);
/// The frames whose times are kept: half an hour of a usual camera.
const HISTORY: usize = 1 << 16;
const POLL: Duration = Duration::from_millis(50);

#[derive(clap::Args)]
pub(super) struct Arguments {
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
    let plan = arguments.input.plan(matches)?;
    let (outputs, params) = (&arguments.outputs, &plan.params);
    signals::catch(|| ())?;
    let saves = outputs.start(plan.claims()?, &plan, Pictures::default())?;
    let origin = plan.origin(Spec::Automatic);
    let mut job = Job { params: params.clone(), ..Job::default() };
    job.wanted.only_channel = true;
    let state = SharedState::new(Statistics::new(HISTORY, saves.trace_sink()), || ());
    let session = Session::start(origin.tapped(saves.recording(Recorder::tap)), job, state);

    let (frames, mut last) = (plan.frames, None);
    let duration = arguments.seconds.or(frames.is_none().then_some(USUAL_DURATION));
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
    let printed = if outputs.json {
        let mut report = serde_json::to_value(&summary)?;
        report["kernels"] = serde_json::to_value(kernels)?;
        print(report)
    } else {
        print(table(&summary, &kernels)?)
    };
    ending.and(finished).and(printed)
}

/// Takes results as a window would, and keeps the `last`, until it is time to stop.
fn watch(session: &Session, limit: RunLimit, saves: &Saves, last: &mut Option<Processed>) -> Result<()> {
    let mut countdown = Countdown::new(limit);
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
        // Nothing is shown, so a result that this thread was too late for is not lost.
        session.state().lock().statistics.lost.display = 0;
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
