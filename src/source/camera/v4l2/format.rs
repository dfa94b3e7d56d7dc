//! What a V4L2 format means for the bytes in a buffer.

use v4l::v4l_sys::*;

use super::device::Format;
use crate::{
    image::{Channel, ColorRange, ColorSpace, FrameLayout, FrameView, Matrix, PixelFormat, Size},
    source::{Encoding, Error, Packet, Result},
};

pub(super) fn encoding_of(fourcc: u32) -> Option<Encoding> {
    match &fourcc.to_le_bytes() {
        b"MJPG" | b"JPEG" => Some(Encoding::Mjpeg),
        code => PixelFormat::from_fourcc(code).map(Encoding::Raw),
    }
}

/// The format that the driver settled on, which need not be the one asked for.
pub(in crate::source::camera) struct Granted {
    pub encoding: Encoding,
    pub size: Size,
    /// The rows that the first plane is padded to, which V4L2 cannot say of planes in one buffer.
    pub rows: Option<usize>,
    strides: Vec<usize>,
    color: ColorSpace,
}

impl Granted {
    pub(super) fn from(format: Format) -> Result<Self> {
        let unknown =
            || Error::Camera(format!("it answered with {}", format.fourcc.to_le_bytes().escape_ascii()));
        let encoding = encoding_of(format.fourcc).ok_or_else(unknown)?;
        FrameLayout::new(PixelFormat::Gray, format.size)?;
        // Drivers leave the range of a grey camera at their default for YUV, though it uses every code.
        let lacks_chroma =
            matches!(encoding, Encoding::Raw(format) if format.component(Channel::U).is_none());
        let color = if lacks_chroma { ColorSpace::JPEG } else { color_of(&format) };
        Ok(Self { encoding, size: format.size, rows: None, strides: format.strides, color })
    }

    /// Copies a buffer's memory planes to `packet`, unless they are too short for a frame.
    pub fn copy(&self, planes: &[&[u8]], packet: &mut Packet) -> bool {
        let Encoding::Raw(format) = self.encoding else {
            planes.first().copied().unwrap_or_default().clone_into(&mut packet.jpeg);
            return !packet.jpeg.is_empty();
        };
        let frame = match (planes, &self.strides[..]) {
            (&[bytes], &[stride]) => {
                let stride = stride.max(format.plane_size(0, self.size).width);
                FrameLayout::with_stride(format, self.size, stride)
                    .and_then(|layout| layout.with_rows(self.rows.unwrap_or(self.size.height)))
                    .and_then(|layout| FrameView::new(bytes, layout))
            }
            (_, strides) => {
                let planes: Vec<_> = planes.iter().copied().zip(strides.iter().copied()).collect();
                FrameView::from_planes(format, self.size, &planes)
            }
        };
        frame.and_then(|frame| packet.frame.copy_from(frame.with_color(self.color))).is_ok()
    }
}

/// Where the driver leaves the matrix or the range at "default", its colorspace implies them.
#[allow(non_upper_case_globals, reason = "the kernel's names")]
fn color_of(format: &Format) -> ColorSpace {
    let matrix = match (format.ycbcr_encoding, format.colorspace) {
        (v4l2_ycbcr_encoding_V4L2_YCBCR_ENC_709 | v4l2_ycbcr_encoding_V4L2_YCBCR_ENC_XV709, _) => {
            Matrix::Bt709
        }
        (v4l2_ycbcr_encoding_V4L2_YCBCR_ENC_BT2020, _) => Matrix::Bt2020,
        (v4l2_ycbcr_encoding_V4L2_YCBCR_ENC_DEFAULT, colorspace) => match colorspace {
            v4l2_colorspace_V4L2_COLORSPACE_REC709 | v4l2_colorspace_V4L2_COLORSPACE_DCI_P3 => Matrix::Bt709,
            v4l2_colorspace_V4L2_COLORSPACE_BT2020 => Matrix::Bt2020,
            _ => Matrix::Bt601,
        },
        _ => Matrix::Bt601,
    };
    let is_full = if format.quantization == v4l2_quantization_V4L2_QUANTIZATION_DEFAULT {
        format.colorspace == v4l2_colorspace_V4L2_COLORSPACE_JPEG
    } else {
        format.quantization == v4l2_quantization_V4L2_QUANTIZATION_FULL_RANGE
    };
    ColorSpace { matrix, range: if is_full { ColorRange::Full } else { ColorRange::Limited } }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn granted(fourcc: &[u8; 4], strides: &[usize]) -> Granted {
        let (fourcc, size) = (u32::from_le_bytes(*fourcc), Size::new(2, 2));
        Granted::from(Format { fourcc, size, strides: strides.into(), ..Format::default() }).unwrap()
    }

    #[test]
    fn padding_is_left_out_of_every_plane() {
        let mut packet = Packet::default();
        assert!(granted(b"NM12", &[3, 4]).copy(&[&[1, 2, 255, 3, 4, 255], &[5, 6, 255, 255]], &mut packet));
        assert_eq!(packet.frame.bytes(), [1, 2, 3, 4, 5, 6]);
        let mut padded = granted(b"NV12", &[2]);
        padded.rows = Some(3);
        assert!(padded.copy(&[&[6, 5, 4, 3, 255, 255, 2, 1]], &mut packet));
        assert_eq!(packet.frame.bytes(), [6, 5, 4, 3, 2, 1]);
    }

    #[test]
    fn short_and_empty_buffers_are_refused() {
        for (fourcc, length) in [(b"YUYV", 7), (b"YUYV", 0), (b"MJPG", 0)] {
            assert!(!granted(fourcc, &[4]).copy(&[&vec![0; length]], &mut Packet::default()));
        }
    }

    #[test]
    fn the_colorspace_implies_what_the_driver_leaves_at_default() {
        let implied = |colorspace| color_of(&Format { colorspace, ..Format::default() }).to_string();
        assert_eq!(implied(v4l2_colorspace_V4L2_COLORSPACE_SRGB), "bt601 limited");
        assert_eq!(implied(v4l2_colorspace_V4L2_COLORSPACE_JPEG), "bt601 full");
        assert_eq!(implied(v4l2_colorspace_V4L2_COLORSPACE_REC709), "bt709 limited");
        assert_eq!(implied(v4l2_colorspace_V4L2_COLORSPACE_BT2020), "bt2020 limited");
        assert_eq!(implied(9999), "bt601 limited");
    }
}
