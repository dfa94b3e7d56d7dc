//! Runs one kernel at a time on frames held in memory, to time it and to check it against the reference.

use std::{
    hint::black_box,
    time::{Duration, Instant},
};

use serde::Serialize;

use super::{Analysis, Analyzer, Detector, Error, MinMaxDevice, Params, Spread, Wanted};
use crate::{
    image::{FrameView, PlaneBuf},
    kernels::{Border, Cpu, reference},
    text::choice,
};

const REFERENCE_RUNS: usize = 3;
const REFERENCE_TIME: Duration = Duration::from_millis(60);

choice! {
    /// Something that can be timed by itself.
    pub enum Kernel {
        /// Channel extract
        Extract,
        /// dx and dy of the channel
        Derivative,
        /// Suppression of the thresholded magnitude
        Nms,
        /// The histogram of the channel
        Histogram,
        /// Min/max of the channel, with counts and locations
        Minmax,
        /// The fused pass, as the window runs it
        Pipeline,
        /// Canny edges of the channel
        Edges,
        /// Corners of the channel
        Corners,
        /// Min/max on the GPU, with the upload
        MinmaxGpu,
        /// Min/max on the GPU, of a channel that is already there
        MinmaxGpuResident,
    }
}

impl Kernel {
    /// The five kernels, then the fused pass, then the detector and the GPU where `params` use them.
    pub fn used_by(params: &Params) -> Vec<Self> {
        let is_used = |kernel: &Self| match kernel {
            Self::Edges => params.detector == Detector::Edges,
            Self::Corners => params.detector == Detector::Corners,
            Self::MinmaxGpu | Self::MinmaxGpuResident => params.minmax == MinMaxDevice::Gpu,
            _ => true,
        };
        Self::all().iter().copied().filter(is_used).collect()
    }
}

/// A kernel beside its plain reference.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct Comparison {
    /// The kernel.
    pub kernel: Kernel,
    /// Its median time.
    pub median_us: f64,
    /// The reference's best time on one thread, with the allocation and the comparison of its output.
    pub scalar_us: f64,
    /// The ratio of the two.
    pub speedup: f64,
    /// Whether their outputs are the same.
    pub equal: bool,
}

struct Input<'a> {
    frame: FrameView<'a>,
    channel: PlaneBuf<u8>,
    thresholded: PlaneBuf<u8>,
    #[cfg(feature = "gpu")]
    resident: Option<crate::kernels::gpu::GpuImage<u8>>,
}

/// Frames with each kernel's input prepared ahead, and one set of outputs.
pub struct Trial<'a> {
    params: Params,
    cpu: Cpu,
    analyzer: Analyzer,
    inputs: Vec<Input<'a>>,
    output: Analysis,
    #[cfg(feature = "gpu")]
    gpu: Option<crate::kernels::gpu::Gpu>,
}

impl<'a> Trial<'a> {
    /// Prepares to run `kernels` on `frames`, of which there must be at least one.
    pub fn new(
        frames: impl IntoIterator<Item = FrameView<'a>>,
        params: &Params,
        kernels: &[Kernel],
    ) -> Result<Self, Error> {
        let cpu = params.configure(Cpu::new())?;
        let mut analyzer = Analyzer::on(cpu.clone());
        let peaks = Params { detector: Detector::Peaks, minmax: MinMaxDevice::Cpu, ..params.clone() };
        let mut inputs = Vec::new();
        for frame in frames {
            let mut analysis = Analysis::default();
            // The fused pass and the extraction start from the frame, and need nothing made ahead.
            if kernels.iter().any(|kernel| ![Kernel::Pipeline, Kernel::Extract].contains(kernel)) {
                analyzer.run(
                    frame,
                    &peaks,
                    Wanted::default().with(super::Stage::Magnitude),
                    &mut analysis,
                )?;
            }
            inputs.push(Input {
                frame: params.recolor(frame),
                thresholded: reference::threshold(analysis.planes.magnitude.view(), params.threshold),
                channel: analysis.planes.channel,
                #[cfg(feature = "gpu")]
                resident: None,
            });
        }
        let mut trial = Self {
            params: params.clone(),
            cpu,
            analyzer,
            inputs,
            output: Analysis::default(),
            #[cfg(feature = "gpu")]
            gpu: None,
        };
        if kernels.contains(&Kernel::MinmaxGpu) || kernels.contains(&Kernel::MinmaxGpuResident) {
            trial.prepare_gpu()?;
        }
        Ok(trial)
    }

    /// What the last run of [`Kernel::Pipeline`] found.
    pub fn output(&self) -> &Analysis {
        &self.output
    }

    /// Runs `kernel` on the frames in turn, until `enough(runs, elapsed)`, and returns each run's time.
    pub fn time(
        &mut self,
        kernel: Kernel,
        enough: impl Fn(usize, Duration) -> bool,
    ) -> Result<Vec<Duration>, Error> {
        let (mut times, began) = (Vec::new(), Instant::now());
        while times.is_empty() || !enough(times.len(), began.elapsed()) {
            let start = Instant::now();
            self.run(kernel, times.len() % self.inputs.len())?;
            times.push(start.elapsed());
        }
        Ok(times)
    }

    /// Runs the reference on the first frame, beside `times` that [`time`](Self::time) gave for `kernel`.
    pub fn compare(&mut self, kernel: Kernel, times: &[Duration]) -> Result<Comparison, Error> {
        self.run(kernel, 0)?;
        // The best of a few runs, so that one interruption cannot flatter the speed-up.
        let (began, mut fastest, mut equal) = (Instant::now(), Duration::MAX, true);
        for _ in (0..REFERENCE_RUNS).take_while(|&runs| runs == 0 || began.elapsed() < REFERENCE_TIME) {
            let start = Instant::now();
            equal &= self.equals_reference(kernel)?;
            fastest = fastest.min(start.elapsed());
        }
        let scalar_us = fastest.as_secs_f64() * 1e6;
        let median_us = Spread::of(times.iter().copied()).unwrap_or_default().median_ms * 1e3;
        Ok(Comparison { kernel, median_us, scalar_us, speedup: scalar_us / median_us.max(1e-3), equal })
    }

