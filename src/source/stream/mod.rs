//! Frames that follow each other in a file or a pipe: raw, Y4M or MJPEG.

pub(super) mod mjpeg;
pub(crate) mod y4m;

use std::{
    fs::File,
    io::{self, BufRead, BufReader, Read, Seek, SeekFrom, Take},
};

use super::{Encoding, Error, Kind, Mode, Outcome, Packet, Result, Source, SourceInfo};
use crate::image::{ColorSpace, FrameLayout};

/// How a stream marks its frames.
#[derive(Clone, Copy, Debug)]
pub enum Container {
    /// Not at all: every frame has this layout.
    Raw(FrameLayout),
    /// YUV4MPEG2.
    Y4m,
    /// One JPEG after another.
    Mjpeg,
}

enum Parser {
    Raw(FrameLayout),
    Y4m(y4m::Reader),
    /// The first picture is read ahead, for its size.
    Mjpeg {
        splitter: mjpeg::Splitter,
        first: Option<(Vec<u8>, mjpeg::Piece)>,
    },
}

/// A stream of frames.
pub struct Stream {
    name: String,
    mode: Mode,
    parser: Parser,
    /// The limit only counts down the bytes read.
    input: Take<Box<dyn BufRead>>,
    position: u64,
    index: Option<Index>,
}

/// Where a file's frames start.
struct Index {
    file: File,
    /// The offset of each frame read so far, and of the one after.
    offsets: Vec<u64>,
    frame_count: u64,
}

impl Stream {
    /// Reads the header of a stream that cannot seek.
    pub fn from_pipe(name: &str, input: impl BufRead + 'static, container: Container) -> Result<Self> {
        let mut input = (Box::new(input) as Box<dyn BufRead>).take(u64::MAX);
        let raw = |layout: FrameLayout, rate| Mode {
            encoding: Encoding::Raw(layout.format()),
            size: layout.size(),
            rate,
        };
        let (mode, parser) = match container {
            Container::Raw(layout) => (raw(layout, None), Parser::Raw(layout)),
            Container::Y4m => {
                let reader = y4m::Reader::new(&mut input)?;
                (raw(reader.layout, reader.rate), Parser::Y4m(reader))
            }
            Container::Mjpeg => {
                let (mut splitter, mut jpeg) = (mjpeg::Splitter::default(), Vec::new());
                let picture = splitter.next_picture(&mut input, &mut jpeg)?;
                let picture = picture.ok_or_else(|| Error::invalid("there is no JPEG picture in it"))?;
                let mode = Mode { encoding: Encoding::Mjpeg, size: picture.size, rate: None };
                (mode, Parser::Mjpeg { splitter, first: Some((jpeg, picture)) })
            }
        };
        Ok(Self { name: name.into(), mode, parser, input, position: 0, index: None })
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
            (first_picture, Parser::Mjpeg { .. }) => (start, first_picture.max(1)),
        };
        let frame_count = file.metadata()?.len().saturating_sub(first) / frame_bytes;
        stream.index = Some(Index { file, offsets: vec![first], frame_count });
        stream.seek(0)?;
        Ok(stream)
    }

    /// The file's first JPEG, if no other of its size follows. Photographs often end with a preview.
    pub(super) fn photograph(&mut self) -> Result<Option<Vec<u8>>> {
        let Parser::Mjpeg { splitter, .. } = &mut self.parser else { return Ok(None) };
        let mut jpeg = Vec::new();
        let first = splitter.next_picture(&mut self.input, &mut jpeg)?;
        let second = splitter.next_picture(&mut self.input, &mut Vec::new()).unwrap_or_default();
        self.seek(0)?;
        let is_film =
            first.zip(second).is_some_and(|(first, second)| first.size == second.size || !first.ended);
        Ok((!is_film).then_some(jpeg))
    }

    /// The index of the next frame.
    pub(super) fn position(&self) -> u64 {
        self.position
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
                             check --format, --size and --stride",
                            self.mode,
                            bytes.len()
                        ),
                    }),
                }
            }
            Parser::Y4m(reader) => reader.read_frame(&mut self.input, packet, frames),
            Parser::Mjpeg { splitter, first } => {
                let picture = match first.take() {
                    Some((jpeg, picture)) => {
                        packet.jpeg = jpeg;
                        Some(picture)
                    }
                    None => splitter.next_picture(&mut self.input, &mut packet.jpeg)?,
                };
                match picture {
                    Some(picture) if picture.cut => {
                        Err(Error::Cut { frames, detail: "it ends inside a JPEG".into() })
                    }
                    Some(_) => Ok(Outcome::Frame),
                    None => Ok(Outcome::End),
                }
            }
        }
    }

    /// Finds where a Y4M file's frames start, up to `frame`, from their `FRAME` lines alone.
    fn index_frame_lines(&mut self, frame: u64) -> io::Result<()> {
        let (Parser::Y4m(reader), Some(index)) = (&mut self.parser, &mut self.index) else { return Ok(()) };
        let length = index.file.metadata()?.len();
        while reader.has_frame_parameters && index.offsets.len() as u64 <= frame {
            let start = index.file.seek(SeekFrom::Start(index.offsets[index.offsets.len() - 1]))?;
            let is_frame = reader.read_frame_line(&mut BufReader::with_capacity(128, &index.file))?;
            let end = start + reader.stored_frame_bytes();
            if !is_frame || end > length {
                break;
            }
            index.offsets.push(end);
        }
        Ok(())
    }

    fn jump(&mut self, frame: u64, offset: u64) -> io::Result<()> {
        if let Some(index) = &mut self.index {
            index.file.seek(SeekFrom::Start(offset))?;
            let input: Box<dyn BufRead> = Box::new(BufReader::new(index.file.try_clone()?));
            (self.input, self.position) = (input.take(u64::MAX - offset), frame);
        }
        if let Parser::Mjpeg { splitter, first } = &mut self.parser {
            (*splitter, *first) = Default::default();
        }
        Ok(())
    }
}

