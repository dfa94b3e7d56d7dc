//! Tells what a file or a pipe holds from its first bytes.

use std::io::{self, BufRead, Read};

use super::stream::y4m;

/// Enough for every signature.
const LENGTH: usize = 12;
/// How much text may stand before a stream: some camera tools print to the same output.
const MOST_LEADING_TEXT: u64 = 4096;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Signature {
    Y4m,
    Jpeg,
    Png,
    Bmp,
    Pnm,
    WebP,
    Tiff,
    Heic,
    /// MP4 and QuickTime.
    Mp4,
    /// Matroska, WebM or AVI. ffmpeg is offered files with no signature too.
    Movie,
}

impl Signature {
    pub const HEIC: &str = "a HEIC picture";

    pub fn of(head: &[u8]) -> Option<Self> {
        let has = |offset: usize, text: &[u8]| head.get(offset..).is_some_and(|rest| rest.starts_with(text));
        Some(match head {
            _ if has(0, y4m::SIGNATURE) => Self::Y4m,
            [0xFF, 0xD8, 0xFF, ..] => Self::Jpeg,
            _ if has(0, b"\x89PNG\r\n\x1a\n") => Self::Png,
            [b'B', b'M', ..] if !is_text(head) => Self::Bmp,
            [b'P', b'1'..=b'7', space, ..] if space.is_ascii_whitespace() => Self::Pnm,
            _ if has(0, b"RIFF") && has(8, b"WEBP") => Self::WebP,
            [b'I', b'I', 42 | 43, 0, ..] | [b'M', b'M', 0, 42 | 43, ..] => Self::Tiff,
            _ if has(4, b"ftyphe") || has(4, b"ftypmif1") => Self::Heic,
            _ if has(4, b"ftyp") => Self::Mp4,
            _ if has(0, b"\x1A\x45\xDF\xA3") || has(8, b"AVI ") => Self::Movie,
            _ => return None,
        })
    }

    /// Whether raw samples are most unlikely to start like this.
    pub fn is_unmistakable(self) -> bool {
        !matches!(self, Self::Jpeg | Self::Bmp | Self::Pnm | Self::Tiff)
    }
}

fn is_text(bytes: &[u8]) -> bool {
    bytes.iter().all(|byte| byte.is_ascii_graphic() || byte.is_ascii_whitespace())
}

/// The start of an input.
pub(super) struct Head {
    /// All that has been read.
    pub bytes: Vec<u8>,
    /// How much of that is lines of text before the signature.
    pub text: usize,
}

impl Head {
    /// Reads just enough to tell what follows.
    pub fn read(input: &mut impl BufRead, skips_text: bool) -> io::Result<Self> {
        let (mut bytes, mut text) = (Vec::new(), 0);
        loop {
            input.take((text + LENGTH).saturating_sub(bytes.len()) as u64).read_to_end(&mut bytes)?;
            let room = MOST_LEADING_TEXT.saturating_sub(text as u64);
            if !skips_text || room == 0 || Signature::of(&bytes[text..]).is_some() {
                return Ok(Self { bytes, text });
            }
            if is_text(&bytes[text..]) && !bytes[text..].contains(&b'\n') {
                input.take(room).read_until(b'\n', &mut bytes)?;
            }
            let rest = &bytes[text..];
            match rest.iter().position(|&byte| byte == b'\n').filter(|&end| is_text(&rest[..end])) {
                Some(end) => text += end + 1,
                None => return Ok(Self { bytes, text }),
            }
        }
    }

    pub fn signature(&self) -> Option<Signature> {
        Signature::of(&self.bytes[self.text..])
    }
}
