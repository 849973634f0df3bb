//! Workbooks for tests, spelt out part by part, so that they can be as odd as real ones.

use std::io::{Cursor, Write};
use std::path::Path;

use super::{Area, Locale, Workbook};
use crate::base::Problem;

pub const MAIN: &str = "http://schemas.openxmlformats.org/spreadsheetml/2006/main";

pub fn zipped(parts: &[(&str, &str)]) -> Vec<u8> {
    let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, text) in parts {
        zip.start_file(name, zip::write::SimpleFileOptions::default()).unwrap();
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
pub fn xlsx(one: &str, two: &str, settings: &str) -> Vec<u8> {
    let sheet = |xml: &str| match xml.contains("worksheet") {
        true => xml.to_string(),
        false => format!(r#"<worksheet xmlns="{MAIN}"><sheetData>{xml}</sheetData></worksheet>"#),
    };
    let tabs = r#"<sheet name="One" r:id="a.xml"/><sheet name="Two" r:id="/xl/b.xml"/>"#;
    let codes = r#"<numFmt numFmtId="164" formatCode="yyyy\-mm\-dd"/><numFmt numFmtId="165" formatCode='"No. "@'/>"#;
    let styles = [0, 2, 49, 164, 165, 9].map(|number| format!(r#"<xf numFmtId="{number}"/>"#)).concat();
    let parts = [("worksheet", "a.xml"), ("worksheet", "/xl/b.xml"), ("styles", "styles.xml")];
    zipped(&[
        ("_rels/.rels", &relations(&[("officeDocument", "xl/workbook.xml")])),
        ("xl/_rels/workbook.xml.rels", &relations(&parts)),
        ("xl/_rels/b.xml.rels", &relations(&[("table", "../xl/table.xml")])),
        ("xl/table.xml", r#"<table displayName="Stock" ref="F1:G3"/>"#),
        ("xl/workbook.xml", &format!(r#"<workbook xmlns:r="r"><sheets>{tabs}</sheets>{settings}</workbook>"#)),
        ("xl/styles.xml", &format!("<styleSheet><numFmts>{codes}</numFmts><cellXfs>{styles}</cellXfs></styleSheet>")),
        ("xl/a.xml", &sheet(one)),
        ("xl/b.xml", &sheet(two)),
    ])
}

pub fn open_as(locale: &str, bytes: Vec<u8>) -> Result<Workbook, Problem> {
    Workbook::from_bytes(Path::new("book.xlsx"), bytes, &Locale::named(locale).unwrap())
}

pub fn open(bytes: Vec<u8>) -> Workbook {
    open_as("en-US", bytes).unwrap()
}

/// What a cell such as `One!C7` shows, or its problem's message.
pub fn shown(book: &Workbook, cell: &str) -> String {
    let (sheet, address) = cell.split_once('!').unwrap();
    let at = Area::parse(address).unwrap();
    book.sheet(sheet).unwrap().text(at.top, at.left).map_or_else(|problem| problem.message, String::from)
}
