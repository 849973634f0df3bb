//! What every feature costs through the interface that users call: words that choose rows in, a Markdown table out.

#[expect(dead_code, reason = "the tests' helpers offer more than is used here")]
#[path = "../../tests/it"]
mod it {
    pub mod example;
    pub mod page;
    pub mod stand_ins;
    pub mod support;
}

mod commands;
#[cfg(target_os = "linux")]
mod connections;
mod inputs;
mod meter;
mod models;
mod objects;
mod reports;
#[cfg(target_os = "linux")]
#[path = "../../src/rig/ffmpeg/stand_in.rs"]
mod rtsp;
mod table;
mod teach;

use it::{example, page, support};
use table::Table;
use tapsheet::base;

fn main() {
    meter::serve();
    let table = Table::begin(std::env::args().skip(1).filter(|argument| !argument.starts_with('-')).collect());
    commands::rows(&table);
    models::rows(&table);
    reports::rows(&table);
    objects::rows(&table);
    #[cfg(target_os = "linux")]
    connections::rows(&table);
    teach::rows(&table);
}
