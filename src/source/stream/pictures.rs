//! PNG, BMP, PNM and WebP pictures that follow each other, and the frames of those that are animated.

use std::{
    io::{BufRead, Cursor, Read},
    time::Duration,
};

use image::{
    AnimationDecoder, Frames, ImageDecoder,
    codecs::{bmp::BmpDecoder, png::PngDecoder, webp::WebPDecoder},
};

use crate::{
    image::Size,
    source::{
        Error, Outcome, Packet, Result,
        error::quoted,
        picture::{self, checked_size},
        signature::{Head, Signature},
    },
};

/// A picture may take this much more than its samples would.
const MOST_SPARE_BYTES: u64 = 256 << 20;
const MOST_BYTES_A_PIXEL: u64 = 9;
const MOST_PNM_BYTES: u64 = 2 << 30;
const LONGEST_TRAILER: u64 = 16 << 20;

#[derive(Default)]
pub(super) struct Reader {
    /// Whether the last picture says that it is HDR.
    pub is_hdr: bool,
    /// The rest of an animation, and the time of its next frame.
    animation: Option<(Frames<'static>, Duration)>,
}

impl Reader {
    /// Whether the next frame may come from a picture that has been read already.
    pub fn is_in_animation(&self) -> bool {
        self.animation.is_some()
    }

    /// Reads the frame that follows `frames` others.
    pub fn read_frame(
        &mut self,
        input: &mut impl BufRead,
        packet: &mut Packet,
        frames: u64,
    ) -> Result<Outcome> {
        if let Some((rest, time)) = &mut self.animation {
            if let Some(frame) = rest.next() {
                let frame = frame.map_err(|error| Error::Cut { frames, detail: error.to_string() })?;
                packet.time = Some(std::mem::replace(time, time.saturating_add(frame.delay().into())));
                return picture::store(frame.into_buffer().into(), 8, &mut packet.frame)
                    .map(|()| Outcome::Frame);
            }
            self.animation = None;
        }
        while input.fill_buf()?.first().is_some_and(u8::is_ascii_whitespace) {
            input.consume(1);
        }
        let mut bytes = read_signature(input)?;
        let signature = Signature::of(&bytes);
        let is_whole = match signature {
            Some(Signature::Png) => self.read_png(input, &mut bytes)?,
            Some(Signature::Bmp) => read_bmp(input, &mut bytes)?,
            Some(Signature::WebP) => {
                extend_within(8 + number(&bytes, 4, u32::from_le_bytes), Size::default(), &mut bytes, input)?
            }
            // Only its decoder finds its end.
            Some(Signature::Pnm) => false,
            _ if bytes.is_empty() || frames == 1 && is_trailer(&bytes, input)? => return Ok(Outcome::End),
            _ => return Err(Error::Cut { frames, detail: format!("{} is no picture", quoted(&bytes)) }),
        };
        match self.decode(signature, bytes, input, packet) {
            Ok(()) if self.animation.is_some() => self.read_frame(input, packet, frames),
            Ok(()) => Ok(Outcome::Frame),
            Err(Error::Invalid(cause)) if is_whole => {
                packet.fault = Some(format!("frame {frames}: {cause}"));
                Ok(Outcome::Corrupt)
            }
            Err(Error::Invalid(detail)) if frames > 0 => Err(Error::Cut { frames, detail }),
            Err(error) => Err(error),
        }
    }

    /// Fills `packet`, or starts an animation.
    fn decode(
        &mut self,
        signature: Option<Signature>,
        bytes: Vec<u8>,
        rest: &mut impl BufRead,
        packet: &mut Packet,
    ) -> Result<()> {
        let (bytes, frame) = (Cursor::new(bytes), &mut packet.frame);
        let frames = match signature {
            Some(Signature::Png) => match PngDecoder::new(bytes)? {
                decoder if decoder.is_apng()? => decoder.apng()?.into_frames(),
                decoder => return picture::decode(decoder, frame),
            },
            Some(Signature::WebP) => match WebPDecoder::new(bytes)? {
                decoder if decoder.has_animation() => {
                    checked_size(decoder.dimensions()).map(|_| decoder.into_frames())?
                }
                decoder => return picture::decode(decoder, frame),
            },
            Some(Signature::Bmp) => return picture::decode(BmpDecoder::new(bytes)?, frame),
            _ => return picture::decode_pnm(bytes.chain(rest).take(MOST_PNM_BYTES), frame),
        };
        self.animation = Some((frames, Duration::ZERO));
        Ok(())
    }

