//! Runs a helper program, such as ffmpeg, for as long as its output is wanted.

use std::{
    io::{self, BufRead, BufReader, PipeReader, Read},
    process::{Child, Command, Stdio},
    sync::Arc,
    time::{Duration, Instant},
};

use crossbeam_channel::{Receiver, bounded};
use parking_lot::Mutex;

use super::{Error, Result, pipe, secrets::without_secrets};

/// A longer line of messages is taken as several.
const LONGEST_LINE: u64 = 4096;
/// How long a program whose output has ended may take to end too.
const LONGEST_EXIT: Duration = Duration::from_secs(2);
/// How long a program may take to print a list.
const LONGEST_LISTING: Duration = Duration::from_secs(30);

/// What becomes of a program's standard input and output.
pub(crate) enum Wiring {
    /// It has no input.
    Output,
    /// It reads this.
    Fed(Box<dyn Read + Send>),
    /// It reads this pipe, and gets only the time that the pipeline leaves over.
    Background(PipeReader),
    /// Its libraries print to the standard output, so its own output goes to descriptor 0.
    OutputOnZero,
}

/// A running program, which ends when its last clone is dropped.
#[derive(Clone)]
pub(crate) struct Helper {
    process: Arc<Process>,
    /// Has the first of its messages that names an error, once they have ended.
    complaint: Receiver<String>,
}

struct Process(Mutex<Child>);

impl Helper {
    /// Starts `command`, which comes in `package`, and returns its output too.
    ///
    /// `listen` gets each line of its messages on another thread, so that it never blocks on them.
    pub fn start(
        mut command: Command,
        package: &str,
        wiring: Wiring,
        mut listen: impl FnMut(&str) + Send + 'static,
    ) -> Result<(Self, PipeReader)> {
        let ((output, output_writer), (messages, messages_writer)) = (io::pipe()?, io::pipe()?);
        pipe::widen(&output);
        match &wiring {
            Wiring::Output => command.stdin(Stdio::null()).stdout(output_writer),
            Wiring::Fed(_) => command.stdin(Stdio::piped()).stdout(output_writer),
            Wiring::Background(input) => {
                pipe::widen(input);
                command.stdin(input.try_clone()?).stdout(output_writer)
            }
            Wiring::OutputOnZero => command.stdin(output_writer).stdout(messages_writer.try_clone()?),
        };
        detach(&mut command, matches!(wiring, Wiring::Background(_)));
        let mut child = command.stderr(messages_writer).spawn().map_err(|cause| Error::NoProgram {
            program: command.get_program().display().to_string(),
            package: package.into(),
            cause,
        })?;
        if let (Wiring::Fed(mut input), Some(mut intake)) = (wiring, child.stdin.take()) {
            // Never joined, since a pipe can block for ever.
            std::thread::spawn(move || io::copy(&mut input, &mut intake));
        }
        let (complain, complaint) = bounded(1);
        std::thread::spawn(move || {
            let (mut messages, mut line) = (BufReader::new(messages), Vec::new());
            let (mut first_error, mut last) = (None, String::new());
            while let Ok(1..) = messages.by_ref().take(LONGEST_LINE).read_until(b'\n', &mut line) {
                last = String::from_utf8_lossy(&line).trim_end().into();
                line.clear();
                listen(&last);
                let names_error = || {
                    ["ERROR: ", "[error] ", "[fatal] ", "curl: "]
                        .iter()
                        .find_map(|mark| last.split_once(mark))
                };
                first_error = first_error.or_else(|| names_error().map(|parts| parts.1.to_owned()));
            }
            complain.send(first_error.unwrap_or(last))
        });
        Ok((Self { process: Arc::new(Process(Mutex::new(child))), complaint }, output))
    }

    /// All that `command` prints to either output, unless it hangs.
    pub fn listing(command: Command, package: &str) -> Result<String> {
        let messages = Arc::new(Mutex::new(String::new()));
        let heard = Arc::clone(&messages);
        let (helper, output) =
            Self::start(command, package, Wiring::Output, move |line| *heard.lock() += &format!("\n{line}"))?;
        let printed = std::thread::spawn(|| io::read_to_string(output));
        helper.complaint.recv_timeout(LONGEST_LISTING).ok();
        helper.failure();
        Ok(printed.join().unwrap_or(Ok(String::new()))? + messages.lock().as_str())
    }

    /// Once its output has ended: waits for its last messages, and says what went wrong if it failed.
    pub fn failure(&self) -> Option<String> {
        let (deadline, mut child) = (Instant::now() + LONGEST_EXIT, self.process.0.lock());
        let complaint = self.complaint.recv_deadline(deadline).unwrap_or_default();
        while matches!(child.try_wait(), Ok(None)) && Instant::now() < deadline {
            std::thread::sleep(Duration::from_millis(1));
        }
        let status = child.try_wait().ok().flatten();
        child.kill().ok();
        let status = status.filter(|status| !status.success())?;
        Some(if complaint.is_empty() { status.to_string() } else { without_secrets(&complaint) })
    }

    /// Ends it now, and with it its output.
    pub fn stop(&self) {
        self.process.stop();
    }
}

impl Process {
    fn stop(&self) {
        let mut child = self.0.lock();
        child.kill().ok();
        child.wait().ok();
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        self.stop();
    }
}

/// In a process group of its own, Ctrl-C reaches only framescope, which then ends it.
fn detach(command: &mut Command, is_background: bool) {
    cfg_select! {
        windows => {
            const CREATE_NEW_PROCESS_GROUP: u32 = 0x200;
            const IDLE_PRIORITY_CLASS: u32 = 0x40;
            let priority = if is_background { IDLE_PRIORITY_CLASS } else { 0 };
            std::os::windows::process::CommandExt::creation_flags(command, CREATE_NEW_PROCESS_GROUP | priority);
        }
        _ => {
            use std::os::unix::process::CommandExt;
            let settle = move || {
                if is_background {
                    rustix::process::setpriority_process(None, 19).ok();
                }
                // A silent program would not notice that its reader has gone, and would keep its camera.
                #[cfg(target_os = "linux")]
                rustix::process::set_parent_process_death_signal(Some(rustix::process::Signal::KILL))?;
                Ok(())
            };
            #[allow(unsafe_code, reason = "only the child can ask to end with its parent")]
            // SAFETY: the closure makes two system calls, and neither allocates nor locks.
            unsafe {
                command.process_group(0).pre_exec(settle)
            };
        }
    }
}
