//! Undo, the trend, Compare, the timeline, and working without a pointer.

use eframe::egui::{Key, Modifiers, accesskit::Role, vec2};
use egui_kittest::kittest::Queryable;

use super::harness::Window;
use crate::{
    common::program::*,
    image::Size,
    kernels::{Cpu, SimdLevel},
    pipeline::{Detector, Params},
    source::Request,
    ui::Settings,
};

impl Window {
    fn press_with(&mut self, modifiers: Modifiers, key: Key) {
        self.harness.key_press_modifiers(modifiers, key);
        self.harness.run_steps(2);
    }

    fn type_in(&mut self, label: &str, text: &str) {
        self.harness.get_by_role_and_label(Role::TextInput, label).focus();
        self.harness.run_steps(2);
        self.press_with(Modifiers::COMMAND, Key::A);
        self.harness.get_by_role_and_label(Role::TextInput, label).type_text(text);
        self.harness.run_steps(2);
    }

    fn tab_to(&mut self, label: &str) {
        let is_reached = (0..80).any(|_| {
            self.press(Key::Tab);
            self.harness.query_all_by_label(label).any(|node| node.is_focused())
        });
        assert!(is_reached, "{label}");
    }
}

#[test]
fn undo_and_redo_step_through_whole_edits() {
    let mut window = Window::demo();
    let slider = window.harness.get_by_role_and_label(Role::Slider, "Threshold").rect();
    window.harness.hover_at(slider.center());
    window.harness.drag_at(slider.center());
    (1..5).for_each(|step| window.harness.hover_at(slider.center() + vec2(5.0 * step as f32, 0.0)));
    window.harness.drop_at(slider.center() + vec2(20.0, 0.0));
    window.harness.run_steps(2);
    let dragged = window.params().clone();
    window.click("edges");
    window.press_with(Modifiers::COMMAND, Key::Z);
    assert!(*window.params() == dragged && window.shows("detector edges → peaks"));
    window.click("Undo");
    assert!(*window.params() == Params::default() && dragged != Params::default());
    window.press_with(Modifiers::COMMAND | Modifiers::SHIFT, Key::Z);
    assert_eq!(*window.params(), dragged);
    window.assert_right();
    window.click("corners");
    window.press_with(Modifiers::COMMAND, Key::Y);
    assert_eq!(window.params().detector, Detector::Corners, "a new edit ends what could be redone");
}

#[test]
fn compare_lists_the_differences_with_the_times_and_goes_back_to_a() {
    let mut window = Window::demo();
    window.slide("Threshold", 77.0);
    let pinned = window.params().clone();
    window.click("Compare");
    window.until_shown("Nothing differs");
    window.slide("Threshold", 150.0);
    window.freeze();
    window.assert_right();
    let times = window.latest().compared_ms.unwrap().map(|ms| format!("{ms:.2} ms"));
    let found = [true, false].map(|side| window.latest().side(side).unwrap().1.found.to_string());
    for text in ["threshold", "77", "150", &times[0], &times[1], &found[0], &found[1]] {
        assert!(window.harness.query_all_by_label(text).next().is_some(), "{text}");
    }
    window.click("Back to A");
    window.until("no comparison", |latest, _| latest.pinned.is_none());
    assert_eq!(*window.params(), pinned);
}

