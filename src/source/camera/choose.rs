//! Which of a camera's modes a person would pick.

use std::cmp::Reverse;

use crate::{
    image::{Channel, PixelFormat, Size},
    source::{Encoding, Mode, Rate, Request},
};

/// 29.97 frames a second count as 30.
const SMOOTH_MILLIHERTZ: u64 = 29_500;

fn millihertz(rate: Option<Rate>) -> u64 {
    rate.map_or(0, |rate| (rate.fps() * 1000.0) as u64)
}

/// Larger frames cost more than a first look is worth.
const LARGEST_USUAL: Size = Size::new(1920, 1080);

/// How near a format is to a colour picture. A sensor's own samples come without white balance or gamma.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Finish {
    Colour,
    Grey,
    Mosaic,
}

impl Finish {
    pub fn of(mode: &Mode) -> Self {
        match mode.encoding {
            Encoding::Raw(format) if format.site(0, 0).is_some() => Self::Mosaic,
            Encoding::Raw(format) if !format.has_channel(Channel::U) => Self::Grey,
            _ => Self::Colour,
        }
    }
}

/// `modes`, best first: nearest to what was asked for, then in colour, smooth, landscape and as large as
/// 1080p allows, fast and uncompressed.
pub fn ranked(modes: &[Mode], request: &Request) -> Vec<Mode> {
    let mut modes = modes.to_vec();
    modes.sort_by_key(|mode| {
        let (size, rate) = (mode.size, millihertz(mode.rate));
        let distance = (
            request.format.is_some_and(|format| format != mode.encoding),
            request.size.map(|want| want.width.abs_diff(size.width) + want.height.abs_diff(size.height)),
            request.fps.map(|_| millihertz(request.fps).abs_diff(rate) / 100),
        );
        let is_oversized = size.width > LARGEST_USUAL.width || size.height > LARGEST_USUAL.height;
        let shape = (is_oversized, size.width <= size.height, size.area().abs_diff(LARGEST_USUAL.area()));
        let format = PixelFormat::all().iter().position(|&format| Encoding::Raw(format) == mode.encoding);
        let (smoothness, fps) = (rate.min(SMOOTH_MILLIHERTZ), (rate + 500) / 1000);
        (distance, Finish::of(mode), Reverse(smoothness), shape, Reverse(fps), format.unwrap_or(usize::MAX))
    });
    modes
}

pub(super) fn satisfies(mode: Mode, request: &Request) -> bool {
    request.format.is_none_or(|format| format == mode.encoding)
        && request.size.is_none_or(|size| size == mode.size)
        && request.fps.is_none_or(|_| millihertz(request.fps).abs_diff(millihertz(mode.rate)) < 100)
}

/// Starts the first of `modes` that the camera accepts. Cameras list modes that they then refuse.
#[cfg(feature = "camera")]
pub(super) fn start_first<T>(
    modes: &[Mode],
    mut start: impl FnMut(Mode) -> crate::source::Result<T>,
) -> crate::source::Result<T> {
    use crate::source::Error;
    let mut refusal = None;
    for &mode in modes {
        match start(mode) {
            Err(error @ (Error::Camera(_) | Error::Layout(_))) => refusal = refusal.or(Some(error)),
            settled => return settled,
        }
    }
    Err(refusal.unwrap_or_else(|| Error::invalid("the camera has no mode that this back end can use")))
}

#[cfg(test)]
pub(in crate::source::camera) mod tests {
    use super::*;

    pub fn modes(texts: &[&str]) -> Vec<Mode> {
        let parse = |text: &&str| {
            let words: Vec<_> = text.split(' ').collect();
            Mode {
                size: words[0].parse().unwrap(),
                encoding: words[1].parse().unwrap(),
                rate: words[2].parse().ok(),
            }
        };
        texts.iter().map(parse).collect()
    }

    #[test]
    fn the_default_is_smooth_then_large_then_uncompressed() {
        let best_first = modes(&[
            "1920x1080 mjpeg 30000/1001",
            "1280x720 mjpeg 60",
            "640x480 yuyv 30000/1001",
            "640x480 mjpeg 30",
            "1280x720 yuyv 7.5",
            "1920x1080 yuyv 5",
        ]);
        let worst_first: Vec<_> = best_first.iter().rev().copied().collect();
        assert_eq!(ranked(&worst_first, &Request::default()), best_first);
    }

    #[test]
    fn what_was_asked_for_comes_before_what_is_best() {
        let offered =
            modes(&["1920x1080 mjpeg 30", "1280x720 yuyv 10", "1280x720 yuyv 7.5", "640x480 yuyv 30"]);
        let request =
            Request { size: "1200x700".parse().ok(), fps: "7.5".parse().ok(), ..Request::default() };
        assert_eq!(ranked(&offered, &request)[0], offered[2]);
        assert_eq!(
            ranked(&offered, &Request { format: "yuyv".parse().ok(), ..Request::default() })[0],
            offered[3]
        );
    }

    #[cfg(feature = "camera")]
    #[test]
    fn a_refused_mode_gives_way_to_the_next_but_a_busy_camera_does_not() {
        use crate::source::Error;
        let offered = modes(&["1920x1080 yuyv 30", "640x480 yuyv 30"]);
        let second = |error: fn() -> Error| {
            start_first(&offered, |mode| if mode == offered[0] { Err(error()) } else { Ok(mode) })
        };
        assert_eq!(second(|| Error::Camera("no bandwidth".into())).unwrap(), offered[1]);
        assert!(matches!(second(|| Error::Busy), Err(Error::Busy)));
    }
}
