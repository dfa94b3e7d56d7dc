//! Canny edges.

use super::{
    Control, Description, Detect, Input, Look, Options, Output, OutputKind, Outputs, Parameter,
    gradient::{self, BLUR, BLURRED, SOBEL_DX, SOBEL_DY, SOBEL_MAGNITUDE},
};
use crate::{
    Result,
    image::Channel,
    kernels::{EdgeFinder, EdgeOptions},
};

static LOW: Parameter<u16> =
    Parameter::new("low", "Low", EdgeOptions::DEFAULT.low, Control::MagnitudeSlider(0.0, 1000.0))
        .help("An edge continues through magnitudes greater than this");
static HIGH: Parameter<u16> =
    Parameter::new("high", "High", EdgeOptions::DEFAULT.high, Control::MagnitudeSlider(0.0, 1000.0))
        .help("An edge starts at a magnitude greater than this");

const RIDGES: Output =
    Output::plane("ridges", Look::GradedMarks, "The weak and strong edge pixels, before hysteresis");
const COUNT: Output = Output::new("edge_count", OutputKind::Number, "The number of edge pixels");

pub(super) static DESCRIPTION: Description = Description {
    channel: Channel::Gray,
    // At the scalar level the finder runs plain loops.
    plain: Some(|| Box::<EdgeFinder>::default()),
    parameters: &[&LOW, &HIGH, &BLUR],
    main: Some(&HIGH),
    outputs: &[BLURRED, SOBEL_DX, SOBEL_DY, SOBEL_MAGNITUDE, RIDGES, COUNT],
    reach: Some(gradient::REACH),
    opencv: Some(in_opencv),
    ..Description::new("edges", "Canny edges, as cv2.Canny finds them", || Box::<EdgeFinder>::default())
};

fn options(input: &Input<'_>) -> EdgeOptions {
    EdgeOptions { blur: input.get(&BLUR), low: input.get(&LOW), high: input.get(&HIGH) }
}

impl Detect for EdgeFinder {
    fn run(&mut self, input: &mut Input<'_>, outputs: &mut Outputs<'_>) -> Result<usize> {
        let (options, taps) = (options(input), gradient::sobel_taps(input, outputs));
        let (ridges, edges) = (outputs.if_wanted(RIDGES), outputs.plane(Output::RESULT));
        input
            .scan(taps, |scan| self.scan(scan, &options, ridges, edges))
            .inspect(|&count| outputs.number(COUNT, count))
    }
}

fn in_opencv(options: &Options) -> String {
    let start = gradient::start_in_opencv(options);
    format!("{start}\n    return cv2.Canny(gray, {}, {})", options.get(&LOW), options.get(&HIGH))
}
