//! Runs one stage once, at any SIMD level.

use super::{Kernel, Stage};
use crate::{
    detectors::MAGNITUDE,
    image::{FrameView, PlaneBuf},
    kernels::{Border, Cpu, Extremes, PeakOptions, reference},
    pipeline::{Analysis, Analyzer, Detector, Error, Gpu, MinMaxDevice, Params, Resident, Wanted},
};

/// A frame, with the inputs of the stages that do not start from it.
pub(super) struct Prepared<'a> {
    frame: FrameView<'a>,
    channel: PlaneBuf<u8>,
    thresholded: PlaneBuf<u8>,
    resident: Option<Resident>,
}

/// The peaks detector's parameters are also those of the derivative and the suppression.
#[derive(Clone, Copy, serde::Deserialize)]
struct KernelOptions {
    border: Border<u8>,
    threshold: u8,
}

impl KernelOptions {
    fn of(params: &Params) -> Self {
        let PeakOptions { border, threshold, .. } = PeakOptions::DEFAULT;
        serde_json::from_value(serde_json::json!(params.options)).unwrap_or(Self { border, threshold })
    }
}

impl<'a> Prepared<'a> {
    pub fn new(
        frame: FrameView<'a>,
        params: &Params,
        stages: &[Stage],
        gpu: Option<&mut Gpu>,
    ) -> Result<Self, Error> {
        let (frame, region) = (params.recolor(frame), params.region(frame)?);
        let (mut channel, mut thresholded) = (PlaneBuf::default(), PlaneBuf::default());
        if stages.iter().any(|&stage| !stage.is_analysis() && stage != Stage::Kernel(Kernel::Extract)) {
            Cpu::new().extract_region(
                frame,
                params.analysed_channel(),
                region,
                channel.resize(region.size),
            )?;
        }
        if stages.contains(&Stage::Kernel(Kernel::Nms)) {
            let usual = Params {
                detector: Detector::default(),
                channel: params.analysed_channel(),
                minmax: MinMaxDevice::Cpu,
                ..params.clone()
            };
            let mut analysis = Analysis::default();
            Analyzer::default().run(frame, &usual, Wanted::default().with(MAGNITUDE), &mut analysis)?;
            let threshold = |magnitude| reference::threshold(magnitude, KernelOptions::of(params).threshold);
            thresholded = analysis.planes.bytes(MAGNITUDE).map(threshold).unwrap_or_default();
        }
        let resident = gpu.map(|gpu| gpu.upload(channel.view())).transpose()?;
        Ok(Self { frame, channel, thresholded, resident })
    }
}

/// Whatever a stage writes.
#[derive(Default, PartialEq)]
pub(super) struct Written {
    bytes: PlaneBuf<u8>,
    gradient: [PlaneBuf<i16>; 2],
    bins: Vec<u32>,
    extremes: Extremes<u8>,
    sharpness: Option<f64>,
    pub analysis: Analysis,
}

pub(super) struct Runner {
    stage: Stage,
    params: Params,
    border: Border<u8>,
    cpu: Cpu,
    wanted: Wanted,
    pub analyzer: Analyzer,
    pub written: Written,
}

impl Runner {
    pub fn new(stage: Stage, params: &Params) -> Result<Self, Error> {
        let detector = if let Stage::Detector(detector) = stage { detector } else { params.detector };
        let (params, cpu) = (Params { detector, ..params.clone() }, params.configure(Cpu::new())?);
        let analyzer = Analyzer::on(cpu.clone());
        let wanted =
            if stage == Stage::Kernel(Kernel::Window) { Wanted::first_screen() } else { Wanted::default() };
        let border = KernelOptions::of(&params).border;
        Ok(Self { stage, params, border, cpu, wanted, analyzer, written: Written::default() })
    }

    /// Whether plain loops can do all of the stage.
    pub fn has_twin(&self) -> bool {
        let runs_detector = self.stage.is_analysis() || matches!(self.stage, Stage::Detector(_));
        !runs_detector || self.params.detector.description().plain.is_some()
    }

    pub fn run(&mut self, input: &Prepared<'_>, gpu: Option<&mut Gpu>) -> Result<(), Error> {
        let Self { params, border, cpu, wanted, analyzer, .. } = self;
        let Written { bytes, gradient: [dx, dy], bins, extremes, sharpness, analysis } =
            std::hint::black_box(&mut self.written);
        let (channel, size) = (input.channel.view(), input.channel.size());
        let Stage::Kernel(kernel) = self.stage else {
            return analyzer.redetect(channel, params, wanted, analysis);
        };
        match (kernel, gpu.zip(input.resident.as_ref()).filter(|_| !cpu.simd().is_scalar())) {
            (Kernel::Pipeline | Kernel::Window, _) => {
                analyzer.rerun(input.frame, params, wanted, analysis)?;
                analysis.gpu_times = None;
            }
            (Kernel::Extract, _) => {
                let region = params.region(input.frame)?;
                cpu.extract_region(
                    input.frame,
                    params.analysed_channel(),
                    region,
                    bytes.resize(region.size),
                )?;
            }
            (Kernel::Derivative, _) => {
                cpu.derivative(channel, *border, Some(dx.resize(size)), Some(dy.resize(size)))?
            }
            (Kernel::Nms, _) => {
                cpu.suppress(input.thresholded.view(), Border::Constant(0), bytes.resize(size))?
            }
            (Kernel::Histogram, _) => {
                bins.resize(params.bins, 0);
                cpu.histogram_binned(channel, params.binning()?, bins)?;
            }
            (Kernel::Sharpness, _) => *sharpness = cpu.sharpness(channel),
            (Kernel::MinmaxGpu, Some((gpu, _))) => *extremes = gpu.locate(channel, params.locations)?.0,
            (Kernel::MinmaxGpuResident, Some((gpu, plane))) => {
                *extremes = gpu.locate_resident(plane, params.locations)?
            }
            (Kernel::Minmax | Kernel::MinmaxGpu | Kernel::MinmaxGpuResident, _) => {
                *extremes = cpu.min_max_location(channel, params.locations).unwrap_or_default();
            }
        }
        Ok(())
    }
}
