//! libcamera's cameras: through `rpicam-vid` on a Raspberry Pi, and otherwise through GStreamer.
//!
//! Its binary interface changes with every release, so it is run and not linked.

mod generic;
mod raspberry_pi;

use super::Camera;
use crate::source::{Error, Mode, Request, Result, Source, Spec, relay::Relay};

type Start = fn(usize, &Camera, Option<Mode>) -> Result<Relay>;

/// The cameras, and the way to start one.
fn find() -> Result<(Vec<Camera>, Start)> {
    match raspberry_pi::list() {
        Err(Error::NoProgram { .. }) => match generic::list() {
            Err(Error::NoProgram { cause, .. }) => Err(Error::NoProgram {
                program: "rpicam-vid or cam".into(),
                package: "rpicam-apps on a Raspberry Pi, or else libcamera-tools and gstreamer1.0-libcamera"
                    .into(),
                cause,
            }),
            cameras => Ok((cameras?, generic::start)),
        },
        cameras => Ok((cameras?, raspberry_pi::start)),
    }
}

/// The cameras that `libcamera:N` numbers. Each has libcamera's id as its port.
pub fn list() -> Result<Vec<Camera>> {
    Ok(find()?.0)
}

/// Whether it is a webcam that V4L2 has too. The id of one ends in its vendor and product, as in `-046d:085e`.
pub(super) fn is_usb(camera: &Camera) -> bool {
    let ids = camera.port.rsplit('-').next().and_then(|ids| ids.split_once(':'));
    ids.is_some_and(|ids| {
        [ids.0, ids.1].iter().all(|id| id.len() == 4 && u16::from_str_radix(id, 16).is_ok())
    })
}

pub(in crate::source) fn open(index: usize, request: &Request) -> Result<Box<dyn Source>> {
    let (cameras, start) = find()?;
    let camera = cameras.get(index).ok_or(Error::NoCamera)?;
    // An image processor scales to any size, and the listed ones are only samples.
    let size = request.size.filter(|_| !is_usb(camera));
    let best = camera.ranked(request).first().map(|best| Mode {
        size: size.unwrap_or(best.size),
        rate: request.fps.or(best.rate),
        ..*best
    });
    let mut relay = start(index, camera, best)?;
    relay.info = camera.describe(relay.info.mode, request, Spec::Libcamera(index));
    Ok(Box::new(relay))
}
