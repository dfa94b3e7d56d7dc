//! Cuts a stream into JPEG pictures by walking their markers.
//!
//! Searching for the end marker alone would stop inside a thumbnail. Bytes between pictures or between
//! headers are left out, and a picture that lacks its end marker is given one.

use std::io::{self, BufRead, Read};

use crate::{
    image::{FrameLayout, PixelFormat, Size},
    source::{Error, Result},
};

const START: u8 = 0xD8;
const END: u8 = 0xD9;
const SCAN: u8 = 0xDA;
/// The most that is read for one picture, with whatever stands before it.
const MOST_BYTES: u64 = 256 << 20;

/// What is known of a JPEG that has been cut from the stream.
#[derive(Clone, Copy, Default)]
pub(crate) struct Piece {
    /// Zero if the picture has no frame header.
    pub size: Size,
    /// Whether it had its own end marker.
    pub ended: bool,
    /// Whether the input stopped inside it.
    pub cut: bool,
}

#[derive(Default)]
pub(crate) struct Splitter {
    /// The last picture was ended by this one's start marker.
    started: bool,
}

impl Splitter {
    /// How many bytes of the next picture have been read already.
    pub fn read_ahead(&self) -> u64 {
        if self.started { 2 } else { 0 }
    }

    /// Overwrites `jpeg` with the next picture, if there is one.
    pub fn next_picture(&mut self, input: &mut impl BufRead, jpeg: &mut Vec<u8>) -> Result<Option<Piece>> {
        let mut input = input.take(MOST_BYTES);
        let picture = self.split(&mut input, jpeg)?;
        if input.limit() == 0 {
            return Err(Error::invalid("256 MiB went by without a whole JPEG picture"));
        }
        if let Some(Piece { size, .. }) = picture.filter(|picture| picture.size.area() > 0) {
            FrameLayout::new(PixelFormat::Gray, size)?;
        }
        Ok(picture)
    }

    fn split(&mut self, input: &mut impl BufRead, jpeg: &mut Vec<u8>) -> io::Result<Option<Piece>> {
        // A source that never sends end markers is not cut when its last picture has none.
        let omits_ends = std::mem::take(&mut self.started);
        if !omits_ends && !find_start(input)? {
            return Ok(None);
        }
        jpeg.clear();
        jpeg.extend([0xFF, START]);
        let (mut picture, mut in_scan) = (Piece::default(), false);
        let last = loop {
            match next_marker(input, in_scan.then_some(jpeg))? {
                last @ (None | Some(START | END)) => break last,
                // A stuffed zero and the restart markers belong to the scan, and have no length.
                Some(marker @ (0x00 | 0xD0..=0xD7)) if in_scan => jpeg.extend([0xFF, marker]),
                Some(0x00..=0xBF | 0xD0..=0xD7) => {}
                Some(marker) => {
                    let segment = copy_segment(input, marker, jpeg)?;
                    if let (0xC0..=0xC2, &[_, h1, h0, w1, w0, ..]) = (marker, segment) {
                        let side = |high, low| usize::from(u16::from_be_bytes([high, low]));
                        picture.size = Size::new(side(w1, w0), side(h1, h0));
                    }
                    in_scan = marker == SCAN;
                }
            }
        };
        (self.started, picture.ended) = (last == Some(START), last == Some(END));
        picture.cut = last.is_none() && !omits_ends;
        // Zeros are valid scan data, so padding would make a short picture look whole.
        while !picture.ended && jpeg.ends_with(&[0]) && !jpeg.ends_with(&[0xFF, 0]) {
            jpeg.pop();
        }
        jpeg.extend([0xFF, END]);
        Ok(Some(picture))
    }
}

/// Reads past the next start marker, and returns whether there was one.
fn find_start(input: &mut impl BufRead) -> io::Result<bool> {
    while let Some(marker) = next_marker(input, None)? {
        if marker == START {
            return Ok(true);
        }
    }
    Ok(false)
}

/// Reads up to and including the next marker, and adds the bytes before it to `kept`.
fn next_marker(input: &mut impl BufRead, kept: Option<&mut Vec<u8>>) -> io::Result<Option<u8>> {
    match kept {
        Some(kept) => {
            input.read_until(0xFF, kept)?;
            kept.pop_if(|last| *last == 0xFF);
        }
        None => drop(input.skip_until(0xFF)?),
    }
    input.bytes().find(|byte| !matches!(byte, Ok(0xFF))).transpose()
}

/// Adds a marker, its length and its content to `jpeg`, and returns the content.
fn copy_segment<'a>(input: &mut impl BufRead, marker: u8, jpeg: &'a mut Vec<u8>) -> io::Result<&'a [u8]> {
    jpeg.extend([0xFF, marker]);
    let start = jpeg.len();
    input.take(2).read_to_end(jpeg)?;
    let &[high, low] = &jpeg[start..] else { return Ok(&[]) };
    input.take(u16::from_be_bytes([high, low]).saturating_sub(2).into()).read_to_end(jpeg)?;
    Ok(&jpeg[start + 2..])
}
