//! Every kernel and type at every SIMD level, beside the scalar reference, at VGA, 1080p and 4K.
//!
//! `cargo bench --no-default-features --bench kernels -- suppress` runs those whose names match.
//! `kernels --repeat NAME N` instead runs one kernel N times at 1080p, to count its instructions.

use std::{fmt, hint::black_box};

use framescope::{
    image::*,
    kernels::*,
    source::{Encoding, Packet, Request, Spec},
};

const SIZES: [Size; 3] = [Size::new(640, 480), Size::new(1920, 1080), Size::new(3840, 2160)];

/// A size, and a SIMD level or else the reference.
#[derive(Clone, Copy)]
struct Case(Size, Option<SimdLevel>);

impl fmt::Display for Case {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}", self.0, self.1.map_or("scalar".into(), |level| level.to_string()))
    }
}

fn cases() -> Vec<Case> {
    let levels = || SimdLevel::available().into_iter().map(Some).chain([None]);
    SIZES.into_iter().flat_map(|size| levels().map(move |level| Case(size, level))).collect()
}

/// The demo's first frame with sensor noise.
fn scene(format: PixelFormat, size: Size) -> Frame {
    let request = Request { format: Some(Encoding::Raw(format)), size: Some(size), ..Request::default() };
    let (mut packet, mut rng) = (Packet::default(), fastrand::Rng::with_seed(0));
    Spec::Demo.open(&request).unwrap().read(&mut packet).unwrap();
    for mut plane in packet.frame.planes_mut() {
        plane.rows_mut().flatten().for_each(|byte| *byte = byte.saturating_add_signed(rng.i8(-3..=3)));
    }
    packet.frame
}

type Run = Box<dyn FnMut()>;

/// Prepares a kernel that reads `input` and may write a plane of `size`.
fn prepare<I: 'static, U: Copy + Default + 'static, A, B>(
    Case(size, level): Case,
    input: I,
    vector: impl Fn(&Cpu, &I, &mut [PlaneBuf<U>; 2]) -> A + 'static,
    scalar: impl Fn(&I) -> B + 'static,
) -> Run {
    let (cpu, mut outputs) =
        (level.map(|level| Cpu::new().with_simd(level)), [0; 2].map(|_| PlaneBuf::new(size)));
    Box::new(move || match &cpu {
        Some(cpu) => drop(black_box(vector(cpu, &input, black_box(&mut outputs)))),
        None => drop(black_box(scalar(&input))),
    })
}

fn extract(case: Case, format: PixelFormat, channel: Channel) -> Run {
    prepare(
        case,
        scene(format, case.0),
        move |cpu, frame, [out, _]| {
            cpu.extract(frame.view(), channel, out.resize(frame.view().channel_size(channel)))
        },
        move |frame| reference::extract(frame.view(), channel),
    )
}

/// Prepares a kernel on the scene's luma, as `T`.
fn on_plane<T: Sample + From<u8>, U: Copy + Default + 'static, A, B>(
    case: Case,
    vector: impl Fn(&Cpu, Plane<'_, T>, [PlaneMut<'_, U>; 2]) -> A + 'static,
    scalar: impl Fn(Plane<'_, T>) -> B + 'static,
) -> Run {
    let frame = scene(PixelFormat::Gray, case.0);
    let luma = frame.view().plane(0);
    prepare(
        case,
        PlaneBuf::from_fn(case.0, |x, y| T::from(luma[(x, y)])),
        move |cpu, plane, outputs| vector(cpu, plane.view(), outputs.each_mut().map(PlaneBuf::view_mut)),
        move |plane| scalar(plane.view()),
    )
}

fn blur(case: Case, blur: Blur) -> Run {
    on_plane(case, move |cpu, p, [out, _]| cpu.blur(p, blur, out), move |p| reference::blur(p, blur))
}

fn suppress<T: Sample + From<u8>>(case: Case) -> Run {
    let border = Border::Replicate;
    on_plane::<T, T, _, _>(
        case,
        move |cpu, p, [out, _]| cpu.suppress(p, border, out),
        move |p| reference::suppress(p, border),
    )
}

fn min_max<T: Sample + From<u8>>(case: Case) -> Run {
    on_plane::<T, u8, _, _>(case, |cpu, p, _| cpu.min_max(p), reference::min_max)
}

fn min_max_location<T: Sample + From<u8>>(case: Case) -> Run {
    on_plane::<T, u8, _, _>(
        case,
        |cpu, p, _| cpu.min_max_location(p, 16),
        |p| reference::min_max_location(p, 16),
    )
}

fn histogram(case: Case, binning: Binning) -> Run {
    let vector = move |cpu: &Cpu, p: Plane<'_, u8>, _: [PlaneMut<'_, u8>; 2]| {
        cpu.histogram_binned(p, binning, &mut [0; 256][..binning.bins()])
    };
    on_plane(case, vector, move |p| reference::histogram(p, binning))
}

