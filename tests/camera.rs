//! The kernel's vivid driver as a camera, with its faults. Run these under `scripts/with-camera`:
//!
//! ```sh
//! CARGO_TARGET_X86_64_UNKNOWN_LINUX_GNU_RUNNER=scripts/with-camera \
//!   cargo test --no-default-features --features camera --test camera -- --ignored --test-threads=1 webcams
//! ```
//!
//! `usb` needs `WEBCAM=assets/coffee.png`, which puts a USB webcam on the uvcvideo driver in vivid's place.
//! `FRAMESCOPE_REPLUGS` sets how often the camera is unplugged. `all_nodes` needs `VIVID_OPTS=n_devs=1`.
#![cfg(target_os = "linux")]

mod common;

use std::{fs, os::unix::process::CommandExt, process::Command};

use common::{program::*, puppet::quiet_state};
use framescope::{
    image::*,
    kernels::Cpu,
    pipeline::*,
    source::{camera::Backend, *},
    telemetry::{Statistics, Step},
};
use strum::VariantArray;

const DRIVER: &str = "/sys/bus/platform/drivers/vivid";

fn v4l2_ctl(words: &str) {
    assert!(Command::new("v4l2-ctl").args(words.split(' ')).output().unwrap().status.success(), "{words}");
}

fn plug(action: &str) {
    fs::write(format!("{DRIVER}/{action}"), "vivid.0").unwrap();
}

fn wait_until_closed() {
    wait_until("the last test's camera to close", || {
        !fs::read_dir("/proc/self/fd").unwrap().flatten().any(|fd| {
            fd.path()
                .read_link()
                .is_ok_and(|path| path.starts_with("/dev") && path.to_string_lossy().contains("video"))
        })
    });
}

/// Replugs the cameras, which resets them, and takes the changing text off their colour bars.
fn reset() {
    wait_until_closed();
    plug("unbind");
    plug("bind");
    v4l2_ctl("-d 0 -c osd_text_mode=2");
    v4l2_ctl("-d 1 -c osd_text_mode=2");
}

fn small(format: &str) -> Request {
    Request { fps: "10".parse().ok(), ..request(format, "320x180") }
}

fn grab(name: &str, request: Request) -> (SourceInfo, Frame) {
    let mut source =
        spec(name).open(&request).unwrap_or_else(|error| panic!("{name} with {request:?}: {error}"));
    (source.info(), next_packet(&mut *source).frame)
}

fn assert_colour_bars(frame: &Frame) {
    let (mut plane, format) = (PlaneBuf::new(frame.view().size()), frame.layout().format());
    let whole_range = format.hides_its_depth().then_some(Levels { low: 0, high: u16::MAX });
    for (channel, lit) in [
        (Channel::R, [1, 1, 0, 0, 1, 1, 0, 0]),
        (Channel::G, [1, 1, 1, 1, 0, 0, 0, 0]),
        (Channel::B, [1, 0, 1, 0, 1, 0, 1, 0]),
    ] {
        Cpu::new().extract(frame.view().with_levels(whole_range), channel, plane.view_mut()).unwrap();
        let bars = plane.view().row(179).iter().skip(20).step_by(40).zip(lit);
        assert!(
            bars.clone().all(|(value, lit)| value.abs_diff(191 * lit) <= 4),
            "{:?} {}",
            frame.layout(),
            frame.color
        );
    }
}

fn live(request: Request) -> Session {
    let session =
        Session::start(Origin::new(spec("camera:0"), request).patient(), Job::default(), quiet_state());
    flowing(&session);
    session
}

fn flowing(session: &Session) {
    let before = session.state().lock().statistics.count(Step::Processing);
    wait_until("frames", || session.state().lock().statistics.count(Step::Processing) > before + 2);
    assert_eq!(session.state().lock().status, Status::Running);
}

fn retrying(session: &Session, cause: &str) {
    wait_until(
        cause,
        || matches!(&session.state().lock().status, Status::Retrying(why) if why.contains(cause)),
    );
}

mod webcams {
    use super::*;

