//! Keeps the link busy without letting a queue form, and fits the pictures to what it carries.

use std::{
    collections::VecDeque,
    time::{Duration, Instant},
};

/// However long the round trip is.
const MOST_PICTURES: usize = 8;
const MOST_LIGHT_BATCHES: usize = 2;
/// Pictures get coarser if they take longer than this to send, and finer if they take less than half.
const PICTURE_TIME: Duration = Duration::from_millis(28);
/// The pictures in a row that it takes to change either way.
const PATIENCE: (i32, i32) = (3, 20);

/// How much of a picture is given up.
#[derive(Clone, Copy)]
pub struct Thrift {
    pub quality: u8,
    /// How much coarser than the screen it is.
    pub coarsening: f32,
}

/// The quality and the coarsening, from the finest picture to the smallest.
const LADDER: [(u8, f32); 9] =
    [(90, 1.0), (80, 1.0), (62, 1.0), (45, 1.0), (50, 1.4), (45, 2.0), (40, 2.8), (35, 4.0), (30, 6.0)];

/// What a batch carries.
#[derive(Clone, Copy, PartialEq)]
pub enum Load {
    Light,
    /// A preview of the frame with this index.
    Preview(u64),
    Piece,
}

pub struct Flow {
    unanswered: VecDeque<(Instant, Load)>,
    last_answer: Instant,
    /// The shortest that an answer has taken, which is the link's own delay both ways.
    round_trip: Option<Duration>,
    sending: Duration,
    rung: usize,
    /// Counts quick pictures up, and slow ones down.
    streak: i32,
}

impl Flow {
    pub fn new(now: Instant) -> Self {
        Self {
            unanswered: VecDeque::new(),
            last_answer: now,
            round_trip: None,
            sending: Duration::ZERO,
            rung: 3,
            streak: 0,
        }
    }

    pub fn has_room(&self) -> bool {
        let pictures = self.unanswered.iter().filter(|batch| batch.1 != Load::Light).count();
        // One is on the wire, one is being made, and the rest fill the round trip.
        let filling = self.round_trip.unwrap_or_default().div_duration_f32(self.sending.max(PICTURE_TIME));
        let most = MOST_PICTURES.min(2 + filling as usize);
        pictures < most && self.unanswered.len() < most + MOST_LIGHT_BATCHES
    }

    pub fn thrift(&self) -> Thrift {
        let (quality, coarsening) = LADDER[self.rung];
        Thrift { quality, coarsening }
    }

    /// How long a picture that is sent now should take to arrive.
    pub fn transit(&self) -> Duration {
        self.round_trip.unwrap_or_default() / 2 + self.sending
    }

    pub fn sent(&mut self, load: Load, now: Instant) {
        self.unanswered.push_back((now, load));
    }

    /// Notes the answer to the oldest batch. For a preview, gives its frame and how long it was on the wire.
    pub fn answered(&mut self, now: Instant) -> Option<(u64, Duration)> {
        let (sent, load) = self.unanswered.pop_front()?;
        let round_trip = *self.round_trip.insert(self.round_trip.unwrap_or(Duration::MAX).min(now - sent));
        // It had the wire from when it was sent, or from when the one before had left.
        let sending = now - std::mem::replace(&mut self.last_answer, now).max(sent + round_trip);
        let Load::Preview(frame) = load else { return None };
        self.sending = sending;
        self.streak = match sending {
            _ if sending > PICTURE_TIME => {
                self.streak.min(0) - if sending > 4 * PICTURE_TIME { PATIENCE.0 } else { 1 }
            }
            _ if sending < PICTURE_TIME / 2 => self.streak.max(0) + 1,
            _ => 0,
        };
        if self.streak <= -PATIENCE.0 || self.streak >= PATIENCE.1 {
            self.rung = self.rung.saturating_add_signed(-self.streak.signum() as isize).min(LADDER.len() - 1);
            self.streak = 0;
        }
        Some((frame, sending))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The pictures a second and the longest time from sending to answer, in the last of ten seconds on a link with
    /// a round trip of 40 ms.
    fn simulate(bytes_a_millisecond: f32) -> (usize, Duration, u8) {
        let (start, delay) = (Instant::now(), Duration::from_millis(40));
        let (mut flow, mut wire_free, mut answers) =
            (Flow::new(start), start, VecDeque::from([(start, start + delay)]));
        let (mut pictures, mut longest, mut due) = (0, Duration::ZERO, start);
        flow.sent(Load::Light, start);
        for now in (0..10_000).map(|ms| start + Duration::from_millis(ms)) {
            while let Some((sent, _)) = answers.pop_front_if(|answer| answer.1 <= now) {
                flow.answered(now);
                if now - start >= Duration::from_secs(9) {
                    (pictures, longest) = (pictures + 1, longest.max(now - sent));
                }
            }
            if now >= due && flow.has_room() {
                let Thrift { quality, coarsening } = flow.thrift();
                let bytes = 1500.0 * f32::from(quality) / coarsening.powi(2);
                wire_free = wire_free.max(now) + Duration::from_secs_f32(bytes / bytes_a_millisecond / 1e3);
                answers.push_back((now, wire_free + delay));
                flow.sent(Load::Preview(0), now);
                due = (due + Duration::from_micros(33_333)).max(now);
            }
        }
        (pictures, longest, flow.thrift().quality)
    }

    #[test]
    fn a_slower_link_gets_coarser_pictures_and_no_queue() {
        let [fast, slow, slowest] = [100_000.0, 2500.0, 125.0].map(simulate);
        assert!(fast.0 >= 29 && fast.2 == 90, "{fast:?}");
        for (pictures, longest, quality) in [slow, slowest] {
            assert!(
                pictures >= 24 && longest.as_millis() < 100 && quality < 90,
                "{pictures} {longest:?} {quality}"
            );
        }
    }
}
