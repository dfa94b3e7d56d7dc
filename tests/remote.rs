//! The real window on a board: the aarch64 build under qemu, behind a real sshd on the loopback address.
//!
//! `.ci/run` sets `FRAMESCOPE_SSHD` and `FRAMESCOPE_BOARD` to those two programs.
#![cfg(target_os = "linux")]

mod common;

use std::{
    env, fs,
    io::{Read, Write},
    net::{TcpListener, TcpStream},
    os::unix::fs::PermissionsExt,
    path::Path,
    process::Command,
};

use common::{analysis::plainly, desktop::Desktop, program::*};
use framescope::pipeline::{Detector, Params};
use serde_json::Value;

/// The board's program, by a name that a shell would make something of.
const PROGRAM: &str = "it's $(a) board;";

struct Lab {
    _sshd: Running,
    desktop: Desktop,
}

impl Lab {
    /// The user's key is locked with `passphrase`, unless that is empty.
    fn new(passphrase: &str) -> Self {
        let desktop = Desktop::new();
        let (scratch, port) =
            (&desktop.scratch, TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port());
        let (folder, board) = (scratch.path("").display().to_string(), env::var("FRAMESCOPE_BOARD").unwrap());
        for (key, passphrase) in [("host", ""), ("user", passphrase)] {
            run(Command::new("ssh-keygen")
                .args(["-qt", "ed25519", "-N", passphrase, "-f"])
                .arg(scratch.path(key)))
            .ok();
        }
        let script = |name, body: String| {
            let path = scratch.file(name, format!("#!/bin/sh\n{body}\n"));
            fs::set_permissions(path, fs::Permissions::from_mode(0o755)).unwrap();
        };
        script(
            PROGRAM,
            format!("echo $$ >pid; exec qemu-aarch64 -L /usr/aarch64-linux-gnu '{board}' \"$@\""),
        );
        script("other", "echo; echo framescope link 0; cat".into());
        script("old", "echo 'cannot open serve' >&2; exit 1".into());
        script(
            "login",
            format!(
                "cd {folder}; printf 'Welcome!\\nNo mail'; echo Hi >&2; HOME=$PWD exec sh -c \"$SSH_ORIGINAL_COMMAND\""
            ),
        );
        // ssh finds its settings by the user's entry, whatever HOME says.
        script("ssh", format!("echo $$ >{folder}ssh-pid; exec /usr/bin/ssh -F {folder}ssh_config \"$@\""));
        let client = format!(
            "HostName 127.0.0.1\nPort {port}\nIdentityFile {folder}user\nIdentitiesOnly yes\nUserKnownHostsFile {folder}known"
        );
        scratch.file("ssh_config", client + "\nStrictHostKeyChecking accept-new");
        let server = format!(
            "ListenAddress 127.0.0.1:{port}\nHostKey {folder}host\nAuthorizedKeysFile {folder}user.pub\nForceCommand {folder}login"
        );
        let config = scratch
            .file("sshd_config", server + "\nStrictModes no\nPidFile none\nAuthenticationMethods publickey");
        let sshd = Running::start(Command::new(env::var("FRAMESCOPE_SSHD").unwrap()).arg("-Df").arg(config));
        wait_until("sshd", || TcpStream::connect(("127.0.0.1", port)).is_ok());
        Self { _sshd: sshd, desktop }
    }

    fn start(&self, command: &mut Command) -> Running {
        let path = format!("{}:{}", self.desktop.scratch.path("").display(), env::var("PATH").unwrap());
        Running::start(self.desktop.seat(command).env("PATH", path).env_remove("SSH_AUTH_SOCK"))
    }

    fn window(&self, program: &str, words: &str) -> Running {
        self.start(self.desktop.scratch.framescope(words).arg(format!("--remote-program=~/{program}")))
    }

    /// The process that last wrote its id to `file`.
    fn process(&self, file: &str) -> Option<u32> {
        fs::read_to_string(self.desktop.scratch.path(file)).ok()?.trim().parse().ok()
    }

    /// Presses the key for a snapshot until there is one with this number, and gives its figures.
    fn snapshot(&self, number: usize) -> Value {
        let file =
            self.desktop.scratch.path(format!("home/Pictures/framescope/snapshot-{number:03}/analysis.json"));
        wait_until("a snapshot", || {
            self.desktop.xdotool("search --onlyvisible --name framescope windowfocus --sync key s sleep 1");
            file.exists()
        });
        fs::read_to_string(file).unwrap().parse().unwrap()
    }
}

