//! Keeps each file as it was before and after a change of the page, so that the change can be undone and redone.
//!
//! A change is a numbered folder of the store, with `change.json` and the folders `before` and `after`. A file that has
//! no copy in one of those did not exist then.

use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use chrono::{DateTime, FixedOffset};
use serde::{Deserialize, Serialize};

use super::store::Store;
use crate::base::{Problem, Project, shown_path, write_unless_read_only};

const FOLDER: &str = "history";
/// Each holds two copies of a file, which may be a large workbook.
const KEPT_CHANGES: usize = 200;

/// A file's bytes, or None if there is no such file.
pub type Content = Option<Vec<u8>>;

#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Entry {
    pub number: u64,
    pub label: String,
    pub time: DateTime<FixedOffset>,
    /// Relative to the project, if they lie in it.
    pub files: Vec<PathBuf>,
    pub is_undone: bool,
    /// It was rolled back because it did not work, so it cannot be redone.
    pub is_refused: bool,
}

#[derive(Clone, Copy)]
enum Side {
    Before,
    After,
}

pub struct History {
    root: PathBuf,
    store: Store,
}

/// A change that is being made. The old files have been copied.
pub struct OpenChange<'a> {
    history: &'a History,
    entry: Entry,
    is_listed: bool,
}

fn content(path: &Path) -> Result<Content, Problem> {
    match std::fs::read(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
        read => read.map(Some).map_err(|error| Problem::io("read", path, error)),
    }
}

/// Writes a file, or removes it.
fn put(path: &Path, content: Option<&[u8]>) -> Result<(), Problem> {
    match content {
        Some(bytes) => write_unless_read_only(path, bytes),
        None if path.exists() => std::fs::remove_file(path).map_err(|error| Problem::io("remove", path, error)),
        None => Ok(()),
    }
}

impl History {
    pub fn of(project: &Project) -> History {
        History { root: project.root.clone(), store: Store::of(project) }
    }

    /// The newest first.
    fn numbers(&self) -> Vec<u64> {
        let folders = std::fs::read_dir(self.store.path(FOLDER)).into_iter().flatten().flatten();
        let mut numbers: Vec<u64> = folders.filter_map(|folder| folder.file_name().to_str()?.parse().ok()).collect();
        numbers.sort_by(|a, b| b.cmp(a));
        numbers
    }

    pub fn entry(&self, number: u64) -> Option<Entry> {
        self.store.read(&format!("{FOLDER}/{number}/change.json")).filter(|entry: &Entry| !entry.is_refused)
    }

    /// The newest first.
    pub fn entries(&self) -> impl Iterator<Item = Entry> {
        self.numbers().into_iter().filter_map(|number| self.entry(number))
    }

    fn list(&self, entry: &Entry) -> Result<(), Problem> {
        self.store.write(&format!("{FOLDER}/{}/change.json", entry.number), entry)
    }

    /// Each file of a change, with the path of its copy.
    fn copies(&self, entry: &Entry, side: Side) -> Vec<(PathBuf, PathBuf)> {
        let side = if matches!(side, Side::Before) { "before" } else { "after" };
        let with_copy = |(index, file): (usize, &PathBuf)| {
            let name = file.file_name().unwrap_or_default().display();
            (self.root.join(file), self.store.path(&format!("{FOLDER}/{}/{side}/{}-{name}", entry.number, index + 1)))
        };
        entry.files.iter().enumerate().map(with_copy).collect()
    }

    fn keep(&self, entry: &Entry, side: Side) -> Result<(), Problem> {
        self.copies(entry, side).iter().try_for_each(|(file, copy)| put(copy, content(file)?.as_deref()))
    }

    /// Call this before any of the files is written.
    pub fn begin(&self, label: &str, files: &[PathBuf]) -> Result<OpenChange<'_>, Problem> {
        let number = self.numbers().first().map_or(1, |newest| newest + 1);
        self.store.make_folder(&format!("{FOLDER}/{number}"))?;
        let files = files.iter().map(|file| file.strip_prefix(&self.root).unwrap_or(file).into()).collect();
        let time = chrono::Local::now().fixed_offset();
        let entry = Entry { number, label: label.into(), time, files, is_undone: false, is_refused: false };
        let change = OpenChange { history: self, entry, is_listed: false };
        self.keep(&change.entry, Side::Before).map(|()| change)
    }

    /// Lets `work` write these files. What it has changed can be undone, even if it fails halfway.
    pub fn record<T, E: From<Problem>>(
        &self,
        label: &str,
        files: &[PathBuf],
        work: impl FnOnce() -> Result<T, E>,
    ) -> Result<T, E> {
        let mut change = self.begin(label, files)?;
        let result = work();
        change.commit()?;
        result
    }

    /// What the files must hold to undo a change, or to redo one that is undone. It fails if that would lose an edit.
    pub fn reversal(&self, entry: &Entry) -> Result<Vec<(PathBuf, Content)>, Problem> {
        let (now, then) = if entry.is_undone { (Side::Before, Side::After) } else { (Side::After, Side::Before) };
        let mut writes = Vec::new();
        for ((file, expected), (_, wanted)) in self.copies(entry, now).into_iter().zip(self.copies(entry, then)) {
            let [present, expected, bytes] = [content(&file)?, content(&expected)?, content(&wanted)?];
            if expected == bytes || present == bytes {
                continue;
            }
            if present != expected {
                let copy = bytes.map(|_| format!(", or take what you need from {}", shown_path(&wanted)));
                let help = format!("first undo its later changes{}", copy.unwrap_or_default());
                return Err(Problem::new(format!("{} has been changed since then", shown_path(&file))).help(help));
            }
            writes.push((file, bytes));
        }
        Ok(writes)
    }

    /// Undoes a change, or redoes one that is undone.
    pub fn reverse(&self, entry: &Entry) -> Result<(), Problem> {
        self.reversal(entry)?.iter().try_for_each(|(file, bytes)| put(file, bytes.as_deref()))?;
        self.list(&Entry { is_undone: !entry.is_undone, ..entry.clone() })
    }
}

impl OpenChange<'_> {
    /// Notes what the files hold now. It may be called again after further writes.
    pub fn commit(&mut self) -> Result<(), Problem> {
        let OpenChange { history, entry, is_listed } = self;
        let differs = |(file, copy): &(PathBuf, PathBuf)| content(file) != content(copy);
        if *is_listed || history.copies(entry, Side::Before).iter().any(differs) {
            *is_listed = true;
            history.keep(entry, Side::After)?;
            history.list(entry)?;
            history
                .numbers()
                .iter()
                .skip(KEPT_CHANGES)
                .for_each(|old| history.store.remove(&format!("{FOLDER}/{old}")));
        }
        Ok(())
    }

    /// Puts the old files back. The copies stay, since someone may have edited a file meanwhile.
    pub fn roll_back(mut self) -> Result<(), Problem> {
        self.entry.is_refused = true;
        self.commit()?;
        if self.is_listed { self.history.reverse(&self.entry) } else { Ok(()) }
    }
}

impl Drop for OpenChange<'_> {
    fn drop(&mut self) {
        if !self.is_listed {
            self.history.store.remove(&format!("{FOLDER}/{}", self.entry.number));
        }
    }
}
