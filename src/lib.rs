//! x
mod error;
pub mod image;
pub mod kernels;
pub mod source;
mod text;
pub use error::{Error, Result};
