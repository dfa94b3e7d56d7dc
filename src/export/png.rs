//! Pictures as PNG: the window's screenshot, and the tiles as they are exported.

use std::{
    io::{self, BufWriter, Write},
    path::{Path, PathBuf},
};

use super::{
    Destination, Error, FileKind,
    destination::has_mark,
    spool::{Spool, Written},
    under_new_name,
};
use crate::image::Size;

/// Packed RGB or RGBA, whichever the number of bytes shows.
pub struct Picture {
    pub size: Size,
    pub pixels: Vec<u8>,
}

impl Picture {
    /// Writes it with the name of its `kind` in it. That mark tells it from a photograph, which is never replaced.
    pub(super) fn encode(&self, output: impl Write, kind: FileKind) -> io::Result<()> {
        let (Size { width, height }, mut output) = (self.size, BufWriter::new(output));
        let mut encoder = png::Encoder::new(&mut output, width as u32, height as u32);
        let has_alpha = self.pixels.len() > 3 * self.size.area();
        encoder.set_color(if has_alpha { png::ColorType::Rgba } else { png::ColorType::Rgb });
        encoder.set_compression(png::Compression::Fast);
        encoder.add_text_chunk("Software".into(), format!("framescope {}", kind.name))?;
        let mut writer = encoder.write_header()?;
        writer.write_image_data(&self.pixels)?;
        writer.finish()?;
        output.flush()
    }

    /// Exports it to a new file in `folder`, and returns that file.
    pub fn export_in(&self, folder: &Path) -> Result<PathBuf, Error> {
        under_new_name(folder, "tiles", "png", |path| {
            let write = |output: &mut Destination| self.encode(output, LastPicture::EXPORT);
            Destination::write_whole(path, LastPicture::EXPORT.never_replacing(), write).map(|()| path.into())
        })
    }
}

/// A picture that has its file, and waits for the pixels that the window ends with.
pub struct LastPicture(Spool<Picture>, FileKind);

impl LastPicture {
    pub const SCREENSHOT: FileKind = FileKind {
        name: "screenshot",
        recognise: Some(|ends| has_mark(ends, "Software\0framescope screenshot")),
    };
    pub const EXPORT: FileKind =
        FileKind { name: "export", recognise: Some(|ends| has_mark(ends, "Software\0framescope export")) };

    /// Prepares to write `destination`.
    pub fn start(destination: Destination) -> Result<Self, Error> {
        let kind = destination.kind();
        let spool = Spool::<Picture>::start(destination, 1, move |pictures, output| match pictures.recv() {
            Ok(picture) => picture.encode(output, kind).map(|()| Written::Something),
            Err(_) => Ok(Written::Nothing),
        });
        Ok(Self(spool?, kind))
    }

    pub fn take(&self, picture: Picture) {
        self.0.inlet.offer(picture);
    }

    pub(super) fn finish(self) -> Result<(), Error> {
        match self.0.finish()? {
            Written::Something => Ok(()),
            Written::Nothing => Err(Error::NotDrawn { path: self.0.path().into(), kind: self.1.name }),
        }
    }
}
