//! Cuts a stream into JPEG pictures by walking their markers.
//!
//! Searching for the end marker alone would stop inside a thumbnail. Bytes between pictures or between
//! headers are left out, and a picture that lacks its end marker is given one.

use std::{
    collections::VecDeque,
    io::{self, BufRead, Read},
};

use crate::source::{Error, Result};

const START: u8 = 0xD8;
const END: u8 = 0xD9;
const SCAN: u8 = 0xDA;
const SIGNATURE: [u8; 3] = [0xFF, START, 0xFF];
/// The most that is read for one picture, with whatever stands before it.
const MOST_BYTES: u64 = 256 << 20;

/// What is known of a JPEG that has been cut from the stream.
#[derive(Clone, Copy, Default)]
pub(in crate::source) struct Piece {
    /// The bytes that were passed over to reach it.
    pub gap: usize,
    pub has_scan: bool,
    /// Whether the input stopped inside it.
    pub is_cut: bool,
}

#[derive(Default)]
pub(in crate::source) struct Splitter {
    /// What has been read of the pictures to come.
    unread: VecDeque<u8>,
    /// Whether the last scan was ended by the next picture's start marker.
    omits_ends: bool,
}

impl Splitter {
    /// How many bytes after the last picture have been read already.
    pub fn read_ahead(&self) -> u64 {
        self.unread.len() as u64
    }

    /// Overwrites `jpeg` with the next picture, if there is one.
    pub fn next_picture(&mut self, input: &mut impl BufRead, jpeg: &mut Vec<u8>) -> Result<Option<Piece>> {
        let mut input = Reader { unread: &mut self.unread, rest: input.take(MOST_BYTES) };
        let picture = input.split(jpeg, &mut self.omits_ends)?;
        if input.rest.limit() == 0 {
            return Err(Error::invalid("256 MiB went by without a whole JPEG picture"));
        }
        Ok(picture)
    }
}

/// An input that bytes can be put back into.
struct Reader<'a, R> {
    unread: &'a mut VecDeque<u8>,
    rest: R,
}

impl<R: BufRead> Reader<'_, R> {
    fn input(&mut self) -> impl BufRead {
        (&mut *self.unread).chain(&mut self.rest)
    }

    fn put_back(&mut self, bytes: &[u8]) {
        bytes.iter().rev().for_each(|&byte| self.unread.push_front(byte));
    }

    fn split(&mut self, jpeg: &mut Vec<u8>, omits_ends: &mut bool) -> io::Result<Option<Piece>> {
        let Some(gap) = self.find_start()? else { return Ok(None) };
        jpeg.clear();
        jpeg.extend([0xFF, START]);
        let (mut has_scan, mut in_scan) = (false, false);
        let last = loop {
            match self.next_marker(in_scan.then_some(jpeg))?.1 {
                last @ (None | Some(START | END)) => break last,
                // A stuffed zero and the restart markers belong to the scan, and have no length.
                Some(marker @ (0x00 | 0xD0..=0xD7)) if in_scan => jpeg.extend([0xFF, marker]),
                Some(0x00..=0xBF | 0xD0..=0xD7) => {}
                Some(marker) => {
                    in_scan = self.copy_segment(marker, jpeg)? && marker == SCAN;
                    has_scan |= in_scan;
                }
            }
        };
        if last == Some(START) {
            self.put_back(&[0xFF, START]);
        }
        // A source that never sends end markers is not cut when its last picture has none.
        let is_cut = last.is_none() && !*omits_ends;
        *omits_ends = last == Some(START) && has_scan;
        // Zeros are valid scan data, so padding would make a short picture look whole.
        while last != Some(END) && jpeg.ends_with(&[0]) && !jpeg.ends_with(&[0xFF, 0]) {
            jpeg.pop();
        }
        jpeg.extend([0xFF, END]);
        Ok(Some(Piece { gap, has_scan, is_cut }))
    }

    /// Reads past the next start marker, and returns how many bytes stood before it.
    fn find_start(&mut self) -> io::Result<Option<usize>> {
        let mut gap = 0;
        while let (passed, Some(marker)) = self.next_marker(None)? {
            gap += passed;
            // Among other data, two bytes are too few to tell a picture by.
            if marker == START && (gap == 0 || self.input().fill_buf()?.starts_with(&[0xFF])) {
                return Ok(Some(gap));
            }
            gap += 2;
        }
        Ok(None)
    }

    /// Reads up to and including the next marker. Returns the number of bytes before it, which `kept` gets.
    fn next_marker(&mut self, kept: Option<&mut Vec<u8>>) -> io::Result<(usize, Option<u8>)> {
        let mut input = self.input();
        let read = match kept {
            Some(kept) => {
                let read = input.read_until(0xFF, kept)?;
                kept.pop_if(|last| *last == 0xFF && read > 0);
                read
            }
            None => input.skip_until(0xFF)?,
        };
        Ok((read.saturating_sub(1), input.bytes().find(|byte| !matches!(byte, Ok(0xFF))).transpose()?))
    }

    /// Adds a marker, its length and its content to `jpeg`. Returns false if the next picture starts in them.
    fn copy_segment(&mut self, marker: u8, jpeg: &mut Vec<u8>) -> io::Result<bool> {
        jpeg.extend([0xFF, marker]);
        let start = jpeg.len();
        self.input().take(2).read_to_end(jpeg)?;
        let &[high, low] = &jpeg[start..] else { return Ok(false) };
        // With the two bytes after it, which should be a marker.
        let length = u16::from_be_bytes([high, low]).max(2);
        self.input().take(length.into()).read_to_end(jpeg)?;
        let end = jpeg.len().min(start + usize::from(length));
        let next_picture = start_of_next_picture(jpeg, start, end);
        let kept = next_picture.unwrap_or(end);
        self.put_back(&jpeg[kept..]);
        jpeg.truncate(kept);
        Ok(next_picture.is_none())
    }
}

/// Where another picture starts in the segment at `start..end` of `jpeg`, if that was cut short.
///
/// A whole segment may hold a thumbnail. But a marker follows it, and it does not end as its picture began.
fn start_of_next_picture(jpeg: &[u8], start: usize, end: usize) -> Option<usize> {
    let signatures = jpeg[start..].array_windows().zip(start..end).filter(|(bytes, _)| **bytes == SIGNATURE);
    let mut starts = signatures.map(|(_, start)| start);
    if matches!(jpeg[end..], [0xFF, 0xC0..=0xCF | 0xDA..=0xFE]) {
        return starts.find(|&start| jpeg.starts_with(&jpeg[start..end]));
    }
    starts.clone().find(|&start| jpeg[start..].starts_with(&jpeg[..4])).or(starts.next())
}
