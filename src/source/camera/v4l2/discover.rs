//! Finds the nodes that are cameras, and their modes.

use std::{
    fs,
    path::{Path, PathBuf},
};

use v4l::v4l_sys::*;

use super::{
    device::{Device, text},
    format::encoding_of,
};
use crate::{
    image::Size,
    source::{
        Encoding, Error, Mode, Rate,
        camera::{Camera, Problem, Route, choose::Finish},
    },
};

const USUAL_SIZES: [(u32, u32); 5] = [(320, 240), (640, 480), (1280, 720), (1920, 1080), (3840, 2160)];
pub(super) const LIBCAMERA_ADVICE: &str =
    "a CSI sensor has to be set up by libcamera, so open it as libcamera:0";

pub(in crate::source::camera) fn list() -> Vec<Camera> {
    let number = |path: &PathBuf| path.to_str()?.strip_prefix("/dev/video")?.parse::<u32>().ok();
    let nodes = fs::read_dir("/dev").into_iter().flatten().flatten().map(|entry| entry.path());
    let mut nodes: Vec<_> = nodes.filter(|path| number(path).is_some()).collect();
    nodes.sort_by_key(number);
    one_for_each_graph(nodes.into_iter().filter_map(describe).collect())
}

/// A CSI receiver has a node for each of its channels, and one camera on the first.
fn one_for_each_graph(mut cameras: Vec<Camera>) -> Vec<Camera> {
    cameras.dedup_by(|next, first| {
        [next.route, first.route] == [Route::MediaGraph; 2] && next.port == first.port
    });
    cameras
}

fn describe(path: PathBuf) -> Option<Camera> {
    let device = match Device::open(&path) {
        Ok(device) => device,
        Err(error @ (Error::Denied | Error::Busy)) => {
            let entry = Path::new("/sys/class/video4linux").join(path.file_name()?);
            let name = fs::read_to_string(entry.join("name")).unwrap_or_default().trim().into();
            return Some(Camera { name, path: Some(path), problem: Some(error.into()), ..Camera::default() });
        }
        Err(_) => return None,
    };
    let (abilities, driver) = (device.abilities(), text(&device.capability.driver));
    if !is_camera(abilities, &driver) {
        return None;
    }
    let (name, port) = (text(&device.capability.card), text(&device.capability.bus_info));
    let (signal, has_formats) = (device.signal(), !device.fourccs().is_empty());
    let modes = modes(&device, signal, is_in_graph(abilities, &driver));
    let route = route_of(abilities, &driver, &modes);
    let problem = modes.is_empty().then(|| Problem::Other(why_no_modes(route, has_formats).into()));
    Some(Camera { name, path: Some(path), port, modes, problem, signal, route })
}

/// Metadata and output nodes, codecs, and the Raspberry Pi's image processors are not cameras.
fn is_camera(abilities: u32, driver: &str) -> bool {
    abilities & (V4L2_CAP_VIDEO_CAPTURE | V4L2_CAP_VIDEO_CAPTURE_MPLANE) != 0
        && abilities & V4L2_CAP_STREAMING != 0
        && abilities & (V4L2_CAP_VIDEO_M2M | V4L2_CAP_VIDEO_M2M_MPLANE) == 0
        && !["bcm2835-isp", "pispbe"].contains(&driver)
}

fn route_of(abilities: u32, driver: &str, modes: &[Mode]) -> Route {
    match driver {
        "tegra-video" if modes.iter().all(|mode| Finish::of(mode) == Finish::Mosaic) => Route::Argus,
        _ if is_in_graph(abilities, driver) => Route::MediaGraph,
        _ => Route::Direct,
    }
}

fn why_no_modes(route: Route, has_formats: bool) -> &'static str {
    match (route, has_formats) {
        (Route::MediaGraph, _) => LIBCAMERA_ADVICE,
        (_, true) => "none of this camera's formats is one that framescope reads; try gst:v4l2src",
        (_, false) => "it offers no format, as a virtual camera does until a program feeds it",
    }
}

fn is_in_graph(abilities: u32, driver: &str) -> bool {
    abilities & V4L2_CAP_IO_MC != 0 || ["unicam", "rp1-cfe"].contains(&driver)
}

/// The device's formats that framescope reads, one for each encoding.
pub(super) fn formats(device: &Device) -> Vec<(u32, Encoding)> {
    let mut formats: Vec<(u32, Encoding)> = Vec::new();
    for fourcc in device.fourccs() {
        let new = encoding_of(fourcc).filter(|&encoding| formats.iter().all(|known| known.1 != encoding));
        formats.extend(new.map(|encoding| (fourcc, encoding)));
    }
    formats
}

