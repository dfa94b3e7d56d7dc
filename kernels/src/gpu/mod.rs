//! Min/max location as wgpu compute shaders, on Vulkan, Metal or DX12, with the CPU's exact results.

mod image;
mod job;

use std::{
    panic::{AssertUnwindSafe, catch_unwind},
    sync::{Arc, OnceLock},
    time::{Duration, Instant},
};

pub use wgpu;

pub use self::image::GpuImage;
use self::job::Resources;
use super::{Extremes, Sample};
use crate::image::Plane;

/// Why the GPU cannot do the job.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum GpuError {
    /// There is no adapter that runs compute shaders.
    #[error("no graphics adapter with compute shaders was found")]
    NoAdapter,
    /// The image, or the list of locations, needs a larger buffer than the device allows.
    #[error("it needs a buffer of {needed} bytes, and this adapter's limit is {limit}")]
    TooLarge {
        /// The bytes needed.
        needed: u64,
        /// The most that the device binds.
        limit: u64,
    },
    /// The buffer does not hold the image that it is said to.
    #[error(transparent)]
    Layout(#[from] crate::Error),
    /// The device was lost, ran out of memory or refused a call. Make a new [`Gpu`].
    #[error("the device failed: {0}")]
    Device(String),
}

/// Where the time of one call went, by the CPU's clock.
#[derive(Clone, Copy, Debug, Default)]
pub struct GpuTimes {
    /// Copying the image to memory that the device can reach.
    pub upload: Duration,
    /// From encoding the job until the device has finished it, with its transfers.
    pub compute: Duration,
    /// Reading and decoding the result.
    pub readback: Duration,
}

/// Runs min/max location on a GPU. Make one and keep it: it reuses its pipelines and buffers.
///
/// ```
/// use framescope_kernels::{gpu::Gpu, image::*};
///
/// let plane = Plane::new(&[2.0, f32::NAN, -1.0, -1.0], Size::new(2, 2))?;
/// let found = Gpu::new()?.min_max_location(plane, 16)?.unwrap();
/// assert_eq!(found.min.locations, [Point::new(0, 1), Point::new(1, 1)]);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct Gpu {
    device: wgpu::Device,
    queue: wgpu::Queue,
    /// The first error of a device that is ours. A caller's device keeps its own handler.
    fault: Arc<OnceLock<String>>,
    resources: Resources,
    times: GpuTimes,
}

impl Gpu {
    /// Opens the most powerful adapter that can compute. `WGPU_BACKEND` narrows the choice.
    pub fn new() -> Result<Self, GpuError> {
        let adapter = Self::find_adapter()?;
        let wgpu::Limits { max_buffer_size, max_storage_buffer_binding_size, .. } = adapter.limits();
        let required_limits =
            wgpu::Limits { max_buffer_size, max_storage_buffer_binding_size, ..least_limits() };
        let descriptor = wgpu::DeviceDescriptor { required_limits, ..Default::default() };
        let (device, queue) =
            pollster::block_on(adapter.request_device(&descriptor)).map_err(device_error)?;
        let gpu = Self::on_device(device, queue)?;
        let (on_error, on_loss) = (Arc::clone(&gpu.fault), Arc::clone(&gpu.fault));
        gpu.device.on_uncaptured_error(Arc::new(move |error: wgpu::Error| {
            on_error.get_or_init(|| error.to_string());
        }));
        gpu.device.set_device_lost_callback(move |_, why| {
            on_loss.get_or_init(|| format!("it was lost. {why}"));
        });
        Ok(gpu)
    }

    /// The adapter that [`new`](Self::new) would open.
    pub fn find_adapter() -> Result<wgpu::Adapter, GpuError> {
        let usual = wgpu::InstanceDescriptor::new_without_display_handle();
        // Opening GL beside a window's own GL context disturbs it on some drivers.
        let instance = wgpu::Instance::new(
            wgpu::InstanceDescriptor { backends: wgpu::Backends::PRIMARY, ..usual }.with_env(),
        );
        let wanted = wgpu::RequestAdapterOptions {
            power_preference: wgpu::PowerPreference::HighPerformance,
            ..Default::default()
        };
        let adapter = pollster::block_on(instance.request_adapter(&wanted)).ok();
        adapter.filter(|adapter| least_limits().check_limits(&adapter.limits())).ok_or(GpuError::NoAdapter)
    }

    /// Works on the caller's device, and so on the caller's buffers.
    pub fn on_device(device: wgpu::Device, queue: wgpu::Queue) -> Result<Self, GpuError> {
        if !least_limits().check_limits(&device.limits()) {
            return Err(GpuError::NoAdapter);
        }
        let resources = Resources::new(&device);
        Ok(Self { device, queue, fault: Arc::default(), resources, times: GpuTimes::default() })
    }

