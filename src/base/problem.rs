//! Defines a problem, which says what is wrong, where, and what to try.

use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::problem_kind::ProblemKind;

#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub struct SheetRef {
    pub book: PathBuf,
    pub name: String,
}

/// Rows and columns count from 0. Shown as `Sheet!C7`.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub struct CellRef {
    pub sheet: Arc<SheetRef>,
    pub row: u32,
    pub column: u16,
}

impl CellRef {
    /// As in `C7`.
    pub fn address(&self) -> String {
        rust_xlsxwriter::utility::row_col_to_cell(self.row, self.column)
    }
}

impl fmt::Display for CellRef {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}!{}", self.sheet.name, self.address())
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Place {
    File(PathBuf),
    /// Lines count from 1.
    Line(PathBuf, usize),
    Sheet(Arc<SheetRef>),
    Cell(CellRef),
}

impl Place {
    /// The line of a file's text in which this byte stands.
    pub fn in_text(path: &Path, text: &str, offset: usize) -> Place {
        Place::Line(path.into(), 1 + text.bytes().take(offset).filter(|&byte| byte == b'\n').count())
    }
}

impl From<CellRef> for Place {
    fn from(cell: CellRef) -> Place {
        Place::Cell(cell)
    }
}

impl From<&Path> for Place {
    fn from(path: &Path) -> Place {
        Place::File(path.into())
    }
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Place::File(path) => write!(f, "{}", shown_path(path)),
            Place::Line(path, line) => write!(f, "{}, line {line}", shown_path(path)),
            Place::Sheet(sheet) => write!(f, "{}, sheet {}", shown_path(&sheet.book), sheet.name),
            Place::Cell(cell) => write!(f, "{}, cell {}", Place::Sheet(cell.sheet.clone()), cell.address()),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Problem {
    pub message: String,
    pub place: Option<Place>,
    pub help: Option<String>,
    #[serde(skip)]
    pub kind: ProblemKind,
}

impl Problem {
    /// The remedy for a Windows path between TOML's double quotes, where `\l` is an error and `\f` a form feed.
    pub const BACKSLASH: &str = "write / for \\ in a path, or put the path in 'single quotes'";

    pub fn new(message: impl Into<String>) -> Problem {
        Problem { message: message.into(), place: None, help: None, kind: ProblemKind::Input }
    }

    /// A file that could not be read or written: `Problem::io("read", path, error)`.
    pub fn io(verb: &str, path: &Path, error: impl fmt::Display) -> Problem {
        Problem::new(format!("cannot {verb} {}: {error}", shown_path(path))).at(path).of_kind(ProblemKind::Io)
    }

    pub fn of_kind(self, kind: ProblemKind) -> Problem {
        Problem { kind, ..self }
    }

    /// Gives the problem its place, unless it knows a closer one already.
    pub fn at(mut self, place: impl Into<Place>) -> Problem {
        self.place.get_or_insert_with(|| place.into());
        self
    }

    /// Its message and its help, for a report that shows the place by itself.
    pub fn in_one_line(&self) -> String {
        self.help.as_ref().map_or(self.message.clone(), |help| format!("{} ({help})", self.message))
    }

    pub fn help(mut self, help: impl Into<String>) -> Problem {
        self.help = Some(help.into());
        self
    }
}

impl fmt::Display for Problem {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}", self.message)?;
        if let Some(place) = &self.place {
            write!(f, "\n  --> {place}")?;
        }
        if let Some(help) = &self.help {
            write!(f, "\n  help: {help}")?;
        }
        Ok(())
    }
}

impl std::error::Error for Problem {}

/// Everything that is wrong with an input, so that the user can fix it all at once.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Problems(pub Vec<Problem>);

impl Problems {
    pub fn drop_repeats(&mut self) {
        let mut known = std::collections::HashSet::new();
        self.0.retain(|problem| known.insert(problem.clone()));
    }

    /// The value, or nothing and one more problem.
    pub fn note<T>(&mut self, result: Result<T, impl Into<Problems>>) -> Option<T> {
        result.map_err(|problems| self.0.extend(problems.into().0)).ok()
    }

    /// The value, if there is no problem.
    pub fn or<T>(self, value: T) -> Result<T, Problems> {
        if self.0.is_empty() { Ok(value) } else { Err(self) }
    }
}

impl From<Problem> for Problems {
    fn from(problem: Problem) -> Problems {
        Problems(vec![problem])
    }
}

/// A path as messages show it: relative to the current folder, where it lies below that.
pub fn shown_path(path: &Path) -> String {
    let here = std::env::current_dir().unwrap_or_default();
    path.strip_prefix(here).ok().filter(|rest| rest != &Path::new("")).unwrap_or(path).display().to_string()
}
