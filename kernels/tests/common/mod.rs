//! Random images and guarded outputs for the property tests.
#![allow(dead_code, reason = "each test program uses a part of this")]

use std::{fmt::Debug, path::Path};

use fastrand::Rng;
use framescope_kernels::{Border, Cpu, SimdLevel, image::*};

/// Runs `property` once for each seed. A failure names its seed.
pub fn for_seeds(count: u64, mut property: impl FnMut(&mut Rng)) {
    struct Seed(u64);
    impl Drop for Seed {
        fn drop(&mut self) {
            if std::thread::panicking() {
                eprintln!("failed with seed {}", self.0);
            }
        }
    }
    for seed in (0..count).map(Seed) {
        property(&mut Rng::with_seed(seed.0));
    }
}

pub fn pick<T: Copy>(rng: &mut Rng, options: &[T]) -> T {
    options[rng.usize(..options.len())]
}

/// Every SIMD level, in one band and on three threads in bands of a random height.
pub fn cpus(rng: &mut Rng) -> Vec<Cpu> {
    thread_local!(static THREADED: Cpu = Cpu::new().with_threads(3).unwrap());
    let kinds = [Cpu::new(), THREADED.with(Cpu::clone).with_band_rows(rng.usize(1..=7)).unwrap()];
    SimdLevel::available()
        .into_iter()
        .chain([SimdLevel::scalar()])
        .flat_map(|level| kinds.clone().map(|cpu| cpu.with_simd(level)))
        .collect()
}

pub fn describe(cpu: &Cpu, size: Size) -> String {
    format!("{size} at {} on {} threads", cpu.simd(), cpu.threads())
}

/// Tiny, near a multiple of a vector, or anything.
pub fn size(rng: &mut Rng) -> Size {
    let width = match rng.u8(..8) {
        0 | 1 => rng.usize(1..=4),
        2..=4 => pick(rng, &[4, 8, 16, 32, 64, 128, 192]) + rng.usize(..=4) - 2,
        _ => rng.usize(1..=300),
    };
    Size::new(width, if rng.u8(..4) == 0 { rng.usize(1..=3) } else { rng.usize(1..=20) })
}

pub fn region(rng: &mut Rng, size: Size) -> Rect {
    let (x, y) = (rng.usize(..size.width), rng.usize(..size.height));
    Rect::new(x, y, rng.usize(1..=size.width - x), rng.usize(1..=size.height - y))
}

pub fn border<T: Pixel>(rng: &mut Rng) -> Border<T> {
    let value = if rng.bool() { T::any(rng) } else { pick(rng, T::AWKWARD) };
    pick(rng, &[Border::Replicate, Border::Reflect, Border::Constant(value), Border::Undefined])
}

pub trait Pixel: bytemuck::Pod + Default + Debug {
    const AWKWARD: &[Self];
    fn any(rng: &mut Rng) -> Self;
    fn from_level(level: u8) -> Self;
}

impl Pixel for u8 {
    const AWKWARD: &[Self] = &[0, 1, 127, 128, 254, 255];
    fn any(rng: &mut Rng) -> Self {
        rng.u8(..)
    }
    fn from_level(level: u8) -> Self {
        level
    }
}

impl Pixel for i16 {
    const AWKWARD: &[Self] = &[i16::MIN, -1, 0, 1, 255, i16::MAX];
    fn any(rng: &mut Rng) -> Self {
        rng.i16(..)
    }
    fn from_level(level: u8) -> Self {
        i16::from(level) - 128
    }
}

impl Pixel for f32 {
    /// With a signalling NaN, and values that round to the ends of the range of `f16`.
    const AWKWARD: &[Self] = &[
        f32::NAN,
        f32::from_bits(0x7F80_0001),
        f32::INFINITY,
        f32::NEG_INFINITY,
        0.0,
        -0.0,
        1e-42,
        f32::MAX,
        f32::MIN,
        65519.0,
        65520.0,
        2.980_232_2e-8,
        1.000_488_3,
    ];
    fn any(rng: &mut Rng) -> Self {
        (rng.f32() - 0.3) * 2_f32.powi(rng.i32(-28..20))
    }
    fn from_level(level: u8) -> Self {
        1.0 + f32::from(level) / 4096.0
    }
}

/// Flat, full of ties, smooth like a photograph, or noise.
pub fn values<T: Pixel>(rng: &mut Rng, count: usize) -> Vec<T> {
    let few = [pick(rng, T::AWKWARD), pick(rng, T::AWKWARD), T::any(rng)];
    let (kind, mut level) = (rng.u8(..7), rng.u8(..));
    let mut next = || match kind {
        0 => few[0],
        1 => pick(rng, &few),
        2 if rng.u8(..40) > 0 => few[2],
        3 | 4 => {
            level = level.wrapping_add_signed(if kind == 3 { rng.i8(-3..=3) } else { rng.i8(-16..=16) });
            T::from_level(level)
        }
        _ if rng.u8(..20) == 0 => pick(rng, T::AWKWARD),
        _ => T::any(rng),
    };
    (0..count).map(|_| next()).collect()
}

