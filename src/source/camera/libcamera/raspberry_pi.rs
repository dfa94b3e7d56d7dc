//! A Raspberry Pi's cameras, through `rpicam-vid`. It writes bare I420 with padded rows.

use std::{io::BufReader, process::Command, time::Duration};

use crate::{
    image::{ColorSpace, FrameLayout, PixelFormat, Size},
    source::{
        Encoding, Error, Mode, Outcome, Rate, Result,
        camera::Camera,
        helper::{Helper, Wiring},
        relay::{Frames, Habits, Relay},
        stream::fill,
    },
};

const PROGRAM: &str = "rpicam-vid";
const PACKAGE: &str = "rpicam-apps";
const HABITS: Habits = Habits { start: Duration::from_secs(15), may_end: false };
const USUAL_SIZES: [Size; 3] = [Size::new(640, 480), Size::new(1280, 720), Size::new(1920, 1080)];

pub(super) fn list() -> Result<Vec<Camera>> {
    let mut command = Command::new(PROGRAM);
    command.arg("--list-cameras");
    Ok(cameras_in(&Helper::listing(command, PACKAGE)?))
}

/// From a line such as `0 : imx219 [3280x2464] (/base/soc/imx219@10)` for each camera, followed by one that
/// ends like `1920x1080 [47.57 fps - (680, 692)/1920x1080 crop]` for each of its sensor's modes.
fn cameras_in(listing: &str) -> Vec<Camera> {
    let mut found: Vec<(Camera, Vec<(Size, f64)>)> = Vec::new();
    for line in listing.lines() {
        match (line.split_whitespace().collect::<Vec<_>>().as_slice(), found.last_mut()) {
            (&[number, ":", name, .., id], _) if number.parse::<u32>().is_ok() => {
                let port = id.trim_matches(['(', ')']).into();
                found.push((Camera { name: name.into(), port, ..Camera::default() }, Vec::new()));
            }
            (words, Some((_, sensor))) => {
                sensor.extend(words.array_windows().find_map(|&[size, fps, unit]| {
                    Some((size.parse().ok()?, fps.strip_prefix('[').filter(|_| unit == "fps")?.parse().ok()?))
                }))
            }
            _ => {}
        }
    }
    found.into_iter().map(|(camera, sensor)| Camera { modes: modes_of(&sensor), ..camera }).collect()
}

/// The sensor's own sizes and the usual ones, each at 30 fps and at the most that a large enough mode gives.
fn modes_of(sensor: &[(Size, f64)]) -> Vec<Mode> {
    let mut sizes: Vec<_> = sensor.iter().map(|mode| mode.0).chain(USUAL_SIZES).collect();
    sizes.sort_by_key(|size| (size.area(), size.width));
    sizes.dedup();
    let modes_at = |size: Size| {
        let covering =
            sensor.iter().filter(|mode| mode.0.width >= size.width && mode.0.height >= size.height);
        let fastest = covering.map(|mode| mode.1 as u32).max().unwrap_or(0);
        let rates =
            (fastest > 30).then_some(30).into_iter().chain([fastest]).filter_map(|fps| Rate::new(fps, 1));
        rates.map(move |rate| Mode { encoding: Encoding::Raw(PixelFormat::I420), size, rate: Some(rate) })
    };
    sizes.into_iter().flat_map(modes_at).collect()
}

pub(super) fn start(index: usize, camera: &Camera, mode: Option<Mode>) -> Result<Relay> {
    let (size, rate) = mode.map_or((USUAL_SIZES[0], None), |mode| (mode.size, mode.rate));
    let (size, rate) = (
        Size::new(size.width.next_multiple_of(2), size.height.next_multiple_of(2)),
        rate.unwrap_or(Rate::USUAL),
    );
    // A Pi 5 has its cameras behind the RP1 chip, and another image processor.
    let alignment = if camera.port.contains("/rp1/") { 128 } else { 64 };
    let layout = FrameLayout::with_stride(PixelFormat::I420, size, size.width.next_multiple_of(alignment))?;
    let mut command = Command::new(PROGRAM);
    let numbers = format!(
        "--camera {index} --width {} --height {} --framerate {}",
        size.width,
        size.height,
        rate.fps()
    );
    command.args(numbers.split(' ')).args(["-t", "0", "-n", "--flush", "--codec", "yuv420", "-o", "-"]);
    let (helper, output) = Helper::start(command, PACKAGE, Wiring::Output, |_| ())?;
    let open = move || -> Result<Frames> {
        let mut input = BufReader::new(output);
        Ok(Box::new(move |packet| {
            // This codec is full-range BT.601 at every size.
            let bytes = packet.frame.reshape(layout, ColorSpace::JPEG);
            let outcome = if fill(&mut input, bytes)? == bytes.len() { Outcome::Frame } else { Outcome::End };
            Ok((outcome, Mode::raw(layout, Some(rate))))
        }))
    };
    Relay::start(&camera.name, helper, HABITS, open).map_err(|error| match error {
        Error::Stream(why) if why.contains("failed to acquire camera") => Error::Busy,
        error => error,
    })
}
