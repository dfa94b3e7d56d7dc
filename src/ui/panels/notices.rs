//! Banners over the tiles: what is wrong with the source, and how the last action went.

use std::time::{Duration, Instant};

use eframe::egui::{Align2, Area, Color32, Context, Frame, Id, Label, Order, Rect, Sense, Stroke, Ui, vec2};

use crate::{
    link::SourceState,
    pipeline::Status,
    ui::{live::Current, theme::Palette},
};

const GOOD_NEWS: Duration = Duration::from_secs(6);

/// The outcome of an action. Good news fades; bad news stays until it is clicked.
pub struct Message {
    text: String,
    is_good: bool,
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
    dismissed: Vec<String>,
}

pub fn notices(context: &Context, area: Rect, source: &Current, state: &mut State) {
    let SourceState { status, info, warning, stalled_for, only_damaged, .. } = &source.state;
    let trouble = match status {
        Status::Opening => Some(format!("Opening {}…", source.spec)),
        Status::Retrying(fault) => Some(format!("{fault}. The picture comes back by itself.")),
        Status::Failed(fault) => Some(fault.clone()),
        Status::Ended => Some("The source has ended. This is its last frame.".into()),
        Status::Running if *only_damaged > 0 => {
            Some(format!("All {only_damaged} frames so far were damaged. Try another mode."))
        }
        Status::Running => stalled_for.map(|seconds| {
            format!("No frames for {seconds} s. Check the camera, its cable or the pipe. The picture comes back by itself.")
        }),
    };
    let remarks = info.as_ref().and_then(|info| info.notice.clone()).into_iter().chain(warning.clone());
    let remarks: Vec<_> = remarks.filter(|remark| !state.dismissed.contains(remark)).collect();
    state.message.take_if(|message| message.is_good && message.since.elapsed() >= GOOD_NEWS);
    if trouble.is_none() && remarks.is_empty() && state.message.is_none() {
        return;
    }

    let stack =
        Area::new(Id::unique("notices")).order(Order::Middle).pivot(Align2::CENTER_TOP).fade_in(false);
    stack.fixed_pos(area.center_top() + vec2(0.0, 36.0)).show(context, |ui| {
        let palette = Palette::of(ui);
        ui.set_max_width((area.width() - 60.0).clamp(100.0, 560.0));
        if let Some(trouble) = trouble {
            let is_fault = !matches!(status, Status::Opening | Status::Ended);
            banner(ui, &trouble, if is_fault { palette.error } else { palette.accent });
        }
        state.dismissed.extend(remarks.into_iter().filter(|remark| banner(ui, remark, palette.warning)));
        state.message.take_if(|message| {
            if message.is_good {
                context.request_repaint_after(GOOD_NEWS.saturating_sub(message.since.elapsed()));
            }
            banner(ui, &message.text, if message.is_good { palette.good } else { palette.error })
        });
    });
}

/// Returns whether it was clicked away.
fn banner(ui: &mut Ui, text: &str, color: Color32) -> bool {
    let frame = Frame::popup(ui.style()).stroke(Stroke::new(1.5, color)).inner_margin(vec2(12.0, 7.0));
    frame.show(ui, |ui| ui.add(Label::new(text).wrap().sense(Sense::CLICK)).clicked()).inner
}
