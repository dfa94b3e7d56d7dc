//! What nokhwa needs help with on Linux, done through its own handle on the node.

use std::sync::Arc;

use nokhwa::utils::CameraIndex;

use super::quirks::classify;
use crate::source::{
    Error, Mode, Result,
    camera::{Camera, Control, list, v4l2},
};

/// nokhwa's own list has metadata nodes in it.
pub(super) fn find_cameras() -> Vec<(CameraIndex, Camera)> {
    let number = |camera: &Camera| camera.path.as_ref()?.to_str()?.strip_prefix("/dev/video")?.parse().ok();
    list().into_iter().filter_map(|camera| Some((CameraIndex::Index(number(&camera)?), camera))).collect()
}

/// nokhwa fails on a node that is in a format which it does not know, and loses the rate as it changes the format.
pub(super) fn prepare(_index: &CameraIndex, camera: &Camera, mode: Mode) -> Result<()> {
    v4l2::set_mode(&v4l2::Device::open(camera.path.as_deref().ok_or(Error::NoCamera)?)?, mode, None).map(drop)
}

/// An open camera's buffers and controls.
pub(super) struct Extras(Arc<v4l2::Device>);

impl Extras {
    pub fn of(camera: &Camera) -> Result<Self> {
        camera.path.as_deref().and_then(v4l2::Device::borrow).map(Arc::new).map(Self).ok_or(Error::Unplugged)
    }

    /// What ends a read that would otherwise hold the camera for ever.
    pub fn interrupter(&self) -> Box<dyn FnOnce() + Send> {
        let device = Arc::downgrade(&self.0);
        Box::new(move || device.upgrade().iter().for_each(|device| device.stop()))
    }

    /// nokhwa gives the whole mapping, in which an earlier frame can make a short one look whole.
    pub fn frame(&self, camera: &mut nokhwa::Camera) -> Result<(nokhwa::Buffer, usize)> {
        let (frame, length) = self.0.watch(|| camera.frame());
        Ok((frame.map_err(classify)?, length))
    }

    /// nokhwa's own list panics on a type of control that it does not know.
    pub fn controls(&self, _camera: &nokhwa::Camera) -> Vec<Control> {
        v4l2::controls::list(&self.0)
    }

    pub fn set_control(&self, _camera: &mut nokhwa::Camera, id: u32, value: i64) -> Result<()> {
        Ok(self.0.set_control(id, value as i32)?)
    }
}
