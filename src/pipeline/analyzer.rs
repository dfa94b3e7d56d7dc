//! The whole pipeline on one frame.

use std::panic::{AssertUnwindSafe, catch_unwind};

use super::{
    Analysis, Detector, Error, Gpu, MinMaxDevice, Params, Wanted,
    analysis::needs_converting,
    history::{Circumstances, History, Past},
    scopes,
};
use crate::{
    detectors::{Detect, Feed, Input, MAGNITUDE, Memory, Output, Outputs},
    image::{FrameView, Plane, Size},
    kernels::{
        Cpu,
        scan::{ChannelReader, Tally, Workspace},
    },
    text::panic_message,
};

/// Runs the pipeline. It keeps its threads, its memory and the detector's history from frame to frame.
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
    worker: Worker,
    history: History,
    gpu: Option<Gpu>,
    bins: Vec<u8>,
}

/// Runs one detector at a time, and is not brought down by its panic.
#[derive(Default)]
struct Worker {
    cpu: Cpu,
    workspace: Workspace,
    instance: Option<((Detector, bool), Box<dyn Detect>)>,
}

impl Analyzer {
    /// Starts from the threads and bands of `cpu`. The parameters still decide their number.
    pub fn on(cpu: Cpu) -> Self {
        Self { worker: Worker { cpu, ..Worker::default() }, ..Self::default() }
    }

    /// Overwrites `analysis` with what `params` find in `frame`, which follows the frame last given.
    pub fn run(
        &mut self,
        frame: FrameView<'_>,
        params: &Params,
        wanted: Wanted,
        analysis: &mut Analysis,
    ) -> Result<(), Error> {
        self.advance();
        self.rerun(frame, params, &wanted, analysis)
    }

    /// Says that the next frame does not follow the last, as after a seek.
    pub fn forget(&mut self) {
        self.history.restart_from(Past::default());
    }

    /// Prepares to [`rerun`](Self::rerun) the frame of `analysis`, wherever that was made.
    pub fn recall(&mut self, analysis: &Analysis) {
        self.history.restart_from(analysis.past.clone());
    }

    pub(crate) fn advance(&mut self) {
        self.history.advance();
    }

    /// Like [`run`](Self::run) on the same frame again: the detector's history does not move on.
    pub fn rerun(
        &mut self,
        frame: FrameView<'_>,
        params: &Params,
        wanted: &Wanted,
        analysis: &mut Analysis,
    ) -> Result<(), Error> {
        let (frame, binning, region) = (params.recolor(frame), params.binning()?, params.region(frame)?);
        self.worker.cpu = params.configure(self.worker.cpu.clone())?;
        let frame = frame.with_levels(self.worker.cpu.levels(frame));
        let (detector, channel) = (params.detector, params.analysed_channel());
        let size = frame.channel_size(channel);
        let source = ChannelReader::new(frame, channel, region)?;
        (analysis.detector, analysis.size, analysis.region) = (detector, size, region);
        (analysis.past, analysis.gpu_times) = (self.history.past.clone(), None);
        analysis.levels = frame.levels();
        analysis.planes.arrange(detector.description());
        if wanted.has(Output::PICTURE) && needs_converting(frame.format()) {
            self.worker.cpu.extract_planes(frame, analysis.picture.get_or_insert_default())?;
        } else {
            analysis.picture = None;
        }

        let on_cpu = params.minmax == MinMaxDevice::Cpu;
        let Analysis { planes, counts, extremes, corners, numbers, .. } = analysis;
        let tally = Tally { counts: Some(counts), extremes: on_cpu.then_some((extremes, params.locations)) };
        let feed = Feed::Unread { source, plane: &mut planes.channel, tally };
        let memories =
            self.history.open(Circumstances { detector, channel, color: frame.color(), size, region });
        let outputs = Outputs::new(region.size, wanted, &mut planes.slots, corners, numbers);
        analysis.found = self.worker.detect(params, feed, memories, outputs)?;

        if !on_cpu {
            // A GPU that has failed is dropped, so that the next attempt starts with a new device.
            let mut gpu = self.gpu.take().map_or_else(Gpu::new, Ok)?;
            let (extremes, times) = gpu.locate(analysis.planes.channel.view(), params.locations)?;
            (analysis.extremes, analysis.gpu_times, self.gpu) = (extremes, Some(times), Some(gpu));
        }
        analysis.offset_points();
        analysis.histogram.resize(binning.bins(), 0);
        binning.group(&analysis.counts, &mut analysis.histogram);
        let (cpu, plane) = (&self.worker.cpu, analysis.planes.channel.view());
        analysis.sharpness = wanted.sharpness.then(|| cpu.sharpness(plane));
        let before = wanted.change.then(|| self.history.exchange_channel(plane));
        analysis.change = before.map(|before| cpu.mean_difference(before?, plane).ok());
        let magnitude = analysis.planes.get(MAGNITUDE).filter(|_| wanted.gradient_counts);
        let count = |plane| {
            scopes::gradient_counts(cpu, plane, detector.description().magnitudes_in_a_bin(), &mut self.bins)
        };
        analysis.gradient_counts = magnitude.map(count);
        let waveform =
            analysis.waveform.resize(if wanted.waveform { scopes::WAVEFORM_SIZE } else { Size::default() });
        if wanted.waveform {
            scopes::waveform(analysis.planes.channel.view(), waveform);
        }
        Ok(())
    }

    /// Like [`rerun`](Self::rerun), with the detector alone, on a channel that has been extracted.
    pub(crate) fn redetect(
        &mut self,
        plane: Plane<'_, u8>,
        params: &Params,
        wanted: &Wanted,
        analysis: &mut Analysis,
    ) -> Result<(), Error> {
        self.worker.cpu = params.configure(self.worker.cpu.clone())?;
        analysis.detector = params.detector;
        analysis.planes.arrange(params.detector.description());
        let Analysis { planes, corners, numbers, .. } = analysis;
        let outputs = Outputs::new(plane.size(), wanted, &mut planes.slots, corners, numbers);
        let memories = self.history.open_for_plane(params, plane.size());
        analysis.found = self.worker.detect(params, Feed::Read(plane), memories, outputs)?;
        Ok(())
    }
}

impl Worker {
    fn detect(
        &mut self,
        params: &Params,
        feed: Feed<'_>,
        memories: (Option<&Memory>, &mut Memory),
        mut outputs: Outputs<'_>,
    ) -> Result<usize, Error> {
        let (detector, description) = (params.detector, params.detector.description());
        let is_plain = self.cpu.simd().is_scalar();
        let kept = self.instance.take().filter(|kept| kept.0 == (detector, is_plain)).map(|kept| kept.1);
        let make = description.plain.filter(|_| is_plain).unwrap_or(description.make);
        let mut input = Input::new(&self.cpu, &params.options, &mut self.workspace, feed, memories);
        let run = || {
            let mut instance = kept.unwrap_or_else(make);
            let found = instance.run(&mut input, &mut outputs)?;
            // The figures come with the channel, which a detector need not have asked for.
            input.channel()?;
            outputs.mark_points();
            Ok((instance, found))
        };
        let crashed = |panic: Box<_>| Err(Error::Crashed(detector, panic_message(&*panic)));
        let (instance, found) = catch_unwind(AssertUnwindSafe(run)).unwrap_or_else(crashed)?;
        self.instance = Some(((detector, is_plain), instance));
        Ok(found)
    }
}
