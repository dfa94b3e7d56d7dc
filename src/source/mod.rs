//! Where frames come from: cameras near and far, files, pipes and built-in scenes, behind one [`Source`] trait.

pub mod camera;
mod content;
mod error;
mod file;
mod gstreamer;
pub(crate) mod helper;
mod jpeg;
mod mode;
mod movie;
mod network;
mod picture;
mod pipe;
mod registry;
mod relay;
mod secrets;
mod selection;
mod sequence;
mod signature;
mod silence;
mod spec;
mod still;
pub mod stream;
mod synthetic;

use std::time::{Duration, Instant};

pub(crate) use content::Content;
pub use error::{Error, Result};
pub use jpeg::decode_jpeg;
pub(crate) use jpeg::{Colour, decode_jpeg_as};
pub use mode::{Encoding, Mode, Rate, Request};
pub(crate) use movie::command::Dialect;
pub use network::Url;
pub(crate) use registry::registered;
pub use registry::{SourceType, register};
pub(crate) use secrets::without_secrets;
pub(crate) use selection::Selection;
pub(crate) use sequence::pictures_in;
pub use spec::Spec;
pub use synthetic::Pattern;

use crate::image::Frame;

/// A supply of frames. It is opened, read and dropped on one thread.
pub trait Source {
    /// What the source is, and the mode that it granted.
    fn info(&self) -> SourceInfo;

    /// Overwrites `packet` with the next frame. A camera gives up after a moment; a pipe may block.
    fn read(&mut self, packet: &mut Packet) -> Result<Outcome>;

    /// Makes frame `index` the next one read. Cameras and pipes cannot, and ignore this.
    fn seek(&mut self, _index: u64) -> Result<()> {
        Ok(())
    }

    /// Whether [`read`](Self::read) is mostly decoding, which the verdict can then name.
    fn decodes(&self) -> bool {
        false
    }

    /// The camera's controls, with their present values.
    fn controls(&self) -> Vec<camera::Control> {
        Vec::new()
    }

    /// Changes one of [`controls`](Self::controls).
    fn set_control(&mut self, _id: u32, _value: i64) -> Result<()> {
        Ok(())
    }
}

/// What came of [`Source::read`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Outcome {
    /// The packet holds a frame.
    Frame,
    /// A frame came, but was short, damaged or unreadable.
    Corrupt,
    /// No frame came yet.
    Idle,
    /// There are no more frames.
    End,
}

/// One frame as its source delivered it.
#[derive(Clone, Debug, Default)]
pub struct Packet {
    /// The pixels, unless `jpeg` has them.
    pub frame: Frame,
    /// The compressed frame, or nothing.
    pub jpeg: Vec<u8>,
    /// The frame's place in its source, from 0.
    pub index: u64,
    /// When the frame was captured, if the driver says.
    pub captured: Option<Instant>,
    /// When it was taken by the source's own clock, as a recording or a movie says.
    pub time: Option<Duration>,
    /// The frames that the driver lost since the last one.
    pub missed: u32,
    /// What was wrong, after [`Outcome::Corrupt`], if the source can say.
    pub fault: Option<String>,
}

/// The sorts of source, which differ in who sets the pace.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub enum Kind {
    /// Sends frames in its own time, and may go away and come back.
    Camera,
    /// Sends frames in its own time, once.
    Pipe,
    /// Gives frames as fast as they are read, and can seek.
    File,
    /// Like a file that never ends.
    Synthetic,
}

impl Kind {
    /// Whether the reader decides when the next frame comes.
    pub fn is_on_demand(self) -> bool {
        matches!(self, Self::File | Self::Synthetic)
    }
}

/// A description of an open source.
#[derive(Clone, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct SourceInfo {
    /// A name to show.
    pub name: String,
    /// What sort of source it is.
    pub kind: Kind,
    /// The mode in use, which for a camera may not be the one asked for.
    pub mode: Mode,
    /// The modes that a camera offers.
    pub modes: Vec<Mode>,
    /// The frames in a file. For compressed ones this is an estimate until the end has been read.
    pub frame_count: Option<u64>,
    /// How to open this same source again after a fault.
    #[serde(skip)]
    pub reopen: Option<Spec>,
    /// Something about the source that the user should know.
    pub notice: Option<String>,
}

impl SourceInfo {
    /// A source with nothing more to say for itself.
    pub fn new(name: impl Into<String>, kind: Kind, mode: Mode) -> Self {
        Self {
            name: name.into(),
            kind,
            mode,
            modes: Vec::new(),
            frame_count: None,
            reopen: None,
            notice: None,
        }
    }
}
