//! Shrinks a failed walk, and saves the shortest walk that fails in the same way as a workbook and a trace.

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
    fn repeat(&mut self, dynamic_run: &mut DynamicRun<'a>, data_moves: &[DataMove]) -> Option<Walked> {
        self.run_walk(dynamic_run, None, |_, made, _| data_moves.get(made).copied()).ok().flatten()
    }

    pub(super) fn shrink_and_save(
        &mut self,
        dynamic_run: &mut DynamicRun<'a>,
        number: usize,
        walked: &Walked,
    ) -> Result<(), Problem> {
        let (options, length) = (self.options, walked.data_moves.len());
        let (deadline, mut trials) = (dynamic_run.now() + options.shrink_seconds, 0);
        self.shrinking = number;
        self.watch.is_muted.set(true);
        let shrunk = shrink(options.scripts.model, &walked.data_moves, |data_moves| {
            (options.live)(format!("shrinking walk {number}: trying {}", counted(data_moves.len() as u64, "move")));
            let Some(tried) = (dynamic_run.now() < deadline).then(|| self.repeat(dynamic_run, data_moves)).flatten()
            else {
                return Trial::GiveUp;
            };
            trials += 1;
            match tried.status {
                Status::Failed if tried.failed_cell == walked.failed_cell => Trial::Fails(tried.data_moves.len()),
                Status::Interrupted => Trial::GiveUp,
                _ => Trial::Otherwise,
            }
        });
        self.watch.is_muted.set(false);
        let outcome = match &shrunk {
            None => "did not fail again in two tries: the failure may be intermittent, or the Reset may be incomplete"
                .into(),
            Some(shrunk) if shrunk.len() == length => format!("is kept as it is, after {}", counted(trials, "trial")),
            Some(shrunk) => format!(
                "shrank from {length} to {} in {}",
                counted(shrunk.len() as u64, "move"),
                counted(trials, "trial")
            ),
        };
        let data_moves = shrunk.unwrap_or_else(|| walked.data_moves.clone());
        let path = self.save(dynamic_run, number, &data_moves)?;
        dynamic_run.note(format!("walk {number} {outcome}. It is a test in {}", shown_path(&path)));
        if data_moves.len() < length {
            dynamic_run.note(
                data_moves.iter().map(|&data_move| options.scripts.title(data_move)).collect::<Vec<_>>().join("; "),
            );
            // Once more, so that the report shows it with its pictures.
            self.repeat(dynamic_run, &data_moves);
        }
        Ok(())
    }

    fn save(&self, dynamic_run: &mut DynamicRun, number: usize, data_moves: &[DataMove]) -> Result<PathBuf, Problem> {
        let (WalkOptions { scripts, plan, project, .. }, path) =
            (self.options, self.folder.join(format!("failed-{number}.xlsx")));
        let cases = Cases { scripts, plan, walks: &[data_moves.to_vec()], purpose: "a walk that failed" };
        let (bytes, warning) = cases.workbook(&path, project)?;
        write_atomically(&path, &bytes)?;
        warning.into_iter().for_each(|warning| dynamic_run.note(warning.in_one_line()));
        let mut trace = Trace::create(path.with_extension("jsonl"))?;
        data_moves.iter().try_for_each(|&data_move| trace.add(scripts, 1, data_move))?;
        Ok(path)
    }
}
