//! Tests what each form of a cell accepts, and which cells are refused.

use super::*;
use crate::base::{Outcome, Value};

fn value(cell: &str) -> Result<Value, Problem> {
    let mut variables = Variables::default();
    variables.set("price", "1.5 (net)");
    variables.set("syntax", "<<clear>>");
    let stored = "warm=20.1 °C|power=950 W|volts=3.300 V|lap=04:10.5|late=23:59:58|clock=11:58 PM|took=1.20 ± 0.05 s";
    stored.split('|').filter_map(|pair| pair.split_once('=')).for_each(|(name, text)| variables.store(name, text));
    Form::of(cell)?.value(&variables, ".")
}

#[test]
fn each_form_accepts_what_it_says() {
    let cases = [
        (" <<LEER>> ", "", "x"),
        ("<<text <<clear>>>>", "<<clear>>", ""),
        ("<<text ${price}>>", "${price}", "1.5 (net)"),
        ("${syntax}", "<<clear>>", ""),
        ("<<match ${price}\\d>>", "1.5 (net)7", "1x5 net7"),
        ("<<contains ${price}>>", "a 1.5 (net) b", "1.5"),
        ("<<not <<clear>>>>", "x", ""),
        ("<<not <<contains ${price}>>>>", "1.5", "a 1.5 (net) b"),
        ("<<not <<match E\\d+>>>>", "E", "E04"),
        ("<<not <<min 5>>>>", "4 V", "5 V"),
        ("<<not <<text \"${a\">>>>", "${a", "\"${a\""),
        ("<<not Max Meier>>", "Anna", "Max Meier"),
        ("<<not Contacts list>>", "Anna", "Contacts list"),
        ("<not set>", "<not set>", "Anna"),
        ("<<between -1,5 2>>", "−1.5 V", "2.1"),
        ("<<max 1.414>>", "1.4", "2"),
        ("<< Back", "<< Back", "Back"),
    ];
    for (cell, right, wrong) in cases {
        let value = value(cell).unwrap();
        assert!(value.accepts(right) && !value.accepts(wrong), "{cell}");
    }
}

#[test]
fn a_slip_is_never_taken_for_a_text() {
    let mistakes = ["<<claer>>", "<<clear>", "<<not a>>\n<<not b>>", "<clear>", "<<contains>>", "<<>>"];
    for cell in mistakes.into_iter().chain(["<<between 3 1>>", "<<min 1,000>>", "<<max 5 s>>", "<<store ${a}>>"]) {
        assert!(value(cell).is_err(), "{cell}");
    }
}

#[test]
fn a_negation_that_could_never_fail_is_refused() {
    let mistakes = "contains Error; Contians Error; matches E.*; min 5; > 5; empty; clear; \"Error\"; „Error“; 'Error'; \
        ${price; $price; {price}; Error*; Error|Fault; #3; <contains a>; <<contains a; << Error >>; <<not a>>; \
        <<store a>>; <<contains \"Error\">>; <<contains *Error*>>; <<match /Error/>>; <<contains ${price>>";
    for mistake in mistakes.split("; ") {
        assert!(value(&format!("<<not {mistake}>>")).is_err(), "{mistake}");
    }
    assert!(value("<<not contains Error>>").unwrap_err().help.unwrap().contains("<<not <<contains Error>>>>"));
    assert!(value("${price").is_err() && value(&["<<not ".repeat(4000), ">>".repeat(4000)].concat()).is_err());
}

#[test]
fn any_captured_text_reads_back_as_itself() {
    let pieces = ["<<", ">>", "clear", "text", "not", " ", "${price}", "${", "#3", "=1+1", "007", "\n", "é", ">"];
    let mut rng = fastrand::Rng::with_seed(2);
    for _ in 0..5000 {
        let text: String = (0..rng.usize(..6)).map(|_| pieces[rng.usize(..pieces.len())]).collect();
        let read = value(&cell_for(&text, true)).unwrap();
        assert_eq!(glyphs(read.text().unwrap()), glyphs(&text), "{text:?}");
        assert!(!matches!(read, Value::Plain(text) if is_position(&text)));
    }
}

/// Each line has a cell, and texts that pass, that fail and that are not compared.
const LIMITS: &str = "<<above 5>> | 5.01 | 5; 4 | 5K
    <<below -1,5>> | -2 V | -1.5; 0 |
    <<near 0.3 0.1>> | 0.2; 0,4 | 0.41; -0.3 |
    <<near -200 5%>> | -190; -210 | -189; 200 |
    <<above ${warm}+0.1>> | 20.3 °C; 20,3° C; 21 | 20.2 °C | 70 °F
    <<below ${power}*1.1>> | 1000 W | 1045 W | 1.2 kW
    <<near ${power}/1000 0.01>> | 0.95 kW | 1.2 kW |
    <<above ${volts}>> | 3.301 V | 3.300 V; 3.299 V | 999 V
    <<max ${took}*2>> | 2.4 | 2.5 |
    <<between 4:10 4:59>> | 4:10; 04:30.5; 00:04:59; 4 min 30 s | 4:09; 04:59.1; 5:00; -4:30 | 4:30:00; 270
    <<max 4:30>> | 00:04:30; 45 s | 00:10:00; 5:00:00 | 1:00:00
    <<min 00:04:30.5>> | 04:30.5; 4:31 | 04:30.4; 4:30 |
    <<between 14:00:00 15:00:00>> | 14:30:05; 2:30 PM | 2:30 AM; 13:59:59 | 14:30
    <<between 14:00 15:00>> | 14:30; 2:30 PM; 2:30:10 PM | 2:30 AM; 2:30 |
    <<between 23:50 0:10>> | 23:55; 0:05; 12:05 AM; 00:09:59 | 0:11; 12:00; 12:05 PM; 24:05 |
    <<near 0:01 0:05>> | 0:06 | 23:58; 59:58 |
    <<near ${lap}+5 0.1>> | 04:15.6 | 04:15.7 |
    <<near ${clock}+5 1>> | 12:03 AM; 0:04 | 12:03 PM; 12:05 AM |
    <<below ${late}>> | 23:59:57 | 23:59:59 | 00:00:03
    <<max 90>> | 90 s | 91 | 1:10";

