//! A snapshot: one frame's picture, tiles, planes, figures and parameters, in a folder of their own.

use std::{
    fs,
    io::{self, Write},
    path::{Path, PathBuf},
};

use super::{Destination, Error, FileKind, Picture, planes, under_new_name};
use crate::{
    image::{Channel, FrameView, PlaneBuf},
    kernels::Cpu,
    pipeline::{self, Analysis, Analyzer, DecodedFrame, Params, Wanted, preset},
};

const PART: FileKind = FileKind { name: "snapshot", recognise: Some(|_| false) };

/// Every plane of the frame that `params` found `shown` in.
pub fn every_plane(
    frame: &DecodedFrame,
    params: &Params,
    shown: &Analysis,
) -> Result<Analysis, pipeline::Error> {
    let (mut analysis, mut analyzer) = (Analysis::default(), Analyzer::default());
    analyzer.recall(shown);
    analyzer.rerun(frame.view(), params, &Wanted::PLANES, &mut analysis).map(|()| analysis)
}

/// Saves a frame with its `analysis` in a new folder inside `parent`, and returns that folder.
pub fn snapshot(
    parent: &Path,
    decoded: &DecodedFrame,
    params: &Params,
    analysis: &Analysis,
    tiles: &Picture,
) -> Result<PathBuf, Error> {
    let frame = params.recolor(decoded.view());
    let folder = under_new_name(parent, "snapshot", "", |path| {
        fs::create_dir(path).map(|()| path.to_owned()).map_err(Error::writing(path))
    })?;
    Destination::write_whole(&folder.join("picture.png"), PART, |output| {
        Picture { size: frame.size(), pixels: to_rgb(frame).map_err(io::Error::other)? }.encode(output, PART)
    })?;
    Destination::write_whole(&folder.join("tiles.png"), PART, |output| tiles.encode(output, PART))?;
    planes::save_all(analysis, &folder, "")?;
    Destination::write_whole(&folder.join("preset.toml"), PART, |output| {
        output.write_all(preset::to_text(params).as_bytes())
    })?;
    Destination::write_whole(&folder.join("analysis.json"), PART, |output| {
        output.write_all(&serde_json::to_vec(&analysis.report(decoded.index()).at(decoded.time()))?)
    })?;
    Ok(folder)
}

fn to_rgb(frame: FrameView<'_>) -> crate::Result<Vec<u8>> {
    let (mut rgb, mut plane) = (vec![0; 3 * frame.size().area()], PlaneBuf::new(frame.size()));
    for (offset, channel) in [Channel::R, Channel::G, Channel::B].into_iter().enumerate() {
        Cpu::new().extract(frame, channel, plane.view_mut())?;
        rgb[offset..]
            .iter_mut()
            .step_by(3)
            .zip(plane.view().rows().flatten())
            .for_each(|(to, from)| *to = *from);
    }
    Ok(rgb)
}
