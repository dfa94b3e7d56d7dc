//! What to try, from only what this source and this machine offer.

use std::cmp::Reverse;

use super::{Conditions, Effort};
use crate::source::{Encoding, Kind, Mode, Rate, camera::Control};

/// A mode must be this much faster to be worth a change.
const WORTHWHILE: f64 = 1.2;

pub(super) struct Adviser<'a> {
    pub conditions: &'a Conditions<'a>,
    pub kind: Kind,
    pub effort: Effort,
    pub has_window: bool,
}

fn fps(mode: &Mode) -> f64 {
    mode.rate.map_or(0.0, Rate::fps)
}

/// `a, b or c`.
fn either(options: impl IntoIterator<Item = Option<String>>) -> Option<String> {
    let mut options: Vec<_> = options.into_iter().flatten().collect();
    let last = options.pop()?;
    Some(if options.is_empty() { last } else { format!("{} or {last}", options.join(", ")) })
}

impl Adviser<'_> {
    /// The flags for the largest and then fastest of the camera's modes that `suits`, given the present one.
    fn mode(&self, suits: impl Fn(&Mode, &Mode) -> bool) -> Option<String> {
        let source = self.conditions.source?;
        let (now, suitable) = (&source.mode, source.modes.iter().filter(|mode| suits(mode, &source.mode)));
        let rank = |mode: &&Mode| {
            (
                Reverse(mode.size.area().abs_diff(now.size.area())),
                mode.encoding == now.encoding,
                fps(mode) as u64,
            )
        };
        let Mode { encoding, size, rate } = suitable.max_by_key(rank)?;
        Some(format!(
            "--format {encoding} --size {size}{}",
            rate.map(|rate| format!(" --fps {rate}")).unwrap_or_default()
        ))
    }

    /// One with at most `share` of the pixels, and no slower.
    fn smaller_mode(&self, share: f64) -> Option<String> {
        let own = (self.kind == Kind::Synthetic).then(|| "a smaller --size".into());
        own.or(self.mode(|mode, now| {
            mode.size.area() as f64 <= share.min(0.8) * now.size.area() as f64 && fps(mode) >= fps(now)
        }))
    }

    fn more_threads(&self) -> Option<String> {
        self.effort.has_spare_cores.then(|| "more --threads".into())
    }

    /// Whether it is a camera that is plugged in here, which the modes that it lists show.
    fn is_plugged_in(&self) -> bool {
        self.kind == Kind::Camera && self.conditions.source.is_some_and(|source| !source.modes.is_empty())
    }

    pub fn on_decoding(&self, done_fps: f64) -> String {
        let raw = self.mode(|mode, now| {
            mode.encoding != Encoding::Mjpeg && mode.size == now.size && fps(mode) > WORTHWHILE * done_fps
        });
        let share = self.conditions.source.map_or(1.0, |source| done_fps / fps(&source.mode));
        let options = either([self.more_threads(), raw.or(self.smaller_mode(share))]);
        options.map_or("only smaller frames would help".into(), |options| format!("try {options}"))
    }

    /// `share` of the frames get through.
    pub fn on_processing(&self, share: f64) -> String {
        let when = |applies: bool, text: &str| applies.then(|| text.into());
        let options = either([
            when(self.effort.has_better_simd, "the best --simd"),
            self.more_threads(),
            when(self.effort.is_comparing, "ending the comparison"),
            self.smaller_mode(share),
            when(self.has_window, "fewer tiles and scopes"),
            when(true, "a region (--roi)"),
        ]);
        format!("try {}", options.unwrap_or_default())
    }

    pub fn on_damage(&self) -> String {
        match self.kind {
            _ if self.is_plugged_in() => {
                let options = either([
                    Some("another cable".into()),
                    Some("another port".into()),
                    self.smaller_mode(0.5),
                ]);
                format!("try {}", options.unwrap_or_default())
            }
            Kind::File => "the file is damaged".into(),
            _ => self.on_gaps().into(),
        }
    }

    pub fn on_gaps(&self) -> &'static str {
        match self.kind {
            _ if self.is_plugged_in() => "check its cable and its power",
            Kind::Camera => "check the camera and its connection",
            Kind::Pipe => "look at the program or the link that feeds the pipe",
            Kind::File => "look at the disk or the share that the file is on",
            Kind::Synthetic => "look at what else this machine is running",
        }
    }

    /// For a source that steadily takes `wait_ms` over a frame.
    pub fn on_slow_source(&self, wait_ms: f64) -> String {
        let control = |names: &[&str]| {
            self.conditions.controls.iter().find(|control| control.active && names.contains(&&*control.key()))
        };
        // V4L2 counts this one in tenths of a millisecond.
        let exposure = control(&["exposure_time_absolute", "exposure_absolute"]);
        let priority = control(&["exposure_dynamic_framerate", "exposure_auto_priority"])
            .filter(|control| control.value != 0);
        match (self.kind, exposure, priority) {
            (Kind::Camera, Some(exposure @ Control { value, .. }), _)
                if *value as f64 / 10.0 > 0.7 * wait_ms =>
            {
                format!("its exposure is {:.0} ms, so lower {}", *value as f64 / 10.0, exposure.key())
            }
            (Kind::Camera, None, Some(priority)) => {
                format!("add light, or give --control {}=0", priority.key())
            }
            (Kind::Camera, None, None) if self.is_plugged_in() => {
                "add light, as it may be lengthening its exposure".into()
            }
            (Kind::Camera, None, None) => "look at its light, and at its connection".into(),
            (Kind::Synthetic, ..) => {
                format!("drawing a frame takes {wait_ms:.1} ms, so try a smaller --size")
            }
            (Kind::File, ..) => format!("reading a frame takes {wait_ms:.1} ms, so {}", self.on_gaps()),
            _ => self.on_gaps().into(),
        }
    }

    /// How to get more than `offered` frames a second, when processing has `room` for more.
    pub fn on_pace(&self, offered: f64, room: f64) -> Option<String> {
        let is_still = self.conditions.source?.frame_count == Some(1);
        match self.kind {
            _ if room < WORTHWHILE * offered || is_still => None,
            Kind::File | Kind::Synthetic => Some("a higher --fps would use it".into()),
            Kind::Camera if self.is_plugged_in() => {
                let faster = self.mode(|mode, now| fps(mode) > WORTHWHILE * offered.max(fps(now)));
                Some(faster.map_or("the camera has no faster mode".into(), |mode| {
                    format!("a faster mode is {mode}")
                }))
            }
            Kind::Camera | Kind::Pipe => None,
        }
    }
}
