//! Lists what an exploration has found wrong, and what it has not tried.

use super::actions::{Action, Input, Status};
use super::crash::crash_of;
use super::graph::Graph;
use super::record::Record;
use crate::mapping::Kind;

#[derive(Default)]
pub struct Findings {
    pub crashes: Vec<String>,
    pub dead_ends: Vec<String>,
    pub dead_buttons: Vec<String>,
    pub not_set_back: Vec<String>,
    pub erratic: Vec<String>,
    pub left_out: Vec<String>,
    pub untried: Vec<String>,
}

impl Findings {
    pub fn of(record: &Record, graph: &Graph) -> Findings {
        let mut found = Findings { not_set_back: record.not_set_back.clone(), ..Findings::default() };
        for (index, screen) in record.screens.iter().enumerate() {
            let is_finished = screen.actions.iter().all(|it| !matches!(it.status, Status::Open | Status::Reserve));
            if index != 0 && is_finished && !record.has_exit(index) && crash_of(screen).is_none() {
                let has_untried = screen.actions.iter().any(|it| matches!(it.status, Status::LeftOut(_)));
                let remark = if has_untried { " (unless it is one that was left out)" } else { "" };
                found.dead_ends.push(format!("{}{remark}", screen.name));
            }
            (0..screen.actions.len()).for_each(|action| found.add_action(record, graph, (index, action)));
        }
        found
    }

    fn add_action(&mut self, record: &Record, graph: &Graph, (from, index): (usize, usize)) {
        let (screen, outcomes) = (&record.screens[from], record.outcomes(from, index));
        let action = &screen.actions[index];
        let title = format!("{} > {}", screen.name, action.label());
        let crash = outcomes
            .clone()
            .filter_map(|it| it.to.filter(|to| *to != from))
            .find_map(|to| crash_of(&record.screens[to]));
        self.crashes.extend(crash.map(|how| format!("{title}: {how}")));
        match &action.status {
            Status::LeftOut(why) => self.left_out.push(format!("{title}: {why}")),
            Status::Open | Status::Missed if outcomes.clone().next().is_none() => self.untried.push(title),
            Status::Tried if graph.erratic.contains(&(from, index)) => self.erratic.push(title),
            Status::Tried if outcomes.clone().all(|it| it.to.is_none()) && must_answer(record, from, action) => {
                self.dead_buttons.push(title);
            }
            _ => {}
        }
    }

    /// Each heading with its lines. Those with none are left out.
    pub fn sections(&self) -> Vec<(&'static str, &[String])> {
        let all = [
            ("Crashes", &self.crashes),
            ("Screens with no way out", &self.dead_ends),
            ("No visible effect", &self.dead_buttons),
            ("Changed, and not set back", &self.not_set_back),
            ("Leads to different screens, so it is not in the model", &self.erratic),
            ("Left out", &self.left_out),
            ("Not tried", &self.untried),
        ];
        all.into_iter().filter(|(_, lines)| !lines.is_empty()).map(|(heading, lines)| (heading, &lines[..])).collect()
    }
}

/// The tab that is showing need not answer, nor Back and Home on the first screen, nor a key that was only a try.
fn must_answer(record: &Record, screen: usize, action: &Action) -> bool {
    let is_tab =
        record.screens[screen].view.elements.iter().any(|it| it.name == action.object && it.kind == Kind::Tabs);
    let is_own_tab =
        is_tab && record.transitions.iter().any(|it| it.to == Some(screen) && record.action(it).input == action.input);
    !(is_own_tab || screen == 0 && action.leaves() || action.object.is_empty() || action.input == Input::Scroll)
}
