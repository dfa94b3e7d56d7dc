//! Files and pipes as real writers make them, and as they arrive damaged.

mod common;

use std::{fs, process::Command};

use common::{media::*, program::*};
use framescope::{image::*, pipeline::Params, source::*};
use serde_json::json;
use strum::VariantArray;

/// The pictures of an MJPEG stream that has no thumbnails.
fn pictures(options: &str) -> Vec<Vec<u8>> {
    let stream = ffmpeg("160x120", &format!("-q:v 3 -huffman default {options} -f mjpeg"));
    let ends = (0..stream.len()).filter(|&at| stream[..=at].ends_with(b"\xFF\xD9"));
    ends.scan(0, |start, end| Some(stream[std::mem::replace(start, end + 1)..=end].to_vec())).collect()
}

fn find(bytes: &[u8], marker: u8) -> Option<usize> {
    bytes.windows(2).position(|pair| pair == [0xFF, marker])
}

#[test]
fn y4m_from_ffmpeg_gives_the_reference_in_every_subsampling_and_at_odd_sizes() {
    for (name, size) in ["yuv420p", "yuv422p", "yuv444p", "gray"]
        .into_iter()
        .flat_map(|name| [(name, "160x90"), (name, "33x17")])
    {
        let [y4m, raw] = ["yuv4mpegpipe", "rawvideo"]
            .map(|container| ffmpeg(size, &format!("-pix_fmt {name} -f {container}")));
        let layout = FrameLayout::new(name.parse().unwrap(), size.parse().unwrap()).unwrap();
        for channel in
            [Channel::Y, Channel::V].into_iter().filter(|&channel| layout.format().has_channel(channel))
        {
            assert_eq!(
                analyze(&y4m, &format!("--channel {channel}")).ok(),
                lines_for_raw(&raw, layout, channel),
                "{name}"
            );
        }
    }
}

#[test]
fn padded_i420_from_a_raspberry_pi_5_leaves_its_padding_out() {
    let tight = demo_frames(1, request("i420", "1296x972")).remove(0);
    let mut padded = Vec::new();
    for (plane, stride) in [(0, 1408), (1, 704), (2, 704)] {
        tight
            .view()
            .plane(plane)
            .rows()
            .for_each(|row| padded.extend(row.iter().chain(&[0xFF; 112]).take(stride)));
    }
    for channel in [Channel::Y, Channel::V] {
        let lines = analyze(
            &padded.repeat(2),
            &format!("--format i420 --size 1296x972 --stride 1408 --channel {channel}"),
        );
        assert_eq!(lines.ok(), expected([tight.view(); 2], &Params { channel, ..Params::default() }));
    }
}

#[test]
fn y4m_variants_read_like_the_plain_one() {
    let stream = |head: &str, line: &str, frame: &[u8]| {
        [head.as_bytes(), &[line.as_bytes(), frame].concat().repeat(2)].concat()
    };
    let read =
        |bytes: Vec<u8>| ["y", "v"].map(|channel| analyze(&bytes, &format!("--channel {channel}")).ok());
    let frame = [10, 200, 30, 40, 77, 99];
    let plain = read(stream("YUV4MPEG2 W2 H2 F30:1 Ip A1:1 C420jpeg\n", "FRAME\n", &frame));
    assert_eq!((plain[0].len(), &plain[1][1]["max"]), (2, &json!(99)));
    for head in [
        "YUV4MPEG2 C420 W2 H2 Ip F30000:1001 A0:0\n",
        "YUV4MPEG2 W2 H2 F0:0 I?\n",
        "YUV4MPEG2 W2 H2 It C420paldv XYSCSS=420PALDV XCOLORRANGE=FULL XOTHER=1\r\n",
        "GST_ARGUS: Creating output stream\nCONSUMER: Waiting...\n\nYUV4MPEG2 W2 H2 XYSCSS=420MPEG2\n",
    ] {
        assert_eq!(read(stream(head, "FRAME Ip XTAG\n", &frame)), plain, "{head}");
    }
    let deep: Vec<_> = frame.iter().flat_map(|&value| (4 * u16::from(value) + 3).to_le_bytes()).collect();
    assert_eq!(read(stream("YUV4MPEG2 W2 H2 C420p10\n", "FRAME\n", &deep)), plain);
    let same = |a: (&str, &[u8]), b: (&str, &[u8])| {
        let [a, b] =
            [a, b].map(|(tag, frame)| read(stream(&format!("YUV4MPEG2 W3 H1 {tag}\n"), "FRAME\n", frame)));
        assert_eq!(a, b);
    };
    same(("C411", &[1, 2, 3, 4, 5]), ("C422", &[1, 2, 3, 4, 4, 5, 5]));
    same(("C444alpha", &[1, 2, 3, 4, 5, 6, 7, 8, 9, 0, 0, 0]), ("C444", &[1, 2, 3, 4, 5, 6, 7, 8, 9]));
}

