//! The capture thread: opens a source, keeps its pace, and brings a camera back after a fault.
//!
//! It is never joined, because a pipe or a camera library can block for ever.

use std::{
    collections::BTreeMap,
    sync::Arc,
    time::{Duration, Instant},
};

use crossbeam_channel::{Receiver, RecvTimeoutError, Sender, bounded, unbounded};
use parking_lot::Mutex;

use super::{Monitor, Pool, Pooled, Recorder, Status, Step, mailbox::Mailbox, record::Tap};
use crate::source::{self, Error, Kind, Outcome, Packet, Rate, Request, Source, SourceInfo, Spec};

const FIRST_RETRY: Duration = Duration::from_millis(100);
const SLOWEST_RETRY: Duration = Duration::from_secs(1);
/// How far a paced source may fall behind and still catch up. Beyond it, its clock restarts.
const MOST_LAG: Duration = Duration::from_millis(20);

type Opener = Box<dyn FnMut(&Spec, &Request) -> source::Result<Box<dyn Source>> + Send>;
type Shared = Arc<Pooled<Packet>>;

/// What to capture from.
pub struct Origin {
    spec: Spec,
    request: Request,
    open: Opener,
    patient: bool,
    predecessor: Option<Receiver<()>>,
    tap: Option<Tap>,
}

impl Origin {
    /// The source that `spec` names.
    pub fn new(spec: Spec, request: Request) -> Self {
        Self { spec, request, open: Box::new(Spec::open), patient: false, predecessor: None, tap: None }
    }

    /// A source of the caller's own. `open` runs on the capture thread, and again after a camera's fault.
    pub fn custom(mut open: impl FnMut() -> source::Result<Box<dyn Source>> + Send + 'static) -> Self {
        Self { open: Box::new(move |_, _| open()), ..Self::new(Spec::Automatic, Request::default()) }
    }

    /// Waits for a camera that is busy or denied at the start, instead of failing.
    pub fn patient(self) -> Self {
        Self { patient: true, ..self }
    }

    /// Offers every frame to `recorder`, from the first one on.
    pub fn recorded_by(self, recorder: Option<&Recorder>) -> Self {
        Self { tap: recorder.map(Recorder::tap), ..self }
    }

    /// Gives `capture`, which is about to be dropped, a moment to release its camera first.
    pub fn after(self, capture: &Capture) -> Self {
        let is_camera = matches!(self.spec, Spec::Automatic | Spec::Camera(_));
        Self { predecessor: is_camera.then(|| capture.stopped.clone()), ..self }
    }
}

/// What happens to a frame that is not taken in time.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Delivery {
    /// It is replaced and counted. Files play at their own rate, and loop.
    Newest,
    /// The source waits, unless it is a camera. Files are read once, as fast as they are taken.
    Every {
        /// How many frames to read at most, so that none is read in vain.
        most: u64,
    },
}

enum Command {
    Pause(bool),
    Advance,
    Seek(u64),
    SetControl(u32, i64),
}

/// A running capture thread. Dropping it tells the thread to stop.
pub struct Capture {
    commands: Sender<Command>,
    tap: Arc<Mutex<Option<Tap>>>,
    /// Disconnects when the thread has closed its source.
    stopped: Receiver<()>,
    _owned: Sender<()>,
}

impl Capture {
    /// Starts the thread. The frames disconnect once `monitor` has the final status.
    pub fn start(mut origin: Origin, delivery: Delivery, monitor: &Monitor) -> (Self, Receiver<Shared>) {
        let ((commands, orders), (mailbox, frames), (alive, stopped)) =
            (unbounded(), Mailbox::new(), bounded(0));
        let (tap, (owned, owner)) = (Arc::new(Mutex::new(origin.tap.take())), bounded(0));
        let thread = CaptureThread {
            origin,
            delivery,
            orders,
            owner,
            mailbox,
            monitor: monitor.clone(),
            tap: Arc::clone(&tap),
            packets: Pool::default(),
            settings: BTreeMap::new(),
            paused: false,
            owed: false,
            _alive: alive,
        };
        monitor.spawn("capture", thread, CaptureThread::run);
        (Self { commands, tap, stopped, _owned: owned }, frames)
    }

    /// Stops or resumes delivery. Cameras and pipes are still drained.
    pub fn pause(&self, paused: bool) {
        self.send(Command::Pause(paused));
    }

    /// Delivers one more frame while paused.
    pub fn advance(&self) {
        self.send(Command::Advance);
    }

