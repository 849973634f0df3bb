//! Feeds arbitrary bytes to the parsers of cells, test lists and tables.

use std::sync::LazyLock;

use super::parse::cell::{Form, cell_for};
use super::parse::test_list;
use super::{Plan, Request};
use crate::base::{Project, Quantity, Variables, glyphs};
use crate::rig::RigFile;

pub fn cell(input: &[u8]) {
    let text = String::from_utf8_lossy(input);
    let (cell, seen) = text.split_once('|').unwrap_or((&text, ""));
    let mut variables = Variables::default();
    variables.set("a", seen);
    variables.store("b", seen);
    let value = |cell: &str| Form::of(cell)?.value(&variables, ".");
    if let Ok(value) = value(cell) {
        _ = (value.verdict(seen), value.to_string(), value.limits());
        let is_lasting = !value.counts_from_now();
        assert!(!(is_lasting && value.accepts(seen) && value.opposite().accepts(seen)));
    }
    if let (Ok(one), Ok(other)) = (Quantity::read(seen), Quantity::read(cell)) {
        assert_eq!(one.compared_with(&other), other.compared_with(&one).map(std::cmp::Ordering::reverse));
    }
    let captured = value(&cell_for(cell, true)).expect("GEN writes a cell that can be read");
    assert_eq!(captured.text().map(glyphs), Some(glyphs(cell)));
}

pub fn cells() -> Vec<Vec<u8>> {
    let forms =
        ["<<clear>>|", "<<text <<leer>>>>|x", "<<match \\d+${a}>>|42", "<<contains é>>|Zoe\u{301}", "<<store a>>"];
    let more = ["<<not <<clear>>>>|#3", "<<between -1,5 2>>|−1.5 V", "<<min 1'000>>|1 234,5 €", "<<max ${a}>>|No.5"];
    let limits = ["<<near (${b} + 0.5)*2 5%>>|20,5 °C", "<<between 23:50 0:10>>|12:05 AM", "<<above now-1:00>>|1h 5m"];
    let timed =
        ["<<wait 1:30 <<stays 2 <<not <<rising>>>>>>>>", "<<not <<wait 5 <<whole>>>>>>|a…", "23:59:59|0:00:01.5"];
    forms.into_iter().chain(more).chain(limits).chain(timed).map(Vec::from).collect()
}

pub fn list(input: &[u8]) {
    const NAMES: [&str; 9] = ["1", "2", "3", "a1", "a2", "log-in", "TC09", "TC10", "7-8"];
    let find = |name: &str| NAMES.into_iter().find(|known| *known == name);
    let list = String::from_utf8_lossy(input);
    if let Ok(found) = test_list::resolve(&list, find, NAMES.into_iter(), "it") {
        assert!(
            found.len()
                >= list.split([',', ';', '\n']).filter(|item| !super::parse::data_table::is_blank(item)).count()
        );
    }
}

pub fn lists() -> Vec<Vec<u8>> {
    ["3; 1 - 2,log-in,\n", "a1-2,a1–a2,TC09-10,7-8", "1-99999999999999999999"].map(Vec::from).into()
}

const MAP: &str = r#"size = [480, 800]
    [screen.S.objects]
    L = { type = "label", box = [0, 0, 90, 40] }
    B = { type = "button", text = "${t}" }
    K = { type = "keypad", keys = { "1" = [9, 9], "OK" = [40, 9] } }
    E = { type = "edit", box = [0, 50, 90, 40], secret = true }
    C = { type = "checkbox", box = [0, 100, 40, 40] }
    I = { type = "list", box = [0, 150, 90, 400] }
    N = { type = "slider", box = [0, 600, 400, 40], min = 0, max = 9 }
    T = { type = "table", box = [100, 0, 300, 300] }
    G = { type = "gesture", box = [100, 300, 300, 300] }
    M = { type = "menu" }"#;

