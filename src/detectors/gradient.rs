//! What the detectors that start with a blur and a gradient have in common.

use super::{Control, Input, Look, Options, Output, Outputs, Parameter};
use crate::kernels::{Blur, scan::Taps};

/// The smoothing before a detector. Any detector may list it among its parameters.
pub static BLUR: Parameter<Blur> = Parameter::new("blur", "Blur", Blur::Off, Control::choice::<Blur>())
    .help("Gaussian smoothing before the detector");

/// The gradient's size, as bytes or as `i16`. A detector that writes it has the gradient's scope and focus peaking.
pub const MAGNITUDE: Output = Output::plane("magnitude", Look::Heat(255.0), "|dx| + |dy|");

pub(super) const BLURRED: Output = Output {
    if_absent: "The blur is off",
    ..Output::plane("blurred", Look::Gray(255.0), "The channel after the blur")
};
/// For a gradient that is divided by its weights.
pub(super) const DX: Output = Output::plane("dx", Look::Signed(160.0), "The horizontal gradient");
pub(super) const DY: Output = Output::plane("dy", Look::Signed(160.0), "The vertical gradient");
pub(super) const SOBEL_DX: Output = Output::plane(DX.name, Look::Signed(640.0), DX.help);
pub(super) const SOBEL_DY: Output = Output::plane(DY.name, Look::Signed(640.0), DY.help);
/// The window shows all of it, as Canny's thresholds go far beyond a byte. Saved planes keep to 255.
pub(super) const SOBEL_MAGNITUDE: Output = Output::plane(MAGNITUDE.name, Look::Heat(1024.0), MAGNITUDE.help);

/// The widest blur, the gradient, and one more 3x3 step.
pub(super) const REACH: usize = 4;

/// The planes of the blur and the gradient that are wanted.
pub(super) fn taps<'a>(input: &Input<'_>, outputs: &mut Outputs<'a>) -> Taps<'a> {
    Taps {
        channel: None,
        blurred: (input.get(&BLUR) != Blur::Off).then(|| outputs.if_wanted(BLURRED)).flatten(),
        dx: outputs.if_wanted(DX),
        dy: outputs.if_wanted(DY),
        magnitude: outputs.if_wanted(MAGNITUDE),
        full_magnitude: None,
    }
}

/// The same for a gradient that is not divided by its weights.
pub(super) fn sobel_taps<'a>(input: &Input<'_>, outputs: &mut Outputs<'a>) -> Taps<'a> {
    let full_magnitude = (!outputs.are_for_files()).then(|| outputs.if_wanted(MAGNITUDE)).flatten();
    Taps { full_magnitude, ..taps(input, outputs) }
}

/// The start of `detect` in Python, which leaves `gray` blurred.
pub(super) fn start_in_opencv(options: &Options) -> String {
    match 2 * options.get(&BLUR).radius() + 1 {
        1 => "def detect(gray):".into(),
        side => format!("def detect(gray):\n    gray = cv2.GaussianBlur(gray, ({side}, {side}), 0)"),
    }
}
