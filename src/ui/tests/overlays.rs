//! What is drawn over the picture, and which way up it is.

use eframe::egui::{self, Pos2, vec2};
use egui_kittest::kittest::Queryable;
use image::RgbaImage;
use strum::VariantArray;

use super::harness::Window;
use crate::{
    common::program::*,
    detectors::Output,
    pipeline::{
        Detector,
        preset::layout::{MarkColor, Turn},
    },
    ui::mapping::Orientation,
};

/// A window on a grey frame of 320x180 with these pixels.
fn showing(scratch: &Scratch, shade: impl Fn(usize, usize) -> u8) -> Window {
    let pixels: Vec<_> = (0..320 * 180).map(|index| shade(index % 320, index / 320)).collect();
    Window::bare(spec(scratch.file("frame", pixels)), request("gray", "320x180"), Output::PICTURE)
}

fn count_near(screen: &RgbaImage, at: Pos2, matches: impl Fn([u8; 4]) -> bool) -> usize {
    let near = (0..41 * 41)
        .map(|index| screen.get_pixel(at.x as u32 + index % 41 - 20, at.y as u32 + index / 41 - 20));
    near.filter(|pixel| matches(pixel.0)).count()
}

#[test]
fn marks_show_on_white_and_on_black_in_the_colour_and_weight_chosen() {
    let scratch = Scratch::new();
    let mut window = showing(&scratch, |x, y| match (x, y) {
        (80, 90) => 215,
        (240, 90) => 40,
        _ => 255 * u8::from(x < 160),
    });
    window.slide("Threshold", 10.0);
    window.assert_right();
    let (on_white, on_black) = (window.on_tile(80.5, 90.5), window.on_tile(240.5, 90.5));
    let mut inked = |color, weight| {
        let overlays = &mut window.harness.state_mut().settings.overlays;
        (overlays.results, overlays.color, overlays.weight) = (true, MarkColor(color), weight);
        window.harness.run_steps(2);
        window.harness.render().unwrap()
    };
    let (usual, heavy) = (inked([255, 255, 0], 1.0), inked([255, 255, 0], 3.0));
    let is_yellow = |[red, green, blue, _]: [u8; 4]| red.min(green) > 230 && blue < 30;
    for place in [on_white, on_black] {
        assert!(count_near(&usual, place, is_yellow) >= 4);
        assert!(count_near(&heavy, place, is_yellow) > 2 * count_near(&usual, place, is_yellow));
    }
    assert!(count_near(&usual, on_white, |[red, ..]| red < 130) >= 8, "a dark outline");
    assert!(count_near(&inked([0, 0, 0], 1.0), on_black, |[red, ..]| red > 120) >= 8, "a light outline");
}

#[test]
fn dense_edges_in_a_small_tile_leave_the_picture_in_view() {
    let mut window = Window::bare(spec("pattern:noise"), request("gray", "1920x1080"), Output::PICTURE);
    let settings = &mut window.harness.state_mut().settings;
    (settings.params.detector, settings.overlays.results, settings.tiles) = (Detector::Edges, true, 6);
    window.until("edges", |_, found| found.detector == Detector::Edges && found.found > 500_000);
    let (screen, middle) = (window.harness.render().unwrap(), window.on_tile(960.0, 540.0));
    assert!(count_near(&screen, middle, |[red, green, ..]| green > red + 20) > 1500, "a tint");
    assert!(count_near(&screen, middle, |[red, green, ..]| green > 245 && red < 80) < 100, "no blob");
}

#[test]
fn turning_and_mirroring_move_the_picture_and_the_probe_together() {
    let scratch = Scratch::new();
    let mut window = showing(&scratch, |x, y| if x < 160 && y < 90 { 255 } else { 0 });
    let corners = [vec2(-1.0, -1.0), vec2(1.0, -1.0), vec2(1.0, 1.0), vec2(-1.0, 1.0)];
    for (quarters, &turn) in Turn::VARIANTS.iter().enumerate() {
        for mirror in [false, true] {
            window.harness.state_mut().settings.orientation = Orientation { turn, mirror };
            let side = corners[quarters] * vec2(if mirror { -1.0 } else { 1.0 }, 1.0);
            let white = window.harness.get_by_label("Tile 1").rect().center() + 60.0 * side;
            window.harness.event(egui::Event::PointerGone);
            window.harness.run_steps(2);
            let screen = window.harness.render().unwrap();
            assert_eq!(count_near(&screen, white, |[red, ..]| red == 255), 41 * 41, "{turn} {mirror}");
            window.harness.hover_at(white);
            window.until_shown("Channel Y 255");
        }
    }
    window.assert_right();
}
