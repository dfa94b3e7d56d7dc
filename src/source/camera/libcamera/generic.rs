//! libcamera on any machine: its `cam` lists the cameras, and GStreamer's `libcamerasrc` runs one.

use std::process::Command;

use crate::source::{Mode, Result, camera::Camera, gstreamer, helper::Helper, relay::Relay};

/// libcamera's names and ours. It names RGB from the top of a little-endian word.
const ENCODINGS: [(&str, &str); 11] = [
    ("MJPEG", "mjpeg"),
    ("NV12", "nv12"),
    ("NV21", "nv21"),
    ("YUV420", "i420"),
    ("YUYV", "yuyv"),
    ("UYVY", "uyvy"),
    ("BGR888", "rgb"),
    ("RGB888", "bgr"),
    ("ABGR8888", "rgba"),
    ("ARGB8888", "bgra"),
    ("R8", "gray"),
];

pub(super) fn list() -> Result<Vec<Camera>> {
    let cam = |arguments: &[&str]| {
        let mut command = Command::new("cam");
        command.args(arguments);
        Helper::listing(command, "libcamera-tools")
    };
    let mut cameras = cameras_in(&cam(&["--list"])?);
    for (number, camera) in (1..).zip(&mut cameras) {
        camera.modes = modes_in(&cam(&[&format!("--camera={number}"), "--info"])?);
    }
    Ok(cameras)
}

/// From lines such as `1: Internal front camera (/base/soc/camera@10)`.
fn cameras_in(listing: &str) -> Vec<Camera> {
    let camera = |line: &str| {
        let (number, rest) = line.split_once(": ")?;
        let (name, id) = number.parse::<u32>().ok().and(rest.strip_suffix(')'))?.rsplit_once('(')?;
        let name = Some(name.trim().trim_matches('\'')).filter(|name| !name.is_empty()).unwrap_or(id);
        Some(Camera { name: name.into(), port: id.into(), ..Camera::default() })
    };
    listing.lines().filter_map(camera).collect()
}

/// From a line ` * Pixelformat: NV12 ...` for each format, followed by one such as `  - 640x480` for each size.
fn modes_in(information: &str) -> Vec<Mode> {
    let modes_of = |section: &str| {
        let name = section.split(' ').next();
        let encoding =
            ENCODINGS.iter().find(|entry| Some(entry.0) == name).and_then(|entry| entry.1.parse().ok());
        let sizes = section.lines().filter_map(|line| line.trim().strip_prefix("- ")?.parse().ok());
        sizes.filter_map(|size| Some(Mode { encoding: encoding?, size, rate: None })).collect::<Vec<_>>()
    };
    information.split("* Pixelformat: ").skip(1).flat_map(modes_of).collect()
}

pub(super) fn start(_index: usize, camera: &Camera, mode: Option<Mode>) -> Result<Relay> {
    let mut words = match mode.and_then(gstreamer::caps_of) {
        Some(caps) => vec!["libcamerasrc".into(), "!".into(), caps],
        None => gstreamer::completed("libcamerasrc")?,
    };
    // The id of a laptop's camera is an ACPI path, which starts with a backslash.
    words.insert(1, format!("camera-name=\"{}\"", camera.port.replace('\\', r"\\").replace('"', "\\\"")));
    gstreamer::start(&camera.name, &words)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::text::list;

    #[test]
    fn a_laptops_cameras_and_the_formats_of_its_software_processor_are_read() {
        let listing = "[0:01] INFO Camera: libcamera (v0.5)\nAvailable cameras:\n1: Internal front camera (/base/cci@1/camera@10)\n\
                       2: 'Webcam (HD): 2' (\\_SB_.XHC-5:1.0-046d:085e)\n3: (/base/other@1)";
        let cameras = cameras_in(listing);
        assert_eq!(
            list(cameras.iter().map(|camera| &camera.name)),
            "Internal front camera, Webcam (HD): 2, /base/other@1"
        );
        assert!(cameras.iter().map(super::super::is_usb).eq([false, true, false]));
        let information = "0: 1928x1092-ABGR8888\n * Pixelformat: SBGGR10 (2x2)-(9x9)/(+2,+2)\n  - 8x8\n \
                           * Pixelformat: ABGR8888 (2x2)-(1928x1092)/(+2,+2)\n  - 640x480\n  - 1920x1080\n";
        assert_eq!(list(modes_in(information)), "640x480 rgba, 1920x1080 rgba");
    }
}
