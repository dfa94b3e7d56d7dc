//! A camera's standard controls.

use v4l::v4l_sys::*;

use super::device::{Device, text};
use crate::source::camera::{Control, ControlKind};

/// Controls past this number in their class are a driver's own, and can do anything.
const FIRST_PRIVATE: u32 = 0x1000;
const MOST_MENU_ITEMS: usize = 64;

pub(in crate::source::camera) fn list(device: &Device) -> Vec<Control> {
    let read = |query: v4l2_queryctrl| {
        describe(&query, || device.control(query.id), |index| device.menu_item(query.id, index))
    };
    device.controls().filter_map(read).collect()
}

/// Leaves out a control that is not about the picture, cannot be set, or is of an unknown type.
fn describe(
    query: &v4l2_queryctrl,
    value: impl Fn() -> Option<i32>,
    menu_item: impl Fn(u32) -> Option<String>,
) -> Option<Control> {
    let standard = [V4L2_CTRL_CLASS_USER, V4L2_CTRL_CLASS_CAMERA].contains(&(query.id & !0xFFFF))
        && query.id & 0xFFFF < FIRST_PRIVATE
        && !(V4L2_CID_AUDIO_VOLUME..=V4L2_CID_AUDIO_LOUDNESS).contains(&query.id);
    if !standard || query.flags & (V4L2_CTRL_FLAG_DISABLED | V4L2_CTRL_FLAG_READ_ONLY) != 0 {
        return None;
    }
    let (min, max, step) = (query.minimum.into(), query.maximum.into(), query.step.max(1).into());
    #[expect(non_upper_case_globals, reason = "the names are generated from the kernel's")]
    let kind = match query.type_ {
        v4l2_ctrl_type_V4L2_CTRL_TYPE_INTEGER if min < max => ControlKind::Range { min, max, step },
        v4l2_ctrl_type_V4L2_CTRL_TYPE_BOOLEAN => ControlKind::Toggle,
        v4l2_ctrl_type_V4L2_CTRL_TYPE_MENU => {
            let items = (min..=max).take(MOST_MENU_ITEMS);
            ControlKind::Menu(items.filter_map(|index| Some((index, menu_item(index as u32)?))).collect())
        }
        _ => return None,
    };
    Some(Control {
        id: query.id,
        name: text(&query.name),
        kind,
        value: value()?.into(),
        default: query.default_value.into(),
        active: query.flags & (V4L2_CTRL_FLAG_INACTIVE | V4L2_CTRL_FLAG_GRABBED) == 0,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_unknown_type_is_skipped_and_a_broken_name_is_kept() {
        let query = |type_| v4l2_queryctrl {
            id: V4L2_CID_GAIN,
            type_,
            name: [0xFF; 32],
            minimum: 0,
            maximum: 9,
            step: 0,
            default_value: 4,
            flags: 0,
            reserved: [0; 2],
        };
        let read = |type_| describe(&query(type_), || Some(5), |_| None).map(|control| control.kind);
        assert_eq!(read(0x7777), None);
        assert_eq!(
            read(v4l2_ctrl_type_V4L2_CTRL_TYPE_INTEGER),
            Some(ControlKind::Range { min: 0, max: 9, step: 1 })
        );
    }
}
