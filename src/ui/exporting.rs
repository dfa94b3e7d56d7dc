//! Taking away what the stage shows: snapshots, the clipboard, pictures and videos.

use std::{path::Path, time::Instant};

use eframe::{egui::ColorImage, egui_wgpu::RenderState};

use super::{
    Settings, Workbench,
    offscreen::{Drawing, Format, Offscreen},
    panels::Message,
    stage::{self, Scene},
    tiles::View,
};
use crate::export::{self, Destination, Picture, Video, under_new_name};

pub struct Exporter {
    state: RenderState,
    /// Made when it is first needed.
    offscreen: Option<Offscreen>,
    /// The stage as it was last laid out.
    pub format: Format,
    filming: Option<Filming>,
}

/// A video that has its first picture.
struct Filming {
    /// A video keeps its size, whatever the window does.
    format: Format,
    began: Instant,
    /// What its last picture was made from.
    last: (u64, Settings, View),
    /// That picture, which is fetched a pass later so that nothing waits for the GPU.
    drawing: Option<(Instant, Drawing)>,
}

impl Exporter {
    pub fn new(state: &RenderState, settings: &Settings) -> Self {
        let format = Format { points: settings.window_size.into(), pixels_per_point: 1.0 };
        Self { state: state.clone(), offscreen: None, format, filming: None }
    }

    pub fn filming_since(&self) -> Option<Instant> {
        self.filming.as_ref().map(|filming| filming.began)
    }
}

impl Workbench {
    fn draw_stage(&mut self, format: Format) -> Option<Drawing> {
        let Self {
            exporter: Exporter { state, offscreen, .. }, settings, view, live, canvas, context, ..
        } = self;
        live.source.latest.as_ref()?.side(false)?;
        let paint = |ui: &_| stage::paint_for_file(ui, &Scene { settings, view, live }, canvas);
        Some(offscreen.get_or_insert_with(|| Offscreen::new(state)).draw(
            format,
            context.theme(),
            stage::backdrop(settings),
            paint,
        ))
    }

    /// The stage as it is now, or else a message to the user.
    fn picture(&mut self) -> Option<Picture> {
        let picture = self.draw_stage(self.exporter.format).and_then(Drawing::finish);
        if picture.is_none() {
            self.tell(Message::bad("There is no picture yet."));
        }
        picture
    }

    pub(super) fn snapshot(&mut self) {
        let Some((tiles, latest)) = self.picture().zip(self.live.source.latest.clone()) else { return };
        let (Ok(shown), parent) = (latest.analysis, self.folders.output.clone()) else { return };
        let save = move || {
            let folder = export::snapshot(&parent, &latest.frame, &latest.job.params, &shown, &tiles)?;
            Ok(format!("Saved the snapshot in {}.", folder.display()))
        };
        self.saves.spawn(save, self.waker());
    }

    pub(super) fn copy_picture(&mut self) {
        let Some(Picture { size, pixels }) = self.picture() else { return };
        self.context.copy_image(ColorImage::from_rgba_premultiplied([size.width, size.height], &pixels));
        self.tell(Message::good("Copied the tiles as a picture."));
    }

    pub(super) fn export_picture(&mut self) {
        let (Some(picture), folder) = (self.picture(), self.folders.output.clone()) else { return };
        self.saves
            .spawn(move || Ok(format!("Exported {}.", picture.export_in(&folder)?.display())), self.waker());
    }

    pub(super) fn toggle_video(&mut self) {
        if self.saves.open().video.is_some() {
            return self.stop_video();
        }
        let create = |path: &Path| Destination::open(path, Video::KIND.never_replacing());
        match under_new_name(&self.folders.output, "tiles", "mp4", create).and_then(Video::start) {
            Ok(video) => self.saves.open().video = Some(video),
            Err(error) => self.tell(Message::bad(error)),
        }
    }

    fn stop_video(&mut self) {
        self.hand_over_drawing();
        self.exporter.filming = None;
        self.saves.stop_video(self.waker());
    }

    fn hand_over_drawing(&mut self) {
        let drawing = self.exporter.filming.as_mut().and_then(|filming| filming.drawing.take());
        if let Some((time, picture)) = drawing.and_then(|(time, drawing)| Some((time, drawing.finish()?)))
            && let Some(video) = &self.saves.open().video
        {
            video.add(time, picture);
        }
    }

    /// Adds the stage to the video, if there is one and the stage has changed.
    pub(super) fn film(&mut self) {
        let has_failed = self.saves.open().video.as_ref().map(Video::has_failed);
        match has_failed {
            None => return,
            Some(true) => return self.stop_video(),
            Some(false) => self.hand_over_drawing(),
        }
        let (now, earlier) = (
            (self.live.generation, self.settings.clone(), self.view.clone()),
            self.exporter.filming.as_ref(),
        );
        if earlier.is_some_and(|filming| filming.last == now) {
            return;
        }
        let time = Instant::now();
        let (format, began) =
            earlier.map_or((self.exporter.format, time), |filming| (filming.format, filming.began));
        let has_room = self.saves.open().video.as_ref().is_some_and(Video::reserve);
        let drawing = has_room.then(|| self.draw_stage(format)).flatten().map(|drawing| (time, drawing));
        if drawing.is_some() || self.exporter.filming.is_some() {
            self.exporter.filming = Some(Filming { format, began, last: now, drawing });
        }
    }

    /// Gives the outputs of the command line their last picture.
    pub(super) fn finish_exports(&mut self) {
        self.film();
        self.hand_over_drawing();
        self.saves.open().video.iter().for_each(Video::stop);
        let wants_picture = self.saves.open().picture.is_some();
        if wants_picture
            && let Some(picture) = self.draw_stage(self.exporter.format).and_then(Drawing::finish)
            && let Some(last) = &self.saves.open().picture
        {
            last.take(picture);
        }
    }
}
