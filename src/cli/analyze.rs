//! `framescope analyze`: one line of JSON or CSV a frame.

use std::{
    io::{self, IsTerminal},
    path::PathBuf,
    time::Duration,
};

use anyhow::{Result, bail};
use clap::ArgMatches;
use crossbeam_channel::select_biased;
use indicatif::{ProgressBar, ProgressStyle};

use super::{Input, Interrupted, Plan, print, remark, signals};
use crate::{
    detectors::OutputKind,
    export::PlaneFolder,
    pipeline::{
        Analysis, Analyzer, Capture, Countdown, DecodedFrame, Decoding, Delivery, Detector, Report, RunLimit,
        SharedState, Wanted,
    },
    source::{Kind, SourceInfo, Spec},
    telemetry::{Profile, Statistics},
};

/// How long a wait for a good frame goes unremarked.
const QUIET_WAIT: Duration = Duration::from_secs(5);
const POLL: Duration = Duration::from_millis(100);

/// A figure that costs time, and so is given only on request.
#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Measure {
    /// The variance of the Laplacian: a focus score
    Sharpness,
    /// The mean absolute difference from the frame before
    Change,
}

#[derive(clap::Args)]
pub(super) struct Arguments {
    /// Also write each frame's planes to this folder, as 000000-channel.npy and so on
    #[arg(long, value_name = "DIR")]
    save_planes: Option<PathBuf>,
    /// Add these fields
    #[arg(long, value_name = "NAME,...", value_delimiter = ',', ignore_case = true)]
    measure: Vec<Measure>,
    /// Print each frame's single numbers as CSV, under a header
    #[arg(long)]
    csv: bool,
    #[command(flatten)]
    input: Input,
}

pub(super) fn run(arguments: &Arguments, matches: &ArgMatches) -> Result<()> {
    let Arguments { input, save_planes, measure, csv } = arguments;
    let plan = input.plan_with_source(matches)?;
    plan.claims()?;
    let save_planes = save_planes.as_deref().map(PlaneFolder::claim).transpose()?;
    signals::catch(|| ())?;
    let mut wanted = if save_planes.is_some() { Wanted::PLANES } else { Wanted::default() };
    (wanted.sharpness, wanted.change) =
        (measure.contains(&Measure::Sharpness), measure.contains(&Measure::Change));
    let columns = csv.then(|| csv_columns(plan.params.detector, &wanted));
    let (mut analyzer, mut analysis, mut progress) = (Analyzer::default(), Analysis::default(), None);
    let shares_terminal = io::stdout().is_terminal();
    each_frame(&plan, plan.frames, true, |frame, source| {
        analyzer.run(frame.view(), &plan.params, wanted.clone(), &mut analysis)?;
        save_planes.iter().try_for_each(|folder| folder.save(frame.index(), &analysis))?;
        let total = source.frame_count.into_iter().chain(plan.frames).min();
        let report = analysis.report(frame.index()).at(frame.time());
        let line = match &columns {
            None => serde_json::to_string(&report)?,
            Some(columns) if progress.is_none() => {
                format!("{}\n{}", columns.join(","), csv_row(columns, &report)?)
            }
            Some(columns) => csv_row(columns, &report)?,
        };
        let bar = progress.get_or_insert_with(|| progress_bar(total));
        bar.inc(1);
        if shares_terminal { bar.suspend(|| print(line)) } else { print(line) }
    })
}

fn csv_columns(detector: Detector, wanted: &Wanted) -> Vec<&'static str> {
    let usual = [
        "frame",
        "time",
        "width",
        "height",
        "min",
        "max",
        "min_count",
        "max_count",
        "peak_count",
        "mean",
        "stddev",
    ];
    let measured = [("sharpness", wanted.sharpness), ("change", wanted.change)]
        .into_iter()
        .filter_map(|(name, is_on)| is_on.then_some(name));
    let own = detector.description().outputs.iter().filter(|output| output.kind == OutputKind::Number);
    usual.into_iter().chain(measured).chain(own.map(|output| output.name)).collect()
}

