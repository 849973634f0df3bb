//! Tests of the product as a tester uses it: through its commands, on files in a scratch folder.
//! They are one program, so that they are linked once.

mod adapter;
mod browser;
mod changing_values;
mod connections;
#[cfg(unix)]
mod disk;
mod displays;
mod example;
mod exploring;
mod finding;
mod history;
mod icons;
mod imports;
mod instruments;
mod language;
mod loops;
mod manual;
mod mapping;
mod mistakes;
mod mocks;
mod models;
mod objects;
mod ocr_model;
#[cfg(unix)]
mod operator;
mod pictures;
mod reading;
mod reports;
mod reruns;
mod rig;
mod running;
mod safety;
mod scripts;
mod secrets;
mod soak;
mod structure;
mod support;
mod teach;
mod teach_client;
mod text_images;
mod toolkits;
mod verdicts;
mod video;
mod writeback;
