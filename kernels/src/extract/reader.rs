//! Chooses the steps that give a channel, and takes each row through them.

use super::{
    demosaic::Demosaic,
    mix::{Alone, FromRgb, FromYuv, GrayFromRgb, Mix, Stretch},
    pick,
    reduce::{Groups, Room},
};
use crate::{
    Cpu, Error, Result,
    image::{Channel, ColorRange, Component, Depth, FrameView, Plane, Rect, Size},
    simd::{Upcoming, prelude::*},
};

/// Produces the rows of a region of one channel.
pub struct ChannelReader<'a> {
    frame: FrameView<'a>,
    channel: Channel,
    region: Rect,
    /// The channel itself, a mosaic, or the first of Y, U and V or of R, G and B.
    first: Groups<'a>,
    /// The other two of those, which a grey frame lacks.
    others: [Option<Groups<'a>>; 2],
    method: Method,
}

#[derive(Clone, Copy)]
enum Method {
    Copy,
    Stretch,
    FromYuv(FromYuv),
    FromRgb(FromRgb),
    GrayFromRgb,
    Demosaic(Channel),
}

impl<'a> ChannelReader<'a> {
    /// Reads `region` of the plane of `channel`, whose whole size is [`FrameView::channel_size`].
    pub fn new(frame: FrameView<'a>, channel: Channel, region: Rect) -> Result<Self> {
        use Channel::{B, G, Gray, R, U, V, Y};
        let (format, channel) = (frame.format(), channel.or(Y));
        if !format.has_channel(channel) {
            return Err(Error::MissingChannel { format, channel });
        }
        region.check_inside(frame.channel_size(channel))?;
        let needs_levels = frame.levels().is_none() && format.hides_its_depth();
        let frame = if needs_levels { frame.with_levels(Cpu::new().levels(frame)) } else { frame };
        let color = frame.reduced_color();
        let (method, inputs) = match (channel, format.is_rgb()) {
            _ if format.component(channel).is_some() => (Method::Copy, [channel; 3]),
            (Gray, false) if color.range == ColorRange::Full => (Method::Copy, [Y; 3]),
            (Gray, false) => (Method::Stretch, [Y; 3]),
            (Gray, true) => (Method::GrayFromRgb, [R, G, B]),
            (Y | U | V, _) => (Method::FromRgb(FromRgb::to(channel, color)), [R, G, B]),
            (_, false) => (Method::FromYuv(FromYuv::to(channel, color)), [Y, U, V]),
            (_, true) => (Method::Demosaic(channel), [R, G, B]),
        };
        let [first, second, third] = inputs.map(|input| {
            // Levels are for brightness, unless it is a chroma channel that is being analysed.
            let is_levelled = input != Channel::A && (input == channel || !matches!(input, U | V));
            let component = format.component(input)?;
            Some(Groups::new(frame, component, frame.levels().filter(|_| is_levelled)))
        });
        let first = first.unwrap_or_else(|| Groups::new(frame, Component::WHOLE_PLANE, frame.levels()));
        Ok(Self { frame, channel, region, first, others: [second, third], method })
    }

    pub(crate) fn origin(&self) -> (FrameView<'a>, Channel, Rect) {
        (self.frame, self.channel, self.region)
    }

    /// Reads all of `plane`.
    pub fn whole(plane: Plane<'a, u8>) -> Result<Self> {
        Self::new(plane.into(), Channel::Y, plane.size().into())
    }

    /// The size of the region.
    pub fn size(&self) -> Size {
        self.region.size
    }

    /// The memory of row `y` of the region: for a converted channel, that of its first input.
    #[inline]
    pub(crate) fn upcoming(&self, y: usize) -> Upcoming {
        if y < self.region.size.height {
            self.first.upcoming(self.region.x, self.region.y + y)
        } else {
            Upcoming::default()
        }
    }