/// `$$` separates sheets, lines separate rows, and `|` separates cells. `^` stands for Alt+Enter.
pub fn table(input: &[u8]) {
    static BENCH: LazyLock<(Project, RigFile)> = LazyLock::new(|| {
        let root = std::path::absolute("target/fuzz/project").expect("a current folder");
        std::fs::create_dir_all(root.join("gui-maps")).expect("a folder for the project");
        let devices = "[device.A]\nmap = 'm'\nconnect = 'a.png'\n[device.B]\nmap = 'm'\nconnect = 'b.png'\n";
        let rig = RigFile::parse(&root.join("rig.toml"), &format!("{devices}[commands]\nflash = ['flash']"));
        for (name, text) in [(Project::FILE, ""), ("gui-maps/m.toml", MAP)] {
            std::fs::write(root.join(name), text).expect("a folder that can be written");
        }
        (Project::around(&root).expect("a project"), rig.expect("a sound rig"))
    });
    let ((project, rig), mut book) = (&*BENCH, rust_xlsxwriter::Workbook::new());
    for (name, grid) in ["One", "Two", "Texts"].into_iter().zip(String::from_utf8_lossy(input).split("$$")) {
        let sheet = book.add_worksheet().set_name(name).expect("a sound name");
        for (row, line) in (0..).zip(grid.lines()) {
            (0..).zip(line.split('|')).for_each(|(column, text)| _ = sheet.write(row, column, text.replace('^', "\n")));
        }
    }
    let path = project.root.join("a.xlsx");
    // Writing over a file makes some file systems wait for the disk.
    _ = std::fs::remove_file(&path);
    book.save(&path).expect("a workbook that can be written");
    let request = Request { regenerate: input.len().is_multiple_of(2), ..Request::default() };
    match Plan::new(project, rig, &path, &request) {
        Ok(plan) => {
            plan.tables().for_each(drop);
            plan.tests.iter().take(20).for_each(|test| _ = plan.script(test, &mut |_| Ok::<_, ()>(())));
        }
        Err(problems) => assert!(problems.0.iter().all(|problem| problem.place.is_some()), "{problems:?}"),
    }
}

pub fn tables() -> Vec<Vec<u8>> {
    let columns = "IDX|Name|1|2|setup|_a\nx|Tags|t,u\nx|Testsequence|S:a^S~CHK^LINK~~~_a^WAIT~2.5|\
        S~IF^LINX~~#Two~r^DEVICE~B^CALL~flash~${t}^<<PAUSE>>^# S:a|S|S:a\nx|S:a|SET|ATR||GEN\n|K|1OK\n|E|${t}\n|C|Y\n\
        |I|#3\n|N|4\n|G|swipe left\n|M|a;b\n|B|Y|visible:1^x:4+-2\nx|S\n|L|<<store v>>|<<min 3>>\n|T[a;b]|${v}";
    let rows = "IDX|x|x\nName|Testsequence|S|L\nr|S^LINK~~#One~_a|CHK|5";
    let suite = "run?|table|testset|device|vars|lang\nY|#One|1-2|B|t=1; u=2|de\n?N|a.xlsx#Two|?1";
    let plain = "IDX|Name|1|2\nx|Testvorgang|S^EVAL~f(1)|LINA~1\nx|S\n|L|${t}";
    let texts = "Name|en|de\nt|Hello|Hallo";
    let loops = "IDX|Name|1|2\nx|Testsequence|REPEAT~2*3^UNTIL~S~4^S:a^<<END>>^<<END>>|\
        IF~S^S:a^<<ELSE>>^REPEAT~2^LINK~1^<<END>>^<<END>>\nx|S:a\n|E|${round}|${language}\nx|S\n|L|<<now>>|<<whole>>";
    [
        [loops, "", texts],
        [columns, rows, texts],
        [plain, suite, texts],
        [&plain.replace("^EVAL~f(1)", ""), suite, texts],
    ]
    .map(|sheets| sheets.join("$$").into())
    .into()
}
