//! Which camera is meant when none is named.

use std::time::{Duration, Instant};

use super::{Camera, Route, Selector, choose::Finish, libcamera};
use crate::source::{Error, Outcome, Packet, Request, Result, Source, Spec};

/// How long a camera that has opened gets to show that it works, before the next is tried.
const TRIAL: Duration = Duration::from_secs(3);

/// Lists the nodes and libcamera's cameras, with a sensor that libcamera drives only once.
pub(super) fn offered(nodes: Vec<Camera>, of_libcamera: Vec<Camera>) -> Vec<(Spec, Camera)> {
    let has_sensor = of_libcamera.iter().any(|camera| !libcamera::is_usb(camera));
    let nodes = nodes
        .into_iter()
        .enumerate()
        .filter(|(_, node)| !(has_sensor && node.route == Route::MediaGraph && node.signal.is_none()));
    let nodes = nodes.map(|(index, node)| (Spec::Camera(Selector::Index(index)), node));
    nodes
        .chain(of_libcamera.into_iter().enumerate().map(|(index, camera)| (Spec::Libcamera(index), camera)))
        .collect()
}

/// The cameras in the order to try them: colour, libcamera's, and the rest.
fn candidates(
    nodes: Vec<Camera>,
    of_libcamera: impl FnOnce() -> Vec<Camera>,
) -> impl Iterator<Item = (Spec, Camera)> {
    let finish = |node: &Camera| match node.route {
        Route::Direct => node.modes.iter().map(Finish::of).min(),
        Route::Argus => Some(Finish::Colour),
        Route::MediaGraph => Some(Finish::Mosaic),
    };
    // libcamera is slow to ask, and a sensor that it drives would have a node in a graph.
    let may_have_sensor = nodes.is_empty() || nodes.iter().any(|node| node.route == Route::MediaGraph);
    let mut nodes = offered(nodes, Vec::new());
    // One with no modes costs nothing to try, and the user is told why it was passed over.
    nodes.sort_by_key(|(_, node)| finish(node).unwrap_or(Finish::Colour));
    let rest = nodes.split_off(nodes.partition_point(|(_, node)| finish(node) <= Some(Finish::Colour)));
    let sensors = std::iter::once_with(of_libcamera)
        .take(may_have_sensor.into())
        .flat_map(|cameras| offered(Vec::new(), cameras));
    nodes.into_iter().chain(sensors.filter(|(_, camera)| !libcamera::is_usb(camera))).chain(rest)
}

/// Opens the first camera that gives a frame, or else one that at least opens.
pub(in crate::source) fn open_first(request: &Request) -> Result<Box<dyn Source>> {
    let (mut refusals, mut silent) = (Vec::new(), None);
    for (spec, camera) in candidates(super::list(), || libcamera::list().unwrap_or_default()) {
        match spec.open(request).and_then(|mut source| Ok(gives_frames(&mut *source)?.then_some(source))) {
            Ok(Some(source)) => {
                let passed = refusals.iter().map(|(name, error)| format!("{name} was passed over: {error}."));
                return Ok(Box::new(Chosen { remarks: passed.collect(), source }));
            }
            Ok(None) => silent = silent.or(Some(spec)),
            Err(error) => refusals.push((camera.name, error)),
        }
    }
    match (silent, refusals.into_iter().next()) {
        (Some(spec), _) => spec.open(request),
        (None, Some((_, refusal))) => Err(refusal),
        (None, None) if cfg!(feature = "camera") => Err(Error::NoCamera),
        (None, None) => super::open(&Selector::Index(0), request),
    }
}

fn gives_frames(source: &mut dyn Source) -> Result<bool> {
    let (started, mut packet) = (Instant::now(), Packet::default());
    while started.elapsed() < TRIAL {
        if source.read(&mut packet)? == Outcome::Frame {
            return Ok(true);
        }
    }
    Ok(false)
}

/// A camera that says why those before it were not taken.
struct Chosen {
    source: Box<dyn Source>,
    remarks: Vec<String>,
}

impl Source for Chosen {
    fn info(&self) -> crate::source::SourceInfo {
        let mut info = self.source.info();
        let remarks: Vec<_> = info.notice.iter().chain(&self.remarks).map(String::as_str).collect();
        info.notice = (!remarks.is_empty()).then(|| remarks.join(" "));
        info
    }

    fn read(&mut self, packet: &mut Packet) -> Result<Outcome> {
        self.source.read(packet)
    }

    fn controls(&self) -> Vec<super::Control> {
        self.source.controls()
    }

    fn set_control(&mut self, id: u32, value: i64) -> Result<()> {
        self.source.set_control(id, value)
    }
}

#[cfg(test)]
mod tests {
    use super::{super::choose::tests::modes, *};
    use crate::text::list;

    fn node(name: &str, offers: &[&str]) -> Camera {
        Camera { name: name.into(), port: "usb-1".into(), modes: modes(offers), ..Camera::default() }
    }

    fn pi_sensor() -> Vec<Camera> {
        vec![Camera { port: "/base/axi/pcie@120000/rp1/i2c@88000/imx708@1a".into(), ..node("imx708", &[]) }]
    }

