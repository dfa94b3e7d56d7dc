//! Detectors and sources from outside the crate: the examples as programs, and the rules of the door.

mod common;

use std::fs;

use common::{images::*, program::*, puppet::*};
use framescope::{
    Result,
    detectors::{
        self, Control, Description, Input, Look, Output, OutputKind, Outputs, Parameter, RegisterError,
    },
    image::*,
    kernels::SimdLevel,
    pipeline::*,
    source,
};

#[test]
fn the_motion_example_counts_the_pixels_that_changed_at_every_level() {
    for_seeds(3, |rng| {
        let (size, scratch) = (size(rng), Scratch::new());
        let frames = [0; 3].map(|_| values::<u8>(rng, size.area()));
        let moved =
            |now: &[u8], before: &[u8]| now.iter().zip(before).filter(|(a, b)| a.abs_diff(**b) > 9).count();
        let expected = [0, moved(&frames[1], &frames[0]), moved(&frames[2], &frames[1])];
        let preset = scratch.file("preset.toml", "detector = \"motion\"\nmotion-threshold = 9\n");
        for level in SimdLevel::available() {
            let mut command =
                example("motion", &format!("analyze - --format gray --size {size} --simd {level} --preset"));
            let lines = run_with_input(command.arg(&preset), &frames.concat()).ok();
            assert_eq!(lines.iter().map(|line| line["peak_count"].clone()).collect::<Vec<_>>(), expected);
        }
    });
}

#[test]
fn the_motion_example_has_its_flag_its_plane_and_its_race() {
    let (scratch, common) =
        (Scratch::new(), "demo --size 160x90 --frames 3 --detector motion --motion-threshold 5");
    let motion = |words: &str| example("motion", &format!("{words} {common}"));
    assert!(run(&mut example("motion", "--help")).stdout.contains("--motion-threshold"));
    let lines = run(motion("analyze").arg("--save-planes").arg(scratch.path(""))).ok();
    let plane = npyz::NpyFile::new(fs::File::open(scratch.path("000002-motion.npy")).unwrap()).unwrap();
    let marked = plane.into_vec::<u8>().unwrap().into_iter().filter(|&mark| mark == 255).count();
    assert!(marked > 0 && lines[2]["peak_count"] == marked);

    let stages = &run(&mut motion("bench --json --iterations 3")).ok()[0]["stages"];
    assert_eq!([&stages["motion"]["equal"], &stages["pipeline"]["equal"]], [true, true]);
    let kernels = &run(&mut motion("profile --json")).ok()[0]["kernels"];
    assert!(kernels.as_array().unwrap().iter().any(|row| row["kernel"] == "motion" && row["equal"] == true));
}

#[test]
fn the_source_example_is_named_like_any_source() {
    let lines = run(&mut example("own_source", "analyze sweep:8 --size 64x2 --frames 3 --locations 1")).ok();
    assert_eq!(lines[2]["max_locations"], serde_json::json!([[16, 0]]));
    run(&mut example("own_source", "profile sweep:fast")).fails(1, "whole number");
}

const BEFORE: Output = Output::new("before", OutputKind::Number, "The first pixel of the frame before");
static FUSE: Parameter<u8> = Parameter::new("fuse", "Fuse", 255, Control::Slider(0.0, 255.0));
static RECALL: Description = Description {
    parameters: &[&FUSE],
    outputs: &[BEFORE],
    ..Description::new("recall", "", || Box::new(recall))
};

/// Reports the first pixel of the frame before, and panics on a frame whose first pixel is the fuse.
fn recall(input: &mut Input<'_>, outputs: &mut Outputs<'_>) -> Result<usize> {
    let (first, (before, now)) = (input.channel()?[(0, 0)], input.history::<u8>());
    assert_ne!(first, input.get(&FUSE), "on cue");
    *now = first;
    outputs.number(BEFORE, before.copied());
    Ok(0)
}

fn recalling() -> Params {
    static DETECTOR: std::sync::LazyLock<Detector> =
        std::sync::LazyLock::new(|| detectors::register(&RECALL).unwrap());
    Params { detector: *DETECTOR, ..Params::default() }
}

#[test]
fn history_moves_only_with_the_frames_and_a_seek_resets_it() {
    let scratch = Scratch::new();
    let request = source::Request { fps: "1/60".parse().ok(), ..request("gray", "2x1") };
    let origin = Origin::new(spec(scratch.file("clip", [10, 0, 11, 0, 12, 0, 13, 0])), request);
    let job = Job { params: recalling(), ..Job::default() };
    let session = Session::start(origin, job.clone(), quiet_state());
    let before = |pinned| next(&session).side(pinned).unwrap().1.numbers[0].1.as_u64();
    assert_eq!(before(false), None);
    session.capture().pause(true);
    session.capture().step(0, false);
    assert_eq!(before(false), Some(10));

    for (roi, expected) in [(Some(Rect::new(0, 0, 1, 1)), None), (None, Some(10))] {
        session.set_job(Job { params: Params { roi, ..recalling() }, ..job.clone() });
        assert_eq!(before(false), expected);
    }
    session.set_job(Job { pinned: Some(recalling()), ..job });
    assert_eq!(before(true), Some(10));
    session.capture().step(1, false);
    assert_eq!(before(true), Some(11));
    session.capture().seek(1);
    assert_eq!(before(false), None);
}

#[test]
fn a_panic_is_an_error_and_the_next_frame_is_right() {
    let (mut analyzer, mut analysis, params) = (Analyzer::default(), Analysis::default(), recalling());
    let mut analyze = |pixel: u8| {
        let plane = PlaneBuf::from_fn(Size::new(3, 1), |_, _| pixel);
        analyzer
            .run(plane.view().into(), &params, Wanted::default(), &mut analysis)
            .map(|()| analysis.counts[7])
    };
    assert!(matches!(analyze(255), Err(Error::Crashed(_, message)) if message.contains("on cue")));
    assert_eq!(analyze(7), Ok(3));
}

#[test]
fn names_that_would_clash_are_refused() {
    const PLAIN: Description = Description::new("other", "", || Box::new(recall));
    static LOW: Parameter<u8> = Parameter::new("low", "Low", 1, Control::Switch);
    static CLASHING: [Description; 5] = [
        Description { name: "edges", ..PLAIN },
        Description { parameters: &[&LOW], ..PLAIN },
        Description { outputs: &[Output::plane("channel", Look::Marks, "")], ..PLAIN },
        Description { outputs: &[Output::new("min", OutputKind::Number, "")], ..PLAIN },
        Description { name: "../up", ..PLAIN },
    ];
    let taken = ["edges", "low", "channel", "min"].map(RegisterError::Taken);
    let expected = taken.into_iter().chain([RegisterError::Misspelt("../up", '-')]);
    assert!(CLASHING.iter().map(|description| detectors::register(description).unwrap_err()).eq(expected));
    static DEMO: source::SourceType =
        source::SourceType { name: "demo", help: "", open: |_, _| Err(source::Error::Busy) };
    assert!(source::register(&DEMO).is_err());
}
