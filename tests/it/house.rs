//! The shape of the code and of the manual.

use std::path::{Path, PathBuf};

use regex::Regex;

/// From the bottom up. A module may import only from the layers before its own.
const LAYERS: [&[&str]; 12] = [
    &["base"],
    &["vision", "sheet", "gui_map", "journal"],
    &["sim"],
    &["rig"],
    &["device"],
    &["wrappers"],
    &["plan"],
    &["runner"],
    &["model"],
    &["report", "writeback"],
    &["teach"],
    &["cli"],
];

fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
}

fn files(folder: &Path, extension: &str) -> Vec<PathBuf> {
    let paths = std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let all = paths.flat_map(|path| if path.is_dir() { files(&path, extension) } else { vec![path] });
    all.filter(|path| path.extension().is_some_and(|kind| kind == extension)).collect()
}

#[test]
fn imports_point_only_down_the_layers() {
    let layer = |module: &str| LAYERS.iter().position(|layer| layer.contains(&module));
    let (import, word) = (Regex::new(r"\bcrate::(\{[^;]*|\w+)").unwrap(), Regex::new(r"\w+").unwrap());
    let source = root().join("src");
    let mut count = 0;
    for file in files(&source, "rs").into_iter().filter(|file| file.parent() != Some(&source)) {
        let own = file.strip_prefix(&source).unwrap().iter().next().unwrap().to_str().unwrap();
        let own_layer = layer(own).unwrap_or_else(|| panic!("the module {own} has no layer"));
        let text = std::fs::read_to_string(&file).unwrap();
        let named = import.find_iter(&text).flat_map(|path| word.find_iter(path.as_str())).map(|name| name.as_str());
        for (name, its_layer) in named.filter_map(|name| Some((name, layer(name)?))) {
            let sees_past_events =
                ["report", "writeback"].contains(&own) && ["rig", "device", "plan", "runner", "model"].contains(&name);
            let allowed = name == own || its_layer < own_layer && !sees_past_events;
            assert!(allowed, "{} imports {name}", file.display());
            count += 1;
        }
    }
    assert!(count > 100, "only {count} imports were found");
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
