//! Stores the cells of one sheet compactly: each takes sixteen bytes, and all their texts share one string.

use std::collections::{BTreeMap, HashMap};

/// What Excel made of a cell's content.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stored {
    Text,
    Number,
    /// A number that is shown as a date or a time.
    Date,
    /// A number that is shown like `1/2`.
    Fraction,
    Boolean,
}

/// A rectangle of cells, with both corners included.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Area {
    pub top: u32,
    pub left: u16,
    pub bottom: u32,
    pub right: u16,
}

impl Area {
    pub const ROWS: u32 = 1_048_576;
    pub const COLUMNS: u16 = 16_384;

    pub fn cell(row: u32, column: u16) -> Area {
        Area { top: row, left: column, bottom: row, right: column }
    }

    /// Reads `C7`, `$C$7:D9`, `C:D` or `7:9`.
    pub fn parse(text: &str) -> Option<Area> {
        let corner = |text: &str| {
            let text = text.trim_start_matches('$');
            let (letters, digits) = text.split_at(text.bytes().take_while(u8::is_ascii_alphabetic).count());
            let column = letters.bytes().take(4).fold(0, |sum, letter| sum * 26 + u32::from(letter & 31));
            let row = if digits.is_empty() { None } else { Some(digits.trim_start_matches('$').parse::<u32>().ok()?) };
            let fits = column <= Area::COLUMNS.into() && row.is_none_or(|row| (1..=Area::ROWS).contains(&row));
            fits.then(|| (row.map(|row| row - 1), column.checked_sub(1).map(|column| column as u16)))
        };
        let (first, last) = text.split_once(':').unwrap_or((text, text));
        let (top, left, bottom, right) = match (corner(first)?, corner(last)?) {
            ((Some(top), Some(left)), (Some(bottom), Some(right))) => (top, left, bottom, right),
            _ if !text.contains(':') => return None,
            ((None, Some(left)), (None, Some(right))) => (0, left, Area::ROWS - 1, right),
            ((Some(top), None), (Some(bottom), None)) => (top, 0, bottom, Area::COLUMNS - 1),
            _ => return None,
        };
        Some(Area { top: top.min(bottom), left: left.min(right), bottom: top.max(bottom), right: left.max(right) })
    }

    pub fn contains(&self, row: u32, column: u16) -> bool {
        (self.top..=self.bottom).contains(&row) && (self.left..=self.right).contains(&column)
    }

    pub fn size(&self) -> u64 {
        u64::from(self.bottom - self.top + 1) * u64::from(self.right - self.left + 1)
    }
}

/// Why a cell has no text that a test may use. The cell's text then holds the detail.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum CellError {
    /// Such as `#REF!`.
    Error,
    /// A long number that is shown in scientific notation.
    Scientific,
    /// A number format that tapsheet cannot follow.
    Format,
    /// A number format that shows nothing.
    Hidden,
    /// A date or time that Excel shows as `#####`.
    NoDate,
    /// Conditional formatting may make it show either of two texts.
    Conditional,
    /// A number that shows more digits than Excel keeps.
    LostDigits,
    /// The text, or a part of it, is struck out.
    StruckOut,
    /// The text, or a part of it, is a superscript or a subscript.
    Raised,
}

#[derive(Clone, Copy, Debug)]
pub struct Slot {
    pub column: u16,
    pub stored: Stored,
    pub flaw: Option<CellError>,
    pub text: u32,
    /// What formulas see: the number, or for a text the number of that text as it was typed.
    pub value: f64,
}

#[derive(Clone, Debug, Default)]
pub struct Grid {
    /// In order, and each row's cells in order.
    pub rows: Vec<(u32, Vec<Slot>)>,
    pub merges: Vec<Area>,
    /// For each cell with a formula, that formula's number in the workbook.
    pub formulas: BTreeMap<(u32, u16), usize>,
    pub texts: Texts,
}

impl Grid {
    pub fn row(&self, row: u32) -> &[Slot] {
        find(&self.rows, row as usize, |(row, _)| *row as usize).map_or(&[], |at| &self.rows[at].1)
    }

    pub fn get(&self, row: u32, column: u16) -> Option<&Slot> {
        slot_in(self.row(row), column)
    }

    /// Cells may come in any order; of two in one place the later stays, as in Excel.
    pub fn put(&mut self, row: u32, slot: Slot) {
        let at = match self.rows.last() {
            Some((last, _)) if *last == row => self.rows.len() - 1,
            _ => self.rows.binary_search_by_key(&row, |(row, _)| *row).unwrap_or_else(|at| {
                self.rows.insert(at, (row, Vec::new()));
                at
            }),
        };
        let slots = &mut self.rows[at].1;
        if slots.last().is_none_or(|last| last.column < slot.column) {
            return slots.push(slot);
        }
        match slots.binary_search_by_key(&slot.column, |slot| slot.column) {
            Ok(at) => slots[at] = slot,
            Err(at) => slots.insert(at, slot),
        }
    }

    /// Takes out what merged cells cover, since nobody sees it, and gives back spare memory.
    pub fn finish(&mut self) {
        for merge in &self.merges {
            let first = self.rows.partition_point(|(row, _)| *row < merge.top);
            for (row, slots) in self.rows[first..].iter_mut().take_while(|(row, _)| *row <= merge.bottom) {
                let before = |column: u16| slots.partition_point(|slot| slot.column < column);
                let covered = before(merge.left + u16::from(*row == merge.top))..before(merge.right + 1);
                slots.drain(covered);
            }
        }
        self.rows.retain_mut(|(_, slots)| {
            slots.shrink_to_fit();
            !slots.is_empty()
        });
    }
}

pub fn slot_in(slots: &[Slot], column: u16) -> Option<&Slot> {
    find(slots, column.into(), |slot| slot.column.into()).ok().map(|at| &slots[at])
}

/// A binary search that first tries where the key would stand if there were no gaps, as in most tables.
fn find<T>(items: &[T], key: usize, key_of: impl Fn(&T) -> usize) -> Result<usize, usize> {
    let guess = items.last().and_then(|last| (items.len() - 1).checked_sub(key_of(last).checked_sub(key)?));
    guess.filter(|&at| key_of(&items[at]) == key).map_or_else(|| items.binary_search_by_key(&key, key_of), Ok)
}

/// Texts end to end, each known by its number.
#[derive(Clone, Debug, Default)]
pub struct Texts {
    all: String,
    ends: Vec<usize>,
    long: HashMap<Box<str>, u32>,
}

impl Texts {
    pub fn add(&mut self, text: &str) -> u32 {
        // A short text costs less to repeat than to look up.
        if text.len() > 32 {
            if let Some(&known) = self.long.get(text) {
                return known;
            }
            self.long.insert(text.into(), self.ends.len() as u32);
        }
        self.all.push_str(text);
        self.ends.push(self.all.len());
        self.ends.len() as u32 - 1
    }

    pub fn get(&self, number: u32) -> &str {
        let start = number.checked_sub(1).map_or(0, |before| self.ends[before as usize]);
        &self.all[start..self.ends[number as usize]]
    }
}
