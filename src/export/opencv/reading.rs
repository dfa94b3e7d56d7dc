//! The Python of `frames()`. It gets the samples that framescope does, by the plainest means that can.

use std::path::{Path, PathBuf};

use super::{Seen, channel, literal};
use crate::{
    image::{Channel, ColorSpace, Depth, Frame, FrameLayout, PixelFormat, Rect, Size},
    pipeline::{Params, preset::Setup},
    source::{Content, Dialect, Encoding, Request, Selection, Spec, camera, pictures_in},
};

pub struct Reading {
    pub imports: &'static [&'static str],
    pub frames: String,
    /// The body of `channel(image)`.
    pub channel: String,
}

pub fn of(selection: &Selection, seen: Option<Seen>, params: &Params) -> Reading {
    let seen =
        seen.map(|seen| Seen { color: seen.color.overridden(params.matrix, params.color_range), ..seen });
    let own = match selection.spec() {
        Spec::File(path) => seen
            .zip(std::path::absolute(path).ok())
            .and_then(|(seen, path)| file(&path, &selection.request, seen, params)),
        spec @ (Spec::Automatic | Spec::Camera(_) | Spec::Network(_)) => {
            live(&spec, selection, seen, params.analysed_channel())
        }
        _ => None,
    };
    own.unwrap_or_else(|| through_framescope(selection, params))
}

fn file(path: &Path, request: &Request, seen: Seen, params: &Params) -> Option<Reading> {
    let (Seen { format, color, frame_count, .. }, wanted) = (seen, params.analysed_channel());
    let files = pictures_in(path).map_or(Some(vec![path.into()]), Result::ok)?;
    let content = Content::of(files.first()?, request)?;
    let has_luma_plane =
        format.depth() == Depth::Byte && format.component(Channel::Y).is_some_and(|luma| luma.step == 1);
    let has_picture_each = frame_count == Some(files.len() as u64);
    let is_video =
        matches!(content, Content::Movie | Content::Y4m) || content == Content::Jpeg && !has_picture_each;
    if content == Content::Movie && path.is_file() && !format.is_rgb() {
        return movie(path, seen, wanted);
    }
    if is_video {
        let source = format!("{}, cv2.CAP_FFMPEG", literal(path.to_str().filter(|_| path.is_file())?));
        return match has_luma_plane {
            true => capture(&source, LUMA_ALONE, channel::of_luma(wanted, color)?),
            // Only framescope reads the RGB of its own Y4M.
            false if is_rgb_in_bytes(format) && content == Content::Movie => {
                capture(&source, "", channel::of_bgr(wanted, color)?)
            }
            false => None,
        };
    }
    match content {
        Content::Raw(layout) => raw(path, layout, color, wanted),
        _ if !has_picture_each => None,
        Content::ScaledPicture => None,
        _ if has_luma_plane => pictures(&files, "GRAYSCALE", channel::of_luma(wanted, color)?),
        _ if format == PixelFormat::Gray16 => {
            pictures(&files, "ANYDEPTH", channel::of_deep_luma(wanted, params.levels)?)
        }
        // OpenCV multiplies a TIFF's colours by its alpha.
        Content::Tiff if format.has_channel(Channel::A) => None,
        _ if is_rgb_in_bytes(format) => pictures(&files, "COLOR", channel::of_bgr(wanted, color)?),
        _ => None,
    }
}

fn is_rgb_in_bytes(format: PixelFormat) -> bool {
    format.depth() == Depth::Byte && format.component(Channel::R).is_some()
}

fn pictures(files: &[PathBuf], flag: &str, channel: String) -> Option<Reading> {
    let names: String = files.iter().map(|file| format!("        {},\n", literal(file))).collect();
    let frames = format!(
        "def frames():
    for name in [\n{names}    ]:
        yield cv2.imdecode(np.fromfile(name, np.uint8), cv2.IMREAD_{flag})"
    );
    Some(Reading { imports: &[], frames, channel })
}

