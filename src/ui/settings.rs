//! What the window remembers: plain data, of which the panels are functions.

use std::path::PathBuf;

use directories::{ProjectDirs, UserDirs};
use serde::{Deserialize, Serialize};

use crate::{
    detectors::{MAGNITUDE, Output},
    pipeline::{Params, Wanted},
    text::{UnknownName, unknown},
};

/// A page of the side panel.
#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    Hash,
    strum::Display,
    strum::EnumMessage,
    strum::EnumString,
    strum::VariantArray,
    serde_with::DeserializeFromStr,
    serde_with::SerializeDisplay,
)]
#[strum(serialize_all = "kebab-case", ascii_case_insensitive, parse_err_ty = UnknownName, parse_err_fn = unknown::<Self>)]
pub enum Tab {
    /// The pipeline's parameters
    Tune,
    /// The source's mode, colour and controls
    Source,
    /// Overlays and scopes
    View,
    /// Where the time goes
    Profile,
}

/// What is drawn over the picture.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Overlays {
    /// Peaks, edges or corners.
    pub results: bool,
    /// The minimum's and the maximum's locations.
    pub extremes: bool,
    /// Stripes where the channel is at least `zebra_level`.
    pub zebra: bool,
    /// Where the stripes start.
    pub zebra_level: u8,
    /// Colour where the magnitude is at least `focus_level`.
    pub focus: bool,
    /// Where that colour starts.
    pub focus_level: u8,
    /// The frame rate and the times.
    pub timing: bool,
}

impl Default for Overlays {
    fn default() -> Self {
        Self {
            results: true,
            extremes: true,
            zebra: false,
            zebra_level: 225,
            focus: false,
            focus_level: 64,
            timing: true,
        }
    }
}

/// The parameters and the layout.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Settings {
    /// The pipeline's parameters.
    pub params: Params,
    /// How many of `outputs` are shown: one of [`TILE_COUNTS`](Self::TILE_COUNTS).
    pub tiles: usize,
    /// What each tile shows.
    #[serde(rename = "stages")]
    pub outputs: [Output; 6],
    /// What is drawn over the picture.
    pub overlays: Overlays,
    /// Whether the scopes are shown.
    pub scopes: bool,
    /// Whether the histogram's axis is logarithmic.
    pub log_histogram: bool,
    /// Whether the side panel is shown.
    pub side_panel: bool,
    /// Its page.
    pub tab: Tab,
    /// Dark or light.
    pub dark: bool,
    /// The window's size in points.
    pub window_size: [f32; 2],
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            params: Params::default(),
            tiles: 4,
            outputs: ["picture", "result", "channel", "magnitude", "dx", "dy"]
                .map(|name| name.parse().unwrap_or(Output::PICTURE)),
            overlays: Overlays::default(),
            scopes: true,
            log_histogram: false,
            side_panel: true,
            tab: Tab::Tune,
            dark: true,
            window_size: [1280.0, 720.0],
        }
    }
}

impl Settings {
    /// The layouts.
    pub const TILE_COUNTS: [usize; 4] = [1, 2, 4, 6];
    /// The smallest window that the layout works in.
    pub const LEAST_WINDOW: [f32; 2] = [720.0, 420.0];

    pub(super) fn is_sound(&self) -> bool {
        self.params.check().is_ok()
            && Self::TILE_COUNTS.contains(&self.tiles)
            && self.window_size.iter().all(|side| (1.0..=8192.0).contains(side))
    }

    /// The planes and scopes that are on show, given whether the scopes have room.
    pub(super) fn wanted(&self, scopes: bool, pinned: Option<&Params>) -> Wanted {
        let mut wanted = Wanted::default();
        (wanted.gradient_counts, wanted.waveform) = (scopes, scopes);
        // Points are drawn as rings, and need no plane.
        let finds_pixels = |params: &Params| params.detector.description().points().is_none();
        let needs_result = finds_pixels(&self.params) && pinned.is_none_or(finds_pixels);
        let shown = &self.outputs[..self.tiles];
        let focus = (self.overlays.focus && shown.contains(&Output::PICTURE)).then_some(MAGNITUDE);
        let planes = shown.iter().copied().filter(|&output| output != Output::RESULT);
        planes.chain(focus).chain(needs_result.then_some(Output::RESULT)).fold(wanted, Wanted::with)
    }
}

pub(super) fn config_folder() -> Option<PathBuf> {
    Some(ProjectDirs::from("", "", "framescope")?.config_dir().into())
}

/// Where the window saves things.
#[derive(Clone, Debug)]
pub struct Folders {
    /// Named presets.
    pub presets: PathBuf,
    /// Snapshots and recordings.
    pub output: PathBuf,
}

impl Default for Folders {
    fn default() -> Self {
        let pictures = UserDirs::new()
            .map(|user| user.picture_dir().map_or(user.home_dir().join("Pictures"), Into::into));
        Self {
            presets: config_folder().unwrap_or_default().join("presets"),
            output: pictures.unwrap_or_default().join("framescope"),
        }
    }
}
