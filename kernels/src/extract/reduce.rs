//! Reads stored samples of any depth as bytes.

use ::fearless_simd::{u8x16, u16x8};

use super::pick;
use crate::{
    image::{Component, Depth, FrameView, Levels, Plane},
    simd::{Upcoming, prelude::*},
};

/// Holds one channel's row on its way to a byte for each pixel.
#[derive(Default)]
pub(super) struct Room {
    pub reduced: Vec<u8>,
    halves: Vec<u8>,
    pixels: Vec<u8>,
    neutral: Vec<u8>,
}

impl Room {
    pub fn neutral_chroma(&mut self, width: usize) -> &[u8] {
        self.neutral.resize(width, 128);
        &self.neutral
    }
}

fn sized(room: &mut Vec<u8>, length: usize) -> &mut [u8] {
    room.resize(length, 0);
    room
}

/// The groups of samples in a plane, and one channel's place in them.
#[derive(Clone, Copy)]
pub(super) struct Groups<'a> {
    plane: Plane<'a, u8>,
    pub component: Component,
    pub depth: Depth,
    scale: Option<Scale>,
}

impl<'a> Groups<'a> {
    pub fn new(frame: FrameView<'a>, component: Component, levels: Option<Levels>) -> Self {
        let (plane, depth) = (frame.plane(component.plane), frame.format().depth());
        Self { plane, component, depth, scale: levels.and_then(Scale::new) }
    }

    #[inline]
    pub fn upcoming(&self, x: usize, y: usize) -> Upcoming {
        let step = self.component.step;
        Upcoming::new(&self.plane.row(y)[self.depth.bytes(x * step)..], self.depth.bytes(4 * step) / 4)
    }

    /// `count` groups from column `x` of row `y`, if the samples are bytes.
    #[inline]
    pub fn bytes(&self, x: usize, y: usize, count: usize) -> &'a [u8] {
        &self.plane.row(y)[x * self.component.step..][..count * self.component.step]
    }

    /// The same for samples of any depth, which leave their bytes at the start of `room`.
    pub fn reduced<'r, S: Simd>(
        &self,
        simd: S,
        x: usize,
        y: usize,
        count: usize,
        room: &'r mut Vec<u8>,
    ) -> &'r [u8]
    where
        'a: 'r,
    {
        let samples = count * self.component.step;
        match self.depth {
            Depth::Byte => return self.bytes(x, y, count),
            Depth::Packed10 => self.unpack(simd, x, y, samples, room),
            _ => self.reduce_words(simd, x, y, sized(room, samples)),
        }
        &room[..samples]
    }

    fn reduce_words<S: Simd>(&self, simd: S, x: usize, y: usize, output: &mut [u8]) {
        let start = self.depth.bytes(x * self.component.step);
        let words = &self.plane.row(y)[start..][..self.depth.bytes(output.len())];
        match (self.depth, self.scale) {
            (Depth::Rgb565, _) => expand_565(simd, words, output),
            (Depth::High10, None) => keep_tops(simd, words, 8, output),
            (Depth::High10, Some(scale)) => scale.apply::<S, 6>(simd, words, output),
            (_, None) => keep_tops(simd, words, self.depth.bits() - 8, output),
            (_, Some(scale)) => scale.apply::<S, 0>(simd, words, output),
        }
    }

    /// Packed samples can be read only from the start of a group of four, and come sixteen at a time.
    fn unpack<S: Simd>(&self, simd: S, x: usize, y: usize, count: usize, room: &mut Vec<u8>) {
        let (skipped, length) = (x % 4, count + 32);
        let packed = &self.plane.row(y)[self.depth.bytes(x - skipped)..self.depth.bytes(x + count)];
        let (bytes, words) = sized(room, 3 * length).split_at_mut(length);
        if let Some(scale) = self.scale {
            unpack_words(simd, packed, words);
            return scale.apply::<S, 0>(simd, &words[2 * skipped..], &mut bytes[..count]);
        }
        unpack_tops(simd, packed, bytes);
        if skipped > 0 {
            bytes.copy_within(skipped.., 0);
        }
    }

    /// Fills `output` with the channel's samples of row `y`, from column `x` on.
    pub fn read<S: Simd>(&self, simd: S, x: usize, y: usize, room: &mut Vec<u8>, output: &mut [u8]) {
        match (self.depth, self.component.step) {
            (Depth::Word(_) | Depth::High10, 1) => self.reduce_words(simd, x, y, output),
            _ => pick::channel(simd, self.reduced(simd, x, y, output.len(), room), self.component, output),
        }
    }

    /// The channel's sample for each of `count` pixels of the frame, from `x`, `y` on.
    pub fn for_each_pixel<'r, S: Simd>(
        &self,
        simd: S,
        x: usize,
        y: usize,
        count: usize,
        room: &'r mut Room,
    ) -> &'r [u8]
    where
        'a: 'r,
    {
        let (Component { step, block, .. }, Room { reduced, halves, pixels, .. }) = (self.component, room);
        if (step, block.width) == (1, 1) {
            return self.reduced(simd, x, y, count, reduced);
        }
        let pixels = sized(pixels, count + 2);
        if block.width == 1 {
            self.read(simd, x, y, reduced, &mut pixels[..count]);
            return pixels;
        }
        // A row that starts on an odd column starts halfway through a chroma sample.
        let halves = sized(halves, (x % 2 + count).div_ceil(2));
        self.read(simd, x / 2, y / block.height, reduced, halves);
        pick::repeat_each(simd, halves, pixels);
        &pixels[x % 2..]
    }
}

