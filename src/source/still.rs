//! A PNG or JPEG picture, as a file of one frame.

use std::io::{Cursor, Read};

use image::{DynamicImage, ImageDecoder, ImageError, ImageReader, metadata::Orientation};

use super::{Encoding, Error, Kind, Mode, Outcome, Packet, Result, Source, SourceInfo, decode_jpeg};
use crate::image::{ColorSpace, Frame, FrameLayout, PixelFormat, Size};

pub(super) struct Still {
    name: String,
    frame: Frame,
    delivered: bool,
}

impl Still {
    pub fn read(name: &str, mut input: impl Read) -> Result<Self> {
        let mut bytes = Vec::new();
        input.read_to_end(&mut bytes)?;
        Ok(Self { name: name.into(), frame: decode_upright(&bytes)?, delivered: false })
    }

    /// Keeps the stored Y, U and V, as a frame of MJPEG does, unless the picture has to be turned.
    pub fn from_jpeg(name: &str, jpeg: Vec<u8>) -> Result<Self> {
        let mut frame = Frame::default();
        decode_jpeg(&jpeg, &mut frame)?;
        if decoder(&jpeg)?.orientation().is_ok_and(|turn| turn != Orientation::NoTransforms) {
            frame = decode_upright(&jpeg)?;
        }
        Ok(Self { name: name.into(), frame, delivered: false })
    }
}

fn damaged(error: ImageError) -> Error {
    Error::Invalid(format!("the picture is damaged or cut short: {error}"))
}

fn decoder(bytes: &[u8]) -> Result<impl ImageDecoder> {
    let mut reader = ImageReader::new(Cursor::new(bytes)).with_guessed_format()?;
    // The frame's limit is the one that applies, and the one that the user should be told.
    reader.no_limits();
    reader.into_decoder().map_err(damaged)
}

fn decode_upright(bytes: &[u8]) -> Result<Frame> {
    let size = |(width, height): (u32, u32)| Size::new(width as usize, height as usize);
    let mut decoder = decoder(bytes)?;
    FrameLayout::new(PixelFormat::Gray, size(decoder.dimensions()))?;
    let orientation = decoder.orientation().unwrap_or(Orientation::NoTransforms);
    let mut picture = DynamicImage::from_decoder(decoder).map_err(damaged)?;
    picture.apply_orientation(orientation);
    let (size, color) = (size((picture.width(), picture.height())), picture.color());
    let (format, pixels) = match (color.has_color(), color.has_alpha()) {
        (_, true) => (PixelFormat::Rgba, picture.into_rgba8().into_raw()),
        (true, false) => (PixelFormat::Rgb, picture.into_rgb8().into_raw()),
        (false, false) => (PixelFormat::Gray, picture.into_luma8().into_raw()),
    };
    let mut frame = Frame::default();
    frame.reshape(FrameLayout::new(format, size)?, ColorSpace::JPEG).copy_from_slice(&pixels);
    Ok(frame)
}

impl Source for Still {
    fn info(&self) -> SourceInfo {
        let layout = self.frame.layout();
        let mode = Mode { encoding: Encoding::Raw(layout.format()), size: layout.size(), rate: None };
        SourceInfo { frame_count: Some(1), ..SourceInfo::new(&self.name, Kind::File, mode) }
    }

    fn read(&mut self, packet: &mut Packet) -> Result<Outcome> {
        if std::mem::replace(&mut self.delivered, true) {
            return Ok(Outcome::End);
        }
        packet.frame.copy_from(self.frame.view())?;
        packet.index = 0;
        Ok(Outcome::Frame)
    }

    fn seek(&mut self, _index: u64) -> Result<()> {
        self.delivered = false;
        Ok(())
    }
}
