//! Peaks: the local maxima of the gradient's magnitude, above a threshold.

use super::{
    Control, Description, Detect, Input, Output, Outputs, Parameter,
    gradient::{self, BLUR, BLURRED, DX, DY, MAGNITUDE},
};
use crate::{
    Result,
    kernels::{Border, Gradient, PeakFinder, PeakOptions},
};

static THRESHOLD: Parameter<u8> = Parameter::new(
    "threshold",
    "Threshold",
    PeakOptions::DEFAULT.threshold,
    Control::MagnitudeSlider(0.0, 255.0),
)
.help("A peak's magnitude must be greater than this");
static GRADIENT: Parameter<Gradient> =
    Parameter::new("gradient", "Gradient", PeakOptions::DEFAULT.gradient, Control::choice::<Gradient>())
        .help("The gradient that peaks are found in");
static BORDER: Parameter<Border<u8>> = Parameter::new(
    "border",
    "Border",
    PeakOptions::DEFAULT.border,
    Control::List(&["replicate", "reflect", "constant:0", "undefined"]),
)
.help("What the peaks' gradient sees outside the image: replicate, reflect, constant:V or undefined");

pub(super) static DESCRIPTION: Description = Description {
    // At the scalar level the finder runs plain loops.
    plain: Some(|| Box::<PeakFinder>::default()),
    parameters: &[&THRESHOLD, &GRADIENT, &BORDER, &BLUR],
    outputs: &[BLURRED, DX, DY, MAGNITUDE],
    reach: Some(gradient::REACH),
    ..Description::new("peaks", "Local maxima of the gradient's magnitude", || Box::<PeakFinder>::default())
};

fn options(input: &Input<'_>) -> PeakOptions {
    PeakOptions {
        blur: input.get(&BLUR),
        gradient: input.get(&GRADIENT),
        border: input.get(&BORDER),
        threshold: input.get(&THRESHOLD),
    }
}

impl Detect for PeakFinder {
    fn run(&mut self, input: &mut Input<'_>, outputs: &mut Outputs<'_>) -> Result<usize> {
        let (options, taps) = (options(input), gradient::taps(input, outputs));
        input.scan(taps, |scan| self.scan(scan, &options, outputs.plane(Output::RESULT)))
    }
}
