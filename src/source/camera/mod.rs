//! Cameras: finding them, choosing a mode, and the two back ends.

mod choose;
#[cfg(feature = "camera")]
mod nokhwa;
#[cfg(all(feature = "camera", target_os = "linux"))]
mod v4l2;

use std::{fmt, path::PathBuf};

pub use choose::ranked;

use super::{Error, Mode, Request, Result, Source};
use crate::text::{UnknownName, unknown};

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

/// Which camera to open.
#[derive(Clone, Debug, PartialEq)]
pub enum Selector {
    /// Its place in [`list`].
    Index(usize),
    /// Its device node.
    Path(PathBuf),
    /// One that was open before.
    Known {
        /// Its name.
        name: String,
        /// Where it was plugged in.
        port: String,
        /// The ports of the cameras that were there beside it, which must not be taken for it.
        others: Vec<String>,
    },
}

impl Selector {
    /// The place in `cameras` of the one selected.
    pub fn find(&self, cameras: &[Camera]) -> Result<usize> {
        let position = |matches: &dyn Fn(&Camera) -> bool| cameras.iter().position(matches);
        match self {
            Self::Index(index) => (*index < cameras.len()).then_some(*index).ok_or(Error::NoCamera),
            Self::Path(path) => {
                let path = path.canonicalize().map_err(|_| Error::NoCamera)?;
                position(&|camera| camera.path.as_ref() == Some(&path)).ok_or_else(|| {
                    Error::invalid(
                        "this device does not capture video; `framescope devices` lists those that do",
                    )
                })
            }
            Self::Known { name, port, others } => {
                position(&|camera| camera.name == *name && camera.port == *port)
                    .or_else(|| position(&|camera| camera.name == *name && !others.contains(&camera.port)))
                    .ok_or(Error::Unplugged)
            }
        }
    }

    /// Selects `cameras[index]` by what it is rather than by its number.
    pub fn remembering(cameras: &[Camera], index: usize) -> Self {
        let Camera { name, port, .. } = cameras[index].clone();
        let others =
            cameras.iter().map(|camera| camera.port.clone()).filter(|other| *other != port).collect();
        Self::Known { name, port, others }
    }
}

impl fmt::Display for Selector {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Index(index) => write!(f, "camera:{index}"),
            Self::Path(path) => path.display().fmt(f),
            Self::Known { name, .. } => name.fmt(f),
        }
    }
}

/// One of a camera's settings, such as exposure, gain, focus or white balance.
#[derive(Clone, Debug, PartialEq)]
pub struct Control {
    /// What [`Source::set_control`] knows it by.
    pub id: u32,
    /// The driver's name for it.
    pub name: String,
    /// The values that it takes.
    pub kind: ControlKind,
    /// Its value now.
    pub value: i64,
    /// The driver's default.
    pub default: i64,
    /// False while an automatic mode overrides it.
    pub active: bool,
}

/// The values that a [`Control`] takes.
#[derive(Clone, Debug, PartialEq)]
pub enum ControlKind {
    /// Whole numbers.
    Range {
        /// The least.
        min: i64,
        /// The greatest.
        max: i64,
        /// The distance between them.
        step: i64,
    },
    /// 0 or 1.
    Toggle,
    /// Values with names.
    Menu(Vec<(i64, String)>),
}

/// The cameras that are connected, with those that cannot be used.
pub fn list() -> Vec<Camera> {
    cfg_select! {
        not(feature = "camera") => Vec::new(),
        target_os = "linux" => v4l2::list(),
        _ => nokhwa::list(),
    }
}

#[cfg(not(feature = "camera"))]
pub(super) fn open(_selector: &Selector, _request: &Request) -> Result<Box<dyn Source>> {
    Err(Error::invalid("this build has no camera support; build it with the `camera` feature"))
}

#[cfg(feature = "camera")]
pub(super) fn open(selector: &Selector, request: &Request) -> Result<Box<dyn Source>> {
    match request.backend {
        #[cfg(target_os = "linux")]
        None | Some(Backend::V4l2) => Ok(Box::new(v4l2::open(selector, request)?)),
        #[cfg(not(target_os = "linux"))]
        Some(Backend::V4l2) => Err(Error::invalid("V4L2 exists only on Linux; leave out --backend")),
        _ => Ok(Box::new(nokhwa::open(selector, request)?)),
    }
}

/// Describes `cameras[index]`, which has granted `mode`.
#[cfg(feature = "camera")]
fn describe(cameras: &[Camera], index: usize, mode: Mode, request: &Request) -> super::SourceInfo {
    super::SourceInfo {
        modes: cameras[index].modes.clone(),
        reopen: Some(super::Spec::Camera(Selector::remembering(cameras, index))),
        notice: (!choose::satisfies(mode, request))
            .then(|| format!("The camera did not grant the mode asked for. It gave {mode}.")),
        ..super::SourceInfo::new(&cameras[index].name, super::Kind::Camera, mode)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn webcams(ports: &[&str]) -> Vec<Camera> {
        ports
            .iter()
            .map(|&port| Camera { name: "Webcam".into(), port: port.into(), ..Camera::default() })
            .collect()
    }

    #[test]
    fn a_replugged_camera_is_found_by_identity_and_never_taken_for_its_twin() {
        let selector = Selector::remembering(&webcams(&["usb-1", "usb-2"]), 0);
        assert_eq!(selector.find(&webcams(&["usb-2", "usb-1"])).unwrap(), 1);
        assert_eq!(selector.find(&webcams(&["usb-2", "usb-7"])).unwrap(), 1);
        assert!(matches!(selector.find(&webcams(&["usb-2"])), Err(Error::Unplugged)));
    }
}
