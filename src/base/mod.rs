//! Defines the types that all other modules share: geometry, time, names, values, verdicts and problems.

mod clock;
mod files;
mod geometry;
mod limits;
pub mod logging;
mod names;
mod number;
mod paths;
mod pattern;
mod problem;
mod problem_kind;
mod project;
mod quantity;
mod secret_values;
mod subprocess;
mod text;
mod time_text;
mod toml_file;
mod value;
mod variables;
mod verdict;

pub use clock::{Clock, Interrupt, Time};
pub use files::{
    fingerprint, read_text, read_toml, short_fingerprint, stays_inside, toml_problem, write_atomically,
    write_atomically_if, write_new, write_unless_read_only,
};
pub use geometry::{Point, Rect, Size};
pub use limits::Limits;
pub use names::{
    bare_name, choices, counted, did_you_mean, each_name_once, is_typo, name_key, printable, printable_line, yes_or_no,
};
pub use number::{NoNumber, magnitudes_in, number_in, one_number, read_number};
pub use paths::relative_path;
pub use problem::{CellRef, Place, Problem, Problems, SheetRef, shown_path};
pub use problem_kind::{ProblemKind, RigFault};
pub use project::{EngineChoice, OnFail, Project, Settings};
pub use quantity::Quantity;
pub use secret_values::{SECRET, SecretValues};
pub use subprocess::Subprocess;
pub use text::{contains_text, glyphs, is_same_text};
pub use toml_file::{Patch, TomlFile};
pub use value::{Direction, Mode, Value};
pub use variables::Variables;
pub use verdict::{Outcome, Stop, Verdict};
