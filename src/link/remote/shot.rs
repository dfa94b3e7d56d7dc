//! A result as it crosses the link. Its figures are always exact, and its pixels may be only a preview.

use std::time::Duration;

use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;

use super::patch::Patch;
use crate::{
    image::{ColorRange, Levels, Matrix, PixelFormat, Point, Size},
    pipeline::Standings,
};

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub enum Purpose {
    Preview,
    /// The planes of a paused frame.
    Exact,
    /// Every plane, as the window has asked.
    Fetched,
}

#[derive(Serialize, Deserialize)]
pub struct Shot {
    pub purpose: Purpose,
    pub serial: u64,
    /// How many jobs this connection had had, with the one that was done.
    pub job: u64,
    pub frame: FrameFacts,
    /// The frame's own bytes, compressed, unless this is a preview or the window has them.
    pub pixels: Option<ByteBuf>,
    pub own: Result<Findings, Refusal>,
    pub pinned: Option<Result<Findings, Refusal>>,
    pub usual_ms: f64,
    pub compared_ms: Option<[f64; 2]>,
    pub race: Option<Result<Standings, Refusal>>,
    pub is_new_frame: bool,
}

#[derive(Serialize, Deserialize)]
pub struct FrameFacts {
    /// Counts the frames sent, where `index` may repeat.
    pub serial: u64,
    pub index: u64,
    pub time: Duration,
    /// The microseconds since its capture, by the time that it should have arrived.
    pub age: u32,
    pub format: PixelFormat,
    pub size: Size,
    pub color: (Matrix, ColorRange),
}

#[derive(Serialize, Deserialize)]
pub enum Refusal {
    Gpu(String),
    Crashed(String),
    Other(String),
}

#[derive(Serialize, Deserialize)]
pub struct Findings {
    pub levels: Option<Levels>,
    pub counts: Vec<u32>,
    /// The value, the count and the locations of the minimum, and of the maximum.
    pub extremes: [(u8, u32, Vec<Point>); 2],
    pub found: usize,
    pub points: Vec<(Point, f32)>,
    pub numbers: Vec<(String, serde_json::Value)>,
    pub sharpness: Option<f64>,
    pub change: Option<f64>,
    pub gradient_counts: Option<Vec<u32>>,
    pub waveform: Option<Patch>,
    /// Y, or Y, U and V, with their colour space. Without any, the picture is the frame's own or the other side's.
    pub picture: (Vec<Patch>, (Matrix, ColorRange)),
    pub planes: Vec<(String, Patch)>,
}