fn modes(device: &Device, signal: Option<Size>, is_in_graph: bool) -> Vec<Mode> {
    let (mut modes, present) = (Vec::new(), signal.or(device.format().ok().map(|format| format.size)));
    for (fourcc, encoding) in formats(device) {
        // The end of a graph takes any size, but works only at that of what it is connected to.
        let ranges = if is_in_graph { Vec::new() } else { device.sizes(fourcc) };
        let mut sizes: Vec<_> = ranges.into_iter().flat_map(sample_sizes).collect();
        // A capture card takes its size from the signal.
        sizes.extend(present.filter(|size| sizes.is_empty() || signal.is_some() && !sizes.contains(size)));
        for size in sizes {
            let mut rates: Vec<_> =
                device.rates(fourcc, size).into_iter().flat_map(sample_rates).map(Some).collect();
            rates.resize(rates.len().max(1), None);
            modes.extend(rates.into_iter().map(|rate| Mode { encoding, size, rate }));
        }
    }
    modes
}

/// The usual sizes, brought into a range and onto its steps. A range can hold millions.
fn sample_sizes(range: v4l2_frmsize_stepwise) -> Vec<Size> {
    let snap = |side: u32, min: u32, max: u32, step: u32| {
        let above_min = side.min(max).saturating_sub(min);
        (min + above_min - above_min % step.max(1)) as usize
    };
    let snapped = USUAL_SIZES.map(|(width, height)| Size {
        width: snap(width, range.min_width, range.max_width, range.step_width),
        height: snap(height, range.min_height, range.max_height, range.step_height),
    });
    let mut sizes = snapped.to_vec();
    sizes.dedup();
    sizes
}

/// The fastest rate of a range, and the usual ones below it.
fn sample_rates((slowest, fastest): (Rate, Rate)) -> impl Iterator<Item = Rate> {
    let usual = [15, 30, 60].into_iter().filter_map(|fps| Rate::new(fps, 1));
    usual.filter(move |rate| (slowest.fps()..fastest.fps()).contains(&rate.fps())).chain([fastest])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_streaming_capture_nodes_are_cameras() {
        let webcam = V4L2_CAP_VIDEO_CAPTURE | V4L2_CAP_STREAMING;
        assert!(is_camera(webcam, "uvcvideo"));
        assert!(!is_camera(V4L2_CAP_META_CAPTURE | V4L2_CAP_STREAMING, "uvcvideo"));
        assert!(!is_camera(webcam | V4L2_CAP_VIDEO_M2M, "vim2m") && !is_camera(webcam, "bcm2835-isp"));
    }

    #[test]
    fn a_node_is_told_by_its_driver_and_its_formats() {
        let [raw, processed] = ["1920x1080 RG10 30", "1920x1080 uyvy 30"]
            .map(|mode| crate::source::camera::choose::tests::modes(&[mode]));
        assert_eq!(
            [route_of(0, "unicam", &processed), route_of(V4L2_CAP_IO_MC, "other", &raw)],
            [Route::MediaGraph; 2]
        );
        assert_eq!(
            [&raw, &processed].map(|modes| route_of(0, "tegra-video", modes)),
            [Route::Argus, Route::Direct]
        );
        assert!(why_no_modes(route_of(0, "v4l2 loopback", &[]), false).contains("virtual camera"));
    }

    #[test]
    fn a_pi_5s_three_nodes_for_a_sensor_are_one_camera() {
        let node = |route, port: &str| Camera { route, port: port.into(), ..Camera::default() };
        let receiver = node(Route::MediaGraph, "platform:1f00128000.csi");
        let nodes = [vec![receiver; 3], vec![node(Route::Direct, "usb-1"); 2]].concat();
        assert_eq!(one_for_each_graph(nodes.clone()), nodes[2..]);
    }

    #[test]
    fn a_range_of_sizes_is_sampled_on_its_steps() {
        let (min_width, max_width, min_height, max_height) = (32, 2000, 32, 1100);
        let range = v4l2_frmsize_stepwise {
            min_width,
            max_width,
            step_width: 32,
            min_height,
            max_height,
            step_height: 0,
        };
        assert_eq!(
            crate::text::list(sample_sizes(range)),
            "320x240, 640x480, 1280x720, 1920x1080, 1984x1100"
        );
    }
}
