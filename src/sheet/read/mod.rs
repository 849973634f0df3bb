//! Reads the sheets of a workbook from its bytes. The content decides the file's format, whatever its name says.

mod conditional;
mod draft;
mod fonts;
pub mod layout;
mod ods;
#[cfg(test)]
mod tests;
mod xls;
mod xls_texts;
pub mod xlsx;

use std::collections::HashMap;

use super::error::{MAX_BYTES, ReadError};
use super::format::Locale;
use super::format::locale::Viewer;
use super::grid::Grid;
use super::package::Package;
use crate::base::Problem;
use draft::{SAVE_AS_XLSX, WorkbookDraft};

pub fn read(bytes: &[u8], locale: Locale) -> Result<WorkbookDraft, ReadError> {
    let mut draft = WorkbookDraft {
        viewer: Viewer { locale, from_1904: false },
        sheets: Vec::new(),
        formulas: Vec::new(),
        names: HashMap::new(),
        layout: None,
        grid: Grid::default(),
        cells: 0,
    };
    if bytes.starts_with(b"\xd0\xcf\x11\xe0") {
        xls::read(bytes, &mut draft)?;
    } else if bytes.starts_with(b"PK") {
        let mut package = Package::open(bytes)?;
        if package.unzipped_size()? > MAX_BYTES {
            return Err(super::error::too_large().into());
        }
        match package.has("content.xml") {
            true => ods::read(&mut package, &mut draft)?,
            false => xlsx::read(bytes, &mut package, &mut draft)?,
        }
    } else {
        return Err(match bytes {
            [] => Problem::new("the file is empty").help("copy it again, or take it from a backup"),
            _ if bytes.starts_with(b"version https://git-lfs") => {
                Problem::new("this is only Git LFS's pointer to the workbook").help("run `git lfs pull`")
            }
            _ => Problem::new("this is not a workbook; it may be text, such as CSV or HTML").help(SAVE_AS_XLSX),
        }
        .into());
    }
    Ok(draft)
}
