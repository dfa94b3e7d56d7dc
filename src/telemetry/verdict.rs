//! What limits the frame rate, and what to try.

use serde::Serialize;

use super::{Conditions, Profile, Step};
use crate::source::Kind;

/// A step that passes on less than this share of what it is given is holding frames back.
const KEEPING_UP: f64 = 0.95;

/// The part of the way that sets the frame rate.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Limit {
    /// Every frame that comes is shown.
    #[default]
    Source,
    /// MJPEG decoding.
    Decode,
    /// The kernels.
    Processing,
    /// The window.
    Display,
}

impl Profile {
    /// An outage lowers the average rate, which would otherwise be put down to the light or the mode.
    pub(super) fn name_outages(&mut self, kind: Option<Kind>) {
        let advice = match kind {
            Some(Kind::Camera) => "check its cable and its power",
            Some(Kind::File) => "that was when it was recorded",
            _ => "look at the program or the link that feeds it",
        };
        let outages = format!("The source had {}: {advice}.", self.outages);
        self.verdict =
            if self.limited_by == Limit::Source { outages } else { format!("{} {outages}", self.verdict) };
    }

    fn median(&self, step: Step) -> f64 {
        self.timings.get(&step).map_or(0.0, |spread| spread.median_ms)
    }

    /// `busy` is the share of the time that processing and each decoder spent working.
    pub(super) fn judge(
        &self,
        processed_fps: f64,
        busy: f64,
        decoders: f64,
        conditions: &Conditions<'_>,
    ) -> (Limit, String) {
        let kind = conditions.source.map_or(Kind::Pipe, |info| info.kind);
        let (decode, processing, offered) =
            (self.median(Step::Decode), self.median(Step::Processing), self.source_fps);
        let capacity = 1000.0 / (decode / decoders + processing).max(1e-6);
        // Frames also go missing when they come in bursts, which is no fault of the thread that takes them.
        let overloaded = processed_fps < KEEPING_UP * offered && busy > 0.6;
        let behind = format!("too slow for the source's {offered:.0} fps");
        if let race @ 0.001.. = self.median(Step::Race)
            && overloaded
        {
            return (
                Limit::Processing,
                format!("The race takes {race:.1} ms a frame, so some are left out."),
            );
        }
        if overloaded && decode / decoders > processing {
            let advice = "try an uncompressed format or a smaller size";
            return (Limit::Decode, format!("Decoding takes {decode:.1} ms a frame, {behind}: {advice}."));
        }
        if overloaded {
            let advice = "try a smaller size or region, more threads, or fewer views";
            return (
                Limit::Processing,
                format!("Processing takes {processing:.1} ms a frame, {behind}: {advice}."),
            );
        }
        if self.fps < KEEPING_UP * processed_fps.min(offered) && self.lost.display > 0 {
            let advice = "try fewer tiles, a smaller window, or a faster screen";
            let shown = self.fps;
            return (
                Limit::Display,
                format!("The display shows {shown:.0} of {processed_fps:.0} frames a second: {advice}."),
            );
        }
        let verdict = match self.nominal_fps.filter(|nominal| offered < 0.9 * nominal) {
            _ if offered == 0.0 => "The source has not given enough frames to tell.".into(),
            Some(nominal) => {
                let advice = match kind {
                    Kind::Camera if self.lost.driver * 10 > self.captured => {
                        "its driver loses frames, so try a smaller mode or another port"
                    }
                    Kind::Camera => "add light, or turn off its exposure auto priority (dynamic frame rate)",
                    Kind::Pipe => "look at the program or the link that feeds the pipe",
                    Kind::File if conditions.keeps_recorded_times => "that is how it was recorded",
                    Kind::File | Kind::Synthetic => "it cannot be read any faster at this size",
                };
                format!("The source gives {offered:.1} of its nominal {nominal:.0} fps: {advice}.")
            }
            None => format!(
                "The source sets the pace at {offered:.0} fps, and processing has room for {capacity:.0}: try a faster mode."
            ),
        };
        (Limit::Source, verdict)
    }
}
