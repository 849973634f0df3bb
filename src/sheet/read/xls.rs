//! Reads `.xls` files. calamine gives the values; number formats and fonts are taken from the file's records here.

use std::cell::Cell;
use std::collections::HashMap;
use std::io::{Cursor, Read};
use std::panic::{self, UnwindSafe};
use std::sync::Once;

use calamine::{Data, DataRef, Reader, SheetType, Xls, XlsOptions};

use super::conditional::Conditions;
use super::draft::{SAVE_AS_XLSX, WorkbookDraft, encrypted, place};
use super::xls_texts::fonts_of_texts;
use super::xlsx::by_style;
use crate::base::Problem;
use crate::sheet::error::ReadError;
use crate::sheet::format::{Format, Locale, Rule};
use crate::sheet::formula::store::Name;
use crate::sheet::grid::{Area, CellError};

// The kinds of record, as [MS-XLS] 2.3 numbers them.
const BEGIN: u16 = 0x809;
const END: u16 = 0x0a;
const PASSWORD: u16 = 0x2f;
const SHEET: u16 = 0x85;
const FORMAT: u16 = 0x41e;
const STYLE: u16 = 0xe0;
const NUMBERS: u16 = 0xbd;
const FONT: u16 = 0x31;
const SHARED_TEXTS: u16 = 0xfc;
const SHARED_TEXT_CELL: u16 = 0xfd;
/// The rest of a record that was too long.
const CONTINUATION: u16 = 0x3c;
/// Conditional formatting: areas, followed by their rules. Each has a second form, for what came with Excel 2007.
const AREAS: u16 = 0x1b0;
const RULE: u16 = 0x1b1;
const NEW_AREAS: u16 = 0x879;
const NEW_RULE: u16 = 0x87a;
/// Adds to a rule of earlier areas, or says that the next rule is theirs.
const ADDITION: u16 = 0x87b;
/// A formula, a shared text, a number, a text and a short number: each begins with its row, column and style.
const CELLS: [u16; 5] = [0x06, SHARED_TEXT_CELL, 0x203, 0x204, 0x27e];

pub fn read(bytes: &[u8], draft: &mut WorkbookDraft) -> Result<(), ReadError> {
    let mut file = cfb::CompoundFile::open(Cursor::new(bytes))?;
    if file.exists("EncryptedPackage") {
        return Err(encrypted());
    }
    let mut stream = Vec::new();
    let too_old = |_| Problem::new("this is not a workbook of Excel 97 or later").help(SAVE_AS_XLSX);
    file.open_stream("Workbook").map_err(too_old)?.take(bytes.len() as u64).read_to_end(&mut stream)?;

    let (mut codes, mut numbers, mut starts) = (HashMap::new(), Vec::new(), Vec::new());
    let fonts: Vec<_> = records(&stream).filter(|(kind, _)| *kind == FONT).map(|(_, font)| effect_of(font)).collect();
    // No font has the number 4.
    let effect = |font: u16| *fonts.get(usize::from(font - u16::from(font > 4)))?;
    let texts = records(&stream).skip_while(|(kind, _)| *kind != SHARED_TEXTS);
    let texts: Vec<_> =
        texts.take_while(|(kind, _)| [SHARED_TEXTS, CONTINUATION].contains(kind)).map(|(_, data)| data).collect();
    let text_effects: Vec<_> = fonts_of_texts(&texts).map(|fonts| fonts.into_iter().find_map(effect)).collect();
    for (kind, data) in records(&stream) {
        match kind {
            PASSWORD => return Err(encrypted()),
            SHEET => starts.push(long_word(data, 0)),
            STYLE => numbers.push((word(data, 2).into(), effect(word(data, 0)))),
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
        let section = stream.get(start..).unwrap_or_default();
        let (styles, mut conditions) = (styles(section), conditions(section, &codes, draft.viewer.locale));
        let mut format = |at| {
            let style = styles.get(&at).copied().map_or(0, usize::from);
            conditions.format(at, style, formats.get(style).unwrap_or(&formats[0])).clone()
        };
        let values = book.worksheet_range(&sheet.name)?;
        for (at, value) in positioned(&values) {
            draft.put_data(at, &borrowed(value), &format(at))?;
        }
        for (at, formula) in positioned(&book.worksheet_formula(&sheet.name)?) {
            let stale = values.get_value(at).is_none_or(|value| *value == Data::Empty);
            draft.put_formula(place(at)?, formula.clone(), &format(at), stale);
        }
        for (_, cell) in records(section).filter(|(kind, _)| *kind == SHARED_TEXT_CELL) {
            if let Some(&Some(effect)) = text_effects.get(long_word(cell, 6)) {
                draft.put_effect((word(cell, 0).into(), word(cell, 2)), effect);
            }
        }
        draft.put_merges(&book.merge_cells_by_sheet_name(&sheet.name)?)?;
        draft.end_sheet(sheet.name);
    }
    for (name, formula) in book.defined_names() {
        draft.put_name(name, Name::Formula { sheet: None, formula: formula.clone() });
    }
    Ok(())
}

/// calamine panics if the counts in some records are wrong. This catches the panic, so that the file is reported as
/// damaged.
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

fn long_word(data: &[u8], at: usize) -> usize {
    usize::from(word(data, at)) | usize::from(word(data, at + 2)) << 16
}

fn effect_of(font: &[u8]) -> Option<CellError> {
    const STRUCK_OUT: u16 = 8;
    let (flags, script) = (word(font, 2), word(font, 8));
    (flags & STRUCK_OUT != 0).then_some(CellError::StruckOut).or((script != 0).then_some(CellError::Raised))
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

/// The rules that set a number format. Their conditions are compiled formulas, and are not worked out.
fn conditions(sheet: &[u8], codes: &HashMap<u32, String>, locale: Locale) -> Conditions {
    let (mut groups, mut group, mut rules) = (HashMap::<u16, Vec<Area>>::new(), 0, Vec::new());
    for (kind, data) in records(sheet) {
        let from = |at: usize| data.get(at..).unwrap_or_default();
        // In the newer records, changes follow their length.
        let sized = |at: usize| if word(data, at) == 0 { &[] } else { from(at + 4) };
        let changes = match kind {
            AREAS | NEW_AREAS => {
                let data = from(if kind == AREAS { 0 } else { 12 });
                let area = |corners: &[u8]| {
                    let [top, bottom, left, right] = [0, 2, 4, 6].map(|at| word(corners, at));
                    Area { top: top.into(), left, bottom: bottom.into(), right }
                };
                group = word(data, 2) >> 1;
                groups.insert(group, data.get(14..).unwrap_or_default().chunks(8).map(area).collect());
                continue;
            }
            RULE => from(6),
            NEW_RULE => sized(18),
            ADDITION => {
                group = word(data, 16);
                sized(26)
            }
            _ => continue,
        };
        // [MS-XLS] DXFN: flags tell whether a number format follows, and whether as a code or a number.
        let format = match (word(changes, 2) & 0x200 != 0, word(changes, 4) & 1 != 0) {
            (false, _) => continue,
            (true, true) => Format::new(&format_code(changes.get(6..).unwrap_or_default()), locale),
            (true, false) => {
                let number = u32::from(word(changes, 6) >> 8);
                Format::numbered(number, codes.get(&number).map(String::as_str), locale)
            }
        };
        rules.push((groups.get(&group).cloned().unwrap_or_default(), Rule::may_give(format)));
    }
    Conditions::new(rules)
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
