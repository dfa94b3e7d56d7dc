//! Sources that need no hardware: the demo and the test patterns.
//!
//! A scene is drawn once, in the format asked for. Each frame is a copy of a part of it, so the cost
//! of a frame is about that of taking one from a camera driver.

mod demo;
mod paint;
mod pattern;

pub use pattern::Pattern;

use super::{Encoding, Error, Kind, Mode, Outcome, Packet, Rate, Request, Result, Source, SourceInfo};
use crate::{
    image::{ColorSpace, Depth, Frame, FrameLayout, MAX_SIDE, PixelFormat, Rect, Size},
    kernels::{Cpu, MAX_THREADS},
};

#[derive(Clone, Copy)]
pub(super) enum Scene {
    Demo,
    Pattern(Pattern),
}

pub(super) struct Synthetic {
    scene: Scene,
    backdrop: Frame,
    layout: FrameLayout,
    rate: Rate,
    position: u64,
    notice: Option<String>,
}

impl Synthetic {
    pub fn new(scene: Scene, request: &Request, notice: Option<String>) -> Result<Self> {
        if request.format == Some(Encoding::Mjpeg) {
            return Err(Error::invalid(
                "the demo and the patterns are uncompressed; choose another --format",
            ));
        }
        let format = request.raw_format().unwrap_or(PixelFormat::Yuyv);
        let size = request.size.unwrap_or(Size::new(1280, 720));
        let (layout, color) = (request.layout(format, size)?, ColorSpace::usual_for(format));
        let cores = std::thread::available_parallelism().map_or(1, usize::from);
        let cpu = &Cpu::new().with_threads(cores.min(MAX_THREADS))?;
        let backdrop = match scene {
            Scene::Demo => {
                let roomy = |side: usize| (side + side / 8).min(MAX_SIDE);
                demo::backdrop(
                    cpu,
                    FrameLayout::new(format, Size::new(roomy(size.width), roomy(size.height)))?,
                    color,
                )?
            }
            Scene::Pattern(pattern) => pattern.draw(cpu, FrameLayout::new(format, size)?, color),
        };
        Ok(Self { scene, backdrop, layout, rate: request.fps.unwrap_or(Rate::USUAL), position: 0, notice })
    }

    /// Copies the part of the backdrop whose top left is `shares` of the way across the room to spare.
    fn copy_backdrop(&self, shares: [f64; 2], frame: &mut Frame) -> Result<()> {
        let (backdrop, size) = (self.backdrop.view(), self.layout.size());
        let spare = [backdrop.size().width - size.width, backdrop.size().height - size.height];
        // Whole chroma samples, Bayer tiles and packed groups only.
        let steps = [if backdrop.format().depth() == Depth::Packed10 { 4 } else { 2 }, 2];
        let [x, y] =
            [0, 1].map(|axis| (spare[axis] as f64 * shares[axis]) as usize / steps[axis] * steps[axis]);
        frame.reshape(self.layout, backdrop.color());
        for (index, mut plane) in frame.planes_mut().enumerate() {
            let corner = backdrop.format().plane_size(index, Size::new(x, y));
            let part = backdrop.plane(index).region(Rect {
                x: corner.width,
                y: corner.height,
                size: plane.size(),
            })?;
            plane.copy_from(part);
        }
        Ok(())
    }
}

impl Source for Synthetic {
    fn info(&self) -> SourceInfo {
        let name = match self.scene {
            Scene::Demo => "demo".into(),
            Scene::Pattern(pattern) => format!("pattern:{pattern}"),
        };
        let mode = Mode::raw(self.layout, Some(self.rate));
        SourceInfo { notice: self.notice.clone(), ..SourceInfo::new(name, Kind::Synthetic, mode) }
    }

    fn read(&mut self, packet: &mut Packet) -> Result<Outcome> {
        let seconds = self.position as f64 / self.rate.fps();
        match self.scene {
            Scene::Demo => {
                self.copy_backdrop(demo::drift(seconds), &mut packet.frame)?;
                demo::draw_balls(seconds, &mut packet.frame);
            }
            Scene::Pattern(Pattern::Noise) => {
                let bytes = packet.frame.reshape(self.layout, self.backdrop.color);
                fastrand::Rng::with_seed(self.position).fill(bytes);
            }
            Scene::Pattern(_) => self.copy_backdrop([0.0; 2], &mut packet.frame)?,
        }
        packet.index = self.position;
        self.position += 1;
        Ok(Outcome::Frame)
    }

    fn seek(&mut self, index: u64) -> Result<()> {
        self.position = index;
        Ok(())
    }
}
