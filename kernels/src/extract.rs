//! Channel extract: one channel of a frame as a plane.

use crate::{
    Cpu, Error, Result,
    convert::{self, Conversion},
    image::{Channel, Component, FrameView, Plane, PlaneMut, Rect, Size},
    simd::{Upcoming, lacks_byte_shuffle, prelude::*},
};

/// The pixels converted at a time, so that the three stored channels wait on the stack.
const CONVERSION_RUN: usize = 1024;

impl Cpu {
    /// Writes `channel` of `frame` to `output`, whose size is [`FrameView::channel_size`].
    ///
    /// A stored channel is copied as it is. Any other is converted with the frame's colour space.
    ///
    /// ```
    /// use framescope_kernels::{Cpu, image::*};
    ///
    /// let layout = FrameLayout::new(PixelFormat::Yuyv, Size::new(2, 1))?;
    /// let frame = FrameView::new(&[16, 128, 235, 128], layout)?;
    /// let mut plane = PlaneBuf::new(frame.size());
    /// Cpu::new().extract(frame, Channel::Y, plane.view_mut())?;
    /// assert_eq!(plane.view().row(0), [16, 235]);
    /// Cpu::new().extract(frame, Channel::G, plane.view_mut())?;
    /// assert_eq!(plane.view().row(0), [0, 255]);
    /// # Ok::<(), framescope_kernels::Error>(())
    /// ```
    pub fn extract(&self, frame: FrameView<'_>, channel: Channel, output: PlaneMut<'_, u8>) -> Result<()> {
        self.extract_region(frame, channel, frame.channel_size(channel).into(), output)
    }

    /// Like [`extract`](Self::extract), for `region` of the channel's plane alone.
    pub fn extract_region(
        &self,
        frame: FrameView<'_>,
        channel: Channel,
        region: Rect,
        output: PlaneMut<'_, u8>,
    ) -> Result<()> {
        let reader = ChannelReader::new(frame, channel, region)?;
        output.expect_size(region.size)?;
        if self.is_scalar() {
            crate::scalar::extract(frame, channel, region, output);
            return Ok(());
        }
        self.in_bands(region.size, output, |rows, mut band| {
            vectorize!(self, simd => {
                rows.zip(band.rows_mut()).for_each(|(y, row)| reader.read_row(simd, y, row));
            });
        });
        Ok(())
    }
}

/// Produces the rows of a region of one channel.
pub struct ChannelReader<'a> {
    frame: FrameView<'a>,
    channel: Channel,
    region: Rect,
    method: Method<'a>,
}

enum Method<'a> {
    Copy(Stored<'a>),
    /// A grey frame has only the first of its three channels.
    Convert([Option<Stored<'a>>; 3], Conversion),
}

#[derive(Clone, Copy)]
struct Stored<'a> {
    plane: Plane<'a, u8>,
    component: Component,
}

impl<'a> ChannelReader<'a> {
    /// Reads `region` of the plane of `channel`, whose whole size is [`FrameView::channel_size`].
    pub fn new(frame: FrameView<'a>, channel: Channel, region: Rect) -> Result<Self> {
        let format = frame.format();
        if !format.has_channel(channel) {
            return Err(Error::MissingChannel { format, channel });
        }
        region.check_inside(frame.channel_size(channel))?;
        let stored = |channel| {
            format
                .component(channel)
                .map(|component| Stored { plane: frame.plane(component.plane), component })
        };
        let method = stored(channel).map_or_else(
            || {
                let (inputs, conversion) = Conversion::to(channel, frame.color());
                Method::Convert(inputs.map(stored), conversion)
            },
            Method::Copy,
        );
        Ok(Self { frame, channel, region, method })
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
        match &self.method {
            Method::Copy(stored) | Method::Convert([Some(stored), ..], _) if y < self.region.size.height => {
                Upcoming::new(stored.groups(self.region.x, self.region.y + y, 0), stored.component.step)
            }
            _ => Upcoming::default(),
        }
    }

    /// Writes row `y` of the region to `output`.
    #[inline]
    pub(crate) fn read_row<S: Simd>(&self, simd: S, y: usize, output: &mut [u8]) {
        let (x, y) = (self.region.x, self.region.y + y);
        match &self.method {
            Method::Copy(stored) => stored.read(simd, x, y, output),
            Method::Convert(inputs, conversion) => convert_row(simd, inputs, *conversion, x, y, output),
        }
    }
}

impl<'a> Stored<'a> {
    #[inline]
    fn groups(&self, x: usize, y: usize, count: usize) -> &'a [u8] {
        &self.plane.row(y)[x * self.component.step..][..count * self.component.step]
    }

    /// Fills `output` with the samples of row `y` from column `x` on.
    #[inline]
    fn read<S: Simd>(&self, simd: S, x: usize, y: usize, output: &mut [u8]) {
        let Component { offset, step, .. } = self.component;
        let groups = self.groups(x, y, output.len());
        match (step, offset) {
            (1, _) => output.copy_from_slice(groups),
            (2, 0) => every_second::<S, 0>(simd, groups, output),
            (2, _) => every_second::<S, 1>(simd, groups, output),
            (3, _) => every_third(simd, groups, offset, output),
            _ => every_fourth(simd, groups, offset, output),
        }
    }
}

