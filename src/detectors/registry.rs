//! The detectors that this program has.

use std::{fmt, ptr, str::FromStr, sync::LazyLock};

use parking_lot::RwLock;
use serde_with::{DeserializeFromStr, SerializeDisplay};

use super::{AnyParameter, Description, Output, corners, edges, peaks};
use crate::text::{UnknownName, list};

const BUILT_IN: [Detector; 3] = [Detector::Peaks, Detector::Edges, Detector::Corners];

/// The fields that every line of `analyze` can have.
const COMMON_FIELDS: [&str; 18] = [
    "frame",
    "time",
    "width",
    "height",
    "roi",
    "levels",
    "histogram",
    "min",
    "max",
    "min_count",
    "max_count",
    "min_locations",
    "max_locations",
    "peak_count",
    "mean",
    "stddev",
    "sharpness",
    "change",
];

static REGISTERED: LazyLock<RwLock<Vec<Detector>>> = LazyLock::new(|| RwLock::new(BUILT_IN.into()));

/// One of the detectors, built in or registered. Parse its name to get a registered one.
#[derive(Clone, Copy, SerializeDisplay, DeserializeFromStr)]
pub struct Detector(&'static Description);

#[allow(non_upper_case_globals, reason = "they are chosen between like an enum's variants")]
impl Detector {
    /// Local maxima of the gradient's magnitude.
    pub const Peaks: Self = Self(&peaks::DESCRIPTION);
    /// Canny edges.
    pub const Edges: Self = Self(&edges::DESCRIPTION);
    /// Harris or Shi-Tomasi corners.
    pub const Corners: Self = Self(&corners::DESCRIPTION);

    /// The built-in ones, and then those that were registered.
    pub fn all() -> Vec<Self> {
        REGISTERED.read().clone()
    }

    /// One that the other tests of this process do not see.
    #[cfg(all(test, feature = "ui-tests"))]
    pub(crate) fn unregistered(description: &'static Description) -> Self {
        Self(description)
    }

    /// Whether it is in every framescope, or only in this program.
    pub fn is_built_in(self) -> bool {
        BUILT_IN.contains(&self)
    }

    /// What it says of itself.
    pub fn description(self) -> &'static Description {
        self.0
    }
}

/// Why a detector cannot be registered.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum RegisterError {
    /// Another detector, another parameter or a common output has the name.
    #[error("the name `{0}` is taken")]
    Taken(&'static str),
    /// The name could not be a flag, a key and a file's name.
    #[error("the name `{0}` must start with a letter, and have only lower-case letters, digits and `{1}`")]
    Misspelt(&'static str, char),
}

/// Adds a detector to this program. Do it before [`cli::main`](crate::cli::main), or before reading a preset.
pub fn register(description: &'static Description) -> Result<Detector, RegisterError> {
    let check = |name: &'static str, joiner: char, is_taken: bool| {
        let is_allowed =
            |letter: char| letter.is_ascii_lowercase() || letter.is_ascii_digit() || letter == joiner;
        match name.starts_with(|letter: char| letter.is_ascii_lowercase()) && name.chars().all(is_allowed) {
            false => Err(RegisterError::Misspelt(name, joiner)),
            true if is_taken => Err(RegisterError::Taken(name)),
            true => Ok(()),
        }
    };
    check(description.name, '-', description.name.parse::<Detector>().is_ok())?;
    let mut known = parameters();
    for &parameter in description.parameters {
        // Detectors may share a parameter, as ours do the blur.
        let key = parameter.info().key;
        check(
            key,
            '-',
            known.iter().any(|&other| other.info().key == key && !ptr::addr_eq(other, parameter)),
        )?;
        known.push(parameter);
    }
    let mut named = vec![Output::PICTURE, Output::CHANNEL, Output::RESULT];
    for &output in description.outputs {
        let is_taken = match output.look() {
            Some(_) => output.name == description.result_name.unwrap_or(description.name),
            None => COMMON_FIELDS.contains(&output.name),
        };
        check(output.name, '_', is_taken || named.contains(&output))?;
        named.push(output);
    }
    REGISTERED.write().push(Detector(description));
    Ok(Detector(description))
}

/// Every detector's parameters, each once.
pub(super) fn parameters() -> Vec<&'static dyn AnyParameter> {
    let mut all: Vec<&dyn AnyParameter> = Vec::new();
    for &parameter in Detector::all().iter().flat_map(|detector| detector.0.parameters) {
        if !all.iter().any(|known| known.info().key == parameter.info().key) {
            all.push(parameter);
        }
    }
    all
}

impl Default for Detector {
    fn default() -> Self {
        Self::Peaks
    }
}

impl PartialEq for Detector {
    fn eq(&self, other: &Self) -> bool {
        self.0.name == other.0.name
    }
}

impl Eq for Detector {}

impl fmt::Display for Detector {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.0.name)
    }
}

impl fmt::Debug for Detector {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl FromStr for Detector {
    type Err = UnknownName;

    fn from_str(text: &str) -> Result<Self, UnknownName> {
        let known = Self::all();
        let found = known.iter().copied().find(|detector| detector.0.name.eq_ignore_ascii_case(text));
        found.ok_or_else(|| UnknownName { text: text.into(), known: list(known) })
    }
}

/// This program's own name, if it has detectors or sources that framescope lacks.
pub(crate) fn program_name() -> Option<String> {
    let is_extended =
        !Detector::all().into_iter().all(Detector::is_built_in) || !crate::source::registered().is_empty();
    Some(std::env::current_exe().ok().filter(|_| is_extended)?.file_stem()?.to_string_lossy().into())
}
