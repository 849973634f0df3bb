//! Reads the styles of an `.ods` file: their number formats, and whether their text is struck out or raised.
//!
//! Only two kinds of cell need a number format: a formula that must be computed again, and a cell under conditional
//! formatting, whose stored text ignores the rules.

use std::collections::HashMap;
use std::sync::{Arc, LazyLock};

use regex::Regex;

use crate::sheet::error::ReadError;
use crate::sheet::format::{Format, Locale, Rule};
use crate::sheet::grid::{Area, CellError};
use crate::sheet::read::conditional::Conditions;
use crate::sheet::xml::Element;

#[derive(Clone)]
struct CellStyle {
    number_style: Option<String>,
    parent: Option<String>,
    /// The styles that its conditions may put over it.
    conditional: Vec<String>,
    /// These two are `None` where the style inherits them.
    is_struck_out: Option<bool>,
    is_raised: Option<bool>,
}

#[derive(Default)]
pub struct Styles {
    cells: HashMap<String, CellStyle>,
    /// For each number style that can be spelt in Excel's way, its code.
    codes: HashMap<String, String>,
    /// The formats that have been asked for, each with a number of its own.
    formats: HashMap<Option<String>, (usize, Arc<Format>)>,
}

impl Styles {
    pub fn read(&mut self, text: &str) -> Result<(), ReadError> {
        let lists = Element::root(text)?.children()?;
        for list in lists.iter().filter(|list| list.is("styles") || list.is("automatic-styles")) {
            for style in list.children()? {
                let (name, parts) = (style.get("name").unwrap_or_default(), style.children()?);
                if style.is("style") {
                    let setting = |name| parts.iter().find_map(|part| part.get(name));
                    let cell = CellStyle {
                        is_struck_out: setting("text-line-through-style")
                            .or(setting("text-line-through-type"))
                            .map(|line| line != "none"),
                        // As in "super 58%", "-33% 58%" or "0% 100%".
                        is_raised: setting("text-position").map(|position| position.split('%').next() != Some("0")),
                        number_style: style.get("data-style-name"),
                        parent: style.get("parent-style-name"),
                        conditional: parts.iter().filter_map(|part| part.get("apply-style-name")).collect(),
                    };
                    // LibreOffice's own rules call a style by the name that people see.
                    self.cells.extend(style.get("display-name").map(|shown| (shown, cell.clone())));
                    self.cells.insert(name, cell);
                } else if let Some(code) = parts.iter().map(|part| code(part, &style)).collect() {
                    self.codes.insert(name, code);
                } else if style.is("text-style") && !parts.iter().any(|part| part.is("text-content")) {
                    // However it shows numbers, it hides a text.
                    self.codes.insert(name, ";;;".into());
                }
            }
        }
        Ok(())
    }

    pub fn is_empty(&self) -> bool {
        self.cells.is_empty()
    }

    pub fn format(&mut self, style: Option<String>, locale: Locale) -> (usize, Arc<Format>) {
        if let Some(known) = self.formats.get(&style) {
            return known.clone();
        }
        let own = style.as_ref().and_then(|name| self.set_by(name, locale));
        let conditional = style.iter().filter_map(|name| self.cells.get(name)).flat_map(|cell| &cell.conditional);
        let rules = conditional.filter_map(|name| self.set_by(name, locale)).map(Rule::may_give).collect();
        let format = own.unwrap_or_else(|| Format::new("General", locale)).under(rules);
        let format = format.with_effect(style.as_ref().and_then(|name| self.effect_of(name)));
        let number = self.formats.len();
        self.formats.entry(style).or_insert((number, Arc::new(format))).clone()
    }

    /// A style and those that it inherits from. A damaged file may have a cycle.
    fn with_parents(&self, style: &str) -> impl Iterator<Item = &CellStyle> {
        const DEEPEST: usize = 16;
        std::iter::successors(self.cells.get(style), |cell| self.cells.get(cell.parent.as_ref()?)).take(DEEPEST)
    }

    /// The style may be that of a cell, or of a part of its text.
    pub fn effect_of(&self, style: &str) -> Option<CellError> {
        let has = |setting: fn(&CellStyle) -> Option<bool>| self.with_parents(style).find_map(setting) == Some(true);
        let struck_out = has(|style| style.is_struck_out).then_some(CellError::StruckOut);
        struck_out.or(has(|style| style.is_raised).then_some(CellError::Raised))
    }

    /// The number format that a style of cell sets or inherits.
    fn set_by(&self, style: &str, locale: Locale) -> Option<Format> {
        let name = self.with_parents(style).find_map(|cell| cell.number_style.as_ref())?;
        Some(self.codes.get(name).map_or(Format::unknown(name), |code| Format::new(code, locale)))
    }

    /// LibreOffice lists a sheet's rules after its rows, since a style cannot hold every kind.
    pub fn conditions(&self, sheet: &str, locale: Locale) -> Result<Conditions, ReadError> {
        static SHEET_NAME: LazyLock<Regex> =
            LazyLock::new(|| Regex::new(r"(?:'(?:[^']|'')*'|[^ :.'])*\.").expect("a valid pattern"));
        let mut rules = Vec::new();
        for group in Element::root(sheet)?.listed("conditional-formats")? {
            let areas = group.get("target-range-address").unwrap_or_default();
            let areas: Vec<Area> = SHEET_NAME.replace_all(&areas, "").split(' ').filter_map(Area::parse).collect();
            for rule in group.children()? {
                let format =
                    rule.get("apply-style-name").or(rule.get("style")).and_then(|name| self.set_by(&name, locale));
                rules.extend(format.map(|format| (areas.clone(), Rule::may_give(format))));
            }
        }
        Ok(Conditions::new(rules))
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
