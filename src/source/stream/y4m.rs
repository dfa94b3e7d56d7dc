//! YUV4MPEG2: a line of fields, then each frame as a `FRAME` line and its planes.
//!
//! Recordings add fields that other readers skip: `XCOLORMATRIX`, and on each `FRAME` line `XTIME` and any
//! change of colour space. A format that Y4M lacks has its own name in the `C` field, as in `Crgb`.

use std::{
    io::{self, BufRead, Read},
    time::Duration,
};

use super::fill;
use crate::{
    image::{ColorSpace, Frame, FrameLayout, PixelFormat, Size},
    source::{Error, Outcome, Packet, Rate, Result, error::quoted},
};

pub(crate) const SIGNATURE: &[u8] = b"YUV4MPEG2";
const FRAME_LINE: &[u8] = b"FRAME\n";
const LONGEST_LINE: u64 = 4096;

/// The `C` field of each format. A format's first entry is the one written.
const COLORSPACES: [(&str, PixelFormat); 9] = [
    ("420jpeg", PixelFormat::I420),
    ("420mpeg2", PixelFormat::I420),
    ("420paldv", PixelFormat::I420),
    ("420", PixelFormat::I420),
    ("422", PixelFormat::Yuv422),
    ("411", PixelFormat::Yuv422),
    ("444", PixelFormat::Yuv444),
    ("444alpha", PixelFormat::Yuv444),
    ("mono", PixelFormat::Gray),
];

/// Makes the lines of a recording.
#[derive(Default)]
pub(crate) struct Writer {
    /// The first frame's layout, colour space and time.
    first: Option<(FrameLayout, ColorSpace, Duration)>,
}

impl Writer {
    /// What stands before the bytes of `frame`, which was taken at `time`: for the first, the header too.
    pub fn lines_before(&mut self, frame: &Frame, rate: Rate, time: Duration) -> io::Result<String> {
        let (layout, mut lines) = (frame.layout(), String::new());
        if self.first.is_none() {
            let tag = tag_of(layout.format());
            let (Size { width, height }, (frames, seconds)) = (layout.size(), rate.fraction());
            let color = color_fields(frame.color);
            lines = format!("YUV4MPEG2 W{width} H{height} F{frames}:{seconds} Ip A1:1 C{tag}{color}\n");
        }
        let (first_layout, first_color, start) = *self.first.get_or_insert((layout, frame.color, time));
        if layout != first_layout {
            return Err(io::Error::other("the source changed its mode"));
        }
        let color = if frame.color == first_color { String::new() } else { color_fields(frame.color) };
        // Lines of one length let a reader count the frames from the file's size.
        Ok(format!("{lines}FRAME XTIME={:013.6}{color}\n", time.saturating_sub(start).as_secs_f64()))
    }
}

/// Y4M has `420p10` and `mono16` for what is `yuv420p10` and `gray16` here.
fn tag_of(format: PixelFormat) -> String {
    match COLORSPACES.iter().find(|entry| entry.1 == format) {
        Some(entry) => entry.0.into(),
        None => format.to_string().replace("yuv", "").replace("gray", "mono"),
    }
}

fn color_fields(color: ColorSpace) -> String {
    format!(" XCOLORRANGE={} XCOLORMATRIX={}", color.range, color.matrix).to_uppercase()
}

fn field<'a>(fields: &'a str, key: &str) -> Option<&'a str> {
    fields.split_ascii_whitespace().find_map(|field| field.strip_prefix(key))
}

/// `color`, with what `fields` say of it.
fn recolored(color: ColorSpace, fields: &str) -> ColorSpace {
    color.overridden(
        field(fields, "XCOLORMATRIX=").and_then(|name| name.parse().ok()),
        field(fields, "XCOLORRANGE=").and_then(|name| name.parse().ok()),
    )
}

/// How a stream's frames differ from the layout that they are delivered in.
#[derive(Clone, Copy, PartialEq)]
enum Storage {
    Same,
    /// A fourth plane, which is left out.
    WithAlpha,
    /// Chroma at a quarter of the width, which is doubled.
    Quartered,
}

pub(super) struct Reader {
    pub layout: FrameLayout,
    pub rate: Option<Rate>,
    /// Whether any `FRAME` line so far was longer than the plain one.
    pub has_frame_parameters: bool,
    color: ColorSpace,
    storage: Storage,
    line: Vec<u8>,
    stored: Vec<u8>,
}

