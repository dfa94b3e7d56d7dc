//! From a source to results: the parameters, the analysis of one frame, and the threads of a live run.
//!
//! ```text
//! capture thread ──(newest frame)──▶ processing thread ──(newest result)──▶ window
//! ```
//!
//! [`Analyzer`] is the analysis alone. [`Session`] runs it live on a source.

mod analysis;
mod analyzer;
mod capture;
mod countdown;
mod decoded;
mod decoding;
mod gpu;
mod history;
mod lull;
pub(crate) mod mailbox;
mod pace;
mod params;
mod pool;
pub mod preset;
mod probe;
mod processing;
mod race;
mod scopes;
mod session;
mod side;
mod state;
mod trend;

pub(crate) use analysis::needs_converting;
pub use analysis::{Analysis, Report};
pub use analyzer::Analyzer;
pub(crate) use capture::{Arrival, Captured, Delivery, Tap};
pub use capture::{Capture, Origin};
pub(crate) use countdown::{Countdown, Fault, RunLimit};
pub use decoded::DecodedFrame;
pub(crate) use decoding::Decoding;
pub(crate) use gpu::{Gpu, Resident};
pub use params::{MinMaxDevice, Params};
pub(crate) use pool::Pool;
pub use pool::Pooled;
pub(crate) use probe::{Probe, probe};
pub use race::Standings;
pub use scopes::WAVEFORM_SIZE;
pub use session::{Job, Processed, Session};
pub use state::{Progress, RunState, SharedState, Status};
pub(crate) use trend::TrendPoint;

pub use crate::detectors::{Detector, Wanted};

/// Why a frame could not be analysed.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum Error {
    /// The parameters are wrong, or do not suit the frame.
    #[error(transparent)]
    Kernel(#[from] crate::Error),
    /// The GPU was asked for and cannot do it.
    #[error("min/max on the GPU is not possible: {0}; use --minmax cpu")]
    Gpu(String),
    /// The detector panicked, with this message.
    #[error("the {0} detector crashed: {1}")]
    Crashed(Detector, String),
    /// The board that runs the kernels has refused the parameters, with this message.
    #[error("{0}")]
    Board(String),
}

impl Error {
    /// What went wrong, without what it was that failed.
    pub(crate) fn cause(&self) -> String {
        match self {
            Self::Gpu(cause) | Self::Crashed(_, cause) | Self::Board(cause) => cause.clone(),
            Self::Kernel(error) => error.to_string(),
        }
    }
}
