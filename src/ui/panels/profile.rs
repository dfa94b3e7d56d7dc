//! The Profile page: frame rates, each step, each loss, the CPU and each kernel.

use eframe::egui::{Align2, Color32, FontId, RichText, Sense, Ui, vec2};

use crate::{
    bench::{Comparison, Twin},
    link::Command,
    telemetry::{Health, Profile, Step},
    ui::{
        action::Action,
        live::Live,
        theme::{Palette, SMALL},
        widgets::heading,
    },
};

pub fn show(ui: &mut Ui, live: &Live, actions: &mut Vec<Action>) {
    ui.spacing_mut().item_spacing.y = 2.0;
    let profile = &live.source.profile;
    let budget_ms = 1000.0 / profile.nominal_fps.unwrap_or(profile.source_fps).max(0.1);
    heading(ui, "Frames a second");
    let nominal = profile.nominal_fps.map_or("unknown".into(), |fps| format!("{fps:.1}"));
    column_titles(ui, "", &["shown", "source", "nominal"]);
    row(ui, "", &[format!("{:.1}", profile.fps), format!("{:.1}", profile.source_fps), nominal], None);
    ui.weak(&profile.verdict);
    steps(ui, profile, budget_ms);
    losses(ui, profile, actions);
    machine(ui, &profile.machine);
    kernels(ui, &live.kernels);
    actions.push(Action::Send(Command::TimeKernels));
    live.kernels_due_in().inspect(|&wait| ui.ctx().request_repaint_after(wait));
}

/// A name and right-aligned columns, which do not move as their figures change.
fn row(ui: &mut Ui, name: &str, columns: &[String], color: Option<Color32>) {
    const COLUMN: f32 = 55.0;
    let (rect, _) = ui.allocate_exact_size(vec2(ui.available_width() - 6.0, 15.0), Sense::hover());
    let (color, painter) = (color.unwrap_or(Palette::of(ui).text), ui.painter());
    painter.text(rect.left_center(), Align2::LEFT_CENTER, name, FontId::proportional(12.5), color);
    for (index, text) in columns.iter().rev().enumerate() {
        let at = rect.right_center() - vec2(index as f32 * COLUMN, 0.0);
        painter.text(at, Align2::RIGHT_CENTER, text, FontId::monospace(SMALL), color);
    }
}

fn column_titles(ui: &mut Ui, unit: &str, titles: &[&str]) {
    row(
        ui,
        unit,
        &titles.iter().map(ToString::to_string).collect::<Vec<_>>(),
        Some(Palette::of(ui).quiet_text),
    );
}

fn machine(ui: &mut Ui, health: &Health) {
    heading(ui, "CPU");
    let alarm = health.throttled.map(|_| Palette::of(ui).error);
    let load = health.load_percent.map(|load| format!("{load:.0}%"));
    for (name, value, color) in
        [("load", load, None), ("clock", health.clock(), alarm), ("temperature", health.temperature(), alarm)]
    {
        value.into_iter().for_each(|value| row(ui, name, &[value], color));
    }
}

fn steps(ui: &mut Ui, profile: &Profile, budget_ms: f64) {
    heading(ui, "Steps");
    column_titles(ui, "ms", &["median", "p95", "worst"]);
    for (step, time) in &profile.timings {
        let load = if matches!(step, Step::CaptureWait | Step::Send | Step::Age) {
            0.0
        } else {
            time.median_ms / budget_ms
        };
        let columns = [time.median_ms, time.p95_ms, time.worst_ms]
            .map(|ms| format!("{ms:.*}", if ms < 100.0 { 2 } else { 0 }));
        row(ui, step.label(), &columns, Palette::of(ui).severity(load, 0.75, 1.0));
    }
}

fn losses(ui: &mut Ui, profile: &Profile, actions: &mut Vec<Action>) {
    let Profile { lost, captured, .. } = *profile;
    heading(ui, "Frames lost");
    for (cause, count) in lost.by_cause() {
        let percent =
            100.0 * count as f64 / (captured + lost.driver + lost.corrupt + lost.outage).max(1) as f64;
        row(
            ui,
            &cause.to_string(),
            &[count.to_string(), format!("{percent:.1}%")],
            Palette::of(ui).severity(percent, 1.0, 5.0),
        );
    }
    if ui.small_button("Reset").on_hover_text("Start the times and the counts again").clicked() {
        actions.push(Action::Send(Command::ResetStatistics));
    }
}

fn kernels(ui: &mut Ui, kernels: &[Comparison]) {
    heading(ui, "Each kernel alone");
    column_titles(ui, "µs", &["SIMD", "scalar", "gain"]);
    let palette = Palette::of(ui);
    let is_equal = |row: &Comparison| row.twin.is_none_or(|twin| twin.equal);
    for comparison @ Comparison { stage, median_us, twin } in kernels {
        let beside =
            twin.map(|Twin { scalar_us, speedup, .. }| [format!("{scalar_us:.0}"), format!("{speedup:.1}x")]);
        let [scalar, gain] = beside.unwrap_or_default();
        let color = (!is_equal(comparison)).then_some(palette.error);
        row(ui, &stage.to_string().replace("minmax-", ""), &[format!("{median_us:.0}"), scalar, gain], color);
    }
    match kernels.iter().all(is_equal) {
        _ if kernels.is_empty() => ui.weak("Measuring…"),
        true => ui.colored_label(palette.good, "SIMD and scalar outputs are equal."),
        false => ui.colored_label(palette.error, "The outputs in red differ from their twins'."),
    };
    ui.label(
        RichText::new(
            "Measured apart on a sampled frame and one thread, and not counted in the steps above.",
        )
        .small()
        .weak(),
    );
}
