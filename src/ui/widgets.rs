//! The rows that the side panel is made of.

use std::{fmt::Display, ops::RangeInclusive};

use eframe::egui::{
    Align, Button, CollapsingHeader, Color32, ComboBox, DragValue, Layout, Response, RichText, Slider,
    SliderClamping, TextStyle, TextWrapMode, Ui, emath::Numeric, vec2,
};

use super::theme::{Palette, SMALL};
use crate::kernels::SimdLevel;

const LABEL_WIDTH: f32 = 84.0;
const RESET_WIDTH: f32 = 22.0;
const NUMBER_WIDTH: f32 = 50.0;

fn heading_text(ui: &Ui, text: &str) -> RichText {
    RichText::new(text.to_uppercase()).size(SMALL).extra_letter_spacing(1.0).color(Palette::of(ui).accent)
}

pub fn heading(ui: &mut Ui, text: &str) {
    ui.add_space(6.0);
    ui.label(heading_text(ui, text));
}

/// Rows under a heading that hides them at first. It says if any of them `has_changed`, so that none is overlooked.
pub fn fold(ui: &mut Ui, title: &str, has_changed: bool, rows: impl FnOnce(&mut Ui)) {
    let text = heading_text(ui, &format!("{title}{}", if has_changed { " (changed)" } else { "" }));
    CollapsingHeader::new(text)
        .id_salt(title)
        .show_unindented(ui, rows)
        .header_response
        .accessible_name(title);
}

/// A name, a tooltip, an editor and a reset for one value.
pub struct Row<'a, T> {
    pub name: &'a str,
    pub tip: &'a str,
    pub value: &'a mut T,
    pub default: T,
}

impl<T: Copy + PartialEq> Row<'_, T> {
    /// `editor` gets the width that it is to fill.
    pub fn with(self, ui: &mut Ui, editor: impl FnOnce(&mut Ui, &mut T, f32) -> Response) {
        let Self { name, tip, value, default } = self;
        let (height, gap) = (ui.spacing().interact_size.y, ui.spacing().item_spacing.x);
        let width = ui.available_width() - LABEL_WIDTH - RESET_WIDTH - 2.0 * gap;
        let cell = |ui: &mut Ui, width: f32, content: Box<dyn FnOnce(&mut Ui) -> Response + '_>| {
            ui.allocate_ui_with_layout(vec2(width, height), Layout::left_to_right(Align::Center), |ui| {
                ui.set_width(width);
                ui.style_mut().wrap_mode = Some(TextWrapMode::Truncate);
                content(ui).on_hover_text(tip).on_disabled_hover_text(tip)
            })
        };
        // A camera's controls have long names, which get a line of their own.
        let font = TextStyle::Body.resolve(ui.style());
        let is_long =
            ui.painter().layout_no_wrap(name.into(), font, Color32::PLACEHOLDER).size().x > LABEL_WIDTH;
        if is_long {
            ui.label(name).on_hover_text(tip);
        }
        ui.horizontal(|ui| {
            ui.push_id(name, |ui| {
                cell(ui, LABEL_WIDTH, Box::new(|ui| ui.label(if is_long { "" } else { name })));
                cell(ui, width, Box::new(|ui| editor(ui, value, width)));
                let reset = Button::new(RichText::new("↺").size(17.0))
                    .frame(false)
                    .min_size(vec2(RESET_WIDTH, height));
                let reset = ui.add_visible(*value != default, reset).accessible_name(format!("Reset {name}"));
                if reset.on_hover_text("Back to the default").clicked() {
                    *value = default;
                }
            });
        });
    }

    /// A drop-down list of `options`, each named by `text`.
    pub fn list(self, ui: &mut Ui, options: impl IntoIterator<Item = T>, text: impl Fn(T) -> String) {
        let name = self.name;
        self.with(ui, |ui, value, width| {
            let list = ComboBox::from_id_salt("list")
                .width(width)
                .height(400.0)
                .truncate()
                .selected_text(text(*value));
            let list = list.show_ui(ui, |ui| {
                options.into_iter().for_each(|option| drop(menu_choice(ui, value, option, text(option))))
            });
            list.response.accessible_name(name)
        });
    }

    /// A few `options`, all in view.
    pub fn segments(self, ui: &mut Ui, options: &[T])
    where
        T: Display,
    {
        self.with(ui, |ui, value, width| segments(ui, value, options, width, T::to_string));
    }
}

