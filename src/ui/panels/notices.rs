//! Banners over the tiles: what is wrong with the source, and how the last action went.

use std::time::{Duration, Instant};

use eframe::egui::{Align2, Area, Color32, Context, Frame, Id, Label, Order, Rect, Sense, Stroke, Ui, vec2};

use crate::{
    pipeline::Status,
    ui::{Workbench, theme::Palette},
};

const GOOD_NEWS: Duration = Duration::from_secs(6);

/// The outcome of an action. Good news fades; bad news stays until it is clicked.
pub struct Message {
    outcome: Result<String, String>,
    since: Instant,
}

impl Message {
    pub fn new(outcome: Result<String, String>) -> Self {
        Self { outcome, since: Instant::now() }
    }
}

pub fn notices(context: &Context, area: Rect, app: &mut Workbench) {
    let (stall, warning, lost) = {
        let telemetry = app.live.session.monitor().lock();
        (telemetry.stall().filter(|_| !app.live.paused), telemetry.warning.clone(), telemetry.lost)
    };
    let trouble = match &app.live.status {
        Status::Opening => Some(format!("Opening {}…", app.live.spec)),
        Status::Retrying(fault) => Some(format!("{fault}. The picture comes back by itself.")),
        Status::Failed(fault) => Some(fault.clone()),
        Status::Ended => Some("The source has ended. This is its last frame.".into()),
        Status::Running if app.live.latest.is_none() && lost.corrupt > 0 => {
            Some(format!("All {} frames so far were damaged. Try another mode.", lost.corrupt))
        }
        Status::Running => stall.map(|silence| {
            format!("No frames for {} s. Check the camera, its cable or the pipe. The picture comes back by itself.", silence.as_secs())
        }),
    };
    let state = &mut app.panels;
    let remarks = app.live.info.as_ref().and_then(|info| info.notice.clone()).into_iter().chain(warning);
    let remarks: Vec<_> = remarks.filter(|remark| !state.dismissed_notices.contains(remark)).collect();
    state.message.take_if(|message| message.outcome.is_ok() && message.since.elapsed() >= GOOD_NEWS);
    if trouble.is_none() && remarks.is_empty() && state.message.is_none() {
        return;
    }

    let stack =
        Area::new(Id::unique("notices")).order(Order::Middle).pivot(Align2::CENTER_TOP).fade_in(false);
    stack.fixed_pos(area.center_top() + vec2(0.0, 36.0)).show(context, |ui| {
        let palette = Palette::of(ui);
        ui.set_max_width((area.width() - 60.0).clamp(100.0, 560.0));
        if let Some(trouble) = trouble {
            let is_fault = !matches!(app.live.status, Status::Opening | Status::Ended);
            banner(ui, &trouble, if is_fault { palette.error } else { palette.accent });
        }
        state
            .dismissed_notices
            .extend(remarks.into_iter().filter(|remark| banner(ui, remark, palette.warning)));
        state.message.take_if(|message| match &message.outcome {
            Ok(news) => {
                context.request_repaint_after(GOOD_NEWS.saturating_sub(message.since.elapsed()));
                banner(ui, news, palette.good)
            }
            Err(fault) => banner(ui, fault, palette.error),
        });
    });
}

/// Returns whether it was clicked away.
fn banner(ui: &mut Ui, text: &str, color: Color32) -> bool {
    let frame = Frame::popup(ui.style()).stroke(Stroke::new(1.5, color)).inner_margin(vec2(12.0, 7.0));
    frame.show(ui, |ui| ui.add(Label::new(text).wrap().sense(Sense::CLICK)).clicked()).inner
}
