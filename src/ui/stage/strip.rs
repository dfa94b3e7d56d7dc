//! The line under the tiles, which covers no picture: the timing or, under the pointer, the probe.

use eframe::egui::{Align2, Color32, Role, Sense, TextFormat, Ui, WidgetInfo, text::LayoutJob, vec2};

use super::{Audience, Pen, Scene};
use crate::{
    pipeline::{Params, Probe},
    telemetry::Step,
    ui::{
        theme::on_picture as colors,
        tiles::output_name,
        widgets::{brief, instruction_set},
    },
};

pub const HEIGHT: f32 = 22.0;
const TEXT_SIZE: f32 = 12.0;

/// A name and its value. Values have fixed widths, which keep the line from jittering.
type Item = (String, String);

pub fn paint(ui: &Ui, pen: &Pen, scene: &Scene<'_>, zoom: Option<f32>, audience: Audience) {
    let source = &scene.live.source;
    let probed = audience.pointed().and_then(|at| {
        let (params, _) = source.latest.as_ref()?.side(at.pinned)?;
        Some(probe(source.probe.as_ref()?, params))
    });
    let (is_probe, has_timing) = (probed.is_some(), scene.settings.overlays.timing && !scene.settings.race);
    let is_preview =
        source.latest.as_ref().and_then(|latest| latest.side(false)).is_some_and(|side| side.1.is_preview);
    let fidelity = if !is_preview {
        ""
    } else if source.paused {
        ", fetching the exact frame"
    } else {
        ", compressed until paused"
    };
    let zoom = zoom.map(|zoom| ("zoom".into(), format!("{:.0}%{fidelity}", 100.0 * zoom)));
    let mut items = probed.unwrap_or_else(|| {
        zoom.into_iter().chain(timing(scene).into_iter().filter(|_| has_timing)).collect()
    });
    if items.is_empty() {
        return;
    }
    let room = pen.area().width() - 12.0 * pen.unit;
    let lay_out = |items: &[Item], size| pen.painter.layout_job(line(pen, items, size));
    // The timing gives up its last items, but the probe keeps all and gets smaller.
    while !is_probe && items.len() > 1 && lay_out(&items, TEXT_SIZE).size().x > room {
        items.pop();
    }
    let galley = lay_out(
        &items,
        (TEXT_SIZE * room / lay_out(&items, TEXT_SIZE).size().x).floor().clamp(6.0, TEXT_SIZE),
    );
    let place =
        Align2::LEFT_CENTER.anchor_size(pen.area().left_center() + vec2(6.0 * pen.unit, 0.0), galley.size());
    let label = ui.interact(place, ui.scope_id().with("strip"), Sense::hover());
    label.widget_info(|| WidgetInfo::labeled(Role::Label, true, galley.text()));
    pen.painter.rect_filled(pen.area(), 0.0, colors::SURROUND);
    pen.painter.galley(place.min, galley, Color32::PLACEHOLDER);
}

fn line(pen: &Pen, items: &[Item], size: f32) -> LayoutJob {
    let mut job = LayoutJob::default();
    for (index, (name, value)) in items.iter().enumerate() {
        let (gap, format) = (if index == 0 { 0.0 } else { size * pen.unit }, |color| {
            TextFormat::simple(pen.figures(size), color)
        });
        job.append(
            &if name.is_empty() { String::new() } else { format!("{name} ") },
            gap,
            format(colors::QUIET_TEXT),
        );
        job.append(value, 0.0, format(colors::TEXT));
    }
    job
}

fn timing(scene: &Scene<'_>) -> Vec<Item> {
    let (source, profile) = (&scene.live.source, &scene.live.source.profile);
    let Some(latest) = &source.latest else { return Vec::new() };
    let rate = if source.paused { "  paused".into() } else { format!("{:4.1} fps", profile.fps) };
    let simd = instruction_set(latest.job.params.simd.unwrap_or(scene.live.machine().best_level()));
    let time =
        |step: Step| Some((step.label().into(), format!("{:.2} ms", profile.timings.get(&step)?.median_ms)));
    let mut items = vec![(String::new(), rate), (String::new(), simd)];
    items.push((Step::Processing.label().into(), format!("{:.2} ms", latest.usual_ms)));
    items.extend(time(Step::Decode));
    // The rest is for whoever tunes, and would only puzzle an audience.
    if !scene.settings.present {
        items.extend([Step::Encode, Step::Send, Step::Upload, Step::Paint].into_iter().filter_map(time));
        items.push(("dropped".into(), profile.lost.total().to_string()));
    }
    items
}

fn probe(probe: &Probe, params: &Params) -> Vec<Item> {
    let place = [("x", probe.point.x), ("y", probe.point.y)]
        .map(|(name, value)| (name.into(), format!("{value:<4}")));
    let stored = probe
        .stored
        .iter()
        .map(|(channel, value)| (channel.to_string().to_uppercase(), format!("{value:<3}")));
    let planes = probe
        .values
        .iter()
        .map(|&(output, value)| (output_name(output, params), format!("{:<4}", brief(value))));
    place.into_iter().chain(stored).chain(planes).collect()
}
