//! An RTSP camera, decoded by ffmpeg.

use std::io::Cursor;

use super::{
    command::{self, Dialect},
    decoder::Decoder,
};
use crate::source::{
    Mode, Outcome, Result, Url,
    helper::{Helper, Wiring},
    relay::Frames,
};

/// Starts ffmpeg, and gives the way to read its frames.
pub(in crate::source) fn start(
    url: &Url,
) -> Result<(Helper, impl FnOnce() -> Result<Frames> + Send + use<>)> {
    let (command, script) = command::ffmpeg_for_rtsp(Dialect::installed()?, url);
    let wiring = script.map_or(Wiring::Output, |script| Wiring::Fed(Box::new(Cursor::new(script))));
    let mut decoder = Decoder::start(command, wiring)?;
    Ok((decoder.ffmpeg.clone(), move || -> Result<Frames> {
        Ok(Box::new(move |packet| {
            let outcome = decoder.read(&mut packet.frame)?.map_or(Outcome::End, |_| Outcome::Frame);
            Ok((outcome, Mode::raw(packet.frame.layout(), None)))
        }))
    }))
}
