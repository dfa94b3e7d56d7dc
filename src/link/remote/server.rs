//! The board's side: runs a host for the window at the other end of a stream.

use std::{
    collections::VecDeque,
    io::{self, BufReader, Read, Write},
    mem::discriminant,
    path::{Path, PathBuf},
    sync::Arc,
    time::{Duration, Instant},
};

use crossbeam_channel::{Receiver, Sender, bounded, select, unbounded};

use super::{
    flow::{Flow, Load},
    pack::{Packing, Serials},
    shot::{Purpose, Shot},
    wire::{self, Batch, HEARTBEAT, Hello, LONGEST_SILENCE, Piece, Request, Start, invalid},
};
use crate::{
    export::{self, Claims, Recorder, Saves},
    link::{Command, Host, Link, Machine, Update, Viewport},
    pipeline::{Fault, Job, Params, Processed},
    source::Selection,
    telemetry::{Span, Step},
};

/// News waits this long for a picture to go with.
const NEWS_DELAY: Duration = Duration::from_millis(40);
/// A paused frame is sent exactly once its parameters have been left alone for this long.
const SETTLING: Duration = Duration::from_millis(150);
const PIECE_BYTES: usize = 1 << 16;
/// The results that the window may still be showing.
const REMEMBERED: usize = 12;
/// A slow link gets only the latest events of the timeline and the trend.
const MOST_EVENTS: usize = 200;

/// Serves until the window finishes or goes. Recordings go in `folder`.
pub fn serve(
    input: impl Read + Send + 'static,
    mut output: impl Write + Send + 'static,
    folder: PathBuf,
    is_stopped: impl Fn() -> bool,
) -> io::Result<()> {
    let Machine { levels, cores, folder: working, .. } = Machine::this_one();
    let levels = levels.iter().map(ToString::to_string).collect();
    wire::greet(&mut output)?;
    wire::write(
        &mut output,
        &Hello { levels, cores, folder: working.display().to_string(), detectors: wire::detectors() },
    )?;
    let mut input = BufReader::new(input);
    let unheard = |error| invalid(format!("no window spoke ({error}); `framescope --on HOST` starts this"));
    let Start { limit, recording } = wire::read(&mut input).map_err(unheard)?;

    // Neither is joined, as a dead link can block for ever.
    let ((heard, requests), (batches, unsent), (wrote, written)) =
        (unbounded(), unbounded::<Vec<u8>>(), bounded::<()>(0));
    std::thread::spawn(move || {
        loop {
            let request = wire::read(&mut input);
            if request.is_err() | heard.send((request, Instant::now())).is_err() {
                return;
            }
        }
    });
    std::thread::spawn(move || {
        let _until_the_end = wrote;
        unsent.iter().try_for_each(|bytes| output.write_all(&bytes).and_then(|()| output.flush()))
    });
    let saves = Saves::default();
    let (host, link) = Host::start(limit, saves.clone(), folder);
    yield_to_the_pipeline();
    let mut server = Server::new(link, saves.clone(), recording, batches);
    let ended = server.run(&requests, is_stopped);

    let summary = serde_json::to_value(host.finish()).ok();
    let updates = saves.finish().into_iter().map(outcome).collect();
    server.batches.send(wire::framed(&Batch { updates, summary, ..Batch::default() })?).ok();
    drop(server);
    written.recv_timeout(HEARTBEAT).ok();
    ended
}

/// Pictures are made in the time that the kernels leave over. Only Linux has a priority for one thread.
fn yield_to_the_pipeline() {
    #[cfg(target_os = "linux")]
    rustix::process::setpriority_process(Some(rustix::thread::gettid()), 5).ok();
}

fn outcome(outcome: Result<String, Arc<export::Error>>) -> Update {
    Update::Outcome(outcome.map_err(|error| error.to_string()))
}

/// An exact shot on its way.
struct Transfer {
    bytes: Vec<u8>,
    sent: usize,
    frame: u64,
    purpose: Purpose,
}

struct Server {
    link: Link,
    saves: Saves,
    /// Until the first source is opened.
    recording: Option<String>,
    batches: Sender<Vec<u8>>,
    flow: Flow,
    last_sent: Instant,
    news: Vec<Update>,
    jobs: VecDeque<(u64, Job)>,
    viewport: Viewport,
    paused: bool,
    /// The results that were sent last, oldest first.
    shown: VecDeque<(Serials, Processed)>,
    last_serials: Serials,
    /// What the last of them still needs, and from when.
    owed: Option<(Purpose, Instant)>,
    fetches: VecDeque<(Serials, Processed)>,
    transfer: Option<Transfer>,
    /// The frame whose own pixels the window has.
    delivered_frame: Option<u64>,
}

