//! Counts a pixel at a time: the way out for whatever a faster method cannot take.

/// Pixels take turns between the banks, so that equal ones do not wait for each other.
const BANKS: usize = 4;

pub(super) struct Banks([[u32; 256]; BANKS]);

impl Default for Banks {
    fn default() -> Self {
        Self([[0; _]; _])
    }
}

impl Banks {
    #[inline(always)]
    pub fn add_pixels(&mut self, pixels: &[u8]) {
        let (groups, rest) = pixels.as_chunks::<{ 8 * BANKS }>();
        for group in groups {
            for (index, &pixel) in group.iter().enumerate() {
                self.0[index % BANKS][usize::from(pixel)] += 1;
            }
        }
        rest.iter().for_each(|&pixel| self.add(pixel, 1));
    }

    #[inline(always)]
    pub fn add(&mut self, value: u8, count: u32) {
        self.0[0][usize::from(value)] += count;
    }

    #[inline]
    pub fn drain(&mut self, counts: &mut [u32; 256]) {
        for bank in &mut self.0 {
            counts.iter_mut().zip(bank).for_each(|(total, count)| *total += std::mem::take(count));
        }
    }
}