#[test]
fn a_stream_that_is_cut_gives_its_whole_frames_and_says_so() {
    let raw = ("--format yuyv --size 32x18", ffmpeg("32x18", "-pix_fmt yuyv422 -f rawvideo"));
    for (flags, whole) in
        [raw, ("", ffmpeg("32x18", "-pix_fmt yuv420p -f yuv4mpegpipe")), ("", pictures("").concat())]
    {
        let cut = analyze(&whole[..whole.len() - 100], flags);
        cut.fails(1, "after 2 whole frames");
        assert_eq!(cut.lines(), analyze(&whole, flags).ok()[..2]);
    }
}

#[test]
fn bad_input_is_refused_by_name() {
    let mut huge_jpeg = pictures("").remove(0);
    let sizes = find(&huge_jpeg, 0xC0).unwrap() + 5;
    huge_jpeg[sizes..sizes + 4].fill(0xF0);
    let mut wide_png = Vec::new();
    image::GrayImage::new(16385, 1)
        .write_with_encoder(image::codecs::png::PngEncoder::new(&mut wide_png))
        .unwrap();
    for (bytes, mention) in [
        (&b""[..], "empty"),
        (b"Dear diary,\nthis is no video.\n", "\"Dear diary,\\nthis"),
        (&[1, 2, 3, 4].repeat(999), "--format and --size"),
        (b"YUV4MPEG2 W2 H2\n", "no frames"),
        (b"YUV4MPEG2 W2 H2", "not a whole Y4M header"),
        (b"YUV4MPEG2 W0 H2\nFRAME\n", "no pixels"),
        (b"YUV4MPEG2 W-2 H2\nFRAME\n", "whole number for W"),
        (b"YUV4MPEG2 W99999999999999999999999 H99999\nFRAME\n", "16384"),
        (b"YUV4MPEG2 W2 H2 C420p7\nFRAME\n", "\"420p7\""),
        (b"YUV4MPEG2 W1 H1 Cmono\nFRAME\n1oops\n", "\"oops\\n\""),
        (&huge_jpeg, "16384"),
        (&wide_png, "16384"),
        (&wide_png[..30], "damaged or cut short"),
        (b"\0\0\0\x18ftypisom and no more", "ffmpeg cannot read it"),
    ] {
        analyze(bytes, "").fails(1, mention);
    }
}

#[test]
fn mjpeg_decodes_to_planes_that_match_another_decoder() {
    for (name, format) in [
        ("yuvj420p", PixelFormat::I420),
        ("yuvj422p", PixelFormat::Yuv422),
        ("yuvj444p", PixelFormat::Yuv444),
    ] {
        let (jpeg, mut frame) = (pictures(&format!("-pix_fmt {name}")).remove(0), Frame::default());
        decode_jpeg(&jpeg, &mut frame).unwrap();
        let scratch = Scratch::new();
        let theirs = Command::new("ffmpeg")
            .arg("-i")
            .arg(scratch.file("in.jpg", jpeg))
            .args(["-f", "rawvideo", "-"])
            .output();
        let theirs = theirs.unwrap().stdout;
        assert_eq!(
            (frame.layout().format(), frame.color, frame.bytes().len()),
            (format, ColorSpace::JPEG, theirs.len())
        );
        assert!(frame.bytes().iter().zip(theirs).all(|(ours, theirs)| ours.abs_diff(theirs) <= 1));
    }
}

