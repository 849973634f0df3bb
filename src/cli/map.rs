//! Implements `tapsheet map`, which adds the screen that a picture or the rig shows to a GUI map, or repairs it there.

use std::path::{Path, PathBuf};

use super::calibrate::exit_after;
use super::exit::{CommandResult, Exit};
use super::one_device::DeviceArgs;
use super::output::print_listing;
use super::signals::catch_signals;
use crate::base::{Problem, Problems, Project, Rect, choices, counted, name_key, printable_line, shown_path};
use crate::gui_map::GuiMap;
use crate::mapping::{Change, ChangeKind, MapDraft, Proposal, Reference, Subject};

use crate::rig::OpenError;
use crate::session::LiveDevice;
use crate::teach::open_workbooks;
use crate::vision::{Picture, Reader};
use crate::writeback::keep_old;

/// A picture and a map have the same shape if their ratios of width to height differ by less than this share.
const SAME_SHAPE: f32 = 0.03;
/// More tests than this are only counted.
const LISTED_TESTS: usize = 8;

#[derive(clap::Args)]
pub struct Args {
    /// A PNG or JPEG picture of the whole screen [default: what the rig shows now]
    picture: Option<PathBuf>,
    /// The screen's name in the map
    #[arg(long, value_name = "NAME")]
    screen: String,
    /// The map in gui-maps, which is made if need be [default: the one that the rig file names]
    #[arg(long, value_name = "NAME")]
    map: Option<String>,
    /// Move the screen's objects to where they are now, and list what has moved, gone and come
    #[arg(long)]
    update: bool,
    /// List the changes, and write nothing
    #[arg(long)]
    dry_run: bool,
    /// Leave out the change to this object. It can be repeated
    #[arg(long, value_name = "OBJECT")]
    except: Vec<String>,
    #[command(flatten)]
    device: DeviceArgs,
}

pub fn run(args: Args) -> CommandResult {
    let project = Project::around(Path::new("."))?;
    let mut reader = Reader::new(&project.settings)?;
    let (mut draft, picture) = match args.open(&project) {
        Ok(opened) => opened,
        Err(error) => return exit_after(error),
    };
    let map = draft.load()?;
    args.validate_screen(&map)?;
    let picture = fitted(picture, &map)?;
    let mut proposal = Proposal::new(&map, &args.screen, &picture, &mut reader)?;
    args.leave_out(&mut proposal)?;
    if proposal.changes.is_empty() && !args.update {
        let help = "see that the picture is sharp and upright, or draw the boxes with `tapsheet teach`";
        return Err(Problem::new("nothing was recognised on this screen").help(help).into());
    }
    proposal.changes.iter().try_for_each(|change| change.apply(&mut draft.file, &proposal.screen))?;
    let mut lines = listing(&project, &map, &proposal);
    let map = draft.load()?;
    if !args.dry_run {
        if !proposal.changes.is_empty() {
            lines.extend(save(&project, &draft)?);
        }
        // An object whose change was left out is still where the earlier picture shows it.
        if args.except.is_empty() || !args.update {
            Reference::of(&map, &proposal.screen).save(&picture, &map, &proposal.screen)?;
        }
    }
    print_listing(|out| lines.iter().try_for_each(|line| writeln!(out, "{}", printable_line(line))))?;
    Ok(Exit::Passed)
}

/// Saves a map after keeping a copy of its old file, and says so.
pub fn save(project: &Project, draft: &MapDraft) -> Result<Vec<String>, Problem> {
    let path = &draft.file.path;
    let old =
        std::fs::read(path).ok().map(|bytes| keep_old(&project.reports().join("maps"), path, &bytes)).transpose()?;
    draft.save()?;
    let kept = old.map(|old| format!("The old map is kept as {}", shown_path(&old)));
    Ok([format!("Wrote {}", shown_path(path))].into_iter().chain(kept).collect())
}

