//! The window's side of the link: what it has asked of the pipeline, and the latest that it has heard.

use std::time::{Duration, Instant};

use super::{timeline::Timeline, trend::Trend};
use crate::{
    bench::Comparison,
    export::Recorded,
    link::{Command, Link, Machine, ProbeAt, SourceState, Update, Viewport},
    pipeline::{Job, Probe, Processed},
    source::{Kind, Request, Selection, Spec, camera::Setting},
    telemetry::{Profile, Span, Step},
};

/// The scalar kernels are slow, and take a core from the pipeline while they run.
const KERNELS_INTERVAL: Duration = Duration::from_secs(3);

/// What is known of the source that is open.
#[derive(Default)]
pub struct Current {
    /// As the user named it.
    pub spec: Spec,
    pub request: Request,
    pub paused: bool,
    pub state: SourceState,
    pub latest: Option<Processed>,
    pub profile: Profile,
    pub timeline: Timeline,
    pub trend: Trend,
    pub probe: Option<Probe>,
    is_unpainted: bool,
    /// eframe says what a pass cost only when the next one starts. This is its layout, and its frame's capture.
    last_pass: Option<(Span, Option<Instant>)>,
}

impl Current {
    pub fn kind(&self) -> Option<Kind> {
        self.state.info.as_ref().map(|info| info.kind)
    }

    pub fn shown(&self) -> Option<u64> {
        self.latest.as_ref().map(|latest| latest.frame.index())
    }
}

/// Something that is asked for and comes later.
#[derive(Default)]
pub enum Answer<T> {
    #[default]
    Unasked,
    Awaited,
    Given(T),
}

pub struct Live {
    link: Link,
    pub source: Current,
    /// Counts results, so that each is uploaded once.
    pub generation: u64,
    /// How far the recording has got, and when it began.
    pub recording: Option<(Recorded, Instant)>,
    pub last_recording: Option<String>,
    pub cameras: Vec<(String, String)>,
    pub gpu: Answer<Result<String, String>>,
    pub kernels: Vec<Comparison>,
    /// When the kernels were last timed, and on which result.
    kernels_timed: Answer<Instant>,
    kernels_generation: u64,
    job: Option<Job>,
    probing: Option<ProbeAt>,
    viewport: Option<Viewport>,
    /// What is wrong with the link to a board.
    pub link_trouble: Option<String>,
}

impl Live {
    pub fn new(link: Link) -> Self {
        let (source, generation, recording, last_recording, cameras, gpu) = Default::default();
        let (kernels, kernels_timed, kernels_generation, job, probing) = Default::default();
        Self {
            link,
            source,
            generation,
            recording,
            last_recording,
            cameras,
            gpu,
            kernels,
            kernels_timed,
            kernels_generation,
            job,
            probing,
            viewport: None,
            link_trouble: None,
        }
    }

    pub fn machine(&self) -> &Machine {
        &self.link.machine
    }

    /// What would open the source as it is now, from any folder of its machine.
    pub fn selection(&self) -> Selection {
        let Current { spec, request, state, .. } = &self.source;
        let source = Some(spec.clone().seen_from(&self.machine().folder));
        Selection { source, request: *request, controls: Setting::of_changed(&state.controls) }
    }

    /// Takes in the updates, and passes on those that the window has to act on.
    pub fn receive(&mut self) -> Vec<Update> {
        let mut news = Vec::new();
        for update in self.link.receive() {
            let source = &mut self.source;
            match update {
                Update::Result(result) => {
                    source.is_unpainted |= result.is_new_frame;
                    // The figures of another region or channel are on another scale.
                    let subject = |result: &Processed| {
                        (
                            result.job.params.roi,
                            result.job.params.analysed_channel(),
                            result.job.params.detector,
                        )
                    };
                    if source.latest.as_ref().is_some_and(|last| subject(last) != subject(&result)) {
                        source.trend = Trend::default();
                    }
                    (source.latest, self.generation) = (Some(result.clone()), self.generation + 1);
                    news.insert(0, Update::Result(result));
                }
                Update::Source(state) => source.state = state,
                Update::Profile(profile) => source.profile = profile,
                Update::Events(events, points) => {
                    source.timeline.extend(events);
                    source.trend.extend(points);
                }
                Update::Probe(probe) => source.probe = probe,
                Update::Recording(recording) => {
                    let (path, progress) = recording.unzip();
                    let began = self.recording.map_or_else(Instant::now, |(_, began)| began);
                    self.recording = progress.map(|progress| (progress, began));
                    self.last_recording = path.or(self.last_recording.take());
                }
                Update::Cameras(cameras) => self.cameras = cameras,
                Update::Gpu(adapter) => self.gpu = Answer::Given(adapter),
                Update::Kernels(kernels) => {
                    (self.kernels, self.kernels_timed) = (kernels, Answer::Given(Instant::now()))
                }
                Update::Link(trouble) => self.link_trouble = trouble,
                Update::Fetched(_) | Update::Program(_) | Update::Outcome(_) | Update::Ended(_) => {
                    news.push(update)
                }
            }
        }
        news
    }

