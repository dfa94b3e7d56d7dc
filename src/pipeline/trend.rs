//! The figures of a frame that are followed over time.

use std::time::Duration;

use super::Analysis;

#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
pub(crate) struct TrendPoint {
    /// By the source's own clock, which a seek or a loop sets back.
    pub time: Duration,
    pub count: usize,
    pub mean: f64,
    pub sharpness: Option<f64>,
    pub change: Option<f64>,
}

impl TrendPoint {
    pub fn of(analysis: &Analysis, time: Duration) -> Self {
        let (sharpness, change) = (analysis.sharpness.flatten(), analysis.change.flatten());
        Self { time, count: analysis.found, mean: analysis.mean_and_deviation().0, sharpness, change }
    }
}
