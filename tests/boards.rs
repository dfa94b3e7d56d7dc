//! Cameras that come through another program: GStreamer itself, and a stand-in for `rpicam-vid`.
#![cfg(target_os = "linux")]

mod common;

use std::process::Command;

use common::program::*;
use framescope::{image::*, pipeline::Params, source::*};
use serde_json::json;

fn on_a_pi(model: &str, frame: &std::path::Path, words: &str) -> Command {
    let (mut command, path) = (framescope(words), std::env::var("PATH").unwrap());
    command
        .env("PATH", format!("{}/tests/servers:{path}", env!("CARGO_MANIFEST_DIR")))
        .env("MODEL", model)
        .env("FRAME", frame);
    command
}

#[test]
fn a_pis_camera_is_listed_and_read_with_its_own_stride_and_range() {
    let scratch = Scratch::new();
    for (model, stride) in [("4", 1344), ("5", 1408)] {
        let frame = demo_frames(1, Request { stride: Some(stride), ..request("i420", "1296x972") }).remove(0);
        let file = scratch.file("frame", frame.bytes());
        let lines =
            run(&mut on_a_pi(model, &file, "analyze libcamera:0 --size 1296x972 --channel g --frames 1"))
                .ok();
        let params = Params { channel: Channel::G, ..Params::default() };
        assert_eq!(
            lines[0]["histogram"],
            expected([frame.view().with_color(ColorSpace::JPEG)], &params)[0]["histogram"]
        );
    }
    let file = scratch.file("frame", vec![0; 1920 * 1080 * 3 / 2]);
    let listed =
        run(&mut on_a_pi("5", &file, "devices --json")).ok()[0].as_array().unwrap().last().unwrap().clone();
    assert_eq!([&listed["source"], &listed["name"]], ["libcamera:0", "ov5647"]);
    assert_eq!(
        listed["default_mode"],
        json!({ "format": "i420", "width": 1920, "height": 1080, "fps": 30.0 })
    );
    if camera::list().is_empty() {
        assert_eq!(run(&mut on_a_pi("5", &file, "profile --frames 3 --json")).ok()[0]["source"], "ov5647");
    }
    run(&mut on_a_pi("5", &file, "analyze libcamera:0 --size 640x480")).fails(1, "busy");
    run(&mut on_a_pi("5", &file, "analyze libcamera:1")).fails(1, "no such camera");
}

#[test]
fn a_pipeline_gives_its_own_samples_and_colours_at_any_size() {
    for (format, size) in ["I420", "NV12", "YUY2", "BGR", "Y42B", "RGB16"]
        .into_iter()
        .zip(["33x17", "36x21", "34x8", "33x2", "64x48", "8x8"])
    {
        for colorimetry in ["", ",colorimetry=bt709", ",colorimetry=1:4:0:0"]
            .iter()
            .take(if format == "I420" { 3 } else { 1 })
        {
            let (width, height) = size.split_once('x').unwrap();
            let caps = format!("video/x-raw,format={format},width={width},height={height}{colorimetry}");
            let mut source =
                spec(format!("gst:videotestsrc foreground-color=0xff40c080 pattern=solid-color ! {caps}"))
                    .open(&Request::default())
                    .unwrap();
            let frame = next_packet(&mut *source).frame;
            assert_eq!(source.info().mode.size.to_string(), size);
            for (channel, value) in [(Channel::R, 0x40), (Channel::G, 0xC0), (Channel::B, 0x80)] {
                let plane =
                    framescope::kernels::reference::extract(frame.view(), channel).unwrap().into_vec();
                // The test source paints limited-range BT.601 or BT.709 whatever its caps say of the range.
                let is_comparable = !colorimetry.contains(':');
                assert!(
                    plane
                        .iter()
                        .all(|&found| found == plane[0] && (!is_comparable || found.abs_diff(value) <= 5)),
                    "{caps}: {plane:?}"
                );
            }
            assert_eq!(
                frame.color.range == ColorRange::Full,
                colorimetry.contains(':') || frame.layout().format().is_rgb()
            );
        }
    }
}

#[test]
fn a_pipeline_may_be_compressed_end_by_itself_or_be_written_for_opencv() {
    let analyze = |pipeline: &str| run(framescope("analyze").arg(format!("gst:{pipeline}")));
    for tail in ["jpegenc", "videoconvert ! video/x-raw, format=(string)BGR ! appsink drop=true"] {
        let lines = analyze(&format!("videotestsrc num-buffers=3 ! {tail}")).ok();
        assert_eq!(lines.last().unwrap()["width"], 320);
    }
    analyze("").fails(1, "a pipeline looks like");
    analyze("videotestsrc ! ! !").fails(1, "pipeline");
    analyze("filesrc location=/nowhere/at/all").fails(1, "not found");
}

#[test]
fn a_missing_program_is_named_with_its_package() {
    for (source, package) in [("gst:videotestsrc", "gstreamer1.0-tools"), ("libcamera:0", "rpicam-apps")] {
        run(framescope(&format!("analyze {source}")).env("PATH", "/nowhere")).fails(1, package);
    }
    run(&mut framescope("analyze gst:nvarguscamerasrc")).fails(1, "nvidia-l4t-gstreamer");
}
