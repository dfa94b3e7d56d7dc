//! The demo: a camera drifts over prints and test charts on a wall, while balls bounce in front.

use image::RgbImage;

use super::paint::{Rgb, blend, mix, picture};
use crate::{
    image::{ColorSpace, Frame, FrameLayout, Rect, Size},
    kernels::Cpu,
    source::{Error, Result},
};

/// The scene is laid out on a wall of this size, and scaled to cover the backdrop.
const WALL: [f32; 2] = [1440.0, 810.0];
const PAPER: Rgb = [238.0, 234.0, 226.0];
const INK: Rgb = [22.0, 24.0, 30.0];
const MARGIN: f32 = 12.0;

enum Subject {
    Photo(&'static [u8]),
    Star,
    Checks,
}

/// Each print's subject, centre, half size, and tilt in radians.
const PRINTS: [(Subject, [f32; 2], [f32; 2], f32); 5] = [
    (Subject::Photo(include_bytes!("../../../assets/coffee.png")), [445.0, 300.0], [312.0, 208.0], -0.03),
    (Subject::Photo(include_bytes!("../../../assets/chelsea.png")), [1055.0, 255.0], [248.0, 165.0], 0.04),
    (Subject::Star, [640.0, 635.0], [100.0, 100.0], 0.09),
    (Subject::Checks, [300.0, 630.0], [150.0, 75.0], -0.12),
    (Subject::Photo(include_bytes!("../../../assets/camera.png")), [1030.0, 595.0], [150.0, 150.0], -0.06),
];

pub(super) fn backdrop(cpu: &Cpu, layout: FrameLayout, color: ColorSpace) -> Result<Frame> {
    let size = layout.size();
    let scale = (size.width as f32 / WALL[0]).max(size.height as f32 / WALL[1]);
    let corner = [(size.width as f32 - WALL[0] * scale) / 2.0, (size.height as f32 - WALL[1] * scale) / 2.0];
    let mut frame = picture(cpu, layout, color, |x, y| {
        let from_lamp = (x / size.width as f32 - 0.4).powi(2) + (y / size.height as f32 - 0.3).powi(2);
        mix([62.0, 84.0, 112.0], [20.0, 26.0, 44.0], (1.6 * from_lamp).min(1.0))
    });
    for (subject, centre, half, tilt) in PRINTS {
        let photo = match subject {
            Subject::Photo(png) => image::load_from_memory(png).map_err(Error::invalid)?.into_rgb8(),
            _ => RgbImage::default(),
        };
        let centre = [0, 1].map(|axis| corner[axis] + centre[axis] * scale);
        let (sin, cos) = tilt.sin_cos();
        blend(cpu, &mut frame, around(centre, half.map(|half| (half + 60.0) * scale), size), |x, y| {
            let (x, y) = ((x - centre[0]) / scale, (y - centre[1]) / scale);
            let (u, v) = (x * cos + y * sin, y * cos - x * sin);
            let outside = (u.abs() - half[0]).max(v.abs() - half[1]);
            let within = |distance: f32| (0.5 - distance * scale).clamp(0.0, 1.0);
            if outside > MARGIN + 1.0 / scale {
                return ([0.0; 3], 0.4 * (1.0 - (outside - MARGIN) / 18.0).max(0.0).powi(2));
            }
            let shade = match subject {
                Subject::Photo(_) => sample(&photo, 0.5 + u / half[0] / 2.0, 0.5 + v / half[1] / 2.0),
                Subject::Star => {
                    let (radius, spokes) = (u.hypot(v), 12.0);
                    let from_spoke = (spokes * v.atan2(u)).sin() * radius / spokes;
                    mix(PAPER, INK, within(from_spoke.max(radius - half[0])))
                }
                Subject::Checks => {
                    let [across, down] = [u, v].map(|at| (at / 37.5 * std::f32::consts::PI).sin() * 12.0);
                    mix(PAPER, INK, within(across.abs().min(down.abs()).copysign(across * down)))
                }
            };
            let paper = within(outside - MARGIN);
            let light = 0.93 - 0.04 * (u / half[0] + v / half[1]);
            (mix([0.0; 3], mix(PAPER, shade, within(outside)), paper * light.min(1.0)), 0.4 + 0.6 * paper)
        });
    }
    Ok(frame)
}

/// Bilinear. The `image` crate's own sampling was most of the time that a large demo took to start.
fn sample(photo: &RgbImage, u: f32, v: f32) -> Rgb {
    let [(left, right, across), (top, bottom, down)] =
        [(u, photo.width()), (v, photo.height())].map(|(share, side)| {
            let at = (share * side as f32 - 0.5).clamp(0.0, (side - 1) as f32);
            (at as u32, (at as u32 + 1).min(side - 1), at - (at as u32) as f32)
        });
    let row = |y| mix(photo[(left, y)].0.map(f32::from), photo[(right, y)].0.map(f32::from), across);
    mix(row(top), row(bottom), down)
}

/// The pixels within `reach` of `centre` that are in a frame of `size`.
fn around(centre: [f32; 2], reach: [f32; 2], size: Size) -> Rect {
    let [(left, right), (top, bottom)] = [(0, size.width), (1, size.height)].map(|(axis, side)| {
        let clamp = |at: f32| (at as usize).min(side);
        (clamp(centre[axis] - reach[axis]), clamp(centre[axis] + reach[axis] + 1.0))
    });
    Rect::new(left, top, right - left, bottom - top)
}

/// How far across the spare room the view is, on each axis, from 0 to 1.
pub(super) fn drift(seconds: f64) -> [f64; 2] {
    [0.5 + 0.5 * (0.9 * seconds).sin(), 0.5 + 0.5 * (0.67 * seconds).sin()]
}

pub(super) fn draw_balls(seconds: f64, frame: &mut Frame) {
    let size = frame.layout().size();
    let (width, height) = (size.width as f32, size.height as f32);
    // Larger balls would cost more than the rest of the frame.
    let radius = (0.04 * height).min(40.0);
    for (color, speed, start) in [([255.0, 176.0, 32.0], 0.11, 0.52), ([40.0, 190.0, 255.0], 0.083, 0.81)] {
        let across = 1.0 - ((seconds * speed + start) % 2.0 - 1.0).abs();
        let bounce = (seconds * speed * 17.0 + start * 9.0).sin().abs();
        let centre = [across as f32 * width, (height - radius) * (1.0 - 0.7 * bounce as f32)];
        blend(&Cpu::new(), frame, around(centre, [radius + 1.0; 2], size), |x, y| {
            let (u, v) = ((x - centre[0]) / radius, (y - centre[1]) / radius);
            let from_highlight = (u + 0.35).powi(2) + (v + 0.4).powi(2);
            let lit = mix(color, [255.0; 3], (1.0 - 5.0 * from_highlight).max(0.0));
            (
                mix(lit, INK, (0.25 * from_highlight).min(1.0)),
                (0.5 + (1.0 - u * u - v * v) * radius / 2.0).clamp(0.0, 1.0),
            )
        });
    }
}
