//! A board in this process, and streams that a board should never send.

use std::{
    io::{self, Read},
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
    },
};

use parking_lot::Mutex;

use super::{
    Board, HostName, Start,
    line::{Connection, Failure},
    read_all, serve,
};
use crate::{
    common::program::*,
    detectors::Output,
    link::{Command, Link, Update, Viewport},
    pipeline::{Job, Params, Wanted},
    source::Selection,
};

/// The way to a board on threads of this process. It keeps what the board sends, and can be cut or slowed.
#[derive(Clone, Default)]
pub struct Cable {
    pub is_cut: Arc<AtomicBool>,
    pub is_slow: Arc<AtomicBool>,
    heard: Arc<Mutex<Vec<u8>>>,
}

struct Tapped(io::PipeReader, Cable);

impl Read for Tapped {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let length = self
            .0
            .read(buffer)
            .map(|length| if self.1.is_cut.load(Ordering::Relaxed) { 0 } else { length })?;
        if self.1.is_slow.load(Ordering::Relaxed) {
            std::thread::sleep(std::time::Duration::from_millis(150));
        }
        self.1.heard.lock().extend(&buffer[..length]);
        Ok(length)
    }
}

impl Cable {
    pub fn plug_in(&self, folder: std::path::PathBuf) -> (Board, Link) {
        let (cable, cut) = (self.clone(), || Failure { message: "it was cut".into(), may_pass: true });
        let connect = move || {
            let ((input, sent), (received, output), folder) =
                (io::pipe().unwrap(), io::pipe().unwrap(), folder.clone());
            std::thread::spawn(|| serve(received, sent, folder, || false));
            Ok(Connection {
                input: Box::new(Tapped(input, cable.clone())),
                output: Box::new(output),
                close: Box::new(cut),
            })
        };
        Board::connect("board", connect, Start::default(), None).unwrap()
    }
}

/// All that a board sends of a small frame: previews, the exact planes, and a snapshot's.
fn real_stream() -> Vec<u8> {
    let (cable, scratch) = (Cable::default(), Scratch::new());
    let (board, mut link) = cable.plug_in(scratch.path(""));
    let wanted = Wanted::first_screen().with(Output::RESULT);
    link.send(Command::SetJob(Job { params: Params::default(), pinned: Some(Params::default()), wanted }));
    link.send(Command::Show(Viewport { outputs: Output::viewable(), part: None, coarseness: 2.0 }));
    link.send(Command::Open(Selection::new(spec("demo"), request("nv12", "40x24"))));
    let mut until = |command: Command, is_wanted: fn(&Update) -> bool| {
        link.send(command);
        wait_until("the board", || link.receive().iter().any(is_wanted));
    };
    until(Command::ListCameras, |update| matches!(update, Update::Result(_)));
    until(
        Command::Pause(true),
        |update| matches!(update, Update::Result(result) if !result.side(false).unwrap().1.is_preview),
    );
    until(Command::Fetch(0), |update| matches!(update, Update::Fetched(Ok(_))));
    assert_eq!(board.finish().summary.unwrap()["mode"]["width"], 40);
    cable.heard.lock().clone()
}

#[test]
fn no_damage_to_a_stream_brings_the_reader_down() {
    let (stream, mut rng) = (real_stream(), fastrand::Rng::with_seed(0));
    // For the fuzzer to start from.
    std::env::var_os("FRAMESCOPE_LINK_SEED").inspect(|path| std::fs::write(path, &stream).unwrap());
    let (results, mut refused) = (read_all(&stream), 0);
    assert!(results >= 3 && read_all(&[b"Welcome!\xFF\0 no line end", &stream[..]].concat()) == results);
    for _ in 0..300 {
        let mut damaged = stream.clone();
        (0..3).for_each(|_| damaged[rng.usize(..stream.len())] = rng.u8(..));
        refused += usize::from(read_all(&damaged) < results);
    }
    assert!(refused > 100);
}

#[test]
fn a_host_is_never_an_option_or_a_command() {
    for host in ["pi@board.local", "board", "me@fe80::1%eth0", "ssh://pi@board:2222"] {
        assert!(host.parse::<HostName>().is_ok(), "{host}");
    }
    for host in ["", "-oProxyCommand=x", "pi@-x", "ssh://-x", "a b", "a;b", "$(x)", "`x`", "a\nb", "@board"] {
        assert!(host.parse::<HostName>().is_err(), "{host}");
    }
}
