//! The manual's examples, taken from its pages as they stand, and tried in the example project.

use std::path::Path;
use std::process::Command;

use regex::Regex;
use rust_xlsxwriter::{ExcelDateTime, Format};

use crate::example::Example;
use crate::support::{Project, Ran, json_lines};

const ROOT: &str = env!("CARGO_MANIFEST_DIR");

/// A page of the manual.
pub struct Chapter {
    name: String,
    text: String,
}

impl Chapter {
    pub fn open(name: &str) -> Chapter {
        Chapter { name: name.into(), text: std::fs::read_to_string(Path::new(ROOT).join(name)).unwrap() }
    }

    fn all() -> impl Iterator<Item = Chapter> {
        let files = std::fs::read_dir(Path::new(ROOT).join("docs")).unwrap();
        let names = files.map(|file| format!("docs/{}", file.unwrap().file_name().display()));
        names.filter(|name| name.ends_with(".md")).chain(["README.md".into()]).map(|name| Chapter::open(&name))
    }

    /// The first group of each match.
    fn find(&self, pattern: &str) -> Vec<String> {
        Regex::new(pattern).unwrap().captures_iter(&self.text).map(|found| found[1].into()).collect()
    }

    pub fn blocks(&self, language: &str) -> Vec<String> {
        self.find(&format!("(?s)```{language}\n(.*?)```"))
    }

    /// The first table whose titles begin so, as a grid for [`Project::book`].
    pub fn table(&self, titles: &str) -> String {
        let tables = self.find(r"(?m)((?:^\|.*\n)+)");
        let table = tables.iter().find(|table| table.starts_with(&format!("| {titles} |")));
        let rows = table.unwrap_or_else(|| panic!("{} has no table {titles}", self.name)).lines();
        rows.filter(|row| !row.starts_with("|--"))
            .map(|row| row[1..].replace("**", "").replace('`', "") + "\n")
            .collect()
    }

    /// The cells of that table, without its titles.
    fn rows(&self, titles: &str) -> Vec<Vec<String>> {
        self.table(titles).lines().skip(1).map(|row| row.split('|').map(|cell| cell.trim().into()).collect()).collect()
    }

    /// Types the page's indented commands into a shell, one after another. Each must exit with 0.
    pub fn follow(&self, project: &Project) -> Ran {
        // These wait for a person or a server, or would download.
        let is_alone = |line: &&String| !["teach", "adapter", "ocr-model"].iter().any(|word| line.contains(word));
        let lines = self.find(r"(?m)^    (tapsheet .*|cd \S+)$");
        let script = lines.iter().filter(is_alone).map(|line| line.replace("--for 8h", "--for 1m") + "\n");
        let script = format!("tapsheet() {{ \"$0\" \"$@\"; }}\n{}", script.collect::<String>());
        assert!(script.lines().count() > 1, "{} has no commands", self.name);
        let mut shell = Command::new("sh");
        shell.args(["-exc", &script, env!("CARGO_BIN_EXE_tapsheet")]).current_dir(project.path(""));
        Ran::from(shell.env_remove("TAPSHEET_RIG").env("NO_COLOR", "1")).exits(0)
    }
}

/// The example project, with its suite cut to two tests. The whole suite has a test of its own.
fn example() -> Project {
    let Example(project) = Example::new("");
    project.book("workbooks/suite.xlsx", &[("Suite", "table|testset\ncalculator.xlsx|1-2")]);
    project
}

fn first_table() -> String {
    Chapter::open("docs/writing-tests.md").table("IDX | Name")
}

