//! Decides whether the block of an `IF` or `UNTIL` holds.
//!
//! "No" is no failure, so it need not wait for the timeout: it is given once the device has had its quiet time. Where
//! that could be too early, the block is looked at again, for as long as any check.

use super::Runner;
use super::secrets::HiddenAreas;
use super::test::{Skipped, TestRun};
use crate::base::{Outcome, SECRET, Stop, Verdict};
use crate::device::Device;
use crate::gui_map::InstrumentRole;
use crate::journal::StepKind;
use crate::plan::{BlockRun, Choice, Loop, Sequence, Step};

#[derive(Clone, PartialEq)]
pub(super) enum Answer {
    Yes,
    /// With what was seen instead.
    No(String),
}

pub(super) struct Question<'a> {
    sequence: &'a Sequence,
    line: &'a str,
    block: &'a BlockRun,
    /// For an `UNTIL`: how many rounds have run.
    rounds: Option<u32>,
    /// The answer before the last round. If it comes again, the device may only be slow.
    before: Answer,
    /// A "no" fails the test.
    is_final: bool,
}

impl<'a> Question<'a> {
    pub fn of_choice(sequence: &'a Sequence, choice: &'a Choice) -> Question<'a> {
        let (line, block) = (choice.line.as_str(), &choice.condition);
        Question { sequence, line, block, rounds: None, before: Answer::Yes, is_final: false }
    }

    pub fn of_loop(sequence: &'a Sequence, a_loop: &'a Loop, block: &'a BlockRun, rounds: u32, before: Answer) -> Self {
        Question {
            sequence,
            line: &a_loop.line,
            block,
            rounds: Some(rounds),
            before,
            is_final: rounds == a_loop.rounds,
        }
    }
}

/// Why a block was not seen to hold.
struct Objection {
    is_certain: bool,
    text: String,
}

#[derive(Clone, Copy, PartialEq)]
enum Pace {
    Quick,
    Usual,
}

impl<'a> Runner<'a> {
    /// Records the answer. Doubt ends the sequence, because it is not known which entries should follow.
    pub(super) fn answer(&mut self, run: &mut TestRun<'a>, question: Question<'a>) -> Result<Answer, Skipped> {
        if run.checks_only {
            return Err(Skipped);
        }
        let Question { sequence, line, block, .. } = question;
        let mut record = self.begin(run, StepKind::Condition, block.device, sequence.cell(), line.into());
        record.block = Some(sequence.block_name(block).into());
        record.rounds.extend(question.rounds.filter(|&rounds| rounds > 0));
        let objection = self.look_until_sure(run, &question);
        let (verdict, answer) = match objection {
            Err(stop) => (Err(stop), None),
            Ok(None) => (Ok(Verdict::passed().seeing("yes")), Some(Answer::Yes)),
            Ok(Some(Objection { is_certain: true, text })) => {
                record.notes.push(text.clone());
                (Ok(Verdict::passed().seeing("no")), Some(Answer::No(text)))
            }
            Ok(Some(Objection { text, .. })) => {
                (Ok(Verdict::unreadable(format!("it cannot be told whether the block holds: {text}"))), None)
            }
        };
        let is_secret = block.steps.iter().any(|step| self.plan.secrets.cover(step, sequence.source(step).1));
        self.conclude(run, record, block.device, verdict, is_secret || self.has_secret_title(block))?;
        answer.ok_or(Skipped)
    }

    fn look_until_sure(&mut self, run: &mut TestRun<'a>, question: &Question<'a>) -> Result<Option<Objection>, Stop> {
        if !question.is_final {
            let is_sure = |objection: &Objection| {
                objection.is_certain && !matches!(&question.before, Answer::No(before) if *before == objection.text)
            };
            let objection = self.look_at_block(run, question, Pace::Quick)?;
            if objection.as_ref().is_none_or(is_sure) {
                return Ok(objection);
            }
        }
        self.look_at_block(run, question, Pace::Usual)
    }

    fn look_at_block(
        &mut self,
        run: &mut TestRun<'a>,
        question: &Question<'a>,
        pace: Pace,
    ) -> Result<Option<Objection>, Stop> {
        let scrolls = question.block.steps.iter().any(|step| self.presses(run, question.sequence, step));
        if scrolls || !run.is_on_screen_of(question.block) {
            return match self.look_for_screen(run, question, pace)? {
                None => self.look_at_objects(run, question, pace),
                objection => Ok(objection),
            };
        }
        // A screen that has not changed takes the quiet time to confirm, and a "no" needs no confirmation.
        match self.look_at_objects(run, question, pace)? {
            Some(objection) if objection.is_certain => Ok(Some(objection)),
            doubt => Ok(self.look_for_screen(run, question, pace)?.or(doubt)),
        }
    }

