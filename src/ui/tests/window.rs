//! Sources, tuning and tiles.

use std::fs;

use eframe::egui::{self, Key, accesskit::Role};
use egui_kittest::kittest::Queryable;

use super::harness::Window;
use crate::{
    common::{analysis::plainly, program::*},
    detectors::{Description, Input, MAGNITUDE, Output, Outputs},
    image::{Channel, Levels, PixelFormat, PlaneBuf, Size},
    kernels::Cpu,
    pipeline::{Analysis, Analyzer, Detector, MinMaxDevice, Params, Processed, Wanted},
    source::{Request, Selection, Spec},
    ui::{Settings, SettingsFile},
};

#[test]
fn a_paused_frame_answers_to_the_threshold_and_to_its_reset() {
    let mut window = Window::demo();
    window.freeze();
    let before = window.latest().analysis.as_ref().unwrap().found;
    window.slide("Threshold", 150.0);
    window.assert_right();
    assert!(window.latest().analysis.as_ref().unwrap().found < before);
    window.click("Reset Threshold");
    window.until("the old peaks", |latest, found| found.found == before && latest.frame.index() == 0);
    window.harness.key_press(Key::ArrowRight);
    window.until("the next frame", |latest, _| latest.frame.index() == 1);
}

#[test]
fn a_dragged_region_is_what_the_figures_describe() {
    let mut window = Window::demo();
    let (from, to) = (window.on_tile(80.5, 60.5), window.on_tile(199.5, 139.5));
    window.harness.hover_at(from);
    window.harness.drag_at(from);
    window.harness.hover_at(to);
    window.harness.drop_at(to);
    window.harness.run_steps(2);
    assert_eq!(window.params().roi, "80,60,120,80".parse().ok());
    window.assert_right();
    window.harness.key_press(Key::Escape);
    window.until("the whole frame", |_, found| found.region.size == Size::new(320, 180));
}

