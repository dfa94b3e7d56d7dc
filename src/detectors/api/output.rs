//! What can be looked at or read out, and which of it is wanted.

use std::{fmt, str::FromStr};

use serde_with::{DeserializeFromStr, SerializeDisplay};

use crate::{
    detectors::{Description, MAGNITUDE, registry},
    text::{UnknownName, list},
};

/// How a plane's values become colours.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Look {
    /// From black at 0 to white at this value.
    Gray(f32),
    /// From dark at 0 to bright at this value, through purple and orange.
    Heat(f32),
    /// Blue below zero and orange above, at their strongest this far from it.
    Signed(f32),
    /// Like `Signed`, up to the score of the first point, with more of the scale for small values.
    Score,
    /// Bytes that are not 0, over a ghost of the channel.
    Marks,
    /// The same, with those under 255 in another colour.
    GradedMarks,
}

/// What sort of thing an [`Output`] is.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum OutputKind {
    /// The frame itself.
    Picture,
    /// A plane of the region's size: a tile, a line of the probe and a saved file.
    Plane(Look),
    /// Scored points, which are then the result: rings in the window, and a list in the JSON.
    Points,
    /// A number in the JSON.
    Number,
}

/// Something that a detector writes. Outputs are equal if their names are.
#[derive(Clone, Copy, Debug, SerializeDisplay, DeserializeFromStr)]
pub struct Output {
    /// Its name in tiles, files and JSON.
    pub name: &'static str,
    /// What it is.
    pub kind: OutputKind,
    /// Its tooltip.
    pub help: &'static str,
    /// What its tile says when the detector has left it out.
    pub if_absent: &'static str,
}

impl Output {
    /// The frame in colour.
    pub const PICTURE: Self = Self::new("picture", OutputKind::Picture, "The frame in colour");
    /// The detector's input.
    pub const CHANNEL: Self = Self::plane("channel", Look::Gray(255.0), "The channel that is analysed");
    /// Bytes that are not 0 where something was found. For points, it is drawn from them.
    pub const RESULT: Self = Self::plane("result", Look::Marks, "What the detector found");

    /// An output of any kind.
    pub const fn new(name: &'static str, kind: OutputKind, help: &'static str) -> Self {
        Self { name, kind, help, if_absent: "" }
    }

    /// A plane.
    pub const fn plane(name: &'static str, look: Look, help: &'static str) -> Self {
        Self::new(name, OutputKind::Plane(look), help)
    }

    /// How it is coloured, if it is a plane.
    pub fn look(self) -> Option<Look> {
        if let OutputKind::Plane(look) = self.kind { Some(look) } else { None }
    }

    /// What a tile can show, from any detector.
    pub fn viewable() -> Vec<Self> {
        let mut viewable = vec![Self::PICTURE, Self::CHANNEL];
        for &output in registry::Detector::all().iter().flat_map(|detector| detector.description().outputs) {
            viewable
                .extend(Some(output).filter(|output| output.look().is_some() && !viewable.contains(output)));
        }
        viewable.push(Self::RESULT);
        viewable
    }
}

impl PartialEq for Output {
    fn eq(&self, other: &Self) -> bool {
        self.name == other.name
    }
}

impl fmt::Display for Output {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name)
    }
}

impl FromStr for Output {
    type Err = UnknownName;

    /// Takes the name of one that is [viewable](Self::viewable).
    fn from_str(text: &str) -> Result<Self, UnknownName> {
        let known = Self::viewable();
        let found = known.iter().copied().find(|output| output.name.eq_ignore_ascii_case(text));
        found.ok_or_else(|| UnknownName { text: text.into(), known: list(known) })
    }
}

/// What to compute besides the channel, the detector's result and the figures, which always are.
#[derive(Clone, Debug, Default, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct Wanted {
    pub(super) every_plane: bool,
    planes: Vec<Output>,
    /// The histogram of the magnitude.
    pub gradient_counts: bool,
    /// The waveform of the channel.
    pub waveform: bool,
    /// The focus score of the channel.
    pub sharpness: bool,
    /// The channel's mean difference from that of the frame before.
    pub change: bool,
    /// Nobody looks at the frame itself, so the rest of it need not be decoded.
    pub(crate) only_channel: bool,
    /// In a session, every frame's figures, also of the results that are not taken.
    pub(crate) trend: bool,
    /// In a session, the race of the plain loops against SIMD.
    pub(crate) race: bool,
}

impl Wanted {
    /// Every plane as it is saved, and no scopes.
    pub const PLANES: Self = Self {
        every_plane: true,
        planes: Vec::new(),
        gradient_counts: false,
        waveform: false,
        sharpness: false,
        change: false,
        only_channel: false,
        trend: false,
        race: false,
    };

    /// What the window shows at first: the picture, the magnitude and the scopes.
    pub fn first_screen() -> Self {
        Self { gradient_counts: true, waveform: true, ..Self::default() }
            .with(Output::PICTURE)
            .with(MAGNITUDE)
    }

    /// Every plane of a detector as the window would show it.
    pub(crate) fn all_of(description: &Description) -> Self {
        description.outputs.iter().copied().fold(Self::default(), Self::with)
    }

    /// Also asks for the plane of `output`.
    pub fn with(mut self, output: Output) -> Self {
        self.planes.push(output);
        self
    }

    /// Whether the plane of `output` is asked for.
    pub fn has(&self, output: Output) -> bool {
        (self.every_plane && output != Output::PICTURE)
            || self.planes.contains(&output)
            || (output == MAGNITUDE && self.gradient_counts)
    }
}