#[test]
fn every_command_and_option_that_the_manual_names_exists() {
    let project = Project::new("");
    let help = |command: &str| project.tapsheet(&format!("{command} --help")).exits(0).stdout;
    let mut helps = String::new();
    let mut commands = vec![String::new()];
    while let Some(command) = commands.pop() {
        let text = help(&command);
        let listed = text.lines().skip_while(|line| *line != "Commands:").skip(1);
        let names = listed.map_while(|line| line.split_whitespace().next()).filter(|name| *name != "help");
        commands.extend(names.map(|name| format!("{command} {name}")));
        helps += &text;
    }
    let mut count = 0;
    for chapter in Chapter::all() {
        for command in chapter.find(r"(?m)(?:^|^    |^\$ |`)tapsheet ([a-z-]+(?: [^`\n]*)?)(?:`|$)") {
            let command = command.split(" # ").next().unwrap();
            // A sentence may begin with the program's name too.
            if helps.contains(&format!("Usage: tapsheet {}", command.split(' ').next().unwrap())) {
                // In a sentence, an option may stand without its value.
                let ran = project.tapsheet(&format!("{} --help", command.replace(['[', ']'], "")));
                assert!(ran.code == 0 || ran.stderr.contains("a value is required"), "{}: {ran:?}", chapter.name);
                count += 1;
            } else {
                let is_code = [format!("`tapsheet {command}"), format!("    tapsheet {command}")];
                assert!(!is_code.iter().any(|code| chapter.text.contains(code)), "{}: {command}", chapter.name);
            }
        }
        let cargos = ["--no-default-features", "--features", "--locked"];
        for option in chapter.find(r"`(--[a-z-]+)[ `]").iter().filter(|option| !cargos.contains(&option.as_str())) {
            assert!(helps.split_whitespace().any(|word| word == option), "{}: {option}", chapter.name);
        }
    }
    assert!(count > 50, "only {count} commands were found");
}

#[test]
fn the_first_steps_make_a_project_whose_tests_pass() {
    for name in ["README.md", "docs/install.md"] {
        Chapter::open(name).follow(&Project::new("")).says("5 passed");
    }
}

#[test]
fn installing_by_hand_takes_the_packages_that_make_installs() {
    let listed = Chapter::open("docs/install.md").find(r"apt install (build-essential.*)");
    assert_eq!(listed, Chapter::open("Makefile").find(r"(?m)^PACKAGES := (.*)"));
}

#[test]
fn a_newcomer_who_names_the_wrong_thing_is_told_the_right_one() {
    let project = example();
    project.tapsheet("run calculator.xlsx").exits(2).says("help: there is workbooks/calculator.xlsx");
    project.tapsheet("run workbooks").exits(2).says("workbooks is a folder");
    project.tapsheet("run workbooks/model-apps.xlsx").exits(4).says("`tapsheet model`");
}

#[test]
fn a_windows_path_in_double_quotes_gets_its_remedy() {
    let project = example();
    let refused = || project.tapsheet("check workbooks/suite.xlsx").exits(2).says("single quotes");
    project.write("rig.toml", "[sim]\n[commands]\nflash = [\".\\flash.bat\"]");
    refused();
    for path in [r"rigs\left.toml", r"rigs\bench.toml", r"C:\Users\rig.toml"] {
        project.write("tapsheet.toml", format!("rig = \"{path}\""));
        refused();
    }
}

#[test]
fn the_first_table_passes_and_fills_in_its_gen_block() {
    let project = example();
    project.book("workbooks/sums.xlsx", &[("Sheet1", &first_table())]);
    Chapter::open("docs/writing-tests.md").follow(&project).says("1 passed").says("1 generated");
    assert_eq!(["D12", "D13"].map(|cell| project.cell("workbooks/sums.xlsx", &format!("Sheet1!{cell}"))), ["CHK", "9"]);
}

#[test]
fn the_table_with_loops_passes() {
    let project = example();
    project.book("t.xlsx", &[("T", &Chapter::open("docs/writing-tests.md").table("IDX | Name | count"))]);
    project.tapsheet("run t.xlsx --out out").exits(0).says("2 passed");
    assert_eq!(project.events("out", "step").last().unwrap()["object"], "Reset");
}