    fn order(nodes: &[Camera], of_libcamera: Vec<Camera>) -> String {
        list(candidates(nodes.to_vec(), || of_libcamera).map(|candidate| candidate.0))
    }

    fn default_mode(camera: &Camera) -> String {
        camera.ranked(&Request::default())[0].to_string()
    }

    #[test]
    fn a_pi_with_a_sensor_and_a_webcam_lists_the_sensor_once_and_tries_its_raw_node_last() {
        let receiver = Camera { route: Route::MediaGraph, ..node("rp1-cfe", &["640x480 yuyv 0"]) };
        let nodes = [receiver, node("Webcam", &["640x480 yuyv 30"])];
        let both = [
            pi_sensor(),
            vec![Camera { port: "/base/usb@200000-1:1.0-046d:085e".into(), ..node("Webcam", &[]) }],
        ]
        .concat();
        assert_eq!(order(&nodes, both), "camera:1, libcamera:0, camera:0");
        assert_eq!(
            list(offered(nodes.into(), pi_sensor()).into_iter().map(|offer| offer.1.name)),
            "Webcam, imx708"
        );
    }

    #[test]
    fn a_realsense_gives_its_colour_node_and_each_node_stays_itself() {
        let nodes =
            [&[][..], &["1280x720 gray 30"], &["1280x720 yuyv 30"]].map(|offers| node("RealSense", offers));
        assert_eq!(order(&nodes, Vec::new()), "camera:0, camera:2, camera:1");
        for index in 0..3 {
            assert_eq!(Selector::remembering(&nodes, index).find(&nodes).unwrap(), index);
        }
        assert!(matches!(Selector::remembering(&nodes, 2).find(&nodes[..2]), Err(Error::Unplugged)));
    }

    #[test]
    fn a_brio_gives_1080p_and_its_infrared_node_stays_itself_on_another_port() {
        let colour = node("Brio", &["1920x1080 yuyv 30", "1920x1080 mjpeg 60", "4096x2160 mjpeg 30"]);
        assert_eq!(default_mode(&colour), "1920x1080 mjpeg 60 fps");
        let nodes = [colour, node("Brio", &["340x340 gray 30"])];
        let replugged = nodes.clone().map(|node| Camera { port: "usb-2".into(), ..node });
        assert_eq!(Selector::remembering(&nodes, 1).find(&replugged).unwrap(), 1);
    }

    #[test]
    fn a_macbook_gives_1080p_and_a_camera_with_only_larger_sizes_its_least() {
        let sizes = [
            "1552x1552 yuyv 30",
            "1080x1920 yuyv 30",
            "1760x1328 yuyv 30",
            "1920x1080 yuyv 30",
            "1280x720 yuyv 30",
        ];
        assert_eq!(default_mode(&node("FaceTime", &sizes)), "1920x1080 yuyv 30 fps");
        assert_eq!(
            default_mode(&node("Large", &["3840x2160 nv12 30", "2560x1440 nv12 30"])),
            "2560x1440 nv12 30 fps"
        );
    }

    #[test]
    fn an_idle_virtual_camera_is_followed_by_the_next() {
        let nodes = [node("OBS Virtual Camera", &[]), node("Webcam", &["640x480 mjpeg 30"])];
        assert_eq!(order(&nodes, Vec::new()), "camera:0, camera:1");
    }

    #[test]
    fn an_hdmi_bridge_is_tried_and_stays_listed_beside_a_sensor() {
        let signal = "1280x720".parse().ok();
        let bridge = Camera { route: Route::MediaGraph, signal, ..node("unicam", &["1280x720 uyvy 0"]) };
        assert_eq!(order(std::slice::from_ref(&bridge), Vec::new()), "camera:0");
        assert_eq!(offered(vec![bridge], pi_sensor()).len(), 2);
    }

    #[test]
    fn an_rk3588s_hdmi_input_is_read_in_the_signals_own_format() {
        for (fourcc, name) in [("BGR3", "bgr"), ("NV16", "nv16"), ("NV24", "nv24")] {
            assert_eq!(
                default_mode(&node("rk_hdmirx", &[&format!("3840x2160 {fourcc} 0")])),
                format!("3840x2160 {name}")
            );
        }
    }

    #[test]
    fn a_jetsons_sensor_counts_as_a_colour_camera() {
        let sensor = Camera { route: Route::Argus, ..node("vi-output, imx219", &["1920x1080 RG10 30"]) };
        assert_eq!(
            order(&[node("Infrared", &["640x480 gray 30"]), sensor], Vec::new()),
            "camera:1, camera:0"
        );
    }

    #[test]
    fn an_input_with_a_scaler_gives_the_signals_own_size() {
        let scaler = node("vivid", &["640x480 yuyv 25", "720x576 yuyv 25", "1920x1080 yuyv 25"]);
        assert_eq!(default_mode(&Camera { signal: "720x576".parse().ok(), ..scaler }), "720x576 yuyv 25 fps");
    }
}
