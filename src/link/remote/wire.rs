//! The messages on the stream: each is its length, and then MessagePack.

use std::{
    io::{self, BufRead, Read, Write},
    time::Duration,
};

use serde::{Deserialize, Serialize, de::DeserializeOwned};
use serde_bytes::ByteBuf;

use super::shot::Shot;
use crate::{
    detectors::Detector,
    link::{Command, Update},
    pipeline::RunLimit,
};

/// What the server's first line starts with. A login script may print anything before it.
const GREETING: &str = "framescope link ";
/// It goes up whenever a message changes.
const VERSION: &str = "1";
const MOST_CHATTER: u64 = 1 << 20;
const LONGEST_MESSAGE: u32 = 32 << 20;
/// No message nests nearly this deep.
const DEEPEST: usize = 24;

/// The jobs that may still have a result coming. A dragged slider makes one for each paint.
pub const OPEN_JOBS: usize = 1024;
/// Each side says something this often.
pub const HEARTBEAT: Duration = Duration::from_millis(500);
/// A side that has heard nothing for this long takes the other to be gone.
pub const LONGEST_SILENCE: Duration = Duration::from_secs(6);

/// The server's first message.
#[derive(Serialize, Deserialize)]
pub struct Hello {
    pub levels: Vec<String>,
    pub cores: usize,
    pub folder: String,
    pub detectors: Vec<String>,
}

/// Each detector's name with those of its parameters and outputs, which both sides must agree on.
pub fn detectors() -> Vec<String> {
    let describe = |detector: Detector| {
        let description = detector.description();
        let parameters = description.parameters.iter().map(|parameter| parameter.info().key);
        let names = parameters.chain(description.outputs.iter().map(|output| output.name));
        format!("{detector} ({})", crate::text::list(names))
    };
    Detector::all().into_iter().map(describe).collect()
}

/// The window's first message.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Start {
    pub limit: RunLimit,
    /// A file on the board to record the first source to.
    pub recording: Option<String>,
}

#[derive(Serialize, Deserialize)]
#[allow(clippy::large_enum_variant, reason = "only a few are ever queued")]
pub enum Request {
    Command(Command),
    /// The oldest batch on its way has come.
    Received,
    Alive,
    Finish,
}

#[derive(Default, Serialize, Deserialize)]
pub struct Batch {
    /// How many sources had been opened on this connection.
    pub source: u64,
    pub updates: Vec<Update>,
    pub preview: Option<Shot>,
    pub piece: Option<Piece>,
    /// In the last batch: the run's JSON.
    pub summary: Option<serde_json::Value>,
}

/// A part of an exact [`Shot`], which is sent in pieces so that a newer preview can overtake it.
#[derive(Serialize, Deserialize)]
pub struct Piece {
    pub is_first: bool,
    pub is_last: bool,
    pub bytes: ByteBuf,
}

pub fn invalid(what: impl ToString) -> io::Error {
    io::Error::new(io::ErrorKind::InvalidData, what.to_string())
}

pub fn encode(message: &impl Serialize) -> io::Result<Vec<u8>> {
    // With names, as the parameters are flattened into one map.
    rmp_serde::to_vec_named(message).map_err(invalid)
}

pub fn decode<T: DeserializeOwned>(bytes: &[u8]) -> io::Result<T> {
    let mut deserializer = rmp_serde::Deserializer::from_read_ref(bytes);
    deserializer.set_max_depth(DEEPEST);
    T::deserialize(&mut deserializer).map_err(invalid)
}

/// A message as it stands on the stream.
pub fn framed(message: &impl Serialize) -> io::Result<Vec<u8>> {
    let bytes = encode(message)?;
    let length = u32::try_from(bytes.len()).ok().filter(|&length| length <= LONGEST_MESSAGE);
    Ok([&length.ok_or_else(|| invalid("a result is too large for the link"))?.to_le_bytes()[..], &bytes]
        .concat())
}

pub fn write(output: &mut impl Write, message: &impl Serialize) -> io::Result<()> {
    output.write_all(&framed(message)?).and_then(|()| output.flush())
}

/// Memory is taken only as the bytes come, whatever length was claimed.
pub fn read<T: DeserializeOwned>(input: &mut impl Read) -> io::Result<T> {
    let (mut length, mut bytes) = ([0; 4], Vec::new());
    input.read_exact(&mut length)?;
    let length = Some(u32::from_le_bytes(length)).filter(|&length| length <= LONGEST_MESSAGE);
    let length = length.ok_or_else(|| invalid("a message is too long"))?;
    if input.take(length.into()).read_to_end(&mut bytes)? < length as usize {
        return Err(io::ErrorKind::UnexpectedEof.into());
    }
    decode(&bytes)
}

pub fn greet(output: &mut impl Write) -> io::Result<()> {
    write!(output, "\n{GREETING}{VERSION}\n")
}

/// Reads up to the end of the greeting. Returns whether it is that of this version, or nothing if none came.
pub fn await_greeting(input: &mut impl BufRead) -> Option<bool> {
    let mut lines = input.take(MOST_CHATTER).split(b'\n').map_while(Result::ok);
    lines.find_map(|line| line.strip_prefix(GREETING.as_bytes()).map(|version| version == VERSION.as_bytes()))
}
