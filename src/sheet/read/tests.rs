use std::io::{Cursor, Write};

use crate::sheet::Stored;
use crate::sheet::samples::{open, open_as, shown, xlsx, zipped};

const VARIED: &str = r#"<row><c s="1"><v>0.5</v></c><c s="3"><v>45000</v></c><c t="b"><v>1</v></c>
    <c t="inlineStr"><is><r><t>bo</t></r><r><t xml:space="preserve">ld </t></r><rPh><t>x</t></rPh></is></c>
    <c t="e"><v>#REF!</v></c><c><v>491701234567</v></c><c t="d" s="3"><v>2024-02-29T00:00:00Z</v></c></row>
    <row r="1048576"><c r="XFD1048576" s="1"/></row>"#;

#[test]
fn each_cell_has_its_shown_text_or_a_problem_of_its_own() {
    let book = open_as("de-DE", xlsx(VARIED, "", "")).unwrap();
    let texts = ["A1", "B1", "C1", "D1", "G1", "H1"].map(|cell| shown(&book, &format!("one!{cell}")));
    assert_eq!(texts, ["0,50", "2023-03-15", "WAHR", "bold ", "2024-02-29", ""]);
    let sheet = &book.sheets()[0];
    assert_eq!(sheet.rows().count(), 1);
    assert_eq!(sheet.cell(0, 1).unwrap().stored(), Stored::Date);
    assert_eq!(sheet.text(0, 4).unwrap_err().place, Some(sheet.place(0, 4).into()));
    assert!(shown(&book, "One!F1").contains("long number into 4,91701E+11"));
    assert_eq!(book.sheet("Twoo").err().unwrap().help.unwrap(), "did you mean \"Two\"?");
}

#[test]
fn a_merged_cell_hides_what_it_covers_and_spreads_within_a_table() {
    let sheet = r#"<worksheet><sheetData><row><c><v>1</v></c></row><row><c/><c><v>2</v></c><c><v>3</v></c></row>
        </sheetData><mergeCells><mergeCell ref="A1:D1"/><mergeCell ref="B2:D2"/></mergeCells></worksheet>"#;
    let book = open(xlsx(sheet, "", ""));
    assert_eq!(shown(&book, "One!C2"), "");
    let spread = book.sheets()[0].with_merges_spread(1, 1).unwrap();
    assert_eq!([(0, 1), (1, 2), (1, 3)].map(|(row, column)| spread.text(row, column).unwrap()), ["", "2", "2"]);
}

