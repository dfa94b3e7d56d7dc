//! Decodes MJPEG on several threads, and hands the frames on in their order.
//!
//! No more frames are taken than there are threads, so the delay cannot grow: a live source's other frames
//! are replaced in their mailbox.

use std::{
    collections::VecDeque,
    panic::{AssertUnwindSafe, catch_unwind},
    sync::Arc,
    time::{Duration, Instant},
};

use crossbeam_channel::{Receiver, Sender, bounded, never, unbounded};

use super::{Captured, DecodedFrame, Params, Pool, SharedState};
use crate::{
    image::{Channel, Frame},
    source::{self, Colour},
};

/// Each thread holds a frame, and one source seldom feeds more than this.
const MOST_THREADS: usize = 8;

/// A frame on its way from the decoder.
pub(crate) struct Decoded {
    pub frame: DecodedFrame,
    pub stretch: u64,
    pub start: Instant,
    pub duration: Duration,
}

/// Nothing, if the frame was damaged. That has been counted.
type Outcome = Option<Decoded>;
type Task = Box<dyn FnOnce() + Send>;

pub(crate) struct Decoding {
    frames: Receiver<Captured>,
    state: SharedState,
    pixels: Arc<Pool<Frame>>,
    /// The frames being decoded, oldest first.
    pending: VecDeque<Receiver<Outcome>>,
    tasks: (Sender<Task>, Receiver<Task>),
    started_threads: usize,
    threads: usize,
    colour: Colour,
}

impl Decoding {
    pub fn new(frames: Receiver<Captured>, state: SharedState) -> Self {
        let (pixels, pending) = Default::default();
        Self {
            frames,
            state,
            pixels,
            pending,
            tasks: unbounded(),
            started_threads: 0,
            threads: 1,
            colour: Colour::Kept,
        }
    }

    /// Takes its number of threads from `params`. Chroma is skipped if `only_channel` and that is luma.
    pub fn follow(&mut self, params: &Params, only_channel: bool) {
        self.threads = params.thread_count().min(MOST_THREADS);
        let is_luma = matches!(params.analysed_channel(), Channel::Y | Channel::Gray);
        self.colour = if only_channel && is_luma { Colour::Skipped } else { Colour::Kept };
    }

    pub fn threads(&self) -> usize {
        self.threads
    }

    /// Where the next frame for [`accept`](Self::accept) comes from, while there is room for one.
    pub fn intake(&self) -> Receiver<Captured> {
        if self.pending.len() < self.threads { self.frames.clone() } else { never() }
    }

    /// Where the oldest frame comes from, for [`retire`](Self::retire).
    pub fn outlet(&self) -> Receiver<Outcome> {
        self.pending.front().cloned().unwrap_or_else(never)
    }

    /// Says that the source has no more frames.
    pub fn close(&mut self) {
        self.frames = never();
    }

    /// Returns the frame at once if no other thread would help with it.
    pub fn accept(&mut self, captured: Captured) -> Outcome {
        let (state, pixels, colour) = (self.state.clone(), Arc::clone(&self.pixels), self.colour);
        if self.pending.is_empty() && (self.threads == 1 || captured.packet.jpeg.is_empty()) {
            return decode(captured, &pixels, colour, &state);
        }
        let (done, outcome) = bounded(1);
        self.pending.push_back(outcome);
        self.tasks.0.send(Box::new(move || drop(done.send(decode(captured, &pixels, colour, &state))))).ok();
        if self.started_threads < self.pending.len() {
            self.started_threads += 1;
            self.state.spawn("decoding", self.tasks.1.clone(), |tasks| tasks.iter().for_each(|task| task()));
        }
        None
    }

    pub fn retire(&mut self, outcome: Option<Outcome>) -> Outcome {
        self.pending.pop_front();
        outcome.flatten()
    }
}

fn decode(captured: Captured, pixels: &Pool<Frame>, colour: Colour, state: &SharedState) -> Outcome {
    let (Captured { packet, time, stretch, .. }, start) = (captured, Instant::now());
    let index = packet.index;
    let decoded = catch_unwind(AssertUnwindSafe(|| DecodedFrame::new(packet, time, pixels, colour)));
    match decoded.unwrap_or_else(|_| Err(source::Error::Invalid("the JPEG crashed its decoder".into()))) {
        Ok(frame) => Some(Decoded { frame, stretch, start, duration: start.elapsed() }),
        Err(damage) => {
            state.announce(|state| {
                state.count_damaged(|| format!("frame {index}: {damage}"));
                state.progress.discarded += 1;
            });
            None
        }
    }
}