    #[test]
    #[ignore = "needs scripts/with-camera"]
    fn both_back_ends_give_the_references_result() {
        reset();
        for (backend, format) in [Backend::V4l2, Backend::Nokhwa]
            .into_iter()
            .flat_map(|backend| [(backend, "yuyv"), (backend, "nv12")])
        {
            let (_, frame) = grab("camera:0", Request { backend: Some(backend), ..small(format) });
            assert_colour_bars(&frame);
            let words = format!(
                "analyze camera --backend {backend} --format {format} --size 320x180 --fps 10 --frames 1"
            );
            let mut lines = run(&mut framescope(&words)).ok();
            lines[0]["frame"] = 0.into();
            assert_eq!(lines, expected([frame.view()], &Params::default()), "{words}");
        }
    }

    #[test]
    #[ignore = "needs scripts/with-camera"]
    fn every_format_arrives_single_and_multi_planar_with_or_without_padding() {
        reset();
        for (index, camera) in camera::list().into_iter().enumerate() {
            let mut formats: Vec<_> = camera.modes.iter().map(|mode| mode.encoding.to_string()).collect();
            formats.dedup();
            for format in ["yuyv", "bgr", "rgb565", "yv12", "nv24", "gray12", "bayer-grbg10", "bayer-bggr16"]
            {
                assert!(formats.contains(&format.into()), "{formats:?}");
            }
            for format in formats {
                let name = format!("/dev/video{index}");
                let ((info, tight), (_, padded)) = (
                    grab(&name, small(&format)),
                    grab(&name, Request { stride: Some(1536), ..small(&format) }),
                );
                assert!(tight == padded && info.notice.is_none(), "{format}");
                if !format.starts_with("gray") {
                    assert_colour_bars(&tight);
                }
            }
        }
    }

    #[test]
    #[ignore = "needs scripts/with-camera"]
    fn the_mode_is_a_sensible_default_or_the_one_that_was_granted() {
        reset();
        let granted = |request| spec("camera").open(&request).unwrap().info();
        assert_eq!(granted(Request::default()).mode.to_string(), "640x360 yuyv 40 fps");
        assert_eq!(
            granted(Request { fps: "12.5".parse().ok(), ..small("nv12") }).mode.rate,
            Rate::new(25, 2)
        );
        assert!(granted(request("mjpeg", "1200x700")).notice.unwrap().contains("1280x720 yuyv"));
        let listed = run(&mut framescope("devices --json")).ok().remove(0);
        assert_eq!((listed.as_array().unwrap().len(), &listed[1]["path"]), (2, &"/dev/video1".into()));
    }

    #[test]
    #[ignore = "needs scripts/with-camera"]
    fn the_drivers_matrix_range_timestamps_and_controls_come_through() {
        for (controls, color) in [("y_cbcr_encoding=2", "bt709 limited"), ("quantization=1", "bt601 full")] {
            reset();
            // By default vivid stamps the end of a frame, which is still to come when it delivers it.
            v4l2_ctl(&format!("-c {controls},timestamp_source=1"));
            let (_, frame) = grab("camera", small("yuyv"));
            assert_eq!(frame.color.to_string(), color);
            assert_colour_bars(&frame);
        }
        let mut source = spec("camera").open(&small("yuyv")).unwrap();
        let brightness = |source: &dyn Source| {
            source.controls().into_iter().find(|control| control.name == "Brightness").unwrap()
        };
        let (before, control) = (next_packet(&mut *source), brightness(&*source));
        source.set_control(control.id, 200).unwrap();
        assert_eq!(brightness(&*source).value, 200);
        wait_until("a brighter picture", || {
            next_packet(&mut *source).frame.bytes()[0] > before.frame.bytes()[0]
        });
        wait_until("a timestamp", || next_packet(&mut *source).captured.is_some());
    }

