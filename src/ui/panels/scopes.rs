//! The histogram, the gradient's histogram and the waveform, on axes that hold still.

use eframe::egui::{
    Align2, Color32, ColorImage, Label, Rect, RichText, Sense, Stroke, TextureHandle, TextureOptions, Ui,
    pos2, vec2,
};

use super::trend;
use crate::{
    detectors::{Control, Options},
    image::Channel,
    pipeline::{Analysis, Params, WAVEFORM_SIZE},
    ui::{Settings, action::Action, live::Current, plot::Plot, theme::SMALL},
};

const ROOM_FOR_FOUR: f32 = 700.0;
/// The tops of a linear axis, in percent of the pixels.
const TOPS: [f32; 7] = [1.0, 2.0, 4.0, 10.0, 20.0, 50.0, 100.0];
/// A logarithmic axis goes down from all of the pixels to one in ten to this power.
const DECADES: f32 = 6.0;
/// Less clipping than this share is a few specular points.
const CLIPPING: f32 = 0.001;

#[derive(Default)]
pub struct State {
    /// An index into [`TOPS`].
    top: usize,
    waveform: Option<TextureHandle>,
    waveform_instead: bool,
}

pub fn scopes(
    ui: &mut Ui,
    source: &Current,
    settings: &mut Settings,
    state: &mut State,
    actions: &mut Vec<Action>,
) {
    let Some((latest, (shown, analysis))) =
        source.latest.as_ref().and_then(|latest| Some((latest, latest.side(false)?)))
    else {
        return;
    };
    let (levels, is_narrow) = (shown.clip_levels(latest.frame.view()), ui.available_width() < ROOM_FOR_FOUR);
    ui.spacing_mut().item_spacing = vec2(10.0, 2.0);
    ui.add_space(3.0);
    ui.columns(if is_narrow { 3 } else { 4 }, |columns| {
        let mut columns = columns.iter_mut();
        let (Some(first), Some(second), Some(last)) = (columns.next(), columns.next(), columns.next_back())
        else {
            return;
        };
        histogram(first, analysis, shown, levels, &mut settings.log_histogram, state);
        gradient(second, analysis, &mut settings.params.options);
        columns.for_each(|third| {
            waveform(
                titled(third, "Waveform", "by column".into(), Sense::hover()),
                analysis,
                shown,
                levels,
                state,
            )
        });
        // Where there is no room for both, the trend's menu offers the waveform.
        let instead = is_narrow.then_some(&mut state.waveform_instead);
        if let Some(plot) = trend::show(last, source, &mut settings.trend, instead, actions) {
            waveform(plot, analysis, shown, levels, state);
        }
    });
}

fn titled(ui: &mut Ui, title: &str, detail: String, sense: Sense) -> Plot {
    ui.spacing_mut().interact_size.y = 15.0;
    ui.horizontal(|ui| {
        ui.label(RichText::new(title).size(12.5));
        if ui.available_width() > 130.0 {
            ui.add(Label::new(RichText::new(detail).monospace().size(SMALL - 1.0).weak()).truncate());
        }
    });
    Plot::new(ui, &format!("{title} plot"), ui.available_height(), sense)
}

fn logarithmic(share: f32) -> f32 {
    if share > 0.0 { (1.0 + share.log10() / DECADES).max(f32::EPSILON) } else { 0.0 }
}

fn log_ticks() -> [(f32, String); 3] {
    [(1.0, "100%"), (1e-2, "1%"), (1e-4, ".01%")].map(|(share, label)| (logarithmic(share), label.into()))
}

/// Labels for the `count` values from `first`: the two ends, and some between where there is room.
fn value_ticks(plot: &Plot, first: usize, count: usize) -> impl Iterator<Item = (f32, String)> + use<> {
    let parts = if plot.well.width() > 180.0 { 4 } else { 2 };
    (0..=parts).map(move |part| {
        (part as f32 / parts as f32, (first + (count * part / parts).min(count - 1)).to_string())
    })
}

/// A few spikes, such as a blown-out sky, may run off the top rather than flatten the rest.
fn tallest_but_spikes(mut shares: Vec<f32>) -> f32 {
    shares.retain(|&share| share > 0.0);
    shares.sort_by(|a, b| b.total_cmp(a));
    shares.get(shares.len() / 50).copied().unwrap_or(0.0)
}

