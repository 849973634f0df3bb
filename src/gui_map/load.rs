//! Reads a map and the maps that it extends, and collects all their mistakes.

use std::collections::{BTreeMap, HashMap};
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::Arc;

use indexmap::IndexMap;
use serde::Deserialize;
use toml::Spanned;

use super::keyboard::Keyboard;
use super::locator::Locator;
use super::object::Object;
use super::rotation::Rotation;
use super::settings::{RawSetting, SettingsReader};
use super::transform::{MapTransform, Placed};
use super::{GuiMap, Popup, ScreenMap};
use crate::base::{
    Place, Problem, Problems, Project, Rect, Settings, Size, choices, name_key, read_text, toml_problem,
};

const LARGEST_SIDE: u32 = 8192;

type Named<T> = BTreeMap<Spanned<String>, T>;

/// Lets an object's type read its own settings and declare its capabilities.
type ReadType = fn(&mut Object, &mut SettingsReader) -> Result<(), Problem>;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct MapFile {
    size: Option<Size>,
    #[serde(alias = "extends")]
    extend: Option<Spanned<String>>,
    #[serde(default)]
    screen: Named<ScreenEntry>,
    #[serde(default)]
    keyboard: Named<Keyboard>,
    #[serde(default)]
    popup: Named<PopupEntry>,
    #[serde(skip)]
    source: Source,
}

#[derive(Default)]
struct Source {
    path: PathBuf,
    /// Where each of its lines ends.
    breaks: Vec<usize>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct ScreenEntry {
    shows: Option<String>,
    /// Where `shows` stands.
    within: Option<Rect>,
    timeout_s: Option<f64>,
    rotation: Option<Rotation>,
    #[serde(default)]
    objects: Named<Named<toml::Value>>,
}

impl ScreenEntry {
    fn uses_keyboard(&self, name: &str) -> bool {
        let mut keyboards = self.objects.values().filter_map(|settings| settings.get("keyboard")?.as_str());
        keyboards.any(|keyboard| name_key(keyboard) == name_key(name))
    }
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct PopupEntry {
    shows: String,
    within: Option<Rect>,
    dismiss: Locator,
}

impl Source {
    fn place(&self, span: Range<usize>) -> Place {
        Place::Line(self.path.clone(), 1 + self.breaks.partition_point(|&end| end < span.start))
    }

    /// The entries in the order of the file, each with its line. A name that is used twice is a problem.
    fn entries<T>(&self, named: Named<T>, problems: &mut Problems) -> Vec<(String, Place, T)> {
        let mut entries: Vec<_> = named.into_iter().collect();
        entries.sort_by_key(|(name, _)| name.span().start);
        let mut seen = HashMap::new();
        let with_place = |(name, entry): (Spanned<String>, T)| {
            let (place, name) = (self.place(name.span()), name.into_inner());
            if let Some(first) = seen.insert(name_key(&name), name.clone()) {
                problems.0.push(same_name(&name, &first).at(place.clone()));
            }
            (name, place, entry)
        };
        entries.into_iter().map(with_place).collect()
    }
}

fn same_name(one: &str, other: &str) -> Problem {
    Problem::new(format!("\"{one}\" and \"{other}\" go by the same name"))
        .help("rename one of them; upper and lower case and spaces do not make names different")
}

/// Entries in the order of the file, by their normalised names. Each keeps its name as it was written.
type Entries<T> = IndexMap<String, (String, T)>;

/// A map while its files are merged, from the first parent to the map itself.
#[derive(Default)]
struct Draft {
    screens: Entries<ScreenDraft>,
    keyboards: Entries<Arc<Keyboard>>,
    popups: Entries<Arc<Popup>>,
}

#[derive(Default)]
struct ScreenDraft {
    shows: Option<Locator>,
    timeout_s: Option<f64>,
    rotation: Rotation,
    objects: Entries<ObjectDraft>,
}

impl ScreenDraft {
    /// Takes all that an entry says but its objects.
    fn merge(&mut self, entry: &ScreenEntry, transform: &MapTransform) -> Result<(), Problem> {
        let rotation = entry.rotation.unwrap_or(self.rotation);
        if rotation.is_turned() != self.rotation.is_turned() && (self.shows.is_some() || !self.objects.is_empty()) {
            return Err(Problem::new("this screen has another rotation in the map that this one extends")
                .help("give the turned screen a name of its own"));
        }
        (self.rotation, self.timeout_s) = (rotation, entry.timeout_s.or(self.timeout_s));
        if let Some(text) = &entry.shows {
            self.shows
                .insert(Locator { in_phrase: Some(true), ..Locator::by_text(text, entry.within) })
                .place(&transform.rotated(rotation))?;
        }
        if self.timeout_s.is_some() && self.shows.is_none() {
            return Err(Problem::new("a screen's `timeout_s` is for its `shows` text, and this screen has none")
                .help("add shows = \"…\", or give timeout_s to the objects that are slow"));
        }
        self.timeout_s.map_or(Ok(()), Settings::validate_timeout)
    }
}

/// An object is read when all files are known, because a later file may replace its keyboard.
struct ObjectDraft {
    name: String,
    place: Place,
    settings: Vec<RawSetting>,
    transform: Rc<MapTransform>,
}

impl ObjectDraft {
    fn read(self, keyboards: &Entries<Arc<Keyboard>>, read_type: ReadType) -> Result<Object, Problem> {
        let keyboards = |name: &str| keyboard(keyboards, name);
        let mut settings = SettingsReader::new(self.settings, &self.transform, &keyboards);
        let mut object = Object::read(self.name, self.place, &mut settings)?;
        read_type(&mut object, &mut settings)?;
        settings.finish()?;
        if object.kind.is_empty() {
            let problem = Problem::new(format!("\"{}\" has no type", object.name));
            return Err(problem.help("add one, such as type = \"label\""));
        }
        Ok(object)
    }
}

/// The entry of this name, which is added if there is none yet.
fn entry<'a, T>(entries: &'a mut Entries<T>, name: &str, new: impl FnOnce() -> T) -> &'a mut T {
    &mut entries.entry(name_key(name)).or_insert_with(|| (name.into(), new())).1
}