    /// Times each kernel that `params` use for a moment on `frame`, beside its reference.
    /// Both run on one thread, so that the speed-up is that of the vectors.
    pub fn sample(frame: FrameView<'a>, params: &Params) -> Result<Vec<Comparison>, Error> {
        let (kernels, params) = (Kernel::used_by(params), &Params { threads: Some(1), ..params.clone() });
        let mut trial = Self::new([frame], params, &kernels)?;
        let measure = |kernel| {
            let times =
                trial.time(kernel, |runs, elapsed| runs >= 15 || (runs >= 3 && elapsed.as_millis() > 30))?;
            trial.compare(kernel, &times)
        };
        kernels.into_iter().map(measure).collect()
    }

    fn run(&mut self, kernel: Kernel, index: usize) -> Result<(), Error> {
        let (cpu, params, input, output) =
            (&self.cpu, &self.params, &self.inputs[index], black_box(&mut self.output));
        let (channel, planes) = (input.channel.view(), &mut output.planes);
        let size = channel.size();
        match kernel {
            Kernel::Extract => {
                let region = params.region(input.frame)?;
                cpu.extract_region(input.frame, params.channel, region, planes.channel.resize(region.size))?;
            }
            Kernel::Derivative => {
                cpu.derivative(
                    channel,
                    params.border,
                    Some(planes.dx.resize(size)),
                    Some(planes.dy.resize(size)),
                )?;
            }
            Kernel::Nms => {
                cpu.suppress(input.thresholded.view(), Border::Constant(0), planes.result.resize(size))?
            }
            Kernel::Histogram => {
                output.histogram.resize(params.bins, 0);
                cpu.histogram_binned(channel, params.binning()?, &mut output.histogram)?;
            }
            Kernel::Minmax => {
                output.extremes = cpu.min_max_location(channel, params.locations).unwrap_or_default()
            }
            Kernel::Pipeline => self.analyzer.run(input.frame, params, Wanted::default(), output)?,
            Kernel::Edges => {
                output.found = cpu.edges(channel, &params.edge_options(), planes.result.resize(size))?
            }
            Kernel::Corners => {
                output.corners =
                    cpu.corners(channel, &params.corner_options(), planes.response.resize(size))?;
            }
            Kernel::MinmaxGpu | Kernel::MinmaxGpuResident => self.run_on_gpu(kernel, index)?,
        }
        Ok(())
    }

    fn equals_reference(&self, kernel: Kernel) -> Result<bool, Error> {
        let (params, input, output) = (&self.params, &self.inputs[0], &self.output);
        let (channel, planes) = (input.channel.view(), &output.planes);
        Ok(match kernel {
            Kernel::Extract => {
                let whole = reference::extract(input.frame, params.channel)?;
                whole.view().region(params.region(input.frame)?)? == planes.channel.view()
            }
            Kernel::Derivative => {
                let (dx, dy) = reference::derivative(channel, params.border);
                dx == planes.dx && dy == planes.dy
            }
            Kernel::Nms => {
                reference::suppress(input.thresholded.view(), Border::Constant(0)) == planes.result
            }
            Kernel::Histogram => reference::histogram(channel, params.binning()?) == output.histogram,
            Kernel::Minmax | Kernel::MinmaxGpu | Kernel::MinmaxGpuResident => {
                reference::min_max_location(channel, params.locations).as_ref() == Some(&output.extremes)
            }
            Kernel::Pipeline => {
                let expected = super::reference::analyze(input.frame, params)?;
                expected.report(0) == output.report(0)
                    && expected.planes.channel == planes.channel
                    && (params.detector == Detector::Corners || expected.planes.result == planes.result)
            }
            Kernel::Edges => reference::edges(channel, &params.edge_options()) == planes.result,
            Kernel::Corners => {
                let response = reference::corner_response(channel, &params.corner_options());
                reference::corners(response.view(), &params.corner_options()) == output.corners
            }
        })
    }
}

#[cfg(feature = "gpu")]
impl Trial<'_> {
    fn prepare_gpu(&mut self) -> Result<(), Error> {
        let gpu = self.gpu.insert(crate::kernels::gpu::Gpu::new()?);
        for input in &mut self.inputs {
            input.resident = Some(gpu.upload(input.channel.view())?);
        }
        Ok(())
    }

    fn run_on_gpu(&mut self, kernel: Kernel, index: usize) -> Result<(), Error> {
        let (input, capacity) = (&self.inputs[index], self.params.locations);
        let found = match (&mut self.gpu, &input.resident) {
            (Some(gpu), Some(image)) if kernel == Kernel::MinmaxGpuResident => {
                gpu.min_max_location_of(image, capacity)
            }
            (Some(gpu), _) => gpu.min_max_location(input.channel.view(), capacity),
            (None, _) => return Err(Error::Gpu("the trial was not prepared for it".into())),
        };
        self.output.extremes = found?.unwrap_or_default();
        Ok(())
    }
}

#[cfg(not(feature = "gpu"))]
impl Trial<'_> {
    fn prepare_gpu(&mut self) -> Result<(), Error> {
        Err(Error::Gpu(super::NO_GPU_FEATURE.into()))
    }

    fn run_on_gpu(&mut self, _kernel: Kernel, _index: usize) -> Result<(), Error> {
        self.prepare_gpu()
    }
}
