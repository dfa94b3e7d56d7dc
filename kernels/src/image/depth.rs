//! How samples are stored in the bytes of a row.

/// The size and the packing of a format's samples. Words are little-endian.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Depth {
    /// A byte each.
    Byte,
    /// A word each, of which this many of the low bits are used.
    Word(u32),
    /// Ten bits at the top of a word, as in P010.
    High10,
    /// MIPI's packing of four samples: their top eight bits, then a byte with the low two of each.
    Packed10,
    /// Four samples to a word: 5 bits of red, 6 of green, 5 of blue, and an empty one. Each reads as a byte.
    Rgb565,
}

/// The shift and the bits of each of RGB565's samples.
const FIELDS: [(u32, u32); 4] = [(11, 5), (5, 6), (0, 5), (0, 0)];

impl Depth {
    /// The bits of a sample as [`read`](Self::read) gives it.
    #[inline]
    pub fn bits(self) -> u32 {
        match self {
            Self::Byte | Self::Rgb565 => 8,
            Self::Word(bits) => bits,
            Self::High10 | Self::Packed10 => 10,
        }
    }

    /// The bytes that hold the first `samples` of a row.
    #[inline]
    pub fn bytes(self, samples: usize) -> usize {
        match self {
            Self::Byte => samples,
            Self::Word(_) | Self::High10 => samples.saturating_mul(2),
            Self::Packed10 => samples.div_ceil(4).saturating_mul(5),
            Self::Rgb565 => samples.div_ceil(4) * 2,
        }
    }

    /// Sample `index` of `row`. Panics if there is none.
    #[inline]
    pub fn read(self, row: &[u8], index: usize) -> u16 {
        let word = |index: usize| u16::from_le_bytes(row.as_chunks().0[index]);
        match self {
            Self::Byte => row[index].into(),
            Self::Word(_) => word(index),
            Self::High10 => word(index) >> 6,
            Self::Packed10 => {
                let (group, place) = (row.as_chunks::<5>().0[index / 4], index % 4);
                u16::from(group[place]) << 2 | u16::from(group[4] >> (2 * place) & 3)
            }
            Self::Rgb565 => {
                let (shift, bits) = FIELDS[index % 4];
                // Its top bits fill the rest of the byte, so that white is 255.
                let top = (word(index / 4) >> shift & ((1 << bits) - 1)) << (8 - bits);
                top | top >> bits
            }
        }
    }

    /// Sets sample `index` of `row`, so that it reads as near to `value` as it can. Panics if there is none.
    #[inline]
    pub fn write(self, row: &mut [u8], index: usize, value: u16) {
        match self {
            Self::Byte => row[index] = value as u8,
            Self::Word(_) => row.as_chunks_mut().0[index] = value.to_le_bytes(),
            Self::High10 => row.as_chunks_mut().0[index] = (value << 6).to_le_bytes(),
            Self::Packed10 => {
                let (group, place) = (&mut row.as_chunks_mut::<5>().0[index / 4], index % 4);
                group[place] = (value >> 2) as u8;
                group[4] = group[4] & !(3 << (2 * place)) | (value as u8 & 3) << (2 * place);
            }
            Self::Rgb565 => {
                let (word, (shift, bits)) = (&mut row.as_chunks_mut().0[index / 4], FIELDS[index % 4]);
                let others = u16::from_le_bytes(*word) & !(((1 << bits) - 1) << shift);
                *word = (others | (value & 255) >> (8 - bits) << shift).to_le_bytes();
            }
        }
    }
}
