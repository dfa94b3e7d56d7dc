//! The keyboard's focus: who gets a key, and the ring that shows it.

use eframe::egui::{Context, EventFilter, Id, Key, LayerId, Order, Popup, Response, Stroke, StrokeKind, Ui};

use super::theme::Palette;

/// How much of the keyboard a widget has.
#[derive(Clone, Copy, Default, PartialEq, PartialOrd)]
pub enum Claim {
    #[default]
    Nothing,
    /// The keys that work a control.
    Controls,
    Everything,
}

impl Claim {
    pub fn of(context: &Context) -> Self {
        match context.memory(|memory| memory.focused()) {
            _ if context.text_edit_focused() || Popup::is_any_open(context) => Self::Everything,
            Some(_) => Self::Controls,
            None => Self::Nothing,
        }
    }

    pub fn takes(self, key: Key) -> bool {
        use Key::*;
        let works_controls =
            matches!(key, Space | Enter | Escape | ArrowLeft | ArrowRight | ArrowUp | ArrowDown);
        self == Self::Everything || self == Self::Controls && works_controls
    }
}

fn focused(context: &Context) -> Option<Response> {
    context.read_response(context.memory(|memory| memory.focused())?)
}

pub fn ring(ui: &Ui) {
    let Some(widget) = focused(ui.ctx()).filter(|widget| widget.interact_rect.is_positive()) else { return };
    let painter = ui.ctx().layer_painter(LayerId::new(Order::Tooltip, Id::unique("focus")));
    painter.rect_stroke(
        widget.interact_rect.expand(1.0),
        4.0,
        Stroke::new(2.0, Palette::of(ui).warning),
        StrokeKind::Middle,
    );
}

/// At the end of a scrolled `ui`: brings a widget of it that has just got the focus into view.
pub fn follow(ui: &Ui) {
    let is_inside =
        |widget: &Response| widget.layer_id == ui.layer_id() && ui.min_rect().contains(widget.rect.center());
    let is_moving = ui.input(|input| {
        input.keys_down.iter().any(|key| matches!(key, Key::Tab | Key::ArrowUp | Key::ArrowDown))
    });
    if let Some(widget) =
        focused(ui.ctx()).filter(|widget| (widget.gained_focus() || is_moving) && is_inside(widget))
    {
        ui.scroll_to_rect(widget.rect, None);
    }
}

/// The presses of the arrow keys, to the right and down, while `widget` has the focus.
pub fn arrows(widget: &Response) -> [f32; 2] {
    if !widget.has_focus() {
        return [0.0; 2];
    }
    let filter = EventFilter { horizontal_arrows: true, vertical_arrows: true, ..EventFilter::default() };
    widget.ctx.memory_mut(|memory| memory.set_focus_lock_filter(widget.id, filter));
    let presses = |key| widget.ctx.input(|input| input.num_presses(key)) as f32;
    [presses(Key::ArrowRight) - presses(Key::ArrowLeft), presses(Key::ArrowDown) - presses(Key::ArrowUp)]
}
