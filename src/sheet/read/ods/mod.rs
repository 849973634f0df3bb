//! Reads `.ods` files. Such a file holds each cell's text as it was shown, which calamine does not give.

mod styles;

use std::sync::{Arc, LazyLock};

use quick_xml::Reader;
use quick_xml::events::{BytesStart, Event};
use regex::{Captures, Regex};

use super::conditional::Conditions;
use super::draft::{WorkbookDraft, encrypted, place};
use crate::sheet::error::ReadError;
use crate::sheet::format::{Content, Format, Shown, damage_of};
use crate::sheet::formula::store::Name;
use crate::sheet::grid::{Area, CellError, Stored};
use crate::sheet::package::Package;
use crate::sheet::xml::attribute;
use styles::Styles;

type Xml<'a> = Reader<&'a [u8]>;

pub fn read(package: &mut Package, draft: &mut WorkbookDraft) -> Result<(), ReadError> {
    if package.text("META-INF/manifest.xml").is_ok_and(|manifest| manifest.contains("encryption-data")) {
        return Err(encrypted());
    }
    let content = package.text("content.xml")?;
    let mut styles = Styles::default();
    let has_rules = content.contains(":conditional-formats");
    let named_styles = package.has("styles.xml").then(|| package.text("styles.xml")).transpose()?;
    let has_effects = [":text-line-through-", ":text-position="]
        .iter()
        .any(|effect| content.contains(effect) || named_styles.as_ref().is_some_and(|styles| styles.contains(effect)));
    if has_rules || has_effects || content.contains(":formula=") || content.contains(":apply-style-name=") {
        named_styles.iter().try_for_each(|named| styles.read(named))?;
        styles.read(&content)?;
    }
    // The reader would skip a byte order mark without counting it.
    let content = content.trim_start_matches('\u{feff}');
    let mut xml = Reader::from_str(content);
    xml.config_mut().expand_empty_elements = true;
    loop {
        let start = xml.buffer_position() as usize;
        match xml.read_event()? {
            Event::Start(tag) if tag.local_name().as_ref() == "table" => {
                let mut conditions = Conditions::default();
                if has_rules {
                    let mut ahead = xml.clone();
                    ahead.read_to_end(tag.name())?;
                    conditions =
                        styles.conditions(&content[start..ahead.buffer_position() as usize], draft.viewer.locale)?;
                }
                read_sheet(&mut xml, &mut styles, conditions, draft)?;
                draft.end_sheet(attribute(&tag, "name").unwrap_or_default());
            }
            Event::Start(tag) if tag.local_name().as_ref() == "named-range" => {
                let formula =
                    excel_formula(&format!("[{}]", attribute(&tag, "cell-range-address").unwrap_or_default()));
                draft.put_name(&attribute(&tag, "name").unwrap_or_default(), Name::Formula { sheet: None, formula });
            }
            Event::Eof => return Ok(()),
            _ => {}
        }
    }
}

fn count(tag: &BytesStart, name: &str) -> u32 {
    attribute(tag, name).and_then(|count| count.parse().ok()).unwrap_or(1).max(1)
}

