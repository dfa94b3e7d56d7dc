//! The window's real widgets, driven by their labels and drawn on a software GPU.

use std::{any::Any, fs, path::PathBuf, sync::Arc};

use eframe::egui::{self, Key, OutputCommand, accesskit::Role, vec2};
use egui_kittest::{Harness, kittest::Queryable};

use crate::{
    common::{analysis::plainly, program::*},
    detectors::Output,
    export::Saves,
    image::Size,
    link::{Host, remote::tests::Cable},
    pipeline::{Analysis, Params, Processed, RunLimit, preset::PresetFolder},
    source::{Request, Selection, Spec},
    ui::{
        Ending, Folders, Graphics, Launch, Quit, Settings, SettingsFile, settings::Overlays,
        workbench::Workbench,
    },
};

pub struct Window {
    pub harness: Harness<'static, Workbench>,
    pub ending: Ending,
    _far_end: Box<dyn Any>,
    pub scratch: Scratch,
}

impl Window {
    /// Every test runs within a Raspberry Pi's GPU limits.
    pub fn open(spec: Spec, request: Request, settings: Settings) -> Self {
        Self::over(None, spec, request, settings)
    }

    /// With a `cable`, the pipeline is a board's.
    pub fn over(cable: Option<&Cable>, spec: Spec, request: Request, settings: Settings) -> Self {
        let scratch = Scratch::new();
        let folders =
            Folders { presets: PresetFolder(scratch.path("presets")), output: scratch.path("output") };
        let ending = Ending::remembering(SettingsFile(scratch.path("state")), &settings, None);
        let saves = Saves::default();
        let (far_end, link): (Box<dyn Any>, _) = match cable.map(|cable| cable.plug_in(scratch.path("board")))
        {
            Some((board, link)) => (Box::new(board), link),
            None => {
                let (host, link) = Host::start(RunLimit::default(), saves.clone(), folders.output.clone());
                (Box::new(host), link)
            }
        };
        let (notice, is_unattended, quit) = (None, false, Quit::default());
        let launch = Launch {
            link,
            place: Vec::new(),
            selection: Selection::new(spec, request),
            settings,
            notice,
            folders,
            is_unattended,
            saves,
            ending: ending.clone(),
            quit,
        };
        let setup = Graphics { backends: Some(eframe::wgpu::Backends::PRIMARY), pi_limits: true }
            .setup(0, Arc::default());
        let builder =
            Harness::builder().with_size(vec2(1280.0, 720.0)).with_step_dt(0.02).with_render_cursor(false);
        let harness = builder
            .wgpu_setup(setup.into())
            .build_eframe(|creation| Workbench::new(creation, launch).unwrap());
        let mut window = Self { harness, ending, _far_end: far_end, scratch };
        window.until("the first frame", |_, _| true);
        window
    }

    pub fn demo() -> Self {
        Self::open(Spec::Demo, request("yuyv", "320x180"), Settings::default())
    }

    /// One tile of `output` with nothing over it.
    pub fn bare(spec: Spec, request: Request, output: Output) -> Self {
        let overlays = Overlays { results: false, extremes: false, timing: false, ..Overlays::default() };
        Self::open(
            spec,
            request,
            Settings { tiles: 1, outputs: [output; 6], overlays, ..Settings::default() },
        )
    }

    pub fn until(&mut self, what: &str, condition: impl Fn(&Processed, &Analysis) -> bool) {
        wait_until(what, || {
            self.harness.step();
            self.harness
                .state()
                .live
                .source
                .latest
                .as_ref()
                .is_some_and(|latest| latest.analysis.as_ref().is_ok_and(|found| condition(latest, found)))
        });
        self.harness.step();
    }

    pub fn until_shown(&mut self, text: &str) {
        wait_until(text, || {
            self.harness.step();
            self.shows(text)
        });
    }

    pub fn click(&mut self, label: &str) {
        self.harness.get_by_label(label).click();
        self.harness.run_steps(3);
    }

    pub fn click_at(&mut self, place: egui::Pos2) {
        self.harness.hover_at(place);
        self.harness.drag_at(place);
        self.harness.drop_at(place);
        self.harness.run_steps(3);
    }

    pub fn choose(&mut self, list: &str, option: &str) {
        self.harness.get_by_role_and_label(Role::ComboBox, list).click();
        self.harness.run_steps(3);
        self.click(option);
    }

    pub fn slide(&mut self, label: &str, value: f64) {
        self.harness.get_by_role_and_label(Role::Slider, label).set_value_accesskit(value);
        self.harness.run_steps(2);
    }

    /// Pauses and steps back to the first frame, so that no other is still on its way.
    pub fn freeze(&mut self) {
        self.until("some frames", |latest, _| latest.frame.index() >= 2);
        self.click("Pause");
        while let shown @ 1.. = self.latest().frame.index() {
            self.harness.key_press(Key::ArrowLeft);
            self.until("a step back", |latest, _| latest.frame.index() != shown);
        }
    }

    pub fn latest(&self) -> &Processed {
        self.harness.state().live.source.latest.as_ref().unwrap()
    }

    pub fn params(&self) -> &Params {
        &self.harness.state().settings.params
    }

    /// Asserts that the figures on show are the reference's for the frame and the parameters on show.
    pub fn assert_right(&mut self) {
        let params = self.params().clone();
        self.until("the new parameters", |latest, _| latest.job.params == params);
        let expected = plainly(self.latest().frame.view(), &params);
        assert_eq!(self.latest().analysis.as_ref().unwrap().report(0), expected.report(0));
    }

    /// Where frame position `x`, `y` is in the first tile, when it is not zoomed.
    pub fn on_tile(&self, x: f32, y: f32) -> egui::Pos2 {
        let (tile, Size { width, height }) =
            (self.harness.get_by_label("Tile 1").rect(), self.latest().frame.view().size());
        let frame = vec2(width as f32, height as f32);
        tile.center() + (vec2(x, y) - frame / 2.0) * (tile.size() / frame).min_elem()
    }

    pub fn settings(&self) -> &Settings {
        &self.harness.state().settings
    }

    pub fn press(&mut self, key: Key) {
        self.harness.key_press(key);
        self.harness.run_steps(2);
    }

    pub fn shows(&self, text: &str) -> bool {
        self.harness.query_all_by_label_contains(text).next().is_some()
    }

    pub fn drop_file(&mut self, path: impl Into<PathBuf>) {
        self.harness.input_mut().dropped_files.push(Arc::new(Dropped(path.into())));
        self.harness.run_steps(2);
    }

    /// What a button puts on the clipboard.
    pub fn copied(&mut self, label: &str) -> String {
        self.harness.get_by_label(label).click_accesskit();
        let mut copied = None;
        wait_until("the clipboard", || {
            self.harness.step();
            if let [OutputCommand::CopyText(text)] = &self.harness.output().platform_output.commands[..] {
                copied = Some(text.clone());
            }
            copied.is_some()
        });
        self.harness.run_steps(2);
        copied.unwrap()
    }
}

#[derive(Debug)]
struct Dropped(PathBuf);

impl egui::DroppedFile for Dropped {
    fn path(&self) -> &std::path::Path {
        &self.0
    }

    fn bytes(&self) -> Result<Vec<u8>, String> {
        fs::read(&self.0).map_err(|error| error.to_string())
    }
}