const LUMA_ALONE: &str = "
    # This gives the stored luma. The way through BGR and back would change the counts.
    cv2.utils.logging.setLogLevel(cv2.utils.logging.LOG_LEVEL_ERROR)
    capture.set(cv2.CAP_PROP_CONVERT_RGB, 0)";

fn capture(source: &str, settings: &str, channel: String) -> Option<Reading> {
    let frames = format!(
        r#"def frames():
    capture = cv2.VideoCapture({source})
    if not capture.isOpened():
        sys.exit("OpenCV cannot open the source"){settings}
    while (image := capture.read()[1]) is not None:
        yield image"#
    );
    Some(Reading { imports: &[], frames, channel })
}

/// A plane of a YUV movie of 8 bits.
fn movie(path: &Path, seen: Seen, wanted: Channel) -> Option<Reading> {
    let (plane, channel) = match seen.format.component(wanted) {
        _ if seen.format.depth() != Depth::Byte => return None,
        Some(_) => (wanted, channel::AS_IT_IS.into()),
        None => (Channel::Y, channel::of_luma(wanted, seen.color)?),
    };
    let (name, fps_mode) = (literal(path), Dialect::installed().ok()?.fps_mode());
    let Size { width, height } = Rect::from(seen.mode.size).subsampled(seen.format.channel_block(plane)).size;
    let frames = format!(
        r#"def frames():
    """cv2.VideoCapture converts the colours, which can change a count by a tenth. ffmpeg gives the stored samples."""
    command = ["ffmpeg", "-nostdin", "-v", "fatal", "-i", "file:" + {name}, "-map", "0:V:0"]
    command += ["{fps_mode}", "passthrough", "-vf", "extractplanes={plane}", "-f", "rawvideo", "-"]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as reader:
        while len(data := reader.stdout.read({width} * {height})) == {width} * {height}:
            yield np.frombuffer(data, np.uint8).reshape({height}, {width})
    if reader.returncode:
        sys.exit(reader.returncode)"#
    );
    Some(Reading { imports: &["subprocess"], frames, channel })
}

/// A camera gives OpenCV's users BGR, so the counts are only close.
fn live(spec: &Spec, selection: &Selection, seen: Option<Seen>, wanted: Channel) -> Option<Reading> {
    let color = seen.map_or(ColorSpace::usual_for(PixelFormat::Yuyv), |seen| seen.color);
    let channel = channel::of_bgr(wanted, color).filter(|_| !matches!(wanted, Channel::U | Channel::V))?;
    let selector = match spec {
        _ if seen
            .is_some_and(|seen| seen.format.depth() != Depth::Byte || seen.format.site(0, 0).is_some()) =>
        {
            return None;
        }
        Spec::Network(url) => return capture(&literal(url.to_string()), "", channel),
        Spec::Camera(selector) => selector,
        _ => &camera::Selector::Index(0),
    };
    let cameras = camera::list();
    let source = match (selector.find(&cameras).ok().and_then(|index| cameras[index].path.as_ref()), selector)
    {
        (Some(path), _) | (None, camera::Selector::Path(path)) => literal(path),
        (None, camera::Selector::Index(index)) if *spec != Spec::Automatic || !cameras.is_empty() => {
            index.to_string()
        }
        // The first that works is then libcamera's, or the demo.
        _ => return None,
    };
    let Request { format, size, fps, .. } = selection.request;
    let (format, size, fps) = seen
        .map_or((format, size, fps), |Seen { mode, .. }| (Some(mode.encoding), Some(mode.size), mode.rate));
    let code = format.and_then(|format| {
        [(Encoding::Mjpeg, "MJPG"), (Encoding::Raw(PixelFormat::Yuyv), "YUYV")]
            .into_iter()
            .find(|known| known.0 == format)
    });
    let properties = [
        ("FOURCC", code.map(|(_, code)| format!("cv2.VideoWriter.fourcc(*\"{code}\")"))),
        ("FRAME_WIDTH", size.map(|size| size.width.to_string())),
        ("FRAME_HEIGHT", size.map(|size| size.height.to_string())),
        ("FPS", fps.map(|rate| rate.fps().to_string())),
    ];
    let set = properties
        .into_iter()
        .filter_map(|(name, value)| Some(format!("\n    capture.set(cv2.CAP_PROP_{name}, {})", value?)));
    let controls = selection.controls.iter().map(|control| {
        format!("\n    subprocess.run([\"v4l2-ctl\", \"--device\", str({source}), \"--set-ctrl\", {}], check=True)", literal(control.to_string()))
    });
    let reading = capture(&source, &set.chain(controls).collect::<String>(), channel)?;
    Some(Reading { imports: if selection.controls.is_empty() { &[] } else { &["subprocess"] }, ..reading })
}

