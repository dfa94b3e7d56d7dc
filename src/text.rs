//! One spelling for each value, shared by flags, presets, JSON and the window.

use std::{ffi::OsStr, fmt::Display, str::FromStr, sync::Arc};

use clap::builder::{PossibleValue, TypedValueParser};
use strum::{EnumMessage, VariantArray};

/// Each variant's name, and what its documentation says of it.
pub(crate) fn variants<T: VariantArray + EnumMessage + Display>() -> Vec<(String, &'static str)> {
    T::VARIANTS
        .iter()
        .map(|variant| (variant.to_string(), variant.get_documentation().unwrap_or("")))
        .collect()
}

/// The error of a name that is none of `T`'s.
pub(crate) fn unknown<T: VariantArray + Display>(text: &str) -> UnknownName {
    UnknownName { text: text.into(), known: list(T::VARIANTS) }
}

/// A name that is not one of those that are known.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{text:?} is not one of {known}")]
pub struct UnknownName {
    pub(crate) text: String,
    pub(crate) known: String,
}

/// Parses a flag with `P`, and lists its values in the help and in completions.
#[derive(Clone)]
pub(crate) struct Listed<P>(pub P, pub Arc<[(String, &'static str)]>);

/// The parser of a flag that takes one of `T`'s variants.
pub(crate) fn choices<T>() -> impl TypedValueParser<Value = T>
where
    T: VariantArray + EnumMessage + Display + Clone + Send + Sync,
    T: FromStr<Err: Into<Box<dyn std::error::Error + Send + Sync>>>,
{
    Listed(|text: &str| text.parse::<T>(), variants::<T>().into())
}

impl<P: TypedValueParser> TypedValueParser for Listed<P> {
    type Value = P::Value;

    fn parse_ref(
        &self,
        command: &clap::Command,
        flag: Option<&clap::Arg>,
        text: &OsStr,
    ) -> Result<P::Value, clap::Error> {
        self.0.parse_ref(command, flag, text)
    }

    fn possible_values(&self) -> Option<Box<dyn Iterator<Item = PossibleValue> + '_>> {
        let describe = |(name, help): &(String, &'static str)| PossibleValue::new(name.clone()).help(*help);
        (!self.1.is_empty()).then(|| Box::new(self.1.iter().map(describe)) as _)
    }
}

/// `a, b, c`.
pub(crate) fn list(items: impl IntoIterator<Item: ToString>) -> String {
    items.into_iter().map(|item| item.to_string()).collect::<Vec<_>>().join(", ")
}

/// What a panic said.
pub(crate) fn panic_message(panic: &(dyn std::any::Any + Send)) -> String {
    let text = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref().copied());
    text.unwrap_or("no message").into()
}
