//! The program as a user runs it: its outputs, its presets and its exit statuses.

mod common;

use std::{fs, io::Read, process::Stdio};

use common::{analysis::*, program::*};
use framescope::{
    detectors::AnyPlane,
    image::{Channel, Frame, Rect},
    kernels::SimdLevel,
    pipeline::{Detector, Params, preset},
};
use serde_json::{Value, json};

#[test]
fn analyze_equals_the_reference_on_photographs_at_every_level_and_thread_count() {
    // Large enough for three threads.
    for format in ["yuyv", "nv12"] {
        let (frames, scratch) = (demo_frames(2, request(format, "1502x842")), Scratch::new());
        let (clip, lines) = (
            scratch.file("clip", joined(&frames)),
            expected(frames.iter().map(Frame::view), &Params::default()),
        );
        for (level, threads) in SimdLevel::available()
            .into_iter()
            .chain([SimdLevel::scalar()])
            .flat_map(|level| [(level, 1), (level, 3)])
        {
            let flags =
                format!("analyze --format {format} --size 1502x842 --simd {level} --threads {threads}");
            assert_eq!(run(framescope(&flags).arg(&clip)).ok(), lines, "{flags}");
        }
    }
}

#[test]
fn an_analyze_line_has_the_documented_shape() {
    let lines = analyze(&[9, 9, 9, 200, 9, 3], "--format gray --size 3x2 --bins 2 --locations 1").ok();
    let line = json!({
        "frame": 0, "width": 3, "height": 2, "histogram": [5, 1], "min": 3, "max": 200, "min_count": 1,
        "max_count": 1, "min_locations": [[2, 1]], "max_locations": [[0, 1]], "peak_count": 1,
        "mean": 239.0 / 6.0, "stddev": 184_877_f64.sqrt() / 6.0,
    });
    assert_eq!(lines, [line]);
    let region = &analyze(&[9, 9, 9, 200, 9, 3], "--format gray --size 3x2 --roi 1,1,2,1").ok()[0];
    assert_eq!([&region["roi"], &region["max_locations"]], [&json!([1, 1, 2, 1]), &json!([[1, 1]])]);
}

#[test]
fn saved_planes_are_the_references() {
    let (frame, scratch) = (demo_frames(1, request("nv12", "161x91")).remove(0), Scratch::new());
    for (detector, name) in
        [(Detector::Peaks, "peaks"), (Detector::Edges, "edges"), (Detector::Corners, "peaks")]
    {
        let flags = format!("analyze - --format nv12 --size 161x91 --detector {detector} --save-planes");
        let (params, folder) = (Params { detector, ..Params::default() }, scratch.path(detector.to_string()));
        let lines = run_with_input(framescope(&flags).arg(&folder), frame.bytes()).ok();
        assert_eq!(lines, expected([frame.view()], &params));
        let open = |name: &str| {
            npyz::NpyFile::new(fs::File::open(folder.join(format!("000000-{name}.npy"))).unwrap()).unwrap()
        };
        let planes = plainly(frame.view(), &params).planes;
        assert_eq!(fs::read_dir(&folder).unwrap().count(), if detector == Detector::Peaks { 5 } else { 6 });
        for (output, plane) in planes.iter() {
            let file = open(if output.name == "result" { name } else { output.name });
            assert_eq!(file.shape(), [91, 161]);
            match plane {
                AnyPlane::U8(plane) => assert_eq!(file.into_vec::<u8>().unwrap(), plane.to_vec()),
                AnyPlane::I16(plane) => assert_eq!(file.into_vec::<i16>().unwrap(), plane.to_vec()),
                AnyPlane::F32(plane) => assert_eq!(file.into_vec::<f32>().unwrap(), plane.to_vec()),
            }
        }
    }
}

