//! Keeps what a GEN step has captured: the new text of its cell, and for a picture the file that is to be approved.

use std::path::Path;
use std::time::Duration;

use super::Runner;
use super::capture::{Captures, new_text};
use super::secrets::EchoFinder;
use crate::base::{Problem, Time, fingerprint, write_atomically};
use crate::journal::{CapturedFile, PICTURES, StepRecord};
use crate::plan::Step;
use crate::vision::{Picture, png};

impl Runner<'_> {
    /// `seen` is nothing if the cell's old text still holds.
    pub(super) fn keep_capture(
        &mut self,
        captures: &mut Captures,
        (device, step): (usize, &Step),
        record: &StepRecord,
        old: &str,
        seen: Option<&str>,
    ) {
        let candidate = self.devices[device].as_mut().and_then(|device| device.take_candidate());
        let Some(candidate) = candidate.filter(|_| seen.is_some()) else {
            let new = seen.map_or(old.into(), |seen| new_text(self.plan, step, old, seen));
            return captures.add(record, old, new, None);
        };
        let source = self.refuse_secrets(device, record, &candidate.picture);
        match source.and_then(|()| save(self.pictures.folder(), &candidate.picture)) {
            Ok(source) => {
                let file = CapturedFile { source, folder: candidate.folder, suffix: candidate.suffix };
                captures.add(record, old, picture_name(record, old), Some(file));
            }
            Err(problem) => captures.refuse(&problem.message),
        }
    }

    /// An approved picture is kept with the project, so it must not show a secret.
    fn refuse_secrets(&self, device: usize, record: &StepRecord, picture: &Picture) -> Result<(), Problem> {
        let hidden = self.redactor.hide_in_picture(device, picture.clone(), Time(Duration::from_secs_f64(record.at)));
        let mut echoes = EchoFinder::new(self.conditions.settings.clone());
        let is_clean = hidden.is_some_and(|hidden| hidden.image == picture.image)
            && echoes.places(picture, &self.redactor.values_for_picture(false)).is_empty();
        if is_clean { Ok(()) } else { Err(Problem::new(format!("the picture for {} may show a secret", record.cell))) }
    }
}

/// Gives the path within the run's folder. Equal pictures get the same path.
fn save(run_folder: &Path, picture: &Picture) -> Result<String, Problem> {
    let source = format!("{PICTURES}/{}.png", &fingerprint(picture.image.as_raw())[..16]);
    let (folder, path) = (run_folder.join(PICTURES), run_folder.join(&source));
    std::fs::create_dir_all(&folder).map_err(|error| Problem::io("make", &folder, error))?;
    write_atomically(&path, &png(&picture.image).map_err(|error| Problem::io("write", &path, error))?)?;
    Ok(source)
}

/// A cell keeps the name that it has. An empty one gets a name that no other cell gets.
fn picture_name(record: &StepRecord, old: &str) -> String {
    if CapturedFile::validate_name(old.trim()).is_ok() {
        return old.into();
    }
    let (object, book) = (record.object.as_deref().unwrap_or_default(), &record.cell.sheet.book);
    let name = format!("{object} {} {}", book.file_stem().unwrap_or_default().display(), record.cell);
    name.split(|character: char| !character.is_alphanumeric())
        .filter(|part| !part.is_empty())
        .collect::<Vec<_>>()
        .join("-")
}
