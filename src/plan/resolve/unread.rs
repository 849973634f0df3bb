//! Finds the cells of a test that no entry of its sequence would read.

use super::draft::SequenceDraft;
use super::planner::Planner;
use crate::base::{Problem, is_typo, name_key};
use crate::plan::parse::data_table::{MODES, TableRow, is_blank};
use crate::plan::parse::entry::{SequenceLine, mentions, switches_off};

impl Planner<'_> {
    pub(super) fn validate_unread(&mut self, draft: &SequenceDraft, lines: &[(&str, SequenceLine)]) {
        let table = &draft.source.table;
        let column = &table.columns[draft.source.column];
        let comments = || {
            lines.iter().filter_map(|(_, line)| if let SequenceLine::Comment(text) = line { Some(*text) } else { None })
        };
        // Each block is reported once.
        let mut done = None;
        for row in column.filled.iter().map(|&row| &table.rows[row as usize]) {
            if row.block.is_some() && row.block == done {
                continue;
            }
            let (text, place) = (table.text(row.at, column.at), || table.place(row.at, column.at));
            if text.as_ref().is_ok_and(|text| is_blank(text)) {
                continue;
            }
            let Some(block) = row.block else {
                let help = "a block begins at a row with a mark in IDX; so do Description, Tags, Requirements and Testsequence";
                let problem =
                    || Problem::new("this cell is in no block, so it would be ignored").at(place()).help(help);
                self.problems.0.extend((!row.marked).then(problem));
                continue;
            };
            let name = &table.blocks[block].name;
            let is_run = lines.iter().any(|(_, line)| line.block().is_some_and(|(named, _)| named == block));
            if is_run || comments().any(|comment| switches_off(comment, name)) {
                done = row.block;
                continue;
            }
            let text = text.unwrap_or_default();
            if row.marked && name_key(text) != "gen" {
                if !MODES.contains(&name_key(text).as_str()) {
                    self.report_value_in_header(draft, row, block, text);
                }
                continue;
            }
            done = row.block;
            let test = &column.name;
            let problem = Problem::new(format!(
                "the sequence of \"{test}\" never runs the block \"{name}\", so this cell would be ignored"
            ))
            .at(place())
            .help(format!("add the line {name} to the sequence; or # {name}, to leave it out on purpose"));
            // A comment such as "# without Login" may be meant to switch the block off, or may only speak of it.
            let is_mentioned = comments().any(|comment| mentions(comment, name));
            if is_mentioned { &mut self.warnings } else { &mut self.problems.0 }.push(problem);
        }
    }

    /// A marked row that nothing runs holds something other than a mode. That is a lost check if the row names an
    /// object, and a lost tag if it holds one that is to be skipped. Otherwise it may be the team's own notes.
    fn report_value_in_header(&mut self, draft: &SequenceDraft, row: &TableRow, block: usize, text: &str) {
        let table = &draft.source.table;
        let above = block.checked_sub(1).map(|above| table.blocks[above].screen());
        let map = self.map(draft.context.device);
        let is_object = above
            .zip(map)
            .is_some_and(|(above, map)| map.screen(above).is_ok_and(|screen| screen.object(&row.name).is_ok()));
        let is_skipped =
            |word: &str| !is_blank(word) && self.request.skip_tags.iter().any(|tag| name_key(tag) == name_key(word));
        let problem =
            Problem::new(format!("the mark in IDX makes \"{}\" a block, so this cell would be ignored", row.name))
                .at(table.place(row.at, table.columns[draft.source.column].at));
        if is_object {
            self.problems.0.push(problem.help("remove the mark"));
        } else if text.split([' ', ',', ';', '\n']).any(is_skipped) {
            self.problems.0.push(problem.help("put the tag in a row named Tags"));
        } else if is_typo(&row.name, "requirements") {
            self.warnings
                .push(problem.help("did you mean \"Requirements\"? For your own notes, begin its name with _"));
        } else if !row.name.starts_with('_') {
            self.warnings.push(problem.help("if the row holds your own notes, begin its name with _"));
        }
    }
}
