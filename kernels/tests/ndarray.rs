//! Conversions to and from `ndarray`.

mod common;

use common::*;
use framescope_kernels::{image::*, *};
use ndarray::{Array2, ArrayView2, ArrayViewMut2, Axis, s};

fn numbered() -> Array2<u8> {
    Array2::from_shape_fn((6, 10), |(y, x)| (10 * y + x) as u8)
}

#[test]
fn parts_of_an_array_are_viewed_in_place() {
    let array = numbered();
    let parts = [s![.., ..], s![1..4, 2..9], s![..;2, 3..], s![2..3;-1, ..], s![.., 4..5;3]];
    for part in parts.map(|part| array.slice(part)) {
        let plane = Plane::try_from(part).unwrap();
        assert_eq!(plane.row(0).as_ptr(), part.as_ptr());
        assert_eq!(plane.to_vec(), Vec::from_iter(part.iter().copied()));
        assert_eq!(ArrayView2::from(plane), part);
    }
}

#[test]
fn one_half_of_an_array_is_written_while_the_other_is_read() {
    let mut array = numbered();
    let (left, right) = array.view_mut().split_at(Axis(1), 5);
    let input = Plane::try_from(&left).unwrap();
    let expected = Array2::from(reference::blur(input, Blur::Gaussian3));
    Cpu::new().blur(input, Blur::Gaussian3, right.try_into().unwrap()).unwrap();
    assert_eq!(array.slice(s![.., 5..]), expected);
    assert_eq!(array.slice(s![.., ..5]), numbered().slice(s![.., ..5]));
}

#[test]
#[should_panic = "has not borrowed its padding"]
fn the_columns_outside_a_view_stay_out_of_reach() {
    Plane::try_from(numbered().slice(s![.., ..5])).unwrap().span();
}

#[test]
fn other_layouts_are_refused_and_can_be_copied() {
    let (array, row) = (numbered(), ndarray::arr1(&[1, 2, 3]));
    let sliced = [s![..;-1, ..], s![.., ..;-1], s![.., ..;2]].map(|part| array.slice(part));
    for view in sliced.into_iter().chain([array.t(), row.broadcast((2, 3)).unwrap()]) {
        let strides = view.strides().try_into().unwrap();
        assert_eq!(Plane::try_from(view), Err(Error::NotRowMajor { strides }));
        assert_eq!(Array2::from(PlaneBuf::from(view)), view);
    }
    assert_eq!(Plane::try_from(array.slice(s![..0, ..])), Err(Error::Empty(Size::new(10, 0))));
}

#[test]
fn strided_planes_are_arrays() {
    for_seeds(30, |rng| {
        let input = random_input::<i16>(rng);
        let array = Array2::from(input.view());
        let expected = PlaneBuf::from(array.view());
        assert_eq!(expected.view(), input.view());
        assert_writes(rng, &expected, false, |_, output| ArrayViewMut2::from(output).assign(&array));
    });
    assert_eq!(ArrayView2::from(PlaneBuf::<u8>::default().view()).dim(), (0, 0));
    let single_row = Plane::with_stride(&[1, 2], Size::new(2, 1), usize::MAX).unwrap();
    assert_eq!(ArrayView2::from(single_row), ndarray::arr2(&[[1, 2]]));
}
