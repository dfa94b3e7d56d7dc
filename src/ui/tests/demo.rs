//! The race, presenting, and presets that hold a whole set-up.

use std::fs;

use eframe::egui::{Key, vec2};
use egui_kittest::kittest::Queryable;

use super::harness::Window;
use crate::{
    common::program::*,
    detectors::{Description, Input, Output, Outputs},
    image::Size,
    pipeline::{Detector, Standings, preset::layout::Turn},
    source::Selection,
    ui::{Settings, SettingsFile},
};

fn race(window: &mut Window, detector: Detector) -> Standings {
    window.until("some heats", |latest, _| {
        latest.job.params.detector == detector && matches!(&latest.race, Some(Ok(race)) if race.frames >= 3)
    });
    window.latest().race.clone().unwrap().unwrap()
}

#[test]
fn one_key_races_each_detector_and_shows_the_standings() {
    let mut window = Window::demo();
    window.press(Key::X);
    for detector in [Detector::Peaks, Detector::Edges, Detector::Corners] {
        let Standings { cpu, plain_ms, simd_ms, differing, .. } = race(&mut window, detector);
        assert_eq!(differing, 0);
        for text in
            [&format!("{:.1}×", plain_ms / simd_ms), "Identical results", "Plain loops", &cpu, " fps", " ms"]
        {
            assert!(window.shows(text), "{text}");
        }
        window.assert_right();
        window.press(Key::D);
    }
    window.press(Key::X);
    window.until("the tiles", |latest, _| latest.race.is_none());
    assert!(window.shows("Output of tile 4") && !window.shows("Plain loops"));
}

#[test]
fn the_race_takes_a_users_detector_with_its_history_and_tells_a_wrong_twin() {
    fn frames_seen(input: &mut Input<'_>, _: &mut Outputs<'_>) -> crate::Result<usize> {
        let (before, now) = input.history::<usize>();
        *now = before.map_or(1, |before| before + 1);
        Ok(*now)
    }
    fn nothing(_: &mut Input<'_>, _: &mut Outputs<'_>) -> crate::Result<usize> {
        Ok(0)
    }
    static TWINLESS: Description = Description::new("twinless", "", || Box::new(frames_seen));
    static WRONG: Description = Description { name: "wrong", plain: Some(|| Box::new(nothing)), ..TWINLESS };
    let mut window = Window::demo();
    window.click("Race");
    for (description, text) in [(&TWINLESS, "no plain twin"), (&WRONG, "The results differed")] {
        let detector = Detector::unregistered(description);
        window.harness.state_mut().settings.params.detector = detector;
        let standings = race(&mut window, detector);
        assert_eq!(standings.differing, if description.plain.is_some() { standings.frames } else { 0 });
        assert!(window.shows(text));
    }
}

#[test]
fn a_kiosk_preset_brings_back_the_source_the_mode_and_the_layout() {
    let mut window = Window::demo();
    window.harness.state_mut().open(Selection::new(spec("pattern:bars"), request("nv12", "64x36")));
    for label in [
        "edges",
        "2",
        "View",
        "yellow",
        "90",
        "Presets",
        "With the source and the layout",
        "Start in full screen",
    ] {
        window.click(label);
    }
    window.harness.get_by_label("Preset name").focus();
    window.harness.get_by_label("Preset name").type_text("street canny");
    window.harness.run_steps(2);
    window.press(Key::Enter);
    window.until_shown("Saved ");
    window.click("Presets");
    assert_eq!(
        window.copied("Copy command line"),
        "framescope pattern:bars --format nv12 --size 64x36 --detector edges --mark-color yellow --rotate 90 \
         --tiles 'picture,result' --fresh"
    );

    let (mut kiosk, saved) = (Window::demo(), window.settings());
    fs::rename(window.scratch.path("presets"), kiosk.scratch.path("presets")).unwrap();
    kiosk.click("Presets");
    kiosk.click("street canny");
    kiosk.until("the bars", |_, found| found.size == Size::new(64, 36) && found.detector == Detector::Edges);
    assert_eq!(*kiosk.settings(), Settings { present: true, tab: Settings::default().tab, ..saved.clone() });
    assert_eq!(
        (kiosk.settings().orientation.turn, kiosk.settings().shown()),
        (Turn::Right, &[Output::PICTURE, Output::RESULT][..])
    );
    assert!(kiosk.harness.query_by_label("Presets").is_none());

    kiosk.drop_file(kiosk.scratch.file("foreign.toml", "source = 'gst:videotestsrc'"));
    kiosk.until_shown("cannot start a pipeline");
}

#[test]
fn a_visitors_keys_show_large_and_are_not_remembered() {
    let mut window = Window::demo();
    window.slide("Threshold", 50.0);
    let before = window.settings().clone();
    window.press(Key::F);
    for (key, readout) in [
        (Key::ArrowUp, "Threshold 62"),
        (Key::ArrowDown, "Threshold 50"),
        (Key::D, "Edges"),
        (Key::ArrowDown, "High 120"),
    ] {
        window.press(key);
        assert!(window.harness.query_by_label(readout).is_some(), "{readout}");
    }
    window.assert_right();
    assert!(window.shows(" fps") && !window.shows("dropped"));
    window.press(Key::R);
    window.until_shown("REC 0:0");
    wait_until("the notice and the readout to fade", || {
        window.harness.step();
        !window.shows("Escape leaves") && !window.shows("High 120")
    });
    assert!(window.shows("REC "));
    window.ending.finish().unwrap();
    assert_eq!(SettingsFile(window.scratch.path("state")).load().0, before);
    window.press(Key::Escape);
    assert_eq!(*window.settings(), before);
}

#[test]
fn no_button_covers_another_at_any_width() {
    let mut window = Window::demo();
    for width in [Settings::LEAST_WINDOW[0], 800.0, 1000.0, 1160.0] {
        window.harness.set_size(vec2(width, Settings::LEAST_WINDOW[1]));
        window.harness.run_steps(3);
        let place = |label| window.harness.get_by_label(label).rect();
        assert!(place("Export").right() < place("Race").left(), "{width}");
        assert!(place("Tile 2").right() < place("Tune").left(), "{width}");
    }
}
