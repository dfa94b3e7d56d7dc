//! The threads of a session, with sources that are slow, lossy or faulty on cue.

mod common;

use std::time::{Duration, Instant};

use common::program::*;
use crossbeam_channel::{Receiver, Sender, bounded, unbounded};
use framescope::{
    image::*,
    pipeline::*,
    source::{Error, Result, *},
};

type Cue = Box<dyn FnOnce(&mut Packet) -> Result<Outcome> + Send>;

/// A camera that claims 30 frames a second, and does what it is told.
struct Puppet(Receiver<Cue>);

fn claimed() -> SourceInfo {
    let mode =
        Mode { encoding: Encoding::Raw(PixelFormat::Gray), size: Size::new(8, 8), rate: Some(Rate::USUAL) };
    SourceInfo::new("puppet", Kind::Camera, mode)
}

impl Source for Puppet {
    fn info(&self) -> SourceInfo {
        claimed()
    }

    fn read(&mut self, packet: &mut Packet) -> Result<Outcome> {
        self.0.recv().map_or(Ok(Outcome::End), |cue| cue(packet))
    }
}

fn monitor() -> Monitor {
    Monitor::new(1000, None, || ())
}

fn puppet(monitor: Monitor) -> (Sender<Cue>, Session) {
    let (cues, received) = unbounded();
    (
        cues,
        Session::start(
            Origin::custom(move || Ok(Box::new(Puppet(received.clone())))),
            Job::default(),
            monitor,
        ),
    )
}

fn frame(index: u64, missed: u32) -> Cue {
    Box::new(move |packet| {
        let layout = FrameLayout::new(PixelFormat::Gray, Size::new(8, 8))?;
        packet
            .frame
            .reshape(layout, ColorSpace::JPEG)
            .copy_from_slice(&[0, 0, 0, 0, 50, 50, 50, 50].repeat(8));
        (packet.index, packet.missed) = (index, missed);
        Ok(Outcome::Frame)
    })
}

fn next(session: &Session) -> Processed {
    session.results().recv_timeout(Duration::from_secs(60)).unwrap()
}

#[test]
fn the_newest_frame_wins_and_every_loss_is_counted_by_its_cause() {
    // The wake-up after a result holds the processing thread until it is released.
    let (release, held) = bounded::<()>(0);
    let hold = move || {
        if std::thread::current().name() == Some("processing") {
            held.recv().ok();
        }
    };
    let (cues, session) = puppet(Monitor::new(1000, None, hold));
    cues.send(frame(0, 0)).unwrap();
    wait_until("the first result", || session.results().is_full());
    cues.send(Box::new(|_| Ok(Outcome::Corrupt))).unwrap();
    (1..=9).for_each(|index| cues.send(frame(index, u32::from(index == 4) * 3)).unwrap());
    wait_until("the frames to pile up", || session.monitor().lock().lost.processing == 8);
    drop(release);
    wait_until("the last result", || session.monitor().lock().lost.display == 1);
    assert_eq!(next(&session).picture.index(), 13);
    let profile = Profile::of(&session.monitor().lock(), None);
    assert_eq!((profile.captured, profile.frames), (10, 2));
    assert_eq!(profile.lost, Losses { driver: 3, corrupt: 1, outage: 0, processing: 8, display: 1 });
}

#[test]
fn a_stalled_source_is_reported_and_its_last_frame_answers_to_new_parameters() {
    let (cues, session) = puppet(monitor());
    cues.send(frame(0, 0)).unwrap();
    assert_eq!(next(&session).analysis.unwrap().found, 1);
    wait_until("the stall to show", || session.monitor().lock().stall().is_some());
    assert!(Profile::of(&session.monitor().lock(), None).verdict.contains("stopped"));
    session.set_job(Job {
        params: Params { threshold: 50, ..Params::default() },
        pinned: Some(Params::default()),
        ..Job::default()
    });
    let again = next(&session);
    assert_eq!(
        (again.is_new_frame, again.analysis.unwrap().found, again.pinned.unwrap().found),
        (false, 0, 1)
    );
    cues.send(frame(1, 0)).unwrap();
    assert_eq!((next(&session).is_new_frame, session.monitor().lock().count(Step::Processing)), (true, 2));
}

