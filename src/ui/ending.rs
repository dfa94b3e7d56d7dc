//! However the window goes, the process ends here, with every save finished.
//!
//! Only some endings return from the event loop. Cmd-Q on macOS never does, a lost X display makes winit
//! panic, and Xlib answers the same loss by calling `exit`.

use std::sync::Arc;

use parking_lot::Mutex;

use super::{Settings, SettingsFile};
use crate::pipeline::Params;

/// What the window leaves behind. It is kept up to date, as there may be no last pass.
#[derive(Clone, Default)]
pub struct Ending(Arc<Mutex<Latest>>);

#[derive(Default)]
struct Latest {
    failure: Option<String>,
    settings: Option<(SettingsFile, Settings)>,
    computation: Option<Params>,
}

impl Ending {
    /// Remembers the settings in `file` at the end. They are `settings` until the window has others.
    ///
    /// With a `computation`, its way to compute is remembered instead of theirs, which is a board's.
    pub fn remembering(file: SettingsFile, settings: &Settings, computation: Option<Params>) -> Self {
        Self(Arc::new(Mutex::new(Latest {
            settings: Some((file, settings.clone())),
            computation,
            failure: None,
        })))
    }

    pub(super) fn update(&self, settings: &Settings) {
        self.0.lock().settings.iter_mut().for_each(|(_, kept)| kept.clone_from(settings));
    }

    /// Notes why the run has failed, unless that is known already.
    pub(super) fn fail(&self, why: String) {
        self.0.lock().failure.get_or_insert(why);
    }

    /// Saves the settings, and says what went wrong, if anything did.
    pub fn finish(&self) -> anyhow::Result<()> {
        let Latest { failure, mut settings, computation } = std::mem::take(&mut *self.0.lock());
        settings
            .iter_mut()
            .zip(&computation)
            .for_each(|((_, settings), own)| settings.params.compute_as(own));
        let remembered = settings.map_or(Ok(()), |(file, settings)| file.save(&settings));
        failure.map_or(Ok(()), |why| Err(anyhow::Error::msg(why)))?;
        remembered.map_err(|error| anyhow::anyhow!("the settings are not remembered: {error}"))
    }
}

type Conclusion = Box<dyn FnOnce() -> u8 + Send>;

static CONCLUSION: Mutex<Option<(Ending, Conclusion)>> = Mutex::new(None);

pub(super) const DISPLAY_LOST: &str = "the window's display was lost";

/// Makes `conclude` the last thing that the process does. It gives the exit status.
pub(super) fn prepare(ending: Ending, conclude: impl FnOnce() -> u8 + Send + 'static) {
    *CONCLUSION.lock() = Some((ending, Box::new(conclude)));
    let (usual, window_thread) = (std::panic::take_hook(), std::thread::current().id());
    // Unwinding would run the graphics libraries' destructors, which panic again without a display.
    std::panic::set_hook(Box::new(move |panic| {
        if std::thread::current().id() != window_thread {
            return usual(panic);
        }
        if panic.location().is_some_and(|place| place.file().contains("winit")) {
            end_process(Some(DISPLAY_LOST.into()));
        }
        usual(panic);
        end_process(Some("the window crashed. Please report this".into()));
    }));
    #[cfg(target_os = "linux")]
    catch_lost_x_display();
}

#[cfg(target_os = "linux")]
#[allow(unsafe_code, reason = "Xlib's own handler exits with the saves unfinished")]
fn catch_lost_x_display() {
    extern "C" fn lost(_display: *mut x11_dl::xlib::Display) -> std::ffi::c_int {
        end_process(Some(DISPLAY_LOST.into()))
    }
    if let Ok(xlib) = x11_dl::xlib::Xlib::open() {
        // SAFETY: the handler never returns, as Xlib demands, and makes no call to it.
        unsafe { (xlib.XSetIOErrorHandler)(Some(lost)) };
    }
}

/// Concludes the run, and ends the process without the destructors of its C libraries.
///
/// Those would pull the graphics drivers from under threads that cannot be joined, such as one that is
/// still looking for a GPU.
pub(super) fn end_process(failure: Option<String>) -> ! {
    // A second thread that gets here waits for the first to end the process.
    let mut conclusion = CONCLUSION.lock();
    let status = conclusion.take().map_or(1, |(ending, conclude)| {
        failure.into_iter().for_each(|why| ending.fail(why));
        // On a thread of its own, since this one may be in the middle of a panic.
        std::thread::spawn(conclude).join().unwrap_or(1)
    });
    signal_hook::low_level::exit(status.into())
}