impl Reader {
    pub fn new(input: &mut impl BufRead) -> Result<Self> {
        let mut line = Vec::new();
        input.take(LONGEST_LINE).read_until(b'\n', &mut line)?;
        let Some(fields) = line.strip_prefix(SIGNATURE).filter(|_| line.ends_with(b"\n")) else {
            return Err(Error::Invalid(format!("{} is not a whole Y4M header", quoted(&line))));
        };
        let fields = String::from_utf8_lossy(fields);
        let field = |key: &str| field(&fields, key);
        let side = |key: &str| {
            let digits =
                field(key).filter(|text| !text.is_empty() && text.bytes().all(|b| b.is_ascii_digit()));
            let missing = || Error::Invalid(format!("the Y4M header has no whole number for {key}"));
            digits.map(|digits| digits.parse().unwrap_or(usize::MAX)).ok_or_else(missing)
        };
        let size = Size::new(side("W")?, side("H")?);
        let (format, storage) = colorspace(&field("C").or(field("XYSCSS=")).unwrap_or("420").to_lowercase())?;
        let color = recolored(ColorSpace::usual_for(format), &fields);
        let (layout, rate) = (FrameLayout::new(format, size)?, field("F").and_then(|rate| rate.parse().ok()));
        Ok(Self {
            layout,
            rate,
            has_frame_parameters: false,
            color,
            storage,
            line: Vec::new(),
            stored: Vec::new(),
        })
    }

    /// The length of a frame in the stream, with a `FRAME` line like the last one read.
    pub fn stored_frame_bytes(&self) -> u64 {
        (self.line.len().max(FRAME_LINE.len()) + self.stored_bytes()) as u64
    }

    /// Reads a `FRAME` line, and returns whether that is what came.
    pub fn read_frame_line(&mut self, input: &mut impl BufRead) -> io::Result<bool> {
        self.line.clear();
        input.take(LONGEST_LINE).read_until(b'\n', &mut self.line)?;
        let is_frame = self.line.starts_with(b"FRAME") && self.line.ends_with(b"\n");
        self.has_frame_parameters |= is_frame && self.line != FRAME_LINE;
        Ok(is_frame)
    }

    fn stored_bytes(&self) -> usize {
        let size = self.layout.size();
        match self.storage {
            Storage::Same => self.layout.byte_count(),
            Storage::WithAlpha => 4 * size.area(),
            Storage::Quartered => size.area() + 2 * size.width.div_ceil(4) * size.height,
        }
    }

    /// Reads the frame that follows `frames` whole ones.
    pub fn read_frame(
        &mut self,
        input: &mut impl BufRead,
        packet: &mut Packet,
        frames: u64,
    ) -> Result<Outcome> {
        match self.read_frame_line(input)? {
            true => {}
            false if self.line.is_empty() => return Ok(Outcome::End),
            false => {
                return Err(Error::Cut {
                    frames,
                    detail: format!("{} is not a FRAME line", quoted(&self.line)),
                });
            }
        }
        let fields = String::from_utf8_lossy(&self.line);
        let seconds = field(&fields, "XTIME=").and_then(|seconds| seconds.parse().ok());
        packet.time = seconds.and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());

        let color = recolored(self.color, &fields);
        let (needed, pixels) = (self.stored_bytes(), packet.frame.reshape(self.layout, color));
        self.stored.clear();
        let read = match self.storage {
            Storage::Same => fill(input, pixels)?,
            _ => input.take(needed as u64).read_to_end(&mut self.stored)?,
        };
        if read < needed {
            return Err(Error::Cut {
                frames,
                detail: format!("the next has only {read} of its {needed} bytes"),
            });
        }
        self.convert(pixels);
        Ok(Outcome::Frame)
    }

    fn convert(&self, pixels: &mut [u8]) {
        match self.storage {
            Storage::Same => {}
            Storage::WithAlpha => pixels.copy_from_slice(&self.stored[..pixels.len()]),
            Storage::Quartered => {
                let size = self.layout.size();
                let (luma, chroma) = pixels.split_at_mut(size.area());
                luma.copy_from_slice(&self.stored[..size.area()]);
                let quarters = self.stored[size.area()..].chunks(size.width.div_ceil(4));
                for (row, quarters) in chroma.chunks_mut(size.width.div_ceil(2)).zip(quarters) {
                    row.chunks_mut(2).zip(quarters).for_each(|(pair, &sample)| pair.fill(sample));
                }
            }
        }
    }
}

fn colorspace(tag: &str) -> Result<(PixelFormat, Storage)> {
    let storage = match tag {
        "444alpha" => Storage::WithAlpha,
        "411" => Storage::Quartered,
        _ => Storage::Same,
    };
    let by_name =
        || [tag.replace("mono", "gray"), format!("yuv{tag}")].iter().find_map(|name| name.parse().ok());
    let unknown =
        || Error::Invalid(format!("the Y4M colour space {} is unknown; use 420", quoted(tag.as_bytes())));
    let format = COLORSPACES.iter().find(|entry| entry.0 == tag).map(|entry| entry.1).or_else(by_name);
    Ok((format.ok_or_else(unknown)?, storage))
}
