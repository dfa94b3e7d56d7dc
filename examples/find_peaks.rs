//! Composes the stand-alone kernels on a photograph: `cargo run --example find_peaks -- assets/coffee.png`.

use framescope::{
    image::{Channel, FrameLayout, FrameView, PixelFormat, PlaneBuf, Size},
    kernels::{Border, Cpu},
};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let photo = image::open(std::env::args_os().nth(1).ok_or("give a PNG or JPEG file")?)?.into_rgb8();
    let size = Size::new(photo.width() as usize, photo.height() as usize);
    let frame = FrameView::new(&photo, FrameLayout::new(PixelFormat::Rgb, size)?)?;

    let cpu = Cpu::new();
    let (mut luma, mut dx, mut peaks) = (PlaneBuf::new(size), PlaneBuf::new(size), PlaneBuf::new(size));
    cpu.extract(frame, Channel::Y, luma.view_mut())?;
    cpu.derivative(luma.view(), Border::Replicate, Some(dx.view_mut()), None)?;
    cpu.suppress(dx.view(), Border::Constant(0), peaks.view_mut())?;

    let steepest = cpu.min_max_location(peaks.view(), 3).ok_or("integers always have extremes")?.max;
    println!("The steepest rise from left to right is {}, at {:?}.", steepest.value, steepest.locations);
    Ok(())
}
