//! What comes through ffmpeg: the file's own samples, every frame once, and their times.

mod common;

use common::{media::*, program::*};
use framescope::{image::*, source::*};
use serde_json::json;

fn open(path: &std::path::Path) -> Box<dyn Source> {
    spec(path).open(&Request::default()).unwrap()
}

fn first_frame(movie: &[u8]) -> Frame {
    next_packet(&mut *open(&Scratch::new().file("movie", movie))).frame
}

#[test]
fn movies_go_through_ffmpeg_whatever_their_names() {
    let layout = FrameLayout::new(PixelFormat::I420, Size::new(64, 36)).unwrap();
    let lines = lines_for_raw(&ffmpeg("64x36", "-pix_fmt yuv420p -f rawvideo"), layout, Channel::Y);
    let scratch = Scratch::new();
    for (name, options) in [
        ("-i concat:a|b $x.txt", "ffv1 -f matroska"),
        ("\n[showinfo@sent @ 0x1] [info] n: 0 pts: 0 fmt:gray s:2x2 ", "ffv1 -f avi"),
        ("pipe:0", "ffv1 -f avi"),
        ("a%d.y4m", "libx264 -qp 0 -f mp4"),
    ] {
        scratch.file(name, ffmpeg("64x36", &format!("-pix_fmt yuv420p -c:v {options}")));
        let command = || {
            let mut command = framescope("analyze --");
            command.arg(name).current_dir(scratch.path(""));
            command
        };
        assert_eq!(run(&mut command()).ok(), lines, "{name}");
        run(command().env("PATH", "/nowhere")).fails(1, "install ffmpeg");
    }
}

#[test]
fn a_lossless_movie_gives_exactly_the_samples_that_went_in() {
    for (format, codec) in [
        ("gray", "ffv1"),
        ("gray12le", "ffv1"),
        ("gray16le", "ffv1"),
        ("yuv420p10le", "ffv1"),
        ("yuv422p12le", "ffv1"),
        ("yuv444p16le", "ffv1"),
        ("gbrp10le", "ffv1"),
        ("rgb24", "png"),
        ("rgba", "png"),
        ("yuyv422", "rawvideo"),
    ] {
        let [movie, raw] = [format!("-c:v {codec} -f nut"), "-f rawvideo".into()]
            .map(|rest| ffmpeg("34x17", &format!("-pix_fmt {format} {rest}")));
        let layout = FrameLayout::new(format.parse().unwrap(), Size::new(34, 17)).unwrap();
        assert_eq!(analyze(&movie, "--channel y").ok(), lines_for_raw(&raw, layout, Channel::Y), "{format}");
        assert!(raw.starts_with(first_frame(&movie).bytes()), "{format}");
    }
    let [with_alpha, plain] = ["yuva420p", "yuv420p"].map(|format| {
        analyze(&converted(&input("grows.h264"), "", &format!("-pix_fmt {format} -c:v ffv1 -f matroska")), "")
            .ok()
    });
    assert_eq!(with_alpha, plain);
}

#[test]
fn ranges_and_matrices_are_those_that_the_movie_states_or_implies() {
    let extremes = |ran: Ran| ["min", "max"].map(|end| ran.ok()[0][end].as_u64().unwrap());
    assert_eq!(extremes(analyze(&input("full-range-10-bit.mkv"), "--channel y")), [0, 255]);
    assert_eq!(analyze(&input("limited.mp4"), "--detector edges").column("edge_count"), json!([679]));
    for (channel, right) in [("r", 0), ("g", 189), ("b", 0)] {
        let ran = analyze(&input("bt2020.mov"), &format!("--channel {channel}"));
        ran.fails(0, "HDR");
        assert!(extremes(ran).iter().all(|value| value.abs_diff(right) <= 3), "{channel}");
    }
    for (size, options, color) in [
        ("720x576", "yuv420p", "bt601 limited"),
        ("1280x720", "yuv420p", "bt709 limited"),
        ("720x1280", "yuv420p", "bt709 limited"),
        ("1280x720", "yuv420p -colorspace smpte170m", "bt601 limited"),
        ("64x48", "yuvj420p -colorspace bt709", "bt709 full"),
        ("64x48", "yuv410p -color_range pc -c:v ffv1", "bt601 full"),
    ] {
        let movie = ffmpeg(size, &format!("-frames:v 1 -preset ultrafast -pix_fmt {options} -f matroska"));
        assert_eq!(first_frame(&movie).color.to_string(), color, "{size} {options}");
    }
}

#[test]
fn a_movie_that_grows_keeps_each_frames_size() {
    assert_eq!(analyze(&input("grows.h264"), "").column("height"), json!([48, 48, 48, 96, 96, 96]));
}

#[test]
fn every_container_that_can_be_streamed_gives_the_same_from_a_pipe() {
    for container in ["h264", "mpegts", "matroska", "flv", "gif", "ivf", "mp4 -movflags faststart"] {
        assert_eq!(analyze(&ffmpeg("64x48", &format!("-f {container}")), "").ok().len(), 3, "{container}");
    }
    let late_index = ffmpeg("640x480", "-qp 0 -preset ultrafast -f mp4");
    run_with_input(&mut framescope("analyze -"), &late_index).fails(1, "name its file");
}

