//! What a JPEG's segments say of it before its scan.

use image::metadata::Orientation;

use crate::image::Size;

#[derive(Clone, Copy, Default)]
pub(in crate::source) struct Header {
    /// As stored, or zero if there is no frame header.
    pub size: Size,
    /// What it is, if it is coded in a way that the decoder lacks.
    pub unsupported: Option<&'static str>,
    pub has_exif: bool,
    /// How to make it upright, if it is not.
    pub turn: Option<Orientation>,
    /// The pictures that follow as parts of it, such as a gain map, by its multi-picture index.
    pub attachments: u8,
}

impl Header {
    pub fn of(jpeg: &[u8]) -> Self {
        let mut header = Self::default();
        for (marker, content) in segments(jpeg) {
            match (marker, content) {
                (0xC4 | 0xC8 | 0xCC, _) => {}
                (0xC0..=0xCF, &[precision, h1, h0, w1, w0, ..]) => {
                    let side = |high, low| usize::from(u16::from_be_bytes([high, low]));
                    header.size = Size::new(side(w1, w0), side(h1, h0));
                    header.unsupported = match marker {
                        0xC9.. => Some("a JPEG with arithmetic coding"),
                        0xC3.. => Some("a lossless or hierarchical JPEG"),
                        _ => (precision == 12).then_some("a 12-bit JPEG"),
                    };
                }
                (0xE1, [b'E', b'x', b'i', b'f', 0, _, exif @ ..]) => {
                    header.has_exif = true;
                    header.turn =
                        Orientation::from_exif_chunk(exif).filter(|&it| it != Orientation::NoTransforms);
                }
                (0xE2, [b'M', b'P', b'F', 0, index @ ..]) => {
                    // The entry for the number of pictures, in either byte order.
                    let count = index.array_windows().find_map(|entry| match *entry {
                        [1, 0xB0, 4, 0, 1, 0, 0, 0, count, _, _, _]
                        | [0xB0, 1, 0, 4, 0, 0, 0, 1, _, _, _, count] => Some(count),
                        _ => None,
                    });
                    header.attachments = count.unwrap_or(0).saturating_sub(1);
                }
                _ => {}
            }
        }
        header
    }

    pub fn upright_size(&self) -> Size {
        use Orientation::{Rotate90, Rotate90FlipH, Rotate270, Rotate270FlipH};
        match self.turn {
            Some(Rotate90 | Rotate270 | Rotate90FlipH | Rotate270FlipH) => {
                Size::new(self.size.height, self.size.width)
            }
            _ => self.size,
        }
    }
}

/// Each marker that has content, with that, up to the scan. Stray bytes between them are passed over.
fn segments(mut rest: &[u8]) -> impl Iterator<Item = (u8, &[u8])> {
    std::iter::from_fn(move || {
        let start =
            rest.array_windows().position(|pair| matches!(pair, [0xFF, 0xC0..=0xCF | 0xDA..=0xFE]))?;
        let (&[_, marker, high, low], after) = rest[start..].split_first_chunk()?;
        let content;
        (content, rest) = after.split_at_checked(u16::from_be_bytes([high, low]).saturating_sub(2).into())?;
        (marker != 0xDA).then_some((marker, content))
    })
}
