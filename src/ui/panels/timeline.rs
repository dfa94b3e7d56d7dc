//! Each frame's work on a time axis, with the losses and the gaps. A click gives one frame's steps.

use std::time::{Duration, Instant};

use eframe::egui::{
    Align2, Color32, Grid, Label, Mesh, Panel, Rect, RichText, Sense, Stroke, Ui, pos2, vec2,
};

use crate::{
    telemetry::{Event, Step},
    ui::{
        focus,
        live::Current,
        plot::{Plot, round_step, tick},
        theme::{Palette, SMALL},
        timeline::{FrameRecord, LENGTH, Timeline},
    },
};

/// A click this many points from a spike still gets it.
const REACH: f32 = 5.0;
/// The steps that are work, from the bottom of a bar.
const WORK: [Step; 7] =
    [Step::Decode, Step::Processing, Step::Race, Step::Encode, Step::Interface, Step::Upload, Step::Paint];

#[derive(Default)]
pub struct State {
    /// The timeline holds still while one of its frames is chosen.
    held: Option<(Timeline, usize)>,
    top_ms: f64,
}

fn color_of(step: Step, palette: &Palette) -> Color32 {
    let colors = [
        palette.violet,
        palette.good,
        palette.warning,
        palette.error,
        palette.quiet_text,
        palette.blue,
        palette.accent,
    ];
    WORK.iter().position(|&work| work == step).map_or(palette.text, |index| colors[index])
}

fn milliseconds(frame: &FrameRecord, step: Step) -> Option<f64> {
    frame.steps[step as usize].map(|time| time.as_secs_f64() * 1e3)
}

fn work_ms(frame: &FrameRecord) -> f64 {
    WORK.into_iter().filter_map(|step| milliseconds(frame, step)).sum()
}

/// The place in `frames` of the one with the most work among those that `count`.
fn slowest(timeline: &Timeline, counts: impl Fn(&FrameRecord) -> bool) -> Option<usize> {
    let frames = timeline.frames.iter().enumerate().filter(|frame| counts(frame.1));
    frames.max_by(|a, b| work_ms(a.1).total_cmp(&work_ms(b.1))).map(|frame| frame.0)
}

impl State {
    pub fn show(&mut self, ui: &mut Ui, source: &Current) {
        let (timeline, mut chosen) =
            self.held.as_ref().map_or((&source.timeline, None), |held| (&held.0, Some(held.1)));
        ui.add_space(3.0);
        (ui.spacing_mut().item_spacing.y, ui.spacing_mut().interact_size.y) = (1.0, 15.0);
        ui.spacing_mut().button_padding.y = 0.0;
        let details = Panel::right("steps").resizable(false).exact_size(176.0).show_separator_line(false);
        details.show(ui, |ui| steps(ui, chosen.map(|index| &timeline.frames[index]), source));
        let budget_ms = source.profile.nominal_fps.map(|fps| 1000.0 / fps);
        ui.horizontal(|ui| {
            ui.label(RichText::new("Timeline").size(12.5));
            if ui.small_button("Slowest").on_hover_text("Choose the frame that took longest").clicked() {
                chosen = slowest(timeline, |_| true);
            }
            chosen.take_if(|_| ui.small_button("Live").on_hover_text("Let the timeline go on").clicked());
            let budget = budget_ms.map(|ms| format!(", of a budget of {ms:.1}")).unwrap_or_default();
            ui.add(Label::new(RichText::new(format!("ms a frame{budget}")).size(SMALL).weak()).truncate());
        });
        let plot = Plot::new(ui, "Timeline plot", ui.available_height(), Sense::click());
        let Some((oldest, newest)) = timeline.frames.front().zip(timeline.frames.back()) else { return };
        // A fast source fills the record in less than the usual time.
        let span = if timeline.is_full() { newest.arrived - oldest.arrived } else { LENGTH }
            .max(Duration::from_millis(1));
        let x_of = |time: Instant| {
            plot.at(1.0 - newest.arrived.saturating_duration_since(time).div_duration_f32(span), 0.0).x
        };

        // The axis grows at once and shrinks reluctantly. A rare spike may run off its top.
        let mut work: Vec<_> = timeline.frames.iter().map(work_ms).collect();
        work.sort_by(f64::total_cmp);
        let tall = 2.0 * work[work.len() * 19 / 20].max(0.05);
        self.top_ms = self.top_ms.clamp(round_step(tall), round_step(1.5 * tall));
        let top = self.top_ms;
        plot.time_ticks(span.as_secs_f64());
        plot.y_ticks([0.0, 0.5, 1.0].map(|part| (part as f32, tick(part * top, top / 2.0))));
        troubles(&plot, timeline, x_of);
        bars(&plot, timeline, x_of, top);
        if let Some(budget) = budget_ms.filter(|&budget| budget < top) {
            plot.painter.hline(
                plot.well.x_range(),
                plot.at(0.0, (budget / top) as f32).y,
                Stroke::new(1.0, plot.palette.warning),
            );
        }

        if let Some(click) = plot.response.interact_pointer_pos().filter(|_| plot.response.clicked()) {
            let after = || timeline.frames.iter().position(|frame| x_of(frame.arrived) >= click.x);
            chosen = slowest(timeline, |frame| (x_of(frame.arrived) - click.x).abs() <= REACH).or_else(after);
        }
        if let [presses @ (..-0.5 | 0.5..), _] = focus::arrows(&plot.response) {
            let last = timeline.frames.len() - 1;
            chosen = Some(chosen.unwrap_or(last).saturating_add_signed(presses as isize).min(last));
        }
        if let Some(index) = chosen {
            plot.painter.vline(
                x_of(timeline.frames[index].arrived),
                plot.well.y_range(),
                Stroke::new(1.0, plot.palette.text),
            );
        }
        let held = self.held.take().map(|held| held.0);
        self.held = chosen.map(|index| (held.unwrap_or_else(|| source.timeline.clone()), index));
    }
}

