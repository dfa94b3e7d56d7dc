//! Work that is too slow for the window's thread: dialogs, camera lists and kernel timings.

use std::path::PathBuf;

use crossbeam_channel::{Receiver, Sender, unbounded};
use eframe::egui::Context;

use crate::{pipeline::Comparison, source::camera::Camera};

/// What a task came back with.
pub enum Done {
    Chosen(Option<PathBuf>),
    Cameras(Vec<Camera>),
    /// The adapter's name, or why there is none.
    GpuProbed(Result<String, String>),
    Sampled(Vec<Comparison>),
    Crashed,
}

pub struct Tasks {
    context: Context,
    report: Sender<Done>,
    pub done: Receiver<Done>,
}

impl Tasks {
    pub fn new(context: &Context) -> Self {
        let (report, done) = unbounded();
        Self { context: context.clone(), report, done }
    }

    pub fn spawn(&self, task: impl FnOnce() -> Done + Send + 'static) {
        let (report, context) = (self.report.clone(), self.context.clone());
        std::thread::spawn(move || {
            report
                .send(std::panic::catch_unwind(std::panic::AssertUnwindSafe(task)).unwrap_or(Done::Crashed))
                .ok();
            context.request_repaint();
        });
    }
}
