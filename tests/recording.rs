//! Recordings: their samples, their colour, their times, and what they say is missing.

mod common;

use std::{process::Command, time::Duration};

use common::{media::*, program::*};
use framescope::{image::*, pipeline::Params, source::*};

#[test]
fn a_recording_replays_with_identical_results_in_every_format() {
    for format in PixelFormat::all() {
        let (frames, scratch) = (demo_frames(3, request(&format.to_string(), "67x35")), Scratch::new());
        let flags = format!("profile - --format {format} --size 67x35 --record");
        let record = || run_with_input(framescope(&flags).arg(scratch.path("take.y4m")), &joined(&frames));
        record().fails(0, "Recorded 3 frames");
        record().fails(1, "exists already");
        let replayed = packets(&scratch.path("take.y4m")).remove(2).frame;
        assert!(
            (0..67).all(|x| replayed.view().stored(x, 34).eq(frames[2].view().stored(x, 34))),
            "{format}"
        );
        for channel in [Channel::V, Channel::G].into_iter().filter(|&channel| format.has_channel(channel)) {
            let replayed =
                run(framescope(&format!("analyze --channel {channel}")).arg(scratch.path("take.y4m"))).ok();
            assert_eq!(
                replayed,
                expected(frames.iter().map(Frame::view), &Params { channel, ..Params::default() })
            );
        }
    }
}

#[test]
fn ffmpeg_reads_every_bit_of_a_deep_recording() {
    for format in ["gray12le", "gray16le", "yuv420p10le"] {
        let (raw, scratch) = (ffmpeg("64x36", &format!("-pix_fmt {format} -f rawvideo")), Scratch::new());
        run_with_input(
            &mut scratch.framescope(&format!("profile - --format {format} --size 64x36 --record take")),
            &raw,
        )
        .fails(0, "Recorded 3");
        assert!(
            converted(&std::fs::read(scratch.path("take")).unwrap(), "", "-f rawvideo") == raw,
            "{format}"
        );
    }
}

#[test]
fn a_recording_has_exactly_the_frames_asked_for() {
    let scratch = Scratch::new();
    run(framescope("profile demo --size 64x36 --fps 2000 --frames 7 --json --record")
        .arg(scratch.path("take")))
    .ok();
    let original = run(&mut framescope("analyze demo --size 64x36 --fps 2000 --frames 7")).ok();
    assert_eq!(run(framescope("analyze").arg(scratch.path("take"))).ok(), original);
}

#[test]
fn a_recording_keeps_the_colour_overrides_and_ffmpeg_reads_it() {
    let (scratch, source) = (Scratch::new(), "demo --size 64x36 --fps 200 --frames 9 --channel g");
    let (overrides, take) = ("--matrix bt709 --color-range full", scratch.path("take.y4m"));
    run(framescope(&format!("profile {source} {overrides} --json --record")).arg(&take)).ok();
    let replayed = run(framescope("analyze --channel g").arg(&take)).ok();
    assert_eq!(replayed, run(&mut framescope(&format!("analyze {source} {overrides}"))).ok());
    assert_ne!(replayed, run(&mut framescope(&format!("analyze {source}"))).ok());

    let decoded = Command::new("ffmpeg").arg("-i").arg(&take).args(["-f", "rawvideo", "-"]).output().unwrap();
    let ours = packets(&take).into_iter().flat_map(|packet| packet.frame.bytes().to_vec());
    assert!(decoded.stdout.len() == 9 * 2 * 64 * 36 && decoded.stdout.into_iter().eq(ours));
}

#[test]
fn a_recording_of_a_recording_keeps_each_frames_time_and_colour_and_seeks_exactly() {
    let scratch = Scratch::new();
    let lines = ["XTIME=5", "XTIME=5.01 XCOLORRANGE=FULL", "XTIME=5.25", "XTIME=5.2625"];
    let frames = lines.iter().zip('a'..).map(|(fields, pixel)| format!("FRAME {fields}\n{pixel}"));
    let clip = scratch.file(
        "clip",
        format!("YUV4MPEG2 W1 H1 F30:1 Cmono XCOLORRANGE=LIMITED\n{}", frames.collect::<String>()),
    );
    let take = scratch.path("take");
    run(framescope("profile --frames 4 --json").arg(clip).arg("--record").arg(&take)).ok();
    let found = packets(&take).into_iter().map(|packet| (packet.time.unwrap(), packet.frame.color.range));
    let (limited, full) = (ColorRange::Limited, ColorRange::Full);
    let expected = [(0, limited), (10_000, full), (250_000, limited), (262_500, limited)];
    assert!(found.eq(expected.map(|(time, range)| (Duration::from_micros(time), range))));

    for index in [3, 2, 0] {
        let mut source = spec(&take).open(&Request::default()).unwrap();
        source.seek(index).unwrap();
        assert_eq!(next_packet(&mut *source).frame.bytes(), [b'a' + index as u8]);
    }
}

#[test]
fn a_replay_keeps_to_the_recorded_times_unless_a_rate_is_given() {
    let scratch = Scratch::new();
    let clip = scratch
        .file("clip", "YUV4MPEG2 W1 H1 F30:1 Cmono\nFRAME XTIME=0\naFRAME XTIME=0.03\nbFRAME XTIME=1.7\nc");
    let profile =
        |flags: &str| run(framescope(&format!("profile --frames 3 --json {flags}")).arg(&clip)).ok();
    let replay = profile("").remove(0);
    assert!(replay["timings"]["capture_wait"]["worst_ms"].as_f64().unwrap() > 500.0, "{replay}");
    assert!(replay["verdict"].as_str().unwrap().contains("an outage of 1.7 s"), "{replay}");
    assert_eq!(profile("--fps 100")[0]["outages"]["count"], 0);
}

#[cfg(unix)]
#[test]
fn a_recorder_that_falls_behind_in_decoding_does_not_blame_the_disk() {
    // A large flat picture is far slower to decode than to read.
    let (mut jpeg, flat) = (Vec::new(), image::GrayImage::new(2048, 1024));
    flat.write_with_encoder(image::codecs::jpeg::JpegEncoder::new(&mut jpeg)).unwrap();
    let scratch = Scratch::new();
    scratch.file("clip", jpeg.repeat(2));
    // On a busy machine the reader can be held to the recorder's pace, and then nothing is left out.
    let take = || run(&mut scratch.framescope("profile clip --fps 100000 --seconds 1 --record /dev/null"));
    let ran = std::iter::repeat_with(take).take(20).find(|ran| ran.stderr.contains("left out"));
    ran.expect("the recorder never fell behind").fails(0, "as decoding MJPEG could not keep up");
}

fn packets(file: &std::path::Path) -> Vec<Packet> {
    let mut source = spec(file).open(&Request::default()).unwrap();
    let next = || {
        let mut packet = Packet::default();
        (source.read(&mut packet).unwrap() == Outcome::Frame).then_some(packet)
    };
    std::iter::from_fn(next).collect()
}
