//! The capture thread: opens a source, keeps its pace, and brings a camera back after a fault.
//!
//! It is never joined, because a pipe or a camera library can block for ever.

use std::{
    collections::BTreeMap,
    sync::Arc,
    time::{Duration, Instant},
};

use crossbeam_channel::{Receiver, RecvTimeoutError, Sender};
use parking_lot::Mutex;

use super::{Command, Delivery, Origin, Shared};
use crate::{
    pipeline::{Monitor, Pool, Pooled, Status, Step, mailbox::Mailbox, record::Tap},
    source::{self, Error, Kind, Outcome, Packet, Rate, Source, SourceInfo},
};

const FIRST_RETRY: Duration = Duration::from_millis(100);
const SLOWEST_RETRY: Duration = Duration::from_secs(1);
/// How far a paced source may fall behind and still catch up. Beyond it, its clock restarts.
const MOST_LAG: Duration = Duration::from_millis(20);

/// The thread's ends of its connections.
pub(super) struct Links {
    pub orders: Receiver<Command>,
    /// Disconnects when the handle is dropped.
    pub owner: Receiver<()>,
    pub mailbox: Mailbox<Shared>,
    pub monitor: Monitor,
    pub tap: Arc<Mutex<Option<Tap>>>,
    /// Is dropped with the thread, after its source.
    pub _alive: Sender<()>,
}

pub(super) struct CaptureThread {
    origin: Origin,
    delivery: Delivery,
    links: Links,
    packets: Pool<Packet>,
    /// The controls that were set, to set again after a reconnection.
    settings: BTreeMap<u32, i64>,
    paused: bool,
    /// One frame is to be delivered despite the pause.
    owed: bool,
}

impl CaptureThread {
    pub fn new(origin: Origin, delivery: Delivery, links: Links) -> Self {
        Self {
            origin,
            delivery,
            links,
            packets: Pool::default(),
            settings: BTreeMap::new(),
            paused: false,
            owed: false,
        }
    }

    pub fn run(&mut self) {
        if let Some(predecessor) = self.origin.predecessor.take() {
            predecessor.recv_timeout(SLOWEST_RETRY).ok();
        }
        let (mut name, mut retry) = (self.origin.spec.to_string(), FIRST_RETRY);
        let mut was_camera = false;
        let status = loop {
            let started = Instant::now();
            let ended = (self.origin.open)(&self.origin.spec, &self.origin.request).and_then(|mut source| {
                let info = source.info();
                (name, was_camera) = (info.name.clone(), info.kind == Kind::Camera);
                self.origin.spec = info.reopen.clone().unwrap_or(self.origin.spec.clone());
                self.stream(&mut *source, &info)
            });
            let Err(error) = ended else { break Status::Ended };
            let message = format!("{}: {error}", if name == "-" { "standard input" } else { &name });
            let is_live = self.delivery == Delivery::Newest;
            if !(is_live && was_camera || self.origin.patient && error.may_pass()) {
                break Status::Failed(message);
            }
            self.links.monitor.announce(|telemetry| telemetry.status = Status::Retrying(message));
            retry =
                if started.elapsed() > SLOWEST_RETRY { FIRST_RETRY } else { SLOWEST_RETRY.min(2 * retry) };
            if !matches!(self.obey(Instant::now() + retry, None), Ok(true)) {
                return;
            }
        };
        self.links.monitor.announce(|telemetry| {
            if !matches!(telemetry.status, Status::Failed(_)) {
                telemetry.status = status;
            }
        });
    }

