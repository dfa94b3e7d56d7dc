//! A well with labelled axes, for the scopes and the timeline.

use eframe::egui::{
    Align2, Color32, FontId, Mesh, Painter, Pos2, Rect, Response, Role, Sense, Stroke, Ui, WidgetInfo, pos2,
    vec2,
};

use super::theme::{Palette, SMALL};

const AXIS_WIDTH: f32 = 34.0;
const AXIS_HEIGHT: f32 = 14.0;

/// Positions are shares of the well: 0 to 1 from the left, and 0 to 1 from the bottom.
pub struct Plot {
    pub well: Rect,
    pub response: Response,
    pub painter: Painter,
    pub palette: &'static Palette,
}

/// The least of 1, 2, 5, 10, 20 and so on, or of their tenths, that is at least `least`.
pub fn round_step(least: f64) -> f64 {
    let decade = 10_f64.powf(least.log10().floor());
    [1.0, 2.0, 5.0]
        .map(|digit| digit * decade)
        .into_iter()
        .find(|&step| step >= least)
        .unwrap_or(10.0 * decade)
}

/// A value of an axis that goes up by `step`, in at most five characters.
pub fn tick(value: f64, step: f64) -> String {
    let (unit, suffix) = if value >= 1e6 {
        (1e6, "M")
    } else if value >= 1e5 {
        (1e3, "k")
    } else {
        (1.0, "")
    };
    format!("{:.*}{suffix}", (-(step / unit).log10().floor()).clamp(0.0, 2.0) as usize, value / unit)
}

impl Plot {
    /// Labels the last `seconds`, with now at the right.
    pub fn time_ticks(&self, seconds: f64) {
        let step = round_step(seconds * 60.0 / f64::from(self.well.width().max(60.0)));
        let label = |ago: f64| if ago == 0.0 { "now".into() } else { format!("-{} s", tick(ago, step)) };
        self.x_ticks(
            (0..=(seconds / step) as usize)
                .map(|index| index as f64 * step)
                .map(|ago| ((1.0 - ago / seconds) as f32, label(ago))),
        );
    }

    pub fn new(ui: &mut Ui, name: &str, height: f32, sense: Sense) -> Self {
        let (response, painter) = ui.allocate_painter(vec2(ui.available_width(), height), sense);
        response.widget_info(|| WidgetInfo::labeled(Role::Image, true, name));
        let well = Rect::from_min_max(
            response.rect.min + vec2(AXIS_WIDTH, 0.0),
            response.rect.max - vec2(0.0, AXIS_HEIGHT),
        );
        let palette = Palette::of(ui);
        painter.rect_filled(well, 3.0, palette.well);
        Self { well, response, painter, palette }
    }

    pub fn at(&self, x: f32, y: f32) -> Pos2 {
        self.well.lerp_inside(vec2(x.clamp(0.0, 1.0), 1.0 - y.clamp(0.0, 1.0)))
    }

    /// Labels at the two ends stay inside the plot.
    pub fn x_ticks(&self, ticks: impl IntoIterator<Item = (f32, String)>) {
        for (x, label) in ticks {
            self.painter.vline(self.at(x, 0.0).x, self.well.y_range(), Stroke::new(1.0, self.palette.line));
            let anchor = if x < 0.02 {
                Align2::LEFT_TOP
            } else if x > 0.98 {
                Align2::RIGHT_TOP
            } else {
                Align2::CENTER_TOP
            };
            self.text(self.at(x, 0.0) + vec2(0.0, 1.0), anchor, label, self.palette.quiet_text);
        }
    }

    pub fn y_ticks(&self, ticks: impl IntoIterator<Item = (f32, String)>) {
        for (y, label) in ticks {
            let level = self.at(0.0, y).y;
            self.painter.hline(self.well.x_range(), level, Stroke::new(1.0, self.palette.line));
            let middle = level.max(self.well.top() + SMALL / 2.0).min(self.well.bottom() - SMALL / 2.0);
            self.text(
                pos2(self.well.left() - 4.0, middle),
                Align2::RIGHT_CENTER,
                label,
                self.palette.quiet_text,
            );
        }
    }

    /// Equal bars across the well. Any above zero is at least a point high and a point wide.
    pub fn bars(&self, bars: impl ExactSizeIterator<Item = (f32, Color32)>) {
        let (mut mesh, count) = (Mesh::default(), bars.len() as f32);
        for (index, (height, color)) in bars.enumerate().filter(|(_, bar)| bar.0 > 0.0) {
            let top = self.at(index as f32 / count, height.max(1.0 / self.well.height()));
            let foot = self.at(index as f32 / count + (1.0 / count).max(1.0 / self.well.width()), 0.0);
            mesh.add_colored_rect(Rect::from_min_max(top, foot), color);
        }
        self.painter.add(mesh);
    }

    pub fn text(&self, at: Pos2, anchor: Align2, text: String, color: Color32) {
        self.painter.text(at, anchor, text, FontId::proportional(SMALL), color);
    }

    /// How far across the well `position` is.
    pub fn x_of(&self, position: Pos2) -> f32 {
        ((position.x - self.well.left()) / self.well.width()).clamp(0.0, 0.9999)
    }
}
