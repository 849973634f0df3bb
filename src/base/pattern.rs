//! Matches a text of a screen with the regular expression of a cell.

use std::sync::OnceLock;

use regex::{Regex, RegexBuilder};

use super::text::glyphs;

/// A regular expression that is compiled when it is first used. Compiling takes milliseconds, and `check` needs only
/// to know that the syntax is right.
#[derive(Debug)]
pub struct Pattern {
    pub(super) source: String,
    exact: OnceLock<Option<Regex>>,
    /// The same pattern, with its blanks optional.
    loose: OnceLock<Option<Regex>>,
}

impl Pattern {
    /// A class such as `\w` compiles to about 50 kB, so this many need at most 50 MB.
    const MAX_UNCHECKED_CLASSES: usize = 1000;

    pub(super) fn new(source: &str) -> Result<Pattern, regex::Error> {
        // Alone first: "a)|(b" would compile inside the anchors, and escape them.
        for text in [source, &anchored(source)] {
            // With no room for the result, the library stops once it has checked the syntax.
            if let Err(error @ regex::Error::Syntax(_)) = RegexBuilder::new(text).size_limit(0).build() {
                return Err(error);
            }
        }
        let exact = match most_classes(source) > Pattern::MAX_UNCHECKED_CLASSES {
            true => Some(Regex::new(&anchored(source))?).into(),
            false => OnceLock::new(),
        };
        Ok(Pattern { source: source.into(), exact, loose: OnceLock::new() })
    }

    pub(super) fn matches(&self, seen: &str) -> bool {
        covers(self.exact.get_or_init(|| compile(&self.source)), seen)
    }

    /// Whether it would match if the screen had blanks that the reading has lost.
    pub(super) fn may_match(&self, seen: &str) -> bool {
        let loose = || compile(&self.source.replace(' ', " ?").replace(r"\s", r"\s?"));
        self.matches(seen) || covers(self.loose.get_or_init(loose), seen)
    }
}

fn anchored(source: &str) -> String {
    format!("^(?:{source})$")
}

fn compile(source: &str) -> Option<Regex> {
    RegexBuilder::new(&anchored(source)).size_limit(usize::MAX).build().ok()
}

/// A camera cannot count blanks, so the pattern may describe the text with them or without.
fn covers(regex: &Option<Regex>, seen: &str) -> bool {
    let words: Vec<String> = seen.split_whitespace().map(glyphs).collect();
    regex
        .as_ref()
        .is_some_and(|regex| [seen, &words.join(" "), &words.concat()].iter().any(|text| regex.is_match(text)))
}

/// An upper bound on the character classes of a pattern, once its counts such as `{3}` are written out.
fn most_classes(source: &str) -> usize {
    let braces = source.split('{').skip(1).filter_map(|rest| rest.split('}').next());
    let counts = braces.filter_map(|range| range.split(',').filter_map(|count| count.trim().parse().ok()).max());
    let may_nest = source.contains('(') || source.matches('{').count() > source.matches(['\\', '[']).count();
    let repeats = if may_nest {
        counts.fold(1, |all: usize, count: usize| all.saturating_mul(count.max(1)))
    } else {
        counts.max().unwrap_or(1)
    };
    repeats.saturating_mul(1 + source.matches(['\\', '[']).count())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_pattern_is_compiled_only_when_it_is_used() {
        let pattern = Pattern::new(r"\w+ \d{4}-\d{2}-\d{2}").unwrap();
        assert!(pattern.exact.get().is_none() && pattern.matches("Öl 2026-01-31"));
    }
}
