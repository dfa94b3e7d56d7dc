//! Cameras: finding them, choosing a mode, and the ways to reach them.

mod automatic;
mod choose;
mod control;
#[cfg(all(feature = "camera", target_os = "linux"))]
mod jetson;
pub mod libcamera;
#[cfg(feature = "camera")]
mod nokhwa;
mod selector;
#[cfg(all(feature = "camera", target_os = "linux"))]
mod v4l2;

use std::path::PathBuf;

pub(super) use automatic::open_first;
pub use choose::ranked;
pub use control::{Control, ControlKind, Setting};
pub use selector::Selector;

use super::{Encoding, Error, Mode, Request, Result, Source, SourceInfo, Spec};
use crate::{
    image::Size,
    text::{UnknownName, unknown},
};

/// The library that cameras are reached through.
#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    Hash,
    strum::Display,
    strum::EnumMessage,
    strum::EnumString,
    strum::VariantArray,
    serde_with::DeserializeFromStr,
    serde_with::SerializeDisplay,
)]
#[strum(serialize_all = "kebab-case", ascii_case_insensitive, parse_err_ty = UnknownName, parse_err_fn = unknown::<Self>)]
pub enum Backend {
    /// Video4Linux2, directly
    #[strum(to_string = "v4l2")]
    V4l2,
    /// AVFoundation on macOS, Media Foundation on Windows, V4L2 on Linux
    Nokhwa,
}

/// A camera that is connected.
#[derive(Clone, Debug, Default, PartialEq, serde::Serialize)]
pub struct Camera {
    /// The name that its maker gave it.
    pub name: String,
    /// Its device node, on Linux.
    pub path: Option<PathBuf>,
    /// Where it is plugged in. Unlike its number, this survives a replug.
    pub port: String,
    /// The modes that framescope can use.
    pub modes: Vec<Mode>,
    /// Why it cannot be used, and what to do.
    pub problem: Option<Problem>,
    /// The size of the video signal that it captures, if it is an input for one.
    pub signal: Option<Size>,
    /// What lies between it and a picture.
    #[serde(skip)]
    pub route: Route,
}

/// How a camera's node leads to a picture.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Route {
    /// It gives one.
    #[default]
    Direct,
    /// It ends a media graph, such as a Pi's CSI receiver, which libcamera may have to set up.
    MediaGraph,
    /// It gives a Jetson sensor's raw samples, of which Argus makes one.
    Argus,
}

impl Camera {
    /// Its modes, best first for `request`.
    pub fn ranked(&self, request: &Request) -> Vec<Mode> {
        ranked(&self.modes, &Request { size: request.size.or(self.signal), ..*request })
    }

    fn encodings(&self) -> Vec<Encoding> {
        let mut encodings: Vec<_> = self.modes.iter().map(|mode| mode.encoding).collect();
        encodings.dedup();
        encodings
    }

    /// Describes it once it has granted `mode`.
    fn describe(&self, mode: Mode, request: &Request, reopen: Spec) -> SourceInfo {
        SourceInfo {
            modes: self.modes.clone(),
            reopen: Some(reopen),
            notice: (!choose::satisfies(mode, request))
                .then(|| format!("The camera did not grant the mode asked for. It gave {mode}.")),
            ..SourceInfo::new(&self.name, super::Kind::Camera, mode)
        }
    }
}

/// Why a camera that is connected cannot be used.
#[derive(Clone, Debug, PartialEq, thiserror::Error, serde_with::SerializeDisplay)]
pub enum Problem {
    /// This user may not open it.
    #[error("{}", Error::Denied)]
    Denied,
    /// Anything else, with what to do.
    #[error("{0}")]
    Other(String),
}

impl From<Error> for Problem {
    fn from(error: Error) -> Self {
        if matches!(error, Error::Denied) { Self::Denied } else { Self::Other(error.to_string()) }
    }
}

impl From<Problem> for Error {
    fn from(problem: Problem) -> Self {
        match problem {
            Problem::Denied => Self::Denied,
            Problem::Other(why) => Self::Invalid(why),
        }
    }
}

/// The cameras that are connected, with those that cannot be used.
pub fn list() -> Vec<Camera> {
    cfg_select! {
        not(feature = "camera") => Vec::new(),
        target_os = "linux" => v4l2::list(),
        _ => nokhwa::list(),
    }
}

/// The cameras to offer a person, with the source that opens each: those of [`list`], and libcamera's.
pub fn offered() -> Vec<(Spec, Camera)> {
    automatic::offered(list(), libcamera::list().unwrap_or_default())
}

#[cfg(not(feature = "camera"))]
pub(super) fn open(_selector: &Selector, _request: &Request) -> Result<Box<dyn Source>> {
    Err(Error::invalid("this build has no camera support; build it with the `camera` feature"))
}

#[cfg(feature = "camera")]
pub(super) fn open(selector: &Selector, request: &Request) -> Result<Box<dyn Source>> {
    match request.backend {
        #[cfg(target_os = "linux")]
        None | Some(Backend::V4l2) => {
            let cameras = list();
            let index = selector.find(&cameras)?;
            if cameras[index].route == Route::Argus {
                return jetson::open(&cameras, index, request);
            }
            Ok(Box::new(v4l2::open(&cameras, index, request)?))
        }
        #[cfg(not(target_os = "linux"))]
        Some(Backend::V4l2) => Err(Error::invalid("V4L2 exists only on Linux; leave out --backend")),
        _ => Ok(Box::new(nokhwa::open(selector, request)?)),
    }
}

/// Describes `cameras[index]`, which has granted `mode`.
#[cfg(all(feature = "camera", target_os = "linux"))]
fn describe(cameras: &[Camera], index: usize, mode: Mode, request: &Request) -> SourceInfo {
    cameras[index].describe(mode, request, Spec::Camera(Selector::remembering(cameras, index)))
}
