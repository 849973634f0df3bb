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
