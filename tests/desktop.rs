//! The program's real window on an X server of its own: how it starts, and every way that it ends.
#![cfg(target_os = "linux")]

mod common;

use std::{fs, process::Command};

use common::{desktop::Desktop, program::*};

#[test]
fn the_window_opens_with_either_renderer_and_replaces_its_own_screenshot() {
    let desktop = Desktop::new();
    for renderer in ["vulkan", "gl"] {
        let words = format!(
            "pattern:bars --frames 10 --pi-limits --renderer {renderer} --screenshot shot.png --json"
        );
        assert!(desktop.start(&words).finish().ok()[0]["timings"]["paint"].is_object());
        let screen = image::open(desktop.scratch.path("shot.png")).unwrap().into_rgb8();
        assert!(
            screen.pixels().filter(|pixel| pixel[0] > 185 && pixel[1] < 5 && pixel[2] > 185).count() > 5000
        );
    }
    let photo = fs::read(concat!(env!("CARGO_MANIFEST_DIR"), "/assets/camera.png")).unwrap();
    desktop.scratch.file("photo.png", photo);
    desktop.scratch.file("damaged", good_and_damaged_jpeg(9)[1].repeat(3));
    let before = desktop.scratch.contents();
    for (words, mention) in [
        ("shot.png --screenshot shot.png", "source as well"),
        ("demo --screenshot photo.png", "not an earlier screenshot"),
        ("missing.y4m --screenshot shot.png", "missing.y4m"),
        ("damaged --screenshot shot.png", "all 3 of its frames are damaged"),
    ] {
        desktop.start(&format!("{words} --seconds 1")).finish().fails(1, mention);
        assert!(desktop.scratch.contents() == before, "{words}");
    }
}

#[test]
fn exports_follow_the_rule_for_files_and_a_video_lasts_as_long_as_the_run() {
    let desktop = Desktop::new();
    let words = "pattern:bars --size 64x36 --tiles picture --overlays none --present --mirror --seconds 2";
    for name in ["-a:%d.mp4", "-a:%d.mp4", "tiles.png", "tiles.png"] {
        desktop.start(&format!("{words} --export={name}")).finish().ok();
    }
    let tiles = image::open(desktop.scratch.path("tiles.png")).unwrap().into_rgb8();
    assert_eq!(tiles.dimensions(), (1280, 720));
    assert!(
        tiles.get_pixel(1270, 400)[0] > 180 && tiles.get_pixel(10, 400)[0] < 30,
        "white is now at the right"
    );
    let times = run(&mut desktop.scratch.framescope("analyze ./-a:%d.mp4")).column("time");
    assert!((1.0..10.0).contains(&times.as_array().unwrap().last().unwrap().as_f64().unwrap()), "{times}");

    let mut edit = Command::new("ffmpeg");
    edit.args(["-i", "file:-a:%d.mp4", "-c", "copy", "edited.mp4"]).current_dir(desktop.scratch.path(""));
    assert_eq!(run(&mut edit).status, Some(0));
    desktop.scratch.pipe("pipe.mp4");
    let before = desktop.scratch.contents();
    for (words, status, mention) in [
        ("demo --export edited.mp4", 1, "not an earlier export"),
        ("tiles.png --export tiles.png", 1, "source as well"),
        ("demo --screenshot tiles.png", 1, "not an earlier screenshot"),
        ("demo --export new.png --screenshot new.png", 1, "screenshot as well"),
        ("demo --export pipe.mp4", 1, "to a pipe"),
        ("missing.y4m --export=-a:%d.mp4", 1, "missing.y4m"),
        ("demo --export tiles.gif", 2, ".png or .mp4"),
        ("demo --tiles picture,edges", 2, "needs --detector edges"),
    ] {
        desktop.start(&format!("{words} --seconds 1")).finish().fails(status, mention);
        assert!(desktop.scratch.contents() == before, "{words}");
    }
}

#[test]
fn a_kiosk_starts_from_a_name_races_and_remembers_nothing() {
    let desktop = Desktop::new();
    let presets = desktop.scratch.path("home/.config/framescope/presets");
    fs::create_dir_all(&presets).unwrap();
    fs::write(presets.join("kiosk.toml"), "source = 'demo'\nsize = '64x36'\nrace = true\npresent = true")
        .unwrap();
    let summary = &desktop.start("--preset kiosk --frames 5 --json").finish().ok()[0];
    assert_eq!((&summary["mode"]["width"], &summary["race"]["differing"]), (&64.into(), &0.into()));

    let mut running = desktop.start("--preset kiosk");
    wait_until("the window", || desktop.shows_window());
    desktop.xdotool("search --onlyvisible --name framescope windowfocus --sync key d Escape d");
    running.signal("TERM", "");
    running.finish().ok();
    assert!(!presets.with_file_name("window.json").exists());
}

#[test]
fn quitting_hides_the_window_at_once_and_then_finishes_every_save() {
    let desktop = Desktop::new();
    let take = desktop.scratch.pipe("take");
    let mut running = desktop.start("pattern:noise --size 3840x2160 --fps 2 --record take");
    let mut take = fs::File::open(take).unwrap();
    let snapshot = desktop.scratch.path("home/Pictures/framescope/snapshot-001");
    wait_until("the window", || desktop.shows_window());
    desktop.xdotool("search --onlyvisible --name framescope windowfocus --sync");
    // A slow reader keeps the recording busy.
    let mut sip =
        || std::io::copy(&mut std::io::Read::take(&mut take, 1 << 16), &mut std::io::sink()).unwrap();
    wait_until("a snapshot", || sip() > 0 && desktop.xdotool("key s sleep 0.2") && snapshot.exists());
    desktop.xdotool("key r ctrl+q");
    wait_until("the window to go", || sip() > 0 && !desktop.shows_window());
    while sip() > 0 {}
    running.finish().fails(0, "Recorded ");
    for snapshot in fs::read_dir(snapshot.parent().unwrap()).unwrap() {
        assert!(snapshot.unwrap().path().join("analysis.json").exists());
    }
}

#[test]
fn a_lost_display_costs_no_file() {
    for renderer in ["vulkan", "gl"] {
        let desktop = Desktop::new();
        let words =
            format!("demo --size 64x36 --threshold 77 --renderer {renderer} --record take --trace trace");
        let mut running = desktop.start(&words);
        let take = desktop.scratch.path("take");
        wait_until("frames", || {
            take.metadata().is_ok_and(|file| file.len() > 50_000) && desktop.shows_window()
        });
        desktop.server.signal("TERM", "");
        let ran = running.finish();
        ran.fails(1, "display was lost");
        ran.fails(1, &format!("Recorded {} frames", run(framescope("analyze").arg(take)).ok().len()));
        let read =
            |name: &str| fs::read_to_string(desktop.scratch.path(name)).unwrap().parse::<serde_json::Value>();
        assert!(read("trace").unwrap()["traceEvents"].is_array());
        assert_eq!(read("home/.config/framescope/window.json").unwrap()["params"]["threshold"], 77);
    }
}
