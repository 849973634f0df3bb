//! Changes a TOML file as a JSON merge patch says, and keeps its comments, its order and every other line.

use std::path::{Path, PathBuf};

use serde_json::{Map, Value as Json};
use similar::{ChangeTag, TextDiff};
use toml_edit::{Array, DocumentMut, InlineTable, Item, Key, Table, TableLike, Value};

use super::files::{read_text, toml_problem, write_unless_read_only};
use super::problem::Problem;

/// Values replace values, objects are merged, and null removes.
pub type Patch = Map<String, Json>;

pub struct TomlFile {
    pub path: PathBuf,
    document: DocumentMut,
    /// The text that it was read from.
    original: String,
}

impl TomlFile {
    /// Empty if it does not exist yet.
    pub fn open(path: &Path) -> Result<TomlFile, Problem> {
        let text = if path.exists() { read_text(path)? } else { String::new() };
        TomlFile::parse(path, &text)
    }

    fn parse(path: &Path, text: &str) -> Result<TomlFile, Problem> {
        let document = text.parse::<DocumentMut>();
        let document = document.map_err(|error| toml_problem(path, text, error.message(), error.span()))?;
        Ok(TomlFile { path: path.into(), document, original: text.into() })
    }

    /// Each line that is not changed keeps its bytes. The TOML library alone would change line ends.
    pub fn text(&self) -> String {
        let unmarked = self.original.trim_start_matches('\u{feff}');
        let (written, old): (_, Vec<&str>) = (self.document.to_string(), unmarked.split_inclusive('\n').collect());
        let (old_lines, new_lines): (Vec<&str>, Vec<&str>) = (unmarked.lines().collect(), written.lines().collect());
        let end = if self.original.contains("\r\n") { "\r\n" } else { "\n" };
        let mut text = self.original[..self.original.len() - unmarked.len()].to_owned();
        let diff = TextDiff::from_slices(&old_lines, &new_lines);
        for line in diff.iter_all_changes().filter(|line| line.tag() != ChangeTag::Delete) {
            let is_last = line.new_index() == Some(new_lines.len() - 1);
            match line.old_index().map(|index| old[index]).filter(|kept| is_last || kept.ends_with('\n')) {
                Some(kept) => text += kept,
                None => text.extend([line.value(), end]),
            }
        }
        text
    }

    pub fn plain(&self) -> Json {
        self.document.to_string().parse::<toml::Table>().map_or(Json::Null, |table| serde_json::json!(table))
    }

    /// The dotted keys that a patch changes, and at which the file holds neither the value of `was` nor the new one.
    pub fn conflicts(&self, was: &Patch, patch: &Patch) -> Vec<String> {
        conflicts(&self.plain(), was, patch)
    }

    /// Its content, with each table as a list of pairs, which keeps their order.
    pub fn pairs(&self) -> Json {
        table_pairs(self.document.as_table())
    }

    pub fn merge(&mut self, patch: &Patch) -> Result<(), Problem> {
        merge(self.document.as_table_mut(), patch, &mut Vec::new(), true).ok_or_else(|| {
            Problem::new("a list holds something that is neither a number, a text nor a table").at(self.path.as_path())
        })
    }

    /// The table at a path of keys, for a change that a patch cannot describe.
    pub fn table_mut(&mut self, path: &[impl AsRef<str>]) -> Option<&mut dyn TableLike> {
        let root: &mut dyn TableLike = self.document.as_table_mut();
        path.iter().try_fold(root, |table, key| table.get_mut(key.as_ref())?.as_table_like_mut())
    }

    /// Gives the last key of a path another name, where it stands.
    pub fn rename(&mut self, path: &[String], to: &str) -> Result<(), Problem> {
        let Some((from, parents)) = path.split_last() else { return Ok(()) };
        let Some(table) = self.table_mut(parents) else { return Ok(()) };
        if from != to && table.contains_key(to) {
            return Err(Problem::new(format!("the name \"{to}\" is taken")).help("choose another"));
        }
        let keys: Vec<Key> = table.iter().filter_map(|(name, _)| table.key(name).cloned()).collect();
        for key in keys {
            let item = table.remove(key.get()).unwrap_or_default();
            let key = if key.get() == from { Key::new(to).with_leaf_decor(key.leaf_decor().clone()) } else { key };
            table.entry_format(&key).or_insert(item);
        }
        Ok(())
    }

    pub fn save(&self) -> Result<(), Problem> {
        write_unless_read_only(&self.path, self.text().as_bytes())
    }
}

