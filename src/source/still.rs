//! A file of one picture, which is decoded only once.

use super::{Mode, Outcome, Packet, Result, Source, SourceInfo, decode_jpeg};
use crate::image::Frame;

pub(super) struct Still {
    info: SourceInfo,
    frame: Frame,
    is_due: bool,
}

impl Still {
    /// The frame of `source` if it has just one, and otherwise `source` at its start.
    pub fn or_itself(mut source: impl Source + 'static) -> Result<Box<dyn Source>> {
        let mut first = Packet::default();
        let is_alone = matches!(source.read(&mut first), Ok(Outcome::Frame))
            && matches!(source.read(&mut Packet::default()), Ok(Outcome::End));
        if !is_alone {
            source.seek(0)?;
            return Ok(Box::new(source));
        }
        if !first.jpeg.is_empty() {
            decode_jpeg(&first.jpeg, &mut first.frame)?;
        }
        let info = SourceInfo { mode: Mode::raw(first.frame.layout(), None), ..source.info() };
        Ok(Box::new(Self { info, frame: first.frame, is_due: true }))
    }
}

impl Source for Still {
    fn info(&self) -> SourceInfo {
        self.info.clone()
    }

    fn read(&mut self, packet: &mut Packet) -> Result<Outcome> {
        if !std::mem::take(&mut self.is_due) {
            return Ok(Outcome::End);
        }
        packet.frame.copy_from(self.frame.view())?;
        packet.index = 0;
        Ok(Outcome::Frame)
    }

    fn seek(&mut self, _index: u64) -> Result<()> {
        self.is_due = true;
        Ok(())
    }
}
