//! Runs the fused pipeline on a region of each frame of a source: `cargo run --example track_corners -- demo`.

use framescope::{
    image::Rect,
    pipeline::{Analysis, Analyzer, Detector, Params, Wanted},
    source::{Outcome, Packet, Request, Spec, decode_jpeg},
};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut source =
        Spec::parse(std::env::args_os().nth(1).unwrap_or("demo".into()))?.open(&Request::default())?;
    let size = source.info().mode.size;
    let left_half = Rect::new(0, 0, size.width.div_ceil(2), size.height);
    let params = Params { detector: Detector::Corners, roi: Some(left_half), ..Params::default() };

    let (mut packet, mut analyzer, mut analysis) =
        (Packet::default(), Analyzer::default(), Analysis::default());
    while packet.index < 10 {
        match source.read(&mut packet)? {
            Outcome::Frame if packet.jpeg.is_empty() => {}
            Outcome::Frame => decode_jpeg(&packet.jpeg, &mut packet.frame)?,
            Outcome::Idle | Outcome::Corrupt => continue,
            Outcome::End => break,
        }
        analyzer.run(packet.frame.view(), &params, Wanted::default(), &mut analysis)?;
        println!(
            "frame {}: {} corners, the best {:?}",
            packet.index,
            analysis.found,
            analysis.corners.first()
        );
    }
    Ok(())
}
