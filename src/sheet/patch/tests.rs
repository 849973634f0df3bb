use std::collections::BTreeMap;

use super::edit::Edit;
use crate::base::Problems;
use crate::sheet::Workbook;
use crate::sheet::grid::Area;
use crate::sheet::package::Package;
use crate::sheet::samples::{MAIN, open, shown, xlsx};

fn patched(book: &Workbook, edits: &[(&str, &str)]) -> Result<Workbook, Problems> {
    let edit = |(cell, text): &(&str, &str)| {
        let (sheet, address) = cell.split_once('!').unwrap();
        let at = Area::parse(address).unwrap();
        Edit { cell: book.sheet(sheet).unwrap().place(at.top, at.left), text: text.to_string() }
    };
    book.patched(&edits.iter().map(edit).collect::<Vec<_>>()).map(open)
}

fn part(book: &Workbook, name: &str) -> String {
    Package::open(book.bytes()).ok().unwrap().text(name).ok().unwrap()
}

#[test]
fn new_cells_and_rows_go_in_order_in_the_style_and_spelling_of_their_sheet() {
    let sheet = |dimension: &str, rows: &str| {
        let columns = r#"<x:cols><x:col min="3" max="9" style="1"/></x:cols>"#;
        let control = "<x:controls><xdr:row>7</xdr:row></x:controls>";
        format!(
            "\u{feff}<x:worksheet xmlns:x='{MAIN}'><x:dimension ref=\"{dimension}\"/>{columns}\
             <x:sheetData>{rows}</x:sheetData>{control}</x:worksheet>"
        )
    };
    let old = r#"<x:row r="2" spans="1:1"><x:c><x:v>1</x:v></x:c><x:c s="5" t="b"><x:v>1</x:v></x:c></x:row><x:row s="2" customFormat="1"/>"#;
    let book = open(xlsx(&sheet("A2:B3", old), "", ""));
    let edits = [("One!A1", "5"), ("One!B2", "15%"), ("One!D2", "0.50"), ("One!C3", "7"), ("One!A5", "-1.5")];
    let new = patched(&book, &edits).unwrap();
    let rows = [
        r#"<x:row r="1"><x:c r="A1"><x:v>5</x:v></x:c></x:row>"#,
        r#"<x:row r="2"><x:c><x:v>1</x:v></x:c><x:c s="5"><x:v>0.15</x:v></x:c><x:c r="D2" s="1"><x:v>0.5</x:v></x:c></x:row>"#,
        r#"<x:row s="2" customFormat="1"><x:c r="C3" s="2" t="inlineStr"><x:is><x:t xml:space="preserve">7</x:t></x:is></x:c></x:row>"#,
        r#"<x:row r="5"><x:c r="A5"><x:v>-1.5</x:v></x:c></x:row>"#,
    ];
    assert_eq!(part(&new, "xl/a.xml"), sheet("A1:D5", &rows.concat()));
    for name in ["xl/b.xml", "xl/workbook.xml", "xl/styles.xml"] {
        assert_eq!(part(&new, name), part(&book, name));
    }
}

#[test]
fn any_text_written_to_any_cell_comes_back_and_leaves_the_others() {
    let texts = [
        "=1+1",
        "007",
        "TRUE",
        "4111111111111111",
        "1e5",
        " pad ",
        "a\r\nb",
        "_x0041_",
        "<&>]]>",
        "\u{1}😀",
        "-0",
        "2.50",
        "",
    ];
    let mut random = fastrand::Rng::with_seed(5);
    let mut book = open(xlsx("<worksheet><sheetData/></worksheet>", "", ""));
    let mut wanted = BTreeMap::new();
    for _ in 0..60 {
        let mut edit =
            || (format!("One!{}{}", random.char('A'..='F'), random.u8(1..9)), texts[random.usize(..texts.len())]);
        let edits: BTreeMap<String, &str> = (0..3).map(|_| edit()).collect();
        book = patched(&book, &edits.iter().map(|(cell, text)| (cell.as_str(), *text)).collect::<Vec<_>>()).unwrap();
        wanted.extend(edits);
        wanted.iter().for_each(|(cell, text)| assert_eq!(shown(&book, cell), *text, "{cell}"));
    }
}

#[test]
fn only_formulas_that_read_a_changed_cell_lose_their_results() {
    let formulas = r#"<row><c><f>SUM(Inputs)</f><v>2</v></c><c t="str"><f>A1&amp;"x"</f><v>2x</v></c>
        <c><f>BESSELJ(One!B1,1)</f><v>9</v></c></row>"#;
    let names = r#"<definedNames><definedName name="Inputs">One!$A:$A</definedName></definedNames>"#;
    let book = open(xlsx("<row><c><v>2</v></c></row>", formulas, &format!("{names}<extLst/>")));
    let new = patched(&book, &[("One!A2", "3")]).unwrap();
    assert!(part(&new, "xl/b.xml").contains(r#"<c><f>SUM(Inputs)</f></c><c><f>A1&amp;"x"</f></c>"#));
    assert!(
        part(&new, "xl/workbook.xml").contains(r#"</definedNames><calcPr calcId="1" fullCalcOnLoad="1"/><extLst/>"#)
    );
    assert_eq!(shown(&new, "Two!C1"), "9");
    #[cfg(feature = "formulas")]
    assert_eq!(shown(&new, "Two!B1"), "5x");
}

#[test]
fn cells_that_are_not_the_patchers_to_change_are_refused_by_name() {
    let one = r#"<worksheet><sheetData><row><c><f>1</f><v>1</v></c><c><f t="array" ref="B1:B3">1</f><v>1</v></c>
        <c t="e" vm="1"><v>#VALUE!</v></c><c s="4"/></row></sheetData>
        <mergeCells><mergeCell ref="E1:F1"/></mergeCells></worksheet>"#;
    let book = open(xlsx(one, "", ""));
    let long = "a".repeat(32_768);
    for (cell, text, cause) in [
        ("One!A1", "a", "holds a formula"),
        ("One!B3", "a", "a formula fills"),
        ("One!C1", "a", "holds a picture"),
        ("One!D1", "a", "would not show"),
        ("One!E1", "a", "merged"),
        ("One!F1", "a", "merged"),
        ("Two!G1", "a", "header of an Excel table"),
        ("Two!A1", &long, "longer than"),
    ] {
        let problems = patched(&book, &[("One!G1", "fine"), (cell, text)]).err().unwrap().0;
        assert!(matches!(&problems[..], [one] if one.message.contains(cause)), "{cell}: {problems:?}");
        assert!(matches!(&problems[0].place, Some(crate::base::Place::Cell(place)) if place.to_string() == cell));
    }
}
