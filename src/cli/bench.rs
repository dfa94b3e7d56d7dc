//! `framescope bench`: the kernels on frames held in memory.

use std::time::Duration;

use anyhow::{Result, ensure};
use clap::ArgMatches;
use serde_json::json;

use super::{Input, analyze::each_frame, print};
use crate::{
    bench::{Bench, Comparison, Stage, Twin},
    kernels::Cpu,
    pipeline::{DecodedFrame, Detector},
    telemetry::{Spread, cpu_name},
};

const MOST_FRAMES: u64 = 16;
const LEAST_RUNS: usize = 20;
const LEAST_TIME: Duration = Duration::from_millis(500);

#[derive(clap::Args)]
pub(super) struct Arguments {
    /// Run only this stage, with no scalar run; may be repeated
    #[arg(long, value_name = "NAME", value_parser = Stage::parser())]
    stage: Vec<Stage>,
    /// Run each stage exactly this many times, instead of for half a second
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=100_000_000))]
    iterations: Option<u32>,
    /// Print one JSON object instead of a table
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    input: Input,
}

pub(super) fn run(arguments: &Arguments, matches: &ArgMatches) -> Result<()> {
    let plan = arguments.input.plan(matches)?;
    let (params, mut frames) = (&plan.params, Vec::new());
    let most = plan.frames.unwrap_or(MOST_FRAMES).min(MOST_FRAMES);
    each_frame(&plan, Some(most), false, |frame, _| {
        frames.push(frame);
        Ok(())
    })?;
    ensure!(!frames.is_empty(), "the source gave no frame");

    let stages =
        if arguments.stage.is_empty() { &Stage::usual(params, Detector::all()) } else { &arguments.stage };
    let mut bench = Bench::new(frames.iter().map(DecodedFrame::view), params, stages)?;
    let (frame, cpu) = (frames[0].view(), params.configure(Cpu::new())?);
    let (size, region) = (frame.size(), params.region(frame)?.size);
    let (cpu_name, simd, threads) = (cpu_name(), cpu.simd(), cpu.threads_for(region));
    let mut report = json!({
        "cpu": cpu_name, "simd": simd, "threads": threads, "debug_build": cfg!(debug_assertions),
        "format": frame.format(), "width": size.width, "height": size.height, "frames": frames.len(),
    });
    let say = |line: String| if arguments.json { Ok(()) } else { print(line.trim_end()) };
    say(format!(
        "{} frames of {size} {} on {cpu_name}, {simd}, threads: {threads}\n",
        frames.len(),
        frame.format()
    ))?;
    let scalar_heading =
        if arguments.stage.is_empty() { format!("  1 thread µs{SCALAR_HEADING}") } else { String::new() };
    say(format!("{:<20}{:>11}{:>11}{:>10}{scalar_heading}", "stage", "median µs", "p95 µs", "Mpixel/s"))?;

    let mut all_equal = true;
    for &stage in stages {
        let (times, analysis) = bench.time(stage, |runs, elapsed| match arguments.iterations {
            Some(iterations) => runs >= iterations as usize,
            None => elapsed >= LEAST_TIME && (runs >= LEAST_RUNS || elapsed >= 4 * LEAST_TIME),
        })?;
        if stage.is_analysis() {
            let last = &frames[(times.len() - 1) % frames.len()];
            report["result"] = serde_json::from_str(&serde_json::to_string(
                &analysis.report(last.index()).at(last.time()),
            )?)?;
        }
        let spread = Spread::of(times.iter().copied()).unwrap_or_default();
        let [median, p95, worst] =
            [spread.median_ms, spread.p95_ms, spread.worst_ms].map(|ms| (ms * 1e6).round() / 1e3);
        let entry = &mut report["stages"][stage.to_string()];
        *entry = json!({ "iterations": times.len(), "median_us": median, "p95_us": p95, "worst_us": worst });
        let mut line = format!("{stage:<20}{median:>11.1}{p95:>11.1}{:>10.0}", region.area() as f64 / median);
        if arguments.stage.is_empty() {
            let comparison = bench.compare(stage, &times)?;
            if let Some(Twin { one_thread_us, scalar_us, speedup, equal }) = comparison.twin {
                entry["one_thread_us"] = one_thread_us.into();
                line += &format!("{one_thread_us:>13.1}");
                (entry["scalar_us"], entry["speedup"], entry["equal"]) =
                    (scalar_us.into(), speedup.into(), equal.into());
                all_equal &= equal;
            }
            line += &scalar_columns(&comparison);
        }
        say(line)?;
    }
    if arguments.json {
        print(report)?;
    }
    ensure!(all_equal, "a stage's output differs from that of its plain twin");
    Ok(())
}

pub(super) const SCALAR_HEADING: &str = "   scalar µs  speed-up  outputs";

pub(super) fn scalar_columns(comparison: &Comparison) -> String {
    let Some(Twin { scalar_us, speedup, equal, .. }) = &comparison.twin else { return String::new() };
    format!("{scalar_us:>12.1}{speedup:>9.1}x  {}", if *equal { "equal" } else { "DIFFERENT" })
}
