//! Records a source as Y4M, on a thread of its own.
//!
//! Packed and interleaved YUV is stored as planes and MJPEG as its decoded planes. No sample changes,
//! so a replay gives the same results. Frames are written whole and in order, with no index at the end,
//! so a file that is cut short keeps all of its whole frames.

use std::{
    fs::{self, File},
    io::{self, Write},
    path::{Path, PathBuf},
    sync::{
        Arc,
        atomic::{AtomicU64, Ordering},
    },
    thread::JoinHandle,
};

use crossbeam_channel::{Receiver, Sender, TrySendError, bounded};

use super::{Picture, Pool, Pooled};
use crate::{
    image::{Channel, Frame, FrameLayout, FrameView, PixelFormat},
    kernels::Cpu,
    source::{Packet, Rate, stream::y4m},
};

/// The frames that can wait for the disk: half a second of a usual camera.
const QUEUE: usize = 16;

/// `None` ends the recording.
type Message = Option<(Arc<Pooled<Packet>>, Rate)>;

/// How far a recording has got.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Recorded {
    /// The frames in the file.
    pub frames: u64,
    /// The frames left out because the disk was behind.
    pub skipped: u64,
}

/// The capture thread's end of a recording.
#[derive(Clone)]
pub(super) struct Tap {
    queue: Sender<Message>,
    counts: Arc<[AtomicU64; 2]>,
}

impl Tap {
    pub fn offer(&self, packet: Arc<Pooled<Packet>>, rate: Rate) {
        if let Err(TrySendError::Full(_)) = self.queue.try_send(Some((packet, rate))) {
            self.counts[1].fetch_add(1, Ordering::Relaxed);
        }
    }
}

/// A recording in progress. It is finished by [`finish`](Self::finish), or by being dropped.
pub struct Recorder {
    path: PathBuf,
    tap: Tap,
    writer: Option<JoinHandle<io::Result<()>>>,
}

impl Recorder {
    /// Starts a recording in `file`, which is empty and is at `path`. It keeps the first `most` frames.
    pub fn start(path: &Path, file: File, most: Option<u64>) -> io::Result<Self> {
        let (queue, frames) = bounded(QUEUE);
        let tap = Tap { queue, counts: Arc::default() };
        let counts = Arc::clone(&tap.counts);
        let writer = std::thread::Builder::new()
            .name("recorder".into())
            .spawn(move || write(file, &frames, most, &counts[0]))?;
        Ok(Self { path: path.into(), tap, writer: Some(writer) })
    }

    pub(super) fn tap(&self) -> Tap {
        self.tap.clone()
    }

    /// The file.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// How far it has got.
    pub fn progress(&self) -> Recorded {
        let [frames, skipped] = self.tap.counts.each_ref().map(|count| count.load(Ordering::Relaxed));
        Recorded { frames, skipped }
    }

    /// Whether it has stopped by itself. [`finish`](Self::finish) says why.
    pub fn has_failed(&self) -> bool {
        self.writer.as_ref().is_some_and(JoinHandle::is_finished)
    }

    /// Writes the frames that are waiting, and says in a sentence how it went.
    pub fn finish(mut self) -> Result<String, String> {
        let result = self.stop();
        let (Recorded { frames, skipped }, path) = (self.progress(), self.path.display());
        let losses = if skipped > 0 {
            format!("; {skipped} more were left out, as the disk could not keep up")
        } else {
            String::new()
        };
        match result {
            Ok(()) if frames == 0 => {
                if self.path.metadata().is_ok_and(|file| file.is_file() && file.len() == 0) {
                    fs::remove_file(&self.path).ok();
                }
                Ok("No frame came, so nothing was recorded.".into())
            }
            Ok(()) => Ok(format!("Recorded {frames} frames to {path}{losses}.")),
            Err(error) => {
                Err(format!("the recording stopped: {error}; {path} keeps {frames} whole frames{losses}"))
            }
        }
    }

    fn stop(&mut self) -> io::Result<()> {
        let Some(writer) = self.writer.take() else { return Ok(()) };
        self.tap.queue.send(None).ok();
        writer.join().unwrap_or_else(|_| Err(io::Error::other("its thread crashed")))
    }
}

impl Drop for Recorder {
    fn drop(&mut self) {
        self.stop().ok();
    }
}

fn write(
    mut file: File,
    queue: &Receiver<Message>,
    most: Option<u64>,
    written: &AtomicU64,
) -> io::Result<()> {
    let (decoded, mut planar) = (Pool::default(), Frame::default());
    let (mut first_header, mut length) = (None, 0);
    for (packet, rate) in queue.iter().map_while(|message| message) {
        if most == Some(written.load(Ordering::Relaxed)) {
            continue;
        }
        // The processing thread counts a JPEG that does not decode.
        let Ok(picture) = Picture::new(packet, &decoded) else { continue };
        rearrange(picture.frame(), &mut planar).map_err(io::Error::other)?;
        let header = y4m::header(planar.layout().format(), planar.layout().size(), planar.color, rate);
        let header = header.ok_or_else(|| io::Error::other("Y4M cannot hold this format"))?;
        if *first_header.get_or_insert_with(|| header.clone()) != header {
            return Err(io::Error::other("the source changed its mode"));
        }
        let parts = [if length == 0 { header.as_bytes() } else { &[] }, y4m::FRAME_LINE, planar.bytes()];
        parts.iter().try_for_each(|part| file.write_all(part)).inspect_err(|_| drop(file.set_len(length)))?;
        length += parts.iter().map(|part| part.len() as u64).sum::<u64>();
        written.fetch_add(1, Ordering::Relaxed);
    }
    Ok(())
}

/// Copies `frame` to the format that Y4M stores its samples in.
fn rearrange(frame: FrameView<'_>, stored: &mut Frame) -> crate::Result<()> {
    let format = match frame.format() {
        PixelFormat::Yuyv | PixelFormat::Uyvy => PixelFormat::Yuv422,
        PixelFormat::Nv12 | PixelFormat::Nv21 => PixelFormat::I420,
        _ => return stored.copy_from(frame),
    };
    stored.reshape(FrameLayout::new(format, frame.size())?, frame.color());
    let mut planes = stored.planes_mut().zip([Channel::Y, Channel::U, Channel::V]);
    planes.try_for_each(|(plane, channel)| Cpu::new().extract(frame, channel, plane))
}
