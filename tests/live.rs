//! The threads of a session, with sources that are slow, lossy or faulty on cue.

mod common;

use common::{analysis::params, program::*, puppet::*};
use crossbeam_channel::{bounded, unbounded};
use framescope::{
    image::*,
    pipeline::*,
    source::{Error, *},
    telemetry::*,
};

#[test]
fn the_newest_frame_wins_and_every_loss_is_counted_by_its_cause() {
    // The wake-up after a result holds the processing thread until it is released.
    let (release, held) = bounded::<()>(0);
    let hold = move || {
        if std::thread::current().name() == Some("processing") {
            held.recv().ok();
        }
    };
    let (cues, session) = puppet(SharedState::new(Statistics::new(1000, None), hold));
    cues.send(frame(0, 0)).unwrap();
    wait_until("the first result", || session.results().is_full());
    cues.send(Box::new(|_| Ok(Outcome::Corrupt))).unwrap();
    (1..=9).for_each(|index| cues.send(frame(index, u32::from(index == 4) * 3)).unwrap());
    wait_until("the frames to pile up", || session.state().lock().statistics.lost.processing == 8);
    drop(release);
    wait_until("the last result", || session.state().lock().statistics.lost.display == 1);
    assert_eq!(next(&session).frame.index(), 13);
    let profile = session.state().lock().profile(None);
    assert_eq!((profile.captured, profile.frames), (10, 2));
    assert_eq!(
        profile.lost,
        Losses { driver: 3, corrupt: 1, outage: 0, decode: 0, processing: 8, link: 0, display: 1 }
    );
}

#[test]
fn a_stalled_source_is_reported_and_its_last_frame_answers_to_new_parameters() {
    let (cues, session) = puppet(quiet_state());
    cues.send(frame(0, 0)).unwrap();
    assert_eq!(next(&session).analysis.unwrap().found, 1);
    wait_until("the stall to show", || session.state().lock().stall().is_some());
    assert!(session.state().lock().profile(None).verdict.contains("stopped"));
    session.set_job(Job {
        params: params(serde_json::json!({ "threshold": 50 })),
        pinned: Some(Params::default()),
        ..Job::default()
    });
    let again = next(&session);
    assert_eq!(
        (again.is_new_frame, again.analysis.unwrap().found, again.pinned.unwrap().unwrap().found),
        (false, 0, 1)
    );
    cues.send(frame(1, 0)).unwrap();
    assert_eq!(
        (next(&session).is_new_frame, session.state().lock().statistics.count(Step::Processing)),
        (true, 2)
    );
}

#[test]
fn a_camera_is_reopened_until_it_is_back() {
    let ((cues, received), (plug, plugged)) = (unbounded::<Cue>(), unbounded());
    let open =
        move || plugged.try_recv().map(|()| Box::new(Puppet(received.clone())) as _).map_err(|_| Error::Busy);
    let session = Session::start(Origin::custom(open).patient(), Job::default(), quiet_state());
    for index in 0..2 {
        wait_until(
            "a retry",
            || matches!(&session.state().lock().status, Status::Retrying(why) if why.contains("in use")),
        );
        plug.send(()).unwrap();
        cues.send(frame(index, 0)).unwrap();
        assert!(next(&session).frame.index() >= index);
        assert_eq!(session.state().lock().status, Status::Running);
        cues.send(Box::new(|_| Err(Error::Unplugged))).unwrap();
    }
}

#[test]
fn a_panic_in_a_thread_becomes_the_status() {
    let (cues, session) = puppet(quiet_state());
    cues.send(Box::new(|_| panic!("on cue"))).unwrap();
    wait_until(
        "the failure",
        || matches!(&session.state().lock().status, Status::Failed(why) if why.contains("crashed: on cue")),
    );
}

#[test]
fn a_file_loops_pauses_and_seeks_and_warns_of_its_cut() {
    let scratch = Scratch::new();
    let origin = Origin::new(spec(scratch.file("clip", [1, 1, 2, 2, 3, 3, 4])), request("gray", "2x1"));
    let session = Session::start(origin, Job::default(), quiet_state());
    wait_until("a second time round", || session.state().lock().statistics.count(Step::CaptureWait) > 3);
    assert!(session.state().lock().warning.as_ref().unwrap().contains("after 3 whole frames"));
    session.capture().pause(true);
    for index in [2, 0, 1] {
        session.capture().seek(index);
        wait_until("the frame sought", || {
            next(&session).frame.view().plane(0).row(0) == [index as u8 + 1; 2]
        });
    }
}

#[test]
fn a_packet_keeps_no_jpeg_from_its_last_use() {
    let (cues, session) = puppet(quiet_state());
    for _ in 0..4 {
        let compressed = |packet: &mut Packet| {
            [packet.jpeg, _] = good_and_damaged_jpeg(9);
            Ok(Outcome::Frame)
        };
        cues.send(Box::new(compressed)).unwrap();
        assert!(next(&session).frame.was_compressed());
    }
    for index in 4..8 {
        cues.send(frame(index, 0)).unwrap();
        assert_eq!(next(&session).frame.view().size(), Size::new(8, 8));
    }
}

#[test]
fn a_retry_does_not_hide_a_crash() {
    let once = std::sync::Once::new();
    let (cues, session) = puppet(SharedState::new(Statistics::new(9, None), move || {
        if std::thread::current().name() == Some("processing") && !once.is_completed() {
            once.call_once(|| ());
            panic!("on cue");
        }
    }));
    let has_crashed =
        || matches!(&session.state().lock().status, Status::Failed(why) if why.contains("on cue"));
    cues.send(frame(0, 0)).unwrap();
    wait_until("the crash", has_crashed);
    wait_until("the capture thread to end", || cues.send(Box::new(|_| Err(Error::Unplugged))).is_err());
    assert!(has_crashed());
}
