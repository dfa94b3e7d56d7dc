//! Reads ffmpeg's log: what each frame is, and what went wrong.

use std::sync::LazyLock;

use crate::{
    image::{ColorRange, ColorSpace, FrameLayout, Matrix, PixelFormat, Size},
    source::{Error, Rate, Result},
};

/// What the log says where frames were lost or patched up. Its other lines are harmless, even as errors.
const DAMAGE: [&str; 12] = [
    "concealing",
    "corrupt decoded frame",
    "corrupt input packet",
    "decoding error",
    "ended prematurely",
    "error during demuxing",
    "error submitting packet",
    "error while decoding",
    "invalid nal unit size",
    "overread",
    "partial file",
    "unsupported coding type",
];

/// The filters that describe each frame: as it is stored, and as it is sent.
pub(super) struct Describers {
    pub stored: String,
    pub sent: String,
}

/// The log quotes the file's name, which must not be able to pass for one of their lines.
pub(super) static DESCRIBERS: LazyLock<Describers> = LazyLock::new(|| {
    let [stored, sent] = ["stored", "sent"].map(|role| format!("showinfo@{role}{}", std::process::id()));
    Describers { stored, sent }
});

/// A frame that is about to come.
pub(super) struct Announcement {
    pub layout: FrameLayout,
    pub color: ColorSpace,
    /// Whether a plane of alpha follows those of the layout.
    pub has_alpha_plane: bool,
    /// By the movie's own clock.
    pub seconds: Option<f64>,
    /// What the movie claims.
    pub rate: Option<Rate>,
    pub is_hdr: bool,
}

#[derive(Default)]
pub(super) struct Log {
    pub first_error: Option<String>,
    pub first_damage: Option<String>,
    time_base: Option<Rate>,
    rate: Option<Rate>,
    /// The format and the colour tags of the latest frame, before any change.
    stored: [String; 2],
}

fn field<'a>(line: &'a str, key: &str) -> Option<&'a str> {
    line.split_once(key)?.1.split([' ', ',']).find(|word| !word.is_empty())
}

impl Log {
    /// Takes in a line such as `[showinfo@sent42 @ 0x55d0] [info] n: 0 pts: 0 fmt:gray s:64x48`.
    pub fn read(&mut self, line: &str) -> Option<Result<Announcement>> {
        let (level, (sender, text)) = ["[info] ", "[warning] ", "[error] ", "[fatal] "]
            .into_iter()
            .filter_map(|level| Some((level, line.split_once(level)?)))
            .min_by_key(|found| found.1.0.len())?;
        let filter = field(sender, "[").unwrap_or_default();
        if filter == DESCRIBERS.sent && text.starts_with("n:") {
            return Some(self.announcement(text));
        }
        if filter == DESCRIBERS.stored {
            if text.starts_with("config in") {
                let fraction = |key| field(text, key)?.parse().ok();
                (self.time_base, self.rate) = (fraction("time_base:"), fraction("frame_rate:"));
            } else if text.starts_with("n:") {
                self.stored[0] = field(text, " fmt:").unwrap_or_default().into();
            } else if text.starts_with("color_range:") && text.contains("color_trc:") {
                self.stored[1] = text.into();
            }
            return None;
        }
        // The description of the input quotes its name and its tags.
        let is_description = level == "[info] " && sender.is_empty();
        if !is_description && DAMAGE.iter().any(|phrase| text.to_lowercase().contains(phrase)) {
            self.first_damage.get_or_insert_with(|| text.into());
        }
        if matches!(level, "[error] " | "[fatal] ") {
            self.first_error.get_or_insert_with(|| text.into());
        }
        None
    }

    fn announcement(&self, text: &str) -> Result<Announcement> {
        let unclear = || Error::Invalid(format!("ffmpeg described a frame in an unknown way: {text}"));
        let name = field(text, " fmt:").ok_or_else(unclear)?;
        let format: PixelFormat = name.replace("yuva", "yuv").parse().map_err(|_| unclear())?;
        let size: Size = field(text, " s:").and_then(|size| size.parse().ok()).ok_or_else(unclear)?;
        let ticks = field(text, " pts:").and_then(|ticks| ticks.parse::<i64>().ok());
        Ok(Announcement {
            layout: FrameLayout::new(format, size)?,
            color: self.color(format, size),
            has_alpha_plane: name.starts_with("yuva"),
            seconds: ticks.zip(self.time_base).map(|(ticks, base)| ticks as f64 * base.fps()),
            rate: self.rate,
            is_hdr: matches!(field(&self.stored[1], "color_trc:"), Some("smpte2084" | "arib-std-b67")),
        })
    }

    fn color(&self, format: PixelFormat, size: Size) -> ColorSpace {
        let (usual, [stored_format, tags]) = (ColorSpace::usual_for(format), &self.stored);
        if format.is_rgb() {
            return usual;
        }
        let is_hd = size.width.max(size.height) >= 1280 || size.width.min(size.height) >= 720;
        let matrix = match field(tags, "color_space:") {
            Some("bt709" | "smpte240m") => Matrix::Bt709,
            Some("bt2020nc" | "bt2020c") => Matrix::Bt2020,
            Some("bt470bg" | "smpte170m" | "fcc") => Matrix::Bt601,
            _ if is_hd => Matrix::Bt709,
            _ => Matrix::Bt601,
        };
        let range = match field(tags, "color_range:") {
            _ if stored_format.starts_with("yuvj") => ColorRange::Full,
            Some("pc") => ColorRange::Full,
            Some("tv") => ColorRange::Limited,
            _ => usual.range,
        };
        ColorSpace { matrix, range }
    }
}
