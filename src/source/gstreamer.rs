//! Frames from a GStreamer pipeline, which `gst-launch-1.0` runs. It prints their format as it starts.

use std::{
    io::{BufReader, PipeReader},
    process::Command,
    time::Duration,
};

use crossbeam_channel::bounded;

use super::{
    Encoding, Error, Mode, Outcome, Result,
    helper::{Helper, Wiring},
    relay::{Frames, Habits, Relay, frames_of},
    stream::{Container, Stream, fill},
};
use crate::image::{ColorRange, ColorSpace, FrameLayout, FrameView, Matrix, PixelFormat, Size};

/// The first run builds a list of the plug-ins, which takes a small board a while.
const HABITS: Habits = Habits { start: Duration::from_secs(60), may_end: true };
const SINK_CAPS: &str = ":frames.GstPad:sink: caps = ";

/// The formats whose rows GStreamer pads to four bytes, by its names. For any other it picks the nearest of them.
const FORMATS: [(&str, PixelFormat); 14] = [
    ("I420", PixelFormat::I420),
    ("YV12", PixelFormat::Yv12),
    ("NV12", PixelFormat::Nv12),
    ("NV21", PixelFormat::Nv21),
    ("YUY2", PixelFormat::Yuyv),
    ("UYVY", PixelFormat::Uyvy),
    ("Y444", PixelFormat::Yuv444),
    ("RGB", PixelFormat::Rgb),
    ("BGR", PixelFormat::Bgr),
    ("RGBA", PixelFormat::Rgba),
    ("BGRA", PixelFormat::Bgra),
    ("BGRx", PixelFormat::Bgra),
    ("GRAY8", PixelFormat::Gray),
    ("GRAY16_LE", PixelFormat::Gray16),
];

/// The caps that ask for `mode`, if GStreamer has its format.
pub(super) fn caps_of(Mode { encoding, size, rate }: Mode) -> Option<String> {
    let kind = match encoding {
        Encoding::Mjpeg => "image/jpeg".into(),
        Encoding::Raw(format) => {
            format!("video/x-raw,format={}", FORMATS.iter().find(|entry| entry.1 == format)?.0)
        }
    };
    let rate =
        rate.map(|rate| rate.fraction()).map(|(frames, seconds)| format!(",framerate={frames}/{seconds}"));
    Some(format!("{kind},width={},height={}{}", size.width, size.height, rate.unwrap_or_default()))
}

/// The words of a pipeline as a user typed it, with what makes frames of whatever it gives.
pub(super) fn completed(pipeline: &str) -> Result<Vec<String>> {
    let mut words = shlex::split(pipeline)
        .ok_or_else(|| Error::invalid("the pipeline has a quote that is not closed"))?;
    // Pipelines for OpenCV end in this.
    words.truncate(words.iter().position(|word| word == "appsink").unwrap_or(words.len()));
    words.pop_if(|word| word == "!");
    if words.is_empty() {
        return Err(Error::invalid("a pipeline looks like 'gst:videotestsrc ! video/x-raw,width=640'"));
    }
    let formats = format!("video/x-raw,format={{{}}}", FORMATS.map(|entry| entry.0).join(","));
    words.extend(["!", "decodebin", "!", "videoconvert", "!", &formats].map(String::from));
    Ok(words)
}

/// Runs a pipeline that ends in JPEG or in one of the formats.
pub(super) fn start(name: &str, words: &[String]) -> Result<Relay> {
    let mut command = Command::new("gst-launch-1.0");
    // Its messages are read, so they must not be translated.
    command.env("LANGUAGE", "en").args(["--verbose", "--no-fault", "--no-position", "--"]).args(words);
    command.args(["!", "fdsink", "name=frames", "fd=0", "sync=true"]);
    let (report, caps) = bounded(2);
    let mut last = String::new();
    let listen = move |line: &str| {
        if let Some((_, new)) = line.split_once(SINK_CAPS).filter(|parts| ![&last, "NULL"].contains(&parts.1))
        {
            last = new.into();
            report.try_send(last.clone()).ok();
        }
    };
    let (helper, output) = Helper::start(command, "gstreamer1.0-tools", Wiring::OutputOnZero, listen)?;
    let open = move || {
        let mut frames =
            frames_with(&caps.recv().map_err(|_| Error::Stream("it gave no video".into()))?, output)?;
        let frames: Frames = Box::new(move |packet| {
            let read = frames(packet)?;
            if caps.is_empty() { Ok(read) } else { Err(Error::Stream("it changed its format".into())) }
        });
        Ok(frames)
    };
    Relay::start(name, helper, HABITS, open).map_err(with_package)
}

