//! Where a detector writes.

use serde_json::Value;

use super::planes::Slot;
use crate::{
    detectors::{Output, PlaneSample, Wanted},
    image::{PlaneMut, Size},
    kernels::Corner,
};

/// Hands a detector its planes, each at most once. They hold old pixels, and must be written whole.
pub struct Outputs<'a> {
    size: Size,
    wanted: &'a Wanted,
    untaken: Vec<&'a mut (Output, Slot)>,
    numbers: &'a mut Vec<(&'static str, Value)>,
    /// The points found, in the region's coordinates and strongest first. It starts empty.
    pub points: &'a mut Vec<Corner>,
}

impl<'a> Outputs<'a> {
    pub(crate) fn new(
        size: Size,
        wanted: &'a Wanted,
        slots: &'a mut [(Output, Slot)],
        points: &'a mut Vec<Corner>,
        numbers: &'a mut Vec<(&'static str, Value)>,
    ) -> Self {
        points.clear();
        numbers.clear();
        Self { size, wanted, untaken: slots.iter_mut().collect(), numbers, points }
    }

    /// The plane of `output`. Panics if the description has no such plane, or it was taken before.
    pub fn plane<T: PlaneSample>(&mut self, output: Output) -> PlaneMut<'a, T> {
        let Some(index) = self.untaken.iter().position(|slot| slot.0 == output) else {
            panic!("the plane `{output}` is not in the description, or was taken twice")
        };
        T::buffer_in(&mut self.untaken.swap_remove(index).1).resize(self.size)
    }

    /// The same, only if somebody is looking at it or saving it, and it has not been taken.
    pub fn if_wanted<T: PlaneSample>(&mut self, output: Output) -> Option<PlaneMut<'a, T>> {
        let is_free = self.untaken.iter().any(|slot| slot.0 == output);
        (is_free && self.wanted.has(output)).then(|| self.plane(output))
    }

    /// Whether the planes are to be saved rather than looked at.
    pub(crate) fn are_for_files(&self) -> bool {
        self.wanted.every_plane
    }

    /// Gives the number `output` its value.
    pub fn number(&mut self, output: Output, value: impl Into<Value>) {
        self.numbers.push((output.name, value.into()));
    }

    /// Draws the points as the result, if that is wanted and has not been written.
    pub(crate) fn mark_points(&mut self) {
        let Some(mut marks) = self.if_wanted(Output::RESULT) else { return };
        marks.rows_mut().for_each(|row| row.fill(0));
        for Corner { point, .. } in &*self.points {
            marks.row_mut(point.y as usize)[point.x as usize] = u8::MAX;
        }
    }
}

impl Drop for Outputs<'_> {
    /// Empties the planes that were not written, so that they cannot pass for results.
    fn drop(&mut self) {
        self.untaken.iter_mut().for_each(|slot| slot.1 = Slot::default());
    }
}
