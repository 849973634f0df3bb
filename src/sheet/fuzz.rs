//! Feeds arbitrary bytes to the code for number formats and formulas, and to the workbook reader and patcher.

use super::error::ReadError;
use super::format::locale::Viewer;
use super::format::{Content, Format, Locale};
use super::package::Package;
use super::patch::edit::Edit;
use super::xml::Element;
use super::{Workbook, samples};

/// A number in eight bytes, a locale in one, and a format's code.
pub fn format(input: &[u8]) {
    let Some((&[number @ .., choice], code)) = input.split_first_chunk::<9>() else { return };
    let locale = Locale::named(["en-US", "de-DE", "fr-FR", "hi-IN"][usize::from(choice % 4)]).expect("a known locale");
    let (format, viewer) =
        (Format::new(&String::from_utf8_lossy(code), locale), Viewer { locale, from_1904: choice > 127 });
    for content in [Content::Number(f64::from_le_bytes(number)), Content::Number(choice.into()), Content::Text("a")] {
        let shown = format.show(content, viewer);
        assert!(shown.flaw.is_some() || !shown.text.is_empty());
    }
}

pub fn formats() -> Vec<Vec<u8>> {
    let numbers =
        ["#,##0.00,;[Red]-0.0%;\"nil\"_);@*x", "[>=100]##0.0E+00;[<-1]General\\k", "# ??/16;?/?", "[$€-407]0"];
    let dates = ["dddd, d mmmm yyyy h:mm:ss.00 AM/PM", "[h]:mm A/P", "[$-F800]d", "[$-de-DE]mmm/yy;[Color3][ss]"];
    let seed = |code: &str| [&45_000.625f64.to_le_bytes()[..], b"\0", code.as_bytes()].concat();
    numbers.into_iter().chain(dates).map(seed).collect()
}

/// Opens a file, and asks for the first cells of each sheet.
fn read(bytes: Vec<u8>) -> Option<Workbook> {
    let book = samples::open_as("de-DE", bytes).ok()?;
    for sheet in book.sheets().iter().filter_map(|sheet| sheet.with_merges_spread(1, 1).ok()) {
        sheet.rows().flat_map(|row| row.cells()).take(100).for_each(|cell| _ = (cell.text(), cell.label()));
    }
    Some(book)
}