/// Names the package of a missing element. Neither that nor a wrong pipeline mends itself.
fn with_package(error: Error) -> Error {
    let Error::Stream(why) = &error else { return error };
    let package = match why.split_once("no element \"").and_then(|parts| parts.1.split('"').next()) {
        Some("libcamerasrc") => "gstreamer1.0-libcamera",
        Some("nvarguscamerasrc" | "nvvidconv") => "nvidia-l4t-gstreamer",
        Some("decodebin" | "videoconvert" | "videotestsrc") => "gstreamer1.0-plugins-base",
        Some(_) => "the gstreamer1.0-plugins package that has it",
        None if why.contains("erroneous pipeline") || why.contains("could not be constructed") => {
            return Error::invalid(why);
        }
        None => return error,
    };
    Error::Invalid(format!("{why}; install {package}"))
}

/// Reads frames with caps such as `video/x-raw, format=(string)I420, width=(int)320, height=(int)240`.
fn frames_with(caps: &str, output: PipeReader) -> Result<Frames> {
    let mut input = BufReader::new(output);
    if caps.starts_with("image/jpeg") {
        return Ok(frames_of(Box::new(Stream::from_pipe("", input, Container::Mjpeg)?)));
    }
    let field = |key: &str| {
        caps.split(", ")
            .find_map(|field| Some(field.strip_prefix(key)?.strip_prefix("=(")?.split_once(')')?.1))
    };
    let layout = || {
        let format = FORMATS.iter().find(|entry| Some(entry.0) == field("format"))?.1;
        Some(FrameLayout::new(
            format,
            Size::new(field("width")?.parse().ok()?, field("height")?.parse().ok()?),
        ))
    };
    let layout = layout().ok_or_else(|| Error::Invalid(format!("the pipeline gives {caps}")))??;
    let (format, size) = (layout.format(), layout.size());
    let color = color_of(format, field("colorimetry").unwrap_or_default());
    let mode = Mode::raw(layout, field("framerate").and_then(|rate| rate.parse().ok()));

    // 4:2:0 also has its rows padded to an even number.
    let rows = size.height.next_multiple_of(format.channel_block(crate::image::Channel::U).height);
    let planes = (0..format.plane_count()).map(|plane| format.plane_size(plane, Size::new(size.width, rows)));
    let planes: Vec<_> =
        planes.map(|plane| Size::new(plane.width.next_multiple_of(4), plane.height)).collect();
    let mut padded = vec![0; planes.iter().map(|plane| plane.area()).sum()];
    Ok(Box::new(move |packet| {
        let bytes = if padded.len() == layout.byte_count() {
            packet.frame.reshape(layout, color)
        } else {
            &mut padded
        };
        if fill(&mut input, bytes)? < bytes.len() {
            return Ok((Outcome::End, mode));
        }
        if padded.len() != layout.byte_count() {
            let mut rest = &padded[..];
            let planes: Vec<_> = planes
                .iter()
                .filter_map(|plane| Some((rest.split_off(..plane.area())?, plane.width)))
                .collect();
            packet.frame.copy_from(FrameView::from_planes(format, size, &planes)?.with_color(color))?;
        }
        Ok((Outcome::Frame, mode))
    }))
}

/// `colorimetry` is a name, or the numbers `range:matrix:transfer:primaries`.
fn color_of(format: PixelFormat, colorimetry: &str) -> ColorSpace {
    let (range, matrix) = match colorimetry.split(':').collect::<Vec<_>>()[..] {
        _ if format.is_rgb() => (None, None),
        [range, matrix, _, _] => (
            [("1", ColorRange::Full), ("2", ColorRange::Limited)]
                .into_iter()
                .find(|entry| entry.0 == range)
                .map(|entry| entry.1),
            [("3", Matrix::Bt709), ("6", Matrix::Bt2020)]
                .into_iter()
                .find(|entry| entry.0 == matrix)
                .map(|entry| entry.1),
        ),
        ["bt709"] => (None, Some(Matrix::Bt709)),
        [name] if name.starts_with("bt2") => (None, Some(Matrix::Bt2020)),
        _ => (None, None),
    };
    ColorSpace::usual_for(format).overridden(matrix, range)
}
