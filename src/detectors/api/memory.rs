//! What a detector leaves behind for the next frame.

use std::any::Any;

use crate::image::PlaneBuf;

/// One value of the detector's own type. The value's buffers are reused, a few frames later.
#[derive(Default)]
pub(crate) struct Memory {
    value: Option<Box<dyn Any + Send + Sync>>,
    pub is_written: bool,
    /// The channel, kept by the pipeline while it measures the change between frames.
    pub channel: PlaneBuf<u8>,
    pub has_channel: bool,
}

impl Memory {
    pub fn read<T: Any>(&self) -> Option<&T> {
        self.value.as_ref().filter(|_| self.is_written)?.downcast_ref()
    }

    pub fn write<T: Any + Default + Send + Sync>(&mut self) -> &mut T {
        self.value.take_if(|value| !value.is::<T>());
        self.is_written = true;
        let value = self.value.get_or_insert_with(|| Box::new(T::default()));
        value.downcast_mut().expect("any other type has just been dropped")
    }
}