fn has_ended(process: u32) -> bool {
    !Path::new("/proc").join(process.to_string()).join("fd/0").exists()
}

#[test]
#[ignore = "needs an sshd and the aarch64 build"]
fn the_board_gives_neon_and_the_plain_figures_across_a_cut_and_ends_with_the_window() {
    let lab = Lab::new("");
    let mut window =
        lab.window(PROGRAM, "--on board demo --size 320x180 --format yuyv --detector corners --json");
    let assert_plain = |mut figures: Value| {
        let mut demo = spec("demo").open(&request("yuyv", "320x180")).unwrap();
        let index = figures["frame"].as_u64().unwrap();
        demo.seek(index).unwrap();
        let params = Params { detector: Detector::Corners, ..Params::default() };
        let expected =
            serde_json::to_string(&plainly(next_packet(&mut *demo).frame.view(), &params).report(index))
                .unwrap();
        figures.as_object_mut().unwrap().remove("time");
        assert_eq!(figures, expected.parse::<Value>().unwrap());
    };
    assert_plain(lab.snapshot(1));

    let first = lab.process("pid").unwrap();
    run(Command::new("sh").args(["-c", &format!("kill {}", lab.process("ssh-pid").unwrap())])).ok();
    wait_until("a new link", || has_ended(first) && lab.process("pid").is_some_and(|next| next != first));
    let taken = fs::read_dir(lab.desktop.scratch.path("home/Pictures/framescope")).unwrap().count();
    assert_plain(lab.snapshot(taken + 1));

    window.signal("INT", "");
    let summary = window.finish().lines().remove(0);
    assert!(summary["simd"] == "neon" && summary["timings"]["encode"].is_object(), "{summary}");
    wait_until("the board to end", || has_ended(lab.process("pid").unwrap()));
}

#[test]
#[ignore = "needs an sshd and the aarch64 build"]
fn a_board_whose_window_has_gone_silent_ends_and_keeps_its_recording() {
    let lab = Lab::new("");
    let window = lab.window(PROGRAM, "--on board pattern:bars --size 64x36 --record $(kept).y4m");
    lab.snapshot(1);
    window.signal("STOP", "");
    wait_until("the board to end", || has_ended(lab.process("pid").unwrap()));
    assert!(!run(&mut lab.desktop.scratch.framescope("analyze $(kept).y4m")).ok().is_empty());
}

#[test]
#[ignore = "needs an sshd and the aarch64 build"]
fn each_failure_to_start_says_what_to_do() {
    let lab = Lab::new("");
    for (program, words, status, mention) in [
        ("missing", "--on board", 1, "install framescope there"),
        ("other", "--on board", 1, "is another version"),
        ("old", "--on board", 1, "must be the same version"),
        (PROGRAM, "--on no-such-user@board", 1, "ssh-copy-id"),
        (PROGRAM, "--on=-oProxyCommand=x", 2, "a host looks like"),
        (PROGRAM, "--on board --simd avx2", 2, "it has neon"),
        (PROGRAM, "--on board missing.y4m --seconds 1", 1, "missing.y4m"),
    ] {
        lab.window(program, words).finish().fails(status, mention);
    }
}

#[test]
#[ignore = "needs an sshd and the aarch64 build"]
fn ssh_can_ask_for_a_secret_in_the_terminal() {
    let lab = Lab::new("open sesame");
    let line =
        r#""$WINDOW" --on board --remote-program "$PROGRAM" pattern:bars --size 64x36 --frames 5 --json"#;
    let mut terminal = Command::new("script");
    terminal.args(["-qec", line, "/dev/null"]).env("SHELL", "/bin/sh");
    let mut terminal = lab.start(
        terminal.env("WINDOW", env!("CARGO_BIN_EXE_framescope")).env("PROGRAM", format!("~/{PROGRAM}")),
    );
    let mut shown = Vec::new();
    while !shown.ends_with(b"user': ") {
        shown.push(0);
        terminal.0.stdout.as_mut().unwrap().read_exact(shown.last_chunk_mut::<1>().unwrap()).unwrap();
    }
    terminal.0.stdin.as_mut().unwrap().write_all(b"open sesame\n").unwrap();
    let ran = terminal.finish();
    assert!(ran.status == Some(0) && ran.stdout.contains(r#""simd":"neon""#), "{ran:?}");
}
