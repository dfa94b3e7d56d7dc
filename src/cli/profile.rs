//! `framescope profile`: the live pipeline without a window, and what limits it.

use std::{
    fmt::Write,
    sync::Arc,
    time::{Duration, Instant},
};

use anyhow::{Result, bail};
use clap::ArgMatches;

use super::{Input, bench, interrupted, outputs::Outputs, print, remark, stop_on_interrupt};
use crate::{
    kernels::Cpu,
    pipeline::{Comparison, Job, Monitor, Origin, Picture, Profile, Recorder, Session, Status, Step, Trial},
};

const USUAL_DURATION: Duration = Duration::from_secs(5);
/// The frames whose times are kept: half an hour of a usual camera.
const HISTORY: usize = 1 << 16;
const LONGEST_START: Duration = Duration::from_secs(10);
const PATIENCE: Duration = Duration::from_millis(50);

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
    let Arguments { input, outputs, .. } = arguments;
    let params = input.params(matches)?;
    stop_on_interrupt(|| ())?;
    let (trace, recorder) = outputs.start(input.frames)?;
    let origin =
        Origin::new(input.source.clone().unwrap_or_default(), input.request).recorded_by(recorder.as_ref());
    let job = Job { params: params.clone(), ..Job::default() };
    let session = Session::start(origin, job, Monitor::new(HISTORY, trace.clone(), || ()));

    let last = watch(&session, arguments, recorder.as_ref());
    let (profile, status, remarks) = {
        let telemetry = session.monitor().lock();
        let notice = telemetry.source.as_ref().and_then(|source| source.notice.clone());
        (Profile::of(&telemetry, None), telemetry.status.clone(), [notice, telemetry.warning.clone()])
    };
    drop(session);
    let finished = outputs.finish(trace, recorder);
    remarks.into_iter().flatten().for_each(remark);
    let fault = if let Status::Failed(fault) | Status::Retrying(fault) = status { Some(fault) } else { None };
    let Some(picture) = last? else {
        bail!(fault.unwrap_or(format!("no frames came from the source; lost: {}", profile.lost)));
    };

    let cpu = params.configure(Cpu::new())?;
    let (simd, threads) = (cpu.simd(), cpu.threads_for(params.region(picture.frame())?.size));
    let kernels = Trial::sample(picture.frame(), &params)?;
    let printed = if outputs.json {
        let mut report = serde_json::to_value(&profile)?;
        (report["cpu"], report["simd"]) = (bench::cpu_name().into(), simd.to_string().into());
        (report["threads"], report["kernels"]) = (threads.into(), serde_json::to_value(kernels)?);
        print(report)
    } else {
        print(table(&profile, &format!("{}, {simd}, threads: {threads}", bench::cpu_name()), &kernels)?)
    };
    finished.and(printed).and(fault.map_or(Ok(()), |fault| Err(anyhow::Error::msg(fault))))
}

/// Takes results as a window would, until it is time to stop. Returns the last picture.
fn watch(
    session: &Session,
    arguments: &Arguments,
    recorder: Option<&Recorder>,
) -> Result<Option<Arc<Picture>>> {
    let frames = arguments.input.frames;
    let duration = arguments.seconds.unwrap_or(if frames.is_some() { Duration::MAX } else { USUAL_DURATION });
    let (mut began, mut last) = (Instant::now(), None);
    // Opening a camera or drawing a large demo takes a while, and is not part of the run.
    let limit = |last: &Option<_>| if last.is_some() { duration } else { duration.max(LONGEST_START) };
    while began.elapsed() < limit(&last) && !interrupted() && !recorder.is_some_and(Recorder::has_failed) {
        let result = session.results().recv_timeout(PATIENCE);
        let mut telemetry = session.monitor().lock();
        let Ok(result) = result else {
            match telemetry.status {
                Status::Ended | Status::Failed(_) if telemetry.is_drained() => break,
                Status::Failed(_) if result.is_err_and(|error| error.is_disconnected()) => break,
                _ => {}
            }
            continue;
        };
        result.analysis?;
        // Nothing is shown, so a result that this thread was too late for is not lost.
        telemetry.lost.display = 0;
        if let Some(captured) = result.picture.captured() {
            telemetry.record(Step::Age, result.picture.index(), captured, captured.elapsed());
        }
        if last.replace(result.picture).is_none() {
            began = Instant::now();
        }
        if frames.is_some_and(|frames| telemetry.count(Step::Processing) >= frames) {
            break;
        }
    }
    Ok(last)
}

fn table(profile: &Profile, machine: &str, kernels: &[Comparison]) -> Result<String> {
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
        writeln!(text, "{:<20}{:>11.1}{}", row.kernel, row.median_us, bench::scalar_columns(row))?;
    }
    if profile.debug_build {
        writeln!(text, "\nThis is a debug build, so every time is too long. Build with --release.")?;
    }
    Ok(format!("{text}\n{verdict}"))
}