#[test]
fn the_trend_follows_every_frame_holds_the_sharpest_and_costs_nothing_unseen() {
    // A chequerboard whose contrast rises and falls, as under a lens that is being turned.
    let (scratch, contrasts) = (Scratch::new(), [10, 40, 90, 40]);
    let frames =
        contrasts.map(|contrast| (0..64).map(move |index| 100 + contrast * ((index + index / 8) % 2)));
    let clip = spec(scratch.file("clip", frames.into_iter().flatten().collect::<Vec<u8>>()));
    let mut window =
        Window::open(clip, Request { fps: "20".parse().ok(), ..request("gray", "8x8") }, Settings::default());
    assert_eq!(
        window.latest().side(false).map(|(_, found)| (found.sharpness, found.change)),
        Some((None, None))
    );
    let until_points = |window: &mut Window, is_wanted: fn(&crate::pipeline::TrendPoint) -> bool| {
        wait_until("the trend", || {
            window.harness.step();
            window.harness.state().live.source.trend.points.iter().any(|(_, point)| is_wanted(point))
        });
    };
    until_points(&mut window, |point| point.mean == 145.0);
    window.click("Trend");
    window.click("Noise");
    until_points(&mut window, |point| point.change == Some(25.0) && point.sharpness.is_none());
    window.click("Trend");
    window.click("Focus");
    until_points(&mut window, |point| point.sharpness == Some(360.0 * 360.0));
    window.freeze();
    let (_, found) = window.latest().side(false).unwrap();
    assert_eq!(found.sharpness, Some(Cpu::new().sharpness(found.planes.channel.view())));
    assert!(window.shows("1600  1% of peak"));
    window.click("Trend plot");
    assert!(window.shows("100% of peak"));
    window.click("Scopes");
    window.until("no score", |_, found| found.sharpness.is_none());
}

#[test]
fn a_paused_frame_has_the_time_of_the_level_that_is_named() {
    let mut window = Window::demo();
    window.freeze();
    window.harness.state_mut().settings.params.simd = Some(SimdLevel::scalar());
    window.assert_right();
    assert!(window.shows(&format!("plain loopsprocessing {:.2} ms", window.latest().usual_ms)));
}

#[test]
fn a_click_on_the_timeline_holds_it_and_gives_a_frames_steps() {
    let mut window = Window::demo();
    window.click("Profile");
    window.until("some frames", |latest, _| latest.frame.index() > 20);
    let plot = window.harness.get_by_label("Timeline plot").rect();
    window.click_at(plot.lerp_inside(vec2(0.2, 0.5)));
    let first = window.harness.state().live.source.timeline.frames[0].index;
    assert!(window.shows(&format!("Frame {first}")) && window.shows("capture wait"));
    window.click("Live");
    assert!(window.shows("Medians"));
}

#[test]
fn escape_closes_a_menu_and_leaves_the_region() {
    let mut window = Window::demo();
    window.type_in("Region", "10, 20, 100, 50");
    window.press(Key::Enter);
    window.click("Presets");
    window.press(Key::Escape);
    assert!(!window.shows("Copy command line") && window.params().roi == "10,20,100,50".parse().ok());
    window.press(Key::Escape);
    assert_eq!(window.params().roi, None);
}

#[test]
fn keys_alone_choose_a_file_probe_it_and_set_a_region() {
    let mut window = Window::demo();
    window.press_with(Modifiers::COMMAND, Key::O);
    window.type_in("Name to open", "/no/such.png");
    window.press(Key::Enter);
    window.until_shown("no such file");
    window.type_in("Name to open", concat!(env!("CARGO_MANIFEST_DIR"), "/assets/CAM"));
    assert!(!window.shows("coffee.png"));
    window.tab_to("camera.png");
    window.press(Key::Enter);
    window.until("the photograph", |_, found| found.size == Size::new(512, 512));
    assert!(window.settings().recent[0].ends_with("camera.png"));

    window.tab_to("Tile 1");
    (0..6).for_each(|_| window.press(Key::Plus));
    window.press(Key::ArrowRight);
    window.until_shown("x 257 y 256");
    window.press(Key::G);
    window.until("a region", |_, found| found.region.size.width < 30 && found.region.x > 240);
    for label in ["edges", "Computation", "Trend", "Profile", "Export"] {
        window.tab_to(label);
    }

    window.click("Choose a source");
    window.click("Flat");
    window.click("Choose a source");
    window.click("camera.png");
    window.until("the recent file", |_, found| found.size == Size::new(512, 512));
}
