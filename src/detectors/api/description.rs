//! What a detector says of itself, and how it is run.

use crate::{
    Result,
    detectors::{AnyParameter, Input, Look, MAGNITUDE, Options, Output, Outputs},
    image::Channel,
};

/// A detector's work. A value is made once and run on many frames, so it can keep scratch memory.
///
/// It must give the same answer when it is run twice on one frame. What it needs of the frame before goes
/// through [`Input::history`].
pub trait Detect: Send {
    /// Writes `outputs`, and returns how many things were found.
    fn run(&mut self, input: &mut Input<'_>, outputs: &mut Outputs<'_>) -> Result<usize>;
}

impl<F: FnMut(&mut Input<'_>, &mut Outputs<'_>) -> Result<usize> + Send> Detect for F {
    fn run(&mut self, input: &mut Input<'_>, outputs: &mut Outputs<'_>) -> Result<usize> {
        self(input, outputs)
    }
}

/// All that the rest of framescope knows of a detector.
#[derive(Clone, Copy)]
pub struct Description {
    /// What `--detector` and `bench --stage` call it.
    pub name: &'static str,
    /// What it finds, in a line.
    pub help: &'static str,
    /// The channel that `auto` means for it.
    pub channel: Channel,
    /// Makes the detector.
    pub make: fn() -> Box<dyn Detect>,
    /// Makes its plain twin, which runs under `--simd scalar`, and which it is raced and checked against.
    pub plain: Option<fn() -> Box<dyn Detect>>,
    /// Its parameters, in the order of their rows in the window.
    pub parameters: &'static [&'static dyn AnyParameter],
    /// The one of them that the arrow keys tune, if not the first with a slider.
    pub main: Option<&'static dyn AnyParameter>,
    /// What it writes besides [`Output::RESULT`].
    pub outputs: &'static [Output],
    /// What its result is saved as, if not as its name.
    pub result_name: Option<&'static str>,
    /// How many pixels away those outputs look, if that is all that they depend on. The probe can then
    /// give their values without whole planes.
    pub reach: Option<usize>,
    /// The Python of `def detect(gray)`, which does the same with `cv2` and `np`. It returns a mask of what it
    /// found or, if the detector has points, an array of their x and y.
    pub opencv: Option<fn(&Options) -> String>,
}

impl Description {
    /// A detector with no parameters and only a result. Give it more with `..Description::new(..)`.
    pub const fn new(name: &'static str, help: &'static str, make: fn() -> Box<dyn Detect>) -> Self {
        Self {
            name,
            help,
            channel: Channel::Y,
            make,
            plain: None,
            parameters: &[],
            main: None,
            outputs: &[],
            result_name: None,
            reach: None,
            opencv: None,
        }
    }

    /// The parameter that the arrow keys tune.
    pub fn main_parameter(&self) -> Option<&'static dyn AnyParameter> {
        self.main.or(self
            .parameters
            .iter()
            .copied()
            .find(|parameter| parameter.info().control.range().is_some()))
    }

    /// Its own account of `output`, if it has one of that name.
    pub fn output(&self, output: Output) -> Option<Output> {
        let common = [Output::PICTURE, Output::CHANNEL, Output::RESULT];
        common.iter().chain(self.outputs).copied().find(|own| *own == output)
    }

    /// The magnitudes that one bin of the gradient's scope has, so that its 256 reach the top of its colours.
    pub(crate) fn magnitudes_in_a_bin(&self) -> u16 {
        match self.output(MAGNITUDE).and_then(Output::look) {
            Some(Look::Heat(full)) => ((full / 256.0).ceil() as u16).max(1),
            _ => 1,
        }
    }

    /// The output that lists its points, if it finds points rather than pixels.
    pub fn points(&self) -> Option<Output> {
        self.outputs.iter().copied().find(|output| output.kind == super::output::OutputKind::Points)
    }
}
