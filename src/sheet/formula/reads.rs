//! Finds the cells and functions that a formula uses, and replaces defined names by what they stand for.

use std::sync::LazyLock;

use regex::{Captures, Regex};

use super::store::{Formula, Formulas, Name};
use crate::sheet::grid::Area;

/// These functions give another result on every run.
pub const VOLATILE: [&str; 4] = ["TODAY", "NOW", "RAND", "RANDBETWEEN"];

#[derive(Debug, Default)]
pub struct Reads {
    /// With the number of their sheet.
    pub areas: Vec<(usize, Area)>,
    /// In upper case.
    pub functions: Vec<String>,
    /// Whether it may read cells that its text does not name.
    pub anything: bool,
    /// Something in it that rules out computing it here.
    pub obstacle: Option<String>,
    /// Its text, without names.
    pub expanded: String,
}

static TOKEN: LazyLock<Regex> = LazyLock::new(|| {
    let letter = r"[0-9A-Za-z_.\x{80}-\x{10ffff}]";
    let brackets = r"\[(?:[^\[\]]|\[[^\]]*\])*\]";
    let sheet = format!(r"'(?:[^']|'')+'|(?:\[[0-9]+\])?{letter}*(?::{letter}+)?");
    let word = format!(r"(?:{letter}|[$\\])+(?::(?:{letter}|\$)+)?");
    let pattern = format!(r#""[^"]*"|#[A-Z/0]+[!?]?|(?:({sheet})!)?({word})(\(|#|{brackets})?|({brackets}|:)"#);
    Regex::new(&pattern).expect("a valid pattern")
});

impl Formulas {
    pub(super) fn reads(&self, formula: &Formula) -> Reads {
        let mut reads = Reads::default();
        reads.expanded = self.scan(&formula.text, formula.sheet, &mut reads, &mut 0);
        reads
    }

    fn scan(&self, text: &str, home: usize, reads: &mut Reads, names_used: &mut usize) -> String {
        let token = |found: &Captures| {
            let part = |group| found.get(group).map(|part| part.as_str());
            let whole = found[0].to_string();
            let mut unknown = |anything: bool| {
                reads.anything |= anything;
                reads.obstacle.get_or_insert_with(|| whole.clone());
                whole.clone()
            };
            let Some(word) = part(2) else { return if part(4).is_some() { unknown(true) } else { whole } };
            let sheet = match part(1)
                .map(|name| name.strip_prefix('\'').and_then(|name| name.strip_suffix('\'')).unwrap_or(name))
            {
                None => home,
                Some(name) => match self.sheet_named(&name.replace("''", "'")) {
                    Some(sheet) => sheet,
                    // Another workbook changes with nothing here; a range of sheets may.
                    None => return unknown(!name.contains('[')),
                },
            };
            let upper = word.to_uppercase();
            if part(3) == Some("(") {
                let function = upper.trim_start_matches("_XLFN.").trim_start_matches("_XLWS.");
                reads.anything |= function.contains(':') || ["INDIRECT", "OFFSET", "ANCHORARRAY"].contains(&function);
                reads.functions.push(function.into());
                return format!("{function}(");
            }
            if let Some(area) = Area::parse(word).filter(|_| part(3).is_none()) {
                // A name's relative reference moves with the cell that uses it.
                if *names_used > 0 && text.len() == whole.len() && !word.starts_with('$') {
                    return unknown(true);
                }
                // ROW(A1) asks for a place, which may well be the formula's own.
                let before = &text[..found.get(0).map_or(0, |all| all.start())];
                let is_place = area.size() == 1 && (before.ends_with("ROW(") || before.ends_with("COLUMN("));
                reads.areas.extend((!is_place).then_some((sheet, area)));
                return whole;
            }
            if word.starts_with(|c: char| c.is_ascii_digit() || c == '.') || upper == "TRUE" || upper == "FALSE" {
                return whole;
            }
            // The variables of LET and LAMBDA.
            if upper.starts_with("_XLPM.") {
                return unknown(false);
            }
            *names_used += 1;
            match self.meaning(&upper, sheet).filter(|_| *names_used <= 100) {
                Some(Name::Formula { formula, .. }) => format!("({})", self.scan(formula, home, reads, names_used)),
                Some(&Name::Table { sheet, area }) => {
                    let whole = unknown(false);
                    reads.areas.push((sheet, area));
                    whole
                }
                None => unknown(true),
            }
        };
        TOKEN.replace_all(text, token).into_owned()
    }

    /// A sheet's own name comes before the workbook's.
    fn meaning(&self, name: &str, sheet: usize) -> Option<&Name> {
        let scope = |name: &Name| match name {
            Name::Formula { sheet: Some(own), .. } => Some(self.sheet_named(own)),
            _ => None,
        };
        let all = self.names.get(name)?;
        all.iter()
            .find(|name| scope(name) == Some(Some(sheet)))
            .or_else(|| all.iter().find(|name| scope(name).is_none()))
    }
}
