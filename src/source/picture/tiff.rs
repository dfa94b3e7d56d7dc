//! The pages of a TIFF.

use std::{
    fs::File,
    io::{self, BufReader, Read, Seek, SeekFrom},
    path::Path,
};

use image::{DynamicImage, RgbImage, codecs::tiff::TiffDecoder};
use tempfile::{NamedTempFile, TempPath};
use tiff::{decoder::Decoder, tags::Tag};

use super::amended::Amended;
use crate::{
    image::Frame,
    source::{Error, Result},
};

/// A TIFF is read out of order, so a piped one is copied to a file first. This is the most that is.
const MOST_PIPED_BYTES: u64 = 1 << 30;

const UNSIGNED: u64 = 1;
const PALETTE: u64 = 3;

/// One picture of a TIFF.
#[derive(Clone)]
pub(in crate::source) enum Page {
    /// Its directory is at this offset.
    At(u64),
    /// The same for a file's only page, which ffmpeg may know if `image` does not.
    Only(u64),
    /// It is known to be there, but cannot be reached for this reason.
    Lost(String),
}

pub(in crate::source) fn copy_from_pipe(input: impl Read) -> Result<TempPath> {
    let (mut copy, mut input) = (NamedTempFile::new()?, input.take(MOST_PIPED_BYTES));
    let mut start = Vec::new();
    input.by_ref().take(4).read_to_end(&mut start)?;
    io::copy(&mut start.chain(&mut input), &mut copy)?;
    if input.limit() == 0 {
        return Err(Error::invalid("a TIFF of over 1 GiB cannot be piped; name its file"));
    }
    let mut rest = Vec::new();
    copy.seek(SeekFrom::Start(survey(copy.path()).end))?;
    copy.by_ref().take(1 << 16).read_to_end(&mut rest)?;
    if rest.windows(4).any(|bytes| bytes == start) {
        return Err(Error::invalid(
            "TIFFs cannot be piped one after another; pipe PNG or PNM, or name a folder",
        ));
    }
    Ok(copy.into_temp_path())
}

/// The pages without their previews, or none if not even the first can be found.
pub(in crate::source) fn pages(path: &Path) -> Vec<Page> {
    survey(path).pages
}

#[derive(Default)]
struct Survey {
    pages: Vec<Page>,
    /// Where the last of their samples and directories lie.
    end: u64,
}

fn survey(path: &Path) -> Survey {
    let Ok(Ok(mut decoder)) = File::open(path).map(|file| Decoder::new(BufReader::new(file))) else {
        return Survey::default();
    };
    // Past 4 GiB, ImageJ writes only the first directory.
    let description = decoder.get_tag_ascii_string(Tag::ImageDescription).unwrap_or_default();
    let stated = description
        .strip_prefix("ImageJ=")
        .and_then(|text| text.lines().find_map(|line| line.strip_prefix("images=")?.parse().ok()));
    let Survey { mut pages, mut end } = Survey::default();
    while let Some(directory) = decoder.ifd_pointer() {
        let is_preview = numbers(&mut decoder, Tag::NewSubfileType).first().is_some_and(|kind| kind & 1 != 0);
        pages.extend((!is_preview).then_some(Page::At(directory.0)));
        let [offsets, lengths] =
            [Tag::StripOffsets, Tag::StripByteCounts].map(|tag| numbers(&mut decoder, tag));
        end = offsets
            .iter()
            .zip(lengths)
            .map(|(offset, length)| offset.saturating_add(length))
            .fold(end.max(directory.0), u64::max);
        if !decoder.more_images() {
            break;
        }
        if let Err(error) = decoder.next_image() {
            pages.push(Page::Lost(format!("the TIFF is damaged or cut short from here on: {error}")));
            break;
        }
    }
    match pages[..] {
        [] => pages.push(Page::Lost(
            "it shows only a preview, as a camera's raw file does; convert it first".into(),
        )),
        _ if stated.is_some_and(|stated: usize| stated > pages.len()) => {
            pages.push(Page::Lost(
                "the rest of this ImageJ stack has no directories; save it as BigTIFF".into(),
            ));
        }
        [Page::At(offset)] => pages[0] = Page::Only(offset),
        _ => {}
    }
    Survey { pages, end }
}

/// Overwrites `frame` with `page`, or else with the first. Returns false if ffmpeg should try instead.
pub(in crate::source) fn decode(
    file: impl Read + Seek,
    page: Option<Page>,
    frame: &mut Frame,
) -> Result<bool> {
    let mut file = Amended::new(file)?;
    match page {
        Some(Page::Lost(cause)) => return Err(Error::Invalid(cause)),
        Some(Page::At(offset) | Page::Only(offset)) => file.make_first(offset),
        None => {}
    }
    let (mut palette, mut is_jpeg) = (Vec::new(), false);
    if let Ok(mut tags) = Decoder::new(&mut file) {
        if numbers(&mut tags, Tag::SampleFormat).iter().any(|&format| format != UNSIGNED) {
            return Err(Error::Unsupported("a TIFF of signed or floating-point samples".into()));
        }
        is_jpeg = matches!(numbers(&mut tags, Tag::Compression)[..], [6 | 7]);
        let has_palette = numbers(&mut tags, Tag::PhotometricInterpretation) == [PALETTE];
        if let Some(directory) = tags.ifd_pointer().filter(|_| has_palette) {
            palette = numbers(&mut tags, Tag::ColorMap);
            file.make_grey(directory.0)?;
        }
    }
    file.rewind()?;
    match TiffDecoder::new(BufReader::new(file)).map_err(Error::from).and_then(super::upright) {
        // ffmpeg gives a black picture for JPEG in a TIFF.
        Err(Error::Unsupported(_)) if matches!(page, Some(Page::Only(_))) && !is_jpeg => Ok(false),
        picture => super::store(coloured(picture?, &palette), 16, frame).map(|()| true),
    }
}

/// Looks up bytes in `palette`, if there is one: the words of red, then of green, then of blue.
fn coloured(picture: DynamicImage, palette: &[u64]) -> DynamicImage {
    let (DynamicImage::ImageLuma8(indices), ([red, green, blue], _)) = (&picture, palette.as_chunks::<256>())
    else {
        return picture;
    };
    let colour =
        |x, y| [red, green, blue].map(|words| (words[usize::from(indices[(x, y)][0])] >> 8) as u8).into();
    RgbImage::from_fn(indices.width(), indices.height(), colour).into()
}

fn numbers(tags: &mut Decoder<impl Read + Seek>, tag: Tag) -> Vec<u64> {
    tags.find_tag_unsigned_vec(tag).ok().flatten().unwrap_or_default()
}
