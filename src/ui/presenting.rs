//! Full screen, and the keys that tune without a panel.

use eframe::egui::ViewportCommand;
use serde_json::Value;

use super::{Workbench, panels::Message, widgets::capitalised};
use crate::{detectors::AnyParameter, pipeline::Detector};

impl Workbench {
    /// Enters or leaves full screen, if the settings have changed that.
    ///
    /// Anybody may press a key during a presentation, so the settings from before it are the ones remembered.
    pub(super) fn follow_presenting(&mut self) {
        if self.settings.present == self.before_presenting.is_some() {
            return;
        }
        self.context.send_viewport_cmd(ViewportCommand::Fullscreen(self.settings.present));
        let Some(before) = self.before_presenting.take() else {
            self.before_presenting = Some(super::Settings { present: false, ..self.settings.clone() });
            return self
                .tell(Message::good("X races, D changes the detector, ↑ and ↓ tune it, and Escape leaves."));
        };
        let presented = std::mem::replace(&mut self.settings, before);
        // These cannot change the next launch.
        (self.settings.race, self.settings.orientation) = (presented.race, presented.orientation);
        self.settings.recent.clone_from(&presented.recent);
        self.panels.notices.message = (self.settings != presented).then(|| {
            Message::good(
                "The settings are back as they were before presenting. Undo brings back the tuning.",
            )
        });
    }

    pub(super) fn next_detector(&mut self) {
        let (all, detector) = (Detector::all(), &mut self.settings.params.detector);
        *detector =
            all[all.iter().position(|each| each == detector).map_or(0, |index| (index + 1) % all.len())];
        self.panels.readout.show(capitalised(*detector), detector.description().help.into());
    }

    /// Moves the detector's main parameter one step up or down.
    pub(super) fn nudge(&mut self, up: bool) {
        let params = &mut self.settings.params;
        let Some(parameter) = params.detector.description().main_parameter() else {
            return self
                .panels
                .readout
                .show(capitalised(params.detector), "This detector has nothing to tune".into());
        };
        // A value that the parameter's check refuses leaves the old one.
        next_value(parameter, &params.options.value(parameter), up)
            .map(|next| params.options.set(parameter, &next));
        let (info, value) = (parameter.info(), params.options.value(parameter).as_f64().unwrap_or_default());
        self.panels.readout.show(format!("{} {value}", info.label), info.help.into());
    }
}

/// The nearest rung beyond `value` on a ladder through the default, so that a step back undoes a step.
fn next_value(parameter: &dyn AnyParameter, value: &Value, up: bool) -> Option<Value> {
    let ((from, to), default) = (parameter.info().control.range()?, parameter.default_value());
    let (value, usual, is_whole) = (value.as_f64()?, default.as_f64()?, !default.is_f64());
    let rung = |step: i32| {
        let exact = if from >= 0.0 && usual > 0.0 {
            usual * 1.25_f64.powi(step)
        } else {
            usual + f64::from(step) * (to - from) / 20.0
        };
        let rounded = if step == 0 { usual } else { format!("{exact:.1e}").parse().unwrap_or(exact) };
        // 0 often means no limit, which is no step down from 1.
        if is_whole && exact > 0.0 { rounded.round().max(1.0) } else { rounded }.clamp(from, to)
    };
    let mut rungs = (-24..=24).map(rung);
    let next = if up { rungs.find(|&rung| rung > value) } else { rungs.rfind(|&rung| rung < value) }?;
    Some(if is_whole { (next.round() as i64).into() } else { next.into() })
}
