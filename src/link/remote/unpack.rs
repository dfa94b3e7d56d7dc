//! Makes a result of a [`Shot`], in the window. Whatever does not fit the job that the window gave is refused.

use std::{
    io,
    sync::Arc,
    time::{Duration, Instant},
};

use super::{
    patch::{SampleType, inflate},
    receiver::{tame_number, tame_text},
    shot::{Findings, FrameFacts, Purpose, Refusal, Shot},
    wire::invalid,
};
use crate::{
    detectors::{Output, OutputKind, PlaneSample},
    image::{Channel, ColorSpace, Frame, FrameLayout, FrameView, PixelFormat, Point, Rect, Size},
    kernels::{Corner, Cpu, Extreme, Extremes, scan::ChannelReader},
    pipeline::{
        Analysis, DecodedFrame, Error, Job, Params, Pool, Pooled, Processed, Standings, WAVEFORM_SIZE,
        needs_converting,
    },
    source::{Colour, Packet},
};

/// That of an 8K frame. A few bytes stand for planes of this size, so a board could otherwise fill the memory.
const MOST_PIXELS: usize = if cfg!(fuzzing) { 1 << 16 } else { 8192 * 4352 };

fn ensure(holds: bool, what: &str) -> io::Result<()> {
    if holds { Ok(()) } else { Err(invalid(what)) }
}

#[derive(Default)]
pub struct Unpacker {
    packets: Pool<Packet>,
    analyses: Pool<Analysis>,
    /// The last frame whose own pixels have come, with its number.
    exact_frame: Option<(u64, Arc<DecodedFrame>)>,
}

impl Unpacker {
    pub fn result(&mut self, shot: Shot, job: Arc<Job>) -> io::Result<Processed> {
        let known =
            self.exact_frame.clone().filter(|known| known.0 == shot.frame.serial).map(|known| known.1);
        let has_pixels = known.is_some() || shot.pixels.is_some();
        ensure(has_pixels || shot.purpose == Purpose::Preview, "an exact result lacks its frame")?;
        let frame =
            known.map_or_else(|| self.frame(&shot.frame, shot.pixels.as_deref().map(Vec::as_slice)), Ok)?;
        if has_pixels {
            self.exact_frame = Some((shot.frame.serial, Arc::clone(&frame)));
        }
        let side = |params: &Params, sent: Result<Findings, Refusal>, other: Option<&Analysis>| match sent {
            Err(refusal) => Ok(Err(error(refusal, frame.view(), params))),
            Ok(findings) => {
                let mut analysis = self.analyses.take();
                analysis.is_preview = shot.purpose == Purpose::Preview;
                let view = params.recolor(frame.view());
                fill_figures(&mut analysis, &findings, view, params, &job)?;
                fill_planes(&mut analysis, &findings)?;
                fill_picture(&mut analysis, &findings, view, has_pixels, other)?;
                Ok::<Result<Arc<Pooled<Analysis>>, Error>, io::Error>(Ok(Arc::new(analysis)))
            }
        };
        let analysis = side(&job.params, shot.own, None)?;
        let own = analysis.as_ref().ok().map(|own| &***own);
        let pinned =
            job.pinned.as_ref().zip(shot.pinned).map(|(params, sent)| side(params, sent, own)).transpose()?;
        let race = shot
            .race
            .map(|race| race.map(standings).map_err(|refusal| error(refusal, frame.view(), &job.params)));
        let (usual_ms, compared_ms) =
            (tame_number(shot.usual_ms), shot.compared_ms.map(|times| times.map(tame_number)));
        let is_new_frame = shot.is_new_frame && shot.purpose == Purpose::Preview;
        Ok(Processed {
            frame,
            job,
            analysis,
            pinned,
            usual_ms,
            compared_ms,
            race,
            is_new_frame,
            serial: Some(shot.serial),
        })
    }

    /// Without `pixels` it has only the frame's shape, and the picture is in the analysis.
    fn frame(&self, facts: &FrameFacts, pixels: Option<&[u8]>) -> io::Result<Arc<DecodedFrame>> {
        let layout = FrameLayout::new(facts.format, facts.size).map_err(invalid)?;
        ensure(facts.size.area() <= MOST_PIXELS, "a frame is larger than 8K")?;
        let mut packet = self.packets.take();
        let bytes = packet.frame.reshape(layout, ColorSpace { matrix: facts.color.0, range: facts.color.1 });
        pixels
            .map(|pixels| inflate(pixels, bytes.len()).map(|pixels| bytes.copy_from_slice(&pixels)))
            .transpose()?;
        (packet.index, packet.captured) =
            (facts.index, Instant::now().checked_sub(Duration::from_micros(facts.age.into())));
        DecodedFrame::new(Arc::new(packet), facts.time, &Pool::default(), Colour::Kept)
            .map(Arc::new)
            .map_err(invalid)
    }
}

fn standings(sent: Standings) -> Standings {
    let [plain_ms, simd_ms, all_cores_ms] =
        [sent.plain_ms, sent.simd_ms, sent.all_cores_ms].map(|ms| tame_number(ms).max(1e-6));
    Standings { cpu: tame_text(&sent.cpu), plain_ms, simd_ms, all_cores_ms, ..sent }
}

fn error(refusal: Refusal, frame: FrameView<'_>, params: &Params) -> Error {
    match refusal {
        Refusal::Gpu(cause) => Error::Gpu(tame_text(&cause)),
        Refusal::Crashed(cause) => Error::Crashed(params.detector, tame_text(&cause)),
        // The window gives up just the parameter at fault, if it can tell which that is.
        Refusal::Other(cause) => {
            region(frame, params).err().map_or(Error::Board(tame_text(&cause)), Error::Kernel)
        }
    }
}

