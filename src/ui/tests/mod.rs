//! The window's tests, which need a software GPU.

mod demo;
mod exports;
mod harness;
mod overlays;
mod remote;
mod settings;
mod tuning;
mod window;