#[test]
fn a_preset_is_saved_loaded_and_never_replaced_unasked() {
    let mut window = Window::demo();
    window.click("edges");
    window.slide("High", 222.0);
    let tuned = window.params().clone();
    window.click("Presets");
    window.harness.get_by_label("Preset name").focus();
    window.harness.get_by_label("Preset name").type_text("my lens");
    window.harness.run_steps(2);
    window.click("Save");
    window.until_shown("Saved ");
    assert!(
        fs::read_to_string(window.scratch.path("presets/my lens.toml")).unwrap().contains("high = 222\n")
    );
    window.click("corners");
    window.click("Presets");
    assert!(
        window.harness.query_by_label("Save").is_none() && window.harness.query_by_label("Replace").is_some()
    );
    window.click("my lens");
    assert_eq!((window.params(), tuned.detector), (&tuned, Detector::Edges));
    window.assert_right();
    let program = window.copied("Copy as OpenCV");
    assert!(
        program.contains("cv2.Canny(gray, 50, 222)") && program.contains(r#""demo", "--format", "yuyv""#)
    );
    window.click("Presets");
    assert_eq!(
        window.copied("Copy command line"),
        "framescope demo --format yuyv --size 320x180 --detector edges --high 222 --fresh"
    );
}

#[test]
fn a_recording_replays_the_frames_that_were_live() {
    let mut window = Window::demo();
    window.freeze();
    window.click("Record");
    window.click("Pause");
    window.until("some frames", |latest, _| latest.frame.index() > 4);
    window.click("Record");
    window.until_shown("Recorded ");
    window.click("Choose a source");
    window.click("Replay the recording");
    window.until("the replay", |latest, _| latest.frame.view().format() == PixelFormat::Yuv422);
    window.slide("Frame", 2.0);
    window.until("the frame sought", |latest, _| latest.frame.index() == 2);

    let mut demo = Spec::Demo.open(&request("yuyv", "320x180")).unwrap();
    demo.seek(3).unwrap();
    let original = plainly(next_packet(&mut *demo).frame.view(), &Params::default());
    assert_eq!(window.latest().analysis.as_ref().unwrap().report(0), original.report(0));
}

#[test]
fn the_source_and_its_mode_change_live() {
    let mut window = Window::demo();
    window.click("Choose a source");
    window.click("Flat");
    window.until("a flat frame", |_, found| found.extremes.max.count == 320 * 180);
    window.click("Source");
    window.choose("Format", "rgba");
    window.until("RGBA", |latest, _| latest.frame.view().format() == PixelFormat::Rgba);
    window.click("Tune");
    window.choose("Channel", "a");
    window.until("alpha", |_, found| found.extremes.min.value == 255);
    window.click("Choose a source");
    window.click("Demo");
    window.harness.state_mut().open(Selection::new(spec("pattern:bars"), request("nv12", "64x36")));
    window.until_shown("no a channel");
    window.until("luma", |latest, _| latest.job.params.channel == Channel::Auto);
}

#[test]
fn a_deep_source_has_levels_that_a_slider_fixes_and_a_reset_frees() {
    let mut window = Window::demo();
    window.harness.state_mut().open(Selection::new(spec("pattern:ramp"), request("gray16", "256x8")));
    window.until("the ramp's levels", |_, found| found.levels == Some(Levels { low: 0, high: 65280 }));
    window.click("Source");
    window.until_shown("Each frame's extremes");
    window.slide("White", 32000.0);
    window.until("fixed levels", |latest, found| {
        latest.job.params.levels.is_some() && found.extremes.max.count > 80
    });
    window.click("Reset Levels");
    window.until("free levels", |_, found| found.extremes.max.count == 8);
}

#[test]
fn a_dropped_file_opens_and_a_bad_one_does_not_end_the_window() {
    let mut window = Window::demo();
    let bad = window.scratch.file("empty.y4m", "");
    window.drop_file(bad);
    window.until_shown("the input is empty");
    window.drop_file(concat!(env!("CARGO_MANIFEST_DIR"), "/assets/camera.png"));
    window.until("the photograph", |_, found| found.size == Size::new(512, 512));
    window.ending.finish().unwrap();
}

#[test]
fn compare_keeps_a_while_b_is_tuned_and_a_snapshot_has_the_exact_planes() {
    let mut window = Window::demo();
    window.click("Compare");
    window.slide("Threshold", 200.0);
    window.assert_right();
    let pinned = plainly(window.latest().frame.view(), &Params::default());
    assert_eq!(window.latest().side(true).unwrap().1.report(0), pinned.report(0));

    window.freeze();
    window.click("Snapshot");
    window.until_shown("Saved the snapshot");
    let folder = window.scratch.path("output/snapshot-001");
    let peaks = npyz::NpyFile::new(fs::File::open(folder.join("peaks.npy")).unwrap())
        .unwrap()
        .into_vec::<u8>()
        .unwrap();
    assert_eq!(
        peaks,
        window.latest().analysis.as_ref().unwrap().planes.bytes(Output::RESULT).unwrap().to_vec()
    );
    assert_eq!(image::image_dimensions(folder.join("picture.png")).unwrap(), (320, 180));
    assert!(image::image_dimensions(folder.join("tiles.png")).unwrap().0 > 900);
    assert_eq!(&crate::pipeline::preset::load(&folder.join("preset.toml")).unwrap(), window.params());
}

fn has(found: &Analysis, name: &str) -> bool {
    found.planes.iter().any(|(output, _)| output.name == name)
}

#[test]
fn the_benchmarks_window_stage_is_what_the_first_screen_computes() {
    let (window, mut benched) = (Window::demo(), Analysis::default());
    let Processed { frame, analysis, .. } = window.latest();
    Analyzer::default().run(frame.view(), window.params(), Wanted::first_screen(), &mut benched).unwrap();
    assert!(***analysis.as_ref().unwrap() == benched);
}

#[test]
fn cannys_scope_and_magnitude_reach_its_highest_threshold() {
    let mut window =
        Window::open(spec("pattern:checkerboard"), request("gray", "320x180"), Settings::default());
    window.click("edges");
    window.until("steep edges", |_, found| {
        found.gradient_counts.is_some_and(|counts| counts[255] > 0) && has(found, "magnitude")
    });
    let scope = window.harness.get_by_label("Gradient plot").rect();
    window.click_at(scope.lerp_inside(egui::vec2(0.7, 0.5)));
    window.until("a high threshold", |latest, _| {
        serde_json::json!(latest.job.params)["high"].as_u64() > Some(600)
    });
    let magnitude = window.latest().side(false).unwrap().1.planes.get(MAGNITUDE).unwrap();
    assert!((0..320).any(|x| magnitude.value(x, 5) >= 1020.0));
}

#[test]
fn only_what_is_on_show_is_computed() {
    let mut window = Window::demo();
    window.click("6");
    window.until("dx", |_, found| has(found, "dx") && found.gradient_counts.is_some());
    window.click("2");
    window.click("Scopes");
    window.until("less", |_, found| {
        !has(found, "dx") && !has(found, MAGNITUDE.name) && found.waveform.size() == Size::default()
    });
    window.click("Output of tile 2");
    window.click("dy");
    window.until("dy", |_, found| has(found, "dy"));
}

#[test]
fn the_computation_changes_live_and_the_profile_checks_it() {
    let mut window = Window::demo();
    window.click("Computation");
    window.choose("Threads", "at most 1");
    let level = crate::kernels::SimdLevel::available()[0];
    window.choose("SIMD", &level.to_string());
    wait_until("the GPU switch", || {
        window.click("gpu");
        window.params().minmax == MinMaxDevice::Gpu
    });
    window.assert_right();
    assert_eq!((window.params().threads, window.params().simd), (Some(1), Some(level)));
    assert!(window.latest().analysis.as_ref().unwrap().gpu_times.is_some());
    for (page, text) in
        [("Profile", "outputs are equal"), ("View", "Focus peaking"), ("Help", "Analyse a region")]
    {
        window.click(page);
        window.until_shown(text);
    }
}

#[test]
fn the_shader_shows_the_kernels_colours_in_every_format_and_past_the_texture_limit() {
    let sizes = PixelFormat::all().iter().map(|&format| (format, Size::new(333, 181)));
    let oversized = [
        (PixelFormat::Yuyv, Size::new(4608, 64)),
        (PixelFormat::Rgb, Size::new(9000, 90)),
        (PixelFormat::Nv12, Size::new(640, 4200)),
    ];
    let mut window = Window::bare(spec("pattern:flat"), request("gray", "8x8"), Output::PICTURE);
    for (format, size) in sizes.chain(oversized) {
        window
            .harness
            .state_mut()
            .open(Selection::new(spec("pattern:bars"), request(&format.to_string(), &size.to_string())));
        window.until("the bars", |_, _| true);
        let (screen, mut plane) = (window.harness.render().unwrap(), PlaneBuf::new(size));
        for (index, channel) in [Channel::R, Channel::G, Channel::B].into_iter().enumerate() {
            Cpu::new().extract(window.latest().frame.view(), channel, plane.view_mut()).unwrap();
            for x in (0..8).map(|bar| (2 * bar + 1) * size.width / 16) {
                let at = window.on_tile(x as f32, size.height as f32 / 2.0);
                let shown = screen.get_pixel(at.x as u32, at.y as u32)[index];
                assert!(
                    shown.abs_diff(plane.view()[(x, size.height / 2)]) <= 1,
                    "{channel} of {size} {format} at {x}"
                );
            }
        }
    }
}

#[test]
fn a_lone_peak_shows_in_a_frame_that_is_far_larger_than_its_tile() {
    let (scratch, mut pixels) = (Scratch::new(), vec![0; 3840 * 2160]);
    pixels[1001 * 3840 + 2003] = 200;
    let mut window =
        Window::bare(spec(scratch.file("spot", pixels)), request("gray", "3840x2160"), Output::RESULT);
    let (screen, at) = (window.harness.render().unwrap(), window.on_tile(2003.0, 1002.0));
    let around =
        (0..25).map(|index| screen.get_pixel(at.x as u32 + index % 5 - 2, at.y as u32 + index / 5 - 2));
    assert!(around.filter(|pixel| pixel[1] > 200).count() > 0);
}

#[test]
fn steps_pass_damaged_frames_and_keys_in_one_repaint_all_count() {
    let (scratch, is_damaged) = (Scratch::new(), |index| [3, 4].contains(&index));
    let clip =
        (0..9).flat_map(|index| good_and_damaged_jpeg(20 * index)[usize::from(is_damaged(index))].clone());
    let clip = spec(scratch.file("clip", clip.collect::<Vec<_>>()));
    let mut window =
        Window::open(clip, Request { fps: "1/600".parse().ok(), ..Request::default() }, Settings::default());
    window.slide("Frame", 2.0);
    window.until("the frame sought", |latest, _| latest.frame.index() == 2);
    let (left, right) = (Key::ArrowLeft, Key::ArrowRight);
    for (keys, index) in
        [(&[right][..], 5), (&[right, Key::Num2, right, Key::T], 7), (&[left, left], 5), (&[left], 2)]
    {
        for &key in keys {
            let modifiers = egui::Modifiers::NONE;
            let event =
                |pressed| egui::Event::Key { key, physical_key: None, pressed, repeat: false, modifiers };
            window.harness.input_mut().events.extend([event(true), event(false)]);
        }
        window.until("the step", |latest, _| latest.frame.index() == index);
    }
    let settings = &window.harness.state().settings;
    assert_eq!((settings.tiles, settings.dark), (2, false));
}

#[test]
fn the_settings_are_remembered() {
    let mut window = Window::demo();
    window.slide("Threshold", 77.0);
    window.click("2");
    window.ending.finish().unwrap();
    let remembered = SettingsFile(window.scratch.path("state")).load();
    assert_eq!(remembered, (window.harness.state().settings.clone(), None));
}

#[test]
fn a_detectors_panic_is_shown_and_the_window_goes_on() {
    fn crash(_: &mut Input<'_>, _: &mut Outputs<'_>) -> crate::Result<usize> {
        panic!("on cue")
    }
    static CRASHING: Description = Description::new("crashing", "", || Box::new(crash));
    let mut window = Window::demo();
    window.harness.state_mut().settings.params.detector = Detector::unregistered(&CRASHING);
    window.until_shown("the crashing detector crashed: on cue");
    window.assert_right();
    window.ending.finish().unwrap();
}

#[test]
fn every_kind_of_control_edits_its_parameter_and_the_probe_follows_the_pointer() {
    let mut window = Window::demo();
    window.click("scharr");
    window.choose("Border", "constant:0");
    window.slide("Constant", 7.0);
    window.click("corners");
    window.slide("Min distance", 4.0);
    window.harness.get_by_role_and_label(Role::CheckBox, "Half precision").click();
    window.harness.run_steps(2);
    let flags =
        "--border constant:7 --detector corners --gradient scharr --half-precision --min-distance 4.0";
    assert_eq!(crate::pipeline::preset::to_flags(window.params()).join(" "), flags);
    window.assert_right();

    window.harness.hover_at(window.on_tile(80.5, 60.5));
    wait_until("the probe", || {
        window.harness.step();
        let probe = window.harness.state().live.source.probe.as_ref();
        probe.is_some_and(|probe| (probe.point.x, probe.point.y, probe.values.len()) == (80, 60, 6))
    });
}
