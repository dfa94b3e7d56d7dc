//! The files that a live run can write, with or without a window.

use std::path::{Path, PathBuf};

use anyhow::Result;

use super::{Input, Told, remark};
use crate::{
    export::{Claims, Recorder, Saves, Screenshot, Trace},
    pipeline::Params,
};

#[derive(clap::Args)]
pub(super) struct Outputs {
    /// Print the profile as JSON at the end
    #[arg(long)]
    pub json: bool,
    /// Write each frame's steps as a Chrome trace, for Perfetto
    #[arg(long, value_name = "FILE")]
    trace: Option<PathBuf>,
    /// Record the source losslessly to a new Y4M file
    #[arg(long, value_name = "FILE")]
    record: Option<PathBuf>,
}

impl Outputs {
    /// Opens every output, or none of them.
    pub fn start(
        &self,
        mut claims: Claims,
        input: &Input,
        params: &Params,
        screenshot: Option<&Path>,
    ) -> Result<Saves> {
        let mut claim = |path: Option<&Path>, kind| path.map(|path| claims.claim(path, kind)).transpose();
        let trace = claim(self.trace.as_deref(), Trace::KIND)?;
        let screenshot = claim(screenshot, Screenshot::KIND)?;
        let recording = claim(self.record.as_deref(), Recorder::KIND)?;
        Ok(Saves::new(
            recording.map(|file| Recorder::start(file, params, input.frames)).transpose()?,
            trace.map(Trace::start).transpose()?,
            screenshot.map(Screenshot::start).transpose()?,
        ))
    }
}

/// Finishes every save, and says how each went.
pub(super) fn finish(saves: &Saves) -> Result<()> {
    let outcomes = saves.finish();
    for outcome in &outcomes {
        outcome.as_ref().map_or_else(remark, remark);
    }
    if outcomes.iter().all(Result::is_ok) { Ok(()) } else { Err(Told.into()) }
}
