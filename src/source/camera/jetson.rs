//! A Jetson's sensor. Its node has raw samples, and only NVIDIA's Argus makes a picture of them.

use super::{Camera, Route, choose::Finish, v4l2};
use crate::{
    image::PixelFormat,
    source::{Encoding, Mode, Request, Result, Source, gstreamer},
};

/// Opens `cameras[index]` through Argus. It gives raw samples if they are asked for, or if that fails.
pub(super) fn open(cameras: &[Camera], index: usize, request: &Request) -> Result<Box<dyn Source>> {
    let (camera, any_format) = (&cameras[index], Request { format: None, ..*request });
    let best = camera.ranked(&any_format).first().copied();
    let wants_raw = |mode: Mode| {
        request.format.is_some_and(|encoding| Finish::of(&Mode { encoding, ..mode }) == Finish::Mosaic)
    };
    let Some(best) = best.filter(|&best| !wants_raw(best)) else {
        return Ok(Box::new(v4l2::open(cameras, index, request)?));
    };

    let sensor = cameras[..index].iter().filter(|camera| camera.route == Route::Argus).count();
    let mode = Mode {
        encoding: Encoding::Raw(PixelFormat::Nv12),
        size: request.size.unwrap_or(best.size),
        rate: request.fps.or(best.rate),
    };
    match gstreamer::start(&camera.name, &pipeline(sensor, mode)) {
        Ok(mut relay) => {
            relay.info = super::describe(cameras, index, relay.info.mode, request);
            relay.info.modes.extend(camera.modes.iter().map(|&raw| Mode { encoding: mode.encoding, ..raw }));
            Ok(Box::new(relay))
        }
        Err(error) => {
            let Ok(mut raw) = v4l2::open(cameras, index, request) else { return Err(error) };
            raw.info.notice = Some(format!("These are the sensor's raw samples, because {error}."));
            Ok(Box::new(raw))
        }
    }
}

fn pipeline(sensor: usize, mode: Mode) -> Vec<String> {
    let on_gpu = gstreamer::caps_of(mode).unwrap_or_default().replace("x-raw", "x-raw(memory:NVMM)");
    let text =
        format!("nvarguscamerasrc sensor-id={sensor} ! {on_gpu} ! nvvidconv ! video/x-raw,format=I420");
    text.split(' ').map(String::from).collect()
}

#[cfg(test)]
mod tests {
    use super::{super::choose::tests::modes, *};

    #[test]
    fn argus_is_asked_for_the_sensor_and_its_mode() {
        assert_eq!(
            pipeline(1, modes(&["1280x720 nv12 60"])[0]).join(" "),
            "nvarguscamerasrc sensor-id=1 ! video/x-raw(memory:NVMM),format=NV12,width=1280,height=720,\
             framerate=60/1 ! nvvidconv ! video/x-raw,format=I420"
        );
    }
}
