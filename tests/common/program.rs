//! Runs the real program, and reads sources through the library.

use std::{
    ffi::OsStr,
    io::{Read, Write},
    path::{Path, PathBuf},
    process::{Child, Command, Stdio},
    time::{Duration, Instant},
};

use framescope::{
    image::{Frame, FrameView},
    pipeline::Params,
    source::*,
};
use serde_json::Value;

/// The program with `words` as its arguments and no display, under the emulator if these tests are.
pub fn framescope(words: &str) -> Command {
    command(program(), words)
}

/// The same for one of the examples, which `cargo test` builds.
pub fn example(name: &str, words: &str) -> Command {
    command(&program().with_file_name("examples").join(name), words)
}

fn program() -> &'static Path {
    let Some(program) = option_env!("CARGO_BIN_EXE_framescope") else { panic!("unit tests have no program") };
    program.as_ref()
}

fn command(program: &Path, words: &str) -> Command {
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
    /// The lines without their times, which say nothing of the pixels.
    pub fn lines(&self) -> Vec<Value> {
        let timeless = |mut line: Value| {
            line.as_object_mut().map(|fields| fields.remove("time"));
            line
        };
        self.whole_lines().map(timeless).collect()
    }

    /// Each line's `field`.
    pub fn column(&self, field: &str) -> Value {
        self.whole_lines().map(|line| line[field].clone()).collect()
    }

    fn whole_lines(&self) -> impl Iterator<Item = Value> {
        self.stdout.lines().map(|line| serde_json::from_str(line).unwrap())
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

/// A program that is running, with all three of its streams piped. It is killed if it is dropped.
pub struct Running(pub Child);

impl Running {
    pub fn start(command: &mut Command) -> Self {
        Self(command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap())
    }

    /// Sends a signal to it or, with a `sign` of `-`, to the process group that it leads.
    pub fn signal(&self, name: &str, sign: &str) {
        let kill = format!("kill -{name} {sign}{}", self.0.id());
        assert!(Command::new("sh").args(["-c", &kill]).status().unwrap().success());
    }

    pub fn finish(&mut self) -> Ran {
        fn drain(mut stream: impl Read + Send + 'static) -> std::thread::JoinHandle<String> {
            std::thread::spawn(move || {
                let mut bytes = Vec::new();
                stream.read_to_end(&mut bytes).unwrap();
                String::from_utf8_lossy(&bytes).into_owned()
            })
        }
        let (stdout, stderr) = (drain(self.0.stdout.take().unwrap()), drain(self.0.stderr.take().unwrap()));
        wait_until("the program to end", || self.0.try_wait().unwrap().is_some());
        let status = self.0.wait().unwrap().code();
        Ran { status, stdout: stdout.join().unwrap(), stderr: stderr.join().unwrap() }
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        self.0.kill().ok();
        self.0.wait().ok();
    }
}

pub fn run_with_input(command: &mut Command, input: &[u8]) -> Ran {
    let mut running = Running::start(command);
    let (mut pipe, input) = (running.0.stdin.take().unwrap(), input.to_vec());
    // The program may stop reading early.
    std::thread::spawn(move || pipe.write_all(&input).ok());
    running.finish()
}

pub fn run(command: &mut Command) -> Ran {
    run_with_input(command, &[])
}

pub fn joined(frames: &[Frame]) -> Vec<u8> {
    frames.iter().flat_map(Frame::bytes).copied().collect()
}

/// A flat grey JPEG, and the same one cut in its scan.
pub fn good_and_damaged_jpeg(shade: u8) -> [Vec<u8>; 2] {
    let mut good = Vec::new();
    let picture = image::GrayImage::from_pixel(256, 256, [shade].into());
    picture.write_with_encoder(image::codecs::jpeg::JpegEncoder::new(&mut good)).unwrap();
    let damaged = [&good[..good.len() - 500], b"\xFF\xD9"].concat();
    [good, damaged]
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

    /// A named pipe.
    pub fn pipe(&self, name: &str) -> PathBuf {
        assert!(Command::new("mkfifo").arg(self.path(name)).status().unwrap().success());
        self.path(name)
    }

    /// The program, to be run in this folder.
    pub fn framescope(&self, words: &str) -> Command {
        let mut command = framescope(words);
        command.current_dir(self.0.path());
        command
    }

    /// The name of everything in it, with the bytes of each file.
    pub fn contents(&self) -> std::collections::BTreeMap<PathBuf, Option<Vec<u8>>> {
        let paths = std::fs::read_dir(self.0.path()).unwrap().map(|entry| entry.unwrap().path());
        paths.map(|path| (path.clone(), path.is_file().then(|| std::fs::read(path).unwrap()))).collect()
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
        serde_json::to_string(&super::analysis::plainly(frame, params).report(index)).unwrap()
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
