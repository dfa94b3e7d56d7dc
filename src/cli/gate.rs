//! The arguments that make `profile` a gate for CI.

use std::{
    fs::File,
    io::{self, Read},
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, ensure};

use crate::{
    export::Claims,
    source::Rate,
    telemetry::{Figures, Gate},
};

const LONGEST_BASELINE: u64 = 1 << 20;

#[derive(Default, clap::Args)]
#[command(next_help_heading = "Gate")]
pub(super) struct GateArguments {
    /// End with status 3 if the run is slower than this many frames a second
    #[arg(long, value_name = "N")]
    target_fps: Option<Rate>,
    /// Compare with what --json printed for another run, and end with status 3 if decoding or processing is slower
    #[arg(long, value_name = "RUN.json")]
    baseline: Option<PathBuf>,
    /// How much slower than the baseline a median may be
    #[arg(long, value_name = "PERCENT", default_value_t = 10.0, value_parser = percent, requires = "baseline")]
    tolerance: f64,
}

fn percent(text: &str) -> Result<f64, &'static str> {
    let number = text.trim_end_matches('%').parse().ok();
    number
        .filter(|percent: &f64| percent.is_finite() && *percent >= 0.0)
        .ok_or("give a percentage of 0 or more")
}

impl GateArguments {
    pub fn open(&self, claims: &mut Claims) -> Result<Gate> {
        let load = |path: &PathBuf| {
            claims.protect(path, "baseline");
            read(path).with_context(|| format!("cannot use the baseline {}", path.display()))
        };
        let baseline = self.baseline.as_ref().map(load).transpose()?;
        Ok(Gate { target_fps: self.target_fps.map(Rate::fps), baseline, tolerance_percent: self.tolerance })
    }
}

fn read(path: &Path) -> Result<Figures> {
    let text = io::read_to_string(File::open(path)?.take(LONGEST_BASELINE))?;
    ensure!(
        !text.trim().is_empty(),
        "it is empty, as it would be if this run's output were redirected to it"
    );
    let figures: Figures = serde_json::from_str(text.trim_start_matches('\u{FEFF}'))
        .context("it is not the output of `profile --json`")?;
    ensure!(figures.has_processed(), "that run processed no frame");
    Ok(figures)
}
