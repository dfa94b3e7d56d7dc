//! Writes results to files: exact planes as `.npy`, pictures as PNG, and whole snapshots.

use std::{
    fs::{self, File},
    io::{self, BufWriter, Write},
    path::{Path, PathBuf},
};

use image::{ExtendedColorType, ImageEncoder, codecs::png::PngEncoder};
use npyz::WriterBuilder;

use super::{Analysis, Analyzer, Detector, Params, Picture, Wanted, preset};
use crate::{
    image::{Channel, FrameView, PlaneBuf, Size},
    kernels::Cpu,
};

/// Writes `path` through a temporary file beside it, so that a failure leaves what was there.
pub fn replace(path: &Path, write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> io::Result<()> {
    let named =
        |error: io::Error| io::Error::new(error.kind(), format!("cannot write {}: {error}", path.display()));
    let finish = |file: &File| {
        let mut output = BufWriter::new(file);
        write(&mut output).and_then(|()| output.flush())
    };
    let target = path.canonicalize().unwrap_or_else(|_| path.into());
    // A device or a pipe must be written to, not replaced.
    if target.metadata().is_ok_and(|file| !file.is_file()) {
        return File::create(target).and_then(|file| finish(&file)).map_err(named);
    }
    let folder = target.parent().unwrap_or(Path::new("."));
    let temporary = tempfile::Builder::new().make_in(folder, |path| File::create_new(path)).map_err(named)?;
    finish(temporary.as_file()).map_err(named)?;
    temporary.persist(&target).map(drop).map_err(|error| named(error.error))
}

/// Creates `folder/stem.extension` with `create`, adding a number to a name that is taken.
pub fn under_new_name<T>(
    folder: &Path,
    stem: &str,
    extension: &str,
    create: impl Fn(&Path) -> io::Result<T>,
) -> io::Result<(PathBuf, T)> {
    fs::create_dir_all(folder)?;
    let mut number = 1;
    loop {
        let path = folder.join(format!("{stem}-{number:03}")).with_extension(extension);
        match create(&path) {
            Err(error) if error.kind() == io::ErrorKind::AlreadyExists => number += 1,
            created => return created.map(|created| (path, created)),
        }
    }
}

/// Writes each plane that `analysis` has to `folder`, as `prefix` and then `channel.npy` and so on.
pub fn planes(analysis: &Analysis, folder: &Path, prefix: &str) -> io::Result<()> {
    let (planes, path) = (&analysis.planes, |name: &str| folder.join(format!("{prefix}{name}.npy")));
    npy(&planes.channel, &path("channel"))?;
    npy(&planes.blurred, &path("blurred"))?;
    npy(&planes.dx, &path("dx"))?;
    npy(&planes.dy, &path("dy"))?;
    npy(&planes.magnitude, &path("magnitude"))?;
    npy(&planes.ridges, &path("ridges"))?;
    npy(&planes.response, &path("response"))?;
    npy(&planes.result, &path(if analysis.detector == Detector::Edges { "edges" } else { "peaks" }))
}

fn npy<T: Copy + Default + npyz::AutoSerialize>(plane: &PlaneBuf<T>, path: &Path) -> io::Result<()> {
    let Size { width, height } = plane.size();
    if width == 0 {
        return Ok(());
    }
    replace(path, |output| {
        let options = npyz::WriteOptions::new().default_dtype().shape(&[height as u64, width as u64]);
        let mut writer = options.writer(BufWriter::with_capacity(1 << 16, output)).begin_nd()?;
        plane.view().rows().try_for_each(|row| writer.extend(row.iter().copied()))?;
        writer.finish()
    })
}

/// Writes packed `pixels` as a PNG. They are RGB or RGBA, as their number shows.
pub fn png(path: &Path, size: Size, pixels: &[u8]) -> io::Result<()> {
    let color =
        if pixels.len() == 3 * size.area() { ExtendedColorType::Rgb8 } else { ExtendedColorType::Rgba8 };
    replace(path, |output| {
        PngEncoder::new(output)
            .write_image(pixels, size.width as u32, size.height as u32, color)
            .map_err(io::Error::other)
    })
}

/// Saves the picture, every plane, the figures and the parameters in a new folder inside `parent`.
pub fn snapshot(parent: &Path, picture: &Picture, params: &Params) -> io::Result<PathBuf> {
    let mut analysis = Analysis::default();
    Analyzer::default()
        .run(picture.frame(), params, Wanted::PLANES, &mut analysis)
        .map_err(io::Error::other)?;
    let (folder, ()) = under_new_name(parent, "snapshot", "", |path| fs::create_dir(path))?;
    let frame = params.recolor(picture.frame());
    png(&folder.join("picture.png"), frame.size(), &to_rgb(frame).map_err(io::Error::other)?)?;
    planes(&analysis, &folder, "")?;
    fs::write(folder.join("preset.toml"), preset::to_text(params))?;
    fs::write(folder.join("analysis.json"), serde_json::to_vec(&analysis.report(picture.index()))?)?;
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
