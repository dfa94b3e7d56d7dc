//! The last seconds of a run, frame by frame.

use std::{
    collections::VecDeque,
    time::{Duration, Instant},
};

use crate::telemetry::{Event, Span, Step};

pub const LENGTH: Duration = Duration::from_secs(10);
/// More than a screen has columns for.
const MOST_FRAMES: usize = 2400;
/// A frame's last step is reported well before this many more have come.
const OPEN_FRAMES: usize = 128;

#[derive(Clone)]
pub struct FrameRecord {
    pub index: u64,
    pub arrived: Instant,
    pub steps: [Option<Duration>; Step::ALL.len()],
}

#[derive(Clone, Default)]
pub struct Timeline {
    pub frames: VecDeque<FrameRecord>,
    /// Losses and gaps.
    pub troubles: VecDeque<Event>,
}

impl Timeline {
    pub fn is_full(&self) -> bool {
        self.frames.len() == MOST_FRAMES
    }

    pub fn extend(&mut self, events: Vec<Event>) {
        for event in events {
            let Event::Step(Span { step, frame, start, duration }) = event else {
                self.troubles.push_back(event);
                continue;
            };
            if step == Step::CaptureWait {
                self.frames.push_back(FrameRecord {
                    index: frame,
                    arrived: start + duration,
                    steps: Default::default(),
                });
            }
            // A loop or a still uses a number again.
            let is_its =
                |record: &&mut FrameRecord| record.index == frame && record.steps[step as usize].is_none();
            if let Some(record) = self.frames.iter_mut().rev().take(OPEN_FRAMES).find(is_its) {
                record.steps[step as usize] = Some(duration);
            }
        }
        let oldest = self.frames.back().and_then(|newest| newest.arrived.checked_sub(LENGTH));
        let stale = self.frames.partition_point(|record| Some(record.arrived) < oldest);
        self.frames.drain(..stale.max(self.frames.len().saturating_sub(MOST_FRAMES)));
        self.troubles.drain(..self.troubles.len().saturating_sub(MOST_FRAMES));
    }
}
