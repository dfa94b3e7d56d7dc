//! The window on a board's pipeline, over a link that can be cut.

use std::{fs, sync::atomic::Ordering};

use eframe::egui::Key;
use egui_kittest::kittest::Queryable;

use super::harness::Window;
use crate::{
    common::{analysis::plainly, program::*},
    detectors::Output,
    image::{Frame, PixelFormat, Size},
    link::remote::tests::Cable,
    pipeline::{Analysis, Detector},
    source::{Selection, Spec},
    ui::Settings,
};

fn on_board(format: &str) -> (Window, Cable) {
    let cable = Cable::default();
    (Window::over(Some(&cable), Spec::Demo, request(format, "640x360"), Settings::default()), cable)
}

/// The frame on show as the board has it, and its plain analysis.
fn truth(window: &Window, format: &str) -> (Frame, Analysis) {
    let mut demo = Spec::Demo.open(&request(format, "640x360")).unwrap();
    demo.seek(window.latest().frame.index()).unwrap();
    let frame = next_packet(&mut *demo).frame;
    let analysis = plainly(frame.view(), &window.latest().job.params);
    (frame, analysis)
}

#[test]
fn live_figures_are_exact_and_the_picture_is_close_and_a_pause_makes_it_exact() {
    for format in ["yuyv", "nv12", "rgb", "gray16", "bayer-rggb8"] {
        let (mut window, _cable) = on_board(format);
        let (frame, expected) = truth(&window, format);
        let (_, found) = window.latest().side(false).unwrap();
        assert!(found.is_preview && found.report(0) == expected.report(0), "{format}");
        let marked = |analysis: &Analysis| {
            analysis
                .planes
                .bytes(Output::RESULT)
                .unwrap()
                .rows()
                .flatten()
                .map(|&mark| mark > 0)
                .collect::<Vec<_>>()
        };
        assert!(
            marked(found) == marked(&expected)
                && frame.view().format() == window.latest().frame.view().format()
        );

        window.freeze();
        window.until("the exact frame", |_, found| !found.is_preview);
        let (frame, expected) = truth(&window, format);
        assert!(window.latest().side(false).unwrap().1.planes.channel == expected.planes.channel);
        assert!(window.latest().frame.view().plane(0) == frame.view().plane(0));
        let exact = window.harness.render().unwrap();
        window.press(Key::ArrowRight);
        window.press(Key::ArrowLeft);
        window.until("a preview of it", |latest, found| latest.frame.index() == 0 && found.is_preview);
        let (preview, tile) =
            (window.harness.render().unwrap(), window.harness.get_by_label("Tile 1").rect());
        let samples = (0..100 * 100).map(|index| {
            (tile.center().x as u32 - 50 + index % 100, tile.center().y as u32 - 50 + index / 100)
        });
        let error: u32 = samples
            .map(|(x, y)| u32::from(exact.get_pixel(x, y)[0].abs_diff(preview.get_pixel(x, y)[0])))
            .sum();
        assert!(error < 12 * 100 * 100, "{format}: {error}");
    }
}

#[test]
fn a_snapshot_lands_here_with_the_exact_planes_and_a_recording_on_the_board() {
    let (mut window, _cable) = on_board("yuyv");
    window.click("edges");
    window.until("edges", |_, found| found.detector == Detector::Edges);
    window.click("Snapshot");
    window.until_shown("Saved the snapshot");
    let folder = window.scratch.path("output/snapshot-001");
    let figures: serde_json::Value =
        fs::read_to_string(folder.join("analysis.json")).unwrap().parse().unwrap();
    let mut demo = Spec::Demo.open(&request("yuyv", "640x360")).unwrap();
    demo.seek(figures["frame"].as_u64().unwrap()).unwrap();
    let expected = plainly(next_packet(&mut *demo).frame.view(), window.params());
    let saved = npyz::NpyFile::new(fs::File::open(folder.join("magnitude.npy")).unwrap())
        .unwrap()
        .into_vec::<u8>()
        .unwrap();
    assert!(
        figures["edge_count"] == expected.found
            && saved == expected.planes.bytes("magnitude".parse().unwrap()).unwrap().to_vec()
    );

    window.click("Record");
    window.until_shown("REC 0:01");
    window.click("Record");
    window.until_shown("On board: Recorded ");
    assert!(window.scratch.path("board/recording-001.y4m").exists());
    window.click("Choose a source");
    window.click("Replay the recording");
    window.until("the replay", |latest, _| latest.frame.view().format() == PixelFormat::Yuv422);
    assert!(
        window.copied("Copy as OpenCV").contains("recording-001.y4m") && window.settings().recent.is_empty()
    );
}

#[test]
fn the_modes_the_probe_the_race_and_the_profile_are_the_boards() {
    let (mut window, _cable) = on_board("yuyv");
    window.click("Source");
    window.choose("Size", "320x240");
    window.until("the new size", |_, found| found.size == Size::new(320, 240));
    window.harness.hover_at(window.on_tile(80.5, 60.5));
    window.until_shown("x 80  y 60");
    window.click("Compare");
    window.until("both sides", |latest, _| latest.side(true).is_some());
    window.click("Profile");
    for text in ["outputs are equal", "encode", "send"] {
        window.until_shown(text);
    }
    window.press(Key::X);
    window.until_shown("Identical results");
    window.harness.state_mut().settings.params.roi = "300,200,100,100".parse().ok();
    window.until_shown("not inside");
}

#[test]
fn a_cut_link_gives_a_notice_and_comes_back_as_it_was() {
    let (mut window, cable) = on_board("yuyv");
    window.harness.state_mut().open(Selection::new(spec("pattern:bars"), request("nv12", "64x36")));
    window.until("the bars", |latest, found| found.size.width == 64 && latest.frame.index() > 2);
    window.click("Pause");
    window.until("the exact frame", |_, found| !found.is_preview);
    let index = window.latest().frame.index();
    cable.is_cut.store(true, Ordering::Relaxed);
    window.until_shown("The link to board was lost");
    window.slide("Threshold", 99.0);
    cable.is_cut.store(false, Ordering::Relaxed);
    let params = window.params().clone();
    window.until("the same frame with the new value", |latest, found| {
        latest.job.params == params && !found.is_preview && latest.frame.index() == index
    });
    assert!(!window.shows("The link to"));
    window.assert_right();
}

#[test]
fn the_verdict_names_a_slow_link() {
    let (mut window, cable) = on_board("yuyv");
    cable.is_slow.store(true, Ordering::Relaxed);
    window.until_shown("The link carries");
}