impl Args {
    /// The map, and the picture of the screen. The rig is opened only if no picture is given.
    fn open<'p>(&self, project: &'p Project) -> Result<(MapDraft<'p>, Picture), OpenError> {
        let chosen = || self.device.choose(project);
        let name = self.map.clone().map_or_else(|| chosen().map(|it| it.entry().map.clone()), Ok)?;
        if let Some(path) = &self.picture {
            let picture = Picture::open(path)?;
            let size = crate::base::Size::new(picture.image.width(), picture.image.height());
            return Ok((MapDraft::open(project, &name, || Ok::<_, Problems>(size))?, picture));
        }
        let (device, interrupt) = (chosen()?, catch_signals()?);
        let draft = MapDraft::open(project, &name, || device.picture_size(&interrupt))?;
        let map = draft.load()?;
        self.validate_screen(&map)?;
        let mut live = LiveDevice::open(&device.rig, (&device.entry().name, map.size), &[], None, interrupt)?;
        Ok((draft, live.still_picture()?))
    }

    fn validate_screen(&self, map: &GuiMap) -> Result<(), Problem> {
        match map.screen(&self.screen) {
            _ if self.screen.trim().is_empty() => Err(Problem::new("the screen needs a name")),
            Err(problem) if self.update => Err(problem),
            Ok(screen) if !self.update && !screen.objects.is_empty() => {
                Err(Problem::new(format!("{} has the screen \"{}\" already", shown_path(&map.path), screen.name))
                    .help("add --update to repair it, or choose another name"))
            }
            _ => Ok(()),
        }
    }

    fn leave_out(&self, proposal: &mut Proposal) -> Result<(), Problem> {
        for name in &self.except {
            let is_meant = |change: &Change| name_key(&change.name) == name_key(name);
            if !proposal.changes.iter().any(is_meant) {
                let known = proposal.changes.iter().map(|change| change.name.as_str());
                return Err(Problem::new(format!("the list of changes has no \"{name}\"")).help(choices(name, known)));
            }
            proposal.changes.retain(|change| !is_meant(change));
        }
        Ok(())
    }
}

/// The picture in the map's coordinates.
fn fitted(picture: Picture, map: &GuiMap) -> Result<Picture, Problem> {
    let (own, area) = (picture.area, map.size.rect());
    if (own.width * area.height / (own.height * area.width) - 1.0).abs() > SAME_SHAPE {
        let sizes = format!(
            "the picture has {} x {} pixels, and the map {} x {}",
            own.width, own.height, area.width, area.height
        );
        return Err(Problem::new(sizes)
            .at(map.path.as_path())
            .help("give a picture of the whole screen and nothing else, or another --map"));
    }
    Ok(Picture { area, ..picture })
}

/// A line for each change, with what to review and the tests that it touches below it.
fn listing(project: &Project, map: &GuiMap, proposal: &Proposal) -> Vec<String> {
    let is_old = |change: &Change| change.kind != ChangeKind::New;
    let books = if proposal.changes.iter().any(is_old) { open_workbooks(project) } else { Vec::new() };
    let width = proposal.changes.iter().map(|change| change.name.chars().count()).max().unwrap_or(0);
    let mut lines = Vec::new();
    for change in &proposal.changes {
        lines.push(format!(
            "{:7}{:width$}  {}",
            format!("{:?}", change.kind).to_lowercase(),
            change.name,
            details(change)
        ));
        lines.extend(change.review.iter().map(|why| format!("         review: {why}")));
        let tests = change.tests(&books, map, &proposal.screen);
        let more =
            tests.len().checked_sub(LISTED_TESTS + 1).map_or(String::new(), |more| format!(" and {} more", more + 1));
        lines.extend(
            (!tests.is_empty())
                .then(|| format!("         used by {}{more}", tests[..tests.len().min(LISTED_TESTS)].join(", "))),
        );
    }
    let count = |kind| proposal.changes.iter().filter(|it| it.kind == kind && it.subject == Subject::Object).count();
    let kinds = [(ChangeKind::Moved, "moved"), (ChangeKind::Gone, "gone"), (ChangeKind::Unseen, "not recognised")];
    let others = kinds.map(|(kind, word)| (count(kind), word)).into_iter().chain([(proposal.unchanged, "unchanged")]);
    let others: String =
        others.filter(|(count, _)| *count > 0).map(|(count, word)| format!(", {count} {word}")).collect();
    lines.push(format!(
        "Screen \"{}\": {}{others}",
        proposal.screen,
        counted(count(ChangeKind::New) as u64, "new object")
    ));
    lines
}

fn details(change: &Change) -> String {
    let what = match change.subject {
        Subject::Object => change.entry.as_ref().and_then(|entry| entry["type"].as_str()).unwrap_or_default(),
        Subject::Shows => "shows",
        Subject::Keyboard => "keyboard",
    };
    let places: Vec<String> = change.old.iter().chain(&change.new).map(Rect::to_string).collect();
    format!("{what:9}{}", places.join(" -> "))
}
