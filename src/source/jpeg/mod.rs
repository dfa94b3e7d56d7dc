//! Decodes a JPEG straight to its Y, U and V planes.

mod header;
mod split;

use image::{DynamicImage, GrayImage, RgbImage, metadata::Orientation};
use zune_jpeg::{
    JpegDecoder,
    errors::DecodeErrors,
    zune_core::{bytestream::ZCursor, colorspace::ColorSpace as Stored, options::DecoderOptions},
};

pub(super) use self::{header::Header, split::Splitter};
use super::{Error, Result, picture};
use crate::image::{ColorSpace, Component, Frame, FrameLayout, PixelFormat, Size};

/// What becomes of a JPEG's chroma.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Colour {
    Kept,
    /// The frame may be grey, with the same luma.
    Skipped,
}

/// Overwrites `frame` with the picture in `jpeg`, upright. A damaged or short picture is an error.
pub fn decode_jpeg(jpeg: &[u8], frame: &mut Frame) -> Result<()> {
    decode_jpeg_as(jpeg, Colour::Kept, frame)
}

pub(crate) fn decode_jpeg_as(jpeg: &[u8], colour: Colour, frame: &mut Frame) -> Result<()> {
    let header = Header::of(jpeg);
    if let Some(kind) = header.unsupported {
        return Err(Error::Unsupported(kind.into()));
    }
    // The decoder's lenient mode would pass a short frame off as whole. So it stays strict, and the
    // harmless faults of some cameras, stray bytes and no end marker, are mended for it.
    decode_strictly(jpeg, colour, frame).or_else(|error| {
        let mut mended = Vec::new();
        match Splitter::default().next_picture(&mut &*jpeg, &mut mended) {
            Ok(Some(_)) if mended != jpeg => decode_strictly(&mended, colour, frame),
            _ => Err(error),
        }
    })?;
    header.turn.map_or(Ok(()), |turn| turn_upright(frame, turn))
}

/// Keeps every sample. Subsampled chroma is repeated first, as its blocks would not survive the turn.
fn turn_upright(frame: &mut Frame, turn: Orientation) -> Result<()> {
    let stored = std::mem::take(frame);
    let (stored, Size { width, height }) = (stored.view(), stored.layout().size());
    let turned = |mut picture: DynamicImage| {
        picture.apply_orientation(turn);
        picture
    };
    if stored.format().is_rgb() {
        let pixels = RgbImage::from_raw(width as u32, height as u32, stored.plane(0).to_vec());
        return picture::store(turned(pixels.unwrap_or_default().into()), 8, frame);
    }
    let format = if stored.format() == PixelFormat::Gray { PixelFormat::Gray } else { PixelFormat::Yuv444 };
    for (_, Component { plane, block, .. }) in stored.format().components() {
        let samples = stored.plane(plane);
        let sample =
            |x, y| [samples[(x as usize >> (block.width - 1), y as usize >> (block.height - 1))]].into();
        let upright = turned(GrayImage::from_fn(width as u32, height as u32, sample).into());
        let size = picture::checked_size((upright.width(), upright.height()))?;
        let planes = frame.reshape(FrameLayout::new(format, size)?, ColorSpace::JPEG);
        planes[plane * size.area()..][..size.area()].copy_from_slice(upright.as_bytes());
    }
    Ok(())
}

fn damaged(error: DecodeErrors) -> Error {
    Error::Invalid(format!("the JPEG is damaged or cut short: {}", error.to_string().trim()))
}

fn decode_strictly(jpeg: &[u8], colour: Colour, frame: &mut Frame) -> Result<()> {
    let unlimited = usize::from(u16::MAX);
    let options =
        DecoderOptions::new_fast().set_strict_mode(true).set_max_width(unlimited).set_max_height(unlimited);
    let mut decoder = JpegDecoder::new_with_options(ZCursor::new(jpeg), options);
    decoder.decode_headers().map_err(damaged)?;
    let (width, height) = decoder.output_dimensions().unwrap_or_default();
    let size = Size::new(width, height);
    let stored = decoder.input_colorspace();

    let mut raw = decoder.raw_output();
    let planes: Vec<_> = raw.layout().into_iter().flatten().take(raw.num_components().unwrap_or(0)).collect();
    let sizes: Vec<_> = planes.iter().map(|plane| Size::new(plane.width, plane.height)).collect();
    // Asked for luma alone, the decoder miscounts blocks that are stacked. Webcams' 4:2:2 has none.
    let skips_chroma =
        colour == Colour::Skipped && planes.iter().all(|plane| plane.vertical_sampling_factor == 1);
    let planar = [PixelFormat::Gray, PixelFormat::I420, PixelFormat::Yuv422, PixelFormat::Yuv444];
    let format = planar.into_iter().find(|format| {
        (0..format.plane_count()).map(|plane| format.plane_size(plane, size)).eq(sizes.iter().copied())
    });
    let format = format.filter(|_| matches!(stored, Some(Stored::YCbCr | Stored::Luma)));
    if let Some(format) = format.filter(|_| !skips_chroma) {
        let mut rest = frame.reshape(FrameLayout::new(format, size)?, ColorSpace::JPEG);
        let mut planes: Vec<_> = sizes.iter().filter_map(|size| rest.split_off_mut(..size.area())).collect();
        let strides: Vec<_> = sizes.iter().map(|size| size.width).collect();
        return raw.decode_into_planes_strided(&mut planes, &strides).map_err(damaged);
    }
    // Rare subsamplings, RGB and CMYK have no planar format here.
    let (format, wanted) =
        if format.is_some() { (PixelFormat::Gray, Stored::Luma) } else { (PixelFormat::Rgb, Stored::RGB) };
    let pixels = frame.reshape(FrameLayout::new(format, size)?, ColorSpace::JPEG);
    let options = options.jpeg_set_out_colorspace(wanted);
    JpegDecoder::new_with_options(ZCursor::new(jpeg), options).decode_into(pixels).map_err(damaged)
}
