//! Makes a [`Shot`] of a result, on the board.

use std::{io, time::Duration};

use super::{
    flow::Thrift,
    patch::{Curve, Patch, Sample, deflate},
    shot::{Findings, FrameFacts, Purpose, Refusal, Shot},
    wire::invalid,
};
use crate::{
    detectors::{AnyPlane, Look, Output},
    image::{Channel, Frame, FrameView, Plane, PlaneBuf, Rect, Size},
    kernels::{Cpu, Extreme},
    link::Viewport,
    pipeline::{Analysis, Error, Params, Processed},
};

/// The numbers by which the window knows a result.
#[derive(Clone, Copy)]
pub struct Serials {
    pub result: u64,
    pub job: u64,
    pub frame: u64,
}

pub struct Packing<'a> {
    pub purpose: Purpose,
    pub viewport: &'a Viewport,
    pub thrift: Thrift,
    /// Whether the window has this frame's own pixels already.
    pub has_frame: bool,
    /// How long the shot should take to arrive.
    pub transit: Duration,
}

fn refusal(error: &Error) -> Refusal {
    match error {
        Error::Gpu(_) => Refusal::Gpu(error.cause()),
        Error::Crashed(..) => Refusal::Crashed(error.cause()),
        _ => Refusal::Other(error.cause()),
    }
}

