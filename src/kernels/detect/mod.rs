//! The three detectors. Each is two row stages in one pass over the image: see `scan`.

mod blur;
mod corners;
mod edges;
mod gradient;
mod hysteresis;
mod peaks;
mod ring;
mod scan;
mod spacing;

pub use blur::Blur;
pub use corners::{Corner, CornerOptions, CornerScore};
pub use edges::EdgeOptions;
pub(crate) use edges::{STRONG, WEAK};
pub use gradient::Gradient;
pub use peaks::PeakOptions;
pub(crate) use scan::{Figures, Scan, Taps, Workspace};