#[test]
fn the_row_table_passes_and_the_texts_have_their_languages() {
    let (project, chapter) = (example(), Chapter::open("docs/writing-tests.md"));
    let (rows, texts) = (chapter.table("IDX | x"), chapter.table("Name | en"));
    let table = first_table().replacen("Calculator:result |", "Calculator:result⏎LINX~~#Sums |", 1);
    let greeting = "IDX|Name|hi\nx|Testsequence|Any\nx|Any|CHK\n|Title|${greeting}";
    project.book("t.xlsx", &[("Table", &table), ("Sums", &rows), ("Texts", &texts), ("Greeting", greeting)]);
    project.tapsheet("run t.xlsx --tests 1").exits(0).says("divide").says("3 passed");
    project.tapsheet("steps t.xlsx#Greeting --lang de").exits(0).says("Hallo");
}

#[test]
fn the_suite_runs_the_sets_that_are_switched_on() {
    let (project, chapter) = (example(), Chapter::open("docs/suites.md"));
    project.book("workbooks/nightly.xlsx", &[("Sheet1", &chapter.table("run? | table"))]);
    chapter.follow(&project).says("6 passed");
}

#[test]
fn a_changed_device_is_regenerated_reviewed_and_accepted() {
    let project = example();
    project.write("rig.toml", "[sim]\nbugs = [\"calculator-multiplies-wrong\"]");
    Chapter::open("docs/regenerate.md").follow(&project);
    assert_eq!(project.cell("workbooks/calculator.xlsx", "Calculator!C14"), "43");
}

#[test]
fn a_night_is_run_again_merged_and_filmed() {
    let project = example();
    project.write("buggy.toml", "[sim]\nbugs = [\"calculator-multiplies-wrong\"]");
    project.tapsheet("run workbooks/suite.xlsx --rig buggy.toml --out reports/night").exits(1);
    Chapter::open("docs/running.md").follow(&project).says("1 flaky");
}

#[test]
fn two_nights_are_traced_compared_and_followed() {
    let (project, chapter) = (example(), Chapter::open("docs/reports.md"));
    project.book("requirements.xlsx", &[("All", &chapter.table("ID | Title"))]);
    chapter.follow(&project).says("2 with no test").says("condition changed").says("2 runs of 5 tests");
    assert!(project.read("reports/history.html").contains(">5 passed<"), "no test is said to check nothing");
}

#[test]
fn rigs_and_shards_share_a_suite() {
    let project = example();
    ["left.toml", "right.toml"].into_iter().for_each(|rig| project.write(rig, "[sim]"));
    Chapter::open("docs/ci.md").follow(&project);
    assert_eq!(project.events("reports/merged", "test-ended").len(), 2);
}

#[test]
fn the_map_finds_the_calculator_s_objects_and_can_be_extended() {
    let project = example();
    let mut blocks = Chapter::open("docs/gui-maps.md").blocks("toml");
    project.write("gui-maps/phone-large.toml", blocks.pop().unwrap());
    // The setup needs the phone's other screens.
    project.write("gui-maps/manual.toml", format!("extend = \"phone\"\n{}", blocks.join("\n")));
    project.write("rig.toml", "[sim]\n[device.A]\nmap = \"manual\"");
    project.book("t.xlsx", &[("Table", &first_table())]);
    project.tapsheet("run t.xlsx --tests 1").exits(0);
    project.tapsheet("new large.xlsx --map phone-large").exits(0);
}

#[test]
fn the_slider_and_the_stepper_are_set() {
    let objects = Chapter::open("docs/objects.md").blocks("toml").join("\n");
    let example = Example::new("").mapping(&format!("[screen.Own.objects]\n{objects}"));
    for icon in ["plane-dark", "star"] {
        std::fs::copy(
            example.0.path("gui-maps/icons/plane.png"),
            example.0.path(&format!("gui-maps/icons/{icon}.png")),
        )
        .unwrap();
    }
    let blocks =
        ["Home: Settings=Y", "Settings: Tab=Display", "Own: Brightness=30", "Settings: Tab=Sound", "Own: Volume=2"];
    example.run(&blocks, 0);
}

