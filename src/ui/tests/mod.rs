//! The window's tests, which need a software GPU.

mod settings;
mod window;
