//! The spellings that flags, presets and reports rely on.

use std::{
    fmt::{Debug, Display},
    str::FromStr,
};

use framescope_kernels::{image::*, *};
use strum::{EnumMessage, VariantArray};

/// `spellings` has each variant's name, with its aliases after slashes.
fn assert_spelled<T: Debug + Display + EnumMessage + FromStr<Err = String> + PartialEq>(
    all: &[T],
    spellings: &str,
) {
    assert_eq!(all.len(), spellings.split(' ').count());
    for (variant, names) in all.iter().zip(spellings.split(' ')) {
        assert_eq!(format!("{variant:>12}"), format!("{:>12}", names.split('/').next().unwrap()));
        assert!(variant.get_documentation().is_some());
        names.split('/').for_each(|name| assert_eq!(name.to_uppercase().parse::<T>().as_ref(), Ok(variant)));
    }
}

#[test]
fn options_have_their_names_and_aliases() {
    assert_spelled(Channel::VARIANTS, "y u v r g b a gray auto");
    assert_spelled(Matrix::all(), "bt601/601 bt709/709 bt2020/2020");
    assert_spelled(ColorRange::all(), "limited full");
    assert_spelled(Blur::all(), "off/0/none 3x3/3 5x5/5");
    assert_spelled(Gradient::all(), "central sobel scharr");
    assert_spelled(CornerScore::all(), "harris shi-tomasi");
    assert_eq!("7".parse::<Blur>(), Err(r#""7" is not one of off, 3x3, 5x5"#.into()));
}

#[test]
fn formats_parse_from_their_own_names_and_from_those_of_ffmpeg_and_v4l2() {
    let spellings = "yuyv/YUY2/yuyv422 uyvy/uyvy422 i420/iyuv/yuv420/yuv420p/YU12/yuvj420p yv12/YVU420 yuv422/yuv422p/422P \
        yuv444/yuv444p rgb/rgb888/rgb24/RGB3 rgba/rgba8888 bgr/bgr24/BGR3 bgra/bgr0/AR24 gray/grey/GREY \
        rgb565/rgb565le/RGBP p010/p010le gray10/gray10le/Y10/y10 gray16/gray16le/V4L2_PIX_FMT_Y16 gray10p/Y10P \
        yuv420p10/yuv420p10le rgb48/rgb48le bayer-rggb8/bayer_rggb8/RGGB/SRGGB8 bayer-bggr16/bayer_bggr16le/BYR2 \
        bayer-grbg10p/pgAA/SGRBG10P bayer-gbrg10p/pGAA bayer-grbg12/BA12";
    for names in spellings.split(' ') {
        let own = names.split('/').next().unwrap();
        names.split('/').for_each(|name| assert_eq!(name.parse::<PixelFormat>().unwrap().to_string(), own));
    }
    PixelFormat::all().iter().for_each(|format| assert_eq!(format.to_string().parse(), Ok(*format)));
    for unknown in ["", "gray16be", "pgaa", "bayer-rggb", "nv1210"] {
        assert!(unknown.parse::<PixelFormat>().unwrap_err().contains("not one of yuyv"));
    }
}

#[test]
fn levels_are_two_rising_samples() {
    assert_eq!("64, 940".parse(), Ok(Levels { low: 64, high: 940 }));
    assert!(["", "5", "5,5", "9,1", "0,65536", "-1,4"].iter().all(|text| text.parse::<Levels>().is_err()));
}

#[cfg(feature = "serde")]
#[test]
fn values_serialise_as_their_text_and_places_as_arrays() {
    let values = (Blur::Gaussian3, Border::Constant(7_u8), Size::new(4, 2), Rect::new(1, 2, 3, 4));
    let json = r#"["3x3","constant:7","4x2","1,2,3,4"]"#;
    assert_eq!(serde_json::to_string(&values).unwrap(), json);
    assert_eq!(values, serde_json::from_str(json).unwrap());
    let corner = Corner { point: Point::new(1, 2), score: 0.5 };
    assert_eq!(serde_json::to_string(&(corner.point, corner)).unwrap(), "[[1,2],[1,2,0.5]]");
}