    /// Adds chunks to `png` up to the last, and returns whether that came.
    fn read_png(&mut self, input: &mut impl BufRead, png: &mut Vec<u8>) -> Result<bool> {
        let (mut start, mut size) = (8, Size::default());
        self.is_hdr = false;
        while extend_to(start as u64 + 8, png, input)? {
            let end = start as u64 + 12 + number(png, start, u32::from_be_bytes);
            if !extend_within(end, size, png, input)? {
                break;
            }
            match &png[start + 4..] {
                [b'I', b'H', b'D', b'R', ..] => {
                    size = checked_size(
                        [8, 12].map(|at| number(png, start + at, u32::from_be_bytes) as u32).into(),
                    )?;
                }
                // The transfer functions PQ and HLG.
                [b'c', b'I', b'C', b'P', _, 16 | 18, ..] => self.is_hdr = true,
                [b'I', b'E', b'N', b'D', ..] => return Ok(true),
                _ => {}
            }
            start = png.len();
        }
        Ok(false)
    }
}

/// The first bytes of the next picture, after any lines of text such as a multipart header.
fn read_signature(input: &mut impl BufRead) -> Result<Vec<u8>> {
    // The shortest PNM is shorter than the other signatures.
    if input.fill_buf()?.starts_with(b"P") {
        let mut bytes = Vec::new();
        return extend_to(3, &mut bytes, input).map(|_| bytes);
    }
    let Head { mut bytes, text } = Head::read(input, true)?;
    Ok(bytes.split_off(text))
}

/// Whether `start` and the rest of `input` are some program's note after a picture, and hide no more pictures.
fn is_trailer(start: &[u8], input: &mut impl Read) -> Result<bool> {
    let mut rest = start.to_vec();
    let is_long = extend_to(LONGEST_TRAILER, &mut rest, input)?;
    let is_picture =
        |start: usize| matches!(Signature::of(&rest[start..]), Some(Signature::Png | Signature::WebP));
    Ok(!is_long && !(0..rest.len()).any(is_picture))
}

/// Some writers leave the file's length at 0, so that of the rows counts too.
fn read_bmp(input: &mut impl BufRead, bmp: &mut Vec<u8>) -> Result<bool> {
    const OLDEST_HEADER: u64 = 12;
    extend_to(26, bmp, input)?;
    let stated = number(bmp, 2, u32::from_le_bytes);
    if number(bmp, 14, u32::from_le_bytes) == OLDEST_HEADER {
        return extend_within(stated, Size::default(), bmp, input);
    }
    extend_to(38, bmp, input)?;
    let [offset, width, height, bits, compression, compressed] =
        [10, 18, 22, 28, 30, 34].map(|at| number(bmp, at, u32::from_le_bytes));
    if bmp.len() < 38 {
        return Ok(false);
    }
    // Rows that run downwards have a negative height.
    let size = checked_size((width as u32, (height as i32).unsigned_abs()))?;
    let is_run_length_coded = matches!(compression, 1 | 2);
    let rows = if is_run_length_coded {
        compressed
    } else {
        (width * (bits & 0xFFFF)).div_ceil(32) * 4 * size.height as u64
    };
    extend_within(stated.max(offset + rows), size, bmp, input)
}

/// The four bytes at `offset`, or 0 if they are not there.
fn number(bytes: &[u8], offset: usize, read: fn([u8; 4]) -> u32) -> u64 {
    bytes.get(offset..).and_then(<[u8]>::first_chunk).map_or(0, |&four| read(four).into())
}

/// Reads until `bytes` has `length`, and returns whether the input had that much.
fn extend_to(length: u64, bytes: &mut Vec<u8>, input: &mut impl Read) -> Result<bool> {
    input.take(length.saturating_sub(bytes.len() as u64)).read_to_end(bytes)?;
    Ok(bytes.len() as u64 >= length)
}

/// The same, unless `length` is beyond reason for a picture of `size`.
fn extend_within(length: u64, size: Size, bytes: &mut Vec<u8>, input: &mut impl Read) -> Result<bool> {
    if length > MOST_SPARE_BYTES + MOST_BYTES_A_PIXEL * size.area() as u64 {
        return Err(Error::invalid(
            "the picture is damaged or endless: it has 256 MiB more than its pixels need",
        ));
    }
    extend_to(length, bytes, input)
}
