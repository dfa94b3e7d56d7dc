//! MP4, MKV, AVI and the like, decoded to Y4M by the user's `ffmpeg`.

use std::{
    ffi::OsString,
    io::{self, BufRead, BufReader},
    path::Path,
    process::{Child, Command, Stdio},
    thread::JoinHandle,
};

use super::{
    Error, Kind, Outcome, Packet, Rate, Result, Source, SourceInfo, pipe,
    stream::{Container, Stream},
};
use crate::image::{FrameLayout, Matrix, PixelFormat, Size};

/// The formats that reach us unconverted. For any other, ffmpeg picks the nearest of them.
const FORMATS: &str = "format=yuv420p|yuvj420p|yuv422p|yuvj422p|yuv444p|yuvj444p|gray";

pub(super) struct Ffmpeg {
    name: String,
    /// The path behind `file:`, so that no name can be taken for an option or a protocol.
    url: OsString,
    matrix: Matrix,
    seconds: Option<f64>,
    frame_count: Option<u64>,
    /// The index of the first frame that `decoder` sends.
    first: u64,
    decoder: Decoder,
    stream: Stream,
}

impl Ffmpeg {
    /// `unrecognised` is what to say if the file is not a movie, unless it is known to be one.
    pub fn open(name: &str, path: &Path, unrecognised: Option<String>) -> Result<Self> {
        let mut url = OsString::from("file:");
        url.push(path);
        let entries = "stream=width,height,color_space:format=format_name,duration";
        let probe = helper("ffprobe")
            .args(["-v", "error", "-select_streams", "v:0", "-show_entries", entries, "-of", "json", "-i"])
            .arg(&url)
            .output()
            .map_err(|error| match &unrecognised {
                Some(unrecognised) => {
                    Error::Invalid(format!("{unrecognised}. If it is a movie, {}", not_run(error)))
                }
                None => not_run(error),
            })?;
        let facts: serde_json::Value = serde_json::from_slice(&probe.stdout).unwrap_or_default();
        let (video, container) = (&facts["streams"][0], &facts["format"]);
        let [width, height] = ["width", "height"].map(|side| video[side].as_u64().unwrap_or(0) as usize);
        // These demuxers draw any text or bytes as a picture of a terminal.
        if width == 0 || ["tty", "bin", "adf", "idf"].iter().any(|&name| container["format_name"] == name) {
            let complaint = String::from_utf8_lossy(&probe.stderr);
            let cause = complaint.lines().next().unwrap_or("it has no video track");
            return Err(Error::Invalid(
                unrecognised.unwrap_or_else(|| format!("ffmpeg cannot read it: {cause}")),
            ));
        }
        FrameLayout::new(PixelFormat::Gray, Size::new(width, height))?;

        let matrix = if video["color_space"] == "bt709" { Matrix::Bt709 } else { Matrix::Bt601 };
        let seconds = container["duration"].as_str().and_then(|text| text.parse().ok());
        let (decoder, stream) = Decoder::start(&url, 0.0)?;
        Ok(Self { name: name.into(), url, matrix, seconds, frame_count: None, first: 0, decoder, stream })
    }

    fn fps(&self) -> f64 {
        self.stream.info().mode.rate.unwrap_or(Rate::USUAL).fps()
    }
}

impl Source for Ffmpeg {
    fn info(&self) -> SourceInfo {
        let frame_count =
            self.frame_count.or(self.seconds.map(|seconds| (seconds * self.fps()).round() as u64));
        SourceInfo { frame_count, ..SourceInfo::new(&self.name, Kind::File, self.stream.info().mode) }
    }

    fn read(&mut self, packet: &mut Packet) -> Result<Outcome> {
        let outcome = self.stream.read(packet);
        if matches!(outcome, Ok(Outcome::End) | Err(Error::Cut { .. })) {
            let frames = self.first + self.stream.position();
            self.frame_count = Some(frames);
            if let Some(complaint) = self.decoder.finish() {
                return Err(Error::Cut { frames, detail: format!("ffmpeg says: {complaint}") });
            }
        }
        packet.index += self.first;
        packet.frame.color.matrix = self.matrix;
        outcome
    }

    fn seek(&mut self, index: u64) -> Result<()> {
        if index != self.first + self.stream.position() {
            // Half a frame early, so that rounding in the timestamps cannot skip the frame.
            (self.decoder, self.stream) = Decoder::start(&self.url, (index as f64 - 0.5) / self.fps())?;
            self.first = index;
        }
        Ok(())
    }
}

/// A program in a process group of its own, so that Ctrl-C reaches only framescope, which then ends it.
fn helper(program: &str) -> Command {
    let mut command = Command::new(program);
    command.stdin(Stdio::null());
    cfg_select! {
        windows => {
            const CREATE_NEW_PROCESS_GROUP: u32 = 0x200;
            std::os::windows::process::CommandExt::creation_flags(&mut command, CREATE_NEW_PROCESS_GROUP);
        }
        _ => {
            std::os::unix::process::CommandExt::process_group(&mut command, 0);
        }
    }
    command
}

fn not_run(error: io::Error) -> Error {
    Error::Invalid(format!("ffmpeg and ffprobe are needed, but cannot be run ({error}); install ffmpeg"))
}

struct Decoder {
    child: Child,
    /// Drains the messages, so that ffmpeg never blocks on them, and yields the first.
    complaint: Option<JoinHandle<Option<String>>>,
}

impl Decoder {
    /// Unless it is told to pass frames through, ffmpeg repeats some. Before 5.1 the option was `-vsync`.
    fn start(url: &OsString, from_second: f64) -> Result<(Self, Stream)> {
        let spawn = |timing_option| Self::spawn(url, from_second, timing_option);
        spawn("-fps_mode").or_else(|error| spawn("-vsync").map_err(|_| error))
    }

    fn spawn(url: &OsString, from_second: f64, timing_option: &str) -> Result<(Self, Stream)> {
        let (frames, frames_writer) = io::pipe()?;
        let (messages, messages_writer) = io::pipe()?;
        pipe::widen(&frames);
        let start = ["-ss".into(), format!("{from_second:.6}")];
        let child = helper("ffmpeg")
            .args(["-nostdin", "-v", "error"])
            .args(if from_second > 0.0 { &start[..] } else { &[] })
            .arg("-i")
            .arg(url)
            .args(["-map", "0:v:0", "-vf", FORMATS, timing_option, "passthrough", "-f", "yuv4mpegpipe", "-"])
            .stdout(frames_writer)
            .stderr(messages_writer)
            .spawn()
            .map_err(not_run)?;
        let complaint = std::thread::spawn(|| {
            let lines = BufReader::new(messages).split(b'\n').map_while(io::Result::ok);
            lines.reduce(|first, _| first).map(|line| String::from_utf8_lossy(&line).into_owned())
        });
        let mut decoder = Self { child, complaint: Some(complaint) };
        match Stream::from_pipe("ffmpeg", BufReader::new(frames), Container::Y4m) {
            Ok(stream) => Ok((decoder, stream)),
            Err(error) => {
                Err(decoder.finish().map_or(error, |why| Error::Invalid(format!("ffmpeg failed: {why}"))))
            }
        }
    }

    /// Waits for ffmpeg, whose output has ended or been closed, and returns what went wrong.
    fn finish(&mut self) -> Option<String> {
        let failure = self.child.wait().ok().filter(|status| !status.success());
        self.complaint.take()?.join().ok().flatten().or(failure.map(|status| status.to_string()))
    }
}

impl Drop for Decoder {
    fn drop(&mut self) {
        self.child.kill().ok();
        self.finish();
    }
}
