//! The panels round the tiles, one to a file.

mod chooser;
mod compare;
mod help;
mod notices;
mod options;
mod presets;
mod profile;
mod readout;
mod scopes;
mod source;
mod status_bar;
mod timeline;
mod toolbar;
mod transport;
mod trend;
mod tune;
mod view;

use eframe::egui::{ScrollArea, Ui};
use strum::VariantArray;

pub use self::{
    chooser::Chooser,
    help::help,
    notices::{Message, notices},
    readout::badges,
    scopes::scopes,
    status_bar::status_bar,
    toolbar::{Lit, toolbar},
    transport::transport,
};
use super::{
    Settings, Tab,
    action::Action,
    focus,
    live::Live,
    widgets::{capitalised, segments},
};

/// What the panels keep from pass to pass, and that is not worth remembering for the next run.
#[derive(Default)]
pub struct PanelState {
    pub chooser: Option<Chooser>,
    pub help: bool,
    pub notices: notices::State,
    pub presets: presets::State,
    pub readout: readout::Readout,
    pub scopes: scopes::State,
    pub timeline: timeline::State,
}

/// `steps` says whether there is anything to undo, and to redo.
pub fn side_panel(
    ui: &mut Ui,
    settings: &mut Settings,
    live: &Live,
    steps: [bool; 2],
    actions: &mut Vec<Action>,
) {
    ui.add_space(4.0);
    segments(ui, &mut settings.tab, Tab::VARIANTS, ui.available_width(), |tab| capitalised(tab));
    ScrollArea::vertical().id_salt(settings.tab).auto_shrink(false).show(ui, |ui| {
        match settings.tab {
            Tab::Tune => tune::show(ui, settings, live, steps, actions),
            Tab::Source => source::show(ui, &mut settings.params, &live.source, actions),
            Tab::View => view::show(ui, settings, actions),
            Tab::Profile => profile::show(ui, live, actions),
        }
        focus::follow(ui);
    });
}
