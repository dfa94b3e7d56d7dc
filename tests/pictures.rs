//! Stills, stacks, folders and streams of pictures.

mod common;

use std::{
    fs,
    io::{BufRead, BufReader, Cursor, Write},
};

use common::{media::*, program::*};
use framescope::source::*;
use image::{DynamicImage, ImageFormat, metadata::Orientation};
use serde_json::{Value, json};

fn encoded(picture: impl Into<DynamicImage>, format: ImageFormat) -> Vec<u8> {
    let mut bytes = Cursor::new(Vec::new());
    picture.into().write_to(&mut bytes, format).unwrap();
    bytes.into_inner()
}

fn flat(shade: u8, format: ImageFormat) -> Vec<u8> {
    encoded(image::RgbImage::from_pixel(9, 5, [shade; 3].into()), format)
}

fn edges(bytes: &[u8], flags: &str) -> Value {
    analyze(bytes, &format!("--detector edges {flags}")).ok().remove(0)
}

#[test]
fn the_same_pixels_give_the_same_line_whatever_holds_them() {
    let png = input("colour.png");
    let line = edges(&png, "");
    assert_eq!([&line["min"], &line["max"], &line["edge_count"]], [0, 255, 683]);
    let decoded = image::load_from_memory(&png).unwrap();
    let mut kin = ["colour.bmp", "colour.tiff", "rgb.avi"].map(input).to_vec();
    kin.extend([ImageFormat::WebP, ImageFormat::Pnm].map(|format| encoded(decoded.clone(), format)));
    kin.extend(
        ["ppm -f image2", "tiff -f image2", "libx264rgb -qp 0 -f matroska"]
            .map(|to| converted(&png, "", &format!("-c:v {to}"))),
    );
    kin.push([&png[..], b"a note that some editor added"].concat());
    for channel in ["auto", "y", "u", "b"].map(|channel| format!("--channel {channel}")) {
        let line = edges(&png, &channel);
        kin.iter()
            .enumerate()
            .for_each(|(index, bytes)| assert_eq!(edges(bytes, &channel), line, "{index} {channel}"));
    }
    let [png, tiff] =
        ["png", "tiff"].map(|codec| converted(&png, "", &format!("-pix_fmt pal8 -c:v {codec} -f image2")));
    assert_eq!(edges(&tiff, ""), edges(&png, ""));
    // Only ffmpeg reads this kind.
    let [png, tiff] =
        ["png", "tiff"].map(|codec| converted(&png, "", &format!("-pix_fmt ya8 -c:v {codec} -f image2")));
    assert_eq!(edges(&tiff, ""), edges(&png, ""));
}

#[test]
fn deep_pictures_use_their_own_extremes_unless_levels_or_a_depth_are_stated() {
    for (name, levels) in [("12-bit.png", [0, 4080]), ("thermal.tiff", [29300, 30830])] {
        let line = edges(&input(name), "");
        assert_eq!((&line["levels"], &line["edge_count"]), (&json!(levels), &json!(683)));
        for codec in ["pgm -f image2", "ffv1 -f matroska"] {
            assert_eq!(edges(&converted(&input(name), "", &format!("-c:v {codec}")), ""), line, "{codec}");
        }
    }
    let line = edges(&input("12-bit.png"), "--levels 0,8160");
    assert_eq!((&line["levels"], &line["max"]), (&json!([0, 8160]), &json!(128)));
    let line = edges(b"P2\n# twelve bits\n2 1\n4095\n160 1615\n", "");
    assert_eq!((&line["levels"], &line["min"], &line["max"]), (&Value::Null, &json!(10), &json!(100)));
    assert_eq!(edges(b"P2 2 1 1000 7 999", "")["levels"], json!([7, 999]));
    analyze(&input("12-bit.png"), "--levels 9,9").fails(2, "LOW below HIGH");
}

