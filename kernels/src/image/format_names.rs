//! What pixel formats are called: here, by ffmpeg and by V4L2.

use std::{fmt, str::FromStr, sync::LazyLock};

use super::{Depth, PixelFormat};
use crate::text::list;

/// A format's name, the stem of its deeper ones' names, and its aliases.
const NAMES: [(PixelFormat, &str, &str, &[&str]); 22] = [
    (PixelFormat::Yuyv, "yuyv", "", &["yuy2", "yuyv422"]),
    (PixelFormat::Uyvy, "uyvy", "", &["uyvy422"]),
    (PixelFormat::Nv12, "nv12", "", &["nv12m"]),
    (PixelFormat::Nv21, "nv21", "", &["nv21m"]),
    (PixelFormat::I420, "i420", "yuv420p", &["iyuv", "yuv420", "yuv420m", "yuv420p", "yuvj420p"]),
    (PixelFormat::Yv12, "yv12", "", &["yvu420", "yvu420m"]),
    (PixelFormat::Nv16, "nv16", "", &["nv16m"]),
    (PixelFormat::Nv24, "nv24", "", &[]),
    (PixelFormat::Yuv422, "yuv422", "yuv422p", &["yuv422m", "yuv422p", "yuvj422p"]),
    (PixelFormat::Yuv444, "yuv444", "yuv444p", &["yuv444m", "yuv444p", "yuvj444p"]),
    (PixelFormat::Rgb, "rgb", "rgb", &["rgb888", "rgb24"]),
    (PixelFormat::Bgr, "bgr", "bgr", &["bgr888", "bgr24"]),
    (PixelFormat::Rgba, "rgba", "rgba", &["rgba8888", "rgba32", "rgbx32", "rgb0"]),
    (PixelFormat::Bgra, "bgra", "bgra", &["bgra8888", "abgr32", "xbgr32", "bgr0"]),
    (PixelFormat::Gbrp, "gbrp", "gbrp", &[]),
    (PixelFormat::Rgb565, "rgb565", "", &[]),
    (PixelFormat::P010, "p010", "", &[]),
    (PixelFormat::Gray, "gray", "gray", &["gray8", "y8"]),
    (PixelFormat::BayerRggb, "bayer-rggb8", "bayer-rggb", &[]),
    (PixelFormat::BayerGrbg, "bayer-grbg8", "bayer-grbg", &[]),
    (PixelFormat::BayerGbrg, "bayer-gbrg8", "bayer-gbrg", &[]),
    (PixelFormat::BayerBggr, "bayer-bggr8", "bayer-bggr", &[]),
];

/// V4L2's codes for each format, without their trailing spaces.
const FOURCCS: [(&str, &[&str]); 41] = [
    ("yuyv", &["YUYV"]),
    ("uyvy", &["UYVY"]),
    ("nv12", &["NV12", "NM12"]),
    ("nv21", &["NV21", "NM21"]),
    ("nv16", &["NV16", "NM16"]),
    ("nv24", &["NV24"]),
    ("p010", &["P010"]),
    ("i420", &["YU12", "YM12"]),
    ("yv12", &["YV12", "YM21"]),
    ("yuv422", &["422P", "YM16"]),
    ("yuv444", &["YM24"]),
    ("rgb", &["RGB3"]),
    ("bgr", &["BGR3"]),
    ("rgba", &["AB24", "XB24"]),
    ("bgra", &["AR24", "XR24"]),
    ("rgb565", &["RGBP"]),
    ("gray", &["GREY"]),
    ("gray10", &["Y10"]),
    ("gray12", &["Y12"]),
    ("gray16", &["Y16"]),
    ("gray10p", &["Y10P"]),
    ("bayer-rggb8", &["RGGB"]),
    ("bayer-grbg8", &["GRBG"]),
    ("bayer-gbrg8", &["GBRG"]),
    ("bayer-bggr8", &["BA81"]),
    ("bayer-rggb10", &["RG10"]),
    ("bayer-grbg10", &["BA10"]),
    ("bayer-gbrg10", &["GB10"]),
    ("bayer-bggr10", &["BG10"]),
    ("bayer-rggb12", &["RG12"]),
    ("bayer-grbg12", &["BA12"]),
    ("bayer-gbrg12", &["GB12"]),
    ("bayer-bggr12", &["BG12"]),
    ("bayer-rggb16", &["RG16"]),
    ("bayer-grbg16", &["GR16"]),
    ("bayer-gbrg16", &["GB16"]),
    ("bayer-bggr16", &["BYR2"]),
    ("bayer-rggb10p", &["pRAA"]),
    ("bayer-grbg10p", &["pgAA"]),
    ("bayer-gbrg10p", &["pGAA"]),
    ("bayer-bggr10p", &["pBAA"]),
];

