//! Reads a preset, and names the line of anything that is wrong in it.

use std::{
    collections::BTreeMap,
    error::Error,
    fs::File,
    io::{self, Read},
    path::{Path, PathBuf},
};

use clap::{Args, FromArgMatches};

use super::{Setup, as_argument, layout::Layout, setup::refusal_of};
use crate::{
    pipeline::Params,
    source::{Selection, Spec, without_secrets},
};

const LONGEST_PRESET: u64 = 1 << 20;

/// The flags that no preset may have, as people pass presets around.
const STARTS_PROGRAM: [&str; 2] = ["on", "remote-program"];
const NAMES_OUTPUT: [&str; 5] = ["export", "record", "save-planes", "screenshot", "trace"];

/// Why a preset cannot be used.
#[derive(Debug, thiserror::Error)]
pub enum PresetError {
    /// The file cannot be read as UTF-8 text.
    #[error("cannot read the preset {}: {cause}", path.display())]
    Unreadable {
        /// The file.
        path: PathBuf,
        /// What went wrong.
        cause: io::Error,
    },
    /// It is neither a file nor the name of a saved preset.
    #[error("cannot read the preset {}: there is no such file, and {saved}", path.display())]
    Unknown {
        /// What was asked for.
        path: PathBuf,
        /// Which presets there are.
        saved: String,
    },
    /// A line has an unknown key or a bad value.
    #[error("{}, line {line}, `{text}`: {cause}", path.display())]
    Invalid {
        /// The file.
        path: PathBuf,
        /// The line's number, from 1.
        line: usize,
        /// The line itself.
        text: String,
        /// What is wrong with it.
        cause: String,
    },
}

impl Setup {
    pub fn load(path: &Path) -> Result<Self, PresetError> {
        let unreadable = |cause| PresetError::Unreadable { path: path.into(), cause };
        let text = File::open(path)
            .and_then(|file| io::read_to_string(file.take(LONGEST_PRESET)))
            .map_err(unreadable)?;
        if text.len() as u64 == LONGEST_PRESET {
            return Err(unreadable(io::Error::other("it is over 1 MiB, so it cannot be one")));
        }
        Self::parse(&text, path.parent().unwrap_or(path)).map_err(|(offset, cause)| {
            let line = text.bytes().take(offset).filter(|&byte| byte == b'\n').count();
            let shown = without_secrets(text.lines().nth(line).unwrap_or_default().trim());
            let text = shown.chars().take_while(|&c| c != '\r').take(80).collect();
            PresetError::Invalid { path: path.into(), line: line + 1, text, cause }
        })
    }

    /// Fails with a place in `text` and what is wrong there. A source's path starts from `folder`.
    fn parse(text: &str, folder: &Path) -> Result<Self, (usize, String)> {
        let toml_error =
            |error: toml::de::Error| (error.span().map_or(0, |span| span.start), error.message().into());
        let entries: BTreeMap<toml::Spanned<String>, toml::Value> =
            toml::from_str(text).map_err(toml_error)?;
        let mut flags =
            Layout::augment_args(Selection::augment_args(clap::Command::new("").no_binary_name(true)));
        let (mut setup, mut params) = (Self::default(), toml::Table::new());
        for (key, value) in entries {
            let (place, name) = (key.span().start, key.get_ref().replace('_', "-"));
            let taken = setup.take(&name, &value, folder, &mut flags).map_err(|cause| (place, cause))?;
            if !taken {
                // Each key alone first, since an error in the whole does not say where it is.
                let alone = toml::Table::from_iter([(key.into_inner(), value)]);
                alone.clone().try_into::<Params>().map_err(|error| (place, error.message().into()))?;
                params.extend(alone);
            }
        }
        setup.params = params.try_into().map_err(toml_error)?;
        let checked = setup.params.check().and(setup.selection.request.check());
        checked.map_err(|error| (offset_of_culprit(text, &error).unwrap_or(0), error.to_string()))?;
        Ok(setup)
    }

    /// Takes a key of the source or the layout just as its flag is taken. Returns whether it is one.
    fn take(
        &mut self,
        key: &str,
        value: &toml::Value,
        folder: &Path,
        flags: &mut clap::Command,
    ) -> Result<bool, String> {
        let key = if key == "controls" { "control" } else { key };
        match key {
            _ if STARTS_PROGRAM.contains(&key) => {
                return Err(format!(
                    "a preset cannot start a remote program; give --{key} on the command line"
                ));
            }
            _ if NAMES_OUTPUT.contains(&key) => {
                return Err(format!(
                    "a preset cannot name a file to write; give --{key} on the command line"
                ));
            }
            "source" => self.selection.source = Some(source(value, folder)?),
            "control"
                if value.as_array().is_some_and(Vec::is_empty)
                    || value.as_table().is_some_and(toml::Table::is_empty) => {}
            _ if flags.get_arguments().any(|flag| flag.get_long() == Some(key)) => {
                let cause = |error: clap::Error| {
                    error.source().map_or("that is not one of its values".into(), ToString::to_string)
                };
                let matches = flags
                    .try_get_matches_from_mut([format!("--{key}={}", as_argument(value))])
                    .map_err(cause)?;
                self.selection.update_from_arg_matches(&matches).map_err(cause)?;
                self.layout.update_from_arg_matches(&matches).map_err(cause)?;
            }
            _ => return Ok(false),
        }
        Ok(true)
    }
}

fn source(value: &toml::Value, folder: &Path) -> Result<Spec, String> {
    let name = value
        .as_str()
        .filter(|name| !name.is_empty())
        .ok_or("a source is a name in quotes, such as \"camera:0\"")?;
    match Spec::parse(name.into()).map_err(|error| error.to_string())? {
        Spec::File(path) => Ok(Spec::File(folder.join(path))),
        spec => refusal_of(&spec)
            .map_or(Ok(spec), |why| Err(format!("{why}; give that source on the command line"))),
    }
}

/// Where the last key that `error` names stands in `text`.
fn offset_of_culprit(text: &str, error: &crate::Error) -> Option<usize> {
    let name = if let crate::Error::Parameter { name, .. } = error { name } else { "size stride rows" };
    let table = toml::de::DeTable::parse(text).ok()?;
    let named = table.get_ref().keys().filter(|key| name.contains(&key.get_ref().replace('_', "-")));
    named.map(|key| key.span().start).max()
}
