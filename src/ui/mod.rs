//! The window. It draws the latest result and edits the parameters; all analysis is in `pipeline`.

mod actions;
mod canvas;
mod command;
mod ending;
mod graphics;
mod live;
mod panels;
mod plot;
mod settings;
mod settings_file;
mod stop;
mod tasks;
mod theme;
mod tiles;
mod widgets;
mod workbench;

pub use ending::Ending;
pub use graphics::{Graphics, run};
pub use settings::{Folders, Overlays, Settings, Tab};
pub use settings_file::SettingsFile;
pub use stop::Quit;
pub use workbench::Workbench;

use crate::{
    export::Saves,
    pipeline::RunLimit,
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
    /// Something to tell the user at the start.
    pub notice: Option<String>,
    /// Where presets, snapshots and recordings go.
    pub folders: Folders,
    /// Where the run stops by itself.
    pub limit: RunLimit,
    /// The trace, the screenshot, and a recording of the first source. The window adds its own saves.
    pub saves: Saves,
    /// What the window leaves behind.
    pub ending: Ending,
    /// Stops the window from another thread.
    pub quit: Quit,
}
