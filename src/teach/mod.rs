//! Serves the page on which a tester sets up a rig, maps screens and records tests.
//!
//! `server` checks each request and passes it to the `dispatcher`. Only that thread uses the rig (`rig_control`) and
//! writes the project's files (`setup`, `maps`, `workbooks`). Reading is slow, so `screen_reader` has its own thread,
//! and the `live_view` keeps moving meanwhile. The page itself is in `page/`.

mod dispatcher;
mod jogging;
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

/// Why a request was not carried out.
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

/// A problem in the form that the page shows.
fn shown(problem: &Problem) -> Json {
    json!({ "message": problem.message, "place": problem.place.as_ref().map(ToString::to_string), "help": problem.help })
}