#[test]
fn only_lost_frames_count_as_damage() {
    assert_eq!(analyze(&input("short-app-segment.mkv"), "").ok().len(), 5);
    let titled = ffmpeg("64x48", "-metadata title=overread -f matroska");
    assert_eq!(analyze(&titled, "").ok().len(), 3);
    for options in ["-c:v ffv1 -f matroska", "-c:v mjpeg -f avi", "-qp 0 -movflags faststart -f mp4"] {
        let whole = ffmpeg("160x120", options);
        let scratch = Scratch::new();
        let ran = run(framescope("analyze").arg(scratch.file("cut", &whole[..whole.len() * 7 / 8])));
        ran.fails(1, "cut short or damaged");
        assert!(!ran.lines().is_empty(), "{options}");
    }
}

#[test]
fn a_file_that_calls_itself_a_movie_opens_no_other_file() {
    let scratch = Scratch::new();
    scratch.file("other.ts", ffmpeg("64x48", "-f mpegts"));
    scratch.file("other1.png", input("colour.png"));
    let playlist = "#EXTM3U\n#EXT-X-TARGETDURATION:1\n#EXTINF:1,\nother.ts\n#EXT-X-ENDLIST\n";
    let script = "ffconcat version 1.0\nfile other.ts\n";
    for (name, text) in
        [("a.mp4", script), ("b.m3u8", playlist), ("c.avi", playlist), ("other%d.png", "\0\u{1}")]
    {
        scratch.file(name, text);
        let by_name = run(&mut scratch.framescope(&format!("analyze {name}")));
        for ran in [by_name, run_with_input(&mut scratch.framescope("analyze -"), text.as_bytes())] {
            assert_eq!((ran.status, &*ran.stdout), (Some(1), ""), "{name}");
        }
    }
}

#[test]
fn a_variable_rate_movie_has_its_times_and_seeks_to_the_right_frame() {
    let times = analyze(&input("variable-rate.mp4"), "").column("time");
    assert_eq!([&times[30], &times[50], &times[60]], [1.0, 1.666667, 2.666667]);
    let mut source = open(&input_path("variable-rate.mp4"));
    for index in [99, 49, 50, 51, 0, 75, 74, 1] {
        source.seek(index).unwrap();
        let packet = next_packet(&mut *source);
        assert_eq!((packet.index, u64::from(packet.frame.bytes()[0])), (index, 16 + 2 * index));
        assert!((packet.time.unwrap().as_secs_f64() - times[index as usize].as_f64().unwrap()).abs() < 1e-5);
    }
    assert_eq!(source.info().frame_count, Some(100));
}

#[test]
fn a_seek_gives_the_frame_that_reading_on_gives_in_every_container() {
    let scratch = Scratch::new();
    let encoded =
        |options: &str| converted(&input("browser.webm"), "", &format!("-r 30 -g 12 -bf 2 -c:v {options}"));
    let mut movies = [
        "libx264 -f mp4",
        "libx264 -f mpegts",
        "libx264 -f h264",
        "libx264 -f matroska",
        "mpeg4 -f avi",
        "mpeg2video -f mpeg",
    ]
    .map(encoded)
    .to_vec();
    // Joined recordings, whose clock starts again; and a cut that hides frames after its key frame.
    movies.extend([movies[1].repeat(2), converted(&movies[0], "-ss 0.5", "-c copy -f mp4")]);
    for (number, movie) in movies.iter().enumerate() {
        let file = scratch.file("movie", movie);
        let (mut straight, mut jumping) = (open(&file), open(&file));
        let packets = [0; 70].map(|_| next_packet(&mut *straight));
        for index in [61, 23, 24, 69, 5] {
            jumping.seek(index).unwrap();
            let (found, right) = (next_packet(&mut *jumping), &packets[index as usize]);
            assert!(
                (found.index, found.time, &found.frame) == (index, right.time, &right.frame),
                "frame {index} of movie {number}"
            );
        }
    }
    let times = analyze(&movies[6], "").column("time");
    assert!(times.as_array().unwrap().iter().map(|time| time.as_f64().unwrap()).is_sorted_by(|a, b| a < b));
}

#[test]
fn a_browsers_recording_has_the_rate_of_its_frames_and_not_of_its_clock() {
    let mut source = open(&input_path("browser.webm"));
    source.seek(89).unwrap();
    assert_eq!(next_packet(&mut *source).time.unwrap().as_secs_f64(), 2.969);
    let SourceInfo { mode, frame_count, .. } = source.info();
    assert_eq!((mode.rate.unwrap().fps().round(), frame_count), (30.0, Some(90)));
    let played = run(framescope("profile --frames 30 --json").arg(input_path("browser.webm"))).ok();
    assert!(played[0]["fps"].as_f64().unwrap() < 40.0, "{}", played[0]);
}

#[cfg(unix)]
#[test]
fn an_old_ffmpeg_is_given_only_options_that_it_has() {
    use std::os::unix::fs::PermissionsExt;
    let scratch = Scratch::new();
    let old_ffmpeg = r#"#!/bin/sh
case "$*" in
  *-fps_mode* | *autoscale*) echo "[fatal] Unrecognized option." >&2; exit 1 ;;
  *"-vsync passthrough"*) printf A; printf "[showinfo@sent$PPID @ 0x1] [info] n: 0 pts: 0 fmt:gray s:%s\n" 1x1 2x2 >&2 ;;
esac"#;
    std::fs::set_permissions(scratch.file("ffmpeg", old_ffmpeg), std::fs::Permissions::from_mode(0o755))
        .unwrap();
    let path = format!("{}:{}", scratch.path("").display(), std::env::var("PATH").unwrap());
    let ran = run(framescope("analyze").arg(input_path("grows.h264")).env("PATH", path));
    ran.fails(1, "ffmpeg 4.4");
    assert_eq!(ran.column("max"), json!([b'A']));
}