#[test]
fn stacks_streams_and_animations_give_every_frame_and_seek() {
    let (stream, scratch) = (input("five.png-stream"), Scratch::new());
    let lines = analyze(&stream, "").ok();
    assert_eq!(lines.len(), 5);
    let others =
        ["-c:v ppm -f image2pipe", "-c:v bmp -f image2pipe", "-f apng"].map(|to| converted(&stream, "", to));
    for bytes in others.iter().chain([&input("stack.tiff"), &stream]) {
        assert_eq!(analyze(bytes, "").ok(), lines);
        let mut source = spec(scratch.file("clip", bytes)).open(&Request::default()).unwrap();
        let frames = [0; 5].map(|_| next_packet(&mut *source).frame);
        for index in [3, 0, 4, 1] {
            source.seek(index).unwrap();
            assert!(next_packet(&mut *source).frame == frames[index as usize]);
        }
    }
    let animated = converted(&stream, "", "-c:v libwebp_anim -lossless 1 -f webp");
    assert_eq!(analyze(&animated, "").column("time"), json!([0.0, 0.04, 0.08, 0.12, 0.16]));
}

#[test]
fn a_stack_or_a_stream_that_is_cut_or_damaged_keeps_its_good_frames_and_fails() {
    for name in ["stack.tiff", "five.png-stream"] {
        let ran = analyze(&input(name)[..input(name).len() * 7 / 10], "");
        ran.fails(1, "cut short");
        assert_eq!(ran.column("frame"), json!([0, 1, 2]), "{name}");
    }
    let mut damaged = input("five.png-stream");
    damaged[20_000] ^= 1;
    let ran = analyze(&damaged, "");
    assert_eq!((ran.status, ran.column("frame")), (Some(1), json!([0, 2, 3, 4])));
    let with_gaps = |gap: &[u8]| analyze(&[&input("colour.png"), gap].concat().repeat(3), "");
    assert_eq!(with_gaps(b"\r\n--frame\r\nContent-Type: image/png\r\n\r\n").ok().len(), 3);
    with_gaps(&[1; 99]).fails(1, "is no picture");
    run_with_input(&mut framescope("analyze -"), &input("colour.tiff").repeat(2))
        .fails(1, "one after another");
}

#[test]
fn each_piped_picture_is_analysed_before_the_next_comes() {
    for format in [ImageFormat::Png, ImageFormat::Bmp, ImageFormat::Pnm, ImageFormat::WebP, ImageFormat::Jpeg]
    {
        let mut running = Running::start(&mut framescope("analyze -"));
        let mut lines = BufReader::new(running.0.stdout.take().unwrap()).lines();
        for shade in [0, 255, 0] {
            running.0.stdin.as_mut().unwrap().write_all(&flat(shade, format)).unwrap();
            let line: Value = serde_json::from_str(&lines.next().unwrap().unwrap()).unwrap();
            assert_eq!(line["max"], shade);
        }
    }
}

#[test]
fn a_picture_that_claims_to_go_on_and_on_is_refused_unread() {
    let png = [&flat(1, ImageFormat::Png)[..33], b"\x7F\0\0\0IDAT"].concat();
    for start in [&png[..], b"RIFF\0\0\0\x7FWEBP"] {
        let endless = BufReader::new(std::io::Read::chain(Cursor::new(start.to_vec()), std::io::repeat(0)));
        let error = stream::Stream::from_pipe("", endless, stream::Container::Pictures).err().unwrap();
        assert!(error.to_string().contains("256 MiB"), "{error}");
    }
}

