//! Runs `REPEAT`, `UNTIL` and `IF`.

use super::Runner;
use super::anticipate::Remaining;
use super::condition::{Answer, Question};
use super::test::{Skipped, TestRun, outcome_of};
use crate::base::{Outcome, Verdict, counted};
use crate::journal::StepKind;
use crate::plan::{Choice, Loop, Sequence};

impl<'a> Runner<'a> {
    pub(super) fn run_choice(
        &mut self,
        run: &mut TestRun<'a>,
        sequence: &'a Sequence,
        choice: &'a Choice,
        later: Remaining,
    ) -> Result<(), Skipped> {
        self.anticipate_choice(choice, later);
        let branch = match self.answer(run, Question::of_choice(sequence, choice))? {
            Answer::Yes => &choice.then,
            Answer::No(_) => &choice.otherwise,
        };
        self.run_entries(run, sequence, branch, later)
    }

    pub(super) fn run_loop(
        &mut self,
        run: &mut TestRun<'a>,
        sequence: &'a Sequence,
        a_loop: &'a Loop,
        later: Remaining,
    ) -> Result<(), Skipped> {
        if run.checks_only {
            return Err(Skipped);
        }
        let mut record = self.begin(run, StepKind::Loop, a_loop.device, sequence.cell(), a_loop.line.clone());
        record.block = a_loop.until.as_ref().map(|until| sequence.block_name(until).into());
        let (earlier_trouble, mut rounds) = (run.trouble.take(), 0);
        let ending = self.run_rounds(run, sequence, a_loop, later, &mut rounds);
        record.seen = Some(counted(rounds.into(), "round"));
        record.outcome = run.trouble.map_or(Some(Outcome::Passed), outcome_of);
        record.why = match record.outcome {
            Some(Outcome::Passed) => None,
            Some(_) => Some("a round did not pass".into()),
            None => Some("it was cut short".into()),
        };
        let has_own_record = rounds > 0 || run.trouble.is_none();
        run.trouble = earlier_trouble.or(run.trouble);
        match ending {
            Ok(Answer::No(objection)) => {
                let why = format!("it still does not hold after {}: {objection}", counted(rounds.into(), "round"));
                let verdict = Verdict { seen: record.seen.take(), ..Verdict::failed(why) };
                self.conclude(run, record, a_loop.device, Ok(verdict), false).map(drop)
            }
            ending => {
                if has_own_record {
                    self.record(record);
                }
                ending.map(drop)
            }
        }
    }

    /// Answers whether the loop has come to its goal. It counts the `rounds` that have begun.
    fn run_rounds(
        &mut self,
        run: &mut TestRun<'a>,
        sequence: &'a Sequence,
        a_loop: &'a Loop,
        later: Remaining,
        rounds: &mut u32,
    ) -> Result<Answer, Skipped> {
        let (mut answer, again) = (Answer::Yes, Remaining { entries: &[], again: Some(a_loop), outer: Some(&later) });
        loop {
            if let Some(until) = &a_loop.until {
                self.anticipate(until.device, &[], again);
                let before = std::mem::replace(&mut answer, Answer::Yes);
                answer = self.answer(run, Question::of_loop(sequence, a_loop, until, *rounds, before))?;
                if answer == Answer::Yes {
                    return Ok(answer);
                }
            }
            if *rounds == a_loop.rounds {
                return Ok(answer);
            }
            // After a failure, the rest of its round is still read, but no further round.
            if run.checks_only {
                return Err(Skipped);
            }
            (*rounds, run.rounds_begun) = (*rounds + 1, run.rounds_begun + 1);
            run.rounds.push(*rounds);
            let may_repeat = *rounds < a_loop.rounds || a_loop.until.is_some();
            let ending = self.run_entries(run, sequence, &a_loop.body, if may_repeat { again } else { later });
            // A crash belongs to the round that has caused it.
            let ending = ending.and_then(|()| self.heed_consoles(run));
            run.rounds.pop();
            ending?;
        }
    }
}
