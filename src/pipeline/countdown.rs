//! When a run is over. `analyze`, `profile` and the window all ask here.

use std::time::{Duration, Instant};

use super::{RunState, Status};

/// How long a run with a limit waits for a good frame, unless the source's rate is slower still.
const PATIENCE: Duration = Duration::from_secs(10);

/// Where a run is to stop by itself.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub(crate) struct RunLimit {
    /// After this many frames have been processed.
    pub frames: Option<u64>,
    /// This long after the first of them, since opening a source is not part of the run.
    pub duration: Option<Duration>,
}

impl RunLimit {
    /// Whether the run ends by itself, so that nobody may be there to mend a fault.
    pub fn is_set(self) -> bool {
        self != Self::default()
    }
}

/// Why a run ended without what it was asked for.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error, serde::Serialize, serde::Deserialize)]
#[error("{0}")]
pub(crate) struct Fault(pub String);

/// Follows a run towards its end.
pub(crate) struct Countdown {
    limit: RunLimit,
    /// The frames processed, from every source of the run.
    frames: u64,
    first_frame: Option<Instant>,
    /// When the last of them was, and the source's processed and damaged frames by then.
    latest: (Instant, u64, u64),
}

impl Countdown {
    /// Starts now.
    pub fn new(limit: RunLimit) -> Self {
        Self { limit, frames: 0, first_frame: None, latest: (Instant::now(), 0, 0) }
    }

    /// How long it is since the last good frame.
    pub fn wait(&self) -> Duration {
        self.latest.0.elapsed()
    }

    /// The time that the run has left, once it has begun.
    pub fn remaining(&self) -> Option<Duration> {
        Some(self.limit.duration?.saturating_sub(self.first_frame?.elapsed()))
    }

    /// Says that no frame was to be expected until now, as in a pause.
    pub fn excuse_silence(&mut self) {
        self.latest.0 = Instant::now();
    }

    /// How the run has ended, if it has.
    pub fn check(&mut self, state: &RunState) -> Option<Result<(), Fault>> {
        let progress = &state.progress;
        if progress.processed != self.latest.1 {
            self.frames += progress.processed.saturating_sub(self.latest.1);
            self.latest = (Instant::now(), progress.processed, progress.damaged);
            self.first_frame = self.first_frame.or((self.frames > 0).then(Instant::now));
        }
        let is_time = self.remaining() == Some(Duration::ZERO);
        match &state.status {
            _ if self.limit.frames.is_some_and(|most| self.frames >= most) => Some(Ok(())),
            Status::Ended if progress.is_drained() => Some(Ok(())),
            Status::Failed(why) if progress.is_drained() => Some(Err(Fault(why.clone()))),
            Status::Failed(why) | Status::Retrying(why) if is_time => Some(Err(Fault(why.clone()))),
            _ if is_time => Some(Ok(())),
            _ => self.has_waited_enough(state).then(|| Err(Fault(self.cause_of_wait(state)))),
        }
    }

    fn has_waited_enough(&self, state: &RunState) -> bool {
        let progress = &state.progress;
        let period = state.source.as_ref().and_then(|info| info.mode.rate).map(|rate| rate.period());
        let patience = PATIENCE.max(3 * period.unwrap_or_default());
        let is_working =
            progress.damaged == self.latest.2 && (progress.cannot_stall || !progress.is_drained());
        let could_go_on_for_ever = self.limit.is_set() && self.remaining().is_none();
        could_go_on_for_ever
            && !is_working
            && self.wait() > patience.max(self.limit.duration.unwrap_or_default())
    }

    /// Why there has been no good frame for a while.
    pub fn cause_of_wait(&self, state: &RunState) -> String {
        let seconds = self.wait().as_secs();
        match &state.status {
            Status::Retrying(why) => format!("no frames have come for {seconds} seconds: {why}"),
            _ if state.progress.damaged > self.latest.2 => {
                format!(
                    "only damaged frames have come for {seconds} seconds: {}",
                    state.first_damage.as_deref().unwrap_or_default()
                )
            }
            _ => format!("no frames have come for {seconds} seconds"),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn frames_add_up_across_a_reset_of_the_statistics_and_a_change_of_source() {
        let (mut countdown, mut state) =
            (Countdown::new(RunLimit { frames: Some(5), duration: None }), RunState::default());
        for processed in [1, 3, 0, 1] {
            state.progress.processed = processed;
            state.statistics.reset();
            assert_eq!(countdown.check(&state), None);
        }
        state.progress.processed = 2;
        assert_eq!(countdown.check(&state), Some(Ok(())));
    }
}
