//! The files that a live run can write, with or without a window.

use std::{
    fs::File,
    io,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, anyhow};

use super::remark;
use crate::pipeline::{Recorder, Trace};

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
    pub fn start(&self, frames: Option<u64>) -> Result<(Option<Trace>, Option<Recorder>)> {
        let trace = |path: &Path| File::create(path).and_then(Trace::new).with_context(|| cannot_write(path));
        let recorder = |path: &Path| {
            // A device or a named pipe has nothing in it to lose.
            let is_special = path.metadata().is_ok_and(|file| !file.is_file());
            match if is_special { File::create(path) } else { File::create_new(path) } {
                Err(error) if error.kind() == io::ErrorKind::AlreadyExists => Err(anyhow!(
                    "{} exists already, and a recording never overwrites; choose another name",
                    path.display()
                )),
                file => file
                    .and_then(|file| Recorder::start(path, file, frames))
                    .with_context(|| cannot_write(path)),
            }
        };
        let recorder = self.record.as_deref().map(recorder).transpose()?;
        Ok((self.trace.as_deref().map(trace).transpose()?, recorder))
    }

    /// Finishes both files, whatever happens to either.
    pub fn finish(&self, trace: Option<Trace>, recorder: Option<Recorder>) -> Result<()> {
        let traced = trace
            .zip(self.trace.as_ref())
            .map(|(trace, path)| trace.finish().with_context(|| cannot_write(path)));
        recorder.map(Recorder::finish).transpose().map_err(anyhow::Error::msg)?.into_iter().for_each(remark);
        traced.unwrap_or(Ok(()))
    }
}

fn cannot_write(path: &Path) -> String {
    format!("cannot write {}", path.display())
}
