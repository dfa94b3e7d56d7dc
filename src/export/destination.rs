//! The one rule for the files that a run writes.
//!
//! An output is never the run's input or another of its outputs, under any name. It replaces only an
//! earlier file of its own kind, and only once it is complete.

use std::{
    fs::{self, File},
    io::{self, Read, Seek, SeekFrom, Write},
    path::{Path, PathBuf},
};

use same_file::Handle;
use tempfile::NamedTempFile;

use super::Error;
use crate::source::{Spec, camera::Selector, pictures_in};

/// How much of each end of a file is read to tell its kind.
const END_BYTES: u64 = 256;
/// As many links as Linux follows.
const MOST_LINKS: usize = 40;

/// A kind of output.
#[derive(Clone, Copy, Debug)]
pub struct FileKind {
    /// What the user calls it.
    pub name: &'static str,
    /// Tells an earlier file of this kind by its first and last bytes. A kind without it never replaces a file.
    pub recognise: Option<fn(&[u8]) -> bool>,
}

impl FileKind {
    /// The same kind, for a file that has to be new.
    pub fn never_replacing(self) -> Self {
        Self { recognise: None, ..self }
    }
}

pub(super) fn has_mark(bytes: &[u8], mark: &str) -> bool {
    bytes.windows(mark.len()).any(|text| text == mark.as_bytes())
}

#[derive(PartialEq)]
enum Identity {
    File(Handle),
    /// A file that is yet to be made, or a pipe, which cannot be opened without waiting for its peer.
    Name(PathBuf),
}

impl Identity {
    fn of(path: &Path) -> Self {
        let file = path.is_file().then(|| Handle::from_path(path).ok()).flatten();
        file.map_or_else(|| Self::Name(resolve(path)), Self::File)
    }
}

/// `path` without links, even where the file that it leads to is not there yet.
fn resolve(path: &Path) -> PathBuf {
    let follow = |link: &PathBuf| Some(link.parent()?.join(link.read_link().ok()?));
    let chain = std::iter::successors(std::path::absolute(path).ok(), follow);
    let end = chain.take(MOST_LINKS).last().unwrap_or_else(|| path.into());
    let in_real_folder = || Some(end.parent()?.canonicalize().ok()?.join(end.file_name()?));
    in_real_folder().unwrap_or(end)
}