    /// Writes row `y` of the region to `output`.
    #[inline]
    pub(crate) fn read_row<S: Simd>(&self, simd: S, y: usize, rooms: &mut Rooms, output: &mut [u8]) {
        let (x, y) = (self.region.x, self.region.y + y);
        if let (Method::Copy, Depth::Byte) = (self.method, self.first.depth) {
            return pick::channel(simd, self.first.bytes(x, y, output.len()), self.first.component, output);
        }
        self.convert_row(simd, y, rooms, output);
    }

    #[inline(never)]
    fn convert_row<S: Simd>(&self, simd: S, y: usize, rooms: &mut Rooms, output: &mut [u8]) {
        let (x, room) = (self.region.x, &mut rooms.inputs[0]);
        match self.method {
            Method::Copy => self.first.read(simd, x, y, &mut room.reduced, output),
            Method::Stretch => {
                let groups = self.first.reduced(simd, x, y, output.len(), &mut room.reduced);
                match self.first.component {
                    Component { step: 1, .. } => pick::mix_planes(simd, Stretch, [groups; 3], output),
                    Component { offset: 0, .. } => {
                        pick::mix_every_second::<S, 0>(simd, Stretch, groups, output)
                    }
                    _ => pick::mix_every_second::<S, 1>(simd, Stretch, groups, output),
                }
            }
            Method::FromYuv(mix) => self.mix_apart(simd, mix, y, rooms, output),
            Method::FromRgb(mix) => self.mix_rgb(simd, mix, y, rooms, output),
            Method::GrayFromRgb => self.mix_rgb(simd, GrayFromRgb, y, rooms, output),
            Method::Demosaic(Channel::R) => self.demosaic(simd, Alone::<0>, y, rooms, output),
            Method::Demosaic(Channel::G) => self.demosaic(simd, Alone::<1>, y, rooms, output),
            Method::Demosaic(_) => self.demosaic(simd, Alone::<2>, y, rooms, output),
        }
    }

    fn mix_rgb<S: Simd>(&self, simd: S, mix: impl Mix, y: usize, rooms: &mut Rooms, output: &mut [u8]) {
        let Component { offset: red, step, .. } = self.first.component;
        match (self.others, step) {
            ([None, _], _) => self.demosaic(simd, mix, y, rooms, output),
            (_, 1) => self.mix_apart(simd, mix, y, rooms, output),
            _ => {
                let pixels =
                    self.first.reduced(simd, self.region.x, y, output.len(), &mut rooms.inputs[0].reduced);
                if step == 3 {
                    pick::mix_triples(simd, mix, pixels, red, output);
                } else {
                    pick::mix_quads(simd, mix, pixels, red, output);
                }
            }
        }
    }

    fn demosaic<S: Simd>(&self, simd: S, mix: impl Mix, y: usize, rooms: &mut Rooms, output: &mut [u8]) {
        rooms.mosaic.write_row(simd, mix, (self.frame, &self.first), (self.region.x, y), output);
    }

    /// Mixes three channels that have to be fetched one by one.
    fn mix_apart<S: Simd>(&self, simd: S, mix: impl Mix, y: usize, rooms: &mut Rooms, output: &mut [u8]) {
        let (mut inputs, width) = ([&[][..]; 3], output.len());
        let stored = [Some(&self.first), self.others[0].as_ref(), self.others[1].as_ref()];
        for (index, room) in rooms.inputs.iter_mut().enumerate() {
            inputs[index] = match stored[index].filter(|_| mix.uses(index)) {
                Some(groups) => groups.for_each_pixel(simd, self.region.x, y, width, room),
                None => room.neutral_chroma(width),
            };
        }
        pick::mix_planes(simd, mix, inputs, output);
    }
}

/// One thread's rows between the steps. Those that a format does not need take no memory.
#[derive(Default)]
pub(crate) struct Rooms {
    inputs: [Room; 3],
    mosaic: Demosaic,
}

impl Rooms {
    /// Says that the rows to come may be of another frame.
    pub fn forget(&mut self) {
        self.mosaic.forget();
    }
}
