//! The Tune page: every parameter of the pipeline.

use std::sync::LazyLock;

use clap::Args;
use eframe::egui::Ui;

use crate::{
    image::Channel,
    kernels::{Blur, Border, CornerScore, Gradient, SimdLevel},
    pipeline::{Detector, MinMaxDevice, Params},
    ui::{
        Workbench,
        command::Command,
        tasks::Done,
        widgets::{Row, capitalised, heading, segments},
    },
};

/// A parameter's tooltip is its flag's help.
pub(super) fn tip(field: &str) -> String {
    static FLAGS: LazyLock<clap::Command> = LazyLock::new(|| Params::augment_args(clap::Command::new("")));
    let help = FLAGS.get_arguments().find(|flag| flag.get_id() == field).and_then(|flag| flag.get_help());
    format!("{} (--{})", help.map(ToString::to_string).unwrap_or_default(), field.replace('_', "-"))
}

/// The row of one field of [`Params`].
macro_rules! parameter {
    ($params:ident.$field:ident, $name:literal) => {
        $crate::ui::widgets::Row {
            name: $name,
            tip: &$crate::ui::panels::tune::tip(stringify!($field)),
            value: &mut $params.$field,
            default: $crate::pipeline::Params::default().$field,
        }
    };
}
pub(super) use parameter;

pub fn show(ui: &mut Ui, app: &mut Workbench) {
    detector(ui, &mut app.settings.params, &mut app.commands);
    input(ui, app);
    figures(ui, &mut app.settings.params);
    computation(ui, app);
}

fn detector(ui: &mut Ui, params: &mut Params, commands: &mut Vec<Command>) {
    heading(ui, "Detector");
    parameter!(params.detector, "Find").segments(ui, Detector::all());
    match params.detector {
        Detector::Peaks => {
            parameter!(params.threshold, "Threshold").slider(ui, 0..=255);
            parameter!(params.gradient, "Gradient").segments(ui, Gradient::all());
            let constant = if let Border::Constant(value) = params.border { value } else { 0 };
            let borders = [Border::Replicate, Border::Reflect, Border::Constant(constant), Border::Undefined];
            parameter!(params.border, "Border").list(ui, borders, |border| border.to_string());
            if let Border::Constant(value) = &mut params.border {
                Row { name: "Outside", tip: "The value outside the image", value, default: 0 }
                    .slider(ui, 0..=255);
            }
        }
        Detector::Edges => {
            parameter!(params.low, "Low").slider(ui, 0..=1000);
            parameter!(params.high, "High").slider(ui, 0..=1000);
        }
        Detector::Corners => {
            parameter!(params.score, "Score").segments(ui, CornerScore::all());
            parameter!(params.quality, "Quality")
                .styled_slider(ui, 0.0001..=1.0, |slider| slider.logarithmic(true));
            parameter!(params.min_distance, "Min distance")
                .styled_slider(ui, 0.0..=100.0, |slider| slider.step_by(1.0));
            parameter!(params.max_corners, "Max corners").slider(ui, 0..=1000);
            parameter!(params.half_precision, "Half precision").switch(ui);
        }
    }
    parameter!(params.blur, "Blur").segments(ui, Blur::all());
    if params.detector != Detector::Peaks {
        Command::CopyOpenCv.button(ui, false, commands);
    }
}

fn input(ui: &mut Ui, app: &mut Workbench) {
    heading(ui, "Input");
    let (params, format) =
        (&mut app.settings.params, app.live.latest.as_ref().map(|latest| latest.picture.frame().format()));
    let offered = Channel::all()
        .iter()
        .copied()
        .filter(|&channel| format.is_none_or(|format| format.has_channel(channel)));
    let offered: Vec<_> = offered.collect();
    parameter!(params.channel, "Channel")
        .with(ui, |ui, value, width| segments(ui, value, &offered, width, |channel| capitalised(channel)));
    parameter!(params.roi, "Region").with(ui, |ui, region, _| match region {
        Some(region) => ui.label(format!("{} at {}, {}", region.size, region.x, region.y)),
        None => ui.weak("Drag on a tile"),
    });
}

fn figures(ui: &mut Ui, params: &mut Params) {
    heading(ui, "Histogram and min/max");
    parameter!(params.bins, "Bins").slider(ui, 1..=256);
    parameter!(params.offset, "Offset").slider(ui, 0..=255);
    params.range = params.range.min(256 - params.offset);
    parameter!(params.range, "Range").slider(ui, 1..=256);
    params.offset = params.offset.min(256 - params.range);
    parameter!(params.locations, "Locations").slider(ui, 0..=256);
}

fn computation(ui: &mut Ui, app: &mut Workbench) {
    heading(ui, "Computation");
    let params = &mut app.settings.params;
    let levels = [None].into_iter().chain(SimdLevel::available().into_iter().map(Some));
    let level_name = |level: Option<SimdLevel>| {
        level.map_or_else(|| format!("best ({})", SimdLevel::best()), |level| level.to_string())
    };
    parameter!(params.simd, "SIMD").list(ui, levels, level_name);
    let cores = Params::default().thread_count();
    let count_name = |count: Option<usize>| {
        count.map_or(format!("all cores ({cores})"), |count| format!("at most {count}"))
    };
    parameter!(params.threads, "Threads").list(
        ui,
        [None].into_iter().chain((1..=cores).map(Some)),
        count_name,
    );

    let gpu = app.panels.gpu.get_or_insert_with(|| {
        app.tasks.spawn(|| Done::GpuProbed(crate::pipeline::gpu_adapter()));
        Err("looking for an adapter".into())
    });
    let tip = gpu
        .as_ref()
        .map_or_else(|why| format!("No GPU: {why}"), |name| format!("{}. The GPU is {name}.", tip("minmax")));
    ui.add_enabled_ui(gpu.is_ok(), |ui| {
        Row { tip: &tip, ..parameter!(params.minmax, "Min/max on") }.segments(ui, MinMaxDevice::all())
    });
    if gpu.is_err() {
        ui.small(tip);
    }
}
