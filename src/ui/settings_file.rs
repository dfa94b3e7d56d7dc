//! `window.json`: reads all that is good in it, and never destroys what it could not read.

use std::{
    fs,
    io::{self, Write},
    path::{Path, PathBuf},
};

use serde::Deserialize;
use serde_json::{Value, json};

use super::Settings;
use crate::{
    export::{Destination, Error, FileKind, under_new_name},
    pipeline::{Params, preset::config_folder},
    text::list,
};

const SETTINGS: FileKind = FileKind { name: "settings file", recognise: Some(|_| true) };
const COPY: FileKind = FileKind { name: "copy", recognise: None };

/// The place where settings are remembered.
#[derive(Clone, Debug)]
pub struct SettingsFile(pub PathBuf);

/// What was made of the file.
struct Reading {
    settings: Settings,
    /// The keys that are unknown or have a bad value.
    refused: Vec<String>,
}

impl SettingsFile {
    /// This user's. A program with detectors of its own has its own file, as framescope would refuse their keys.
    pub fn usual() -> Option<Self> {
        let name = crate::detectors::program_name()
            .map_or("window.json".into(), |name| format!("window.{name}.json"));
        Some(Self(config_folder()?.join(name)))
    }

    /// The settings in the file, with defaults for the rest, and a notice of what could not be used.
    pub fn load(&self) -> (Settings, Option<String>) {
        let path = self.0.display();
        match self.read() {
            Ok(Reading { settings, refused }) if refused.is_empty() => (settings, None),
            Ok(Reading { settings, refused }) => {
                let notice = format!(
                    "{path} has unknown or bad settings, which were left out: {}. A copy of it is kept beside it.",
                    list(refused)
                );
                (settings, Some(notice))
            }
            Err(cause) => {
                let advice = "It is left as it is, and nothing is remembered until you mend or delete it";
                (Settings::default(), Some(format!("{path} cannot be read: {cause}. {advice}.")))
            }
        }
    }

    /// Writes `settings`, less the region and the colour overrides, which belong to one source.
    pub fn save(&self, settings: &Settings) -> Result<(), Error> {
        let (path, folder) = (&self.0, self.0.parent().unwrap_or(Path::new(".")));
        let Ok(earlier) = self.read() else { return Ok(()) };
        fs::create_dir_all(folder).map_err(Error::writing(folder))?;
        if !earlier.refused.is_empty() {
            under_new_name(folder, "window", "json", |copy| {
                Destination::write_whole(copy, COPY, |output| output.write_all(&fs::read(path)?))
            })?;
        }
        let params =
            Params { roi: None, matrix: None, color_range: None, levels: None, ..settings.params.clone() };
        Destination::write_whole(path, SETTINGS, |output| {
            output.write_all(&serde_json::to_vec_pretty(&Settings { params, ..settings.clone() })?)
        })
    }

    fn read(&self) -> io::Result<Reading> {
        let text = match fs::read_to_string(&self.0) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => String::new(),
            text => text?,
        };
        let text = text.trim_start_matches('\u{FEFF}').trim();
        Ok(salvage(&Value::Object(serde_json::from_str(if text.is_empty() { "{}" } else { text })?)))
    }
}

fn sound(json: &Value) -> Option<Settings> {
    Settings::deserialize(json).ok().filter(Settings::is_sound)
}

/// Puts the stored values over the defaults one by one, and keeps those that leave the whole sound.
fn salvage(stored: &Value) -> Reading {
    let mut kept = json!(Settings::default());
    let mut pending = Vec::new();
    leaves(stored, &kept, &mut Vec::new(), &mut pending);
    // A value may be sound only once a later one is in, as an offset is with its range.
    for _ in 0..2 {
        pending.retain(|(keys, value)| {
            let mut candidate = kept.clone();
            *keys.iter().fold(&mut candidate, |json, key| match key.parse::<usize>() {
                Ok(index) if json.is_array() => &mut json[index],
                _ => &mut json[key],
            }) = (*value).clone();
            sound(&candidate).map(|_| kept = candidate).is_none()
        });
    }
    let refused = pending.iter().map(|(keys, _)| keys.join(".")).collect();
    Reading { settings: sound(&kept).unwrap_or_default(), refused }
}

/// Lists each value of `stored` with the keys that lead to it, going as deep as `default` has its shape.
fn leaves<'a>(
    stored: &'a Value,
    default: &Value,
    keys: &mut Vec<String>,
    found: &mut Vec<(Vec<String>, &'a Value)>,
) {
    let parts: Vec<_> = match (stored, default) {
        (Value::Object(fields), Value::Object(_)) => {
            // As in a preset, a parameter may be spelt with an underscore.
            let spelt = |key: &String| Some(key.replace('_', "-")).filter(|key| default.get(key).is_some());
            fields
                .iter()
                .map(|(key, value)| (spelt(key).unwrap_or(key.clone()), value, &default[key]))
                .collect()
        }
        (Value::Array(items), Value::Array(defaults)) if items.len() <= defaults.len() => {
            (0..items.len()).map(|index| (index.to_string(), &items[index], &defaults[index])).collect()
        }
        _ => return found.push((keys.clone(), stored)),
    };
    for (key, value, default) in parts {
        keys.push(key);
        leaves(value, default, keys, found);
        keys.pop();
    }
}