fn convert_row<S: Simd>(
    simd: S,
    inputs: &[Option<Stored<'_>>; 3],
    conversion: Conversion,
    x: usize,
    y: usize,
    output: &mut [u8],
) {
    let mut runs = [[convert::NEUTRAL_CHROMA; CONVERSION_RUN + 2]; 3];
    let mut halves = [0; CONVERSION_RUN / 2 + 1];
    for (x, output) in (x..).step_by(CONVERSION_RUN).zip(output.chunks_mut(CONVERSION_RUN)) {
        let mut starts = [0; 3];
        for (index, input) in inputs.iter().enumerate() {
            let Some(input) = input.filter(|_| conversion.uses(index)) else { continue };
            let block = input.component.block;
            if block.width == 1 {
                input.read(simd, x, y, &mut runs[index][..output.len()]);
            } else {
                // A run that starts on an odd column starts halfway through a chroma sample.
                starts[index] = x % 2;
                let halves = &mut halves[..(x % 2 + output.len()).div_ceil(2)];
                input.read(simd, x / 2, y / block.height, halves);
                repeat_each(simd, halves, &mut runs[index]);
            }
        }
        conversion.apply(simd, std::array::from_fn(|index| &runs[index][starts[index]..]), output);
    }
}

#[simd]
fn every_second<S: Simd, const OFFSET: u32>(simd: S, groups: &[u8], output: &mut [u8]) {
    sweep!(simd, output.len(), S::u8s::LEN, |at| {
        let [low, high] = at.load_many::<S::u8s, 2>(groups);
        let (low, high): (S::u16s, S::u16s) = (low.bitcast(), high.bitcast());
        at.store((low >> (8 * OFFSET)).narrow(high >> (8 * OFFSET)), output);
    });
}

#[simd]
fn every_third<S: Simd>(simd: S, groups: &[u8], offset: usize, output: &mut [u8]) {
    let lanes = S::u8s::LEN;
    let wanted = S::u8s::from_fn(simd, |lane| 3 * lane as u8) + offset as u8;
    sweep!(simd, output.len(), lanes, |at| {
        let [mut a, mut b, mut c] = at.load_many::<S::u8s, 3>(groups);
        if lacks_byte_shuffle(simd) {
            // Four perfect shuffles of 48 bytes sort them by their place in a group.
            for _ in 0..4 {
                let halves = (
                    a.rotate_elements_left::<8>(),
                    b.rotate_elements_left::<8>(),
                    c.rotate_elements_left::<8>(),
                );
                (a, b, c) = (a.zip_low(halves.1), halves.0.zip_low(c), b.zip_low(halves.2));
            }
            return at.store([a, b, c][offset], output);
        }
        // An index outside its vector, wrapped ones included, picks zero.
        let picked = a.swizzle_dyn_precise(wanted)
            | b.swizzle_dyn_precise(wanted - lanes as u8)
            | c.swizzle_dyn_precise(wanted - 2 * lanes as u8);
        at.store(picked, output);
    });
}

#[simd]
fn every_fourth<S: Simd>(simd: S, groups: &[u8], offset: usize, output: &mut [u8]) {
    let shift = 8 * offset as u32;
    sweep!(simd, output.len(), S::u8s::LEN, |at| {
        let [a, b, c, d] = at.load_many::<S::u8s, 4>(groups);
        let low = (a.bitcast::<S::u32s>() >> shift).narrow(b.bitcast::<S::u32s>() >> shift);
        let high = (c.bitcast::<S::u32s>() >> shift).narrow(d.bitcast::<S::u32s>() >> shift);
        at.store(low.narrow(high), output);
    });
}

#[simd]
fn repeat_each<S: Simd>(simd: S, samples: &[u8], output: &mut [u8]) {
    sweep!(simd, samples.len(), S::u8s::LEN, |at| {
        let samples: S::u8s = at.load(samples);
        at.store_many::<S::u8s, 2>(samples.interleave(samples).into(), output);
    });
}
