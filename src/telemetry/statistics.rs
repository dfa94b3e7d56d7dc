//! The latest times of each step, the losses, and how the source and the machine have been.

use std::{
    collections::VecDeque,
    time::{Duration, Instant},
};

use super::{
    Event, EventSink, Gap, Health, Loss, Losses, Outages, Span, Spread, Stalls, Step,
    losses::{longest_usual_silence, longest_usual_wait},
    series::{Series, push_bounded},
};

/// The waits that tell a source's usual pace, and the fewest that can.
const PACE_WAITS: (usize, usize) = (15, 3);
/// More than a window's frames have between two of its updates.
const MOST_UNSHOWN: usize = 4096;

/// How the frames are being worked on, which says what more could be tried.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Effort {
    /// The frames that can be decoded at once.
    pub decoders: usize,
    pub has_spare_cores: bool,
    pub has_better_simd: bool,
    pub is_comparing: bool,
}

/// What the threads have measured. The user may reset it at any time.
#[derive(Default)]
pub struct Statistics {
    /// The frames lost.
    pub lost: Losses,
    pub(crate) effort: Effort,
    pub(super) outages: Outages,
    pub(super) stalls: Stalls,
    pub(super) series: [Series; Step::ALL.len()],
    /// How long the source took over each frame, good or not. Those of a camera or a pipe leave out its gaps.
    pub(super) waits: Series,
    /// The latest losses and gaps.
    pub(super) troubles: VecDeque<Event>,
    pub(super) health: VecDeque<(Instant, Health)>,
    last_waits: VecDeque<Duration>,
    history: usize,
    trace: Option<EventSink>,
    /// The events that the window has yet to get, if there is one.
    unshown: Option<VecDeque<Event>>,
    /// Whether a result that is not taken in time is no loss.
    is_headless: bool,
}

impl Statistics {
    /// Keeps the times of the last `history` frames, and passes every event on to `trace`.
    pub fn new(history: usize, trace: Option<EventSink>) -> Self {
        Self { history, trace, ..Self::default() }
    }

    /// Also keeps the events for [`take_unshown`](Self::take_unshown).
    pub(crate) fn for_window(self) -> Self {
        Self { unshown: Some(VecDeque::new()), ..self }
    }

    pub(crate) fn headless(self) -> Self {
        Self { is_headless: true, ..self }
    }

    pub(crate) fn trace(&self) -> Option<EventSink> {
        self.trace.clone()
    }

    pub(crate) fn take_unshown(&mut self) -> Vec<Event> {
        self.unshown.iter_mut().flat_map(|events| events.drain(..)).collect()
    }

    fn tell(&mut self, event: Event) {
        if !matches!(event, Event::Step(_)) {
            push_bounded(&mut self.troubles, self.history, event.clone());
        }
        self.unshown.iter_mut().for_each(|events| push_bounded(events, MOST_UNSHOWN, event.clone()));
        self.trace.iter().for_each(|trace| trace(event.clone()));
    }

    /// Notes that `step` of frame `frame` took `duration` from `start`.
    pub fn record(&mut self, step: Step, frame: u64, start: Instant, duration: Duration) {
        self.series[step as usize].add(start + duration, duration, self.history);
        self.tell(Event::Step(Span { step, frame, start, duration }));
    }

    /// How many frames have been through `step`.
    pub fn count(&self, step: Step) -> u64 {
        self.series[step as usize].count
    }

    pub(crate) fn lose(&mut self, cause: Loss, count: u64, at: Instant) {
        if count > 0 && !(cause == Loss::Display && self.is_headless) {
            *self.lost.of(cause) += count;
            self.tell(Event::Lost(cause, count, at));
        }
    }

    /// Which step is why a frame was replaced before it was taken: the one that holds each frame longer.
    pub(crate) fn busiest(&self, was_compressed: bool) -> Loss {
        let last = |step: Step| self.series[step as usize].latest.back().map(|last| last.1);
        let decoding = last(Step::Decode).map(|time| time / self.effort.decoders.max(1) as u32);
        let processing = last(Step::Processing).unwrap_or_default() + last(Step::Race).unwrap_or_default();
        if was_compressed && decoding.is_none_or(|time| time > processing) {
            Loss::Decode
        } else {
            Loss::Processing
        }
    }

    /// Notes that a source took `wait` until `end` over `frames`, of which it may have lost all but one.
    ///
    /// `period` is what it claims for one. A source that `is_live` keeps its own time, and a file is waited for
    /// only while it is read.
    pub(crate) fn note_wait(
        &mut self,
        end: Instant,
        wait: Duration,
        frames: u32,
        period: Option<Duration>,
        is_live: bool,
    ) {
        let each = wait / frames;
        let usual = Spread::of(self.last_waits.iter().copied())
            .filter(|_| self.last_waits.len() >= PACE_WAITS.1)
            .map(|spread| Duration::from_secs_f64(spread.median_ms / 1e3).max(period.unwrap_or_default()));
        push_bounded(&mut self.last_waits, PACE_WAITS.0, each);
        let is_late = usual.is_some_and(|usual| each > longest_usual_wait(usual));
        let is_outage = wait > longest_usual_silence(usual.or(period).unwrap_or(wait));
        if is_late && !(is_outage && is_live) {
            self.stalls.extend([wait]);
            self.tell(Event::Gap(Gap::Stall, end - wait, wait));
        }
        if !is_live || !(is_late || is_outage) {
            self.waits.add(end, each, self.history);
        }
    }

    pub(crate) fn count_outage(&mut self, end: Instant, duration: Duration, frames: u64) {
        self.outages.extend([duration]);
        // A recording's gap is longer than its replay, and may be longer than the clock has run.
        self.tell(Event::Gap(Gap::Outage, end.checked_sub(duration).unwrap_or(end), duration));
        self.lose(Loss::Outage, frames, end);
    }

    pub(crate) fn note_health(&mut self, at: Instant, health: Health) {
        push_bounded(&mut self.health, self.history, (at, health));
    }

    /// Forgets the times, and keeps the counts.
    pub fn restart_rates(&mut self) {
        self.series.iter_mut().for_each(|series| series.latest.clear());
    }

    /// Forgets the times and the losses.
    pub fn reset(&mut self) {
        let Self { history, trace, unshown, is_headless, .. } = std::mem::take(self);
        *self = Self { history, trace, unshown, is_headless, ..Self::default() };
    }
}
