//! The plain loops of the [scalar](crate::SimdLevel::scalar) level, as functions that return their results.
//!
//! Where a border is undefined, the result is 0.

use crate::{
    Binning, Blur, Border, Corner, CornerOptions, Cpu, EdgeOptions, Extremes, Gradient, PeakOptions, Result,
    Sample, SimdLevel,
    image::{Channel, FrameView, Plane, PlaneBuf, PlaneMut, Size},
    scalar,
    scan::{ChannelReader, Operator, Scan, Workspace},
};

fn written<T: Copy + Default>(size: Size, write: impl FnOnce(PlaneMut<'_, T>)) -> PlaneBuf<T> {
    let mut output = PlaneBuf::new(size);
    write(output.view_mut());
    output
}

/// What `detect` writes. It can fail only on an image with no pixels, which has nothing to write.
fn detected<T: Copy + Default, R>(
    input: Plane<'_, u8>,
    detect: impl FnOnce(Scan<'_>, PlaneMut<'_, T>) -> Result<R>,
) -> PlaneBuf<T> {
    let (cpu, mut workspace) = (Cpu::new().with_simd(SimdLevel::scalar()), Workspace::default());
    let scan = ChannelReader::whole(input).map(|source| Scan::new(&cpu, source, &mut workspace));
    written(input.size(), |output| drop(scan.and_then(|scan| detect(scan, output))))
}

/// One channel of `frame`, stored or converted.
pub fn extract(frame: FrameView<'_>, channel: Channel) -> Result<PlaneBuf<u8>> {
    let mut output = PlaneBuf::new(frame.channel_size(channel));
    Cpu::new().with_simd(SimdLevel::scalar()).extract(frame, channel, output.view_mut()).map(|()| output)
}

/// The Gaussian blur, with a reflected border.
pub fn blur(input: Plane<'_, u8>, blur: Blur) -> PlaneBuf<u8> {
    written(input.size(), |output| scalar::blur(input, blur, &mut Vec::new(), output))
}

type Gradients = (PlaneBuf<i16>, PlaneBuf<i16>);

fn gradients(input: Plane<'_, u8>, operator: Operator, border: Border<u8>) -> Gradients {
    let (mut dx, mut dy) = (PlaneBuf::new(input.size()), PlaneBuf::new(input.size()));
    scalar::gradient(input, operator, border, Some(dx.view_mut()), Some(dy.view_mut()));
    (dx, dy)
}

/// `right - left` and `below - above`.
pub fn derivative(input: Plane<'_, u8>, border: Border<u8>) -> Gradients {
    gradient(input, Gradient::Central, border)
}

/// `dx` and `dy` for the peaks detector: weighted means of differences, with halves rounded up.
pub fn gradient(input: Plane<'_, u8>, gradient: Gradient, border: Border<u8>) -> Gradients {
    gradients(input, Operator::Mean(gradient), border)
}

/// `dx` and `dy` as `cv2.Sobel` gives them.
pub fn sobel(input: Plane<'_, u8>, border: Border<u8>) -> Gradients {
    gradients(input, Operator::SobelSum, border)
}

/// `min(|dx| + |dy|, 255)`.
pub fn magnitude(dx: Plane<'_, i16>, dy: Plane<'_, i16>) -> PlaneBuf<u8> {
    PlaneBuf::from_fn(dx.size(), |x, y| (dx[(x, y)].abs() + dy[(x, y)].abs()).min(255) as u8)
}

/// The pixels greater than `threshold`, and 0 for the rest.
pub fn threshold(input: Plane<'_, u8>, threshold: u8) -> PlaneBuf<u8> {
    PlaneBuf::from_fn(input.size(), |x, y| if input[(x, y)] > threshold { input[(x, y)] } else { 0 })
}

/// Non-maxima suppression.
pub fn suppress<T: Sample>(input: Plane<'_, T>, border: Border<T>) -> PlaneBuf<T> {
    written(input.size(), |output| scalar::suppress(input, border, output))
}

/// Non-maxima suppression of the values rounded to `f16`.
pub fn suppress_half(input: Plane<'_, f32>, border: Border<f32>) -> PlaneBuf<f32> {
    written(input.size(), |output| scalar::suppress_half(input, border, output))
}

/// The number of pixels in each bin.
pub fn histogram(input: Plane<'_, u8>, binning: Binning) -> Vec<u32> {
    let mut bins = vec![0; binning.bins()];
    for (step, count) in scalar::histogram(input)[binning.offset()..][..binning.range()].iter().enumerate() {
        bins[step * binning.bins() / binning.range()] += count;
    }
    bins
}

/// The least and greatest values that are not NaN.
pub fn min_max<T: Sample>(input: Plane<'_, T>) -> Option<(T, T)> {
    scalar::min_max(input)
}

/// The least and greatest values, their counts, and the first `capacity` locations of each.
pub fn min_max_location<T: Sample>(input: Plane<'_, T>, capacity: usize) -> Option<Extremes<T>> {
    let mut found = Extremes::default();
    scalar::min_max_location(input, capacity, &mut found).then_some(found)
}

/// The suppressed, thresholded magnitude.
pub fn peaks(input: Plane<'_, u8>, options: &PeakOptions) -> PlaneBuf<u8> {
    detected(input, |scan, output| scalar::peaks(scan, options, output))
}

/// Canny before hysteresis: 255 for a strong pixel, 127 for a weak one.
pub fn ridges(input: Plane<'_, u8>, options: &EdgeOptions) -> PlaneBuf<u8> {
    detected(input, |scan, ridges| {
        scalar::edges(scan, options, Some(ridges), PlaneBuf::new(input.size()).view_mut())
    })
}

/// Canny edges.
pub fn edges(input: Plane<'_, u8>, options: &EdgeOptions) -> PlaneBuf<u8> {
    detected(input, |scan, output| scalar::edges(scan, options, None, output))
}

/// Every pixel's corner score.
pub fn corner_response(input: Plane<'_, u8>, options: &CornerOptions) -> PlaneBuf<f32> {
    let options = CornerOptions { blur: options.blur, score: options.score, ..CornerOptions::DEFAULT };
    detected(input, |scan, output| scalar::corners(scan, &options, output, &mut Vec::new()))
}

/// The corners in a plane of scores, strongest first.
pub fn corners(response: Plane<'_, f32>, options: &CornerOptions) -> Vec<Corner> {
    let mut corners = Vec::new();
    scalar::select_corners(response, options, &mut scalar::CornerMemory::default(), &mut corners);
    corners
}