    #[test]
    #[ignore = "needs scripts/with-camera"]
    fn damaged_and_missing_frames_are_counted_and_a_stall_passes() {
        reset();
        let session = live(small("yuyv"));
        v4l2_ctl("-c inject_v4l2_buf_flag_error=1");
        wait_until("a corrupt frame", || session.state().lock().statistics.lost.corrupt == 1);
        // On a slow machine the stall lasts until the stream is reopened, and its frames are then an outage.
        let missing = || session.state().lock().statistics.lost.total();
        let before = missing();
        v4l2_ctl("-c percentage_of_dropped_buffers=100");
        wait_until("the stall", || session.state().lock().stall().is_some());
        v4l2_ctl("-c percentage_of_dropped_buffers=0");
        flowing(&session);
        assert!(missing() >= before + 10);
    }

    #[test]
    #[ignore = "needs scripts/with-camera"]
    fn a_broken_queue_and_a_disconnection_mend_themselves() {
        for fault in ["inject_fatal_streaming_error", "disconnect"] {
            reset();
            let (faults, heard) = crossbeam_channel::unbounded();
            let state = SharedState::new(Statistics::new(100, None), move || {
                if std::thread::current().name() == Some("capture") {
                    faults.send(()).ok();
                }
            });
            let session = Session::start(Origin::new(spec("camera"), small("yuyv")), Job::default(), state);
            flowing(&session);
            Command::new("v4l2-ctl").args(["-c", &format!("{fault}=1")]).output().unwrap();
            wait_until("running, retrying and running again", || heard.len() >= 3);
            flowing(&session);
        }
    }

    #[test]
    #[ignore = "needs scripts/with-camera"]
    fn every_replug_recovers_and_leaks_nothing() {
        let replugs = std::env::var("FRAMESCOPE_REPLUGS").map_or(3, |count| count.parse().unwrap());
        let held = || ["fd", "task"].map(|kind| fs::read_dir(format!("/proc/self/{kind}")).unwrap().count());
        for (backend, replugs) in [(Backend::V4l2, replugs), (Backend::Nokhwa, 2)] {
            reset();
            let session = live(Request { backend: Some(backend), ..small("yuyv") });
            let before = held();
            for _ in 0..replugs {
                plug("unbind");
                retrying(&session, "unplugged");
                plug("bind");
                flowing(&session);
            }
            wait_until("files and threads to be as before", || {
                held().into_iter().zip(before).all(|(now, before)| now <= before)
            });
        }
    }

    #[test]
    #[ignore = "needs scripts/with-camera"]
    fn a_run_with_a_limit_ends_when_its_camera_stays_unplugged() {
        reset();
        let (scratch, words) =
            (Scratch::new(), "profile camera --size 320x180 --frames 9999 --json --record take");
        let mut running = Running::start(&mut scratch.framescope(words));
        wait_until("frames", || scratch.path("take").metadata().is_ok_and(|file| file.len() > 500_000));
        plug("unbind");
        let ran = running.finish();
        plug("bind");
        ran.fails(1, "unplugged");
        assert!(ran.lines()[0]["lost"]["outage"].as_u64().unwrap() > 0);
    }

    #[test]
    #[ignore = "needs scripts/with-camera"]
    fn analyze_numbers_frames_across_losses() {
        reset();
        v4l2_ctl("-c percentage_of_dropped_buffers=50");
        let ran = run(&mut framescope("analyze camera --size 320x180 --fps 10 --frames 25"));
        ran.fails(0, "(driver)");
        assert!(ran.lines()[24]["frame"].as_u64().unwrap() > 28);
    }

    #[test]
    #[ignore = "needs scripts/with-camera"]
    fn a_busy_camera_is_named_and_taken_when_it_is_free() {
        reset();
        let other_program = spec("camera").open(&small("yuyv")).unwrap();
        for backend in Backend::VARIANTS {
            run(&mut framescope(&format!("analyze camera --backend {backend}")))
                .fails(1, "in use by another program");
        }
        let first_that_works = || run(&mut framescope("profile --frames 2 --size 320x180 --fps 10"));
        first_that_works().fails(0, "was passed over: the camera is busy");
        let second = spec("camera:1").open(&small("yuyv")).unwrap();
        first_that_works().fails(0, "This is the demo, because the camera is busy");
        drop(second);
        let waiting = Session::start(
            Origin::new(spec("camera"), small("yuyv")).patient(),
            Job::default(),
            quiet_state(),
        );
        retrying(&waiting, "in use");
        drop(other_program);
        flowing(&waiting);
    }

