//! Opens the rig for a plan, and says how its work ended.

use std::time::Duration;

use crate::base::{Clock, Interrupt, Problem, ProblemKind, Problems, Project, Size};
use crate::journal::RunEnd;
use crate::plan::Plan;
use crate::rig::{OpenError, Rig, RigFile};

/// How often a rig that another run holds is tried again.
const RETRY: Duration = Duration::from_millis(250);

/// A plan, and the rig that it was made for.
#[derive(Clone, Copy)]
pub struct RigPlan<'a> {
    pub project: &'a Project,
    pub rig: &'a RigFile,
    pub plan: &'a Plan,
}

impl RigPlan<'_> {
    /// The devices that the plan uses, each with the size of its map.
    pub fn devices(&self) -> Vec<(&str, Size)> {
        self.plan.devices.iter().filter_map(|device| Some((device.name.as_str(), device.map.as_ref()?.size))).collect()
    }

    /// If another run holds the rig, it waits up to `timeout`, and calls `on_wait` once for each holder.
    pub(super) fn open(
        &self,
        timeout: Duration,
        interrupt: &Interrupt,
        on_wait: impl Fn(Problem),
    ) -> Result<Rig, OpenError> {
        let (devices, clock, mut has_waited) = (self.devices(), Clock::real(), false);
        loop {
            match Rig::open(self.rig, &devices, interrupt.clone()) {
                Err(OpenError::BadInput(Problems(problems)))
                    if clock.now().0 < timeout && problems.iter().all(|it| it.kind == ProblemKind::RigInUse) =>
                {
                    if !std::mem::replace(&mut has_waited, true) {
                        let waiting = format!("waiting for up to {} s", timeout.as_secs());
                        problems.into_iter().for_each(|holder| on_wait(holder.help(&waiting)));
                    }
                    clock.wait(RETRY, interrupt)?;
                }
                opened => return opened,
            }
        }
    }
}

/// Only `sim` can be given twice. Each then gets a number.
pub(super) fn rig_names(rigs: &[RigPlan]) -> Vec<String> {
    let name = |(index, own): (usize, &RigPlan)| match own.rig.name() {
        name if rigs.iter().filter(|other| other.rig.name() == name).count() > 1 => format!("{name} {}", index + 1),
        name => name,
    };
    rigs.iter().enumerate().map(name).collect()
}

/// How the work of one rig ended.
pub(super) struct RigResult {
    pub ending: RunEnd,
    pub seconds: f64,
    /// Bad input, because of which the rig was not opened.
    pub refused: Problems,
}

impl RigResult {
    pub fn ended(ending: RunEnd, seconds: f64) -> RigResult {
        RigResult { ending, seconds, refused: Problems::default() }
    }

    pub fn aborted(reason: String) -> RigResult {
        RigResult::ended(RunEnd::Aborted(reason), 0.0)
    }

    pub fn refused(problems: impl Into<Problems>) -> RigResult {
        let refused = problems.into();
        let causes: Vec<String> = refused.0.iter().map(Problem::in_one_line).collect();
        RigResult { refused, ..RigResult::aborted(format!("the rig could not be opened: {}", causes.join("; "))) }
    }
}

/// How the run as a whole ended. As long as one rig came to the end, every test has had its turn.
pub(super) fn joint_ending(results: &[RigResult]) -> RunEnd {
    let weight = |ending: &&RunEnd| match ending {
        RunEnd::Aborted(_) => 0,
        RunEnd::Completed => 1,
        RunEnd::Stopped(_) => 2,
        RunEnd::Interrupted => 3,
    };
    results.iter().map(|result| &result.ending).max_by_key(weight).cloned().unwrap_or(RunEnd::Completed)
}
