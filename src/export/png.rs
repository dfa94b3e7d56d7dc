//! Pictures as PNG, and the window's screenshot.

use std::io::{self, BufWriter, Write};

use super::{
    Destination, Error, FileKind,
    spool::{Spool, Written},
};
use crate::image::Size;

/// The `Software` text that tells a screenshot from a photograph, which must never be replaced.
const SCREENSHOT_MARK: &str = "framescope screenshot";

/// Writes packed RGB or RGBA `pixels`, whichever their number shows.
pub(super) fn encode(output: impl Write, size: Size, pixels: &[u8], software: &str) -> io::Result<()> {
    let mut output = BufWriter::new(output);
    let mut encoder = png::Encoder::new(&mut output, size.width as u32, size.height as u32);
    encoder.set_color(if pixels.len() == 3 * size.area() {
        png::ColorType::Rgb
    } else {
        png::ColorType::Rgba
    });
    encoder.set_compression(png::Compression::Fast);
    encoder.add_text_chunk("Software".into(), software.into())?;
    let mut writer = encoder.write_header()?;
    writer.write_image_data(pixels)?;
    writer.finish()?;
    output.flush()
}

/// A screenshot that has its file, and waits for its pixels.
pub struct Screenshot(Spool<(Size, Vec<u8>)>);

impl Screenshot {
    /// Replaces only a PNG with framescope's mark in it.
    pub const KIND: FileKind = FileKind {
        name: "screenshot",
        recognise: Some(|head| {
            head.windows(SCREENSHOT_MARK.len()).any(|text| text == SCREENSHOT_MARK.as_bytes())
        }),
    };

    /// Prepares to write `destination`.
    pub fn start(destination: Destination) -> Result<Self, Error> {
        let spool = Spool::start(destination, 1, |pictures, output| {
            let Ok((size, pixels)): Result<(_, Vec<_>), _> = pictures.recv() else {
                return Ok(Written::Nothing);
            };
            encode(output, size, &pixels, SCREENSHOT_MARK).map(|()| Written::Something)
        });
        spool.map(Self)
    }

    /// Hands over the window's packed RGBA.
    pub fn take(&self, size: Size, pixels: Vec<u8>) {
        self.0.inlet.offer((size, pixels));
    }

    pub(super) fn finish(self) -> Result<(), Error> {
        match self.0.finish()? {
            Written::Something => Ok(()),
            Written::Nothing => Err(Error::NotDrawn { path: self.0.path().into() }),
        }
    }
}
