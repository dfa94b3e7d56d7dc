//! The deep samples that become black and white.

use std::{fmt, str::FromStr};

use crate::text::numbers;

/// Makes a deep sample `s` the byte `clamp(round((s - low) * 255 / (high - low)))`.
///
/// Unless `low` is less than `high`, samples keep their top eight bits instead.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde_with::SerializeDisplay, serde_with::DeserializeFromStr))]
pub struct Levels {
    /// The sample that becomes 0.
    pub low: u16,
    /// The sample that becomes 255.
    pub high: u16,
}

impl fmt::Display for Levels {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{},{}", self.low, self.high)
    }
}

impl FromStr for Levels {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        match numbers(text, &[',']).map(|ends| ends.map(u16::try_from)) {
            Some([Ok(low), Ok(high)]) if low < high => Ok(Self { low, high }),
            _ => Err("levels are LOW,HIGH with LOW below HIGH and both from 0 to 65535, such as 0,4095"),
        }
    }
}
