//! Work that is too slow for the window's thread: dialogs, disks, camera lists and kernel timings.

use std::{
    panic::{AssertUnwindSafe, catch_unwind},
    path::PathBuf,
    time::{Duration, Instant},
};

use crossbeam_channel::{Receiver, Sender, unbounded};
use eframe::egui::Context;

use crate::{pipeline::Comparison, source::camera::Camera};

/// How long quitting waits for files that are being written.
const LAST_WRITES: Duration = Duration::from_millis(600);

/// What a task came back with.
pub enum Done {
    Chosen(Option<PathBuf>),
    Saved(Result<String, String>),
    Cameras(Vec<Camera>),
    /// The adapter's name, or why there is none.
    GpuProbed(Result<String, String>),
    Sampled(Vec<Comparison>),
}

pub struct Tasks {
    context: Context,
    report: Sender<Done>,
    done: Receiver<Done>,
    unsaved: usize,
}

impl Tasks {
    pub fn new(context: &Context) -> Self {
        let (report, done) = unbounded();
        Self { context: context.clone(), report, done, unsaved: 0 }
    }

    pub fn spawn(&self, task: impl FnOnce() -> Done + Send + 'static) {
        let (report, context) = (self.report.clone(), self.context.clone());
        std::thread::spawn(move || {
            let crashed = |_| Done::Saved(Err("A background task crashed. Please report this.".into()));
            report.send(catch_unwind(AssertUnwindSafe(task)).unwrap_or_else(crashed)).ok();
            context.request_repaint();
        });
    }

    /// Runs a task that writes files, and that says how it went.
    pub fn save(&mut self, task: impl FnOnce() -> Result<String, String> + Send + 'static) {
        self.unsaved += 1;
        self.spawn(|| Done::Saved(task()));
    }

    pub fn next_done(&mut self) -> Option<Done> {
        self.wait_until(Instant::now())
    }

    pub fn finish_saving(&mut self) {
        let deadline = Instant::now() + LAST_WRITES;
        while self.unsaved > 0 && self.wait_until(deadline).is_some() {}
    }

    fn wait_until(&mut self, deadline: Instant) -> Option<Done> {
        let done = self.done.recv_deadline(deadline).ok()?;
        self.unsaved = self.unsaved.saturating_sub(matches!(done, Done::Saved(_)).into());
        Some(done)
    }
}