fn bars(plot: &Plot, timeline: &Timeline, x_of: impl Fn(Instant) -> f32, top_ms: f64) {
    let (mut mesh, width) = (Mesh::default(), (plot.well.width() / 400.0).max(1.0));
    for frame in &timeline.frames {
        let (x, mut below) = (x_of(frame.arrived).max(plot.well.left() + width), 0.0);
        for (step, ms) in WORK.into_iter().filter_map(|step| Some((step, milliseconds(frame, step)?))) {
            let [top, foot] = [below + ms, below].map(|ms| plot.at(0.0, (ms / top_ms) as f32).y);
            mesh.add_colored_rect(
                Rect::from_min_max(pos2(x - width, top), pos2(x, foot)),
                color_of(step, plot.palette),
            );
            below += ms;
        }
    }
    plot.painter.add(mesh);
}

fn troubles(plot: &Plot, timeline: &Timeline, x_of: impl Fn(Instant) -> f32) {
    let (well, color) = (plot.well, plot.palette.error);
    for event in &timeline.troubles {
        match *event {
            Event::Lost(_, _, at) if x_of(at) > well.left() => {
                plot.painter.vline(x_of(at), well.top()..=well.top() + 5.0, Stroke::new(1.0, color));
            }
            Event::Gap(gap, start, length) if x_of(start + length) > well.left() => {
                let shaded = Rect::from_x_y_ranges(x_of(start)..=x_of(start + length), well.y_range());
                plot.painter.rect_filled(shaded, 0.0, color.gamma_multiply(0.2));
                plot.text(shaded.center_top() + vec2(0.0, 7.0), Align2::CENTER_TOP, gap.to_string(), color);
            }
            _ => {}
        }
    }
}

/// The steps of the `chosen` frame, or else their medians. Their colours are the bars' legend.
fn steps(ui: &mut Ui, chosen: Option<&FrameRecord>, source: &Current) {
    let is_lost = chosen.is_some_and(|frame| milliseconds(frame, Step::Processing).is_none());
    let title = chosen.map_or("Medians; click a bar".into(), |frame| {
        format!("Frame {}{}", frame.index, if is_lost { ", lost" } else { "" })
    });
    ui.label(RichText::new(title).size(12.5));
    let time = |step| {
        chosen.map_or(source.profile.timings.get(&step).map(|time| time.median_ms), |frame| {
            milliseconds(frame, step)
        })
    };
    let times: Vec<_> = Step::ALL.into_iter().filter_map(|step| Some((step, time(step)?))).collect();
    let size = (ui.available_height() / times.len().max(1) as f32 / 1.3).clamp(8.0, 12.0).floor();
    Grid::new("steps").min_col_width(76.0).min_row_height(size).spacing([4.0, 1.0]).show(ui, |ui| {
        for (step, ms) in times {
            ui.label(RichText::new(step.label()).size(size).color(color_of(step, Palette::of(ui))));
            ui.label(RichText::new(format!("{ms:>7.2} ms")).monospace().size(size.min(SMALL)));
            ui.end_row();
        }
    });
}
