//! Replaces one workbook by its patched copy, and keeps the old file.

use std::collections::HashMap;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use super::old_files::keep_old;
use super::pictures;
use super::run::{CapturedRun, LIST, Written, unwritten};
use crate::base::{Place, Problem, counted, shown_path, write_atomically, write_atomically_if};
use crate::journal::CapturedBlock;
use crate::sheet::{Edit, Workbook};

/// Tells why captures could not be written to this workbook now. A run warns of that before it starts.
pub fn obstacle(book: &Path) -> Option<Problem> {
    let only_listed = |why: &str| Problem::new(format!("the workbook {why}, so its changes are only listed")).at(book);
    if book.extension().is_some_and(|kind| kind.eq_ignore_ascii_case("xls") || kind.eq_ignore_ascii_case("ods")) {
        return Some(other_kind(book));
    }
    if let Some((program, help)) = open_in(book) {
        return Some(only_listed(&format!("is open in {program}")).help(help));
    }
    // A rename needs only the folder's permission, so the file's own permission is checked here.
    if book.metadata().is_ok_and(|file| file.permissions().readonly()) {
        return Some(only_listed("is read-only").help("allow writing to it"));
    }
    let folder = dunce::canonicalize(book).ok().and_then(|book| Some(book.parent()?.to_owned()));
    if folder
        .and_then(|folder| tempfile::tempfile_in(folder).err())
        .is_some_and(|it| it.kind() == ErrorKind::PermissionDenied)
    {
        return Some(only_listed("is in a read-only folder").help("allow writing to the folder"));
    }
    let refusal = std::fs::File::options().append(true).open(book).err()?;
    Some(only_listed(&format!("cannot be written ({refusal})")).help("close it in other programs, and allow writing"))
}

pub(super) fn other_kind(book: &Path) -> Problem {
    Problem::new("tapsheet writes only .xlsx and .xlsm files, so this workbook's changes are only listed")
        .at(book)
        .help(format!("copy them from {LIST}, or save the workbook as .xlsx and generate again"))
}

/// The program whose lock file lies beside a workbook, and what to do. Such a file can outlive a crash.
pub fn open_in(book: &Path) -> Option<(&'static str, String)> {
    let names = [Some(book.to_path_buf()), dunce::canonicalize(book).ok()].into_iter().flatten();
    let mut locks = names.flat_map(|path| {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        [("Excel", format!("~${name}")), ("LibreOffice", format!(".~lock.{name}#"))]
            .map(|(program, lock)| (program, path.with_file_name(lock)))
    });
    let (program, lock) = locks.find(|(_, lock)| lock.exists())?;
    Some((program, format!("close it (if it is not open, delete {})", shown_path(&lock))))
}

/// Writes each block whose cells the patcher all accepts.
pub(super) fn write(run: &CapturedRun, book: &Workbook, mut blocks: Vec<CapturedBlock>, written: &mut Written) {
    while !blocks.is_empty() {
        let captures = || blocks.iter().flat_map(|block| &block.cells);
        let edits: Vec<Edit> = (captures().filter(|capture| capture.new != capture.old))
            .map(|capture| Edit { cell: capture.cell.clone(), text: capture.new.clone() })
            .collect();
        if edits.is_empty() {
            return captures().for_each(|capture| pictures::approve(run, capture, written));
        }
        let problems = match book.patched(&edits) {
            Ok(bytes) => {
                // CI publishes the run's folder, so a workbook with a password must not be copied there.
                let folder =
                    if run.info.workbooks_hold_secrets { backup_folder(book.path()) } else { Ok(run.folder.into()) };
                return match folder.and_then(|folder| replace(&folder, book, &bytes)) {
                    Ok(old) => {
                        let (cells, path) = (counted(edits.len() as u64, "cell"), shown_path(book.path()));
                        written.lines.push(format!("Wrote {cells} to {path}; the old file is {}", shown_path(&old)));
                        captures().for_each(|capture| pictures::approve(run, capture, written));
                    }
                    Err(problem) => written.failed.push(run.kept(problem)),
                };
            }
            Err(problems) => problems.0,
        };
        let refused: HashMap<_, _> = problems.iter().map(|problem| (&problem.place, problem)).collect();
        let count = blocks.len();
        blocks.retain(|block| {
            let why = block.cells.iter().find_map(|capture| refused.get(&Some(Place::Cell(capture.cell.clone()))));
            written.failed.extend(why.map(|&why| run.kept(unwritten(block, why.clone()))));
            why.is_none()
        });
        if blocks.len() == count {
            return written.failed.extend(problems.into_iter().map(|problem| run.kept(problem)));
        }
    }
}

/// Makes the folder beside a workbook that keeps its old versions. Git ignores it.
pub fn backup_folder(book: &Path) -> Result<PathBuf, Problem> {
    let folder = book.with_file_name(".tapsheet-backups");
    std::fs::create_dir_all(&folder).map_err(|error| Problem::io("make", &folder, error))?;
    write_atomically(&folder.join(".gitignore"), b"*\n")?;
    Ok(folder)
}

/// Replaces a workbook's file. It keeps the old file below `keep_in`, and returns that copy's path.
pub fn replace(keep_in: &Path, book: &Workbook, bytes: &[u8]) -> Result<PathBuf, Problem> {
    let old = keep_old(keep_in, book.path(), book.bytes())?;
    // Patching takes a moment, in which the tester may have opened or saved the workbook.
    let is_undisturbed = || match open_in(book.path()).is_none() && std::fs::read(book.path())? == book.bytes() {
        true => Ok(()),
        false => Err(std::io::Error::other("it has just been opened or edited")),
    };
    write_atomically_if(book.path(), bytes, is_undisturbed)?;
    Ok(old)
}
