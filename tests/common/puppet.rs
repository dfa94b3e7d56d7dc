//! A camera that does what a test tells it.

use std::time::Duration;

use crossbeam_channel::{Receiver, Sender, unbounded};
use framescope::{
    image::*,
    pipeline::*,
    source::{Result, *},
    telemetry::Statistics,
};

pub type Cue = Box<dyn FnOnce(&mut Packet) -> Result<Outcome> + Send>;

/// A camera that claims 30 frames a second, and does what it is told.
pub struct Puppet(pub Receiver<Cue>);

pub fn claimed() -> SourceInfo {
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

pub fn quiet_state() -> SharedState {
    SharedState::new(Statistics::new(1000, None), || ())
}

pub fn puppet(state: SharedState) -> (Sender<Cue>, Session) {
    let (cues, received) = unbounded();
    (
        cues,
        Session::start(Origin::custom(move || Ok(Box::new(Puppet(received.clone())))), Job::default(), state),
    )
}

pub fn frame(index: u64, missed: u32) -> Cue {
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

pub fn next(session: &Session) -> Processed {
    session.results().recv_timeout(Duration::from_secs(60)).unwrap()
}
