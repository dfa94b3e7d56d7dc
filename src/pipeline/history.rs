//! Carries what a detector leaves behind from one frame to the next.

use std::{fmt, sync::Arc};

use super::{Detector, Params, Pool, Pooled};
use crate::{
    detectors::Memory,
    image::{Channel, ColorSpace, Plane, Rect, Size},
};

/// What two frames must have in common for one's memory to mean anything to the other.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Circumstances {
    pub detector: Detector,
    pub channel: Channel,
    pub color: ColorSpace,
    pub size: Size,
    pub region: Rect,
}

/// What the frame before left. A result keeps it, so that its frame can be analysed again anywhere.
#[derive(Clone, Default)]
pub(super) struct Past(Option<(Circumstances, Arc<Pooled<Memory>>)>);

impl PartialEq for Past {
    /// It is no part of a result.
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

impl fmt::Debug for Past {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Past").finish_non_exhaustive()
    }
}

#[derive(Default)]
pub(super) struct History {
    pub past: Past,
    present: Option<(Circumstances, Pooled<Memory>)>,
    memories: Pool<Memory>,
}

impl History {
    /// Moves on to a new frame.
    pub fn advance(&mut self) {
        self.past =
            Past(self.present.take().map(|(circumstances, memory)| (circumstances, Arc::new(memory))));
    }

    pub fn restart_from(&mut self, past: Past) {
        (self.past, self.present) = (past, None);
    }

    /// Like [`open`](Self::open) for a channel on its own, which is taken to be that of the frames before.
    pub fn open_for_plane(&mut self, params: &Params, size: Size) -> (Option<&Memory>, &mut Memory) {
        let (detector, channel) = (params.detector, params.analysed_channel());
        let own = Circumstances { detector, channel, color: ColorSpace::JPEG, size, region: size.into() };
        let earlier = self.past.0.as_ref().map(|past| past.0);
        self.open(
            earlier
                .filter(|earlier| (earlier.detector, earlier.region.size) == (detector, size))
                .unwrap_or(own),
        )
    }

    /// Keeps the `channel` of the frame that is open, and gives that of the frame before if it was kept.
    pub fn exchange_channel(&mut self, channel: Plane<'_, u8>) -> Option<Plane<'_, u8>> {
        let (circumstances, now) = self.present.as_mut()?;
        now.channel.resize(channel.size()).copy_from(channel);
        now.has_channel = true;
        let (_, before) =
            self.past.0.as_ref().filter(|past| past.0 == *circumstances && past.1.has_channel)?;
        Some(before.channel.view())
    }

    /// What to read, if it fits `circumstances`, and what to write.
    pub fn open(&mut self, circumstances: Circumstances) -> (Option<&Memory>, &mut Memory) {
        self.present = None;
        let (_, now) = self.present.insert((circumstances, self.memories.take()));
        (now.is_written, now.has_channel) = (false, false);
        (self.past.0.as_ref().filter(|past| past.0 == circumstances).map(|past| &**past.1), now)
    }
}
