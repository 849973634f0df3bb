//! Tests of the product as a tester uses it: through its commands, on files in a scratch folder.
//! They are one program, so that they are linked once.

mod adapter;
mod connections;
mod daily;
#[cfg(unix)]
mod disk;
mod example;
mod finding;
mod house;
mod language;
mod manual;
mod models;
mod night;
mod objects;
mod ocr_model;
#[cfg(unix)]
mod operator;
mod page;
mod reading;
mod rig;
mod running;
mod scripts;
mod stand_ins;
mod studio;
mod support;
mod teach;
mod video;
mod writeback;
