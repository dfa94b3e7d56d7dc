//! How the window is laid out, as flags and as a preset's keys. A build without a window reads them too.

use std::{fmt, ops::RangeInclusive, str::FromStr};

use clap::ArgAction;
use serde::Serialize;
use serde_with::{DeserializeFromStr, SerializeDisplay};

use crate::{
    detectors::{Detector, Output},
    text::{UnknownName, choices, list, unknown},
};

pub const MOST_TILES: usize = 6;
pub const MARK_WEIGHTS: RangeInclusive<f64> = 0.25..=4.0;

/// What is not given stays as it is.
#[derive(Clone, Debug, Default, PartialEq, clap::Args, Serialize)]
#[serde(rename_all = "kebab-case")]
#[command(next_help_heading = "Layout")]
pub struct Layout {
    /// Start in full screen, with the tiles alone. Such a run remembers nothing
    #[arg(long, num_args = 0..=1, require_equals = true, default_missing_value = "true", hide_possible_values = true, value_name = "BOOL")]
    pub present: Option<bool>,
    /// Start with the race of the plain loops against SIMD
    #[arg(long, num_args = 0..=1, require_equals = true, default_missing_value = "true", hide_possible_values = true, value_name = "BOOL")]
    pub race: Option<bool>,
    /// What each of up to six tiles shows, such as picture,result
    #[arg(long, value_name = "STAGE,...", long_help = format!("What each of up to six tiles shows: {}", list(Output::viewable())))]
    pub tiles: Option<Tiles>,
    /// Show the picture as in a mirror
    #[arg(long, num_args = 0..=1, require_equals = true, default_missing_value = "true", hide_possible_values = true, value_name = "BOOL")]
    pub mirror: Option<bool>,
    /// Turn the picture clockwise. Like --mirror, it changes no figure
    #[arg(long, value_name = "DEGREES", value_parser = choices::<Turn>())]
    pub rotate: Option<Turn>,
    /// What is drawn over the picture
    #[arg(long, value_name = "NAME,...", value_delimiter = ',', action = ArgAction::Set, value_parser = choices::<Overlay>())]
    pub overlays: Option<Vec<Overlay>>,
    /// The colour of the results: green, yellow, cyan, magenta, red, white, black or #RRGGBB
    #[arg(long, value_name = "COLOR")]
    pub mark_color: Option<MarkColor>,
    /// How heavy the results' marks are, from 0.25 to 4
    #[arg(long, value_name = "N", value_parser = mark_weight)]
    pub mark_weight: Option<f64>,
    /// The least value that the zebra stripes
    #[arg(long, value_name = "N")]
    pub zebra_level: Option<u8>,
    /// The least magnitude that focus peaking colours
    #[arg(long, value_name = "N")]
    pub focus_level: Option<u8>,
    /// The parts of the window beside the tiles
    #[arg(long, value_name = "NAME,...", value_delimiter = ',', action = ArgAction::Set, value_parser = choices::<Part>())]
    pub panels: Option<Vec<Part>>,
    /// The window's colours
    #[arg(long, value_parser = choices::<Theme>())]
    pub theme: Option<Theme>,
}

fn mark_weight(text: &str) -> Result<f64, &'static str> {
    text.parse().ok().filter(|weight| MARK_WEIGHTS.contains(weight)).ok_or("give a number from 0.25 to 4")
}

/// An enum whose variants are the values of a flag.
macro_rules! named {
    ($(#[$attribute:meta])* $name:ident { $($variants:tt)* }) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, SerializeDisplay)]
        #[derive(strum::Display, strum::EnumMessage, strum::EnumString, strum::VariantArray)]
        #[strum(serialize_all = "kebab-case", ascii_case_insensitive)]
        #[strum(parse_err_ty = UnknownName, parse_err_fn = unknown::<Self>)]
        $(#[$attribute])*
        pub enum $name { $($variants)* }
    };
}

named!(
    #[derive(Default)]
    Turn {
        #[default]
        #[strum(to_string = "0")]
        None,
        #[strum(to_string = "90")]
        Right,
        #[strum(to_string = "180")]
        Half,
        #[strum(to_string = "270")]
        Left,
    }
);
named!(Overlay { None, Results, Extremes, Timing, Zebra, Focus });
named!(Part { None, Side, Scopes });
named!(Theme { Dark, Light });

/// The outputs on show. The result may go by the name of its detector, as it does in the window.
#[derive(Clone, Debug, PartialEq, SerializeDisplay)]
pub struct Tiles {
    pub outputs: Vec<Output>,
    named_detectors: Vec<Detector>,
}

impl Tiles {
    pub fn of(outputs: &[Output]) -> Self {
        Self { outputs: outputs.into(), named_detectors: Vec::new() }
    }

    /// Fails if a tile is named after a detector other than the one that runs.
    pub fn check(&self, detector: Detector) -> Result<(), String> {
        let other = self.named_detectors.iter().find(|&&named| named != detector);
        other.map_or(Ok(()), |other| {
            Err(format!("the tile `{other}` needs --detector {other}; `result` suits any"))
        })
    }
}

impl FromStr for Tiles {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let mut tiles = Self::of(&[]);
        for name in text.split(',').map(str::trim) {
            let output = name.parse().or_else(|unknown: UnknownName| {
                tiles.named_detectors.push(name.parse().map_err(|_| unknown.to_string())?);
                Ok::<_, String>(Output::RESULT)
            });
            tiles.outputs.push(output?);
        }
        if tiles.outputs.len() > MOST_TILES {
            return Err(format!("there is room for {MOST_TILES} tiles"));
        }
        Ok(tiles)
    }
}

impl fmt::Display for Tiles {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.outputs.iter().map(|output| output.name).collect::<Vec<_>>().join(","))
    }
}

/// Red, green and blue.
#[derive(Clone, Copy, Debug, PartialEq, Eq, SerializeDisplay, DeserializeFromStr)]
pub struct MarkColor(pub [u8; 3]);

impl MarkColor {
    /// The first is the usual one.
    pub const NAMED: [(&str, Self); 7] = [
        ("green", Self([70, 255, 160])),
        ("yellow", Self([255, 230, 40])),
        ("cyan", Self([40, 225, 255])),
        ("magenta", Self([255, 70, 230])),
        ("red", Self([255, 50, 40])),
        ("white", Self([255, 255, 255])),
        ("black", Self([0, 0, 0])),
    ];
}

impl FromStr for MarkColor {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let named = Self::NAMED.iter().find(|named| named.0.eq_ignore_ascii_case(text)).map(|named| named.1);
        let digits = Some(text.trim_start_matches('#'))
            .filter(|digits| digits.len() == 6 && digits.bytes().all(|digit| digit.is_ascii_hexdigit()));
        let spelt = digits.and_then(|digits| u32::from_str_radix(digits, 16).ok()).map(|number| {
            let [_, color @ ..] = number.to_be_bytes();
            Self(color)
        });
        named
            .or(spelt)
            .ok_or_else(|| format!("give #RRGGBB or one of {}", list(Self::NAMED.map(|named| named.0))))
    }
}

impl fmt::Display for MarkColor {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [red, green, blue] = self.0;
        match Self::NAMED.iter().find(|named| named.1 == *self) {
            Some((name, _)) => f.write_str(name),
            None => write!(f, "#{red:02x}{green:02x}{blue:02x}"),
        }
    }
}
