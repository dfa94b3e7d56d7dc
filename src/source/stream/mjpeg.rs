//! JPEGs as frames. A photograph's previews and gain map, which follow it, are not frames.

use std::io::BufRead;

use crate::{
    image::{FrameLayout, PixelFormat},
    source::{
        Error, Outcome, Packet, Result,
        jpeg::{Header, Splitter},
    },
};

/// More than this between pictures is no padding, but other data, such as the video of a motion photo.
const LONGEST_PADDING: usize = 4096;

#[derive(Default)]
pub(super) struct Reader {
    pub splitter: Splitter,
    /// The last frame's, less the attachments that have been met.
    pub last: Header,
}

impl Reader {
    /// Reads on from the end of a frame that had this header.
    pub fn after(last: Header) -> Self {
        Self { last, ..Self::default() }
    }

    /// Reads the frame that follows `frames` others.
    pub fn read_frame(
        &mut self,
        input: &mut impl BufRead,
        packet: &mut Packet,
        frames: u64,
    ) -> Result<Outcome> {
        while let Some(piece) = self.splitter.next_picture(input, &mut packet.jpeg)? {
            let header = Header::of(&packet.jpeg);
            if self.takes_as_attachment(&header, piece.gap) {
                continue;
            }
            if header.size.area() > 0 {
                FrameLayout::new(PixelFormat::Gray, header.size)?;
                self.last = header;
            }
            return match header.unsupported {
                _ if piece.is_cut => Err(Error::Cut { frames, detail: "it ends inside a JPEG".into() }),
                Some(kind) if frames == 0 => Err(Error::Unsupported(kind.into())),
                _ if piece.has_scan => Ok(Outcome::Frame),
                _ => {
                    packet.fault =
                        Some(format!("frame {frames}: the JPEG is damaged: its header is cut short"));
                    Ok(Outcome::Corrupt)
                }
            };
        }
        Ok(Outcome::End)
    }

    /// Whether a picture that comes `gap` bytes after the one before is a part of the last frame.
    fn takes_as_attachment(&mut self, picture: &Header, gap: usize) -> bool {
        if self.last.attachments > 0 && picture.attachments == 0 {
            self.last.attachments -= 1;
            return true;
        }
        let is_smaller = (1..self.last.size.area()).contains(&picture.size.area());
        self.last.has_exif && !picture.has_exif && (is_smaller || gap > LONGEST_PADDING)
    }
}
