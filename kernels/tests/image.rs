//! Conversions to and from the `image` crate.

mod common;

use ::image::{GrayImage, ImageBuffer, Luma, RgbImage, RgbaImage};
use common::*;
use framescope_kernels::{image::*, *};

#[test]
fn a_kernel_reads_and_writes_images_in_place() {
    let input = GrayImage::from(photo("chelsea").view());
    let mut output = GrayImage::new(input.width(), input.height());
    let plane = Plane::try_from(&input).unwrap();
    assert_eq!(plane.row(0).as_ptr(), input.as_ptr());
    Cpu::new().blur(plane, Blur::Gaussian5, (&mut output).try_into().unwrap()).unwrap();
    assert!(output == GrayImage::from(reference::blur(plane, Blur::Gaussian5)));
}

#[test]
fn a_strided_plane_of_any_type_makes_the_round_trip() {
    for_seeds(30, |rng| {
        let input = random_input::<i16>(rng);
        let image = ImageBuffer::<Luma<i16>, _>::from(input.view());
        assert_eq!(PlaneBuf::from(&image).view(), input.view());
    });
}

#[test]
fn a_frame_of_any_format_becomes_an_image_with_the_same_channels() {
    for_seeds(60, |rng| {
        let (format, size) = (pick(rng, PixelFormat::all()), size(rng));
        let owned = frame(rng, format, size);
        let frame = owned.view();
        let (gray, rgb, rgba) = (GrayImage::from(frame), RgbImage::from(frame), RgbaImage::from(frame));
        let opaque = PlaneBuf::from_fn(size, |_, _| 255);
        for view in [FrameView::try_from(&gray), FrameView::try_from(&rgb), FrameView::try_from(&rgba)] {
            let view = view.unwrap();
            for (channel, _) in view.format().components() {
                let expected = reference::extract(frame, channel).unwrap_or(opaque.clone());
                assert_eq!(reference::extract(view, channel), Ok(expected), "{channel} of {format}");
            }
        }
    });
}

#[test]
fn an_empty_image_has_no_view() {
    assert_eq!(Plane::try_from(&GrayImage::new(0, 3)), Err(Error::Empty(Size::new(0, 3))));
    assert!(matches!(FrameView::try_from(&RgbImage::new(3, 0)), Err(Error::Empty(_))));
    assert_eq!(GrayImage::from(PlaneBuf::default()).dimensions(), (0, 0));
}
