//! All that a run is still writing, so that any thread can finish it, however the run ends.

use std::{
    panic::{AssertUnwindSafe, catch_unwind},
    sync::Arc,
    thread::JoinHandle,
};

use parking_lot::{MappedMutexGuard, Mutex, MutexGuard};

use super::{Error, LastPicture, Recorder, Trace, Video};
use crate::telemetry::EventSink;

/// How a save went, in a sentence.
type Outcome = Result<String, Arc<Error>>;

/// A run's open outputs and its saves in progress. Clones share them.
#[derive(Clone, Default)]
pub struct Saves(Arc<Mutex<Unfinished>>);

/// The outputs that are being written.
#[derive(Default)]
pub struct OpenOutputs {
    pub recorder: Option<Recorder>,
    pub trace: Option<Trace>,
    pub screenshot: Option<LastPicture>,
    /// The tiles, as they are at the end.
    pub picture: Option<LastPicture>,
    pub video: Option<Video>,
}

#[derive(Default)]
struct Unfinished {
    open: OpenOutputs,
    running: Vec<JoinHandle<()>>,
    untold: Vec<Outcome>,
    /// Failures that the window has shown. They still decide how the run ends.
    told: Vec<Outcome>,
}

impl Saves {
    /// Takes charge of the outputs that a run starts with.
    pub fn new(open: OpenOutputs) -> Self {
        Self(Arc::new(Mutex::new(Unfinished { open, ..Unfinished::default() })))
    }

    /// What adds events to the trace, if there is one.
    pub fn trace_sink(&self) -> Option<EventSink> {
        self.open().trace.as_ref().map(Trace::sink)
    }

    /// The open outputs. Hold them briefly, and use no other method meanwhile.
    pub fn open(&self) -> MappedMutexGuard<'_, OpenOutputs> {
        MutexGuard::map(self.0.lock(), |unfinished| &mut unfinished.open)
    }

    /// Asks `question` of the recording in progress, if any.
    pub fn recording<T>(&self, question: impl FnOnce(&Recorder) -> T) -> Option<T> {
        self.open().recorder.as_ref().map(question)
    }

    /// Finishes the recording in the background, and then calls `done`.
    pub fn stop_recording(&self, done: impl FnOnce() + Send + 'static) {
        let Some(recorder) = self.open().recorder.take() else { return };
        recorder.stop();
        self.spawn(|| recorder.finish(), done);
    }

    /// The same for the video.
    pub fn stop_video(&self, done: impl FnOnce() + Send + 'static) {
        let Some(video) = self.open().video.take() else { return };
        video.stop();
        self.spawn(|| video.finish(), done);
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
        self.stop_video(|| ());
        let OpenOutputs { trace, screenshot, picture, .. } = std::mem::take(&mut *self.open());
        let running = std::mem::take(&mut self.0.lock().running);
        let failure = |picture: Option<LastPicture>| picture?.finish().err().map(Err);
        let last =
            [trace.and_then(|trace| trace.finish().transpose()), failure(screenshot), failure(picture)];
        running.into_iter().for_each(|thread| drop(thread.join()));
        let Unfinished { untold, told, .. } = &mut *self.0.lock();
        let last = last.into_iter().flatten().map(|outcome| outcome.map_err(Arc::new));
        told.drain(..).chain(untold.drain(..)).chain(last).collect()
    }
}
