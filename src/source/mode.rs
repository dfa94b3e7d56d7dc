//! Formats, sizes and rates: what a source offers, and what the user asks of it.

use std::{fmt, str::FromStr, time::Duration};

use serde::{Deserialize, Serialize};
use serde_with::{DeserializeFromStr, SerializeDisplay};

use super::camera::Backend;
use crate::{
    image::{FrameLayout, PixelFormat, Size},
    text::{UnknownName, choices, list},
};

/// Uncompressed pixels in some format, or JPEG.
#[derive(Clone, Copy, Debug, PartialEq, Eq, DeserializeFromStr, SerializeDisplay)]
pub enum Encoding {
    /// Uncompressed.
    Raw(PixelFormat),
    /// One JPEG for each frame.
    Mjpeg,
}

fn encodings() -> String {
    format!("mjpeg, {}", list(PixelFormat::all()))
}

impl fmt::Display for Encoding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Raw(format) => format.fmt(f),
            Self::Mjpeg => f.pad("mjpeg"),
        }
    }
}

impl FromStr for Encoding {
    type Err = UnknownName;

    fn from_str(text: &str) -> Result<Self, UnknownName> {
        match text.to_lowercase().as_str() {
            "mjpeg" | "mjpg" => Ok(Self::Mjpeg),
            _ => {
                text.parse().map(Self::Raw).map_err(|_| UnknownName { text: text.into(), known: encodings() })
            }
        }
    }
}

/// Frames a second, as an exact fraction.
#[derive(Clone, Copy, Debug, PartialEq, Eq, DeserializeFromStr, SerializeDisplay)]
pub struct Rate {
    frames: u32,
    seconds: u32,
}

impl Rate {
    /// The rate of a source that states none.
    pub const USUAL: Self = Self { frames: 30, seconds: 1 };

    /// `frames` every `seconds`. A zero, which drivers and headers use for "unknown", gives none.
    pub fn new(frames: u32, seconds: u32) -> Option<Self> {
        let (mut divisor, mut rest) = (frames, seconds);
        while rest > 0 {
            (divisor, rest) = (rest, divisor % rest);
        }
        (frames > 0 && seconds > 0).then(|| Self { frames: frames / divisor, seconds: seconds / divisor })
    }

    /// The frames and the seconds, in lowest terms.
    pub fn fraction(self) -> (u32, u32) {
        (self.frames, self.seconds)
    }

    /// Frames a second.
    pub fn fps(self) -> f64 {
        f64::from(self.frames) / f64::from(self.seconds)
    }

    /// The time from one frame to the next.
    pub fn period(self) -> Duration {
        self.time_of(1)
    }

    /// The time from the first frame to frame `index`.
    pub fn time_of(self, index: u64) -> Duration {
        let nanoseconds =
            u128::from(index) * u128::from(self.seconds) * 1_000_000_000 / u128::from(self.frames);
        Duration::from_nanos(nanoseconds.try_into().unwrap_or(u64::MAX))
    }
}

impl fmt::Display for Rate {
    /// A decimal where that is exact, and a fraction otherwise.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if 1000 % self.seconds == 0 {
            self.fps().fmt(f)
        } else {
            write!(f, "{}/{}", self.frames, self.seconds)
        }
    }
}

impl FromStr for Rate {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let rate = || match text.split_once(['/', ':']) {
            Some((frames, seconds)) => Self::new(frames.parse().ok()?, seconds.parse().ok()?),
            None => {
                Self::new((text.parse().ok().filter(|fps: &f64| *fps <= 1e6)? * 1e3).round() as u32, 1000)
            }
        };
        rate().ok_or("a rate is above 0 and at most 1000000, such as 30, 7.5 or 30000/1001")
    }
}

/// A format, a size and a rate.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Mode {
    /// How frames are delivered.
    pub encoding: Encoding,
    /// Their size.
    pub size: Size,
    /// The nominal rate, if the source states one.
    pub rate: Option<Rate>,
}

impl Mode {
    pub(super) fn raw(layout: FrameLayout, rate: Option<Rate>) -> Self {
        Self { encoding: Encoding::Raw(layout.format()), size: layout.size(), rate }
    }
}

impl fmt::Display for Mode {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}", self.size, self.encoding)?;
        self.rate.map_or(Ok(()), |rate| write!(f, " {} fps", (rate.fps() * 100.0).round() / 100.0))
    }
}

impl Serialize for Mode {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let Size { width, height } = self.size;
        let fps = self.rate.map(Rate::fps);
        serde_json::json!({ "format": self.encoding, "width": width, "height": height, "fps": fps })
            .serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Mode {
    /// The rate comes back to a thousandth.
    fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        #[derive(Deserialize)]
        struct Fields {
            format: Encoding,
            width: u16,
            height: u16,
            fps: Option<f64>,
        }
        let Fields { format, width, height, fps } = Fields::deserialize(deserializer)?;
        Ok(Self {
            encoding: format,
            size: Size::new(width.into(), height.into()),
            rate: fps.and_then(|fps| fps.to_string().parse().ok()),
        })
    }
}

/// The camera mode wanted, or the layout of raw input.
#[derive(Clone, Copy, Debug, Default, PartialEq, clap::Args, Serialize, Deserialize)]
#[command(next_help_heading = "Source")]
pub struct Request {
    /// The pixel format, such as yuyv, nv12, i420, bgr, gray16, bayer-rggb10 or mjpeg
    #[arg(long, long_help = format!("The pixel format: {}.\n\nffmpeg's and V4L2's names work too.", encodings()))]
    pub format: Option<Encoding>,
    /// Width and height in pixels
    #[arg(long, value_name = "WxH")]
    pub size: Option<Size>,
    /// Frames a second, such as 30, 7.5 or 30000/1001
    #[arg(long, value_name = "N")]
    pub fps: Option<Rate>,
    /// Bytes from one row to the next, where rows are padded
    #[arg(long, value_name = "BYTES")]
    pub stride: Option<usize>,
    /// The rows that a raw frame's first plane is padded to, such as 1088
    #[arg(long, value_name = "N")]
    pub rows: Option<usize>,
    /// How to reach cameras: V4L2 on Linux and nokhwa elsewhere, unless given
    #[arg(long, value_parser = choices::<Backend>())]
    pub backend: Option<Backend>,
}

impl Request {
    /// Fails if the size, the stride or the rows are impossible.
    pub fn check(&self) -> crate::Result<()> {
        let format = self.raw_format().unwrap_or(PixelFormat::Gray);
        self.layout(format, self.size.unwrap_or(Size::new(1, 1))).map(drop)
    }

    /// The request for another source, which is to pick its own mode.
    pub fn afresh(self) -> Self {
        Self { backend: self.backend, ..Self::default() }
    }

    pub(super) fn raw_format(&self) -> Option<PixelFormat> {
        if let Some(Encoding::Raw(format)) = self.format { Some(format) } else { None }
    }

    pub(super) fn layout(&self, format: PixelFormat, size: Size) -> crate::Result<FrameLayout> {
        let layout =
            FrameLayout::with_stride(format, size, self.stride.unwrap_or(format.plane_size(0, size).width))?;
        layout.with_rows(self.rows.unwrap_or(size.height))
    }
}