#[test]
fn bench_runs_a_stage_exactly_as_often_as_asked_and_reports_the_last_result() {
    let frames = demo_frames(3, request("yuyv", "96x54"));
    let flags = "bench - --format yuyv --size 96x54 --json --iterations 5";
    let report = run_with_input(&mut framescope(&format!("{flags} --stage pipeline")), &joined(&frames))
        .ok()
        .remove(0);
    let mut second = expected(frames.iter().map(Frame::view), &Params::default()).remove(1);
    second["time"] = 0.033333.into();
    assert_eq!(report["result"], second);
    assert_eq!(report["stages"]["pipeline"]["iterations"], 5);
    assert_eq!(report["stages"].as_object().unwrap().len(), 1);
    let window = run_with_input(&mut framescope(&format!("{flags} --stage window")), &joined(&frames)).ok();
    assert_eq!(window[0]["result"], report["result"]);

    let report = run_with_input(
        &mut framescope(&format!("{flags} --border undefined --roi 3,3,70,41")),
        &joined(&frames),
    )
    .ok()
    .remove(0);
    let stages = report["stages"].as_object().unwrap();
    assert!(stages.len() == 11 && stages.values().all(|stage| stage["equal"] == true), "{report}");
}

#[test]
fn profile_reports_and_traces_and_stands_in_for_the_window() {
    let scratch = Scratch::new();
    let ran = run(framescope("profile pattern:bars --size 64x48 --fps 47 --frames 12 --json --trace")
        .arg(scratch.path("trace")));
    let report = ran.ok().remove(0);
    assert_eq!([&report["nominal_fps"], &report["limited_by"]], [&json!(47.0), &json!("source")]);
    let trace: Value = serde_json::from_slice(&fs::read(scratch.path("trace")).unwrap()).unwrap();
    assert!(
        trace["traceEvents"].as_array().unwrap().iter().filter(|event| event["name"] == "processing").count()
            >= 12
    );

    if cfg!(target_os = "linux") {
        let ran = run(&mut framescope("pattern:flat --size 64x48 --frames 2"));
        ran.fails(0, "no display");
        assert!(ran.stdout.contains("frame rate"));
    }
}

#[test]
fn a_flag_overrides_a_preset_even_with_its_default_value() {
    let scratch = Scratch::new();
    let preset =
        scratch.file("tuned.toml", "\u{FEFF}# tuned\r\nthreshold = 90\r\nbins = 4\r\nmin_distance = 3\r\n");
    let lines = |flags: &str| {
        run(framescope(&format!("analyze demo --size 160x90 --frames 1 {flags}")).arg(&preset)).ok()
    };
    let plain =
        |flags: &str| run(&mut framescope(&format!("analyze demo --size 160x90 --frames 1 {flags}"))).ok();
    assert_eq!(lines("--preset"), plain("--threshold 90 --bins 4"));
    assert_eq!(lines("--threshold 32 --preset"), plain("--bins 4"));
    assert_ne!(lines("--preset"), plain("--bins 4"));
}

#[test]
fn a_bad_preset_is_named_with_its_line() {
    let scratch = Scratch::new();
    for line in [
        "treshold = 9",
        "threshold = 300",
        "channel = \"q\"",
        "channel = y",
        "bins = 0",
        "offset = 9",
        "quality = 2",
    ] {
        let preset = scratch.file("bad.toml", format!("low = 1\n\n{line}\nhigh = 2\n"));
        run(framescope("analyze demo --preset").arg(preset)).fails(1, &format!("line 3, `{line}`"));
    }
}

