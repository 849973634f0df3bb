//! Checks the imports of the source and the links of the manual.

use std::path::{Path, PathBuf};

use regex::Regex;

use crate::imports::{ImportGraph, find_cycle, import_graph};

fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
}

fn files(folder: &Path, extension: &str) -> Vec<PathBuf> {
    let paths = std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let all = paths.flat_map(|path| if path.is_dir() { files(&path, extension) } else { vec![path] });
    all.filter(|path| path.extension().is_some_and(|kind| kind == extension)).collect()
}

fn source_imports() -> ImportGraph {
    let source = root().join("src");
    let modules = files(&source, "rs").into_iter().filter(|file| !file.ends_with("main.rs")).map(|file| {
        let path = file.strip_prefix(&source).unwrap().with_extension("");
        let parts = path.iter().flat_map(|part| part.to_str()).filter(|part| !["mod", "lib"].contains(part));
        (parts.collect::<Vec<_>>().join("::"), std::fs::read_to_string(file).unwrap())
    });
    import_graph(modules.collect())
}

fn top_level(module: &str) -> &str {
    module.split("::").next().unwrap()
}

/// The rows of the table in `docs/architecture.md`, from the top.
fn layers() -> Vec<Vec<&'static str>> {
    let lines = include_str!("../../docs/architecture.md").lines().skip_while(|line| !line.starts_with("| Module"));
    let rows = lines.skip(2).map_while(|row| row.split('|').nth(1));
    rows.map(|modules| modules.split('`').skip(1).step_by(2).collect()).collect()
}

/// What the layers alone would allow.
fn is_barred(module: &str, imported: &str) -> bool {
    let sees_past_events = !["base", "journal", "sheet", "vision"].contains(&imported);
    // No verdict can then peek at the simulator's state.
    imported == "sim" && module != "rig" || ["report", "writeback"].contains(&module) && sees_past_events
}

#[test]
fn imports_point_only_down_the_layers() {
    let layers = layers();
    let layer = |module: &str| layers.iter().position(|layer| layer.contains(&module));
    let mut count = 0;
    for (module, imported) in source_imports().into_iter().filter(|(module, _)| !module.is_empty()) {
        let own = top_level(&module);
        let own_layer = layer(own).unwrap_or_else(|| panic!("the module {own} has no layer"));
        for name in imported.iter().map(|other| top_level(other)).filter(|name| *name != own) {
            assert!(layer(name) > Some(own_layer) && !is_barred(own, name), "{module} imports {name}");
            count += 1;
        }
    }
    assert!(count > 100, "only {count} imports were found");
}

#[test]
fn no_files_import_each_other_in_a_cycle() {
    assert_eq!(find_cycle(&source_imports()), None);
}

#[test]
fn an_import_is_seen_however_it_is_written() {
    let source = [
        ("a", "mod x; mod y; pub use x::X; fn f() { y::g(); }"),
        ("a::x", "use crate::{b::{self, B as C},\n c};"),
        ("a::y", "use super::X; fn g() { super::super::d::h() } // crate::b\n pub(in crate::a) struct Y;"),
        ("b", "pub struct B;"),
        ("c", "use crate::a::X;"),
        ("d", "#[cfg(test)]\nmod tests {\n use crate::a; }"),
    ];
    let graph = import_graph(source.map(|(module, code)| (module.into(), code.into())).into());
    let imported = |module: &str| graph[module].iter().map(String::as_str).collect::<Vec<_>>();
    assert_eq!(imported("a"), ["a::y"]);
    assert_eq!(imported("a::x"), ["b", "c"]);
    assert_eq!(imported("a::y"), ["a::x", "d"]);
    assert_eq!(imported("d"), [""; 0]);
    assert_eq!(find_cycle(&graph).unwrap(), ["a::x", "c", "a::x"]);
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
