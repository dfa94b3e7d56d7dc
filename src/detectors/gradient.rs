//! What the detectors that start with a blur and a gradient have in common.

use super::{Control, Input, Look, Options, Output, Outputs, Parameter};
use crate::kernels::{Blur, scan::Taps};

/// The smoothing before a detector. Any detector may list it among its parameters.
pub static BLUR: Parameter<Blur> = Parameter::new("blur", "Blur", Blur::Off, Control::choice::<Blur>())
    .help("Gaussian smoothing before the detector");

/// Bytes of the gradient's size. A detector that writes it has the gradient's scope and focus peaking.
pub const MAGNITUDE: Output = Output::plane("magnitude", Look::Heat(255.0), "|dx| + |dy|, up to 255");

pub(super) const BLURRED: Output = Output {
    if_absent: "The blur is off",
    ..Output::plane("blurred", Look::Gray(255.0), "The channel after the blur")
};
/// For a gradient that is divided by its weights.
pub(super) const DX: Output = Output::plane("dx", Look::Signed(160.0), "The horizontal gradient");
pub(super) const DY: Output = Output::plane("dy", Look::Signed(160.0), "The vertical gradient");
pub(super) const SOBEL_DX: Output = Output::plane(DX.name, Look::Signed(640.0), DX.help);
pub(super) const SOBEL_DY: Output = Output::plane(DY.name, Look::Signed(640.0), DY.help);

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
    }
}

/// The Python for `gray` after the blur.
pub(super) fn blurred_in_opencv(options: &Options) -> String {
    match 2 * options.get(&BLUR).radius() + 1 {
        1 => "gray".into(),
        side => format!("cv2.GaussianBlur(gray, ({side}, {side}), 0)"),
    }
}
