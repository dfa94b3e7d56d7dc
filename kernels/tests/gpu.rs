//! Min/max location on the GPU against the reference.

mod common;

use common::*;
use fastrand::Rng;
use framescope_kernels::{Sample, gpu::*, image::*, reference};
use wgpu::util::DeviceExt;

fn storage_buffer<T: Sample>(gpu: &Gpu, pixels: &[T]) -> wgpu::Buffer {
    let (contents, usage) = (bytemuck::cast_slice(pixels), wgpu::BufferUsages::STORAGE);
    gpu.device().create_buffer_init(&wgpu::util::BufferInitDescriptor { label: None, contents, usage })
}

/// Checks an image from memory, and a region of a strided buffer on the device.
fn check<T: Pixel + Sample>(gpu: &mut Gpu, rng: &mut Rng, size: Size) {
    let input = Guarded::<T>::input(rng, size);
    let (plane, capacity) = (input.view(), pick(rng, &[0, 1, 16, 5000, usize::MAX]));
    assert!(
        gpu.min_max_location(plane, capacity).unwrap() == reference::min_max_location(plane, capacity),
        "{size}"
    );
    assert_eq!(gpu.min_max(plane).unwrap(), reference::min_max(plane));

    let region = region(rng, size);
    let resident = GpuImage::<T>::new(storage_buffer(gpu, plane.span()), size, plane.stride()).unwrap();
    let found = gpu.min_max_location_of(&resident.region(region).unwrap(), capacity).unwrap();
    assert!(
        found == reference::min_max_location(plane.region(region).unwrap(), capacity),
        "{region} of {size}"
    );
}

#[test]
fn every_type_equals_the_reference() {
    let mut gpu = Gpu::new().unwrap();
    for_seeds(150, |rng| {
        let size = size(rng);
        check::<u8>(&mut gpu, rng, size);
        check::<i16>(&mut gpu, rng, size);
        check::<f32>(&mut gpu, rng, size);
    });
}

#[test]
fn order_holds_across_segments_and_runs_of_them() {
    let mut gpu = Gpu::new().unwrap();
    for_seeds(4, |rng| {
        check::<u8>(&mut gpu, rng, Size::new(1283, 517));
        check::<i16>(&mut gpu, rng, Size::new(5, 70_001));
        // Large enough that each thread takes several blocks.
        check::<f32>(&mut gpu, rng, Size::new(2051, 1100));
    });
}

#[test]
fn every_pixel_of_a_flat_frame_is_a_location() {
    let flat = PlaneBuf::from_fn(Size::new(641, 480), |x, _| if x % 2 == 0 { 0.0 } else { -0.0_f32 });
    let mut gpu = Gpu::new().unwrap();
    let resident = gpu.upload(flat.view()).unwrap();
    let found = gpu.min_max_location_of(&resident, usize::MAX).unwrap().unwrap();
    assert!(
        found.max.locations.into_iter().eq((0..641 * 480).map(|index| Point::new(index % 641, index / 641)))
    );
    assert_eq!((found.min.value.to_bits(), found.min.count), (0, 641 * 480));
}

#[test]
fn a_downlevel_device_works_and_refuses_what_is_past_its_limits() {
    let required_limits =
        wgpu::Limits { max_storage_buffer_binding_size: 1 << 16, ..wgpu::Limits::downlevel_defaults() };
    let descriptor = wgpu::DeviceDescriptor { required_limits, ..Default::default() };
    let (device, queue) =
        pollster::block_on(Gpu::find_adapter().unwrap().request_device(&descriptor)).unwrap();
    let mut gpu = Gpu::on_device(device, queue).unwrap();
    let too_large = gpu.min_max(PlaneBuf::<u8>::new(Size::new(512, 256)).view());
    assert_eq!(too_large, Err(GpuError::TooLarge { needed: 1 << 17, limit: 1 << 16 }));
    assert_eq!(gpu.min_max(PlaneBuf::<u8>::new(Size::new(256, 256)).view()), Ok(Some((0, 0))));
    assert!(GpuImage::<u8>::new(storage_buffer(&gpu, &[0_u8; 8]), Size::new(3, 3), 3).is_err());
}

#[test]
fn a_lost_device_is_an_error() {
    let (mut gpu, plane) = (Gpu::new().unwrap(), PlaneBuf::<u8>::new(Size::new(8, 8)));
    assert!(gpu.min_max(plane.view()).is_ok());
    gpu.device().destroy();
    assert!(matches!(gpu.min_max(plane.view()), Err(GpuError::Device(_))));
}
