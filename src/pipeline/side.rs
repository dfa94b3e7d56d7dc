//! One set of parameters at work on a session's frames: the user's own, or those pinned for comparison.

use std::{
    sync::Arc,
    time::{Duration, Instant},
};

use super::{Analysis, Analyzer, DecodedFrame, Error, Params, Pool, Pooled, Wanted, pace::Pace};

pub(super) type Outcome = Result<Arc<Pooled<Analysis>>, Error>;

/// Each side has its own planes, which may differ in size.
#[derive(Default)]
pub(super) struct Side {
    pub analyzer: Analyzer,
    analyses: Pool<Analysis>,
    /// Its time on a frame that is in the cache already, which is the same for both sides.
    pub warm_pace: Pace,
}

impl Side {
    pub fn new(analyzer: Analyzer) -> Self {
        Self { analyzer, ..Self::default() }
    }

    /// Also says how long it took.
    pub fn analyze(&mut self, frame: &DecodedFrame, params: &Params, wanted: &Wanted) -> (Outcome, Duration) {
        let (mut analysis, started) = (self.analyses.take(), Instant::now());
        let outcome = self.analyzer.rerun(frame.view(), params, wanted, &mut analysis);
        (outcome.map(|()| Arc::new(analysis)), started.elapsed())
    }

    /// Analyses the same frame again, only to time it.
    pub fn time_again(&mut self, frame: &DecodedFrame, params: &Params, wanted: &Wanted) -> Duration {
        let (_, time) = self.analyze(frame, params, wanted);
        self.warm_pace.add(time);
        time
    }
}
