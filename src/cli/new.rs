//! `tapsheet new`: screens of a GUI map in, an empty data table out.

use std::io::Write;
use std::path::PathBuf;
use std::sync::Arc;

use rust_xlsxwriter::{DataValidation, Format, FormatAlign, FormatBorder, Workbook, Worksheet, XlsxError};

use super::{Ending, Exit};
use crate::base::{Problem, Problems, Project, name_key, shown_path, write_new};
use crate::gui_map::{GuiMap, Object, ScreenMap};
use crate::rig::RigFile;
use crate::wrappers::{Kind, Wrappers};

#[derive(clap::Args)]
pub struct Args {
    /// The .xlsx file to make
    workbook: PathBuf,
    /// A block for each, in this order; Screen:label gives one screen several [default: all of the map]
    #[arg(long, value_delimiter = ',', value_name = "A,B")]
    screens: Vec<String>,
    /// The GUI map [default: that of the rig's first device]
    #[arg(long, value_name = "NAME")]
    map: Option<String>,
    /// A rig file, or `sim`
    #[arg(long, value_name = "FILE", conflicts_with = "map")]
    rig: Option<String>,
}

struct Block {
    name: String,
    mode: &'static str,
    /// Each object's name, and what its cells accept.
    rows: Vec<(String, String)>,
}

const HINTS: u16 = 2;
/// In characters.
const HINT_WIDTH: usize = 60;
/// In points. Not every program fits a row to its text.
const LINE: u32 = 15;
const FIRST_TEST: u16 = 3;
/// So many columns are made ready for tests.
const LAST_TEST: u16 = FIRST_TEST + 99;

pub fn run(args: Args) -> Ending {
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
    write_new(&path, &table(&blocks).map_err(|error| Problem::io("write", &path, error))?)?;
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

fn blocks(names: &[String], map: &GuiMap, wrappers: &Wrappers) -> Result<Vec<Block>, Problems> {
    let mut problems = Problems::default();
    let mut blocks: Vec<Block> = Vec::new();
    for name in names.iter().map(|name| name.trim()).filter(|name| !name.is_empty()) {
        let (screen, label) = name.split_at(name.find(':').unwrap_or(name.len()));
        let Some(block) = problems.note(map.screen(screen).and_then(|screen| block(screen, label, wrappers))) else {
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

fn block(screen: &Arc<ScreenMap>, label: &str, wrappers: &Wrappers) -> Result<Block, Problem> {
    let (mut rows, mut only_shows) = (Vec::new(), true);
    for object in &screen.objects {
        let wrapper = wrappers.of(object)?;
        only_shows &= matches!(wrapper.kind(), Kind::Output | Kind::Measure);
        rows.push((object.name.clone(), format!("{}: {}{}", object.kind, wrapper.hint(), choices(object))));
    }
    Ok(Block { name: format!("{}{label}", screen.name), mode: if only_shows { "CHK" } else { "SET" }, rows })
}

/// What the map adds to the hint of an object's type.
fn choices(object: &Object) -> String {
    match object.min.zip(object.max) {
        Some((least, most)) => format!(" ({least} to {most})"),
        None if object.options.is_empty() => String::new(),
        None => format!(" ({})", object.options.keys().cloned().collect::<Vec<_>>().join(", ")),
    }
}

fn table(blocks: &[Block]) -> Result<Vec<u8>, XlsxError> {
    // In a cell of any other format, Excel would make a date of 1-5 and a 7 of 007.
    let text = Format::new().set_num_format("@").set_align(FormatAlign::Top).set_text_wrap();
    let title = text.clone().set_bold().set_font_color(0xffffff).set_background_color(0x1f3864);
    let marked = text.clone().set_background_color(0xf2f2f2);
    let header = text.clone().set_bold().set_background_color(0xd9e1f2).set_border_top(FormatBorder::Thin);
    let modes = DataValidation::new().allow_list_strings(&["SET", "CHK", "ATR", "GEN"])?;

    let mut book = Workbook::new();
    let sheet = book.add_worksheet().set_name("Tests")?;
    sheet.set_column_range_format(0, LAST_TEST, &text)?.set_column_range_width(FIRST_TEST, LAST_TEST, 24)?;
    let longest = blocks.iter().flat_map(|block| block.rows.iter().map(|(name, _)| name).chain([&block.name]));
    let longest = longest.map(|name| name.chars().count()).max().unwrap_or(0).clamp(14, 40) as u32;
    sheet.set_column_width(0, 5)?.set_column_width(1, longest + 3)?.set_column_width(HINTS, HINT_WIDTH as u32)?;
    sheet.set_freeze_panes(1, HINTS)?.set_landscape().set_print_fit_to_pages(1, 0);

    let sequence = blocks.iter().map(|block| block.name.as_str()).collect::<Vec<_>>().join("\n");
    write_row(sheet, 0, ["IDX", "Name", "_hint", "1"], &title)?;
    write_row(sheet, 1, ["x", "Description", "what the test is about", ""], &marked)?;
    write_row(sheet, 2, ["x", "Tags", "words to choose tests by", ""], &marked)?;
    // A `_` column holds notes only while it has no sequence.
    write_row(sheet, 3, ["x", "Testsequence", "", &sequence], &marked)?;
    let help =
        DataValidation::new().set_input_message("The blocks to run, one a line: Alt+Enter begins a new line.")?;
    sheet.add_data_validation(3, FIRST_TEST, 3, LAST_TEST, &help)?;
    sheet.set_row_height(3, LINE * (blocks.len() as u32 + 2).min(25))?;
    let mut row = 4;
    for block in blocks {
        write_row(
            sheet,
            row,
            ["x", &block.name, "SET enters, CHK compares, GEN captures, ATR attributes", block.mode],
            &header,
        )?;
        sheet.add_data_validation(row, FIRST_TEST, row, LAST_TEST, &modes)?;
        for (name, hint) in &block.rows {
            row += 1;
            sheet.write_string(row, 1, name)?;
            if hint.len() > HINT_WIDTH {
                sheet.set_row_height(row, LINE * hint.len().div_ceil(HINT_WIDTH).min(25) as u32)?;
            }
            sheet.write_string_with_format(row, HINTS, hint, &text.clone().set_italic().set_font_color(0x595959))?;
        }
        row += 1;
    }
    book.save_to_buffer()
}

fn write_row(sheet: &mut Worksheet, row: u32, texts: [&str; 4], format: &Format) -> Result<(), XlsxError> {
    sheet.set_row_format(row, format)?.write_row_with_format(row, 0, texts, format).map(drop)
}