/// Every format, with its name.
static EVERY: LazyLock<Vec<(PixelFormat, String)>> = LazyLock::new(|| {
    let named = NAMES.iter().map(|entry| (entry.0, entry.1.into()));
    let deeper = NAMES.iter().filter(|entry| !entry.2.is_empty()).flat_map(|&(format, _, stem, _)| {
        // Packed RGB is named by the bits of a whole pixel.
        let samples = format.components().next().map_or(1, |(_, first)| first.step as u32);
        let words = (9..=16)
            .filter_map(move |bits| Some((format.with_bits(bits)?, format!("{stem}{}", bits * samples))));
        words.chain(format.packed10().map(|packed| (packed, format!("{stem}10p"))))
    });
    named.chain(deeper).collect()
});

impl PixelFormat {
    /// The usual formats: those with names of their own, and those of common depths. The plainest come first.
    pub fn all() -> &'static [Self] {
        static USUAL: LazyLock<Vec<PixelFormat>> = LazyLock::new(|| {
            let is_usual = |format: &PixelFormat| match format.depth {
                Depth::Word(bits) if format.packed10().is_some() => [10, 12, 16].contains(&bits),
                Depth::Word(10) => format.plane_count() == 3,
                Depth::Word(16) => [PixelFormat::Rgb.order, PixelFormat::Rgba.order].contains(&format.order),
                Depth::Word(_) => false,
                _ => true,
            };
            EVERY.iter().map(|entry| entry.0).filter(is_usual).collect()
        });
        &USUAL
    }

    /// The format that V4L2 gives this code, such as `YUYV` or `Y10 `.
    pub fn from_fourcc(code: &[u8]) -> Option<Self> {
        let has_code = |codes: &[&str]| codes.iter().any(|known| known.as_bytes() == code.trim_ascii_end());
        Self::named(FOURCCS.iter().find(|entry| has_code(entry.1))?.0)
    }

    fn named(name: &str) -> Option<Self> {
        let alias = || NAMES.iter().find(|entry| entry.3.contains(&name)).map(|entry| entry.0);
        EVERY.iter().find(|entry| entry.1 == name).map(|entry| entry.0).or_else(alias)
    }
}

impl fmt::Display for PixelFormat {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&EVERY.iter().find(|entry| entry.0 == *self).ok_or(fmt::Error)?.1)
    }
}

impl fmt::Debug for PixelFormat {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl FromStr for PixelFormat {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let name = text.to_lowercase().replace('_', "-").replace("grey", "gray");
        let name = name.trim_start_matches("v4l2-pix-fmt-").trim_end_matches("le");
        // V4L2 calls a mosaic SRGGB10, and so on.
        let mosaic = || Self::named(&format!("bayer-{}", name.strip_prefix('s')?));
        Self::from_fourcc(text.as_bytes())
            .or_else(|| Self::named(name).or_else(mosaic))
            .or_else(|| Self::from_fourcc(name.to_uppercase().as_bytes()))
            .ok_or_else(|| format!("{text:?} is not one of {}", list(Self::all())))
    }
}
