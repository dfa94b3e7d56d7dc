//! The window. It draws the latest result and edits the parameters; all analysis is in `pipeline`.

mod actions;
mod canvas;
mod command;
mod graphics;
mod live;
mod panels;
mod plot;
mod settings;
mod stop;
mod tasks;
mod theme;
mod tiles;
mod widgets;
mod workbench;

use std::{path::PathBuf, time::Duration};

pub use graphics::{Graphics, run};
pub use settings::{Folders, Overlays, Settings, Tab};
pub use stop::Quit;
pub use workbench::Workbench;

use crate::{
    pipeline::{Profile, Recorder, Trace},
    source::{Request, Spec},
};

/// What the window starts with, and when it stops.
#[derive(Default)]
pub struct Launch {
    /// The first source.
    pub spec: Spec,
    /// The mode wanted of it.
    pub request: Request,
    /// The parameters and the layout.
    pub settings: Settings,
    /// Where to remember them at the end.
    pub state_file: Option<PathBuf>,
    /// Where presets, snapshots and recordings go.
    pub folders: Folders,
    /// Stop after this many frames.
    pub frames: Option<u64>,
    /// Stop after this long.
    pub duration: Option<Duration>,
    /// Save the window here when it stops.
    pub screenshot: Option<PathBuf>,
    /// A trace to add every frame to.
    pub trace: Option<Trace>,
    /// A recording of the first source.
    pub recorder: Option<Recorder>,
    /// Stops the window from another thread.
    pub quit: Quit,
}

/// How the window ended.
#[derive(Default)]
pub struct Ending {
    /// What went wrong, if anything did.
    pub failure: Option<String>,
    /// The last source's profile.
    pub profile: Profile,
    /// A recording that is still to be finished.
    pub recorder: Option<Recorder>,
}