#[test]
fn mjpeg_gives_the_same_lines_in_order_on_any_number_of_threads_with_or_without_its_chroma() {
    // Unlike ffmpeg's, this encoder's blocks lie side by side as a webcam's do.
    let (photo, mut side_by_side) =
        (::image::open(concat!(env!("CARGO_MANIFEST_DIR"), "/assets/coffee.png")).unwrap(), Vec::new());
    for shift in 0..3 {
        let encoder = ::image::codecs::jpeg::JpegEncoder::new(&mut side_by_side);
        photo.crop_imm(40 * shift, 0, 150, 99).into_rgb8().write_with_encoder(encoder).unwrap();
    }
    let stacked = ["yuvj420p", "yuvj422p", "yuvj444p"]
        .map(|name| ffmpeg("150x99", &format!("-pix_fmt {name} -f mjpeg")));
    for stream in stacked.iter().chain([&side_by_side]).map(|stream| stream.repeat(7)) {
        let mut source =
            stream::Stream::from_pipe("", std::io::Cursor::new(stream.clone()), stream::Container::Mjpeg)
                .unwrap();
        let frames = [0; 21].map(|_| {
            let mut packet = next_packet(&mut source);
            decode_jpeg(&packet.jpeg, &mut packet.frame).unwrap();
            packet.frame
        });
        for (channel, threads) in [(Channel::Y, 1), (Channel::Y, 5), (Channel::G, 3)] {
            let lines = analyze(&stream, &format!("--channel {channel} --threads {threads}")).ok();
            assert_eq!(
                lines,
                expected(frames.iter().map(Frame::view), &Params { channel, ..Params::default() })
            );
        }
    }
}

#[test]
fn the_harmless_faults_of_mjpeg_cameras_change_nothing() {
    let clean = pictures("-pix_fmt yuvj422p");
    let faults: [fn(&mut Vec<u8>); 5] = [
        |jpeg| {
            let tables = find(jpeg, 0xC4).unwrap();
            jpeg.drain(
                tables..tables + 2 + usize::from(u16::from_be_bytes([jpeg[tables + 2], jpeg[tables + 3]])),
            );
        },
        |jpeg| jpeg.extend([0; 77]),
        |jpeg| jpeg.extend(b"\r\n--boundary\r\nContent-Type: image/jpeg\r\n\r\n"),
        |jpeg| jpeg.truncate(jpeg.len() - 2),
        |jpeg| drop(jpeg.splice(find(jpeg, 0xDB).unwrap()..find(jpeg, 0xDB).unwrap(), [0, 1, 2])),
    ];
    for fault in faults {
        let mut faulty = clean.clone();
        faulty.iter_mut().for_each(fault);
        assert_eq!(analyze(&faulty.concat(), "").ok(), analyze(&clean.concat(), "").ok());
        let mut frames = [Frame::default(), Frame::default()];
        frames
            .iter_mut()
            .zip([&faulty[0], &clean[0]])
            .for_each(|(frame, jpeg)| decode_jpeg(jpeg, frame).unwrap());
        assert!(frames[0] == frames[1]);
    }
}

#[test]
fn a_short_jpeg_is_dropped_and_counted_whatever_follows_the_cut() {
    let clean = pictures("");
    for tail in [&[][..], &[0; 9000], b"\xFF\xD9"] {
        let short = [&clean[1][..clean[1].len() / 2], tail].concat();
        assert!(decode_jpeg(&short, &mut Frame::default()).is_err(), "{} bytes follow", tail.len());
        let ran = analyze(&[&clean[0][..], &short, &clean[2]].concat(), "");
        ran.fails(1, "skipped: 1");
        let mut whole = analyze(&clean.concat(), "").ok();
        whole.remove(1);
        assert_eq!(ran.lines(), whole);
    }
}

