//! Pictures that are frames: the files of a folder, numbered files, and the pages of a TIFF.

use std::{
    fs::File,
    io::{BufReader, Seek},
    path::{Path, PathBuf},
};

use tempfile::TempPath;

use super::{
    Error, Kind, Mode, Outcome, Packet, Result, Source, SourceInfo,
    movie::{Input, Movie},
    picture::tiff::{self, Page},
    signature::{Head, Signature},
    stream::{Container, Stream},
};
use crate::image::Frame;

/// What the pictures in a folder end in. Those that cannot be decoded are listed so that they are reported.
const EXTENSIONS: [&str; 24] = [
    "avif", "bmp", "dng", "dpx", "exr", "gif", "heic", "heif", "jfif", "jp2", "jpe", "jpeg", "jpg", "jxl",
    "pam", "pbm", "pgm", "png", "pnm", "ppm", "tga", "tif", "tiff", "webp",
];

/// The pictures that `path` stands for, in natural order, if it is a folder or a pattern such as `%04d.png`.
pub(crate) fn pictures_in(path: &Path) -> Option<Result<Vec<PathBuf>>> {
    if path.is_dir() {
        let is_picture = |name: &str| {
            let extension = name.rsplit_once('.').map(|parts| parts.1.to_lowercase());
            !name.starts_with('.') && extension.is_some_and(|extension| EXTENSIONS.contains(&&*extension))
        };
        return Some(list(path, is_picture, "there are no pictures in this folder"));
    }
    let (prefix, rest) = path.file_name().filter(|_| !path.exists())?.to_str()?.rsplit_once('%')?;
    let (width, suffix) = rest.split_once('d')?;
    let width: u8 = if width.is_empty() { 0 } else { width.parse().ok()? };
    let fits = |name: &str| {
        let digits = name.strip_prefix(prefix).and_then(|rest| rest.strip_suffix(suffix)).unwrap_or_default();
        digits.parse().is_ok_and(|number: u64| format!("{number:0width$}", width = width.into()) == digits)
    };
    let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
    Some(list(folder, fits, "no file has a name of this pattern"))
}

fn list(folder: &Path, is_wanted: impl Fn(&str) -> bool, if_none: &str) -> Result<Vec<PathBuf>> {
    let mut files = Vec::new();
    for entry in folder.read_dir()? {
        let entry = entry?;
        let (name, path) = (entry.file_name().to_string_lossy().into_owned(), entry.path());
        // A broken link stays, to be reported.
        if is_wanted(&name) && (path.is_file() || !path.exists()) {
            files.push((name.to_lowercase(), path));
        }
    }
    files.sort_by(|a, b| alphanumeric_sort::compare_str(&a.0, &b.0).then_with(|| a.1.cmp(&b.1)));
    if files.is_empty() {
        Err(Error::invalid(if_none))
    } else {
        Ok(files.into_iter().map(|file| file.1).collect())
    }
}

pub(super) struct Sequence {
    info: SourceInfo,
    /// Each frame's file, and its page if that is a TIFF.
    frames: Vec<(PathBuf, Option<Page>)>,
    has_one_file: bool,
    position: usize,
    /// The first frame, which was read for the mode.
    first: Option<(Outcome, Packet)>,
    /// A piped TIFF, which is deleted afterwards.
    _copy: Option<TempPath>,
}

impl Sequence {
    pub fn new(name: &str, files: Vec<PathBuf>, copy: Option<TempPath>) -> Result<Self> {
        let (has_one_file, mut frames) = (files.len() == 1, Vec::new());
        for path in files {
            // Opening every file of a large folder would be slow.
            let is_named_so =
                path.extension().is_some_and(|it| it.to_string_lossy().to_lowercase().starts_with("tif"));
            let pages = if has_one_file || is_named_so { tiff::pages(&path) } else { Vec::new() };
            frames.extend(pages.is_empty().then(|| (path.clone(), None)));
            frames.extend(pages.into_iter().map(|page| (path.clone(), Some(page))));
        }
        let info = SourceInfo::new(name, Kind::File, Mode::raw(Frame::default().layout(), None));
        let info = SourceInfo { frame_count: Some(frames.len() as u64), ..info };
        let mut sequence = Self { info, frames, has_one_file, position: 0, first: None, _copy: copy };
        let mut packet = Packet::default();
        Ok(Self { first: Some((sequence.read(&mut packet)?, packet)), position: 0, ..sequence })
    }

    fn read_picture(&mut self, index: usize, packet: &mut Packet) -> Result<()> {
        let (path, page) = &self.frames[index];
        let mut file = BufReader::new(File::open(path)?);
        let signature = Head::read(&mut file, false)?.signature();
        file.rewind()?;
        let mut source: Box<dyn Source> = match signature {
            Some(Signature::Heic) => return Err(Error::Unsupported(Signature::HEIC.into())),
            Some(Signature::Jpeg) => Box::new(Stream::from_pipe("", file, Container::Mjpeg)?),
            Some(Signature::Png | Signature::Bmp | Signature::Pnm | Signature::WebP) => {
                Box::new(Stream::from_pipe("", file, Container::Pictures)?)
            }
            Some(Signature::Tiff) if tiff::decode(file, page.clone(), &mut packet.frame)? => {
                self.info.mode = Mode::raw(packet.frame.layout(), None);
                return Ok(());
            }
            _ => Box::new(Movie::open("", Input::File(path.clone()))?),
        };
        if source.read(packet)? != Outcome::Frame {
            return Err(Error::Invalid(packet.fault.take().unwrap_or_default()));
        }
        if source.read(&mut Packet::default())? != Outcome::End {
            return Err(Error::invalid("it has several frames; open it by itself"));
        }
        let SourceInfo { mode, notice, .. } = source.info();
        (self.info.mode, self.info.notice, packet.time) = (Mode { rate: None, ..mode }, notice, None);
        Ok(())
    }
}

impl Source for Sequence {
    fn info(&self) -> SourceInfo {
        self.info.clone()
    }

    fn read(&mut self, packet: &mut Packet) -> Result<Outcome> {
        let index = self.position;
        if index >= self.frames.len() {
            return Ok(Outcome::End);
        }
        self.position += 1;
        if let Some((outcome, first)) = self.first.take().filter(|_| index == 0) {
            *packet = first;
            return Ok(outcome);
        }
        packet.jpeg.clear();
        let read = self.read_picture(index, packet);
        packet.index = index as u64;
        let Err(error) = read else { return Ok(Outcome::Frame) };
        if self.frames.len() == 1 && self.has_one_file {
            return Err(error);
        }
        let file = self.frames[index].0.file_name().filter(|_| !self.has_one_file);
        let file = file.map(|name| format!(" ({})", name.display())).unwrap_or_default();
        packet.fault = Some(format!("frame {index}{file}: {error}"));
        Ok(Outcome::Corrupt)
    }

    fn decodes(&self) -> bool {
        true
    }

    fn seek(&mut self, index: u64) -> Result<()> {
        self.position = index.try_into().unwrap_or(usize::MAX);
        Ok(())
    }
}