impl Server {
    fn new(link: Link, saves: Saves, recording: Option<String>, batches: Sender<Vec<u8>>) -> Self {
        let (now, (news, jobs, paused, shown, owed, fetches, transfer, delivered_frame)) =
            (Instant::now(), Default::default());
        Self {
            link,
            saves,
            recording,
            batches,
            news,
            jobs,
            paused,
            shown,
            owed,
            fetches,
            transfer,
            delivered_frame,
            flow: Flow::new(now),
            last_sent: now,
            viewport: Viewport { outputs: Vec::new(), part: None, coarseness: 1.0 },
            last_serials: Serials { result: 0, job: 0, frame: 0 },
        }
    }

    fn run(
        &mut self,
        requests: &Receiver<(io::Result<Request>, Instant)>,
        is_stopped: impl Fn() -> bool,
    ) -> io::Result<()> {
        let ((ring, bell), mut last_heard) = (bounded(1), Instant::now());
        self.link.on_update(move || ring.try_send(()).unwrap_or(()));
        // An empty batch measures the round trip.
        self.send(Batch::default(), Load::Light)?;
        while !is_stopped() {
            let first = select! {
                recv(requests) -> request => Some(request.map_err(invalid)?),
                recv(bell) -> _ => None,
                default(NEWS_DELAY) => None,
            };
            for (request, at) in first.into_iter().chain(requests.try_iter()) {
                last_heard = at;
                match request {
                    Ok(Request::Command(command)) => self.carry_out(command),
                    Ok(Request::Received) => self.note_answer(at),
                    Ok(Request::Alive) => {}
                    Ok(Request::Finish) => return Ok(()),
                    Err(error) if error.kind() == io::ErrorKind::UnexpectedEof => return Ok(()),
                    Err(error) => return Err(error),
                }
            }
            if last_heard.elapsed() > LONGEST_SILENCE {
                return Err(io::Error::other("the window has gone silent"));
            }
            while self.flow.has_room() && self.send_next()? {}
        }
        Ok(())
    }

    fn note_answer(&mut self, at: Instant) {
        if let Some((frame, duration)) = self.flow.answered(at) {
            self.link.send(Command::Report(vec![Span {
                step: Step::Send,
                frame,
                start: at - duration,
                duration,
            }]));
        }
    }

    fn carry_out(&mut self, command: Command) {
        match &command {
            Command::Open(selection) => self.start_recording(selection),
            Command::SetJob(job) => {
                self.jobs.drain(..self.jobs.len().saturating_sub(wire::OPEN_JOBS));
                self.jobs.push_back((self.jobs.back().map_or(1, |last| last.0 + 1), job.clone()));
            }
            Command::Show(viewport) => {
                self.viewport.clone_from(viewport);
                // A frame that stays on show needs the part that has come into view.
                self.owed = self.owed.map(|(_, since)| (Purpose::Preview, since));
            }
            &Command::Pause(paused) => self.paused = paused,
            Command::Fetch(serial) => {
                let wanted = self.shown.iter().find(|shown| shown.0.result == *serial).or(self.shown.back());
                self.fetches.extend(wanted.cloned());
            }
            _ => {}
        }
        if command.opens_source() {
            self.news.retain(|update| !update.is_about_source());
            (self.paused, self.owed) = (false, None);
            self.transfer.take_if(|transfer| transfer.purpose == Purpose::Exact);
        }
        self.link.send(command);
    }

    fn start_recording(&mut self, selection: &Selection) {
        let Some(name) = self.recording.take() else { return };
        let mut claims = Claims::default();
        selection.source.iter().for_each(|source| claims.protect_source(source));
        let params = self.jobs.back().map_or_else(Params::default, |job| job.1.params.clone());
        match claims
            .claim(Path::new(&name), Recorder::KIND)
            .and_then(|file| Recorder::start(file, &params, None))
        {
            Ok(recorder) => self.saves.open().recorder = Some(recorder),
            Err(error) => self.news.push(Update::Ended(Err(Fault(error.to_string())))),
        }
    }

