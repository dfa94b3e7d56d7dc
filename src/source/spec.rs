//! The ways to name a source.

use std::{
    ffi::OsString,
    fmt,
    path::{Path, PathBuf},
};

use super::{
    Error, Pattern, Request, Result, Source, SourceType, Url,
    camera::{self, Selector},
    file, gstreamer, network, registered,
    synthetic::{Scene, Synthetic},
    without_secrets,
};

/// A source as the user names it.
#[derive(Clone, Debug, Default, PartialEq)]
pub enum Spec {
    /// The first camera that works, or else the demo with a notice.
    #[default]
    Automatic,
    /// A camera.
    Camera(Selector),
    /// One of libcamera's cameras, by its place in their list.
    Libcamera(usize),
    /// A GStreamer pipeline, without its sink.
    Gstreamer(String),
    /// A camera on the network.
    Network(Url),
    /// The built-in moving scene.
    Demo,
    /// A test pattern.
    Pattern(Pattern),
    /// A file or a named pipe, recognised by its content; a folder of pictures; or a pattern such as `%04d.png`.
    File(PathBuf),
    /// Standard input.
    Stdin,
    /// One that this program has [registered](super::register), with its argument.
    Registered(&'static SourceType, String),
}

impl Spec {
    /// Reads `camera`, `camera:N`, `libcamera:N`, `gst:PIPELINE`, a URL, `demo`, `pattern:NAME`, `-`, a registered name or a path.
    pub fn parse(argument: OsString) -> Result<Self> {
        let text = argument.to_string_lossy();
        let (name, rest) = text.split_once(':').unwrap_or((&text, ""));
        if let Some(own) = registered().into_iter().find(|own| own.name == name) {
            return Ok(Self::Registered(own, rest.into()));
        }
        Ok(match (name, rest) {
            _ if text == "camera" => Self::Camera(Selector::Index(0)),
            _ if text == "camera:auto" => Self::Automatic,
            _ if text == "demo" => Self::Demo,
            _ if text == "-" => Self::Stdin,
            ("camera", index) => Self::Camera(Selector::Index(
                index.parse().map_err(|_| Error::invalid("a camera looks like camera:0"))?,
            )),
            ("libcamera", index) if text != name => Self::Libcamera(
                index
                    .parse()
                    .map_err(|_| Error::invalid("one of libcamera's cameras looks like libcamera:0"))?,
            ),
            ("gst", pipeline) if text != name => Self::Gstreamer(pipeline.into()),
            _ if rest.starts_with("//") && name.len() > 1 && !name.contains('/') => {
                Self::Network(text.parse()?)
            }
            ("pattern", name) => Self::Pattern(name.parse().map_err(Error::invalid)?),
            _ if is_video_device(argument.as_ref()) => Self::Camera(Selector::Path(argument.into())),
            _ => Self::File(argument.into()),
        })
    }

    /// What names this source on a command line. A password is masked.
    pub(crate) fn argument(&self) -> String {
        match self {
            Self::Automatic => "camera:auto".into(),
            // A bare name could pass for a flag, a subcommand or a built-in source.
            Self::File(path) if path.has_root() || path.starts_with(".") => path.display().to_string(),
            Self::File(path) => format!("./{}", path.display()),
            other => other.to_string(),
        }
    }

    /// The same source for a program that does not work in `folder`.
    pub(crate) fn seen_from(self, folder: &Path) -> Self {
        if let Self::File(path) = self { Self::File(folder.join(path).components().collect()) } else { self }
    }

    /// Whether it gives frames whenever they are asked for, unlike a camera or a pipe.
    pub(crate) fn is_on_demand(&self) -> bool {
        matches!(self, Self::Demo | Self::Pattern(_))
            || matches!(self, Self::File(path) if path.is_file() || path.is_dir() || !path.exists())
    }

    /// Whether it may need a camera that another source has open.
    pub(crate) fn may_be_camera(&self) -> bool {
        matches!(
            self,
            Self::Automatic | Self::Camera(_) | Self::Libcamera(_) | Self::Gstreamer(_) | Self::Network(_)
        )
    }

    /// Opens the source. This blocks for a pipe until its first frame starts.
    pub fn open(&self, request: &Request) -> Result<Box<dyn Source>> {
        request.check()?;
        match self {
            Self::Automatic => camera::open_first(request).or_else(|error| {
                let notice = match error {
                    Error::NoCamera => "No camera was found, so this is the demo.".into(),
                    other => format!("This is the demo, because {other}."),
                };
                let request = Request { format: request.raw_format().and(request.format), ..*request };
                Ok(Box::new(Synthetic::new(Scene::Demo, &request, Some(notice))?))
            }),
            Self::Camera(selector) => camera::open(selector, request),
            Self::Libcamera(index) => camera::libcamera::open(*index, request),
            Self::Gstreamer(pipeline) => {
                Ok(Box::new(gstreamer::start(&self.to_string(), &gstreamer::completed(pipeline)?)?))
            }
            Self::Network(url) => network::open(url),
            Self::Demo => Ok(Box::new(Synthetic::new(Scene::Demo, request, None)?)),
            Self::Pattern(pattern) => Ok(Box::new(Synthetic::new(Scene::Pattern(*pattern), request, None)?)),
            Self::File(path) => file::open_path(path, request),
            Self::Stdin => file::open_stdin(request),
            Self::Registered(own, argument) => (own.open)(argument, request),
        }
    }
}

/// Goes by the name, so that a camera which is not plugged in is still reported as a camera.
fn is_video_device(path: &Path) -> bool {
    let real = path.canonicalize().unwrap_or_else(|_| path.into());
    real.starts_with("/dev/v4l") || real.to_string_lossy().starts_with("/dev/video")
}

impl fmt::Display for Spec {
    /// What [`parse`](Self::parse) reads, but for any password.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Automatic => f.write_str("camera"),
            Self::Camera(selector) => selector.fmt(f),
            Self::Libcamera(index) => write!(f, "libcamera:{index}"),
            Self::Gstreamer(pipeline) => write!(f, "gst:{}", without_secrets(pipeline)),
            Self::Network(url) => url.fmt(f),
            Self::Demo => f.write_str("demo"),
            Self::Pattern(pattern) => write!(f, "pattern:{pattern}"),
            Self::File(path) => path.display().fmt(f),
            Self::Stdin => f.write_str("-"),
            Self::Registered(own, argument) if argument.is_empty() => f.write_str(own.name),
            Self::Registered(own, argument) => write!(f, "{}:{argument}", own.name),
        }
    }
}
