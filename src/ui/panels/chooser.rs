//! Chooses a source or a preset by its name, from a folder, or from the recent ones. It needs nothing of the desktop.

use std::path::{MAIN_SEPARATOR, Path, PathBuf, is_separator};

use eframe::egui::{
    Button, Context, Id, Key, Modal, RichText, ScrollArea, TextEdit, Ui,
    text::{CCursor, CCursorRange},
};

use crate::{
    source::{Selection, Spec},
    ui::{Settings, action::Action, focus, live::Current, theme::Palette, widgets::heading},
};

/// More entries than this are found by typing.
const MOST_ENTRIES: usize = 300;

struct Entry {
    name: String,
    path: PathBuf,
    is_folder: bool,
}

pub struct Chooser {
    /// The list follows it: that of its folder, less the names that do not have its last part in them.
    text: String,
    /// The folder that was listed, as it stands in the text.
    listed: Option<(String, Result<Vec<Entry>, String>)>,
    wants_focus: bool,
    problem: Option<String>,
    /// The board whose source is to be named. Nothing of this machine is offered then.
    host: Option<String>,
}

impl Chooser {
    /// Starts in the folder of `spec`, if it is a file, and otherwise in the working one.
    pub fn new(spec: &Spec, host: Option<String>) -> Self {
        let own = if let Spec::File(path) = spec { std::path::absolute(path).ok() } else { None };
        let folder =
            own.as_deref().and_then(Path::parent).map(Path::to_owned).or(std::env::current_dir().ok());
        let mut chooser = Self { text: String::new(), listed: None, wants_focus: true, problem: None, host };
        folder.filter(|_| chooser.host.is_none()).into_iter().for_each(|folder| chooser.enter(&folder));
        chooser
    }

    fn enter(&mut self, folder: &Path) {
        self.text =
            format!("{}{MAIN_SEPARATOR}", folder.display().to_string().trim_end_matches(is_separator));
        (self.listed, self.wants_focus) = (Some((self.text.clone(), list(folder))), true);
    }

    /// Returns whether it is to stay open.
    pub fn show(
        &mut self,
        context: &Context,
        settings: &Settings,
        source: &Current,
        actions: &mut Vec<Action>,
    ) -> bool {
        let room = context.content_rect().size();
        let modal = Modal::new(Id::unique("chooser")).show(context, |ui| {
            ui.set_width((room.x - 80.0).min(640.0));
            if let Some(host) = &self.host {
                heading(ui, &format!("Name a source on {host}"));
                let typed = self
                    .field(ui)
                    .then(|| Spec::parse(self.text.trim().into()).map_err(|error| error.to_string()));
                self.problem
                    .iter()
                    .for_each(|problem| drop(ui.colored_label(Palette::of(ui).error, problem)));
                return typed.filter(|spec| *spec != Ok(Spec::Stdin));
            }
            heading(ui, "Open a video, a picture, a folder of them, a URL or a preset");
            let typed = self.field(ui).then(|| parse(&self.text));
            self.problem.iter().for_each(|problem| drop(ui.colored_label(Palette::of(ui).error, problem)));
            let height = (room.y - 170.0).min(420.0);
            let lists =
                ScrollArea::vertical().max_height(height).min_scrolled_height(height).auto_shrink(false);
            let chosen = lists.show(ui, |ui| {
                let chosen =
                    recent(ui, &settings.recent).or(self.entries(ui).map(|path| Ok(Spec::File(path))));
                focus::follow(ui);
                chosen
            });
            typed.or(chosen.inner)
        });
        let should_close = modal.should_close();
        match modal.inner {
            None => return !should_close,
            Some(Ok(Spec::File(path))) if self.host.is_none() => actions.push(Action::OpenFile(path)),
            Some(Ok(spec)) => actions.push(Action::Open(Selection::new(spec, source.request.afresh()))),
            Some(Err(problem)) => {
                (self.problem, self.wants_focus) = (Some(problem), true);
                return true;
            }
        }
        false
    }

