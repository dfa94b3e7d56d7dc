//! Cameras through nokhwa: AVFoundation, Media Foundation, or its V4L2 back end.
//!
//! nokhwa's reads have no timeout, and after an unplug some never return. So a thread of its own lists,
//! opens, reads and drops the camera, and is left behind if it falls silent.

mod quirks;

use std::time::{Duration, Instant};

use crossbeam_channel::{Receiver, RecvTimeoutError, Sender, bounded, unbounded};
use nokhwa::utils::{
    CameraIndex, ControlValueDescription, ControlValueSetter, KnownCameraControl, RequestedFormat,
    RequestedFormatType, all_known_camera_controls,
};

use self::quirks::classify;
use super::{Camera, Control, ControlKind, Selector, choose};
use crate::source::{Error, Mode, Outcome, Packet, Request, Result, Source, SourceInfo};

const PATIENCE: Duration = Duration::from_millis(100);
const LONGEST_SILENCE: Duration = Duration::from_secs(5);

pub(super) struct NokhwaCamera {
    info: SourceInfo,
    controls: Vec<Control>,
    frames: Receiver<Result<(nokhwa::Buffer, Instant)>>,
    settings: Sender<(KnownCameraControl, ControlValueSetter)>,
    /// Disconnects once the camera is closed.
    closed: Receiver<Result<(SourceInfo, Vec<Control>)>>,
    delivered: u64,
    last_heard: Instant,
}

pub(super) fn open(selector: &Selector, request: &Request) -> Result<NokhwaCamera> {
    let (selector, request) = (selector.clone(), *request);
    let ((report, opened), (send_frame, frames), (settings, changes)) = (bounded(1), bounded(0), unbounded());
    std::thread::Builder::new().name("nokhwa".into()).spawn(move || {
        let (mut camera, info) = match start(&selector, &request) {
            Ok(started) => started,
            Err(error) => return drop(report.send(Err(error))),
        };
        report.send(Ok((info, controls(&camera)))).ok();
        // `frame` discards what has queued up on macOS, where `frame_raw` would fall ever further behind.
        while send_frame.send(camera.frame().map(|frame| (frame, Instant::now())).map_err(classify)).is_ok() {
            for (control, value) in changes.try_iter() {
                camera.set_camera_control(control, value).ok();
            }
        }
    })?;
    let (info, controls) = opened.recv().map_err(|_| Error::Camera("nokhwa crashed".into()))??;
    Ok(NokhwaCamera {
        info,
        controls,
        frames,
        settings,
        closed: opened,
        delivered: 0,
        last_heard: Instant::now(),
    })
}

fn start(selector: &Selector, request: &Request) -> Result<(nokhwa::Camera, SourceInfo)> {
    // macOS asks the user, and answers through the callback.
    let (answer, permission) = bounded(1);
    nokhwa::nokhwa_initialize(move |granted| answer.try_send(granted).unwrap_or(()));
    if permission.recv() != Ok(true) {
        return Err(Error::Denied);
    }
    let (indices, mut cameras): (Vec<_>, Vec<_>) = find_cameras().into_iter().unzip();
    let position = selector.find(&cameras)?;
    let usable = |mode: &Mode| quirks::camera_format(*mode).is_some();
    cameras[position].modes.retain(usable);
    if let Some(problem) = &cameras[position].problem {
        return Err(problem.clone().into());
    }
    choose::start_first(&choose::ranked(&cameras[position].modes, request), |mode| {
        // nokhwa's own choice of mode ignores either the rate or the format.
        let exact = quirks::camera_format(mode).map_or(RequestedFormatType::None, RequestedFormatType::Exact);
        let mut camera = connect(&indices[position], exact)?;
        camera.open_stream().map_err(classify)?;
        // Windows reports 1 fps for any open camera, so the mode shown is the one asked for.
        Ok((camera, super::describe(&cameras, position, mode, request)))
    })
}

fn connect(index: &CameraIndex, wanted: RequestedFormatType) -> Result<nokhwa::Camera> {
    let formats = quirks::FORMATS.map(|entry| entry.0);
    nokhwa::Camera::new(index.clone(), RequestedFormat::with_formats(wanted, &formats)).map_err(classify)
}

