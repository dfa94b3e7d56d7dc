//! Puts frames on one steady clock across loops, seeks and reconnections, and accounts for the gaps.

use std::time::{Duration, Instant};

use crate::{
    source::{Kind, Packet, Rate},
    telemetry::longest_usual_silence,
};

/// A time in which a source gave no frame, too long to be its rate.
#[derive(Clone, Copy, Debug)]
pub(super) struct Outage {
    pub duration: Duration,
    /// The frames that a camera would have given, less those that have another cause.
    pub frames: u64,
}

/// A frame's place in time.
pub(super) struct Stamp {
    /// From the first frame.
    pub time: Duration,
    /// The same by the source's own clock or rate, wherever a loop or a seek has led.
    pub own_time: Duration,
    /// From the frame before.
    pub interval: Duration,
    /// The frames that the source lost or damaged since then.
    pub lost: u64,
    pub outage: Option<Outage>,
    /// The seeks, loops and reconnections so far.
    pub stretch: u64,
}

#[derive(Clone, Copy)]
struct Last {
    index: u64,
    stated: Option<Duration>,
    first_stated: Option<Duration>,
    first_captured: Instant,
    time: Duration,
    interval: Option<Duration>,
}

#[derive(Default)]
pub(super) struct Clock {
    last: Option<Last>,
    stretch: u64,
    /// The damaged frames since the last good one.
    pub damaged: u64,
    /// Whether the camera has been reopened since then.
    pub was_reopened: bool,
}

impl Clock {
    pub fn has_started(&self) -> bool {
        self.last.is_some()
    }

    /// Also numbers a camera's frame, so that every frame that is missing leaves a gap.
    pub fn stamp(&mut self, packet: &mut Packet, kind: Kind, rate: Option<Rate>) -> Stamp {
        let (damaged, was_reopened) =
            (std::mem::take(&mut self.damaged), std::mem::take(&mut self.was_reopened));
        let (captured, stated) = (packet.captured.unwrap_or_else(Instant::now), packet.time);
        let by_rate = rate.unwrap_or(Rate::USUAL).time_of(packet.index);
        let Some(last) = self.last else {
            let (index, time) = (packet.index, Duration::ZERO);
            self.last = Some(Last {
                index,
                stated,
                first_stated: stated,
                first_captured: captured,
                time,
                interval: None,
            });
            let own_time = if kind == Kind::Camera || stated.is_some() { time } else { by_rate };
            return Stamp { time, own_time, interval: time, lost: 0, outage: None, stretch: 0 };
        };

        let period = rate.map(Rate::period);
        let follows_on = packet.index == last.index.wrapping_add(1 + damaged);
        let by_its_own_clock =
            stated.zip(last.stated).filter(|_| follows_on).and_then(|(now, before)| now.checked_sub(before));
        let by_arrival = captured.saturating_duration_since(last.first_captured).saturating_sub(last.time);
        let interval = match kind {
            Kind::Camera => by_arrival,
            // A pipe may be filled faster than its frames were taken.
            Kind::Pipe => by_its_own_clock.unwrap_or(by_arrival.max(period.unwrap_or_default())),
            Kind::File | Kind::Synthetic => by_its_own_clock.or(period).unwrap_or_default(),
        };

        let usual = period.max(last.interval);
        let is_outage = was_reopened || usual.is_some_and(|usual| interval > longest_usual_silence(usual));
        let explained = u64::from(packet.missed) + damaged;
        let outage = is_outage.then(|| {
            let fps = rate.filter(|_| kind == Kind::Camera).map_or(0.0, Rate::fps);
            let due = (interval.as_secs_f64() * fps).round() as u64;
            Outage { duration: interval, frames: due.saturating_sub(1 + explained) }
        });
        let lost = explained + outage.map_or(0, |outage| outage.frames);
        if kind == Kind::Camera {
            packet.index = last.index + 1 + lost;
        }
        let time = last.time.saturating_add(interval);
        self.last = Some(Last { index: packet.index, stated, time, interval: Some(interval), ..last });
        self.stretch += u64::from(was_reopened || kind.is_on_demand() && !follows_on);
        let own_time = match stated.zip(last.first_stated) {
            _ if kind == Kind::Camera => time,
            Some((now, first)) => now.saturating_sub(first),
            None => by_rate,
        };
        Stamp { time, own_time, interval, lost, outage, stretch: self.stretch }
    }
}
