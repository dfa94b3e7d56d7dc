//! Recordings of sources and disks that misbehave on cue.

use std::{
    fs,
    time::{Duration, Instant},
};

use crossbeam_channel::unbounded;

use super::{Destination, Recorder};
use crate::{
    common::{program::*, puppet::*},
    pipeline::{Job, Origin, Params, Session},
    source::{Error, Packet},
    telemetry::Outages,
};

#[test]
fn an_outage_is_reported_and_recorded_and_leaves_a_gap_in_the_numbers() {
    let ((cues, received), scratch) = (unbounded::<Cue>(), Scratch::new());
    let file = Destination::open(&scratch.path("take"), Recorder::KIND).unwrap();
    let recorder = Recorder::start(file, &Params::default(), None).unwrap();
    let origin = Origin::custom(move || Ok(Box::new(Puppet(received.clone())))).tapped(Some(recorder.tap()));
    let (session, start) = (Session::start(origin, Job::default(), quiet_state()), Instant::now());
    for (milliseconds, index) in [(0, 0), (100, 1), (3100, 91)] {
        if index == 91 {
            cues.send(Box::new(|_| Err(Error::Unplugged))).unwrap();
        }
        let taken = move |packet: &mut Packet| {
            packet.captured = Some(start + Duration::from_millis(milliseconds));
            frame(0, 0)(packet)
        };
        cues.send(Box::new(taken)).unwrap();
        assert_eq!(next(&session).frame.index(), index);
    }
    let profile = session.state().lock().profile(None);
    assert_eq!((profile.lost.outage, profile.outages), (89, Outages { count: 1, seconds: 3.0 }));
    assert!(profile.verdict.contains("an outage of 3.0 s") && !profile.verdict.contains("light"));
    assert!(recorder.finish().unwrap().contains("an outage of 3.0 s"));
    assert!(
        String::from_utf8_lossy(&fs::read(scratch.path("take")).unwrap()).contains("XTIME=000003.100000")
    );
}

#[cfg(unix)]
#[test]
fn frames_that_the_disk_is_too_slow_for_are_reported() {
    // A pipe that nobody reads stands for the disk.
    let scratch = Scratch::new();
    let disk = scratch.pipe("disk");
    let recorder =
        Recorder::start(Destination::open(&disk, Recorder::KIND).unwrap(), &Params::default(), None);
    let (recorder, request) =
        (recorder.unwrap(), crate::source::Request { fps: "500".parse().ok(), ..request("gray", "512x512") });
    let origin = Origin::new(spec("pattern:flat"), request).tapped(Some(recorder.tap()));
    let session = Session::start(origin, Job::default(), quiet_state());
    wait_until("frames to be left out", || recorder.progress().skipped > 0);
    drop(session);
    std::thread::spawn(|| fs::read(disk));
    assert!(recorder.finish().unwrap().contains("the disk could not keep up"));
}
