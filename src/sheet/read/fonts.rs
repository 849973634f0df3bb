//! Finds the cells of an `.xlsx` file in which some text is struck out, raised or lowered.
//!
//! calamine gives only the characters. Without this, a 10 with a raised 3 would be read as 103.

use std::collections::HashMap;

use crate::sheet::error::ReadError;
use crate::sheet::grid::{Area, CellError};
use crate::sheet::xml::Element;

/// A part of the file that has neither of these words needs no closer look.
pub const EFFECTS: [&str; 2] = ["strike", "vertAlign"];

/// The effect of a `font`, or of the `rPr` of a run of text.
pub fn effect_of(font: &Element) -> Option<CellError> {
    font.children().ok()?.iter().find_map(|setting| match setting.get("val").as_deref() {
        None | Some("1" | "true") if setting.is("strike") => Some(CellError::StruckOut),
        Some("superscript" | "subscript") if setting.is("vertAlign") => Some(CellError::Raised),
        _ => None,
    })
}

/// The first effect on a run of a text, unless that run is only blanks.
fn effect_within(text: &Element) -> Option<CellError> {
    text.all("r").ok()?.iter().find_map(|run| {
        let is_visible = run.all("t").ok()?.iter().any(|piece| !piece.inner_source().trim().is_empty());
        effect_of(run.all("rPr").ok()?.first()?).filter(|_| is_visible)
    })
}

/// The effects of the shared texts, by their numbers.
pub fn shared_effects(part: &str) -> Result<HashMap<u32, CellError>, ReadError> {
    if !EFFECTS.iter().any(|word| part.contains(word)) {
        return Ok(HashMap::new());
    }
    let texts = Element::root(part)?.all("si")?;
    Ok((0..).zip(texts).filter_map(|(number, text)| Some((number, effect_within(&text)?))).collect())
}

/// The cells of a sheet whose text has an effect on a part of it.
pub fn cells_with_effects(
    sheet: &str,
    shared: &HashMap<u32, CellError>,
) -> Result<HashMap<(u32, u16), CellError>, ReadError> {
    let (mut found, mut next_row) = (HashMap::new(), 0);
    for row in Element::root(sheet)?.listed("sheetData")? {
        let index = row.number("r").map_or(next_row, |number| number.saturating_sub(1));
        next_row = index.saturating_add(1);
        let mut next_column = 0;
        for cell in row.all("c")? {
            let address = cell.get("r").and_then(|address| Area::parse(&address));
            let at = address.map_or((index, next_column), |area| (area.top, area.left));
            next_column = at.1.saturating_add(1);
            let effect = match cell.get("t").as_deref() {
                Some("s") => cell
                    .all("v")?
                    .first()
                    .and_then(|value| shared.get(&value.inner_source().trim().parse().ok()?).copied()),
                Some("inlineStr") => cell.all("is")?.first().and_then(effect_within),
                _ => None,
            };
            found.extend(effect.map(|effect| (at, effect)));
        }
    }
    Ok(found)
}
