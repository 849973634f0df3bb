//! Explores an unknown device by pressing what it shows, and writes a map, a state model and a page of what it found.
//!
//! `explorer` chooses and makes the presses that `policy` allows. `watch` waits for each answer, and `view` tells
//! which screen that is. All that is learned goes into the [`Record`], from which everything else is written.

mod actions;
mod changes;
mod crash;
mod explorer;
mod findings;
mod graph;
mod learn;
mod map;
mod page;
mod policy;
mod pressing;
mod record;
mod route;
mod scrolling;
mod view;
mod watch;
mod workbook;

pub use changes::changes;
pub use explorer::{Ending, Explorer, Limits, Surroundings};
pub use findings::Findings;
pub use graph::Graph;
pub use map::write_screens;
pub use page::{PAGE, Page};
pub use policy::Policy;
pub use record::Record;
pub use watch::Watcher;
pub use workbook::workbook;
