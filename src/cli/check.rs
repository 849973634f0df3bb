//! Implements `tapsheet check`, which reports every problem of some workbooks at once and needs no hardware.

use std::collections::BTreeSet;
use std::io::Write;
use std::path::Path;

use super::exit::{CommandResult, Exit};
use super::output::print_listing;
use super::target::{Planned, Selection};
use crate::base::{CellRef, Place, Problem, Problems, Project, counted, read_text, shown_path};
use crate::gui_map::GuiMap;
use crate::plan::{Request, Test, Usage};
use crate::wrappers::Wrappers;

#[derive(clap::Args)]
pub struct Args {
    /// book.xlsx, book.xlsx#Sheet, or a GUI map
    #[arg(required = true, value_name = "TARGET")]
    targets: Vec<String>,
    #[command(flatten)]
    selection: Selection,
    /// Refuse GEN headers, as `run --frozen` does
    #[arg(long)]
    frozen: bool,
    /// List where each object and column is used, and which are never used
    #[arg(long)]
    usage: bool,
}

pub fn run(args: Args) -> CommandResult {
    let (mut problems, mut usage, mut tests) = (Problems::default(), Usage::default(), 0);
    let mut has_maps = false;
    for target in &args.targets {
        if target.to_lowercase().ends_with(".toml") {
            let Some(map) = problems.note(check_map(Path::new(target))) else { continue };
            let (screens, objects) =
                (map.screens.len(), map.screens.iter().map(|screen| screen.objects.len()).sum::<usize>());
            let (screens, objects) = (counted(screens as u64, "screen"), counted(objects as u64, "object"));
            print_listing(|out| writeln!(out, "{target}: {screens}, {objects}, no problems"))?;
            has_maps = true;
            continue;
        }
        let planned = args.selection.plan(target, Request { frozen: args.frozen, ..Request::default() });
        let Some(Planned { plan, .. }) = problems.note(planned) else { continue };
        let (verdicts, steps) = (plan.tests.iter().map(Test::verdicts).sum(), plan.tests.iter().map(Test::steps).sum());
        print_listing(|out| {
            writeln!(out, "{target}: {}, {}, no problems", counted(verdicts, "test"), counted(steps, "step"))
        })?;
        tests += verdicts;
        if args.usage {
            usage.add(&plan);
        }
    }
    // Targets may share a table.
    problems.drop_repeats();
    problems.or(())?;
    if args.usage {
        print_listing(|out| print_usage(&usage, out))?;
    }
    Ok(if tests == 0 && !has_maps { Exit::NoTests } else { Exit::Passed })
}

fn check_map(path: &Path) -> Result<GuiMap, Problems> {
    let (text, project) = (read_text(path)?, Project::around(path)?);
    let path = std::path::absolute(path).map_err(|error| Problem::io("find", path, error))?;
    let map = GuiMap::draft(&project, path, text)?;
    Wrappers::load(&project)?.validate(&map).map(|()| map)
}

fn print_usage(usage: &Usage, out: &mut dyn Write) -> std::io::Result<()> {
    let places = |cells: &BTreeSet<CellRef>| {
        let place = |cell: &CellRef| format!("{}#{cell}", cell.sheet.book.file_name().unwrap_or_default().display());
        cells.iter().map(place).collect::<Vec<_>>().join(", ")
    };
    let mut last = None;
    for ((map, screen, object), rows) in &usage.objects {
        if last.replace(map) != Some(map) {
            writeln!(out, "\nObjects of {}", shown_path(map))?;
        }
        let used = if rows.is_empty() { "never used".into() } else { places(rows) };
        writeln!(out, "  {:34} {used}", format!("{screen} > {object}"))?;
    }
    let mut last = None;
    for (title, column) in &usage.columns {
        if last.replace(&title.sheet) != Some(&title.sheet) {
            writeln!(out, "\nColumns of {}", Place::Sheet(title.sheet.clone()))?;
        }
        let used = match (column.runs, column.links.is_empty()) {
            (false, true) => "never used".into(),
            (true, true) => "runs".into(),
            (false, false) => format!("linked from {}", places(&column.links)),
            (true, false) => format!("runs, and is linked from {}", places(&column.links)),
        };
        writeln!(out, "  {:34} {used}", column.name)?;
    }
    Ok(())
}
