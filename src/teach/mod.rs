//! The page on which a tester sets up a rig, maps screens and records tests.
//!
//! `server` guards the door and hands each order to the `desk`, whose thread alone holds the rig (`bench`) and writes
//! the project's files (`setup`, `maps`, `books`). Reading is slow, so `surveyor` does it on a thread of its own, and the
//! picture (`live`) keeps moving meanwhile. The page itself is in `page/`.

mod dispatcher;
mod live_view;
mod maps;
mod rig_control;
mod save_test;
mod screen_reader;
mod server;
mod setup;
mod state;
mod toml_patch;
mod workbooks;

use serde_json::{Value as Json, json};

pub use server::Server;

use crate::base::{Problem, Problems, Stop};
use crate::rig::OpenError;

/// Why an order was not carried out.
#[derive(Debug)]
struct Refusal {
    problems: Problems,
    /// The rig must be connected again.
    rig_fault: bool,
}

type Answer<T = Json> = Result<T, Refusal>;

impl From<Problems> for Refusal {
    fn from(problems: Problems) -> Refusal {
        Refusal { problems, rig_fault: false }
    }
}

impl From<Problem> for Refusal {
    fn from(problem: Problem) -> Refusal {
        Problems::from(problem).into()
    }
}

impl From<Stop> for Refusal {
    fn from(stop: Stop) -> Refusal {
        match stop {
            Stop::Rig(problem) => Refusal { problems: problem.into(), rig_fault: true },
            Stop::Test(problem) => problem.into(),
            Stop::Interrupted => Problem::new("stopped").into(),
        }
    }
}

impl From<OpenError> for Refusal {
    fn from(error: OpenError) -> Refusal {
        match error {
            OpenError::BadInput(problems) => problems.into(),
            OpenError::Stop(stop) => stop.into(),
        }
    }
}

/// As the page shows it.
fn shown(problem: &Problem) -> Json {
    json!({ "message": problem.message, "place": problem.place.as_ref().map(ToString::to_string), "help": problem.help })
}
