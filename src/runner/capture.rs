//! What one test captures for GEN, and whether each block of it can be trusted.

use crate::base::{Mode, Variables, glyphs, yes_or_no};
use crate::gui_map::Object;
use crate::journal::{self, Capture, CapturedBlock, Status, TestId};
use crate::plan::{BlockRun, Form, Job, Sequence, cell_for};
use crate::wrappers::{Kind, Wrappers};

#[derive(Default)]
pub(super) struct Captures {
    /// Whether the test has captured instead of comparing.
    pub generated: bool,
    /// The block that is running, if it captures, with the text of its header.
    open: Option<(CapturedBlock, String)>,
    done: Vec<CapturedBlock>,
    /// Why nothing that is captured from now on can be trusted.
    spoilt: Option<String>,
}

impl Captures {
    pub fn begin(&mut self, test: TestId, sequence: &Sequence, block: &BlockRun) {
        self.close();
        if block.mode == Mode::Gen || block.steps.iter().any(|step| step.job == Job::Generate) {
            let ((header, mode), name) = (sequence.header(block), sequence.block_name(block).into());
            let withheld = self.spoilt.clone();
            self.open = Some((CapturedBlock { test, block: name, header, cells: Vec::new(), withheld }, mode.into()));
            self.generated = true;
        }
    }

    pub fn add(&mut self, object: &Object, old: &str, seen: &str, step: &journal::Step, wrappers: &Wrappers) {
        let Some((block, _)) = &mut self.open else { return };
        let is_input = wrappers.of(object).is_ok_and(|wrapper| wrapper.kind() == Kind::Input);
        let new = if still_holds(object, old, seen) { old.into() } else { cell_for(seen, is_input) };
        let (cell, picture) = (step.cell.clone(), step.crop.clone());
        block.cells.push(Capture { cell, object: object.name.clone(), old: old.into(), new, picture });
    }

    /// The block has run to its end.
    pub fn complete(&mut self, header_says_gen: bool) {
        if let Some((block, old)) = self.open.as_mut().filter(|_| header_says_gen) {
            let (cell, old) = (block.header.clone(), old.clone());
            block.cells.push(Capture { cell, object: String::new(), old, new: "CHK".into(), picture: None });
        }
        self.close();
    }

    fn close(&mut self) {
        self.done.extend(self.open.take().map(|(block, _)| block));
    }

    /// A step did not pass. A doubtful reading leaves the blocks before it as good as they were. A failure does not:
    /// it may be the first sign of a press that went astray earlier.
    pub fn spoil(&mut self, status: Status, reason: &str) {
        let reason = self.spoilt.get_or_insert_with(|| reason.into());
        let earlier = self.done.iter_mut().filter(|_| status != Status::Unreadable);
        for block in earlier.chain(self.open.as_mut().map(|(block, _)| block)) {
            block.withheld.get_or_insert_with(|| reason.clone());
        }
    }

    pub fn into_blocks(mut self) -> impl Iterator<Item = CapturedBlock> {
        self.close();
        self.done.into_iter()
    }
}

/// Whether a cell says what was seen already, in the tester's own spelling.
fn still_holds(object: &Object, cell: &str, seen: &str) -> bool {
    let value = Form::of(cell).and_then(|form| form.value(&Variables::default()));
    let Some(text) = value.as_ref().ok().and_then(|value| value.text()).filter(|_| !glyphs(cell).is_empty()) else {
        return false;
    };
    let takes_yes_or_no = ["checkbox", "switch", "icon", "led"].contains(&object.kind.as_str());
    glyphs(text) == glyphs(seen) || (takes_yes_or_no && yes_or_no(text).is_ok() && yes_or_no(text) == yes_or_no(seen))
}