    /// The device, to make buffers on.
    pub fn device(&self) -> &wgpu::Device {
        &self.device
    }

    /// The adapter's name.
    pub fn name(&self) -> String {
        self.device.adapter_info().name
    }

    /// Where the time of the last call went.
    pub fn last_times(&self) -> GpuTimes {
        self.times
    }

    /// As [`Cpu::min_max`](super::Cpu::min_max).
    pub fn min_max<T: Sample>(&mut self, input: Plane<'_, T>) -> Result<Option<(T, T)>, GpuError> {
        Ok(self.min_max_location(input, 0)?.map(|found| (found.min.value, found.max.value)))
    }

    /// As [`Cpu::min_max_location`](super::Cpu::min_max_location). The upload is part of the one submission.
    pub fn min_max_location<T: Sample>(
        &mut self,
        input: Plane<'_, T>,
        capacity: usize,
    ) -> Result<Option<Extremes<T>>, GpuError> {
        self.guarded(|gpu| {
            let start = Instant::now();
            let mut encoder = gpu.device.create_command_encoder(&Default::default());
            let image = gpu.resources.uploads.stage(&gpu.device, &mut encoder, input)?;
            gpu.times.upload = start.elapsed();
            gpu.run(encoder, &image, capacity)
        })
    }

    /// The same for an image that is already on the device. A `capacity` of 0 finds no locations.
    pub fn min_max_location_of<T: Sample>(
        &mut self,
        input: &GpuImage<T>,
        capacity: usize,
    ) -> Result<Option<Extremes<T>>, GpuError> {
        self.times.upload = Duration::ZERO;
        self.guarded(|gpu| gpu.run(gpu.device.create_command_encoder(&Default::default()), input, capacity))
    }

    /// Copies `input` to a buffer of its own on the device.
    pub fn upload<T: Sample>(&mut self, input: Plane<'_, T>) -> Result<GpuImage<T>, GpuError> {
        self.guarded(|gpu| {
            let mut encoder = gpu.device.create_command_encoder(&Default::default());
            let image = image::Uploads::default().stage(&gpu.device, &mut encoder, input)?;
            gpu.queue.submit([encoder.finish()]);
            Ok(image)
        })
    }

    fn run<T: Sample>(
        &mut self,
        mut encoder: wgpu::CommandEncoder,
        image: &GpuImage<T>,
        capacity: usize,
    ) -> Result<Option<Extremes<T>>, GpuError> {
        let start = Instant::now();
        let job = self.resources.encode(&self.device, &self.queue, &mut encoder, image, capacity)?;
        self.queue.submit([encoder.finish()]);
        self.resources.wait(&self.device, job)?;
        self.times.compute = start.elapsed();
        let found = self.resources.read(job);
        self.times.readback = start.elapsed() - self.times.compute;
        found
    }

    /// wgpu reports a lost device by a callback, or by a panic from the call that noticed.
    fn guarded<R>(&mut self, call: impl FnOnce(&mut Self) -> Result<R, GpuError>) -> Result<R, GpuError> {
        let result = catch_unwind(AssertUnwindSafe(|| call(self)));
        let fault = self.fault.get().cloned();
        match (fault, result) {
            (None, Ok(result)) => result,
            (fault, _) => {
                Err(GpuError::Device(fault.unwrap_or_else(|| "it was lost, or refused a call".into())))
            }
        }
    }
}

/// The downlevel limits, less those that the shaders have no use for.
fn least_limits() -> wgpu::Limits {
    wgpu::Limits {
        max_buffer_size: 0,
        max_storage_buffer_binding_size: 0,
        ..wgpu::Limits::downlevel_defaults()
    }
}

fn device_error(error: impl ToString) -> GpuError {
    GpuError::Device(error.to_string())
}

/// Fails if `bytes` cannot be bound as one buffer, or indexed with the shader's 32 bits.
fn check_fits(device: &wgpu::Device, bytes: u64) -> Result<(), GpuError> {
    let limits = device.limits();
    let limit = limits.max_storage_buffer_binding_size.min(limits.max_buffer_size).min(1 << 31);
    if bytes <= limit { Ok(()) } else { Err(GpuError::TooLarge { needed: bytes, limit }) }
}

fn new_buffer(device: &wgpu::Device, size: u64, usage: wgpu::BufferUsages) -> wgpu::Buffer {
    device.create_buffer(&wgpu::BufferDescriptor {
        label: Some("min/max"),
        size,
        usage,
        mapped_at_creation: false,
    })
}
