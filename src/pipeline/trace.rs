//! Writes each frame's steps as a Chrome trace, which Perfetto opens.

use std::{
    fs::File,
    io::{self, BufWriter, Write},
    sync::Arc,
    time::{Duration, Instant},
};

use parking_lot::Mutex;
use serde_json::json;

use super::Step;

/// A trace being written. Clones add to the same file.
#[derive(Clone)]
pub struct Trace {
    /// The first error replaces the writer, and waits for `finish`.
    output: Arc<Mutex<io::Result<BufWriter<File>>>>,
    origin: Instant,
}

impl Trace {
    /// Starts a trace in `file`, with one track for each step.
    pub fn new(file: File) -> io::Result<Self> {
        let mut output = BufWriter::new(file);
        let process =
            json!({ "ph": "M", "pid": 1, "name": "process_name", "args": { "name": "framescope" } });
        write!(output, "{{\"traceEvents\":[\n{process}")?;
        for step in Step::ALL {
            let name = json!({ "name": step.label() });
            let track =
                json!({ "ph": "M", "pid": 1, "tid": step as u8 + 1, "name": "thread_name", "args": name });
            write!(output, ",\n{track}")?;
        }
        Ok(Self { output: Arc::new(Mutex::new(Ok(output))), origin: Instant::now() })
    }

    pub(super) fn span(&self, step: Step, frame: u64, start: Instant, duration: Duration) {
        // Ages overlap each other, which the spans of one track must not.
        if step == Step::Age {
            return;
        }
        let microseconds = |time: Duration| time.as_nanos() as f64 / 1e3;
        let event = json!({
            "ph": "X", "pid": 1, "tid": step as u8 + 1, "name": step.label(), "args": { "frame": frame },
            "ts": microseconds(start.saturating_duration_since(self.origin)), "dur": microseconds(duration),
        });
        let mut output = self.output.lock();
        if let Ok(Err(error)) = output.as_mut().map(|output| write!(output, ",\n{event}")) {
            *output = Err(error);
        }
    }

    /// Ends the file, and reports any write that failed. Later spans are dropped.
    pub fn finish(&self) -> io::Result<()> {
        let mut output = std::mem::replace(&mut *self.output.lock(), Err(io::ErrorKind::BrokenPipe.into()))?;
        output.write_all(b"\n]}\n")?;
        output.flush()
    }
}
