//! Where the window's pipeline runs: here, or with `--on` on a board.

use anyhow::{Result, ensure};
use serde_json::Value;

use super::{Plan, Usage, outputs};
use crate::{
    detectors::program_name,
    export::{Saves, usual_folder},
    link::{
        Host, Link,
        remote::{Board, HostName, Ssh, Start},
    },
    source::Spec,
};

#[derive(clap::Args)]
#[command(next_help_heading = "Board")]
pub(super) struct Place {
    /// Capture and run the kernels there, through ssh. The source is that machine's
    #[arg(long, value_name = "[USER@]HOST")]
    pub on: Option<HostName>,
    /// Where framescope is on that machine
    #[arg(long, value_name = "PATH", requires = "on")]
    remote_program: Option<String>,
}

pub(super) enum Engine {
    Here(Host),
    There(Board),
}

impl Place {
    pub fn start(&self, plan: &Plan, start: Start, saves: &Saves) -> Result<(Engine, Link)> {
        let Some(host) = &self.on else {
            let (host, link) = Host::start(start.limit, saves.clone(), usual_folder());
            return Ok((Engine::Here(host), link));
        };
        ensure!(
            plan.selection.source != Some(Spec::Stdin),
            Usage("a board's standard input is the link, and cannot be its source".into())
        );
        let ssh = Ssh {
            host: host.clone(),
            program: self.remote_program.clone().or_else(program_name).unwrap_or("framescope".into()),
        };
        let (board, link) = Board::connect(&host.0, move || ssh.start(), start, saves.trace_sink())?;
        let levels = &link.machine.levels;
        if let Some(level) = plan.params.simd.filter(|level| !level.is_scalar() && !levels.contains(level)) {
            board.finish();
            return Err(Usage(format!(
                "{} has no SIMD level {level}; it has {}",
                host.0,
                crate::text::list(levels)
            ))
            .into());
        }
        Ok((Engine::There(board), link))
    }

    /// The same as arguments.
    pub fn arguments(&self) -> Vec<String> {
        let flags =
            [("on", self.on.as_ref().map(|host| &host.0)), ("remote-program", self.remote_program.as_ref())];
        flags.into_iter().filter_map(|(flag, value)| Some(format!("--{flag}={}", value?))).collect()
    }
}

impl Engine {
    /// Gives the run's JSON if there is any, and says how a board's saves went.
    pub fn finish(self) -> (Option<Value>, Result<()>) {
        match self {
            Self::Here(host) => (serde_json::to_value(host.finish()).ok(), Ok(())),
            Self::There(board) => {
                let ending = board.finish();
                (ending.summary, outputs::tell(&ending.outcomes))
            }
        }
    }
}
