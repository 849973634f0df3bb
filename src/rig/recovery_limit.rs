//! Limits how often a rig recovers. A robot that fails again and again needs a person, not another homing.

use std::collections::VecDeque;
use std::time::Duration;

use crate::base::{Problem, RigFault, Stop, Time};

/// With no test between them that ran without a fault.
const MOST_IN_A_ROW: usize = 3;
/// The soak test's bad night has two or three faults in this time. A loose cable has many more.
const WINDOW: Duration = Duration::from_secs(600);
const MOST_IN_WINDOW: usize = 8;

#[derive(Default)]
pub struct RecoveryLimit {
    in_a_row: usize,
    recent: VecDeque<Time>,
}

impl RecoveryLimit {
    pub fn note_sound_rig(&mut self) {
        self.in_a_row = 0;
    }

    pub fn note_recovery(&mut self, now: Time) {
        self.in_a_row += 1;
        self.recent.push_back(now);
    }

    /// Fails if the rig may not recover once more.
    pub fn check(&mut self, now: Time) -> Result<(), Stop> {
        self.recent.retain(|&then| now - then < WINDOW);
        let how_often = if self.in_a_row >= MOST_IN_A_ROW {
            format!("{MOST_IN_A_ROW} recoveries in a row")
        } else if self.recent.len() >= MOST_IN_WINDOW {
            format!("{MOST_IN_WINDOW} recoveries in {} minutes", WINDOW.as_secs() / 60)
        } else {
            return Ok(());
        };
        let problem = Problem::new(format!("it has failed again after {how_often}"));
        let help = "fix the fault that the last tests report, and run `tapsheet doctor`";
        Err(Stop::rig(RigFault::Connection, problem.help(help)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// How many of a hundred faults are recovered from, with a sound test between each two.
    fn recoveries(apart_s: u64) -> usize {
        let mut limit = RecoveryLimit::default();
        let moments = (0..100).map(|fault| Time(Duration::from_secs(fault * apart_s)));
        moments
            .take_while(|&now| {
                limit.note_sound_rig();
                limit.check(now).map(|()| limit.note_recovery(now)).is_ok()
            })
            .count()
    }

    #[test]
    fn occasional_faults_are_recovered_from_all_night_but_frequent_ones_are_not() {
        assert_eq!([recoveries(120), recoveries(30)], [100, MOST_IN_WINDOW]);
    }
}
