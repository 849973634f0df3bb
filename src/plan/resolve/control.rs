//! Turns `REPEAT`, `UNTIL` and `IF` into entries, and works out what holds after them whichever way they go.

use super::draft::SequenceDraft;
use super::planner::{MAX_STEPS_OF_A_TEST, Planner};
use crate::base::{Problem, Variables};
use crate::plan::parse::arithmetic::arguments;
use crate::plan::parse::entry::{BlockMode, Control};
use crate::plan::parse::nesting::Node;
use crate::plan::parse::variables::ROUND;
use crate::plan::tree::{BlockRun, Choice, Entry, Loop};

/// The entries between a control and its `<<ELSE>>` or `<<END>>`.
struct Branch {
    entries: Vec<Entry>,
    steps: u64,
}

impl Planner<'_> {
    pub(super) fn control(&mut self, draft: &mut SequenceDraft, control: Control, node: &Node) -> Option<Entry> {
        match control {
            Control::Repeat { rounds } => self.a_loop(draft, node, rounds, None),
            Control::Until { block, rounds } => self.a_loop(draft, node, rounds, Some(block)),
            Control::If { block } => self.choice(draft, node, block),
        }
    }

    fn a_loop(&mut self, draft: &mut SequenceDraft, node: &Node, rounds: &str, until: Option<usize>) -> Option<Entry> {
        let rounds = rounds_of(draft, rounds, self.compiler.point);
        let rounds = self.note(rounds, &draft.cell);
        let until = until.map(|block| self.condition(draft, block));
        let (stores, did_something) = (draft.outline.stores.clone(), draft.outline.does_something);
        let is_outermost = draft.outline.stores.insert(ROUND.into());
        let body = self.branch(draft, node, &node.body);
        if is_outermost {
            draft.outline.stores.remove(ROUND);
        }
        // There may be no round at all.
        if until.is_some() || rounds == Some(0) {
            (draft.outline.stores, draft.outline.does_something) = (stores, did_something || until.is_some());
        }
        let (rounds, until) = (rounds?, until.map_or(Some(None), |until| until.map(Some))?);
        let looks = until.as_ref().map_or(0, |_| u64::from(rounds) + 1);
        draft.count_steps(body.steps.max(1).saturating_mul(rounds.into()).saturating_add(looks));
        let (line, device) = (node.text.into(), draft.context.device);
        Some(Entry::Loop(Box::new(Loop { line, device, rounds, until, body: body.entries })))
    }

    fn choice(&mut self, draft: &mut SequenceDraft, node: &Node, block: usize) -> Option<Entry> {
        let condition = self.condition(draft, block);
        let stores = draft.outline.stores.clone();
        let then = self.branch(draft, node, &node.body);
        let stored_then = std::mem::replace(&mut draft.outline.stores, stores);
        let otherwise = self.branch(draft, node, &node.otherwise);
        draft.outline.stores.retain(|name| stored_then.contains(name));
        draft.count_steps(then.steps.max(otherwise.steps).saturating_add(1));
        let (line, then, otherwise) = (node.text.into(), then.entries, otherwise.entries);
        Some(Entry::Choice(Box::new(Choice { line, condition: condition?, then, otherwise })))
    }

    fn condition(&mut self, draft: &mut SequenceDraft, block: usize) -> Option<BlockRun> {
        let condition = self.block(draft, block, BlockMode::Condition)?;
        self.hold(condition.steps.len(), &draft.cell);
        Some(condition)
    }

    /// The draft's entries and its count of steps are left as they were.
    fn branch(&mut self, draft: &mut SequenceDraft, control: &Node, nodes: &[Node]) -> Branch {
        let (outer_entries, outer_steps) =
            (std::mem::take(&mut draft.entries), std::mem::take(&mut draft.outline.steps));
        let (device, rows) = (draft.context.device, draft.outline.rows);
        self.add_all(draft, nodes);
        let mut refuse = |message: String, help: String| {
            self.problems.0.push(Problem::new(message).at(draft.cell.clone()).help(help));
        };
        if std::mem::replace(&mut draft.context.device, device) != device {
            let help = format!("add DEVICE~{} as its last entry", self.rig.devices()[device].name);
            refuse(format!("\"{}\" ends on another device than it began on", control.text), help);
        }
        if std::mem::replace(&mut draft.outline.rows, rows) != rows {
            let help = "each row is a test with one verdict, so move the REPEAT, UNTIL or IF into the rows' sequences";
            refuse(format!("\"{}\" cannot run the rows of a LINX", control.text), help.into());
        }
        Branch {
            entries: std::mem::replace(&mut draft.entries, outer_entries),
            steps: std::mem::replace(&mut draft.outline.steps, outer_steps),
        }
    }
}

/// Only a variable may give no rounds: a typed 0 would switch entries off without showing it.
fn rounds_of(draft: &mut SequenceDraft, text: &str, point: &str) -> Result<u32, Problem> {
    let fewest = if text.contains("${") { 0.0 } else { 1.0 };
    let text = draft.expand(text)?;
    let numbers = arguments(&text, &Variables::default(), point).unwrap_or_default();
    // `1.000` is 1 or a thousand, depending on who typed it.
    let is_whole = !text.contains(['.', ',', ':']);
    match numbers.iter().map(|number| number.value()).collect::<Vec<_>>()[..] {
        [Some(rounds)]
            if is_whole && rounds.fract() == 0.0 && (fewest..=MAX_STEPS_OF_A_TEST as f64).contains(&rounds) =>
        {
            Ok(rounds as u32)
        }
        _ => Err(Problem::new(format!("\"{text}\" is not a number of rounds"))
            .help(format!("give a whole number from 1 to {MAX_STEPS_OF_A_TEST}, with no separator"))),
    }
}
