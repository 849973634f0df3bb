use super::functions;
use crate::sheet::Workbook;
use crate::sheet::samples::{open, open_as, shown, xlsx};

/// In `Two`: names, prices and dates in A1:C3.
fn prices() -> String {
    let row = |(name, price, day)| {
        format!(r#"<row><c t="str"><v>{name}</v></c><c s="1"><v>{price}</v></c><c s="3"><v>{day}</v></c></row>"#)
    };
    [("nut", 0.25, 45_000), ("bolt", 1.5, 45_031), ("Öse", 4.0, 45_322)].map(row).concat()
}

/// The formulas stand in column A of `One`, each with its stored result, if any, after `→`.
fn book_of(locale: &str, formulas: &[&str], settings: &str) -> Workbook {
    let row = |formula: &&str| {
        let (formula, result) = formula.split_once('→').unwrap_or((formula, ""));
        format!("<row><c><f>{}</f><v>{result}</v></c></row>", quick_xml::escape::escape(formula))
    };
    open_as(locale, xlsx(&formulas.iter().map(row).collect::<String>(), &prices(), settings)).unwrap()
}

fn all_give(locale: &str, cases: &[(&str, &str)]) {
    let results =
        cases.iter().map(|(formula, wanted)| (formula, wanted, shown(&book_of(locale, &[formula], ""), "One!A1")));
    let wrong: Vec<_> = results.filter(|(_, wanted, got)| got != *wanted).collect();
    assert!(wrong.is_empty(), "{wrong:#?}");
}

const CASES: &[(&str, &str)] = &[
    ("ABS(-2)+SIGN(-5)+INT(-1.5)+TRUNC(2.7)+MOD(-7,3)+POWER(2,3)+SQRT(16)", "15"),
    ("ROUND(1.005,2)&\" \"&ROUND(-2.5,0)&\" \"&ROUND(1250,-2)&\" \"&ROUND(PI(),3)", "1.01 -3 1300 3.142"),
    ("ROUNDUP(1.1*3,1)&\" \"&ROUNDDOWN(4.35*100,0)&\" \"&CEILING(2.1,0.5)&\" \"&FLOOR(0.3,0.1)", "3.3 435 2.5 0.3"),
    ("SUM(Two!B:B)+MIN(Two!B1:B3)+MAX(Two!$B$1:$B$3)+PRODUCT(2,3)+AVERAGE(1,3)", "18"),
    ("COUNT(Two!A1:B3)&COUNTA(Two!1:1)&COUNTIF(Two!B1:B3,\">1\")&COUNTIFS(Two!A:A,\"*t\",Two!B:B,\"<1\")", "3321"),
    ("SUMIF(Two!A1:A3,\"ÖSE\",Two!B1:B3)+SUMIFS(Two!B1:B3,Two!A1:A3,\"<>nut\")", "9.5"),
    ("SUMPRODUCT((Two!B1:B3>1)*Two!B1:B3)", "5.5"),
    ("VLOOKUP(\"öse\",Two!A:C,2,FALSE)+HLOOKUP(0.25,Two!B1:B3,2,FALSE())+VLOOKUP(2,Two!B1:B3,1,TRUE())", "7"),
    ("INDEX(Two!A1:C3,MATCH(\"bolt\",Two!A:A,0),2)&_xlfn.XLOOKUP(4,Two!B1:B3,Two!A1:A3)", "1.5Öse"),
    ("ROW()&COLUMN()&ROW(C7)&COLUMN(C7)&ROW(A1)&CHOOSE(2,\"a\",\"b\")", "11731b"),
    ("IF(AND(0.1+0.2=0.3,OR(\"ä\"=\"Ä\",FALSE),NOT(\"1\"=1),Z9=\"\"),\"yes\",1/0)", "yes"),
    (
        "IFERROR(1/0,\"a\")&_xlfn.IFNA(NA(),\"b\")&_xlfn.IFS(1>2,\"x\",TRUE,\"c\")&_xlfn.SWITCH(2,1,\"x\",2,\"d\")",
        "abcd",
    ),
    ("AND(ISBLANK(Z9),ISERROR(\"a\"+1),ISNA(MATCH(9,Two!B1:B3,0)),ISNUMBER(Two!C1),ISTEXT(Two!A1))", "TRUE"),
    ("UPPER(\"grüße\")&LOWER(\"ÄB\")&PROPER(\"élan o'neil\")&TRIM(\"  a  b \")", "GRÜßEäbÉlan O'Neila b"),
    ("LEFT(\"Öse\",2)&MID(\"Größe\",3,2)&RIGHT(0.1+0.2,2)&LEN(\"Öse\")&REPT(\"0\",2)&CHAR(65)", "Ösöß.3300A"),
    ("FIND(\"s\",\"Öse\")&SEARCH(\"Ö\",\"Größe\")&EXACT(\"a\",\"A\")", "23FALSE"),
    ("SUBSTITUTE(1.5,\".\",\",\")&REPLACE(\"Größe\",3,2,\"oss\")", "1,5Grosse"),
    ("CONCATENATE(1/4,\"x\")&_xlfn.CONCAT(Two!A1:B1)&_xlfn.TEXTJOIN(\"-\",TRUE,Two!A2:A5)", "0.25xnut0.25bolt-Öse"),
    (
        "TEXT(2.675,\"0.00\")&TEXT(Two!C1,\" dd.mm.yyyy \")&TEXT(TIME(8,5,0),\"hh:mm\")&VALUE(\" 07\")",
        "2.68 15.03.2023 08:057",
    ),
    (
        "YEAR(Two!C3)&MONTH(Two!C3)&DAY(EDATE(Two!C3,1))&WEEKDAY(Two!C1,2)&\" \"&EOMONTH(DATE(2023,1,5),1)",
        "20241293 44985",
    ),
    ("_xlfn.DAYS(Two!C2,Two!C1)&\" \"&WORKDAY(Two!C1,3)&\" \"&HOUR(0.76)&MINUTE(0.76)&SECOND(0.76)", "31 45005 181424"),
    ("AND(INT(NOW())=TODAY(),TODAY()>45000,RAND()<1,RANDBETWEEN(3,3)=3)", "TRUE"),
    ("Z9", "0"),
    ("0.3-0.1-0.2", "0"),
    ("CHAR(228)&CHAR(128)", "ä€"),
    ("-2^2&\" \"&50%&\" \"&1E+21&\" \"&1/3", "4 0.5 1E+21 0.333333333333333"),
    ("1/0", "the cell shows the error #DIV/0!"),
];

#[test]
fn every_function_that_is_computed_has_a_case_and_gives_its_result() {
    for function in functions::all().map(|function| function.name) {
        let is_called = |formula: &str| {
            formula.split_inclusive(|c: char| !c.is_alphabetic()).any(|word| word == format!("{function}("))
        };
        assert!(CASES.iter().any(|(formula, _)| is_called(formula)), "{function} has no case");
    }
    all_give("en-US", CASES);
}

#[test]
fn functions_and_operators_work_cell_by_cell_on_ranges() {
    all_give(
        "en-US",
        &[
            ("SUMPRODUCT(LEN(Two!A1:A3))&SUMPRODUCT(--ISNUMBER(SEARCH(\"T\",Two!A:A)))", "102"),
            ("SUMPRODUCT(1/COUNTIF(Two!A1:A3,Two!A1:A3))+SUM(IF(Two!B1:B3>1,Two!B1:B3))", "8.5"),
            ("SUMPRODUCT({1,2}*{10;20})+SUM(ROW(Two!A1:A3))+SUM(INDEX(Two!B1:C3,0,1))", "101.75"),
            ("COUNTIF(Two!A:A,\"\")&\" \"&SUMPRODUCT(--(Two!A:A<>\"nut\"))", "1048573 1048575"),
            ("INDEX(Two!A:A,MATCH(1,(Two!B:B>1)*(Two!C:C>45100),0))", "Öse"),
        ],
    );
}

#[test]
fn a_lookup_takes_wildcards_or_the_nearest_value() {
    all_give(
        "en-US",
        &[
            (
                "MATCH(\"B?l*\",Two!A:A,0)&COUNTIF(Two!A:A,\"???\")&SEARCH(\"~*\",\"a*\")&SEARCH(\"b*d\",\"abcd\")",
                "2222",
            ),
            ("MATCH(3,Two!B:B)&MATCH(3,{9,4,1},-1)&IFNA(MATCH(0,Two!B:B),\"-\")", "22-"),
            (
                "XLOOKUP(2,Two!B:B,Two!A:A,,1)&XLOOKUP(2,Two!B:B,Two!A:A,,-1)&XLOOKUP(2,Two!B:B,Two!A:A,\"-\")",
                "Ösebolt-",
            ),
        ],
    );
}

#[test]
fn what_excel_leaves_to_chance_is_refused_and_no_iferror_hides_that() {
    for (formula, cause) in [
        ("MATCH(2,{3,1,2})", "not sorted"),
        ("\"ä\"<\"b\"", "alphabetical order"),
        ("\"1/2/2026\"+1", "for a number"),
        ("SUM(Two!B1:B3*Two!B1:B2)", "different sizes"),
        ("LEFT(\"a\",1,2)", "3 arguments"),
        ("SUM(ROW(Two!A:A))", "more than 1000000 cells"),
    ] {
        let message = shown(&book_of("en-US", &[&format!("IFERROR({formula},0)")], ""), "One!A1");
        assert!(message.contains(cause), "{formula}: {message}");
    }
    all_give("en-US", &[("IF(TRUE,1,MATCH(2,{3,1,2}))", "1")]);
}

#[test]
fn texts_within_a_formula_follow_the_locale() {
    all_give(
        "de-DE",
        &[
            ("Two!B2&\" €\"", "1,5 €"),
            ("TEXT(Two!C1,\"TT.MM.JJJJ\")&TEXT(1234.5,\" #.##0,00\")", "15.03.2023 1.234,50"),
            ("COUNTIF(Two!B:B,\">\"&0.3)&SUMIFS(Two!B:B,Two!B:B,\"1,5\")", "21,5"),
            ("\"1,5\"*2+VALUE(\"0,25\")", "3,25"),
        ],
    );
}

#[test]
fn a_stored_result_is_kept_unless_something_makes_it_stale() {
    let formulas = ["BESSELJ(1,1)→7", "TODAY()→1", "IF(A2>1,5,6)→6", "SUM(A3:A3,Soon)*0→9", "\"TODAY()\"→8", "A1+1"];
    let names = r#"<definedNames><definedName name="soon">TODAY()+1</definedName></definedNames>"#;
    let book = book_of("en-US", &formulas, names);
    assert_eq!([1, 3, 4, 5, 6].map(|row| shown(&book, &format!("One!A{row}"))), ["7", "5", "0", "8", "8"]);
    assert_eq!(shown(&book_of("en-US", &["1+1→0"], r#"<calcPr fullCalcOnLoad="1"/>"#), "One!A1"), "2");
}

#[test]
fn a_formula_that_cannot_be_computed_says_why() {
    let formulas = ["BESSELJ(1,1)", "IFERROR(A1,0)", "A4", "A3+1", "SUM(Stock[Net])", "[1]Far!A1", "Two!B1:B3*2", "1+"];
    let book = book_of("en-US", &formulas, "");
    let causes =
        ["function BESSELJ", "needs One!A1", "circular", "circular", "Stock[Net]", "[1]Far!A1", "several", "parse"];
    for (row, cause) in (1..).zip(causes) {
        let message = shown(&book, &format!("One!A{row}"));
        assert!(message.contains(cause), "{message}");
    }
}

#[test]
fn a_long_chain_of_shared_formulas_is_computed() {
    let first = r#"<row><c><v>1</v></c></row><row><c><f t="shared" si="0" ref="A2:A5000">A1+1</f></c></row>"#;
    let rows = format!("{first}{}", r#"<row><c><f t="shared" si="0"/></c></row>"#.repeat(4998));
    assert_eq!(shown(&open(xlsx(&rows, "", "")), "One!A5000"), "5000");
}

#[test]
fn no_formula_makes_the_computing_panic() {
    let functions: Vec<&str> = functions::all().map(|function| function.name).collect();
    let arguments =
        ["0", "-1", "2.5", "1E+300", "-9E+18", "\"\"", "\"Öß€\"", "TRUE", "Two!A1:C3", "Two!B:B", "Z9", "{1,2}", ""];
    let mut random = fastrand::Rng::with_seed(4);
    let mut call = || {
        let given: Vec<&str> = (0..random.usize(..5)).map(|_| arguments[random.usize(..arguments.len())]).collect();
        format!("{}({})", functions[random.usize(..functions.len())], given.join(","))
    };
    let formulas: Vec<String> = (0..6000).map(|_| call()).chain(["1+".repeat(4000) + "1", "(".repeat(4000)]).collect();
    let book = book_of("en-US", &formulas.iter().map(String::as_str).collect::<Vec<_>>(), "");
    assert!((0..formulas.len() as u32).filter(|&row| book.sheets()[0].text(row, 0).is_ok()).count() > 500);
}