/// A channel that is stored in bytes, or luma for `gray`.
fn raw(path: &Path, layout: FrameLayout, color: ColorSpace, wanted: Channel) -> Option<Reading> {
    let (format, frame) =
        (Some(layout.format()).filter(|format| format.depth() == Depth::Byte)?, Frame::new(layout, color));
    let view = |channel: Channel| {
        let (stored, Size { width, height }) =
            (format.component(channel)?, frame.view().channel_size(channel));
        let plane = frame.view().plane(stored.plane);
        let start = plane.row(0).as_ptr().addr() - frame.bytes().as_ptr().addr() + stored.offset;
        Some(format!(
            "np.ndarray(({height}, {width}), np.uint8, data, {start}, ({}, {}))",
            plane.stride(),
            stored.step
        ))
    };
    let (image, channel) = match view(wanted) {
        Some(stored) => (stored, channel::AS_IT_IS.into()),
        None if format.is_rgb() => {
            let [blue, green, red] = [Channel::B, Channel::G, Channel::R].map(view);
            (format!("np.dstack([{}, {}, {}])", blue?, green?, red?), channel::of_bgr(wanted, color)?)
        }
        None => (view(Channel::Y)?, channel::of_luma(wanted, color)?),
    };
    let (name, length) = (literal(path), layout.byte_count());
    let frames = format!(
        r#"def frames():
    with open({name}, "rb") as file:
        while len(data := file.read({length})) == {length}:
            yield {image}"#
    );
    Some(Reading { imports: &[], frames, channel })
}

/// Each line of `analyze` follows that frame's files, and a full pipe keeps it from running far ahead.
fn through_framescope(selection: &Selection, params: &Params) -> Reading {
    let &Params { matrix, color_range, levels, .. } = params;
    let params =
        Params { channel: params.analysed_channel(), matrix, color_range, levels, ..Params::default() };
    let setup =
        Setup { selection: Selection { source: None, ..selection.clone() }, params, ..Setup::default() };
    let source = match selection.spec() {
        Spec::File(path) => literal(std::path::absolute(&path).unwrap_or(path)),
        other => literal(other.argument()),
    };
    let program = literal(std::env::current_exe().unwrap_or("framescope".into()));
    let flags = crate::text::list(setup.to_arguments(&setup.layout).iter().map(literal));
    let frames = format!(
        r#"def frames():
    """OpenCV cannot get these samples from this source, so framescope hands over the channel."""
    command = [{program}, "analyze", {source}, {flags}]
    with tempfile.TemporaryDirectory() as folder:
        with subprocess.Popen([*command, "--save-planes", folder], stdout=subprocess.PIPE) as reader:
            for line in reader.stdout:
                number = format(json.loads(line)["frame"], "06")
                yield np.load(pathlib.Path(folder, number + "-channel.npy"))
                for plane in pathlib.Path(folder).glob(number + "-*.npy"):
                    plane.unlink()
    if reader.returncode:
        sys.exit(reader.returncode)"#
    );
    Reading {
        imports: &["json", "pathlib", "subprocess", "tempfile"],
        frames,
        channel: channel::AS_IT_IS.into(),
    }
}
