//! The command lines of ffmpeg and ffprobe.

use std::{ffi::OsString, path::Path, process::Command, sync::OnceLock};

use super::log::{DESCRIBERS, Describers};
use crate::source::{Result, Url, helper::Helper};

/// The containers that hold their frames themselves. Playlists and scripts, which name other files, are not here.
const DEMUXERS: &str = "mov,matroska,avi,mpegts,mpeg,flv,asf,ogg,nut,mxf,dv,rm,wtv,swf,nuv,nsv,gxf,dhav,cine,ser,\
    bink,smk,flic,ivf,obu,av1,h261,h263,h264,hevc,vvc,m4v,mpegvideo,vc1,dirac,dnxhd,mjpeg,mpjpeg,gif,fits,ico,\
    gif_pipe,tiff_pipe,exr_pipe,dpx_pipe,j2k_pipe,jpegls_pipe,jpegxl_pipe,pcx_pipe,psd_pipe,qoi_pipe,sgi_pipe,\
    sunrast_pipe,dds_pipe,pfm_pipe,hdr_pipe,xwd_pipe";

/// The formats that reach us as they are. For any other, ffmpeg picks the nearest of them.
fn formats() -> String {
    let yuv = ["420p", "422p", "444p"].into_iter().flat_map(|planes| {
        let with_alpha = ["", "10le", "16le"].map(|depth| format!("yuva{planes}{depth}"));
        let plain = ["", "9le", "10le", "12le", "14le", "16le"].map(|depth| format!("yuv{planes}{depth}"));
        plain.into_iter().chain(with_alpha).chain([format!("yuvj{planes}")])
    });
    let others = "yuva444p12le|yuyv422|uyvy422|nv12|nv21|gray|gray10le|gray12le|gray16le|rgb24|bgr24|rgba|bgra|\
        rgb48le|rgba64le|gbrp|gbrp10le|gbrp12le|gbrp14le|gbrp16le";
    yuv.chain([others.into()]).collect::<Vec<_>>().join("|")
}

/// Reads `file`, or else standard input, and nothing that it may name.
fn add_input(command: &mut Command, file: Option<&Path>) {
    // Behind `file:`, no name can be taken for an option or a protocol.
    let mut url = OsString::from(if file.is_some() { "file:" } else { "pipe:0" });
    url.push(file.unwrap_or(Path::new("")));
    // This demuxer knows pictures by their names' ends, but takes one with `%` for a pattern.
    let by_name = if url.as_encoded_bytes().contains(&b'%') { "" } else { ",image2" };
    command.args(["-protocol_whitelist", if file.is_some() { "file" } else { "pipe" }]);
    command.arg("-format_whitelist").arg(format!("{DEMUXERS}{by_name}")).arg("-i").arg(url);
}

/// What the installed ffmpeg calls the options that have changed.
#[derive(Clone, Copy)]
pub(crate) struct Dialect {
    /// Before 5.1 it was `-vsync`.
    has_fps_mode: bool,
    /// Before 4.4 every frame was scaled to the size of the first.
    pub keeps_sizes: bool,
}

impl Dialect {
    pub fn fps_mode(self) -> &'static str {
        if self.has_fps_mode { "-fps_mode" } else { "-vsync" }
    }

    pub fn installed() -> Result<Self> {
        static KNOWN: OnceLock<Dialect> = OnceLock::new();
        if let Some(&known) = KNOWN.get() {
            return Ok(known);
        }
        let mut command = Command::new("ffmpeg");
        command.args(["-hide_banner", "-h", "long"]);
        let help = Helper::listing(command, "ffmpeg")?;
        Ok(*KNOWN.get_or_init(|| Self {
            has_fps_mode: help.contains("-fps_mode"),
            keeps_sizes: help.contains("-autoscale"),
        }))
    }
}

/// Where in a file to start, in seconds by its own clock.
#[derive(Clone, Copy)]
pub(super) struct Start {
    /// Where to seek to, unless it is to be decoded from its beginning.
    pub key_frame: Option<f64>,
    /// Earlier frames are left out.
    pub first_frame: f64,
}

/// Writes each frame's samples once, and describes each in the log before and after any change of format.
pub(super) fn ffmpeg(dialect: Dialect, file: Option<&Path>, start: Option<Start>) -> Command {
    let mut command = logging_ffmpeg();
    if let Some(seconds) = start.and_then(|start| start.key_frame) {
        command.args(["-noaccurate_seek", "-seek_timestamp", "1", "-ss", &format!("{seconds:.6}")]);
    }
    add_input(&mut command, file);
    with_output(command, dialect, start)
}

/// The same for an RTSP camera, with the script for its standard input if it needs one.
pub(super) fn ffmpeg_for_rtsp(dialect: Dialect, url: &Url) -> (Command, Option<String>) {
    let options = [
        ("rtsp_flags", "prefer_tcp"),
        ("allowed_media_types", "video"),
        ("fpsprobesize", "0"),
        ("analyzeduration", "100000"),
    ];
    let mut command = logging_ffmpeg();
    // Decoding several frames at once would hold each back.
    command.args(["-thread_type", "slice", "-protocol_whitelist", "pipe,rtsp,rtp,tcp,udp"]);
    // Every user can see a command line. A script's options came in 5.0.
    let is_scripted = url.has_secrets() && dialect.has_fps_mode;
    let script = is_scripted.then(|| {
        let options = options.map(|(name, value)| format!("option {name} {value}\n")).concat();
        format!("ffconcat version 1.0\nfile '{}'\n{options}", url.with_secrets().replace('\'', r"'\''"))
    });
    if is_scripted {
        command.args([
            "-f",
            "concat",
            "-safe",
            "0",
            "-fpsprobesize",
            "0",
            "-analyzeduration",
            "1",
            "-i",
            "pipe:0",
        ]);
    } else {
        command.args(options.iter().flat_map(|(name, value)| [format!("-{name}"), value.to_string()]));
        command.args(["-f", "rtsp", "-i", url.with_secrets()]);
    }
    (with_output(command, dialect, None), script)
}

fn logging_ffmpeg() -> Command {
    let mut command = Command::new("ffmpeg");
    command.env("AV_LOG_FORCE_NOCOLOR", "1");
    command.args(["-nostdin", "-hide_banner", "-nostats", "-loglevel", "repeat+level+info", "-copyts"]);
    command
}

fn with_output(mut command: Command, dialect: Dialect, start: Option<Start>) -> Command {
    let trim = start.map(|start| format!("trim=start={:.6},", start.first_frame)).unwrap_or_default();
    let Describers { stored, sent } = &*DESCRIBERS;
    // With both ranges the same, a change of format leaves the values alone.
    let filters = format!(
        "{trim}{stored}=checksum=0,scale=in_range=pc:out_range=pc,format={},{sent}=checksum=0",
        formats()
    );
    command.args(["-map", "0:V:0", "-vf", &filters]);
    command.args([dialect.fps_mode(), "passthrough"]);
    command.args(dialect.keeps_sizes.then_some("-noautoscale"));
    command.args(["-f", "rawvideo", "-"]);
    command
}

/// Prints a line for each of the video's packets.
pub(super) fn ffprobe(file: &Path) -> Command {
    let mut command = Command::new("ffprobe");
    command.args(["-v", "quiet", "-select_streams", "V:0", "-of", "csv=p=0"]);
    command.args(["-show_entries", "packet=pts_time,dts_time,flags"]);
    add_input(&mut command, Some(file));
    command
}
