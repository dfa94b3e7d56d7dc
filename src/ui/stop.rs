//! When the window stops, and the screenshot that it takes first.

use std::{
    path::PathBuf,
    sync::{
        Arc, OnceLock,
        atomic::{AtomicBool, Ordering},
    },
    time::{Duration, Instant},
};

use eframe::egui::{ColorImage, Context, ViewportCommand};

use crate::{image::Size, pipeline::save};

/// A window that is hidden never delivers its screenshot.
const LONGEST_SCREENSHOT: Duration = Duration::from_secs(10);

/// Asks the window to stop, from any thread.
#[derive(Clone, Default)]
pub struct Quit(Arc<(AtomicBool, OnceLock<Context>)>);

impl Quit {
    /// Makes the window finish its files and close.
    pub fn request(&self) {
        self.0.0.store(true, Ordering::Relaxed);
        self.0.1.get().inspect(|context| context.request_repaint());
    }
}

pub(super) struct Stop {
    pub quit: Quit,
    pub failure: Option<String>,
    frames: Option<u64>,
    duration: Option<Duration>,
    first_frame: Option<Instant>,
    screenshot: Option<PathBuf>,
    pending: Option<(Instant, Arc<OnceLock<Arc<ColorImage>>>)>,
}

impl Stop {
    pub fn new(context: &Context, launch: &super::Launch) -> Self {
        launch.quit.0.1.get_or_init(|| context.clone());
        let (quit, screenshot) = (launch.quit.clone(), launch.screenshot.clone());
        Self {
            quit,
            failure: None,
            frames: launch.frames,
            duration: launch.duration,
            first_frame: None,
            screenshot,
            pending: None,
        }
    }

    /// Whether the run ends by itself, so that nobody may be there to read a message or to mend a fault.
    pub fn is_scripted(&self) -> bool {
        self.frames.is_some() || self.duration.is_some()
    }

    pub fn fail(&mut self, message: String) {
        self.failure.get_or_insert(message);
        self.screenshot = None;
        self.quit.request();
    }

    /// Moves towards closing if it is time, and returns whether it is.
    pub fn advance(&mut self, context: &Context, frames: u64) -> bool {
        let elapsed = (frames > 0).then(|| self.first_frame.get_or_insert_with(Instant::now).elapsed());
        let closed_by_user = context.input(|input| input.viewport().close_requested());
        if self.frames.is_some_and(|most| frames >= most)
            || self.duration.is_some_and(|most| elapsed >= Some(most))
            || closed_by_user
        {
            self.quit.request();
        }
        if !self.quit.0.0.load(Ordering::Relaxed) {
            self.duration.inspect(|most| {
                context.request_repaint_after(most.saturating_sub(elapsed.unwrap_or_default()))
            });
            return false;
        }
        context.request_repaint();
        self.take_screenshot(context);
        context.send_viewport_cmd(if self.screenshot.is_some() {
            ViewportCommand::CancelClose
        } else {
            ViewportCommand::Close
        });
        true
    }

    fn take_screenshot(&mut self, context: &Context) {
        let Some(path) = &self.screenshot else { return };
        let (asked, slot) = self.pending.get_or_insert_with(|| {
            let slot = Arc::new(OnceLock::new());
            let target = Arc::clone(&slot);
            context.request_screenshot(move |image| drop(target.set(image)));
            (Instant::now(), slot)
        });
        let failure = match slot.get() {
            Some(image) => save::png(path, Size::new(image.width(), image.height()), image.as_raw())
                .err()
                .map(|e| e.to_string()),
            None if asked.elapsed() > LONGEST_SCREENSHOT => {
                Some("the window is hidden, so it has no screenshot".into())
            }
            None => return,
        };
        (self.screenshot, self.failure) = (None, self.failure.take().or(failure));
    }
}
