//! One run of ffmpeg, as frames.

use std::{
    io::{self, BufReader, PipeReader, Read},
    process::Command,
    sync::Arc,
};

use crossbeam_channel::{Receiver, unbounded};
use parking_lot::Mutex;

use super::log::{Announcement, Log};
use crate::{
    image::Frame,
    source::{
        Result,
        helper::{Helper, Wiring},
        stream::fill,
    },
};

pub(super) struct Decoder {
    pub ffmpeg: Helper,
    samples: BufReader<PipeReader>,
    /// ffmpeg waits for its samples to be read, so these cannot pile up.
    announcements: Receiver<Result<Announcement>>,
    next: Option<Announcement>,
    log: Arc<Mutex<Log>>,
}

impl Decoder {
    pub fn start(command: Command, wiring: Wiring) -> Result<Self> {
        let ((announce, announcements), log) = (unbounded(), Arc::new(Mutex::new(Log::default())));
        let shared = Arc::clone(&log);
        let listen = move |line: &str| drop(shared.lock().read(line).map(|frame| announce.send(frame)));
        let (ffmpeg, samples) = Helper::start(command, "ffmpeg", wiring, listen)?;
        Ok(Self { ffmpeg, samples: BufReader::new(samples), announcements, next: None, log })
    }

    /// Waits to hear what the next frame is, if there is one.
    pub fn peek(&mut self) -> Result<Option<&Announcement>> {
        if self.next.is_none() {
            self.next = self.announcements.recv().ok().transpose()?;
        }
        Ok(self.next.as_ref())
    }

    /// Overwrites `frame` with the next one, if there is one.
    pub fn read(&mut self, frame: &mut Frame) -> Result<Option<Announcement>> {
        self.peek()?;
        let Some(next) = self.next.take() else { return Ok(None) };
        let bytes = frame.reshape(next.layout, next.color);
        let is_whole = fill(&mut self.samples, bytes)? == bytes.len();
        if next.has_alpha_plane {
            let alpha = next.layout.format().plane_size(0, next.layout.size()).area();
            io::copy(&mut self.samples.by_ref().take(alpha as u64), &mut io::sink())?;
        }
        Ok(is_whole.then_some(next))
    }

    /// Waits for ffmpeg after its last frame, and returns what it says was lost.
    pub fn complaint(&self) -> Option<String> {
        let failure = self.ffmpeg.failure();
        self.log.lock().first_damage.clone().or(failure)
    }

    pub fn first_error(&self) -> Option<String> {
        self.log.lock().first_error.clone()
    }
}