impl<T: Numeric> Row<'_, T> {
    /// A slider with a box to type in.
    pub fn slider(self, ui: &mut Ui, range: RangeInclusive<T>) {
        self.styled_slider(ui, range, |slider| slider);
    }

    pub fn styled_slider(
        self,
        ui: &mut Ui,
        range: RangeInclusive<T>,
        style: impl FnOnce(Slider<'_>) -> Slider<'_>,
    ) {
        self.slider_over_part(ui, range.clone(), range, style);
    }

    /// The slider covers only `part` of the `range` that can be typed.
    pub fn slider_over_part(
        self,
        ui: &mut Ui,
        part: RangeInclusive<T>,
        range: RangeInclusive<T>,
        style: impl FnOnce(Slider<'_>) -> Slider<'_>,
    ) {
        let name = self.name;
        self.with(ui, |ui, value, width| {
            ui.spacing_mut().slider_width = width - NUMBER_WIDTH - ui.spacing().item_spacing.x;
            ui.spacing_mut().button_padding.x = 2.0;
            // A value from a flag or a preset may be beyond the slider, and must stay as it is.
            let slider = Slider::new(value, part.clone()).show_value(false).clamping(SliderClamping::Edits);
            let slider = ui.add(style(slider)).accessible_name(name);
            let speed = (part.end().to_f64() - part.start().to_f64()) / 500.0;
            let number = DragValue::new(value)
                .range(range)
                .clamp_existing_to_range(false)
                .speed(speed)
                .max_decimals(if T::INTEGRAL { 0 } else { 4 });
            slider
                | ui.add_sized([NUMBER_WIDTH, ui.available_height()], number)
                    .accessible_name(format!("{name} value"))
        });
    }
}

impl Row<'_, bool> {
    pub fn switch(self, ui: &mut Ui) {
        let name = self.name;
        self.with(ui, |ui, value, _| ui.checkbox(value, "").accessible_name(name));
    }
}

/// One line of a menu, which closes that for the keyboard too.
pub fn menu_choice<T: PartialEq>(ui: &mut Ui, value: &mut T, option: T, text: String) -> Response {
    let line = ui.selectable_value(value, option, text);
    line.clicked().then(|| ui.close());
    line
}

/// Buttons of one width, of which the chosen one is lit.
pub fn segments<T: Copy + PartialEq>(
    ui: &mut Ui,
    value: &mut T,
    options: &[T],
    width: f32,
    text: impl Fn(&T) -> String,
) -> Response {
    const GAP: f32 = 2.0;
    let size = vec2((width + GAP) / options.len() as f32 - GAP, ui.spacing().interact_size.y);
    let row = ui.horizontal(|ui| {
        (ui.spacing_mut().item_spacing.x, ui.spacing_mut().button_padding.x) = (GAP, 1.0);
        let button = |option: &T| {
            let response = ui.add_sized(size, Button::new(text(option)).selected(value == option));
            if response.clicked() {
                *value = *option;
            }
            response
        };
        options.iter().map(button).reduce(|all, one| all | one)
    });
    row.inner.unwrap_or(row.response)
}

/// `text` with its first letter in upper case.
pub fn capitalised(text: impl Display) -> String {
    let text = text.to_string();
    let mut letters = text.chars();
    letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect()
}

/// A value of a plane in few characters.
pub fn brief(value: f32) -> String {
    if value.fract() == 0.0 && value.abs() < 1e5 { format!("{value}") } else { format!("{value:.1e}") }
}

/// A level as its maker spells it.
pub fn instruction_set(level: SimdLevel) -> String {
    if level.is_scalar() {
        "plain loops".into()
    } else {
        level.to_string().to_uppercase().replace("512", "-512")
    }
}