/// A formula a line, in column A; the last also has the name `N`.
pub fn formula(input: &[u8]) {
    let text = quick_xml::escape::escape(String::from_utf8_lossy(input)).into_owned();
    let rows: String = text.lines().map(|formula| format!("<row><c><f>{formula}</f></c></row>")).collect();
    let last = text.lines().last().unwrap_or_default();
    let names = format!(r#"<definedNames><definedName name="N">{last}</definedName></definedNames>"#);
    read(samples::xlsx(&rows, samples::VARIED, &names));
}

pub fn formulas() -> Vec<Vec<u8>> {
    let call =
        |function: &str| format!("{function}(A2,2,Two!$A$1:C1)&{function}(\"a\",1.5)\n-3%+N\n{function}(1)*2^3<>4");
    let mut all = vec![r#"TEXT(TODAY(),"TT.MM")&SUMIF(Two!A:A,">0,1")&Stock[a]&{1,2}"#.into(), call("IF").into()];
    #[cfg(feature = "formulas")]
    all.extend(super::formula::functions::all().map(|function| call(function.name).into()));
    all
}

/// Two sheets, the workbook's settings and a text to write, with a 0 byte after each.
pub fn xlsx(input: &[u8]) {
    let text = String::from_utf8_lossy(input);
    let [one, two, settings, text] = text.split('\0').collect::<Vec<_>>()[..] else { return };
    let Some(book) = read(samples::xlsx(one, two, settings)) else { return };
    let Some(sheet) = book.sheets().first() else { return };
    let edits =
        [(1, 1), (1, 5), (3, 0)].map(|(row, column)| Edit { cell: sheet.place(row, column), text: text.into() });
    let Ok(bytes) = book.patched(&edits) else { return };
    let new = samples::open_as("de-DE", bytes).expect("a patched workbook opens");
    assert!(edits.iter().all(|edit| new.sheets()[0].text(edit.cell.row, edit.cell.column) == Ok(text)));
    assert!(keeps_the_rest(&book, &new).is_ok(), "a part is damaged");
}

/// Every part, every element beside the cells, and every cell that is neither edited nor a formula, keeps its bytes.
fn keeps_the_rest(old: &Workbook, new: &Workbook) -> Result<(), ReadError> {
    let (mut old, mut new) = (Package::open(old.bytes())?, Package::open(new.bytes())?);
    for part in ["_rels/.rels", "xl/_rels/workbook.xml.rels", "xl/styles.xml", "xl/table.xml"] {
        assert_eq!(old.text(part)?, new.text(part)?);
    }
    for part in ["xl/a.xml", "xl/b.xml", "xl/workbook.xml"] {
        let (old, new) = (old.text(part)?, new.text(part)?);
        if old == new {
            continue;
        }
        let mut changed = 0;
        for element in Element::root(&old)?.children()? {
            if !element.is("sheetData") {
                assert!(element.is("dimension") || element.is("calcPr") || new.contains(element.source()));
                continue;
            }
            for cell in element.all("row")?.iter().flat_map(Element::children).flatten() {
                changed += usize::from(!new.contains(cell.source()) && cell.all("f")?.is_empty());
            }
        }
        assert!(changed <= if part == "xl/a.xml" { 3 } else { 0 });
    }
    Ok(())
}

pub fn xlsx_files() -> Vec<Vec<u8>> {
    let whole = r#"<x:worksheet><x:dimension ref="A1:B2"/><x:cols><x:col min="3" max="9" style="1"/></x:cols><x:sheetData>
        <x:row r="2" spans="1:2" s="5" customFormat="1"><x:c r="A2"><x:f t="array" ref="A2:A3">1</x:f><x:v>1</x:v></x:c>
        <x:c r="B2" s="2" t="b"><x:v>1</x:v></x:c></x:row></x:sheetData>
        <x:mergeCells><x:mergeCell ref="C2:D3"/></x:mergeCells></x:worksheet>"#;
    let two = r#"<row><c r="A1"><f t="shared" si="0" ref="A1:B1">One!B2+N</f><v>2</v></c><c><f t="shared" si="0"/></c></row>"#;
    let names = r#"<definedNames><definedName name="N" localSheetId="1">One!$A:$A</definedName></definedNames>"#;
    let settings = r#"<workbookPr date1904="1"/><calcPr fullCalcOnLoad="0"/>"#;
    [[whole, two, names, "0,50"], [samples::VARIED, "", settings, "_x0041_<"], [samples::UNDER_RULES, two, "", "7"]]
        .map(|parts| parts.join("\0").into())
        .into()
}

pub fn ods(input: &[u8]) {
    read(samples::ods(&String::from_utf8_lossy(input)));
}

pub fn ods_files() -> Vec<Vec<u8>> {
    let more = r#"<t:table-column t:default-cell-style-name="kg"/><t:table-row><t:table-cell t:number-rows-spanned="2"
        o:value-type="time" o:time-value="PT12H30M00S"><x:p>12:30<x:tab/></x:p></t:table-cell><t:covered-table-cell/>
        <t:table-cell o:value-type="date" o:date-value="2026-01-31" t:formula="of:=N"/></t:table-row></t:table>
        <t:named-range t:name="N" t:cell-range-address="$'One'.$A$1"/><t:table>"#;
    vec![samples::ODS_ROWS.into(), more.into()]
}

pub fn xls(input: &[u8]) {
    read(samples::xls(input));
}

pub fn xls_files() -> Vec<Vec<u8>> {
    vec![samples::xls_records()]
}
