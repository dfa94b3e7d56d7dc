//! Recognises a file or a pipe by its first bytes.

use std::{
    fs::File,
    io::{self, BufRead, BufReader, Cursor, IsTerminal, Read, Seek},
    path::Path,
};

use super::{
    Encoding, Error, Request, Result, Source,
    error::quoted,
    ffmpeg::Ffmpeg,
    pipe,
    still::Still,
    stream::{Container, Stream, y4m},
};

const PNG: &[u8] = b"\x89PNG\r\n\x1a\n";
const JPEG: &[u8] = b"\xFF\xD8\xFF";
/// How much text may stand before a stream: some camera tools print to the same output.
const MOST_LEADING_TEXT: u64 = 4096;

pub(super) fn open_path(path: &Path, request: &Request) -> Result<Box<dyn Source>> {
    let name = path.file_name().unwrap_or(path.as_os_str()).to_string_lossy();
    open(File::open(path)?, &name, Some(path), request)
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

fn open(mut file: File, name: &str, path: Option<&Path>, request: &Request) -> Result<Box<dyn Source>> {
    let origin = file.metadata()?.is_file().then(|| file.stream_position()).transpose()?;
    pipe::widen(&file);
    let mut input = BufReader::new(file.try_clone()?);
    let raw = request.raw_format().zip(request.size);
    let (skipped, head) = read_head(&mut input, raw.is_none())?;
    let unrecognised = format!(
        "it starts with {}, which is no video or picture that framescope knows; \
         for raw frames give --format and --size",
        quoted(if skipped.is_empty() { &head } else { &skipped })
    );

    let container = match raw {
        _ if head.is_empty() && skipped.is_empty() => return Err(Error::invalid("the input is empty")),
        _ if head.starts_with(y4m::SIGNATURE) => Container::Y4m,
        _ if head.starts_with(PNG) => {
            return Ok(Box::new(Still::read(name, Cursor::new(head).chain(input))?));
        }
        Some((format, size)) if !is_movie(&head) => Container::Raw(request.layout(format, size)?),
        _ if head.starts_with(JPEG) || request.format == Some(Encoding::Mjpeg) => Container::Mjpeg,
        _ => {
            return match path.filter(|_| origin.is_some()) {
                Some(path) => {
                    Ok(Box::new(Ffmpeg::open(name, path, (!is_movie(&head)).then_some(unrecognised))?))
                }
                None if is_movie(&head) => Err(Error::invalid(
                    "a movie cannot be read from a pipe; name its file, or pipe it through \
                     `ffmpeg -i - -f yuv4mpegpipe -`",
                )),
                None => Err(Error::Invalid(unrecognised)),
            };
        }
    };
    let Some(origin) = origin else {
        return Ok(Box::new(Stream::from_pipe(name, Cursor::new(head).chain(input), container)?));
    };
    let mut stream = Stream::from_file(name, file, origin + skipped.len() as u64, container)?;
    match stream.photograph()? {
        Some(jpeg) => Ok(Box::new(Still::from_jpeg(name, jpeg)?)),
        None => Ok(Box::new(stream)),
    }
}

/// Reads just enough to tell what follows. Returns any lines of text before that, and its first bytes.
fn read_head(input: &mut impl BufRead, skip_text: bool) -> io::Result<(Vec<u8>, Vec<u8>)> {
    let is_text =
        |bytes: &[u8]| bytes.iter().all(|byte| byte.is_ascii_graphic() || byte.is_ascii_whitespace());
    let (mut skipped, mut head) = (Vec::new(), Vec::new());
    loop {
        input.take(12_u64.saturating_sub(head.len() as u64)).read_to_end(&mut head)?;
        let room = MOST_LEADING_TEXT.saturating_sub(skipped.len() as u64);
        if !skip_text || room == 0 || head.starts_with(y4m::SIGNATURE) {
            return Ok((skipped, head));
        }
        if is_text(&head) && !head.contains(&b'\n') {
            input.take(room).read_until(b'\n', &mut head)?;
        }
        match head.iter().position(|&byte| byte == b'\n').filter(|&end| is_text(&head[..end])) {
            Some(end) => skipped.extend(head.drain(..=end)),
            None => return Ok((skipped, head)),
        }
    }
}

/// MP4 and QuickTime, Matroska and WebM, or AVI. `ffmpeg` is offered other files too.
fn is_movie(head: &[u8]) -> bool {
    head.get(4..8) == Some(b"ftyp")
        || head.starts_with(b"\x1A\x45\xDF\xA3")
        || head.get(8..12) == Some(b"AVI ")
}