impl Draft {
    fn merge(&mut self, file: MapFile, transform: &MapTransform, problems: &mut Problems) {
        let source = &file.source;
        for (name, place, mut keyboard) in source.entries(file.keyboard, problems) {
            // Its keys count as the screens do that use it.
            let users = file.screen.values().filter(|screen| screen.uses_keyboard(&name));
            let rotation = users.filter_map(|screen| screen.rotation).find(|it| it.is_turned()).unwrap_or_default();
            problems.note(keyboard.place(&transform.rotated(rotation)).map_err(|problem| problem.at(place)));
            let keyboard = Arc::new(keyboard);
            *entry(&mut self.keyboards, &name, || keyboard.clone()) = keyboard.clone();
        }
        for (name, place, PopupEntry { shows, within, mut dismiss }) in source.entries(file.popup, problems) {
            let mut shows = Locator::by_text(shows, within);
            problems.note(
                shows.place(transform).and(dismiss.place(transform)).map_err(|problem| problem.at(place.clone())),
            );
            if dismiss.is_blank() {
                problems.0.push(Problem::new("`dismiss` needs a box, a text or an icon to press").at(place));
            }
            let popup = Arc::new(Popup { name: name.clone(), shows, dismiss });
            *entry(&mut self.popups, &name, || popup.clone()) = popup.clone();
        }
        for (name, place, screen) in source.entries(file.screen, problems) {
            if name.contains([':', '~']) {
                let problem = Problem::new(format!("a sequence could not name the screen \"{name}\""));
                problems.0.push(problem.at(place.clone()).help("leave : and ~ out of a screen's name"));
            }
            let draft = entry(&mut self.screens, &name, Default::default);
            problems.note(draft.merge(&screen, transform).map_err(|problem| problem.at(place)));
            let transform = Rc::new(transform.rotated(draft.rotation));
            let objects = &mut draft.objects;
            for (name, place, settings) in source.entries(screen.objects, problems) {
                let with_place = |(name, value): (Spanned<String>, _)| RawSetting {
                    place: source.place(name.span()),
                    name: name.into_inner(),
                    value,
                };
                let (settings, transform) = (settings.into_iter().map(with_place).collect(), transform.clone());
                objects.insert(name_key(&name), (name.clone(), ObjectDraft { name, place, settings, transform }));
            }
        }
    }

    fn finish(self, path: PathBuf, size: Size, read_type: ReadType, problems: &mut Problems) -> GuiMap {
        let mut screens = Vec::new();
        for (name, ScreenDraft { shows, timeout_s, rotation, objects: drafts }) in self.screens.into_values() {
            let (objects, by_name) = Default::default();
            let mut screen = ScreenMap { name, shows, timeout_s, rotation, objects, map: path.clone(), by_name };
            for (_, draft) in drafts.into_values() {
                let place = draft.place.clone();
                let object = draft.read(&self.keyboards, read_type).map_err(|problem| problem.at(place.clone()));
                let Some(object) = problems.note(object) else { continue };
                let object = Arc::new(Object { rotation, ..object });
                for name in object.names() {
                    let other = screen.by_name.insert(name_key(name), object.clone());
                    if let Some(other) = other.filter(|other| !Arc::ptr_eq(other, &object)) {
                        problems.0.push(same_name(&object.name, &other.name).at(place.clone()));
                    }
                }
                screen.objects.push(object);
            }
            screens.push(Arc::new(screen));
        }
        GuiMap { path, size, screens, popups: self.popups.into_values().map(|(_, popup)| popup).collect() }
    }
}

