//! One connection to a board: the greeting, and a thread for each direction.

use std::{
    io::{self, BufReader, Read, Write},
    sync::Arc,
    time::{Duration, Instant},
};

use crossbeam_channel::{Sender, bounded, select, unbounded};
use parking_lot::Mutex;
use serde_json::Value;

use super::{
    receiver::{Asked, Receiver},
    wire::{self, Batch, Hello, Request, Start},
};
use crate::link::{Command, Update};

/// As long as sshd waits for a password.
const LONGEST_LOGIN: Duration = Duration::from_secs(120);

/// A stream to a program that should be `framescope serve`.
pub struct Connection {
    pub input: Box<dyn Read + Send>,
    pub output: Box<dyn Write + Send>,
    /// Ends it, and says why it had failed.
    pub close: Box<dyn FnOnce() -> Failure + Send>,
}

/// Why there is no link, and what to do.
#[derive(Debug, thiserror::Error)]
#[error("{message}")]
pub struct Failure {
    pub message: String,
    /// Whether trying again could help.
    pub may_pass: bool,
}

pub type Connect = Box<dyn FnMut() -> Result<Connection, Failure> + Send>;

/// Notes when bytes last came, so that a large message on a slow link is not taken for silence.
struct Watched(Box<dyn Read + Send>, Arc<Mutex<Instant>>);

impl Read for Watched {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.0.read(buffer).inspect(|_| *self.1.lock() = Instant::now())
    }
}

/// What came in one batch: the number of its source, its updates, and the summary if it is the last.
type Delivery = io::Result<(u64, Vec<Update>, Option<Value>)>;

/// Closing it ends both of its threads.
pub struct Line {
    pub requests: Sender<Request>,
    pub deliveries: crossbeam_channel::Receiver<Delivery>,
    pub asked: Arc<Mutex<Asked>>,
    pub last_heard: Arc<Mutex<Instant>>,
    pub close: Box<dyn FnOnce() -> Failure + Send>,
}

impl Line {
    pub fn open(
        host: &str,
        connect: &mut Connect,
        start: &Start,
        stopped: &crossbeam_channel::Receiver<()>,
    ) -> Result<(Self, Hello), Failure> {
        let Connection { input, mut output, close } = connect()?;
        let ((requests, unsent), (deliver, deliveries), (greet, greeted)) =
            (unbounded(), bounded(2), bounded(1));
        let (asked, last_heard) = (Arc::<Mutex<Asked>>::default(), Arc::new(Mutex::new(Instant::now())));
        let (mut input, answers, questions) =
            (BufReader::new(Watched(input, Arc::clone(&last_heard))), requests.clone(), Arc::clone(&asked));
        std::thread::spawn(move || {
            let greeting = wire::await_greeting(&mut input);
            greet
                .send(greeting.map(|is_ours| is_ours.then(|| wire::read::<Hello>(&mut input).ok()).flatten()))
                .ok();
            let mut receiver = Receiver::default();
            loop {
                let delivery = wire::read(&mut input).and_then(|mut batch: Batch| {
                    answers.send(Request::Received).ok();
                    let (source, summary) = (batch.source, batch.summary.take());
                    Ok((source, receiver.updates(batch, &questions)?, summary))
                });
                if delivery.is_err() | deliver.send(delivery).is_err() {
                    return;
                }
            }
        });
        let greeting = select! {
            recv(greeted) -> greeting => greeting.ok().flatten(),
            recv(stopped) -> _ => None,
            default(LONGEST_LOGIN) => None,
        };
        let lacking =
            |hello: &Hello| wire::detectors().into_iter().find(|own| !hello.detectors.contains(own));
        let mismatch = match greeting {
            None => return Err(close()),
            Some(None) => "is another version".into(),
            Some(Some(hello)) => match lacking(&hello) {
                Some(detector) => format!("lacks the detector {detector}"),
                None => {
                    let start = start.clone();
                    std::thread::spawn(move || {
                        wire::write(&mut output, &start)?;
                        unsent.iter().try_for_each(|request| wire::write(&mut output, &request))
                    });
                    return Ok((Self { requests, deliveries, asked, last_heard, close }, hello));
                }
            },
        };
        close();
        let message = format!(
            "the program on {host} {mismatch}; install there what runs here, or name it with --remote-program"
        );
        Err(Failure { message, may_pass: false })
    }

    pub fn send(&self, command: Command) {
        self.asked.lock().note(&command);
        self.requests.send(Request::Command(command)).ok();
    }
}
