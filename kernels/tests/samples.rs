//! How stored samples become bytes, against the formulas of the manual and hand-packed bytes.

mod common;

use common::*;
use fastrand::Rng;
use framescope_kernels::{image::*, *};

fn frame_of(format: &str, width: usize, bytes: &[u8]) -> Frame {
    let (format, mut frame) = (format.parse().unwrap(), Frame::default());
    let layout = FrameLayout::new(format, Size::new(width, 1)).unwrap();
    frame.reshape(layout, ColorSpace::usual_for(format)).copy_from_slice(bytes);
    frame
}

fn words(samples: impl IntoIterator<Item = u16>) -> Vec<u8> {
    samples.into_iter().flat_map(u16::to_le_bytes).collect()
}

#[track_caller]
fn assert_row(frame: FrameView<'_>, channel: Channel, expected: &[u8]) {
    let expected = PlaneBuf::from_fn(Size::new(expected.len(), 1), |x, _| expected[x]);
    assert_eq!(reference::extract(frame, channel).unwrap(), expected);
    assert_writes(&mut Rng::with_seed(0), &expected, false, |cpu, out| {
        cpu.extract(frame, channel, out).unwrap()
    });
}

fn scaled(sample: f64, low: f64, high: f64) -> u8 {
    ((sample - low) * 255.0 / (high - low)).round() as u8
}

#[test]
fn gray_stretches_limited_luma_and_leaves_full_luma() {
    let luma: Vec<u8> = (0..=255).collect();
    let frame = frame_of("yuyv", 256, &words(0..256));
    let stretched: Vec<_> = luma.iter().map(|&y| scaled(y.into(), 16.0, 235.0)).collect();
    assert_row(frame.view(), Channel::Gray, &stretched);
    assert_row(frame.view().with_color(ColorSpace::JPEG), Channel::Gray, &luma);
    assert_row(frame.view(), Channel::Auto, &luma);
}

#[test]
fn levels_round_every_sample_exactly() {
    let spans = [(0, 1), (7, 517), (64, 940), (0, 4080), (29300, 30830), (1, 65535), (0, 65535), (0, 65280)];
    for first in [0, 16384, 32768, 49152] {
        let samples = first..=first + 16383;
        let frame = frame_of("gray16", 16384, &words(samples.clone()));
        for (low, high) in spans {
            let expected: Vec<_> =
                samples.clone().map(|it| scaled(it.into(), low.into(), high.into())).collect();
            assert_row(frame.view().with_levels(Some(Levels { low, high })), Channel::Gray, &expected);
        }
    }
}

#[test]
fn only_formats_that_hide_their_depth_follow_their_extremes() {
    let samples = words([300, 400, 800]);
    assert_row(frame_of("gray16", 3, &samples).view(), Channel::Y, &[0, 51, 255]);
    assert_row(frame_of("gray10", 3, &samples).view(), Channel::Y, &[75, 100, 200]);
    assert_row(frame_of("yuv444p16", 1, &samples).view(), Channel::V, &[3]);
    assert_row(frame_of("gray16", 2, &words([770; 2])).view(), Channel::Y, &[3, 3]);
    let with_alpha = frame_of("rgba64", 1, &words([300, 400, 800, 65535]));
    assert_eq!(Cpu::new().levels(with_alpha.view()), Some(Levels { low: 300, high: 800 }));
    assert_row(with_alpha.view(), Channel::G, &[51]);
    let bytes = frame_of("gray", 2, &[10, 20]);
    assert_row(bytes.view().with_levels(Some(Levels { low: 10, high: 20 })), Channel::Y, &[10, 20]);
}

#[test]
fn the_search_for_levels_finds_a_lone_extreme_anywhere() {
    for_seeds(60, |rng| {
        let (format, size) = (pick(rng, &["gray16", "rgb48", "gbrp16"]).parse().unwrap(), size(rng));
        let layout = FrameLayout::new(format, size).unwrap();
        let mut samples = vec![1000; layout.byte_count() / 2];
        let (place, extreme) = (rng.usize(..samples.len()), rng.u16(..));
        samples[place] = extreme;
        let expected = Levels { low: *samples.iter().min().unwrap(), high: *samples.iter().max().unwrap() };
        let bytes = words(samples);
        for cpu in cpus(rng) {
            assert_eq!(cpu.levels(FrameView::new(&bytes, layout).unwrap()), Some(expected));
        }
    });
}

#[test]
fn packed_samples_are_where_their_standards_put_them() {
    let stored = |frame: &Frame, x| frame.view().stored(x, 0).map(|sample| sample.1).collect::<Vec<_>>();
    let mipi = frame_of("gray10p", 4, &[1, 2, 3, 255, 0b11_10_01_00]);
    assert_eq!([0, 1, 2, 3].map(|x| stored(&mipi, x)[0]), [4, 9, 14, 1023]);
    assert_row(mipi.view(), Channel::Y, &[1, 2, 3, 255]);
    assert_row(mipi.view().with_levels(Some(Levels { low: 0, high: 255 })), Channel::Y, &[4, 9, 14, 255]);
    assert_eq!(stored(&frame_of("rgb565", 1, &words([31 << 11 | 32 << 5 | 1])), 0), [255, 130, 8]);
    assert_eq!(stored(&frame_of("p010", 1, &words([940 << 6, 1 << 6, 2 << 6])), 0), [940, 1, 2]);
    assert_eq!(stored(&frame_of("yv12", 1, &[1, 2, 3]), 0), [1, 3, 2]);
}
