//! Implements `tapsheet read`, which shows the verdict that a check would give on a saved picture, and why.

use std::io::Write;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::exit::{CommandResult, Exit};
use crate::base::{
    EngineChoice, Outcome, Place, Problem, Project, Rect, Settings, Value, Verdict, shown_path, write_atomically,
};
use crate::vision::{Explanation, Found, Glyphs, Picture, Reader, Search};

#[derive(clap::Args)]
pub struct Args {
    /// A PNG or JPEG picture of one text
    #[arg(required_unless_present = "cases")]
    image: Option<PathBuf>,
    /// The text that it should show; without this, it is read as GEN would read it
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    expect: Option<String>,
    /// Say where this text stands in a picture of a whole screen
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true, conflicts_with_all = ["expect", "prepared", "glyphs"])]
    find: Option<String>,
    /// Read only this part of the picture
    #[arg(long = "box", value_name = "X,Y,WIDTH,HEIGHT", value_parser = parse_box)]
    area: Option<Rect>,
    /// Save the picture that the engine was given in this PNG file
    #[arg(long, value_name = "FILE.png")]
    prepared: Option<PathBuf>,
    /// Read with the taught glyphs in this folder, and not with OCR
    #[arg(long, value_name = "FOLDER", conflicts_with = "prepared")]
    glyphs: Option<PathBuf>,
    /// Learn the glyphs from the picture, which must show the expected text, and save them in this folder
    #[arg(long, value_name = "FOLDER", requires = "expect", conflicts_with_all = ["glyphs", "prepared"])]
    teach: Option<PathBuf>,
    /// Judge each row of a CSV file with the columns image, expect and optionally box, and print a line of JSON for it
    #[arg(long, value_name = "FILE.csv", conflicts_with_all = ["image", "expect", "find", "area", "prepared", "glyphs", "teach"])]
    cases: Option<PathBuf>,
    /// The OCR engine [default: the project's, else auto]
    #[arg(long, value_enum)]
    engine: Option<EngineChoice>,
}

#[derive(Deserialize)]
struct Case {
    image: String,
    expect: String,
    #[serde(default, rename = "box")]
    area: String,
}

#[derive(Serialize)]
struct Answer {
    image: String,
    text: String,
    verdict: Outcome,
    #[serde(skip_serializing_if = "Option::is_none")]
    why: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    lead: Option<f32>,
}

pub fn run(args: Args) -> CommandResult {
    let here = std::env::current_dir().unwrap_or_default();
    let in_project = Project::root_of(&here).is_some();
    let mut settings = if in_project { Project::around(&here)?.settings } else { Settings::default() };
    settings.engine = args.engine.unwrap_or(settings.engine);
    match &args.cases {
        Some(cases) => judge_cases(cases, &settings),
        None => explain(&args, &settings),
    }
}

fn explain(args: &Args, settings: &Settings) -> CommandResult {
    let picture = Picture::open(args.image.as_deref().unwrap_or(Path::new("")))?;
    let area = args.area.unwrap_or(picture.area);
    if !picture.area.contains(area) {
        let size = format!("the picture has {} x {} pixels", picture.area.width, picture.area.height);
        return Err(Problem::new(format!("the box {area} reaches outside the picture")).help(size).into());
    }
    let value = args.expect.clone().map_or(Value::Capture, Value::Literal);
    if let Some(text) = &args.find {
        return Ok(report_places(
            Reader::new(settings)?.find(&picture, Search { text, within: area, in_phrase: true }),
        ));
    }
    if let (Some(folder), Some(text)) = (&args.teach, &args.expect) {
        let alphabet = Glyphs::teach(folder, &picture, area, text)?.alphabet();
        writeln!(std::io::stdout(), "{} now holds the glyphs {alphabet}", shown_path(folder)).ok();
        return Ok(Exit::Passed);
    }
    let Explanation { verdict, engine, lead, prepared, rivals } = match &args.glyphs {
        Some(folder) => Explanation::bare(Glyphs::load(folder)?.judge(&picture, area, &value), "taught glyphs"),
        None => Reader::new(settings)?.explain(&picture, area, &value),
    };
    let outcome = format!("{:?}", verdict.outcome).to_lowercase();
    let mut lines =
        vec![format!("verdict:  {outcome}"), format!("reading:  {:?}", verdict.seen.as_deref().unwrap_or_default())];
    lines.extend(verdict.why.iter().map(|why| format!("cause:    {why}")));
    lines.push(format!("engine:   {engine}"));
    lines.extend(lead.map(|lead| format!("lead:     {lead:.1}")));
    for (index, rival) in rivals.iter().enumerate() {
        let objection = rival.objection.as_ref().map(|why| format!("  ruled out: {why}")).unwrap_or_default();
        let title = if index == 0 { "rivals:" } else { "" };
        lines.push(format!("{title:9}{:6.2} %  {:?}{objection}", 100.0 * rival.score.exp(), rival.text));
    }
    if let Some(path) = &args.prepared {
        write_atomically(path, &stacked(&prepared).map_err(|error| Problem::io("write", path, error))?)?;
        lines.push(format!("prepared: {}", shown_path(path)));
    }
    writeln!(std::io::stdout(), "{}", lines.join("\n")).ok();
    Ok(exit(&[verdict.outcome]))
}

