//! Harris and Shi-Tomasi corners.

use super::{
    Control, Description, Detect, Input, Look, Options, Output, OutputKind, Outputs, Parameter,
    gradient::{self, BLUR, BLURRED, SOBEL_DX, SOBEL_DY, SOBEL_MAGNITUDE},
};
use crate::{
    Result,
    image::Channel,
    kernels::{CornerFinder, CornerOptions, CornerScore},
};

const USUAL: CornerOptions = CornerOptions::DEFAULT;

static SCORE: Parameter<CornerScore> =
    Parameter::new("score", "Score", USUAL.score, Control::choice::<CornerScore>())
        .help("The measure of a corner's strength");
static QUALITY: Parameter<f64> =
    Parameter::new("quality", "Quality", USUAL.quality, Control::LogSlider(0.0001, 1.0))
        .help("A corner must score more than this share of the best one")
        .checked(|quality| CornerOptions { quality, ..USUAL }.check());
static MIN_DISTANCE: Parameter<f64> =
    Parameter::new("min-distance", "Min distance", USUAL.min_distance, Control::Slider(0.0, 100.0))
        .help("The least distance between two corners, in pixels")
        .checked(|min_distance| CornerOptions { min_distance, ..USUAL }.check());
static MAX_CORNERS: Parameter<usize> =
    Parameter::new("max-corners", "Max corners", USUAL.max_corners, Control::Slider(0.0, 1000.0))
        .help("The most corners to find, or 0 for all");
static HALF_PRECISION: Parameter<bool> =
    Parameter::new("half-precision", "Half precision", USUAL.half_precision, Control::Switch)
        .help("Compare corner scores with their neighbours' at half precision");

const RESPONSE: Output = Output::plane("response", Look::Score, "Every pixel's corner score");
const CORNERS: Output = Output::new("corners", OutputKind::Points, "The corners, strongest first");

pub(super) static DESCRIPTION: Description = Description {
    channel: Channel::Gray,
    // At the scalar level the finder runs plain loops.
    plain: Some(|| Box::<CornerFinder>::default()),
    parameters: &[&SCORE, &QUALITY, &MIN_DISTANCE, &MAX_CORNERS, &HALF_PRECISION, &BLUR],
    main: Some(&MAX_CORNERS),
    outputs: &[BLURRED, SOBEL_DX, SOBEL_DY, SOBEL_MAGNITUDE, RESPONSE, CORNERS],
    result_name: Some("peaks"),
    reach: Some(gradient::REACH),
    opencv: Some(in_opencv),
    ..Description::new("corners", "Corners, as cv2.goodFeaturesToTrack finds them", || {
        Box::<CornerFinder>::default()
    })
};

fn options(input: &Input<'_>) -> CornerOptions {
    CornerOptions {
        blur: input.get(&BLUR),
        score: input.get(&SCORE),
        quality: input.get(&QUALITY),
        min_distance: input.get(&MIN_DISTANCE),
        max_corners: input.get(&MAX_CORNERS),
        half_precision: input.get(&HALF_PRECISION),
    }
}

impl Detect for CornerFinder {
    fn run(&mut self, input: &mut Input<'_>, outputs: &mut Outputs<'_>) -> Result<usize> {
        let (options, taps) = (options(input), gradient::sobel_taps(input, outputs));
        input.scan(taps, |scan| self.scan(scan, &options, outputs.plane(RESPONSE), outputs.points))?;
        Ok(outputs.points.len())
    }
}

fn in_opencv(options: &Options) -> String {
    let (start, quality, distance) =
        (gradient::start_in_opencv(options), options.get(&QUALITY), options.get(&MIN_DISTANCE));
    // OpenCV's limit is a C int.
    let most = options.get(&MAX_CORNERS).min(i32::MAX as usize);
    let is_harris = if options.get(&SCORE) == CornerScore::Harris { "True" } else { "False" };
    let caveat = if options.get(&HALF_PRECISION) {
        "\n    # OpenCV has no half precision, so a few corners may differ."
    } else {
        ""
    };
    format!(
        "{start}{caveat}
    corners = cv2.goodFeaturesToTrack(gray, {most}, {quality}, {distance}, blockSize=3, useHarrisDetector={is_harris}, k=0.04)
    return np.empty((0, 2)) if corners is None else corners.reshape(-1, 2)"
    )
}
