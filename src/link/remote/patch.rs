//! A part of a plane, compressed: exactly, as bits, or shrunk into a JPEG.

use std::io::{self, Read, Write};

use bytemuck::Pod;
use flate2::{Compression, read::DeflateDecoder, write::DeflateEncoder};
use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;

use super::wire::invalid;
use crate::{
    detectors::{Look, PlaneSample},
    image::{Frame, Plane, PlaneMut, Rect, Size},
    source::decode_jpeg,
};

/// What stands for a mark that is under 255.
const WEAK_MARK: u8 = 128;

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub enum SampleType {
    U8,
    I16,
    F32,
}

pub trait Sample: PlaneSample + Pod + Into<f32> {
    const TYPE: SampleType;
    fn nearest(value: f32) -> Self;
}

macro_rules! samples {
    ($($sample:ty: $name:ident, $rounded:expr;)+) => {$(
        impl Sample for $sample {
            const TYPE: SampleType = SampleType::$name;
            fn nearest(value: f32) -> Self {
                $rounded(value) as Self
            }
        }
    )+};
}
samples!(u8: U8, f32::round; i16: I16, f32::round; f32: F32, f32::from;);

/// How values become the bytes of a JPEG. It has the roots of the colour maps, so that no step shows.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Curve {
    full: f32,
    roots: u8,
    is_signed: bool,
}

impl Curve {
    pub const PLAIN: Self = Self { full: 255.0, roots: 0, is_signed: false };

    /// That for a plane that is not marks. `best_score` is the top of [`Look::Score`].
    pub fn of(look: Look, best_score: f32) -> Option<Self> {
        let (full, roots, is_signed) = match look {
            Look::Gray(full) => (full, 0, false),
            Look::Heat(full) => (full, 1, false),
            Look::Signed(full) => (full, 1, true),
            Look::Score => (best_score, 2, true),
            Look::Marks | Look::GradedMarks => return None,
        };
        Some(Self { full, roots, is_signed })
    }

    fn byte(self, value: f32) -> u8 {
        let level =
            (0..self.roots).fold((value / self.full).abs().min(1.0), |level, _| level.sqrt()).copysign(value);
        (if self.is_signed { 128.5 + 127.0 * level } else { 0.5 + 255.0 * level }) as u8
    }

    fn value(self, byte: u8) -> f32 {
        let level = if self.is_signed { (f32::from(byte) - 128.0) / 127.0 } else { f32::from(byte) / 255.0 };
        (0..self.roots.min(2)).fold(level, |level, _| level * level.abs()) * self.full
    }
}

#[derive(Clone, Copy, Serialize, Deserialize)]
enum Coding {
    Exact,
    /// A bit for each sample that is not 0. If graded, another follows for each that is 255.
    Marks {
        is_graded: bool,
    },
    Jpeg(Curve),
}

#[derive(Serialize, Deserialize)]
pub struct Patch {
    pub sample: SampleType,
    part: Rect,
    /// The side of the squares that became one sample.
    shrink: u8,
    coding: Coding,
    bytes: ByteBuf,
}

pub fn deflate<'a>(parts: impl IntoIterator<Item = &'a [u8]>) -> io::Result<ByteBuf> {
    // The encoder does a round of work for each write, however short.
    let mut encoder =
        io::BufWriter::with_capacity(1 << 16, DeflateEncoder::new(Vec::new(), Compression::fast()));
    parts.into_iter().try_for_each(|part| encoder.write_all(part))?;
    encoder.into_inner()?.finish().map(ByteBuf::from)
}

/// Fails unless it comes to exactly `length` bytes, and takes no more memory than they need.
pub fn inflate(bytes: &[u8], length: usize) -> io::Result<Vec<u8>> {
    let mut inflated = Vec::new();
    DeflateDecoder::new(bytes).take(length as u64 + 1).read_to_end(&mut inflated)?;
    if inflated.len() == length { Ok(inflated) } else { Err(invalid("a plane has the wrong length")) }
}

fn shrunk(size: Size, shrink: u8) -> Size {
    Size::new(size.width.div_ceil(shrink.into()), size.height.div_ceil(shrink.into()))
}

impl Patch {
    pub fn exact<T: Sample>(plane: Plane<'_, T>) -> io::Result<Self> {
        let bytes = deflate(plane.rows().map(bytemuck::cast_slice))?;
        Ok(Self { sample: T::TYPE, part: plane.size().into(), shrink: 1, coding: Coding::Exact, bytes })
    }

    /// `samples` are those of `part`. A shrunk sample is marked if any in its square is.
    pub fn marks(samples: Plane<'_, u8>, part: Rect, shrink: u8, is_graded: bool) -> io::Result<Self> {
        let (size, side) = (shrunk(part.size, shrink), usize::from(shrink));
        let (mut bits, mut greatest) = (Vec::new(), vec![0; size.width.next_multiple_of(8)]);
        for (y, row) in samples.rows().enumerate() {
            match side {
                1 => greatest[..row.len()].copy_from_slice(row),
                _ => greatest
                    .iter_mut()
                    .zip(row.chunks(side))
                    .for_each(|(kept, run)| *kept = run.iter().copied().fold(*kept, u8::max)),
            }
            if (y + 1) % side == 0 || y + 1 == part.size.height {
                for least in [1, u8::MAX].into_iter().take(1 + usize::from(is_graded)) {
                    // The product gathers the lowest bit of each byte in the top one.
                    let gather = |run: &[u8; 8]| {
                        u64::from_le_bytes(run.map(|byte| u8::from(byte >= least)))
                            .wrapping_mul(0x0102_0408_1020_4080)
                            >> 56
                    };
                    bits.extend(greatest.as_chunks().0.iter().map(|run| gather(run) as u8));
                }
                greatest.fill(0);
            }
        }
        Ok(Self {
            sample: SampleType::U8,
            part,
            shrink,
            coding: Coding::Marks { is_graded },
            bytes: deflate([&bits[..]])?,
        })
    }

