//! Stops a script that is interrupted, computes for too long, or takes too much memory.
//!
//! The budget belongs to the thread that runs the script. Time that the script waits for the device does not count.

use std::cell::RefCell;
use std::time::{Duration, Instant};

use crate::base::Interrupt;

/// A million simple operations take well under a second. Only operations on large values take this long.
const MAX_TIME: Duration = Duration::from_secs(10);
const MAX_MEGABYTES: u64 = 256;
/// How often the limits are checked. Reading the size of the process costs a few system calls.
const CHECK_PERIOD: Duration = Duration::from_millis(5);

struct Budget {
    interrupt: Interrupt,
    time_used: Duration,
    /// By how much the process has grown while the script computed.
    kilobytes_used: u64,
    last_check: Instant,
    last_size: Option<u64>,
}

thread_local! {
    static BUDGET: RefCell<Option<Budget>> = const { RefCell::new(None) };
}

/// Runs one call of a script with a new budget.
pub fn limited<T>(interrupt: Interrupt, call: impl FnOnce() -> T) -> T {
    let budget =
        Budget { interrupt, time_used: Duration::ZERO, kilobytes_used: 0, last_check: Instant::now(), last_size: None };
    BUDGET.set(Some(budget));
    call()
}

/// Does something that does not count against the budget.
pub fn waiting<T>(wait: impl FnOnce() -> T) -> T {
    BUDGET.with_borrow_mut(|budget| budget.as_mut().map(Budget::account));
    let result = wait();
    BUDGET.with_borrow_mut(|budget| {
        budget
            .iter_mut()
            .for_each(|budget| (budget.last_check, budget.last_size) = (Instant::now(), process_kilobytes()));
    });
    result
}

/// Why the script must stop, if it must. The engine calls this at every operation.
pub fn reason_to_stop() -> Option<String> {
    BUDGET.with_borrow_mut(|budget| {
        let budget = budget.as_mut()?;
        if budget.last_check.elapsed() >= CHECK_PERIOD {
            budget.account();
        }
        if budget.interrupt.check().is_err() {
            Some("the script was interrupted".into())
        } else if budget.time_used > MAX_TIME {
            Some(format!("the script was stopped after {} s of computing", MAX_TIME.as_secs()))
        } else {
            (budget.kilobytes_used > MAX_MEGABYTES * 1024)
                .then(|| format!("the script was stopped because it uses more than {MAX_MEGABYTES} MB of memory"))
        }
    })
}

impl Budget {
    fn account(&mut self) {
        let size = process_kilobytes();
        if let Some((before, now)) = self.last_size.zip(size) {
            self.kilobytes_used = (self.kilobytes_used + now).saturating_sub(before);
        }
        self.time_used += self.last_check.elapsed();
        (self.last_check, self.last_size) = (Instant::now(), size);
    }
}

/// The resident memory of the process. Only Linux gives it without unsafe code.
fn process_kilobytes() -> Option<u64> {
    let status = std::fs::read_to_string("/proc/self/status").ok()?;
    status.lines().find_map(|line| line.strip_prefix("VmRSS:"))?.split_whitespace().next()?.parse().ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_script_must_stop_when_it_is_interrupted_or_its_time_is_used_up() {
        let interrupt = Interrupt::default();
        assert_eq!(limited(interrupt.clone(), reason_to_stop), None);
        BUDGET.with_borrow_mut(|budget| budget.as_mut().unwrap().time_used = MAX_TIME * 2);
        assert!(reason_to_stop().unwrap().contains("of computing"));
        interrupt.raise();
        assert!(limited(interrupt, reason_to_stop).unwrap().contains("interrupted"));
    }
}