    /// Sends `command`, unless it would change nothing.
    pub fn send(&mut self, command: Command) {
        fn differs<T: PartialEq + Clone>(kept: &mut T, new: &T) -> bool {
            (kept != new).then(|| kept.clone_from(new)).is_some()
        }
        let is_news = match &command {
            Command::Open(selection) => {
                self.source =
                    Current { spec: selection.spec(), request: selection.request, ..Current::default() };
                // The GPU may have failed only on the last source's size.
                if matches!(self.gpu, Answer::Given(Err(_))) {
                    self.gpu = Answer::Unasked;
                }
                true
            }
            Command::SetJob(job) => differs(&mut self.job, &Some(job.clone())),
            Command::Show(viewport) => {
                self.link.machine.host.is_some() && differs(&mut self.viewport, &Some(viewport.clone()))
            }
            &Command::ChangeMode(request) => {
                self.source = Current { spec: self.source.spec.clone(), request, ..Current::default() };
                true
            }
            Command::Probe(at) => differs(&mut self.probing, at),
            Command::Pause(paused) => differs(&mut self.source.paused, paused),
            Command::FindGpu if matches!(self.gpu, Answer::Unasked) => {
                self.gpu = Answer::Awaited;
                true
            }
            Command::TimeKernels if self.kernels_due_in() == Some(Duration::ZERO) => {
                (self.kernels_timed, self.kernels_generation) = (Answer::Awaited, self.generation);
                true
            }
            Command::FindGpu | Command::TimeKernels => false,
            Command::ResetStatistics => {
                self.source.timeline = Timeline::default();
                true
            }
            _ => true,
        };
        if is_news {
            self.link.send(command);
        }
    }

    /// How soon the kernels may be timed again, if there is a new result to time them on.
    pub fn kernels_due_in(&self) -> Option<Duration> {
        match self.kernels_timed {
            _ if self.source.latest.is_none() || self.kernels_generation == self.generation => None,
            Answer::Unasked => Some(Duration::ZERO),
            Answer::Awaited => None,
            Answer::Given(then) => Some(KERNELS_INTERVAL.saturating_sub(then.elapsed())),
        }
    }

    /// Reports this pass's own times, and those of painting the pass before, which took `last_cost` in all.
    pub fn report_pass(&mut self, start: Instant, upload: Duration, last_cost: Duration) {
        let (own, source, mut spans) = (start.elapsed(), &mut self.source, Vec::new());
        if let Some((pass, captured)) = source.last_pass.take() {
            let (laid_out, painting) = (pass.start + pass.duration, last_cost.saturating_sub(pass.duration));
            spans.push(Span { step: Step::Paint, start: laid_out, duration: painting, ..pass });
            spans.extend(captured.map(|start| Span {
                step: Step::Age,
                start,
                duration: laid_out + painting - start,
                ..pass
            }));
        }
        if let Some(latest) = source.latest.as_ref().filter(|_| std::mem::take(&mut source.is_unpainted)) {
            let pass = Span { step: Step::Interface, frame: latest.frame.index(), start, duration: own };
            let interface = own.saturating_sub(upload);
            spans.push(Span { duration: interface, ..pass });
            spans.push(Span { step: Step::Upload, start: start + interface, duration: upload, ..pass });
            source.last_pass = Some((pass, latest.frame.captured()));
        }
        if !spans.is_empty() {
            self.link.send(Command::Report(spans));
        }
    }
}
