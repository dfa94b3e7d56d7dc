//! Peaks: the local maxima of the gradient's magnitude, above a threshold.

use super::{
    Control, Description, Detect, Input, Options, Output, Outputs, Parameter,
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
    opencv: Some(in_opencv),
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

fn in_opencv(options: &Options) -> String {
    let (start, threshold) = (gradient::start_in_opencv(options), options.get(&THRESHOLD));
    let (side, middle) = match options.get(&GRADIENT) {
        Gradient::Central => (0, 1),
        Gradient::Sobel => (1, 2),
        Gradient::Scharr => (3, 10),
    };
    let (total, half) = (2 * side + middle, (2 * side + middle) / 2);
    let (border, clearing) = match options.get(&BORDER) {
        Border::Replicate => ("REPLICATE".into(), ""),
        Border::Reflect => ("REFLECT_101".into(), ""),
        Border::Constant(value) => (format!("CONSTANT, value={value}"), ""),
        Border::Undefined => ("REPLICATE".into(), "\n    magnitude[[0, -1], :] = magnitude[:, [0, -1]] = 0"),
    };
    format!(
        "{start}
    padded = cv2.copyMakeBorder(gray, 1, 1, 1, 1, cv2.BORDER_{border})
    weights = np.outer([{side}, {middle}, {side}], [-1, 0, 1]).astype(np.float32)
    dx, dy = ((cv2.filter2D(padded, cv2.CV_16S, each)[1:-1, 1:-1] + {half}) // {total} for each in (weights, weights.T))
    magnitude = np.minimum(abs(dx) + abs(dy), 255).astype(np.uint8){clearing}
    # Of equal neighbours, only the last is a peak.
    earlier = np.array([[1, 1, 1], [1, 0, 0], [0, 0, 0]], np.uint8)
    is_peak = (magnitude >= cv2.dilate(magnitude, earlier)) & (magnitude > cv2.dilate(magnitude, earlier[::-1, ::-1]))
    return is_peak & (magnitude > {threshold})"
    )
}
