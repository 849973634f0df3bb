//! Times the commands that plan, run and read.

use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;

use crate::example::Example;
use crate::inputs::{many_tests, screenshot, still_tests};
use crate::meter::{Cost, cost, cost_of, metered};
use crate::support::Project;
use crate::table::Table;

const MODELS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/target/test-models");

pub fn rows(table: &Table) {
    for (name, input, arguments) in [
        ("`--help`", "", "--help"),
        ("`completions`", "", "completions bash"),
        ("`init`", "", "init other"),
        ("`check`", "the example suite", "check workbooks/suite.xlsx"),
        ("`steps`", "the example suite", "steps workbooks/suite.xlsx"),
        ("`run`", "the example suite", "run workbooks/suite.xlsx"),
        ("`calibrate`", "two simulated phones", "calibrate"),
        ("`doctor`", "two simulated phones", "doctor"),
        ("`ocr-model install`", "from a file", &format!("ocr-model install --from {MODELS}/PP-OCRv6_rec_small.onnx")),
    ] {
        table.once(name, input, |example| cost(&example.0, arguments, 0));
    }
    table.tenfold("`new`", 30, "screen", new);
    for (name, command, last, exit) in [
        ("`check`, 40 cells a test", "check", "", 0),
        ("`check`, a formula in each", "check", "=YEAR(TODAY())→1", 0),
        ("`check`, a mistake in each", "check", "<<betwen 1 2>>", 2),
        ("`check --usage`", "check --usage", "", 0),
        ("`steps`, 40 cells a test", "steps", "", 0),
        ("`steps --json`", "steps --json", "", 0),
    ] {
        table.tenfold(name, 1000, "test", |example, tests| {
            cost(&many_tests(example, tests, last), &format!("{command} workbooks/many.xlsx"), exit)
        });
    }
    for (name, command, display, exit) in [
        ("`run`, a sum on the calculator", "run", "42", 0),
        ("`run`, failing, with clips", "run", "43", 1),
        ("`run` on two rigs", "run --rig sim --rig sim", "42", 0),
        ("`gen`", "gen", "43", 0),
    ] {
        table.tenfold(name, 2, "test", |example, tests| {
            cost(sums(&example, tests, display), &format!("{command} t.xlsx"), exit)
        });
    }
    table.tenfold("`run --video`", 2, "test", |example, tests| {
        let cost = cost(sums(&example, tests, "42"), "run t.xlsx --video --out out", 0);
        // A video that fails is only a note.
        assert!(example.0.events("out", "note").is_empty());
        cost
    });
    table.tenfold("`accept`", 100, "test", |example, tests| {
        let project = still_tests(example, tests, "GEN");
        project.tapsheet("run still.xlsx --review --out out").exits(0);
        cost(&project, "accept out", 0)
    });
    table.tenfold("`adapter`", 4, "keyword", adapter);
    for engine in ["tesseract", "ppocr"] {
        let read = |project: &Project, arguments: &str| {
            let mut command = metered(project, &format!("read --engine {engine} {arguments}"));
            cost_of(project, command.env("TAPSHEET_MODELS", MODELS), 0)
        };
        table.tenfold(&format!("`read --cases`, {engine}"), 10, "crop", |example, crops| {
            write_cases(&example.0, crops);
            read(&example.0, "--cases cases.csv")
        });
        table.once(&format!("`read --find`, {engine}"), "a whole screen", |example| {
            screenshot().save(example.0.path("screen.png")).unwrap();
            read(&example.0, "screen.png --find sqrt")
        });
    }
}

fn new(example: Example, screens: usize) -> Cost {
    let object = |at| format!("Object{at} = {{ type = 'label', box = [9, {}, 99, 20] }}\n", 30 * at);
    let screen = |at| format!("[screen.Screen{at}.objects]\n{}", (0..20).map(object).collect::<String>());
    example
        .0
        .write("gui-maps/many.toml", format!("size = [480, 800]\n{}", (0..screens).map(screen).collect::<String>()));
    cost(&example.0, "new new.xlsx --map many", 0)
}

/// `t.xlsx`, whose tests each open the calculator, multiply 7 by 6, and expect a text.
pub fn sums<'a>(example: &'a Example, tests: usize, display: &str) -> &'a Project {
    let check = format!("Calculator CHK: Display={display}");
    let blocks = ["Any: Home=Y", "Home: Calculator=Y", "Calculator: Clear=Y | Keys=7*6=", &check];
    let names: Vec<String> = (0..tests).map(|test| format!("t{test}")).collect();
    example.tests(&names.iter().map(|name| (name.as_str(), &blocks[..])).collect::<Vec<_>>())
}

/// Each crop has noise of its own, so that no reading can be remembered.
fn write_cases(project: &Project, crops: usize) {
    let (title, mut rng) =
        (image::imageops::crop_imm(&screenshot(), 8, 50, 300, 56).to_image(), fastrand::Rng::with_seed(1));
    let mut cases = "image,expect\n".to_owned();
    for number in 0..crops {
        let mut crop = title.clone();
        crop.iter_mut().for_each(|value| *value = value.saturating_add_signed(rng.i8(-6..=6)));
        crop.save(project.path(&format!("{number}.png"))).unwrap();
        cases += &format!("{number}.png,Calculator\n");
    }
    project.write("cases.csv", cases);
}

/// A stand-in for TEMA's engine opens the calculator, and then taps and verifies.
fn adapter(example: Example, keywords: usize) -> Cost {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = listener.local_addr().unwrap();
    let round = [
        "TapCoordinate 69,372",
        "VerifyText '7', Calculator.Display",
        "TapObject Calculator.Clear",
        "VerifyText '0', Calculator.Display",
    ];
    let mut keywords = ["LaunchApp 'Calculator'"].into_iter().chain(round.into_iter().cycle().take(keywords));
    let engine = std::thread::spawn(move || {
        let mut stream = listener.accept().unwrap().0;
        for line in BufReader::new(stream.try_clone().unwrap()).lines().map_while(Result::ok) {
            assert_ne!(line, "PUT FALSE");
            let mut next = || keywords.next().map_or("BYE\n".into(), |keyword| format!("ACK {keyword}\n"));
            _ = stream.write_all(if line == "GET" { next() } else { "ACK\n".into() }.as_bytes());
        }
    });
    let cost = cost(&example.0, &format!("adapter {address}"), 0);
    engine.join().unwrap();
    cost
}
