//! Why an output is refused, or is not whole.

use std::{
    io,
    path::{Path, PathBuf},
};

/// An output's failure. Each message names the file.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("{} is this run's {role} as well; choose another name", path.display())]
    InUse { path: PathBuf, role: &'static str },
    #[error("{} exists already, and a {kind} never overwrites; choose another name", path.display())]
    Exists { path: PathBuf, kind: &'static str },
    #[error("{} exists already, and is not an earlier {kind}; choose another name", path.display())]
    OtherKind { path: PathBuf, kind: &'static str },
    #[error("{} has planes in it already; choose another folder, or empty it", folder.display())]
    HasPlanes { folder: PathBuf },
    #[error("cannot write {}: {cause}", path.display())]
    Write { path: PathBuf, cause: io::Error },
    #[error("{} is incomplete, as nothing has read from it for {seconds} s", path.display())]
    Blocked { path: PathBuf, seconds: u64 },
    #[error("the {kind} {} was not made, as the window had gone, was hidden or had no frame", path.display())]
    NotDrawn { path: PathBuf, kind: &'static str },
    #[error("{cause}; {kept}")]
    Partial { cause: Box<Self>, kept: String },
    #[error("saving crashed. Please report this")]
    Crashed,
}

impl Error {
    pub(crate) fn writing(path: &Path) -> impl Fn(io::Error) -> Self + Copy {
        move |cause| Self::Write { path: path.into(), cause }
    }
}
