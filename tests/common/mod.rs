//! What the tests share, inside the library and outside it.
#![allow(dead_code, reason = "each test program uses a part of this")]

pub mod analysis;
pub mod desktop;
#[path = "../../kernels/tests/common/mod.rs"]
pub mod images;
pub mod media;
pub mod program;
pub mod puppet;
