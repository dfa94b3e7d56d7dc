//! Every file that is written: recordings, traces, planes, snapshots and screenshots.
//!
//! All of them go through [`Destination`], which has the one rule for what may be replaced.

mod destination;
mod error;
mod planes;
mod png;
mod recorder;
mod saves;
mod snapshot;
mod spool;
#[cfg(test)]
mod tests;
mod trace;

pub use destination::{Claims, Destination, FileKind, under_new_name};
pub use error::Error;
pub use planes::PlaneFolder;
pub use png::Screenshot;
pub use recorder::{Recorded, Recorder};
pub use saves::Saves;
pub use snapshot::snapshot;
pub use trace::Trace;
