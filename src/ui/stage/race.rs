//! The race's board, to be read from across a room: the gain, and a bar for each lane.

use eframe::egui::{Align2, Color32, FontFamily, FontId, Rect, Role, Sense, Ui, WidgetInfo, pos2, vec2};

use super::Scene;
use crate::{
    pipeline::{Processed, Standings},
    ui::{theme::Palette, widgets::instruction_set},
};

/// The share of the stage's height that the picture and the headline take.
const TOP: f32 = 0.42;

pub struct Board {
    pub picture: Rect,
    headline: Rect,
    lanes: Rect,
    footnote: Rect,
}

impl Board {
    pub fn new(area: Rect) -> Self {
        let margin = 0.025 * area.size().min_elem();
        let inner = area.shrink2(vec2(1.4 * margin, margin));
        let (top, rest) = inner.split_top_bottom_at_fraction(TOP);
        let (picture, headline) = if area.aspect_ratio() < 1.0 {
            top.split_top_bottom_at_fraction(0.55)
        } else {
            let (left, right) =
                top.split_left_right_at_x(top.left() + (top.height() * 16.0 / 9.0).min(0.42 * top.width()));
            (left, right.with_min_x(right.left() + 1.6 * margin))
        };
        let (lanes, footnote) = rest.with_min_y(rest.top() + margin).split_top_bottom_at_fraction(0.93);
        Self { picture, headline, lanes, footnote }
    }

    pub fn paint(&self, ui: &Ui, scene: &Scene<'_>) {
        let palette = Palette::of(ui);
        let Some(latest) = &scene.live.source.latest else { return };
        let Some(Ok(standings)) = &latest.race else { return };
        self.headline(ui, standings);
        self.lanes(ui, standings);
        write(ui, self.footnote, Align2::LEFT_BOTTOM, footnote(latest), WORDS, palette.quiet_text);
    }

    fn headline(&self, ui: &Ui, standings: &Standings) {
        let (palette, Standings { cpu, frames, differing, .. }) = (Palette::of(ui), standings);
        let row = |from: f32, to: f32| band(self.headline, from, to);
        let gain = format!("{:.1}×", standings.plain_ms / standings.simd_ms.max(1e-6));
        write(ui, row(-0.07, 0.53), Align2::LEFT_CENTER, gain, WORDS, palette.accent);
        let claim = format!("as fast with {}", instruction_set(standings.simd));
        write(ui, row(0.48, 0.69), Align2::LEFT_CENTER, claim, WORDS, palette.text);
        write(ui, row(0.71, 0.84), Align2::LEFT_CENTER, format!("on {cpu}"), WORDS, palette.quiet_text);
        let (check, color) = match (differing, frames) {
            (0, 1) => ("Identical results".into(), palette.good),
            (0, _) => (format!("Identical results in all {frames} frames"), palette.good),
            _ => (format!("The results differed in {differing} of {frames} frames"), palette.error),
        };
        write(ui, row(0.87, 1.0), Align2::LEFT_CENTER, check, WORDS, color);
    }

    fn lanes(&self, ui: &Ui, standings: &Standings) {
        let (palette, set) = (Palette::of(ui), instruction_set(standings.simd));
        let mut lanes = vec![
            ("Plain loops".into(), standings.plain_ms, palette.warning),
            (set.clone(), standings.simd_ms, palette.accent),
        ];
        lanes.extend(
            (standings.cores > 1).then(|| {
                (format!("{set} on {} cores", standings.cores), standings.all_cores_ms, palette.good)
            }),
        );
        let (fastest, share) =
            (lanes.iter().map(|lane| lane.1).fold(f64::MAX, f64::min), 1.0 / lanes.len() as f32);
        for (index, (name, ms, color)) in lanes.into_iter().enumerate() {
            let lane = band(self.lanes, index as f32 * share, (index + 1) as f32 * share);
            // The text is as tall as the width has room for, so that every lane's is the same.
            let line = band(lane, 0.0, 0.56);
            let line = line.with_min_y(line.bottom() - line.height().min(line.width() / 17.0));
            let column = |from: f32, to: f32| {
                Rect::from_min_max(line.lerp_inside(vec2(from, 0.0)), line.lerp_inside(vec2(to, 1.0)))
            };
            write(ui, column(0.0, 0.44), Align2::LEFT_BOTTOM, name, WORDS, palette.text);
            write(
                ui,
                column(0.44, 0.70),
                Align2::RIGHT_BOTTOM,
                format!("{} ms", three_digits(ms)),
                FIGURES,
                palette.text,
            );
            write(
                ui,
                column(0.70, 1.0),
                Align2::RIGHT_BOTTOM,
                format!("{} fps", three_digits(1000.0 / ms.max(1e-6))),
                FIGURES,
                color,
            );
            let track = band(lane, 0.58, 0.90);
            let bar = track.with_max_x(track.left() + (track.width() * (fastest / ms) as f32).max(2.0));
            ui.painter().rect_filled(track, 0.15 * track.height(), palette.control);
            ui.painter().rect_filled(bar, 0.15 * track.height(), color);
        }
    }
}

const WORDS: FontFamily = FontFamily::Proportional;
const FIGURES: FontFamily = FontFamily::Monospace;

fn footnote(latest: &Processed) -> String {
    let Some((params, analysis)) = latest.side(false) else { return String::new() };
    let (detector, size) = (params.detector, analysis.region.size);
    let job = format!("Each frame: {size}, {detector}, histogram and min/max.");
    match detector.description().plain {
        Some(_) => format!("{job} Each lane is timed alone."),
        None => format!("{job} The detector has no plain twin: it is the same in every lane."),
    }
}

/// More digits than this would be noise.
fn three_digits(value: f64) -> String {
    let decimals = 2 - value.log10().floor().clamp(-1.0, 9.0) as i32;
    let step = 10_f64.powi(-decimals);
    format!("{:.*}", decimals.max(0) as usize, (value / step).round() * step)
}

/// The part of `area` between two shares of its height.
fn band(area: Rect, from: f32, to: f32) -> Rect {
    Rect::from_min_max(
        pos2(area.left(), area.top() + from * area.height()),
        pos2(area.right(), area.top() + to * area.height()),
    )
}

/// Writes `text` as large as `place` allows.
fn write(ui: &Ui, place: Rect, anchor: Align2, text: String, family: FontFamily, color: Color32) {
    let lay_out = |size: f32| {
        ui.painter().layout_no_wrap(text.clone(), FontId::new(size.floor().max(4.0), family.clone()), color)
    };
    let tallest = place.height() / 1.17;
    // Glyphs are placed on whole pixels, so a line does not shrink quite in proportion.
    let overflow = lay_out(tallest).size().x / place.width();
    let galley = lay_out(if overflow > 1.0 { 0.96 * tallest / overflow } else { tallest });
    let place = anchor.align_size_within_rect(galley.size(), place);
    let label = ui.interact(
        place,
        ui.scope_id().with(("race", place.top() as i32, anchor, place.right() as i32)),
        Sense::hover(),
    );
    label.widget_info(|| WidgetInfo::labeled(Role::Label, true, &text));
    ui.painter().galley(place.min, galley, color);
}
