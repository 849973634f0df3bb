//! Finds which source files import from which. A re-export counts for the file that defines the item.

use std::collections::{BTreeMap, BTreeSet};

use regex::Regex;

/// Modules are named by their path, such as `rig::robot`. The crate's root has the empty name.
pub type ImportGraph = BTreeMap<String, BTreeSet<String>>;

/// Takes the code of each module. Comments and inline unit tests do not count.
pub fn import_graph(modules: BTreeMap<String, String>) -> ImportGraph {
    let ignored = Regex::new(r"//.*|pub\(in [\w:]+\)|(?s)#\[cfg\(test\)\]\nmod tests \{.*").unwrap();
    let statement = Regex::new(r"(\bpub(?:\(\w+\))? )?\buse ([\w\s:{},*]+);").unwrap();
    let inline_path = Regex::new(r"\w+(::\w+)+").unwrap();
    let mut names = Names { modules: modules.keys().cloned().collect(), imported: BTreeMap::new() };
    let mut paths = Vec::new();
    for (module, code) in &modules {
        let code = ignored.replace_all(code, "");
        let mut own = Vec::new();
        for found in statement.captures_iter(&code) {
            for entry in flatten(&found[2]) {
                let path = entry.split(" as ").next().unwrap().trim_end_matches("::self");
                let name = entry.trim_end_matches("::self").rsplit([' ', ':']).next().unwrap();
                names.imported.insert(join(module, name), path.to_string());
                own.extend(found.get(1).is_none().then(|| path.to_string()));
            }
        }
        own.extend(inline_path.find_iter(&statement.replace_all(&code, "")).map(|path| path.as_str().to_string()));
        paths.push((module, own));
    }
    let resolved = paths.into_iter().map(|(module, own)| {
        let others = own.iter().filter_map(|path| names.definer(module, path)).filter(|other| other != module);
        (module.clone(), others.collect())
    });
    resolved.collect()
}

/// The modules of one cycle, with the first repeated at the end.
pub fn find_cycle(graph: &ImportGraph) -> Option<Vec<String>> {
    let mut left = graph.clone();
    while let Some(leaf) = left.keys().find(|module| !left[*module].iter().any(|it| left.contains_key(it))).cloned() {
        left.remove(&leaf);
    }
    // Every module that is left imports another that is left, so any path through them repeats itself.
    let mut path = vec![left.keys().next()?.clone()];
    loop {
        let next = left[path.last()?].iter().find(|other| left.contains_key(*other))?;
        let repeated = path.iter().position(|module| module == next);
        path.push(next.clone());
        if let Some(start) = repeated {
            return Some(path.split_off(start));
        }
    }
}

struct Names {
    modules: BTreeSet<String>,
    /// For each name that a module imports, the path as it is written there.
    imported: BTreeMap<String, String>,
}

impl Names {
    /// The module that defines what a path in `from` names. None for another crate's item.
    fn definer(&self, from: &str, path: &str) -> Option<String> {
        let mut module = from.to_string();
        for (index, name) in path.split("::").enumerate() {
            let member = join(&module, name);
            module = match name {
                "crate" => String::new(),
                "self" => module,
                "super" => module.rsplit_once("::").map_or("", |(parent, _)| parent).to_string(),
                _ if self.modules.contains(&member) => member,
                _ if index == 0 => return None,
                _ => return self.imported.get(&member).map_or(Some(module.clone()), |it| self.definer(&module, it)),
            };
        }
        Some(module)
    }
}

fn join(module: &str, name: &str) -> String {
    if module.is_empty() { name.into() } else { format!("{module}::{name}") }
}

/// Turns `a::{b, c::d}` into `a::b` and `a::c::d`.
fn flatten(tree: &str) -> Vec<String> {
    let (mut prefixes, mut current, mut paths) = (vec![String::new()], String::new(), Vec::new());
    for character in tree.chars().chain([',']) {
        if !"{,}".contains(character) {
            current.push(character);
            continue;
        }
        let rest = std::mem::take(&mut current);
        let path = format!("{}{}", prefixes.last().unwrap(), rest.trim());
        match character {
            '{' => prefixes.push(path),
            _ if !rest.trim().is_empty() => paths.push(path),
            _ => {}
        }
        if character == '}' {
            prefixes.pop();
        }
    }
    paths
}
