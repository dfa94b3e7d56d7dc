//! Exact image kernels, vectorised for NEON, SSE, AVX2 and AVX-512.
//!
//! Every kernel is a method of [`Cpu`], takes [views](mod@image) of any size from 1x1 with any stride, and
//! writes outputs that the caller owns. Results do not depend on the SIMD level or on the number of threads.
//!
//! | Kernel | Methods |
//! | --- | --- |
//! | channel extract | [`Cpu::extract`], [`Cpu::extract_region`], [`Cpu::extract_planes`], [`Cpu::levels`] |
//! | derivative | [`Cpu::derivative`], [`Cpu::sobel`] |
//! | Gaussian blur | [`Cpu::blur`] |
//! | non-maxima suppression | [`Cpu::suppress`], [`Cpu::suppress_half`] |
//! | histogram | [`Cpu::histogram`], [`Cpu::histogram_binned`] |
//! | min/max | [`Cpu::min_max`], [`Cpu::min_max_location`] |
//! | focus score, difference | [`Cpu::sharpness`], [`Cpu::mean_difference`] |
//! | detectors | [`Cpu::peaks`], [`Cpu::edges`], [`Cpu::corners`] |
//!
//! [`PeakFinder`], [`EdgeFinder`] and [`CornerFinder`] are the detectors with memory that lasts from frame to
//! frame. [`mod@reference`] has each kernel as a plain loop. To write a kernel see [`mod@simd`], and to write a
//! detector see [`scan`].

mod blur;
mod border;
mod cpu;
mod derivative;
mod detect;
mod error;
mod extract;
mod f16;
#[cfg(feature = "gpu")]
pub mod gpu;
mod gradient;
mod helpers;
mod histogram;
pub mod image;
mod interop;
mod measures;
mod min_max;
pub mod reference;
mod scalar;
pub mod scan;
pub mod simd;
mod suppress;
mod suppress_half;
mod text;

pub use blur::Blur;
pub use border::Border;
pub use cpu::{Bands, Cpu, MAX_THREADS};
pub use detect::{
    Corner, CornerFinder, CornerOptions, CornerScore, EdgeFinder, EdgeOptions, PeakFinder, PeakOptions,
};
pub use error::{Error, Result};
pub use gradient::Gradient;
pub use histogram::Binning;
pub use min_max::{Extreme, Extremes};
pub use scalar::one_at_a_time;
pub use simd::{Sample, SimdLevel};

#[cfg(doctest)]
#[doc = include_str!("../README.md")]
struct Readme;
