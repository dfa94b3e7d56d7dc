//! What is looked for in the channel. A detector is one file: a [`Description`], and a [`Detect`] that runs.
//!
//! Flags, help, preset keys, sliders, tiles, the probe, saved planes, JSON and `bench` all follow from the
//! description. A program adds its own with [`register`], as `examples/motion.rs` does.

mod api;
mod corners;
mod edges;
mod gradient;
mod peaks;
mod registry;

pub use api::{
    description::{Description, Detect},
    input::Input,
    options::{OptionError, Options},
    output::{Look, Output, OutputKind, Wanted},
    outputs::Outputs,
    parameter::{AnyParameter, Control, Parameter, ParameterInfo, ParameterValue},
    planes::{AnyPlane, PlaneSample, Planes},
};
pub(crate) use api::{input::Feed, memory::Memory};
pub use gradient::{BLUR, MAGNITUDE};
pub(crate) use registry::program_name;
pub use registry::{Detector, RegisterError, register};
