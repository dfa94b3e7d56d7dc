//! Exposure, focus and iris on Windows, where each has one call for its value and its automatic mode.

use crate::source::camera::{Control, ControlKind};

/// Each one's number in `IAMCameraControl`, its name, and that of its automatic mode.
pub(super) const PROPERTIES: [(i32, &str, &str); 3] =
    [(4, "Exposure", "Auto Exposure"), (5, "Iris", "Auto Iris"), (6, "Focus", "Auto Focus")];
const AUTOMATIC: i32 = 1;
const MANUAL: i32 = 2;
/// Above the ids of nokhwa's own controls. A property's value has an even one, and its automatic mode the next.
const FIRST_ID: u32 = 100;

/// What Windows says of one property.
#[derive(Clone, Copy, Default)]
pub(super) struct Property {
    pub min: i32,
    pub max: i32,
    pub step: i32,
    pub default: i32,
    /// The flags that it can have.
    pub abilities: i32,
    pub value: i32,
    pub flags: i32,
}

impl Property {
    /// Those of `PROPERTIES[index]`.
    pub fn controls(self, index: usize) -> impl Iterator<Item = Control> {
        let (id, (_, name, mode_name), is_automatic) =
            (FIRST_ID + 2 * index as u32, PROPERTIES[index], self.flags & AUTOMATIC != 0);
        let kind =
            ControlKind::Range { min: self.min.into(), max: self.max.into(), step: self.step.max(1).into() };
        let value = Control {
            id,
            name: name.into(),
            kind,
            value: self.value.into(),
            default: self.default.into(),
            active: !is_automatic,
        };
        let mode = Control {
            id: id + 1,
            name: mode_name.into(),
            kind: ControlKind::Toggle,
            value: is_automatic.into(),
            default: 1,
            active: true,
        };
        (self.abilities & AUTOMATIC != 0)
            .then_some(mode)
            .into_iter()
            .chain((self.min < self.max).then_some(value))
    }

    /// The value and the flags that give its control `id` this `value`.
    pub fn changed(self, id: u32, value: i64) -> (i32, i32) {
        if id.is_multiple_of(2) {
            (value as i32, MANUAL)
        } else {
            (self.value, if value == 0 { MANUAL } else { AUTOMATIC })
        }
    }
}

/// The place in [`PROPERTIES`] of the one that has the control `id`.
pub(super) fn index_of(id: u32) -> Option<usize> {
    Some(id.checked_sub(FIRST_ID)? as usize / 2).filter(|&index| index < PROPERTIES.len())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_property_is_a_switch_and_a_range_whose_value_ends_the_automatic_mode() {
        let focus = Property {
            min: 0,
            max: 250,
            step: 5,
            default: 0,
            abilities: AUTOMATIC | MANUAL,
            value: 40,
            flags: AUTOMATIC,
        };
        let [mode, value] = &focus.controls(2).collect::<Vec<_>>()[..] else { panic!("there are two") };
        assert_eq!((&*mode.name, mode.value, &*value.name, value.active), ("Auto Focus", 1, "Focus", false));
        assert_eq!([mode.id, value.id, 3].map(index_of), [Some(2), Some(2), None]);
        assert_eq!(
            [focus.changed(value.id, 90), focus.changed(mode.id, 0), focus.changed(mode.id, 1)],
            [(90, MANUAL), (40, MANUAL), (40, AUTOMATIC)]
        );
        assert_eq!(Property { abilities: MANUAL, ..focus }.controls(0).count(), 1);
    }
}
