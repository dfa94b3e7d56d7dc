//! A camera whose frames come through a helper program. A thread reads them, so that a silence blocks nobody.

use std::time::{Duration, Instant};

use crossbeam_channel::{Receiver, RecvTimeoutError, Sender, bounded, unbounded};

use super::{
    Error, Kind, Mode, Outcome, Packet, Result, Source, SourceInfo, helper::Helper, silence::Silence,
};

const PATIENCE: Duration = Duration::from_millis(100);

/// Overwrites a packet with the program's next frame, and gives its mode.
pub(super) type Frames = Box<dyn FnMut(&mut Packet) -> Result<(Outcome, Mode)>>;

/// The frames of a source that reads the program's output.
pub(super) fn frames_of(mut source: Box<dyn Source>) -> Frames {
    Box::new(move |packet| Ok((source.read(packet)?, source.info().mode)))
}

/// What a program is expected to do.
#[derive(Clone, Copy)]
pub(super) struct Habits {
    /// The longest that it may take over its first frame.
    pub start: Duration,
    /// Whether its frames may come to an end with nothing wrong.
    pub may_end: bool,
}

type Delivery = Result<(Outcome, Mode, Packet)>;

pub(super) struct Relay {
    pub info: SourceInfo,
    helper: Helper,
    habits: Habits,
    first: Option<Delivery>,
    deliveries: Receiver<Delivery>,
    /// Packets to fill again.
    spent: Sender<Packet>,
    silence: Silence,
}

impl Relay {
    /// Waits for the first frame that `open`, on another thread, makes of the output of `helper`.
    pub fn start(
        name: &str,
        helper: Helper,
        habits: Habits,
        open: impl FnOnce() -> Result<Frames> + Send + 'static,
    ) -> Result<Self> {
        let ((deliver, deliveries), (spent, spares)) = (bounded(0), unbounded::<Packet>());
        std::thread::Builder::new().name("relay".into()).spawn(move || {
            let mut frames = match open() {
                Ok(frames) => frames,
                Err(error) => return drop(deliver.send(Err(error))),
            };
            loop {
                let mut packet = spares.try_recv().unwrap_or_default();
                packet.jpeg.clear();
                let read = frames(&mut packet);
                (packet.captured, packet.time) = (Some(Instant::now()), None);
                if deliver.send(read.map(|(outcome, mode)| (outcome, mode, packet))).is_err() {
                    return;
                }
            }
        })?;
        let first = deliveries.recv_timeout(habits.start).map_err(|_| {
            helper.stop();
            Error::Stream(format!("no frame came in {} s", habits.start.as_secs()))
        })?;
        let mode = match first {
            Ok((Outcome::Frame | Outcome::Corrupt, mode, _)) => mode,
            other => {
                let failure = helper.failure().map(Error::Stream).or(other.err());
                return Err(failure.unwrap_or(Error::Stream("it ended without a frame".into())));
            }
        };
        let info = SourceInfo::new(name, Kind::Camera, mode);
        Ok(Self { info, helper, habits, first: Some(first), deliveries, spent, silence: Silence::new() })
    }
}

impl Source for Relay {
    fn info(&self) -> SourceInfo {
        self.info.clone()
    }

    fn read(&mut self, packet: &mut Packet) -> Result<Outcome> {
        let delivery = match self.first.take().map_or_else(|| self.deliveries.recv_timeout(PATIENCE), Ok) {
            Ok(delivery) => delivery,
            Err(RecvTimeoutError::Timeout) if !self.silence.is_too_long() => return Ok(Outcome::Idle),
            Err(_) => return Err(Error::Stream("it stopped sending frames".into())),
        };
        match delivery {
            Ok((outcome @ (Outcome::Frame | Outcome::Corrupt), mode, filled)) => {
                self.silence.end();
                self.info.mode = Mode { rate: self.info.mode.rate, ..mode };
                self.spent.send(std::mem::replace(packet, filled)).ok();
                Ok(outcome)
            }
            ending => match (self.helper.failure(), ending) {
                (None, Ok(_)) if self.habits.may_end => Ok(Outcome::End),
                (None, Ok(_) | Err(Error::Cut { .. })) => Err(Error::Stream("it was closed".into())),
                (None, Err(error)) => Err(error),
                (Some(failure), _) => Err(Error::Stream(failure)),
            },
        }
    }
}

impl Drop for Relay {
    /// The thread may hold the program too, and is blocked until that ends.
    fn drop(&mut self) {
        self.helper.stop();
    }
}
