//! Pictures other than JPEG, decoded by the `image` crate to the samples that they hold.

mod amended;
pub(super) mod tiff;

use std::io::BufRead;

use image::{DynamicImage, ImageDecoder, ImageError, Limits, codecs::pnm::PnmDecoder, metadata::Orientation};

use super::{Error, Result};
use crate::image::{ColorSpace, Frame, FrameLayout, PixelFormat, Size};

pub(super) const HDR_NOTICE: &str =
    "The picture is HDR. Its samples are analysed and shown without tone mapping, so it looks flat.";

impl From<ImageError> for Error {
    fn from(error: ImageError) -> Self {
        match error {
            ImageError::Unsupported(kind) => Self::Unsupported(format!("a rare kind of picture ({kind})")),
            damage => Self::Invalid(format!("the picture is damaged or cut short: {damage}")),
        }
    }
}

/// The size of a picture, unless it is too large for a frame.
pub(super) fn checked_size((width, height): (u32, u32)) -> Result<Size> {
    Ok(FrameLayout::new(PixelFormat::Gray, Size::new(width as usize, height as usize))?.size())
}

/// Overwrites `frame` with the picture, upright.
pub(super) fn decode(decoder: impl ImageDecoder, frame: &mut Frame) -> Result<()> {
    store(upright(decoder)?, 16, frame)
}

fn upright(mut decoder: impl ImageDecoder) -> Result<DynamicImage> {
    checked_size(decoder.dimensions())?;
    // The frame's limit is the one that applies, and the one that the user should be told.
    decoder.set_limits(Limits::no_limits())?;
    let orientation = decoder.orientation().unwrap_or(Orientation::NoTransforms);
    let mut picture = DynamicImage::from_decoder(decoder)?;
    picture.apply_orientation(orientation);
    Ok(picture)
}

/// Reads one PNM, and no further. Its greatest value may state a depth, such as 12 bits for 4095.
pub(super) fn decode_pnm(input: impl BufRead, frame: &mut Frame) -> Result<()> {
    let decoder = PnmDecoder::new(input)?;
    let (most, mut picture) = (decoder.header().maximal_sample(), upright(decoder)?);
    let words: &mut [u16] = match &mut picture {
        DynamicImage::ImageLuma16(words) => words,
        DynamicImage::ImageLumaA16(words) => words,
        DynamicImage::ImageRgb16(words) => words,
        DynamicImage::ImageRgba16(words) => words,
        _ => &mut [],
    };
    // The decoder has stretched them to 65535.
    words.iter_mut().for_each(|word| *word = ((u32::from(*word) * most + 32767) / 65535) as u16);
    store(picture, if (most + 1).is_power_of_two() { most.count_ones() } else { 16 }, frame)
}

/// Overwrites `frame` with `picture`, whose samples have `bits` if they are words.
pub(super) fn store(picture: DynamicImage, bits: u32, frame: &mut Frame) -> Result<()> {
    let size = checked_size((picture.width(), picture.height()))?;
    let (format, bits) = match picture {
        DynamicImage::ImageLuma8(_) => (PixelFormat::Gray, 8),
        DynamicImage::ImageRgb8(_) => (PixelFormat::Rgb, 8),
        DynamicImage::ImageRgba8(_) => (PixelFormat::Rgba, 8),
        DynamicImage::ImageLuma16(_) => (PixelFormat::Gray, bits),
        DynamicImage::ImageRgb16(_) => (PixelFormat::Rgb, bits),
        DynamicImage::ImageRgba16(_) => (PixelFormat::Rgba, bits),
        DynamicImage::ImageLumaA8(_) => return store(picture.into_rgba8().into(), bits, frame),
        DynamicImage::ImageLumaA16(_) => return store(picture.into_rgba16().into(), bits, frame),
        _ => return Err(Error::Unsupported("a picture of floating-point samples".into())),
    };
    let layout = FrameLayout::new(format.with_bits(bits).unwrap_or(format), size)?;
    frame.reshape(layout, ColorSpace::JPEG).copy_from_slice(picture.as_bytes());
    Ok(())
}
