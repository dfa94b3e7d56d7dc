//! What to capture from, and the handle that steers the capture thread.

mod clock;
mod thread;
mod transport;

use std::{sync::Arc, time::Duration};

use crossbeam_channel::{Receiver, Sender, bounded, unbounded};
use parking_lot::Mutex;

use self::thread::{CaptureThread, Links};
use super::{Pooled, SharedState, mailbox::Mailbox};
use crate::{
    image::{ColorRange, Matrix},
    source::{self, Packet, Rate, Request, Selection, Source, Spec, camera::Setting},
};

/// How many compressed frames of a file or a pipe may wait. With one, the decoders run dry whenever the
/// capture thread has to wait for a core.
const READ_AHEAD: usize = 8;

type Opener = Box<dyn FnMut(&Spec, &Request) -> source::Result<Box<dyn Source>> + Send>;

/// A frame on its way to be processed.
pub(crate) struct Captured {
    pub packet: Arc<Pooled<Packet>>,
    /// By the source's own clock or rate, from its first frame.
    pub time: Duration,
    /// Frames with the same number follow each other, with no seek, loop or reconnection between them.
    pub stretch: u64,
    /// Holds back the next frame until it is dropped.
    pub _turn: Option<Sender<()>>,
}

/// Is shown every frame, including those that processing misses. It must not wait.
pub(crate) type Tap = Box<dyn FnMut(Arrival) + Send>;

/// A frame as a [`Tap`] gets it.
pub(crate) struct Arrival {
    pub packet: Arc<Pooled<Packet>>,
    pub rate: Rate,
    /// When it was taken, from the source's first frame.
    pub time: Duration,
    /// The frames that the source lost or damaged since the last one.
    pub lost: u64,
    pub outage: Option<Duration>,
    /// The overrides of its colour space.
    pub matrix: Option<Matrix>,
    pub range: Option<ColorRange>,
}

/// What to capture from.
pub struct Origin {
    spec: Spec,
    request: Request,
    open: Opener,
    patient: bool,
    settings: Vec<Setting>,
    predecessor: Option<Receiver<()>>,
    tap: Option<Tap>,
}

impl Origin {
    /// The source that `spec` names.
    pub fn new(spec: Spec, request: Request) -> Self {
        Self {
            spec,
            request,
            open: Box::new(Spec::open),
            patient: false,
            settings: Vec::new(),
            predecessor: None,
            tap: None,
        }
    }

    pub(crate) fn of(selection: Selection) -> Self {
        Self::new(selection.spec(), selection.request).with_controls(selection.controls)
    }

    /// A source of the caller's own. `open` runs on the capture thread, and again after a camera's fault.
    pub fn custom(mut open: impl FnMut() -> source::Result<Box<dyn Source>> + Send + 'static) -> Self {
        Self { open: Box::new(move |_, _| open()), ..Self::new(Spec::Automatic, Request::default()) }
    }

    /// Waits for a camera that is busy or denied at the start, instead of failing.
    pub fn patient(self) -> Self {
        Self { patient: true, ..self }
    }

    /// Sets these controls first, and after every reconnection. One that cannot be set is a failure.
    pub fn with_controls(self, settings: Vec<Setting>) -> Self {
        Self { settings, ..self }
    }

    /// Shows `tap` every frame, from the first one on.
    pub(crate) fn tapped(self, tap: Option<Tap>) -> Self {
        Self { tap, ..self }
    }

    /// Gives `capture`, which is about to be dropped, a moment to release its camera first.
    pub fn after(self, capture: &Capture) -> Self {
        Self { predecessor: self.spec.may_be_camera().then(|| capture.stopped.clone()), ..self }
    }
}

/// What happens to a frame that is not taken in time.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Delivery {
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
    Step { shown: u64, backward: bool },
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
    /// Starts the thread. The frames disconnect once `state` has the final status.
    pub(crate) fn start(
        mut origin: Origin,
        delivery: Delivery,
        state: &SharedState,
    ) -> (Self, Receiver<Captured>) {
        state.lock().progress.cannot_stall = origin.spec.is_on_demand();
        let reads_ahead = delivery != Delivery::Newest && matches!(origin.spec, Spec::File(_) | Spec::Stdin);
        let (mailbox, frames) = Mailbox::with_room(if reads_ahead { READ_AHEAD } else { 1 });
        let ((sender, commands), (alive, stopped)) = (unbounded(), bounded(0));
        let (tap, (owned, owner)) = (Arc::new(Mutex::new(origin.tap.take())), bounded(0));
        let links =
            Links { commands, owner, mailbox, state: state.clone(), tap: Arc::clone(&tap), _alive: alive };
        state.spawn("capture", CaptureThread::new(origin, delivery, links), CaptureThread::run);
        (Self { commands: sender, tap, stopped, _owned: owned }, frames)
    }

    /// Stops or resumes delivery. Cameras and pipes are still drained.
    pub fn pause(&self, paused: bool) {
        self.send(Command::Pause(paused));
    }

    /// Delivers the good frame before or after the one that is `shown`, while paused. Steps add up.
    pub fn step(&self, shown: u64, backward: bool) {
        self.send(Command::Step { shown, backward });
    }

    /// Goes to frame `index` of a file, and delivers it even while paused.
    pub fn seek(&self, index: u64) {
        self.send(Command::Seek(index));
    }

    /// Sets a camera's control, now and after every reconnection.
    pub fn set_control(&self, id: u32, value: i64) {
        self.send(Command::SetControl(id, value));
    }

    /// Shows `tap` every frame from now on.
    pub(crate) fn tap(&self, tap: Tap) {
        *self.tap.lock() = Some(tap);
    }

    fn send(&self, command: Command) {
        // A thread that has stopped has said why in its status.
        self.commands.send(command).ok();
    }
}
