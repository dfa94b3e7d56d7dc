//! Two-dimensional arrays, indexed `[y, x]`. Views copy nothing in either direction.
#![allow(unsafe_code, reason = "a view of part of an array is not a slice")]

use ::ndarray::{
    Array2, ArrayBase, ArrayView2, ArrayViewMut2, Data, DataMut, Ix2, ShapeBuilder, StrideShape,
};

use crate::{
    Error, Result,
    image::{Plane, PlaneBuf, PlaneMut, Rows, Size, check_size},
};

/// The elements of `array`, whose first is at `start`, if they make rows that run forwards without overlap.
fn rows_of<T: Copy>(start: *mut T, array: &ArrayBase<impl Data<Elem = T>, Ix2>) -> Result<Rows<T>> {
    let (size, strides) = (Size::new(array.ncols(), array.nrows()), [0, 1].map(|axis| array.strides()[axis]));
    check_size(size)?;
    // An axis of one element may have any stride.
    let stride = if size.height == 1 { Ok(size.width) } else { usize::try_from(strides[0]) };
    match stride {
        Ok(stride) if stride >= size.width && (size.width == 1 || strides[1] == 1) => {
            Ok(Rows::apart(start, size, stride))
        }
        _ => Err(Error::NotRowMajor { strides }),
    }
}

fn shape_of<T: Copy>(rows: Rows<T>) -> StrideShape<Ix2> {
    const { assert!(size_of::<T>() > 0, "only the size of an allocation keeps the strides in range") };
    let Size { width, height } = rows.size();
    // A single row may claim any stride at all.
    if height > 1 { (height, width).strides((rows.stride(), 1)) } else { (height, width).into() }
}

impl<'a, T: Copy> TryFrom<ArrayView2<'a, T>> for Plane<'a, T> {
    type Error = Error;

    fn try_from(view: ArrayView2<'a, T>) -> Result<Self> {
        let rows = rows_of(view.as_ptr().cast_mut(), &view)?;
        // SAFETY: the rows are exactly the view's elements, which it borrows for `'a`.
        Ok(unsafe { Self::from_rows(rows) })
    }
}

impl<'a, T: Copy> TryFrom<ArrayViewMut2<'a, T>> for PlaneMut<'a, T> {
    type Error = Error;

    fn try_from(mut view: ArrayViewMut2<'a, T>) -> Result<Self> {
        let rows = rows_of(view.as_mut_ptr(), &view)?;
        // SAFETY: the rows are exactly the elements of the view, which had them alone for `'a` and ends here.
        Ok(unsafe { Self::from_rows(rows) })
    }
}

impl<'a, T: Copy, S: Data<Elem = T>> TryFrom<&'a ArrayBase<S, Ix2>> for Plane<'a, T> {
    type Error = Error;

    fn try_from(array: &'a ArrayBase<S, Ix2>) -> Result<Self> {
        array.view().try_into()
    }
}

impl<'a, T: Copy, S: DataMut<Elem = T>> TryFrom<&'a mut ArrayBase<S, Ix2>> for PlaneMut<'a, T> {
    type Error = Error;

    fn try_from(array: &'a mut ArrayBase<S, Ix2>) -> Result<Self> {
        array.view_mut().try_into()
    }
}

impl<T: Copy + Default> From<ArrayView2<'_, T>> for PlaneBuf<T> {
    /// Copies a view of any layout.
    fn from(view: ArrayView2<'_, T>) -> Self {
        Self::from_fn(Size::new(view.ncols(), view.nrows()), |x, y| view[[y, x]])
    }
}

impl<'a, T: Copy> From<Plane<'a, T>> for ArrayView2<'a, T> {
    fn from(plane: Plane<'a, T>) -> Self {
        let rows = plane.into_rows();
        // SAFETY: the shape reaches exactly the plane's pixels, in one allocation that it borrows for `'a`.
        unsafe { Self::from_shape_ptr(shape_of(rows), rows.start()) }
    }
}

impl<'a, T: Copy> From<PlaneMut<'a, T>> for ArrayViewMut2<'a, T> {
    fn from(plane: PlaneMut<'a, T>) -> Self {
        let rows = plane.into_rows();
        // SAFETY: as for a `Plane`. The rows do not overlap, and the plane that had them alone has ended.
        unsafe { Self::from_shape_ptr(shape_of(rows), rows.start()) }
    }
}

impl<T: Copy> From<Plane<'_, T>> for Array2<T> {
    fn from(plane: Plane<'_, T>) -> Self {
        ArrayView2::from(plane).to_owned()
    }
}

impl<T: Copy + Default> From<PlaneBuf<T>> for Array2<T> {
    /// Keeps the plane's allocation.
    fn from(plane: PlaneBuf<T>) -> Self {
        let Size { width, height } = plane.size();
        Self::from_shape_vec((height, width), plane.into_vec()).expect("there is an element for every pixel")
    }
}
