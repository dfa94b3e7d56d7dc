//! The Tune page: every parameter of the pipeline.

use std::sync::LazyLock;

use clap::Args;
use eframe::egui::{Button, FontId, Grid, Response, RichText, TextEdit, Ui};
use strum::VariantArray;

use crate::{
    image::{Channel, PixelFormat, Rect},
    kernels::SimdLevel,
    link::{Command, Machine},
    pipeline::{Detector, MinMaxDevice, Params},
    ui::{
        Settings,
        action::Action,
        live::{Answer, Live},
        theme::Palette,
        widgets::{Row, fold, heading, instruction_set, segments},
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

pub fn show(ui: &mut Ui, settings: &mut Settings, live: &Live, steps: [bool; 2], actions: &mut Vec<Action>) {
    let (params, usual) = (&mut settings.params, Params::default());
    detector(ui, params);
    ui.horizontal(|ui| {
        for (action, is_offered) in [Action::Undo, Action::Redo].into_iter().zip(steps) {
            ui.add_enabled_ui(is_offered, |ui| action.button(ui, false, actions));
        }
        params.detector.description().opencv.inspect(|_| Action::CopyOpenCv.button(ui, false, actions));
    });
    live.source.latest.iter().for_each(|latest| super::compare::show(ui, latest, actions));
    input(ui, params, live.source.latest.as_ref().map(|latest| latest.frame.view().format()));
    let binning = |params: &Params| (params.bins, params.offset, params.range, params.locations);
    fold(ui, "Histogram and min/max", binning(params) != binning(&usual), |ui| figures(ui, params));
    let computing = |params: &Params| (params.simd, params.threads, params.minmax);
    fold(ui, "Computation", computing(params) != computing(&usual), |ui| {
        computation(ui, params, live.machine(), &live.gpu);
        actions.push(Action::Send(Command::FindGpu));
    });
    invitation(ui, settings.race, live.machine(), actions);
}

fn detector(ui: &mut Ui, params: &mut Params) {
    ui.add_space(6.0);
    for row in Detector::all().chunks(4) {
        ui.scope(|ui| {
            ui.spacing_mut().interact_size.y = 32.0;
            ui.style_mut().override_font_id = Some(FontId::proportional(16.0));
            segments(ui, &mut params.detector, row, ui.available_width(), Detector::to_string);
        });
    }
    let description = params.detector.description();
    ui.weak(description.help);
    ui.add_space(2.0);
    description
        .parameters
        .iter()
        .for_each(|&parameter| super::options::row(ui, &mut params.options, parameter));
}

/// What to try first.
fn invitation(ui: &mut Ui, is_racing: bool, machine: &Machine, actions: &mut Vec<Action>) {
    let palette = Palette::of(ui);
    let text = if is_racing {
        "Back to the tiles".into()
    } else {
        format!("Race {} against plain loops", instruction_set(machine.best_level()))
    };
    let button = Button::new(RichText::new(text).size(16.0).color(palette.well)).fill(palette.accent);
    ui.add_space(10.0);
    actions.extend(ui.add_sized([ui.available_width(), 36.0], button).clicked().then_some(Action::Race));
    ui.add_space(4.0);
    Grid::new("invitation").min_col_width(60.0).min_row_height(16.0).show(ui, |ui| {
        for (gesture, effect) in [
            ("D, ↑, ↓", "Change and tune the detector"),
            ("Scroll", "Zoom to the pixels' numbers"),
            ("Drag", "Analyse one region"),
            ("F", "Present in full screen"),
        ] {
            ui.label(RichText::new(gesture).monospace().color(palette.accent));
            ui.weak(effect);
            ui.end_row();
        }
    });
}

fn input(ui: &mut Ui, params: &mut Params, format: Option<PixelFormat>) {
    heading(ui, "Input");
    let offered = Channel::all()
        .iter()
        .copied()
        .filter(|&channel| format.is_none_or(|format| format.has_channel(channel)));
    let usual = params.detector.description().channel;
    let name = |channel: Channel| {
        if channel == Channel::Auto { format!("auto ({usual})") } else { channel.to_string() }
    };
    parameter!(params.channel, "Channel").list(ui, [Channel::Auto].into_iter().chain(offered), name);
    parameter!(params.roi, "Region").with(ui, region);
}

/// What is typed counts once the field is left. Until then the text is the field's own.
fn region(ui: &mut Ui, region: &mut Option<Rect>, width: f32) -> Response {
    let id = ui.scope_id().with("typed");
    let mut text = ui
        .data_mut(|data| data.remove_temp(id))
        .unwrap_or(region.map(|region| region.to_string()).unwrap_or_default());
    let typed: Result<Option<Rect>, _> =
        Some(text.trim()).filter(|text| !text.is_empty()).map(str::parse).transpose();
    let color = typed.is_err().then(|| Palette::of(ui).error);
    let field = TextEdit::singleline(&mut text)
        .hint_text("Drag, or X,Y,W,H")
        .desired_width(width - 8.0)
        .text_color_opt(color);
    let field = ui.add(field).accessible_name("Region");
    if field.has_focus() {
        ui.data_mut(|data| data.insert_temp(id, text));
    } else if field.lost_focus() {
        *region = typed.unwrap_or(*region);
    }
    field
}

fn figures(ui: &mut Ui, params: &mut Params) {
    parameter!(params.bins, "Bins").slider(ui, 1..=256);
    parameter!(params.offset, "Offset").slider(ui, 0..=255);
    params.range = params.range.min(256 - params.offset);
    parameter!(params.range, "Range").slider(ui, 1..=256);
    params.offset = params.offset.min(256 - params.range);
    parameter!(params.locations, "Locations").slider(ui, 0..=256);
}

fn computation(ui: &mut Ui, params: &mut Params, machine: &Machine, gpu: &Answer<Result<String, String>>) {
    let levels =
        [None].into_iter().chain(machine.levels.iter().copied().chain([SimdLevel::scalar()]).map(Some));
    let level_name = |level: Option<SimdLevel>| {
        level.map_or_else(|| format!("best ({})", machine.best_level()), |level| level.to_string())
    };
    parameter!(params.simd, "SIMD").list(ui, levels, level_name);
    let cores = machine.cores;
    let count_name = |count: Option<usize>| {
        count.map_or(format!("all cores ({cores})"), |count| format!("at most {count}"))
    };
    parameter!(params.threads, "Threads").list(
        ui,
        [None].into_iter().chain((1..=cores).map(Some)),
        count_name,
    );

    let (has_gpu, tip) = match gpu {
        Answer::Given(Ok(name)) => (true, format!("{}. The GPU is {name}.", tip("minmax"))),
        Answer::Given(Err(why)) => (false, format!("No GPU: {why}")),
        _ => (false, "Looking for a GPU".into()),
    };
    ui.add_enabled_ui(has_gpu, |ui| {
        Row { tip: &tip, ..parameter!(params.minmax, "Min/max on") }.segments(ui, MinMaxDevice::VARIANTS)
    });
    if !has_gpu {
        ui.small(tip);
    }
}
