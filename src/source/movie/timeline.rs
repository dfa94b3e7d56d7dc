//! When each of a movie's frames is shown, from a pass over its packets that decodes nothing.

use std::{
    io::{BufRead, BufReader},
    path::Path,
};

use crossbeam_channel::{Receiver, bounded};

use super::command::{self, Start};
use crate::source::{
    Rate, Result,
    helper::{Helper, Wiring},
};

/// Times are printed to the microsecond.
const TOLERANCE: f64 = 2e-6;
/// How much earlier to seek if a container's seek lands after its key frame.
const SECOND_TRY: f64 = 5.0;

pub(super) struct Timeline {
    /// Each frame's time in seconds, in order, and whether decoding can start at it.
    frames: Vec<(f64, bool)>,
    /// Whether these are the times of decoding, as in AVI, which run a constant ahead.
    is_early: bool,
    /// The packets, which are counted even if they have no usable times.
    packets: u64,
}

impl Timeline {
    /// Starts the pass, which lasts as long as the helper is kept.
    pub fn survey(file: &Path) -> Result<(Helper, Receiver<Self>)> {
        let (ffprobe, lines) = Helper::start(command::ffprobe(file), "ffmpeg", Wiring::Output, |_| ())?;
        let (done, timeline) = bounded(1);
        std::thread::spawn(move || done.send(Self::of(BufReader::new(lines).lines().map_while(Result::ok))));
        Ok((ffprobe, timeline))
    }

    /// From lines such as `0.033333,0.000000,K_`.
    fn of(lines: impl Iterator<Item = String>) -> Self {
        let packet = |line: String| {
            let [shown, decoded, flags] = line.split(',').take(3).collect::<Vec<_>>().try_into().ok()?;
            let is_discarded = flags.contains('D');
            (!is_discarded)
                .then(|| ([shown, decoded].map(|time| time.parse::<f64>().ok()), flags.contains('K')))
        };
        let packets: Vec<_> = lines.filter_map(packet).collect();
        let by = |clock: usize| {
            packets.iter().map(|(times, is_key)| Some((times[clock]?, *is_key))).collect::<Option<Vec<_>>>()
        };
        let (is_early, mut frames) =
            by(0).map_or_else(|| (true, by(1).unwrap_or_default()), |frames| (false, frames));
        frames.sort_by(|a, b| a.0.total_cmp(&b.0));
        // Joined recordings restart their clock, and some frames share a time.
        let runs_forward = packets.iter().filter_map(|(times, _)| times[1]).is_sorted();
        if !runs_forward || !frames.is_sorted_by(|a, b| a.0 + 2.0 * TOLERANCE < b.0) {
            frames.clear();
        }
        Self { frames, is_early, packets: packets.len() as u64 }
    }

    /// Makes it start with the first frame that could be decoded, which has this time.
    pub fn starting_at(mut self, first: Option<f64>) -> Self {
        if let (true, Some(first), Some(&(own, _))) = (self.is_early, first, self.frames.first()) {
            self.frames.iter_mut().for_each(|frame| frame.0 += first - own);
        }
        let undecodable =
            self.frames.partition_point(|frame| first.is_some_and(|first| frame.0 < first - TOLERANCE));
        self.frames.drain(..undecodable);
        self.packets -= undecodable as u64;
        self.verify(0, first);
        self
    }

    /// Whether frame `index` has this time.
    pub fn agrees(&self, index: u64, seconds: Option<f64>) -> bool {
        self.frames
            .get(index as usize)
            .zip(seconds)
            .is_some_and(|(frame, seconds)| (frame.0 - seconds).abs() < TOLERANCE)
    }

    /// Gives up the times unless frame `index`, counted as it was decoded, has this one.
    pub fn verify(&mut self, index: u64, seconds: Option<f64>) {
        if !self.agrees(index, seconds) {
            self.frames.clear();
        }
    }

    pub fn frame_count(&self) -> u64 {
        self.packets
    }

    /// The mean rate, or the `stated` one if that is within 1% of it.
    pub fn rate(&self, stated: Option<Rate>) -> Option<Rate> {
        let [(first, _), .., (last, _)] = self.frames[..] else { return stated };
        let fps = (self.frames.len() - 1) as f64 / (last - first);
        stated
            .filter(|stated| (stated.fps() / fps - 1.0).abs() < 0.01)
            .or(Rate::new((100.0 * fps).round() as u32, 100))
    }

    /// Whether no key frame lies after frame `from` and up to `to`, so that reading on is as quick as a seek.
    pub fn is_straight_on(&self, from: u64, to: u64) -> bool {
        self.frames
            .get(from as usize + 1..=to as usize)
            .is_none_or(|between| between.iter().all(|frame| !frame.1))
    }

    /// The ways to have frame `index` come first, from the quickest to the surest.
    pub fn starts(&self, index: u64) -> Vec<Start> {
        let Some(earlier @ [.., (time, _)]) = self.frames.get(..=index as usize).filter(|_| index > 0) else {
            return Vec::new();
        };
        let key_frame = earlier[1..].iter().rfind(|frame| frame.1).map(|frame| frame.0);
        let seeks = key_frame
            .into_iter()
            .flat_map(|key| [key + TOLERANCE, key - SECOND_TRY])
            .filter(|&seconds| seconds > earlier[0].0);
        let first_frame = f64::midpoint(earlier[earlier.len() - 2].0, *time).max(time - 1e-3);
        seeks.map(Some).chain([None]).map(|key_frame| Start { key_frame, first_frame }).collect()
    }
}