fn read_sheet(
    xml: &mut Xml,
    styles: &mut Styles,
    mut conditions: Conditions,
    draft: &mut WorkbookDraft,
) -> Result<(), ReadError> {
    let (mut row, mut rows, mut column) = (0u32, 0, 0u32);
    // For each run of columns: where it ends, and the style of its cells.
    let mut columns: Vec<(u32, Option<String>)> = Vec::new();
    loop {
        let tag = match xml.read_event()? {
            Event::Start(tag) => tag,
            Event::End(tag) if tag.local_name().as_ref() == "table" => return Ok(()),
            Event::Eof => return Err("it ends within a sheet".into()),
            _ => continue,
        };
        let repeats = count(&tag, "number-columns-repeated");
        match tag.local_name().as_ref() {
            "table-column" => {
                let end = columns.last().map_or(0, |(end, _)| *end).saturating_add(repeats);
                columns.push((end, attribute(&tag, "default-cell-style-name")));
            }
            "table-row" => (row, rows, column) = (row.saturating_add(rows), count(&tag, "number-rows-repeated"), 0),
            "table-cell" => {
                let (text, effect) = cell_text(xml, styles)?;
                let formula = attribute(&tag, "formula").map(|formula| excel_formula(&formula));
                let area = |rows: u32, columns: u32| -> Result<Area, ReadError> {
                    let (top, left) = place((row, column))?;
                    let (bottom, right) =
                        place((row.saturating_add(rows.max(1) - 1), column.saturating_add(columns - 1)))?;
                    Ok(Area { top, left, bottom, right })
                };
                let spans = (count(&tag, "number-rows-spanned"), count(&tag, "number-columns-spanned"));
                if spans != (1, 1) {
                    draft.grid.merges.push(area(spans.0, spans.1)?);
                }
                if !text.is_empty() || formula.is_some() || attribute(&tag, "value-type").is_some() {
                    let (named, locale) =
                        ((!styles.is_empty()).then(|| attribute(&tag, "style-name")), draft.viewer.locale);
                    let format = |(row, column): (u32, u16)| {
                        let of_column =
                            || columns.get(columns.partition_point(|(end, _)| *end <= column.into()))?.1.clone();
                        let (style, own) =
                            styles.format(named.clone().and_then(|named| named.or_else(of_column)), locale);
                        let format = conditions.format((row, column.into()), style, &own);
                        effect.map_or(format.clone(), |_| Arc::new(Format::clone(format).with_effect(effect)))
                    };
                    put_cells(&tag, &text, formula, format, area(rows, repeats)?, draft)?;
                }
                column = column.saturating_add(repeats);
            }
            "covered-table-cell" => {
                xml.read_to_end(tag.name())?;
                column = column.saturating_add(repeats);
            }
            "shapes" => _ = xml.read_to_end(tag.name())?,
            _ => {}
        }
    }
}

fn put_cells(
    tag: &BytesStart,
    text: &str,
    formula: Option<String>,
    mut format: impl FnMut((u32, u16)) -> Arc<Format>,
    area: Area,
    draft: &mut WorkbookDraft,
) -> Result<(), ReadError> {
    let kind = attribute(tag, "value-type");
    let number = match kind.as_deref() {
        Some("date") => attribute(tag, "date-value").and_then(|date| draft.iso_serial(&date)).zip(Some(Stored::Date)),
        Some("time") => attribute(tag, "time-value").and_then(|time| days(&time)).zip(Some(Stored::Date)),
        Some("float") if text.contains('/') => value(tag).zip(Some(Stored::Fraction)),
        Some("float" | "percentage" | "currency") => value(tag).zip(Some(Stored::Number)),
        _ => None,
    };
    let content = match number {
        _ if attribute(tag, "calcext:value-type").as_deref() == Some("error") => Content::Error(text),
        Some((number, _)) => Content::Number(number),
        None => attribute(tag, "boolean-value").map_or(Content::Text(text), |truth| Content::Truth(truth == "true")),
    };
    let shown = match number {
        Some((number, stored)) if text.trim().is_empty() => {
            Shown { text: number.to_string().into(), stored, flaw: Some(CellError::Hidden) }
        }
        Some((number, stored)) => Shown { text: text.trim().into(), stored, flaw: damage_of(number, text, false) },
        None => Format::unknown("").show(content, draft.viewer),
    };
    draft.reserve(area.size())?;
    formula.iter().try_for_each(|formula| draft.reserve_formulas(formula, area.size()))?;
    for at in (area.top..=area.bottom).flat_map(|row| (area.left..=area.right).map(move |column| (row, column))) {
        let format = format(at);
        if content != Content::Text("") {
            let ruled = format.has_rules().then(|| format.show(content, draft.viewer));
            let ruled = ruled.filter(|ruled| ruled.flaw == Some(CellError::Conditional));
            draft.put(
                at,
                content,
                &ruled.unwrap_or_else(|| format.styled(Shown { text: shown.text.as_ref().into(), ..shown })),
            );
        }
        if let Some(formula) = &formula {
            draft.put_formula(at, formula.clone(), &format, kind.is_none() && text.is_empty());
        }
    }
    Ok(())
}

