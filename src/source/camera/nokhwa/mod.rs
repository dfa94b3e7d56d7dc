//! Cameras through nokhwa: AVFoundation, Media Foundation, or its V4L2 back end.
//!
//! nokhwa's reads have no timeout, and after an unplug some never return. So a thread of its own lists,
//! opens, reads and drops the camera, and is left behind if it cannot be woken.

mod quirks;
#[cfg_attr(target_os = "linux", path = "linux.rs")]
#[cfg_attr(target_os = "macos", path = "macos.rs")]
#[cfg_attr(windows, path = "windows.rs")]
mod system;
#[cfg(any(test, windows))]
mod windows_controls;

use std::{
    sync::Arc,
    time::{Duration, Instant},
};

use crossbeam_channel::{Receiver, RecvTimeoutError, Sender, bounded, select, unbounded};
use nokhwa::utils::{CameraIndex, RequestedFormat, RequestedFormatType};
use parking_lot::Mutex;

use self::{quirks::classify, system::Extras};
use super::{Control, Selector, choose};
use crate::source::{Error, Outcome, Packet, Request, Result, Source, SourceInfo, silence::Silence};

const PATIENCE: Duration = Duration::from_millis(100);
/// How often the controls are read again.
const REFRESH: Duration = Duration::from_secs(1);

/// A buffer, the most of it that is the frame, and when it came.
type Arrival = Result<(nokhwa::Buffer, usize, Instant)>;
/// A control's id, its new value, and where to say how that went.
type Change = (u32, i64, Sender<Result<()>>);
type Opened = Result<(SourceInfo, Box<dyn FnOnce() + Send>)>;

pub(super) struct NokhwaCamera {
    info: SourceInfo,
    controls: Arc<Mutex<Vec<Control>>>,
    frames: Receiver<Arrival>,
    changes: Sender<Change>,
    interrupt: Option<Box<dyn FnOnce() + Send>>,
    /// Disconnects once the camera is closed.
    closed: Receiver<Opened>,
    delivered: u64,
    silence: Silence,
}

pub(super) fn open(selector: &Selector, request: &Request) -> Result<NokhwaCamera> {
    let (selector, request, controls) = (selector.clone(), *request, Arc::<Mutex<_>>::default());
    let ((report, opened), (arrivals, frames), (changes, wanted)) = (bounded(1), bounded(0), unbounded());
    let shared = Arc::clone(&controls);
    std::thread::Builder::new().name("nokhwa".into()).spawn(move || match start(&selector, &request) {
        Ok((camera, extras, info)) => {
            *shared.lock() = extras.controls(&camera);
            report.send(Ok((info, extras.interrupter()))).ok();
            serve(camera, extras, &shared, &arrivals, &wanted);
        }
        Err(error) => drop(report.send(Err(error))),
    })?;
    let (info, interrupt) = opened.recv().map_err(|_| Error::Camera("nokhwa crashed".into()))??;
    Ok(NokhwaCamera {
        info,
        controls,
        frames,
        changes,
        interrupt: Some(interrupt),
        closed: opened,
        delivered: 0,
        silence: Silence::new(),
    })
}

fn start(selector: &Selector, request: &Request) -> Result<(nokhwa::Camera, Extras, SourceInfo)> {
    // macOS asks the user, and answers through the callback.
    let (answer, permission) = bounded(1);
    nokhwa::nokhwa_initialize(move |granted| answer.try_send(granted).unwrap_or(()));
    if permission.recv() != Ok(true) {
        return Err(Error::Denied);
    }
    let (indices, mut cameras): (Vec<_>, Vec<_>) = system::find_cameras().into_iter().unzip();
    let position = selector.find(&cameras)?;
    let identity = crate::source::Spec::Camera(Selector::remembering(&cameras, position));
    let (index, camera) = (&indices[position], &mut cameras[position]);
    camera.modes.retain(|&mode| quirks::camera_format(mode).is_some());
    if let Some(problem) = &camera.problem {
        return Err(problem.clone().into());
    }
    choose::start_first(&camera.ranked(request), |mode| {
        system::prepare(index, camera, mode)?;
        // nokhwa's own choice of mode ignores either the rate or the format.
        let exact = quirks::camera_format(mode).map_or(RequestedFormatType::None, RequestedFormatType::Exact);
        let mut opened = connect(index, exact)?;
        opened.open_stream().map_err(classify)?;
        // Windows reports 1 fps for any open camera, so the mode shown is the one asked for.
        Ok((opened, Extras::of(camera)?, camera.describe(mode, request, identity.clone())))
    })
}