fn report_places(found: Found) -> Exit {
    let (report, exit) = match found {
        Found::One(place) => (format!("found at {place}"), Exit::Passed),
        Found::Several(places) => (
            format!("found more than once: {}", places.iter().map(Rect::to_string).collect::<Vec<_>>().join(", ")),
            Exit::Failed,
        ),
        Found::Absent => ("absent".into(), Exit::Failed),
        Found::Unsure(why) | Found::AtLeast(_, why) => (format!("unsure: {why}"), Exit::Trouble),
    };
    writeln!(std::io::stdout(), "{report}").ok();
    exit
}

/// The lines one above the other, as a PNG file.
fn stacked(lines: &[image::RgbImage]) -> image::ImageResult<Vec<u8>> {
    let width = lines.iter().map(|line| line.width()).max().unwrap_or(1);
    let height: u32 = lines.iter().map(|line| line.height()).sum();
    let mut page = image::RgbImage::from_pixel(width, height.max(1), [255; 3].into());
    for (index, line) in (0..).zip(lines) {
        image::imageops::replace(&mut page, line, 0, index * i64::from(line.height()));
    }
    let mut png = std::io::Cursor::new(Vec::new());
    page.write_to(&mut png, image::ImageFormat::Png)?;
    Ok(png.into_inner())
}

fn judge_cases(file: &Path, settings: &Settings) -> CommandResult {
    let malformed = |error: csv::Error| match error.position() {
        Some(position) => Problem::new(error.to_string())
            .at(Place::Line(file.into(), position.line() as usize))
            .help("save it as CSV UTF-8, with commas, and with image,expect as its first line"),
        None => Problem::io("read", file, error),
    };
    let cases: Vec<Case> =
        csv::Reader::from_path(file).and_then(|table| table.into_deserialize().collect()).map_err(malformed)?;
    let mut reader = Reader::new(settings)?;
    let (mut outcomes, mut problems) = (Vec::new(), crate::base::Problems::default());
    for Case { image, expect, area } in cases {
        let picture = problems.note(Picture::open(&file.with_file_name(&image)));
        let area = (!area.is_empty()).then(|| parse_box(&area)).transpose();
        let area =
            problems.note(area.map_err(|help| Problem::new(format!("{image} has a bad box")).at(file).help(help)));
        let Explanation { verdict, lead, .. } = match picture.zip(area) {
            Some((picture, area)) => reader.explain(&picture, area.unwrap_or(picture.area), &Value::Literal(expect)),
            None => Explanation::bare(Verdict::unreadable("the picture or its box cannot be used"), reader.name()),
        };
        outcomes.push(verdict.outcome);
        let answer =
            Answer { image, text: verdict.seen.unwrap_or_default(), verdict: verdict.outcome, why: verdict.why, lead };
        if writeln!(std::io::stdout(), "{}", serde_json::json!(answer)).is_err() {
            break;
        }
    }
    problems.or(exit(&outcomes))
}

fn exit(outcomes: &[Outcome]) -> Exit {
    match outcomes {
        _ if outcomes.contains(&Outcome::Unreadable) => Exit::Trouble,
        _ if outcomes.contains(&Outcome::Failed) => Exit::Failed,
        _ => Exit::Passed,
    }
}

fn parse_box(text: &str) -> Result<Rect, &'static str> {
    let numbers: Option<Vec<f32>> =
        text.trim_matches(['[', ']']).split(',').map(|number| number.trim().parse().ok()).collect();
    let area = numbers.and_then(|numbers| <[f32; 4]>::try_from(numbers).ok()).map(Rect::from);
    area.filter(|area| !area.is_empty()).ok_or("give four numbers, as in 10,56,460,98")
}
