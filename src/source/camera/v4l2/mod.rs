//! Cameras on Linux, through the kernel's interface. Only `device` is unsafe.

pub(super) mod controls;
mod device;
mod discover;
mod format;

use std::time::{Duration, Instant};

pub(super) use discover::list;
use v4l::v4l_sys::*;

pub(super) use self::device::Device;
use self::device::{Buffer, Queue};
use super::{Camera, Control, Route, choose};
use crate::source::{Error, Mode, Outcome, Packet, Request, Result, Source, SourceInfo, silence::Silence};

/// How long one read waits, so that the capture thread stays responsive.
const PATIENCE: Duration = Duration::from_millis(100);

/// The end of a media graph lists every format that it could carry, whatever it is connected to.
const MOST_TRIES_IN_A_GRAPH: usize = 4;

pub(super) struct V4l2Camera {
    queue: Queue,
    format: format::Granted,
    pub info: SourceInfo,
    silence: Silence,
    delivered: u64,
    last_sequence: Option<u32>,
    missed: u32,
}

pub(super) fn open(cameras: &[Camera], index: usize, request: &Request) -> Result<V4l2Camera> {
    let camera = &cameras[index];
    let path = camera.path.as_deref().ok_or(Error::NoCamera)?;
    Device::open(path)?.follow_signal();
    if let Some(problem) = &camera.problem {
        return Err(problem.clone().into());
    }
    let mut modes = camera.ranked(request);
    // The list only samples a range of sizes or rates, so first offer the driver the very request.
    if let Some(&best) = modes.first() {
        modes.insert(
            0,
            Mode { size: request.size.unwrap_or(best.size), rate: request.fps.or(best.rate), ..best },
        );
    }
    if camera.route == Route::MediaGraph {
        modes.truncate(MOST_TRIES_IN_A_GRAPH);
    }
    let started = choose::start_first(&modes, |mode| {
        let device = Device::open(path)?;
        let (mut format, granted) = set_mode(&device, mode, request.stride)?;
        format.rows = request.rows.map(|rows| rows.max(format.size.height));
        let (info, silence) = (super::describe(cameras, index, granted, request), Silence::new());
        Ok(V4l2Camera {
            queue: device.start()?,
            format,
            info,
            silence,
            delivered: 0,
            last_sequence: None,
            missed: 0,
        })
    });
    started.map_err(|error| match error {
        Error::Camera(why) if camera.route == Route::MediaGraph => {
            Error::Invalid(format!("it would not start ({why}); {}", discover::LIBCAMERA_ADVICE))
        }
        error => error,
    })
}

/// Asks for `mode`, and returns what was granted.
pub(super) fn set_mode(
    device: &Device,
    mode: Mode,
    stride: Option<usize>,
) -> Result<(format::Granted, Mode)> {
    let fourcc =
        discover::formats(device).iter().find(|offer| offer.1 == mode.encoding).map_or(0, |offer| offer.0);
    let format = format::Granted::from(device.set_format(fourcc, mode.size, stride.unwrap_or(0))?)?;
    let granted = Mode { encoding: format.encoding, size: format.size, rate: device.set_rate(mode.rate) };
    Ok((format, granted))
}

impl V4l2Camera {
    /// Takes every filled buffer, and gives back all but the newest. A damaged one ends the search.
    fn newest_buffer(&mut self) -> Result<Option<Buffer>> {
        let mut newest: Option<Buffer> = None;
        while newest.as_ref().is_none_or(|buffer| buffer.flags & V4L2_BUF_FLAG_ERROR == 0) {
            let Some(buffer) = self.queue.take()? else { break };
            let last = self.last_sequence.replace(buffer.sequence);
            self.missed += last.map_or(0, |last| buffer.sequence.saturating_sub(last).saturating_sub(1));
            if let Some(older) = newest.replace(buffer) {
                self.queue.give_back(older)?;
                self.missed += 1;
            }
        }
        Ok(newest)
    }
}

impl Source for V4l2Camera {
    fn info(&self) -> SourceInfo {
        self.info.clone()
    }

    fn read(&mut self, packet: &mut Packet) -> Result<Outcome> {
        self.queue.device().wait(PATIENCE)?;
        let Some(buffer) = self.newest_buffer()? else {
            // After a stall on the USB bus, only a new stream brings frames.
            let stopped = Error::Camera("it stopped sending frames".into());
            return if self.silence.is_too_long() { Err(stopped) } else { Ok(Outcome::Idle) };
        };
        self.silence.end();
        let whole =
            buffer.flags & V4L2_BUF_FLAG_ERROR == 0 && self.format.copy(&self.queue.planes(&buffer), packet);
        packet.captured = capture_time(&buffer);
        self.queue.give_back(buffer)?;
        if !whole {
            return Ok(Outcome::Corrupt);
        }
        (packet.index, packet.missed) = (self.delivered, std::mem::take(&mut self.missed));
        self.delivered += 1;
        Ok(Outcome::Frame)
    }

    fn controls(&self) -> Vec<Control> {
        controls::list(self.queue.device())
    }

    fn set_control(&mut self, id: u32, value: i64) -> Result<()> {
        let refused = |error| Error::Invalid(format!("the camera refused that setting: {error}"));
        self.queue.device().set_control(id, value as i32).map_err(refused)
    }
}

/// The driver's timestamp, if it is on the monotonic clock and not in the future.
fn capture_time(buffer: &Buffer) -> Option<Instant> {
    let now = Duration::try_from(rustix::time::clock_gettime(rustix::time::ClockId::Monotonic)).ok()?;
    let monotonic = buffer.flags & V4L2_BUF_FLAG_TIMESTAMP_MASK == V4L2_BUF_FLAG_TIMESTAMP_MONOTONIC;
    Instant::now().checked_sub(now.checked_sub(buffer.timestamp).filter(|_| monotonic)?)
}
