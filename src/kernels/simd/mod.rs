//! What every vector loop shares: the choice of instruction set, and the walk along a row.

mod level;
mod sample;
mod sweep;

pub use level::SimdLevel;
pub use sample::Sample;
pub(crate) use sample::sealed::Lanes;
pub(crate) use sweep::{Line, set_lanes, sweep};