#[test]
fn a_limit_and_its_opposite_never_both_pass_and_neither_passes_in_doubt() {
    for line in LIMITS.lines() {
        let [cell, passing, failing, doubtful] = line.split('|').map(str::trim).collect::<Vec<_>>()[..] else {
            panic!("{line}")
        };
        let (limit, opposite) = (value(cell).unwrap(), value(&format!("<<not {cell}>>")).unwrap());
        let expectations = [
            (passing, [Outcome::Passed, Outcome::Failed]),
            (failing, [Outcome::Failed, Outcome::Passed]),
            (doubtful, [Outcome::Unreadable; 2]),
            ("--:--", [Outcome::Failed; 2]),
        ];
        for (texts, outcomes) in expectations {
            for text in texts.split("; ").filter(|text| !text.is_empty()) {
                assert_eq!([&limit, &opposite].map(|value| value.verdict(text).outcome), outcomes, "{cell} on {text}");
            }
        }
    }
}

#[test]
fn forms_nest_and_a_negation_exchanges_waiting_and_staying() {
    let cases = [
        ("<<wait 1:30 <<stays 0,5 <<not <<above 1+1>>>>>>>>", "<<wait 90 <<stays 0.5 <<not <<above 2>>>>>>>>"),
        ("<<not <<wait 5 Error>>>>", "<<stays 5 <<not Error>>>>"),
        ("<<not <<stays 5 <<rising>>>>>>", "<<wait 5 <<not <<rising>>>>>>"),
        ("<<wait 2 <<text ${x>>>>", "<<wait 2 ${x>>"),
        ("<<now>>", "<<now>>"),
        ("<<near now 30>>", "<<near now+0:00:00 30>>"),
    ];
    for (cell, meaning) in cases {
        assert_eq!(value(cell).unwrap().to_string(), meaning);
    }
    assert_eq!(value("<<near 21 0,5>>").unwrap().near(), Some((21.0, 0.5)));
}

#[test]
fn a_slip_in_a_limit_or_a_time_is_refused() {
    let slips = "<<wait 5>>|<<wait Ready>>|<<wait 5 s Ready>>|<<wait -1 a>>|<<wait 99999 a>>|<<stays 0 a>>|<<wait 5 <<mni 3>>>>|\
        <<stays 1 <<wait 1 a>>>>|<<wait 1 <<wait 1 a>>>>|<<stays 1 <<store a>>>>|<<not <<wait 1 <<not a>>>>>>|<<rising 5>>|\
        <<not <<wait 5 contains Error>>>>|<<not rising>>|<<not near 5 1>>|<<near 5>>|<<near 5 -1>>|<<above 1 2>>|<wait 5 a>|\
        <<between 4:59 4:10>>|<<between 20:00 9:00>>|<<between now 5:00>>|<<near 1 now>>|<<near now 5%>>|<<min ${warm}+${power}>>";
    for cell in slips.split('|').chain([["<<wait 1 ".repeat(4000), ">>".repeat(4000)].concat().as_str()]) {
        assert!(value(cell).is_err(), "{cell}");
    }
    assert!(value("<wait a moment>").is_ok() && value("<<not Rising>>").is_ok());
}

#[test]
fn no_mixture_of_forms_panics_or_passes_together_with_its_opposite() {
    let forms = ["not", "wait 1", "stays 2", "above", "near", "between", "min", "contains", "whole", "rising"];
    let pieces =
        ["1", "0:30", "23:59:58", " ", " ", "-", "+", "*", "(", ")", ",5", "${warm}", "${lap}", "%", "é", "PM"];
    let mut rng = fastrand::Rng::with_seed(8);
    let mut accepted = 0;
    for _ in 0..20_000 {
        let mut text = |most| (0..rng.usize(..most)).map(|_| pieces[rng.usize(..pieces.len())]).collect::<String>();
        let (inner, seen) = (text(5), text(3));
        let cell =
            (0..rng.usize(1..3)).fold(inner, |cell, _| format!("<<{} {cell}>>", forms[rng.usize(..forms.len())]));
        if let (Ok(plain), Ok(opposite)) = (value(&cell), value(&format!("<<not {cell}>>"))) {
            assert!(!(plain.accepts(&seen) && opposite.accepts(&seen)), "{cell} on {seen}");
            accepted += 1;
        }
    }
    assert!(accepted > 1000, "{accepted}");
}
