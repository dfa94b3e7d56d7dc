//! Figures over the tiles: the timing overlay and the probe. Fixed widths keep them from jittering.

use eframe::egui::{Align2, LayerId, Order, Pos2, Ui, vec2};

use super::{MARGIN, marks::plate, output_name};
use crate::{
    kernels::SimdLevel,
    pipeline::{Params, Probe},
    telemetry::Step,
    ui::{canvas::Subject, live::Current, theme::on_picture as colors},
};

pub fn timing(ui: &Ui, source: &Current, subject: &Subject<'_>) {
    let (profile, simd) = (&source.profile, subject.params.simd.unwrap_or_else(SimdLevel::best));
    let rate = if source.paused { "paused".into() } else { format!("{:.1} fps", profile.fps) };
    let mut text = format!("{rate:<11}{:>9}", simd.to_string().to_uppercase());
    let is_roomy = ui.max_rect().height() > 400.0;
    let steps: &[_] = if is_roomy {
        &[Step::Decode, Step::Processing, Step::Upload, Step::Paint]
    } else {
        &[Step::Processing]
    };
    for (step, time) in steps.iter().filter_map(|step| profile.timings.get_key_value(step)) {
        text += &format!("\n{:<11}{:>6.2} ms", step.label(), time.median_ms);
    }
    text += &format!("\n{:<11}{:>9}", "dropped", profile.lost.total());
    plate(
        ui.painter(),
        ui.max_rect().right_bottom() - vec2(MARGIN, MARGIN),
        Align2::RIGHT_BOTTOM,
        text,
        colors::TEXT,
    );
}

pub fn probe(ui: &Ui, pointer: Pos2, probe: &Probe, params: &Params) {
    let stored: Vec<_> =
        probe.stored.iter().map(|(channel, value)| format!("{channel} {value:>3}")).collect();
    let mut text =
        format!("x {:<5} y {:<5}\n{}", probe.point.x, probe.point.y, stored.join("  ").to_uppercase());
    for &(output, value) in &probe.values {
        let value = if value.fract() != 0.0 { format!("{value:.2e}") } else { value.to_string() };
        text += &format!("\n{:<12}{value:>9}", output_name(output, params));
    }
    // It opens towards the middle, where there is room.
    let inward = ui.max_rect().center() - pointer;
    let anchor = match (inward.x >= 0.0, inward.y >= 0.0) {
        (true, true) => Align2::LEFT_TOP,
        (true, false) => Align2::LEFT_BOTTOM,
        (false, true) => Align2::RIGHT_TOP,
        (false, false) => Align2::RIGHT_BOTTOM,
    };
    let painter = ui.ctx().layer_painter(LayerId::new(Order::Tooltip, ui.scope_id().with("probe")));
    plate(&painter, pointer - 14.0 * anchor.to_sign(), anchor, text, colors::TEXT);
}