#[test]
fn stills_open_by_their_content_and_upright() {
    let photo = common::images::photo("chelsea");
    let png = fs::read(concat!(env!("CARGO_MANIFEST_DIR"), "/assets/chelsea.png")).unwrap();
    assert_eq!(analyze(&png, "").ok(), expected([photo.view()], &Params::default()));

    // A phone's photograph: turned by its EXIF, and followed by a smaller preview.
    let exif = b"\xFF\xE1\0\x22Exif\0\0MM\0*\0\0\0\x08\0\x01\x01\x12\0\x03\0\0\0\x01\0\x06\0\0\0\0\0\0";
    let (jpeg, scratch) = (pictures("").remove(0), Scratch::new());
    let file =
        scratch.file("photo.png", [&jpeg[..2], exif, &jpeg[2..], &ffmpeg("32x24", "-f mjpeg")].concat());
    let lines = run(framescope("analyze").arg(file)).ok();
    assert_eq!((lines.len(), &lines[0]["width"], &lines[0]["height"]), (1, &json!(120), &json!(160)));
}

#[test]
fn every_kind_of_file_seeks_to_the_exact_frame() {
    let scratch = Scratch::new();
    for container in ["rawvideo", "yuv4mpegpipe", "mjpeg -strict -1", "mp4"] {
        let file = scratch.file("clip", ffmpeg("64x36", &format!("-pix_fmt yuv420p -f {container}")));
        let request = if container == "rawvideo" { request("i420", "64x36") } else { Request::default() };
        let open = || spec(&file).open(&request).unwrap();
        let (mut straight, mut jumping) = (open(), open());
        let packets = [0; 3].map(|_| next_packet(&mut *straight));
        assert_eq!(
            (straight.read(&mut Packet::default()).unwrap(), straight.info().frame_count),
            (Outcome::End, Some(3))
        );
        for index in [2, 0, 1, 1] {
            jumping.seek(index as u64).unwrap();
            let packet = next_packet(&mut *jumping);
            assert!(
                (packet.index, &packet.frame, &packet.jpeg)
                    == (index as u64, &packets[index].frame, &packets[index].jpeg),
                "{container}"
            );
        }
        jumping.seek(50).unwrap();
        assert_eq!(jumping.read(&mut Packet::default()).unwrap(), Outcome::End, "{container}");
    }
}

#[test]
fn patterns_have_their_known_figures_in_every_format_down_to_one_pixel() {
    let first = |words: &str| run(&mut framescope(&format!("analyze --frames 1 {words}"))).ok().remove(0);
    assert_eq!(first("pattern:ramp --format gray --size 256x3")["histogram"], json!(vec![3; 256]));
    assert_eq!(first("pattern:flat --size 64x8")["max_count"], 512);
    assert_eq!(first("pattern:checkerboard --size 64x64")["min_count"], 2048);
    assert_eq!(first("pattern:bars --format rgb --channel b --size 16x1")["max_locations"][2], json!([4, 0]));
    for (&pattern, &format) in Pattern::VARIANTS
        .iter()
        .flat_map(|pattern| PixelFormat::all().iter().map(move |format| (pattern, format)))
    {
        for size in ["1x1", "3x5"] {
            let mut source = Spec::Pattern(pattern).open(&request(&format.to_string(), size)).unwrap();
            assert_eq!(
                next_packet(&mut *source).frame.layout(),
                FrameLayout::new(format, size.parse().unwrap()).unwrap()
            );
        }
    }
    assert_eq!(first("demo --format nv21 --size 1x1")["min_count"], 1);
}

