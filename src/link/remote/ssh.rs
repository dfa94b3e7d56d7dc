//! Starts `framescope serve` through the user's own ssh, and explains its failures.

use std::{
    io::{self, Read},
    process::{Command, Stdio},
    str::FromStr,
    time::{Duration, Instant},
};

use crossbeam_channel::bounded;

use super::{
    line::{Connection, Failure},
    receiver::tame_text,
};

/// How long ssh may take to end, once its output has.
const LONGEST_EXIT: Duration = Duration::from_secs(1);
const MOST_MESSAGES: u64 = 1 << 16;

/// `[USER@]HOST`, with nothing in it that ssh could take for an option or hand to a shell.
#[derive(Clone, Debug)]
pub struct HostName(pub String);

impl FromStr for HostName {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let is_plain = text.chars().all(|letter| letter.is_alphanumeric() || "._-@:/%+[]".contains(letter));
        let are_names = text
            .trim_start_matches("ssh://")
            .split('@')
            .all(|part| !part.is_empty() && !part.starts_with('-'));
        (is_plain && are_names)
            .then(|| Self(text.into()))
            .ok_or("a host looks like pi@board.local; put ssh's options in its config file")
    }
}

pub struct Ssh {
    pub host: HostName,
    /// Its name or its path on the board.
    pub program: String,
}

impl Ssh {
    /// ssh hands this to the login shell, so the path is quoted. That shell starts in the home folder.
    fn remote_command(&self) -> Option<String> {
        let in_home =
            self.program.strip_prefix("~/").or(self.program.starts_with('-').then_some(&self.program));
        let path = in_home.map_or(self.program.clone(), |path| format!("./{path}"));
        Some(format!("{} serve", shlex::try_quote(&path).ok().filter(|_| !path.contains(char::is_control))?))
    }

    /// ssh stays in the terminal's process group, so that it can ask for a password.
    pub fn start(&self) -> Result<Connection, Failure> {
        let refused = |message: String| Failure { message, may_pass: false };
        let remote = self
            .remote_command()
            .ok_or_else(|| refused("the remote program's path has a control character in it".into()))?;
        let mut command = Command::new("ssh");
        // No terminal, and neither the agent nor the display for the board to use.
        command.args(["-T", "-a", "-x", "-o", "ConnectTimeout=10", "--", &self.host.0, &remote]);
        let spawned = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn();
        let mut child = spawned.map_err(|error| {
            refused(format!("cannot start ssh: {error}; install the package openssh-client"))
        })?;
        let streams = child.stdout.take().zip(child.stdin.take()).zip(child.stderr.take());
        let ((input, output), mut messages) = streams.ok_or_else(|| refused("ssh has no pipes".into()))?;
        let (complain, complaint) = bounded(1);
        std::thread::spawn(move || {
            let mut text = Vec::new();
            messages.by_ref().take(MOST_MESSAGES).read_to_end(&mut text).ok();
            complain.send(String::from_utf8_lossy(&text).into_owned()).ok();
            io::copy(&mut messages, &mut io::sink())
        });
        let (host, program) = (self.host.0.clone(), self.program.clone());
        let close = move || {
            let deadline = Instant::now() + LONGEST_EXIT;
            while matches!(child.try_wait(), Ok(None)) && Instant::now() < deadline {
                std::thread::sleep(Duration::from_millis(5));
            }
            child.kill().ok();
            let status = child.wait().ok().and_then(|status| status.code());
            explain(&host, &program, status, &complaint.recv_timeout(LONGEST_EXIT).unwrap_or_default())
        };
        Ok(Connection { input: Box::new(input), output: Box::new(output), close: Box::new(close) })
    }
}

fn explain(host: &str, program: &str, status: Option<i32>, messages: &str) -> Failure {
    let last =
        tame_text(messages.lines().rfind(|line| !line.trim().is_empty()).unwrap_or("it said nothing").trim());
    let (message, may_pass) = match status {
        Some(255) if last.contains("Permission denied") || messages.contains("authentication failures") => (
            format!(
                "{host} refused the login ({last}); check the user's name, and that `ssh {host}` works. `ssh-copy-id {host}` sets up a key"
            ),
            false,
        ),
        Some(255) if last.contains("Host key verification failed") => {
            (format!("ssh does not trust {host}'s key; run `ssh {host}` to see why, and to accept it"), false)
        }
        Some(255) | None => (format!("no link to {host}: {last}"), true),
        Some(126 | 127) => (
            format!(
                "{host} cannot run `{program}` ({last}); install framescope there, for which the build without a window is \
                 enough, or give its path with --remote-program, as a command over ssh has a shorter PATH than a login"
            ),
            false,
        ),
        Some(_) => (
            format!(
                "`{program} serve` ended on {host} ({last}); it must be the same version of framescope as this one"
            ),
            false,
        ),
    };
    Failure { message, may_pass }
}
