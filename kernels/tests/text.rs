//! The spellings that flags, presets and reports rely on.

use std::{
    fmt::{Debug, Display},
    str::FromStr,
};

use framescope_kernels::{image::*, *};
use strum::EnumMessage;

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
    let formats = "yuyv/yuy2/yuyv422 uyvy/uyvy422 nv12 nv21 i420/iyuv/yuv420/yuv420p yuv422/yuv422p \
                   yuv444/yuv444p rgb/rgb888/rgb24 rgba/rgba8888 gray/grey";
    assert_spelled(PixelFormat::all(), formats);
    assert_spelled(Channel::all(), "y u v r g b a");
    assert_spelled(Matrix::all(), "bt601/601 bt709/709");
    assert_spelled(ColorRange::all(), "limited full");
    assert_spelled(Blur::all(), "off/0/none 3x3/3 5x5/5");
    assert_spelled(Gradient::all(), "central sobel scharr");
    assert_spelled(CornerScore::all(), "harris shi-tomasi");
    assert_eq!("7".parse::<Blur>(), Err(r#""7" is not one of off, 3x3, 5x5"#.into()));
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
