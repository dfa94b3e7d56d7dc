//! All that a run is still writing, so that any thread can finish it, however the run ends.

use std::{
    panic::{AssertUnwindSafe, catch_unwind},
    sync::Arc,
    thread::JoinHandle,
};

use parking_lot::{MappedMutexGuard, Mutex, MutexGuard};

use super::{Error, Recorder, Screenshot, Trace};
use crate::telemetry::SpanSink;

/// How a save went, in a sentence.
type Outcome = Result<String, Arc<Error>>;

/// A run's open outputs and its saves in progress. Clones share them.
#[derive(Clone, Default)]
pub struct Saves(Arc<Mutex<Unfinished>>);

#[derive(Default)]
struct Unfinished {
    recorder: Option<Recorder>,
    trace: Option<Trace>,
    screenshot: Option<Screenshot>,
    running: Vec<JoinHandle<()>>,
    untold: Vec<Outcome>,
    /// Failures that the window has shown. They still decide how the run ends.
    told: Vec<Outcome>,
}

impl Saves {
    /// Takes charge of the outputs that a run starts with.
    pub fn new(recorder: Option<Recorder>, trace: Option<Trace>, screenshot: Option<Screenshot>) -> Self {
        Self(Arc::new(Mutex::new(Unfinished { recorder, trace, screenshot, ..Unfinished::default() })))
    }

    /// What adds spans to the trace, if there is one.
    pub fn trace_sink(&self) -> Option<SpanSink> {
        self.0.lock().trace.as_ref().map(Trace::sink)
    }

    /// The screenshot that is to be taken, if any.
    pub fn screenshot(&self) -> Option<MappedMutexGuard<'_, Screenshot>> {
        MutexGuard::try_map(self.0.lock(), |unfinished| unfinished.screenshot.as_mut()).ok()
    }

    /// Asks `question` of the recording in progress, if any.
    pub fn recording<T>(&self, question: impl FnOnce(&Recorder) -> T) -> Option<T> {
        self.0.lock().recorder.as_ref().map(question)
    }

    /// Takes charge of a new recording, when there is none.
    pub fn start_recording(&self, recorder: Recorder) {
        self.0.lock().recorder = Some(recorder);
    }

    /// Finishes the recording in the background, and then calls `done`.
    pub fn stop_recording(&self, done: impl FnOnce() + Send + 'static) {
        let Some(recorder) = self.0.lock().recorder.take() else { return };
        recorder.stop();
        self.spawn(|| recorder.finish(), done);
    }

    /// Runs `save` in the background, and then calls `done`.
    pub fn spawn(
        &self,
        save: impl FnOnce() -> Result<String, Error> + Send + 'static,
        done: impl FnOnce() + Send + 'static,
    ) {
        let saves = self.clone();
        let thread = std::thread::spawn(move || {
            let outcome = catch_unwind(AssertUnwindSafe(save)).unwrap_or(Err(Error::Crashed));
            saves.0.lock().untold.push(outcome.map_err(Arc::new));
            done();
        });
        let running = &mut self.0.lock().running;
        running.retain(|thread| !thread.is_finished());
        running.push(thread);
    }

    /// How the saves went that have ended since the last call.
    pub fn news(&self) -> Vec<Outcome> {
        let Unfinished { untold, told, .. } = &mut *self.0.lock();
        told.extend(untold.iter().filter(|outcome| outcome.is_err()).cloned());
        std::mem::take(untold)
    }

    /// Finishes everything, whatever happens to any of it. Returns the news, and every failure of the run.
    pub fn finish(&self) -> Vec<Outcome> {
        self.stop_recording(|| ());
        let (trace, screenshot, running) = {
            let Unfinished { trace, screenshot, running, .. } = &mut *self.0.lock();
            (trace.take(), screenshot.take(), std::mem::take(running))
        };
        let last = [
            trace.and_then(|trace| trace.finish().transpose()),
            screenshot.and_then(|screenshot| screenshot.finish().err().map(Err)),
        ];
        running.into_iter().for_each(|thread| drop(thread.join()));
        let Unfinished { untold, told, .. } = &mut *self.0.lock();
        let last = last.into_iter().flatten().map(|outcome| outcome.map_err(Arc::new));
        told.drain(..).chain(untold.drain(..)).chain(last).collect()
    }
}
