//! The panels round the tiles, one to a file.

mod help;
mod notices;
mod profile;
mod scopes;
mod source;
mod status_bar;
mod toolbar;
mod transport;
mod tune;
mod view;

use eframe::egui::{ScrollArea, Ui};

pub use self::{
    help::help,
    notices::{Message, notices},
    scopes::scopes,
    status_bar::status_bar,
    toolbar::toolbar,
    transport::transport,
};
use super::{
    Tab, Workbench,
    widgets::{capitalised, segments},
};
use crate::source::camera::Camera;

/// What the panels keep from pass to pass, and that is not worth remembering for the next run.
#[derive(Default)]
pub struct PanelState {
    pub help: bool,
    pub message: Option<Message>,
    pub cameras: Vec<Camera>,
    /// The compute adapter's name, or why there is none, once it has been asked for.
    pub gpu: Option<Result<String, String>>,
    pub sampler: profile::Sampler,
    preset_name: String,
    dismissed_notices: Vec<String>,
    scopes: scopes::State,
}

pub fn side_panel(ui: &mut Ui, app: &mut Workbench) {
    ui.add_space(4.0);
    segments(ui, &mut app.settings.tab, Tab::all(), ui.available_width(), |tab| capitalised(tab));
    ScrollArea::vertical().id_salt(app.settings.tab).auto_shrink(false).show(ui, |ui| {
        match app.settings.tab {
            Tab::Tune => tune::show(ui, app),
            Tab::Source => source::show(ui, app),
            Tab::View => view::show(ui, app),
            Tab::Profile => profile::show(ui, app),
        }
    });
}