    /// Goes to frame `index` of a file, and delivers it even while paused.
    pub fn seek(&self, index: u64) {
        self.send(Command::Seek(index));
    }

    /// Sets a camera's control, now and after every reconnection.
    pub fn set_control(&self, id: u32, value: i64) {
        self.send(Command::SetControl(id, value));
    }

    /// Offers every frame from now on to `recorder`, including those that processing misses.
    pub fn record(&self, recorder: &Recorder) {
        *self.tap.lock() = Some(recorder.tap());
    }

    fn send(&self, command: Command) {
        // A thread that has stopped has said why in its status.
        self.commands.send(command).ok();
    }
}

struct CaptureThread {
    origin: Origin,
    delivery: Delivery,
    orders: Receiver<Command>,
    /// Disconnects when the [`Capture`] is dropped.
    owner: Receiver<()>,
    mailbox: Mailbox<Shared>,
    monitor: Monitor,
    tap: Arc<Mutex<Option<Tap>>>,
    packets: Pool<Packet>,
    settings: BTreeMap<u32, i64>,
    paused: bool,
    /// One frame is to be delivered despite the pause.
    owed: bool,
    _alive: Sender<()>,
}

impl CaptureThread {
    fn run(&mut self) {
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
            self.monitor.announce(|telemetry| telemetry.status = Status::Retrying(message));
            retry =
                if started.elapsed() > SLOWEST_RETRY { FIRST_RETRY } else { SLOWEST_RETRY.min(2 * retry) };
            if !matches!(self.obey(Instant::now() + retry, None), Ok(true)) {
                return;
            }
        };
        self.monitor.announce(|telemetry| {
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
        self.monitor.announce(|telemetry| {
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
                Ok(Outcome::Corrupt) => self.monitor.lock().lost.corrupt += 1,
                // A seek past the end can end a file once; ending again at the start means it is empty.
                end @ (Ok(Outcome::End) | Err(Error::Cut { .. })) if paced && ends_in_a_row < 2 => {
                    ends_in_a_row += 1;
                    self.rewind(source, end.err())?;
                }
                Ok(Outcome::End) if self.monitor.lock().count(Step::CaptureWait) == 0 => {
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
        let mut telemetry = self.monitor.lock();
        telemetry.source.iter_mut().for_each(|info| info.frame_count = frame_count);
        telemetry.warning = cut.map(|cut| cut.to_string()).or(telemetry.warning.take());
        drop(telemetry);
        source.seek(0)
    }

    /// Returns false if no more frames are wanted.
    fn deliver(&mut self, packet: Pooled<Packet>, kind: Kind, rate: Rate, waiting_since: Instant) -> bool {
        let (packet, lossless) =
            (Arc::new(packet), self.delivery != Delivery::Newest && kind != Kind::Camera);
        if let Some(tap) = &*self.tap.lock() {
            tap.offer(Arc::clone(&packet), rate);
        }
        let wanted = !self.paused || std::mem::take(&mut self.owed);
        let mut telemetry = self.monitor.lock();
        telemetry.last_heard = Some(Instant::now());
        if !wanted {
            return true;
        }
        telemetry.lost.driver += u64::from(packet.missed);
        telemetry.record(Step::CaptureWait, packet.index, waiting_since, waiting_since.elapsed());
        let is_last = self.delivery == Delivery::Every { most: telemetry.count(Step::CaptureWait) };
        drop(telemetry);
        if lossless {
            return self.mailbox.queue(packet, &self.owner) && !is_last;
        }
        if self.mailbox.post(packet).is_some() {
            self.monitor.lock().lost.processing += 1;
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
                (true, false) => self.orders.recv().map_err(RecvTimeoutError::from),
                (true, true) => self.orders.recv_deadline(Instant::now()),
                _ => self.orders.recv_deadline(deadline),
            };
            match order {
                Ok(Command::Pause(paused)) => {
                    (self.paused, self.owed) = (paused, false);
                    self.monitor.lock().last_heard = Some(Instant::now());
                }
                Ok(Command::Advance) => self.owed = self.paused,
                Ok(Command::Seek(index)) => (target, self.owed) = (Some(index), self.paused),
                Ok(Command::SetControl(id, value)) => {
                    self.settings.insert(id, value);
                    let Some((source, _)) = &mut open else { continue };
                    let (refusal, controls) = (source.set_control(id, value).err(), source.controls());
                    self.monitor.announce(|telemetry| {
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
