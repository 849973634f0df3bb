//! Applies the number formats of conditional formatting in place of a cell's own.
//!
//! A comparison with a fixed number is worked out. Any other rule may hold or not, which matters only if the cell
//! would then show another text.

use std::ops::{Bound, RangeBounds};
use std::sync::Arc;

use super::locale::Viewer;
use super::{Content, Format, Shown};
use crate::sheet::grid::CellError;

/// The numbers that a rule is about, and whether it holds within them or beyond.
pub type Test = ((Bound<f64>, Bound<f64>), bool);

#[derive(Clone, Debug)]
pub struct Rule {
    /// None for any other kind of rule.
    pub test: Option<Test>,
    /// None for a rule that only keeps those after it from applying.
    pub format: Option<Arc<Format>>,
}

impl Rule {
    /// One whose condition is not worked out.
    pub fn may_give(format: Format) -> Rule {
        Rule { test: None, format: Some(Arc::new(format)) }
    }

    fn holds(&self, content: Content) -> Option<bool> {
        let (Some((range, within)), Content::Number(number)) = (self.test, content) else { return None };
        Some(range.contains(&number) == within)
    }
}

impl Format {
    /// The first rule that holds decides.
    pub fn under(&self, rules: Vec<Rule>) -> Format {
        Format { rules: [self.rules.clone(), rules].concat(), ..self.clone() }
    }

    pub fn has_rules(&self) -> bool {
        !self.rules.is_empty()
    }

    pub fn show<'a>(&self, content: Content<'a>, viewer: Viewer) -> Shown<'a> {
        let by = |rule: &Rule| rule.format.as_deref().unwrap_or(self).show_alone(content, viewer);
        let sure = self.rules.iter().position(|rule| rule.holds(content) == Some(true));
        let shown = sure.map_or_else(|| self.show_alone(content, viewer), |at| by(&self.rules[at]));
        let possible =
            self.rules[..sure.unwrap_or(self.rules.len())].iter().filter(|rule| rule.holds(content).is_none());
        let Some(other) = possible.map(by).find(|other| (&other.text, other.flaw) != (&shown.text, shown.flaw)) else {
            return self.styled(shown);
        };
        let [one, other] = [&shown, &other].map(|shown| match shown.flaw {
            None => format!("\"{}\"", shown.text),
            Some(CellError::Hidden) => "nothing".into(),
            Some(_) => "something else".into(),
        });
        Shown { text: format!("{one} or {other}").into(), flaw: Some(CellError::Conditional), ..shown }
    }
}
