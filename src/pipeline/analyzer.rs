//! The whole pipeline on one frame.

use super::{Analysis, Detector, Error, MinMaxDevice, Params, Planes, Stage, Wanted, scopes};
use crate::{
    image::{FrameView, PlaneBuf, PlaneMut, Size},
    kernels::{
        CornerFinder, Cpu, EdgeFinder, PeakFinder,
        scan::{ChannelReader, Scan, Tally, Taps, Workspace},
    },
};

/// Runs the pipeline as one fused pass. It keeps its threads and its memory from frame to frame.
///
/// ```
/// use framescope::{image::*, pipeline::*};
///
/// let plane = PlaneBuf::from_fn(Size::new(64, 48), |x, y| if (x, y) == (10, 20) { 255 } else { 9 });
/// let mut analysis = Analysis::default();
/// Analyzer::default().run(plane.view().into(), &Params::default(), Wanted::default(), &mut analysis)?;
/// assert_eq!(analysis.extremes.max.locations, [Point::new(10, 20)]);
/// assert_eq!(analysis.histogram[9], 64 * 48 - 1);
/// # Ok::<(), framescope::pipeline::Error>(())
/// ```
#[derive(Default)]
pub struct Analyzer {
    cpu: Cpu,
    workspace: Workspace,
    peaks: PeakFinder,
    edges: EdgeFinder,
    corners: CornerFinder,
    #[cfg(feature = "gpu")]
    gpu: Option<crate::kernels::gpu::Gpu>,
}

impl Analyzer {
    /// Starts from the threads and bands of `cpu`. The parameters still decide their number.
    pub fn on(cpu: Cpu) -> Self {
        Self { cpu, ..Self::default() }
    }

    /// Overwrites `analysis` with what `params` find in `frame`.
    pub fn run(
        &mut self,
        frame: FrameView<'_>,
        params: &Params,
        wanted: Wanted,
        analysis: &mut Analysis,
    ) -> Result<(), Error> {
        self.cpu = params.configure(self.cpu.clone())?;
        let (binning, region) = (params.binning()?, params.region(frame)?);
        let source = ChannelReader::new(params.recolor(frame), params.channel, region)?;
        (analysis.detector, analysis.size, analysis.region) =
            (params.detector, frame.channel_size(params.channel), region);

        let size = region.size;
        let size_of = |stage: Stage| (wanted.has(stage) && stage.exists(params)).then_some(size);
        let Planes { channel, blurred, dx, dy, magnitude, ridges, response, result } = &mut analysis.planes;
        let taps = Taps {
            channel: Some(channel.resize(size)),
            blurred: sized(blurred, size_of(Stage::Blurred)),
            dx: sized(dx, size_of(Stage::Dx)),
            dy: sized(dy, size_of(Stage::Dy)),
            magnitude: sized(magnitude, size_of(Stage::Magnitude)),
        };
        let on_cpu = params.minmax == MinMaxDevice::Cpu;
        let extremes = on_cpu.then_some((&mut analysis.extremes, params.locations));
        let tally = Tally { counts: Some(&mut analysis.counts), extremes };
        let scan = Scan { cpu: &self.cpu, source, taps, tally, workspace: &mut self.workspace };
        let ridges = sized(ridges, size_of(Stage::Ridges));
        let response = sized(response, Stage::Response.exists(params).then_some(size));
        analysis.corners.clear();
        analysis.found = match response {
            Some(response) => {
                self.corners.scan(scan, &params.corner_options(), response, &mut analysis.corners)?;
                if let Some(mut marks) = sized(result, size_of(Stage::Result)) {
                    marks.rows_mut().for_each(|row| row.fill(0));
                    analysis
                        .corners
                        .iter()
                        .for_each(|c| marks.row_mut(c.point.y as usize)[c.point.x as usize] = 255);
                }
                analysis.corners.len()
            }
            None if params.detector == Detector::Edges => {
                self.edges.scan(scan, &params.edge_options(), ridges, result.resize(size))?
            }
            None => self.peaks.scan(scan, &params.peak_options(), result.resize(size))?,
        };

        analysis.gpu_times = None;
        if !on_cpu {
            self.locate_on_gpu(params.locations, analysis)?;
        }
        analysis.offset_points();
        analysis.histogram.resize(binning.bins(), 0);
        binning.group(&analysis.counts, &mut analysis.histogram);
        analysis.gradient_counts =
            wanted.gradient_counts.then(|| self.cpu.histogram(analysis.planes.magnitude.view()));
        if let Some(waveform) =
            sized(&mut analysis.waveform, wanted.waveform.then_some(scopes::WAVEFORM_SIZE))
        {
            scopes::waveform(analysis.planes.channel.view(), waveform);
        }
        Ok(())
    }

    /// A GPU that has failed is dropped, so that the next attempt starts with a new device.
    #[cfg(feature = "gpu")]
    fn locate_on_gpu(&mut self, capacity: usize, analysis: &mut Analysis) -> Result<(), Error> {
        let mut gpu = self.gpu.take().map_or_else(crate::kernels::gpu::Gpu::new, Ok)?;
        analysis.extremes =
            gpu.min_max_location(analysis.planes.channel.view(), capacity)?.unwrap_or_default();
        let times = self.gpu.insert(gpu).last_times();
        analysis.gpu_times = Some([times.upload, times.compute, times.readback]);
        Ok(())
    }

    #[cfg(not(feature = "gpu"))]
    fn locate_on_gpu(&mut self, _capacity: usize, _analysis: &mut Analysis) -> Result<(), Error> {
        Err(Error::Gpu(super::NO_GPU_FEATURE.into()))
    }
}

/// `plane` at `size` for writing or, without a size, emptied so that it cannot pass for a result.
fn sized<T: Copy + Default>(plane: &mut PlaneBuf<T>, size: Option<Size>) -> Option<PlaneMut<'_, T>> {
    let plane = plane.resize(size.unwrap_or_default());
    size.map(|_| plane)
}
