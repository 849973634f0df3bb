//! Reads `.xlsx` and `.xlsm` files. calamine streams the cells; the lists that it does not expose are read here.

use std::collections::{HashMap, HashSet};
use std::io::{Cursor, Read};
use std::sync::Arc;

use calamine::{DataRef, Reader, Xlsx};
use memchr::memmem;

use super::conditional::{Conditions, format_in};
use super::draft::{SAVE_AS_XLSX, WorkbookDraft, place};
use super::fonts::{EFFECTS, cells_with_effects, effect_of, shared_effects};
use super::layout::Layout;
use crate::base::Problem;
use crate::sheet::error::ReadError;
use crate::sheet::format::{Format, Locale};
use crate::sheet::formula::store::Name;
use crate::sheet::grid::{Area, CellError};
use crate::sheet::package::{Package, Relation};
use crate::sheet::xml::Element;

/// The `calcId` that the patcher leaves. It asks for a recalculation too, but has taken out every result that its
/// changes made stale, so that those which are left hold. Excel and LibreOffice replace it when they save.
pub const PATCHED: &str = "1";

pub fn read(bytes: &[u8], package: &mut Package, draft: &mut WorkbookDraft) -> Result<(), ReadError> {
    let main = package.relations("")?.into_iter().find(|relation| relation.kind == "officeDocument");
    let no_workbook = || Problem::new("this is a zip file, but not a workbook").help(SAVE_AS_XLSX);
    let workbook = main.ok_or_else(no_workbook)?.part;
    if workbook.ends_with(".bin") {
        return Err(Problem::new("tapsheet cannot read binary workbooks (.xlsb)").help(SAVE_AS_XLSX).into());
    }
    let (text, relations) = (package.text(&workbook)?, package.relations(&workbook)?);
    let root = Some(Element::root(&text)?).filter(|root| root.is("workbook")).ok_or_else(no_workbook)?;
    draft.viewer.from_1904 = root.all("workbookPr")?.iter().any(|settings| settings.flag("date1904"));
    let doubts = |calc: &Element| calc.flag("fullCalcOnLoad") && calc.get("calcId").as_deref() != Some(PATCHED);
    let Styles { formats, of_rules } = styles(package, &relations, draft.viewer.locale)?;
    let mut layout =
        Layout { workbook, sheets: Vec::new(), formats, results_are_stale: root.all("calcPr")?.iter().any(doubts) };

    let shared = relations.iter().find(|relation| relation.kind == "sharedStrings" && package.has(&relation.part));
    let effects = shared.map_or(Ok(HashMap::new()), |shared| shared_effects(&package.text(&shared.part)?))?;

    let mut book = Xlsx::new(Cursor::new(bytes))?;
    let tabs = root.listed("sheets")?;
    let mut parts = HashSet::new();
    for (tab, name) in tabs.iter().zip(book.sheet_names()) {
        let is_its =
            |relation: &&Relation| relation.kind == "worksheet" && Some(&relation.id) == tab.get("id").as_ref();
        let Some(Relation { part, .. }) = relations.iter().find(is_its) else { continue };
        if !parts.insert(part) {
            return Err("two sheets share one part".into());
        }
        let has = survey(package.reader(part)?, draft)?;
        let conditions = match has.formats || has.rules && of_rules.iter().any(Option::is_some) {
            true => Conditions::read(&package.text(part)?, &of_rules, draft.viewer.locale)?,
            false => Conditions::default(),
        };
        read_cells(&mut book, &name, has.formulas, &layout, conditions, draft)?;
        if has.effects || !effects.is_empty() {
            for (at, effect) in cells_with_effects(&package.text(part)?, &effects)? {
                draft.put_effect(at, effect);
            }
        }
        if has.merges {
            draft.put_merges(&book.merge_cells_by_sheet_name(&name)?)?;
        }
        layout.sheets.push((part.clone(), tables(package, part, draft)?));
        draft.end_sheet(name);
    }
    for name in root.listed("definedNames")? {
        let sheet = name.number("localSheetId").and_then(|tab| tabs.get(tab as usize)?.get("name"));
        let formula = quick_xml::escape::unescape(name.inner_source())?.into_owned();
        draft.put_name(&name.get("name").unwrap_or_default(), Name::Formula { sheet, formula });
    }
    draft.layout = Some(layout);
    Ok(())
}

