//! A captured frame as pixels, decoded if it came compressed.

use std::{
    sync::Arc,
    time::{Duration, Instant},
};

use super::{Pool, Pooled};
use crate::{
    image::{Frame, FrameView},
    source::{self, Colour, Packet, decode_jpeg_as},
};

/// A frame that is ready to analyse and to show.
pub struct DecodedFrame {
    packet: Arc<Pooled<Packet>>,
    decoded: Option<Pooled<Frame>>,
    time: Duration,
}

impl DecodedFrame {
    /// Takes `packet` as it is, or decodes its JPEG into a frame from `frames`.
    pub(crate) fn new(
        packet: Arc<Pooled<Packet>>,
        time: Duration,
        frames: &Pool<Frame>,
        colour: Colour,
    ) -> source::Result<Self> {
        let mut decoded = (!packet.jpeg.is_empty()).then(|| frames.take());
        decoded.as_mut().map(|frame| decode_jpeg_as(&packet.jpeg, colour, frame)).transpose()?;
        Ok(Self { packet, decoded, time })
    }

    /// The pixels.
    pub fn view(&self) -> FrameView<'_> {
        self.decoded.as_deref().unwrap_or(&self.packet.frame).view()
    }

    /// The frame's place in its source.
    pub fn index(&self) -> u64 {
        self.packet.index
    }

    /// When it was taken, from the source's first frame and by the source's own clock or rate.
    pub fn time(&self) -> Duration {
        self.time
    }

    /// When the driver says that it was captured, or else when it was read.
    pub fn captured(&self) -> Option<Instant> {
        self.packet.captured
    }

    /// Whether it had to be decoded.
    pub fn was_compressed(&self) -> bool {
        self.decoded.is_some()
    }
}
