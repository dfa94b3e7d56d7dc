//! The body of `channel(image)`, for each sort of image that OpenCV can give.

use crate::image::{Channel, ColorRange, ColorSpace, Levels};

pub const AS_IT_IS: &str = "    return image";

/// From luma as it is stored.
pub fn of_luma(channel: Channel, color: ColorSpace) -> Option<String> {
    match (channel, color.range) {
        (Channel::Y, _) | (Channel::Gray, ColorRange::Full) => Some(AS_IT_IS.into()),
        (Channel::Gray, ColorRange::Limited) => Some(stretched("16", "235")),
        _ => None,
    }
}

/// From 16-bit grey.
pub fn of_deep_luma(channel: Channel, levels: Option<Levels>) -> Option<String> {
    matches!(channel, Channel::Y | Channel::Gray).then(|| match levels {
        Some(Levels { low, high }) => stretched(&low.to_string(), &high.to_string()),
        None => format!(
            "    low, high = int(image.min()), int(image.max())\n    if low == high:\n        return (image >> 8).astype(np.uint8)\n{}",
            stretched("low", "high")
        ),
    })
}

fn stretched(low: &str, high: &str) -> String {
    format!(
        "    return np.clip((image.astype(np.float64) - {low}) * 255 / ({high} - {low}) + 0.5, 0, 255).astype(np.uint8)"
    )
}

/// From blue, green and red, where those are what is stored.
pub fn of_bgr(channel: Channel, color: ColorSpace) -> Option<String> {
    Some(match channel {
        Channel::Gray => "    return cv2.cvtColor(image, cv2.COLOR_BGR2GRAY)".into(),
        Channel::B | Channel::G | Channel::R => {
            format!("    return cv2.extractChannel(image, {})", Channel::B as usize - channel as usize)
        }
        Channel::Y | Channel::U | Channel::V => {
            let ([red, green, blue], offset) =
                (color.rgb_to_yuv_fixed()[channel as usize], color.black()[channel as usize]);
            format!(
                "    return np.clip((image @ np.array([{blue}, {green}, {red}]) + 128) // 256 + {offset}, 0, 255).astype(np.uint8)"
            )
        }
        _ => return None,
    })
}
