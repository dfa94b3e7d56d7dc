//! What the parsers share.

use std::fmt::Display;

use strum::VariantArray;

/// `a, b, c`.
pub(crate) fn list(items: impl IntoIterator<Item: ToString>) -> String {
    items.into_iter().map(|item| item.to_string()).collect::<Vec<_>>().join(", ")
}

/// The error for a `text` that names no variant of `T`.
pub(crate) fn not_one_of<T: VariantArray + Display>(text: &str) -> String {
    format!("{text:?} is not one of {}", list(T::VARIANTS))
}

/// Exactly `N` whole numbers between any of `separators`.
pub(crate) fn numbers<const N: usize>(text: &str, separators: &[char]) -> Option<[usize; N]> {
    let parsed: Option<Vec<_>> = text.split(separators).map(|part| part.trim().parse().ok()).collect();
    parsed?.try_into().ok()
}
