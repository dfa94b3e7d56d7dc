//! Exact planes, as NumPy's `.npy` files.

use std::{
    fs,
    io::BufWriter,
    path::{Path, PathBuf},
};

use npyz::WriterBuilder;

use super::{Destination, Error, FileKind};
use crate::{
    image::{PlaneBuf, Size},
    pipeline::{Analysis, Detector},
};

/// No earlier plane is replaced, and none is seen before it is whole.
const PLANE: FileKind = FileKind { name: "plane", recognise: Some(|_| false) };

/// A folder for the planes of one run.
pub struct PlaneFolder(PathBuf);

impl PlaneFolder {
    /// Makes `folder` if need be. Refuses one that has another run's planes.
    pub fn claim(folder: &Path) -> Result<Self, Error> {
        let is_plane = |name: &str| {
            let frame = name.split_once('-').map_or("", |(frame, _)| frame);
            name.ends_with(".npy") && frame.len() >= 6 && frame.bytes().all(|byte| byte.is_ascii_digit())
        };
        let entries = fs::create_dir_all(folder).and_then(|()| fs::read_dir(folder));
        match entries
            .map_err(Error::writing(folder))?
            .flatten()
            .any(|entry| is_plane(&entry.file_name().to_string_lossy()))
        {
            true => Err(Error::HasPlanes { folder: folder.into() }),
            false => Ok(Self(folder.into())),
        }
    }

    /// Writes the planes of frame `index`, as `000000-channel.npy` and so on.
    pub fn save(&self, index: u64, analysis: &Analysis) -> Result<(), Error> {
        save_all(analysis, &self.0, &format!("{index:06}-"))
    }
}

pub(super) fn save_all(analysis: &Analysis, folder: &Path, prefix: &str) -> Result<(), Error> {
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

fn npy<T: Copy + Default + npyz::AutoSerialize>(plane: &PlaneBuf<T>, path: &Path) -> Result<(), Error> {
    let Size { width, height } = plane.size();
    if width == 0 {
        return Ok(());
    }
    Destination::write_whole(path, PLANE, |output| {
        let options = npyz::WriteOptions::new().default_dtype().shape(&[height as u64, width as u64]);
        let mut writer = options.writer(BufWriter::with_capacity(1 << 16, output)).begin_nd()?;
        plane.view().rows().try_for_each(|row| writer.extend(row.iter().copied()))?;
        writer.finish()
    })
}
