//! The `image` crate's buffers. Views of them copy nothing.

use std::ops::{Deref, DerefMut};

use ::image::{ImageBuffer, Luma, Pixel, Primitive, Rgb, Rgba};

use crate::{
    Cpu, Error, Result,
    image::{FrameLayout, FrameView, PixelFormat, Plane, PlaneBuf, PlaneMut, Size},
};

fn size_of_image<P: Pixel, C: Deref<Target = [P::Subpixel]>>(image: &ImageBuffer<P, C>) -> Size {
    Size::new(image.width() as usize, image.height() as usize)
}

fn image_of<P: Pixel>(size: Size, samples: Vec<P::Subpixel>) -> ImageBuffer<P, Vec<P::Subpixel>> {
    let [width, height] = [size.width, size.height].map(|side| side.try_into().expect("a side fits a u32"));
    ImageBuffer::from_raw(width, height, samples).expect("there are samples for every pixel")
}

impl<'a, T: Primitive, C: Deref<Target = [T]>> TryFrom<&'a ImageBuffer<Luma<T>, C>> for Plane<'a, T> {
    type Error = Error;

    fn try_from(image: &'a ImageBuffer<Luma<T>, C>) -> Result<Self> {
        Self::new(image, size_of_image(image))
    }
}

impl<'a, T: Primitive, C: DerefMut<Target = [T]>> TryFrom<&'a mut ImageBuffer<Luma<T>, C>>
    for PlaneMut<'a, T>
{
    type Error = Error;

    fn try_from(image: &'a mut ImageBuffer<Luma<T>, C>) -> Result<Self> {
        let size = size_of_image(image);
        Self::new(image, size)
    }
}

impl<T: Primitive + Default, C: Deref<Target = [T]>> From<&ImageBuffer<Luma<T>, C>> for PlaneBuf<T> {
    fn from(image: &ImageBuffer<Luma<T>, C>) -> Self {
        Self::from_fn(size_of_image(image), |x, y| image.get_pixel(x as u32, y as u32).0[0])
    }
}

impl<T: Primitive> From<Plane<'_, T>> for ImageBuffer<Luma<T>, Vec<T>> {
    fn from(plane: Plane<'_, T>) -> Self {
        image_of(plane.size(), plane.to_vec())
    }
}

impl<T: Primitive + Default> From<PlaneBuf<T>> for ImageBuffer<Luma<T>, Vec<T>> {
    /// Keeps the plane's allocation.
    fn from(plane: PlaneBuf<T>) -> Self {
        image_of(plane.size(), plane.into_vec())
    }
}

/// The bytes of `frame` in `format`, which is packed.
fn packed(frame: FrameView<'_>, format: PixelFormat) -> Vec<u8> {
    if frame.format() == format {
        return frame.plane(0).to_vec();
    }
    let mut bytes = vec![u8::MAX; format.plane_size(0, frame.size()).area()];
    let (cpu, mut plane) = (Cpu::new(), PlaneBuf::new(frame.size()));
    for (channel, component) in format.components() {
        // Only a frame with no pixels, or no alpha, lacks one of these channels.
        if cpu.extract(frame, channel, plane.view_mut()).is_ok() {
            let places = bytes[component.offset..].iter_mut().step_by(component.step);
            places.zip(plane.view().rows().flatten()).for_each(|(place, &sample)| *place = sample);
        }
    }
    bytes
}

macro_rules! frames {
    ($($pixel:ident: $format:ident),+) => {$(
        impl<'a, C: Deref<Target = [u8]>> TryFrom<&'a ImageBuffer<$pixel<u8>, C>> for FrameView<'a> {
            type Error = Error;

            fn try_from(image: &'a ImageBuffer<$pixel<u8>, C>) -> Result<Self> {
                Self::new(image, FrameLayout::new(PixelFormat::$format, size_of_image(image))?)
            }
        }

        impl From<FrameView<'_>> for ImageBuffer<$pixel<u8>, Vec<u8>> {
            /// Takes a frame of any format, as [`Cpu::extract`] gives its channels. A missing alpha is opaque.
            fn from(frame: FrameView<'_>) -> Self {
                image_of(frame.size(), packed(frame, PixelFormat::$format))
            }
        }
    )+};
}

frames!(Luma: Gray, Rgb: Rgb, Rgba: Rgba);
