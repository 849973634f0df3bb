//! The shape of the code and of the manual.

use std::path::{Path, PathBuf};

use regex::Regex;

fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
}

fn files(folder: &Path, extension: &str) -> Vec<PathBuf> {
    let paths = std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let all = paths.flat_map(|path| if path.is_dir() { files(&path, extension) } else { vec![path] });
    all.filter(|path| path.extension().is_some_and(|kind| kind == extension)).collect()
}

/// The rows of the table in `docs/architecture.md`, from the top.
fn layers() -> Vec<Vec<&'static str>> {
    let lines = include_str!("../../docs/architecture.md").lines().skip_while(|line| !line.starts_with("| Module"));
    let rows = lines.skip(2).map_while(|row| row.split('|').nth(1));
    rows.map(|modules| modules.split('`').skip(1).step_by(2).collect()).collect()
}

/// The first names of the paths that leave a module by way of the crate's root. `depth` is 1 for `src/NAME/mod.rs`.
fn imports(code: &str, depth: usize) -> Vec<&str> {
    let path = Regex::new(&format!(r"(?:\bcrate::|(?:\bsuper::){{{depth},}})(\{{[^;]*|\w+)")).unwrap();
    let word = Regex::new(r"\w+").unwrap();
    let rests = path.captures_iter(code).map(|found| found.get(1).unwrap().as_str());
    rests.flat_map(|rest| word.find_iter(rest)).map(|name| name.as_str()).collect()
}

/// What the layers alone would allow.
fn is_barred(module: &str, imported: &str) -> bool {
    let sees_past_events = !["base", "journal", "sheet", "vision"].contains(&imported);
    // No verdict can then peek at the simulator's state.
    imported == "sim" && module != "rig" || ["report", "writeback"].contains(&module) && sees_past_events
}

#[test]
fn imports_point_only_down_the_layers() {
    let (layers, source) = (layers(), root().join("src"));
    let layer = |module: &str| layers.iter().position(|layer| layer.contains(&module));
    let mut count = 0;
    for file in files(&source, "rs").into_iter().filter(|file| file.parent() != Some(&source)) {
        let parts: Vec<&str> = file.strip_prefix(&source).unwrap().iter().flat_map(|part| part.to_str()).collect();
        let (own, depth) = (parts[0], parts.len() - usize::from(file.ends_with("mod.rs")));
        let own_layer = layer(own).unwrap_or_else(|| panic!("the module {own} has no layer"));
        let code = std::fs::read_to_string(&file).unwrap();
        for (name, its_layer) in imports(&code, depth).into_iter().filter_map(|name| Some((name, layer(name)?))) {
            assert!(name == own || its_layer > own_layer && !is_barred(own, name), "{} imports {name}", file.display());
            count += 1;
        }
    }
    assert!(count > 100, "only {count} imports were found");
}

#[test]
fn an_import_is_seen_however_it_is_written() {
    let code = "use crate::{rig::Rig,\n sim}; use super::super::cli; use super::report; crate::plan::texts_of(sheet)";
    assert_eq!(imports(code, 2), ["rig", "Rig", "sim", "cli", "plan"]);
}

#[test]
fn every_link_in_the_manual_leads_somewhere() {
    let link = Regex::new(r"\]\(([^):#]*)(?:#([^)]*))?\)").unwrap();
    let anchor = |heading: &str| {
        heading
            .trim_start_matches('#')
            .trim()
            .to_lowercase()
            .replace(' ', "-")
            .replace(|c: char| !c.is_alphanumeric() && c != '-', "")
    };
    for page in files(&root().join("docs"), "md").into_iter().chain([root().join("README.md")]) {
        for found in link.captures_iter(&std::fs::read_to_string(&page).unwrap()) {
            let target = if found[1].is_empty() { page.clone() } else { page.with_file_name(&found[1]) };
            assert!(target.exists(), "{}: {}", page.display(), &found[0]);
            if let Some(wanted) = found.get(2) {
                let text = std::fs::read_to_string(&target).unwrap();
                let mut headings = text.lines().filter(|line| line.starts_with('#'));
                assert!(
                    headings.any(|heading| anchor(heading) == wanted.as_str()),
                    "{}: {}",
                    page.display(),
                    &found[0]
                );
            }
        }
    }
}
