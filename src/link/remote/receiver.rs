//! Turns a board's batches into updates that the window can rely on, whatever was in them.

use std::{collections::VecDeque, io, sync::Arc, time::Duration};

use super::{
    shot::{Purpose, Shot},
    unpack::Unpacker,
    wire::{self, Batch, Piece, invalid},
};
use crate::{
    link::{Command, Update},
    pipeline::{Fault, Job, Status},
    source::camera::ControlKind,
    telemetry::{Event, Span},
};

const LONGEST_TEXT: usize = 400;
const LONGEST_LIST: usize = 1024;
const LONGEST_TIME: Duration = Duration::from_secs(86_400);
/// Every plane of an 8K frame of noise.
const LONGEST_EXACT: usize = 1 << 29;

/// One line, which can neither fill the window nor steer a terminal.
pub fn tame_text(text: &str) -> String {
    text.chars().map(|letter| if letter.is_control() { ' ' } else { letter }).take(LONGEST_TEXT).collect()
}

/// A figure that an axis can be drawn for.
pub fn tame_number(number: f64) -> f64 {
    if number.is_nan() { 0.0 } else { number.clamp(0.0, 1e9) }
}

/// What the window has asked on one connection. A board may only answer that.
#[derive(Default)]
pub struct Asked {
    jobs: VecDeque<(u64, Arc<Job>)>,
    fetches: usize,
    programs: usize,
}

impl Asked {
    pub fn note(&mut self, command: &Command) {
        match command {
            Command::SetJob(job) => {
                self.jobs.drain(..self.jobs.len().saturating_sub(wire::OPEN_JOBS));
                self.jobs.push_back((self.jobs.back().map_or(1, |last| last.0 + 1), Arc::new(job.clone())));
            }
            Command::Fetch(_) => self.fetches += 1,
            Command::WriteProgram(_) => self.programs += 1,
            _ => {}
        }
    }

    pub fn unanswered_fetches(&self) -> usize {
        self.fetches
    }
}

fn take_one(count: &mut usize) -> io::Result<()> {
    *count = count.checked_sub(1).ok_or_else(|| invalid("it answered what was not asked"))?;
    Ok(())
}

#[derive(Default)]
pub struct Receiver {
    unpacker: Unpacker,
    pieces: Vec<u8>,
}

impl Receiver {
    pub fn updates(&mut self, batch: Batch, asked: &parking_lot::Mutex<Asked>) -> io::Result<Vec<Update>> {
        let mut updates = batch.updates;
        updates.truncate(LONGEST_LIST);
        updates.iter_mut().for_each(tame);
        for _ in updates.iter().filter(|update| matches!(update, Update::Program(_))) {
            take_one(&mut asked.lock().programs)?;
        }
        let exact = batch.piece.map(|piece| self.assemble(&piece)).transpose()?.flatten();
        for shot in batch.preview.into_iter().chain(exact) {
            let job = asked.lock().jobs.iter().rfind(|job| job.0 == shot.job).map(|job| Arc::clone(&job.1));
            let is_fetched = shot.purpose == Purpose::Fetched;
            let result = self.unpacker.result(shot, job.ok_or_else(|| invalid("a result is of no job"))?)?;
            is_fetched.then(|| take_one(&mut asked.lock().fetches)).transpose()?;
            updates.push(if is_fetched { Update::Fetched(Ok(result)) } else { Update::Result(result) });
        }
        Ok(updates)
    }

    fn assemble(&mut self, piece: &Piece) -> io::Result<Option<Shot>> {
        if piece.is_first {
            self.pieces.clear();
        }
        if self.pieces.len() + piece.bytes.len() > LONGEST_EXACT {
            return Err(invalid("a frame is too large"));
        }
        self.pieces.extend_from_slice(&piece.bytes);
        piece.is_last.then(|| wire::decode(&std::mem::take(&mut self.pieces))).transpose()
    }
}