#[test]
fn a_header_that_is_cut_anywhere_costs_its_own_frame_alone() {
    let thumbnail = ffmpeg("16x12", "-frames:v 1 -f mjpeg");
    let exif = [b"Exif\0\0MM\0*\0\0\0\x08\0\0\0\0\0\0", &thumbnail[..]].concat();
    let with_thumbnail = |jpeg: &Vec<u8>| {
        [&jpeg[..2], b"\xFF\xE1", &(exif.len() as u16 + 2).to_be_bytes(), &exif, &jpeg[2..]].concat()
    };
    for clean in [pictures(""), pictures("").iter().map(with_thumbnail).collect()] {
        let scan = clean[1].windows(2).rposition(|pair| pair == b"\xFF\xDA").unwrap();
        for length in 2..scan + 14 {
            let bytes = [&clean[0][..], &clean[1][..length], &clean[2], &clean[0]].concat();
            let mut source =
                stream::Stream::from_pipe("", std::io::Cursor::new(bytes), stream::Container::Mjpeg).unwrap();
            let (mut packet, mut whole) = (Packet::default(), Vec::new());
            while let outcome @ (Outcome::Frame | Outcome::Corrupt) = source.read(&mut packet).unwrap() {
                whole.push(clean.iter().position(|jpeg| outcome == Outcome::Frame && *jpeg == packet.jpeg));
            }
            assert_eq!(whole, [Some(0), None, Some(2), Some(0)], "cut after {length} bytes");
        }
    }
    let ran = analyze(&input("cut-header.mjpeg"), "");
    ran.fails(1, "skipped: 1. The first was frame 1: the JPEG is damaged");
    assert_eq!(ran.column("frame"), json!([0, 2, 3, 4, 5, 6, 7, 8, 9]));
}

#[test]
fn a_film_is_not_taken_for_a_photograph_because_of_its_second_frame() {
    assert_eq!(analyze(&input("first-is-smaller.mjpeg"), "").ok().len(), 6);
    let (large, small) = (pictures(""), ffmpeg("32x24", "-frames:v 1 -f mjpeg"));
    assert_eq!(
        analyze(&[&large[0][..], &small, &large[1]].concat(), "").column("width"),
        json!([160, 32, 160])
    );
    let ran = analyze(&[&large[0][..30], &large[1], &large[2]].concat(), "");
    assert_eq!((ran.status, ran.column("frame")), (Some(1), json!([1, 2])));
}

#[test]
fn a_file_of_damaged_frames_alone_fails_every_command_with_the_cause() {
    for command in ["analyze", "bench", "profile --frames 1", "profile --seconds 1"] {
        run(framescope(command).arg(input_path("all-damaged.mjpeg"))).fails(1, "the JPEG is damaged");
    }
}

#[test]
fn a_jpeg_that_the_decoder_lacks_is_called_what_it_is() {
    let jpeg = pictures("").remove(0);
    let frame_header = find(&jpeg, 0xC0).unwrap();
    for (offset, byte, kind) in
        [(1, 0xC9, "arithmetic"), (1, 0xCA, "arithmetic"), (1, 0xC3, "lossless"), (4, 12, "12-bit")]
    {
        let mut other = jpeg.clone();
        other[frame_header + offset] = byte;
        for ran in [analyze(&other, ""), analyze(&other.repeat(3), "")] {
            ran.fails(1, kind);
            assert!(ran.stdout.is_empty() && !ran.stderr.contains("damaged"), "{}", ran.stderr);
        }
    }
}

#[test]
fn a_frames_time_is_by_its_sources_clock_or_rate() {
    let stream =
        |rate: &str, second: &str| format!("YUV4MPEG2 W1 H1 Cmono {rate}\nFRAME XTIME=7\naFRAME {second}\nb");
    assert_eq!(analyze(stream("F25:1", "XTIME=7.5").as_bytes(), "").column("time"), json!([0.0, 0.5]));
    assert_eq!(
        analyze(stream("F25:1", "XTIME=7.5").as_bytes(), "--fps 4").column("time"),
        json!([0.0, 0.25])
    );
    assert_eq!(
        analyze(b"YUV4MPEG2 W1 H1 Cmono F25:1\nFRAME\naFRAME\nb", "").column("time"),
        json!([0.0, 0.04])
    );
    assert_eq!(analyze(b"abc", "--format gray --size 1x1").column("time"), json!([0.0, 0.033333, 0.066667]));
}