/// Hands over frames and sets controls until nobody is listening.
fn serve(
    mut camera: nokhwa::Camera,
    extras: Extras,
    controls: &Mutex<Vec<Control>>,
    arrivals: &Sender<Arrival>,
    changes: &Receiver<Change>,
) {
    let mut refreshed = Instant::now();
    loop {
        let arrival = extras.frame(&mut camera).map(|(frame, length)| (frame, length, Instant::now()));
        if refreshed.elapsed() > REFRESH {
            (*controls.lock(), refreshed) = (extras.controls(&camera), Instant::now());
        }
        loop {
            select! {
                send(arrivals, arrival) -> sent => if sent.is_ok() { break } else { return },
                recv(changes) -> change => {
                    let Ok((id, value, answer)) = change else { return };
                    let outcome = extras.set_control(&mut camera, id, value);
                    *controls.lock() = extras.controls(&camera);
                    answer.send(outcome).ok();
                }
            }
        }
    }
}

fn connect(index: &CameraIndex, wanted: RequestedFormatType) -> Result<nokhwa::Camera> {
    let formats = quirks::FORMATS.map(|entry| entry.0);
    nokhwa::Camera::new(index.clone(), RequestedFormat::with_formats(wanted, &formats)).map_err(classify)
}

/// The cameras that nokhwa lists, each with its `modes`.
#[cfg(not(target_os = "linux"))]
fn query(
    modes: impl Fn(&CameraIndex) -> Result<Vec<crate::source::Mode>>,
) -> Vec<(CameraIndex, super::Camera)> {
    let describe = |found: nokhwa::utils::CameraInfo| {
        let (modes, problem) = match modes(found.index()) {
            Ok(modes) => (modes, None),
            Err(error) => (Vec::new(), Some(error.into())),
        };
        let (name, port) = (found.human_name(), found.misc());
        (found.index().clone(), super::Camera { name, port, modes, problem, ..Default::default() })
    };
    nokhwa::query(nokhwa::utils::ApiBackend::Auto).unwrap_or_default().into_iter().map(describe).collect()
}

/// Lists on a new thread, since Media Foundation takes over the one that calls it.
#[cfg(not(target_os = "linux"))]
pub(super) fn list() -> Vec<super::Camera> {
    std::thread::spawn(system::find_cameras)
        .join()
        .unwrap_or_default()
        .into_iter()
        .map(|found| found.1)
        .collect()
}

impl Source for NokhwaCamera {
    fn info(&self) -> SourceInfo {
        self.info.clone()
    }

    fn read(&mut self, packet: &mut Packet) -> Result<Outcome> {
        let (frame, length, captured) = match self.frames.recv_timeout(PATIENCE) {
            Ok(frame) => frame?,
            Err(RecvTimeoutError::Timeout) if !self.silence.is_too_long() => return Ok(Outcome::Idle),
            Err(_) => return Err(Error::Camera("it stopped sending frames".into())),
        };
        self.silence.end();
        if !quirks::copy_frame(
            frame.buffer().get(..length).unwrap_or(frame.buffer()),
            self.info.mode,
            quirks::TAIL,
            packet,
        ) {
            return Ok(Outcome::Corrupt);
        }
        (packet.index, packet.captured) = (self.delivered, Some(captured));
        self.delivered += 1;
        Ok(Outcome::Frame)
    }

    fn controls(&self) -> Vec<Control> {
        self.controls.lock().clone()
    }

    /// The thread sees a change when its next frame has come.
    fn set_control(&mut self, id: u32, value: i64) -> Result<()> {
        let (answer, outcome) = bounded(1);
        self.changes.send((id, value, answer)).ok();
        outcome
            .recv_timeout(50 * PATIENCE)
            .unwrap_or_else(|_| Err(Error::invalid("the camera did not answer")))
    }
}

impl Drop for NokhwaCamera {
    /// Gives the thread a moment to close the camera, so that another mode can be opened at once.
    fn drop(&mut self) {
        self.frames = crossbeam_channel::never();
        self.interrupt.take().into_iter().for_each(|interrupt| interrupt());
        self.closed.recv_timeout(5 * PATIENCE).ok();
    }
}
