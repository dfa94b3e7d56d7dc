//! Conversions to and from other crates' images, each behind the feature of that crate's name.

#[cfg(feature = "image")]
mod image;
#[cfg(feature = "ndarray")]
mod ndarray;
