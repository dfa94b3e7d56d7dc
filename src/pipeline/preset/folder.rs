//! The presets that have names.

use std::{
    fs,
    path::{Path, PathBuf},
};

use directories::ProjectDirs;

use super::PresetError;
use crate::text::list;

pub(crate) fn config_folder() -> Option<PathBuf> {
    Some(ProjectDirs::from("", "", "framescope")?.config_dir().into())
}

/// Where the window saves presets.
#[derive(Clone, Debug)]
pub(crate) struct PresetFolder(pub PathBuf);

impl Default for PresetFolder {
    fn default() -> Self {
        Self(config_folder().unwrap_or_default().join("presets"))
    }
}

impl PresetFolder {
    /// The file of the preset called `name`, if that can be a name.
    pub fn file_of(&self, name: &str) -> Option<PathBuf> {
        let name = name.trim().trim_end_matches(".toml");
        (!name.is_empty() && !name.contains(['/', '\\', ':'])).then(|| self.0.join(format!("{name}.toml")))
    }

    /// Each preset's name and file, in order.
    pub fn list(&self) -> Vec<(String, PathBuf)> {
        let files = fs::read_dir(&self.0).into_iter().flatten().flatten().map(|entry| entry.path());
        let named =
            |path: PathBuf| Some((path.file_name()?.to_str()?.strip_suffix(".toml")?.to_owned(), path));
        let mut presets: Vec<_> = files.filter_map(named).collect();
        presets.sort();
        presets
    }

    /// The file that `--preset` means by `argument`: one of that path, or else a preset of that name.
    pub fn find(&self, argument: &Path) -> Result<PathBuf, PresetError> {
        let is_file = argument.exists() && !argument.is_dir();
        match argument.to_str().and_then(|name| self.file_of(name)).filter(|_| !is_file) {
            None => Ok(argument.into()),
            Some(named) if named.exists() => Ok(named),
            Some(_) => {
                let saved = match list(self.list().into_iter().map(|(name, _)| format!("{name:?}"))) {
                    names if names.is_empty() => "the window has saved none".into(),
                    names => format!("the window's presets are {names}"),
                };
                Err(PresetError::Unknown { path: argument.into(), saved })
            }
        }
    }
}
