//! Reads the cells of a workbook as the tester sees them, and writes new texts into the file without losing anything.

mod cells;
mod error;
mod format;
mod formula;
#[cfg(feature = "fuzz")]
#[doc(hidden)]
pub mod fuzz;
mod grid;
mod package;
mod patch;
mod read;
#[cfg(any(test, feature = "fuzz"))]
mod samples;
mod xml;

use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::Arc;

pub use cells::{Cell, Row, Sheet};
pub use format::Locale;
pub use grid::Stored;
pub use patch::edit::Edit;

use crate::base::{Problem, SheetRef, choices, fingerprint, name_key};
use error::{MAX_BYTES, too_large};
use formula::store::Formulas;

pub struct Workbook {
    path: PathBuf,
    bytes: Vec<u8>,
    fingerprint: String,
    sheets: Vec<Sheet>,
    formulas: Arc<Formulas>,
    layout: Option<read::layout::Layout>,
}

impl Workbook {
    /// Every place in the workbook carries `path` as it is given here.
    pub fn open(path: &Path, locale: &Locale) -> Result<Workbook, Problem> {
        if path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"~$")) {
            let problem = Problem::new("this is the lock file that Excel keeps beside an open workbook").at(path);
            return Err(problem.help("name the workbook itself, without the ~$"));
        }
        let unreadable = |error| Problem::io("read", path, error);
        if path.metadata().map_err(unreadable)?.len() > MAX_BYTES {
            return Err(too_large().at(path));
        }
        let mut bytes = Vec::new();
        std::fs::File::open(path).and_then(|file| file.take(MAX_BYTES).read_to_end(&mut bytes)).map_err(unreadable)?;
        Workbook::from_bytes(path, bytes, locale)
    }

    fn from_bytes(path: &Path, bytes: Vec<u8>, locale: &Locale) -> Result<Workbook, Problem> {
        let draft = read::read(&bytes, *locale).map_err(|damage| damage.problem(path))?;
        let shared = |(name, grid)| (Arc::new(SheetRef { book: path.into(), name }), Arc::new(grid));
        let grids: Vec<_> = draft.sheets.into_iter().map(shared).collect();
        let formulas = Arc::new(Formulas::new(draft.formulas, draft.viewer, grids.clone(), draft.names));
        let sheets = grids.into_iter().map(|(reference, grid)| Sheet { reference, grid, formulas: formulas.clone() });
        let (sheets, fingerprint) = (sheets.collect(), fingerprint(&bytes));
        Ok(Workbook { path: path.into(), bytes, fingerprint, sheets, formulas, layout: draft.layout })
    }

    /// The file as it was read.
    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    /// Whether it is of a kind that [`Workbook::patched`] writes.
    pub fn can_be_patched(&self) -> bool {
        self.layout.is_some()
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// The hash of the bytes that were read. It shows later whether the file has been edited.
    pub fn fingerprint(&self) -> &str {
        &self.fingerprint
    }

    /// In the order of their tabs.
    pub fn sheets(&self) -> &[Sheet] {
        &self.sheets
    }

    /// The problem has no place, because only the caller knows where the name was written.
    pub fn sheet(&self, name: &str) -> Result<&Sheet, Problem> {
        let exact = self.sheets.iter().find(|sheet| sheet.name() == name);
        exact.or_else(|| self.sheets.iter().find(|sheet| name_key(sheet.name()) == name_key(name))).ok_or_else(|| {
            Problem::new(format!("{} has no sheet \"{name}\"", crate::base::shown_path(&self.path)))
                .help(choices(name, self.sheets.iter().map(Sheet::name)))
        })
    }
}
