//! What a run costs and loses, and what limits it. Nothing here steers the run.

mod advice;
mod as_age;
mod event;
mod gate;
mod health;
mod losses;
mod machine;
mod profile;
mod series;
mod statistics;
mod step;
#[cfg(test)]
mod tests;
mod verdict;

pub use event::{Event, EventSink, Gap};
pub(crate) use gate::{Figures, Gate};
pub(crate) use health::Sensors;
pub use health::{Health, Throttle};
pub(crate) use losses::longest_usual_silence;
pub use losses::{Loss, Losses, Outages, Stalls};
pub use machine::cpu_name;
pub(crate) use profile::Conditions;
pub use profile::Profile;
pub use series::Spread;
pub(crate) use statistics::Effort;
pub use statistics::Statistics;
pub use step::{Span, Step};
pub use verdict::{Cause, Limit};
