//! Records a source as Y4M.
//!
//! Packed and interleaved 8-bit YUV is stored as planes and MJPEG as its decoded planes. No sample changes,
//! so a replay gives the same results. Frames are written whole and in order, with no index at the end,
//! so a file that is cut short keeps all of its whole frames.

use std::{
    fmt::Write as _,
    io::{self, Write},
    path::Path,
    sync::Arc,
    time::{Duration, Instant},
};

use crossbeam_channel::Receiver;
use parking_lot::Mutex;

use super::{
    Destination, Error, FileKind,
    spool::{Outlet, Spool, Written},
};
use crate::{
    image::{Depth, Frame, FrameView},
    kernels::Cpu,
    pipeline::{Arrival, DecodedFrame, Params, Pool, Tap},
    source::{Colour, stream::y4m},
    telemetry::Outages,
};

/// The frames that can wait to be written: half a second of a usual camera.
const QUEUE: usize = 16;

/// How far a recording has got.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub struct Recorded {
    /// The frames in the file.
    pub frames: u64,
    /// The frames left out because the recorder was behind.
    pub skipped: u64,
}

/// What the capture thread, the writer and the owner of a recording share.
#[derive(Default)]
struct Log {
    /// Only its colour overrides matter.
    params: Params,
    frames: u64,
    /// The frames that the source lost or damaged.
    lost: u64,
    outages: Outages,
    decoding: Duration,
    writing: Duration,
}

/// A recording in progress.
pub struct Recorder {
    spool: Spool<Arrival>,
    log: Arc<Mutex<Log>>,
    most: u64,
}

impl Recorder {
    /// A recording cannot be made again, so it never replaces one.
    pub const KIND: FileKind = FileKind { name: "recording", recognise: None };

    /// Starts a recording of at most `most` frames, with the colour overrides of `params`.
    pub fn start(destination: Destination, params: &Params, most: Option<u64>) -> Result<Self, Error> {
        let log = Arc::new(Mutex::new(Log { params: params.clone(), ..Log::default() }));
        let (shared, most) = (Arc::clone(&log), most.unwrap_or(u64::MAX));
        let spool =
            Spool::start(destination, QUEUE, move |frames, output| write(output, frames, most, &shared))?;
        Ok(Self { spool, log, most })
    }

    /// Gives the frames from now on the colour overrides of `params`.
    pub fn follow(&self, params: &Params) {
        self.log.lock().params.clone_from(params);
    }

    /// What the capture thread offers its frames to.
    pub fn tap(&self) -> Tap {
        let (inlet, log, most, mut is_first) =
            (self.spool.inlet.clone(), Arc::clone(&self.log), self.most, true);
        Box::new(move |mut arrival| {
            let mut log = log.lock();
            if log.frames == most {
                return;
            }
            if !std::mem::take(&mut is_first) {
                log.lost += arrival.lost;
                log.outages.extend(arrival.outage);
            }
            (arrival.matrix, arrival.range) = (log.params.matrix, log.params.color_range);
            inlet.offer(arrival);
        })
    }

    /// The file.
    pub fn path(&self) -> &Path {
        self.spool.path()
    }

    /// How far it has got.
    pub fn progress(&self) -> Recorded {
        Recorded { frames: self.log.lock().frames, skipped: self.spool.inlet.dropped() }
    }

    /// Whether it has stopped by itself. [`finish`](Self::finish) says why.
    pub fn has_failed(&self) -> bool {
        self.spool.has_failed()
    }

    /// Takes no more frames.
    pub(super) fn stop(&self) {
        self.spool.inlet.close();
    }

    /// Writes the frames that are waiting, and says in a sentence how it went.
    pub fn finish(self) -> Result<String, Error> {
        let written = self.spool.finish();
        let (frames, path, missing) = (self.progress().frames, self.path().display(), self.missing());
        match written {
            Ok(Written::Nothing) => Ok("No frame came, so nothing was recorded.".into()),
            Ok(Written::Something) => Ok(format!("Recorded {frames} frames to {path}{missing}.")),
            Err(cause) => Err(Error::Partial {
                cause: cause.into(),
                kept: format!("the recording keeps {frames} whole frames{missing}"),
            }),
        }
    }

    /// A clause for each reason why frames are not in the file.
    fn missing(&self) -> String {
        let (log, skipped, mut text) = (self.log.lock(), self.spool.inlet.dropped(), String::new());
        let slowest = if log.decoding > log.writing { "decoding MJPEG" } else { "the disk" };
        let clauses = [
            (skipped > 0, format!("{skipped} more were left out, as {slowest} could not keep up")),
            (log.lost > 0, format!("the source lost or damaged {}", log.lost)),
            (log.outages.count > 0, format!("it had {}", log.outages)),
        ];
        for (_, clause) in clauses.iter().filter(|clause| clause.0) {
            write!(text, "; {clause}").ok();
        }
        text
    }
}

fn write(output: &mut Outlet, queue: &Receiver<Arrival>, most: u64, log: &Mutex<Log>) -> io::Result<Written> {
    let (decoded, mut planar, mut writer) = (Pool::default(), Frame::default(), y4m::Writer::default());
    let mut length = 0;
    for Arrival { packet, rate, time, matrix, range, .. } in queue.iter().filter(|_| log.lock().frames < most)
    {
        let taken = Instant::now();
        let Ok(frame) = DecodedFrame::new(packet, time, &decoded, Colour::Kept) else {
            log.lock().lost += 1;
            continue;
        };
        let decoding = taken.elapsed();
        rearrange(frame.view(), &mut planar).map_err(io::Error::other)?;
        planar.color = planar.color.overridden(matrix, range);
        let lines = writer.lines_before(&planar, rate, time)?;
        let parts = [lines.as_bytes(), planar.bytes()];
        let stored = parts.iter().try_for_each(|part| output.write_all(part));
        stored.inspect_err(|_| output.destination.cut_to(length))?;
        length += (lines.len() + planar.bytes().len()) as u64;

        let mut log = log.lock();
        log.frames += 1;
        log.decoding += decoding;
        log.writing += taken.elapsed() - decoding;
    }
    Ok(if length > 0 { Written::Something } else { Written::Nothing })
}

/// Copies `frame` to the format that Y4M stores its samples in.
fn rearrange(frame: FrameView<'_>, stored: &mut Frame) -> crate::Result<()> {
    let format = frame.format();
    if format.depth() == Depth::Byte && !format.is_rgb() {
        return Cpu::new().extract_planes(frame, stored);
    }
    stored.copy_from(frame)
}
