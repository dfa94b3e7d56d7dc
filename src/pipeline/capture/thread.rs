//! The capture thread: opens a source, keeps its pace, and brings a camera back after a fault.
//!
//! It is never joined, because a pipe or a camera library can block for ever.

use std::{
    sync::Arc,
    time::{Duration, Instant},
};

use crossbeam_channel::{Receiver, RecvTimeoutError, Sender, bounded, select};
use parking_lot::Mutex;

use super::{
    Arrival, Captured, Command, Delivery, Origin, Tap,
    clock::{Clock, Stamp},
    transport::Transport,
};
use crate::{
    image::Frame,
    pipeline::{Pool, Pooled, SharedState, Status, mailbox::Mailbox},
    source::{self, Error, Kind, Outcome, Packet, Rate, Source, SourceInfo, camera::Setting, decode_jpeg},
    telemetry::{Loss, Step},
};

const FIRST_RETRY: Duration = Duration::from_millis(100);
const SLOWEST_RETRY: Duration = Duration::from_secs(1);
/// How long a camera may be away when there is no window to show that.
const LONGEST_ABSENCE: Duration = Duration::from_secs(10);
/// How often a camera's controls are read again, since automatic modes and other programs change them.
const CONTROLS_REFRESH: Duration = Duration::from_secs(1);
/// How far a paced source may fall behind and still catch up. Beyond it, its clock restarts.
const MOST_LAG: Duration = Duration::from_millis(20);
/// A replay does not sit through more of an outage than this.
const LONGEST_REPLAYED_GAP: Duration = Duration::from_secs(10);

/// The thread's ends of its connections.
pub(super) struct Links {
    pub commands: Receiver<Command>,
    /// Disconnects when the handle is dropped.
    pub owner: Receiver<()>,
    pub mailbox: Mailbox<Captured>,
    pub state: SharedState,
    pub tap: Arc<Mutex<Option<Tap>>>,
    /// Is dropped with the thread, after its source.
    pub _alive: Sender<()>,
}

pub(super) struct CaptureThread {
    origin: Origin,
    delivery: Delivery,
    links: Links,
    packets: Pool<Packet>,
    /// The controls that were set, in their order, to set again after a reconnection.
    settings: Vec<(u32, i64)>,
    transport: Transport,
    clock: Clock,
    /// Disconnects when the uncompressed frame that is waiting has been taken.
    last_turn: Option<Receiver<()>>,
    /// When the last frame came, good or not, unless the source has been opened or moved since.
    last_arrival: Option<Instant>,
}

