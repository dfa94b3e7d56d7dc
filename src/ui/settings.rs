//! What the window remembers: plain data, of which the panels are functions.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::{mapping::Orientation, trend::Figure};
use crate::{
    detectors::{Look, MAGNITUDE, Output},
    export,
    pipeline::{
        Params, Wanted,
        preset::{
            PresetFolder,
            layout::{Layout, MARK_WEIGHTS, MOST_TILES, MarkColor, Overlay, Part, Theme, Tiles},
        },
    },
    source::Spec,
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
    /// The colour of the results.
    pub color: MarkColor,
    /// What the size of their marks is multiplied by.
    pub weight: f64,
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
            color: MarkColor::NAMED[0].1,
            weight: 1.0,
        }
    }
}

/// The parameters and the layout.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Settings {
    /// The pipeline's parameters.
    pub params: Params,
    /// How many of `outputs` are shown.
    pub tiles: usize,
    /// What each tile shows.
    #[serde(rename = "stages")]
    pub outputs: [Output; MOST_TILES],
    /// What is drawn over the picture.
    pub overlays: Overlays,
    /// Whether the scopes are shown.
    pub scopes: bool,
    /// Whether the histogram's axis is logarithmic.
    pub log_histogram: bool,
    /// What the trend scope follows.
    pub trend: Figure,
    /// Whether the side panel is shown.
    pub side_panel: bool,
    /// Its page.
    pub tab: Tab,
    /// Dark or light.
    pub dark: bool,
    /// The window's size in points.
    pub window_size: [f32; 2],
    /// The sources that were open last, newest first.
    pub recent: Vec<String>,
    /// How the picture is turned. It belongs to one camera's mounting, so it is not remembered.
    #[serde(skip)]
    pub orientation: Orientation,
    /// Whether the race is on.
    #[serde(skip)]
    pub race: bool,
    /// Whether the tiles fill the screen.
    #[serde(skip)]
    pub present: bool,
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
            trend: Figure::Count,
            side_panel: true,
            tab: Tab::Tune,
            dark: true,
            window_size: [1280.0, 720.0],
            recent: Vec::new(),
            orientation: Orientation::default(),
            race: false,
            present: false,
        }
    }
}

impl Settings {
    /// The layouts that have a button.
    pub const TILE_COUNTS: [usize; 4] = [1, 2, 4, 6];
    /// The smallest window that the layout works in.
    pub const LEAST_WINDOW: [f32; 2] = [720.0, 400.0];

    pub(super) fn is_sound(&self) -> bool {
        self.params.check().is_ok()
            && (1..=MOST_TILES).contains(&self.tiles)
            && MARK_WEIGHTS.contains(&self.overlays.weight)
            && self.window_size.iter().all(|side| (1.0..=8192.0).contains(side))
    }

    /// The race leaves room for one tile.
    pub(super) fn shown(&self) -> &[Output] {
        &self.outputs[..if self.race { 1 } else { self.tiles }]
    }

    pub(super) fn shows_scopes(&self) -> bool {
        self.scopes && !self.present && !self.race
    }

    /// The timeline takes the scopes' place. They are still computed, so that it shows the same job.
    pub(super) fn shows_timeline(&self) -> bool {
        self.side_panel && self.tab == Tab::Profile && !self.race
    }

    /// Puts `spec` first among the recent sources, unless it cannot be named again or has a secret in it.
    pub(super) fn note_source(&mut self, spec: &Spec) {
        const MOST_RECENT: usize = 8;
        let name = spec.argument();
        let is_worth_listing = matches!(spec, Spec::File(_) | Spec::Network(_) | Spec::Gstreamer(_));
        if is_worth_listing && !name.contains("***") && !name.contains(char::REPLACEMENT_CHARACTER) {
            self.recent.retain(|known| *known != name);
            self.recent.insert(0, name);
            self.recent.truncate(MOST_RECENT);
        }
    }

    /// The layout, as flags or a preset would give it.
    pub(super) fn layout(&self) -> Layout {
        fn chosen<T, const N: usize>(all: [(T, &mut bool); N]) -> Option<Vec<T>> {
            Some(all.into_iter().filter_map(|(name, is_on)| is_on.then_some(name)).collect())
        }
        Layout {
            present: Some(self.present),
            race: Some(self.race),
            tiles: Some(Tiles::of(&self.outputs[..self.tiles])),
            mirror: Some(self.orientation.mirror),
            rotate: Some(self.orientation.turn),
            overlays: chosen(self.clone().overlay_switches()),
            mark_color: Some(self.overlays.color),
            mark_weight: Some(self.overlays.weight),
            zebra_level: Some(self.overlays.zebra_level),
            focus_level: Some(self.overlays.focus_level),
            panels: chosen(self.clone().panel_switches()),
            theme: Some(if self.dark { Theme::Dark } else { Theme::Light }),
        }
    }

