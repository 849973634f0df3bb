//! Writes walks as an ordinary workbook. Each walk is a test column, which links the tester's own columns.

use std::path::Path;

use rust_xlsxwriter::{Workbook, XlsxError};

use super::sheets::add_sheet;
use crate::base::{Problem, each_name_once, relative_path};
use crate::model::Stage;
use crate::model::script::{DataMove, ScriptPart, Scripts};
use crate::plan::{Entry, Plan, Sequence, Task};

/// A longer sequence goes on in further columns. A cell holds 32,767 characters.
const LONGEST_CELL: usize = 16_000;

pub struct Cases<'a> {
    pub scripts: &'a Scripts<'a>,
    pub plan: &'a Plan,
    pub walks: &'a [Vec<DataMove>],
    /// What they were made for.
    pub purpose: &'a str,
}

/// Collects the entries of one sequence while it is being written.
struct Lines<'a> {
    plan: &'a Plan,
    folder: &'a Path,
    lines: Vec<String>,
    /// The device that the next entry would run on, unless a suite may choose it.
    device: Option<usize>,
}

impl Cases<'_> {
    /// Makes the workbook for this path. Outside the project it could not run, so its links are then written as if it
    /// lay beside the model, and a warning says so.
    pub fn workbook(&self, path: &Path, project: &Path) -> Result<(Vec<u8>, Option<Problem>), Problem> {
        let whole = std::path::absolute(path).map_err(|error| Problem::io("find", path, error))?;
        let real = whole
            .ancestors()
            .skip(1)
            .find_map(|above| Some(dunce::canonicalize(above).ok()?.join(whole.strip_prefix(above).ok()?)));
        let inside = real.filter(|real| real.starts_with(project));
        let warning = inside.is_none().then(|| {
            Problem::new("this workbook lies outside the project")
                .at(path)
                .help("to run it, copy it into the model's folder")
        });
        let place = inside.as_ref().unwrap_or(&self.scripts.model.path);
        let bytes = self.sheets(place.parent().unwrap_or(place)).map_err(|error| Problem::io("write", path, error))?;
        Ok((bytes, warning))
    }

    fn sheets(&self, folder: &Path) -> Result<Vec<u8>, XlsxError> {
        let (scripts, model) = (self.scripts, self.scripts.model);
        // A model of one device runs on whichever a suite names.
        let device = model.devices.iter().all(Option::is_none).then_some(0);
        let new_lines = || Lines { plan: self.plan, folder, lines: Vec::new(), device };
        let mut columns =
            vec![["IDX", "x", "x"].map(String::from), ["Name", "Description", "Testsequence"].map(String::from)];
        let mut requirements = ["x", "Requirements"].map(String::from).to_vec();
        let mut script = vec![["Case", "Step", "Transition", "Comes to", "Req"].map(String::from).to_vec()];
        for (number, walk) in (1..).zip(self.walks) {
            let (mut lines, mut covered) = (new_lines(), model.requirements_at(&model.start(false)));
            for (step, (&data_move, (_, after))) in
                (1..).zip(walk.iter().zip(model.follow(walk.iter().map(|data_move| data_move.made))))
            {
                let title = scripts.title(data_move);
                lines.lines.push(format!("# {step}. {}", title.replace(['\n', '\r'], " ")));
                lines.add(&scripts.parts_of(data_move, &after));
                let arrivals = model.arrivals(data_move.made, &after);
                let required = model.requirements_of(data_move.made, &after);
                let states: Vec<String> = arrivals.iter().map(|&state| model.state_title(state)).collect();
                script.push(vec![number.to_string(), step.to_string(), title, states.join(", "), required.join(", ")]);
                covered.extend(required);
            }
            lines.lines.extend(walk.is_empty().then(|| "# the start state".into()));
            requirements.resize(columns.len(), String::new());
            requirements.push(each_name_once(covered).join(", "));
            columns.extend(lines.columns(&number.to_string(), &format!("{}, {} moves", self.purpose, walk.len())));
        }
        // Any case may be run alone, and nothing in a table runs only once.
        let opening = [scripts.stage(Stage::StartUp), scripts.opening()].concat();
        for (name, parts) in [("setup", opening), ("teardown", scripts.stage(Stage::TearDown))] {
            let mut lines = new_lines();
            lines.add(&parts);
            columns.extend(lines.columns(name, ""));
        }
        let about = [
            ["Made by tapsheet", "from a state model; plan it again when the model has changed"],
            ["Model", &relative_path(&model.path, folder)],
            ["SHA-256 of the model", &model.fingerprint],
            ["Made for", self.purpose],
        ];
        let mut book = Workbook::new();
        let mut rows = [0, 1, 2].map(|row| columns.iter().map(|column| column[row].clone()).collect()).to_vec();
        rows.extend((!model.all_requirements().is_empty()).then_some(requirements));
        add_sheet(&mut book, "Cases", &rows)?;
        add_sheet(&mut book, "Script", &script)?;
        add_sheet(&mut book, "About", &about.map(|row| row.map(String::from).to_vec()))?;
        book.save_to_buffer()
    }
}