/// A plane at a random offset and stride, with guard values before, between and after its rows.
#[derive(Clone)]
pub struct Guarded<T> {
    data: Vec<T>,
    offset: usize,
    stride: usize,
    size: Size,
}

impl<T: Pixel> Guarded<T> {
    /// Noise throughout, so that a kernel which reads a guard gives a wrong result.
    pub fn output(rng: &mut Rng, size: Size) -> Self {
        let (offset, stride) = (rng.usize(..70), size.width + if rng.bool() { 0 } else { rng.usize(..70) });
        let data = (0..offset + stride * size.height + 70).map(|_| T::any(rng)).collect();
        Self { data, offset, stride, size }
    }

    pub fn input(rng: &mut Rng, size: Size) -> Self {
        let mut plane = Self::output(rng, size);
        plane.copy(Plane::new(&values(rng, size.area()), size).unwrap(), size.into());
        plane
    }

    pub fn view(&self) -> Plane<'_, T> {
        Plane::with_stride(&self.data[self.offset..], self.size, self.stride).unwrap()
    }

    pub fn view_mut(&mut self) -> PlaneMut<'_, T> {
        PlaneMut::with_stride(&mut self.data[self.offset..], self.size, self.stride).unwrap()
    }

    fn copy(&mut self, from: Plane<'_, T>, region: Rect) {
        if let (Ok(mut to), Ok(from)) = (self.view_mut().region(region), from.region(region)) {
            to.rows_mut().zip(from.rows()).for_each(|(to, from)| to.copy_from_slice(from));
        }
    }
}

pub fn random_input<T: Pixel>(rng: &mut Rng) -> Guarded<T> {
    let size = size(rng);
    Guarded::input(rng, size)
}

/// Asserts that `kernel` writes the bits of `expected` and nothing else, on every kind of `Cpu`.
pub fn assert_writes<T: Pixel>(
    rng: &mut Rng,
    expected: &PlaneBuf<T>,
    interior_only: bool,
    mut kernel: impl FnMut(&Cpu, PlaneMut<'_, T>),
) {
    let size = expected.size();
    let interior = Rect::new(1, 1, size.width.saturating_sub(2), size.height.saturating_sub(2));
    let before = Guarded::<T>::output(rng, size);
    let mut after = before.clone();
    after.copy(expected.view(), if interior_only { interior } else { size.into() });
    for cpu in cpus(rng) {
        let mut output = before.clone();
        kernel(&cpu, output.view_mut());
        let bits = |plane: &Guarded<T>| bytemuck::cast_slice::<T, u8>(&plane.data).to_vec();
        assert!(bits(&output) == bits(&after), "{}\n{:?}\n{expected:?}", describe(&cpu, size), output.view());
    }
}

/// A frame of random bytes with a random stride and colour space.
pub fn frame(rng: &mut Rng, format: PixelFormat, size: Size) -> Frame {
    let stride = format.plane_size(0, size).width + if rng.bool() { 0 } else { rng.usize(..40) };
    let layout = FrameLayout::with_stride(format, size, stride).unwrap();
    let layout = layout.with_rows(size.height + pick(rng, &[0, 3])).unwrap();
    let color = ColorSpace { matrix: pick(rng, Matrix::all()), range: pick(rng, ColorRange::all()) };
    let mut frame = Frame::default();
    frame.reshape(layout, color).copy_from_slice(&values(rng, layout.byte_count()));
    frame
}

/// Levels within the depth of `format`, or none.
pub fn levels(rng: &mut Rng, format: PixelFormat) -> Option<Levels> {
    let high = rng.u16(1..=u16::MAX >> (16 - format.depth().bits()));
    rng.bool().then(|| Levels { low: rng.u16(..high), high })
}

/// A photograph from the assets, in RGB.
pub fn photo(name: &str) -> Frame {
    // The tests of both packages include this file, and the assets are in the outer one.
    let folders = Path::new(env!("CARGO_MANIFEST_DIR")).ancestors();
    let path = folders.map(|folder| folder.join(format!("assets/{name}.png"))).find(|path| path.exists());
    let image = ::image::open(path.unwrap()).unwrap().into_rgb8();
    let layout =
        FrameLayout::new(PixelFormat::Rgb, Size::new(image.width() as usize, image.height() as usize));
    let mut frame = Frame::default();
    frame.reshape(layout.unwrap(), ColorSpace::JPEG).copy_from_slice(&image);
    frame
}
