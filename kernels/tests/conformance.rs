//! The kernels against outside answers: Arm Compute Library's outputs, and a V4L2 driver's colour bars.
//!
//! `FRAMESCOPE_VECTORS` names another folder of vectors in the format of `tests/data/vectors`.

use std::{fs, path::PathBuf};

use framescope_kernels::{image::*, *};
use serde_json::Value;

fn data_folder(name: &str) -> PathBuf {
    [env!("CARGO_MANIFEST_DIR"), "tests", "data", name].iter().collect()
}

fn number(value: &Value) -> usize {
    value.as_u64().unwrap() as usize
}

fn parsed<T: std::str::FromStr<Err = String>>(value: &Value) -> T {
    value.as_str().unwrap().parse().unwrap()
}

struct Case<'a> {
    json: &'a Value,
    data: &'a [u8],
}

/// Runs `check` on every case of `kernel`.
fn for_cases(kernel: &str, mut check: impl FnMut(&Case<'_>)) {
    let folder = std::env::var_os("FRAMESCOPE_VECTORS").map_or_else(|| data_folder("vectors"), PathBuf::from);
    let cases: Vec<Value> = serde_json::from_slice(&fs::read(folder.join("cases.json")).unwrap()).unwrap();
    let data = fs::read(folder.join("data.bin")).unwrap();
    let known = ["channel_extract", "derivative", "nms", "histogram", "min_max_location"];
    assert!(cases.iter().any(|case| case["kernel"] == kernel), "there is no case of {kernel}");
    assert!(cases.iter().all(|case| known.iter().any(|&name| case["kernel"] == name)));
    cases.iter().filter(|case| case["kernel"] == kernel).for_each(|json| check(&Case { json, data: &data }));
}

fn for_cases_at_every_level(kernel: &str, check: impl Fn(&Case<'_>, &Cpu)) {
    for level in SimdLevel::available() {
        println!("at {level}");
        for_cases(kernel, |case| check(case, &Cpu::new().with_simd(level)));
    }
}

impl Case<'_> {
    fn size(&self) -> Size {
        Size::new(number(&self.json["width"]), number(&self.json["height"]))
    }

    fn parameter(&self, name: &str) -> &Value {
        &self.json["parameters"][name]
    }

    fn read<T: bytemuck::Pod>(&self, range: &Value) -> Vec<T> {
        bytemuck::pod_collect_to_vec(&self.data[number(&range["offset"])..][..number(&range["length"])])
    }

    fn input<T: bytemuck::Pod + Default>(&self) -> PlaneBuf<T> {
        let pixels = self.read(&self.json["input"]);
        PlaneBuf::from_fn(self.size(), |x, y| pixels[y * self.size().width + x])
    }

    fn border<T: From<u8>>(&self) -> Border<T> {
        match self.parameter("border").as_str() {
            Some("undefined") => Border::Undefined,
            Some("replicate") => Border::Replicate,
            _ => Border::Constant(T::from(number(self.parameter("border_value")) as u8)),
        }
    }

    fn assert_bits<T: bytemuck::Pod>(&self, name: &str, actual: &[T]) {
        let expected: Vec<u8> = self.read(&self.json["expected"][name]);
        assert_eq!(bytemuck::cast_slice::<T, u8>(actual), expected, "{name} of {}", self.json["name"]);
    }

    fn assert_plane<T: bytemuck::Pod + Default>(&self, name: &str, plane: &PlaneBuf<T>) {
        let (size, inset) = (plane.size(), usize::from(self.parameter("border") == "undefined"));
        let [width, height] = [size.width, size.height].map(|side| side.saturating_sub(2 * inset));
        let written = plane.view().region(Rect::new(inset, inset, width, height));
        self.assert_bits(name, &written.map(|plane| plane.to_vec()).unwrap_or_default());
    }

    fn assert_extremes<T: Sample>(&self, find: impl FnOnce(Plane<'_, T>, usize) -> Option<Extremes<T>>) {
        let Extremes { min, max } = find(self.input().view(), number(self.parameter("capacity"))).unwrap();
        let pairs = |points: Vec<Point>| points.iter().map(|point| [point.x, point.y]).collect::<Vec<_>>();
        assert_eq!(self.read::<T>(&self.json["expected"]["values"]), [min.value, max.value], "{}", self.json);
        self.assert_bits("counts", &[min.count, max.count]);
        self.assert_bits("min_locations", &pairs(min.locations));
        self.assert_bits("max_locations", &pairs(max.locations));
    }
}

#[test]
#[should_panic = "there is no case of"]
fn a_kernel_without_cases_does_not_pass() {
    for_cases("median", |_| ());
}

#[test]
fn channel_extract() {
    for_cases_at_every_level("channel_extract", |case, cpu| {
        let (bytes, channel) = (case.read(&case.json["input"]), parsed(case.parameter("channel")));
        let layout = FrameLayout::new(parsed(case.parameter("format")), case.size()).unwrap();
        let frame = FrameView::new(&bytes, layout).unwrap();
        let mut plane = PlaneBuf::new(frame.channel_size(channel));
        cpu.extract(frame, channel, plane.view_mut()).unwrap();
        case.assert_plane("plane", &plane);
    });
}

#[test]
fn derivative() {
    for_cases_at_every_level("derivative", |case, cpu| {
        let axes = case.parameter("axes").as_str().unwrap();
        let mut planes = ['x', 'y'].map(|axis| axes.contains(axis).then(|| PlaneBuf::new(case.size())));
        let [dx, dy] = planes.each_mut().map(|plane| plane.as_mut().map(PlaneBuf::view_mut));
        cpu.derivative(case.input().view(), case.border(), dx, dy).unwrap();
        for (name, plane) in ["dx", "dy"].into_iter().zip(&planes) {
            plane.iter().for_each(|plane| case.assert_plane(name, plane));
        }
    });
}

#[test]
fn suppression() {
    fn check<T: Sample + From<u8>>(case: &Case<'_>, cpu: &Cpu) {
        let mut plane = PlaneBuf::<T>::new(case.size());
        cpu.suppress(case.input().view(), case.border(), plane.view_mut()).unwrap();
        case.assert_plane("plane", &plane);
    }
    for_cases_at_every_level("nms", |case, cpu| {
        if case.parameter("type") == "u8" { check::<u8>(case, cpu) } else { check::<f32>(case, cpu) }
    });
}

#[test]
fn histogram() {
    for_cases_at_every_level("histogram", |case, cpu| {
        let [bins, offset, range] = ["bins", "offset", "range"].map(|name| number(case.parameter(name)));
        let mut counts = vec![0; bins];
        cpu.histogram_binned(case.input().view(), Binning::new(bins, offset, range).unwrap(), &mut counts)
            .unwrap();
        case.assert_bits("counts", &counts);
    });
}

/// Checks a case with `$find`, whatever its type.
macro_rules! assert_extremes {
    ($case:expr, $find:expr) => {
        match $case.parameter("type").as_str() {
            Some("u8") => $case.assert_extremes::<u8>($find),
            Some("s16") => $case.assert_extremes::<i16>($find),
            _ => $case.assert_extremes::<f32>($find),
        }
    };
}

#[test]
fn min_max_location() {
    for_cases_at_every_level("min_max_location", |case, cpu| {
        assert_extremes!(case, |plane, capacity| cpu.min_max_location(plane, capacity));
    });
}

#[cfg(feature = "gpu")]
#[test]
fn min_max_location_on_the_gpu() {
    let mut gpu = gpu::Gpu::new().unwrap();
    println!("on {}", gpu.name());
    for_cases("min_max_location", |case| {
        assert_extremes!(case, |plane, capacity| gpu.min_max_location(plane, capacity).unwrap());
    });
}

#[test]
fn colour_bars_convert_to_their_srgb_values() {
    let folder = data_folder("frames");
    let manifest: Value = serde_json::from_slice(&fs::read(folder.join("manifest.json")).unwrap()).unwrap();
    for entry in manifest["frames"].as_array().unwrap() {
        let format = entry["format"].as_str().unwrap().replace("RGB3", "rgb").replace("YU12", "i420");
        let size = Size::new(number(&entry["width"]), number(&entry["height"]));
        let layout =
            FrameLayout::with_stride(format.parse().unwrap(), size, number(&entry["stride"])).unwrap();
        let matrix = if entry["matrix"].is_null() { Matrix::Bt601 } else { parsed(&entry["matrix"]) };
        let bytes = fs::read(folder.join(entry["file"].as_str().unwrap())).unwrap();
        let frame = FrameView::new(&bytes, layout).unwrap();
        let frame = frame.with_color(ColorSpace { matrix, range: parsed(&entry["range"]) });
        for (index, channel) in [Channel::R, Channel::G, Channel::B].into_iter().enumerate() {
            let mut plane = PlaneBuf::new(size);
            Cpu::new().extract(frame, channel, plane.view_mut()).unwrap();
            for bar in manifest["bars"].as_array().unwrap() {
                let value = plane.view()[(number(&bar["x"]), number(&bar["y"]))];
                let error = number(&bar["srgb"][index]).abs_diff(value.into());
                assert!(error <= number(&manifest["tolerance"]), "{channel} is {value} for {bar} in {entry}");
            }
        }
    }
}
