//! One run of the shaders: their pipelines, their buffers, and the meaning of their result.

use std::{
    sync::mpsc,
    time::{Duration, Instant},
};

use wgpu::{BufferBindingType, BufferUsages};

use super::{GpuError, GpuImage, check_fits, device_error, image::Uploads, new_buffer};
use crate::{Extreme, Extremes, Sample, image::Point};

// These three must match the shader.
const THREADS: usize = 256;
const LOCATORS: u32 = 128;
const BLOCK_BYTES: usize = 16;

/// Enough workgroups to fill a large GPU, and few enough that each locator can read all of their tallies.
const MOST_SEGMENTS: usize = 2048;
/// Two keys and two counts.
const TALLY_BYTES: u64 = 16;
/// A sleeping thread wakes later than a fast GPU finishes, so the wait starts by polling.
const POLLING: Duration = Duration::from_micros(500);
const LONGEST_WAIT: Duration = Duration::from_secs(30);

/// The shader's `Job`.
#[derive(Clone, Copy, Default, PartialEq, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub(super) struct Job {
    start: u32,
    end: u32,
    width: u32,
    stride: u32,
    capacity: u32,
    segments: u32,
    blocks_per_thread: u32,
    padding: u32,
}

impl Job {
    fn new<T>(image: &GpuImage<T>, capacity: usize) -> Self {
        let per_block = BLOCK_BYTES / size_of::<T>();
        let blocks = image.span.end.div_ceil(per_block) - image.span.start / per_block;
        let blocks_per_thread = blocks.div_ceil(THREADS * MOST_SEGMENTS);
        Self {
            start: image.span.start as u32,
            end: image.span.end as u32,
            width: image.size.width as u32,
            // A single row may claim any stride at all.
            stride: image.stride.min(image.span.len()) as u32,
            capacity: capacity.min(image.size.area()) as u32,
            segments: blocks.div_ceil(THREADS * blocks_per_thread) as u32,
            blocks_per_thread: blocks_per_thread as u32,
            padding: 0,
        }
    }

    /// The shader's `Found`, with room for the one offset that an unsized array must have.
    fn result_bytes(self) -> u64 {
        TALLY_BYTES + 8 * u64::from(self.capacity.max(1))
    }
}

pub(super) struct Resources {
    pub uploads: Uploads,
    layout: wgpu::BindGroupLayout,
    /// `tally` and `locate` for pixels of 1, 2 and 4 bytes, compiled on first use.
    pipelines: [Option<[wgpu::ComputePipeline; 2]>; 3],
    /// The job that `uniforms` holds.
    job: Job,
    uniforms: wgpu::Buffer,
    tallies: wgpu::Buffer,
    found: wgpu::Buffer,
    readback: wgpu::Buffer,
}