    /// Sends what is most urgent, and returns whether there was anything.
    fn send_next(&mut self) -> io::Result<bool> {
        // A snapshot would never arrive if previews always went first.
        let is_fetching = !self.fetches.is_empty()
            || self.transfer.as_ref().is_some_and(|transfer| transfer.purpose == Purpose::Fetched);
        if !is_fetching {
            self.take_updates();
        }
        let (mut batch, mut load) = (Batch::default(), Load::Light);
        let is_owed = |purpose| self.owed.is_some_and(|owed| owed.0 == purpose);
        if let Some((serials, result)) =
            self.shown.back().filter(|_| is_owed(Purpose::Preview) && !is_fetching)
        {
            let (start, frame) = (Instant::now(), result.frame.index());
            (batch.preview, load) =
                (Some(self.pack(Purpose::Preview, *serials, result)?), Load::Preview(frame));
            self.link.send(Command::Report(vec![Span {
                step: Step::Encode,
                frame,
                start,
                duration: start.elapsed(),
            }]));
            self.shown.back_mut().into_iter().for_each(|shown| shown.1.is_new_frame = false);
            self.owed = Some((Purpose::Exact, Instant::now()));
            self.transfer = None;
        } else if let Some(piece) = self.next_piece()? {
            (batch.piece, load) = (Some(piece), Load::Piece);
        } else if self.last_sent.elapsed() < if self.news.is_empty() { HEARTBEAT } else { NEWS_DELAY } {
            return Ok(false);
        }
        batch.updates = std::mem::take(&mut self.news);
        self.send(batch, load).map(|()| true)
    }

    fn send(&mut self, batch: Batch, load: Load) -> io::Result<()> {
        let bytes = wire::framed(&Batch { source: self.link.opened, ..batch })?;
        self.last_sent = Instant::now();
        self.flow.sent(load, self.last_sent);
        self.batches.send(bytes).map_err(|_| io::ErrorKind::BrokenPipe.into())
    }

    /// Of several updates of one state, only the last is worth the link.
    fn take_updates(&mut self) {
        for update in self.link.receive().into_iter().chain(self.saves.news().into_iter().map(outcome)) {
            let earlier =
                self.news.iter_mut().find(|earlier| discriminant(*earlier) == discriminant(&update));
            match (update, earlier) {
                (Update::Result(result), _) => self.note_result(result),
                (Update::Events(new_events, new_points), Some(Update::Events(events, points))) => {
                    events.extend(new_events);
                    points.extend(new_points);
                    events.drain(..events.len().saturating_sub(MOST_EVENTS));
                    points.drain(..points.len().saturating_sub(MOST_EVENTS));
                }
                (
                    update @ (Update::Source(_)
                    | Update::Profile(_)
                    | Update::Probe(_)
                    | Update::Recording(Some(_))),
                    Some(earlier),
                ) => *earlier = update,
                (update, _) => self.news.push(update),
            }
        }
    }

    fn note_result(&mut self, result: Processed) {
        let Some(&(job, _)) = self.jobs.iter().rfind(|job| job.1 == *result.job) else { return };
        let is_same_frame = self.shown.back().is_some_and(|last| Arc::ptr_eq(&last.1.frame, &result.frame));
        let Serials { result: serial, frame, .. } = self.last_serials;
        self.last_serials = Serials { result: serial + 1, job, frame: frame + u64::from(!is_same_frame) };
        self.shown.drain(..self.shown.len().saturating_sub(REMEMBERED - 1));
        self.shown.push_back((self.last_serials, result));
        self.owed = Some((Purpose::Preview, Instant::now()));
    }

    fn pack(&self, purpose: Purpose, serials: Serials, result: &Processed) -> io::Result<Shot> {
        let (has_frame, thrift, transit) =
            (self.delivered_frame == Some(serials.frame), self.flow.thrift(), self.flow.transit());
        let whole = result.side(false).filter(|_| purpose == Purpose::Fetched);
        let whole = whole.and_then(|(params, shown)| export::every_plane(&result.frame, params, shown).ok());
        Packing { purpose, viewport: &self.viewport, thrift, has_frame, transit }.shot(
            result,
            serials,
            whole.as_ref(),
        )
    }

    fn next_piece(&mut self) -> io::Result<Option<Piece>> {
        if self.transfer.is_none() {
            let is_settled = self.paused
                && self.owed.is_some_and(|owed| owed.0 == Purpose::Exact && owed.1.elapsed() >= SETTLING);
            let fetch = self.fetches.pop_front().map(|fetch| (Purpose::Fetched, fetch));
            let exact = || Some((Purpose::Exact, self.shown.back().filter(|_| is_settled)?.clone()));
            let Some((purpose, (serials, result))) = fetch.or_else(exact) else { return Ok(None) };
            let bytes = wire::encode(&self.pack(purpose, serials, &result)?)?;
            self.transfer = Some(Transfer { bytes, sent: 0, frame: serials.frame, purpose });
        }
        let Some(Transfer { bytes, sent, frame, purpose }) = &mut self.transfer else { return Ok(None) };
        let start = std::mem::replace(sent, bytes.len().min(*sent + PIECE_BYTES));
        let piece = Piece {
            is_first: start == 0,
            is_last: *sent == bytes.len(),
            bytes: bytes[start..*sent].to_vec().into(),
        };
        if piece.is_last {
            self.owed.take_if(|owed| owed.0 == *purpose);
            (self.delivered_frame, self.transfer) = (Some(*frame), None);
        }
        Ok(Some(piece))
    }
}
