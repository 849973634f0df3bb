//! Serves the page on which a tester sets up a rig, maps screens, records tests, runs them and reads the results.
//!
//! `server` checks each request. What only reads the project is answered at once, by `queries`. The rest goes to the
//! `dispatcher`: only its thread uses the rig (`rig_control`) and changes the project's files, and `history` keeps what
//! each change replaced. Reading text is slow, so `screen_reader` has its own thread, and the `live_view` keeps moving
//! meanwhile. The page itself is in `page/`.

mod checking;
mod dispatcher;
mod history;
mod impact;
mod jogging;
mod live_view;
mod map_pictures;
mod maps;
mod orders;
mod page_files;
mod progress;
mod proposal;
mod queries;
mod refusal;
mod results;
mod review;
mod rig_control;
mod save_rig;
mod save_test;
mod screen_reader;
mod server;
mod setup;
mod shared;
mod state;
mod store;
mod test_run;
mod text_room;
mod toml_change;
mod undo;
mod workbooks;

pub use workbooks::open_all as open_workbooks;

pub use server::Server;
