//! What every vector loop shares: the choice of instruction set, and the walk along a row.

mod level;
mod lookahead;
mod sample;
mod sweep;

pub use level::SimdLevel;
pub(crate) use level::lacks_byte_shuffle;
pub(crate) use lookahead::{Lookahead, Upcoming};
pub(crate) use sample::Mask;
pub use sample::Sample;
pub(crate) use sweep::{Line, for_each_step, sweep};
