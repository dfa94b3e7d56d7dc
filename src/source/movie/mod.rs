//! MP4, MKV, H.264 and the like: the samples and times that the user's ffmpeg decodes from them.

pub(super) mod command;
mod decoder;
mod log;
pub(super) mod rtsp;
mod timeline;

use std::{io::Read, path::PathBuf, time::Duration};

use crossbeam_channel::Receiver;

use self::{command::Dialect, decoder::Decoder, timeline::Timeline};
use super::{
    Error, Kind, Mode, Outcome, Packet, Rate, Result, Source, SourceInfo,
    helper::{Helper, Wiring},
    picture::HDR_NOTICE,
};

/// A long file starts without its timeline, which it needs only to seek.
const WAIT_FOR_TIMELINE: Duration = Duration::from_secs(1);
/// Containers that state no rate claim that of their clock, such as 1000.
const GREATEST_CREDIBLE_FPS: f64 = 999.0;

pub(super) enum Input {
    File(PathBuf),
    Pipe(Box<dyn Read + Send>),
}

pub(super) struct Movie {
    info: SourceInfo,
    file: Option<PathBuf>,
    dialect: Dialect,
    decoder: Decoder,
    survey: Option<(Helper, Receiver<Timeline>)>,
    timeline: Option<Timeline>,
    /// The first frame's time by the movie's clock.
    first_seconds: Option<f64>,
    /// What that clock shows at the time 0, and the last frame's time.
    clock: (f64, Option<f64>),
    position: u64,
    /// Whether the decoder started at the beginning, so that the position is a count and its complaints are fair.
    is_counting: bool,
}

impl Movie {
    pub fn open(name: &str, input: Input) -> Result<Self> {
        let (file, wiring) = match input {
            Input::File(path) => (Some(path), Wiring::Output),
            Input::Pipe(pipe) => (None, Wiring::Fed(pipe)),
        };
        let (survey, dialect) = (file.as_deref().map(Timeline::survey).transpose()?, Dialect::installed()?);
        let mut decoder = Decoder::start(command::ffmpeg(dialect, file.as_deref(), None), wiring)?;
        let Some(first) = decoder.peek()? else {
            let complaint = decoder.complaint();
            return Err(refusal(decoder.first_error().or(complaint).unwrap_or_default()));
        };
        let mode = Mode::raw(first.layout, first.rate.filter(|rate| rate.fps() <= GREATEST_CREDIBLE_FPS));
        let info = SourceInfo::new(name, if file.is_some() { Kind::File } else { Kind::Pipe }, mode);
        let info = SourceInfo { notice: first.is_hdr.then(|| HDR_NOTICE.into()), ..info };
        let (first_seconds, clock) = (first.seconds, (first.seconds.unwrap_or(0.0), None));
        let mut movie = Self {
            info,
            file,
            dialect,
            decoder,
            survey,
            timeline: None,
            first_seconds,
            clock,
            position: 0,
            is_counting: true,
        };
        movie.await_timeline(WAIT_FOR_TIMELINE);
        Ok(movie)
    }

    fn await_timeline(&mut self, patience: Duration) {
        let Some(Ok(timeline)) = self.survey.as_ref().map(|survey| survey.1.recv_timeout(patience)) else {
            return;
        };
        let timeline = timeline.starting_at(self.first_seconds);
        self.info.frame_count.get_or_insert(timeline.frame_count());
        self.info.mode.rate = timeline.rate(self.info.mode.rate);
        (self.survey, self.timeline) = (None, Some(timeline));
    }

    /// The time from the first frame. Where the movie's clock starts again, this goes on.
    fn time_at(&mut self, seconds: f64) -> Option<Duration> {
        let (zero, last) = &mut self.clock;
        if let Some(last) = last.filter(|&last| seconds - *zero < last) {
            *zero = seconds - last - self.info.mode.rate.unwrap_or(Rate::USUAL).period().as_secs_f64();
        }
        Duration::try_from_secs_f64(*last.insert(seconds - *zero)).ok()
    }

    /// Starts a decoder at frame `index`, or else at the beginning.
    fn restart(&mut self, index: u64) -> Result<()> {
        self.clock = (self.first_seconds.unwrap_or(0.0), None);
        let command = |start| command::ffmpeg(self.dialect, self.file.as_deref(), start);
        for (timeline, start) in
            self.timeline.iter().flat_map(|it| it.starts(index).into_iter().map(move |start| (it, start)))
        {
            self.decoder = Decoder::start(command(Some(start)), Wiring::Output)?;
            if timeline.agrees(index, self.decoder.peek()?.and_then(|first| first.seconds)) {
                (self.position, self.is_counting) = (index, false);
                return Ok(());
            }
        }
        (self.decoder, self.position, self.is_counting) =
            (Decoder::start(command(None), Wiring::Output)?, 0, true);
        Ok(())
    }
}

/// Why ffmpeg gave no frame, from its first error.
fn refusal(error: String) -> Error {
    Error::Invalid(match &error {
        text if text.contains("not on whitelist") => {
            "ffmpeg takes it for a kind that is not opened: a playlist, or no video".into()
        }
        text if text.contains("matches no streams") || text.is_empty() => {
            "ffmpeg finds no video in it".into()
        }
        text if text.contains("Decoder (codec") || text.contains("no decoder found") => {
            format!("this ffmpeg has no decoder for its video: {text}")
        }
        text => format!("ffmpeg cannot read it: {text}"),
    })
}

impl Source for Movie {
    fn info(&self) -> SourceInfo {
        self.info.clone()
    }

    fn read(&mut self, packet: &mut Packet) -> Result<Outcome> {
        self.await_timeline(Duration::ZERO);
        let (frames, size) = (self.position, self.info.mode.size);
        if !self.dialect.keeps_sizes && self.decoder.peek()?.is_some_and(|next| next.layout.size() != size) {
            return Err(Error::invalid("the movie changes its size, which needs ffmpeg 4.4 or later"));
        }
        let Some(frame) = self.decoder.read(&mut packet.frame)? else {
            self.info.frame_count = self.file.as_ref().map(|_| frames);
            return match self.decoder.complaint().filter(|_| self.is_counting) {
                Some(complaint) => Err(Error::Cut { frames, detail: format!("ffmpeg says: {complaint}") }),
                None => Ok(Outcome::End),
            };
        };
        self.timeline.iter_mut().for_each(|timeline| timeline.verify(frames, frame.seconds));
        self.info.mode = Mode::raw(frame.layout, self.info.mode.rate);
        (packet.index, packet.time) = (frames, frame.seconds.and_then(|seconds| self.time_at(seconds)));
        self.position += 1;
        Ok(Outcome::Frame)
    }

    fn decodes(&self) -> bool {
        true
    }

    fn seek(&mut self, index: u64) -> Result<()> {
        if self.file.is_none() || index == self.position {
            return Ok(());
        }
        if index > 0 {
            self.await_timeline(Duration::MAX);
        }
        let last = self.info.frame_count.map_or(index, |count| index.min(count.saturating_sub(1)));
        if index < self.position
            || self.timeline.as_ref().is_some_and(|it| !it.is_straight_on(self.position, last))
        {
            self.restart(last)?;
        }
        let mut passed = Packet::default();
        while self.position < index && matches!(self.read(&mut passed), Ok(Outcome::Frame)) {}
        Ok(())
    }
}