impl CaptureThread {
    pub fn new(origin: Origin, delivery: Delivery, links: Links) -> Self {
        let (packets, settings, transport, clock) = Default::default();
        Self {
            origin,
            delivery,
            links,
            packets,
            settings,
            transport,
            clock,
            last_turn: None,
            last_arrival: None,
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
                name.clone_from(&info.name);
                for &(id, value) in &self.settings {
                    source.set_control(id, value).ok();
                }
                if !self.origin.settings.is_empty() {
                    self.settings = Setting::apply_all(&self.origin.settings, &mut *source)?;
                    self.origin.settings.clear();
                }
                was_camera = info.kind == Kind::Camera;
                self.origin.spec = info.reopen.clone().unwrap_or(self.origin.spec.clone());
                self.stream(&mut *source, info)
            });
            let Err(error) = ended else { break Status::Ended };
            let message = format!("{}: {error}", if name == "-" { "standard input" } else { &name });
            let last_frame = self.links.state.lock().progress.last_frame;
            let is_awaited = self.delivery == Delivery::Newest
                || last_frame.is_some_and(|last| last.elapsed() < LONGEST_ABSENCE);
            if !(was_camera && is_awaited || self.origin.patient && error.may_pass()) {
                break Status::Failed(message);
            }
            self.links.state.announce(|state| state.set_status(Status::Retrying(message)));
            self.clock.was_reopened = true;
            retry =
                if started.elapsed() > SLOWEST_RETRY { FIRST_RETRY } else { SLOWEST_RETRY.min(2 * retry) };
            if !self.take_commands(Instant::now() + retry, None) {
                return;
            }
        };
        self.links.state.announce(|state| state.set_status(status));
    }

    /// Delivers frames until the source ends or fails, or nobody is listening.
    fn stream(&mut self, source: &mut dyn Source, mut info: SourceInfo) -> source::Result<()> {
        let (kind, paced) = (info.kind, info.kind.is_on_demand() && self.delivery == Delivery::Newest);
        if kind != Kind::Camera {
            info.mode.rate = self.origin.request.fps.or(info.mode.rate).or(paced.then_some(Rate::USUAL));
        }
        let (rate, controls) = (info.mode.rate, source.controls());
        self.links.state.lock().source_decodes = source.decodes();
        self.links.state.announce(|state| state.open(info, controls));
        self.last_arrival = None;

        let period = rate.unwrap_or(Rate::USUAL).period();
        // When the last frame was due, and when the next is to be read.
        let (mut due, mut read_at) = (Instant::now(), Instant::now());
        let (mut waiting_since, mut ends_in_a_row) = (Instant::now(), 0);
        let mut refreshed = Instant::now();
        while self.take_commands(read_at, Some((source, paced))) {
            if kind == Kind::Camera
                && self.delivery == Delivery::Newest
                && refreshed.elapsed() > CONTROLS_REFRESH
            {
                refreshed = Instant::now();
                self.follow_controls(source);
            }
            if let Some(index) = self.transport.target.take() {
                self.last_arrival = None;
                source.seek(index)?;
            }
            let (mut packet, began) = (self.packets.take(), Instant::now());
            let outcome = self.read(source, &mut packet);
            if matches!(outcome, Ok(Outcome::Frame | Outcome::Corrupt)) {
                self.note_arrival(began, packet.missed, kind, rate);
            }
            match outcome {
                Ok(Outcome::Frame) => {}
                Ok(Outcome::Idle | Outcome::Corrupt) => continue,
                Ok(Outcome::End) | Err(Error::Cut { .. })
                    if !self.clock.has_started() && self.clock.damaged > 0 =>
                {
                    let (count, cause) = (
                        self.clock.damaged,
                        self.links.state.lock().first_damage.clone().unwrap_or_default(),
                    );
                    let all = format!("all {count} of its frames are damaged or unreadable: {cause}");
                    return Err(Error::Invalid(if count == 1 { cause } else { all }));
                }
                // A seek past the end can end a file once; ending again at the start means it is empty.
                end @ (Ok(Outcome::End) | Err(Error::Cut { .. })) if paced && ends_in_a_row < 2 => {
                    ends_in_a_row += 1;
                    self.rewind(source, end.err())?;
                    continue;
                }
                Ok(Outcome::End) if !self.clock.has_started() => {
                    return Err(Error::Invalid("there are no frames in it".into()));
                }
                Ok(Outcome::End) => break,
                Err(error) => return Err(error),
            }

            if kind != Kind::Camera {
                self.follow(source);
            }
            let stamp = self.clock.stamp(&mut packet, kind, rate);
            if paced {
                due += stamp.interval.min(LONGEST_REPLAYED_GAP.max(period));
                let has_own_time = packet.time.is_some() && !self.transport.paused;
                if has_own_time && !self.wait_for_its_time(due, source) {
                    (due, read_at) = (Instant::now(), Instant::now());
                    continue;
                }
                let is_late = Instant::now() > due + period + MOST_LAG;
                due = if is_late { Instant::now() } else { due.min(Instant::now()) };
                // A frame's own time is known only once it has been read.
                read_at = due + if has_own_time { stamp.interval.min(period) / 2 } else { period };
                self.links.state.lock().keeps_recorded_times = has_own_time && !is_late;
            }
            packet.captured.get_or_insert_with(Instant::now);
            if !self.deliver(packet, &stamp, kind, rate, waiting_since) {
                break;
            }
            (waiting_since, ends_in_a_row) = (Instant::now(), 0);
        }
        Ok(())
    }

    /// Reads into a packet that has nothing left of its last use, and counts a damaged frame.
    fn read(&mut self, source: &mut dyn Source, packet: &mut Packet) -> source::Result<Outcome> {
        packet.jpeg.clear();
        (packet.captured, packet.time, packet.missed, packet.fault) = (None, None, 0, None);
        let outcome = source.read(packet)?;
        packet.time.take_if(|_| self.origin.request.fps.is_some());
        // The first frame and a step must come to a picture, so their JPEG is tried here.
        let must_be_good =
            self.delivery == Delivery::Newest && (self.transport.owed || !self.clock.has_started());
        let cause = match outcome {
            Outcome::Corrupt => {
                Some(packet.fault.take().unwrap_or("it was short, or marked as damaged".into()))
            }
            Outcome::Frame if must_be_good && !packet.jpeg.is_empty() => {
                decode_jpeg(&packet.jpeg, &mut Frame::default()).err().map(|error| error.to_string())
            }
            _ => None,
        };
        let Some(cause) = cause else { return Ok(outcome) };
        self.clock.damaged += 1;
        self.transport.pass_damaged();
        self.links.state.lock().count_damaged(|| cause);
        Ok(Outcome::Corrupt)
    }

    /// Tells the statistics how long the source took over a frame whose last read `began` then.
    fn note_arrival(&mut self, began: Instant, missed: u32, kind: Kind, rate: Option<Rate>) {
        let (now, is_live) = (Instant::now(), !kind.is_on_demand());
        // A source that is made to wait is late through no fault of its own.
        if let Some(last) = self.last_arrival.replace(now).filter(|_| self.delivery == Delivery::Newest) {
            let (wait, frames) = (now - if is_live { last } else { began }, missed.saturating_add(1));
            self.links.state.lock().statistics.note_wait(now, wait, frames, rate.map(Rate::period), is_live);
        }
    }

    /// Holds a replayed frame until `due`. Returns false if it is no longer the one wanted.
    fn wait_for_its_time(&mut self, due: Instant, source: &mut dyn Source) -> bool {
        // A gap in a recording is no silence of the file.
        self.links.state.lock().last_heard = Some(due);
        self.take_commands(due, Some((source, true))) && self.transport.target.is_none()
    }

    fn follow_controls(&self, source: &dyn Source) {
        self.follow(source);
        let controls = source.controls();
        if controls != self.links.state.lock().controls {
            self.links.state.announce(|state| state.controls = controls);
        }
    }

    /// A stream may change its mode, and a file's length becomes better known.
    fn follow(&self, source: &dyn Source) {
        let SourceInfo { mode, frame_count, notice, .. } = source.info();
        if let Some(info) = &mut self.links.state.lock().source {
            (info.mode.size, info.mode.encoding) = (mode.size, mode.encoding);
            (info.frame_count, info.notice) = (frame_count, notice);
        }
    }

    fn rewind(&mut self, source: &mut dyn Source, cut: Option<Error>) -> source::Result<()> {
        self.follow(source);
        let mut state = self.links.state.lock();
        state.warning = cut.map(|cut| cut.to_string()).or(state.warning.take());
        drop(state);
        self.last_arrival = None;
        source.seek(0)
    }

    /// Returns false if no more frames are wanted.
    fn deliver(
        &mut self,
        packet: Pooled<Packet>,
        stamp: &Stamp,
        kind: Kind,
        rate: Option<Rate>,
        waiting_since: Instant,
    ) -> bool {
        let (packet, lossless) =
            (Arc::new(packet), self.delivery != Delivery::Newest && kind != Kind::Camera);
        if let Some(tap) = &mut *self.links.tap.lock() {
            tap(Arrival {
                packet: Arc::clone(&packet),
                rate: rate.unwrap_or(Rate::USUAL),
                time: stamp.time,
                lost: stamp.lost,
                outage: stamp.outage.map(|outage| outage.duration),
                matrix: None,
                range: None,
            });
        }
        let is_wanted = self.transport.admits(packet.index);
        let mut state = self.links.state.lock();
        state.progress.last_frame = Some(Instant::now());
        // Nothing is expected of a paused file.
        state.last_heard =
            state.progress.last_frame.filter(|_| !(self.transport.paused && kind.is_on_demand()));
        if !is_wanted {
            return true;
        }
        state.statistics.lose(Loss::Driver, packet.missed.into(), Instant::now());
        // A source that is made to wait has no outages of its own.
        if let Some(outage) = stamp.outage.filter(|_| !lossless) {
            state.statistics.count_outage(Instant::now(), outage.duration, outage.frames);
        }
        state.statistics.record(Step::CaptureWait, packet.index, waiting_since, waiting_since.elapsed());
        state.progress.captured += 1;
        let is_last = self.delivery == Delivery::Every { most: state.progress.captured };
        drop(state);
        let captured = Captured { packet, time: stamp.own_time, stretch: stamp.stretch, _turn: None };
        if lossless {
            return self.queue(captured) && !is_last;
        }
        if let Some(replaced) = self.links.mailbox.post(captured) {
            let mut state = self.links.state.lock();
            let cause = state.statistics.busiest(!replaced.packet.jpeg.is_empty());
            state.statistics.lose(cause, 1, Instant::now());
            state.progress.discarded += 1;
        }
        true
    }

    /// Uncompressed frames are large and need no decoder, so they wait one at a time.
    fn queue(&mut self, captured: Captured) -> bool {
        if let Some(taken) = self.last_turn.take() {
            select! { recv(taken) -> _ => {}, recv(self.links.owner) -> _ => return false }
        }
        let (_turn, taken) = captured.packet.jpeg.is_empty().then(|| bounded(0)).unzip();
        self.last_turn = taken;
        self.links.mailbox.queue(Captured { _turn, ..captured }, &self.links.owner)
    }

    /// Carries out commands until `deadline`, and beyond it while a paced source is paused.
    /// Returns false if nobody is listening.
    fn take_commands(&mut self, deadline: Instant, mut open: Option<(&mut dyn Source, bool)>) -> bool {
        let paced = open.as_ref().is_some_and(|open| open.1);
        loop {
            let Transport { paused, owed, target, .. } = self.transport;
            let command = match paced {
                true if owed || target.is_some() => self.links.commands.recv_deadline(Instant::now()),
                true if paused => self.links.commands.recv().map_err(RecvTimeoutError::from),
                _ => self.links.commands.recv_deadline(deadline),
            };
            match command {
                Ok(Command::Pause(paused)) => {
                    self.transport.pause(paused);
                    self.links.state.lock().last_heard = (!(paused && paced)).then(Instant::now);
                }
                Ok(Command::Step { shown, backward }) if paced => self.transport.step(shown, backward),
                Ok(Command::Step { backward, .. }) => self.transport.owed |= paused && !backward,
                Ok(Command::Seek(index)) => self.transport.seek(index),
                Ok(Command::SetControl(id, value)) => {
                    self.settings.retain(|setting| setting.0 != id);
                    self.settings.push((id, value));
                    let Some((source, _)) = &mut open else { continue };
                    let (refusal, controls) = (source.set_control(id, value).err(), source.controls());
                    self.links.state.announce(|state| {
                        (state.warning, state.controls) = (refusal.map(|error| error.to_string()), controls);
                    });
                }
                Err(RecvTimeoutError::Disconnected) => return false,
                // Frames that nothing is left to process are not worth capturing.
                Err(RecvTimeoutError::Timeout) => return !self.links.state.lock().progress.has_crashed,
            }
        }
    }
}
