//! Taking away what the stage shows: snapshots, the clipboard, pictures and videos.

use std::{collections::VecDeque, io, path::Path, time::Instant};

use eframe::{egui::ColorImage, egui_wgpu::RenderState};

use super::{
    Settings, Workbench,
    offscreen::{Drawing, Format, Offscreen},
    panels::Message,
    stage::{self, Scene},
    tiles::View,
};
use crate::{
    export::{self, Destination, Picture, Video, under_new_name},
    link::Command,
    pipeline::Processed,
};

pub struct Exporter {
    state: RenderState,
    /// Made when it is first needed.
    offscreen: Option<Offscreen>,
    /// The stage as it was last laid out.
    pub format: Format,
    filming: Option<Filming>,
    /// The tiles of each snapshot whose frame a board has yet to send.
    fetching: VecDeque<Picture>,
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
        Self { state: state.clone(), offscreen: None, format, filming: None, fetching: VecDeque::new() }
    }

    pub fn is_fetching(&self) -> bool {
        !self.fetching.is_empty()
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
        let Some(serial) = latest.serial else { return self.save_snapshot(latest, tiles) };
        self.exporter.fetching.push_back(tiles);
        self.live.send(Command::Fetch(serial));
        self.tell(Message::good("Fetching the exact frame for the snapshot…"));
    }

    pub(super) fn save_fetched(&mut self, result: Result<Processed, String>) {
        match (self.exporter.fetching.pop_front(), result) {
            (Some(tiles), Ok(whole)) => self.save_snapshot(whole, tiles),
            (_, Err(why)) => {
                let (folder, cause) = (
                    self.folders.output.clone(),
                    io::Error::other(format!("there is no snapshot, as {why}")),
                );
                self.saves.spawn(move || Err(export::Error::writing(&folder)(cause)), self.waker());
            }
            (None, Ok(_)) => {}
        }
    }

    /// A result from a board has every plane already.
    fn save_snapshot(&mut self, result: Processed, tiles: Picture) {
        let parent = self.folders.output.clone();
        let save = move || {
            let (Processed { frame, job, analysis, serial, .. }, failed) =
                (result, |error| export::Error::writing(&parent)(io::Error::other(error)));
            let shown = analysis.map_err(failed)?;
            let whole = serial
                .is_none()
                .then(|| export::every_plane(&frame, &job.params, &shown))
                .transpose()
                .map_err(failed)?;
            let folder =
                export::snapshot(&parent, &frame, &job.params, whole.as_ref().unwrap_or(&shown), &tiles)?;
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
