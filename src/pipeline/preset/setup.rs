//! The whole set-up of a run, as a preset or as a command line.

use super::{changed_flags, layout::Layout, to_flags, to_text};
use crate::{
    pipeline::Params,
    source::{Selection, Spec},
};

/// All that a preset can hold.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Setup {
    pub selection: Selection,
    pub params: Params,
    pub layout: Layout,
}

/// Why a preset may not open `spec`, if it may not.
pub(super) fn refusal_of(spec: &Spec) -> Option<&'static str> {
    match spec {
        Spec::Gstreamer(_) => Some("a preset cannot start a pipeline"),
        // What it does with an argument is not known here.
        Spec::Registered(_, argument) if !argument.is_empty() => {
            Some("a preset cannot give an argument to a program's own source")
        }
        _ => None,
    }
}

impl Setup {
    /// Why a preset cannot hold the source, if it cannot.
    pub fn source_left_out(&self) -> Option<&'static str> {
        let spec = self.selection.source.as_ref()?;
        refusal_of(spec).or(match spec {
            Spec::Network(url) if url.has_secrets() => Some("its address has a password"),
            Spec::File(path) if path.to_str().is_none() => Some("its name is not Unicode"),
            _ => None,
        })
    }

    pub fn to_text(&self) -> String {
        let mut selection = self.mode_and_controls();
        selection.extend(self.selection.source.iter().map(|spec| ("source".into(), spec.argument().into())));
        if self.source_left_out().is_some() {
            selection.clear();
        }
        let parts = [selection.to_string(), to_text(&self.params), table(&self.layout).to_string()];
        parts.into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join("\n")
    }

    /// The arguments that give this set-up, in a window whose layout is otherwise `usual`.
    pub fn to_arguments(&self, usual: &Layout) -> Vec<String> {
        let source =
            self.selection.source.iter().filter(|&spec| *spec != Spec::Automatic).map(Spec::argument);
        source
            .chain(changed_flags(&self.mode_and_controls(), &toml::Table::new()))
            .chain(to_flags(&self.params))
            .chain(changed_flags(&table(&self.layout), &table(usual)))
            .collect()
    }

    fn mode_and_controls(&self) -> toml::Table {
        let Selection { request, controls, .. } = &self.selection;
        let mut keys = table(request);
        if !controls.is_empty() {
            keys.insert(
                "control".into(),
                controls.iter().map(ToString::to_string).collect::<Vec<_>>().into(),
            );
        }
        keys
    }
}

fn table(flags: &impl serde::Serialize) -> toml::Table {
    toml::Table::try_from(flags).unwrap_or_default()
}
