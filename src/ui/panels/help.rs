//! The overlay that lists the keys and gestures.

use eframe::egui::{Context, Grid, Id, Modal, RichText, ScrollArea, Ui, vec2};

use crate::ui::{action::Action, theme::Palette, widgets::heading};

const GESTURES: [(&str, &str); 7] = [
    ("Point", "Every plane's value at a pixel"),
    ("Scroll", "Zoom all tiles"),
    ("Right drag", "Pan; so does Shift and drag"),
    ("Drag", "Analyse a region"),
    ("Double-click", "Show the whole frame"),
    ("Tab", "The next control. On a tile, arrows probe"),
    ("Drop a file", "Open a video, a picture or a preset"),
];

pub fn help(context: &Context, open: &mut bool) {
    if !*open {
        return;
    }
    let keys: Vec<_> =
        Action::ALL.iter().filter_map(|entry| Some((context.format_shortcut(&entry.2?), entry.3))).collect();
    let (first, second) = keys.split_at((keys.len() - GESTURES.len()) / 2);
    let modal = Modal::new(Id::unique("help")).show(context, |ui| {
        let room = context.content_rect().size() - vec2(40.0, 40.0);
        ScrollArea::both().max_width(room.x).max_height(room.y).min_scrolled_height(room.y).show(ui, |ui| {
            ui.horizontal_top(|ui| {
                ui.vertical(|ui| {
                    table(
                        ui,
                        "Pointer and focus",
                        &GESTURES.map(|(gesture, purpose)| (gesture.into(), purpose)),
                    );
                    table(ui, "Keys", first);
                });
                ui.add_space(12.0);
                ui.vertical(|ui| table(ui, "More keys", second));
            });
        });
    });
    *open = !modal.should_close();
}

fn table(ui: &mut Ui, title: &str, rows: &[(String, &str)]) {
    heading(ui, title);
    Grid::new(title).min_col_width(52.0).min_row_height(17.0).show(ui, |ui| {
        for (key, purpose) in rows {
            ui.label(RichText::new(key).monospace().color(Palette::of(ui).warning));
            ui.label(*purpose);
            ui.end_row();
        }
    });
}
