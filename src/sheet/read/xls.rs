//! `.xls`. calamine gives the values but not their number formats, which are picked from the file's records here.

use std::cell::Cell;
use std::collections::HashMap;
use std::io::{Cursor, Read};
use std::panic::{self, UnwindSafe};
use std::sync::Once;

use calamine::{Data, DataRef, Reader, SheetType, Xls, XlsOptions};

use super::xlsx::by_style;
use super::{Draft, SAVE_AS_XLSX, encrypted, place};
use crate::base::Problem;
use crate::sheet::Damage;
use crate::sheet::formula::Name;

// The kinds of record, as [MS-XLS] 2.3 numbers them.
const BEGIN: u16 = 0x809;
const END: u16 = 0x0a;
const PASSWORD: u16 = 0x2f;
const SHEET: u16 = 0x85;
const FORMAT: u16 = 0x41e;
const STYLE: u16 = 0xe0;
const NUMBERS: u16 = 0xbd;
/// A formula, a shared text, a number, a text and a short number: each begins with its row, column and style.
const CELLS: [u16; 5] = [0x06, 0xfd, 0x203, 0x204, 0x27e];

pub fn read(bytes: &[u8], draft: &mut Draft) -> Result<(), Damage> {
    let mut file = cfb::CompoundFile::open(Cursor::new(bytes))?;
    if file.exists("EncryptedPackage") {
        return Err(encrypted());
    }
    let mut stream = Vec::new();
    let too_old = |_| Problem::new("this is no workbook of Excel 97 or later").help(SAVE_AS_XLSX);
    file.open_stream("Workbook").map_err(too_old)?.take(bytes.len() as u64).read_to_end(&mut stream)?;

    let (mut codes, mut numbers, mut starts) = (HashMap::new(), Vec::new(), Vec::new());
    for (kind, data) in records(&stream) {
        match kind {
            PASSWORD => return Err(encrypted()),
            SHEET => starts.push(usize::from(word(data, 0)) | usize::from(word(data, 2)) << 16),
            STYLE => numbers.push(word(data, 2).into()),
            FORMAT => drop(codes.insert(word(data, 0).into(), format_code(data))),
            _ => {}
        }
    }
    let formats = by_style(numbers, &codes, draft.viewer.locale);

    let mut options = XlsOptions::default();
    // calamine holds each sheet as a full rectangle; this is one of 256 columns by 65,536 rows.
    options.max_cells = 1 << 24;
    let mut book =
        contained(|| Xls::new_with_options(Cursor::new(bytes), options)).ok_or("a record is cut short")??;
    draft.viewer.from_1904 = book.has_1904_epoch();
    for (sheet, start) in book.sheets_metadata().to_vec().into_iter().zip(starts) {
        if sheet.typ != SheetType::WorkSheet {
            continue;
        }
        let styles = styles(stream.get(start..).unwrap_or_default());
        let format = |at| styles.get(&at).and_then(|&style| formats.get(usize::from(style))).unwrap_or(&formats[0]);
        let values = book.worksheet_range(&sheet.name)?;
        for (at, value) in positioned(&values) {
            draft.put_data(at, &borrowed(value), format(at))?;
        }
        for (at, formula) in positioned(&book.worksheet_formula(&sheet.name)?) {
            let stale = values.get_value(at).is_none_or(|value| *value == Data::Empty);
            draft.put_formula(place(at)?, formula.clone(), format(at), stale);
        }
        draft.put_merges(&book.merge_cells_by_sheet_name(&sheet.name)?)?;
        draft.end_sheet(sheet.name);
    }
    for (name, formula) in book.defined_names() {
        draft.put_name(name, Name::Formula { sheet: None, formula: formula.clone() });
    }
    Ok(())
}

/// calamine trusts the counts in some records, and panics where they are wrong. That is damage, and no crash of ours.
fn contained<T>(work: impl FnOnce() -> T + UnwindSafe) -> Option<T> {
    thread_local!(static IS_EXPECTED: Cell<bool> = const { Cell::new(false) });
    static QUIET: Once = Once::new();
    QUIET.call_once(|| {
        let tell = panic::take_hook();
        panic::set_hook(Box::new(move |cause| {
            if !IS_EXPECTED.get() {
                tell(cause)
            }
        }));
    });
    IS_EXPECTED.set(true);
    let result = panic::catch_unwind(work).ok();
    IS_EXPECTED.set(false);
    result
}

fn positioned<T: calamine::CellType>(range: &calamine::Range<T>) -> impl Iterator<Item = ((u32, u32), &T)> {
    let (top, left) = range.start().unwrap_or_default();
    range.used_cells().map(move |(row, column, value)| ((top + row as u32, left + column as u32), value))
}

fn borrowed(data: &Data) -> DataRef<'_> {
    match data {
        Data::String(text) | Data::DateTimeIso(text) | Data::DurationIso(text) => DataRef::SharedString(text),
        Data::Int(number) => DataRef::Int(*number),
        Data::Float(number) => DataRef::Float(*number),
        Data::DateTime(moment) => DataRef::Float(moment.as_f64()),
        Data::Bool(truth) => DataRef::Bool(*truth),
        Data::Error(kind) => DataRef::Error(kind.clone()),
        Data::Empty => DataRef::Empty,
    }
}

/// The records of the section that begins here, without those of the charts within it.
fn records(mut stream: &[u8]) -> impl Iterator<Item = (u16, &[u8])> {
    let mut depth = 0;
    let all = std::iter::from_fn(move || {
        let (record, rest) = stream.split_at_checked(4 + usize::from(word(stream, 2)))?;
        stream = rest;
        let kind = word(record, 0);
        depth += i32::from(kind == BEGIN) - i32::from(kind == END);
        (depth > 0).then_some((depth, kind, &record[4..]))
    });
    all.filter(|(depth, ..)| *depth == 1).map(|(_, kind, data)| (kind, data))
}

fn word(data: &[u8], at: usize) -> u16 {
    data.get(at..at + 2).map_or(0, |pair| u16::from_le_bytes([pair[0], pair[1]]))
}

fn format_code(data: &[u8]) -> String {
    let (length, letters) = (word(data, 2).into(), data.get(5..).unwrap_or_default());
    // A flag tells whether the upper bytes, all 0, have been left out.
    let units: Vec<u16> = match word(data, 4) & 1 {
        0 => letters.iter().take(length).map(|&byte| u16::from(byte)).collect(),
        _ => letters.chunks(2).take(length).map(|pair| word(pair, 0)).collect(),
    };
    String::from_utf16_lossy(&units)
}

fn styles(sheet: &[u8]) -> HashMap<(u32, u32), u16> {
    let mut styles = HashMap::new();
    for (kind, data) in records(sheet) {
        let (row, column) = (u32::from(word(data, 0)), u32::from(word(data, 2)));
        if CELLS.contains(&kind) {
            styles.insert((row, column), word(data, 4));
        } else if kind == NUMBERS {
            let each = data.get(4..).unwrap_or_default().chunks_exact(6);
            styles.extend((column..).zip(each).map(|(column, number)| ((row, column), word(number, 0))));
        }
    }
    styles
}
