//! Opens a file or a pipe as the kind of source that its content calls for.

use std::{
    fs::File,
    io::{self, BufReader, Cursor, IsTerminal, Read, Seek},
    path::Path,
};

use super::{
    Encoding, Error, Request, Result, Source,
    error::quoted,
    movie::{Input, Movie},
    picture::tiff,
    pictures_in, pipe,
    sequence::Sequence,
    signature::{Head, Signature},
    still::Still,
    stream::{Container, Stream},
};

pub(super) fn open_path(path: &Path, request: &Request) -> Result<Box<dyn Source>> {
    let name = path.file_name().unwrap_or(path.as_os_str()).to_string_lossy();
    match pictures_in(path) {
        Some(pictures) => Ok(Box::new(Sequence::new(&name, pictures?, None)?)),
        None => open(File::open(path)?, &name, Some(path), request),
    }
}

pub(super) fn open_stdin(request: &Request) -> Result<Box<dyn Source>> {
    if io::stdin().is_terminal() {
        return Err(Error::invalid("standard input is a terminal; pipe frames into it"));
    }
    let handle = cfg_select! {
        windows => std::os::windows::io::AsHandle::as_handle(&io::stdin()).try_clone_to_owned()?,
        _ => std::os::fd::AsFd::as_fd(&io::stdin()).try_clone_to_owned()?,
    };
    open(File::from(handle), "standard input", None, request)
}

/// Opens what another program writes.
pub(super) fn open_pipe(pipe: io::PipeReader) -> Result<Box<dyn Source>> {
    let handle = cfg_select! {
        windows => std::os::windows::io::OwnedHandle::from(pipe),
        _ => std::os::fd::OwnedFd::from(pipe),
    };
    open(File::from(handle), "", None, &Request::default())
}

fn open(mut file: File, name: &str, path: Option<&Path>, request: &Request) -> Result<Box<dyn Source>> {
    let origin = file.metadata()?.is_file().then(|| file.stream_position()).transpose()?;
    let path = path.filter(|_| origin.is_some());
    pipe::widen(&file);
    let mut input = BufReader::new(file.try_clone()?);
    let raw = request.raw_format().zip(request.size);
    let head = Head::read(&mut input, raw.is_none())?;
    let signature = head.signature().filter(|signature| raw.is_none() || signature.is_unmistakable());
    let from = |start: usize| Cursor::new(head.bytes[start..].to_vec()).chain(input);

    let container = match (signature, raw) {
        _ if head.bytes.is_empty() => return Err(Error::invalid("the input is empty")),
        (Some(Signature::Y4m), _) => Container::Y4m,
        (Some(Signature::Jpeg), _) => Container::Mjpeg,
        (Some(Signature::Png | Signature::Bmp | Signature::Pnm | Signature::WebP), _) => Container::Pictures,
        (Some(Signature::Heic), _) => return Err(Error::Unsupported(Signature::HEIC.into())),
        (Some(Signature::Tiff), _) => {
            let copy = path.is_none().then(|| tiff::copy_from_pipe(from(head.text))).transpose()?;
            let pages = path.or(copy.as_deref()).map(Path::to_owned);
            return Still::or_itself(Sequence::new(name, pages.into_iter().collect(), copy)?);
        }
        (None, Some((format, size))) => Container::Raw(request.layout(format, size)?),
        (None, None) if request.format == Some(Encoding::Mjpeg) => Container::Mjpeg,
        (Some(Signature::Mp4 | Signature::Movie) | None, _) => {
            let input = path.map_or_else(|| Input::Pipe(Box::new(from(0))), |path| Input::File(path.into()));
            let movie = Movie::open(name, input).map_err(|error| explain(error, &head, path.is_some()))?;
            return Ok(Box::new(movie));
        }
    };
    let Some(origin) = origin else {
        return Ok(Box::new(Stream::from_pipe(name, from(head.text), container)?));
    };
    let stream = Stream::from_file(name, file, origin + head.text as u64, container)?;
    if matches!(container, Container::Mjpeg | Container::Pictures) {
        Still::or_itself(stream)
    } else {
        Ok(Box::new(stream))
    }
}

/// Adds what the start of the input says to the reason why ffmpeg gave no frame of it.
fn explain(error: Error, head: &Head, can_seek: bool) -> Error {
    match (head.signature(), &error) {
        (None, Error::Invalid(_) | Error::NoProgram { .. }) => Error::Invalid(format!(
            "it starts with {}, which is no video or picture that framescope knows; for raw frames give \
             --format and --size. As a movie: {error}",
            quoted(&head.bytes)
        )),
        (Some(Signature::Mp4), Error::Invalid(_)) if !can_seek => Error::Invalid(format!(
            "{error}. An MP4 with its index at the end cannot be piped; name its file"
        )),
        _ => error,
    }
}
