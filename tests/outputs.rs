//! The rule for every file that the program writes, and destinations that do not keep up.
#![cfg(unix)]

mod common;

use std::{fs, io::Write, os::unix::fs::symlink};

use common::program::*;
use serde_json::Value;

const CLIP: &str = "YUV4MPEG2 W2 H1 F100:1 Cmono\nFRAME\nabFRAME\ncd";

#[test]
fn an_output_never_replaces_the_input_another_output_or_a_file_of_another_kind() {
    let scratch = Scratch::new();
    fs::hard_link(scratch.file("v.y4m", CLIP), scratch.path("hard")).unwrap();
    fs::create_dir(scratch.path("folder")).unwrap();
    for (target, link) in [("v.y4m", "soft"), ("new", "dangling"), (".", "here")] {
        symlink(target, scratch.path(link)).unwrap();
    }
    scratch.file("empty.toml", "");
    scratch.file("trace.json", "{\"traceEvents\":[]}");
    scratch.pipe("pipe");
    let before = scratch.contents();
    for (words, mention) in [
        ("v.y4m --trace v.y4m", "source as well"),
        ("v.y4m --trace hard", "source as well"),
        ("soft --trace folder/../v.y4m", "source as well"),
        ("v.y4m --record soft", "source as well"),
        ("pipe --trace here/pipe", "source as well"),
        ("trace.json --format gray --size 1x1 --trace trace.json", "source as well"),
        ("demo --preset empty.toml --trace empty.toml", "preset as well"),
        ("--trace v.y4m", "not an earlier trace"),
        ("demo --trace folder", "not an earlier trace"),
        ("demo --trace new --record new", "trace as well"),
        ("demo --trace dangling --record here/new", "trace as well"),
        ("demo --trace pipe --record pipe", "trace as well"),
        ("demo --record new --trace missing/trace.json", "No such file"),
        ("demo --trace trace.json --record v.y4m", "exists already"),
        ("mistyped.y4m --trace trace.json --record new", "mistyped.y4m"),
        ("v.y4m --roi 5,5,5,5 --trace trace.json", "not inside"),
    ] {
        run(&mut scratch.framescope(&format!("profile --frames 1 {words}"))).fails(1, mention);
        assert_eq!(scratch.contents(), before, "{words}");
    }
}

#[test]
fn redirected_streams_are_files_of_the_run_too() {
    let scratch = Scratch::new();
    let (trace, clip) = (scratch.file("trace.json", "{\"traceEvents\":[]}"), scratch.file("v.y4m", CLIP));
    let (before, open) =
        (scratch.contents(), |path| fs::File::options().read(true).append(true).open(path).unwrap());
    for command in [
        scratch
            .framescope("profile - --format gray --size 1x1 --frames 1 --trace trace.json")
            .stdin(open(&trace)),
        scratch.framescope("profile v.y4m --frames 1 --trace trace.json").stdout(open(&trace)),
        scratch.framescope("analyze v.y4m").stdout(open(&clip)),
    ] {
        let output = command.output().unwrap();
        assert!(
            output.status.code() == Some(1) && String::from_utf8_lossy(&output.stderr).contains("as well")
        );
        assert_eq!(scratch.contents(), before);
    }
}

#[test]
fn an_earlier_trace_is_replaced_only_when_the_new_one_is_complete() {
    let (scratch, earlier) = (Scratch::new(), "{\"traceEvents\":[]}");
    let trace = scratch.file("trace.json", earlier);
    symlink("trace.json", scratch.path("link")).unwrap();
    let mut running =
        Running::start(&mut scratch.framescope("profile - --seconds 80 --json --trace link --record take"));
    let mut input = running.0.stdin.take().unwrap();
    input.write_all(CLIP.as_bytes()).unwrap();
    wait_until("a frame", || scratch.path("take").metadata().is_ok_and(|file| file.len() > 0));
    assert_eq!(fs::read_to_string(&trace).unwrap(), earlier);
    drop(input);
    running.finish().ok();
    let events: Value = serde_json::from_slice(&fs::read(trace).unwrap()).unwrap();
    assert!(events["traceEvents"].as_array().unwrap().iter().any(|event| event["name"] == "processing"));
    assert!(scratch.contents().len() == 3 && scratch.path("link").is_symlink());
}

#[test]
fn a_folder_with_planes_in_it_is_refused() {
    let scratch = Scratch::new();
    scratch.file("v.y4m", CLIP);
    scratch.file("weights.npy", "not a plane");
    run(&mut scratch.framescope("analyze v.y4m --save-planes .")).ok();
    let before = scratch.contents();
    run(&mut scratch.framescope("analyze demo --frames 1 --detector edges --save-planes ."))
        .fails(1, "planes in it");
    assert_eq!(scratch.contents(), before);
}

#[test]
fn a_blocked_trace_or_recording_holds_up_no_frame_and_is_reported() {
    let scratch = Scratch::new();
    let (trace, _) = (scratch.pipe("trace"), scratch.pipe("take"));
    // One pipe is opened and never read, and the other is never opened.
    let reader = std::thread::spawn(|| fs::File::open(trace));
    let words = "profile pattern:flat --size 8x8 --fps 2000 --frames 1500 --json --trace trace --record take";
    let ran = run(&mut scratch.framescope(words));
    ran.fails(1, "trace is incomplete");
    ran.fails(1, "take is incomplete");
    assert!(ran.lines()[0]["frames"].as_u64().unwrap() >= 1500);
    drop(reader);
}
