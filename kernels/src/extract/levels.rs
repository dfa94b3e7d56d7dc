//! Finds the levels of a frame whose format does not say how deep its samples are.

use crate::{
    Cpu,
    image::{Channel, FrameView, Levels},
    simd::prelude::*,
};

impl Cpu {
    /// The levels by which [`extract`](Self::extract) makes bytes of the samples of `frame`: those that it was
    /// given, or else its least and greatest colour samples if its format
    /// [hides its depth](crate::image::PixelFormat::hides_its_depth).
    pub fn levels(&self, frame: FrameView<'_>) -> Option<Levels> {
        let format = frame.format();
        if frame.levels().is_some() || !format.hides_its_depth() {
            return frame.levels();
        }
        if self.is_scalar() {
            return Some(crate::scalar::levels(frame));
        }
        let has_alpha = format.has_channel(Channel::A);
        let mut shares = vec![Levels { low: u16::MAX, high: 0 }; self.threads_for(frame.size())];
        self.in_bands_with(frame.size(), (), &mut shares, |share, rows, ()| {
            let planes = (0..format.plane_count()).map(|plane| frame.plane(plane));
            let rows = planes.flat_map(|plane| rows.clone().map(move |y| plane.row(y)));
            *share = vectorize!(self, simd => widened(simd, *share, rows, has_alpha));
        });
        shares.into_iter().reduce(|a, b| Levels { low: a.low.min(b.low), high: a.high.max(b.high) })
    }
}

/// `levels`, moved apart to hold every word of `rows` but each fourth if that is alpha.
#[simd]
fn widened<'a, S: Simd>(
    simd: S,
    levels: Levels,
    rows: impl Iterator<Item = &'a [u8]>,
    has_alpha: bool,
) -> Levels {
    let (mut low, mut high) = (S::u16s::splat(simd, levels.low), S::u16s::splat(simd, levels.high));
    for row in rows {
        let mut blocks = row.chunks_exact(4 * S::u8s::LEN);
        for block in &mut blocks {
            for part in block.chunks_exact(S::u8s::LEN) {
                let words: S::u16s = S::u8s::from_slice(simd, part).bitcast();
                (low, high) = (low.min(words), high.max(words));
            }
        }
        for part in blocks.remainder().chunks(S::u8s::LEN) {
            // Repeating a short part keeps every sample in the lanes of its channel.
            let words: S::u16s = match part.len() == S::u8s::LEN {
                true => S::u8s::from_slice(simd, part).bitcast(),
                false => S::u8s::from_fn(simd, |lane| part[lane % part.len()]).bitcast(),
            };
            (low, high) = (low.min(words), high.max(words));
        }
    }
    let is_alpha = S::u16s::from_fn(simd, |lane| u16::from(has_alpha && lane % 4 == 3)).simd_eq(1);
    let (low, high) = (
        is_alpha.select(S::u16s::splat(simd, u16::MAX), low),
        is_alpha.select(S::u16s::splat(simd, 0), high),
    );
    Levels { low: low.reduce_min(), high: high.reduce_max() }
}
