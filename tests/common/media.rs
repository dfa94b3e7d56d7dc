//! Inputs as real writers make them.

use std::{fs, path::PathBuf, process::Command};

use framescope::{image::*, pipeline::Params};

use super::program::*;

pub fn input_path(name: &str) -> PathBuf {
    [env!("CARGO_MANIFEST_DIR"), "tests/data/inputs", name].iter().collect()
}

pub fn input(name: &str) -> Vec<u8> {
    fs::read(input_path(name)).unwrap()
}

/// What ffmpeg makes of `bytes`.
pub fn converted(bytes: &[u8], input_options: &str, output_options: &str) -> Vec<u8> {
    let (scratch, mut command) = (Scratch::new(), Command::new("ffmpeg"));
    command
        .args(["-v", "error"])
        .args(input_options.split_whitespace())
        .arg("-i")
        .arg(scratch.file("in", bytes));
    assert!(
        command.args(output_options.split_whitespace()).arg(scratch.path("out")).status().unwrap().success()
    );
    fs::read(scratch.path("out")).unwrap()
}

/// What ffmpeg writes for three frames that pan over a photograph.
pub fn ffmpeg(size: &str, output_options: &str) -> Vec<u8> {
    let filter = format!("crop=300:200:40*n:20*n,scale={}", size.replace('x', ":"));
    converted(
        include_bytes!("../../assets/coffee.png"),
        "-loop 1",
        &format!("-frames:v 3 -vf {filter} {output_options}"),
    )
}

pub fn lines_for_raw(bytes: &[u8], layout: FrameLayout, channel: Channel) -> Vec<serde_json::Value> {
    let frames = bytes.chunks(layout.byte_count()).map(|frame| FrameView::new(frame, layout).unwrap());
    expected(frames, &Params { channel, ..Params::default() })
}
