//! Holds a run to a frame rate and to an earlier run, for CI.

use std::{collections::BTreeMap, fmt::Write};

use serde::Deserialize;
use serde_json::Value;

use super::{Spread, Step};

/// A source that runs at exactly the target is measured a little above or below it.
const RATE_ALLOWANCE: f64 = 0.02;
/// The steps whose time is the program's own doing.
const GATED: [Step; 2] = [Step::Decode, Step::Processing];
/// What has to be the same for two runs to be like for like.
const CIRCUMSTANCES: [&str; 7] = ["source", "mode", "stage", "detector", "cpu", "simd", "threads"];

/// What is compared of the JSON of a run.
#[derive(Deserialize)]
pub(crate) struct Figures {
    fps: f64,
    timings: BTreeMap<Step, Spread>,
    #[serde(flatten)]
    rest: BTreeMap<String, Value>,
}

impl Figures {
    pub fn has_processed(&self) -> bool {
        self.timings.contains_key(&Step::Processing)
    }

    fn median(&self, step: Step) -> Option<f64> {
        self.timings.get(&step).map(|spread| spread.median_ms)
    }

    fn circumstance(&self, name: &str) -> String {
        match self.rest.get(name) {
            Some(Value::String(text)) => text.escape_debug().to_string(),
            Some(mode @ Value::Object(_)) => {
                format!(
                    "{}x{} {}",
                    mode["width"],
                    mode["height"],
                    mode["format"].as_str().unwrap_or_default().escape_debug()
                )
            }
            Some(Value::Null) | None => "-".into(),
            Some(other) => other.to_string(),
        }
    }
}

pub(crate) struct Gate {
    pub target_fps: Option<f64>,
    pub baseline: Option<Figures>,
    pub tolerance_percent: f64,
}

impl Gate {
    /// Each way in which `run` falls short.
    pub fn failures(&self, run: &Figures) -> Vec<String> {
        let missed = self.target_fps.filter(|target| run.fps < (1.0 - RATE_ALLOWANCE) * target);
        let missed = missed.map(|target| format!("{:.1} fps misses the target of {target}", run.fps));
        missed.into_iter().chain(GATED.into_iter().filter_map(|step| self.slowdown(run, step))).collect()
    }

    fn slowdown(&self, run: &Figures, step: Step) -> Option<String> {
        let (before, now) = (self.baseline.as_ref()?.median(step)?, run.median(step)?);
        let (percent, allowed) = (change(before, now), self.tolerance_percent);
        (GATED.contains(&step) && percent > allowed).then(|| {
            format!("{} is {percent:.1}% slower than the baseline, where {allowed}% is allowed", step.label())
        })
    }

    /// The differences from the baseline, if there is one.
    pub fn table(&self, run: &Figures) -> Option<String> {
        let baseline = self.baseline.as_ref()?;
        let circumstances =
            CIRCUMSTANCES.map(|name| (name, baseline.circumstance(name), run.circumstance(name)));
        let differing = circumstances.into_iter().filter(|(_, before, now)| before != now);
        let mut rows: Vec<_> =
            differing.map(|(name, before, now)| [name.into(), before, now, String::new()]).collect();
        let mut add = |name: String, before: Option<f64>, now: Option<f64>, decimals: usize, remark: &str| {
            let cell = |value: Option<f64>| value.map_or("-".into(), |value| format!("{value:.decimals$}"));
            let percent =
                before.zip(now).map(|(before, now)| format!("{:>+7.1}%{remark}", change(before, now)));
            rows.extend(before.or(now).map(|_| [name, cell(before), cell(now), percent.unwrap_or_default()]));
        };
        add("fps".into(), Some(baseline.fps), Some(run.fps), 1, "");
        for step in Step::ALL {
            let remark = if self.slowdown(run, step).is_some() { "  too slow" } else { "" };
            add(format!("{}, median ms", step.label()), baseline.median(step), run.median(step), 3, remark);
        }
        rows.insert(0, ["", "baseline", "this run", "  change"].map(String::from));
        let [name, before, now] =
            [0, 1, 2].map(|column| rows.iter().map(|row| row[column].chars().count()).max().unwrap_or(0));
        Some(rows.iter().fold(String::new(), |mut table, row| {
            writeln!(
                table,
                "{}",
                format!("{:<name$}  {:>before$}  {:>now$}  {}", row[0], row[1], row[2], row[3]).trim_end()
            )
            .ok();
            table
        }))
    }
}

fn change(before: f64, now: f64) -> f64 {
    100.0 * (now / before.max(1e-9) - 1.0)
}
