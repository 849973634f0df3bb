//! Reads a sheet's conditional formatting, and gives the number format of each cell under it.

use std::collections::HashMap;
use std::ops::Bound::{Excluded, Included, Unbounded};
use std::sync::Arc;

use crate::sheet::error::ReadError;
use crate::sheet::format::{Format, Locale, Rule, Test};
use crate::sheet::grid::Area;
use crate::sheet::xml::Element;

#[derive(Default)]
pub struct Conditions {
    /// By priority.
    rules: Vec<(Vec<Area>, Rule)>,
    /// The row that is being read, and the areas that cross it, each with the number of its rule.
    row: Option<(u32, Vec<(usize, Area)>)>,
    /// By style and rules.
    formats: HashMap<(usize, Vec<usize>), Arc<Format>>,
}

/// The number format among the things that a rule changes.
pub fn format_in(changes: &Element, locale: Locale) -> Option<Arc<Format>> {
    let format = changes.all("numFmt").ok()?.pop()?;
    Some(Arc::new(Format::numbered(
        format.number("numFmtId").unwrap_or(0),
        format.get("formatCode").as_deref(),
        locale,
    )))
}

impl Conditions {
    pub fn new(rules: Vec<(Vec<Area>, Rule)>) -> Conditions {
        Conditions { rules, ..Conditions::default() }
    }

    /// Reads the rules of an `.xlsx` sheet. `listed` are the formats that rules name by number.
    pub fn read(sheet: &str, listed: &[Option<Arc<Format>>], locale: Locale) -> Result<Conditions, ReadError> {
        let (mut groups, mut rules) = (Element::root(sheet)?.children()?, Vec::new());
        // Rules that Excel 2007 could not hold stand apart, with their formats and areas inside them.
        for extension in groups.iter().find(|part| part.is("extLst")).map_or(Ok(Vec::new()), Element::children)? {
            groups.extend(extension.listed("conditionalFormattings")?);
        }
        for group in groups.iter().filter(|group| group.is("conditionalFormatting")) {
            let inside = group.all("sqref")?.pop().map(|areas| areas.inner_source().into());
            let areas = group.get("sqref").or(inside).unwrap_or_default();
            let areas: Vec<Area> = areas.split_whitespace().filter_map(Area::parse).collect();
            for rule in group.all("cfRule")? {
                let own = rule.all("dxf")?.pop().and_then(|changes| format_in(&changes, locale));
                let format = own.or_else(|| listed.get(rule.number("dxfId")? as usize)?.clone());
                if format.is_some() || rule.flag("stopIfTrue") {
                    rules.push((rule.number("priority"), areas.clone(), Rule { test: test_in(&rule), format }));
                }
            }
        }
        rules.sort_by_key(|(priority, ..)| *priority);
        rules.truncate(rules.iter().rposition(|(.., rule)| rule.format.is_some()).map_or(0, |last| last + 1));
        Ok(Conditions::new(rules.into_iter().map(|(_, areas, rule)| (areas, rule)).collect()))
    }

    /// `own` is the format of the cell's style.
    pub fn format<'a>(&'a mut self, (row, column): (u32, u32), style: usize, own: &'a Arc<Format>) -> &'a Arc<Format> {
        if self.rules.is_empty() {
            return own;
        }
        self.row.take_if(|(known, _)| *known != row);
        let (_, crossing) = self.row.get_or_insert_with(|| {
            let rules = self.rules.iter().enumerate();
            let all = rules.flat_map(|(number, (areas, _))| areas.iter().map(move |&area| (number, area)));
            (row, all.filter(|(_, area)| area.contains(row, area.left)).collect())
        });
        let over = crossing.iter().filter(|(_, area)| (area.left.into()..=area.right.into()).contains(&column));
        self.formats.entry((style, over.map(|(number, _)| *number).collect())).or_insert_with_key(|(_, numbers)| {
            Arc::new(own.under(numbers.iter().map(|&number| self.rules[number].1.clone()).collect()))
        })
    }
}

fn test_in(rule: &Element) -> Option<Test> {
    let limits = rule.children().ok()?.into_iter().filter(|child| child.is("formula") || child.is("f"));
    let number = |limit: Element| limit.inner_source().trim().parse().ok().filter(|limit: &f64| limit.is_finite());
    let limits: Vec<f64> = limits.map(number).collect::<Option<_>>()?;
    let operator = rule.get("operator").filter(|_| rule.get("type").as_deref() == Some("cellIs"))?;
    let range = match (operator.as_str(), &limits[..]) {
        ("lessThan", &[limit]) => (Unbounded, Excluded(limit)),
        ("lessThanOrEqual", &[limit]) => (Unbounded, Included(limit)),
        ("greaterThan", &[limit]) => (Excluded(limit), Unbounded),
        ("greaterThanOrEqual", &[limit]) => (Included(limit), Unbounded),
        ("equal" | "notEqual", &[limit]) => (Included(limit), Included(limit)),
        ("between" | "notBetween", &[one, other]) => (Included(one.min(other)), Included(one.max(other))),
        _ => return None,
    };
    Some((range, !operator.starts_with("not")))
}