/// 5 and 5.0 count as the same.
fn is_same(one: &Json, other: &Json) -> bool {
    match (one, other) {
        (Json::Number(a), Json::Number(b)) => a.as_f64() == b.as_f64(),
        (Json::Array(a), Json::Array(b)) => a.len() == b.len() && a.iter().zip(b).all(|(a, b)| is_same(a, b)),
        (Json::Object(a), Json::Object(b)) => a.len() == b.len() && a.iter().all(|(key, a)| is_same(a, &other[key])),
        _ => one == other,
    }
}

fn conflicts(file: &Json, was: &Patch, patch: &Patch) -> Vec<String> {
    let at_key = |(key, old): (&String, &Json)| match (old, patch.get(key)) {
        (Json::Object(old), Some(Json::Object(new))) => {
            conflicts(&file[key], old, new).into_iter().map(|inner| format!("{key}.{inner}")).collect()
        }
        (_, Some(new)) if !is_same(&file[key], old) && !is_same(&file[key], new) => vec![key.clone()],
        _ => Vec::new(),
    };
    was.iter().flat_map(at_key).collect()
}

fn keys_of(item: &Item) -> Vec<String> {
    item.as_table_like().iter().flat_map(|table| table.iter()).map(|(key, _)| key.into()).collect()
}

/// Changes only the items of a list that differ, so that its comments and line breaks stay.
fn update(old: &mut Value, new: &Json) -> Option<()> {
    match (&mut *old, new) {
        (Value::Array(items), Json::Array(new)) if items.len() == new.len() => {
            return items.iter_mut().zip(new).try_for_each(|(old, new)| update(old, new));
        }
        (Value::InlineTable(table), Json::Object(new))
            if table.len() == new.len() && new.keys().all(|key| table.contains_key(key)) =>
        {
            return new.iter().try_for_each(|(key, new)| update(table.get_mut(key)?, new));
        }
        (same, _) if is_same(&value_json(same), new) => return Some(()),
        _ => {}
    }
    let decor = old.decor().clone();
    *old = new.as_f64().filter(|_| old.is_float()).map(Value::from).or_else(|| value(new))?;
    *old.decor_mut() = decor;
    Some(())
}

/// Whether a new table gets a `[header]`, as the manual writes it. The others stand in one line.
fn has_header(path: &[String]) -> bool {
    match path {
        [_] | [_, _] => true,
        [_, _, third] => third == "objects" || third == "layer",
        [_, _, third, _] => third == "layer",
        _ => false,
    }
}

fn merge(table: &mut dyn TableLike, patch: &Patch, path: &mut Vec<String>, may_have_headers: bool) -> Option<()> {
    for (key, change) in ordered(patch) {
        path.push(key.clone());
        match change {
            Json::Null => drop(table.remove(key)),
            Json::Object(inner) => {
                if !table.get(key).is_some_and(Item::is_table_like) {
                    let mut headed = Table::new();
                    headed.set_implicit(!inner.is_empty());
                    let has_header = may_have_headers && has_header(path);
                    table.insert(key, if has_header { headed.into() } else { InlineTable::new().into() });
                }
                let item = table.get_mut(key)?;
                let (is_headed, before) = (item.is_table(), keys_of(item));
                merge(item.as_table_like_mut()?, inner, path, is_headed)?;
                let has_other_keys = keys_of(item) != before;
                // The blank before its closing brace belongs to what was its last value.
                item.as_inline_table_mut()
                    .filter(|table| has_other_keys && !table.to_string().trim().contains('\n'))
                    .map(InlineTable::fmt);
            }
            other => match table.get_mut(key).and_then(Item::as_value_mut) {
                Some(old) => update(old, other)?,
                None => drop(table.insert(key, value(other)?.into())),
            },
        }
        path.pop();
    }
    Some(())
}

/// Orders the keys of a new entry: first its type, then its place, then the rest.
fn ordered(patch: &Patch) -> Vec<(&String, &Json)> {
    const FIRST: [&str; 13] =
        ["type", "kind", "robot", "camera", "port", "map", "shows", "text", "icon", "box", "keys", "from", "min"];
    let mut entries: Vec<_> = patch.iter().collect();
    entries.sort_by_key(|(key, _)| FIRST.iter().position(|first| first == key).unwrap_or(FIRST.len()));
    entries
}