    #[test]
    #[ignore = "needs scripts/with-camera"]
    fn a_denied_camera_stays_listed_with_its_cure() {
        reset();
        // The build folder may be closed to other users.
        fs::copy(env!("CARGO_BIN_EXE_framescope"), "/dev/shm/framescope").unwrap();
        let as_nobody = |words: &str| {
            run(Command::new("/dev/shm/framescope").args(words.split(' ')).current_dir("/").uid(65534))
        };
        as_nobody("analyze camera").fails(1, "video group");
        as_nobody("analyze camera --backend nokhwa").fails(1, "video group");
        assert!(as_nobody("devices --json").ok()[0][0]["problem"].as_str().unwrap().contains("video group"));
    }
}

#[test]
#[ignore = "needs scripts/with-camera, with VIVID_OPTS=n_devs=1"]
fn all_nodes_but_the_camera_are_left_out_and_a_range_of_sizes_is_sampled() {
    assert!(fs::exists("/dev/video3").unwrap());
    run(&mut framescope("analyze /dev/video2")).fails(1, "does not capture video");
    v4l2_ctl("-i 3 -c enable_capture_scaler=1");
    let [camera] = &camera::list()[..] else { panic!("there is one camera") };
    assert!((5..400).contains(&camera.modes.len()), "{}", camera.modes.len());
    assert_eq!(grab("camera", Request::default()).1.layout().size(), Size::new(1280, 720));
    assert_eq!(grab("camera", request("yuyv", "1000x600")).1.layout().size(), Size::new(1000, 600));
    v4l2_ctl("-i 1 -c enable_capture_scaler=1");
    assert_eq!(grab("camera", Request::default()).1.layout().size(), Size::new(720, 576));
}

mod usb {
    use super::*;

    fn fault(line: &str) {
        fs::write("/dev/usb-webcam", format!("{line}\n")).unwrap();
    }

    fn replug(port: u8) {
        fault("unplug");
        wait_until("the camera to go", || camera::list().is_empty());
        fault(&format!("plug {port}"));
        wait_until("the camera to come", || camera::list().iter().any(|camera| camera.problem.is_none()));
    }

    fn mjpeg(backend: Backend) -> Request {
        wait_until_closed();
        Request { backend: Some(backend), fps: "10".parse().ok(), ..request("mjpeg", "640x480") }
    }

    fn sent_jpeg() -> Vec<u8> {
        fs::read(format!("{}/mjpeg-640x480-30/000.jpg", std::env::var("WEBCAM_FRAMES").unwrap())).unwrap()
    }

    #[test]
    #[ignore = "needs scripts/with-camera, with WEBCAM"]
    fn mjpeg_arrives_whole_at_every_listed_rate_and_is_the_default() {
        wait_until_closed();
        assert_eq!(
            Spec::Automatic.open(&Request::default()).unwrap().info().mode.to_string(),
            "1920x1080 mjpeg 30 fps"
        );
        for &backend in Backend::VARIANTS {
            // The same rate in another format is the one that nokhwa loses.
            for (format, fps) in [("yuyv", 15), ("mjpeg", 15), ("mjpeg", 5)] {
                let wanted =
                    Request { format: format.parse().ok(), fps: Rate::new(fps, 1), ..mjpeg(backend) };
                let mut source = spec("camera").open(&wanted).unwrap();
                assert_eq!(source.info().mode.to_string(), format!("640x480 {format} {fps} fps"));
                assert!(format == "yuyv" || next_packet(&mut *source).jpeg == sent_jpeg(), "{backend}");
            }
        }
    }

