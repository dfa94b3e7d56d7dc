//! A parameter is declared once, and is then a flag, a preset key and a row in the window.

use std::{fmt::Display, str::FromStr};

use serde::{Serialize, de::DeserializeOwned};
use serde_json::Value;
use strum::{EnumMessage, VariantArray};

use crate::{detectors::OptionError, text::variants};

/// What a parameter can be: a number, a `bool`, or anything else that is spelt the same in a flag and a preset.
pub trait ParameterValue:
    Copy + Display + FromStr<Err: Display> + Serialize + DeserializeOwned + Sync
{
}

impl<T: Copy + Display + FromStr<Err: Display> + Serialize + DeserializeOwned + Sync> ParameterValue for T {}

/// How the window edits a parameter.
#[derive(Clone, Copy, Debug)]
pub enum Control {
    /// A slider between two numbers. A flag or a preset may go beyond them.
    Slider(f64, f64),
    /// The same on a logarithmic scale.
    LogSlider(f64, f64),
    /// A slider that is also a line to drag on the gradient's scope.
    MagnitudeSlider(f64, f64),
    /// On or off.
    Switch,
    /// One of these names, each with its help.
    Choice(fn() -> Vec<(String, &'static str)>),
    /// One of these names. One that ends in `:` and a number gets a slider from 0 to 255 for that number.
    List(&'static [&'static str]),
}

impl Control {
    /// The two ends, if it is a slider.
    pub fn range(self) -> Option<(f64, f64)> {
        match self {
            Self::Slider(from, to) | Self::LogSlider(from, to) | Self::MagnitudeSlider(from, to) => {
                Some((from, to))
            }
            Self::Switch | Self::Choice(_) | Self::List(_) => None,
        }
    }

    /// A choice between the variants of an enum, whose documentation is their help.
    pub const fn choice<T: VariantArray + EnumMessage + Display>() -> Self {
        Self::Choice(variants::<T>)
    }
}

/// The part of a [`Parameter`] that does not depend on its type.
#[derive(Clone, Copy, Debug)]
pub struct ParameterInfo {
    /// The flag without its dashes, and the key in presets.
    pub key: &'static str,
    /// Its name in the window.
    pub label: &'static str,
    /// Its help, and its tooltip.
    pub help: &'static str,
    /// How the window edits it.
    pub control: Control,
}

/// A parameter whose value is a `T`. Make it a `static`, and read it with [`Input::get`](super::input::Input::get).
pub struct Parameter<T> {
    info: ParameterInfo,
    pub(super) default: T,
    check: Option<fn(T) -> crate::Result<()>>,
}

impl<T: ParameterValue> Parameter<T> {
    /// The flag `--key`, and the row `label`.
    pub const fn new(key: &'static str, label: &'static str, default: T, control: Control) -> Self {
        Self { info: ParameterInfo { key, label, help: label, control }, default, check: None }
    }

    /// Says what it does.
    pub const fn help(mut self, help: &'static str) -> Self {
        self.info.help = help;
        self
    }

    /// Refuses the values that `check` fails, wherever they are given.
    pub const fn checked(mut self, check: fn(T) -> crate::Result<()>) -> Self {
        self.check = Some(check);
        self
    }

    fn stored(&self, value: Result<T, impl Display>) -> Result<Value, OptionError> {
        let unreadable = |cause: String| OptionError::Unreadable { key: self.info.key, cause };
        let value = value.map_err(|cause| unreadable(cause.to_string()))?;
        self.check.map(|check| check(value)).transpose()?;
        // JSON has no infinity and no NaN, and gives null for them.
        let stored = serde_json::to_value(value).ok().filter(|stored| !stored.is_null());
        stored.ok_or_else(|| unreadable("it must be a finite number".into()))
    }
}

/// A [`Parameter`] of any type. Its values are handled as JSON.
pub trait AnyParameter: Sync {
    /// Its names and its control.
    fn info(&self) -> &ParameterInfo;

    /// Its value unless another is given.
    fn default_value(&self) -> Value;

    /// Reads the text of a flag.
    fn parse(&self, text: &str) -> Result<Value, OptionError>;

    /// Checks a value from a file or a control, and gives it its one spelling.
    fn accept(&self, value: &Value) -> Result<Value, OptionError>;
}

impl<T: ParameterValue> AnyParameter for Parameter<T> {
    fn info(&self) -> &ParameterInfo {
        &self.info
    }

    fn default_value(&self) -> Value {
        serde_json::to_value(self.default).unwrap_or_default()
    }

    fn parse(&self, text: &str) -> Result<Value, OptionError> {
        self.stored(text.parse())
    }

    fn accept(&self, value: &Value) -> Result<Value, OptionError> {
        self.stored(T::deserialize(value))
    }
}
