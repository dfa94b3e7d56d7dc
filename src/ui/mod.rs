//! The window. It draws the latest result and edits the parameters; all analysis is behind its link.

mod action;
mod canvas;
mod ending;
mod exporting;
mod focus;
mod graphics;
mod live;
mod mapping;
mod offscreen;
mod panels;
mod perform;
mod plot;
mod presenting;
mod settings;
mod settings_file;
mod stage;
mod stop;
#[cfg(all(test, feature = "ui-tests"))]
mod tests;
mod theme;
mod tiles;
mod timeline;
mod trend;
mod undo;
mod widgets;
mod workbench;

pub use ending::Ending;
pub use graphics::{Graphics, run};
pub use settings::{Folders, Settings};
use settings::{Overlays, Tab};
pub use settings_file::SettingsFile;
pub use stop::Quit;
use workbench::Workbench;

use crate::{export::Saves, link::Link, source::Selection};

/// What the window starts with, and when it stops.
pub struct Launch {
    /// Its way to the pipeline.
    pub link: Link,
    /// The arguments that say where that pipeline runs.
    pub place: Vec<String>,
    /// The first source.
    pub selection: Selection,
    /// The parameters and the layout.
    pub settings: Settings,
    /// Something to tell the user at the start.
    pub notice: Option<String>,
    /// Where presets, snapshots and recordings go.
    pub folders: Folders,
    /// Whether the run stops by itself, so that nobody may be there to read a message.
    pub is_unattended: bool,
    /// The outputs that the command line names. The window adds its own saves.
    pub saves: Saves,
    /// What the window leaves behind.
    pub ending: Ending,
    /// Stops the window from another thread.
    pub quit: Quit,
}