    #[test]
    #[ignore = "needs scripts/with-camera, with WEBCAM"]
    fn truncated_and_flagged_frames_are_never_taken_for_good() {
        fs::write("/sys/module/uvcvideo/parameters/nodrop", "1").unwrap();
        replug(0);
        for &backend in Backend::VARIANTS {
            let session = live(mjpeg(backend));
            for line in ["truncate 6", "error 6"] {
                let before = session.state().lock().statistics.lost.corrupt;
                fault(line);
                wait_until(line, || session.state().lock().statistics.lost.corrupt > before);
                flowing(&session);
                wait_until("the fault to pass", || {
                    let before = session.state().lock().statistics.lost.corrupt;
                    flowing(&session);
                    session.state().lock().statistics.lost.corrupt == before
                });
            }
        }
    }

    #[test]
    #[ignore = "needs scripts/with-camera, with WEBCAM"]
    fn a_halt_a_stall_and_a_replug_on_another_port_mend_themselves() {
        for &backend in Backend::VARIANTS {
            let session = live(mjpeg(backend));
            let silence = || wait_until("the silence", || session.state().lock().stall().is_some());
            fault("halt");
            silence();
            flowing(&session);
            fault("stall");
            silence();
            fault("resume");
            flowing(&session);
            replug(1 + backend as u8);
            flowing(&session);
        }
    }

    #[test]
    #[ignore = "needs scripts/with-camera, with WEBCAM"]
    fn analyze_resumes_after_a_replug() {
        wait_until_closed();
        let mut running = Running::start(&mut framescope("analyze camera --size 640x480 --fps 5 --bins 1"));
        let mut lines = std::io::BufRead::lines(std::io::BufReader::new(running.0.stdout.take().unwrap()));
        let mut next_time =
            || lines.next().unwrap().unwrap().parse::<serde_json::Value>().unwrap()["time"].as_f64().unwrap();
        next_time();
        replug(0);
        // More than can have been waiting in the pipe.
        assert!([0; 10].map(|_| next_time()).is_sorted());
    }

    #[test]
    #[ignore = "needs scripts/with-camera, with WEBCAM"]
    fn controls_are_set_by_name_and_followed_when_another_program_sets_them() {
        for &backend in Backend::VARIANTS {
            wait_until_closed();
            replug(0);
            let analyze = |controls: &str| {
                run(&mut framescope(&format!(
                    "analyze camera --backend {backend} --size 640x480 --frames 1 --control {controls}"
                )))
            };
            analyze("exposure_time_absolute=300").fails(1, "an automatic mode is in charge");
            analyze("zoom=1").fails(1, "brightness, gain, power_line_frequency");
            analyze("gain=101").fails(1, "from 0 to 100");
            analyze("exposure_time_absolute=300 --control auto_exposure=manual_mode,gain=7").ok();

            let settings = vec!["brightness=-5".parse().unwrap()];
            let origin = Origin::new(spec("camera"), mjpeg(backend)).with_controls(settings);
            let session = Session::start(origin, Job::default(), quiet_state());
            let shows = |values: [i64; 5]| {
                wait_until("the controls", || {
                    session.state().lock().controls.iter().map(|control| control.value).eq(values)
                })
            };
            shows([-5, 7, 1, 1, 300]);
            v4l2_ctl("-c gain=9,auto_exposure=3");
            shows([-5, 9, 1, 3, 300]);
            assert!(!session.state().lock().controls[4].active);
            replug(0);
            shows([-5, 0, 1, 3, 156]);
        }
    }

    #[test]
    #[ignore = "needs scripts/with-camera, with WEBCAM, and libcamera"]
    fn libcamera_lists_the_webcam_and_gives_its_frames() {
        wait_until_closed();
        let (source, camera) = camera::offered().remove(1);
        assert_eq!((source.to_string(), camera.modes.len()), ("libcamera:0".into(), 6));
        assert!(next_packet(&mut *source.open(&request("mjpeg", "640x480")).unwrap()).jpeg == sent_jpeg());
        let raw = request("yuyv", "640x480");
        let through_libcamera = next_packet(&mut *source.open(&raw).unwrap()).frame;
        assert!(through_libcamera.bytes() == grab("camera", raw).1.bytes());
    }
}
