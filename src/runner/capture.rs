//! Collects what one test captures for GEN, and decides whether each block can be trusted.

use crate::base::{Mode, Stop, Verdict, glyphs};
use crate::device::Device;
use crate::journal::{self, Capture, CapturedBlock, CapturedFile, Status, TestId};
use crate::plan::{BlockRun, Form, Plan, Sequence, Step, StepJob, cell_for};
use crate::wrappers::ObjectKind;

#[derive(Default)]
pub(super) struct Captures {
    /// Whether the test has captured instead of comparing.
    pub generated: bool,
    /// The block that is running, if it captures, with the text of its header.
    open: Option<(CapturedBlock, String)>,
    done: Vec<CapturedBlock>,
    /// Why nothing that is captured from now on can be trusted.
    distrust: Option<String>,
    /// Something worse than a doubtful reading has happened.
    has_failed: bool,
    /// The block that is running lacks a value, so it must not turn from GEN into CHK.
    has_hole: bool,
}

impl Captures {
    pub fn begin(&mut self, test: TestId, sequence: &Sequence, block: &BlockRun) {
        self.close();
        if block.mode == Mode::Gen || block.steps.iter().any(|step| step.job == StepJob::Generate) {
            let ((header, mode), name) = (sequence.header(block), sequence.block_name(block).into());
            let (withheld, reviewable) = (self.distrust.clone(), !self.has_failed);
            let block = CapturedBlock { test, block: name, header, cells: Vec::new(), withheld, reviewable };
            (self.open, self.generated, self.has_hole) = (Some((block, mode.into())), true, false);
        }
    }

    pub fn add(&mut self, step: &journal::StepRecord, old: &str, new: String, file: Option<CapturedFile>) {
        if let Some((block, _)) = &mut self.open {
            let (cell, object) = (step.cell.clone(), step.object.clone().unwrap_or_default());
            block.cells.push(Capture {
                cell,
                object,
                old: old.into(),
                new,
                picture: step.crop.clone(),
                files: Vec::from_iter(file),
            });
        }
    }

    /// The block has run to its end.
    pub fn complete(&mut self, header_says_gen: bool) {
        if let Some((block, old)) = self.open.as_mut().filter(|_| header_says_gen && !self.has_hole) {
            let (cell, old) = (block.header.clone(), old.clone());
            block.cells.push(Capture {
                cell,
                object: String::new(),
                old,
                new: "CHK".into(),
                picture: None,
                files: Vec::new(),
            });
        }
        self.close();
    }

    fn close(&mut self) {
        self.done.extend(self.open.take().map(|(block, _)| block));
    }

    /// A step did not pass. A doubtful reading leaves the blocks before it as good as they were, and a tester may accept
    /// the others. A failure may be the first sign of a press that went astray earlier, so it spoils them all.
    pub fn withhold(&mut self, status: Status, reason: &str) {
        let is_doubt = status == Status::Unreadable;
        (self.has_failed, self.has_hole) = (self.has_failed || !is_doubt, true);
        let reason = self.distrust.get_or_insert_with(|| reason.into());
        let earlier = self.done.iter_mut().filter(|_| !is_doubt);
        for block in earlier.chain(self.open.as_mut().map(|(block, _)| block)) {
            block.withheld.get_or_insert_with(|| reason.clone());
            block.reviewable &= is_doubt;
        }
    }

    /// A value of the running block cannot be kept.
    pub fn refuse(&mut self, reason: &str) {
        if let Some((block, _)) = &mut self.open {
            (block.withheld, self.has_hole) = (Some(reason.into()), true);
        }
    }

    pub fn into_blocks(mut self) -> impl Iterator<Item = CapturedBlock> {
        self.close();
        self.done.into_iter()
    }
}

/// A state has many spellings: `J` for a checked checkbox, `on` for a red LED, `5` for 5.0. So the old value is checked
/// first, and stays if it passes. A text has one spelling, so that check, which may take long to fail, is left out.
pub(super) fn try_old_value(plan: &Plan, step: &Step, old: &str, device: &mut Device) -> Result<Option<Verdict>, Stop> {
    if glyphs(old).is_empty() || step.object.shows_free_text() {
        return Ok(None);
    }
    let Ok(check) = plan.compiler.compile(&step.as_check(), old, &device.variables) else { return Ok(None) };
    Ok(Some(check.run(device)?).filter(Verdict::is_pass))
}

/// What a cell is to hold. A camera cannot count blanks, so a text that differs only in those stays as it was typed.
pub(super) fn new_text(plan: &Plan, step: &Step, old: &str, seen: &str) -> String {
    let is_input = plan.compiler.wrappers.of(&step.object).is_ok_and(|wrapper| wrapper.kind() == ObjectKind::Input);
    match Form::of(old) {
        Ok(Form::Plain(text) | Form::Text(text)) if !glyphs(old).is_empty() && glyphs(text) == glyphs(seen) => {
            old.into()
        }
        _ => cell_for(seen, is_input),
    }
}
