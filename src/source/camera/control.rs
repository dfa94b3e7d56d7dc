//! A camera's controls, and their settings by name.

use std::{fmt, str::FromStr};

use crate::{
    source::{Error, Result, Source},
    text::list,
};

/// One of a camera's settings, such as exposure, gain, focus or white balance.
#[derive(Clone, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct Control {
    /// What [`Source::set_control`] knows it by.
    pub id: u32,
    /// The driver's name for it.
    pub name: String,
    /// The values that it takes.
    pub kind: ControlKind,
    /// Its value now.
    pub value: i64,
    /// The driver's default.
    pub default: i64,
    /// False while an automatic mode overrides it.
    pub active: bool,
}

impl Control {
    /// Its name in `--control`.
    pub fn key(&self) -> String {
        spelled(&self.name)
    }
}

/// The values that a [`Control`] takes.
#[derive(Clone, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
pub enum ControlKind {
    /// Whole numbers.
    Range {
        /// The least.
        min: i64,
        /// The greatest.
        max: i64,
        /// The distance between them.
        step: i64,
    },
    /// 0 or 1.
    Toggle,
    /// Values with names.
    Menu(Vec<(i64, String)>),
}

/// `NAME=VALUE` for one of a camera's controls.
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub struct Setting {
    name: String,
    value: String,
}

impl FromStr for Setting {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let (name, value) = text.split_once('=').ok_or("a control is set as NAME=VALUE, such as gain=10")?;
        Ok(Self { name: spelled(name), value: value.trim().into() })
    }
}

impl fmt::Display for Setting {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}={}", self.name, self.value)
    }
}

/// A name as `v4l2-ctl` spells it: `White Balance, Automatic` is `white_balance_automatic`.
fn spelled(name: &str) -> String {
    let words = name.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
    words.collect::<Vec<_>>().join("_").to_lowercase()
}

impl Setting {
    /// The settings that take a camera from its defaults to the present values of `controls`.
    pub(crate) fn of_changed(controls: &[Control]) -> Vec<Self> {
        let changed = controls.iter().filter(|control| control.active && control.value != control.default);
        changed.map(|control| Self { name: control.key(), value: control.value.to_string() }).collect()
    }

    pub(crate) fn name(&self) -> &str {
        &self.name
    }

    /// Makes `settings` on `source`, and returns each control's id and value in the order used.
    pub(crate) fn apply_all(settings: &[Self], source: &mut dyn Source) -> Result<Vec<(u32, i64)>> {
        let controls = source.controls();
        let mut changes =
            settings.iter().map(|setting| setting.resolve(&controls)).collect::<Result<Vec<_>>>()?;
        // An automatic mode has to be off before what it is in charge of can be set.
        changes.sort_by_key(|(control, _)| matches!(control.kind, ControlKind::Range { .. }));
        let set = |(control, value): (&Control, i64)| {
            let is_overridden = source.controls().iter().any(|now| now.id == control.id && !now.active);
            let refusal = match is_overridden {
                true => {
                    Some("an automatic mode is in charge of it; turn that off with another --control".into())
                }
                false => source.set_control(control.id, value).err().map(|error| error.to_string()),
            };
            let refused = |why| Err(Error::Invalid(format!("{} cannot be set: {why}", control.key())));
            refusal.map_or(Ok((control.id, value)), refused)
        };
        changes.into_iter().map(set).collect()
    }

    fn resolve<'a>(&self, controls: &'a [Control]) -> Result<(&'a Control, i64)> {
        let Self { name, value: text } = self;
        let Some(control) = controls.iter().find(|control| control.key() == *name) else {
            let known = list(controls.iter().map(Control::key));
            return Err(Error::Invalid(format!(
                "there is no control {name}; it has {}",
                if known.is_empty() { "none" } else { &known }
            )));
        };
        let (number, word) = (text.parse().ok(), spelled(text));
        let (value, allowed) = match &control.kind {
            ControlKind::Range { min, max, .. } => {
                (number.filter(|number| (min..=max).contains(&number)), format!("from {min} to {max}"))
            }
            ControlKind::Toggle => {
                let state = [["0", "off", "false"], ["1", "on", "true"]]
                    .iter()
                    .position(|words| words.contains(&&*text.to_lowercase()));
                (state.map(|state| state as i64), "0 or 1".into())
            }
            ControlKind::Menu(items) => (
                items
                    .iter()
                    .find(|item| number.map_or(spelled(&item.1) == word, |number| number == item.0))
                    .map(|item| item.0),
                format!("one of {}", list(items.iter().map(|(value, name)| format!("{value} ({name})")))),
            ),
        };
        Ok((control, value.ok_or_else(|| Error::Invalid(format!("{name} must be {allowed}, not {text:?}")))?))
    }
}
