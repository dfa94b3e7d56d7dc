//! The window's side: passes commands to a board, and connects again when the link drops.

use std::{io, thread::JoinHandle, time::Duration};

use crossbeam_channel::{Sender, after, bounded, never, select};
use serde_json::Value;

use super::{
    line::{Connect, Connection, Failure, Line},
    receiver::tame_text,
    standing::Standing,
    wire::{HEARTBEAT, LONGEST_SILENCE, Request, Start},
};
use crate::{
    kernels::{MAX_THREADS, SimdLevel},
    link::{Command, FarEnd, Link, Machine, Update},
    pipeline::Fault,
    telemetry::EventSink,
};

const RETRY: Duration = Duration::from_secs(1);

/// How a run on a board ended.
#[derive(Default)]
pub struct Ending {
    /// Its JSON, unless the link had gone.
    pub summary: Option<Value>,
    /// How the board's saves went.
    pub outcomes: Vec<Result<String, String>>,
}

/// The board's end, for whoever ends the process.
pub struct Board {
    running: Sender<()>,
    thread: JoinHandle<Ending>,
}

impl Board {
    /// Waits for the first connection, which may ask for a password. The run's events also go to `trace`.
    pub fn connect(
        host: &str,
        connect: impl FnMut() -> Result<Connection, Failure> + Send + 'static,
        start: Start,
        trace: Option<EventSink>,
    ) -> Result<(Self, Link), Failure> {
        let (mut connect, (running, stopped)) = (Box::new(connect) as Connect, bounded(0));
        let (line, hello) = Line::open(host, &mut connect, &start, &never())?;
        let levels =
            hello.levels.iter().take(8).filter_map(|name| SimdLevel::of_any_cpu(name).ok()).collect();
        let (cores, folder) = (hello.cores.clamp(1, MAX_THREADS), tame_text(&hello.folder).into());
        let (link, far_end) = Link::to(Machine { host: Some(host.into()), levels, cores, folder });
        let client = Client {
            host: host.into(),
            connect,
            start,
            far_end,
            stopped,
            trace,
            standing: Standing::default(),
            ending: Ending::default(),
        };
        Ok((Self { running, thread: std::thread::spawn(|| client.run(line)) }, link))
    }

    /// Has the board finish its saves and end.
    pub fn finish(self) -> Ending {
        drop(self.running);
        self.thread.join().unwrap_or_default()
    }
}

struct Client {
    host: String,
    connect: Connect,
    start: Start,
    far_end: FarEnd,
    /// Disconnects when it is time to finish.
    stopped: crossbeam_channel::Receiver<()>,
    trace: Option<EventSink>,
    standing: Standing,
    ending: Ending,
}

impl Client {
    fn run(mut self, mut line: Line) -> Ending {
        // A recording is not started twice.
        self.start.recording = None;
        loop {
            let lost = self.converse(&line);
            let (unanswered, closed) = (line.asked.lock().unanswered_fetches(), (line.close)());
            let Err(error) = lost else { return self.ending };
            let failure = match error.kind() {
                io::ErrorKind::InvalidData => Failure {
                    message: format!(
                        "{} sent what cannot be right: {}",
                        self.host,
                        tame_text(&error.to_string())
                    ),
                    may_pass: false,
                },
                io::ErrorKind::TimedOut => Failure { message: "it has gone silent".into(), may_pass: true },
                _ => Failure { may_pass: true, ..closed },
            };
            (0..unanswered).for_each(|_| self.tell(Update::Fetched(Err("the link was lost".into()))));
            // The board ends a recording when the link goes, and keeps it.
            self.tell(Update::Recording(None));
            self.tell(Update::Kernels(Vec::new()));
            let Some(again) = self.reconnect(failure) else { return self.ending };
            line = again;
        }
    }

    fn tell(&self, update: Update) {
        self.far_end.outlet.send(None, update);
    }

