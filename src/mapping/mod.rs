//! Writes and repairs the screens of GUI maps from pictures.
//!
//! A [`Survey`] says which controls a picture shows. A [`Proposal`] compares those with a screen of a map, which may
//! be empty, and lists the changes. Nothing is written until the accepted changes are applied to the map's file.

mod change;
mod draft;
mod element;
mod impact;
mod matching;
mod moved;
mod placing;
mod proposal;
mod reference;
mod survey;
pub mod vocabulary;

pub use change::{Change, ChangeKind, Subject};
pub use draft::MapDraft;
pub use element::{Element, Kind, box_json};
pub use moved::MovedObjects;
pub use proposal::Proposal;
pub use reference::Reference;
pub use survey::Survey;
