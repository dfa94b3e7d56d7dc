//! The sources that a program has added.

use parking_lot::RwLock;

use super::{Error, Request, Result, Source, Spec};

static REGISTERED: RwLock<Vec<&SourceType>> = RwLock::new(Vec::new());

/// Opens a source, given what follows the colon in its name.
type Open = fn(&str, &Request) -> Result<Box<dyn Source>>;

/// A sort of source that users name as `NAME` or `NAME:ARGUMENT`.
#[derive(Debug)]
pub struct SourceType {
    /// Lower-case letters, digits and dashes.
    pub name: &'static str,
    /// What it is, in a line.
    pub help: &'static str,
    /// Opens it on the capture thread, and again after a camera's fault.
    pub open: Open,
}

impl PartialEq for SourceType {
    fn eq(&self, other: &Self) -> bool {
        self.name == other.name
    }
}

/// Adds a sort of source to this program. Do it before [`cli::main`](crate::cli::main).
pub fn register(source: &'static SourceType) -> Result<()> {
    let is_allowed = |letter: char| letter.is_ascii_lowercase() || letter.is_ascii_digit() || letter == '-';
    let is_free = matches!(Spec::parse(source.name.into()), Ok(Spec::File(_)));
    if source.name.is_empty() || !source.name.chars().all(is_allowed) || !is_free {
        return Err(Error::Invalid(format!("`{}` is taken, or cannot be the name of a source", source.name)));
    }
    REGISTERED.write().push(source);
    Ok(())
}

pub(crate) fn registered() -> Vec<&'static SourceType> {
    REGISTERED.read().clone()
}
