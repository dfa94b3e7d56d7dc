//! Pictures whose right result is known, for checking a kernel by eye.

use std::f32::consts::PI;

use super::paint::picture;
use crate::{
    image::{ColorSpace, Frame, FrameLayout},
    kernels::Cpu,
    text::{UnknownName, unknown},
};

/// A test pattern.
#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    Hash,
    strum::Display,
    strum::EnumMessage,
    strum::EnumString,
    strum::VariantArray,
)]
#[strum(serialize_all = "kebab-case", ascii_case_insensitive, parse_err_ty = UnknownName, parse_err_fn = unknown::<Self>)]
pub enum Pattern {
    /// Eight 75% colour bars
    Bars,
    /// Black to white, from left to right
    Ramp,
    /// Black and white squares of 32 pixels
    #[strum(to_string = "checkerboard", serialize = "checker")]
    Checkerboard,
    /// Rings that get finer outwards, to the finest possible at the sides
    #[strum(to_string = "zone-plate", serialize = "zoneplate", serialize = "zone")]
    ZonePlate,
    /// Random bytes, new in every frame
    Noise,
    /// Mid grey
    Flat,
}

impl Pattern {
    pub(super) fn draw(self, cpu: &Cpu, layout: FrameLayout, color: ColorSpace) -> Frame {
        let (width, height) = (layout.size().width as f32, layout.size().height as f32);
        picture(cpu, layout, color, |x, y| match self {
            Self::Bars => {
                let off = (8.0 * x / width) as u8;
                [2, 4, 1].map(|bit| if off & bit == 0 { 191.0 } else { 0.0 })
            }
            Self::Ramp => [(255.0 * (x - 0.5) / (width - 1.0).max(1.0)).min(255.0); 3],
            Self::Checkerboard => [if (x as usize ^ y as usize) & 32 == 0 { 0.0 } else { 255.0 }; 3],
            Self::ZonePlate => {
                let radius_squared = (x - width / 2.0).powi(2) + (y - height / 2.0).powi(2);
                [127.5 + 127.5 * (PI * radius_squared / width).cos(); 3]
            }
            Self::Noise | Self::Flat => [128.0; 3],
        })
    }
}
