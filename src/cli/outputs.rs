//! The files that a live run can write, with or without a window.

use std::{
    ffi::OsString,
    path::{Path, PathBuf},
};

use anyhow::Result;
use clap::builder::{OsStringValueParser, TypedValueParser};

use super::{Plan, Told, remark};
use crate::export::{Claims, LastPicture, OpenOutputs, Recorder, Saves, Trace, Video};

#[derive(clap::Args)]
pub(super) struct Outputs {
    /// Print the profile as JSON at the end
    #[arg(long)]
    pub json: bool,
    /// Write each frame's steps as a Chrome trace, for Perfetto
    #[arg(long, value_name = "FILE")]
    trace: Option<PathBuf>,
    /// Record the source losslessly to a new Y4M file. With --on, that is on the board
    #[arg(long, value_name = "FILE")]
    pub record: Option<PathBuf>,
}

/// The outputs that need a window.
#[derive(Clone, Default, clap::Args)]
pub(super) struct Pictures {
    /// Save the tiles with their overlays: the last frame as a PNG, or every frame shown as an MP4
    #[arg(long, value_name = "FILE.png|FILE.mp4", value_parser = OsStringValueParser::new().try_map(export))]
    pub export: Option<Export>,
    /// Save the window as a PNG when it stops
    #[arg(long, value_name = "FILE.png")]
    pub screenshot: Option<PathBuf>,
}

#[derive(Clone)]
pub(super) struct Export {
    path: PathBuf,
    is_video: bool,
}

fn export(name: OsString) -> Result<Export, &'static str> {
    let path = PathBuf::from(name);
    let ends_in = |ending: &str| path.extension().is_some_and(|own| own.eq_ignore_ascii_case(ending));
    let is_video = ends_in("mp4");
    (is_video || ends_in("png"))
        .then_some(Export { path, is_video })
        .ok_or("the name must end in .png or .mp4")
}

impl Outputs {
    /// Opens every output, or none of them.
    pub fn start(&self, mut claims: Claims, plan: &Plan, pictures: Pictures) -> Result<Saves> {
        let mut claim = |path: Option<&Path>, kind| path.map(|path| claims.claim(path, kind)).transpose();
        let export = |is_video| {
            pictures.export.as_ref().filter(|export| export.is_video == is_video).map(|export| &*export.path)
        };
        let trace = claim(self.trace.as_deref(), Trace::KIND)?;
        let screenshot = claim(pictures.screenshot.as_deref(), LastPicture::SCREENSHOT)?;
        let (picture, video) =
            (claim(export(false), LastPicture::EXPORT)?, claim(export(true), Video::KIND)?);
        let recording = claim(self.record.as_deref().filter(|_| !plan.is_remote), Recorder::KIND)?;
        Ok(Saves::new(OpenOutputs {
            video: video.map(Video::start).transpose()?,
            recorder: recording.map(|file| Recorder::start(file, &plan.params, plan.frames)).transpose()?,
            trace: trace.map(Trace::start).transpose()?,
            screenshot: screenshot.map(LastPicture::start).transpose()?,
            picture: picture.map(LastPicture::start).transpose()?,
        }))
    }
}

/// Finishes every save, and says how each went.
pub(super) fn finish(saves: &Saves) -> Result<()> {
    tell(&saves.finish())
}

pub(super) fn tell(outcomes: &[Result<String, impl std::fmt::Display>]) -> Result<()> {
    for outcome in outcomes {
        outcome.as_ref().map_or_else(remark, remark);
    }
    if outcomes.iter().all(Result::is_ok) { Ok(()) } else { Err(Told.into()) }
}
