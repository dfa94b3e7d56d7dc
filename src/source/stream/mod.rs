//! Frames that follow each other in a file or a pipe: raw, Y4M, MJPEG or other pictures.

mod index;
mod mjpeg;
mod pictures;
pub(crate) mod y4m;

use std::{
    fs::File,
    io::{self, BufRead, BufReader, Read, Seek, SeekFrom, Take},
};

use self::index::{Entry, Index};
use super::{Encoding, Error, Kind, Mode, Outcome, Packet, Result, Source, SourceInfo, picture::HDR_NOTICE};
use crate::image::{ColorSpace, FrameLayout, Size};

/// How a stream marks its frames.
#[derive(Clone, Copy, Debug)]
pub enum Container {
    /// Not at all: every frame has this layout.
    Raw(FrameLayout),
    /// YUV4MPEG2.
    Y4m,
    /// One JPEG after another.
    Mjpeg,
    /// One PNG, BMP, PNM or WebP after another.
    Pictures,
}

enum Parser {
    Raw(FrameLayout),
    Y4m(y4m::Reader),
    Mjpeg(mjpeg::Reader),
    Pictures(pictures::Reader),
}

/// A stream of frames.
pub struct Stream {
    name: String,
    mode: Mode,
    parser: Parser,
    /// The limit only counts down the bytes read.
    input: Take<Box<dyn BufRead>>,
    /// The first frame, if it had to be read for the mode.
    first: Option<(Outcome, Packet)>,
    position: u64,
    index: Option<Index>,
}

impl Stream {
    /// Reads the header of a stream that cannot seek.
    pub fn from_pipe(name: &str, input: impl BufRead + 'static, container: Container) -> Result<Self> {
        let mut input = (Box::new(input) as Box<dyn BufRead>).take(u64::MAX);
        let unknown = Mode { encoding: Encoding::Mjpeg, size: Size::default(), rate: None };
        let (mode, parser) = match container {
            Container::Raw(layout) => (Mode::raw(layout, None), Parser::Raw(layout)),
            Container::Y4m => {
                let reader = y4m::Reader::new(&mut input)?;
                (Mode::raw(reader.layout, reader.rate), Parser::Y4m(reader))
            }
            Container::Mjpeg => (unknown, Parser::Mjpeg(mjpeg::Reader::default())),
            Container::Pictures => (unknown, Parser::Pictures(pictures::Reader::default())),
        };
        let mut stream =
            Self { name: name.into(), mode, parser, input, first: None, position: 0, index: None };
        if mode == unknown {
            let mut packet = Packet::default();
            match stream.parse_frame(&mut packet)? {
                Outcome::End => return Err(Error::invalid("there is no picture in it")),
                outcome => stream.first = Some((outcome, packet)),
            }
        }
        Ok(stream)
    }

    /// Reads the header of a stream that starts `start` bytes into `file`.
    pub(super) fn from_file(name: &str, mut file: File, start: u64, container: Container) -> Result<Self> {
        file.seek(SeekFrom::Start(start))?;
        let mut stream = Self::from_pipe(name, BufReader::new(file.try_clone()?), container)?;
        let (first, frame_bytes) = match (stream.offset(), &mut stream.parser) {
            (_, Parser::Raw(layout)) => (start, layout.byte_count() as u64),
            (header, Parser::Y4m(reader)) => {
                reader.read_frame_line(&mut stream.input)?;
                (start + header, reader.stored_frame_bytes())
            }
            (first_picture, _) => (start, first_picture.max(1)),
        };
        let (length, is_counted) = (file.metadata()?.len(), stream.first.is_none());
        let frame_count = length.saturating_sub(first) / frame_bytes;
        stream.input.set_limit(stream.input.limit() - start);
        stream.index = Some(Index { file, entries: vec![Entry::at(first)], frame_count, is_counted, length });
        if stream.first.is_none() {
            stream.seek(0)?;
        }
        Ok(stream)
    }

    fn offset(&self) -> u64 {
        u64::MAX - self.input.limit()
    }

    fn parse_frame(&mut self, packet: &mut Packet) -> Result<Outcome> {
        let frames = self.position;
        match &mut self.parser {
            Parser::Raw(layout) => {
                let bytes = packet.frame.reshape(*layout, ColorSpace::usual_for(layout.format()));
                match fill(&mut self.input, bytes)? {
                    0 => Ok(Outcome::End),
                    read if read == bytes.len() => Ok(Outcome::Frame),
                    read => Err(Error::Cut {
                        frames,
                        detail: format!(
                            "{read} bytes are left over, so it is not a whole number of {} frames of {} bytes; \
                             check --format, --size, --stride and --rows",
                            self.mode,
                            bytes.len()
                        ),
                    }),
                }
            }
            Parser::Y4m(reader) => reader.read_frame(&mut self.input, packet, frames),
            Parser::Mjpeg(reader) => reader
                .read_frame(&mut self.input, packet, frames)
                .inspect(|_| self.mode.size = reader.last.upright_size()),
            Parser::Pictures(reader) => {
                let outcome = reader.read_frame(&mut self.input, packet, frames)?;
                if outcome == Outcome::Frame {
                    self.mode = Mode::raw(packet.frame.layout(), None);
                }
                Ok(outcome)
            }
        }
    }

