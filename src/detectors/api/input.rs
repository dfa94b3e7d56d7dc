//! What a detector is given.

use std::any::Any;

use crate::{
    Result,
    detectors::{Memory, Options, Parameter, ParameterValue},
    image::{Plane, PlaneBuf},
    kernels::{
        Cpu,
        scan::{ChannelReader, Scan, Tally, Taps, Workspace},
    },
};

/// The channel, which is extracted by the first pass over it.
#[allow(
    clippy::large_enum_variant,
    reason = "one lives on the stack, and a box would allocate for each frame"
)]
pub(crate) enum Feed<'a> {
    Unread { source: ChannelReader<'a>, plane: &'a mut PlaneBuf<u8>, tally: Tally<'a> },
    Read(Plane<'a, u8>),
}

/// One frame's channel, with the parameters and what the frame before left behind.
pub struct Input<'a> {
    /// The SIMD level and the threads that the user has chosen.
    pub cpu: &'a Cpu,
    options: &'a Options,
    workspace: &'a mut Workspace,
    feed: Option<Feed<'a>>,
    memories: Option<(Option<&'a Memory>, &'a mut Memory)>,
}

impl<'a> Input<'a> {
    pub(crate) fn new(
        cpu: &'a Cpu,
        options: &'a Options,
        workspace: &'a mut Workspace,
        feed: Feed<'a>,
        memories: (Option<&'a Memory>, &'a mut Memory),
    ) -> Self {
        Self { cpu, options, workspace, feed: Some(feed), memories: Some(memories) }
    }

    /// The value of one of the detector's parameters.
    pub fn get<T: ParameterValue>(&self, parameter: &Parameter<T>) -> T {
        self.options.get(parameter)
    }

    /// The region of the channel, as a whole plane.
    pub fn channel(&mut self) -> Result<Plane<'a, u8>> {
        loop {
            match self.feed {
                Some(Feed::Read(plane)) => return Ok(plane),
                _ => self.scan(Taps::default(), |scan| {
                    scan.run_without_detector();
                    Ok(())
                })?,
            }
        }
    }

    /// Has `detect` run one fused pass over the channel, which also writes `taps`.
    ///
    /// Each row is then extracted, counted and detected while it is in cache. That is faster than starting
    /// from [`channel`](Self::channel).
    pub fn scan<T>(&mut self, taps: Taps<'_>, detect: impl FnOnce(Scan<'_>) -> Result<T>) -> Result<T> {
        let (cpu, workspace) = (self.cpu, &mut *self.workspace);
        let (found, plane) = match self.feed.take().expect("every pass puts the channel back") {
            Feed::Read(plane) => {
                let scan = ChannelReader::whole(plane)
                    .map(|source| Scan { taps, ..Scan::new(cpu, source, workspace) });
                (scan.and_then(detect), plane)
            }
            Feed::Unread { source, plane, tally } => {
                let taps = Taps { channel: Some(plane.resize(source.size())), ..taps };
                (detect(Scan { taps, tally, ..Scan::new(cpu, source, workspace) }), plane.view())
            }
        };
        self.feed = Some(Feed::Read(plane));
        found
    }

    /// What the frame before left behind, and an old value to overwrite for the next frame.
    ///
    /// There is nothing from before at the start, or after a seek, a reconnection, or a change of size,
    /// region or channel. Tuning a paused frame does not move the history on. Panics if called twice.
    pub fn history<T: Any + Default + Send + Sync>(&mut self) -> (Option<&'a T>, &'a mut T) {
        let (before, now) = self.memories.take().expect("the history is taken once in a run");
        (before.and_then(Memory::read), now.write())
    }
}