#[test]
fn the_model_is_sound_and_the_model_commands_work() {
    let (project, chapter) = (example(), Chapter::open("docs/models.md"));
    let model = format!("{}\n{}", chapter.table("From | Action"), chapter.table("Variable | Start"));
    let columns = "IDX|Name|_go|_flight|_browser\nx|Testsequence|WAIT~1|WAIT~1|WAIT~1";
    project.book("m.xlsx", &[("Browser", &model), ("Columns", columns)]);
    project.tapsheet("model check m.xlsx").exits(0).says("no problems");
    chapter.follow(&project);
    project.tapsheet("check workbooks/all.xlsx").exits(0);
    project.write("buggy.toml", &chapter.blocks("toml")[0]);
    project.tapsheet("check workbooks/suite.xlsx --rig buggy.toml").exits(0);
}

#[test]
fn every_rig_file_is_understood() {
    let project = example();
    for map in ["calculator", "panel"] {
        project.write(&format!("gui-maps/{map}.toml"), "extend = \"phone\"");
    }
    let blocks = ["docs/rig.md", "docs/connections.md"].map(|name| Chapter::open(name).blocks("toml")).concat();
    let whole: toml::Table = blocks[0].parse().unwrap();
    for block in &blocks {
        // An excerpt replaces its tables in the first, whole file.
        let excerpt: toml::Table = block.parse().unwrap();
        let mut rig = if excerpt.contains_key("sim") { toml::Table::new() } else { whole.clone() };
        rig.extend(excerpt);
        project.write("rig.toml", rig.to_string());
        let ran = project.tapsheet("check workbooks/calculator.xlsx");
        assert_eq!(ran.code, 0, "{block}\n{}", ran.stderr);
    }
}

#[test]
fn the_manual_and_a_new_project_give_every_setting_with_its_default() {
    let rows = Chapter::open("docs/settings.md").rows("Setting | Default");
    let listed = rows.iter().filter(|row| row[1] != "none").map(|row| format!("{} = {}\n", row[0], row[1]));
    let offered = Chapter::open("tapsheet.toml").find(r"(?m)^# (\w+ = .*\n)");
    let defaults = format!("{:?}", tapsheet::base::Settings::default());
    for text in [listed.collect(), offered.concat()] {
        assert_eq!(format!("{:?}", toml::from_str::<tapsheet::base::Settings>(&text).unwrap()), defaults);
        let without_default = defaults.matches(": None").count();
        assert_eq!(text.lines().count(), defaults.matches(": ").count() - without_default, "{text}");
    }
}

#[test]
fn numbers_and_dates_are_read_as_the_manual_shows_them() {
    let (project, chapter) = (example(), Chapter::open("docs/excel.md"));
    chapter.follow(&project);
    let rows = chapter.rows("Stored | Format");
    let mut book = rust_xlsxwriter::Workbook::new();
    let sheet = book.add_worksheet();
    sheet.write_row_matrix(0, 0, [["IDX", "Name", "1"], ["x", "Testsequence", "Any"], ["x", "Any", "CHK"]]).unwrap();
    for (row, cells) in (3..).zip(&rows) {
        let format = match cells[1].as_str() {
            "Short Date" => Format::new().set_num_format_index(14),
            code => Format::new().set_num_format(code),
        };
        sheet.write(row, 1, "Title").unwrap();
        match cells[0].as_str() {
            "true" => sheet.write(row, 2, true),
            "2/3" => sheet.write(row, 2, 2.0 / 3.0),
            day if day.contains('-') => {
                sheet.write_with_format(row, 2, ExcelDateTime::parse_from_str(day).unwrap(), &format)
            }
            number => sheet.write_with_format(row, 2, number.parse::<f64>().unwrap(), &format),
        }
        .unwrap();
    }
    book.save(project.path("t.xlsx")).unwrap();
    for (column, locale) in [(2, "en-US"), (3, "de-DE")] {
        project.write("tapsheet.toml", format!("rig = \"sim\"\nlocale = \"{locale}\""));
        let steps = json_lines(&project.tapsheet("steps t.xlsx --json").exits(0).stdout);
        let values: Vec<&str> = steps.iter().filter_map(|step| step["value"].as_str()).collect();
        assert_eq!(values, rows.iter().map(|cells| &cells[column]).collect::<Vec<_>>());
    }
}