impl Lines<'_> {
    fn add(&mut self, parts: &[ScriptPart]) {
        for &part in parts {
            let device = part.sequence().device;
            if self.device.replace(device) != Some(device) {
                self.lines.push(format!("DEVICE~{}", self.plan.devices[device].name));
            }
            match part {
                ScriptPart::Row(row) => self.link("LINK", row),
                ScriptPart::Part(part) => part.entries.iter().for_each(|entry| self.entry(entry)),
            }
        }
    }

    fn entry(&mut self, entry: &Entry) {
        match entry {
            Entry::Link(linked) => self.link("LINK", linked),
            Entry::Rows(rows) => rows.iter().for_each(|row| self.link("LINX", &row.body)),
            Entry::Action(action) => {
                self.device = if matches!(action.task, Task::Device) { Some(action.device) } else { self.device };
                self.lines.push(action.line.clone());
            }
            Entry::Loop(a_loop) => {
                let first = self.lines.len();
                a_loop.body.iter().for_each(|entry| self.entry(entry));
                // As one line, it is never divided between two cells.
                let body = self.lines.split_off(first).join("\n");
                self.lines.push(format!("{}\n{body}\n<<END>>", a_loop.line));
            }
            Entry::Block(_) | Entry::Choice(_) => unreachable!("a model's cell has no blocks"),
        }
    }

    fn link(&mut self, keyword: &str, to: &Sequence) {
        let sheet = to.cell().sheet;
        self.lines.push(format!("{keyword}~~{}#{}~{}", relative_path(&sheet.book, self.folder), sheet.name, to.name()));
    }

    /// Each as its name, description and sequence. A part begins on the device that the one before it ended on.
    fn columns(self, name: &str, description: &str) -> Vec<[String; 3]> {
        let (mut parts, mut device) = (Vec::<String>::new(), None);
        for line in &self.lines {
            match parts.last_mut().filter(|part| part.len() + line.len() < LONGEST_CELL) {
                Some(part) => part.extend(["\n", line]),
                None => parts.push(device.into_iter().chain([line.as_str()]).collect::<Vec<_>>().join("\n")),
            }
            let is_device = line.split('~').next().is_some_and(|head| head.trim().eq_ignore_ascii_case("device"));
            device = if is_device { Some(line) } else { device };
        }
        if parts.len() <= 1 {
            return parts.into_iter().map(|only| [name.into(), description.into(), only]).collect();
        }
        let names: Vec<String> = (1..=parts.len()).map(|part| format!("_{name} part {part}")).collect();
        let whole = [name.into(), description.into(), names.iter().map(|name| format!("LINK~{name}\n")).collect()];
        [whole]
            .into_iter()
            .chain(names.into_iter().zip(parts).map(|(name, part)| [name, String::new(), part]))
            .collect()
    }
}
