//! What a run costs and loses, and what limits it. Nothing here steers the run.

mod losses;
mod machine;
mod profile;
mod statistics;
mod step;
mod verdict;

pub(crate) use losses::longest_usual_silence;
pub use losses::{Losses, Outages};
pub use machine::cpu_name;
pub(crate) use profile::Conditions;
pub use profile::Profile;
pub use statistics::{FrameCost, Spread, Statistics};
pub use step::{Span, SpanSink, Step};
pub use verdict::Limit;
