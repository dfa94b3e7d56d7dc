//! The scope that follows one figure over time.

use eframe::egui::{Align2, Button, Label, Popup, RichText, Sense, Shape, Stroke, Ui, vec2};
use strum::{EnumMessage, VariantArray};

use crate::{
    pipeline::TrendPoint,
    ui::{
        action::Action,
        live::Current,
        plot::{Plot, round_step, tick},
        theme::SMALL,
        trend::{Figure, SECONDS},
        widgets::{capitalised, menu_choice},
    },
};

/// If the menu is to offer the `waveform` too, and that is chosen, this returns the plot to draw it in.
pub fn show(
    ui: &mut Ui,
    source: &Current,
    figure: &mut Figure,
    mut waveform: Option<&mut bool>,
    actions: &mut Vec<Action>,
) -> Option<Plot> {
    let mut chosen = Some(*figure).filter(|_| waveform.as_deref() != Some(&true));
    let now = source
        .latest
        .as_ref()
        .and_then(|latest| Some(TrendPoint::of(latest.side(false)?.1, latest.frame.time())));
    let value = now.zip(chosen).and_then(|(now, figure)| figure.of(&now));
    let peak = source
        .trend
        .sharpest
        .into_iter()
        .chain(value)
        .reduce(f64::max)
        .filter(|_| chosen == Some(Figure::Focus));
    (ui.spacing_mut().interact_size.y, ui.spacing_mut().button_padding) = (15.0, vec2(3.0, 0.0));
    ui.horizontal(|ui| {
        let name = |choice: Option<Figure>| choice.map_or("Waveform".into(), capitalised);
        let menu =
            ui.add(Button::new(RichText::new(name(chosen) + " ▾").size(12.5))).accessible_name("Trend");
        Popup::menu(&menu).show(|ui| {
            for choice in Figure::VARIANTS.iter().copied().map(Some).chain(waveform.is_some().then_some(None))
            {
                let help = choice
                    .and_then(|figure| figure.get_documentation())
                    .unwrap_or("The channel's values by column");
                menu_choice(ui, &mut chosen, choice, name(choice)).on_hover_text(help);
            }
        });
        let decimals = if chosen == Some(Figure::Count) || value > Some(1000.0) {
            0
        } else if value > Some(10.0) {
            1
        } else {
            2
        };
        let share =
            value.zip(peak).map(|(value, peak)| format!("  {:.0}% of peak", 100.0 * (value / peak).min(1.0)));
        let reading = value.map(|value| format!("{value:.decimals$}{}", share.unwrap_or_default()));
        ui.add(Label::new(RichText::new(reading.unwrap_or_default()).monospace().size(SMALL)).truncate());
    });
    waveform.iter_mut().for_each(|instead| **instead = chosen.is_none());
    let Some(chosen) = chosen else {
        return Some(Plot::new(ui, "Waveform plot", ui.available_height(), Sense::hover()));
    };
    *figure = chosen;
    let plot = Plot::new(
        ui,
        "Trend plot",
        ui.available_height(),
        if peak.is_some() { Sense::click() } else { Sense::hover() },
    );
    draw(&plot, source, chosen, peak);
    if peak.is_some() && plot.response.on_hover_text("Click to forget the peak").clicked() {
        actions.push(Action::ResetPeak);
    }
    None
}

fn draw(plot: &Plot, source: &Current, figure: Figure, peak: Option<f64>) {
    let points =
        source.trend.points.iter().filter_map(|(seconds, point)| Some((*seconds, figure.of(point)?)));
    plot.time_ticks(SECONDS);
    let Some((now, _)) = points.clone().next_back() else {
        return plot.text(
            plot.well.center(),
            Align2::CENTER_CENTER,
            "No frames yet".into(),
            plot.palette.quiet_text,
        );
    };
    let values = points.clone().map(|point| point.1).chain(peak);
    let (least, greatest) = (values.clone().fold(f64::MAX, f64::min), values.fold(0.0, f64::max));
    // The axis closes in on the mean and the count, whose small swings are the point. The others start at 0.
    let (least, finest) = match figure {
        Figure::Count | Figure::Mean => (least, 1.0),
        Figure::Noise | Figure::Focus => (0.0, 0.1),
    };
    let step = round_step(((greatest - least) / 3.0).max(finest));
    let (bottom, top) = ((least / step).floor() * step, (greatest / step).floor() * step + step);
    let height = |value: f64| ((value - bottom) / (top - bottom)) as f32;
    let steps = ((top - bottom) / step).round() as usize;
    let labelled =
        (0..=steps).filter(|&index| plot.well.height() > 14.0 * steps as f32 || index % steps == 0);
    plot.y_ticks(
        labelled.map(|index| bottom + index as f64 * step).map(|value| (height(value), tick(value, step))),
    );
    if let Some(peak) = peak {
        plot.painter.hline(
            plot.well.x_range(),
            plot.at(0.0, height(peak)).y,
            Stroke::new(1.0, plot.palette.warning),
        );
    }
    let line =
        points.map(|(seconds, value)| plot.at((1.0 - (now - seconds) / SECONDS) as f32, height(value)));
    plot.painter.add(Shape::line(line.collect(), Stroke::new(1.2, plot.palette.accent)));
}