fn ods(rows: &str) -> Vec<u8> {
    let styles = r#"<o:automatic-styles><n:number-style s:name="N"><n:number n:decimal-places="2"/><n:text> kg</n:text>
        </n:number-style><s:style s:name="kg" s:data-style-name="N"/></o:automatic-styles>"#;
    zipped(&[("content.xml", &format!(r#"<o:document>{styles}<t:table t:name="One">{rows}</t:table></o:document>"#))])
}

const ODS_ROWS: &str = r#"<t:table-row t:number-rows-repeated="2"><t:table-cell t:number-columns-repeated="999"/></t:table-row>
    <t:table-row><t:table-cell t:number-columns-repeated="2" o:value-type="float" o:value="7"><x:p>007</x:p></t:table-cell>
    <t:table-cell o:value-type="string"><o:annotation><x:p>a comment</x:p></o:annotation>
    <x:p>a<x:s x:c="2"/><x:span>&lt;b</x:span></x:p><x:p>c</x:p></t:table-cell>
    <t:table-cell t:style-name="kg" t:formula="of:=SUM([$One.A3:.B3];1)"/></t:table-row>"#;

#[test]
fn an_ods_file_gives_the_texts_that_it_showed() {
    let book = open(ods(ODS_ROWS));
    assert_eq!(["One!A3", "One!B3", "One!C3"].map(|cell| shown(&book, cell)), ["007", "007", "a  <b\nc"]);
    let computed = if cfg!(feature = "formulas") { "15.00 kg" } else { "computes no formulas" };
    assert!(shown(&book, "One!D3").ends_with(computed), "{}", shown(&book, "One!D3"));
    assert!(!book.can_be_patched());
}

fn compound_file(name: &str, content: &[u8]) -> Vec<u8> {
    let mut file = cfb::CompoundFile::create_with_version(cfb::Version::V3, Cursor::new(Vec::new())).unwrap();
    file.create_stream(name).unwrap().write_all(content).unwrap();
    file.into_inner().into_inner()
}

/// One sheet, with 7 in B2 in the format `000`.
fn xls() -> Vec<u8> {
    let record = |kind: u16, data: &[u8]| [&kind.to_le_bytes()[..], &[data.len() as u8, 0], data].concat();
    let begin = |kind: u8| record(0x809, &[&[0, 6, kind, 0][..], &[0; 12]].concat());
    let style = |format: u8| record(0xe0, &[&[0, 0, format, 0][..], &[0; 16]].concat());
    let globals = |start: u8| {
        let (format, sheet) = (record(0x41e, b"\xa4\0\x03\0\x00000"), [&[start][..], b"\0\0\0\0\0\x03\0One"].concat());
        [begin(5), format, style(0), style(164), record(0x85, &sheet), record(0x0a, &[])].concat()
    };
    let number = record(0x203, &[&[1, 0, 1, 0, 1, 0][..], &7f64.to_le_bytes()].concat());
    let stream = [globals(globals(0).len() as u8), begin(0x10), number, record(0x0a, &[]), vec![0; 4096]];
    compound_file("Workbook", &stream.concat())
}

#[test]
fn an_xls_file_has_its_number_formats() {
    assert_eq!(shown(&open(xls()), "One!B2"), "007");
}

#[test]
fn a_file_that_is_no_readable_workbook_is_refused_with_its_cause() {
    let flood = r#"<t:table-row t:number-rows-repeated="1000000"><t:table-cell t:number-columns-repeated="16000">
        <x:p>a</x:p></t:table-cell></t:table-row>"#;
    let mut bomb = xlsx("", "", "");
    let entry = bomb.windows(4).position(|bytes| bytes == b"PK\x01\x02").unwrap();
    bomb[entry + 27] = 0x70;
    for (bytes, cause) in [
        (Vec::new(), "is empty"),
        (b"IDX;Name\n".to_vec(), "such as CSV"),
        (zipped(&[("photo.jpg", "")]), "zip file, but no workbook"),
        (compound_file("EncryptedPackage", b"secret"), "is encrypted"),
        (xlsx("", "", "")[..400].to_vec(), "damaged or incomplete"),
        (xlsx("<row><c><v>1</v></row>", "", ""), "damaged or incomplete"),
        (ods(flood), "more than 5000000 filled cells"),
        (bomb, "larger than 500 MB"),
    ] {
        let problem = open_as("en-US", bytes).err().unwrap();
        assert!(problem.message.contains(cause) && problem.place.is_some() && problem.help.is_some(), "{problem}");
    }
}

#[test]
fn a_file_with_a_wrong_byte_is_read_or_refused_without_a_panic() {
    let mut random = fastrand::Rng::with_seed(3);
    let mut spoilt = |bytes: &[u8]| {
        let mut bytes = bytes.to_vec();
        let at = random.usize(..bytes.len());
        bytes[at] = *random.choice(b"\0\xff<>\"/09AZ:").unwrap();
        bytes
    };
    let (whole, old) = (xlsx(VARIED, "", ""), xls());
    let mut refused = 0;
    for _ in 0..400 {
        let [rows, ods_rows] =
            [VARIED, ODS_ROWS].map(|xml| String::from_utf8_lossy(&spoilt(xml.as_bytes())).to_string());
        for bytes in [spoilt(&whole), spoilt(&old), xlsx(&rows, "", ""), ods(&ods_rows)] {
            refused += usize::from(open_as("en-US", bytes).is_err());
        }
    }
    assert!((100..1500).contains(&refused), "{refused}");
}
