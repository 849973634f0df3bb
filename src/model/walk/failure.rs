//! A walk that failed in; the shortest one that fails alike out, as a workbook and a trace.

use std::path::PathBuf;

use super::shrink::{Trial, shrink};
use super::trace::Trace;
use super::{WalkOptions, Walked, Walker};
use crate::base::{Problem, counted, shown_path, write_atomically};
use crate::journal::Status;
use crate::model::export::Cases;
use crate::model::script::DataMove;
use crate::runner::DynamicRun;

impl<'a> Walker<'a> {
    fn repeat(&mut self, dynamic_run: &mut DynamicRun<'a>, strides: &[DataMove]) -> Option<Walked> {
        self.fly(dynamic_run, None, |_, made, _| strides.get(made).copied()).ok().flatten()
    }

    pub(super) fn shrink_and_save(
        &mut self,
        dynamic_run: &mut DynamicRun<'a>,
        number: usize,
        walked: &Walked,
    ) -> Result<(), Problem> {
        let (tour, length) = (self.tour, walked.strides.len());
        let (deadline, mut trials) = (dynamic_run.now() + tour.shrink_seconds, 0);
        self.shrinking = number;
        self.watch.is_muted.set(true);
        let shrunk = shrink(tour.scripts.model, &walked.strides, |strides| {
            (tour.live)(format!("shrinking walk {number}: trying {}", counted(strides.len() as u64, "move")));
            let Some(tried) = (dynamic_run.now() < deadline).then(|| self.repeat(dynamic_run, strides)).flatten()
            else {
                return Trial::GiveUp;
            };
            trials += 1;
            match tried.status {
                Status::Failed if tried.culprit == walked.culprit => Trial::Fails(tried.strides.len()),
                Status::Interrupted => Trial::GiveUp,
                _ => Trial::Otherwise,
            }
        });
        self.watch.is_muted.set(false);
        let outcome = match &shrunk {
            None => "did not fail again in two tries: it may be chance, or the Reset may leave something behind".into(),
            Some(shrunk) if shrunk.len() == length => format!("is kept as it is, after {}", counted(trials, "trial")),
            Some(shrunk) => format!(
                "shrank from {length} to {} in {}",
                counted(shrunk.len() as u64, "move"),
                counted(trials, "trial")
            ),
        };
        let strides = shrunk.unwrap_or_else(|| walked.strides.clone());
        let path = self.save(dynamic_run, number, &strides)?;
        dynamic_run.note(format!("walk {number} {outcome}. It is a test in {}", shown_path(&path)));
        if strides.len() < length {
            dynamic_run.note(strides.iter().map(|&stride| tour.scripts.title(stride)).collect::<Vec<_>>().join("; "));
            // Once more, so that the report shows it with its pictures.
            self.repeat(dynamic_run, &strides);
        }
        Ok(())
    }

    fn save(&self, dynamic_run: &mut DynamicRun, number: usize, strides: &[DataMove]) -> Result<PathBuf, Problem> {
        let (WalkOptions { scripts, plan, project, .. }, path) =
            (self.tour, self.folder.join(format!("failed-{number}.xlsx")));
        let cases = Cases { scripts, plan, walks: &[strides.to_vec()], purpose: "a walk that failed" };
        let (bytes, warning) = cases.workbook(&path, project)?;
        write_atomically(&path, &bytes)?;
        warning.into_iter().for_each(|warning| dynamic_run.note(warning.in_one_line()));
        let mut trace = Trace::create(path.with_extension("jsonl"))?;
        strides.iter().try_for_each(|&stride| trace.add(scripts, 1, stride))?;
        Ok(path)
    }
}