#[test]
fn a_camera_is_reopened_until_it_is_back() {
    let ((cues, received), (plug, plugged)) = (unbounded::<Cue>(), unbounded());
    let open =
        move || plugged.try_recv().map(|()| Box::new(Puppet(received.clone())) as _).map_err(|_| Error::Busy);
    let session = Session::start(Origin::custom(open).patient(), Job::default(), monitor());
    for index in 0..2 {
        wait_until(
            "a retry",
            || matches!(&session.monitor().lock().status, Status::Retrying(why) if why.contains("in use")),
        );
        plug.send(()).unwrap();
        cues.send(frame(index, 0)).unwrap();
        assert!(next(&session).picture.index() >= index);
        assert_eq!(session.monitor().lock().status, Status::Running);
        cues.send(Box::new(|_| Err(Error::Unplugged))).unwrap();
    }
}

#[test]
fn a_panic_in_a_thread_becomes_the_status() {
    let (cues, session) = puppet(monitor());
    cues.send(Box::new(|_| panic!("on cue"))).unwrap();
    wait_until(
        "the failure",
        || matches!(&session.monitor().lock().status, Status::Failed(why) if why.contains("crashed: on cue")),
    );
}

#[test]
fn a_file_loops_pauses_and_seeks_and_warns_of_its_cut() {
    let scratch = Scratch::new();
    let origin = Origin::new(spec(scratch.file("clip", [1, 1, 2, 2, 3, 3, 4])), request("gray", "2x1"));
    let session = Session::start(origin, Job::default(), monitor());
    wait_until("a second time round", || session.monitor().lock().count(Step::CaptureWait) > 3);
    assert!(session.monitor().lock().warning.as_ref().unwrap().contains("after 3 whole frames"));
    session.capture().pause(true);
    for index in [2, 0, 1] {
        session.capture().seek(index);
        wait_until("the frame sought", || {
            next(&session).picture.frame().plane(0).row(0) == [index as u8 + 1; 2]
        });
    }
}

/// The profile of two seconds in which each step happened at its rate and took its milliseconds.
fn profile_of(steps: &[(Step, u32, u64)], lost: Losses) -> Profile {
    let monitor = monitor();
    // The run ends in the future, so that this test's own pace cannot count as silence.
    let (mut telemetry, start) = (monitor.lock(), Instant::now() + Duration::from_secs(600));
    (telemetry.source, telemetry.lost) = (Some(claimed()), lost);
    for &(step, fps, milliseconds) in steps {
        for frame in 0..2 * fps {
            telemetry.record(
                step,
                frame.into(),
                start + Duration::from_secs(frame.into()) / fps,
                Duration::from_millis(milliseconds),
            );
        }
    }
    Profile::of(&telemetry, None)
}

#[test]
fn the_verdict_names_the_slowest_part() {
    use Step::*;
    let none = Losses::default();
    for (steps, lost, fps, limit, advice) in [
        (&[(CaptureWait, 47, 21), (Processing, 47, 1)][..], none, 47.0, Limit::Source, "faster mode"),
        (&[(CaptureWait, 15, 66), (Processing, 15, 1)], none, 15.0, Limit::Source, "exposure auto priority"),
        (
            &[(CaptureWait, 15, 66), (Processing, 15, 1)],
            Losses { driver: 30, ..none },
            15.0,
            Limit::Source,
            "driver",
        ),
        (&[(CaptureWait, 30, 33), (Processing, 10, 100)], none, 10.0, Limit::Processing, "100.0 ms"),
        (
            &[(CaptureWait, 30, 33), (Decode, 20, 48), (Processing, 20, 2)],
            none,
            20.0,
            Limit::Decode,
            "uncompressed",
        ),
        (
            &[(CaptureWait, 30, 33), (Processing, 30, 1), (Paint, 12, 80)],
            Losses { display: 36, ..none },
            12.0,
            Limit::Display,
            "12 of 30",
        ),
    ] {
        let profile = profile_of(steps, lost);
        assert!(
            (profile.fps, profile.limited_by) == (fps, limit) && profile.verdict.contains(advice),
            "{profile:?}"
        );
    }
    let spread = Spread::of((1..=101).rev().map(Duration::from_millis));
    assert_eq!(spread, Some(Spread { median_ms: 51.0, p95_ms: 96.0, worst_ms: 101.0 }));
}

