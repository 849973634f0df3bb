//! The type `picture` compares a part of the screen with an approved picture. GEN captures that picture.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::base::{Place, Problem, Rect, Value, Verdict, shown_path};
use crate::device::step_result::{StepResult, caught};
use crate::device::{Device, Observation};
use crate::gui_map::{Object, SettingsReader};
use crate::journal::CapturedFile;
use crate::vision::{Likeness, Picture, approved};
use crate::wrappers::built_in::{BuiltIn, Control, ControlResult};
use crate::wrappers::cell::{CellInput, Compiled, boxed};
use crate::wrappers::wrapper::ObjectKind;

pub const PICTURE: BuiltIn =
    BuiltIn { name: "picture", kind: ObjectKind::Output, hint: "the name of an approved picture; GEN makes it", read };

/// Beside the map.
const FOLDER: &str = "approved";

struct Approved {
    area: Rect,
    ignored: Vec<Rect>,
    folder: PathBuf,
}

fn read(object: &Object, settings: &mut SettingsReader) -> ControlResult {
    let mut ignored: Vec<Rect> = settings.get("ignore")?.unwrap_or_default();
    ignored.iter_mut().try_for_each(|area| settings.place(area))?;
    let map = match &object.place {
        Some(Place::File(map) | Place::Line(map, _)) => map.as_path(),
        _ => Path::new(""),
    };
    Ok(Arc::new(Approved { area: object.locator.bounds(Rect::default()), ignored, folder: map.with_file_name(FOLDER) }))
}

impl Control for Approved {
    fn validate(&self, object: &Object) -> Result<(), Problem> {
        boxed(object)
    }

    fn compile(self: Arc<Self>, cell: CellInput) -> Compiled {
        if matches!(cell.value, Value::Capture) {
            return cell.act(false, move |device, _| self.capture(device));
        }
        let name = cell.text()?.trim().to_string();
        CapturedFile::validate_name(&name)?;
        let is_its_file =
            |file: String| file.strip_prefix(&name).is_some_and(|rest| rest == ".png" || rest.starts_with('@'));
        let files = std::fs::read_dir(&self.folder).into_iter().flatten().flatten();
        if !files.filter_map(|file| file.file_name().into_string().ok()).any(is_its_file) {
            return Err(missing(&self.folder.join(format!("{name}.png"))));
        }
        cell.act(false, move |device, _| self.check(device, &name))
    }
}

fn missing(file: &Path) -> Problem {
    Problem::new(format!("there is no approved picture {}", shown_path(file)))
        .help("run the block in the mode GEN to capture it")
}

/// Each language has its own picture.
fn suffix(device: &Device) -> String {
    let is_plain = |character: char| character.is_alphanumeric() || character == '-';
    device.variables.find("language").map_or(".png".into(), |language| {
        format!("@{}.png", language.to_lowercase().replace(|character| !is_plain(character), "_"))
    })
}

impl Approved {
    /// What is ignored may move all the time.
    fn look(&self) -> Observation {
        if self.ignored.is_empty() { Observation::at(self.area) } else { Observation::over(self.area) }
    }

    fn capture(&self, device: &mut Device) -> StepResult<Verdict> {
        let image = device.observe(self.look(), |query| {
            query.mark_met_by_silence();
            Ok(approved::cut_out(query.picture, self.area))
        })?;
        device.propose(Picture { image, area: self.area }, self.folder.clone(), suffix(device));
        Ok(Verdict::passed().seeing("a picture"))
    }

    fn check(&self, device: &mut Device, name: &str) -> StepResult<Verdict> {
        let file = self.folder.join(format!("{name}{}", suffix(device)));
        let approved = if file.exists() { Picture::open(&file)?.image } else { return Err(missing(&file).into()) };
        let mut last = None;
        let verdict = caught(device.observe(self.look(), |query| {
            let found = approved::compare(&approved, query.picture, self.area, &self.ignored);
            // An approved picture of a black area would match a dead screen too.
            if crate::vision::is_blank(query.picture, self.area) {
                query.mark_met_by_silence();
            }
            let verdict = verdict(&found);
            last = Some((query.picture.clone(), found.differences));
            if verdict.is_pass() { Ok(verdict.seeing(name)) } else { Err(verdict.into()) }
        }))?;
        if let (Err(_), Some((seen, differences))) = (&verdict, last) {
            device.show(approved::side_by_side(&approved, &seen, self.area, &differences));
            device.note("the pictures are, from the left: approved, seen, and the differences in red");
        }
        Ok(verdict?)
    }
}

fn verdict(found: &approved::Match) -> Verdict {
    let places = match &found.differences[..] {
        [] => "in its brightness".into(),
        [place] => format!("at {place}"),
        [largest, others @ ..] => format!("at {largest} and {} more", others.len()),
    };
    match found.likeness {
        Likeness::Same => Verdict::passed(),
        Likeness::Different => Verdict::failed(format!("it differs from the approved picture {places}")),
        Likeness::Unsure if found.differences.is_empty() => {
            Verdict::unreadable("noise: the picture is too grainy to show a small change; give the camera more light")
        }
        Likeness::Unsure => Verdict::unreadable(format!(
            "it differs slightly {places}, which may be the camera's doing; improve the picture, or approve it again"
        )),
    }
}