fn value(tag: &BytesStart) -> Option<f64> {
    attribute(tag, "value")?.parse().ok()
}

/// Gives the days of a duration such as `PT12H30M00S`.
fn days(duration: &str) -> Option<f64> {
    let (sign, time) = duration.split_once("PT")?;
    let parts = time.split_terminator(['H', 'M', 'S']).zip([24.0, 1440.0, 86_400.0]);
    let days: Option<f64> = parts.map(|(part, per_day)| Some(part.parse::<f64>().ok()? / per_day)).sum();
    Some(if sign == "-" { -days? } else { days? })
}

/// Reads to the end of a cell. Gives its paragraphs without its comment or drawings, and any effect on a part of them.
fn cell_text(xml: &mut Xml, styles: &Styles) -> Result<(String, Option<CellError>), ReadError> {
    let (mut text, mut depth, mut paragraphs, mut effect) = (String::new(), 0, 0, None);
    loop {
        match xml.read_event()? {
            Event::Start(tag) if depth == 0 && tag.local_name().as_ref() != "p" => _ = xml.read_to_end(tag.name())?,
            Event::Start(tag) => {
                match tag.local_name().as_ref() {
                    "p" => {
                        text.extend((paragraphs > 0).then_some('\n'));
                        paragraphs += 1;
                    }
                    "s" if text.len() < 1 << 17 => text += &" ".repeat(count(&tag, "c").min(1 << 15) as usize),
                    "span" => effect = effect.or_else(|| styles.effect_of(&attribute(&tag, "style-name")?)),
                    "tab" => text.push('\t'),
                    "line-break" => text.push('\n'),
                    _ => {}
                }
                depth += 1;
            }
            Event::End(_) if depth == 0 => return Ok((text, effect)),
            Event::End(_) => depth -= 1,
            Event::Text(piece) if depth > 0 => text += &piece.xml10_content(),
            Event::GeneralRef(name) if depth > 0 => {
                text += &quick_xml::escape::unescape(&format!("&{};", name.into_inner()))?;
            }
            Event::Eof => return Err("it ends within a cell".into()),
            _ => {}
        }
    }
}

/// `of:=SUM([$Prices.A1:.A3];1)` as `SUM(Prices!A1:A3,1)`.
fn excel_formula(formula: &str) -> String {
    static PIECE: LazyLock<Regex> = LazyLock::new(|| {
        let sheet = r"\$?('(?:[^']|'')*'|[^.\]']*)\.";
        Regex::new(&format!(r#""[^"]*"|\[{sheet}([^:\]]+)(?::{sheet}([^\]]+))?\]|;|COM\.MICROSOFT\.|\{{"#))
            .expect("a valid pattern")
    });
    let formula = formula.strip_prefix("of:").unwrap_or(formula).trim_start_matches('=');
    let piece = |found: &Captures| {
        let part = |group: usize| found.get(group).map_or("", |part| part.as_str());
        match part(0) {
            ";" => ",".into(),
            "COM.MICROSOFT." => String::new(),
            // Arrays are spelt another way; this makes the formula one that cannot be computed.
            "{" => "ARRAY({".into(),
            text if text.starts_with('"') => text.into(),
            _ => {
                let last = if ["", part(1)].contains(&part(3)) { String::new() } else { format!(":{}", part(3)) };
                let sheet = if part(1).is_empty() { String::new() } else { format!("{}{last}!", part(1)) };
                format!("{sheet}{}{}{}", part(2), if part(4).is_empty() { "" } else { ":" }, part(4))
            }
        }
    };
    PIECE.replace_all(formula, piece).into_owned()
}