#[test]
fn an_outage_is_reported_and_recorded_and_leaves_a_gap_in_the_numbers() {
    use framescope::export::{Destination, Recorder};
    let ((cues, received), scratch) = (unbounded::<Cue>(), Scratch::new());
    let file = Destination::open(&scratch.path("take"), Recorder::KIND).unwrap();
    let recorder = Recorder::start(file, &Params::default(), None).unwrap();
    let origin = Origin::custom(move || Ok(Box::new(Puppet(received.clone())))).tapped(Some(recorder.tap()));
    let (session, start) = (Session::start(origin, Job::default(), monitor()), Instant::now());
    for (milliseconds, index) in [(0, 0), (100, 1), (3100, 91)] {
        if index == 91 {
            cues.send(Box::new(|_| Err(Error::Unplugged))).unwrap();
        }
        let taken = move |packet: &mut Packet| {
            packet.captured = Some(start + Duration::from_millis(milliseconds));
            frame(0, 0)(packet)
        };
        cues.send(Box::new(taken)).unwrap();
        assert_eq!(next(&session).picture.index(), index);
    }
    let profile = Profile::of(&session.monitor().lock(), None);
    assert_eq!((profile.lost.outage, profile.outages), (89, Outages { count: 1, seconds: 3.0 }));
    assert!(profile.verdict.contains("an outage of 3.0 s") && !profile.verdict.contains("light"));
    assert!(recorder.finish().unwrap().contains("an outage of 3.0 s"));
    assert!(
        String::from_utf8_lossy(&std::fs::read(scratch.path("take")).unwrap())
            .contains("XTIME=000003.100000")
    );
}

#[test]
fn a_packet_keeps_no_jpeg_from_its_last_use() {
    let (cues, session) = puppet(monitor());
    for _ in 0..4 {
        let compressed = |packet: &mut Packet| {
            [packet.jpeg, _] = good_and_damaged_jpeg(9);
            Ok(Outcome::Frame)
        };
        cues.send(Box::new(compressed)).unwrap();
        assert!(next(&session).picture.was_compressed());
    }
    for index in 4..8 {
        cues.send(frame(index, 0)).unwrap();
        assert_eq!(next(&session).picture.frame().size(), Size::new(8, 8));
    }
}

#[test]
fn a_retry_does_not_hide_a_crash() {
    let once = std::sync::Once::new();
    let (cues, session) = puppet(Monitor::new(9, None, move || {
        if std::thread::current().name() == Some("processing") && !once.is_completed() {
            once.call_once(|| ());
            panic!("on cue");
        }
    }));
    let has_crashed =
        || matches!(&session.monitor().lock().status, Status::Failed(why) if why.contains("on cue"));
    cues.send(frame(0, 0)).unwrap();
    wait_until("the crash", has_crashed);
    wait_until("the capture thread to end", || cues.send(Box::new(|_| Err(Error::Unplugged))).is_err());
    assert!(has_crashed());
}

#[test]
fn resetting_the_statistics_does_not_restart_a_limit() {
    let ((cues, session), limit) = (puppet(monitor()), RunLimit { frames: Some(3), duration: None });
    let mut countdown = Countdown::new(limit);
    for index in 0..3 {
        assert_eq!(countdown.check(&session.monitor().lock()), None);
        session.monitor().lock().reset();
        cues.send(frame(index, 0)).unwrap();
        wait_until("the frame", || session.monitor().lock().progress.processed > index);
    }
    assert_eq!(countdown.check(&session.monitor().lock()), Some(Ok(())));
}
