//! The Source page: the mode, the colour space and the camera's own controls.

use eframe::egui::Ui;

use super::tune::parameter;
use crate::{
    image::{ColorRange, Levels, Matrix, PixelFormat, Size},
    link::Command,
    pipeline::Params,
    source::{
        Encoding, Kind, Mode, Rate, Request, SourceInfo,
        camera::{self, Control, ControlKind},
    },
    ui::{
        action::Action,
        live::Current,
        widgets::{Row, heading},
    },
};

const SIZES: [(usize, usize); 6] =
    [(320, 240), (640, 480), (1280, 720), (1920, 1080), (3840, 2160), (7680, 4320)];
const RATES: [u32; 8] = [5, 15, 24, 30, 60, 120, 240, 1000];

pub fn show(ui: &mut Ui, params: &mut Params, source: &Current, actions: &mut Vec<Action>) {
    let Some(info) = &source.state.info else {
        ui.weak("No source is open.");
        return;
    };
    heading(ui, "Mode");
    ui.label(format!("{}: {}", info.name, info.mode));
    let request = mode(ui, info, source.request);
    actions.extend((request != source.request).then_some(Action::ChangeMode(request)));

    if let Some(latest) = &source.latest {
        let (stated, bits) = (latest.frame.view().color(), latest.frame.view().format().depth().bits());
        heading(ui, "Colour");
        parameter!(params.matrix, "Matrix").list(
            ui,
            optional(Matrix::all().iter().copied()),
            name_or(stated.matrix),
        );
        parameter!(params.color_range, "Range").list(
            ui,
            optional(ColorRange::all().iter().copied()),
            name_or(stated.range),
        );
        if bits > 8 {
            levels(ui, params, bits, latest.side(false).and_then(|(_, analysis)| analysis.levels));
        }
    }

    let controls = &source.state.controls;
    if !controls.is_empty() {
        heading(ui, "Camera");
    }
    for control in controls {
        let value = ui.add_enabled_ui(control.active, |ui| edit(ui, control)).inner;
        if value != control.value {
            actions.push(Action::Send(Command::SetControl { id: control.id, value }));
        }
    }
}

/// The sliders start from the levels `in_use`, and moving one fixes both.
fn levels(ui: &mut Ui, params: &mut Params, bits: u32, in_use: Option<Levels>) {
    heading(ui, &format!("Levels of {bits} bits"));
    let most = u16::MAX >> (16 - bits);
    let shown = params.levels.or(in_use).unwrap_or(Levels { low: 0, high: most });
    parameter!(params.levels, "Levels").with(ui, |ui, levels, _| match (levels, in_use) {
        (Some(_), _) => ui.label("Fixed"),
        (None, Some(_)) => ui.weak("Each frame's extremes"),
        (None, None) => ui.weak("The top 8 bits"),
    });
    let Levels { mut low, mut high } = shown;
    // A thermal scene may span a fortieth of the range. The sliders cover its surroundings, and hold still in a drag.
    let (room, id) = ((high - low).max(16), ui.scope_id().with("levels"));
    let held = ui
        .data(|data| data.get_temp(id))
        .filter(|_| ui.input(|input| input.pointer.any_down() || input.pointer.any_released()));
    let (start, end) = held.unwrap_or((low.saturating_sub(room), high.saturating_add(room).min(most)));
    ui.data_mut(|data| data.insert_temp(id, (start, end)));
    Row { name: "Black", tip: "The sample that becomes 0", value: &mut low, default: shown.low }
        .slider_over_part(ui, start..=end - 1, 0..=most - 1, |slider| slider);
    Row { name: "White", tip: "The sample that becomes 255", value: &mut high, default: shown.high }
        .slider_over_part(ui, start + 1..=end, 1..=most, |slider| slider);
    if low != shown.low {
        params.levels = Some(Levels { low, high: high.max(low + 1) });
    } else if high != shown.high {
        params.levels = Some(Levels { low: low.min(high - 1), high });
    }
}

fn optional<T>(options: impl IntoIterator<Item = T>) -> impl Iterator<Item = Option<T>> {
    [None].into_iter().chain(options.into_iter().map(Some))
}

/// Names an override, or else what is in force without one.
fn name_or<T: ToString>(automatic: impl ToString) -> impl Fn(Option<T>) -> String {
    move |chosen| {
        chosen.map_or_else(|| format!("auto ({})", automatic.to_string()), |chosen| chosen.to_string())
    }
}

fn distinct<T: PartialEq>(all: impl Iterator<Item = T>) -> Vec<T> {
    all.fold(Vec::new(), |mut kept, next| {
        kept.extend((!kept.contains(&next)).then_some(next));
        kept
    })
}

/// Offers the formats, sizes and rates that the source has, and returns what is asked for now.
fn mode(ui: &mut Ui, info: &SourceInfo, mut request: Request) -> Request {
    let Mode { encoding, size, rate } = info.mode;
    let usual_rates = RATES.iter().filter_map(|&fps| Rate::new(fps, 1)).collect();
    let (formats, mut sizes, rates): (Vec<_>, Vec<_>, Vec<_>) = match info.kind {
        Kind::Camera => {
            let modes = camera::ranked(&info.modes, &Request::default());
            let of_format = || modes.iter().filter(|mode| mode.encoding == encoding);
            let rates = of_format().filter(|mode| mode.size == size).filter_map(|mode| mode.rate);
            (
                distinct(modes.iter().map(|mode| mode.encoding)),
                distinct(of_format().map(|mode| mode.size)),
                distinct(rates),
            )
        }
        Kind::Synthetic => {
            let sizes = SIZES.map(|(width, height)| Size::new(width, height));
            (PixelFormat::all().iter().copied().map(Encoding::Raw).collect(), sizes.into(), usual_rates)
        }
        Kind::File if info.frame_count != Some(1) => (Vec::new(), Vec::new(), usual_rates),
        Kind::File | Kind::Pipe => return request,
    };
    let before = request;
    if !formats.is_empty() {
        sizes.sort_by_key(|size| size.area());
        Row { name: "Format", tip: "The pixel format (--format)", value: &mut request.format, default: None }
            .list(ui, optional(formats), name_or(encoding));
        Row { name: "Size", tip: "The frame size (--size)", value: &mut request.size, default: None }.list(
            ui,
            optional(sizes),
            name_or(size),
        );
    }
    Row { name: "Rate", tip: "Frames a second (--fps)", value: &mut request.fps, default: None }.list(
        ui,
        optional(rates),
        name_or(rate.unwrap_or(Rate::USUAL)),
    );
    if (request.format, request.size) != (before.format, before.size) {
        (request.stride, request.rows) = (None, None);
    }
    request
}

fn edit(ui: &mut Ui, control: &Control) -> i64 {
    let mut value = control.value;
    let tip = format!(
        "{}{}",
        control.name,
        if control.active { "" } else { ": an automatic mode is in charge of it" }
    );
    let row = Row { name: &control.name, tip: &tip, value: &mut value, default: control.default };
    match &control.kind {
        &ControlKind::Range { min, max, step } => {
            row.styled_slider(ui, min..=max, |slider| slider.step_by(step as f64))
        }
        ControlKind::Toggle => row.list(ui, [0, 1], |on| if on == 0 { "off" } else { "on" }.into()),
        ControlKind::Menu(items) => {
            let name = |value: i64| {
                items.iter().find(|item| item.0 == value).map_or(value.to_string(), |item| item.1.clone())
            };
            row.list(ui, items.iter().map(|item| item.0), name);
        }
    }
    value
}
