//! All of framescope, with a source of our own: a bright bar that sweeps across a grey frame.
//!
//! ```sh
//! cargo run --release --example own_source -- sweep:8
//! ```

use std::process::ExitCode;

use framescope::{
    image::{ColorSpace, FrameLayout, PixelFormat, Size},
    source::{
        self, Encoding, Error, Kind, Mode, Outcome, Packet, Request, Result, Source, SourceInfo, SourceType,
    },
};

static SWEEP: SourceType =
    SourceType { name: "sweep", help: "A bar that moves N pixels a frame: sweep:N", open };

struct Sweep {
    layout: FrameLayout,
    speed: u64,
    position: u64,
}

fn open(argument: &str, request: &Request) -> Result<Box<dyn Source>> {
    let speed = if argument.is_empty() { Ok(4_u16) } else { argument.parse() };
    let speed = speed.map_err(|_| Error::Invalid("the speed is a whole number, as in sweep:8".into()))?;
    let layout = FrameLayout::new(PixelFormat::Gray, request.size.unwrap_or(Size::new(640, 480)))?;
    Ok(Box::new(Sweep { layout, speed: speed.into(), position: 0 }))
}

impl Source for Sweep {
    fn info(&self) -> SourceInfo {
        let mode =
            Mode { encoding: Encoding::Raw(self.layout.format()), size: self.layout.size(), rate: None };
        SourceInfo::new("sweep", Kind::Synthetic, mode)
    }

    fn read(&mut self, packet: &mut Packet) -> Result<Outcome> {
        let width = self.layout.size().width;
        let left = (self.position * self.speed % width as u64) as usize;
        for row in packet.frame.reshape(self.layout, ColorSpace::JPEG).chunks_mut(width) {
            row.fill(40);
            row[left..width.min(left + 16)].fill(220);
        }
        (packet.index, self.position) = (self.position, self.position + 1);
        Ok(Outcome::Frame)
    }

    fn seek(&mut self, index: u64) -> Result<()> {
        self.position = index;
        Ok(())
    }
}

fn main() -> Result<ExitCode> {
    source::register(&SWEEP)?;
    Ok(framescope::cli::main())
}
