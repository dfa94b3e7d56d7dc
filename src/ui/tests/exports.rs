//! The tiles as a picture, on the clipboard and as a video.

use std::time::Instant;

use eframe::egui::{Key, OutputCommand};
use egui_kittest::kittest::Queryable;

use super::harness::Window;
use crate::{
    common::program::*,
    detectors::Output,
    image::{Channel, PlaneBuf},
    kernels::Cpu,
    source::{Outcome, Packet, Request},
};

#[test]
fn an_exported_picture_and_a_copied_one_are_the_tiles_without_the_menu_over_them() {
    let mut window = Window::demo();
    window.freeze();
    let (screen, tile) = (window.harness.render().unwrap(), window.harness.get_by_label("Tile 1").rect());
    window.click("Export");
    window.click("Export a picture");
    window.until_shown("Exported ");
    let exported = image::open(window.scratch.path("output/tiles-001.png")).unwrap().into_rgba8();
    // Under the tile's name, and inside the picture.
    for (x, y) in (40..tile.height() as u32).flat_map(|y| (40..tile.width() as u32 - 40).map(move |x| (x, y)))
    {
        let (shown, saved) = (screen.get_pixel(x, y + tile.top() as u32), exported.get_pixel(x, y));
        assert!((0..3).all(|channel| shown[channel].abs_diff(saved[channel]) <= 2), "at {x}, {y}");
    }

    window.harness.key_down(Key::C);
    window.harness.step();
    let commands = &window.harness.output().platform_output.commands;
    assert!(matches!(&commands[..], [OutputCommand::CopyImage(copied)] if *copied.as_raw() == *exported));
}

#[test]
fn an_exported_video_has_the_frames_that_were_shown_and_lasts_through_a_pause() {
    let mut window = Window::bare(spec("pattern:flat"), request("gray", "64x36"), Output::PICTURE);
    let shade = window.latest().analysis.as_ref().unwrap().extremes.max.value;
    let (earliest, first) = (Instant::now(), window.latest().frame.index());
    window.click("Export");
    window.click("Export a video");
    window.until_shown("MP4 0:0");
    let latest_start = Instant::now();
    window.until("some frames", |latest, _| latest.frame.index() > first + 20);
    window.click("Pause");
    window.until_shown("MP4 0:03");
    let shortest = latest_start.elapsed();
    window.press(Key::V);
    let longest = earliest.elapsed();
    window.until_shown("Exported ");

    let mut movie = spec(window.scratch.path("output/tiles-001.mp4")).open(&Request::default()).unwrap();
    let (mut packet, mut times) = (Packet::default(), Vec::new());
    while movie.read(&mut packet).unwrap() == Outcome::Frame {
        let (frame, mut gray) = (packet.frame.view(), PlaneBuf::default());
        Cpu::new().extract(frame, Channel::Gray, gray.resize(frame.size())).unwrap();
        assert!(gray.view()[(frame.size().width / 2, frame.size().height / 2)].abs_diff(shade) <= 2);
        times.push(packet.time.unwrap());
    }
    let rounding = std::time::Duration::from_millis(12);
    assert!(times.len() >= 3 && (shortest - rounding..longest).contains(times.last().unwrap()), "{times:?}");
}
