//! A complete Python program that does with OpenCV what a run does here.

mod channel;
mod reading;

use std::{ffi::OsStr, fmt::Write};

use crate::{
    image::{ColorSpace, FrameView, PixelFormat, Rect, Size},
    pipeline::{Detector, Params},
    source::{Mode, Selection, SourceInfo},
};

/// What a frame of the source has shown of it.
#[derive(Clone, Copy)]
pub struct Seen {
    format: PixelFormat,
    color: ColorSpace,
    mode: Mode,
    frame_count: Option<u64>,
}

impl Seen {
    pub fn of(frame: FrameView<'_>, info: &SourceInfo) -> Self {
        Self { format: frame.format(), color: frame.color(), mode: info.mode, frame_count: info.frame_count }
    }
}

#[derive(Debug, thiserror::Error)]
#[error("the {0} detector does not say how it is done with OpenCV")]
pub struct NoCounterpart(Detector);

/// The program for at most `frames` of the source. Run, it prints each frame's count, and draws if given `--show`.
pub fn program(
    selection: &Selection,
    seen: Option<Seen>,
    params: &Params,
    frames: Option<u64>,
) -> Result<String, NoCounterpart> {
    let (detector, description) = (params.detector, params.detector.description());
    let detect = description.opencv.ok_or(NoCounterpart(detector))?(&params.options);
    let reading::Reading { imports, frames: source, channel } = reading::of(selection, seen, params);
    let imports: std::collections::BTreeSet<_> =
        imports.iter().copied().chain(["sys"]).chain(frames.map(|_| "itertools")).collect();
    let imports = imports.into_iter().fold(String::new(), |lines, name| lines + "import " + name + "\n");
    let block = seen.map_or(Size::new(1, 1), |seen| seen.format.channel_block(params.analysed_channel()));
    let region = params.roi.map(|roi| roi.subsampled(block));
    let region = region.map_or(":, :".into(), |Rect { x, y, size }| {
        format!("{y}:{}, {x}:{}", y + size.height, x + size.width)
    });
    let (count, draw) = match description.points() {
        Some(_) => (
            "len(found)",
            "for x, y in found:\n        cv2.circle(picture[REGION], (round(x), round(y)), 4, MARK, 1, cv2.LINE_AA)",
        ),
        None => ("np.count_nonzero(found)", "picture[REGION][found != 0] = MARK"),
    };
    let images = frames.map_or("frames()".into(), |most| {
        format!("itertools.islice(frames(), {})", most.min(i64::MAX as u64))
    });
    let name = params.analysed_channel();
    Ok(format!(
        r#"#!/usr/bin/env python3
"""framescope's {detector} detector on the {name} channel, with OpenCV. Prints each frame's count; --show also draws."""

{imports}
import cv2
import numpy as np

REGION = np.s_[{region}]
MARK = (160, 255, 70)


{source}


def channel(image):
{channel}


{detect}


def draw(image, plane, found):
    picture = image[..., :3].copy() if image.ndim == 3 else cv2.cvtColor(plane, cv2.COLOR_GRAY2BGR)
    {draw}
    return picture


def main():
    shows = "--show" in sys.argv[1:]
    for image in {images}:
        plane = channel(image)
        found = detect(np.ascontiguousarray(plane[REGION]))
        print({count}, flush=True)
        if shows:
            cv2.imshow("{detector}", draw(image, plane, found))
            if cv2.waitKey(30) in (27, ord("q")):
                return
    if shows:
        cv2.waitKey()


if __name__ == "__main__":
    main()"#
    ))
}

/// A Python expression for `text`, whatever is in it.
fn literal(text: impl AsRef<OsStr>) -> String {
    let mut literal = String::from('"');
    for chunk in text.as_ref().as_encoded_bytes().utf8_chunks() {
        for letter in chunk.valid().chars() {
            match letter {
                '"' | '\\' => write!(literal, "\\{letter}"),
                ' '..='~' => write!(literal, "{letter}"),
                // A terminal or a clipboard in another encoding could change any other.
                _ => write!(literal, "\\U{:08x}", u32::from(letter)),
            }
            .ok();
        }
        // This is how Python holds the bytes of a name that are not UTF-8.
        literal.extend(chunk.invalid().iter().map(|byte| format!("\\udc{byte:02x}")));
    }
    literal + "\""
}