    /// Delivers frames until the source ends or fails, or nobody is listening.
    fn stream(&mut self, source: &mut dyn Source, info: &SourceInfo) -> source::Result<()> {
        for (&id, &value) in &self.settings {
            source.set_control(id, value).ok();
        }
        let paced = info.kind.is_on_demand() && self.delivery == Delivery::Newest;
        let mut shown = info.clone();
        if info.kind != Kind::Camera {
            shown.mode.rate = self.origin.request.fps.or(info.mode.rate).or(paced.then_some(Rate::USUAL));
        }
        let (rate, controls) = (shown.mode.rate.unwrap_or(Rate::USUAL), source.controls());
        self.links.monitor.announce(|telemetry| {
            (telemetry.status, telemetry.source, telemetry.controls) =
                (Status::Running, Some(shown), controls);
            telemetry.last_heard = Some(Instant::now());
        });

        let (mut due, mut waiting_since, mut ends_in_a_row) = (Instant::now(), Instant::now(), 0);
        while self.obey(due, Some((source, paced)))? {
            let mut packet = self.packets.take();
            (packet.captured, packet.missed) = (None, 0);
            match source.read(&mut packet) {
                Ok(Outcome::Frame) => {
                    let now = Instant::now();
                    packet.captured.get_or_insert(now);
                    if !self.deliver(packet, info.kind, rate, waiting_since) {
                        break;
                    }
                    if paced {
                        due = if now > due + rate.period() + MOST_LAG { now } else { due } + rate.period();
                    }
                    (waiting_since, ends_in_a_row) = (Instant::now(), 0);
                }
                Ok(Outcome::Idle) => {}
                Ok(Outcome::Corrupt) => self.links.monitor.lock().lost.corrupt += 1,
                // A seek past the end can end a file once; ending again at the start means it is empty.
                end @ (Ok(Outcome::End) | Err(Error::Cut { .. })) if paced && ends_in_a_row < 2 => {
                    ends_in_a_row += 1;
                    self.rewind(source, end.err())?;
                }
                Ok(Outcome::End) if self.links.monitor.lock().count(Step::CaptureWait) == 0 => {
                    return Err(Error::Invalid("there are no frames in it".into()));
                }
                Ok(Outcome::End) => break,
                Err(error) => return Err(error),
            }
        }
        Ok(())
    }

    fn rewind(&mut self, source: &mut dyn Source, cut: Option<Error>) -> source::Result<()> {
        let frame_count = source.info().frame_count;
        let mut telemetry = self.links.monitor.lock();
        telemetry.source.iter_mut().for_each(|info| info.frame_count = frame_count);
        telemetry.warning = cut.map(|cut| cut.to_string()).or(telemetry.warning.take());
        drop(telemetry);
        source.seek(0)
    }

    /// Returns false if no more frames are wanted.
    fn deliver(&mut self, packet: Pooled<Packet>, kind: Kind, rate: Rate, waiting_since: Instant) -> bool {
        let (packet, lossless) =
            (Arc::new(packet), self.delivery != Delivery::Newest && kind != Kind::Camera);
        if let Some(tap) = &*self.links.tap.lock() {
            tap.offer(Arc::clone(&packet), rate);
        }
        let wanted = !self.paused || std::mem::take(&mut self.owed);
        let mut telemetry = self.links.monitor.lock();
        telemetry.last_heard = Some(Instant::now());
        if !wanted {
            return true;
        }
        telemetry.lost.driver += u64::from(packet.missed);
        telemetry.record(Step::CaptureWait, packet.index, waiting_since, waiting_since.elapsed());
        let is_last = self.delivery == Delivery::Every { most: telemetry.count(Step::CaptureWait) };
        drop(telemetry);
        if lossless {
            return self.links.mailbox.queue(packet, &self.links.owner) && !is_last;
        }
        if self.links.mailbox.post(packet).is_some() {
            self.links.monitor.lock().lost.processing += 1;
        }
        true
    }

    /// Carries out commands until `deadline`, and beyond it while a paced source is paused.
    /// Returns false if nobody is listening.
    fn obey(&mut self, deadline: Instant, mut open: Option<(&mut dyn Source, bool)>) -> source::Result<bool> {
        // Dragging a slider asks for many frames, and only the last is worth the seek.
        let mut target = None;
        loop {
            let paced = open.as_ref().is_some_and(|open| open.1);
            let order = match (paced && self.paused, self.owed) {
                (true, false) => self.links.orders.recv().map_err(RecvTimeoutError::from),
                (true, true) => self.links.orders.recv_deadline(Instant::now()),
                _ => self.links.orders.recv_deadline(deadline),
            };
            match order {
                Ok(Command::Pause(paused)) => {
                    (self.paused, self.owed) = (paused, false);
                    self.links.monitor.lock().last_heard = Some(Instant::now());
                }
                Ok(Command::Advance) => self.owed = self.paused,
                Ok(Command::Seek(index)) => (target, self.owed) = (Some(index), self.paused),
                Ok(Command::SetControl(id, value)) => {
                    self.settings.insert(id, value);
                    let Some((source, _)) = &mut open else { continue };
                    let (refusal, controls) = (source.set_control(id, value).err(), source.controls());
                    self.links.monitor.announce(|telemetry| {
                        (telemetry.warning, telemetry.controls) =
                            (refusal.map(|error| error.to_string()), controls);
                    });
                }
                Err(RecvTimeoutError::Disconnected) => return Ok(false),
                Err(RecvTimeoutError::Timeout) => {
                    return open
                        .zip(target)
                        .map_or(Ok(()), |(open, index)| open.0.seek(index))
                        .map(|()| true);
                }
            }
        }
    }
}
