//! Presets: flat TOML whose keys are the names of the flags.

use std::{
    collections::BTreeMap,
    fs::File,
    io::{self, Read},
    path::{Path, PathBuf},
};

use serde_json::Value;

use super::{Detector, Params};

const LONGEST_PRESET: u64 = 1 << 20;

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

/// Reads a preset. Keys that it lacks have their defaults.
pub fn load(path: &Path) -> Result<Params, PresetError> {
    let unreadable = |cause| PresetError::Unreadable { path: path.into(), cause };
    let text = File::open(path)
        .and_then(|file| io::read_to_string(file.take(LONGEST_PRESET)))
        .map_err(unreadable)?;
    if text.len() as u64 == LONGEST_PRESET {
        return Err(unreadable(io::Error::other("it is over 1 MiB, so it cannot be one")));
    }
    let invalid = |offset: usize, cause: String| {
        let line = text.bytes().take(offset).filter(|&byte| byte == b'\n').count();
        let text = text
            .lines()
            .nth(line)
            .unwrap_or_default()
            .trim()
            .chars()
            .take_while(|&c| c != '\r')
            .take(80)
            .collect();
        PresetError::Invalid { path: path.into(), line: line + 1, text, cause }
    };
    let toml_error =
        |error: toml::de::Error| invalid(error.span().map_or(0, |span| span.start), error.message().into());
    let entries: BTreeMap<toml::Spanned<String>, toml::Value> = toml::from_str(&text).map_err(toml_error)?;
    // Each key alone first, since an error in the whole does not say where it is.
    for (key, value) in &entries {
        let alone = toml::Table::from_iter([(key.get_ref().clone(), value.clone())]);
        alone.try_into::<Params>().map_err(|error| invalid(key.span().start, error.message().into()))?;
    }
    let params: Params = toml::from_str(&text).map_err(toml_error)?;
    params
        .check()
        .map_err(|error| invalid(offset_of_culprit(&text, &error).unwrap_or(0), error.to_string()))?;
    Ok(params)
}

/// Where the last key that `error` names stands in `text`.
fn offset_of_culprit(text: &str, error: &crate::Error) -> Option<usize> {
    let crate::Error::Parameter { name, .. } = error else { return None };
    let table = toml::de::DeTable::parse(text).ok()?;
    let named = table.get_ref().keys().filter(|key| name.contains(&key.get_ref().replace('_', "-")));
    named.map(|key| key.span().start).max()
}

/// `params` as a preset. So that it opens anywhere, it leaves out how they are computed, and the
/// parameters of this program's own detectors unless one of them is in use.
pub fn to_text(params: &Params) -> String {
    let detectors = Detector::all().into_iter();
    let (kept, left): (Vec<_>, Vec<_>) =
        detectors.partition(|&each| each.is_built_in() || each == params.detector);
    let has = |detectors: &[Detector], key: &str| {
        detectors
            .iter()
            .flat_map(|detector| detector.description().parameters)
            .any(|each| each.info().key == key)
    };
    let mut table = keys(params);
    table.retain(|key, _| {
        !["threads", "simd", "minmax"].contains(&key) && (has(&kept, key) || !has(&left, key))
    });
    table.to_string()
}

/// `base`, but with the values in `flags` of the keys that `given` accepts.
pub(crate) fn overridden(
    base: &Params,
    flags: &Params,
    given: impl Fn(&str) -> bool,
) -> serde_json::Result<Params> {
    let (mut merged, overrides) = (serde_json::json!(base), serde_json::json!(flags));
    for (key, value) in overrides.as_object().into_iter().flatten().filter(|(key, _)| given(key)) {
        merged[key] = value.clone();
    }
    serde_json::from_value(merged)
}

/// The command-line arguments that give `params`: those that differ from the defaults.
pub fn to_flags(params: &Params) -> Vec<String> {
    let defaults = keys(&Params::default());
    let changed = keys(params).into_iter().filter(|(key, value)| defaults.get(key) != Some(value));
    changed.flat_map(|(key, value)| flag(&key, &value)).collect()
}

/// One key and value as command-line arguments.
pub(crate) fn flag(key: &str, value: &toml::Value) -> Vec<String> {
    match value {
        toml::Value::Boolean(on) => vec![format!("--{key}{}", if *on { "" } else { "=false" })],
        toml::Value::String(text) => vec![format!("--{key}"), text.clone()],
        number => vec![format!("--{key}"), number.to_string()],
    }
}

/// The keys that have a value.
fn keys(params: &Params) -> toml::Table {
    let in_toml = |(key, value): (&String, &Value)| {
        // TOML's integers are signed, and a limit that large is no limit anyway.
        let value = value.as_u64().map_or(value.clone(), |number| number.min(i64::MAX as u64).into());
        Some((key.clone(), toml::Value::try_from(value).ok()?))
    };
    serde_json::json!(params).as_object().into_iter().flatten().filter_map(in_toml).collect()
}
