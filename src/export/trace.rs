//! Each frame's steps as a Chrome trace, which Perfetto opens.

use std::{
    io::{self, BufWriter, Write},
    sync::Arc,
    time::{Duration, Instant},
};

use crossbeam_channel::Receiver;
use serde_json::json;

use super::{
    Destination, Error, FileKind,
    spool::{Spool, Written},
};
use crate::telemetry::{Span, SpanSink, Step};

const START: &str = "{\"traceEvents\":[";
/// The spans that can wait for the destination: a minute of a usual camera in the window.
const QUEUE: usize = 1 << 13;

/// A trace being written.
pub struct Trace(Spool<Span>);

impl Trace {
    /// Replaces only a file that starts as a trace does.
    pub const KIND: FileKind =
        FileKind { name: "trace", recognise: Some(|head| head.starts_with(START.as_bytes())) };

    /// Starts a trace, with one track for each step.
    pub fn start(destination: Destination) -> Result<Self, Error> {
        let origin = Instant::now();
        Spool::start(destination, QUEUE, move |spans, output| write(BufWriter::new(output), spans, origin))
            .map(Self)
    }

    /// What adds spans to it.
    pub fn sink(&self) -> SpanSink {
        let inlet = self.0.inlet.clone();
        // Ages overlap each other, which the spans of one track must not.
        Arc::new(move |span| {
            if span.step != Step::Age {
                inlet.offer(span);
            }
        })
    }

    /// Ends the file. Says so if it lacks some spans.
    pub(super) fn finish(self) -> Result<Option<String>, Error> {
        self.0.finish()?;
        let (dropped, path) = (self.0.inlet.dropped(), self.0.path().display());
        Ok((dropped > 0)
            .then(|| format!("{dropped} steps were left out of {path}, as it could not keep up.")))
    }
}

fn name_track(output: &mut impl Write, track: usize, step: Step) -> io::Result<()> {
    let name = json!({ "name": step.label() });
    write!(output, ",\n{}", json!({ "ph": "M", "pid": 1, "tid": track, "name": "thread_name", "args": name }))
}

fn write(mut output: impl Write, spans: &Receiver<Span>, origin: Instant) -> io::Result<Written> {
    let process = json!({ "ph": "M", "pid": 1, "name": "process_name", "args": { "name": "framescope" } });
    write!(output, "{START}\n{process}")?;
    Step::ALL.into_iter().try_for_each(|step| name_track(&mut output, step as usize + 1, step))?;
    let (microseconds, mut written) = (|time: Duration| time.as_nanos() as f64 / 1e3, Written::Nothing);
    // When each track of the decoders is free again.
    let mut decoders: Vec<Instant> = Vec::new();
    for Span { step, frame, start, duration } in spans {
        let mut track = step as usize + 1;
        if step == Step::Decode {
            let lane = decoders.iter().position(|&free| free <= start).unwrap_or(decoders.len());
            track += 100 * lane;
            if lane == decoders.len() {
                decoders.push(start);
                (lane > 0).then(|| name_track(&mut output, track, step)).transpose()?;
            }
            decoders[lane] = start + duration;
        }
        let event = json!({
            "ph": "X", "pid": 1, "tid": track, "name": step.label(), "args": { "frame": frame },
            "ts": microseconds(start.saturating_duration_since(origin)), "dur": microseconds(duration),
        });
        write!(output, ",\n{event}")?;
        // A run that processed no frame is not worth an earlier trace.
        if step == Step::Processing {
            written = Written::Something;
        }
    }
    output.write_all(b"\n]}\n")?;
    output.flush().map(|()| written)
}
