//! `.ods`. The file holds each cell's text as it was shown, which calamine does not give.

use std::collections::HashMap;
use std::sync::{Arc, LazyLock};

use quick_xml::Reader;
use quick_xml::events::{BytesStart, Event};
use regex::{Captures, Regex};

use super::{Draft, encrypted, place};
use crate::sheet::format::{Content, Format, Shown, is_mangled};
use crate::sheet::formula::Name;
use crate::sheet::grid::{Area, Flaw};
use crate::sheet::package::Package;
use crate::sheet::xml::{Element, attribute};
use crate::sheet::{Damage, Stored};

type Xml<'a> = Reader<&'a [u8]>;

pub fn read(package: &mut Package, draft: &mut Draft) -> Result<(), Damage> {
    if package.text("META-INF/manifest.xml").is_ok_and(|manifest| manifest.contains("encryption-data")) {
        return Err(encrypted());
    }
    let content = package.text("content.xml")?;
    let mut styles = Styles::default();
    if content.contains(":formula=") {
        if package.has("styles.xml") {
            styles.read(&package.text("styles.xml")?)?;
        }
        styles.read(&content)?;
    }
    let mut xml = Reader::from_str(&content);
    xml.config_mut().expand_empty_elements = true;
    loop {
        match xml.read_event()? {
            Event::Start(tag) if tag.local_name().as_ref() == "table" => {
                read_sheet(&mut xml, &styles, draft)?;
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

fn read_sheet(xml: &mut Xml, styles: &Styles, draft: &mut Draft) -> Result<(), Damage> {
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
                let text = cell_text(xml)?;
                let formula = attribute(&tag, "formula").map(|formula| {
                    let of_column = || columns.get(columns.partition_point(|(end, _)| *end <= column))?.1.clone();
                    let style = attribute(&tag, "style-name").or_else(of_column);
                    (excel_formula(&formula), Arc::new(styles.format(style, draft)))
                });
                let area = |rows: u32, columns: u32| -> Result<Area, Damage> {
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
                    put_cells(&tag, &text, formula, area(rows, repeats)?, draft)?;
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
    formula: Option<(String, Arc<Format>)>,
    area: Area,
    draft: &mut Draft,
) -> Result<(), Damage> {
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
            Shown { text: number.to_string().into(), stored, flaw: Some(Flaw::Hidden) }
        }
        Some((number, stored)) => Shown {
            text: text.trim().into(),
            stored,
            flaw: is_mangled(number, text, false).then_some(Flaw::Scientific),
        },
        None => Format::unknown("").show(content, draft.viewer),
    };
    draft.reserve(area.size())?;
    formula.iter().try_for_each(|(formula, _)| draft.reserve_formulas(formula, area.size()))?;
    for at in (area.top..=area.bottom).flat_map(|row| (area.left..=area.right).map(move |column| (row, column))) {
        if content != Content::Text("") {
            draft.put(at, content, &shown);
        }
        if let Some((formula, format)) = &formula {
            draft.put_formula(at, formula.clone(), format, kind.is_none() && text.is_empty());
        }
    }
    Ok(())
}

fn value(tag: &BytesStart) -> Option<f64> {
    attribute(tag, "value")?.parse().ok()
}

/// Of a duration such as `PT12H30M00S`.
fn days(duration: &str) -> Option<f64> {
    let (sign, time) = duration.split_once("PT")?;
    let parts = time.split_terminator(['H', 'M', 'S']).zip([24.0, 1440.0, 86_400.0]);
    let days: Option<f64> = parts.map(|(part, per_day)| Some(part.parse::<f64>().ok()? / per_day)).sum();
    Some(if sign == "-" { -days? } else { days? })
}

/// Reads to the end of a cell: its paragraphs, without its comment or the drawings that hang on it.
fn cell_text(xml: &mut Xml) -> Result<String, Damage> {
    let (mut text, mut depth, mut paragraphs) = (String::new(), 0, 0);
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
                    "tab" => text.push('\t'),
                    "line-break" => text.push('\n'),
                    _ => {}
                }
                depth += 1;
            }
            Event::End(_) if depth == 0 => return Ok(text),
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

/// Number formats, which only a formula that must be computed anew has need of.
#[derive(Default)]
struct Styles {
    /// For each style of cell: its number style, and its parent.
    cells: HashMap<String, (Option<String>, Option<String>)>,
    /// For each number style that can be spelt in Excel's way, its code.
    codes: HashMap<String, String>,
}

impl Styles {
    fn read(&mut self, text: &str) -> Result<(), Damage> {
        let lists = Element::root(text)?.children()?;
        for list in lists.iter().filter(|list| list.is("styles") || list.is("automatic-styles")) {
            for style in list.children()? {
                let name = style.get("name").unwrap_or_default();
                if style.is("style") {
                    self.cells.insert(name, (style.get("data-style-name"), style.get("parent-style-name")));
                } else if let Some(code) = style.children()?.iter().map(|part| code(part, &style)).collect() {
                    self.codes.insert(name, code);
                }
            }
        }
        Ok(())
    }

    fn format(&self, style: Option<String>, draft: &Draft) -> Format {
        let line = std::iter::successors(style.and_then(|name| self.cells.get(&name)), |(_, parent)| {
            self.cells.get(parent.as_ref()?)
        });
        match line.take(16).find_map(|(number_style, _)| number_style.as_ref()) {
            None => Format::new("General", draft.viewer.locale),
            Some(name) => {
                self.codes.get(name).map_or(Format::unknown(name), |code| Format::new(code, draft.viewer.locale))
            }
        }
    }
}

fn code(part: &Element, style: &Element) -> Option<String> {
    const FIELDS: [(&str, &str, &str); 7] = [
        ("year", "yy", "yyyy"),
        ("month", "m", "mm"),
        ("day", "d", "dd"),
        ("day-of-week", "ddd", "dddd"),
        ("hours", "h", "hh"),
        ("minutes", "m", "mm"),
        ("seconds", "s", "ss"),
    ];
    let decimals = part.number("decimal-places").map(|count| "0".repeat(count.min(30) as usize));
    let point = decimals.as_ref().filter(|zeros| !zeros.is_empty()).map_or(String::new(), |zeros| format!(".{zeros}"));
    if let Some((_, short, long)) = FIELDS.iter().find(|(name, ..)| part.is(name)) {
        let field = if part.get("style").as_deref() == Some("long") { long } else { short };
        let is_duration = style.get("truncate-on-overflow").as_deref() == Some("false");
        return (!is_duration).then(|| format!("{}{field}{point}", if part.flag("textual") { "mm" } else { "" }));
    }
    if part.is("text") || part.is("currency-symbol") {
        let text = quick_xml::escape::unescape(part.inner_source()).ok()?;
        let is_percent = |c| c == '%' && style.is("percentage-style");
        return Some(text.chars().map(|c| if is_percent(c) { c.into() } else { format!("\\{c}") }).collect());
    }
    if part.is("number") && decimals.is_some() {
        let whole = "0".repeat(part.number("min-integer-digits").unwrap_or(1).min(30) as usize);
        return Some(format!("{}{whole}{point}", if part.flag("grouping") { "#,##" } else { "#" }));
    }
    let plain = [("number", "General"), ("am-pm", "AM/PM"), ("text-content", "@"), ("text-properties", "")];
    plain.iter().find(|(name, _)| part.is(name)).map(|(_, code)| code.to_string())
}
