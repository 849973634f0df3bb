//! Cuts icons and teaches glyphs for an object that is being edited. They wait in the store, and move beside the map
//! only when the object is saved.

use std::path::{Path, PathBuf};

use image::imageops::{FilterType, resize};
use serde_json::{Value as Json, json};

use super::refusal::Answer;
use super::setup::Setup;
use super::store::Store;
use super::workbooks::{files_below, inside};
use crate::base::{Patch, Problem, Rect, write_new, write_unless_read_only};
use crate::vision::{Glyphs, Icon, Picture};

/// Its files have the paths that they will have beside the map.
const WAITING: &str = "unsaved/pictures";

/// A name that is valid on every file system.
fn file_name(name: &str) -> String {
    let words = name.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
    let name: String = words.collect::<Vec<_>>().join("-").to_lowercase().chars().take(60).collect();
    if name.is_empty() { "unnamed".into() } else { name }
}

fn validate_area(picture: &Picture, area: Rect) -> Result<(), Problem> {
    let fits = area.width >= 4.0 && area.height >= 4.0 && picture.area.grown(1.0).contains(area);
    if fits { Ok(()) } else { Err(Problem::new("the box is too small, or not on the screen")) }
}

fn map_folder(setup: &Setup) -> Answer<PathBuf> {
    Ok(setup.map()?.path.parent().unwrap_or(Path::new("")).into())
}

/// A path in the store that is free there and beside the map. `path_for` makes one from a file's name.
fn free_path(setup: &Setup, name: &str, path_for: impl Fn(&str) -> String) -> Answer<PathBuf> {
    let (waiting, maps, stem) = (Store::of(&setup.project).make_folder(WAITING)?, map_folder(setup)?, file_name(name));
    let numbered = (2..).map(|number| path_for(&format!("{stem}-{number}")));
    let is_free = |path: &String| !maps.join(path).exists() && !waiting.join(path).exists();
    Ok(waiting.join(std::iter::once(path_for(&stem)).chain(numbered).find(is_free).unwrap_or_default()))
}

/// Gives the path that the object's entry is to hold.
pub fn cut_icon(setup: &Setup, picture: &Picture, name: &str, area: Rect) -> Answer {
    validate_area(picture, area)?;
    let (path, crop) = (free_path(setup, name, |stem| format!("icons/{stem}.png"))?, picture.crop(area).image);
    let icon = resize(&crop, area.width.round() as u32, area.height.round() as u32, FilterType::CatmullRom);
    let mut png = std::io::Cursor::new(Vec::new());
    icon.write_to(&mut png, image::ImageFormat::Png).map_err(|error| Problem::io("write", &path, error))?;
    write_new(&path, png.get_ref())?;
    Icon::load(&path, 1.0).map_err(|problem| Problem { place: None, ..problem })?;
    Ok(path.to_string_lossy().into())
}

/// The folder in which an object's glyphs are taught: a new one, or a copy of the one that it has.
pub fn glyph_folder(setup: &Setup, name: &str, own: Option<&str>) -> Answer<PathBuf> {
    let Some(own) = own else { return free_path(setup, name, |stem| format!("glyphs/{stem}")) };
    let waiting = Store::of(&setup.project).make_folder(WAITING)?;
    if let Ok(rest) = Path::new(own).strip_prefix(&waiting) {
        return Ok(waiting.join(inside(&rest.to_string_lossy())?));
    }
    let copy = waiting.join(inside(own)?);
    _ = std::fs::remove_dir_all(&copy);
    contents(&map_folder(setup)?.join(own), &copy)?
        .iter()
        .try_for_each(|(path, bytes)| write_unless_read_only(path, bytes))?;
    Ok(copy)
}

/// Adds what a display shows now to a folder of glyphs. Gives the folder, and all the glyphs that it knows.
pub fn teach_glyphs(folder: &Path, picture: &Picture, area: Rect, text: &str) -> Answer {
    validate_area(picture, area)?;
    let glyphs = Glyphs::teach(folder, picture, area, text)?;
    Ok(json!({ "folder": folder.to_string_lossy(), "alphabet": glyphs.alphabet() }))
}

/// The bytes of a file, or of each file in a folder, with the path that it would have at `to`.
fn contents(from: &Path, to: &Path) -> Result<Vec<(PathBuf, Vec<u8>)>, Problem> {
    let read = |path: &Path| std::fs::read(path).map_err(|error| Problem::io("read", path, error));
    if !from.is_dir() {
        return Ok(vec![(to.into(), read(from)?)]);
    }
    files_below(from).iter().map(|name| Ok((to.join(name), read(&from.join(name))?))).collect()
}

/// Makes a patch name the waiting pictures by their paths beside the map. Returns the files to write there.
pub fn adopt(setup: &Setup, patch: &mut Patch) -> Answer<Vec<(PathBuf, Vec<u8>)>> {
    let (waiting, maps) = (Store::of(&setup.project).path(WAITING), map_folder(setup)?);
    let (mut files, mut values) = (Vec::new(), patch.values_mut().collect::<Vec<_>>());
    while let Some(value) = values.pop() {
        match value {
            Json::Array(items) => values.extend(items),
            Json::Object(entries) => values.extend(entries.values_mut()),
            Json::String(text) => {
                let Ok(rest) = Path::new(text).strip_prefix(&waiting) else { continue };
                let rest = rest.to_string_lossy().replace('\\', "/");
                files.extend(contents(Path::new(text), &maps.join(inside(&rest)?))?);
                *text = rest;
            }
            _ => {}
        }
    }
    Ok(files)
}

pub fn discard(setup: &Setup) {
    Store::of(&setup.project).remove(WAITING);
}
