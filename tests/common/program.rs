//! Runs the real program, and reads sources through the library.

use std::{
    ffi::OsStr,
    io::Write,
    path::{Path, PathBuf},
    process::{Command, Stdio},
    time::{Duration, Instant},
};

use framescope::{
    image::{Frame, FrameView},
    pipeline::{Params, reference},
    source::*,
};
use serde_json::Value;

/// The program with `words` as its arguments and no display, under the emulator if these tests are.
pub fn framescope(words: &str) -> Command {
    let program = env!("CARGO_BIN_EXE_framescope");
    let emulator = std::env::var_os("CARGO_TARGET_AARCH64_UNKNOWN_LINUX_GNU_RUNNER");
    let mut command = Command::new(emulator.as_deref().unwrap_or(program.as_ref()));
    command.args(emulator.map(|_| program)).args(words.split_whitespace());
    command.env_remove("DISPLAY").env_remove("WAYLAND_DISPLAY");
    command
}

#[derive(Debug)]
pub struct Ran {
    pub status: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl Ran {
    pub fn lines(&self) -> Vec<Value> {
        self.stdout.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
    }

    #[track_caller]
    pub fn ok(&self) -> Vec<Value> {
        assert_eq!(self.status, Some(0), "{}", self.stderr);
        self.lines()
    }

    #[track_caller]
    pub fn fails(&self, status: i32, mention: &str) {
        assert!(
            self.status == Some(status) && self.stderr.contains(mention),
            "{:?}: {}",
            self.status,
            self.stderr
        );
        assert!(!self.stderr.contains("panicked"), "{}", self.stderr);
    }
}

pub fn run_with_input(command: &mut Command, input: &[u8]) -> Ran {
    let mut child =
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    let mut pipe = child.stdin.take().unwrap();
    let output = std::thread::scope(|scope| {
        // The program may stop reading early.
        scope.spawn(move || pipe.write_all(input).ok());
        child.wait_with_output().unwrap()
    });
    let text = |bytes: Vec<u8>| String::from_utf8_lossy(&bytes).into_owned();
    Ran { status: output.status.code(), stdout: text(output.stdout), stderr: text(output.stderr) }
}

pub fn run(command: &mut Command) -> Ran {
    run_with_input(command, &[])
}

/// A folder that is deleted afterwards.
pub struct Scratch(tempfile::TempDir);

impl Scratch {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    pub fn path(&self, name: impl AsRef<Path>) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn file(&self, name: &str, bytes: impl AsRef<[u8]>) -> PathBuf {
        std::fs::write(self.path(name), bytes).unwrap();
        self.path(name)
    }
}

/// `analyze` on `bytes`, which must give the same from a file and from a pipe.
pub fn analyze(bytes: &[u8], flags: &str) -> Ran {
    let scratch = Scratch::new();
    let from_file = run(framescope(&format!("analyze {flags}")).arg(scratch.file("input", bytes)));
    let from_pipe = run_with_input(&mut framescope(&format!("analyze - {flags}")), bytes);
    assert_eq!(
        (from_file.status, &from_file.stdout),
        (from_pipe.status, &from_pipe.stdout),
        "{}",
        from_pipe.stderr
    );
    from_file
}

/// The lines that the reference gives for `frames`.
pub fn expected<'a>(frames: impl IntoIterator<Item = FrameView<'a>>, params: &Params) -> Vec<Value> {
    let line = |(index, frame)| {
        serde_json::to_string(&reference::analyze(frame, params).unwrap().report(index)).unwrap()
    };
    (0..).zip(frames).map(|entry| serde_json::from_str(&line(entry)).unwrap()).collect()
}

pub fn request(format: &str, size: &str) -> Request {
    Request { format: format.parse().ok(), size: size.parse().ok(), ..Request::default() }
}

pub fn spec(name: impl AsRef<OsStr>) -> Spec {
    Spec::parse(name.as_ref().into()).unwrap()
}

/// The next whole frame of `source`.
pub fn next_packet(source: &mut dyn Source) -> Packet {
    let mut packet = Packet::default();
    wait_until("a frame", || source.read(&mut packet).unwrap() == Outcome::Frame);
    packet
}

/// Frames of the demo, which is made of photographs, far enough apart to differ.
pub fn demo_frames(count: usize, request: Request) -> Vec<Frame> {
    let mut source = Spec::Demo.open(&Request { fps: "2".parse().ok(), ..request }).unwrap();
    (0..count).map(|_| next_packet(&mut *source).frame).collect()
}

/// The deadline only turns a hang into a failure.
#[track_caller]
pub fn wait_until(what: &str, mut condition: impl FnMut() -> bool) {
    let start = Instant::now();
    while !condition() {
        assert!(start.elapsed() < Duration::from_secs(90), "still waiting for {what}");
        std::thread::sleep(Duration::from_millis(2));
    }
}
