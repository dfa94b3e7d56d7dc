//! The pass and the detectors, a whole plane at a time.

use super::{CornerMemory, along_row, filters::stays, one_at_a_time};
use crate::{
    Blur, Border, Corner, CornerOptions, EdgeOptions, PeakOptions, Result,
    image::{Channel, PixelFormat, Plane, PlaneBuf, PlaneMut, Point, Size},
    scan::{ChannelReader, Operator, Scan, Tally, Taps},
};

const STRONG: u8 = 255;
const WEAK: u8 = 127;

/// The planes that a detector needs and that nobody has asked to see.
#[derive(Default)]
pub struct Memory {
    front: FrontMemory,
    magnitude: PlaneBuf<u8>,
    gradient: [PlaneBuf<i16>; 2],
    strength: PlaneBuf<i16>,
    trail: Vec<Point>,
    corners: CornerMemory,
}

#[derive(Default)]
struct FrontMemory {
    channel: PlaneBuf<u8>,
    blurred: PlaneBuf<u8>,
    sums: Vec<u32>,
}

/// The tap if there is one, and otherwise `spare`.
fn tap_or<'a, T: Copy + Default>(
    tap: &'a mut Option<PlaneMut<'_, T>>,
    spare: &'a mut PlaneBuf<T>,
    size: Size,
) -> PlaneMut<'a, T> {
    tap.as_mut().map_or_else(|| spare.resize(size), PlaneMut::reborrow)
}

/// Extracts, tallies and blurs, and returns the detector's input.
fn read<'a>(
    source: &ChannelReader<'a>,
    tally: Tally<'_>,
    blur: Blur,
    [channel_tap, blurred_tap]: [&'a mut Option<PlaneMut<'_, u8>>; 2],
    memory: &'a mut FrontMemory,
) -> Plane<'a, u8> {
    let (frame, channel, region) = source.origin();
    let is_as_stored = frame.format() == PixelFormat::Gray && channel == Channel::Y;
    let plane = match frame.plane(0).region(region) {
        Ok(plane) if is_as_stored && channel_tap.is_none() => plane,
        _ => {
            let mut plane = tap_or(channel_tap, &mut memory.channel, region.size);
            super::extract(frame, channel, region, plane.reborrow());
            plane.into_view()
        }
    };
    tally.counts.into_iter().for_each(|counts| *counts = super::histogram(plane));
    tally.extremes.map(|(extremes, capacity)| super::min_max_location(plane, capacity, extremes));
    if blur == Blur::Off && blurred_tap.is_none() {
        return plane;
    }
    let mut blurred = tap_or(blurred_tap, &mut memory.blurred, region.size);
    super::blur(plane, blur, &mut memory.sums, blurred.reborrow());
    blurred.into_view()
}

/// The pass with no detector.
pub fn front(scan: Scan<'_>) {
    let Scan { source, mut taps, tally, workspace, .. } = scan;
    read(&source, tally, Blur::Off, [&mut taps.channel, &mut None], &mut workspace.scalar.front);
}

fn check_sizes<T: Copy>(scan: &Scan<'_>, output: &PlaneMut<'_, T>) -> Result<Size> {
    let size = scan.source.size();
    output.expect_size(size).and(scan.taps.expect_size(size)).map(|()| size)
}

/// Where the border leaves the gradient undefined, it is zero.
fn clear_if_undefined<T: Copy + Default>(border: Border<u8>, plane: &mut PlaneMut<'_, T>) {
    if border == Border::Undefined {
        plane.rows_mut().for_each(|row| row.fill(T::default()));
    }
}

pub fn peaks(scan: Scan<'_>, options: &PeakOptions, mut output: PlaneMut<'_, u8>) -> Result<usize> {
    let (size, operator, border) =
        (check_sizes(&scan, &output)?, Operator::Mean(options.gradient), options.border);
    let (Taps { mut channel, mut blurred, mut dx, mut dy, mut magnitude, mut full_magnitude }, memory) =
        (scan.taps, &mut scan.workspace.scalar);
    let input = read(&scan.source, scan.tally, options.blur, [&mut channel, &mut blurred], &mut memory.front);
    dx.iter_mut()
        .chain(&mut dy)
        .chain(&mut full_magnitude)
        .for_each(|plane| clear_if_undefined(border, plane));
    super::gradient(input, operator, border, dx, dy);
    full_magnitude.into_iter().for_each(|plane| super::full_magnitude(input, operator, border, plane));
    let mut magnitude = tap_or(&mut magnitude, &mut memory.magnitude, size);
    clear_if_undefined(border, &mut magnitude);
    super::magnitude(input, operator, border, magnitude.reborrow());

    let (mut count, threshold) = (0, options.threshold);
    for (y, row) in output.rows_mut().enumerate() {
        let row = &mut row[..size.width];
        along_row(
            magnitude.view(),
            Border::Constant(0),
            y,
            #[inline(always)]
            |x, p| {
                row[x] = 0;
                if p[1][1] > threshold && stays(p) {
                    (row[x], count) = (p[1][1], count + 1);
                }
            },
        );
    }
    Ok(count)
}