    /// One check that certainly fails is an answer, whatever doubt there is about the others.
    fn look_at_objects(
        &mut self,
        run: &mut TestRun<'a>,
        question: &Question<'a>,
        pace: Pace,
    ) -> Result<Option<Objection>, Stop> {
        let mut doubt = None;
        for step in &question.block.steps {
            match self.look_at_object(run, question, step, pace)? {
                Some(objection) if objection.is_certain => return Ok(Some(objection)),
                objection => doubt = doubt.or(objection),
            }
        }
        Ok(doubt)
    }

    fn look_for_screen(
        &mut self,
        run: &mut TestRun<'a>,
        question: &Question<'a>,
        pace: Pace,
    ) -> Result<Option<Objection>, Stop> {
        let Question { sequence, block, .. } = *question;
        self.expect_screen(block);
        let verdict = self.on_device(run, sequence, block.device, |device| {
            let verdict = at_pace(device, pace, |device| device.arrive(&block.screen))?;
            question.with_proof(device, verdict)
        })?;
        if !verdict.is_pass() {
            run.screen = None;
            return Ok(Some(Objection::to(
                &format!("the screen should be \"{}\"", block.screen.name),
                verdict,
                self.has_secret_title(block),
            )));
        }
        if block.screen.shows.is_some() {
            self.redactor.update(block.device, HiddenAreas::screen_seen);
        }
        run.screen = Some((block.device, &block.screen));
        Ok(None)
    }

    fn look_at_object(
        &mut self,
        run: &mut TestRun<'a>,
        question: &Question<'a>,
        step: &Step,
        pace: Pace,
    ) -> Result<Option<Objection>, Stop> {
        let (plan, Question { sequence, block, .. }) = (self.plan, question);
        let text = sequence.source(step).1;
        let is_secret = plan.secrets.cover(step, text);
        if is_secret {
            let presses = self.presses(run, sequence, step);
            self.redactor.begin_secret(block.device, Some(&step.object), presses);
        }
        self.on_device(run, sequence, block.device, |device| {
            let action = plan.compiler.compile(step, text, &device.variables).map_err(Stop::Test)?;
            // A check that scrolls must wait for the device after each of its own touches.
            let verdict =
                at_pace(device, if action.presses() { Pace::Usual } else { pace }, |device| action.run(device))?;
            let verdict = match &step.object.capabilities.instrument {
                Some(used) => question.with_answer(&used.role, verdict),
                None => question.with_proof(device, verdict)?,
            };
            let expected = device.variables.expand(text).unwrap_or(text.into());
            let subject = format!(
                "{} {}",
                step.object.name,
                if is_secret { SECRET.into() } else { format!("should be \"{expected}\"") }
            );
            Ok((!verdict.is_pass()).then(|| Objection::to(&subject, verdict, is_secret)))
        })
    }
}

impl Question<'_> {
    /// A dead screen fails every check, and must not send an `IF` into its `<<ELSE>>`. An `UNTIL` goes on: it may be
    /// meant to wake the device, and cannot pass by that.
    fn with_proof(&self, device: &mut Device, verdict: Verdict) -> Result<Verdict, Stop> {
        let saw_nothing = verdict.outcome == Outcome::Failed && verdict.seen.as_deref().is_none_or(str::is_empty);
        if !saw_nothing || self.rounds.is_some() {
            return Ok(verdict);
        }
        Ok(device.doubt_of_blank_screen()?.unwrap_or(verdict))
    }

    /// The same goes for an instrument that gives no value. That no line or no tone came is an answer.
    fn with_answer(&self, role: &InstrumentRole, verdict: Verdict) -> Verdict {
        let asks = matches!(role, InstrumentRole::Value(_) | InstrumentRole::Relay);
        let is_doubt = asks && verdict.outcome == Outcome::Failed && verdict.seen.is_none() && self.rounds.is_none();
        if is_doubt { Verdict { outcome: Outcome::Unreadable, ..verdict } } else { verdict }
    }
}

fn at_pace<T>(device: &mut Device, pace: Pace, look: impl FnOnce(&mut Device) -> T) -> T {
    if pace == Pace::Quick { device.hurried(look) } else { look(device) }
}

impl Objection {
    fn to(subject: &str, verdict: Verdict, is_secret: bool) -> Objection {
        let is_certain = verdict.outcome == Outcome::Failed;
        let seen = verdict.seen.map(|seen| format!("{} \"{seen}\"", if is_certain { "saw" } else { "best guess" }));
        let facts = [seen, verdict.why].into_iter().flatten().filter(|_| !is_secret);
        Objection { is_certain, text: [subject.into()].into_iter().chain(facts).collect::<Vec<_>>().join(", ") }
    }
}