fn value(json: &Json) -> Option<Value> {
    Some(match json {
        Json::Null => return None,
        Json::Bool(flag) => (*flag).into(),
        Json::Number(number) => number.as_i64().map(Value::from).or(number.as_f64().map(Value::from))?,
        Json::String(text) => text.into(),
        Json::Array(items) => {
            let mut array = items.iter().map(value).collect::<Option<Array>>()?;
            if items.len() > 1 && items.iter().all(Json::is_object) {
                array.iter_mut().for_each(|item| item.decor_mut().set_prefix("\n  "));
                array.set_trailing_comma(true);
                array.set_trailing("\n");
            }
            array.into()
        }
        Json::Object(entries) => {
            let entries = ordered(entries).into_iter().map(|(key, entry)| Some((key, value(entry)?)));
            entries.collect::<Option<InlineTable>>()?.into()
        }
    })
}

fn table_pairs(table: &dyn TableLike) -> Json {
    let item = |item: &Item| match item {
        Item::Value(value) => value_json(value),
        Item::Table(table) => table_pairs(table),
        Item::ArrayOfTables(tables) => tables.iter().map(|table| table_pairs(table)).collect(),
        Item::None => Json::Null,
    };
    serde_json::json!({ "pairs": table.iter().map(|(key, entry)| (key, item(entry))).collect::<Vec<_>>() })
}

fn value_json(value: &Value) -> Json {
    match value {
        Value::String(text) => text.value().as_str().into(),
        Value::Integer(number) => (*number.value()).into(),
        Value::Float(number) => (*number.value()).into(),
        Value::Boolean(flag) => (*flag.value()).into(),
        Value::Datetime(moment) => moment.value().to_string().into(),
        Value::Array(items) => items.iter().map(value_json).collect(),
        Value::InlineTable(table) => table_pairs(table),
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    const MAP: &str = r#"# Ours.
size = [480, 800]   # pixels

[screen.Home.objects]
# The big one.
Go    = { type = "button", box = [1, 2, 3, 4] }   # green
Title = { type = "label", box = [5, 6, 7, 8] }

[screen.Last]
shows = "Bye"
"#;

    fn merged(text: &str, patch: &Json) -> TomlFile {
        let mut file = TomlFile::parse(Path::new("map.toml"), text).unwrap();
        file.merge(patch.as_object().unwrap()).unwrap();
        file
    }

    #[test]
    fn a_change_keeps_comments_order_and_line_ends() {
        let objects =
            json!({ "Go": { "box": [9, 9, 9, 9], "secret": true }, "New \"1\"": { "text": "a", "type": "button" } });
        let expected = MAP.replace("[1, 2, 3, 4] }", "[9, 9, 9, 9], secret = true }");
        let expected = expected.replace("8] }\n", "8] }\n'New \"1\"' = { type = \"button\", text = \"a\" }\n");
        let patch = json!({ "screen": { "Home": { "objects": objects } } });
        assert_eq!(merged(MAP, &patch).text(), expected);
        assert_eq!(merged(&MAP.replace('\n', "\r\n"), &patch).text(), expected.replace('\n', "\r\n"));
    }

    #[test]
    fn one_changed_number_changes_no_other_byte() {
        let old = "\u{feff}z = -30.0\r\nat = [\n  [1.50, 2.0],  # left\r\n  [3.0, 4.0],\n]\nk = {a=1,b=2}";
        let patch = json!({ "z": -30, "at": [[1.5, 2], [3, 5]], "k": { "a": 1 } });
        assert_eq!(merged(old, &patch).text(), old.replace("4.0],\n", "5.0],\r\n"));
    }

    #[test]
    fn a_renamed_entry_keeps_its_place_and_never_replaces_another() {
        let (mut file, path) = (merged(MAP, &json!({})), ["screen", "Home", "objects", "Go"].map(String::from));
        assert!(file.rename(&path, "Title").is_err());
        file.rename(&path, "Start").unwrap();
        file.rename(&path[..2], "First").unwrap();
        assert_eq!(file.text(), MAP.replace("Go  ", "Start  ").replace("Home", "First"));
    }

    #[test]
    fn any_text_comes_back_as_it_was_given() {
        let mut rng = fastrand::Rng::with_seed(1);
        for _ in 0..500 {
            let mut text = || -> String {
                (0..rng.usize(..6)).map(|_| ['"', '\'', '\\', '\n', '.', '#', 'é', ']', '\0'][rng.usize(..9)]).collect()
            };
            let (screen, name, shown) = (text(), text(), text());
            let patch = json!({ "screen": { &screen: { "objects": { &name: { "text": shown } } } } });
            let read: toml::Table = merged(MAP, &patch).text().parse().unwrap();
            assert_eq!(read["screen"][&screen]["objects"][&name]["text"].as_str(), Some(shown.as_str()));
        }
    }
}
