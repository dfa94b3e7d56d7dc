//! Every file that is written: recordings, traces, planes, snapshots, screenshots and exports.
//!
//! All of them go through [`Destination`], which has the one rule for what may be replaced.

mod destination;
mod error;
pub mod opencv;
mod planes;
mod png;
mod recorder;
mod saves;
mod snapshot;
mod spool;
#[cfg(test)]
mod tests;
mod trace;
mod video;

pub use destination::{Claims, Destination, FileKind, under_new_name};
pub use error::Error;
pub use planes::PlaneFolder;
pub use png::{LastPicture, Picture};
pub use recorder::{Recorded, Recorder};
pub use saves::{OpenOutputs, Saves};
pub use snapshot::{every_plane, snapshot};
pub use trace::Trace;
pub use video::Video;

/// Where snapshots, exports and recordings go unless they are named.
pub fn usual_folder() -> std::path::PathBuf {
    let pictures = directories::UserDirs::new()
        .map(|user| user.picture_dir().map_or(user.home_dir().join("Pictures"), Into::into));
    pictures.unwrap_or_default().join("framescope")
}
