//! Exact image kernels, vectorised for NEON, SSE, AVX2 and AVX-512.
//!
//! Every kernel is a method of [`Cpu`], takes views of any size from 1x1 with any stride, and writes
//! outputs that the caller owns. Results do not depend on the SIMD level or on the number of threads.
//!
//! | Kernel | Methods |
//! | --- | --- |
//! | channel extract | [`Cpu::extract`], [`Cpu::extract_region`] |
//! | derivative | [`Cpu::derivative`] |
//! | non-maxima suppression | [`Cpu::suppress`], [`Cpu::suppress_half`] |
//! | histogram | [`Cpu::histogram`], [`Cpu::histogram_binned`] |
//! | min/max | [`Cpu::min_max`], [`Cpu::min_max_location`] |
//! | detectors | [`Cpu::peaks`], [`Cpu::edges`], [`Cpu::corners`] |
//!
//! [`mod@reference`] has each of them as a plain loop.

mod border;
mod convert;
mod cpu;
mod derivative;
pub(crate) mod detect;
mod extract;
#[cfg(feature = "gpu")]
pub mod gpu;
mod histogram;
mod min_max;
pub mod reference;
mod simd;
mod suppress;

pub use border::Border;
pub use cpu::{Cpu, MAX_THREADS};
pub use detect::{Blur, Corner, CornerOptions, CornerScore, EdgeOptions, Gradient, PeakOptions};
pub(crate) use extract::ChannelReader;
pub use histogram::Binning;
pub use min_max::{Extreme, Extremes};
pub use simd::{Sample, SimdLevel};
