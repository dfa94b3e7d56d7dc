//! `framescope serve`: the board's side of `--on`.

use std::io::{self, IsTerminal, Write};

use anyhow::{Result, ensure};

use super::{Usage, signals};
use crate::{export::usual_folder, link::remote};

pub(super) fn run() -> Result<()> {
    ensure!(
        !io::stdin().is_terminal(),
        Usage("this is started by `framescope --on HOST` on the machine with the screen".into())
    );
    signals::catch(|| ())?;
    Ok(remote::serve(io::stdin(), take_standard_output()?, usual_folder(), || signals::received().is_some())?)
}

/// Whatever a detector or a camera's library prints from now on goes to standard error, and not into a message.
fn take_standard_output() -> io::Result<impl Write + Send> {
    cfg_select! {
        unix => {
            let own = std::os::fd::AsFd::as_fd(&io::stdout()).try_clone_to_owned()?;
            rustix::stdio::dup2_stdout(io::stderr())?;
            Ok(std::fs::File::from(own))
        }
        _ => Ok(io::stdout()),
    }
}
