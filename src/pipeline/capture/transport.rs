//! Pause, step and seek: which frame is to be delivered next.

#[derive(Default)]
pub(super) struct Transport {
    pub paused: bool,
    /// One frame is to be delivered despite the pause.
    pub owed: bool,
    /// Where to seek before the next read. Of many requests only the last is worth the seek.
    pub target: Option<u64>,
    /// The frame last asked for or delivered in this pause, which the window may not show yet.
    cursor: Option<u64>,
    backward: bool,
}

impl Transport {
    pub fn pause(&mut self, paused: bool) {
        *self = Self { paused, target: self.target, ..Self::default() };
    }

    pub fn seek(&mut self, index: u64) {
        (self.target, self.owed, self.backward) = (Some(index), self.paused, false);
        self.cursor = self.target.filter(|_| self.paused);
    }

    /// The source may have read past the frame that is `shown`, so a step is a seek from there.
    pub fn step(&mut self, shown: u64, backward: bool) {
        self.seek(self.cursor.unwrap_or(shown).saturating_add_signed(if backward { -1 } else { 1 }));
        self.backward = backward;
    }

    /// Carries a step back on past a damaged frame. Reading on does that for a step forward.
    pub fn pass_damaged(&mut self) {
        match self.cursor.filter(|_| self.owed && self.backward) {
            Some(cursor @ 1..) => self.step(cursor, true),
            _ => self.backward = false,
        }
    }

    /// Whether frame `index` is to be delivered.
    pub fn admits(&mut self, index: u64) -> bool {
        let is_owed = std::mem::take(&mut self.owed);
        if is_owed {
            self.cursor = Some(index);
        }
        is_owed || !self.paused
    }
}
