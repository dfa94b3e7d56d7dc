//! The planes of one frame, by their outputs.

use crate::{
    detectors::{Description, Output},
    image::{Plane, PlaneBuf, Size},
};

/// A plane of any of the types that an output can have.
#[derive(Clone, Copy, Debug, PartialEq)]
#[allow(missing_docs, reason = "the variants are their types")]
pub enum AnyPlane<'a> {
    U8(Plane<'a, u8>),
    I16(Plane<'a, i16>),
    F32(Plane<'a, f32>),
}

impl AnyPlane<'_> {
    /// The value at column `x` of row `y`. Panics if there is no such pixel.
    pub fn value(self, x: usize, y: usize) -> f32 {
        match self {
            Self::U8(plane) => plane[(x, y)].into(),
            Self::I16(plane) => plane[(x, y)].into(),
            Self::F32(plane) => plane[(x, y)],
        }
    }
}

/// Room for one output's plane, of which at most one type has pixels.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Slot(PlaneBuf<u8>, PlaneBuf<i16>, PlaneBuf<f32>);

impl Slot {
    fn view(&self) -> Option<AnyPlane<'_>> {
        let views = [
            (self.0.size(), AnyPlane::U8(self.0.view())),
            (self.1.size(), AnyPlane::I16(self.1.view())),
            (self.2.size(), AnyPlane::F32(self.2.view())),
        ];
        views.into_iter().find(|(size, _)| *size != Size::default()).map(|(_, view)| view)
    }
}

/// The type of a plane's pixels: `u8`, `i16` or `f32`.
pub trait PlaneSample: Copy + Default + 'static {
    #[doc(hidden)]
    fn buffer_in(slot: &mut Slot) -> &mut PlaneBuf<Self>;
}

macro_rules! plane_sample {
    ($($sample:ty: $field:tt),+) => {$(
        impl PlaneSample for $sample {
            fn buffer_in(slot: &mut Slot) -> &mut PlaneBuf<Self> {
                let kept = std::mem::take(&mut slot.$field);
                *slot = Slot { $field: kept, ..Slot::default() };
                &mut slot.$field
            }
        }
    )+};
}
plane_sample!(u8: 0, i16: 1, f32: 2);

/// The channel, and the planes that the detector wrote. Each has the region's size.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Planes {
    /// The channel.
    pub channel: PlaneBuf<u8>,
    pub(crate) slots: Vec<(Output, Slot)>,
}

impl Planes {
    /// The planes that were computed, from the channel to the result.
    pub fn iter(&self) -> impl Iterator<Item = (Output, AnyPlane<'_>)> {
        let written = self.slots.iter().filter_map(|(output, slot)| Some((*output, slot.view()?)));
        [(Output::CHANNEL, AnyPlane::U8(self.channel.view()))].into_iter().chain(written)
    }

    /// The plane of `output`, if it was computed.
    pub fn get(&self, output: Output) -> Option<AnyPlane<'_>> {
        self.iter().find(|entry| entry.0 == output).map(|entry| entry.1)
    }

    /// The same, for a plane of bytes.
    pub fn bytes(&self, output: Output) -> Option<Plane<'_, u8>> {
        if let AnyPlane::U8(plane) = self.get(output)? { Some(plane) } else { None }
    }

    /// The memory for the plane of `output`, if room has been made for it.
    pub(crate) fn slot(&mut self, output: Output) -> Option<&mut Slot> {
        self.slots.iter_mut().find(|slot| slot.0 == output).map(|slot| &mut slot.1)
    }

    /// Makes room for the planes of `description`, and keeps the memory that is there.
    pub(crate) fn arrange(&mut self, description: &Description) {
        let outputs =
            description.outputs.iter().filter(|output| output.look().is_some()).chain([&Output::RESULT]);
        self.slots.resize_with(outputs.clone().count(), || (Output::RESULT, Slot::default()));
        self.slots.iter_mut().zip(outputs).for_each(|(slot, &output)| slot.0 = output);
    }
}
