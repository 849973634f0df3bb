//! Applies the teach page's changes to a GUI map, and saves its icons and glyphs.

use std::path::Path;
use std::sync::Arc;

use image::imageops::{FilterType, resize};
use serde::Deserialize;
use serde_json::{Value as Json, json};

use super::setup::Setup;
use super::toml_patch::{Patch, TomlFile};
use super::{Answer, workbooks};
use crate::base::{Problem, Problems, Project, Rect, read_toml, write_new};
use crate::gui_map::GuiMap;
use crate::vision::{Glyphs, Icon, Picture};

#[derive(Deserialize)]
pub struct Change {
    /// The path of an entry, and its new name. The renaming is done before the patch.
    rename: Option<(Vec<String>, String)>,
    patch: Patch,
}

/// The content of a map's file and of those that it extends, its own first.
pub fn described(project: &Project, name: &str) -> Result<Json, Problems> {
    #[derive(Deserialize)]
    struct Parent {
        #[serde(alias = "extends")]
        extend: Option<String>,
    }
    // Loading has made sure that the chain ends.
    let (map, mut files, mut next) = (GuiMap::load(project, name)?, Vec::new(), Some(name.to_owned()));
    while let Some(path) = next.map(|name| GuiMap::file(project, &name)) {
        files.push(TomlFile::open(&path)?.pairs());
        next = read_toml::<Parent>(&path)?.extend;
    }
    Ok(json!({ "name": name, "size": map.size, "files": files }))
}

/// The map's file after a change, not yet saved, and the map that it would be.
pub fn changed(setup: &Setup, change: &Change) -> Answer<(TomlFile, Arc<GuiMap>)> {
    let mut file = TomlFile::open(&setup.map()?.path)?;
    change.rename.iter().try_for_each(|(path, to)| file.rename(path, to))?;
    file.merge(&change.patch)?;
    let map = GuiMap::draft(&setup.project, file.path.clone(), file.text())?;
    Ok((file, map.into()))
}

/// Refuses only new mistakes, so that the tester can fix the old ones one by one.
pub fn validate(setup: &Setup, map: &GuiMap) -> Answer<()> {
    let wrappers = setup.wrappers()?;
    let [old, mut new] = [&*setup.map()?, map].map(|map| wrappers.validate(map).err().unwrap_or_default());
    new.0.retain(|problem| old.0.iter().all(|known| known.message != problem.message));
    Ok(new.or(())?)
}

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

/// Saves a part of the screen beside the map, never over another icon. Gives its path as the map writes it.
pub fn cut_icon(setup: &Setup, picture: &Picture, name: &str, area: Rect) -> Answer<String> {
    validate_area(picture, area)?;
    let (folder, stem) = (map_folder(setup)?, file_name(name));
    let numbered = (2..).map(|number| format!("icons/{stem}-{number}.png"));
    let is_free = |name: &String| !folder.join(name).exists();
    let name = std::iter::once(format!("icons/{stem}.png")).chain(numbered).find(is_free).unwrap_or_default();
    let (path, crop) = (folder.join(&name), picture.crop(area).image);
    let icon = resize(&crop, area.width.round() as u32, area.height.round() as u32, FilterType::CatmullRom);
    let mut png = std::io::Cursor::new(Vec::new());
    icon.write_to(&mut png, image::ImageFormat::Png).map_err(|error| Problem::io("write", &path, error))?;
    write_new(&path, png.get_ref())?;
    Icon::load(&path, 1.0).inspect_err(|_| _ = std::fs::remove_file(&path))?;
    Ok(name)
}

/// Adds what a display shows now to a folder of glyphs. Gives the folder, and all the glyphs that it knows.
pub fn teach_glyphs(setup: &Setup, picture: &Picture, folder: &str, area: Rect, text: &str) -> Answer {
    validate_area(picture, area)?;
    let maps = map_folder(setup)?;
    let is_taught = workbooks::inside(folder).is_ok_and(|folder| Glyphs::load(&maps.join(folder)).is_ok());
    let folder = if is_taught { folder.into() } else { format!("glyphs/{}", file_name(folder)) };
    let glyphs = Glyphs::teach(&maps.join(&folder), picture, area, text)?;
    Ok(json!({ "folder": folder, "alphabet": glyphs.alphabet() }))
}

fn map_folder(setup: &Setup) -> Answer<std::path::PathBuf> {
    Ok(setup.map()?.path.parent().unwrap_or(Path::new("")).into())
}
