//! From a source to results: the parameters, the fused pass, the threads and their timing.
//!
//! ```text
//! capture thread ──(newest frame)──▶ processing thread ──(newest result)──▶ window
//! ```
//!
//! [`Analyzer`] is the pass alone. [`Session`] runs it live on a source.

mod analysis;
mod analyzer;
mod capture;
mod countdown;
mod mailbox;
mod monitor;
mod params;
mod picture;
mod pool;
pub mod preset;
mod probe;
mod profile;
pub mod reference;
mod scopes;
mod session;
mod trial;

pub use analysis::{Analysis, Planes, Report, Stage, Wanted};
pub use analyzer::Analyzer;
pub use capture::{Arrival, Capture, Delivery, Origin, Tap};
pub use countdown::{Countdown, Fault, RunLimit};
pub use monitor::{FrameCost, Losses, Monitor, Outages, Progress, Span, SpanSink, Status, Step, Telemetry};
pub use params::{Detector, MinMaxDevice, Params};
pub use picture::Picture;
pub use pool::{Pool, Pooled};
pub use probe::{Probe, probe};
pub use profile::{Limit, Profile, Spread};
pub use scopes::WAVEFORM_SIZE;
pub use session::{Job, Processed, Session};
pub use trial::{Comparison, Kernel, Trial};

/// Why a frame could not be analysed.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum Error {
    /// The parameters are wrong, or do not suit the frame.
    #[error(transparent)]
    Kernel(#[from] crate::Error),
    /// The GPU was asked for and cannot do it.
    #[error("min/max on the GPU is not possible: {0}; use --minmax cpu")]
    Gpu(String),
}

#[cfg(feature = "gpu")]
impl From<crate::kernels::gpu::GpuError> for Error {
    fn from(error: crate::kernels::gpu::GpuError) -> Self {
        Self::Gpu(error.to_string())
    }
}

#[cfg(not(feature = "gpu"))]
const NO_GPU_FEATURE: &str = "this build lacks the `gpu` feature";

/// The name of the adapter that [`MinMaxDevice::Gpu`] would use, or why there is none.
pub fn gpu_adapter() -> Result<String, String> {
    cfg_select! {
        feature = "gpu" => crate::kernels::gpu::Gpu::find_adapter().map(|found| found.get_info().name).map_err(|why| why.to_string()),
        _ => Err(NO_GPU_FEATURE.into()),
    }
}
