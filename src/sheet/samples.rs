//! Builds workbooks for tests and fuzzing from raw XML and records, so that they can be as odd as real ones.

use std::io::{Cursor, Write};
use std::path::Path;

use super::Workbook;
use super::format::Locale;
use crate::base::Problem;

pub const MAIN: &str = "http://schemas.openxmlformats.org/spreadsheetml/2006/main";

pub fn zipped(parts: &[(&str, &str)]) -> Vec<u8> {
    let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, text) in parts {
        zip.start_file(
            name,
            zip::write::SimpleFileOptions::default().compression_method(zip::CompressionMethod::Stored),
        )
        .unwrap();
        zip.write_all(text.as_bytes()).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

fn relations(targets: &[(&str, &str)]) -> String {
    let one = |(kind, target): &(&str, &str)| {
        format!(r#"<Relationship Id="{target}" Type="http://purl.oclc.org/relationships/{kind}" Target="{target}"/>"#)
    };
    format!("<Relationships>{}</Relationships>", targets.iter().map(one).collect::<String>())
}

/// The sheets `One` and `Two`, each given by its whole XML or by its rows; `Two` has an Excel table `Stock` in F1:G3.
/// `settings` follows the list of sheets. The styles are General, `0.00`, `@`, `yyyy-mm-dd`, `"No. "@` and `0%`.
/// Those for conditional formatting are a colour, `0.0" kg"` and `;;;`.
pub fn xlsx(one: &str, two: &str, settings: &str) -> Vec<u8> {
    let sheet = |xml: &str| match xml.contains("worksheet") {
        true => xml.to_string(),
        false => format!(r#"<worksheet xmlns="{MAIN}"><sheetData>{xml}</sheetData></worksheet>"#),
    };
    let tabs = r#"<sheet name="One" r:id="a.xml"/><sheet name="Two" r:id="/xl/b.xml"/>"#;
    let codes = r#"<numFmt numFmtId="164" formatCode="yyyy\-mm\-dd"/><numFmt numFmtId="165" formatCode='"No. "@'/>"#;
    let styles = [0, 2, 49, 164, 165, 9].map(|number| format!(r#"<xf numFmtId="{number}"/>"#)).concat();
    let rules = r#"<dxf><font/></dxf><dxf><numFmt formatCode='0.0" kg"'/></dxf><dxf><numFmt formatCode=";;;"/></dxf>"#;
    let styles = format!("<numFmts>{codes}</numFmts><cellXfs>{styles}</cellXfs><dxfs>{rules}</dxfs>");
    let parts = [("worksheet", "a.xml"), ("worksheet", "/xl/b.xml"), ("styles", "styles.xml")];
    zipped(&[
        ("_rels/.rels", &relations(&[("officeDocument", "xl/workbook.xml")])),
        ("xl/_rels/workbook.xml.rels", &relations(&parts)),
        ("xl/_rels/b.xml.rels", &relations(&[("table", "../xl/table.xml")])),
        ("xl/table.xml", r#"<table displayName="Stock" ref="F1:G3"/>"#),
        ("xl/workbook.xml", &format!(r#"<workbook xmlns:r="r"><sheets>{tabs}</sheets>{settings}</workbook>"#)),
        ("xl/styles.xml", &format!("<styleSheet>{styles}</styleSheet>")),
        ("xl/a.xml", &sheet(one)),
        ("xl/b.xml", &sheet(two)),
    ])
}

pub const VARIED: &str = r#"<row><c s="1"><v>0.5</v></c><c s="3"><v>45000</v></c><c t="b"><v>1</v></c>
    <c t="inlineStr"><is><r><t>bo</t></r><r><t xml:space="preserve">ld </t></r><rPh><t>x</t></rPh></is></c>
    <c t="e"><v>#REF!</v></c><c><v>491701234567</v></c><c t="d" s="3"><v>2024-02-29T00:00:00Z</v></c></row>
    <row r="1048576"><c r="XFD1048576" s="1"/></row>"#;

pub fn ods(rows: &str) -> Vec<u8> {
    let styles = r#"<o:automatic-styles><n:number-style s:name="N"><n:number n:decimal-places="2"/><n:text> kg</n:text>
        </n:number-style><s:style s:name="kg" s:data-style-name="N"/><s:style s:name="bold"/>
        <s:style s:name="struck"><s:text-properties s:text-line-through-type="single"/></s:style>
        <s:style s:name="raised" s:parent-style-name="struck">
        <s:text-properties s:text-line-through-style="none" s:text-position="super 58%"/></s:style>
        <s:style s:name="ruled"><s:map s:apply-style-name="kg"/></s:style></o:automatic-styles>"#;
    zipped(&[("content.xml", &format!(r#"<o:document>{styles}<t:table t:name="One">{rows}</t:table></o:document>"#))])
}

pub const ODS_ROWS: &str = r#"<t:table-row t:number-rows-repeated="2"><t:table-cell t:number-columns-repeated="999"/></t:table-row>
    <t:table-row><t:table-cell t:number-columns-repeated="2" o:value-type="float" o:value="7"><x:p>007</x:p></t:table-cell>
    <t:table-cell o:value-type="string"><o:annotation><x:p>a comment</x:p></o:annotation>
    <x:p>a<x:s x:c="2"/><x:span>&lt;b</x:span></x:p><x:p>c</x:p></t:table-cell>
    <t:table-cell t:style-name="kg" t:formula="of:=SUM([$One.A3:.B3];1)"/></t:table-row>"#;

pub fn compound_file(name: &str, content: &[u8]) -> Vec<u8> {
    let mut file = cfb::CompoundFile::create_with_version(cfb::Version::V3, Cursor::new(Vec::new())).unwrap();
    file.create_stream(name).unwrap().write_all(content).unwrap();
    file.into_inner().into_inner()
}

/// The records of one sheet, with 7 in B2 in the format `000`.
pub fn xls_records() -> Vec<u8> {
    xls_records_with(&[], &[])
}

pub fn record(kind: u16, data: &[u8]) -> Vec<u8> {
    [&kind.to_le_bytes()[..], &[data.len() as u8, 0], data].concat()
}

/// As [`xls_records`], with more records for the workbook and for the sheet.
pub fn xls_records_with(shared: &[u8], cells: &[u8]) -> Vec<u8> {
    let begin = |kind: u8| record(0x809, &[&[0, 6, kind, 0][..], &[0; 12]].concat());
    let style = |format: u8| record(0xe0, &[&[0, 0, format, 0][..], &[0; 16]].concat());
    let globals = |start: u8| {
        let (format, sheet) = (record(0x41e, b"\xa4\0\x03\0\x00000"), [&[start][..], b"\0\0\0\0\0\x03\0One"].concat());
        [begin(5), shared.into(), format, style(0), style(164), record(0x85, &sheet), record(0x0a, &[])].concat()
    };
    let number = record(0x203, &[&[1, 0, 1, 0, 1, 0][..], &7f64.to_le_bytes()].concat());
    [globals(globals(0).len() as u8), begin(0x10), number, cells.into(), record(0x0a, &[])].concat()
}

pub fn xls(records: &[u8]) -> Vec<u8> {
    compound_file("Workbook", &[records, &[0; 4096]].concat())
}

/// 5, 50 and 500 in each of three rows, and a title. Each row has rules of its own.
pub const UNDER_RULES: &str = r#"<worksheet><sheetData><row><c><v>5</v></c><c><v>50</v></c><c><v>500</v></c></row>
    <row><c><v>5</v></c><c><v>50</v></c><c><v>500</v></c><c t="str"><v>IDX</v></c></row>
    <row><c><v>5</v></c><c><v>50</v></c><c><v>500</v></c></row></sheetData>
    <conditionalFormatting sqref="A1:C1">
    <cfRule type="cellIs" dxfId="1" priority="3" operator="greaterThan"><formula>5</formula></cfRule>
    <cfRule type="cellIs" dxfId="0" priority="2" stopIfTrue="1" operator="notBetween"><formula>99</formula><formula>0</formula></cfRule>
    <cfRule type="expression" dxfId="0" priority="1"><formula>$F1=1</formula></cfRule></conditionalFormatting>
    <conditionalFormatting sqref="A2 C2:D2"><cfRule type="expression" dxfId="2" priority="4"><formula>$F2=1</formula></cfRule>
    </conditionalFormatting><extLst><ext><x:conditionalFormattings><x:conditionalFormatting>
    <x:cfRule type="cellIs" priority="5" operator="equal"><m:f>50</m:f><x:dxf><numFmt formatCode="000"/></x:dxf></x:cfRule>
    <m:sqref>A3:C3</m:sqref></x:conditionalFormatting></x:conditionalFormattings></ext></extLst></worksheet>"#;

pub fn open_as(locale: &str, bytes: Vec<u8>) -> Result<Workbook, Problem> {
    Workbook::from_bytes(Path::new("book.xlsx"), bytes, &Locale::named(locale).unwrap())
}

#[cfg(test)]
pub fn open(bytes: Vec<u8>) -> Workbook {
    open_as("en-US", bytes).unwrap()
}

/// What a cell such as `One!C7` shows, or its problem's message.
#[cfg(test)]
pub fn shown(book: &Workbook, cell: &str) -> String {
    let (sheet, address) = cell.split_once('!').unwrap();
    let at = super::grid::Area::parse(address).unwrap();
    book.sheet(sheet).unwrap().text(at.top, at.left).map_or_else(|problem| problem.message, String::from)
}
