//! Why a source cannot be opened or read. Each message says what to do.

use std::io;

/// The result of opening or reading a source.
pub type Result<T, E = Error> = std::result::Result<T, E>;

const PERMISSION_CURE: &str = cfg_select! {
    target_os = "macos" => "allow your terminal under System Settings > Privacy & Security > Camera",
    target_os = "windows" => "allow desktop apps under Settings > Privacy & security > Camera",
    _ => "join the video group (sudo usermod -aG video $USER) and log in again",
};

/// A source's failure. The message leaves out the source's name, which the caller knows.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// There is no such camera.
    #[error("no such camera is connected; `framescope devices` lists those that are")]
    NoCamera,
    /// Another program is streaming from the camera.
    #[error("the camera is busy, in use by another program; close that program")]
    Busy,
    /// This user may not open the camera.
    #[error("permission to use the camera was denied; {PERMISSION_CURE}")]
    Denied,
    /// The camera went away.
    #[error("the camera was unplugged; plug it in again")]
    Unplugged,
    /// The camera or its driver failed in some other way.
    #[error("the camera failed ({0}); try another mode or port, or replug it")]
    Camera(String),
    /// A camera that comes through the network or another program could not be reached, or went away.
    #[error("the camera's stream failed: {0}")]
    Stream(String),
    /// A helper program is not installed.
    #[error("{program} is needed, but cannot be run ({cause}); install {package}")]
    NoProgram {
        /// Its name.
        program: String,
        /// The package that has it.
        package: String,
        /// Why it could not be started.
        cause: io::Error,
    },
    /// The input ended inside a frame. Every whole frame before it was delivered.
    #[error("the input is cut short or damaged after {frames} whole frames: {detail}")]
    Cut {
        /// The whole frames.
        frames: u64,
        /// What was found instead of the next one.
        detail: String,
    },
    /// The input is not what it must be.
    #[error("{0}")]
    Invalid(String),
    /// The input is valid, but of a kind that cannot be decoded. This says what it is.
    #[error("it is {0}, which framescope cannot decode; convert it first")]
    Unsupported(String),
    /// The frames' size or stride cannot be right.
    #[error(transparent)]
    Layout(#[from] crate::Error),
    /// Reading failed.
    #[error(transparent)]
    Io(#[from] io::Error),
}

impl Error {
    /// Whether the same camera may well work later.
    pub fn may_pass(&self) -> bool {
        matches!(self, Self::Busy | Self::Denied | Self::Unplugged | Self::Camera(_) | Self::Stream(_))
    }

    pub(super) fn invalid(message: impl ToString) -> Self {
        Self::Invalid(message.to_string())
    }
}

/// The start of `bytes` in quotes, safe to print.
pub(super) fn quoted(bytes: &[u8]) -> String {
    format!("\"{}\"", bytes[..bytes.len().min(24)].escape_ascii())
}
