//! Exact planes, as NumPy's `.npy` files.

use std::{
    fs,
    io::{BufWriter, Write},
    path::{Path, PathBuf},
};

use npyz::WriterBuilder;

use super::{Destination, Error, FileKind};
use crate::{
    detectors::{AnyPlane, Output},
    image::{Plane, Size},
    pipeline::Analysis,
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
    let description = analysis.detector.description();
    analysis.planes.iter().try_for_each(|(output, plane)| {
        let name = if output == Output::RESULT {
            description.result_name.unwrap_or(description.name)
        } else {
            output.name
        };
        let path = folder.join(format!("{prefix}{name}.npy"));
        match plane {
            AnyPlane::U8(plane) => npy(plane, &path),
            AnyPlane::I16(plane) => npy(plane, &path),
            AnyPlane::F32(plane) => npy(plane, &path),
        }
    })
}

fn npy<T: bytemuck::Pod + npyz::AutoSerialize>(plane: Plane<'_, T>, path: &Path) -> Result<(), Error> {
    let Size { width, height } = plane.size();
    Destination::write_whole(path, PLANE, |output| {
        let mut output = BufWriter::with_capacity(1 << 18, output);
        // The header alone: the rows are in the file's byte order already, and need not go a sample at a time.
        let (options, mut header) = (npyz::WriteOptions::<T>::new().default_dtype(), Vec::new());
        options.shape(&[height as u64, width as u64]).writer(&mut header).begin_nd()?;
        output.write_all(&header)?;
        plane.rows().try_for_each(|row| output.write_all(bytemuck::cast_slice(row)))?;
        output.flush()
    })
}