/// Runs `detect` on the undivided Sobel gradient, once the taps are written.
fn with_sobel<T>(
    scan: Scan<'_>,
    blur: Blur,
    border: Border<u8>,
    detect: impl FnOnce([Plane<'_, i16>; 2], (&mut PlaneBuf<i16>, &mut Vec<Point>, &mut CornerMemory)) -> T,
) -> T {
    let (Taps { mut channel, mut blurred, mut dx, mut dy, magnitude, full_magnitude }, size) =
        (scan.taps, scan.source.size());
    let Memory { front, gradient: [spare_dx, spare_dy], strength, trail, corners, .. } =
        &mut scan.workspace.scalar;
    let input = read(&scan.source, scan.tally, blur, [&mut channel, &mut blurred], front);
    let (mut dx, mut dy) = (tap_or(&mut dx, spare_dx, size), tap_or(&mut dy, spare_dy, size));
    super::gradient(input, Operator::SobelSum, border, Some(dx.reborrow()), Some(dy.reborrow()));
    magnitude.into_iter().for_each(|plane| super::magnitude(input, Operator::SobelSum, border, plane));
    full_magnitude
        .into_iter()
        .for_each(|plane| super::full_magnitude(input, Operator::SobelSum, border, plane));
    detect([dx.view(), dy.view()], (strength, trail, corners))
}

pub fn edges(
    scan: Scan<'_>,
    options: &EdgeOptions,
    ridges: Option<PlaneMut<'_, u8>>,
    mut output: PlaneMut<'_, u8>,
) -> Result<usize> {
    let size = check_sizes(&scan, &output)?;
    ridges.iter().try_for_each(|ridges| ridges.expect_size(size))?;
    Ok(with_sobel(scan, options.blur, Border::Replicate, |[dx, dy], (strength, trail, _)| {
        for ((strength, dx), dy) in strength.resize(size).rows_mut().zip(dx.rows()).zip(dy.rows()) {
            for ((strength, dx), dy) in strength.iter_mut().zip(dx).zip(dy) {
                one_at_a_time();
                *strength = dx.abs() + dy.abs();
            }
        }
        mark_ridges([dx, dy], strength.view(), options, trail, output.reborrow());
        ridges.into_iter().for_each(|mut ridges| ridges.copy_from(output.view()));
        follow_edges(trail, output)
    }))
}

/// Writes the weak and the strong pixels, and lists the strong ones.
fn mark_ridges(
    [dx, dy]: [Plane<'_, i16>; 2],
    strength: Plane<'_, i16>,
    options: &EdgeOptions,
    strong: &mut Vec<Point>,
    mut output: PlaneMut<'_, u8>,
) {
    let [low, high] = [options.low.min(options.high), options.low.max(options.high)].map(i32::from);
    let is_ridge = |dx: i32, dy: i32, [above, &[left, here, right], below]: [&[i16; 3]; 3]| {
        // tan 22.5° and tan 67.5°, in 32768ths.
        if dy.abs() << 15 < dx.abs() * 13573 {
            here > left && here >= right
        } else if dy.abs() << 15 > dx.abs() * 79109 {
            here > above[1] && here >= below[1]
        } else if (dx < 0) == (dy < 0) {
            here > above[0] && here > below[2]
        } else {
            here > above[2] && here > below[0]
        }
    };
    strong.clear();
    for (y, row) in output.rows_mut().enumerate() {
        let (dx, dy) = (dx.row(y), dy.row(y));
        along_row(
            strength,
            Border::Constant(0),
            y,
            #[inline(always)]
            |x, p| {
                let here = i32::from(p[1][1]);
                row[x] = match here > low && is_ridge(dx[x].into(), dy[x].into(), p) {
                    true if here > high => {
                        strong.push(Point::new(x, y));
                        STRONG
                    }
                    true => WEAK,
                    false => 0,
                };
            },
        );
    }
}

/// Keeps the weak pixels that are joined to one in `trail`, and returns the number of edge pixels.
fn follow_edges(trail: &mut Vec<Point>, mut marks: PlaneMut<'_, u8>) -> usize {
    let (Size { width, height }, mut count) = (marks.size(), 0);
    while let Some(point) = trail.pop() {
        let around = |at: u32, length: usize| (at as usize).saturating_sub(1)..length.min(at as usize + 2);
        count += 1;
        for y in around(point.y, height) {
            let row = marks.row_mut(y);
            for x in around(point.x, width) {
                if row[x] == WEAK {
                    row[x] = STRONG;
                    trail.push(Point::new(x, y));
                }
            }
        }
    }
    for row in marks.rows_mut() {
        for mark in row {
            one_at_a_time();
            *mark = if *mark == STRONG { STRONG } else { 0 };
        }
    }
    count
}

pub fn corners(
    scan: Scan<'_>,
    options: &CornerOptions,
    mut response: PlaneMut<'_, f32>,
    corners: &mut Vec<Corner>,
) -> Result<()> {
    options.check()?;
    check_sizes(&scan, &response)?;
    with_sobel(scan, options.blur, Border::Reflect, |[dx, dy], (.., memory)| {
        super::corners::score(dx, dy, options.score, memory, response.reborrow());
        super::select_corners(response.view(), options, memory, corners);
    });
    Ok(())
}
