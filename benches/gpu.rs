//! Times min/max location on the GPU for `compare_gpu.py`: `gpu FILE WxH u8|f32 CAPACITY`.
//!
//! Prints the median microseconds with the image on the card and with its upload, and what was found.
//! With no file it times a small built-in picture.

use std::time::Instant;

use anyhow::Result;
use framescope::{
    image::{Plane, Size},
    kernels::{Cpu, Sample, gpu::Gpu},
    telemetry::Spread,
};

fn median_microseconds<R>(mut run: impl FnMut() -> R) -> f64 {
    let time = |_| {
        let start = Instant::now();
        run();
        start.elapsed()
    };
    Spread::of((0..350).map(time).collect::<Vec<_>>().split_off(50)).unwrap_or_default().median_ms * 1e3
}

fn measure<T: Sample>(bytes: &[u8], size: Size, capacity: usize) -> Result<()> {
    let pixels: Vec<T> = bytemuck::pod_collect_to_vec(bytes);
    let (plane, mut gpu) = (Plane::new(&pixels, size)?, Gpu::new()?);
    let image = gpu.upload(plane)?;
    let found = gpu.min_max_location_of(&image, capacity)?;
    anyhow::ensure!(found == Cpu::new().min_max_location(plane, capacity), "the GPU and the CPU differ");
    let report = serde_json::json!({
        "adapter": gpu.name(),
        "locations": found.map(|found| [found.min.locations.len(), found.max.locations.len()]),
        "resident_us": median_microseconds(|| gpu.min_max_location_of(&image, capacity)),
        "with_upload_us": median_microseconds(|| gpu.min_max_location(plane, capacity)),
    });
    println!("{report}");
    Ok(())
}

fn main() -> Result<()> {
    let arguments: Vec<_> = std::env::args().skip(1).filter(|argument| argument != "--bench").collect();
    let [file, size, kind, capacity] = &arguments[..] else {
        let mut noise = vec![0; 640 * 480];
        fastrand::Rng::with_seed(0).fill(&mut noise);
        return measure::<u8>(&noise, Size::new(640, 480), 16);
    };
    let (bytes, size) = (std::fs::read(file)?, size.parse().map_err(anyhow::Error::msg)?);
    let measure = if kind == "u8" { measure::<u8> } else { measure::<f32> };
    measure(&bytes, size, capacity.parse()?)
}
