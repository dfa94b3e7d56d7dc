//! Banners over the tiles: what is wrong with the source, and how the last action went.

use std::time::{Duration, Instant};

use eframe::egui::{
    Align2, Area, Color32, Context, Frame, Id, Label, Order, RichText, Sense, Stroke, Ui, vec2,
};

use crate::{
    link::SourceState,
    pipeline::Status,
    ui::{live::Live, stage::Pen, theme::Palette},
};

const GOOD_NEWS: Duration = Duration::from_secs(5);
const OTHER_NEWS: Duration = Duration::from_secs(10);
const FADING: Duration = Duration::from_millis(500);

/// The outcome of an action. Bad news stays until it is clicked, unless an audience is watching.
pub struct Message {
    text: String,
    pub is_good: bool,
    since: Instant,
}

impl Message {
    pub fn good(text: impl ToString) -> Self {
        Self { text: text.to_string(), is_good: true, since: Instant::now() }
    }

    pub fn bad(text: impl ToString) -> Self {
        Self { is_good: false, ..Self::good(text) }
    }
}

#[derive(Default)]
pub struct State {
    pub message: Option<Message>,
    /// What has been said of the source, and when. One that was clicked away has no time.
    remarks: Vec<(String, Option<Instant>)>,
}

/// How much is left of something that has been shown `since` then and fades at the end of its `life`.
pub fn opacity(context: &Context, since: Instant, life: Duration) -> f32 {
    let left = life.saturating_sub(since.elapsed());
    context.request_repaint_after(left.saturating_sub(FADING));
    left.div_duration_f32(FADING).min(1.0)
}

pub fn notices(pen: &Pen, live: &Live, is_presenting: bool, state: &mut State) {
    let source = &live.source;
    let SourceState { status, info, warning, stalled_for, only_damaged, .. } = &source.state;
    let trouble = match status {
        _ if live.link_trouble.is_some() => live.link_trouble.clone(),
        Status::Opening => Some(format!("Opening {}…", source.spec)),
        Status::Retrying(fault) => Some(format!("{fault}. The picture comes back by itself.")),
        Status::Failed(fault) => Some(fault.clone()),
        Status::Ended => (!is_presenting).then(|| "The source has ended. This is its last frame.".into()),
        Status::Running if *only_damaged > 0 => {
            Some(format!("All {only_damaged} frames so far were damaged. Try another mode."))
        }
        Status::Running => stalled_for.map(|seconds| {
            format!("No frames for {seconds} s. Check the camera, its cable or the pipe. The picture comes back by itself.")
        }),
    };
    let remarks: Vec<_> = info.iter().flat_map(|info| &info.notice).chain(warning).collect();
    state.remarks.retain(|known| remarks.contains(&&known.0));
    for remark in remarks {
        if state.remarks.iter().all(|known| known.0 != *remark) {
            state.remarks.push((remark.clone(), Some(Instant::now())));
        }
    }
    state
        .remarks
        .iter_mut()
        .for_each(|(_, since)| *since = since.filter(|since| since.elapsed() < OTHER_NEWS));
    let life = |message: &Message| {
        if message.is_good { Some(GOOD_NEWS) } else { is_presenting.then_some(OTHER_NEWS) }
    };
    state.message.take_if(|message| life(message).is_some_and(|life| message.since.elapsed() >= life));
    if trouble.is_none() && state.remarks.iter().all(|remark| remark.1.is_none()) && state.message.is_none() {
        return;
    }

    let (context, area) = (pen.painter.ctx(), pen.area());
    let stack =
        Area::new(Id::unique("notices")).order(Order::Middle).pivot(Align2::CENTER_TOP).fade_in(false);
    stack.fixed_pos(area.center_top() + vec2(0.0, 36.0 * pen.unit)).show(context, |ui| {
        let palette = Palette::of(ui);
        ui.set_max_width((area.width() - 60.0).clamp(100.0, 560.0 * pen.unit));
        if let Some(trouble) = trouble {
            let is_fault = live.link_trouble.is_some() || !matches!(status, Status::Opening | Status::Ended);
            banner(ui, pen, &trouble, if is_fault { palette.error } else { palette.accent }, 1.0);
        }
        for (text, since) in &mut state.remarks {
            since.take_if(|since| {
                banner(ui, pen, text, palette.warning, opacity(context, *since, OTHER_NEWS))
            });
        }
        state.message.take_if(|message| {
            let left = life(message).map_or(1.0, |life| opacity(context, message.since, life));
            banner(ui, pen, &message.text, if message.is_good { palette.good } else { palette.error }, left)
        });
    });
}

/// Returns whether it was clicked away.
fn banner(ui: &mut Ui, pen: &Pen, text: &str, color: Color32, opacity: f32) -> bool {
    ui.set_opacity(opacity);
    let frame =
        Frame::popup(ui.style()).stroke(Stroke::new(1.5, color)).inner_margin(vec2(12.0, 7.0) * pen.unit);
    let label = Label::new(RichText::new(text).font(pen.words(13.0))).wrap().sense(Sense::CLICK);
    frame.show(ui, |ui| ui.add(label).clicked()).inner
}
