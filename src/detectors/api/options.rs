//! The values of every detector's parameters, as flags and as the keys of a file.

use std::collections::BTreeMap;

use clap::{Arg, ArgMatches};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::{
    detectors::{AnyParameter, Control, Parameter, ParameterValue, registry},
    text::Listed,
};

/// Why a value is refused.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum OptionError {
    /// No detector has a parameter with this key.
    #[error("there is no parameter `{0}`; --help lists them")]
    UnknownKey(String),
    /// The value is not of the parameter's type.
    #[error("{key} cannot be that: {cause}")]
    Unreadable {
        /// The parameter.
        key: &'static str,
        /// What its type says.
        cause: String,
    },
    /// The parameter's check has failed it.
    #[error(transparent)]
    Refused(#[from] crate::Error),
}

/// A valid value for each parameter of each detector.
///
/// ```
/// use framescope::detectors::Options;
///
/// let options = Options::default().with("low", 40)?.with("blur", "3x3")?;
/// assert!(options.with("quality", 2).is_err());
/// # Ok::<(), framescope::detectors::OptionError>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Options {
    /// Only those that differ from their defaults, so that equal options compare equal.
    changed: BTreeMap<&'static str, Value>,
}

impl Options {
    /// The value of `parameter`.
    pub fn get<T: ParameterValue>(&self, parameter: &Parameter<T>) -> T {
        let stored = self.changed.get(parameter.info().key);
        stored.and_then(|value| T::deserialize(value).ok()).unwrap_or(parameter.default)
    }

    /// The value of `parameter`, as JSON.
    pub fn value(&self, parameter: &dyn AnyParameter) -> Value {
        self.changed.get(parameter.info().key).cloned().unwrap_or_else(|| parameter.default_value())
    }

    /// Changes the value of `parameter`.
    pub fn set(&mut self, parameter: &dyn AnyParameter, value: &Value) -> Result<(), OptionError> {
        let value = parameter.accept(value)?;
        if value == parameter.default_value() {
            self.reset(parameter);
        } else {
            self.changed.insert(parameter.info().key, value);
        }
        Ok(())
    }

    /// Gives `parameter` its default.
    pub fn reset(&mut self, parameter: &dyn AnyParameter) {
        self.changed.remove(parameter.info().key);
    }

    /// These options, with `value` for the parameter whose flag is `--key`.
    pub fn with(mut self, key: &str, value: impl Serialize) -> Result<Self, OptionError> {
        let spelt = key.replace('_', "-");
        let parameter = registry::parameters().into_iter().find(|parameter| parameter.info().key == spelt);
        let parameter = parameter.ok_or_else(|| OptionError::UnknownKey(key.into()))?;
        self.set(parameter, &serde_json::to_value(value).unwrap_or_default()).map(|()| self)
    }
}

impl Serialize for Options {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer
            .collect_map(registry::parameters().into_iter().map(|each| (each.info().key, self.value(each))))
    }
}

impl<'de> Deserialize<'de> for Options {
    fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let mut values = BTreeMap::<String, Value>::deserialize(deserializer)?.into_iter();
        values
            .try_fold(Self::default(), |all, (key, value)| all.with(&key, value))
            .map_err(serde::de::Error::custom)
    }
}

fn flag(parameter: &'static dyn AnyParameter) -> Arg {
    let (info, default) = (parameter.info(), parameter.default_value());
    let names = if let Control::Choice(names) = info.control { names() } else { Vec::new() };
    let flag = Arg::new(info.key)
        .long(info.key)
        .help(info.help)
        .help_heading("Detector")
        .default_value(default.as_str().map_or_else(|| default.to_string(), String::from))
        .value_parser(Listed(move |text: &str| parameter.parse(text), names.into()));
    match default {
        Value::Bool(_) => {
            flag.value_name("BOOL").num_args(0..=1).require_equals(true).default_missing_value("true")
        }
        Value::Number(_) => flag.value_name("N").allow_negative_numbers(true),
        _ => flag.value_name(info.key.to_uppercase()),
    }
}

impl clap::Args for Options {
    fn augment_args(command: clap::Command) -> clap::Command {
        command.args(registry::parameters().into_iter().map(flag))
    }

    fn augment_args_for_update(command: clap::Command) -> clap::Command {
        Self::augment_args(command)
    }
}

impl clap::FromArgMatches for Options {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, clap::Error> {
        let mut options = Self::default();
        options.update_from_arg_matches(matches).map(|()| options)
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        let given =
            |parameter: &'static dyn AnyParameter| Some((parameter, matches.get_one(parameter.info().key)?));
        let set = registry::parameters()
            .into_iter()
            .filter_map(given)
            .try_for_each(|(each, value)| self.set(each, value));
        set.map_err(|error| clap::Error::raw(clap::error::ErrorKind::InvalidValue, error))
    }
}
