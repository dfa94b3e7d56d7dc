//! When the window stops, and the screenshot that it takes first.

use std::{
    sync::{
        Arc, OnceLock,
        atomic::{AtomicBool, Ordering},
    },
    time::{Duration, Instant},
};

use eframe::egui::{Context, ViewportCommand};

use super::Ending;
use crate::{
    export::{Picture, Saves},
    image::Size,
};

/// A window that is hidden never delivers its screenshot.
const LONGEST_SCREENSHOT: Duration = Duration::from_secs(10);

/// Asks the window to stop, from any thread.
#[derive(Clone, Default)]
pub struct Quit(Arc<(AtomicBool, OnceLock<Context>)>);

impl Quit {
    /// Makes the window close.
    pub fn request(&self) {
        self.0.0.store(true, Ordering::Relaxed);
        self.0.1.get().inspect(|context| context.request_repaint());
    }
}

pub(super) struct Stop {
    pub quit: Quit,
    pub ending: Ending,
    wants_screenshot: bool,
    /// Until the exports have had their last picture, or the run has failed.
    owes_exports: bool,
    /// When the screenshot was asked for, and whether it has come.
    pending: Option<(Instant, Arc<AtomicBool>)>,
}

impl Stop {
    pub fn new(context: &Context, launch: &super::Launch) -> Self {
        launch.quit.0.1.get_or_init(|| context.clone());
        let wants_screenshot = launch.saves.open().screenshot.is_some();
        Self {
            quit: launch.quit.clone(),
            ending: launch.ending.clone(),
            wants_screenshot,
            owes_exports: true,
            pending: None,
        }
    }

    /// Stops with no screenshot or export, as a failed run is not worth an earlier one.
    pub fn fail(&mut self, why: String) {
        self.ending.fail(why);
        (self.wants_screenshot, self.owes_exports) = (false, false);
        self.quit.request();
    }

    pub fn is_stopping(&self) -> bool {
        self.quit.0.0.load(Ordering::Relaxed)
    }

    /// Whether this is the moment for the exports' last picture.
    pub fn is_last_call(&mut self) -> bool {
        self.is_stopping() && std::mem::take(&mut self.owes_exports)
    }

    /// Moves towards closing, if that has been asked for, unless the window `is_busy`.
    pub fn advance(&mut self, context: &Context, saves: &Saves, is_busy: bool) {
        if context.input(|input| input.viewport().close_requested()) {
            self.quit.request();
        }
        if !self.is_stopping() {
            return;
        }
        context.request_repaint();
        let must_wait = is_busy || self.wants_screenshot && self.is_taking_screenshot(context, saves);
        context.send_viewport_cmd(if must_wait {
            ViewportCommand::CancelClose
        } else {
            ViewportCommand::Close
        });
    }

    fn is_taking_screenshot(&mut self, context: &Context, saves: &Saves) -> bool {
        let (asked, is_taken) =
            self.pending.get_or_insert_with(|| {
                let (saves, is_taken) = (saves.clone(), Arc::<AtomicBool>::default());
                let taken = Arc::clone(&is_taken);
                context.request_screenshot(move |image| {
                    let size = Size::new(image.width(), image.height());
                    saves.open().screenshot.iter().for_each(|screenshot| {
                        screenshot.take(Picture { size, pixels: image.as_raw().into() })
                    });
                    taken.store(true, Ordering::Release);
                });
                (Instant::now(), is_taken)
            });
        !is_taken.load(Ordering::Acquire) && asked.elapsed() < LONGEST_SCREENSHOT
    }
}
