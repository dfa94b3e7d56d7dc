//! A run's events as a Chrome trace, which Perfetto opens.

use std::{
    io::{self, BufWriter, Write},
    sync::Arc,
    time::{Duration, Instant},
};

use crossbeam_channel::Receiver;
use serde_json::{Value, json};

use super::{
    Destination, Error, FileKind,
    spool::{Spool, Written},
};
use crate::telemetry::{Event, EventSink, Span, Step};

const START: &str = "{\"traceEvents\":[";
/// The events that can wait for the destination: several seconds of a usual camera on eight cores.
const QUEUE: usize = 1 << 14;

/// A trace being written.
pub struct Trace(Spool<Event>);

impl Trace {
    /// Replaces only a file that starts as a trace does.
    pub const KIND: FileKind =
        FileKind { name: "trace", recognise: Some(|head| head.starts_with(START.as_bytes())) };

    /// Starts a trace, with a track for each step, each thread that runs bands, and the troubles.
    pub fn start(destination: Destination) -> Result<Self, Error> {
        let origin = Instant::now();
        Spool::start(destination, QUEUE, move |events, output| write(BufWriter::new(output), events, origin))
            .map(Self)
    }

    /// What adds events to it.
    pub fn sink(&self) -> EventSink {
        let inlet = self.0.inlet.clone();
        // Ages overlap each other, which the spans of one track must not.
        Arc::new(move |event| {
            if !matches!(event, Event::Step(Span { step: Step::Age, .. })) {
                inlet.offer(event);
            }
        })
    }

    /// Ends the file. Says so if it lacks some events.
    pub(super) fn finish(self) -> Result<Option<String>, Error> {
        self.0.finish()?;
        let (dropped, path) = (self.0.inlet.dropped(), self.0.path().display());
        Ok((dropped > 0)
            .then(|| format!("{dropped} events were left out of {path}, as it could not keep up.")))
    }
}

struct Track {
    name: String,
    /// When its last slice ends.
    free_from: Instant,
}

/// Writes slices, each on a track of its name that is free then: Perfetto drops those that overlap.
struct Tracks<W> {
    output: W,
    origin: Instant,
    tracks: Vec<Track>,
}

impl<W: Write> Tracks<W> {
    /// One without a `duration` is an instant.
    fn add(
        &mut self,
        track: &str,
        name: &str,
        start: Instant,
        duration: Option<Duration>,
        args: Value,
    ) -> io::Result<()> {
        let end = start + duration.unwrap_or_default();
        let start = start.max(self.origin);
        let suits = |known: &Track| known.name == track && (duration.is_none() || known.free_from <= start);
        let index = self.tracks.iter().position(suits).map_or_else(|| self.open(track), Ok)?;
        self.tracks[index].free_from = end;
        let microseconds = |time: Duration| time.as_nanos() as f64 / 1e3;
        let mut event = json!({ "pid": 1, "tid": index + 1, "name": name, "args": args, "ts": microseconds(start - self.origin) });
        match duration {
            Some(_) => (event["ph"], event["dur"]) = ("X".into(), microseconds(end - start).into()),
            None => (event["ph"], event["s"]) = ("i".into(), "t".into()),
        }
        write!(self.output, ",\n{event}")
    }

    fn open(&mut self, name: &str) -> io::Result<usize> {
        self.tracks.push(Track { name: name.into(), free_from: self.origin });
        let title = json!({ "ph": "M", "pid": 1, "tid": self.tracks.len(), "name": "thread_name", "args": { "name": name } });
        write!(self.output, ",\n{title}").map(|()| self.tracks.len() - 1)
    }
}

fn write(mut output: impl Write, events: &Receiver<Event>, origin: Instant) -> io::Result<Written> {
    let process = json!({ "ph": "M", "pid": 1, "name": "process_name", "args": { "name": "framescope" } });
    write!(output, "{START}\n{process}")?;
    let (mut tracks, mut written) = (Tracks { output, origin, tracks: Vec::new() }, Written::Nothing);
    for event in events {
        match event {
            Event::Step(Span { step, frame, start, duration }) => {
                // A run that processed no frame is not worth an earlier trace.
                if step == Step::Processing {
                    written = Written::Something;
                }
                tracks.add(step.label(), step.label(), start, Some(duration), json!({ "frame": frame }))
            }
            Event::Band(rows, thread, start, duration) => {
                let track = format!("bands on {}", thread.name().unwrap_or("a thread"));
                tracks.add(
                    &track,
                    "band",
                    start,
                    Some(duration),
                    json!({ "first_row": rows.start, "rows": rows.len() }),
                )
            }
            Event::Lost(cause, frames, at) => {
                tracks.add("lost frames", &format!("lost: {cause}"), at, None, json!({ "frames": frames }))
            }
            Event::Gap(gap, start, duration) => {
                tracks.add("gaps", &gap.to_string(), start, Some(duration), json!({}))
            }
        }?;
    }
    tracks.output.write_all(b"\n]}\n")?;
    tracks.output.flush().map(|()| written)
}
