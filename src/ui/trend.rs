//! A figure of each frame, over the last seconds.

use std::{collections::VecDeque, time::Duration};

use crate::{
    pipeline::TrendPoint,
    source::Rate,
    text::{UnknownName, unknown},
};

pub const SECONDS: f64 = 10.0;
const MOST_POINTS: usize = 2400;
/// A longer step of the source's clock is a seek or an outage, and is left out.
const LONGEST_STEP: Duration = Duration::from_secs(1);

/// What the trend scope follows.
#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    serde_with::DeserializeFromStr,
    serde_with::SerializeDisplay,
    strum::Display,
    strum::EnumMessage,
    strum::EnumString,
    strum::VariantArray,
)]
#[strum(serialize_all = "kebab-case", ascii_case_insensitive, parse_err_ty = UnknownName, parse_err_fn = unknown::<Self>)]
pub enum Figure {
    /// How many things the detector finds
    Count,
    /// The channel's mean: set an exposure by it, or see mains flicker
    Mean,
    /// The mean difference from the frame before, which in a still scene is noise
    Noise,
    /// The variance of the Laplacian, with its peak held: turn the lens until it is greatest
    Focus,
}

impl Figure {
    pub fn of(self, point: &TrendPoint) -> Option<f64> {
        match self {
            Self::Count => Some(point.count as f64),
            Self::Mean => Some(point.mean),
            Self::Noise => point.change,
            Self::Focus => point.sharpness,
        }
    }
}

#[derive(Default)]
pub struct Trend {
    /// Each with its seconds on a clock that only goes forwards.
    pub points: VecDeque<(f64, TrendPoint)>,
    pub sharpest: Option<f64>,
}

impl Trend {
    pub fn extend(&mut self, points: Vec<TrendPoint>) {
        for point in points {
            let seconds = self.points.back().map_or(0.0, |(seconds, last)| {
                let step =
                    point.time.checked_sub(last.time).filter(|step| !step.is_zero() && *step <= LONGEST_STEP);
                seconds + step.unwrap_or(Rate::USUAL.period()).as_secs_f64()
            });
            self.sharpest = self.sharpest.into_iter().chain(point.sharpness).reduce(f64::max);
            self.points.push_back((seconds, point));
            let stale = self.points.partition_point(|old| old.0 < seconds - SECONDS);
            self.points.drain(..stale.max(self.points.len().saturating_sub(MOST_POINTS)));
        }
    }
}