impl Resources {
    pub fn new(device: &wgpu::Device) -> Self {
        let storage = |read_only| BufferBindingType::Storage { read_only };
        let kinds = [BufferBindingType::Uniform, storage(true), storage(false), storage(false)];
        let entries = [0, 1, 2, 3].map(|binding| wgpu::BindGroupLayoutEntry {
            binding,
            visibility: wgpu::ShaderStages::COMPUTE,
            ty: wgpu::BindingType::Buffer {
                ty: kinds[binding as usize],
                has_dynamic_offset: false,
                min_binding_size: None,
            },
            count: None,
        });
        let (found, readback) = result_buffers(device, Job::default().result_bytes());
        Self {
            uploads: Uploads::default(),
            layout: device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor {
                label: None,
                entries: &entries,
            }),
            pipelines: Default::default(),
            job: Job::default(),
            uniforms: new_buffer(
                device,
                size_of::<Job>() as u64,
                BufferUsages::UNIFORM | BufferUsages::COPY_DST,
            ),
            tallies: new_buffer(device, MOST_SEGMENTS as u64 * TALLY_BYTES, BufferUsages::STORAGE),
            found,
            readback,
        }
    }

    /// Adds both dispatches and the copy of their result to `encoder`.
    pub fn encode<T: Sample>(
        &mut self,
        device: &wgpu::Device,
        queue: &wgpu::Queue,
        encoder: &mut wgpu::CommandEncoder,
        image: &GpuImage<T>,
        capacity: usize,
    ) -> Result<Job, GpuError> {
        let image_bytes = (image.span.end * size_of::<T>()).next_multiple_of(4) as u64;
        let job = Job::new(image, capacity);
        check_fits(device, image_bytes.max(job.result_bytes()))?;
        if self.found.size() < job.result_bytes() {
            (self.found, self.readback) = result_buffers(device, job.result_bytes());
        }
        if std::mem::replace(&mut self.job, job) != job {
            queue.write_buffer(&self.uniforms, 0, bytemuck::bytes_of(&job));
        }
        let pixels = wgpu::BufferBinding {
            buffer: &image.buffer,
            offset: 0,
            size: wgpu::BufferSize::new(image_bytes),
        };
        let mut buffers =
            [&self.uniforms, &image.buffer, &self.tallies, &self.found].map(wgpu::Buffer::as_entire_binding);
        buffers[1] = wgpu::BindingResource::Buffer(pixels);
        let entries: Vec<_> = (0..)
            .zip(buffers)
            .map(|(binding, resource)| wgpu::BindGroupEntry { binding, resource })
            .collect();
        let bindings = device.create_bind_group(&wgpu::BindGroupDescriptor {
            label: None,
            layout: &self.layout,
            entries: &entries,
        });
        let [tally, locate] = self.pipelines[size_of::<T>().ilog2() as usize]
            .get_or_insert_with(|| compile(device, &self.layout, 8 * size_of::<T>()));

        let mut pass = encoder.begin_compute_pass(&Default::default());
        pass.set_bind_group(0, &bindings, &[]);
        pass.set_pipeline(tally);
        pass.dispatch_workgroups(job.segments, 1, 1);
        pass.set_pipeline(locate);
        match job.capacity {
            0 => pass.dispatch_workgroups(1, 1, 1),
            _ => pass.dispatch_workgroups(LOCATORS.min(job.segments), 2, 1),
        }
        drop(pass);
        encoder.copy_buffer_to_buffer(&self.found, 0, &self.readback, 0, job.result_bytes());
        Ok(job)
    }

    /// Returns once the submitted `job` can be read.
    pub fn wait(&self, device: &wgpu::Device, job: Job) -> Result<(), GpuError> {
        let (report, mapped) = mpsc::sync_channel(1);
        self.readback
            .map_async(wgpu::MapMode::Read, ..job.result_bytes(), move |result| drop(report.send(result)));
        let start = Instant::now();
        while start.elapsed() < POLLING {
            device.poll(wgpu::PollType::Poll).map_err(device_error)?;
            if let Ok(result) = mapped.try_recv() {
                return result.map_err(device_error);
            }
        }
        device
            .poll(wgpu::PollType::Wait { submission_index: None, timeout: Some(LONGEST_WAIT) })
            .map_err(device_error)?;
        mapped.recv_timeout(LONGEST_WAIT).map_err(device_error)?.map_err(device_error)
    }

    pub fn read<T: Sample>(&self, job: Job) -> Result<Option<Extremes<T>>, GpuError> {
        let bytes = self.readback.get_mapped_range(..job.result_bytes()).map_err(device_error)?;
        let (tally, offsets) = bytemuck::cast_slice::<u8, u32>(&bytes).split_at(4);
        let extreme = |side: usize, key: u32| {
            let count = tally[2 + side];
            let offsets = &offsets[side * job.capacity as usize..][..count.min(job.capacity) as usize];
            let locations =
                offsets.iter().map(|offset| Point { x: offset % job.stride, y: offset / job.stride });
            Extreme { value: value_of(key), count, locations: locations.collect() }
        };
        let found = (tally[0] != u32::MAX)
            .then(|| Extremes { min: extreme(0, tally[0]), max: extreme(1, !tally[1]) });
        drop(bytes);
        self.readback.unmap();
        Ok(found)
    }
}

/// Undoes the shader's `keys_of`.
fn value_of<T: Sample>(key: u32) -> T {
    const SIGN: u32 = 1 << 31;
    let bits = match size_of::<T>() {
        1 => key - 1,
        2 => (key - 1) ^ 0x8000,
        _ if key >= SIGN => key - SIGN,
        _ => (SIGN - key) | SIGN,
    };
    bytemuck::pod_read_unaligned(&bits.to_le_bytes()[..size_of::<T>()])
}

fn result_buffers(device: &wgpu::Device, bytes: u64) -> (wgpu::Buffer, wgpu::Buffer) {
    (
        new_buffer(device, bytes, BufferUsages::STORAGE | BufferUsages::COPY_SRC),
        new_buffer(device, bytes, BufferUsages::MAP_READ | BufferUsages::COPY_DST),
    )
}

fn compile(
    device: &wgpu::Device,
    bindings: &wgpu::BindGroupLayout,
    bits: usize,
) -> [wgpu::ComputePipeline; 2] {
    let source =
        wgpu::ShaderSource::Wgsl(format!("const BITS = {bits}u;\n{}", include_str!("min_max.wgsl")).into());
    let module = device.create_shader_module(wgpu::ShaderModuleDescriptor { label: Some("min/max"), source });
    let layout =
        wgpu::PipelineLayoutDescriptor { bind_group_layouts: &[Some(bindings)], ..Default::default() };
    let layout = device.create_pipeline_layout(&layout);
    ["tally", "locate"].map(|entry_point| {
        device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
            label: Some(entry_point),
            layout: Some(&layout),
            module: &module,
            entry_point: Some(entry_point),
            compilation_options: Default::default(),
            cache: None,
        })
    })
}