    fn reconnect(&mut self, mut failure: Failure) -> Option<Line> {
        loop {
            // Nobody may be there to see a notice, and the run's figures would have a hole.
            if self.start.limit.is_set() || !failure.may_pass {
                self.tell(Update::Ended(Err(Fault(format!(
                    "the link to {} was lost: {failure}",
                    self.host
                )))));
                return None;
            }
            self.tell(Update::Link(Some(format!("The link to {} was lost ({failure}). Connecting again; any password is asked for in the terminal.", self.host))));
            self.stopped.recv_timeout(RETRY).err().filter(|error| error.is_timeout())?;
            let opened = Line::open(&self.host, &mut self.connect, &self.start, &self.stopped);
            for command in self.far_end.commands.try_iter().collect::<Vec<_>>() {
                self.standing.note(&command);
                matches!(command, Command::Fetch(_))
                    .then(|| self.tell(Update::Fetched(Err("the link was lost".into()))));
            }
            match opened {
                Ok((line, _)) => {
                    self.standing.replay(&line);
                    self.tell(Update::Link(None));
                    return Some(line);
                }
                Err(next) => failure = next,
            }
        }
    }

    /// Returns once the board has finished, or the link has failed.
    fn converse(&mut self, line: &Line) -> io::Result<()> {
        // The board counts from the one source that a new connection is told of.
        let earlier_sources = self.standing.opened.saturating_sub(1);
        let (mut stopped, mut commands, mut beat) =
            (self.stopped.clone(), self.far_end.commands.clone(), after(HEARTBEAT));
        let mut is_finishing = false;
        loop {
            select! {
                recv(commands) -> command => match command {
                    Ok(command) => {
                        self.standing.note(&command);
                        line.send(command);
                    }
                    Err(_) => commands = never(),
                },
                recv(line.deliveries) -> delivery => {
                    let (source, updates, summary) = match delivery.unwrap_or(Err(io::ErrorKind::UnexpectedEof.into())) {
                        Err(_) if is_finishing => return Ok(()),
                        delivery => delivery?,
                    };
                    if is_finishing && summary.is_some() {
                        let outcome = |update| if let Update::Outcome(outcome) = update { Some(self.on_board(outcome)) } else { None };
                        self.ending = Ending { summary, outcomes: updates.into_iter().filter_map(outcome).collect() };
                        return Ok(());
                    }
                    updates.into_iter().for_each(|update| self.pass_on(earlier_sources.saturating_add(source), update, line));
                }
                recv(stopped) -> _ => {
                    (stopped, is_finishing) = (never(), true);
                    line.requests.send(Request::Finish).ok();
                }
                recv(beat) -> _ => {
                    beat = after(HEARTBEAT);
                    line.requests.send(Request::Alive).ok();
                    if line.last_heard.lock().elapsed() > LONGEST_SILENCE {
                        return if is_finishing { Ok(()) } else { Err(io::ErrorKind::TimedOut.into()) };
                    }
                }
            }
        }
    }

    fn on_board(&self, outcome: Result<String, String>) -> Result<String, String> {
        let placed = |text: String| format!("On {}: {text}", self.host);
        outcome.map(placed).map_err(placed)
    }

    fn pass_on(&mut self, source: u64, update: Update, line: &Line) {
        let FarEnd { outlet, newest, .. } = &self.far_end;
        match update {
            Update::Result(result) => {
                let is_new_frame = result.is_new_frame;
                self.standing.shown = result.frame.index();
                if newest.post((source, result)).is_some_and(|old| is_new_frame && old.1.is_new_frame) {
                    line.send(Command::CountUnshown(1));
                }
                outlet.wake();
            }
            Update::Outcome(outcome) => outlet.send(None, Update::Outcome(self.on_board(outcome))),
            update => {
                if let (Update::Events(events, _), Some(trace)) = (&update, &self.trace) {
                    events.iter().cloned().for_each(|event| trace(event));
                }
                outlet.send(update.is_about_source().then_some(source), update);
            }
        }
    }
}
