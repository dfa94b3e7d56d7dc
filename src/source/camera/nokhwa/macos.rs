//! What nokhwa needs help with on macOS.

use nokhwa::utils::CameraIndex;
use nokhwa_bindings_macos::AVCaptureDevice;

use super::quirks::{self, classify};
use crate::{
    image::Size,
    source::{
        Error, Mode, Result,
        camera::{Camera, Control},
    },
};

pub(super) fn find_cameras() -> Vec<(CameraIndex, Camera)> {
    super::query(modes)
}

/// nokhwa's own list has its filter inverted here, so this asks its bindings.
fn modes(index: &CameraIndex) -> Result<Vec<Mode>> {
    let formats =
        AVCaptureDevice::new(index).and_then(|device| device.supported_formats_raw()).map_err(classify)?;
    let formats = formats.into_iter().map(|format| {
        (Size::new(format.resolution.width as usize, format.resolution.height as usize), format.fps_list)
    });
    Ok(quirks::macos_modes(&formats.collect::<Vec<_>>()))
}

pub(super) fn prepare(index: &CameraIndex, _camera: &Camera, _mode: Mode) -> Result<()> {
    quirks::macos_readiness(AVCaptureDevice::new(index).map_err(classify)?.is_suspended())
}

pub(super) struct Extras;

impl Extras {
    pub fn of(_camera: &Camera) -> Result<Self> {
        Ok(Self)
    }

    /// A read cannot be ended here.
    pub fn interrupter(&self) -> Box<dyn FnOnce() + Send> {
        Box::new(|| ())
    }

    /// This discards what has queued up, where `frame_raw` would fall ever further behind.
    pub fn frame(&self, camera: &mut nokhwa::Camera) -> Result<(nokhwa::Buffer, usize)> {
        camera.frame().map(|frame| (frame, usize::MAX)).map_err(classify)
    }

    /// nokhwa's list asks for properties that only iOS has, which aborts the process.
    pub fn controls(&self, _camera: &nokhwa::Camera) -> Vec<Control> {
        Vec::new()
    }

    pub fn set_control(&self, _camera: &mut nokhwa::Camera, _id: u32, _value: i64) -> Result<()> {
        Err(Error::invalid("cameras have no controls on macOS"))
    }
}
