//! What nokhwa needs help with on Windows.
#![allow(unsafe_code, reason = "nokhwa gives no range for exposure and focus, and cannot make them manual")]

use nokhwa::utils::{
    CameraIndex, ControlValueDescription, ControlValueSetter, RequestedFormatType, all_known_camera_controls,
};
use windows::{
    Win32::Media::{DirectShow::IAMCameraControl, MediaFoundation::*},
    core::{HSTRING, Interface},
};

use super::{
    quirks::{self, classify},
    windows_controls::{PROPERTIES, Property, index_of},
};
use crate::{
    image::Size,
    source::{
        Error, Mode, Result,
        camera::{Camera, Control, ControlKind},
    },
};

pub(super) fn find_cameras() -> Vec<(CameraIndex, Camera)> {
    super::query(|index| {
        let mut camera = super::connect(index, RequestedFormatType::None)?;
        Ok(quirks::windows_modes(|format| {
            let sizes = camera.compatible_list_by_resolution(format).unwrap_or_default().into_iter();
            sizes
                .map(|(size, rates)| (Size::new(size.width() as usize, size.height() as usize), rates))
                .collect()
        }))
    })
}

pub(super) fn prepare(_index: &CameraIndex, _camera: &Camera, _mode: Mode) -> Result<()> {
    Ok(())
}

/// A second handle on the device, if it has such controls.
pub(super) struct Extras(Option<IAMCameraControl>);

impl Extras {
    pub fn of(camera: &Camera) -> Result<Self> {
        // SAFETY: nokhwa has started COM and Media Foundation on this thread, and each pointer is a reference.
        let connect = || unsafe {
            let mut attributes = None;
            MFCreateAttributes(&mut attributes, 2).ok()?;
            let attributes = attributes?;
            attributes
                .SetGUID(&MF_DEVSOURCE_ATTRIBUTE_SOURCE_TYPE, &MF_DEVSOURCE_ATTRIBUTE_SOURCE_TYPE_VIDCAP_GUID)
                .ok()?;
            attributes
                .SetString(
                    &MF_DEVSOURCE_ATTRIBUTE_SOURCE_TYPE_VIDCAP_SYMBOLIC_LINK,
                    &HSTRING::from(&camera.port),
                )
                .ok()?;
            MFCreateDeviceSource(&attributes).ok()?.cast().ok()
        };
        Ok(Self(connect()))
    }

    /// A read cannot be ended here.
    pub fn interrupter(&self) -> Box<dyn FnOnce() + Send> {
        Box::new(|| ())
    }

    pub fn frame(&self, camera: &mut nokhwa::Camera) -> Result<(nokhwa::Buffer, usize)> {
        camera.frame().map(|frame| (frame, usize::MAX)).map_err(classify)
    }

    fn property(&self, index: usize) -> Option<Property> {
        let (device, number, mut it) = (self.0.as_ref()?, PROPERTIES[index].0, Property::default());
        // SAFETY: each pointer is a reference.
        unsafe {
            device
                .GetRange(number, &mut it.min, &mut it.max, &mut it.step, &mut it.default, &mut it.abilities)
                .ok()?;
            device.Get(number, &mut it.value, &mut it.flags).ok()?;
        }
        Some(it)
    }

    pub fn controls(&self, camera: &nokhwa::Camera) -> Vec<Control> {
        let describe = |control: nokhwa::utils::CameraControl| {
            let (kind, value, default) = match *control.description() {
                ControlValueDescription::IntegerRange { min, max, value, step, default } if min < max => {
                    (ControlKind::Range { min, max, step: step.max(1) }, value, default)
                }
                ControlValueDescription::Boolean { value, default } => {
                    (ControlKind::Toggle, value.into(), default.into())
                }
                _ => return None,
            };
            let id = all_known_camera_controls().iter().position(|known| *known == control.control())? as u32;
            Some(Control { id, name: control.name().into(), kind, value, default, active: control.active() })
        };
        let own =
            (0..PROPERTIES.len()).filter_map(|index| Some(self.property(index)?.controls(index))).flatten();
        camera.camera_controls().unwrap_or_default().into_iter().filter_map(describe).chain(own).collect()
    }

    pub fn set_control(&self, camera: &mut nokhwa::Camera, id: u32, value: i64) -> Result<()> {
        let missing = || Error::invalid("the camera has no such control");
        let Some(index) = index_of(id) else {
            let control = *all_known_camera_controls().get(id as usize).ok_or_else(missing)?;
            return camera.set_camera_control(control, ControlValueSetter::Integer(value)).map_err(classify);
        };
        let (device, property) = self.0.as_ref().zip(self.property(index)).ok_or_else(missing)?;
        let (value, flags) = property.changed(id, value);
        // SAFETY: it takes three integers.
        unsafe { device.Set(PROPERTIES[index].0, value, flags) }.map_err(classify)
    }
}
