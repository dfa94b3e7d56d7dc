//! What the test programs share.
#![allow(dead_code, unused_imports, reason = "each test program uses a part of this")]

#[path = "../../kernels/tests/common/mod.rs"]
mod images;
pub mod program;

pub use images::*;
