//! Exact SIMD image kernels, and the live camera pipeline that is built on them.
//!
//! ```
//! use framescope::{image::*, kernels::Cpu};
//!
//! // Two rows of a YUYV frame, as a camera delivers them.
//! let bytes = [16, 128, 90, 128, 235, 128, 90, 128];
//! let frame = FrameView::new(&bytes, FrameLayout::new(PixelFormat::Yuyv, Size::new(2, 2))?)?;
//!
//! let cpu = Cpu::new();
//! let mut luma = PlaneBuf::new(frame.size());
//! cpu.extract(frame, Channel::Y, luma.view_mut())?;
//! assert_eq!(cpu.histogram(luma.view())[90], 2);
//! assert_eq!(cpu.min_max(luma.view()), Some((16, 235)));
//! # Ok::<(), framescope::Error>(())
//! ```
//!
//! Each layer uses only those before it: [`image`], [`kernels`], [`source`], [`detectors`], [`telemetry`],
//! [`pipeline`] and [`cli`]. A program that registers a detector or a source of its own and calls
//! [`cli::main`] is all of framescope with that added. With `default-features = false` there is no GUI,
//! camera or GPU crate in the build; the features `window`, `camera` and `gpu` add them one by one.
#![cfg_attr(
    not(feature = "window"),
    allow(dead_code, unused_imports, reason = "some of it serves only the window")
)]

mod bench;
pub mod cli;
pub mod detectors;
mod export;
mod link;
pub mod pipeline;
pub mod source;
pub mod telemetry;
mod text;
#[cfg(feature = "window")]
mod ui;

#[cfg(test)]
#[path = "../tests/common/mod.rs"]
mod common;
#[cfg(test)]
extern crate self as framescope;

pub use framescope_kernels::{self as kernels, Error, Result, image};
/// The reader of a board's messages, for the fuzzer.
#[cfg(fuzzing)]
pub use link::remote::read_all as read_link;
pub use text::UnknownName;