#[test]
fn folders_and_patterns_give_their_pictures_in_natural_order() {
    let scratch = Scratch::new();
    let files =
        ["f2.png", "F3.BMP", "f10.png", "f11.jpg", "f100.tif", "g0007.png", "g0009.png", "g12345.png"];
    for (shade, name) in (0..=255).step_by(32).zip(files) {
        scratch.file(name, flat(shade, ImageFormat::from_path(name).unwrap()));
    }
    for name in ["notes.txt", "._f2.png"] {
        scratch.file(name, "no picture");
    }
    let analyze = |source: &str| run(&mut scratch.framescope(&format!("analyze {source}")));
    assert_eq!(analyze(".").column("max"), json!([0, 32, 64, 96, 128, 160, 192, 224]));
    assert_eq!(analyze("f%d.png").column("max"), json!([0, 64]));
    assert_eq!(analyze("./g%04d.png").column("max"), json!([160, 192, 224]));
    analyze("h%04d.png").fails(1, "no file has a name of this pattern");
    run(&mut scratch.framescope("profile . --frames 1 --trace f2.png")).fails(1, "source");

    scratch.file("f100.tif", input("stack.tiff"));
    scratch.file("f10.png", &input("colour.png")[..999]);
    let ran = analyze(".");
    ran.fails(1, "frame 2 (f10.png): the picture is damaged");
    assert_eq!(ran.column("frame"), json!([0, 1, 3, 4, 5, 6, 7, 8, 9, 10, 11]));
    fs::create_dir(scratch.path("empty")).unwrap();
    analyze("empty").fails(1, "no pictures in this folder");
}

#[test]
fn a_photograph_is_one_frame_whatever_is_attached_to_it() {
    let photo = input("gain-map.jpg");
    let line = edges(&photo, "");
    assert_eq!((&line["width"], &line["height"]), (&json!(64), &json!(96)));
    let video = [&[7; 5000][..], b"\xFF\xD8\xFF\xE0\0\x04 and so on"].concat();
    for (bytes, frames) in [(photo.clone(), 1), ([&photo[..], &video].concat(), 1), (photo.repeat(3), 3)] {
        assert_eq!(analyze(&bytes, "").ok().len(), frames);
    }
    let scratch = Scratch::new();
    let mut album = spec(scratch.file("album", photo.repeat(3))).open(&Request::default()).unwrap();
    let first = next_packet(&mut *album).jpeg;
    for index in [2, 1] {
        album.seek(index).unwrap();
        assert!(next_packet(&mut *album).jpeg == first);
    }
}

#[test]
fn every_exif_turn_moves_the_samples_and_changes_none() {
    let jpeg = ffmpeg("35x21", "-frames:v 1 -pix_fmt yuvj420p -f mjpeg");
    let green = |jpeg: &[u8]| {
        let mut frame = framescope::image::Frame::default();
        decode_jpeg(jpeg, &mut frame).unwrap();
        let plane =
            framescope::kernels::reference::extract(frame.view(), framescope::image::Channel::G).unwrap();
        let size = plane.size();
        DynamicImage::from(
            image::GrayImage::from_raw(size.width as u32, size.height as u32, plane.into_vec()).unwrap(),
        )
    };
    for turn in 1..=8 {
        let exif = [
            b"\xFF\xE1\0\x22Exif\0\0MM\0*\0\0\0\x08\0\x01\x01\x12\0\x03\0\0\0\x01\0",
            &[turn, 0, 0, 0, 0, 0, 0][..],
        ];
        let mut expected = green(&jpeg);
        expected.apply_orientation(Orientation::from_exif(turn).unwrap());
        assert!(green(&[&jpeg[..2], &exif.concat(), &jpeg[2..]].concat()) == expected, "turn {turn}");
    }
}

#[test]
fn a_valid_picture_that_cannot_be_decoded_is_not_called_damaged() {
    let floats = encoded(image::Rgb32FImage::new(2, 2), ImageFormat::Tiff);
    let others = [input("jpeg-in.tiff"), floats];
    for (bytes, kind) in [
        (&b"\0\0\0\x18ftypheic\0\0\0\0mif1heic"[..], "HEIC"),
        (&others[0], "cannot decode"),
        (&others[1], "floating-point"),
    ] {
        let ran = analyze(bytes, "");
        ran.fails(1, kind);
        assert!(ran.stdout.is_empty() && !ran.stderr.contains("damaged"), "{}", ran.stderr);
    }
}
