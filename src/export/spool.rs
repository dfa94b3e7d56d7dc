//! Writes an output on a thread of its own, so that a slow destination never holds up a frame.

use std::{
    io::{self, Write},
    path::{Path, PathBuf},
    sync::{
        Arc,
        atomic::{AtomicU64, Ordering},
    },
    time::Duration,
};

use crossbeam_channel::{Receiver, RecvTimeoutError, Sender, TrySendError, bounded};
use parking_lot::Mutex;

use super::{Destination, Error};

/// How long the end of a run waits for a pipe that takes nothing. A disk gets all the time that it needs.
const PATIENCE: Duration = Duration::from_secs(5);
/// A pipe is written in pieces, so that a slow reader can be told from one that has stopped.
const PIECE_BYTES: usize = 1 << 16;

/// Where items are put in. Clones feed the same spool.
pub(super) struct Inlet<T>(Arc<(Mutex<Option<Sender<T>>>, AtomicU64)>);

impl<T> Clone for Inlet<T> {
    fn clone(&self) -> Self {
        Self(Arc::clone(&self.0))
    }
}

impl<T> Inlet<T> {
    /// Never waits: an item that there is no room for is dropped and counted.
    pub fn offer(&self, item: T) {
        let (queue, dropped) = &*self.0;
        if let Some(Err(TrySendError::Full(_))) = queue.lock().as_ref().map(|queue| queue.try_send(item)) {
            dropped.fetch_add(1, Ordering::Relaxed);
        }
    }

    /// Whether an item would find room. If not, it is counted as dropped without being made.
    pub fn has_room_or_drop(&self) -> bool {
        let is_full = self.0.0.lock().as_ref().map(Sender::is_full);
        self.0.1.fetch_add(u64::from(is_full == Some(true)), Ordering::Relaxed);
        is_full == Some(false)
    }

    /// Takes no more items. Those that are waiting are still written.
    pub fn close(&self) {
        self.0.0.lock().take();
    }

    pub fn dropped(&self) -> u64 {
        self.0.1.load(Ordering::Relaxed)
    }
}

/// The destination, as the spool's thread has it.
pub(super) struct Outlet {
    pub destination: Destination,
    writes: Arc<AtomicU64>,
}

impl Write for Outlet {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let most = if self.destination.is_stream() { PIECE_BYTES } else { usize::MAX };
        self.writes.fetch_add(1, Ordering::Relaxed);
        self.destination.write(&bytes[..bytes.len().min(most)])
    }

    fn flush(&mut self) -> io::Result<()> {
        self.destination.flush()
    }
}

/// Whether an output came to anything. One that did not leaves what was there before.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Written {
    Something,
    Nothing,
}

pub(super) struct Spool<T> {
    pub inlet: Inlet<T>,
    path: PathBuf,
    is_stream: bool,
    writes: Arc<AtomicU64>,
    ended: Receiver<Result<Written, Error>>,
}

impl<T: Send + 'static> Spool<T> {
    /// Starts `write` on the items as they come. Up to `room` of them can wait.
    pub fn start(
        destination: Destination,
        room: usize,
        write: impl FnOnce(&Receiver<T>, &mut Outlet) -> io::Result<Written> + Send + 'static,
    ) -> Result<Self, Error> {
        let ((queue, items), (report, ended)) = (bounded(room), bounded(1));
        let spool = Self {
            inlet: Inlet(Arc::new((Mutex::new(Some(queue)), AtomicU64::new(0)))),
            path: destination.path().into(),
            is_stream: destination.is_stream(),
            writes: Arc::default(),
            ended,
        };
        let mut outlet = Outlet { destination, writes: Arc::clone(&spool.writes) };
        let work = move || {
            let written = outlet.flush().and_then(|()| write(&items, &mut outlet));
            let destination = outlet.destination;
            match written.map_err(Error::writing(destination.path()))? {
                Written::Something => destination.commit().map(|()| Written::Something),
                Written::Nothing => Ok(Written::Nothing),
            }
        };
        let thread = std::thread::Builder::new().name("writer".into());
        thread.spawn(move || report.send(work())).map_err(Error::writing(&spool.path))?;
        Ok(spool)
    }
}

impl<T> Spool<T> {
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Whether its thread has given up before it was asked to finish.
    pub fn has_failed(&self) -> bool {
        !self.ended.is_empty()
    }

    /// Waits until the items are written. Only the first call can tell how that went.
    pub fn finish(&self) -> Result<Written, Error> {
        self.inlet.close();
        loop {
            let before = self.writes.load(Ordering::Relaxed);
            match self.ended.recv_timeout(PATIENCE) {
                Ok(ending) => return ending,
                Err(RecvTimeoutError::Disconnected) => return Err(Error::Crashed),
                Err(_) if self.is_stream && self.writes.load(Ordering::Relaxed) == before => {
                    return Err(Error::Blocked { path: self.path.clone(), seconds: PATIENCE.as_secs() });
                }
                Err(_) => {}
            }
        }
    }
}

impl<T> Drop for Spool<T> {
    fn drop(&mut self) {
        if self.inlet.0.0.lock().is_some() {
            self.finish().ok();
        }
    }
}
