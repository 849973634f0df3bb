//! Walks the device until every action that is allowed has been tried.

use std::collections::HashMap;
use std::path::Path;

use super::actions::{Action, Status};
use super::learn;
use super::policy::Policy;
use super::record::Record;
use super::route::Position;
use super::view::View;
use super::watch::{Look, Trust, Watcher};
use crate::base::Stop;
use crate::gui_map::GuiMap;

/// A screen is given up after so many moves toward it, in a row, that ended elsewhere than expected.
const MOST_SURPRISES: usize = 6;

pub struct Limits {
    pub presses: usize,
    /// On the rig's clock.
    pub seconds: Option<f64>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Ending {
    Complete,
    Limit,
    /// The person has said so.
    Quit,
    /// There is more to try, and no known way to it.
    Stuck,
}

/// What an exploration works with, besides the device.
pub struct Surroundings<'a> {
    pub map: &'a GuiMap,
    pub record_file: &'a Path,
    pub policy: Policy,
    /// The hard keys that lead back or home.
    pub keys: Vec<String>,
    /// Asks the person a question. Nothing if the exploration is unattended.
    pub ask: Option<&'a dyn Fn(&str) -> String>,
    /// Brings the device back from a screen that has no way out.
    pub restart: Option<&'a dyn Fn() -> Result<(), Stop>>,
    /// Is told of each press.
    pub tell: &'a dyn Fn(&str),
}

pub struct Explorer<'a> {
    pub(super) record: &'a mut Record,
    pub(super) around: Surroundings<'a>,
    pub(super) watcher: Watcher,
    pub(super) look: Look,
    pub(super) position: Position,
    /// For each screen, how many moves toward it have ended elsewhere than expected since it was last seen.
    pub(super) surprises: HashMap<usize, usize>,
}

impl<'a> Explorer<'a> {
    /// Looks at the screen that shows. Nothing is pressed yet.
    pub fn new(record: &'a mut Record, mut watcher: Watcher, around: Surroundings<'a>) -> Result<Explorer<'a>, Stop> {
        let first = watcher.look(None)?;
        let look = watcher.answer(&first, false, |_| Trust::Known)?;
        let (position, surprises) = Default::default();
        let mut explorer = Explorer { record, around, watcher, look, position, surprises };
        explorer.arrive(None)?;
        Ok(explorer)
    }

    pub fn run(&mut self, limits: &Limits) -> Result<Ending, Stop> {
        let (start, presses) = (self.watcher.clock.now(), self.record.presses);
        let mut has_restarted = false;
        loop {
            self.record.save(self.around.record_file).map_err(Stop::Test)?;
            let seconds = (self.watcher.clock.now() - start).as_secs_f64();
            if self.record.presses - presses >= limits.presses || limits.seconds.is_some_and(|most| seconds >= most) {
                return Ok(Ending::Limit);
            }
            if let Some(action) = self.position.untried(self.record) {
                if !self.try_out(action)? {
                    return Ok(Ending::Quit);
                }
                has_restarted = false;
            } else if self.go_on()? || self.release_reserve() {
                continue;
            } else if !(self.has_work() || self.is_trapped())
                || std::mem::replace(&mut has_restarted, true)
                || !self.restart()?
            {
                self.record.is_complete = !self.has_work();
                return Ok(if self.record.is_complete { Ending::Complete } else { Ending::Stuck });
            }
        }
    }

    fn is_wanted(&self, screen: usize) -> bool {
        let own = &self.record.screens[screen];
        // A value is checked only if a second visit shows it too.
        let has_values = own.view.elements.iter().any(learn::has_checkable_value);
        self.surprises.get(&screen).is_none_or(|count| *count < MOST_SURPRISES)
            && (own.actions.iter().any(Action::is_pending) || own.visits < 2 && has_values)
    }

    fn has_work(&self) -> bool {
        self.record.screens.iter().flat_map(|screen| &screen.actions).any(|action| action.status == Status::Open)
    }

    fn is_trapped(&self) -> bool {
        self.position.screen != 0 && !self.record.has_exit(self.position.screen)
    }

    /// Makes one move toward the nearest screen with work, or else toward the first screen.
    fn go_on(&mut self) -> Result<bool, Stop> {
        let is_home = |screen: usize| screen == 0 && self.surprises.get(&0).is_none_or(|it| *it < MOST_SURPRISES);
        let way = self.position.way_to(self.record, |screen| self.is_wanted(screen));
        let Some((action, goal)) = way.or_else(|| self.position.way_to(self.record, is_home)) else { return Ok(false) };
        let expected = self.position.destination(self.record, self.position.screen, action);
        self.perform(action)?;
        *self.surprises.entry(goal).or_default() += usize::from(Some(self.position.screen) != expected);
        Ok(true)
    }

    /// Opens the next way out that was kept in reserve, if this screen leads nowhere else.
    fn release_reserve(&mut self) -> bool {
        let here = self.position.screen;
        let reserve = self.record.screens[here].actions.iter_mut().find(|it| it.status == Status::Reserve);
        reserve.filter(|_| here != 0).map(|action| action.status = Status::Open).is_some()
    }

    fn restart(&mut self) -> Result<bool, Stop> {
        let name = &self.record.screens[self.position.screen].name;
        let question = format!(
            "No known way leads on from \"{name}\". Bring the device to its first screen and type y, or n to end:"
        );
        match (self.around.restart, self.around.ask) {
            (Some(restart), _) => restart()?,
            (None, Some(ask)) if is_yes(&ask(&question)) => {}
            _ => return Ok(false),
        }
        (self.around.tell)("restarted the device");
        let record = &*self.record;
        let trust = |view: &View| {
            if learn::identify(record, view, None) == Some(0) { Trust::Expected } else { Trust::Doubtful }
        };
        self.look = self.watcher.answer(&self.look, true, trust)?;
        self.position.openers.clear();
        self.arrive(None).map(|()| true)
    }

    /// Makes an action if it is allowed. Returns whether to go on.
    fn try_out(&mut self, index: usize) -> Result<bool, Stop> {
        let here = self.position.screen;
        let screen = &self.record.screens[here];
        let action = screen.actions[index].clone();
        let doubt = self
            .around
            .policy
            .doubt(&action, &screen.view)
            .or_else(|| self.around.policy.doubt(&action, &self.look.view));
        let refusal = match self.around.ask {
            _ if action.status == Status::Tried => None,
            _ if self.around.policy.forbids(&action) => Some("it is in never_press"),
            None => doubt,
            Some(ask) => {
                let warning = doubt.map_or(String::new(), |why| format!(" Take care: {why}."));
                let answer =
                    ask(&format!("{}: press \"{}\"?{warning} y, n or q to quit:", screen.name, action.label()));
                self.watcher.interrupt.check()?;
                if answer.eq_ignore_ascii_case("q") {
                    return Ok(false);
                }
                (!is_yes(&answer)).then_some("you said no")
            }
        };
        match refusal {
            Some(why) => self.record.screens[here].actions[index].status = Status::LeftOut(why.into()),
            None => self.perform(index)?,
        }
        Ok(true)
    }
}

fn is_yes(answer: &str) -> bool {
    crate::base::yes_or_no(answer) == Ok(true)
}