fn region(frame: FrameView<'_>, params: &Params) -> crate::Result<Rect> {
    let region = params.region(frame)?;
    ChannelReader::new(frame, params.analysed_channel(), region).map(|_| region)
}

fn fill_figures(
    analysis: &mut Analysis,
    sent: &Findings,
    frame: FrameView<'_>,
    params: &Params,
    job: &Job,
) -> io::Result<()> {
    let (region, binning) = (region(frame, params).map_err(invalid)?, params.binning().map_err(invalid)?);
    let histogram = |counts: &[u32]| {
        let fits = counts.iter().copied().map(u64::from).sum::<u64>() <= region.size.area() as u64;
        <[u32; 256]>::try_from(counts)
            .ok()
            .filter(|_| fits)
            .ok_or_else(|| invalid("a histogram does not fit its frame"))
    };
    let [min, max] =
        sent.extremes.clone().map(|(value, count, locations)| Extreme { value, count, locations });
    let is_inside = |point: &Point| {
        (point.x as usize).wrapping_sub(region.x) < region.size.width
            && (point.y as usize).wrapping_sub(region.y) < region.size.height
    };
    let mut points =
        min.locations.iter().chain(&max.locations).chain(sent.points.iter().map(|point| &point.0));
    ensure(points.all(is_inside), "a point is outside its frame")?;

    (analysis.detector, analysis.region, analysis.size) =
        (params.detector, region, frame.channel_size(params.analysed_channel()));
    (analysis.levels, analysis.found, analysis.extremes) = (sent.levels, sent.found, Extremes { min, max });
    (analysis.counts, analysis.gradient_counts) =
        (histogram(&sent.counts)?, sent.gradient_counts.as_deref().map(histogram).transpose()?);
    analysis.histogram.resize(binning.bins(), 0);
    binning.group(&analysis.counts, &mut analysis.histogram);
    analysis.corners = sent.points.iter().map(|&(point, score)| Corner { point, score }).collect();
    // Names come from this program's own description, never from the board.
    let numbers =
        params.detector.description().outputs.iter().filter(|output| output.kind == OutputKind::Number);
    let value_of = |output: &Output| {
        Some((output.name, sent.numbers.iter().find(|number| number.0 == output.name)?.1.clone()))
    };
    analysis.numbers = numbers.filter_map(value_of).collect();
    analysis.sharpness = job.wanted.sharpness.then_some(sent.sharpness.map(tame_number));
    analysis.change = job.wanted.change.then_some(sent.change.map(tame_number));
    Ok(())
}

fn fill_planes(analysis: &mut Analysis, sent: &Findings) -> io::Result<()> {
    let (description, size) = (analysis.detector.description(), analysis.region.size);
    let patch_of =
        |output: Output| sent.planes.iter().find(|plane| plane.0 == output.name).map(|plane| &plane.1);
    let Analysis { planes, waveform, .. } = analysis;
    planes.arrange(description);
    let channel = planes.channel.resize(size);
    patch_of(Output::CHANNEL).map(|patch| patch.unpack(channel, 0)).transpose()?;
    for &output in description.outputs.iter().chain([&Output::RESULT]) {
        let Some(slot) = planes.slot(output) else { continue };
        match patch_of(output).map(|patch| (patch, patch.sample)) {
            None => *slot = Default::default(),
            Some((patch, SampleType::U8)) => patch.unpack(u8::buffer_in(slot).resize(size), 0)?,
            Some((patch, SampleType::I16)) => patch.unpack(i16::buffer_in(slot).resize(size), 0)?,
            Some((patch, SampleType::F32)) => patch.unpack(f32::buffer_in(slot).resize(size), 0.0)?,
        }
    }
    let waveform = waveform.resize(if sent.waveform.is_some() { WAVEFORM_SIZE } else { Size::default() });
    sent.waveform.as_ref().map_or(Ok(()), |patch| patch.unpack(waveform, 0))
}

fn fill_picture(
    analysis: &mut Analysis,
    sent: &Findings,
    frame: FrameView<'_>,
    has_pixels: bool,
    other: Option<&Analysis>,
) -> io::Result<()> {
    let (patches, (matrix, range)) = &sent.picture;
    if has_pixels {
        let mut converted = needs_converting(frame.format()).then(Frame::default);
        converted
            .as_mut()
            .map(|planes| Cpu::new().extract_planes(frame.with_levels(analysis.levels), planes))
            .transpose()
            .map_err(invalid)?;
        analysis.picture = converted;
        return Ok(());
    }
    if patches.is_empty() {
        // A picture that is not on show is a blank, so that the frame's old bytes are never taken for it.
        let blank = || {
            FrameLayout::new(PixelFormat::Gray, frame.size())
                .ok()
                .map(|layout| Frame::new(layout, ColorSpace::JPEG))
        };
        analysis.picture = other.and_then(|other| other.picture.clone()).or_else(blank);
        return Ok(());
    }
    let block = frame.format().channel_block(Channel::U);
    let format = match (patches.len(), block.width, block.height) {
        (1, ..) => PixelFormat::Gray,
        (3, 1, 1) => PixelFormat::Yuv444,
        (3, 2, 1) => PixelFormat::Yuv422,
        (3, 2, 2) => PixelFormat::I420,
        _ => return Err(invalid("a picture has the wrong planes")),
    };
    let picture = analysis.picture.get_or_insert_default();
    picture.reshape(
        FrameLayout::new(format, frame.size()).map_err(invalid)?,
        ColorSpace { matrix: *matrix, range: *range },
    );
    picture
        .planes_mut()
        .zip(patches)
        .zip([0, 128, 128])
        .try_for_each(|((plane, patch), blank)| patch.unpack(plane, blank))
}
