//! `framescope devices`: cameras and their modes.

use anyhow::Result;

use super::{print, remark};
use crate::{
    source::{Request, camera},
    text::list,
};

#[derive(clap::Args)]
pub(super) struct Arguments {
    /// Print a JSON array instead
    #[arg(long)]
    json: bool,
}

pub(super) fn run(arguments: &Arguments) -> Result<()> {
    let cameras = camera::offered();
    let default_mode = |camera: &camera::Camera| camera.ranked(&Request::default()).first().copied();
    if arguments.json {
        let mut entries = serde_json::to_value(cameras.iter().map(|offer| &offer.1).collect::<Vec<_>>())?;
        for (index, (spec, camera)) in cameras.iter().enumerate() {
            entries[index]["source"] = spec.to_string().into();
            entries[index]["default_mode"] = serde_json::to_value(default_mode(camera))?;
        }
        return print(entries);
    }
    if cameras.is_empty() {
        remark("no camera was found; `framescope demo` needs none");
    }
    for (spec, camera) in &cameras {
        let path = camera.path.as_ref().map(|path| path.display().to_string());
        print(format_args!("{spec}  {} ({})", camera.name, path.as_ref().unwrap_or(&camera.port)))?;
        camera.problem.iter().try_for_each(|problem| print(format_args!("  {problem}")))?;
        default_mode(camera).iter().try_for_each(|mode| print(format_args!("  default: {mode}")))?;
        for modes in camera.modes.chunk_by(|a, b| (a.encoding, a.size) == (b.encoding, b.size)) {
            let rates = list(modes.iter().filter_map(|mode| mode.rate));
            let unit = if rates.is_empty() { "" } else { " fps" };
            print(format_args!("  {:<14}{:>10}  {rates}{unit}", modes[0].encoding, modes[0].size))?;
        }
    }
    Ok(())
}
