//! The words on a tile: its name, its count, its legend, and the letters of a comparison.

use eframe::egui::{Align2, Color32, Rect, Stroke, vec2};

use crate::{
    detectors::{Detector, Look, Output},
    kernels::Extremes,
    pipeline::Params,
    ui::{
        Overlays, Settings,
        canvas::{Canvas, Subject},
        stage::Pen,
        theme::on_picture as colors,
        widgets::{brief, capitalised},
    },
};

const MARGIN: f32 = 5.0;

pub fn output_name(output: Output, params: &Params) -> String {
    match output.name {
        _ if output == Output::CHANNEL => format!("Channel {}", capitalised(params.analysed_channel())),
        _ if output == Output::RESULT => capitalised(params.detector),
        // A symbol such as dx keeps its case.
        symbol if symbol.len() <= 2 => symbol.into(),
        name => capitalised(name.replace('_', " ")),
    }
}

/// The name, and beside it the figures that the tile's marks stand for. Returns where the name is.
pub fn title(pen: &Pen, subject: &Subject<'_>, output: Output, settings: &Settings, is_menu: bool) -> Rect {
    let (Subject { params, analysis, .. }, overlays) = (subject, &settings.overlays);
    let name = output_name(output, params) + if is_menu { " ▾" } else { "" };
    let corner = pen.area().min + vec2(MARGIN, MARGIN) * pen.unit;
    let name = pen.plate(corner, Align2::LEFT_TOP, name, pen.words(13.0), colors::TEXT);
    let color =
        Some(colors::of_marks(overlays)).filter(|color| color.intensity() > 0.3).unwrap_or(colors::TEXT);
    let figures = if output == Output::RESULT {
        vec![(analysis.found.to_string(), color)]
    } else if output == Output::PICTURE && overlays.results && !settings.shown().contains(&Output::RESULT) {
        vec![(format!("{} {}", params.detector, analysis.found), color)]
    } else if output == Output::CHANNEL && overlays.extremes {
        let Extremes { min, max } = &analysis.extremes;
        let [low, high] =
            if pen.area().width() > 310.0 * pen.unit { ["▽ min ", "△ max "] } else { ["▽ ", "△ "] };
        vec![
            (format!("{low}{:>3}", min.value), colors::MINIMUM),
            (format!("{high}{:>3}", max.value), colors::MAXIMUM),
        ]
    } else {
        Vec::new()
    };
    figures.into_iter().fold(name, |before, (text, color)| {
        pen.plate(
            before.right_center() + vec2(3.0 * pen.unit, 0.0),
            Align2::LEFT_CENTER,
            text,
            pen.figures(13.0),
            color,
        )
    });
    name
}

pub fn legend(pen: &Pen, canvas: &mut Canvas, subject: &Subject<'_>, output: Output, overlays: &Overlays) {
    let Some((look, full)) = subject.look(output).filter(|_| subject.analysis.planes.get(output).is_some())
    else {
        return;
    };
    let (unit, corner) = (pen.unit, pen.area().max - vec2(MARGIN, MARGIN) * pen.unit);
    let [least, greatest] = match look {
        Look::Heat(_) => [0.0, full].map(brief),
        Look::Signed(_) | Look::Score => [brief(-full), format!("+{}", brief(full))],
        Look::GradedMarks => {
            let key = |at, text: &str, color: Color32| {
                pen.plate(at, Align2::RIGHT_BOTTOM, text.into(), pen.figures(11.0), color)
            };
            let strong = key(corner, "strong", colors::of_marks(overlays));
            key(strong.left_bottom() - vec2(3.0 * unit, 0.0), "weak", colors::WEAK);
            return;
        }
        Look::Gray(_) | Look::Marks => return,
    };
    let [least, greatest] =
        [least, greatest].map(|text| pen.painter.layout_no_wrap(text, pen.figures(10.0), colors::TEXT));
    let (length, gap) = ((0.18 * pen.area().width()).min(110.0 * unit), 5.0 * unit);
    let size = vec2(least.size().x + length + greatest.size().x + 4.0 * gap, least.size().y + gap);
    let plate = Align2::RIGHT_BOTTOM.anchor_size(corner, size);
    let bar = Align2::LEFT_CENTER
        .anchor_size(plate.left_center() + vec2(least.size().x + 2.0 * gap, 0.0), vec2(length, 7.0 * unit));
    pen.painter.rect_filled(plate, 4.0 * unit, colors::PLATE);
    pen.painter.galley(plate.min + vec2(gap, gap / 2.0), least, colors::TEXT);
    pen.painter.galley([bar.right() + gap, plate.top() + gap / 2.0].into(), greatest, colors::TEXT);
    canvas.draw_ramp(&pen.painter, bar, look);
}

/// Says why a tile has nothing to show.
pub fn absence(pen: &Pen, output: Output, detector: Detector) {
    let has_it = |detector: &Detector| detector.description().output(output).is_some();
    let text = match (detector.description().output(output), Detector::all().into_iter().find(has_it)) {
        (None, Some(other)) => format!("Needs the {other} detector"),
        (own, _) => own.unwrap_or(output).if_absent.into(),
    };
    pen.painter.rect_filled(pen.area(), 0.0, colors::EMPTY_TILE);
    pen.painter.text(pen.area().center(), Align2::CENTER_CENTER, text, pen.words(13.0), colors::QUIET_TEXT);
}

/// The line at the left of `right`, with each side's letter.
pub fn divider(pen: &Pen, right: Rect, output: Output, [a, b]: [&Subject<'_>; 2]) {
    pen.painter.vline(right.left(), right.y_range(), Stroke::new(1.5 * pen.unit, colors::TEXT));
    for (letter, subject, anchor, shift) in
        [("A", a, Align2::RIGHT_CENTER, -4.0), ("B", b, Align2::LEFT_CENTER, 4.0)]
    {
        let text = if output == Output::RESULT {
            format!("{letter} {}", subject.analysis.found)
        } else {
            letter.into()
        };
        pen.plate(
            right.left_center() + vec2(shift * pen.unit, 0.0),
            anchor,
            text,
            pen.figures(12.0),
            colors::TEXT,
        );
    }
}
