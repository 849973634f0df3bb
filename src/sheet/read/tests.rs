use crate::sheet::grid::Stored;
use crate::sheet::samples::*;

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

#[test]
fn conditional_formatting_gives_its_number_format_or_the_cell_is_refused() {
    let book = open(xlsx(UNDER_RULES, "", ""));
    let row = |row| ["A", "B", "C"].map(|column| shown(&book, &format!("One!{column}{row}")));
    assert_eq!([row(1), row(3)], [["5", "50.0 kg", "500"], ["5", "050", "500"]]);
    assert!(row(2)[0].starts_with("the cell shows \"5\" or nothing, by a rule") && row(2)[1] == "50", "{:?}", row(2));
    assert_eq!(book.sheets()[0].cell(1, 3).unwrap().label(), Some("IDX"));
}

#[test]
fn struck_out_raised_or_lowered_text_is_refused_in_an_xlsx_file() {
    use rust_xlsxwriter::{Format, FormatScript, Workbook};
    let (plain, struck) = (Format::new(), Format::new().set_font_strikethrough());
    let (bold, lowered) = (Format::new().set_bold(), Format::new().set_font_script(FormatScript::Subscript));
    let mut file = Workbook::new();
    let sheet = file.add_worksheet().set_name("One").unwrap();
    for (row, format) in (0..).zip([&struck, &lowered, &bold]) {
        sheet.write_rich_string(row, 0, &[(&plain, "4"), (format, "1")]).unwrap();
        sheet
            .write_with_format(row, 1, 41, format)
            .unwrap()
            .write_formula_with_format(row, 2, "=40+1", format)
            .unwrap();
    }
    let book = open(file.save_to_buffer().unwrap());
    for (row, expected) in (1..).zip(["struck-out", "subscript", "41"]) {
        for text in ["A", "B", "C"].map(|column| shown(&book, &format!("One!{column}{row}"))) {
            assert!(text.contains(expected), "{text}");
        }
    }
    assert_eq!(book.sheets()[0].cell(0, 0).unwrap().label(), Some("41"));
    let cell = |run| format!(r#"<c t="inlineStr"><is><r><t>10</t></r><r><rPr>{run}</rPr><t>3</t></r></is></c>"#);
    let cells = [r#"<strike val="false"/><vertAlign val="baseline"/>"#, r#"<vertAlign val="superscript"/>"#].map(cell);
    let book = open(xlsx(&format!("<row>{}</row>", cells.concat()), "", ""));
    assert!(shown(&book, "One!A1") == "103" && shown(&book, "One!B1").contains("superscript"));
}

#[test]
fn struck_out_or_raised_text_is_refused_in_ods_and_xls_files() {
    let book = open(ods(r#"<t:table-row><t:table-cell t:style-name="struck"><x:p>41</x:p></t:table-cell>
        <t:table-cell><x:p>10<x:span x:style-name="raised">3</x:span></x:p></t:table-cell></t:table-row>"#));
    assert!(shown(&book, "One!A1").contains("struck-out") && shown(&book, "One!B1").contains("superscript"));

    let font = |flags: u8| record(0x31, &[&[0, 0, flags][..], &[0; 13]].concat());
    // "ab", and then "4142", whose characters go on in the next record, and whose first part has font 1.
    let texts =
        [record(0xfc, b"\x02\0\0\0\x02\0\0\0\x02\0\0ab\x04\0\x08\x01\x0041"), record(0x3c, b"\x014\x002\0\0\0\x01\0")];
    let cells = [0, 1].map(|text| record(0xfd, &[2, 0, text, 0, 0, 0, text, 0, 0, 0]));
    let book = open(xls(&xls_records_with(&[font(0), font(8), texts.concat()].concat(), &cells.concat())));
    assert!(shown(&book, "One!A3") == "ab" && shown(&book, "One!B3").contains("struck-out"));
    assert!(shown(&open(xls(&xls_records_with(&font(8), &[]))), "One!B2").contains("struck-out"));
}

#[test]
fn a_number_that_has_lost_its_sixteenth_digit_is_refused() {
    let cells =
        ["4111111111111110", "41111111111111.1", "4111111111111.11"].map(|it| format!(r#"<c s="1"><v>{it}</v></c>"#));
    let book = open(xlsx(&format!("<row>{}</row>", cells.concat()), "", ""));
    assert!(["One!A1", "One!B1"].iter().all(|cell| shown(&book, cell).contains("only 15 digits")));
    assert_eq!(shown(&book, "One!C1"), "4111111111111.11");
}

#[test]
fn an_ods_file_gives_the_texts_that_it_showed() {
    let book = open(ods(ODS_ROWS));
    assert_eq!(["One!A3", "One!B3", "One!C3"].map(|cell| shown(&book, cell)), ["007", "007", "a  <b\nc"]);
    let computed = if cfg!(feature = "formulas") { "15.00 kg" } else { "computes no formulas" };
    assert!(shown(&book, "One!D3").ends_with(computed), "{}", shown(&book, "One!D3"));
    assert!(!book.can_be_patched());
}

#[test]
fn an_xls_file_has_its_number_formats() {
    assert_eq!(shown(&open(xls(&xls_records())), "One!B2"), "007");
}

#[test]
fn a_cell_of_an_ods_file_is_refused_if_a_rule_could_change_its_text() {
    let seven = r#"o:value-type="float" o:value="7"><x:p>7</x:p></t:table-cell>"#;
    let book = open(ods(&format!(
        r#"<t:table-row><t:table-cell t:number-columns-repeated="3" {seven}<t:table-cell t:style-name="ruled" {seven}
        <t:table-cell><x:p>word</x:p></t:table-cell></t:table-row><c:conditional-formats>
        <c:conditional-format c:target-range-address="'O. ne'.B1:'O. ne'.B9 One.E1"><c:condition c:apply-style-name="kg"/>
        </c:conditional-format><c:conditional-format c:target-range-address="One.A1:One.C1">
        <c:condition c:apply-style-name="bold"/></c:conditional-format></c:conditional-formats>"#
    )));
    assert_eq!(["One!A1", "One!C1", "One!E1"].map(|cell| shown(&book, cell)), ["7", "7", "word"]);
    for message in ["One!B1", "One!D1"].map(|cell| shown(&book, cell)) {
        assert!(message.starts_with("the cell shows \"7\" or \"7.00 kg\", by a rule"), "{message}");
    }
}

#[test]
fn a_cell_of_an_xls_file_is_refused_if_a_rule_could_change_its_text() {
    let record = |kind: u16, parts: &[&[u8]]| {
        [&kind.to_le_bytes()[..], &(parts.concat().len() as u16).to_le_bytes(), &parts.concat()].concat()
    };
    // The areas numbered `group`: one cell of row 2.
    let areas =
        |group: u8, column: u8| [&[1, 0, 2 * group][..], &[0; 9], &[1, 0, 1, 0, 1, 0, column, 0, column, 0]].concat();
    let (over, beside) = (record(0x1b0, &[&areas(1, 1)]), record(0x1b0, &[&areas(2, 2)]));
    let (colour, percent, coded) =
        (b"\0\0\0\x20\0\0\0\x09", b"\0\0\0\x02\0\0\0\x09", b"\0\0\0\x02\x01\0\x08\0\x03\0\x000.0");
    let rule = |changes: &[u8]| record(0x1b1, &[&[0; 6], changes]);
    let addition = record(0x87b, &[&[0; 16], &[1, 0], &[0; 8], &[14, 0, 0, 0], coded]);
    let new = [record(0x879, &[&[0; 12], &areas(1, 1)]), record(0x87a, &[&[0; 18], &[8, 0, 0, 0], percent])];
    for (rules, expected) in [
        ([&over[..], &rule(colour), &beside, &rule(percent)].concat(), "007"),
        ([&over[..], &rule(percent)].concat(), "the cell shows \"007\" or \"700%\", by a rule"),
        ([&over[..], &rule(colour), &beside, &addition].concat(), "the cell shows \"007\" or \"7.0\", by a rule"),
        (new.concat(), "the cell shows \"007\" or \"700%\", by a rule"),
    ] {
        let records = xls_records();
        let (cells, end) = records.split_at(records.len() - 4);
        let text = shown(&open(xls(&[cells, &rules, end].concat())), "One!B2");
        assert!(text.starts_with(expected), "{text}");
    }
}

#[test]
fn a_file_that_is_no_readable_workbook_is_refused_with_its_cause() {
    let flood = r#"<t:table-row t:number-rows-repeated="1000000"><t:table-cell t:number-columns-repeated="16000">
        <x:p>a</x:p></t:table-cell></t:table-row>"#;
    let mut bomb = xlsx("", "", "");
    let entry = bomb.windows(4).position(|bytes| bytes == b"PK\x01\x02").unwrap();
    bomb[entry + 27] = 0x70;
    let records = xls_records();
    let (cells, end) = records.split_at(records.len() - 4);
    for (bytes, cause) in [
        // One merged area, whose corners are missing.
        (xls(&[cells, b"\xe5\0\x02\0\x01\0", end].concat()), "damaged or incomplete"),
        (Vec::new(), "is empty"),
        (b"IDX;Name\n".to_vec(), "such as CSV"),
        (zipped(&[("photo.jpg", "")]), "zip file, but not a workbook"),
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
    let (whole, old) = (xlsx(VARIED, "", ""), xls(&xls_records()));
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
