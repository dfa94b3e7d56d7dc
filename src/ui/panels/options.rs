//! The rows of a detector's parameters, made from its description.

use eframe::egui::{Slider, Ui};
use serde_json::Value;

use crate::{
    detectors::{AnyParameter, Control, Options, ParameterInfo},
    ui::widgets::Row,
};

/// More names than this do not fit side by side.
const MOST_SEGMENTS: usize = 3;

pub fn row(ui: &mut Ui, options: &mut Options, parameter: &dyn AnyParameter) {
    let (&ParameterInfo { key, label: name, help, control }, default) =
        (parameter.info(), parameter.default_value());
    let (before, tip) = (options.value(parameter), &format!("{help} (--{key})"));
    let edited = match control {
        Control::Slider(from, to) | Control::LogSlider(from, to) | Control::MagnitudeSlider(from, to) => {
            let is_log = matches!(control, Control::LogSlider(..));
            // A wide range of fractions is easier to set in whole steps.
            let step = if !is_log && to - from >= 50.0 { 1.0 } else { 0.0 };
            let style: &dyn Fn(Slider<'_>) -> Slider<'_> = &|slider| slider.logarithmic(is_log).step_by(step);
            match default.as_i64() {
                Some(default) => edit(before.as_i64().unwrap_or(i64::MAX), |value| {
                    Row { name, tip, value, default }.styled_slider(ui, from as i64..=to as i64, style)
                }),
                None => edit(before.as_f64().unwrap_or(from), |value| {
                    Row { name, tip, value, default: default.as_f64().unwrap_or(from) }.styled_slider(
                        ui,
                        from..=to,
                        style,
                    )
                }),
            }
        }
        Control::Switch => {
            edit(before == true, |value| Row { name, tip, value, default: default == true }.switch(ui))
        }
        Control::Choice(names) => {
            let names = names();
            let names: Vec<_> = names.iter().map(|(name, _)| name.as_str()).collect();
            edit(text(&before), |value| Row { name, tip, value, default: text(&default) }.choice(ui, &names))
        }
        Control::List(names) => {
            list(ui, Row { name, tip, value: &mut text(&before), default: text(&default) }, names)
        }
    };
    // A control may offer a value that the parameter's check refuses, and then the old one stays.
    edited.map(|value| options.set(parameter, &value));
}

impl<T: Copy + PartialEq + std::fmt::Display> Row<'_, T> {
    /// Side by side if there is room, and otherwise as a list.
    pub fn choice(self, ui: &mut Ui, options: &[T]) {
        match options.len() {
            ..=MOST_SEGMENTS => self.segments(ui, options),
            _ => self.list(ui, options.iter().copied(), |option| option.to_string()),
        }
    }
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

/// What `editor` changes `before` to, if anything.
fn edit<T: Copy + PartialEq + Into<Value>>(before: T, editor: impl FnOnce(&mut T)) -> Option<Value> {
    let mut value = before;
    editor(&mut value);
    (value != before).then(|| value.into())
}

fn list<'a>(ui: &mut Ui, row: Row<'_, &'a str>, names: &[&'a str]) -> Option<Value> {
    let (Row { name, tip, default, .. }, before) = (&row, *row.value);
    let with_number =
        before.split_once(':').and_then(|(stem, number)| Some((stem, number.parse::<u8>().ok()?)));
    let is_chosen = |name: &str| with_number.is_some_and(|(stem, _)| name.split(':').next() == Some(stem));
    let names = names.iter().map(|&name| if is_chosen(name) { before } else { name });
    let chosen =
        edit(before, |value| Row { name, tip, value, default: *default }.list(ui, names, String::from));
    let Some((stem, mut number)) = with_number else { return chosen };
    Row { name: &crate::ui::widgets::capitalised(stem), tip, value: &mut number, default: 0 }
        .slider(ui, 0..=255);
    chosen.or(Some(format!("{stem}:{number}")).filter(|text| text != before).map(Value::from))
}