/// The files that a run uses, each with its role.
#[derive(Default)]
pub struct Claims(Vec<(Identity, &'static str)>);

impl Claims {
    /// Keeps every output away from `path`.
    pub fn protect(&mut self, path: &Path, role: &'static str) {
        self.0.push((Identity::of(path), role));
    }

    /// Keeps every output away from the files that `source` reads.
    pub fn protect_source(&mut self, source: &Spec) {
        match source {
            Spec::File(path) | Spec::Camera(Selector::Path(path)) => {
                self.protect(path, "source");
                // Thousands of files cannot be held open, so their hard links are not known.
                let pictures = pictures_in(path).and_then(Result::ok).unwrap_or_default();
                self.0.extend(pictures.iter().map(|picture| (Identity::Name(resolve(picture)), "source")));
            }
            Spec::Stdin => self.0.extend(redirected(Handle::stdin()).map(|file| (file, "source"))),
            _ => {}
        }
    }

    /// Takes the files that standard output and standard error are redirected to, as outputs.
    pub fn claim_standard_output(&mut self) -> Result<(), Error> {
        let files = [Handle::stdout(), Handle::stderr()].map(redirected);
        files.iter().flatten().try_for_each(|file| self.check_free(file, "standard output".as_ref()))?;
        self.0.extend(files.into_iter().flatten().map(|file| (file, "printed output")));
        Ok(())
    }

    /// Takes `path` for an output of `kind`, or refuses it.
    pub fn claim(&mut self, path: &Path, kind: FileKind) -> Result<Destination, Error> {
        // Nothing is lost by sharing the one device that keeps nothing.
        if path != Path::new("/dev/null") {
            self.check_free(&Identity::of(path), path)?;
        }
        let destination = Destination::open(path, kind)?;
        self.protect(path, kind.name);
        Ok(destination)
    }

    fn check_free(&self, identity: &Identity, path: &Path) -> Result<(), Error> {
        let name = Identity::Name(resolve(path));
        let taken = self.0.iter().find(|claim| claim.0 == *identity || claim.0 == name);
        taken.map_or(Ok(()), |&(_, role)| Err(Error::InUse { path: path.into(), role }))
    }
}

fn redirected(stream: io::Result<Handle>) -> Option<Identity> {
    let is_file = |stream: &Handle| stream.as_file().metadata().is_ok_and(|file| file.is_file());
    stream.ok().filter(is_file).map(Identity::File)
}

/// An output being written. Dropped before [`commit`](Self::commit), it leaves what was there.
pub struct Destination {
    path: PathBuf,
    kind: FileKind,
    target: Target,
}

enum Target {
    /// A pipe or a terminal. It is opened when first used, as that waits for its reader.
    Stream(Option<File>),
    /// A new file, written in place so that a crash keeps what it has so far.
    New(File),
    /// A file beside the real one, which it is to replace.
    Replacement(NamedTempFile),
}

impl Destination {
    /// Opens `path` for an output of `kind`, unless something else is there.
    pub fn open(path: &Path, kind: FileKind) -> Result<Self, Error> {
        let (real, failed) = (resolve(path), Error::writing(path));
        let target = if path.metadata().is_ok_and(|file| is_stream(&file)) {
            Target::Stream(None)
        } else {
            check_replaceable(path, kind)?;
            match kind.recognise {
                Some(_) => Target::Replacement(temporary_beside(&real).map_err(failed)?),
                None => Target::New(File::create_new(real).map_err(failed)?),
            }
        };
        Ok(Self { path: path.into(), kind, target })
    }

    /// Opens `path`, lets `write` fill it, and commits it.
    pub fn write_whole(
        path: &Path,
        kind: FileKind,
        write: impl FnOnce(&mut Self) -> io::Result<()>,
    ) -> Result<(), Error> {
        let mut destination = Self::open(path, kind)?;
        write(&mut destination).map_err(Error::writing(path))?;
        destination.commit()
    }

    /// The name that it was given.
    pub fn path(&self) -> &Path {
        &self.path
    }

    pub(super) fn kind(&self) -> FileKind {
        self.kind
    }

    /// The whole path of the file that is being filled, for a program that has to seek in it.
    pub(super) fn working_file(&self) -> Option<PathBuf> {
        match &self.target {
            Target::Stream(_) => None,
            Target::New(_) => Some(resolve(&self.path)),
            Target::Replacement(temporary) => Some(temporary.path().into()),
        }
    }

    /// Writes `bytes` after whatever such a program has left.
    pub(super) fn append(&mut self, bytes: &[u8]) -> io::Result<()> {
        self.file()?.seek(SeekFrom::End(0))?;
        self.write_all(bytes)
    }

    /// Whether another program takes the bytes, and so may never do it.
    pub(super) fn is_stream(&self) -> bool {
        matches!(self.target, Target::Stream(_))
    }

    /// Takes back what was written after the first `length` bytes, where that is possible.
    pub(super) fn cut_to(&mut self, length: u64) {
        self.file().and_then(|file| file.set_len(length)).ok();
    }

    /// Puts the finished output in its place.
    pub fn commit(mut self) -> Result<(), Error> {
        let Target::Replacement(temporary) = std::mem::replace(&mut self.target, Target::Stream(None)) else {
            return Ok(());
        };
        // Something else may have taken the name during the run.
        check_replaceable(&self.path, self.kind)?;
        let replace = || {
            if let Ok(earlier) = self.path.metadata() {
                temporary.as_file().set_permissions(earlier.permissions())?;
                temporary.as_file().sync_all()?;
            }
            temporary.persist(resolve(&self.path)).map(drop).map_err(|failed| failed.error)
        };
        replace().map_err(Error::writing(&self.path))
    }

    fn file(&mut self) -> io::Result<&File> {
        Ok(match &mut self.target {
            Target::Stream(Some(file)) | Target::New(file) => file,
            Target::Stream(unopened) => unopened.insert(File::options().write(true).open(&self.path)?),
            Target::Replacement(temporary) => temporary.as_file(),
        })
    }
}

impl Write for Destination {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.file()?.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.file()?.flush()
    }
}

impl Drop for Destination {
    fn drop(&mut self) {
        if matches!(&self.target, Target::New(file) if file.metadata().is_ok_and(|file| file.len() == 0)) {
            fs::remove_file(resolve(&self.path)).ok();
        }
    }
}

fn is_stream(file: &fs::Metadata) -> bool {
    cfg_select! {
        unix => {
            use std::os::unix::fs::FileTypeExt;
            file.file_type().is_fifo() || file.file_type().is_char_device()
        }
        _ => !file.is_file() && !file.is_dir(),
    }
}

fn check_replaceable(path: &Path, kind: FileKind) -> Result<(), Error> {
    let failed = Error::writing(path);
    let earlier = match path.metadata() {
        Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(()),
        found => found.map_err(failed)?,
    };
    let Some(recognise) = kind.recognise else {
        return Err(Error::Exists { path: path.into(), kind: kind.name });
    };
    let ends = if earlier.is_file() { ends_of(path, earlier.len()).map_err(failed)? } else { Vec::new() };
    match earlier.is_file() && (ends.is_empty() || recognise(&ends)) {
        false => Err(Error::OtherKind { path: path.into(), kind: kind.name }),
        // A rename takes no notice of the file's own permissions.
        true if earlier.permissions().readonly() => Err(failed(io::ErrorKind::PermissionDenied.into())),
        true => Ok(()),
    }
}

fn ends_of(path: &Path, length: u64) -> io::Result<Vec<u8>> {
    let (mut file, mut ends) = (File::open(path)?, Vec::new());
    for start in [0, length.saturating_sub(END_BYTES)] {
        file.seek(SeekFrom::Start(start))?;
        (&file).take(END_BYTES).read_to_end(&mut ends)?;
    }
    Ok(ends)
}

fn temporary_beside(real: &Path) -> io::Result<NamedTempFile> {
    let folder = real.parent().ok_or(io::ErrorKind::InvalidFilename)?;
    // Unlike the builder's own files, this one gets the usual permissions.
    tempfile::Builder::new()
        .prefix("framescope-")
        .suffix(".part")
        .make_in(folder, |path| File::create_new(path))
}

/// Makes `folder/stem-001.extension` with `create`, or takes the first higher number that is free.
pub fn under_new_name<T>(
    folder: &Path,
    stem: &str,
    extension: &str,
    create: impl Fn(&Path) -> Result<T, Error>,
) -> Result<T, Error> {
    fs::create_dir_all(folder).map_err(Error::writing(folder))?;
    let mut number = 1;
    loop {
        match create(&folder.join(format!("{stem}-{number:03}")).with_extension(extension)) {
            Err(Error::Exists { .. }) => number += 1,
            Err(Error::Write { cause, .. }) if cause.kind() == io::ErrorKind::AlreadyExists => number += 1,
            created => return created,
        }
    }
}
