//! What the fuzz targets share.

use std::io::Cursor;

use framescope::source::{
    Outcome, Packet, Source, decode_jpeg,
    stream::{Container, Stream},
};

/// Decoding a larger picture is slow, and finds nothing that a small one does not.
const MOST_DECODED_PIXELS: usize = 1 << 14;

/// Reads `source` to its end or its first error. Every frame takes at least one of its `bytes`.
pub fn drain(source: &mut dyn Source, bytes: usize) {
    let mut packet = Packet::default();
    for frames in 0.. {
        let Ok(outcome @ (Outcome::Frame | Outcome::Corrupt)) = source.read(&mut packet) else { return };
        assert!(frames < bytes, "the stream does not advance");
        let is_small = source.info().mode.size.area() <= MOST_DECODED_PIXELS;
        if frames == 0 && outcome == Outcome::Frame && is_small && !packet.jpeg.is_empty() {
            decode_jpeg(&packet.jpeg, &mut packet.frame).ok();
        }
        packet.frame.view();
    }
}

pub fn drain_pipe(bytes: &[u8], container: Container) {
    if let Ok(mut stream) = Stream::from_pipe("fuzz", Cursor::new(bytes.to_vec()), container) {
        drain(&mut stream, bytes.len());
    }
}
