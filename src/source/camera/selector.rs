//! The ways to say which camera is meant.

use std::{fmt, path::PathBuf};

use super::Camera;
use crate::source::{Encoding, Error, Result};

/// Which camera to open.
#[derive(Clone, Debug, PartialEq)]
pub enum Selector {
    /// Its place in [`list`](super::list).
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
        /// If it is one of several nodes of its device: its formats, and its place among those that have the same.
        node: Option<(Vec<Encoding>, usize)>,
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
            Self::Known { name, port, others, node } => {
                let has_name = |camera: &&Camera| camera.name == *name;
                let device =
                    (cameras.iter().filter(has_name).find(|camera| camera.port == *port)).or_else(|| {
                        cameras.iter().filter(has_name).find(|camera| !others.contains(&camera.port))
                    });
                let nodes = device.into_iter().flat_map(|device| nodes_of(cameras, device));
                let mut alike = nodes
                    .filter(|&index| node.as_ref().is_none_or(|node| cameras[index].encodings() == node.0));
                alike.nth(node.as_ref().map_or(0, |node| node.1)).ok_or(Error::Unplugged)
            }
        }
    }

    /// Selects `cameras[index]` by what it is rather than by its number.
    pub fn remembering(cameras: &[Camera], index: usize) -> Self {
        let Camera { name, port, .. } = cameras[index].clone();
        let others =
            cameras.iter().map(|camera| camera.port.clone()).filter(|other| *other != port).collect();
        let (nodes, encodings) = (|| nodes_of(cameras, &cameras[index]), cameras[index].encodings());
        let place = nodes().filter(|&other| other < index && cameras[other].encodings() == encodings).count();
        Self::Known { name, port, others, node: (nodes().count() > 1).then_some((encodings, place)) }
    }
}

/// The places in `cameras` of the nodes of one device, which all have its name and port.
fn nodes_of(cameras: &[Camera], device: &Camera) -> impl Iterator<Item = usize> {
    (0..cameras.len())
        .filter(|&index| (&cameras[index].name, &cameras[index].port) == (&device.name, &device.port))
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