    /// Changes whatever `layout` gives.
    pub fn arrange(&mut self, layout: &Layout) {
        fn set<T>(own: &mut T, given: Option<T>) {
            given.into_iter().for_each(|given| *own = given);
        }
        fn choose<T: PartialEq, const N: usize>(all: [(T, &mut bool); N], chosen: Option<&Vec<T>>) {
            all.into_iter().for_each(|(name, is_on)| set(is_on, chosen.map(|chosen| chosen.contains(&name))));
        }
        set(&mut self.present, layout.present);
        set(&mut self.race, layout.race);
        set(&mut self.orientation.mirror, layout.mirror);
        set(&mut self.orientation.turn, layout.rotate);
        set(&mut self.overlays.color, layout.mark_color);
        set(&mut self.overlays.weight, layout.mark_weight);
        set(&mut self.overlays.zebra_level, layout.zebra_level);
        set(&mut self.overlays.focus_level, layout.focus_level);
        set(&mut self.dark, layout.theme.map(|theme| theme == Theme::Dark));
        choose(self.overlay_switches(), layout.overlays.as_ref());
        choose(self.panel_switches(), layout.panels.as_ref());
        if let Some(Tiles { outputs, .. }) = &layout.tiles {
            self.tiles = outputs.len();
            self.outputs[..self.tiles].copy_from_slice(outputs);
        }
    }

    /// Takes a preset's layout, if it has one. What that leaves out is as usual, so that it looks the same anywhere.
    pub fn adopt(&mut self, layout: &Layout) {
        if *layout != Layout::default() {
            self.arrange(&Self::default().layout());
            self.arrange(layout);
        }
    }

    fn overlay_switches(&mut self) -> [(Overlay, &mut bool); 5] {
        let Overlays { results, extremes, timing, zebra, focus, .. } = &mut self.overlays;
        [
            (Overlay::Results, results),
            (Overlay::Extremes, extremes),
            (Overlay::Timing, timing),
            (Overlay::Zebra, zebra),
            (Overlay::Focus, focus),
        ]
    }

    fn panel_switches(&mut self) -> [(Part, &mut bool); 2] {
        [(Part::Side, &mut self.side_panel), (Part::Scopes, &mut self.scopes)]
    }

    /// The outputs whose pixels are on show, in tiles or in their overlays.
    pub(super) fn drawn(&self) -> Vec<Output> {
        let (shown, Overlays { results, zebra, focus, .. }) = (self.shown(), self.overlays);
        let over_picture = [(results, Output::RESULT), (zebra, Output::CHANNEL), (focus, MAGNITUDE)];
        let overlays = over_picture
            .into_iter()
            .filter_map(|(is_on, output)| (is_on && shown.contains(&Output::PICTURE)).then_some(output));
        let has_ghost =
            shown.iter().any(|output| matches!(output.look(), Some(Look::Marks | Look::GradedMarks)));
        shown.iter().copied().chain(overlays).chain(has_ghost.then_some(Output::CHANNEL)).collect()
    }

    /// The planes and scopes that are on show.
    pub(super) fn wanted(&self, pinned: Option<&Params>) -> Wanted {
        let (mut wanted, scopes) = (Wanted::default(), self.shows_scopes());
        (wanted.gradient_counts, wanted.waveform, wanted.race) = (scopes, scopes, self.race);
        let follows = |figure| scopes && self.trend == figure;
        (wanted.trend, wanted.sharpness, wanted.change) =
            (scopes, follows(Figure::Focus), follows(Figure::Noise));
        // Points are drawn as rings, and need no plane.
        let finds_pixels = |params: &Params| params.detector.description().points().is_none();
        let needs_result = finds_pixels(&self.params) && pinned.is_none_or(finds_pixels);
        let shown = self.shown();
        let focus = (self.overlays.focus && shown.contains(&Output::PICTURE)).then_some(MAGNITUDE);
        let planes = shown.iter().copied().filter(|&output| output != Output::RESULT);
        planes.chain(focus).chain(needs_result.then_some(Output::RESULT)).fold(wanted, Wanted::with)
    }
}

/// Where the window saves things.
#[derive(Clone, Debug)]
pub struct Folders {
    /// Named presets.
    pub presets: PresetFolder,
    /// Snapshots, exports and recordings.
    pub output: PathBuf,
}

impl Default for Folders {
    fn default() -> Self {
        Self { presets: PresetFolder::default(), output: export::usual_folder() }
    }
}
