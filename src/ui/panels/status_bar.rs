//! The bottom bar: what limits the frame rate, and anything that makes the times untypical.

use eframe::{
    egui::{Align, Label, Layout, RichText, Ui},
    wgpu::{AdapterInfo, DeviceType},
};

use crate::{
    export::Recorded,
    telemetry::Limit,
    ui::{live::Live, theme::Palette},
};

pub fn status_bar(ui: &mut Ui, live: &Live, adapter: &AdapterInfo) {
    let (palette, profile) = (Palette::of(ui), &live.source.profile);
    let row = [ui.available_width(), ui.spacing().interact_size.y].into();
    ui.allocate_ui_with_layout(row, Layout::right_to_left(Align::Center), |ui| {
        if adapter.device_type == DeviceType::Cpu {
            let why = format!(
                "{} draws on the CPU, which slows painting and takes time from the kernels.",
                adapter.name
            );
            let color =
                if profile.limited_by == Limit::Source { palette.quiet_text } else { palette.warning };
            ui.colored_label(color, "Software renderer").on_hover_text(why);
        }
        if cfg!(debug_assertions) {
            ui.colored_label(palette.warning, "Debug build")
                .on_hover_text("Every time is too long. Build with --release.");
        }
        if let Some((Recorded { frames, skipped }, _)) = live.recording {
            let behind = if skipped > 0 { format!(", {skipped} left out") } else { String::new() };
            ui.label(
                RichText::new(format!("Recording {frames:>5}{behind}")).monospace().color(palette.error),
            );
        }
        ui.with_layout(Layout::left_to_right(Align::Center), |ui| {
            let (text, color) = match profile.limited_by {
                _ if live.source.paused => {
                    ("Paused. The frame still answers to every parameter.", palette.quiet_text)
                }
                Limit::Source => (profile.verdict.as_str(), palette.quiet_text),
                _ => (profile.verdict.as_str(), palette.warning),
            };
            ui.add(Label::new(RichText::new(text).color(color)).truncate());
        });
    });
}