fn measure(case: Case, kernel: fn(&Cpu, Plane<'_, u8>) -> Option<f64>) -> Run {
    let plain = Cpu::new().with_simd(SimdLevel::scalar());
    on_plane(case, move |cpu, p, _: [PlaneMut<'_, u8>; 2]| kernel(cpu, p), move |p| kernel(&plain, p))
}

/// Declares each benchmark once, for divan and for `--repeat`.
macro_rules! benchmarks {
    ($($name:ident: $prepare:expr;)+) => {
        mod timed {
            use super::*;
            $(
                #[divan::bench(args = cases(), max_time = 0.25)]
                fn $name(bencher: divan::Bencher, case: Case) {
                    let run = by_name(stringify!($name), case);
                    bencher.counter(divan::counter::ItemsCount::new(case.0.area())).bench_local(run);
                }
            )+
        }

        fn by_name(name: &str, case: Case) -> Run {
            match name {
                $(stringify!($name) => ($prepare)(case),)+
                _ => panic!("there is no benchmark named {name}"),
            }
        }
    };
}

benchmarks! {
    sharpness: |case| measure(case, |cpu, plane| cpu.sharpness(plane));
    mean_difference: |case| measure(case, |cpu, plane| cpu.mean_difference(plane, plane).ok());
    extract_yuyv_y: |case| extract(case, PixelFormat::Yuyv, Channel::Y);
    extract_yuyv_u: |case| extract(case, PixelFormat::Yuyv, Channel::U);
    extract_yuyv_g: |case| extract(case, PixelFormat::Yuyv, Channel::G);
    extract_uyvy_y: |case| extract(case, PixelFormat::Uyvy, Channel::Y);
    extract_nv12_u: |case| extract(case, PixelFormat::Nv12, Channel::U);
    extract_nv21_r: |case| extract(case, PixelFormat::Nv21, Channel::R);
    extract_i420_y: |case| extract(case, PixelFormat::I420, Channel::Y);
    extract_yuv444_b: |case| extract(case, PixelFormat::Yuv444, Channel::B);
    extract_rgb_g: |case| extract(case, PixelFormat::Rgb, Channel::G);
    extract_rgb_y: |case| extract(case, PixelFormat::Rgb, Channel::Y);
    extract_yuyv_gray: |case| extract(case, PixelFormat::Yuyv, Channel::Gray);
    extract_bgr_gray: |case| extract(case, PixelFormat::Bgr, Channel::Gray);
    extract_bayer_gray: |case| extract(case, PixelFormat::BayerRggb, Channel::Gray);
    extract_p010_y: |case| extract(case, PixelFormat::P010, Channel::Y);
    extract_rgba_a: |case| extract(case, PixelFormat::Rgba, Channel::A);
    derivative: |case| on_plane(
        case,
        |cpu, p, [dx, dy]| cpu.derivative(p, Border::Replicate, Some(dx), Some(dy)),
        |p| reference::derivative(p, Border::Replicate),
    );
    sobel: |case| on_plane(
        case,
        |cpu, p, [dx, dy]| cpu.sobel(p, Border::Reflect, dx, dy),
        |p| reference::sobel(p, Border::Reflect),
    );
    blur_3x3: |case| blur(case, Blur::Gaussian3);
    blur_5x5: |case| blur(case, Blur::Gaussian5);
    suppress_u8: suppress::<u8>;
    suppress_s16: suppress::<i16>;
    suppress_f32: suppress::<f32>;
    suppress_half: |case| on_plane(
        case,
        |cpu, p, [out, _]| cpu.suppress_half(p, Border::Replicate, out),
        |p| reference::suppress_half(p, Border::Replicate),
    );
    histogram_256: |case| histogram(case, Binning::default());
    histogram_binned: |case| histogram(case, Binning::new(32, 16, 220).unwrap());
    min_max_u8: min_max::<u8>;
    min_max_s16: min_max::<i16>;
    min_max_f32: min_max::<f32>;
    min_max_location_u8: min_max_location::<u8>;
    min_max_location_s16: min_max_location::<i16>;
    min_max_location_f32: min_max_location::<f32>;
    peaks: |case| on_plane(
        case,
        |cpu, p, [out, _]| cpu.peaks(p, &PeakOptions::default(), out),
        |p| reference::peaks(p, &PeakOptions::default()),
    );
    edges: |case| on_plane(
        case,
        |cpu, p, [out, _]| cpu.edges(p, &EdgeOptions::default(), out),
        |p| reference::edges(p, &EdgeOptions::default()),
    );
    corners: |case| on_plane(
        case,
        |cpu, p, [out, _]| cpu.corners(p, &CornerOptions::default(), out),
        |p| reference::corners(reference::corner_response(p, &Default::default()).view(), &Default::default()),
    );
}

fn main() {
    match &std::env::args().collect::<Vec<_>>()[1..] {
        [flag, name, times] if flag == "--repeat" => {
            let mut run = by_name(name, Case(SIZES[1], Some(SimdLevel::best())));
            (0..times.parse().unwrap()).for_each(|_: u32| run());
        }
        _ => divan::main(),
    }
}
