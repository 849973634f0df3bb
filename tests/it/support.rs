//! A scratch project, and the commands that a tester would type in it.

use std::path::PathBuf;
use std::process::Command;

use serde_json::Value;

pub struct Project {
    folder: tempfile::TempDir,
}

/// What a command did.
#[derive(Debug)]
pub struct Ran {
    pub code: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Project {
    pub fn new(settings: &str) -> Project {
        let project = Project { folder: tempfile::tempdir().unwrap() };
        project.write("tapsheet.toml", settings);
        project
    }

    pub fn path(&self, path: &str) -> PathBuf {
        self.folder.path().join(path)
    }

    pub fn write(&self, path: &str, content: impl AsRef<[u8]>) {
        std::fs::create_dir_all(self.path(path).parent().unwrap()).unwrap();
        std::fs::write(self.path(path), content).unwrap();
    }

    pub fn read(&self, path: &str) -> String {
        std::fs::read_to_string(self.path(path)).unwrap()
    }

    /// Writes a workbook. Each sheet is a name and a grid: a line a row, `|` between cells, and `⏎` for Alt+Enter.
    /// A cell that begins with `=` is a formula, with its stored result after `→`.
    pub fn book(&self, path: &str, sheets: &[(&str, &str)]) {
        let mut book = rust_xlsxwriter::Workbook::new();
        for (name, grid) in sheets {
            let sheet = book.add_worksheet().set_name(*name).unwrap();
            for (row, line) in (0..).zip(grid.trim_start_matches('\n').lines()) {
                for (column, text) in (0..).zip(line.split('|').map(str::trim)).filter(|(_, text)| !text.is_empty()) {
                    match text.split_once('→').filter(|_| text.starts_with('=')) {
                        Some((formula, result)) => {
                            sheet.write_formula(row, column, rust_xlsxwriter::Formula::new(formula).set_result(result))
                        }
                        None => sheet.write_string(row, column, text.replace('⏎', "\n")),
                    }
                    .unwrap();
                }
            }
        }
        self.write(path, book.save_to_buffer().unwrap());
    }

    /// What a cell of a workbook holds, as in `cell("a.xlsx", "Sheet!C7")`.
    pub fn cell(&self, path: &str, cell: &str) -> String {
        use calamine::Reader;
        let (sheet, address) = cell.split_once('!').unwrap();
        let (column, row) = (u32::from(address.as_bytes()[0] - b'A'), address[1..].parse::<u32>().unwrap() - 1);
        let range = calamine::open_workbook_auto(self.path(path)).unwrap().worksheet_range(sheet).unwrap();
        range.get_value((row, column)).map(ToString::to_string).unwrap_or_default()
    }

    /// The arguments are split at blanks.
    pub fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_tapsheet"));
        command.args(arguments.split_whitespace()).current_dir(self.folder.path());
        command.env_remove("TAPSHEET_RIG").env("NO_COLOR", "1").stdin(std::process::Stdio::null());
        // The models that a developer has installed must not change the results.
        command.env("TAPSHEET_MODELS", self.path("no-models"));
        command
    }

    pub fn tapsheet(&self, arguments: &str) -> Ran {
        Ran::from(&mut self.command(arguments))
    }

    /// The events of one kind in a run's folder.
    pub fn events(&self, folder: &str, kind: &str) -> Vec<Value> {
        let events = json_lines(&self.read(&format!("{folder}/journal.jsonl")));
        events.into_iter().filter(|event| event["event"] == kind).collect()
    }
}

impl From<&mut Command> for Ran {
    fn from(command: &mut Command) -> Ran {
        let output = command.output().unwrap();
        let [stdout, stderr] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        Ran { code: output.status.code().unwrap(), stdout, stderr }
    }
}

impl Ran {
    #[track_caller]
    pub fn exits(self, code: i32) -> Ran {
        assert_eq!(self.code, code, "\n{}\n{}", self.stdout, self.stderr);
        self
    }

    #[track_caller]
    pub fn says(self, text: &str) -> Ran {
        assert!(
            self.stdout.contains(text) || self.stderr.contains(text),
            "no {text:?} in\n{}\n{}",
            self.stdout,
            self.stderr
        );
        self
    }
}

pub fn json_lines(text: &str) -> Vec<Value> {
    text.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}
