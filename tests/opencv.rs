//! The printed programs, run by real OpenCV. `scripts/test` installs it.

mod common;

use std::{ffi::OsStr, fs, path::Path, process::Command};

use common::{media::*, program::*};
use serde_json::Value;

const ROOT: &str = env!("CARGO_MANIFEST_DIR");

fn python() -> Command {
    let usual = || Path::new(ROOT).join("target/python/bin/python").into();
    Command::new(std::env::var_os("FRAMESCOPE_PYTHON").unwrap_or_else(usual))
}

/// Asserts that the program prints framescope's counts, and returns it.
#[track_caller]
fn agrees(source: impl AsRef<OsStr>, flags: &str) -> String {
    let with = |command: &str| run(framescope(&format!("{command} {flags}")).arg(&source));
    let (program, ours) = (with("opencv"), with("analyze").column("peak_count"));
    assert_eq!(program.status, Some(0), "{}", program.stderr);
    let scratch = Scratch::new();
    let theirs = run(python().arg(scratch.file("program.py", &program.stdout)).current_dir(scratch.path("")));
    assert_eq!(Value::from(theirs.ok()), ours, "{flags}\n{}", program.stdout);
    assert!(ours[0].as_u64() > Some(0), "{flags}");
    program.stdout
}

#[track_caller]
fn agrees_by_itself(source: impl AsRef<OsStr>, flags: &str) {
    assert!(!agrees(source, flags).contains("\"analyze\""), "{flags}");
}

#[test]
fn a_still_gives_our_count_with_every_detector_channel_and_region() {
    for flags in [
        "",
        "--gradient sobel --border reflect --blur 3x3 --channel u --threshold 5",
        "--gradient scharr --border constant:200 --roi 101,50,200,133 --channel b",
        "--border undefined --matrix bt709 --color-range limited",
        "--detector edges --blur 5x5 --low 20 --high 60 --roi 7,9,300,200",
        "--detector edges --channel r --high 400",
        "--detector corners --max-corners 0",
        "--detector corners --score shi-tomasi --quality 0.05 --min-distance 4.5 --max-corners 0 --blur 3x3",
    ] {
        agrees_by_itself(format!("{ROOT}/assets/coffee.png"), flags);
    }
}

#[test]
fn every_kind_of_source_gives_our_counts() {
    let scratch = Scratch::new();
    for name in ["coffee", "chelsea"] {
        fs::copy(format!("{ROOT}/assets/{name}.png"), scratch.path(format!("{name}.png"))).unwrap();
    }
    agrees_by_itself(scratch.path(""), "--detector edges");
    for (options, flags) in [
        ("-frames:v 1 -f mjpeg", "--detector edges"),
        ("-frames:v 1 -pix_fmt gray16be -c:v png -f image2", ""),
        ("-frames:v 1 -pix_fmt gray16le -c:v tiff -f image2", "--levels 9000,40000"),
        ("-pix_fmt yuv420p -colorspace bt709 -f mp4", "--detector edges --roi 10,10,200,100"),
        ("-pix_fmt yuv420p -f mp4", "--channel u --threshold 3 --roi 10,10,200,100"),
        ("-pix_fmt yuv422p -f yuv4mpegpipe", "--frames 2"),
        ("-c:v png -f avi", "--detector corners --max-corners 0"),
        (
            "-f rawvideo -pix_fmt nv12",
            "--format nv12 --size 300x200 --channel v --threshold 4 --roi 9,9,99,99",
        ),
        ("-f rawvideo -pix_fmt uyvy422", "--format uyvy --size 300x200 --detector edges"),
        ("-f rawvideo -pix_fmt bgra", "--format bgra --size 300x200"),
    ] {
        agrees_by_itself(scratch.file("input", ffmpeg("300x200", options)), flags);
    }
    let movie = scratch.file("input", ffmpeg("300x200", "-pix_fmt yuv420p -f mp4"));
    agrees(movie, "--channel r");
    agrees(
        scratch.file("scaled", [&b"P5 4 2 100\n"[..], &[0, 0, 90, 0, 20, 0, 0, 9]].concat()),
        "--threshold 100",
    );
    agrees("demo", "--size 320x180 --format bayer-rggb10 --frames 3 --detector edges");
}

#[cfg(target_os = "linux")]
#[test]
fn a_name_stays_a_string() {
    use std::os::unix::ffi::OsStrExt;
    let scratch = Scratch::new();
    let name = scratch.path(OsStr::from_bytes(b"a\"]; exit(7) # \\ '''\"\"\"\n{0} \xC3\xA9\xFF.png"));
    fs::copy(format!("{ROOT}/assets/camera.png"), &name).unwrap();
    agrees_by_itself(&name, "--detector edges");
    agrees(&name, "--channel g");
    let network = run(&mut framescope("opencv rtsp://me:secret@127.0.0.1/stream")).stdout;
    assert!(network.contains(r#"cv2.VideoCapture("rtsp://me:***@127.0.0.1/stream")"#), "{network}");
}

#[test]
fn show_draws_the_marks_in_the_region() {
    // This OpenCV has no windows, so the picture is looked at here: the bounds of what has the marks' colour.
    let viewer = "import cv2, runpy, sys
cv2.waitKey = lambda delay=0: -1
cv2.imshow = lambda name, picture: print(list(cv2.boundingRect(cv2.inRange(picture, (0, 160, 0), (200, 255, 110)))))
runpy.run_path(sys.argv.pop(1), run_name='__main__')";
    for detector in ["peaks", "corners"] {
        let words = format!("opencv --roi 200,100,150,150 --detector {detector}");
        let (program, scratch) =
            (run(framescope(&words).arg(format!("{ROOT}/assets/camera.png"))), Scratch::new());
        let lines =
            run(python().args(["-c", viewer]).arg(scratch.file("program.py", program.stdout)).arg("--show"))
                .ok();
        let [x, y, width, height]: [u32; 4] = serde_json::from_value(lines[1].clone()).unwrap();
        assert!(x >= 200 && y >= 100 && x + width <= 350 && y + height <= 250 && width > 50, "{lines:?}");
    }
}