impl Packing<'_> {
    /// With `every_plane`, that analysis stands for the result's own, and there is no pinned one.
    pub fn shot(
        &self,
        result: &Processed,
        serials: Serials,
        every_plane: Option<&Analysis>,
    ) -> io::Result<Shot> {
        let (view, job) = (result.frame.view(), &result.job);
        let side = |params: &Params, outcome: Result<&Analysis, &Error>, wants_picture: bool| match outcome {
            Ok(analysis) => self.findings(params.recolor(view), params, analysis, wants_picture).map(Ok),
            Err(error) => Ok(Err(refusal(error))),
        };
        let wants_picture = self.purpose == Purpose::Preview
            && !self.has_frame
            && self.viewport.outputs.contains(&Output::PICTURE);
        let own = side(
            &job.params,
            every_plane.map_or(result.analysis.as_ref().map(|own| &***own), Ok),
            wants_picture,
        )?;
        let pinned = job.pinned.as_ref().zip(result.pinned.as_ref()).filter(|_| every_plane.is_none()).map(
            |(params, outcome)| {
                let colours = |params: &Params| (params.matrix, params.color_range, params.levels);
                side(
                    params,
                    outcome.as_ref().map(|pinned| &***pinned),
                    wants_picture && colours(params) != colours(&job.params),
                )
            },
        );
        let pixels = (self.purpose != Purpose::Preview && !self.has_frame).then(|| {
            let mut packed = Frame::default();
            packed.copy_from(view).map_err(invalid).and_then(|()| deflate([packed.bytes()]))
        });
        let age =
            result.frame.captured().map(|captured| captured.elapsed()).unwrap_or_default() + self.transit;
        Ok(Shot {
            purpose: self.purpose,
            serial: serials.result,
            job: serials.job,
            frame: FrameFacts {
                serial: serials.frame,
                index: result.frame.index(),
                time: result.frame.time(),
                age: age.as_micros().try_into().unwrap_or(u32::MAX),
                format: view.format(),
                size: view.size(),
                color: (view.color().matrix, view.color().range),
            },
            pixels: pixels.transpose()?,
            own,
            pinned: pinned.transpose()?,
            usual_ms: result.usual_ms,
            compared_ms: result.compared_ms,
            race: result.race.as_ref().map(|race| race.clone().map_err(|error| refusal(&error))),
            is_new_frame: result.is_new_frame,
        })
    }

    fn findings(
        &self,
        frame: FrameView<'_>,
        params: &Params,
        analysis: &Analysis,
        wants_picture: bool,
    ) -> io::Result<Findings> {
        let (block, mut planes) = (frame.format().channel_block(params.analysed_channel()), Vec::new());
        for (output, plane) in analysis.planes.iter() {
            let patch = match plane {
                AnyPlane::U8(plane) => self.plane(output, plane, block, analysis),
                AnyPlane::I16(plane) => self.plane(output, plane, block, analysis),
                AnyPlane::F32(plane) => self.plane(output, plane, block, analysis),
            };
            planes.extend(patch.transpose()?.map(|patch| (output.name.into(), patch)));
        }
        let picture = analysis.picture(frame).filter(|_| wants_picture);
        let color = picture.unwrap_or(frame).color();
        let waveform =
            Some(analysis.waveform.view()).filter(|waveform| waveform.size().area() > 0).map(|waveform| {
                Patch::jpeg(
                    waveform,
                    waveform.size().into(),
                    (self.thrift.coarsening.min(2.0) as u8, self.thrift.quality),
                    Curve::PLAIN,
                )
            });
        let extreme = |extreme: &Extreme<u8>| (extreme.value, extreme.count, extreme.locations.clone());
        Ok(Findings {
            levels: analysis.levels,
            counts: analysis.counts.into(),
            extremes: [&analysis.extremes.min, &analysis.extremes.max].map(extreme),
            found: analysis.found,
            points: analysis.corners.iter().map(|corner| (corner.point, corner.score)).collect(),
            numbers: analysis.numbers.iter().map(|(name, value)| (name.to_string(), value.clone())).collect(),
            sharpness: analysis.sharpness.flatten(),
            change: analysis.change.flatten(),
            gradient_counts: analysis.gradient_counts.map(Vec::from),
            waveform: waveform.transpose()?,
            picture: (
                picture.map(|picture| self.picture(picture)).transpose()?.unwrap_or_default(),
                (color.matrix, color.range),
            ),
            planes,
        })
    }

    /// The samples of `region` that are in view, counted from its corner, where each stands for a `block` of pixels.
    fn in_view(&self, region: Rect, block: Size) -> Option<Rect> {
        let part = self.viewport.part.map_or(region, |part| part.subsampled(block));
        let (left, top) = (part.x.max(region.x), part.y.max(region.y));
        let right = (part.x + part.size.width).min(region.x + region.size.width);
        let bottom = (part.y + part.size.height).min(region.y + region.size.height);
        (right > left && bottom > top)
            .then(|| Rect::new(left - region.x, top - region.y, right - left, bottom - top))
    }

    /// The shrink and the quality for samples that are wanted once in `pixels` of the screen, and stand for a `block`.
    fn coding(&self, pixels: f32, block: Size) -> (u8, u8) {
        let side = pixels * self.viewport.coarseness.max(1.0) * self.thrift.coarsening
            / block.width.min(block.height) as f32;
        (side.round().max(1.0) as u8, self.thrift.quality)
    }

    fn plane<T: Sample>(
        &self,
        output: Output,
        plane: Plane<'_, T>,
        block: Size,
        analysis: &Analysis,
    ) -> Option<io::Result<Patch>> {
        if self.purpose != Purpose::Preview {
            return Some(Patch::exact(plane));
        }
        let look = output.look().filter(|_| self.viewport.outputs.contains(&output))?;
        // A region that is out of view still gets a sample, so that its tile does not say that it is missing.
        let part = self.in_view(analysis.region, block).unwrap_or(Rect::new(0, 0, 1, 1));
        Some(match Curve::of(look, analysis.corners.first().map_or(1.0, |best| best.score)) {
            Some(curve) => Patch::jpeg(plane.region(part).ok()?, part, self.coding(1.0, block), curve),
            None => {
                // Marks keep their exact places, unless the link is very slow or they are much finer than the screen.
                let shrink = self.coding(0.35, block).0.max(self.thrift.coarsening as u8);
                Patch::marks(
                    analysis.planes.bytes(output)?.region(part).ok()?,
                    part,
                    shrink,
                    look == Look::GradedMarks,
                )
            }
        })
    }

    fn picture(&self, picture: FrameView<'_>) -> io::Result<Vec<Patch>> {
        let (format, mut samples) = (picture.format(), PlaneBuf::default());
        let patch = |(channel, pixels): (Channel, f32)| {
            let (whole, block) = (Rect::from(picture.channel_size(channel)), format.channel_block(channel));
            let part = self.in_view(whole, block).unwrap_or(whole);
            Cpu::new().extract_region(picture, channel, part, samples.resize(part.size)).map_err(invalid)?;
            Patch::jpeg(samples.view(), part, self.coding(pixels, block), Curve::PLAIN)
        };
        let channels = [(Channel::Y, 1.0), (Channel::U, 2.0), (Channel::V, 2.0)];
        channels.into_iter().filter(|each| format.has_channel(each.0)).map(patch).collect()
    }
}