fn keyboard(keyboards: &Entries<Arc<Keyboard>>, name: &str) -> Result<Arc<Keyboard>, Problem> {
    keyboards.get(&name_key(name)).map(|(_, keyboard)| keyboard.clone()).ok_or_else(|| {
        Problem::new(format!("the map has no keyboard \"{name}\""))
            .help(choices(name, keyboards.values().map(|(name, _)| name.as_str())))
    })
}

impl GuiMap {
    /// The names of the project's maps, in order.
    pub fn names(project: &Project) -> Vec<String> {
        let files = std::fs::read_dir(project.gui_maps()).into_iter().flatten().flatten().map(|entry| entry.path());
        let maps = files.filter(|path| path.extension().is_some_and(|extension| extension == "toml"));
        let mut names: Vec<String> = maps.filter_map(|path| Some(path.file_stem()?.to_str()?.into())).collect();
        names.sort();
        names
    }

    /// The file that holds, or would hold, the map of this name.
    pub fn file(project: &Project, name: &str) -> PathBuf {
        project.gui_maps().join(format!("{}.toml", name.strip_suffix(".toml").unwrap_or(name)))
    }

    /// Loads `gui-maps/NAME.toml`. `GuiMap::load` calls this with the program's object types.
    pub fn load_with(project: &Project, name: &str, read_type: ReadType) -> Result<GuiMap, Problems> {
        GuiMap::with_parents(project, read(project, name)?, read_type)
    }

    /// Loads a map from a text that is not yet saved at this path.
    pub fn draft_with(project: &Project, path: PathBuf, text: String, read_type: ReadType) -> Result<GuiMap, Problems> {
        GuiMap::with_parents(project, parse(path, text)?, read_type)
    }

    fn with_parents(project: &Project, file: MapFile, read_type: ReadType) -> Result<GuiMap, Problems> {
        let mut chain = vec![file];
        while let Some((parent, child)) = chain.last().and_then(|file| Some((file.extend.as_ref()?, &file.source))) {
            let place = child.place(parent.span());
            let file = read(project, parent.get_ref()).map_err(|problem| problem.at(place.clone()))?;
            if chain.iter().any(|known| known.source.path == file.source.path) {
                return Err(Problem::new(format!("the map \"{parent}\" extends itself, in a circle")).at(place).into());
            }
            chain.push(file);
        }
        let path = chain[0].source.path.clone();
        let mut sizes = Vec::new();
        for file in chain.iter().rev() {
            let usable = |size: &Size| [size.width, size.height].iter().all(|side| (1..=LARGEST_SIDE).contains(side));
            sizes.push(file.size.or(sizes.last().copied()).filter(usable).ok_or_else(|| {
                Problem::new(format!("the map needs a size, of 1 to {LARGEST_SIDE} pixels a side"))
                    .at(file.source.path.as_path())
                    .help("begin the file with a line such as size = [480, 800]")
            })?);
        }
        let to = sizes[sizes.len() - 1];
        let (mut draft, mut problems) = (Draft::default(), Problems::default());
        for (file, from) in chain.into_iter().rev().zip(sizes) {
            let folder = file.source.path.parent().unwrap_or(Path::new("")).to_owned();
            draft.merge(file, &MapTransform { folder, from, to }, &mut problems);
        }
        let map = draft.finish(path, to, read_type, &mut problems);
        problems.or(map)
    }
}

fn read(project: &Project, name: &str) -> Result<MapFile, Problem> {
    let path = GuiMap::file(project, name);
    if !path.is_file() {
        let known = GuiMap::names(project);
        return Err(Problem::new(format!("the folder gui-maps has no map \"{name}\""))
            .help(choices(name, known.iter().map(String::as_str))));
    }
    let path = dunce::canonicalize(&path).map_err(|error| Problem::io("find", &path, error))?;
    let text = read_text(&path)?;
    parse(path, text)
}

fn parse(path: PathBuf, text: String) -> Result<MapFile, Problem> {
    let file: MapFile =
        toml::from_str(&text).map_err(|error| toml_problem(&path, &text, error.message(), error.span()))?;
    let breaks = text.match_indices('\n').map(|(end, _)| end).collect();
    Ok(MapFile { source: Source { path, breaks }, ..file })
}
