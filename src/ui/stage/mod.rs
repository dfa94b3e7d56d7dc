//! The stage: the tiles, the race beside them, and the strip of figures under them. It is what an export shows.

mod pen;
mod race;
mod strip;

use eframe::egui::{Color32, CursorIcon, Rect, Ui};

pub use self::pen::Pen;
use super::{
    Settings,
    canvas::Canvas,
    live::Live,
    theme::{Palette, on_picture as colors},
    tiles::{Grid, View},
};
use crate::link::{ProbeAt, Viewport};

/// After this many seconds at rest, the pointer leaves a presentation.
const IDLE_POINTER: f32 = 3.0;

/// All that the stage is painted from.
pub struct Scene<'a> {
    pub settings: &'a Settings,
    pub view: &'a View,
    pub live: &'a Live,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Audience {
    /// The user, who may be pointing at a pixel.
    Screen(Option<ProbeAt>),
    File,
}

impl Audience {
    pub fn pointed(self) -> Option<ProbeAt> {
        if let Self::Screen(pointed) = self { pointed } else { None }
    }
}

/// Where the stage's parts are.
struct Plan<'a> {
    pen: Pen,
    grid: Grid<'a>,
    strip: Rect,
    board: Option<race::Board>,
}

impl<'a> Plan<'a> {
    fn new(ui: &Ui, settings: &Settings, live: &'a Live) -> Option<Self> {
        let (area, latest) = (ui.max_rect(), live.source.latest.as_ref()?);
        let pen = Pen::new(ui.painter(), area);
        let (above, strip) = area.split_top_bottom_at_y(area.bottom() - strip::HEIGHT * pen.unit);
        let has_strip = !settings.race && (settings.overlays.timing || !settings.present);
        let board = settings.race.then(|| race::Board::new(area));
        let tiles = board.as_ref().map_or(if has_strip { above } else { area }, |board| board.picture);
        Some(Self { pen, grid: Grid::new(tiles, latest, settings, ui.pixels_per_point())?, strip, board })
    }

    fn paint(&self, ui: &Ui, scene: &Scene<'_>, canvas: &mut Canvas, audience: Audience) -> Vec<Rect> {
        self.board.iter().for_each(|board| board.paint(ui, scene));
        let names = self.grid.paint(&self.pen, scene, canvas, audience);
        let zoom = scene.view.is_zoomed().then(|| self.grid.magnification(ui, scene));
        strip::paint(ui, &self.pen.within(self.strip), scene, zoom, audience);
        names
    }
}

/// What the stage is cleared to. It paints no background, as a slow GPU would spend long on that.
pub fn backdrop(settings: &Settings) -> Color32 {
    if settings.race { Palette::new(settings.dark).panel } else { colors::SURROUND }
}

/// Shows the stage in all of `ui`, and returns the pixel that the pointer is on, if any, and what is in view.
pub fn show(
    ui: &Ui,
    settings: &mut Settings,
    view: &mut View,
    canvas: &mut Canvas,
    live: &Live,
) -> Option<(Option<ProbeAt>, Viewport)> {
    let plan = Plan::new(ui, settings, live)?;
    let mut pointed = plan.grid.interact(ui, settings, view);
    if settings.present {
        match IDLE_POINTER - ui.input(|input| input.pointer.time_since_last_movement()) {
            left @ 0.0.. => ui.ctx().request_repaint_after_secs(left),
            _ => {
                ui.ctx().set_cursor_icon(CursorIcon::None);
                pointed = None;
            }
        }
    }
    let names = plan.paint(ui, &Scene { settings, view, live }, canvas, Audience::Screen(pointed));
    plan.grid.offer_outputs(ui, &names, settings);
    let coarseness = 1.0 / plan.grid.magnification(ui, &Scene { settings, view, live });
    Some((pointed, Viewport { outputs: settings.drawn(), part: view.region_in_view(), coarseness }))
}

/// Paints the same without what only the user needs: the menus and the probe.
pub fn paint_for_file(ui: &Ui, scene: &Scene<'_>, canvas: &mut Canvas) {
    Plan::new(ui, scene.settings, scene.live).map(|plan| plan.paint(ui, scene, canvas, Audience::File));
}
