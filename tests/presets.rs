//! Presets that hold a whole set-up, on the command line.

mod common;

use common::program::*;

const STORED: &str = include_str!("data/stored/setup.toml");

fn analyze_with(scratch: &Scratch, preset: &str, words: &str) -> Ran {
    scratch.file("preset.toml", preset);
    run(&mut scratch.framescope(&format!("analyze --frames 2 --preset preset.toml {words}")))
}

#[test]
fn a_preset_gives_the_source_and_its_mode_and_flags_override_them() {
    let scratch = Scratch::new();
    let by_flags = |words: &str| {
        run(&mut framescope(&format!("analyze --frames 2 --detector edges --high 120 {words}"))).ok()
    };
    for preset in
        [STORED.into(), format!("\u{FEFF}{}", STORED.replace('\n', "\r\n").replace("mark-", "mark_"))]
    {
        assert_eq!(
            analyze_with(&scratch, &preset, "").ok(),
            by_flags("pattern:bars --format nv12 --size 64x36")
        );
    }
    assert_eq!(analyze_with(&scratch, STORED, "").column("time")[1], 0.04);
    assert_eq!(
        analyze_with(&scratch, STORED, "demo --size 32x18").ok(),
        by_flags("demo --format nv12 --size 32x18 --fps 25")
    );

    // A camera's mode and controls mean nothing to a file.
    let photo = concat!(env!("CARGO_MANIFEST_DIR"), "/assets/camera.png");
    let camera = "source = 'camera:0'\nformat = 'mjpeg'\n[controls]\ngain = 10";
    assert_eq!(analyze_with(&scratch, camera, photo).ok()[0]["width"], 512);
    analyze_with(&scratch, "source = 'demo'\ncontrol = ['gain=10']", "").fails(1, "no control gain");
    analyze_with(&scratch, "low = 4", "").fails(2, "SOURCE");
}

#[cfg(target_os = "linux")]
#[test]
fn a_preset_is_found_by_its_name_and_finds_a_file_beside_itself() {
    let scratch = Scratch::new();
    let presets = scratch.path("framescope/presets");
    std::fs::create_dir_all(&presets).unwrap();
    std::fs::write(
        presets.join("street canny.toml"),
        "source = 'frame'\nformat = 'gray'\nsize = '2x1'\nfps = 7.5",
    )
    .unwrap();
    std::fs::write(presets.join("frame"), [3, 9]).unwrap();
    let by_name =
        |name: &str| run(framescope("analyze --preset").arg(name).env("XDG_CONFIG_HOME", scratch.path("")));
    assert_eq!(by_name("street canny").ok()[0]["max"], 9);
    by_name("street").fails(1, "presets are \"street canny\"");
}

#[test]
fn a_preset_starts_no_program_names_no_output_and_has_each_fault_named() {
    let scratch = Scratch::new();
    for (line, mention) in [
        ("source = 'gst:videotestsrc ! filesink location=out'", "cannot start a pipeline"),
        ("on = 'pi@board'", "cannot start a remote program"),
        ("remote_program = 'sh'", "cannot start a remote program"),
        ("record = 'out'", "cannot name a file to write"),
        ("export = 'out.png'", "cannot name a file to write"),
        ("screenshot = 'out'", "cannot name a file to write"),
        ("trace = 'out'", "cannot name a file to write"),
        ("save_planes = 'out'", "cannot name a file to write"),
        ("source = 7", "in quotes"),
        ("source = 'ftp://me:secret@host'", "me:***@host"),
        ("rotate = 45", "0, 90, 180, 270"),
        ("tiles = ['picture', 'sepia']", "\"sepia\" is not one of"),
        ("tiles = 'dx,dx,dx,dx,dx,dx,dx'", "room for 6"),
        ("mirror = 'perhaps'", "not one of its values"),
        ("mark-weight = 0", "from 0.25 to 4"),
        ("size = '0x0'", "no pixels"),
    ] {
        let ran = analyze_with(&scratch, &format!("low = 1\n{line}"), "demo");
        ran.fails(1, mention);
        ran.fails(1, "line 2");
        assert_eq!(scratch.contents().len(), 1);
    }
}