fn histogram(
    ui: &mut Ui,
    analysis: &Analysis,
    params: &Params,
    levels: [u8; 2],
    log: &mut bool,
    state: &mut State,
) {
    let (min, max) = (&analysis.extremes.min, &analysis.extremes.max);
    let detail = match ui.available_width() > 290.0 {
        true => format!("min {:>3} ×{:<6} max {:>3} ×{}", min.value, min.count, max.value, max.count),
        false => format!("min {:>3}  max {:>3}", min.value, max.value),
    };
    let plot = titled(ui, "Histogram", detail, Sense::CLICK);
    let shares = analysis.histogram.iter().map(|&count| count as f32 / analysis.region.size.area() as f32);
    // The axis grows at once and shrinks reluctantly, so that it does not flap between two tops.
    let tallest = 100.0 * tallest_but_spikes(shares.clone().collect());
    let fitting = |percent: f32| TOPS.iter().position(|&top| top >= percent).unwrap_or(TOPS.len() - 1);
    state.top = state.top.clamp(fitting(tallest), fitting(2.0 * tallest));
    let top = TOPS[state.top];

    plot.x_ticks(value_ticks(&plot, params.offset, params.range));
    plot.y_ticks(if *log {
        log_ticks()
    } else {
        [1.0, 0.5, 0.0].map(|part| (part, format!("{}%", part * top)))
    });
    let color = plot.palette.channel(params.analysed_channel());
    plot.bars(shares.map(|share| (if *log { logarithmic(share) } else { 100.0 * share / top }, color)));
    let ends = [(0.0, Align2::LEFT_TOP, 7.0), (1.0, Align2::RIGHT_TOP, -7.0)];
    for (share, (x, anchor, inward)) in
        analysis.clipped(levels).into_iter().zip(ends).filter(|end| end.0 >= CLIPPING)
    {
        plot.painter.vline(
            plot.at(x, 0.0).x + inward / 5.0,
            plot.well.y_range(),
            Stroke::new(3.0, plot.palette.error),
        );
        let word = if plot.well.width() > 180.0 { " clipped" } else { "" };
        plot.text(
            plot.at(x, 1.0) + vec2(inward, 2.0),
            anchor,
            format!("{:.1}%{word}", 100.0 * share),
            plot.palette.error,
        );
    }
    *log ^= plot.response.clicked();
    if let Some(bin) = plot
        .response
        .hover_pos()
        .map(|pointer| (plot.x_of(pointer) * analysis.histogram.len() as f32) as usize)
    {
        let text =
            format!("Bin {bin}: {} pixels\nClick for a linear or logarithmic axis", analysis.histogram[bin]);
        plot.response.on_hover_text_at_pointer(text);
    }
}

fn gradient(ui: &mut Ui, analysis: &Analysis, options: &mut Options) {
    let parameters = analysis.detector.description().parameters.iter().copied();
    let marks: Vec<_> = parameters
        .filter(|parameter| matches!(parameter.info().control, Control::MagnitudeSlider(..)))
        .map(|parameter| (parameter, options.value(parameter).as_f64().unwrap_or_default() as u16))
        .collect();
    let hint = if marks.is_empty() { "|dx| + |dy|" } else { "|dx|+|dy|; drag a line" };
    let plot = titled(ui, "Gradient", hint.into(), Sense::CLICK | Sense::DRAG);
    let in_a_bin = usize::from(analysis.detector.description().magnitudes_in_a_bin());
    let span = (256 * in_a_bin) as f32;
    plot.x_ticks(value_ticks(&plot, 0, 256 * in_a_bin));
    plot.y_ticks(log_ticks());
    let Some(counts) = analysis.gradient_counts else {
        let text = format!("The {} detector has no gradient", analysis.detector);
        return plot.text(plot.well.center(), Align2::CENTER_CENTER, text, plot.palette.quiet_text);
    };
    let (floor, accent) =
        (marks.iter().map(|mark| usize::from(mark.1) + 1).min().unwrap_or(0), plot.palette.accent);
    let sampled = counts.iter().sum::<u32>() as f32;
    // Two bins to a bar, as a gradient's magnitudes may all be even.
    plot.bars(counts.chunks(2).enumerate().map(|(bar, counts)| {
        let height = logarithmic(counts.iter().sum::<u32>() as f32 / sampled);
        (height, if (2 * bar + 2) * in_a_bin > floor { accent } else { accent.gamma_multiply(0.3) })
    }));
    for (row, &(parameter, value)) in marks.iter().enumerate() {
        let top = plot.at((f32::from(value) + 1.0) / span, 1.0);
        plot.painter.vline(top.x, plot.well.y_range(), Stroke::new(1.5, plot.palette.warning));
        let (anchor, side) =
            if f32::from(value) < 0.6 * span { (Align2::LEFT_TOP, 4.0) } else { (Align2::RIGHT_TOP, -4.0) };
        plot.text(
            top + vec2(side, 2.0 + row as f32 * SMALL),
            anchor,
            format!("{} {value}", parameter.info().label.to_lowercase()),
            plot.palette.warning,
        );
    }
    if let Some(value) =
        plot.response.interact_pointer_pos().map(|pointer| (span * plot.x_of(pointer)) as u16)
    {
        let nearest = marks.iter().rev().min_by_key(|mark| mark.1.abs_diff(value));
        nearest.map(|&(parameter, _)| options.set(parameter, &value.into()));
    }
}

fn waveform(plot: Plot, analysis: &Analysis, params: &Params, levels: [u8; 2], state: &mut State) {
    plot.x_ticks(value_ticks(&plot, analysis.region.x, analysis.region.size.width));
    plot.y_ticks([levels[0], 128, levels[1]].map(|level| (f32::from(level) / 255.0, level.to_string())));
    if analysis.waveform.size() != WAVEFORM_SIZE {
        return;
    }
    let shades = analysis.waveform.view().rows().flatten().map(|&shade| Color32::from_white_alpha(shade));
    let image = ColorImage::new([WAVEFORM_SIZE.width, WAVEFORM_SIZE.height], shades.collect());
    let texture = state.waveform.get_or_insert_with(|| {
        plot.painter.ctx().load_texture("waveform", image.clone(), TextureOptions::LINEAR)
    });
    texture.set_partial([0, 0], image, TextureOptions::LINEAR);
    let palette = plot.palette;
    let color = match params.analysed_channel() {
        Channel::Y | Channel::Gray => palette.good,
        channel => palette.channel(channel),
    };
    plot.painter.image(texture.id(), plot.well, Rect::from_min_max(pos2(0.0, 0.0), pos2(1.0, 1.0)), color);
}