fn read_cells(
    book: &mut Xlsx<Cursor<&[u8]>>,
    sheet: &str,
    has_formulas: bool,
    layout: &Layout,
    mut conditions: Conditions,
    draft: &mut WorkbookDraft,
) -> Result<(), ReadError> {
    // calamine gives a cell's formula or its style, so formulas take a pass of their own.
    let mut formulas = HashMap::new();
    if has_formulas {
        let mut cells = book.worksheet_cells_reader(sheet)?;
        while let Some(cell) = cells.next_formula()? {
            if !cell.get_value().is_empty() {
                draft.reserve_formulas(cell.get_value(), 1)?;
                formulas.insert(cell.get_position(), cell.get_value().clone());
            }
        }
    }
    let mut cells = book.worksheet_cells_reader(sheet)?;
    while let Some((cell, style)) = cells.next_cell_with_style_id()? {
        let position = cell.get_position();
        let format = conditions.format(position, style, layout.format(style));
        draft.put_data(position, cell.get_value(), format)?;
        if has_formulas && let Some(formula) = formulas.remove(&position) {
            let stale = layout.results_are_stale || *cell.get_value() == DataRef::Empty;
            draft.put_formula(place(position)?, formula, format, stale);
        }
    }
    Ok(())
}

/// What a sheet may have.
#[derive(Default)]
struct SheetFeatures {
    formulas: bool,
    merges: bool,
    /// Of conditional formatting.
    rules: bool,
    /// Number formats that stand in such rules themselves.
    formats: bool,
    /// Text that is struck out, raised or lowered.
    effects: bool,
}

/// A search is much cheaper than a pass that finds nothing.
/// It also refuses a flood of cells before the first is parsed, and tests the part's checksum.
fn survey(mut part: impl Read, draft: &WorkbookDraft) -> Result<SheetFeatures, ReadError> {
    const OVERLAP: usize = 16;
    let mut has = SheetFeatures::default();
    let (mut window, mut values, mut counted) = (Vec::new(), 0, 0);
    while part.by_ref().take(1 << 16).read_to_end(&mut window)? > 0 {
        let holds = |word: &str| memmem::find(&window, word.as_bytes()).is_some();
        has.formulas = has.formulas || holds("</f>") || holds(":f>");
        has.merges = has.merges || holds("mergeCell");
        has.rules = has.rules || holds("cfRule");
        has.formats = has.formats || has.rules && holds("numFmt");
        has.effects = has.effects || EFFECTS.into_iter().any(holds);
        values += memmem::find_iter(&window[counted..], b"</v>").count() as u64;
        draft.has_room_for(values)?;
        window.drain(..window.len().saturating_sub(OVERLAP));
        counted = window.len();
    }
    Ok(has)
}

struct Styles {
    formats: Vec<Arc<Format>>,
    /// For each style of conditional formatting, its number format, if it has one.
    of_rules: Vec<Option<Arc<Format>>>,
}

fn styles(package: &mut Package, relations: &[Relation], locale: Locale) -> Result<Styles, ReadError> {
    let (mut numbers, mut of_rules) = (Vec::new(), Vec::new());
    let mut codes = HashMap::new();
    if let Some(styles) = relations.iter().find(|relation| relation.kind == "styles" && package.has(&relation.part)) {
        let text = package.text(&styles.part)?;
        let root = Element::root(&text)?;
        codes
            .extend(root.listed("numFmts")?.iter().filter_map(|own| own.number("numFmtId").zip(own.get("formatCode"))));
        let fonts: Vec<_> = root.listed("fonts")?.iter().map(effect_of).collect();
        let effect = |style: &Element| *fonts.get(style.number("fontId")? as usize)?;
        numbers
            .extend(root.listed("cellXfs")?.iter().map(|style| (style.number("numFmtId").unwrap_or(0), effect(style))));
        of_rules.extend(root.listed("dxfs")?.iter().map(|changes| format_in(changes, locale)));
    }
    Ok(Styles { formats: by_style(numbers, &codes, locale), of_rules })
}

/// The number of a style's format, and the effect of its font.
pub(super) type Style = (u32, Option<CellError>);

/// Gives each style's format, from its number and the file's own codes. The list is never empty.
pub(super) fn by_style(mut styles: Vec<Style>, codes: &HashMap<u32, String>, locale: Locale) -> Vec<Arc<Format>> {
    styles.resize(styles.len().max(1), (0, None));
    let mut known = HashMap::new();
    let format = |(number, effect): Style| {
        Arc::new(Format::numbered(number, codes.get(&number).map(String::as_str), locale).with_effect(effect))
    };
    styles.into_iter().map(|style| known.entry(style).or_insert_with(|| format(style)).clone()).collect()
}

/// Notes the names of a sheet's Excel tables, and gives their header rows.
fn tables(package: &mut Package, sheet: &str, draft: &mut WorkbookDraft) -> Result<Vec<Area>, ReadError> {
    let mut headers = Vec::new();
    for relation in package.relations(sheet)? {
        if relation.kind != "table" || !package.has(&relation.part) {
            continue;
        }
        let text = package.text(&relation.part)?;
        let table = Element::root(&text)?;
        let Some(area) = table.get("ref").and_then(|area| Area::parse(&area)) else { continue };
        draft.put_name(&table.get("displayName").unwrap_or_default(), Name::Table { sheet: draft.sheets.len(), area });
        headers.extend((table.number("headerRowCount") != Some(0)).then_some(Area { bottom: area.top, ..area }));
    }
    Ok(headers)
}
