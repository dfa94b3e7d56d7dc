//! Sizes, points and rectangles, in pixels.

use std::{fmt, str::FromStr};

use crate::text::numbers;

/// A width and a height, written `1280x720`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde_with::SerializeDisplay, serde_with::DeserializeFromStr))]
pub struct Size {
    /// Columns.
    pub width: usize,
    /// Rows.
    pub height: usize,
}

impl Size {
    /// `width` columns by `height` rows.
    pub const fn new(width: usize, height: usize) -> Self {
        Self { width, height }
    }

    /// The number of pixels.
    pub const fn area(self) -> usize {
        self.width.saturating_mul(self.height)
    }

    /// The size of a plane that has one sample for each `block` of pixels, rounding up.
    pub(crate) const fn subsampled(self, block: Size) -> Self {
        Self::new(self.width.div_ceil(block.width), self.height.div_ceil(block.height))
    }
}

impl fmt::Display for Size {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&format!("{}x{}", self.width, self.height))
    }
}

impl FromStr for Size {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let [width, height] = numbers(text, &['x', 'X', '×']).ok_or("a size looks like 1280x720")?;
        Ok(Self::new(width, height))
    }
}

/// A pixel's place, from the top left. Points sort in row-major order and serialise as `[x, y]`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Point {
    /// The row.
    pub y: u32,
    /// The column.
    pub x: u32,
}

impl Point {
    /// Column `x` of row `y`.
    pub const fn new(x: usize, y: usize) -> Self {
        Self { x: x as u32, y: y as u32 }
    }
}

#[cfg(feature = "serde")]
impl serde::Serialize for Point {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        [self.x, self.y].serialize(serializer)
    }
}

/// A region of an image, written `x,y,width,height`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde_with::SerializeDisplay, serde_with::DeserializeFromStr))]
pub struct Rect {
    /// The first column.
    pub x: usize,
    /// The first row.
    pub y: usize,
    /// The extent.
    pub size: Size,
}

impl Rect {
    /// The region of `width` by `height` pixels whose top left pixel is `x`, `y`.
    pub const fn new(x: usize, y: usize, width: usize, height: usize) -> Self {
        Self { x, y, size: Size::new(width, height) }
    }

    /// Fails unless the region has pixels and all of them are in an image of `size`.
    pub fn check_inside(self, size: Size) -> crate::Result<()> {
        let inside = self.size.area() > 0
            && self.x.saturating_add(self.size.width) <= size.width
            && self.y.saturating_add(self.size.height) <= size.height;
        if inside { Ok(()) } else { Err(crate::Error::Region { region: self, size }) }
    }

    /// The samples that cover this region in a plane with one sample for each `block` of pixels.
    pub const fn subsampled(self, block: Size) -> Self {
        let (x, y) = (self.x / block.width, self.y / block.height);
        let end = Size::new(self.x + self.size.width, self.y + self.size.height).subsampled(block);
        Self::new(x, y, end.width - x, end.height - y)
    }
}

impl From<Size> for Rect {
    fn from(size: Size) -> Self {
        Self { x: 0, y: 0, size }
    }
}

impl fmt::Display for Rect {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{},{},{},{}", self.x, self.y, self.size.width, self.size.height)
    }
}

impl FromStr for Rect {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        match numbers(text, &[',', 'x']) {
            Some([x, y, width, height]) if width > 0 && height > 0 => Ok(Self::new(x, y, width, height)),
            _ => Err("a region is x,y,width,height with sides of at least 1, such as 100,50,320,240"),
        }
    }
}

#[cfg(feature = "serde")]
impl<'de> serde::Deserialize<'de> for Point {
    fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        <[u32; 2]>::deserialize(deserializer).map(|[x, y]| Self::new(x as usize, y as usize))
    }
}
