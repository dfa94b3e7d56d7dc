//! Pictures as an MP4, in which each lasts until the next was shown.
//!
//! They reach ffmpeg in an IVF stream, which has a time for every frame. So the duration is right even when
//! frames are left out, and a pause costs nothing to encode.

use std::{
    ffi::OsString,
    io::{self, Write},
    path::Path,
    process::Command,
    sync::{
        Arc,
        atomic::{AtomicU64, Ordering},
    },
    time::{Duration, Instant},
};

use crossbeam_channel::Receiver;
use parking_lot::Mutex;

use super::{
    Destination, Error, FileKind, Picture,
    spool::{Spool, Written},
};
use crate::{
    image::Size,
    source::{
        Dialect,
        helper::{Helper, Wiring},
    },
};

/// The pictures that can wait for the encoder.
const QUEUE: usize = 6;
/// An MP4 box that players skip and that no editor copies, so only an untouched export is ever replaced.
const MARK: &[u8; 25] = b"\0\0\0\x19freeframescope export";
/// A last picture that is on show for longer than this is written again, to give the video its end.
const LINGERING: Duration = Duration::from_millis(10);

/// A video in progress.
pub struct Video {
    spool: Spool<(Instant, Picture)>,
    frames: Arc<AtomicU64>,
    /// When it was stopped, which is how long its last picture lasts.
    end: Arc<Mutex<Option<Instant>>>,
}

impl Video {
    pub const KIND: FileKind = FileKind { name: "export", recognise: Some(|ends| ends.ends_with(MARK)) };

    /// Fails at once if there is no ffmpeg.
    pub fn start(destination: Destination) -> Result<Self, Error> {
        let failed = Error::writing(destination.path());
        let file = destination
            .working_file()
            .ok_or(io::Error::other("an MP4 cannot be written to a pipe"))
            .map_err(failed)?;
        let encoder = ffmpeg(Dialect::installed().map_err(io::Error::other).map_err(failed)?, &file);
        let (frames, end) = (Arc::<AtomicU64>::default(), Arc::<Mutex<Option<Instant>>>::default());
        let (counted, ended) = (Arc::clone(&frames), Arc::clone(&end));
        let spool = Spool::start(destination, QUEUE, move |pictures, output| {
            let Ok(first) = pictures.recv() else { return Ok(Written::Nothing) };
            let encoded = encode(encoder, |stream| feed(stream, first, pictures, &counted, &ended));
            encoded.inspect_err(|_| output.destination.cut_to(0))?;
            output.destination.append(MARK).map(|()| Written::Something)
        })?;
        Ok(Self { spool, frames, end })
    }

    /// Whether a picture would be taken now. If not, it is counted as left out, and need not be drawn.
    pub fn reserve(&self) -> bool {
        self.spool.inlet.has_room_or_drop()
    }

    /// Adds RGBA that was shown at `time`. Every picture has the size of the first, whose sides are even.
    pub fn add(&self, time: Instant, picture: Picture) {
        self.spool.inlet.offer((time, picture));
    }

    pub fn has_failed(&self) -> bool {
        self.spool.has_failed()
    }

    /// Takes no more pictures.
    pub fn stop(&self) {
        self.end.lock().get_or_insert_with(Instant::now);
        self.spool.inlet.close();
    }

    /// Waits for the encoder, and says in a sentence how it went.
    pub(super) fn finish(self) -> Result<String, Error> {
        self.stop();
        if self.spool.finish()? == Written::Nothing {
            return Err(Error::NotDrawn { path: self.spool.path().into(), kind: Self::KIND.name });
        }
        let behind = match self.spool.inlet.dropped() {
            0 => String::new(),
            count => format!("; {count} more were left out, as the encoder could not keep up"),
        };
        let (frames, path) = (self.frames.load(Ordering::Relaxed), self.spool.path().display());
        Ok(format!("Exported {frames} frames to {path}{behind}."))
    }
}

fn ffmpeg(dialect: Dialect, file: &Path) -> Command {
    // Behind `file:`, no name can be taken for an option or a protocol.
    let mut url = OsString::from("file:");
    url.push(file);
    let mut command = Command::new("ffmpeg");
    command.args([
        "-hide_banner",
        "-loglevel",
        "level+error",
        "-probesize",
        "32",
        "-f",
        "ivf",
        "-c:v",
        "rawvideo",
    ]);
    command.args(["-i", "pipe:0", dialect.fps_mode(), "passthrough", "-enc_time_base", "1:1000"]);
    command.args(["-vf", "scale=out_color_matrix=bt709,format=yuv420p", "-colorspace", "bt709"]);
    command.args(["-color_primaries", "bt709", "-color_trc", "bt709", "-preset", "ultrafast", "-crf", "20"]);
    command.args(["-movflags", "+faststart", "-f", "mp4", "-y"]).arg(url);
    command
}

fn encode(encoder: Command, feed: impl FnOnce(io::PipeWriter) -> io::Result<()>) -> io::Result<()> {
    let (intake, stream) = io::pipe()?;
    let (ffmpeg, mut output) =
        Helper::start(encoder, "ffmpeg", Wiring::Background(intake), |_| ()).map_err(io::Error::other)?;
    let fed = feed(stream);
    // It prints nothing, so this ends when it does.
    io::copy(&mut output, &mut io::sink())?;
    ffmpeg.failure().map_or(fed, |why| Err(io::Error::other(format!("ffmpeg failed: {why}"))))
}

fn feed(
    mut stream: impl Write,
    (start, mut picture): (Instant, Picture),
    later: &Receiver<(Instant, Picture)>,
    frames: &AtomicU64,
    end: &Mutex<Option<Instant>>,
) -> io::Result<()> {
    let Size { width, height } = picture.size;
    let sides = [width, height].map(|side| (side as u16).to_le_bytes()).concat();
    let milliseconds_and_count = [1000_u32, 1, 0, 0].map(u32::to_le_bytes).concat();
    stream.write_all(&[&b"DKIF\0\0\x20\0RGBA"[..], &sides, &milliseconds_and_count].concat())?;
    let mut earliest = 0;
    let mut write = |time: Instant, picture: &Picture| {
        let stamp = (time.saturating_duration_since(start).as_millis() as u64).max(earliest);
        earliest = stamp + 1;
        stream
            .write_all(&[&(picture.pixels.len() as u32).to_le_bytes()[..], &stamp.to_le_bytes()].concat())?;
        stream.write_all(&picture.pixels)
    };
    let mut time = start;
    loop {
        write(time, &picture)?;
        frames.fetch_add(1, Ordering::Relaxed);
        let Ok(next) = later.recv() else { break };
        (time, picture) = next;
    }
    let end = end.lock().filter(|&end| end > time + LINGERING);
    end.map_or(Ok(()), |end| write(end, &picture))
}
