//! `framescope opencv`: a Python program that does the same with OpenCV.

use anyhow::Result;
use clap::ArgMatches;

use super::{Input, analyze::each_frame, print};
use crate::{
    export::opencv::{Seen, program},
    pipeline::{Analysis, Analyzer, Wanted},
};

pub(super) fn run(input: &Input, matches: &ArgMatches) -> Result<()> {
    let (plan, mut seen) = (input.plan_with_source(matches)?, None);
    plan.claims()?;
    // A pipe would lose the frame that was looked at, and a camera may be on the machine that the program is for.
    if plan.selection.spec().is_on_demand() {
        each_frame(&plan, Some(1), false, |frame, source| {
            // Parameters that do not suit the source fail here, and not in Python.
            Analyzer::default().run(
                frame.view(),
                &plan.params,
                Wanted::default(),
                &mut Analysis::default(),
            )?;
            seen = Some(Seen::of(frame.view(), source));
            Ok(())
        })?;
    }
    print(program(&plan.selection, seen, &plan.params, plan.frames)?)
}