/// What is not a number is an empty cell, so no cell needs quoting or can pass for a formula.
fn csv_row(columns: &[&str], report: &Report<'_>) -> Result<String> {
    let fields = serde_json::to_value(report)?;
    let cells =
        columns.iter().map(|&name| fields[name].as_number().map(ToString::to_string).unwrap_or_default());
    Ok(cells.collect::<Vec<_>>().join(","))
}

/// Hands up to `most` of the source's frames to `take`, while the next are being read and decoded.
///
/// Damaged frames are passed over. In a file they make the whole a failure, once the rest is done.
pub(super) fn each_frame(
    plan: &Plan,
    most: Option<u64>,
    only_channel: bool,
    mut take: impl FnMut(DecodedFrame, &SourceInfo) -> Result<()>,
) -> Result<()> {
    let state = SharedState::new(Statistics::new(1, None), || ());
    let is_stream = matches!(plan.selection.source, Some(Spec::File(_) | Spec::Stdin));
    let delivery = Delivery::Every { most: most.unwrap_or(u64::MAX) };
    let (_capture, frames) = Capture::start(plan.origin(Spec::Demo), delivery, &state);
    let mut countdown = Countdown::new(RunLimit { frames: most, duration: None });
    let (mut decoding, mut source) = (Decoding::new(frames, state.clone()), None);
    decoding.follow(&plan.params, only_channel);
    let mut is_waiting = false;
    let ending = loop {
        let ending = countdown.check(&state.lock());
        match (signals::received(), ending) {
            (Some(signal), _) if is_stream => {
                return Err(Interrupted { signal, frames: state.lock().progress.processed }.into());
            }
            (Some(_), _) => break Ok(()),
            (None, Some(ending)) => break ending,
            (None, None) => {}
        }
        if !std::mem::replace(&mut is_waiting, countdown.wait() >= QUIET_WAIT) && is_waiting {
            let cause = countdown.cause_of_wait(&state.lock());
            remark(format_args!("{cause}; still waiting"));
        }
        // New frames first, so that every decoder has one while the oldest is analysed.
        let (intake, outlet) = (decoding.intake(), decoding.outlet());
        let decoded = select_biased! {
            recv(intake) -> captured => {
                let Ok(captured) = captured else {
                    decoding.close();
                    continue;
                };
                decoding.accept(captured)
            }
            recv(outlet) -> outcome => decoding.retire(outcome.ok()),
            default(POLL) => continue,
        };
        if source.is_none() {
            source = state.lock().source.clone();
            source.iter().flat_map(|source| &source.notice).for_each(remark);
        }
        if let Some((decoded, source)) = decoded.zip(source.as_ref()) {
            take(decoded.frame, source)?;
            state.lock().progress.processed += 1;
        }
    };
    let state = state.lock();
    let Profile { lost, outages, .. } = state.profile(None);
    if let Some((first, source)) =
        state.first_damage.as_ref().zip(source.filter(|source| source.kind != Kind::Camera))
    {
        ending.err().into_iter().for_each(remark);
        bail!("{}: frames skipped: {}. The first was {first}", source.name, state.progress.damaged)
    }
    if lost.total() > 0 && state.progress.captured > 0 {
        let outages = if outages.count > 0 { format!("; the camera had {outages}") } else { String::new() };
        remark(format_args!("frames were lost: {lost}{outages}"));
    }
    Ok(ending?)
}

/// Shows only where standard error is a terminal.
fn progress_bar(total: Option<u64>) -> ProgressBar {
    let (bar, template) = match total {
        Some(total) => (ProgressBar::new(total), "{wide_bar} {pos}/{len} frames, {per_sec:0}, {eta} left"),
        None => (ProgressBar::no_length(), "{spinner} {pos} frames, {per_sec:0}"),
    };
    bar.with_style(ProgressStyle::with_template(template).unwrap_or_else(|_| ProgressStyle::default_bar()))
}