    /// Returns whether what it says is to be opened.
    fn field(&mut self, ui: &mut Ui) -> bool {
        let row = ui.horizontal(|ui| {
            let mut edit =
                TextEdit::singleline(&mut self.text).desired_width(ui.available_width() - 130.0).show(ui);
            let field = edit.response.response.accessible_name("Name to open");
            if std::mem::take(&mut self.wants_focus) {
                edit.state
                    .cursor
                    .set_char_range(Some(CCursorRange::one(CCursor::new(self.text.chars().count()))));
                edit.state.store(ui.ctx(), field.id);
                field.request_focus();
            }
            self.problem.take_if(|_| field.changed());
            let is_entered = field.lost_focus() && ui.input(|input| input.key_pressed(Key::Enter));
            let open = ui.button("Open").clicked();
            ui.button("Cancel").clicked().then(|| ui.close());
            open || is_entered
        });
        row.inner
    }

    /// Returns the file that was chosen.
    fn entries(&mut self, ui: &mut Ui) -> Option<PathBuf> {
        let (folder, start) = self.text.split_at(self.text.rfind(is_separator).map_or(0, |last| last + 1));
        self.listed.take_if(|listed| listed.0 != folder);
        let (_, entries) = self.listed.get_or_insert_with(|| (folder.into(), list(&expanded(folder))));
        heading(ui, "In this folder");
        let entries = entries.as_ref().map_err(|why| ui.weak(why)).ok()?;
        let start = start.to_lowercase();
        let is_hidden = |name: &str| name.starts_with('.') && name != ".." && !start.starts_with('.');
        let mut shown = entries
            .iter()
            .filter(|entry| entry.name.to_lowercase().contains(&start) && !is_hidden(&entry.name));
        let mut chosen = None;
        for Entry { name, path, is_folder } in shown.by_ref().take(MOST_ENTRIES) {
            let text = if *is_folder {
                RichText::new(format!("{name}{MAIN_SEPARATOR}")).color(Palette::of(ui).accent)
            } else {
                name.into()
            };
            chosen = line(ui, text).then(|| (path.clone(), *is_folder)).or(chosen);
        }
        if let more @ 1.. = shown.count() {
            ui.weak(format!("{more} more: type a part of the name"));
        }
        let (path, is_folder) = chosen?;
        if is_folder {
            self.enter(&path);
        }
        (!is_folder).then_some(path)
    }
}

fn line(ui: &mut Ui, text: RichText) -> bool {
    ui.add(
        Button::new(text).frame_when_inactive(false).truncate().min_size([ui.available_width(), 0.0].into()),
    )
    .clicked()
}

fn recent(ui: &mut Ui, names: &[String]) -> Option<Result<Spec, String>> {
    names.first().inspect(|_| heading(ui, "Recent"));
    names.iter().fold(None, |chosen, name| line(ui, name.into()).then(|| parse(name)).or(chosen))
}

/// A path as a shell would take it.
fn expanded(text: &str) -> PathBuf {
    let home = text
        .strip_prefix('~')
        .filter(|rest| rest.chars().next().is_none_or(is_separator))
        .zip(std::env::home_dir());
    home.map_or_else(
        || Path::new(".").join(text),
        |(rest, home)| home.join(rest.trim_start_matches(is_separator)),
    )
}

fn parse(text: &str) -> Result<Spec, String> {
    // A file manager's "copy as path" has quotes.
    let text = text.trim().trim_matches('"');
    match Spec::parse(text.into()).map_err(|error| error.to_string())? {
        Spec::File(_) if expanded(text).exists() || text.contains('%') => Ok(Spec::File(expanded(text))),
        Spec::File(_) => Err("There is no such file.".into()),
        spec => Ok(spec),
    }
}

/// The folder above, then folders, then files.
fn list(folder: &Path) -> Result<Vec<Entry>, String> {
    let found = folder.read_dir().map_err(|error| error.to_string())?.flatten();
    let entry = |entry: std::fs::DirEntry| Entry {
        name: entry.file_name().to_string_lossy().into(),
        is_folder: entry.path().is_dir(),
        path: entry.path(),
    };
    let mut entries: Vec<_> = found.map(entry).collect();
    entries.sort_by(|a, b| {
        b.is_folder
            .cmp(&a.is_folder)
            .then_with(|| alphanumeric_sort::compare_str(a.name.to_lowercase(), b.name.to_lowercase()))
    });
    let above = std::path::absolute(folder).ok().and_then(|folder| Some(folder.parent()?.to_owned()));
    entries.splice(..0, above.map(|path| Entry { name: "..".into(), path, is_folder: true }));
    Ok(entries)
}
