//! What differs between A and B, and what each finds and costs.

use eframe::egui::{Grid, Label, RichText, Ui};

use crate::{
    pipeline::{Params, Processed, preset},
    ui::{action::Action, widgets::heading},
};

pub fn show(ui: &mut Ui, latest: &Processed, actions: &mut Vec<Action>) {
    let (Some(a), Some(b), Some(times)) = (latest.side(true), latest.side(false), latest.compared_ms) else {
        return;
    };
    heading(ui, "A beside B");
    let mut rows = preset::differences(a.0, b.0);
    // The parameters of a detector that neither side runs change nothing.
    let without_options = |params: &Params| Params { options: Default::default(), ..params.clone() };
    let common = preset::differences(&without_options(a.0), &without_options(b.0));
    let is_in_use = |key: &str| {
        [a.0, b.0]
            .iter()
            .flat_map(|side| side.detector.description().parameters)
            .any(|each| each.info().key == key)
    };
    rows.retain(|row| common.contains(row) || is_in_use(&row.0));
    if rows.is_empty() {
        ui.weak("Nothing differs yet. Tune B.");
    }
    rows.insert(0, (String::new(), ["A", "B"].map(String::from)));
    rows.push(("found".into(), [a.1.found, b.1.found].map(|count| count.to_string())));
    rows.push(("time".into(), times.map(|ms| format!("{ms:.2} ms"))));
    let column = ui.available_width() / 3.0 - ui.spacing().item_spacing.x;
    Grid::new("differences").min_col_width(column).max_col_width(column).min_row_height(16.0).show(
        ui,
        |ui| {
            for (name, values) in rows {
                ui.add(Label::new(RichText::new(name).weak()).truncate());
                values
                    .into_iter()
                    .for_each(|value| drop(ui.add(Label::new(RichText::new(value).monospace()).truncate())));
                ui.end_row();
            }
        },
    );
    Action::BackToA.button(ui, false, actions);
}
