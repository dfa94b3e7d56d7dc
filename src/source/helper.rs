//! Runs a helper program, such as ffmpeg, for as long as its output is wanted.

use std::{
    io::{self, BufRead, BufReader, PipeReader, Read},
    process::{Child, Command, ExitStatus, Stdio},
    thread::JoinHandle,
};

use super::{Error, Result, pipe};

/// A longer line of messages is taken as several.
const LONGEST_LINE: u64 = 4096;

/// A running program. Dropping it ends the program.
pub(super) struct Helper {
    child: Child,
    listener: Option<JoinHandle<()>>,
}

impl Helper {
    /// Starts `command`, which comes in `package`, and returns its standard output too.
    ///
    /// It reads `input`, and `listen` gets each line of its messages on another thread, so that it never blocks.
    pub fn start(
        mut command: Command,
        package: &str,
        input: Option<Box<dyn Read + Send>>,
        mut listen: impl FnMut(&str) + Send + 'static,
    ) -> Result<(Self, PipeReader)> {
        let ((output, output_writer), (messages, messages_writer)) = (io::pipe()?, io::pipe()?);
        pipe::widen(&output);
        command.stdin(if input.is_some() { Stdio::piped() } else { Stdio::null() });
        // In a process group of its own, Ctrl-C reaches only framescope, which then ends it.
        cfg_select! {
            windows => {
                const CREATE_NEW_PROCESS_GROUP: u32 = 0x200;
                std::os::windows::process::CommandExt::creation_flags(&mut command, CREATE_NEW_PROCESS_GROUP);
            }
            _ => {
                std::os::unix::process::CommandExt::process_group(&mut command, 0);
            }
        }
        let mut child = command.stdout(output_writer).stderr(messages_writer).spawn().map_err(|error| {
            let program = command.get_program().display();
            Error::Invalid(format!("{program} is needed, but cannot be run ({error}); install {package}"))
        })?;
        if let Some((mut input, mut intake)) = input.zip(child.stdin.take()) {
            // Never joined, since a pipe can block for ever.
            std::thread::spawn(move || io::copy(&mut input, &mut intake));
        }
        let listener = std::thread::spawn(move || {
            let (mut messages, mut line) = (BufReader::new(messages), Vec::new());
            while let Ok(1..) = messages.by_ref().take(LONGEST_LINE).read_until(b'\n', &mut line) {
                listen(String::from_utf8_lossy(&line).trim_end());
                line.clear();
            }
        });
        Ok((Self { child, listener: Some(listener) }, output))
    }

    /// Waits for the program, whose output has ended, and for the last of its messages.
    pub fn finish(&mut self) -> io::Result<ExitStatus> {
        let status = self.child.wait();
        self.listener.take().map(JoinHandle::join);
        status
    }
}

impl Drop for Helper {
    fn drop(&mut self) {
        self.child.kill().ok();
        self.child.wait().ok();
    }
}
