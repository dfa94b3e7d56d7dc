//! Where a file's frames start, and how many there are.

use std::fs::File;

use crate::source::jpeg::Header;

/// A place from which a frame can be read without those before it.
#[derive(Clone, Copy)]
pub(super) struct Entry {
    pub offset: u64,
    /// In MJPEG, the frame before, whose attachments may come first.
    pub after: Header,
}

impl Entry {
    pub fn at(offset: u64) -> Self {
        Self { offset, after: Header::default() }
    }
}

pub(super) struct Index {
    pub file: File,
    pub length: u64,
    /// Those of the frames read so far, and of the one after.
    pub entries: Vec<Entry>,
    pub frame_count: u64,
    /// Whether that is more than an estimate from the frames so far.
    pub is_counted: bool,
}

impl Index {
    /// Takes in that `frames` frames end at `offset`, and that the next can be read from `entry`.
    pub fn note(&mut self, frames: u64, offset: u64, entry: Option<Entry>) {
        if self.entries.len() as u64 == frames {
            self.entries.extend(entry);
        }
        if !self.is_counted && self.entries.len() as u64 <= frames + 1 {
            let [read, all] =
                [offset, self.length].map(|end| end.saturating_sub(self.entries[0].offset) as f64);
            self.frame_count = (frames as f64 * all / read.max(1.0)).round() as u64;
        }
        self.frame_count = self.frame_count.max(frames);
    }
}
