//! Holds what an exploration has learned. It is saved after each press, so that the exploration can be resumed.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::actions::{Action, Status};
use super::view::View;
use crate::base::{Problem, name_key, read_text, write_atomically};

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Record {
    /// The first is the one that showed at the start.
    pub screens: Vec<Screen>,
    /// Each different outcome of each action, in the order in which they were last seen.
    pub transitions: Vec<Transition>,
    pub presses: usize,
    /// The settings that were changed, and did not go back.
    pub not_set_back: Vec<String>,
    /// Whether nothing was left to try.
    pub is_complete: bool,
    /// The last complete exploration before this one.
    pub earlier: Option<Box<Record>>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Screen {
    pub name: String,
    /// How it looked at first, without the values and texts that have changed since.
    pub view: View,
    /// Every text that it has shown.
    pub seen_texts: Vec<String>,
    pub actions: Vec<Action>,
    /// How often it was entered.
    pub visits: usize,
    /// The first screen of those that are pages of the same tab bar. Usually it is this one.
    pub group: usize,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Transition {
    pub from: usize,
    /// Among that screen's actions.
    pub action: usize,
    /// The screen from which `from` had been opened. It may decide where Back leads.
    pub opener: Option<usize>,
    /// Nothing if the press had no visible effect.
    pub to: Option<usize>,
}

impl Record {
    /// `NAME.explored.json` beside the model.
    pub fn file_of(model: &Path) -> PathBuf {
        model.with_extension("explored.json")
    }

    /// Nothing if there is no such file.
    pub fn load(path: &Path) -> Result<Option<Record>, Problem> {
        if !path.exists() {
            return Ok(None);
        }
        let record = serde_json::from_str::<Record>(&read_text(path)?).ok().filter(Record::is_consistent);
        let problem = Problem::new("this is no record of an exploration").at(path);
        record.map(Some).ok_or(problem.help("restore it, or give --model another name to begin anew"))
    }

    fn is_consistent(&self) -> bool {
        let is_screen = |index: &usize| *index < self.screens.len();
        let is_valid = |it: &Transition| {
            self.screens.get(it.from).is_some_and(|from| it.action < from.actions.len())
                && it.opener.iter().chain(&it.to).all(is_screen)
        };
        self.transitions.iter().all(is_valid)
            && self.screens.iter().all(|screen| is_screen(&screen.group))
            && self.earlier.as_deref().is_none_or(Record::is_consistent)
    }

    pub fn save(&self, path: &Path) -> Result<(), Problem> {
        write_atomically(path, &serde_json::to_vec(self).map_err(|error| Problem::io("write", path, error))?)
    }

    /// An empty record for the next exploration, which is compared with this one.
    pub fn successor(mut self) -> Record {
        let earlier = self.earlier.take().filter(|_| !self.is_complete);
        Record { earlier: earlier.or(Some(Box::new(self))), ..Record::default() }
    }

    pub fn screen_named(&self, name: &str) -> Option<usize> {
        self.screens.iter().position(|screen| name_key(&screen.name) == name_key(name))
    }

    pub fn action(&self, transition: &Transition) -> &Action {
        &self.screens[transition.from].actions[transition.action]
    }

    pub fn outcomes(&self, from: usize, action: usize) -> impl DoubleEndedIterator<Item = &Transition> + Clone {
        self.transitions.iter().filter(move |it| it.from == from && it.action == action)
    }

    /// Whether an action has been seen to lead away from a screen.
    pub fn has_exit(&self, screen: usize) -> bool {
        self.transitions.iter().any(|it| it.from == screen && it.to.is_some_and(|to| to != screen))
    }

    pub fn note(&mut self, transition: Transition) {
        self.screens[transition.from].actions[transition.action].status = Status::Tried;
        self.transitions.retain(|known| *known != transition);
        self.transitions.push(transition);
    }

    /// Whether a transition opens a screen from outside its group, and is no way back.
    pub fn opens(&self, from: usize, action: usize, to: usize) -> bool {
        self.screens[from].group != self.screens[to].group && !self.screens[from].actions[action].leaves()
    }
}
