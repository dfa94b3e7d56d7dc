//! The profiler on live sources with real faults, its gate, and its trace.

mod common;

use std::{collections::BTreeMap, fs, io::Write, thread::sleep, time::Duration};

use common::{program::*, puppet::*};
use framescope::{
    detectors::{self, Description, Input, Outputs},
    pipeline::*,
    source::*,
    telemetry::*,
};
use serde_json::{Value, json};

/// Gives a camera the cue for each frame, until the verdict has `cause`.
fn until_verdict(cause: Cause, job: Job, cue: impl Fn(u64) -> Cue) -> Profile {
    let ((cues, session), mut index) = (puppet(quiet_state()), 0);
    session.set_job(job);
    let profile = || session.state().lock().profile(Some(Duration::from_secs(2)));
    let mut last = profile();
    wait_until("the verdict", || {
        cues.send(cue(index)).unwrap();
        wait_until("the read", || cues.is_empty());
        (index, last) = (index + 1, profile());
        index > 20 && last.cause == cause
    });
    last
}

fn after(milliseconds: u64, cue: Cue) -> Cue {
    Box::new(move |packet| {
        sleep(Duration::from_millis(milliseconds));
        cue(packet)
    })
}

#[test]
fn a_cameras_faults_reach_the_verdict() {
    let dim = until_verdict(Cause::SlowSource, Job::default(), |index| after(80, frame(index, 0)));
    assert!(dim.verdict.contains("of its nominal 30 fps"), "{}", dim.verdict);
    let damaged =
        |index| after(30, if index % 7 == 0 { frame(index, 0) } else { Box::new(|_| Ok(Outcome::Corrupt)) });
    assert!(until_verdict(Cause::Corrupt, Job::default(), damaged).lost.corrupt > 15);
}

#[test]
fn frames_are_lost_to_the_step_that_is_slow() {
    fn dawdle(_: &mut Input<'_>, _: &mut Outputs<'_>) -> framescope::Result<usize> {
        sleep(Duration::from_millis(50));
        Ok(0)
    }
    static SLOW: Description = Description::new("slow", "", || Box::new(dawdle));
    let params = Params { detector: detectors::register(&SLOW).unwrap(), ..Params::default() };
    let slow =
        until_verdict(Cause::Processing, Job { params, ..Job::default() }, |index| after(5, frame(index, 0)));
    assert!(slow.lost.processing > 0 && slow.lost.decode == 0);

    let mut jpeg = Vec::new();
    let noise = image::GrayImage::from_fn(2000, 2000, |x, y| [(x * y % 251) as u8].into());
    noise.write_with_encoder(image::codecs::jpeg::JpegEncoder::new(&mut jpeg)).unwrap();
    let compressed = |_| {
        let jpeg = jpeg.clone();
        after(
            2,
            Box::new(|packet| {
                packet.jpeg = jpeg;
                Ok(Outcome::Frame)
            }),
        )
    };
    let params = Params { roi: "0,0,8,8".parse().ok(), threads: Some(1), ..Params::default() };
    let slow = until_verdict(Cause::Decode, Job { params, ..Job::default() }, compressed);
    assert!(slow.lost.decode > slow.lost.processing, "{}", slow.lost);
}

#[test]
fn a_movie_that_cannot_be_decoded_in_time_is_named() {
    let scratch = Scratch::new();
    let movie = scratch.file("movie", common::media::ffmpeg("1280x720", "-frames:v 6 -c:v png -f avi"));
    let report =
        run(framescope("profile --fps 100000 --frames 12 --roi 0,0,8,8 --json").arg(movie)).ok().remove(0);
    assert!(
        report["limited_by"] == "decode" && report["verdict"].as_str().unwrap().contains("Decoding the file"),
        "{report}"
    );
}

#[test]
fn a_pipe_that_freezes_has_stalls_in_the_verdict_and_in_a_trace_with_no_overlap() {
    let scratch = Scratch::new();
    let words = "profile - --format gray --size 400x300 --fps 50 --threads 2 --json --trace trace";
    let mut running = Running::start(&mut scratch.framescope(words));
    let mut pipe = running.0.stdin.take().unwrap();
    for index in 1..=45 {
        // Several frames at once are more than the mailbox holds.
        pipe.write_all(&vec![index; 400 * 300 * if index == 40 { 300 } else { 1 }]).unwrap();
        sleep(Duration::from_millis(if index % 12 == 0 { 500 } else { 10 }));
    }
    drop(pipe);
    let report = running.finish().ok().remove(0);
    assert!(
        report["stalls"]["count"].as_u64() >= Some(2)
            && report["stalls"]["longest_ms"].as_f64() > Some(300.0),
        "{report}"
    );
    assert!(report["verdict"].as_str().unwrap().contains("stalls of up to"), "{report}");

    let trace: Value = serde_json::from_slice(&fs::read(scratch.path("trace")).unwrap()).unwrap();
    let events = trace["traceEvents"].as_array().unwrap();
    let count = |name: &str| events.iter().filter(|event| event["name"] == name).count() as u64;
    assert_eq!(
        [count("stall"), count("lost: processing")].map(Value::from),
        [&report["stalls"]["count"], &report["lost"]["processing"]].map(Value::clone)
    );
    let rows: u64 = events
        .iter()
        .filter(|event| event["name"] == "band")
        .map(|band| band["args"]["rows"].as_u64().unwrap())
        .sum();
    assert_eq!(rows, 300 * count("processing"));
    let mut free_from = BTreeMap::new();
    for slice in events.iter().filter(|event| event["ph"] == "X") {
        let [start, length] = ["ts", "dur"].map(|field| slice[field].as_f64().unwrap());
        assert!(free_from.insert(slice["tid"].as_u64(), start + length) <= Some(start + 1e-3), "{slice}");
    }
}

#[test]
fn the_gate_ends_with_status_3_and_a_table_of_differences() {
    let scratch = Scratch::new();
    let profile = |flags: &str| {
        run(&mut scratch
            .framescope(&format!("profile pattern:bars --size 64x48 --fps 100 --frames 5 {flags}")))
    };
    let mut baseline = profile("--json --stage window --target-fps 0.01").ok().remove(0);
    assert_eq!(baseline["stage"], "window");
    profile("--target-fps 100000").fails(3, "misses the target of 100000");

    let mut against = |median_ms: f64, flags: &str| {
        (baseline["timings"]["processing"]["median_ms"], baseline["cpu"]) =
            (json!(median_ms), json!("4x Cortex-A76"));
        scratch.file("run.json", format!("\u{FEFF}{baseline:#}\r\n"));
        profile(&format!("--baseline run.json {flags}"))
    };
    let slower = against(1e-6, "");
    slower.fails(3, "slower than the baseline, where 10% is allowed");
    assert!(
        ["4x Cortex-A76", "window", "too slow"].iter().all(|text| slower.stdout.contains(text)),
        "{}",
        slower.stdout
    );
    assert_eq!([against(1e6, "").status, against(1e-6, "--tolerance 1e15").status], [Some(0); 2]);
    assert_eq!(against(1e6, "--json").ok().len(), 1);
    against(1e6, "--trace run.json").fails(1, "baseline as well");

    scratch.file("lines.json", r#"{"frame":0}"#);
    profile("--baseline lines.json").fails(1, "not the output of `profile --json`");
    profile("--baseline absent.json").fails(1, "absent.json");
    profile("--baseline run.json --tolerance nan").fails(2, "percentage");
}