/// [`Levels`] as a multiplication, by a factor with enough bits for every sample to round exactly.
#[derive(Clone, Copy)]
struct Scale {
    low: u16,
    span: u16,
    /// `255 / span` in 2^40ths: the bits above the lowest 16, and those.
    factor: (u32, u16),
}

impl Scale {
    fn new(Levels { low, high }: Levels) -> Option<Self> {
        let span = high.checked_sub(low).filter(|&span| span > 0)?;
        let factor = (255_u64 << 40).div_ceil(span.into());
        Some(Self { low, span, factor: ((factor >> 16) as u32, factor as u16) })
    }

    /// Scales `words`, which have `UNUSED` bits below their samples.
    #[simd]
    fn apply<S: Simd, const UNUSED: u32>(self, simd: S, words: &[u8], output: &mut [u8]) {
        sweep!(simd, output.len(), S::u8s::LEN, |at| {
            let [low, high] = at.load_many::<S::u8s, 2>(words);
            let (low, high) = (low.bitcast::<S::u16s>() >> UNUSED, high.bitcast::<S::u16s>() >> UNUSED);
            at.store((self.in_256ths::<S>(low) >> 8).narrow(self.in_256ths::<S>(high) >> 8), output);
        });
    }

    /// With a half added.
    #[inline(always)]
    fn in_256ths<S: Simd>(self, samples: S::u16s) -> S::u16s {
        let heights = samples.saturating_sub(self.low).min(self.span);
        let (wide, fine) = (heights.widen(), heights.widening_mul(self.factor.1));
        let (low, high) = (wide.0 * self.factor.0 + (fine.0 >> 16), wide.1 * self.factor.0 + (fine.1 >> 16));
        (low >> 16).narrow(high >> 16) + 128
    }
}

#[simd]
fn keep_tops<S: Simd>(simd: S, words: &[u8], shift: u32, output: &mut [u8]) {
    sweep!(simd, output.len(), S::u8s::LEN, |at| {
        let [low, high] = at.load_many::<S::u8s, 2>(words);
        at.store(
            (low.bitcast::<S::u16s>() >> shift).saturating_narrow(high.bitcast::<S::u16s>() >> shift),
            output,
        );
    });
}

#[simd]
fn expand_565<S: Simd>(simd: S, words: &[u8], output: &mut [u8]) {
    sweep!(simd, words.len() / 2, S::u16s::LEN, |at| {
        let pixels: S::u16s = at.load::<S::u8s>(words).bitcast();
        let (red, green, blue) = (pixels >> 11, pixels >> 5 & 63, pixels & 31);
        let (low, high) = ((red * 33) >> 2 | (green * 65) >> 4 << 8).interleave((blue * 33) >> 2);
        at.store_many([low.to_bytes(), high.to_bytes()], output);
    });
}

/// Visits each 16 packed samples, as their first 16 bytes and their last, with `N` bytes of `output` for them.
#[inline(always)]
fn for_each_sixteen<S: Simd, const N: usize>(
    simd: S,
    packed: &[u8],
    output: &mut [u8],
    unpack: impl Fn([u8x16<S>; 2], &mut [u8; N]),
) {
    let ((whole, rest), outputs, mut last) = (packed.as_chunks::<20>(), output.as_chunks_mut().0, [0; 20]);
    last[..rest.len()].copy_from_slice(rest);
    let ends =
        |bytes: &[u8; 20]| [u8x16::from_slice(simd, &bytes[..16]), u8x16::from_slice(simd, &bytes[4..])];
    for (bytes, output) in whole.iter().zip(&mut *outputs) {
        unpack(ends(bytes), output);
    }
    unpack(ends(&last), &mut outputs[whole.len()]);
}

#[simd]
fn unpack_tops<S: Simd>(simd: S, packed: &[u8], output: &mut [u8]) {
    let tops = u8x16::from_fn(simd, |lane| (lane + lane / 4 + lane / 8 * 12) as u8);
    for_each_sixteen(
        simd,
        packed,
        output,
        #[inline(always)]
        |[first, last], output: &mut [u8; 16]| first.concat_swizzle_dyn(last, tops).store_slice(output),
    );
}

#[simd]
fn unpack_words<S: Simd>(simd: S, packed: &[u8], output: &mut [u8]) {
    // Each word gets its group's byte of low bits, under its own top byte.
    let order =
        u8x16::from_fn(simd, |lane| (lane / 8 * 5 + if lane % 2 == 0 { 4 } else { lane / 2 % 4 }) as u8);
    let lifts = u16x8::from_fn(simd, |lane| 64 >> (2 * (lane % 4)));
    for_each_sixteen(
        simd,
        packed,
        output,
        #[inline(always)]
        |[first, last], output: &mut [u8; 32]| {
            for (bytes, half) in [first.swizzle_dyn(order), last.swizzle_dyn(order + 6)]
                .into_iter()
                .zip(output.chunks_exact_mut(16))
            {
                let pairs: u16x8<S> = bytes.bitcast();
                (((pairs & 0xFF00) | ((pairs * lifts) & 0xC0)) >> 6).to_bytes().store_slice(half);
            }
        },
    );
}