/// nokhwa's own list has metadata nodes in it.
#[cfg(target_os = "linux")]
fn find_cameras() -> Vec<(CameraIndex, Camera)> {
    let number = |camera: &Camera| camera.path.as_ref()?.to_str()?.strip_prefix("/dev/video")?.parse().ok();
    super::list()
        .into_iter()
        .filter_map(|camera| Some((CameraIndex::Index(number(&camera)?), camera)))
        .collect()
}

#[cfg(not(target_os = "linux"))]
fn find_cameras() -> Vec<(CameraIndex, Camera)> {
    let describe = |found: nokhwa::utils::CameraInfo| {
        let (modes, problem) = match modes(found.index()) {
            Ok(modes) => (modes, None),
            Err(error) => (Vec::new(), Some(error.into())),
        };
        (
            found.index().clone(),
            Camera { name: found.human_name(), path: None, port: found.misc(), modes, problem },
        )
    };
    nokhwa::query(nokhwa::utils::ApiBackend::Auto).unwrap_or_default().into_iter().map(describe).collect()
}

/// Lists on a new thread, since Media Foundation takes over the one that calls it.
#[cfg(not(target_os = "linux"))]
pub(super) fn list() -> Vec<Camera> {
    std::thread::spawn(find_cameras).join().unwrap_or_default().into_iter().map(|found| found.1).collect()
}

/// nokhwa's own list has its filter inverted here, so this asks its bindings.
#[cfg(target_os = "macos")]
fn modes(index: &CameraIndex) -> Result<Vec<Mode>> {
    let device = nokhwa_bindings_macos::AVCaptureDevice::new(index).map_err(classify)?;
    let formats = device.supported_formats_raw().map_err(classify)?.into_iter().map(|format| {
        let size =
            crate::image::Size::new(format.resolution.width as usize, format.resolution.height as usize);
        (size, format.fps_list)
    });
    Ok(quirks::macos_modes(&formats.collect::<Vec<_>>()))
}

#[cfg(not(any(target_os = "linux", target_os = "macos")))]
fn modes(index: &CameraIndex) -> Result<Vec<Mode>> {
    let formats = connect(index, RequestedFormatType::None)?.compatible_camera_formats().map_err(classify)?;
    Ok(quirks::windows_modes(&formats))
}

fn controls(camera: &nokhwa::Camera) -> Vec<Control> {
    // On Linux nokhwa panics on a type of control that it does not know.
    let found =
        if cfg!(target_os = "linux") { Vec::new() } else { camera.camera_controls().unwrap_or_default() };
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
    found.into_iter().filter_map(describe).collect()
}

impl Source for NokhwaCamera {
    fn info(&self) -> SourceInfo {
        self.info.clone()
    }

    fn read(&mut self, packet: &mut Packet) -> Result<Outcome> {
        let (frame, captured) = match self.frames.recv_timeout(PATIENCE) {
            Ok(frame) => frame?,
            Err(RecvTimeoutError::Timeout) if self.last_heard.elapsed() < LONGEST_SILENCE => {
                return Ok(Outcome::Idle);
            }
            Err(_) => return Err(Error::Camera("it stopped sending frames".into())),
        };
        self.last_heard = captured;
        if !quirks::copy_frame(frame.buffer(), self.info.mode, packet) {
            return Ok(Outcome::Corrupt);
        }
        (packet.index, packet.captured) = (self.delivered, Some(captured));
        self.delivered += 1;
        Ok(Outcome::Frame)
    }

    fn controls(&self) -> Vec<Control> {
        self.controls.clone()
    }

    fn set_control(&mut self, id: u32, value: i64) -> Result<()> {
        if let Some(control) = self.controls.iter_mut().find(|control| control.id == id) {
            control.value = value;
            let setter = match control.kind {
                ControlKind::Toggle => ControlValueSetter::Boolean(value != 0),
                _ => ControlValueSetter::Integer(value),
            };
            self.settings.send((all_known_camera_controls()[id as usize], setter)).ok();
        }
        Ok(())
    }
}

impl Drop for NokhwaCamera {
    /// Gives the thread a moment to close the camera, so that another mode can be opened at once.
    fn drop(&mut self) {
        self.frames = crossbeam_channel::never();
        self.closed.recv_timeout(5 * PATIENCE).ok();
    }
}