#[test]
fn stored_presets_and_recordings_open_whole() {
    let stored = |name: &str| format!("{}/tests/data/stored/{name}", env!("CARGO_MANIFEST_DIR"));
    let params = Params {
        channel: Channel::G,
        roi: Some(Rect::new(1, 0, 3, 2)),
        matrix: "bt709".parse().ok(),
        color_range: "full".parse().ok(),
        bins: 8,
        offset: 16,
        range: 200,
        locations: 3,
        detector: Detector::Corners,
        ..params(json!({
            "blur": "3x3", "threshold": 90, "gradient": "scharr", "border": "constant:7", "low": 20, "high": 300,
            "score": "shi-tomasi", "quality": 0.05, "min-distance": 4.5, "max-corners": 12, "half-precision": true,
        }))
    };
    assert_eq!(preset::load(stored("preset.toml").as_ref()).unwrap(), params);
    assert_eq!(preset::to_text(&params), fs::read_to_string(stored("preset.toml")).unwrap());

    let packet = next_packet(&mut *spec(stored("recording.y4m")).open(&Default::default()).unwrap());
    assert_eq!(
        (packet.frame.bytes(), packet.frame.color.to_string()),
        (&b"abcdefghijklmnop"[..], "bt709 full".into())
    );
    let by_flags =
        run(framescope("analyze").arg(stored("recording.y4m")).args(preset::to_flags(&params))).ok();
    assert_eq!(by_flags, expected([packet.frame.view()], &params));
}

#[test]
fn a_wrong_command_line_is_status_2_and_any_other_failure_is_1() {
    for (words, status, mention) in [
        ("analyze", 2, "SOURCE"),
        ("analyze demo --bins 0", 2, "bins must be"),
        ("analyze demo --offset 200 --range 100", 2, "at most 256"),
        ("analyze demo --bins 18446744073709551615", 2, "bins must be"),
        ("analyze demo --quality nan", 2, "quality must be"),
        ("analyze demo --size 0x0", 2, "no pixels"),
        ("analyze demo --size 16385x2", 2, "16384"),
        ("analyze - --format yuyv --size 64x4 --stride 100", 2, "stride of 100"),
        ("analyze demo --threads 0", 2, "threads must be"),
        ("analyze demo --simd mmx", 2, "it has"),
        ("analyze pattern:plaid", 2, "zone-plate"),
        ("profile demo --fps 0", 2, "above 0"),
        ("analyze demo --size 8x8 --channel a", 1, "no a channel"),
        ("profile demo --size 8x8 --roi 4,4,5,1", 1, "not inside"),
        ("analyze missing.y4m", 1, "missing.y4m"),
        ("profile camera:99", 1, "camera:99"),
        ("analyze /dev/video99", 1, "/dev/video99"),
    ] {
        run(&mut framescope(words)).fails(status, mention);
    }
    assert!(run(&mut framescope("completions bash")).stdout.contains("--max-corners"));
}

#[test]
fn the_gpu_gives_the_same_lines_or_a_clear_refusal() {
    let words = "analyze demo --size 320x180 --frames 2 --roi 7,9,200,100";
    let on_gpu = || framescope(&format!("{words} --minmax gpu"));
    run(on_gpu().env("WGPU_BACKEND", "noop")).fails(1, "use --minmax cpu");
    if cfg!(feature = "gpu") {
        assert_eq!(run(&mut on_gpu()).ok(), run(&mut framescope(words)).ok());
    }
}

#[test]
fn a_closed_pipe_is_a_quiet_success() {
    let mut child = framescope("analyze pattern:noise --size 64x48")
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    child.stdout.take().unwrap().read_exact(&mut [0; 10]).unwrap();
    let output = child.wait_with_output().unwrap();
    assert_eq!((output.status.code(), output.stderr.len()), (Some(0), 0));
}

#[cfg(target_os = "linux")]
#[test]
fn a_full_disk_is_an_error() {
    let output = framescope("analyze demo --size 64x48")
        .stdout(fs::File::create("/dev/full").unwrap())
        .output()
        .unwrap();
    assert!(output.status.code() == Some(1) && String::from_utf8_lossy(&output.stderr).contains("No space"));
    for flag in ["--trace", "--record"] {
        run(&mut framescope(&format!("profile demo --size 64x48 --frames 3 {flag} /dev/full")))
            .fails(1, "No space");
    }
}
