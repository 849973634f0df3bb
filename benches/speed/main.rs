//! Times every feature through the interface that users call, and prints a Markdown table. The arguments choose rows.

#[expect(dead_code, reason = "the tests' helpers offer more than is used here")]
#[path = "../../tests/it"]
mod it {
    pub mod example;
    #[cfg(target_os = "linux")]
    pub mod instruments {
        pub mod peers;
    }
    pub mod mocks;
    pub mod support;
    pub mod teach_client;
}

mod commands;
#[cfg(target_os = "linux")]
mod connections;
mod inputs;
#[cfg(target_os = "linux")]
mod instruments;
mod language;
mod mapping;
mod meter;
mod models;
mod objects;
mod reports;
#[cfg(target_os = "linux")]
#[path = "../../src/rig/camera/drivers/ffmpeg/mock_rtsp.rs"]
mod rtsp;
mod table;
mod teach;

#[cfg(target_os = "linux")]
use it::mocks;
use it::{example, support, teach_client};
use table::Table;
use tapsheet::base;

fn main() {
    meter::serve();
    let table = Table::begin(std::env::args().skip(1).filter(|argument| !argument.starts_with('-')).collect());
    commands::rows(&table);
    models::rows(&table);
    mapping::rows(&table);
    reports::rows(&table);
    objects::rows(&table);
    language::rows(&table);
    #[cfg(target_os = "linux")]
    connections::rows(&table);
    #[cfg(target_os = "linux")]
    instruments::rows(&table);
    teach::rows(&table);
}
