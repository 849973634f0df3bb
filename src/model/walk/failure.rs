//! Shrinks a failed walk, and saves the shortest walk that fails in the same way as a workbook and a trace.

use std::path::Path;

use super::shrink::{Trial, shrink};
use super::trace::Trace;
use super::{WalkOptions, Walked, Walker};
use crate::base::{Problem, counted, write_atomically};
use crate::journal::{Event, ShrunkWalk, Status, WALKS};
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
        let name = format!("failed-{number}.xlsx");
        self.save(dynamic_run, &self.folder.join(&name), &data_moves)?;
        let mut steps = Vec::new();
        if data_moves.len() < length {
            // Once more, so that the report shows it with its pictures.
            self.watch.is_muted.set(true);
            steps.extend(self.repeat(dynamic_run, &data_moves).into_iter().flat_map(|_| self.watch.trial_steps.take()));
            self.watch.is_muted.set(false);
        }
        let moves = data_moves.iter().map(|&data_move| options.scripts.title(data_move)).collect();
        let workbook = Some(format!("{WALKS}/{name}"));
        dynamic_run.emit(Event::Shrunk(ShrunkWalk { test: walked.test, outcome, moves, workbook, steps }));
        Ok(())
    }

    fn save(&self, dynamic_run: &mut DynamicRun, path: &Path, data_moves: &[DataMove]) -> Result<(), Problem> {
        let WalkOptions { scripts, plan, project, .. } = self.options;
        let cases = Cases { scripts, plan, walks: &[data_moves.to_vec()], purpose: "a walk that failed" };
        let (bytes, warning) = cases.workbook(path, project)?;
        write_atomically(path, &bytes)?;
        warning.into_iter().for_each(|warning| dynamic_run.note(warning.in_one_line()));
        let mut trace = Trace::create(path.with_extension("jsonl"))?;
        data_moves.iter().try_for_each(|&data_move| trace.add(scripts, 1, data_move))
    }
}
