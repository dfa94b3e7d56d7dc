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

/// The most that may follow a frame in its buffer.
pub(super) const TAIL: usize = if cfg!(target_os = "macos") { 16 << 10 } else { 0 };

/// The modes, given Media Foundation's rates at each size of a format. nokhwa's own list stops at two formats.
#[cfg(any(test, windows))]
pub(super) fn windows_modes(mut rates_of: impl FnMut(FrameFormat) -> Vec<(Size, Vec<u32>)>) -> Vec<Mode> {
    let mut modes = Vec::new();
    for (format, encoding) in FORMATS {
        let sizes = rates_of(format).into_iter();
        let mut offers: Vec<_> =
            sizes.flat_map(|(size, rates)| rates.into_iter().map(move |fps| (size, fps))).collect();
        offers.sort_by_key(|&(size, fps)| (size.area(), size.width, fps));
        offers.dedup();
        modes.extend(offers.into_iter().map(|(size, fps)| Mode { encoding, size, rate: Rate::new(fps, 1) }));
    }
    modes
}

/// Why a Mac's camera that is listed would never give a frame.
#[cfg(any(test, target_os = "macos"))]
pub(super) fn macos_readiness(is_suspended: bool) -> Result<(), Error> {
    if is_suspended { Err(Error::Stream("it is suspended, as when the lid is shut".into())) } else { Ok(()) }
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
/// nokhwa reports no stride. A Mac's buffer may have a `tail` after rows that are padded to 64 or 16 bytes;
/// otherwise a longer buffer that divides into the rows has padded rows.
pub(super) fn copy_frame(bytes: &[u8], mode: Mode, tail: usize, packet: &mut Packet) -> bool {
    let Encoding::Raw(format) = mode.encoding else {
        bytes.clone_into(&mut packet.jpeg);
        return !bytes.is_empty();
    };
    let rows: usize = (0..format.plane_count()).map(|plane| format.plane_size(plane, mode.size).height).sum();
    let row = format.plane_size(0, mode.size).width;
    let aligned = [64, 16, 1].into_iter().find_map(|alignment| {
        let layout = FrameLayout::with_stride(format, mode.size, row.next_multiple_of(alignment)).ok()?;
        (bytes.len().checked_sub(layout.byte_count())? <= tail).then_some(layout)
    });
    let padded = || {
        let stride = bytes.len().checked_div(rows)?;
        // A third more or over is another format's length rather than padding.
        let plausible = bytes.len().is_multiple_of(rows) && stride <= row + (row / 4).max(128);
        FrameLayout::with_stride(format, mode.size, stride).ok().filter(|_| plausible)
    };
    let frame = aligned.or_else(padded).and_then(|layout| FrameView::new(bytes, layout).ok());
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
    fn windows_modes_have_every_format_and_no_duplicates() {
        let modes =
            windows_modes(
                |format| if format == FrameFormat::RAWRGB { Vec::new() } else { vec![(VGA, vec![30, 30])] },
            );
        assert_eq!(list(modes), "640x480 yuyv 30 fps, 640x480 nv12 30 fps, 640x480 mjpeg 30 fps");
        assert_eq!(camera_format(Mode { rate: Rate::new(15, 2), ..mode(PixelFormat::Nv12) }), None);
    }

    #[test]
    fn a_buffer_is_judged_by_its_length() {
        let mut packet = Packet::default();
        let padded = [vec![7; 1280], vec![255; 64]].concat().repeat(480);
        assert!(copy_frame(&padded, mode(PixelFormat::Yuyv), 0, &mut packet));
        assert_eq!(packet.frame.bytes(), vec![7; 1280 * 480]);
        assert!(!copy_frame(&vec![0; 640 * 480 * 3 / 2], mode(PixelFormat::Yuyv), 0, &mut packet));
        assert!(!copy_frame(&vec![0; 640 * 480 * 3], mode(PixelFormat::Nv12), 0, &mut packet));
        assert!(!copy_frame(&padded[1..], mode(PixelFormat::Yuyv), 0, &mut packet));
    }

    #[test]
    fn a_macs_buffer_may_have_padded_rows_and_a_tail() {
        for (width, stride, tail) in [(640, 1280, 8), (640, 1280, 3840), (1080, 2176, 4000), (1080, 2160, 0)]
        {
            let row = [vec![7; 2 * width], vec![255; stride - 2 * width]].concat();
            let (bytes, mut packet) = ([row.repeat(480), vec![255; tail]].concat(), Packet::default());
            let mode = Mode { size: Size::new(width, 480), ..mode(PixelFormat::Yuyv) };
            assert!(copy_frame(&bytes, mode, 16 << 10, &mut packet));
            assert!(packet.frame.bytes() == vec![7; 2 * width * 480], "{width} {stride} {tail}");
        }
    }

    #[test]
    fn a_shut_lids_camera_is_refused_for_now() {
        assert!(macos_readiness(true).unwrap_err().may_pass() && macos_readiness(false).is_ok());
    }

    #[test]
    fn errors_are_told_apart_by_their_text() {
        assert!(matches!(classify("Device or resource busy (os error 16)"), Error::Busy));
        assert!(matches!(classify("Access is denied. (0x80070005)"), Error::Denied));
        assert!(matches!(classify("Not same/Rejected"), Error::Camera(_)));
    }
}
