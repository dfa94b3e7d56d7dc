//! Presets: flat TOML whose keys are the names of the flags.

mod folder;
pub(crate) mod layout;
mod reader;
mod setup;

use std::{collections::BTreeSet, path::Path};

use serde_json::Value;

pub use self::reader::PresetError;
pub(crate) use self::{
    folder::{PresetFolder, config_folder},
    setup::Setup,
};
use super::{Detector, Params};

/// Reads a preset's parameters. Keys that it lacks have their defaults.
pub fn load(path: &Path) -> Result<Params, PresetError> {
    Setup::load(path).map(|setup| setup.params)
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
    changed_flags(&keys(params), &keys(&Params::default()))
}

/// Each key whose value differs, with the two values as they would be typed.
pub(crate) fn differences(one: &Params, other: &Params) -> Vec<(String, [String; 2])> {
    let sides = [keys(one), keys(other)];
    let names: BTreeSet<_> = sides.iter().flat_map(toml::Table::keys).collect();
    let values =
        |name: &String| sides.each_ref().map(|side| side.get(name).map_or("none".into(), as_argument));
    names
        .into_iter()
        .map(|name| (name.clone(), values(name)))
        .filter(|(_, [one, other])| one != other)
        .collect()
}

/// The arguments for the keys of `table` whose values are not those in `defaults`.
fn changed_flags(table: &toml::Table, defaults: &toml::Table) -> Vec<String> {
    let flag = |(key, value): (&String, &toml::Value)| match value {
        toml::Value::Boolean(on) => vec![format!("--{key}{}", if *on { "" } else { "=false" })],
        other => vec![format!("--{key}"), as_argument(other)],
    };
    table.iter().filter(|&(key, value)| defaults.get(key) != Some(value)).flat_map(flag).collect()
}

/// A value as a flag takes it.
fn as_argument(value: &toml::Value) -> String {
    match value {
        toml::Value::String(text) => text.clone(),
        toml::Value::Array(items) if items.is_empty() => "none".into(),
        toml::Value::Array(items) => items.iter().map(as_argument).collect::<Vec<_>>().join(","),
        toml::Value::Table(named) => named
            .iter()
            .map(|(name, value)| format!("{name}={}", as_argument(value)))
            .collect::<Vec<_>>()
            .join(","),
        other => other.to_string(),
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
