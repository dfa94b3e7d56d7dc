//! The one link between a window and the pipeline: commands go one way, and updates the other.

mod host;
mod message;
pub mod remote;

use std::{
    path::PathBuf,
    sync::{Arc, OnceLock},
    thread::JoinHandle,
};

use crossbeam_channel::{Receiver, Sender, bounded, unbounded};

use self::host::{HostThread, Outlet};
pub use self::message::{Command, ProbeAt, SourceState, Summary, Update, Viewport};
use crate::{
    export::Saves,
    kernels::SimdLevel,
    pipeline::{Params, Processed, RunLimit, mailbox::Mailbox},
};

/// The frames in the statistics.
const HISTORY: usize = 240;

type Wake = Arc<OnceLock<Box<dyn Fn() + Send + Sync>>>;

/// The window's end.
pub struct Link {
    commands: Sender<Command>,
    /// Each with the number of sources opened before it, if it is about a source.
    updates: Receiver<(Option<u64>, Update)>,
    results: Receiver<(u64, Processed)>,
    opened: u64,
    wake: Wake,
    pub machine: Machine,
}

/// What the kernels run on.
#[derive(Clone, Debug)]
pub struct Machine {
    /// What the user calls it, unless it is this one.
    pub host: Option<String>,
    /// Its vector levels, narrowest first.
    pub levels: Vec<SimdLevel>,
    pub cores: usize,
    /// Where its relative paths start.
    pub folder: PathBuf,
}

impl Machine {
    fn this_one() -> Self {
        let (cores, folder) = (Params::default().thread_count(), std::env::current_dir().unwrap_or_default());
        Self { host: None, levels: SimdLevel::available(), cores, folder }
    }

    pub fn best_level(&self) -> SimdLevel {
        self.levels.last().copied().unwrap_or_else(SimdLevel::scalar)
    }
}

/// The other end of a [`Link`].
struct FarEnd {
    commands: Receiver<Command>,
    outlet: Outlet,
    newest: Mailbox<(u64, Processed)>,
}

impl Link {
    fn to(machine: Machine) -> (Self, FarEnd) {
        let ((commands, received), (sent, updates)) = (unbounded(), unbounded());
        let ((newest, results), wake) = (Mailbox::new(), Wake::default());
        let outlet = Outlet { updates: sent, wake: Arc::clone(&wake) };
        (
            Self { commands, updates, results, opened: 0, wake, machine },
            FarEnd { commands: received, outlet, newest },
        )
    }

    /// Has `wake` called whenever there is an update.
    pub fn on_update(&self, wake: impl Fn() + Send + Sync + 'static) {
        self.wake.get_or_init(|| Box::new(wake));
    }

    pub fn send(&mut self, command: Command) {
        self.opened += u64::from(command.opens_source());
        self.commands.send(command).ok();
    }

    /// The updates that are waiting, less those of a source that has been left.
    pub fn receive(&self) -> Vec<Update> {
        let mut updates: Vec<_> = self.updates.try_iter().collect();
        // Taken last, so that it is at least as new as an ending.
        updates
            .extend(self.results.try_recv().map(|(source, result)| (Some(source), Update::Result(result))));
        let is_current = |(source, _): &(Option<u64>, _)| source.is_none_or(|source| source == self.opened);
        updates.into_iter().filter(is_current).map(|(_, update)| update).collect()
    }
}

/// The pipeline's end, for whoever ends the process.
pub struct Host {
    running: Sender<()>,
    thread: JoinHandle<Summary>,
}

impl Host {
    /// Starts with no source. Any recording in `saves` is of the first; later ones go in `folder`.
    pub fn start(limit: RunLimit, saves: Saves, folder: PathBuf) -> (Self, Link) {
        let ((link, FarEnd { commands, outlet, newest }), (running, stopped)) =
            (Link::to(Machine::this_one()), bounded(0));
        let host = HostThread::new(limit, saves, folder, outlet, newest);
        (Self { running, thread: std::thread::spawn(move || host.serve(&commands, &stopped)) }, link)
    }

    /// Closes the source, and says how it went.
    pub fn finish(self) -> Summary {
        drop(self.running);
        self.thread.join().unwrap_or_default()
    }
}
