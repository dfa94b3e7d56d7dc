//! Min/max on the GPU, in a build that has it, and the reason why not in one that has not.

use std::time::Duration;

use super::Error;
use crate::{image::Plane, kernels::Extremes};

cfg_select! {
    feature = "gpu" => {
        use crate::kernels::gpu::{self, GpuError};

        pub(crate) struct Gpu(gpu::Gpu);
        /// A plane that is on the GPU already.
        pub(crate) struct Resident(gpu::GpuImage<u8>);

        fn failed(error: GpuError) -> Error {
            Error::Gpu(error.to_string())
        }

        impl Gpu {
            pub fn new() -> Result<Self, Error> {
                gpu::Gpu::new().map(Self).map_err(failed)
            }

            /// The name of the adapter that it would use.
            pub fn adapter_name() -> Result<String, Error> {
                gpu::Gpu::find_adapter().map(|adapter| adapter.get_info().name).map_err(failed)
            }

            pub fn upload(&mut self, plane: Plane<'_, u8>) -> Result<Resident, Error> {
                self.0.upload(plane).map(Resident).map_err(failed)
            }

            /// The extremes, with the times of the upload, the computation and the readback.
            pub fn locate(&mut self, plane: Plane<'_, u8>, most: usize) -> Result<(Extremes<u8>, [Duration; 3]), Error> {
                let found = self.0.min_max_location(plane, most).map_err(failed)?;
                let times = self.0.last_times();
                Ok((found.unwrap_or_default(), [times.upload, times.compute, times.readback]))
            }

            pub fn locate_resident(&mut self, plane: &Resident, most: usize) -> Result<Extremes<u8>, Error> {
                self.0.min_max_location_of(&plane.0, most).map(Option::unwrap_or_default).map_err(failed)
            }
        }
    }
    _ => {
        pub(crate) enum Gpu {}
        pub(crate) enum Resident {}

        impl Gpu {
            pub fn new() -> Result<Self, Error> {
                Err(Error::Gpu("this build lacks the `gpu` feature".into()))
            }

            pub fn adapter_name() -> Result<String, Error> {
                Self::new().map(|gpu| match gpu {})
            }

            pub fn upload(&mut self, _: Plane<'_, u8>) -> Result<Resident, Error> {
                match *self {}
            }

            pub fn locate(&mut self, _: Plane<'_, u8>, _: usize) -> Result<(Extremes<u8>, [Duration; 3]), Error> {
                match *self {}
            }

            pub fn locate_resident(&mut self, _: &Resident, _: usize) -> Result<Extremes<u8>, Error> {
                match *self {}
            }
        }
    }
}
