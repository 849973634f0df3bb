//! Implements `tapsheet steps`, which prints what a run would do, as a script for a person or as lines of JSON.

use std::io::Write;
use std::num::NonZeroUsize;

use serde::Serialize;

use super::exit::{CommandResult, Exit};
use super::output::print_listing;
use super::target::{Planned, Selection};
use crate::base::{Mode, printable_line};
use crate::journal::Phase;
use crate::plan::{FlatStep, Plan, Request, Role, StepJob, Test};

#[derive(clap::Args)]
pub struct Args {
    /// book.xlsx, or book.xlsx#Sheet
    target: String,
    #[command(flatten)]
    selection: Selection,
    /// Print one JSON object for each step
    #[arg(long)]
    json: bool,
}

#[derive(Serialize)]
struct JsonLine<'a> {
    test: &'a str,
    mode: Option<Mode>,
    block: Option<&'a str>,
    object: Option<&'a str>,
    value: &'a str,
    cell: String,
    phase: Phase,
    device: &'a str,
    /// The block runs only if its screen shows.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    optional: bool,
    /// An `IF` or `UNTIL` looks at the block.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    condition: bool,
    /// How many loops and `IF`s it is in, if any.
    #[serde(skip_serializing_if = "Option::is_none")]
    depth: Option<NonZeroUsize>,
}

pub fn run(args: Args) -> CommandResult {
    let Planned { plan, .. } = args.selection.plan(&args.target, Request::default())?;
    let print = if args.json { print_json } else { print_script };
    print_listing(|out| plan.tests.iter().try_for_each(|test| print(&plan, test, out)))?;
    Ok(if plan.tests.is_empty() { Exit::NoTests } else { Exit::Passed })
}

fn print_json(plan: &Plan, test: &Test, out: &mut dyn Write) -> std::io::Result<()> {
    let mut text = Vec::new();
    plan.script(test, &mut |FlatStep { test, phase, device, cell, block, role, depth, mode, object, value }| {
        let (optional, condition, depth) = (role == Role::Optional, role == Role::Condition, NonZeroUsize::new(depth));
        let (test, object, cell) = (test.name(), object.map(|(name, _)| name), cell.to_string());
        text.clear();
        serde_json::to_writer(
            &mut text,
            &JsonLine { test, mode, block, object, value: &value, cell, phase, device, optional, condition, depth },
        )?;
        text.push(b'\n');
        out.write_all(&text)
    })
}

fn print_script(plan: &Plan, test: &Test, out: &mut dyn Write) -> std::io::Result<()> {
    let conditions = plan.secrets.conditions(test).map(|conditions| format!(" ({conditions})")).unwrap_or_default();
    let title = format!("Test {}{conditions} of {}  {}", test.name(), test.title().sheet.name, test.description());
    writeln!(out, "{}", printable_line(title.trim_end()))?;
    let several_devices = plan.devices.iter().filter(|device| device.map.is_some()).count() > 1;
    let (mut number, mut last_heading) = (0, String::new());
    plan.script(test, &mut |line| {
        let row = (!std::ptr::eq(line.test, test)).then(|| format!("row {}", line.test.name()));
        let phase = match line.phase {
            Phase::Setup => Some("setup".into()),
            Phase::Test => None,
            Phase::Teardown => Some("teardown".into()),
        };
        let device = several_devices.then(|| format!("device {}", line.device));
        let block = line.block.map(|block| match line.role {
            Role::Optional => format!("{block}, only if it shows"),
            Role::Condition => format!("{block}, as the condition"),
            Role::Step | Role::Control => block.into(),
        });
        let indent = "|   ".repeat(line.depth);
        if line.role == Role::Control {
            // What follows gets a heading of its own.
            last_heading = "\n".into();
            let control = [row, phase, Some(line.value)].into_iter().flatten().collect::<Vec<String>>().join(" > ");
            return writeln!(out, "  {indent}{}", printable_line(&control));
        }
        let heading = [row, phase, device, block].into_iter().flatten().collect::<Vec<String>>().join(" > ");
        if heading != last_heading {
            writeln!(out, "  {indent}{}", printable_line(if heading.is_empty() { "then" } else { &heading }))?;
            last_heading = heading;
        }
        let what = match (line.object, line.block) {
            (Some((object, StepJob::Act)), _) => format!("set     {object}: {}", line.value),
            (Some((object, _)), _) if line.role == Role::Condition => format!("look at {object}: {}", line.value),
            (None, Some(_)) if line.role == Role::Condition => "look for this screen".into(),
            (Some((object, StepJob::Check)), _) => format!("check   {object}: {}", line.value),
            (Some((object, StepJob::Store)), _) => format!("read    {object}: {}", line.value),
            (Some((object, StepJob::Generate)), _) => format!("capture {object}"),
            (None, Some(_)) => "come to this screen".into(),
            (None, None) => line.value,
        };
        number += 1;
        writeln!(out, "  {:62} {}", format!("{indent}{number:4}. {}", printable_line(&what)), line.cell)
    })?;
    writeln!(out)
}
