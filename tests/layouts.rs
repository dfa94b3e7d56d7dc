//! Raw formats against ffmpeg's idea of them, and results against OpenCV's.

mod common;

use common::{media::*, program::*};
use framescope::{image::*, kernels::reference};
use image::{DynamicImage, GrayImage};
use serde_json::Value;

fn from_opencv(name: &str) -> DynamicImage {
    image::open(input_path("../opencv").join(name)).unwrap()
}

fn saved_plane(scratch: &Scratch, name: &str) -> Vec<u8> {
    let file = std::fs::File::open(scratch.path(format!("planes/000000-{name}.npy"))).unwrap();
    npyz::NpyFile::new(file).unwrap().into_vec().unwrap()
}

#[test]
fn a_raw_format_reads_like_the_plain_one_that_ffmpeg_repacks_it_as() {
    for (format, plain) in [
        ("bgr24", "rgb24"),
        ("bgra", "rgb24"),
        ("gbrp", "rgb24"),
        ("rgb565le", "rgb24"),
        ("nv24", "yuv444p"),
        ("nv21", "yuv420p"),
        ("p010le", "yuv420p10le"),
    ] {
        let bytes = ffmpeg("64x36", &format!("-pix_fmt {format} -f rawvideo"));
        let repacked = converted(
            &bytes,
            &format!("-f rawvideo -pix_fmt {format} -s 64x36"),
            &format!("-pix_fmt {plain} -f rawvideo"),
        );
        let layout = FrameLayout::new(plain.parse().unwrap(), Size::new(64, 36)).unwrap();
        for channel in [Channel::Gray, Channel::V, Channel::B] {
            let lines = analyze(&bytes, &format!("--format {format} --size 64x36 --channel {channel}")).ok();
            assert_eq!(lines, lines_for_raw(&repacked, layout, channel), "{format} {channel}");
        }
    }
}

#[test]
fn padded_rows_are_left_out_of_every_plane() {
    for (format, heights) in
        [("nv12", &[48, 24][..]), ("i420", &[48, 24, 24]), ("nv24", &[48, 48]), ("gray10p", &[48])]
    {
        let (tight, mut padded) = (demo_frames(1, request(format, "64x36")).remove(0), Vec::new());
        for (plane, height) in
            heights.iter().enumerate().map(|(index, height)| (tight.view().plane(index), height))
        {
            padded.extend(
                plane.to_vec().into_iter().chain(std::iter::repeat(255)).take(plane.size().width * height),
            );
        }
        let flags = format!("--format {format} --size 64x36 --channel r");
        assert_eq!(
            analyze(&padded.repeat(2), &format!("{flags} --rows 48")).ok(),
            analyze(&tight.bytes().repeat(2), &flags).ok()
        );
    }
    analyze(b"", "--format nv12 --size 64x36 --rows 35").fails(2, "rows must be");
}

#[test]
fn by_default_edges_and_corners_are_those_of_opencv() {
    let scratch = Scratch::new();
    run(scratch.framescope("analyze --detector edges --save-planes planes").arg(input_path("colour.png")))
        .ok();
    assert!(saved_plane(&scratch, "channel") == from_opencv("gray.png").into_bytes());
    assert!(saved_plane(&scratch, "edges") == from_opencv("canny.png").into_bytes());

    let theirs: Value = serde_json::from_slice(&input("../opencv/figures.json")).unwrap();
    let line = analyze(&input("colour.png"), "--detector corners --score shi-tomasi").ok().remove(0);
    let places =
        line["corners"].as_array().unwrap().iter().map(|corner| corner.as_array().unwrap()[..2].to_vec());
    assert_eq!(places.collect::<Value>(), theirs["corners"]);
    let ours = analyze(&input("limited.mp4"), "--detector edges").ok()[0]["edge_count"].as_f64().unwrap();
    assert!((ours / theirs["movie_edges"].as_f64().unwrap() - 1.0).abs() < 0.03);
}

#[test]
fn a_mosaic_gives_the_colours_of_opencv_inside_its_border() {
    let mosaic: GrayImage = from_opencv("gray.png").into();
    for order in ["rggb", "grbg", "gbrg", "bggr"] {
        let layout = FrameLayout::new(format!("bayer-{order}8").parse().unwrap(), Size::new(96, 64)).unwrap();
        let theirs = from_opencv(&format!("{order}.png")).into_rgb8();
        for (index, channel) in [Channel::R, Channel::G, Channel::B].into_iter().enumerate() {
            let ours = reference::extract(FrameView::new(&mosaic, layout).unwrap(), channel).unwrap();
            for (x, y, pixel) in
                theirs.enumerate_pixels().filter(|(x, y, _)| (1..95).contains(x) && (1..63).contains(y))
            {
                assert_eq!(
                    ours.view()[(x as usize, y as usize)],
                    pixel[index],
                    "{order} {channel} at {x}, {y}"
                );
            }
        }
    }
}