    /// `samples` are those of `part`. A shrunk sample is the mean of its square.
    pub fn jpeg<T: Sample>(
        samples: Plane<'_, T>,
        part: Rect,
        (shrink, quality): (u8, u8),
        curve: Curve,
    ) -> io::Result<Self> {
        let (size, side) = (shrunk(part.size, shrink), usize::from(shrink));
        let (mut small, mut sums) = (Vec::with_capacity(size.area()), vec![0.0_f32; part.size.width]);
        for (y, row) in samples.rows().enumerate() {
            sums.iter_mut().zip(row).for_each(|(sum, &value)| *sum += value.into());
            if (y + 1) % side == 0 || y + 1 == part.size.height {
                let mean = |run: &[f32]| run.iter().sum::<f32>() / (run.len() * (y % side + 1)) as f32;
                small.extend(sums.chunks(side).map(|run| curve.byte(mean(run))));
                sums.fill(0.0);
            }
        }
        let mut bytes = Vec::new();
        let encoder = jpeg_encoder::Encoder::new(&mut bytes, quality);
        encoder
            .encode(&small, size.width as u16, size.height as u16, jpeg_encoder::ColorType::Luma)
            .map_err(invalid)?;
        Ok(Self { sample: T::TYPE, part, shrink, coding: Coding::Jpeg(curve), bytes: bytes.into() })
    }

    /// Writes its part of `plane` at full size, and `blank` around that.
    pub fn unpack<T: Sample>(&self, mut plane: PlaneMut<'_, T>, blank: T) -> io::Result<()> {
        if self.sample != T::TYPE || self.shrink == 0 {
            return Err(invalid("a plane has the wrong type"));
        }
        if self.part.size != plane.size() || matches!(self.coding, Coding::Marks { .. }) {
            plane.rows_mut().for_each(|row| row.fill(blank));
        }
        let mut part = plane.region(self.part).map_err(invalid)?;
        let (size, side) = (shrunk(self.part.size, self.shrink), usize::from(self.shrink));
        match self.coding {
            Coding::Exact => {
                let row_bytes = self.part.size.width * size_of::<T>();
                let bytes = inflate(&self.bytes, row_bytes * self.part.size.height)?;
                part.rows_mut()
                    .zip(bytes.chunks(row_bytes))
                    .for_each(|(row, bytes)| bytemuck::cast_slice_mut(row).copy_from_slice(bytes));
            }
            Coding::Marks { is_graded } => {
                let (row_bytes, layers) = (size.width.div_ceil(8), 1 + usize::from(is_graded));
                let middle = |index: usize, length: usize| (index * side + side / 2).min(length - 1);
                for (line, bits) in
                    inflate(&self.bytes, row_bytes * layers * size.height)?.chunks(row_bytes).enumerate()
                {
                    let mark =
                        T::nearest(if is_graded && line % 2 == 0 { WEAK_MARK } else { u8::MAX }.into());
                    let row = part.row_mut(middle(line / layers, self.part.size.height));
                    for (start, &byte) in (0..).step_by(8).zip(bits).filter(|run| *run.1 != 0) {
                        (0..8)
                            .filter(|bit| byte >> bit & 1 == 1)
                            .for_each(|bit| row[middle(start + bit, row.len())] = mark);
                    }
                }
            }
            Coding::Jpeg(curve) => {
                let (small, values): (_, [T; 256]) = (
                    gray_jpeg(&self.bytes, size)?,
                    std::array::from_fn(|byte| T::nearest(curve.value(byte as u8))),
                );
                let mut wide = Vec::new();
                for (y, row) in part.rows_mut().enumerate() {
                    if y % side == 0 {
                        wide.clear();
                        let bytes = &small.view().plane(0).row(y / side)[..size.width];
                        bytes.iter().for_each(|&byte| {
                            wide.extend(std::iter::repeat_n(values[usize::from(byte)], side))
                        });
                    }
                    row.copy_from_slice(&wide[..row.len()]);
                }
            }
        }
        Ok(())
    }
}

/// Its size is checked before it is decoded, so that a few bytes cannot claim a huge picture.
fn gray_jpeg(bytes: &[u8], size: Size) -> io::Result<Frame> {
    let (mut decoder, mut frame) = (zune_jpeg::JpegDecoder::new(io::Cursor::new(bytes)), Frame::default());
    if decoder.decode_headers().is_ok() && decoder.dimensions() == Some((size.width, size.height)) {
        decode_jpeg(bytes, &mut frame).map_err(invalid)?;
    }
    if frame.view().size() == size && frame.view().plane(0).size() == size {
        Ok(frame)
    } else {
        Err(invalid("a picture is not the size that it should be"))
    }
}
