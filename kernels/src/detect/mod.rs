//! The three detectors. Each is a [`RowDetector`](crate::scan::RowDetector) in one pass over the image.

mod corners;
mod edges;
mod hysteresis;
mod peaks;
mod response;
mod ridges;
mod spacing;
mod window;

pub use corners::{Corner, CornerFinder, CornerOptions, CornerScore};
pub use edges::{EdgeFinder, EdgeOptions};
pub(crate) use edges::{STRONG, WEAK};
pub use peaks::{PeakFinder, PeakOptions};
