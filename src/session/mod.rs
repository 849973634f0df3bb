//! Opens rigs and records what is done on them, for the command line, the teach page and the adapter alike.
//!
//! A [`Session`] is one recorded run: it makes the run's folder, keeps the journal, and writes the reports and what GEN
//! has captured. A [`LiveDevice`] is one device that a person works with step by step. Neither prints anything.

mod frontend;
mod live;
mod outcome;
mod recorded;
mod rigs;

pub use frontend::{Frontend, Operator};
pub use live::{LiveDevice, LiveStep};
pub use outcome::RunOutcome;
pub use recorded::{Session, SessionOptions, make_folder};
pub use rigs::RigPlan;