fn tame(update: &mut Update) {
    let text = |text: &mut String| *text = tame_text(text);
    match update {
        Update::Source(state) => {
            if let Status::Retrying(why) | Status::Failed(why) = &mut state.status {
                text(why);
            }
            state.warning.iter_mut().for_each(text);
            if let Some(info) = &mut state.info {
                info.notice.iter_mut().chain([&mut info.name]).for_each(text);
                info.modes.truncate(LONGEST_LIST);
            }
            state.controls.truncate(LONGEST_LIST);
            state.controls.retain(|control| !matches!(control.kind, ControlKind::Range { min, max, step } if min > max || step < 0));
            for control in &mut state.controls {
                text(&mut control.name);
                if let ControlKind::Menu(items) = &mut control.kind {
                    items.truncate(LONGEST_LIST);
                    items.iter_mut().for_each(|item| text(&mut item.1));
                }
            }
        }
        Update::Profile(profile) => {
            [&mut profile.source, &mut profile.verdict].into_iter().for_each(text);
            profile.nominal_fps = profile.nominal_fps.map(tame_number);
            profile.captured = profile.captured.min(u32::MAX.into());
            profile.lost.limit_to(u32::MAX.into());
        }
        Update::Events(events, points) => {
            events.truncate(LONGEST_LIST);
            points.truncate(LONGEST_LIST);
            for event in events {
                if let Event::Step(Span { duration, .. }) | Event::Gap(.., duration) = event {
                    *duration = LONGEST_TIME.min(*duration);
                }
            }
            for point in points {
                (point.count, point.mean) = (point.count.min(1 << 30), tame_number(point.mean));
                (point.sharpness, point.change) =
                    (point.sharpness.map(tame_number), point.change.map(tame_number));
            }
        }
        Update::Probe(probe) => probe.iter_mut().for_each(|probe| {
            probe.stored.truncate(4);
            probe.values.truncate(32);
        }),
        Update::Cameras(cameras) => {
            // Any other name could be a pipeline or a file, and end up in a preset or on the clipboard.
            let is_camera = |name: &str| {
                name.trim_start_matches("lib")
                    .strip_prefix("camera:")
                    .is_some_and(|index| index.parse::<u8>().is_ok())
            };
            cameras.retain(|camera| is_camera(&camera.0));
            cameras.truncate(LONGEST_LIST);
            cameras.iter_mut().for_each(|camera| text(&mut camera.1));
        }
        Update::Kernels(kernels) => kernels.truncate(LONGEST_LIST),
        Update::Recording(Some((line, _)))
        | Update::Gpu(Ok(line) | Err(line))
        | Update::Outcome(Ok(line) | Err(line))
        | Update::Ended(Err(Fault(line))) => text(line),
        Update::Program(program) => program.retain(|letter| letter == '\n' || !letter.is_control()),
        Update::Recording(None)
        | Update::Ended(Ok(()))
        | Update::Result(_)
        | Update::Fetched(_)
        | Update::Link(_) => {}
    }
}

/// Reads `stream` as a window does that has given one job for each detector, and counts the results.
#[cfg(any(fuzzing, test))]
pub fn read_all(mut stream: &[u8]) -> usize {
    use crate::pipeline::{Detector, Params};
    let (asked, mut receiver, mut results) =
        (parking_lot::Mutex::new(Asked::default()), Receiver::default(), 0);
    for detector in Detector::all() {
        let params = Params { detector, ..Params::default() };
        asked.lock().note(&Command::SetJob(Job { pinned: Some(params.clone()), params, ..Job::default() }));
        asked.lock().note(&Command::Fetch(0));
    }
    if wire::await_greeting(&mut stream) != Some(true) || wire::read::<wire::Hello>(&mut stream).is_err() {
        return 0;
    }
    while let Ok(updates) = wire::read(&mut stream).and_then(|batch| receiver.updates(batch, &asked)) {
        results +=
            updates.iter().filter(|update| matches!(update, Update::Result(_) | Update::Fetched(_))).count();
    }
    results
}