impl Source for Stream {
    fn info(&self) -> SourceInfo {
        let kind = if self.index.is_some() { Kind::File } else { Kind::Pipe };
        let frame_count = self.index.as_ref().map(|index| index.frame_count);
        SourceInfo { frame_count, ..SourceInfo::new(&self.name, kind, self.mode) }
    }

    fn read(&mut self, packet: &mut Packet) -> Result<Outcome> {
        let outcome = self.parse_frame(packet);
        let whole = matches!(outcome, Ok(Outcome::Frame));
        packet.index = self.position;
        self.position += u64::from(whole);
        let read_ahead =
            if let Parser::Mjpeg { splitter, .. } = &self.parser { splitter.read_ahead() } else { 0 };
        let next = self.offset() - read_ahead;
        if let Some(index) = &mut self.index {
            index.frame_count = if whole { index.frame_count.max(self.position) } else { self.position };
            if whole && index.offsets.len() as u64 == self.position {
                index.offsets.push(next);
            }
        }
        outcome
    }

    fn seek(&mut self, frame: u64) -> Result<()> {
        self.index_frame_lines(frame)?;
        let Some(index) = &self.index else { return Ok(()) };
        let known = frame.min(index.offsets.len() as u64 - 1);
        let (offset, skipped) = (index.offsets[known as usize], frame - known);
        // Uncompressed frames are all one length, unless a Y4M writer adds parameters to them.
        let length = match &self.parser {
            Parser::Raw(layout) => Some(layout.byte_count() as u64),
            Parser::Y4m(reader) if !reader.has_frame_parameters => Some(reader.stored_frame_bytes()),
            _ => None,
        };
        if let Some(length) = length {
            let skipped = skipped.min(index.frame_count.saturating_sub(known));
            return Ok(self.jump(known + skipped, offset + skipped * length)?);
        }
        self.jump(known, offset)?;
        let mut passed = Packet::default();
        while self.position < frame && matches!(self.read(&mut passed), Ok(Outcome::Frame)) {}
        Ok(())
    }
}

/// Reads until `buffer` is full or the input ends, and returns how much was read.
fn fill(input: &mut impl Read, buffer: &mut [u8]) -> io::Result<usize> {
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
