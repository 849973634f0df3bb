//! Splits a target such as `book.xlsx#Sheet` into its file and its sheet.

const EXTENSIONS: [&str; 4] = [".xlsx", ".xlsm", ".xls", ".ods"];

/// Splits `book.xlsx#Sheet`. A folder's name may hold a `#`, and so may a sheet's.
pub fn split_target(text: &str) -> (&str, Option<&str>) {
    let mut cuts = text.match_indices('#').map(|(at, _)| at);
    let cut = cuts.clone().find(|&at| is_workbook(&text[..at]));
    match cut.or_else(|| cuts.next().filter(|&at| at == 0 || !is_workbook(text))) {
        Some(at) => (text[..at].trim(), Some(text[at + 1..].trim()).filter(|sheet| !sheet.is_empty())),
        None => (text.trim(), None),
    }
}

pub fn is_workbook(path: &str) -> bool {
    let path = path.trim().to_lowercase();
    EXTENSIONS.iter().any(|extension| path.ends_with(extension))
}

/// Whether a text is like `book.xlsx`, `book.xlsx#Sheet` or `#Sheet`.
pub fn names_table(text: &str) -> bool {
    let (path, sheet) = split_target(text);
    is_workbook(path) || (path.is_empty() && sheet.is_some())
}
