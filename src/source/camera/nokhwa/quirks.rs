//! What nokhwa 0.10 gets wrong on each system, put right in plain functions.

use nokhwa::utils::{CameraFormat, FrameFormat};

#[cfg(any(test, not(target_os = "linux")))]
use crate::{image::Size, source::Rate};
use crate::{
    image::{FrameLayout, FrameView, PixelFormat},
    source::{Encoding, Error, Mode, Packet},
};

/// BGR is left out, since its row order is not known, and so is grey, which nokhwa misspells on Linux.
pub(super) const FORMATS: [(FrameFormat, Encoding); 4] = [
    (FrameFormat::YUYV, Encoding::Raw(PixelFormat::Yuyv)),
    (FrameFormat::NV12, Encoding::Raw(PixelFormat::Nv12)),
    (FrameFormat::RAWRGB, Encoding::Raw(PixelFormat::Rgb)),
    (FrameFormat::MJPEG, Encoding::Mjpeg),
];

/// `mode` in nokhwa's terms, which have no fractional rates.
pub(super) fn camera_format(mode: Mode) -> Option<CameraFormat> {
    let (format, _) = FORMATS.into_iter().find(|entry| entry.1 == mode.encoding)?;
    let (fps, 1) = mode.rate?.fraction() else { return None };
    Some(CameraFormat::new_from(mode.size.width as u32, mode.size.height as u32, format, fps))
}

/// The modes in Media Foundation's list, which repeats itself.
#[cfg(any(test, not(any(target_os = "linux", target_os = "macos"))))]
pub(super) fn windows_modes(formats: &[CameraFormat]) -> Vec<Mode> {
    let mut modes = Vec::new();
    for format in formats {
        let Some(&(_, encoding)) = FORMATS.iter().find(|entry| entry.0 == format.format()) else { continue };
        let size = Size::new(format.width() as usize, format.height() as usize);
        let mode = Mode { encoding, size, rate: Rate::new(format.frame_rate(), 1) };
        if !modes.contains(&mode) {
            modes.push(mode);
        }
    }
    modes
}

/// The modes that are safe to ask of AVFoundation, given each of its formats' size and rates.
///
/// nokhwa takes the last format of a size, and a rate which that format lacks aborts the process. It
/// then runs at the top rate whatever was asked, and only YUYV is labelled rightly.
#[cfg(any(test, target_os = "macos"))]
pub(super) fn macos_modes(formats: &[(Size, Vec<f64>)]) -> Vec<Mode> {
    let mut modes: Vec<Mode> = Vec::new();
    for (size, rates) in formats {
        let rate = Rate::new(rates.iter().copied().fold(0.0, f64::max).round() as u32, 1);
        modes.retain(|mode| mode.size != *size);
        modes.push(Mode { encoding: Encoding::Raw(PixelFormat::Yuyv), size: *size, rate });
    }
    modes
}

/// Copies `bytes` to `packet`, unless their length shows that they are not a frame of `mode`.
///
/// nokhwa reports no stride. Linux gives the whole mapping, which can be up to a page longer than the
/// frame; elsewhere a longer buffer that divides into the rows has padded rows.
pub(super) fn copy_frame(bytes: &[u8], mode: Mode, packet: &mut Packet) -> bool {
    let Encoding::Raw(format) = mode.encoding else {
        bytes.clone_into(&mut packet.jpeg);
        return !bytes.is_empty();
    };
    let rows: usize = (0..format.plane_count()).map(|plane| format.plane_size(plane, mode.size).height).sum();
    let tight = FrameLayout::new(format, mode.size).ok().filter(|layout| {
        let page_rounded =
            cfg!(target_os = "linux") && bytes.len() == layout.byte_count().next_multiple_of(4096);
        page_rounded || bytes.len() == layout.byte_count()
    });
    let padded = || {
        let (stride, row) = (bytes.len().checked_div(rows)?, format.plane_size(0, mode.size).width);
        // A third more or over is another format's length rather than padding.
        let plausible = bytes.len().is_multiple_of(rows) && stride <= row + (row / 4).max(128);
        FrameLayout::with_stride(format, mode.size, stride).ok().filter(|_| plausible)
    };
    let frame = tight.or_else(padded).and_then(|layout| FrameView::new(bytes, layout).ok());
    frame.is_some_and(|frame| packet.frame.copy_from(frame).is_ok())
}

/// nokhwa's errors carry their cause only as text.
pub(super) fn classify(error: impl ToString) -> Error {
    let message = error.to_string();
    let mentions = |words: &[&str]| words.iter().any(|word| message.to_lowercase().contains(word));
    if mentions(&["busy", "in use", "0xc00d3704"]) {
        Error::Busy
    } else if mentions(&["denied", "0x80070005"]) {
        Error::Denied
    } else if mentions(&["no such device", "0xc00d3ea2"]) {
        Error::Unplugged
    } else {
        Error::Camera(message)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::text::list;

    const VGA: Size = Size::new(640, 480);

    fn mode(format: PixelFormat) -> Mode {
        Mode { encoding: Encoding::Raw(format), size: VGA, rate: Rate::new(30, 1) }
    }

    #[test]
    fn macos_is_asked_only_for_the_top_rate_of_the_last_format_of_a_size() {
        let formats = [(VGA, vec![1.0, 60.0]), (Size::new(1280, 720), vec![29.97]), (VGA, vec![15.0, 30.0])];
        assert_eq!(list(macos_modes(&formats)), "1280x720 yuyv 30 fps, 640x480 yuyv 30 fps");
    }

    #[test]
    fn windows_modes_lose_their_duplicates_and_unknown_formats() {
        let formats = [FrameFormat::NV12, FrameFormat::RAWBGR, FrameFormat::NV12];
        let formats = formats.map(|format| CameraFormat::new_from(640, 480, format, 30));
        assert_eq!(windows_modes(&formats), [mode(PixelFormat::Nv12)]);
        assert_eq!(camera_format(Mode { rate: Rate::new(15, 2), ..mode(PixelFormat::Nv12) }), None);
    }

    #[test]
    fn a_buffer_is_judged_by_its_length() {
        let mut packet = Packet::default();
        let padded = [vec![7; 1280], vec![255; 64]].concat().repeat(480);
        assert!(copy_frame(&padded, mode(PixelFormat::Yuyv), &mut packet));
        assert_eq!(packet.frame.bytes(), vec![7; 1280 * 480]);
        assert!(!copy_frame(&vec![0; 640 * 480 * 3 / 2], mode(PixelFormat::Yuyv), &mut packet));
        assert!(!copy_frame(&vec![0; 640 * 480 * 3], mode(PixelFormat::Nv12), &mut packet));
        assert!(!copy_frame(&padded[1..], mode(PixelFormat::Yuyv), &mut packet));
    }

    #[test]
    fn errors_are_told_apart_by_their_text() {
        assert!(matches!(classify("Device or resource busy (os error 16)"), Error::Busy));
        assert!(matches!(classify("Access is denied. (0x80070005)"), Error::Denied));
        assert!(matches!(classify("Not same/Rejected"), Error::Camera(_)));
    }
}
