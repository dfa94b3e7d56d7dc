//! Shows `image` a TIFF with a few numbers changed, since it reads only the first page and no palette.

use std::io::{self, Read, Seek, SeekFrom};

const PHOTOMETRIC_INTERPRETATION: u64 = 262;
const BLACK_IS_ZERO: u64 = 1;

pub(super) struct Amended<R> {
    file: R,
    position: u64,
    is_big_endian: bool,
    /// The bytes of an offset: 4, or 8 in a BigTIFF.
    word: usize,
    /// Bytes that stand in for the file's, with their offsets.
    changes: Vec<(u64, u8)>,
}

impl<R: Read + Seek> Amended<R> {
    pub fn new(mut file: R) -> io::Result<Self> {
        let mut signature = [0; 4];
        file.read_exact(&mut signature)?;
        file.rewind()?;
        let (is_big_endian, word) = (signature[0] == b'M', if signature.contains(&43) { 8 } else { 4 });
        Ok(Self { file, position: 0, is_big_endian, word, changes: Vec::new() })
    }

    /// Makes the page with this `directory` the first.
    pub fn make_first(&mut self, directory: u64) {
        self.changes.extend((self.word as u64..).zip(self.bytes_of(directory, self.word)));
    }

    /// Makes the indices of the page with this `directory` read as shades of grey.
    pub fn make_grey(&mut self, directory: u64) -> io::Result<()> {
        // After their count, each entry has a tag, a type, a count and a value.
        let (first, word) = (directory + if self.word == 8 { 8 } else { 2 }, self.word as u64);
        for entry in (first..).step_by(4 + 2 * self.word) {
            let mut tag = [0; 2];
            self.seek(SeekFrom::Start(entry))?;
            self.read_exact(&mut tag)?;
            if self.bytes_of(PHOTOMETRIC_INTERPRETATION, 2) == tag {
                self.changes.extend((entry + 4 + word..).zip(self.bytes_of(BLACK_IS_ZERO, 2)));
                break;
            }
        }
        Ok(())
    }

    fn bytes_of(&self, number: u64, length: usize) -> Vec<u8> {
        if self.is_big_endian {
            number.to_be_bytes()[8 - length..].into()
        } else {
            number.to_le_bytes()[..length].into()
        }
    }
}

impl<R: Read> Read for Amended<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let read = self.file.read(buffer)?;
        let range = self.position..self.position + read as u64;
        for (offset, byte) in self.changes.iter().filter(|change| range.contains(&change.0)) {
            buffer[(offset - range.start) as usize] = *byte;
        }
        self.position = range.end;
        Ok(read)
    }
}

impl<R: Seek> Seek for Amended<R> {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        self.position = self.file.seek(to)?;
        Ok(self.position)
    }
}
