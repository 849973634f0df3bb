//! Collects what GEN has captured, and decides which of it may be written.

use std::collections::HashMap;
use std::path::PathBuf;

use super::events::{Capture, CapturedBlock, CapturedFile, Event};
use crate::base::{CellRef, Problem, glyphs};

/// Each captured block once, however many tests ran it. One whose captures disagree is withheld.
pub fn captured_blocks(events: &[Event]) -> Vec<CapturedBlock> {
    let mut blocks: Vec<CapturedBlock> = Vec::new();
    // For each header: its block, and whether a sound capture of it has been seen.
    let mut known: HashMap<&CellRef, (usize, bool)> = HashMap::new();
    for event in events {
        let Event::Captured(block) = event else { continue };
        let sound = block.withheld.is_none();
        match known.get(&block.header) {
            None => {
                known.insert(&block.header, (blocks.len(), sound));
                blocks.push(block.clone());
            }
            Some(&(index, false)) if sound => {
                known.insert(&block.header, (index, true));
                blocks[index] = block.clone();
            }
            Some(&(index, true)) if sound => blocks[index].join(block),
            Some(_) => {}
        }
    }
    blocks
}

impl Capture {
    pub fn is_change(&self) -> bool {
        self.new != self.old || !self.files.is_empty()
    }
}

impl CapturedFile {
    /// The file of the approved picture with this name.
    pub fn target(&self, name: &str) -> PathBuf {
        self.folder.join(format!("{name}{}", self.suffix))
    }

    pub fn validate_name(name: &str) -> Result<(), Problem> {
        let is_plain = |character: char| character.is_alphanumeric() || " -_.".contains(character);
        if name.starts_with(char::is_alphanumeric) && name.chars().all(is_plain) {
            return Ok(());
        }
        Err(Problem::new(format!("\"{name}\" cannot be the name of an approved picture"))
            .help("use letters, digits, blanks and the signs - _ . or let GEN choose a name"))
    }
}

impl CapturedBlock {
    fn join(&mut self, again: &CapturedBlock) {
        for capture in &again.cells {
            match self.cells.iter_mut().find(|known| known.cell == capture.cell) {
                None => self.cells.push(capture.clone()),
                Some(known) if glyphs(&known.new) == glyphs(&capture.new) => {
                    let is_new = |file: &&CapturedFile| known.files.iter().all(|it| it.suffix != file.suffix);
                    let other_languages: Vec<CapturedFile> = capture.files.iter().filter(is_new).cloned().collect();
                    known.files.extend(other_languages);
                }
                Some(known) => {
                    let why = format!("{} was read as \"{}\" and as \"{}\"", known.cell, known.new, capture.new);
                    self.withheld.get_or_insert(why);
                    self.reviewable = false;
                }
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::SheetRef;

    fn captured(new: &str, withheld: Option<&str>) -> Event {
        let cell = |row| CellRef { sheet: SheetRef { book: "a.xlsx".into(), name: "S".into() }.into(), row, column: 2 };
        let capture = Capture {
            cell: cell(4),
            object: "Sum".into(),
            old: "".into(),
            new: new.into(),
            picture: None,
            files: Vec::new(),
        };
        let (cells, withheld) = (vec![capture], withheld.map(String::from));
        Event::Captured(CapturedBlock {
            test: 0,
            block: "Till".into(),
            header: cell(3),
            cells,
            withheld,
            reviewable: false,
        })
    }

    #[test]
    fn a_block_whose_captures_disagree_is_withheld_for_good() {
        let blocks = captured_blocks(&[captured("1", None), captured("2", None), captured("1", None)]);
        assert_eq!(blocks.len(), 1);
        assert_eq!(blocks[0].withheld.as_deref(), Some("S!C5 was read as \"1\" and as \"2\""));
    }

    #[test]
    fn a_sound_capture_outweighs_one_made_after_a_failure() {
        let blocks =
            captured_blocks(&[captured("9", Some("failed")), captured("1", None), captured("8", Some("failed"))]);
        assert_eq!((blocks[0].cells[0].new.as_str(), &blocks[0].withheld), ("1", &None));
    }
}
