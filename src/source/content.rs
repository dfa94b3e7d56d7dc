//! What sort of file a source is, for those who would read it by other means.

use std::{fs::File, io::BufReader, path::Path};

use image::codecs::pnm::PnmDecoder;

use super::{
    Request,
    signature::{Head, Signature},
};
use crate::image::FrameLayout;

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Content {
    /// PNG, BMP, WebP or PNM.
    Picture,
    /// A PNM whose greatest value is not all ones, which framescope scales up and other readers do not.
    ScaledPicture,
    Tiff,
    Jpeg,
    Y4m,
    /// Whatever ffmpeg makes of it.
    Movie,
    Raw(FrameLayout),
}

impl Content {
    /// That of a plain file that starts with its content.
    pub fn of(path: &Path, request: &Request) -> Option<Self> {
        let raw = request.raw_format().zip(request.size);
        let mut file = BufReader::new(path.is_file().then(|| File::open(path).ok())??);
        let head = Head::read(&mut file, raw.is_none()).ok().filter(|head| head.text == 0)?;
        Some(match (head.signature().filter(|signature| raw.is_none() || signature.is_unmistakable()), raw) {
            (None, Some((format, size))) => Self::Raw(request.layout(format, size).ok()?),
            (Some(Signature::Png | Signature::Bmp | Signature::WebP), _) => Self::Picture,
            (Some(Signature::Tiff), _) => Self::Tiff,
            (Some(Signature::Pnm), _) => {
                let header = PnmDecoder::new(BufReader::new(File::open(path).ok()?)).ok()?.into_inner().1;
                if [255, 65535].contains(&header.maximal_sample()) {
                    Self::Picture
                } else {
                    Self::ScaledPicture
                }
            }
            (Some(Signature::Jpeg), _) => Self::Jpeg,
            (Some(Signature::Y4m), _) => Self::Y4m,
            _ => Self::Movie,
        })
    }
}
