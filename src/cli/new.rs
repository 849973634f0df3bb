//! Implements `tapsheet new`, which writes an empty data table for some screens of a GUI map.

use std::io::Write;
use std::path::PathBuf;

use super::exit::{CommandResult, Exit};
use crate::base::{Problem, Problems, Project, name_key, shown_path};
use crate::gui_map::GuiMap;
use crate::plan::authoring::template::{TemplateBlock, TemplateTest};
use crate::plan::template;
use crate::rig::RigFile;
use crate::wrappers::Wrappers;

#[derive(clap::Args)]
pub struct Args {
    /// The .xlsx file to make
    workbook: PathBuf,
    /// The screens to make blocks for, in order. Use Screen:label for several blocks of one screen [default: all
    /// screens]
    #[arg(long, value_delimiter = ',', value_name = "A,B")]
    screens: Vec<String>,
    /// The GUI map [default: that of the rig's first device]
    #[arg(long, value_name = "NAME")]
    map: Option<String>,
    /// A rig file, or `sim`
    #[arg(long, value_name = "FILE", conflicts_with = "map")]
    rig: Option<String>,
}

pub fn run(args: Args) -> CommandResult {
    let mut path = args.workbook;
    match path.extension() {
        None => path = path.with_extension("xlsx"),
        Some(kind) if kind.eq_ignore_ascii_case("xlsx") => {}
        Some(_) => return Err(Problem::new("a new workbook's name must end in .xlsx").at(path.as_path()).into()),
    }
    let project = Project::around(&path)?;
    let map = match args.map {
        Some(name) => GuiMap::load(&project, &name)?,
        None => GuiMap::load(&project, &first_map(&project, args.rig.as_deref())?)?,
    };
    let names = if args.screens.is_empty() {
        map.screens.iter().map(|screen| screen.name.clone()).collect()
    } else {
        args.screens
    };
    let blocks = blocks(&names, &map, &Wrappers::load(&project)?)?;
    let sequence = blocks.iter().map(|block| block.name.as_str()).collect::<Vec<_>>().join("\n");
    template::create(&path, &blocks, TemplateTest { name: "1", description: "", sequence: &sequence })?;
    let path = shown_path(&path);
    _ = writeln!(
        anstream::stdout(),
        "Wrote {path}. Fill in a column for each test; `tapsheet check` then finds mistakes."
    );
    Ok(Exit::Passed)
}

/// A project with one map needs no rig to say which.
fn first_map(project: &Project, rig: Option<&str>) -> Result<String, Problems> {
    match GuiMap::names(project).as_slice() {
        [only] if rig.is_none() => Ok(only.clone()),
        _ => Ok(RigFile::choose(project, rig)?.devices()[0].map.clone()),
    }
}

fn blocks(names: &[String], map: &GuiMap, wrappers: &Wrappers) -> Result<Vec<TemplateBlock>, Problems> {
    let mut problems = Problems::default();
    let mut blocks: Vec<TemplateBlock> = Vec::new();
    for name in names.iter().map(|name| name.trim()).filter(|name| !name.is_empty()) {
        let (screen, label) = name.split_at(name.find(':').unwrap_or(name.len()));
        let Some(block) =
            problems.note(map.screen(screen).and_then(|screen| TemplateBlock::of(screen, label, wrappers)))
        else {
            continue;
        };
        if blocks.iter().any(|other| name_key(&other.name) == name_key(&block.name)) {
            let help = format!("give each a label, as in {screen}:enter,{screen}:result");
            problems.0.push(Problem::new(format!("two blocks would be named \"{}\"", block.name)).help(help));
        }
        blocks.push(block);
    }
    if blocks.is_empty() && problems.0.is_empty() {
        problems.0.push(Problem::new("there is no screen to make a block of").at(map.path.as_path()));
    }
    problems.or(blocks)
}