    /// Where the next frame can be read from, without those before it.
    fn entry(&self) -> Option<Entry> {
        match &self.parser {
            Parser::Mjpeg(reader) => {
                Some(Entry { offset: self.offset() - reader.splitter.read_ahead(), after: reader.last })
            }
            Parser::Pictures(reader) if reader.is_in_animation() => None,
            _ => Some(Entry::at(self.offset())),
        }
    }

    /// Finds where a Y4M file's frames start, up to `frame`, from their `FRAME` lines alone.
    fn index_frame_lines(&mut self, frame: u64) -> io::Result<()> {
        let (Parser::Y4m(reader), Some(index)) = (&mut self.parser, &mut self.index) else { return Ok(()) };
        let length = index.file.metadata()?.len();
        while reader.has_frame_parameters && index.entries.len() as u64 <= frame {
            let start = index.file.seek(SeekFrom::Start(index.entries[index.entries.len() - 1].offset))?;
            let is_frame = reader.read_frame_line(&mut BufReader::with_capacity(128, &index.file))?;
            let end = start + reader.stored_frame_bytes();
            if !is_frame || end > length {
                break;
            }
            index.entries.push(Entry::at(end));
        }
        Ok(())
    }

    fn jump(&mut self, frame: u64, Entry { offset, after }: Entry) -> io::Result<()> {
        if let Some(index) = &mut self.index {
            index.file.seek(SeekFrom::Start(offset))?;
            let input: Box<dyn BufRead> = Box::new(BufReader::new(index.file.try_clone()?));
            (self.input, self.position) = (input.take(u64::MAX - offset), frame);
        }
        self.first = None;
        match &mut self.parser {
            Parser::Mjpeg(reader) => *reader = mjpeg::Reader::after(after),
            Parser::Pictures(reader) => *reader = pictures::Reader::default(),
            Parser::Raw(_) | Parser::Y4m(_) => {}
        }
        Ok(())
    }
}

impl Source for Stream {
    fn info(&self) -> SourceInfo {
        let kind = if self.index.is_some() { Kind::File } else { Kind::Pipe };
        let frame_count = self.index.as_ref().map(|index| index.frame_count);
        let notice =
            matches!(&self.parser, Parser::Pictures(reader) if reader.is_hdr).then(|| HDR_NOTICE.into());
        SourceInfo { frame_count, notice, ..SourceInfo::new(&self.name, kind, self.mode) }
    }

    fn read(&mut self, packet: &mut Packet) -> Result<Outcome> {
        let outcome = match self.first.take() {
            Some((outcome, first)) => {
                *packet = first;
                Ok(outcome)
            }
            None => self.parse_frame(packet),
        };
        let has_advanced = matches!(outcome, Ok(Outcome::Frame | Outcome::Corrupt));
        packet.index = self.position;
        self.position += u64::from(has_advanced);
        let (entry, offset) = (self.entry(), self.offset());
        match &mut self.index {
            Some(index) if has_advanced => index.note(self.position, offset, entry),
            Some(index) => (index.frame_count, index.is_counted) = (self.position, true),
            None => {}
        }
        outcome
    }

    fn decodes(&self) -> bool {
        matches!(self.parser, Parser::Pictures(_))
    }

    fn seek(&mut self, frame: u64) -> Result<()> {
        self.index_frame_lines(frame)?;
        let Some(index) = &self.index else { return Ok(()) };
        let known = frame.min(index.entries.len() as u64 - 1);
        let (entry, skipped) = (index.entries[known as usize], frame - known);
        // Uncompressed frames are all one length, unless a Y4M writer adds parameters to them.
        let length = match &self.parser {
            Parser::Raw(layout) => Some(layout.byte_count() as u64),
            Parser::Y4m(reader) if !reader.has_frame_parameters => Some(reader.stored_frame_bytes()),
            _ => None,
        };
        if let Some(length) = length {
            let skipped = skipped.min(index.frame_count.saturating_sub(known));
            return Ok(self.jump(known + skipped, Entry::at(entry.offset + skipped * length))?);
        }
        self.jump(known, entry)?;
        let mut passed = Packet::default();
        while self.position < frame && matches!(self.read(&mut passed), Ok(Outcome::Frame | Outcome::Corrupt))
        {
        }
        Ok(())
    }
}

/// Reads until `buffer` is full or the input ends, and returns how much was read.
pub(super) fn fill(input: &mut impl Read, buffer: &mut [u8]) -> io::Result<usize> {
    let mut filled = 0;
    while filled < buffer.len() {
        match input.read(&mut buffer[filled..]) {
            Ok(0) => break,
            Ok(read) => filled += read,
            Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
            Err(error) => return Err(error),
        }
    }
    Ok(filled)
}
